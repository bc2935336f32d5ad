/* The attached instance: its requests and visits, and the pictures of them. An observer says when
 * to look, and so also tells a state that was left and entered again within one tick. */
#include <string.h>

#include "compile/outline.h"
#include "core/block.h"
#include "host/supervisor.h"
#include "nodes/machine.h"

static void fill_board(tw_board *board, const tw_program *program) {
    tw_arena *arena = &board->arena;
    board->program = program->outline->program;
    board->tree = tw_arena_string(arena, tw_tree_name(program));
    board->fingerprint = program->outline->fingerprint;
    board->chart = tw_chart_of(arena, program);
    uint32_t count = board->chart.count;
    if (!count)
        return;
    board->standings = TW_NEW_ARRAY(arena, tw_standing, count);
    for (size_t i = 0; i < TW_PICTURES; i++)
        board->shown[i] = TW_NEW_ARRAY(arena, tw_standing, count);
    board->visited_parts = TW_NEW_ARRAY(arena, uint32_t, tw_node_count(program));
    board->ordered_ways = TW_NEW_ARRAY(arena, uint32_t, program->entry_count);
    board->stale_parts = TW_NEW_ARRAY(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const tw_part *part = &board->chart.items[i].part;
        const uint32_t *links = program->records[part->place].links;
        if (tw_is_way(part->kind)) {
            board->has_ways = true;
            board->ordered_ways[tw_operand_entry(program, links[TW_ORDERS])] = i + 1;
            board->level_entry = tw_operand_entry(program, links[TW_GATE_LEVEL]);
        } else {
            board->visited_parts[part->node] = i + 1;
        }
    }
}

static bool fill_within_memory(tw_board *board, const tw_program *program) {
    jmp_buf escape;
    board->arena.escape = &escape;
    if (setjmp(escape))
        return false;
    fill_board(board, program);
    board->arena.escape = NULL;
    return true;
}

static void let_go(tw_board *board) {
    if (board && !--board->holders)
        tw_arena_free(&board->arena);
}

static tw_board *make_board(const tw_program *program) {
    tw_arena arena = {.allocator = &tw_libc_allocator};
    tw_board *board = program->outline ? TW_NEW(&arena, tw_board) : NULL;
    if (!board)
        return NULL;
    *board = (tw_board){.arena = arena, .level_entry = TW_NO_ENTRY, .holders = 1};
    if (fill_within_memory(board, program))
        return board;
    let_go(board);
    return NULL;
}

void tw_supervisor_prepare(tw_supervisor *supervisor, const tw_program *program) {
    let_go(atomic_exchange(&supervisor->prepared, make_board(program)));
}

static tw_board *board_for(tw_supervisor *supervisor, const tw_program *program) {
    tw_board *board = atomic_exchange(&supervisor->prepared, NULL);
    if (board && program->outline && board->program == program->outline->program &&
        board->fingerprint == program->outline->fingerprint)
        return board;
    let_go(board);
    return make_board(program);
}

void tw_supervisor_free_boards(tw_supervisor *supervisor) {
    let_go(supervisor->prepared);
    let_go(supervisor->now.board);
    for (size_t i = 0; i < TW_PICTURES; i++)
        let_go(supervisor->pictures[i].board);
}

static void mark_stale(tw_board *board, uint32_t part) {
    if (!board->standings[part].is_stale)
        board->stale_parts[board->stale_count++] = part;
    board->standings[part].is_stale = true;
}

