/* The tick loop: the paths that a steady tick takes. Whatever halts or fails goes to halt.c. */
#include "core/engine.h"

static inline bool is_answer(uint32_t status) {
    return status - TW_RUNNING <= TW_SKIPPED - TW_RUNNING;
}

TW_INLINE tw_move answer(const tw_record *at, uint32_t status) {
    return tw_make_move(TW_MOVE_ANSWER, at, status);
}

TW_INLINE tw_move enter(const tw_record *at) {
    return tw_make_move(TW_MOVE_ENTER, at, 0);
}

TW_INLINE tw_move call_instant_leaf(tw_instance *instance, const tw_record *at) {
    instance->node.record = at;
    uint32_t status = at->behavior->tick(&instance->node);
    if (TW_UNLIKELY(instance->callback_failed || status - TW_SUCCESS > TW_SKIPPED - TW_SUCCESS))
        return tw_make_move(TW_MOVE_FAIL, at, status);
    return answer(at, status);
}

TW_INLINE tw_move call_plain_leaf(tw_instance *instance, const tw_record *at) {
    instance->node.record = at;
    uint32_t status = at->behavior->tick(&instance->node);
    if (TW_UNLIKELY(instance->callback_failed || !is_answer(status)))
        return tw_make_move(TW_MOVE_FAIL, at, status);
    tw_cell_of(instance, at)->phase = status == TW_RUNNING;
    return answer(at, status);
}

static bool has_state(tw_instance *instance, const tw_record *at, uint32_t size) {
    const char *state = (const char *)(tw_cell_of(instance, at) + 1);
    uint64_t word = 0;
    for (uint32_t offset = 0; offset < size && !word; offset += sizeof word)
        memcpy(&word, state + offset, sizeof word);
    return word != 0;
}

/* The end of a node with state, none of whose children is active. */
TW_INLINE tw_move finish_quietly(tw_instance *instance, const tw_record *at, uint32_t status) {
    uint32_t size = tw_state_size_of(at->behavior, at->child_count);
    bool may_keep_state = at->flags & TW_RECORD_LINGERS || status == TW_SKIPPED;
    if (TW_UNLIKELY(may_keep_state) && has_state(instance, at, size))
        return tw_finish(instance, at, (tw_status)status);
    /* Word by word, since most states are shorter than a call to memset. */
    char *cell = (char *)tw_cell_of(instance, at);
    for (uint32_t offset = 0; offset <= size; offset += sizeof(tw_cell))
        memset(cell + offset, 0, sizeof(tw_cell));
    return answer(at, status);
}

TW_INLINE tw_move call_stateful_leaf(tw_instance *instance, const tw_record *at) {
    const tw_behavior *behavior = at->behavior;
    tw_cell *cell = tw_cell_of(instance, at);
    if (TW_UNLIKELY(cell->phase == TW_PHASE_STOPPING))
        return answer(at, TW_RUNNING);
    instance->node.record = at;
    bool starts = cell->phase != TW_PHASE_RUNNING && behavior->start;
    uint32_t status = (starts ? behavior->start : behavior->tick)(&instance->node);
    if (TW_UNLIKELY(instance->callback_failed || !is_answer(status)))
        return tw_make_move(TW_MOVE_FAIL, at, status);
    if (status != TW_RUNNING)
        return finish_quietly(instance, at, status);
    cell->phase = TW_PHASE_RUNNING;
    return answer(at, status);
}

/* Carries out a custom node's step. Naming a child before `onward` is a loop. */
TW_INLINE tw_move obey(tw_instance *instance, const tw_record *at, tw_step step, uint32_t onward) {
    tw_cell *cell = tw_cell_of(instance, at);
    tw_move unusual = tw_make_move(TW_MOVE_STEP, at, step);
    if (TW_UNLIKELY(instance->callback_failed))
        return unusual;
    if (step >= TW_FIRST_CHILD_STEP) {
        uint32_t child = (step - TW_FIRST_CHILD_STEP) / 2;
        if (TW_UNLIKELY(step % 2 || child >= at->child_count || child < onward))
            return unusual;
        cell->cursor = child;
        return enter(tw_child_of(at, child));
    }
    if (TW_UNLIKELY(cell->phase == TW_PHASE_WINDING || !is_answer(step)))
        return unusual;
    if (step == TW_RUNNING) {
        cell->phase = TW_PHASE_RUNNING;
        cell->cursor = 0;
        return answer(at, step);
    }
    for (uint32_t child = 0; child < at->child_count; child++)
        if (tw_cell_of(instance, tw_child_of(at, child))->phase != TW_PHASE_IDLE)
            return unusual;
    return finish_quietly(instance, at, step);
}

TW_INLINE tw_move enter_custom(tw_instance *instance, const tw_record *at) {
    tw_cell *cell = tw_cell_of(instance, at);
    if (TW_UNLIKELY(cell->flags & (TW_CELL_DEFERRED | TW_CELL_HALTED))) {
        if (cell->flags & TW_CELL_HALTED)
            return answer(at, TW_RUNNING);
        cell->flags &= (uint8_t)~TW_CELL_DEFERRED;
        return enter(tw_child_of(at, cell->cursor));
    }
    instance->node.record = at;
    return obey(instance, at, at->behavior->enter(&instance->node), 0);
}

