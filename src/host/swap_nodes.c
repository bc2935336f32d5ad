/* Between two ticks: halting the nodes that cannot go on in a new version, and carrying the others'
 * state over. Only the nodes that are active, and their children, are looked at. */
#include "core/state_callbacks.h"
#include "host/state.h"
#include "host/swap_plan.h"

/* An instance may have a tap's copy of the records, so they are taken from it. */
static const tw_record *outer_of(const tw_instance *instance, const tw_swap_node *node) {
    return instance->program->records + node->outer;
}

static const tw_record *own_of(const tw_instance *instance, const tw_swap_node *node) {
    return instance->program->records + node->own;
}

static uint8_t phase_of(const tw_instance *instance, const tw_record *record) {
    return tw_cell_of(instance, record)->phase;
}

/* The new child that stands for this old one under the twin of its parent, or NULL. */
static const tw_swap_node *heir_of(const tw_swap_plan *plan, const tw_swap_node *child) {
    const tw_swap_node *twin = child->twin == TW_NO_NODE ? NULL : &plan->new.nodes[child->twin];
    return twin && twin->parent == plan->old.nodes[child->parent].twin ? twin : NULL;
}

/* Places. */

static uint32_t old_place_of(tw_instance *from, const tw_swap_node *node) {
    from->node.record = own_of(from, node);
    uint32_t place = node->keeping->place ? node->keeping->place(&from->node) : TW_NO_PLACE;
    from->node.record = NULL;
    return place;
}

/* The first child with a gate that has not been passed, if that is before the place. */
static uint32_t back_to_gate(const tw_swap_plan *plan, tw_node_id new, uint32_t old_place,
                             uint32_t place) {
    TW_EACH_CHILD(&plan->new, new, child) {
        const tw_swap_node *is = &plan->new.nodes[child];
        if (is->ordinal >= place)
            break;
        if (is->has_new_gate || (is->has_gate && plan->old.nodes[is->twin].ordinal >= old_place))
            return is->ordinal;
    }
    return place;
}

/* TW_NO_PLACE where nothing in the new version means the same. */
static uint32_t new_place_of(const tw_swap_plan *plan, const tw_instance *from, tw_node_id node,
                             uint32_t old_place) {
    const tw_swap_node *was = &plan->old.nodes[node];
    uint32_t after_done = 0;
    uint32_t place = TW_NO_PLACE;
    bool goes_on = false;
    if (was->is_intact && was->is_kept)
        return old_place;
    TW_EACH_CHILD(&plan->old, node, id) {
        const tw_swap_node *child = &plan->old.nodes[id];
        const tw_swap_node *heir = heir_of(plan, child);
        if (heir && child->ordinal < old_place && heir->ordinal >= after_done)
            after_done = heir->ordinal + 1;
        if (heir && child->ordinal == old_place) {
            place = heir->ordinal;
            goes_on = child->is_kept && phase_of(from, outer_of(from, child)) == TW_PHASE_RUNNING;
        }
    }
    if (was->keeping->order == TW_ONE_OF)
        return place;
    return back_to_gate(plan, was->twin, old_place,
                        goes_on || place < after_done ? place : after_done);
}

/* For a type that has not declared what it keeps. A built-in one only minds the children that are
 * active, and that no gate has come before them. */
static bool has_same_positions(const tw_swap_plan *plan, const tw_instance *from, tw_node_id node,
                               bool minds_all) {
    const tw_swap_node *was = &plan->old.nodes[node];
    const tw_record *record = own_of(from, was);
    const tw_cell *cell = tw_cell_of(from, record);
    bool same = record->child_count == tw_own_record(&plan->new, was->twin)->child_count;
    bool is_behind_gate = false;
    tw_node_id new = was->twin + 1;
    for (tw_node_id old = node + 1; same && old < was->end; old = plan->old.nodes[old].end) {
        const tw_swap_node *is = &plan->new.nodes[new];
        const tw_record *child = outer_of(from, &plan->old.nodes[old]);
        bool matters = minds_all || phase_of(from, child) != TW_PHASE_IDLE ||
                       (cell->flags & TW_CELL_FOLLOWING && cell->cursor == child->up);
        same = !matters || (is->twin == old && is->is_same && !is_behind_gate);
        is_behind_gate |= is->has_new_gate;
        new = is->end;
    }
    return same;
}

/* Halting. */

