/* The seven callbacks of a leaf that is written as a state. */
#include "core/state_callbacks.h"

/* In the cell's `cursor`, which a leaf has no other use for. */
enum { HAS_EXITED = 1 };

void tw_tell_leaf(tw_instance *instance, const tw_record *leaf, void (*call)(const tw_node *)) {
    const tw_record *caller = instance->node.record;
    instance->node.record = leaf;
    if (call)
        call(&instance->node);
    instance->node.record = caller;
}

static const tw_record *teller_above(const tw_record *at) {
    while (at->shape != TW_SHAPE_TOP && !(at->flags & TW_RECORD_TELLS_LEAVES))
        at = tw_parent_of(at);
    return at->shape == TW_SHAPE_TOP ? NULL : at;
}

static bool has_stopping_node(const tw_instance *instance, const tw_record *machine) {
    const tw_record *end = tw_after(machine, machine->span);
    for (const tw_record *at = machine; instance->stopping_count && at < end; at++)
        if (tw_cell_of(instance, at)->phase == TW_PHASE_STOPPING)
            return true;
    return false;
}

static bool is_running(const tw_instance *instance, const tw_record *at) {
    return tw_cell_of(instance, at)->phase == TW_PHASE_RUNNING;
}

/* While something is stopping, the last run has not had its `stop`, and the next carries it on. */
static void tell_leaves(tw_instance *instance, const tw_record *machine, bool starts) {
    if (has_stopping_node(instance, machine))
        return;
    for (const tw_record *at = machine; at < tw_after(machine, machine->span); at++) {
        const tw_state_callbacks *calls = at->behavior->state_callbacks;
        if (calls)
            tw_tell_leaf(instance, at, starts ? calls->start : calls->stop);
    }
}

void tw_tell_of_start(tw_instance *instance, const tw_record *machine) {
    tell_leaves(instance, machine, true);
}

void tw_tell_of_stop(tw_instance *instance, const tw_record *machine) {
    tell_leaves(instance, machine, false);
}

void tw_tell_of_late_stop(tw_instance *instance, const tw_record *stopper) {
    const tw_record *machine = teller_above(stopper);
    if (machine && !is_running(instance, machine))
        tw_tell_of_stop(instance, machine);
}

bool tw_is_in_run(const tw_instance *instance, const tw_record *leaf) {
    const tw_record *machine = leaf->behavior->state_callbacks ? teller_above(leaf) : NULL;
    return machine && (is_running(instance, machine) || has_stopping_node(instance, machine));
}

static const tw_record *end_of(const tw_instance *instance) {
    return instance->program->records + instance->program->record_count;
}

void tw_tell_of_runs(tw_instance *instance) {
    for (const tw_record *at = instance->program->records; at < end_of(instance); at++)
        if (tw_is_in_run(instance, at))
            tw_tell_leaf(instance, at, at->behavior->state_callbacks->start);
}

static tw_cell *cell_of(tw_node *node) {
    return tw_cell_of(tw_instance_of(node), node->record);
}

static void start_if_alone(tw_node *node) {
    const tw_state_callbacks *calls = node->record->behavior->state_callbacks;
    if (calls->start && !teller_above(node->record))
        calls->start(node);
}

tw_status tw_enter_state(tw_node *node) {
    const tw_state_callbacks *calls = node->record->behavior->state_callbacks;
    start_if_alone(node);
    if (calls->enter)
        calls->enter(node);
    return tw_instance_of(node)->callback_failed ? TW_ERROR : tw_execute_state(node);
}

/* After an error the engine halts the leaf, which is its exit. */
tw_status tw_execute_state(tw_node *node) {
    if (cell_of(node)->flags & TW_CELL_PAUSED)
        return TW_RUNNING;
    tw_status status = node->record->behavior->state_callbacks->execute(node);
    if (status >= TW_SUCCESS && status <= TW_SKIPPED && !tw_instance_of(node)->callback_failed)
        tw_exit_state(node);
    return status;
}

void tw_exit_state(tw_node *node) {
    const tw_state_callbacks *calls = node->record->behavior->state_callbacks;
    /* An `exit` that fails is followed by a halt. */
    if (cell_of(node)->cursor == HAS_EXITED)
        return;
    cell_of(node)->cursor = HAS_EXITED;
    /* The `enter` was another process's. */
    if (tw_why_halted(node) == TW_HALT_RESUMED)
        start_if_alone(node);
    if (calls->exit)
        calls->exit(node);
    if (calls->stop && !teller_above(node->record))
        calls->stop(node);
}

static bool is_running_leaf(const tw_instance *instance, const tw_record *at) {
    return at->shape <= TW_SHAPE_STATEFUL && is_running(instance, at) &&
           !(tw_cell_of(instance, at)->flags & TW_CELL_HELD);
}

static bool pause_record(tw_instance *instance, const tw_record *leaf) {
    const tw_state_callbacks *calls = leaf->behavior->state_callbacks;
    tw_cell *cell = tw_cell_of(instance, leaf);
    if (!calls || !calls->pause)
        return false;
    if (!(cell->flags & TW_CELL_PAUSED))
        tw_tell_leaf(instance, leaf, calls->pause);
    cell->flags |= TW_CELL_PAUSED;
    return true;
}

bool tw_pause_leaf(tw_instance *instance, tw_node_id leaf) {
    /* No record comes before its node's number. */
    for (uint32_t i = leaf; i < instance->program->record_count; i++) {
        const tw_record *at = instance->program->records + i;
        if (at->id == leaf && !(at->flags & TW_RECORD_CONDITIONS))
            return is_running_leaf(instance, at) && pause_record(instance, at);
    }
    return false;
}

bool tw_pause_leaves(tw_instance *instance, tw_time now) {
    if (!tw_begin(instance, now))
        return false;
    for (const tw_record *at = instance->program->records; at < end_of(instance); at++) {
        /* With its conditions, so that `_onHalted` runs and the others are tested again. */
        if (is_running_leaf(instance, at) && !pause_record(instance, at) &&
            !(at->behavior->flags & TW_PURE))
            tw_halt_alone(instance, at->flags & TW_RECORD_CONDITIONED ? at - 1 : at,
                          TW_HALT_PAUSED);
    }
    if (instance->faulted)
        tw_halt_tree(instance, TW_HALT_ERROR, TW_STOP_KEEP_POWER);
    return !instance->faulted;
}

void tw_resume_leaves(tw_instance *instance) {
    for (const tw_record *at = instance->program->records; at < end_of(instance); at++) {
        tw_cell *cell = tw_cell_of(instance, at);
        if (!at->behavior->state_callbacks || !(cell->flags & TW_CELL_PAUSED))
            continue;
        cell->flags &= (uint8_t)~TW_CELL_PAUSED;
        tw_tell_leaf(instance, at, at->behavior->state_callbacks->resume);
    }
}
