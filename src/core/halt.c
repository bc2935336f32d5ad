/* The moves that a steady tick does not make: halting, failing and looping. */
#include "core/engine.h"

/* More than a sound tree of the largest size takes. */
enum { MOST_DETOURS = 1 << 22 };

static tw_move sweep(const tw_record *at) {
    return tw_make_move(TW_MOVE_SWEEP, at, 0);
}

static tw_move fail(const tw_record *at) {
    return tw_make_move(TW_MOVE_FAIL, at, TW_ERROR);
}

void tw_clear(tw_instance *instance, const tw_record *at) {
    memset(tw_cell_of(instance, at), 0, at->cell_size);
}

void tw_discard(tw_instance *instance, const tw_record *at) {
    for (const tw_record *end = tw_after(at, at->span); at < end;) {
        bool dormant = tw_cell_of(instance, at)->phase == TW_PHASE_DORMANT;
        if (dormant)
            tw_clear(instance, at);
        at = dormant ? at + 1 : tw_after(at, at->span);
    }
}

/* An error in a halt must not keep the other nodes from theirs, so it waits in the cell. */
static void hold_error(tw_instance *instance, tw_cell *cell) {
    if (instance->callback_failed)
        cell->flags |= TW_CELL_FAILED;
    instance->callback_failed = 0;
}

static tw_move begin_sweep(tw_instance *instance, const tw_record *at, uint8_t phase) {
    tw_cell *cell = tw_cell_of(instance, at);
    cell->phase = phase;
    if (at->shape == TW_SHAPE_CUSTOM)
        cell->cursor = 0;
    return sweep(at);
}

tw_move tw_finish(tw_instance *instance, const tw_record *at, tw_status status) {
    tw_cell *cell = tw_cell_of(instance, at);
    cell->answer = (uint8_t)status;
    cell->cause = status == TW_FAILURE ? TW_HALT_FAILED : TW_HALT_PREEMPTED;
    return begin_sweep(instance, at, TW_PHASE_FINISHING);
}

static tw_move begin_halt(tw_instance *instance, const tw_record *at, uint32_t cause) {
    const tw_behavior *behavior = at->behavior;
    tw_cell *cell = tw_cell_of(instance, at);
    cell->cause = (uint8_t)cause;
    cell->flags &= (uint8_t)~TW_CELL_FOLLOWING;
    instance->node.record = at;
    if (tw_stops_slowly(behavior))
        instance->program->set_stop_deadline(&instance->node);
    if (!behavior->wind_down)
        return begin_sweep(instance, at, TW_PHASE_HALTING);
    cell->phase = TW_PHASE_WINDING;
    return tw_make_move(TW_MOVE_STEP, at, behavior->wind_down(&instance->node));
}

/* The child has been halted, or was not running when its parent asked for that. */
static tw_move after_child_halted(tw_instance *instance, const tw_record *child) {
    const tw_record *at = tw_parent_of(child);
    const tw_cell *cell = tw_cell_of(instance, at);
    if (cell->phase == TW_PHASE_HALTING || cell->phase == TW_PHASE_FINISHING)
        return sweep(at);
    if (cell->phase != TW_PHASE_WINDING && cell->flags & TW_CELL_FAILED)
        return fail(at);
    tw_step step = tw_tell_parent(instance, at, child, TW_IDLE);
    uint32_t next = tw_ticked_child(step);
    if (next > child->ordinal && next < at->child_count)
        return tw_make_move(TW_MOVE_ENTER, tw_child_of(at, next), 0);
    return tw_make_move(TW_MOVE_STEP, at, step);
}

static void park(tw_instance *instance, const tw_record *at) {
    *tw_cell_of(instance, at) =
        (tw_cell){.phase = TW_PHASE_STOPPING, .flags = TW_CELL_HALTED | TW_CELL_OVERDUE};
    *tw_stop_deadline_of(instance, at) = TW_NEVER;
    instance->stopping_count++;
}

/* The node's children are done with. `stopping` says whether it has more to clean up. */
static tw_move end_halt(tw_instance *instance, const tw_record *at, bool stopping) {
    const tw_behavior *behavior = at->behavior;
    tw_cell *cell = tw_cell_of(instance, at);
    bool polled = cell->flags & TW_CELL_HALTED;
    if (!polled) {
        instance->node.record = at;
        if (behavior->halt)
            behavior->halt(&instance->node);
        tw_notify(instance, TW_EVENT_HALTED, at, cell->cause);
        if (behavior->stopped)
            stopping = !behavior->stopped(&instance->node);
        hold_error(instance, cell);
    }
    uint8_t failed = cell->flags & TW_CELL_FAILED;
    bool alone = polled || cell->flags & TW_CELL_ALONE;
    bool unwinding = cell->answer == TW_ERROR;
    instance->stopping_count += (uint32_t)stopping - (uint32_t)polled;
    if (stopping) {
        cell->phase = TW_PHASE_STOPPING;
        cell->answer = 0;
        cell->flags = TW_CELL_HALTED;
    } else {
        bool parks = __STDC_HOSTED__ && cell->cause == TW_HALT_EDITED && tw_stops_slowly(behavior);
        tw_clear(instance, at);
        if (parks)
            park(instance, at);
        if (polled)
            tw_notify(instance, TW_EVENT_STOPPED, at, 0);
    }
    if (alone)
        return tw_make_move(TW_MOVE_END, at, TW_IDLE);
    const tw_record *parent = tw_parent_of(at);
    if (unwinding) {
        tw_notify(instance, TW_EVENT_ANSWERED, at, TW_ERROR);
        return fail(parent);
    }
    tw_cell_of(instance, parent)->flags |= failed;
    return tw_make_move(TW_MOVE_HALTED, at, 0);
}