/* Of a node that is kept and active. It also finds which of its children lose their turn. */
static bool can_go_on(tw_swap_plan *plan, tw_instance *from, tw_node_id node) {
    const tw_swap_node *was = &plan->old.nodes[node];
    if (!was->keeping)
        return has_same_positions(plan, from, node,
                                  !tw_node_at(from->program, node)->type->behavior_symbol);
    uint32_t old_place = old_place_of(from, was);
    uint32_t place =
        old_place == TW_NO_PLACE ? TW_NO_PLACE : new_place_of(plan, from, node, old_place);
    TW_EACH_CHILD(&plan->old, node, id) {
        tw_swap_node *child = &plan->old.nodes[id];
        child->loses_turn = was->keeping->order == TW_IN_TURN && child->is_kept &&
                            plan->new.nodes[child->twin].ordinal > place;
    }
    return place != TW_NO_PLACE || was->keeping->order == TW_ALL_AT_ONCE;
}

static void halt(tw_swap_plan *plan, tw_instance *from, const tw_record *top) {
    for (const tw_record *at = top; at < tw_after(top, top->span);) {
        bool is_running = phase_of(from, at) == TW_PHASE_RUNNING;
        plan->outcome.halted +=
            is_running && at->shape <= TW_SHAPE_STATEFUL && !tw_is_part(at, TW_PART_TRANSITION);
        at = is_running ? at + 1 : tw_after(at, at->span);
    }
    plan->has_ended_some = true;
    tw_halt_alone(from, top, TW_HALT_EDITED);
}

/* Each with its conditions, so that `_onHalted` runs with the halt. */
static void halt_slow_stoppers(tw_swap_plan *plan, tw_instance *from, const tw_record *top) {
    for (const tw_record *at = top; at < tw_after(top, top->span);) {
        if (phase_of(from, at) == TW_PHASE_RUNNING && tw_stops_slowly(at->behavior))
            halt(plan, from, at->flags & TW_RECORD_CONDITIONED ? at - 1 : at);
        at = phase_of(from, at) == TW_PHASE_RUNNING ? at + 1 : tw_after(at, at->span);
    }
}

static void end_whole(tw_swap_plan *plan, tw_instance *from, const tw_record *top) {
    plan->has_ended_some |= phase_of(from, top) == TW_PHASE_DORMANT;
    if (phase_of(from, top) == TW_PHASE_RUNNING)
        halt(plan, from, top);
    else
        tw_discard(from, top);
}

typedef void ending(tw_swap_plan *plan, tw_instance *from, const tw_record *top);

static void end_what_cannot_go_on(tw_swap_plan *plan, tw_instance *from, ending *end) {
    for (tw_node_id node = 0; node < plan->old.count;) {
        const tw_swap_node *was = &plan->old.nodes[node];
        uint8_t phase = phase_of(from, own_of(from, was));
        bool is_active = phase == TW_PHASE_RUNNING || phase == TW_PHASE_DORMANT;
        bool has_changed_below = is_active && !was->is_intact;
        bool ends =
            !was->is_kept || was->loses_turn || (has_changed_below && !can_go_on(plan, from, node));
        if (ends)
            end(plan, from, outer_of(from, was));
        node = has_changed_below && !ends ? node + 1 : was->end;
    }
}

static tw_clearing look_at_stoppers(const tw_swap_plan *plan, const tw_instance *from,
                                    tw_node_id *culprit) {
    const tw_program *program = from->program;
    tw_clearing found = TW_CLEARED;
    for (uint32_t i = 0; from->stopping_count && i < program->slow_stopper_count; i++) {
        const tw_record *at = program->records + program->slow_stoppers[i];
        const tw_swap_node *was = &plan->old.nodes[at->id];
        const tw_cell *cell = tw_cell_of(from, at);
        if (cell->phase != TW_PHASE_STOPPING || tw_is_parked(from, at) ||
            (was->is_kept && was->is_intact && cell->cause != TW_HALT_EDITED))
            continue;
        *culprit = at->id;
        if (!tw_is_within_deadline(from, at))
            return TW_NEVER_STOPPED;
        found = TW_STILL_STOPPING;
    }
    return found;
}

tw_clearing tw_clear_the_way(tw_swap_plan *plan, tw_instance *from, tw_node_id *culprit) {
    if (look_at_stoppers(plan, from, culprit) == TW_NEVER_STOPPED)
        return TW_NEVER_STOPPED;
    if (from->program->slow_stopper_count)
        end_what_cannot_go_on(plan, from, halt_slow_stoppers);
    tw_clearing found = look_at_stoppers(plan, from, culprit);
    if (found == TW_CLEARED)
        end_what_cannot_go_on(plan, from, end_whole);
    return found;
}

