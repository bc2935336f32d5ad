/* Making a task from a list of actions with their objects. */
#include <math.h>
#include <string.h>

#include "plan/ground/grounder.h"

static bool is_undefined(tw_ground_term term) {
    return term.kind == TW_PDDL_NUMBER && isnan(term.number);
}

static void add_effect(tw_grounder *self, const tw_pddl_effect *effect) {
    tw_ground_term when = tw_ground_condition(self, effect->when);
    if (tw_ground_is(when, false))
        return;
    /* A fluent's effect is kept in any case, since an undefined amount makes the action fail. */
    tw_ground_tuple *tuple =
        tw_ground_atom(self, effect->atom, effect->amount || self->folding == TW_FOLD_NOTHING);
    if (!effect->amount && !tw_ground_varies(self, effect->atom.symbol, tuple))
        return;
    tw_ground_effect ground = {tw_ground_keep(self, when),
                               effect->change,
                               tw_ground_keep_atom(self, tuple),
                               {.kind = TW_PDDL_NUMBER}};
    if (effect->amount)
        ground.amount = tw_ground_keep(self, tw_ground_number(self, effect->amount));
    (void)TW_PUSH(&self->scratch, self->effects, ground);
}

/* For each value of the effect's variables from `variable` on. They are numbered from `first`. */
static void add_effects(tw_grounder *self, const tw_pddl_effect *effect, uint32_t first,
                        uint32_t variable) {
    tw_ground_spend(self);
    if (variable == effect->variables.count) {
        add_effect(self, effect);
        tw_ground_drop_drafts(self);
        return;
    }
    uint32_t choices_before = self->choices.count;
    tw_pddl_numbers objects = tw_ground_choose(self, effect->when, false, first + variable,
                                               effect->variables.items[variable].type);
    for (uint32_t i = 0; i < objects.count; i++) {
        self->binding[first + variable] = objects.items[i];
        add_effects(self, effect, first, variable + 1);
    }
    self->choices.count = choices_before;
}

/* False if one of them always fails. */
static bool keep_effects(tw_grounder *self, const tw_pddl_action *action,
                         const tw_pddl_moment *lifted, tw_ground_moment *moment) {
    self->effects.count = 0;
    for (uint32_t i = 0; i < lifted->effects.count; i++)
        add_effects(self, &lifted->effects.items[i], action->parameters.count, 0);
    moment->effect_count = self->effects.count;
    moment->effects = tw_arena_copy(self->arena, self->effects.items, self->effects.count,
                                    sizeof(tw_ground_effect));
    for (uint32_t i = 0; i < moment->effect_count; i++)
        if (tw_ground_is(moment->effects[i].when, true) && is_undefined(moment->effects[i].amount))
            return false;
    return true;
}

/* Where what never changes is folded, an action that can never be applied is left out. */
static void add_action(tw_grounder *self, tw_pddl_call call) {
    const tw_pddl_action *lifted = &self->problem->domain->actions.items[call.action];
    bool keeps_all = self->folding == TW_FOLD_NOTHING;
    for (uint32_t i = 0; i < lifted->parameters.count; i++)
        self->binding[i] = call.arguments[i];
    const tw_pddl_formula *conditions[] = {lifted->start.condition, lifted->duration,
                                           lifted->over_all, lifted->end.condition};
    tw_ground_term terms[TW_COUNT(conditions)];
    uint32_t count = lifted->is_durative ? TW_COUNT(conditions) : 1;
    tw_ground_drop_drafts(self);
    for (uint32_t i = 0; i < count; i++) {
        terms[i] = tw_ground_condition(self, conditions[i]);
        if (!keeps_all && tw_ground_is(terms[i], false))
            return;
    }
    for (uint32_t i = 0; i < count; i++)
        terms[i] = tw_ground_keep(self, terms[i]);
    call.arguments =
        tw_arena_copy(self->arena, call.arguments, lifted->parameters.count, sizeof(uint32_t));
    tw_ground_action action = {.call = call, .start.condition = terms[0]};
    bool can_apply = keep_effects(self, lifted, &lifted->start, &action.start);
    if (lifted->is_durative) {
        tw_ground_span *span = TW_NEW(self->arena, tw_ground_span);
        *span = (tw_ground_span){terms[1], terms[2], {.condition = terms[3]}};
        can_apply &= keep_effects(self, lifted, &lifted->end, &span->end);
        action.span = span;
    }
    if (can_apply || keeps_all)
        (void)TW_PUSH(self->arena, self->task->actions, action);
}

