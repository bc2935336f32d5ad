#include "plan/search/temporal_literals.h"

#include "plan/search/temporal_terms.h"

typedef struct regressor {
    tw_arena *arena;
    tw_relevance relevance;
    tw_pddl_numbers *achievers; /* by literal */
    tw_pddl_numbers waiting;    /* actions */
} regressor;

static void want_action(regressor *self, uint32_t action) {
    if (!self->relevance.actions[action])
        (void)TW_PUSH(self->arena, self->waiting, action);
    self->relevance.actions[action] = true;
}

static void want_term(regressor *self, const tw_ground_term *term, bool holds) {
    for (uint32_t i = 0; i < term->count; i++)
        want_term(self, &term->parts[i], holds != (term->kind == TW_PDDL_NOT));
    if (term->kind != TW_PDDL_FACT)
        return;
    uint32_t literal = 2 * term->index + holds;
    for (uint32_t i = 0; !self->relevance.literals[literal] && i < self->achievers[literal].count;
         i++)
        want_action(self, self->achievers[literal].items[i]);
    self->relevance.literals[literal] = true;
}

static void want_either_way(regressor *self, const tw_ground_term *term) {
    want_term(self, term, true);
    want_term(self, term, false);
}

static void want_moment(regressor *self, const tw_ground_moment *moment) {
    want_term(self, &moment->condition, true);
    for (uint32_t i = 0; i < moment->effect_count; i++)
        want_either_way(self, &moment->effects[i].when);
}

/* Numbers are not followed: whatever changes one is wanted. */
static void note_effects(regressor *self, uint32_t action, const tw_ground_moment *moment) {
    for (uint32_t i = 0; i < moment->effect_count; i++) {
        if (tw_changes_fact(&moment->effects[i]))
            (void)TW_PUSH(self->arena, self->achievers[tw_literal_of(&moment->effects[i])], action);
        else
            want_action(self, action);
    }
}

static bool *new_literal_set(tw_arena *arena, const tw_ground_task *task) {
    return TW_NEW_ARRAY(arena, bool, 2 * (size_t)task->facts.count);
}

tw_relevance tw_find_relevance(tw_arena *arena, const tw_ground_task *task) {
    regressor self = {
        .arena = arena,
        .relevance = {new_literal_set(arena, task), TW_NEW_ARRAY(arena, bool, task->actions.count)},
        .achievers = TW_NEW_ARRAY(arena, tw_pddl_numbers, 2 * (size_t)task->facts.count),
    };
    for (uint32_t i = 0; i < task->actions.count; i++) {
        note_effects(&self, i, &task->actions.items[i].start);
        note_effects(&self, i, tw_moment_of(&task->actions.items[i], true));
    }
    want_term(&self, &task->goal, true);
    for (uint32_t i = 0; i < task->rules.count; i++)
        want_either_way(&self, &task->rules.items[i].condition);
    while (self.waiting.count) {
        const tw_ground_action *action =
            &task->actions.items[self.waiting.items[--self.waiting.count]];
        want_moment(&self, &action->start);
        if (action->span) {
            want_term(&self, &action->span->over_all, true);
            want_moment(&self, &action->span->end);
        }
    }
    return self.relevance;
}

static void mark_read(bool *set, const tw_ground_term *term, bool holds) {
    if (term->kind == TW_PDDL_FACT)
        set[2 * term->index + holds] = true;
    for (uint32_t i = 0; i < term->count; i++)
        mark_read(set, &term->parts[i], holds != (term->kind == TW_PDDL_NOT));
}

static bool reads_marked(const bool *set, const tw_ground_term *term, bool holds) {
    bool reads = term->kind == TW_PDDL_FACT && set[2 * term->index + holds];
    for (uint32_t i = 0; i < term->count && !reads; i++)
        reads = reads_marked(set, &term->parts[i], holds != (term->kind == TW_PDDL_NOT));
    return reads;
}

/* Whether starts might each supply another's `over all`, or ends each break another's, in a ring.
 * They could then take place together, but in no order. */
static bool may_form_ring(tw_arena *arena, const tw_ground_task *task, bool is_end) {
    bool *needed = new_literal_set(arena, task);
    bool *written = new_literal_set(arena, task);
    bool *writes_needed = TW_NEW_ARRAY(arena, bool, task->actions.count);
    const tw_ground_action *actions = task->actions.items;
    for (uint32_t i = 0; i < task->actions.count; i++)
        if (actions[i].span)
            mark_read(needed, &actions[i].span->over_all, !is_end);
    for (uint32_t i = 0; i < task->actions.count; i++) {
        const tw_ground_moment *moment = tw_moment_of(&actions[i], is_end);
        for (uint32_t j = 0; actions[i].span && j < moment->effect_count; j++) {
            const tw_ground_effect *effect = &moment->effects[j];
            if (tw_changes_fact(effect) && needed[tw_literal_of(effect)])
                writes_needed[i] = written[tw_literal_of(effect)] = true;
        }
    }
    for (uint32_t i = 0; i < task->actions.count; i++)
        if (actions[i].span && writes_needed[i] &&
            reads_marked(written, &actions[i].span->over_all, !is_end))
            return true;
    return false;
}

bool tw_can_serialise_plans(tw_arena *arena, const tw_ground_task *task) {
    for (uint32_t i = 0; i < task->actions.count; i++) {
        const tw_ground_action *action = &task->actions.items[i];
        if (action->span &&
            (tw_reads_duration(action) || !tw_is_plain_condition(task, &action->span->over_all)))
            return false;
    }
    return !may_form_ring(arena, task, false) && !may_form_ring(arena, task, true);
}