static void hear(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    tw_supervisor *supervisor = context;
    tw_board *board = supervisor->now.board;
    if (supervisor->has_mortal_goals)
        tw_hear_for_goals(supervisor, event);
    if (!board->chart.count)
        return;
    /* A resume begins with such a halt, and then replaces the state unheard. */
    supervisor->is_stale |= event->kind == TW_EVENT_HALTED && event->node == 0;
    if (event->kind == TW_EVENT_WROTE) {
        supervisor->is_stale |= event->entry == board->level_entry;
        if (board->ordered_ways[event->entry])
            mark_stale(board, board->ordered_ways[event->entry] - 1);
    } else if (board->visited_parts[event->node] &&
               (event->kind != TW_EVENT_ANSWERED || event->status != TW_RUNNING)) {
        uint32_t part = board->visited_parts[event->node] - 1;
        mark_stale(board, part);
        board->standings[part].id = 0;
        supervisor->has_changed = true;
    }
}

void tw_supervisor_listen(tw_supervisor *supervisor) {
    bool listens = supervisor->now.board->chart.count || supervisor->has_mortal_goals;
    supervisor->observer.notify = hear;
    supervisor->observer.context = supervisor;
    (listens ? tw_observe : tw_unobserve)(supervisor->instance, &supervisor->observer);
}

static void announce(const tw_supervisor *supervisor, tw_way way, const tw_standing *standing) {
    way.is_locked = standing->is_locked;
    way.request = standing->id;
    tw_operator_request request = {.id = standing->id,
                                   .number = standing->id - supervisor->first_request,
                                   .way = way,
                                   .since = standing->since};
    supervisor->options.on_request(supervisor->options.context, &request, supervisor->now.level);
}

static void announce_new_requests(tw_supervisor *supervisor) {
    const tw_board *board = supervisor->now.board;
    for (uint32_t i = 0; board && supervisor->options.on_request && i < board->chart.count; i++)
        if (tw_is_way(board->chart.items[i].part.kind) &&
            board->standings[i].id > supervisor->last_announced)
            announce(supervisor, board->chart.items[i].way, &board->standings[i]);
    supervisor->last_announced = supervisor->last_request;
}

static void look_at_part(tw_supervisor *supervisor, const tw_charted *charted,
                         tw_standing *standing, int64_t time) {
    tw_part part = charted->part;
    tw_look_again(supervisor->instance, &part);
    bool is_way = tw_is_way(part.kind);
    bool needs_id = is_way ? part.is_waiting : part.is_active;
    bool is_new = needs_id && (!standing->id || standing->ticket != part.ticket);
    supervisor->has_changed |= is_new || (standing->id && !needs_id) ||
                               standing->is_locked != part.is_locked ||
                               standing->is_refused != part.is_refused;
    standing->is_stale = false;
    standing->ticket = part.ticket;
    standing->is_locked = part.is_locked;
    standing->is_refused = part.is_refused;
    standing->id = needs_id ? standing->id : 0;
    if (!is_new)
        return;
    standing->id = is_way ? ++supervisor->last_request : ++supervisor->last_visit;
    standing->since = time;
    standing->steady_since = is_way ? tw_now().steady : 0;
}

static void doubt_everything(tw_supervisor *supervisor) {
    tw_picture *now = &supervisor->now;
    /* The instance's owner may have set it, as a scenario does. */
    tw_autonomy level = now->board->has_ways ? tw_autonomy_of(supervisor->instance) : now->level;
    supervisor->has_changed |= level != now->level;
    now->level = level;
    for (uint32_t i = 0; i < now->board->chart.count; i++)
        mark_stale(now->board, i);
    supervisor->is_stale = false;
}

void tw_supervisor_look(tw_supervisor *supervisor, int64_t time) {
    const tw_instance *instance = supervisor->instance;
    tw_picture *now = &supervisor->now;
    now->time = time;
    bool runs = tw_cell_of(instance, instance->program->records + 1)->phase == TW_PHASE_RUNNING;
    if (runs != (now->visit != 0)) {
        now->visit = runs ? ++supervisor->last_visit : 0;
        supervisor->has_changed = true;
        supervisor->is_stale |= runs;
    }
    if (supervisor->is_stale)
        doubt_everything(supervisor);
    tw_board *board = now->board;
    for (uint32_t i = 0; i < board->stale_count; i++) {
        uint32_t part = board->stale_parts[i];
        look_at_part(supervisor, &board->chart.items[part], &board->standings[part], time);
    }
    board->stale_count = 0;
}