static void make_initial_state(tw_grounder *self) {
    tw_ground_task *task = self->task;
    task->fact_words = task->facts.count ? (task->facts.count + 63) / 64 : 1;
    task->state_words = task->fact_words + task->fluents.count;
    tw_plan_word *state = TW_NEW_ARRAY(self->arena, tw_plan_word, task->state_words);
    for (uint32_t i = 0; i < self->kept.count; i++) {
        const tw_ground_tuple *tuple = self->kept.items[i];
        tw_ground_spend(self);
        if (self->symbols[tuple->head].is_function)
            tw_set_fluent(task, state, tuple->index - 1,
                          tuple->initial ? tuple->initial->value : NAN);
        else
            tw_set_fact(state, tuple->index - 1, tuple->initial);
    }
    tw_derive_facts(task, state);
    task->initial = state;
}

static void make_task(tw_grounder *self, const tw_pddl_call *calls, uint32_t count) {
    const tw_pddl_problem *problem = self->problem;
    tw_ground_task *task = self->task = TW_NEW(self->arena, tw_ground_task);
    task->problem = problem;
    task->index = TW_NEW(self->arena, tw_ground_index);
    self->members = TW_NEW_ARRAY(&self->scratch, uint64_t *, problem->domain->types.count);
    for (uint32_t i = 0; i < problem->init.count; i++)
        if (!self->symbols[problem->init.items[i].atom.symbol].is_derived)
            tw_ground_atom(self, problem->init.items[i].atom, true)->initial =
                &problem->init.items[i];
    if (self->folding == TW_FOLD_TO_PROBE) {
        tw_ground_call_list reached = tw_ground_explore(self);
        calls = reached.items;
        count = reached.count;
        self->folding = TW_FOLD_UNCHANGED;
    }
    task->actions.items = TW_NEW_ARRAY(self->arena, tw_ground_action, count);
    task->actions.capacity = count;
    for (uint32_t i = 0; i < count; i++)
        add_action(self, calls[i]);
    task->goal = tw_ground_keep(self, tw_ground_condition(self, problem->goal));
    task->metric.kind = TW_PDDL_NUMBER;
    if (problem->metric)
        task->metric = tw_ground_keep(self, tw_ground_number(self, problem->metric));
    tw_ground_add_rules(self);
    make_initial_state(self);
}

/* Returns 0, or what ran out. */
static int try_to_make_task(tw_grounder *self, const tw_pddl_call *calls, uint32_t count) {
    switch (setjmp(self->escape)) {
    case 0:
        make_task(self, calls, count);
        return 0;
    case TW_GROUND_OUT_OF_BUDGET:
        return TW_GROUND_OUT_OF_BUDGET;
    default:
        return TW_GROUND_OUT_OF_MEMORY;
    }
}

static const tw_ground_task *ground(tw_arena *arena, const tw_pddl_problem *problem,
                                    tw_ground_folding folding, const tw_pddl_call *calls,
                                    uint32_t count, const tw_budget *budget) {
    tw_grounder self = {.arena = arena,
                        .budget = budget,
                        .problem = problem,
                        .symbols = problem->domain->symbols.items,
                        .folding = folding};
    self.scratch = self.drafts = (tw_arena){.allocator = arena->allocator, .escape = &self.escape};
    for (uint32_t i = 0; i < problem->domain->actions.count; i++)
        self.is_temporal |= problem->domain->actions.items[i].is_durative;
    /* A jump past this function would leak the other arenas. */
    jmp_buf *escape = arena->escape;
    arena->escape = &self.escape;
    int lack = try_to_make_task(&self, calls, count);
    arena->escape = escape;
    tw_arena_free(&self.scratch);
    tw_arena_free(&self.drafts);
    if (lack == TW_GROUND_OUT_OF_MEMORY)
        longjmp(*escape, 1);
    return lack ? NULL : self.task;
}

const tw_ground_task *tw_ground_reachable(tw_arena *arena, const tw_pddl_problem *problem,
                                          const tw_budget *budget) {
    return ground(arena, problem, TW_FOLD_TO_PROBE, NULL, 0, budget);
}

const tw_ground_task *tw_ground_calls(tw_arena *arena, const tw_pddl_problem *problem,
                                      const tw_pddl_call *calls, uint32_t count,
                                      const tw_budget *budget) {
    return ground(arena, problem, TW_FOLD_NOTHING, calls, count, budget);
}