void tw_unpark_nodes(tw_instance *instance) {
    const tw_program *program = instance->program;
    for (uint32_t i = 0; instance->stopping_count && i < program->slow_stopper_count; i++) {
        const tw_record *at = program->records + program->slow_stoppers[i];
        tw_cell *cell = tw_cell_of(instance, at);
        if (tw_is_parked(instance, at)) {
            tw_clear(instance, at);
            instance->stopping_count--;
            tw_tell_of_late_stop(instance, at);
        } else if (cell->cause == TW_HALT_EDITED) {
            cell->cause = TW_HALT_REQUESTED;
        }
    }
    if (!instance->stopping_count)
        instance->stop_category = TW_STOP_KEEP_POWER;
}

/* Carrying over. */

typedef struct move {
    tw_swap_plan *plan;
    tw_instance *from;
    tw_instance *to;
} move;

static void copy_cell(const move *m, const tw_record *was, const tw_record *is) {
    const tw_cell *cell = tw_cell_of(m->from, was);
    /* A leaf that a debugger has held back has yet to start. */
    if (cell->phase == TW_PHASE_IDLE || cell->flags & TW_CELL_HELD)
        return;
    memcpy(tw_cell_of(m->to, is), cell,
           was->cell_size < is->cell_size ? was->cell_size : is->cell_size);
    if (cell->phase == TW_PHASE_STOPPING)
        *tw_stop_deadline_of(m->to, is) = *tw_stop_deadline_of(m->from, was);
}

static void move_results(const move *m, tw_node_id node, const tw_record *was,
                         const tw_record *is) {
    size_t offset = sizeof(tw_cell) + was->behavior->state_size;
    const uint8_t *old = (const uint8_t *)tw_cell_of(m->from, was) + offset;
    uint8_t *new = (uint8_t *)tw_cell_of(m->to, is) + offset;
    memset(new, 0, is->cell_size - offset);
    TW_EACH_CHILD(&m->plan->old, node, id) {
        const tw_swap_node *child = &m->plan->old.nodes[id];
        const tw_swap_node *heir = old[child->ordinal] ? heir_of(m->plan, child) : NULL;
        if (heir && heir->is_same && !heir->has_new_gate)
            new[heir->ordinal] = old[child->ordinal];
    }
}

/* Returns the new place, where the node has one. */
static uint32_t move_place(const move *m, tw_node_id node) {
    const tw_swap_node *was = &m->plan->old.nodes[node];
    uint32_t old_place = old_place_of(m->from, was);
    uint32_t place =
        old_place == TW_NO_PLACE ? TW_NO_PLACE : new_place_of(m->plan, m->from, node, old_place);
    m->to->node.record = own_of(m->to, &m->plan->new.nodes[was->twin]);
    if (was->keeping->move_to && (old_place != TW_NO_PLACE || !was->keeping->place))
        was->keeping->move_to(&m->to->node, place == TW_NO_PLACE ? 0 : place);
    m->to->node.record = NULL;
    return place;
}

static void fit_to_children(const move *m, tw_node_id node) {
    const tw_swap_node *was = &m->plan->old.nodes[node];
    const tw_record *old = own_of(m->from, was);
    const tw_record *new = own_of(m->to, &m->plan->new.nodes[was->twin]);
    tw_cell *cell = tw_cell_of(m->to, new);
    if (was->keeping && old->behavior->flags & TW_BYTE_PER_CHILD)
        move_results(m, node, old, new);
    uint32_t place = was->keeping ? move_place(m, node) : TW_NO_PLACE;
    if (!(cell->flags & TW_CELL_FOLLOWING))
        return;
    const tw_swap_node *child = &m->plan->old.nodes[tw_after(old, cell->cursor)->id];
    const tw_swap_node *heir = child->is_kept ? heir_of(m->plan, child) : NULL;
    cell->cursor = 0;
    cell->flags &= (uint8_t)~TW_CELL_FOLLOWING;
    if (heir && (place == TW_NO_PLACE || place == heir->ordinal))
        tw_follow(cell, outer_of(m->to, heir));
}