/* Whether a node that is finishing keeps its state, and its dormant children theirs. */
static bool rests(const tw_record *at, const tw_cell *cell) {
    return cell->phase == TW_PHASE_FINISHING &&
           (at->flags & TW_RECORD_LINGERS ||
            (cell->answer == TW_SKIPPED && at->behavior->flags & TW_KEEPS_STATE_WHEN_SKIPPED));
}

static tw_move end_finish(tw_instance *instance, const tw_record *at) {
    tw_cell *cell = tw_cell_of(instance, at);
    tw_status status = (tw_status)cell->answer;
    if (at->shape == TW_SHAPE_TOP) {
        tw_clear(instance, at);
        return tw_make_move(TW_MOVE_END, at, TW_IDLE);
    }
    if (cell->flags & TW_CELL_FAILED)
        return fail(at);
    if (status == TW_RUNNING) {
        *cell = (tw_cell){.phase = TW_PHASE_RUNNING, .cursor = cell->cursor};
    } else if (rests(at, cell)) {
        *cell = (tw_cell){.phase = TW_PHASE_DORMANT};
    } else {
        tw_clear(instance, at);
    }
    return tw_make_move(TW_MOVE_ANSWER, at, status);
}

/* The next child that may be active, or NULL. A chain has at most one, so it costs no search. */
static const tw_record *next_to_sweep(const tw_record *at, tw_cell *cell) {
    if (at->shape == TW_SHAPE_CUSTOM) {
        if (cell->cursor == at->child_count)
            return NULL;
        uint32_t swept = cell->cursor++;
        return tw_child_of(at,
                           cell->flags & TW_CELL_REVERSED ? at->child_count - 1 - swept : swept);
    }
    if (tw_is_chain(at))
        return cell->cursor && cell->answer != TW_RUNNING ? tw_after(at, cell->cursor) : NULL;
    return at->child_count ? at + 1 : NULL;
}

static tw_move sweep_children(tw_instance *instance, const tw_record *at) {
    tw_cell *cell = tw_cell_of(instance, at);
    for (const tw_record *child; (child = next_to_sweep(at, cell));) {
        uint8_t phase = tw_cell_of(instance, child)->phase;
        if (phase == TW_PHASE_RUNNING)
            return tw_make_move(TW_MOVE_HALT, child, cell->cause);
        if (phase == TW_PHASE_DORMANT && !rests(at, cell))
            tw_discard(instance, child);
        if (at->shape != TW_SHAPE_CUSTOM)
            break;
    }
    return cell->phase == TW_PHASE_HALTING ? tw_make_move(TW_MOVE_END_HALT, at, false)
                                           : end_finish(instance, at);
}

/* An error climbs from the node that raised it, and halts each node on the way. */
static tw_move climb_with_error(tw_instance *instance, const tw_record *at, uint32_t answer) {
    tw_cell *cell = tw_cell_of(instance, at);
    if (!instance->faulted) {
        bool explained =
            instance->fault.error == TW_ERROR_NO_VALUE && instance->fault.node == at->id;
        if (answer == TW_ERROR && explained)
            instance->faulted = true;
        else
            tw_raise_plain(instance, answer == TW_ERROR ? TW_ERROR_NODE : TW_ERROR_BAD_ANSWER);
    }
    instance->callback_failed = 0;
    if (at->shape == TW_SHAPE_TOP)
        return tw_make_move(TW_MOVE_END, at, TW_ERROR);
    if (cell->phase == TW_PHASE_WINDING) {
        /* The clean-up is given up, and the halt that called for it goes on. */
        cell->flags |= TW_CELL_FAILED;
        return begin_sweep(instance, at, TW_PHASE_HALTING);
    }
    cell->answer = TW_ERROR;
    return tw_make_move(TW_MOVE_HALT, at, TW_HALT_ERROR);
}