void tw_supervisor_show(tw_supervisor *supervisor) {
    tw_picture *now = &supervisor->now;
    bool is_paused = supervisor->debugger && tw_debug_is_paused(supervisor->debugger);
    if (!supervisor->has_changed && is_paused == now->is_paused)
        return;
    supervisor->has_changed = false;
    now->is_paused = is_paused;
    now->version++;
    tw_board *board = now->board;
    if (board) {
        board->holders++;
        if (board->chart.count)
            memcpy(board->shown[supervisor->back], board->standings,
                   board->chart.count * sizeof *board->standings);
    }
    let_go(supervisor->pictures[supervisor->back].board);
    supervisor->pictures[supervisor->back] = *now;
    supervisor->back = atomic_exchange(&supervisor->middle, supervisor->back | TW_FRESH_PICTURE) %
                       TW_FRESH_PICTURE;
    supervisor->version = now->version;
    /* Only now, so that whoever hears of a command or a request finds it in the next snapshot. */
    supervisor->obeyed = now->obeyed;
    if (supervisor->last_announced != supervisor->last_request)
        announce_new_requests(supervisor);
    if (supervisor->options.on_change)
        supervisor->options.on_change(supervisor->options.context);
}

/* The instance may be gone. */
static void leave_board(tw_supervisor *supervisor) {
    if (supervisor->now.board)
        tw_keep_locks(supervisor);
    if (supervisor->debugger != supervisor->options.debugger)
        tw_debugger_detach(supervisor->debugger);
    let_go(supervisor->now.board);
    supervisor->now.board = NULL;
    supervisor->now.visit = 0;
    supervisor->instance = NULL;
    supervisor->is_debugged = false;
    supervisor->has_changed = true;
}

bool tw_supervisor_attach(tw_supervisor *supervisor, tw_instance *instance) {
    tw_board *board = board_for(supervisor, instance->program);
    if (!board)
        return false;
    bool was_debugged = supervisor->is_debugged;
    if (supervisor->instance)
        tw_unobserve(supervisor->instance, &supervisor->observer);
    leave_board(supervisor);
    supervisor->instance = instance;
    supervisor->is_preempted = false;
    supervisor->now.board = board;
    int64_t time = instance->now.tree;
    if (board->has_ways) {
        tw_set_autonomy(instance, supervisor->now.level, time);
        tw_withdraw_consent(instance, time);
        tw_restore_locks(supervisor, time);
    }
    tw_find_goals_again(supervisor);
    tw_supervisor_listen(supervisor);
    supervisor->is_stale = true;
    tw_supervisor_look(supervisor, time);
    tw_supervisor_show(supervisor);
    /* A resume may yet replace the state. */
    supervisor->is_stale = true;
    return !(supervisor->options.debugger || was_debugged || supervisor->now.is_paused) ||
           tw_supervisor_debug(supervisor);
}

void tw_supervisor_detach(tw_supervisor *supervisor) {
    if (!supervisor)
        return;
    leave_board(supervisor);
    supervisor->goal_count = 0;
    supervisor->has_mortal_goals = false;
    tw_supervisor_show(supervisor);
}

static bool prepare_swap(void *context, const tw_swap *swap) {
    tw_supervisor *supervisor = context;
    tw_supervisor_prepare(supervisor, swap->to->program);
    return supervisor->prepared != NULL;
}

static void follow_swap(void *context, const tw_swap *swap) {
    tw_supervisor_attach(context, swap->to);
}

tw_swap_follower tw_supervisor_follower(tw_supervisor *supervisor) {
    return (tw_swap_follower){.prepare = prepare_swap, .move = follow_swap, .context = supervisor};
}
