#include "scenario/player.h"

#include <tickwood/host.h>

#include "core/lineage.h"
#include "scenario/entries.h"
#include "scenario/injector.h"
#include "scenario/stall.h"

enum {
    MOST_NEAR_MISS_SEARCHES = 50, /* each goes through all of the tree's entries */
    SHORTEST_NEAR_MISS = 3        /* `x` is no slip for `y` */
};

/* A tw_change, for one program. */
typedef struct bound_change {
    uint64_t tick;
    tw_value value;
    tw_entry entry; /* TW_NO_ENTRY for a halt */
} bound_change;

struct tw_player {
    const tw_scenario *scenario;
    tw_instance *instance;
    const bound_change *changes;
    const bound_change *next_change; /* the last is for a tick that never comes */
    uint64_t ticks;
    uint64_t next_busy_tick; /* those before it need no preparation */
    int64_t time;            /* of the next tick */
    tw_mock_set mocks;
    tw_injector *injector; /* NULL without faults */
    tw_chart chart;
    uint32_t next_order;
    tw_order_listener *order_listener;
    void *order_context;
    tw_stall_watch *stall_watch; /* NULL where the tree cannot stall */
    const char *stall;
    bool expects_operator;
    const tw_load_options *reporting;
    tw_arena arena;
    /* After a live edit: players that are never played, which own what was bound to a version. */
    bool is_for_an_edit;
    tw_player *bound;
    tw_player *spare; /* of a new version until it runs, and then of the old one */
};

tw_player *tw_player_create(const tw_scenario *scenario, tw_registry *registry,
                            tw_mock_listener *listener, void *listener_context) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    tw_player *player = TW_NEW(&arena, tw_player);
    if (!player)
        return NULL;
    *player = (tw_player){
        .scenario = scenario,
        .mocks = {.scenario = scenario, .listener = listener, .listener_context = listener_context},
        .arena = arena,
    };
    if (tw_add_mocks(&player->mocks, &player->arena, registry))
        return player;
    tw_player_destroy(player);
    return NULL;
}

void tw_player_destroy(tw_player *player) {
    if (!player)
        return;
    if (player->bound)
        tw_arena_free(&player->bound->arena);
    tw_arena_free(&player->arena);
}

void tw_player_report_to(tw_player *player, const tw_load_options *options) {
    player->reporting = options;
}

void tw_player_tell_orders(tw_player *player, tw_order_listener *listener, void *context) {
    player->order_listener = listener;
    player->order_context = context;
}

const char *tw_player_stall(const tw_player *player) {
    return player->stall;
}

void tw_player_expect_operator(tw_player *player, bool may_come) {
    player->expects_operator = may_come;
}

/* One scenario may serve several trees, so a key that this tree lacks is no fault in itself. */
static void warn_of_near_misses(const tw_scenario *scenario, tw_findings *findings,
                                const tw_program *program) {
    bool *searched = TW_NEW_ARRAY(findings->arena, bool, tw_entry_count(program));
    uint32_t searches = 0;
    for (uint32_t i = 0; i < scenario->changes.count && searches < MOST_NEAR_MISS_SEARCHES; i++) {
        const tw_yaml *key = scenario->changes.items[i].key;
        if (!key || key->size < SHORTEST_NEAR_MISS)
            continue;
        tw_entry entry = tw_entry_place(program, tw_find_entry(program, key->text));
        if (tw_entry_at(program, entry)->used || searched[entry])
            continue;
        searched[entry] = true;
        searches++;
        tw_nearest nearest = tw_near_miss_of(key->text);
        tw_consider_entries(&nearest, program);
        if (nearest.best)
            tw_find(findings, false, key->place, "the tree never names '%s'", key->text);
        tw_suggest_nearest(findings, &nearest);
    }
}

static bound_change bind_change(tw_findings *findings, const tw_change *change,
                                const tw_program *program) {
    if (!change->key)
        return (bound_change){.tick = change->tick, .entry = TW_NO_ENTRY};
    tw_entry entry = tw_find_entry(program, change->key->text);
    return (bound_change){
        change->tick, tw_yaml_value_for_entry(findings, program, entry, change->key->next), entry};
}

/* Writes the `blackboard`, and tries the events' values on an instance that is never ticked. */
static void bind_changes(tw_player *player, tw_findings *findings, const tw_program *program,
                         tw_instance *trial) {
    uint32_t count = player->scenario->changes.count;
    bound_change *bound = TW_NEW_ARRAY(&player->arena, bound_change, (size_t)count + 1);
    player->changes = player->next_change = bound;
    for (uint32_t i = 0; i < count; i++) {
        const tw_change *change = &player->scenario->changes.items[i];
        tw_instance *target = change->tick || player->is_for_an_edit ? trial : player->instance;
        bound[i] = bind_change(findings, change, program);
        player->next_change += !change->tick;
        if (change->key)
            tw_try_write(findings, target, bound[i].entry, bound[i].value, change->key->next);
    }
    bound[count].tick = UINT64_MAX;
}

static void bind_orders(tw_player *player, tw_findings *findings, const tw_program *program) {
    const tw_scenario *scenario = player->scenario;
    player->chart = tw_chart_of(&player->arena, program);
    tw_check_orders(scenario, findings, &player->chart);
    player->stall_watch = tw_watch_for_stall(&player->arena, scenario, &player->chart, program);
    if (scenario->has_autonomy && !player->is_for_an_edit)
        tw_set_autonomy(player->instance, scenario->autonomy, 0);
}

