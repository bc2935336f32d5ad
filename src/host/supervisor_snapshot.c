/* What other threads see of a supervisor. */
#include <string.h>

#include "host/supervisor.h"

typedef struct owned_snapshot {
    tw_snapshot snapshot;
    tw_arena arena;
} owned_snapshot;

uint64_t tw_supervisor_version(const tw_supervisor *supervisor) {
    return supervisor->version;
}

static tw_way copy_way(tw_arena *arena, tw_way way, const tw_standing *standing) {
    way.name = tw_arena_string(arena, way.name);
    way.path = tw_arena_string(arena, way.path);
    way.on = tw_arena_string(arena, way.on);
    way.condition = tw_arena_string(arena, way.condition);
    way.to = tw_arena_string(arena, way.to);
    way.is_locked = standing->is_locked;
    way.is_refused = standing->is_refused;
    way.request = standing->id;
    return way;
}

static void add_parts(owned_snapshot *own, const tw_supervisor *supervisor, const tw_chart *chart,
                      const tw_standing *standings) {
    tw_arena *arena = &own->arena;
    TW_VECTOR(tw_way) ways = {0}, *transitions = tw_arena_take(arena, chart->count, sizeof ways);
    TW_VECTOR(tw_operator_request) requests = {0};
    TW_VECTOR(tw_active_state) states = {0};
    int64_t now = tw_now().steady;
    for (uint32_t i = 0; i < chart->count; i++) {
        const tw_charted *charted = &chart->items[i];
        const tw_standing *standing = &standings[i];
        if (!tw_is_way(charted->part.kind))
            continue;
        tw_way way = copy_way(arena, charted->way, standing);
        (void)TW_PUSH(arena, ways, way);
        if (!way.is_gate && standings[charted->owner].id)
            (void)TW_PUSH(arena, transitions[charted->owner], way);
        if (way.request)
            (void)TW_PUSH(arena, requests,
                          (tw_operator_request){way.request,
                                                way.request - supervisor->first_request, way,
                                                standing->since, now - standing->steady_since});
    }
    for (uint32_t i = 0; i < chart->count; i++) {
        const tw_charted *charted = &chart->items[i];
        if (!tw_is_way(charted->part.kind) && standings[i].id)
            (void)TW_PUSH(arena, states,
                          (tw_active_state){charted->part.node, charted->part.kind, charted->depth,
                                            tw_arena_string(arena, charted->way.name),
                                            tw_arena_string(arena, charted->way.path),
                                            standings[i].id, standings[i].since,
                                            transitions[i].items, transitions[i].count});
    }
    tw_snapshot *snapshot = &own->snapshot;
    snapshot->ways = ways.items;
    snapshot->way_count = ways.count;
    snapshot->requests = requests.items;
    snapshot->request_count = requests.count;
    snapshot->states = states.items;
    snapshot->state_count = states.count;
}

static void add_commands(owned_snapshot *own, const tw_supervisor *supervisor, uint64_t last) {
    tw_receipt *receipts = TW_NEW_ARRAY(&own->arena, tw_receipt, TW_RECENT_COMMANDS);
    own->snapshot.commands = receipts;
    uint64_t first = last > TW_RECENT_COMMANDS ? last - TW_RECENT_COMMANDS + 1 : 1;
    for (uint64_t number = first; number <= last; number++)
        if (supervisor->sent - number < TW_KEPT_COMMANDS)
            receipts[own->snapshot.command_count++] =
                supervisor->ring[number % TW_KEPT_COMMANDS].receipt;
}

static void fill(owned_snapshot *own, tw_supervisor *supervisor) {
    if (supervisor->middle & TW_FRESH_PICTURE)
        supervisor->front =
            atomic_exchange(&supervisor->middle, supervisor->front) % TW_FRESH_PICTURE;
    const tw_picture *picture = &supervisor->pictures[supervisor->front];
    const tw_board *board = picture->board;
    own->snapshot = (tw_snapshot){.version = picture->version,
                                  .level = picture->level,
                                  .is_paused = picture->is_paused,
                                  .visit = picture->visit,
                                  .time = picture->time};
    add_commands(own, supervisor, picture->obeyed);
    if (!board)
        return;
    own->snapshot.tree = tw_arena_string(&own->arena, board->tree);
    own->snapshot.fingerprint = board->fingerprint;
    add_parts(own, supervisor, &board->chart, board->shown[supervisor->front]);
}

static bool fill_within_memory(owned_snapshot *own, tw_supervisor *supervisor) {
    jmp_buf escape;
    own->arena.escape = &escape;
    if (setjmp(escape))
        return false;
    fill(own, supervisor);
    own->arena.escape = NULL;
    return true;
}

tw_snapshot *tw_supervisor_snapshot(tw_supervisor *supervisor) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    owned_snapshot *own = TW_NEW(&arena, owned_snapshot);
    if (!own)
        return NULL;
    own->arena = arena;
    pthread_mutex_lock(&supervisor->turns);
    bool is_whole = fill_within_memory(own, supervisor);
    pthread_mutex_unlock(&supervisor->turns);
    if (is_whole)
        return &own->snapshot;
    tw_snapshot_destroy(&own->snapshot);
    return NULL;
}

void tw_snapshot_destroy(tw_snapshot *snapshot) {
    if (snapshot)
        tw_arena_free(&((owned_snapshot *)snapshot)->arena);
}

static bool fits(const tw_active_state *state, const tw_command *command) {
    if (command->verb == TW_VERB_PREEMPT)
        return tw_takes_verb(state->kind, TW_VERB_PREEMPT) &&
               tw_answers_to(&(tw_way){.node = state->node, .path = state->path}, command->name);
    for (size_t i = 0; i < state->transition_count; i++)
        if (tw_answers_to(&state->transitions[i], command->name))
            return true;
    return false;
}

const char *tw_aim_command(const tw_snapshot *snapshot, tw_command *command) {
    bool answers = command->verb == TW_VERB_APPROVE || command->verb == TW_VERB_REFUSE;
    if (!answers && command->verb != TW_VERB_FORCE && command->verb != TW_VERB_PREEMPT)
        return NULL;
    if (!command->name || !*command->name) {
        if (command->verb != TW_VERB_PREEMPT)
            return "it needs a name";
        command->id = snapshot->visit;
        return command->id ? NULL : "no tree is running";
    }
    size_t found = 0;
    uint64_t id = 0;
    for (size_t i = 0; i < (answers ? snapshot->request_count : snapshot->state_count); i++) {
        if (answers ? tw_answers_to(&snapshot->requests[i].way, command->name)
                    : fits(&snapshot->states[i], command)) {
            id = answers ? snapshot->requests[i].id : snapshot->states[i].visit;
            found++;
        }
    }
    command->id = found == 1 ? id : 0;
    if (found)
        return found == 1 ? NULL : "several have that name; give the path, or the node's number";
    return answers                          ? "nothing of that name is waiting"
           : command->verb == TW_VERB_FORCE ? "no active state has a transition of that name"
                                            : "no machine or concurrence of that name is running";
}