/* A node that is stopping may be below idle ones. */
static void copy_cells(const move *m) {
    for (tw_node_id node = 0; node < m->plan->old.count;) {
        const tw_swap_node *was = &m->plan->old.nodes[node];
        if (!was->is_kept || (!m->from->stopping_count &&
                              phase_of(m->from, outer_of(m->from, was)) == TW_PHASE_IDLE)) {
            node = was->end;
            continue;
        }
        const tw_swap_node *is = &m->plan->new.nodes[was->twin];
        if (was->outer != was->own)
            copy_cell(m, outer_of(m->from, was), outer_of(m->to, is));
        copy_cell(m, own_of(m->from, was), own_of(m->to, is));
        node++;
    }
}

static void copy_memory(const move *m, tw_node_id node) {
    const tw_swap_node *was = &m->plan->old.nodes[node];
    const tw_record *old = own_of(m->from, was);
    if (!was->keeping && !has_same_positions(m->plan, m->from, node, true))
        return;
    memcpy(tw_memory_of(m->to, own_of(m->to, &m->plan->new.nodes[was->twin])),
           tw_memory_of(m->from, old), old->behavior->memory_size);
}

/* Also where the node has changed, so that an edit makes no reading new or fresh again. */
static void carry_watches(const move *m, tw_node_id node) {
    const tw_swap_node *was = &m->plan->old.nodes[node];
    const tw_record *old = own_of(m->from, was);
    const tw_record *new = own_of(m->to, &m->plan->new.nodes[was->twin]);
    for (uint32_t port = 0; port < new->behavior->watch_count; port++) {
        tw_entry entry = port < old->behavior->watch_count
                             ? tw_operand_entry(m->from->program, old->links[port])
                             : TW_NO_ENTRY;
        bool is_same =
            entry != TW_NO_ENTRY &&
            m->plan->entries[entry].twin == tw_operand_entry(m->to->program, new->links[port]);
        tw_watches_of(m->to, new)[port] =
            is_same ? tw_watches_of(m->from, old)[port] : (tw_watch){0};
    }
}

static void fit_controls(const move *m) {
    const tw_swap_plan *plan = m->plan;
    for (uint32_t i = 0; i < plan->remembering.count; i++) {
        const tw_swap_node *was = &plan->old.nodes[plan->remembering.items[i]];
        if (was->keeping && phase_of(m->from, own_of(m->from, was)) == TW_PHASE_IDLE)
            move_place(m, plan->remembering.items[i]);
    }
    for (tw_node_id node = 0; node < plan->old.count;) {
        const tw_swap_node *was = &plan->old.nodes[node];
        bool needs_it = was->is_kept && !was->is_intact &&
                        phase_of(m->from, own_of(m->from, was)) != TW_PHASE_IDLE;
        if (needs_it)
            fit_to_children(m, node);
        node = needs_it ? node + 1 : was->end;
    }
}

/* A leaf that joins or leaves a running machine hears of that as of the machine's start or stop. */
static void tell_of_run(const tw_swap_side *side, tw_instance *instance,
                        const tw_swap_side *other_side, const tw_instance *other, bool starts) {
    for (uint32_t i = 0; i < side->with_callbacks.count; i++) {
        const tw_swap_node *leaf = &side->nodes[side->with_callbacks.items[i]];
        const tw_record *record = own_of(instance, leaf);
        const tw_state_callbacks *calls = record->behavior->state_callbacks;
        if (tw_is_in_run(instance, record) &&
            !(leaf->is_same && tw_is_in_run(other, own_of(other, &other_side->nodes[leaf->twin]))))
            tw_tell_leaf(instance, record, starts ? calls->start : calls->stop);
    }
}

void tw_carry_state(tw_swap_plan *plan, tw_instance *from, tw_instance *to) {
    const move m = {plan, from, to};
    tw_unpark_nodes(from);
    to->now = from->now;
    to->wake_at = from->wake_at;
    to->waker = from->waker;
    to->virtual_stopwatch = from->virtual_stopwatch;
    to->stopping_count = from->stopping_count;
    to->stop_category = from->stop_category;
    copy_cells(&m);
    tell_of_run(&plan->old, from, &plan->new, to, false);
    for (uint32_t i = 0; i < plan->remembering.count; i++)
        copy_memory(&m, plan->remembering.items[i]);
    for (uint32_t i = 0; i < plan->watching.count; i++)
        carry_watches(&m, plan->watching.items[i]);
    tw_carry_values(plan, from, to);
    fit_controls(&m);
    tell_of_run(&plan->new, to, &plan->old, from, true);
}