static void bind_within_memory(tw_player *player, tw_findings *findings, const tw_program *program,
                               tw_instance *trial) {
    jmp_buf escape;
    player->arena.escape = &escape;
    if (setjmp(escape)) {
        findings->out_of_memory = true;
    } else {
        tw_start_mocks(&player->mocks, findings, program, trial);
        warn_of_near_misses(player->scenario, findings, program);
        bind_changes(player, findings, program, trial);
        bind_orders(player, findings, program);
        if (player->scenario->faults.count)
            player->injector =
                tw_start_injector(&player->mocks, findings, program, player->instance);
    }
    player->arena.escape = NULL;
}

bool tw_player_start(tw_player *player, const tw_program *program, tw_instance *instance) {
    tw_instance *trial = tw_instance_create(program);
    tw_findings findings = {.arena = &player->arena, .out_of_memory = !trial};
    player->instance = instance;
    instance->virtual_stopwatch = 1; /* only a `slow` fault moves it */
    if (trial)
        bind_within_memory(player, &findings, program, trial);
    tw_instance_destroy(trial);
    tw_report_findings(&findings, player->reporting);
    return !tw_has_errors(&findings);
}

static bool prepare_for_swap(void *context, const tw_swap *swap) {
    tw_player *player = context;
    tw_arena arena = {.allocator = &tw_libc_allocator};
    if (!(player->spare = TW_NEW(&arena, tw_player)))
        return tw_refuse_swap(swap, "out of memory");
    *player->spare = (tw_player){.scenario = player->scenario,
                                 .mocks.scenario = player->scenario,
                                 .reporting = swap->options,
                                 .arena = arena,
                                 .is_for_an_edit = true};
    return tw_player_start(player->spare, swap->to->program, swap->to);
}

static void follow_swap(void *context, const tw_swap *swap) {
    tw_player *player = context;
    tw_player *next = player->spare;
    tw_move_mocks(&player->mocks, &next->mocks, swap);
    if (player->injector)
        tw_move_injector(player->injector, next->injector, swap);
    player->instance = swap->to;
    player->next_change = next->changes + (player->next_change - player->changes);
    player->changes = next->changes;
    player->injector = next->injector;
    player->chart = next->chart;
    player->stall_watch = next->stall_watch;
    player->spare = player->bound;
    player->bound = next;
}

static void release_after_swap(void *context) {
    tw_player *player = context;
    tw_player_destroy(player->spare);
    player->spare = NULL;
}

tw_swap_follower tw_player_follower(tw_player *player) {
    return (tw_swap_follower){prepare_for_swap, follow_swap, release_after_swap, player};
}

/* Returns the tick of the next. */
static uint64_t play_orders(tw_player *player, uint64_t tick, tw_time now) {
    const tw_scripted_orders *orders = &player->scenario->orders;
    for (; player->next_order < orders->count; player->next_order++) {
        const tw_scripted_order *order = &orders->items[player->next_order];
        if (order->tick > tick)
            return order->tick;
        tw_play_order(order, &player->chart, player->instance, now.tree, player->order_listener,
                      player->order_context);
    }
    return UINT64_MAX;
}

static bool stalls(tw_player *player, uint64_t tick) {
    if (!player->expects_operator)
        player->stall = tw_find_stall(player->stall_watch, player->instance, tick);
    return player->stall != NULL;
}

/* False after an error. */
static bool prepare_tick(tw_player *player, uint64_t tick, tw_time now) {
    if (player->injector)
        tw_inject_for_tick(player->injector, tick);
    bool sound = true;
    for (; sound && player->next_change->tick == tick; player->next_change++) {
        const bound_change *change = player->next_change;
        sound = change->entry == TW_NO_ENTRY
                    ? tw_halt(player->instance, now, TW_STOP_KEEP_POWER)
                    : tw_write(player->instance, change->entry, change->value, now.tree);
    }
    uint64_t next = sound ? play_orders(player, tick, now) : 0;
    next = next < player->next_change->tick ? next : player->next_change->tick;
    player->next_busy_tick = player->injector ? 0 : next;
    return sound;
}

const tw_injection *tw_player_idle_fault(const tw_player *player) {
    const tw_injections *faults = &player->scenario->faults;
    for (uint32_t i = 0; i < faults->count; i++)
        if (!tw_has_struck(player->injector, i))
            return &faults->items[i];
    return NULL;
}

int64_t tw_player_time(const tw_player *player) {
    return player->time;
}

void tw_player_delay(tw_player *player, int64_t duration) {
    player->time = tw_later(player->time, duration);
}

tw_progress tw_play(tw_player *player, uint64_t most_ticks, const atomic_int *stop) {
    const tw_scenario *scenario = player->scenario;
    /* In order, the statuses are RUNNING, the three that finish a tree, and ERROR. */
    tw_status first_to_end = scenario->ticks ? TW_ERROR : TW_SUCCESS;
    uint64_t last = scenario->ticks ? scenario->ticks : UINT64_MAX;
    uint64_t tick = player->ticks;
    uint64_t pause = most_ticks < last - tick ? tick + most_ticks : last;
    tw_status status = TW_IDLE;
    tw_expect_restarts(player->instance, scenario->ticks != 0);
    do {
        tw_time now = {player->time, player->time};
        tick++;
        player->time = tw_later(now.tree, scenario->period);
        bool ready = tick < player->next_busy_tick || prepare_tick(player, tick, now);
        status = ready ? tw_tick(player->instance, now) : TW_ERROR;
    } while (status < first_to_end && !(player->stall_watch && stalls(player, tick)) &&
             tick < pause && !atomic_load_explicit(stop, memory_order_relaxed));
    player->ticks = tick;
    return (tw_progress){tick, status, status >= first_to_end || tick == last || player->stall};
}