static tw_move step_to_child(tw_instance *instance, const tw_record *at, tw_step step) {
    tw_cell *cell = tw_cell_of(instance, at);
    bool winding = cell->phase == TW_PHASE_WINDING;
    uint32_t index = (step - TW_FIRST_CHILD_STEP) / 2;
    const tw_record *child = tw_child_of(at, index);
    /* Halting a child again and again, or looping in a clean-up, cannot be put off to the next
     * tick. */
    bool halts = step == tw_halt_child(index);
    bool idles = halts ? tw_cell_of(instance, child)->phase != TW_PHASE_RUNNING : winding;
    if (idles && ++instance->detours > MOST_DETOURS) {
        instance->detours = 0;
        return tw_make_move(TW_MOVE_FAIL, at, step);
    }
    if (halts) {
        uint32_t own = at->behavior->halt_cause ? at->behavior->halt_cause : TW_HALT_PREEMPTED;
        if (tw_cell_of(instance, child)->phase == TW_PHASE_RUNNING)
            return tw_make_move(TW_MOVE_HALT, child, winding ? cell->cause : own);
        tw_discard(instance, child);
        return tw_make_move(TW_MOVE_HALTED, child, 0);
    }
    if (!winding && !instance->loops_left) {
        tw_follow(cell, child);
        tw_wake_now(&instance->node);
        return tw_make_move(TW_MOVE_ANSWER, at, TW_RUNNING);
    }
    instance->loops_left -= !winding;
    return tw_make_move(TW_MOVE_ENTER, child, 0);
}

static tw_move take_step(tw_instance *instance, const tw_record *at, tw_step step) {
    tw_cell *cell = tw_cell_of(instance, at);
    bool names_child = step >= TW_FIRST_CHILD_STEP;
    bool valid = names_child ? (step - TW_FIRST_CHILD_STEP) / 2 < at->child_count
                             : step >= TW_RUNNING && step <= TW_SKIPPED;
    if (instance->callback_failed || !valid)
        return tw_make_move(TW_MOVE_FAIL, at, step);
    if (names_child)
        return step_to_child(instance, at, step);
    if (cell->phase == TW_PHASE_WINDING)
        return step == TW_RUNNING ? tw_make_move(TW_MOVE_END_HALT, at, true)
                                  : begin_sweep(instance, at, TW_PHASE_HALTING);
    if (step != TW_RUNNING)
        return tw_finish(instance, at, (tw_status)step);
    cell->phase = TW_PHASE_RUNNING;
    return tw_make_move(TW_MOVE_ANSWER, at, step);
}

tw_move tw_resolve(tw_instance *instance, tw_move move) {
    for (;;) {
        switch (move.action) {
        case TW_MOVE_STEP:
            move = take_step(instance, move.at, move.value);
            break;
        case TW_MOVE_HALT:
            move = begin_halt(instance, move.at, move.value);
            break;
        case TW_MOVE_SWEEP:
            move = sweep_children(instance, move.at);
            break;
        case TW_MOVE_HALTED:
            move = after_child_halted(instance, move.at);
            break;
        case TW_MOVE_END_HALT:
            move = end_halt(instance, move.at, move.value);
            break;
        case TW_MOVE_FAIL:
            move = climb_with_error(instance, move.at, move.value);
            break;
        default:
            return move;
        }
    }
}

void tw_halt_alone(tw_instance *instance, const tw_record *at, tw_halt_cause cause) {
    tw_tell_tap(instance, (tw_act){.kind = TW_ACT_HALT, .detail = cause, .record = at});
    tw_cell_of(instance, at)->flags |= TW_CELL_ALONE;
    tw_run(instance, tw_make_move(TW_MOVE_HALT, at, cause));
    tw_tell_tap(instance, (tw_act){.kind = TW_ACT_OVER});
}

void tw_halt_nodes(tw_instance *instance, tw_halt_cause cause, tw_stop_category category) {
    const tw_program *program = instance->program;
    tw_tell_tap(instance, (tw_act){.kind = TW_ACT_HALT, .detail = cause, .category = category});
    if (category < instance->stop_category)
        instance->stop_category = (uint8_t)category;
    tw_cell_of(instance, program->records)->cause = (uint8_t)cause;
    tw_run(instance, begin_sweep(instance, program->records, TW_PHASE_FINISHING));
    if (!instance->stopping_count)
        instance->stop_category = TW_STOP_KEEP_POWER;
    tw_tell_tap(instance, (tw_act){.kind = TW_ACT_OVER});
}

void tw_halt_tree(tw_instance *instance, tw_halt_cause cause, tw_stop_category category) {
    tw_halt_nodes(instance, cause, category);
    tw_settle_leases(instance);
}

bool tw_halt(tw_instance *instance, tw_time now, tw_stop_category category) {
    if (!tw_begin(instance, now))
        return false;
    tw_halt_tree(instance, TW_HALT_REQUESTED, category);
    const tw_program *program = instance->program;
    for (uint32_t i = 0; i < program->forgetter_count; i++) {
        const tw_record *at = program->records + program->forgetters[i];
        memset(tw_memory_of(instance, at), 0, at->behavior->memory_size);
    }
    return !instance->faulted;
}