TW_INLINE tw_move enter_node(tw_instance *instance, const tw_record *at) {
    switch ((tw_shape)at->shape) {
    case TW_SHAPE_INSTANT:
        return call_instant_leaf(instance, at);
    case TW_SHAPE_LEAF:
        return call_plain_leaf(instance, at);
    case TW_SHAPE_STATEFUL:
        return call_stateful_leaf(instance, at);
    case TW_SHAPE_CUSTOM:
        return enter_custom(instance, at);
    case TW_SHAPE_CHAIN: {
        uint32_t running = tw_cell_of(instance, at)->cursor;
        return enter(at + (running ? running : 1));
    }
    default:
        return enter(at + 1);
    }
}

/* The child has given an answer that ends the chain's tick, or it was skipped. */
TW_INLINE tw_move return_to_chain(tw_instance *instance, const tw_record *at,
                                  const tw_record *child, uint32_t status) {
    tw_chain_cell *chain = (tw_chain_cell *)tw_cell_of(instance, at);
    if (TW_UNLIKELY(status == TW_SKIPPED)) {
        if (tw_cell_of(instance, child)->phase == TW_PHASE_DORMANT)
            tw_discard(instance, child);
        chain->skips++;
        if (child->proceed)
            return enter(child + child->span);
        if (chain->skips < at->child_count)
            status = at->behavior->variant;
    }
    uint32_t distance = (uint32_t)(child - at);
    uint32_t before = chain->cell.cursor;
    bool displaces = before && before != distance &&
                     tw_cell_of(instance, at + before)->phase == TW_PHASE_RUNNING;
    if (status != TW_RUNNING) {
        if (TW_UNLIKELY(displaces))
            return tw_finish(instance, at, (tw_status)status);
        *chain = (tw_chain_cell){0};
        return answer(at, status);
    }
    chain->cell.cursor = distance;
    if (at->shape == TW_SHAPE_REACTIVE)
        chain->skips = 0;
    if (TW_UNLIKELY(displaces)) {
        chain->cell.phase = TW_PHASE_FINISHING;
        chain->cell.answer = TW_RUNNING;
        return tw_make_move(TW_MOVE_HALT, at + before, TW_HALT_PREEMPTED);
    }
    chain->cell.phase = TW_PHASE_RUNNING;
    return answer(at, status);
}

TW_INLINE tw_move return_to_map(tw_instance *instance, const tw_record *at, uint32_t status) {
    tw_cell *cell = tw_cell_of(instance, at);
    if (status != TW_RUNNING)
        status = at->behavior->variant >> TW_MAP_BITS * status & ((1U << TW_MAP_BITS) - 1);
    cell->phase = status == TW_RUNNING;
    if (TW_UNLIKELY(status == TW_SKIPPED) &&
        tw_cell_of(instance, at + 1)->phase == TW_PHASE_DORMANT)
        cell->phase = TW_PHASE_DORMANT;
    return answer(at, status);
}

TW_INLINE tw_move return_to_custom(tw_instance *instance, const tw_record *at, uint32_t status) {
    uint32_t child = tw_cell_of(instance, at)->cursor;
    instance->node.record = at;
    tw_step step = at->behavior->child_done(&instance->node, child, (tw_status)status);
    return obey(instance, at, step, child + 1);
}

TW_INLINE tw_move return_to_parent(tw_instance *instance, const tw_record *child, uint32_t status) {
    if (status == child->proceed)
        return enter(child + child->span);
    const tw_record *at = child - child->up;
    switch ((tw_shape)at->shape) {
    case TW_SHAPE_CUSTOM:
        return return_to_custom(instance, at, status);
    case TW_SHAPE_MAP:
        return return_to_map(instance, at, status);
    case TW_SHAPE_TOP:
        return tw_make_move(TW_MOVE_END, at, status);
    default:
        return return_to_chain(instance, at, child, status);
    }
}

static void announce(const tw_instance *instance, tw_move move) {
    uint8_t phase = tw_cell_of(instance, move.at)->phase;
    if (move.action == TW_MOVE_ANSWER)
        tw_notify(instance, TW_EVENT_ANSWERED, move.at, move.value);
    else if (phase == TW_PHASE_IDLE || phase == TW_PHASE_DORMANT)
        tw_notify(instance, TW_EVENT_STARTED, move.at, 0);
}

TW_INLINE tw_status loop(tw_instance *instance, tw_move move, bool observed) {
    for (;;) {
        while (move.action == TW_MOVE_ENTER) {
            if (observed)
                announce(instance, move);
            move = enter_node(instance, move.at);
        }
        while (move.action == TW_MOVE_ANSWER) {
            if (observed)
                announce(instance, move);
            move = return_to_parent(instance, move.at, move.value);
        }
        if (move.action == TW_MOVE_END)
            return (tw_status)move.value;
        if (TW_UNLIKELY(move.action != TW_MOVE_ENTER))
            move = tw_resolve(instance, move);
    }
}

TW_NOINLINE tw_status tw_run(tw_instance *instance, tw_move move) {
    tw_status status = loop(instance, move, instance->observers != NULL);
    instance->node.record = NULL;
    return status;
}

tw_status tw_tick(tw_instance *instance, tw_time now) {
    if (!tw_begin(instance, now))
        return TW_ERROR;
    instance->wake_at = TW_NEVER;
    if (TW_UNLIKELY(instance->stopping_count)) {
        instance->program->poll(instance);
        if (instance->faulted)
            return TW_ERROR;
    }
    tw_move first = enter(instance->program->records + 1);
#ifndef __OPTIMIZE_SIZE__
    /* A second copy of the loop, which pays nothing for observers. */
    if (!instance->observers) {
        tw_status status = loop(instance, first, false);
        instance->node.record = NULL;
        return status;
    }
#endif
    return tw_run(instance, first);
}
