#include "plan/search/temporal_snaps.h"

#include <math.h>
#include <string.h>

#include "plan/plan.h"
#include "plan/search/graph.h"
#include "plan/search/queue.h"
#include "plan/search/temporal_literals.h"
#include "plan/search/temporal_terms.h"

/* Whether its start offers something that its end takes back, or may wait for a use of. */
static bool is_envelope(const bool *wanted, const tw_ground_action *action) {
    const tw_ground_moment *end = &action->span->end;
    for (uint32_t i = 0; i < action->start.effect_count; i++) {
        const tw_ground_effect *early = &action->start.effects[i];
        if (tw_changes_fact(early) && !wanted[tw_literal_of(early)])
            continue;
        if (!tw_is_always(&end->condition))
            return true;
        for (uint32_t j = 0; j < end->effect_count; j++) {
            const tw_ground_effect *late = &end->effects[j];
            if (late->index == early->index && tw_changes_fact(late) == tw_changes_fact(early) &&
                late->change != early->change && early->change != TW_PDDL_DECREASE)
                return true;
        }
    }
    return false;
}

typedef struct builder {
    tw_arena *arena;
    tw_snap_task *snaps;
    tw_splitting splitting;
    tw_footprinter *footprinter;
    tw_relevance relevance;
    /* The longest first: more fits in it, and the search prefers the first of equals. */
    tw_plan_queue to_split;
    TW_VECTOR(tw_ground_term) goal;
    TW_VECTOR(tw_ground_term) guards;
} builder;

static void add_snap(builder *self, tw_snap snap, tw_ground_moment moment) {
    tw_ground_action action = self->snaps->original->actions.items[snap.action];
    action.start = moment;
    (void)TW_PUSH(self->arena, self->snaps->task.actions, action);
    (void)TW_PUSH(self->arena, self->snaps->list, snap);
}

static void add_beginning(builder *self, uint32_t index, tw_snap_kind kind,
                          tw_ground_moment moment) {
    const tw_ground_action *action = &self->snaps->original->actions.items[index];
    bool must_choose = tw_reads_duration(action);
    add_snap(self, (tw_snap){index, kind, must_choose ? TW_LENGTH_LONGEST : TW_LENGTH_OPEN},
             moment);
    if (must_choose && action->span->duration.kind != TW_PDDL_EQUAL)
        add_snap(self, (tw_snap){index, kind, TW_LENGTH_SHORTEST}, moment);
}

static void add_condition(builder *self, tw_ground_moment *moment, tw_ground_term condition) {
    tw_ground_term parts[] = {moment->condition, condition};
    moment->condition = tw_join_terms(self->arena, TW_PDDL_AND, parts, 2);
}

static void add_effect(builder *self, tw_ground_moment *moment, uint32_t fact, bool holds) {
    tw_ground_effect *effects =
        TW_NEW_ARRAY(self->arena, tw_ground_effect, moment->effect_count + 1);
    for (uint32_t i = 0; i < moment->effect_count; i++)
        effects[i] = moment->effects[i];
    effects[moment->effect_count++] = (tw_ground_effect){
        .when.kind = TW_PDDL_AND,
        .change = holds ? TW_PDDL_MAKE_TRUE : TW_PDDL_MAKE_FALSE,
        .index = fact,
    };
    moment->effects = effects;
}

/* Copies of a running action are not counted. A fact says that there may be several, and then an
 * end may leave the action running. */
static void allow_overlap(builder *self, uint32_t index, uint32_t running, tw_ground_moment start,
                          tw_ground_moment *end) {
    const tw_ground_task *original = self->snaps->original;
    uint32_t several = running + original->actions.count;
    add_condition(self, &start, tw_literal_term(self->arena, running, true));
    add_effect(self, &start, several, true);
    add_beginning(self, index, TW_SNAP_START, start);
    tw_ground_moment early_end = *end;
    add_condition(self, &early_end, tw_literal_term(self->arena, several, true));
    add_snap(self, (tw_snap){index, TW_SNAP_END, TW_LENGTH_OPEN}, early_end);
    add_effect(self, end, several, false);
}

static void add_split_action(builder *self, uint32_t index) {
    const tw_ground_task *original = self->snaps->original;
    const tw_ground_action *action = &original->actions.items[index];
    uint32_t running = original->facts.count + self->snaps->ends.count;
    tw_ground_term is_idle = tw_literal_term(self->arena, running, false);
    bool is_proof = self->splitting == TW_SPLIT_FOR_PROOF;
    tw_ground_moment start = action->start;
    tw_ground_moment end = action->span->end;
    /* Other ends are left out of the goal, as the heuristic would reward ending an action before it
     * has been of use. They are added to a plan that is otherwise done. */
    if (is_proof || !tw_is_always(&end.condition))
        (void)TW_PUSH(self->arena, self->goal, is_idle);

    add_condition(self, &end, tw_literal_term(self->arena, running, true));
    add_condition(self, &end, action->span->over_all);
    if (is_proof)
        allow_overlap(self, index, running, start, &end);
    else
        add_condition(self, &start,
                      tw_over_all_at_start(self->arena, original, self->footprinter, action));
    add_condition(self, &start, is_idle);
    add_effect(self, &start, running, true);
    add_effect(self, &end, running, false);
    add_beginning(self, index, TW_SNAP_START, start);
    (void)TW_PUSH(self->arena, self->snaps->ends, self->snaps->list.count);
    tw_length_choice choice = tw_reads_duration(action) ? TW_LENGTH_SETTLED : TW_LENGTH_OPEN;
    add_snap(self, (tw_snap){index, TW_SNAP_END, choice}, end);
}

static void add_action(builder *self, uint32_t index) {
    const tw_ground_task *original = self->snaps->original;
    const tw_ground_action *action = &original->actions.items[index];
    tw_ground_moment whole = action->start;
    bool is_whole = !action->span;
    if (action->span && self->splitting < TW_SPLIT_ALL)
        is_whole = (self->splitting == TW_SPLIT_FEWEST ||
                    !is_envelope(self->relevance.literals, action)) &&
                   tw_compress_action(self->arena, original, self->footprinter, action, &whole);
    if (!is_whole) {
        double shortest = 0;
        double longest = 0;
        bool fits =
            tw_duration_bounds(original, original->initial, action->span, &shortest, &longest);
        uint32_t length = fits ? (uint32_t)fmin(longest / TW_PLAN_EPSILON, UINT32_MAX) : 0;
        tw_plan_enqueue(self->arena, &self->to_split, UINT32_MAX - length, index);
    } else if (!tw_is_never(&whole.condition)) {
        add_beginning(self, index, TW_SNAP_WHOLE, whole);
    }
}

static bool surely_deletes(const tw_ground_moment *moment, uint32_t index) {
    const tw_ground_effect *effect = &moment->effects[index];
    bool deletes = effect->change == TW_PDDL_MAKE_FALSE && tw_is_always(&effect->when);
    for (uint32_t i = 0; i < moment->effect_count && deletes; i++)
        deletes = moment->effects[i].change != TW_PDDL_MAKE_TRUE ||
                  moment->effects[i].index != effect->index;
    return deletes;
}

static void add_guards(builder *self, uint32_t snap, tw_pddl_numbers holders) {
    for (uint32_t i = 0; i < holders.count; i++) {
        uint32_t running = self->snaps->original->facts.count + holders.items[i];
        if (self->snaps->ends.items[holders.items[i]] != snap)
            (void)TW_PUSH(self->arena, self->guards, tw_literal_term(self->arena, running, false));
    }
}

/* Makes a snap that would break an `over all` wait for that action's end. The search forbids it
 * anyway, but this way the heuristic knows, and so ends what is in the way. */
static void guard_over_alls(builder *self) {
    enum { MOST_GUARDS = 32 }; /* for each effect, so that the task grows only in proportion */
    tw_snap_task *snaps = self->snaps;
    uint32_t fact_count = snaps->original->facts.count;
    tw_pddl_numbers *holders = TW_NEW_ARRAY(self->arena, tw_pddl_numbers, fact_count);
    for (uint32_t i = 0; i < snaps->ends.count; i++) {
        uint32_t count = 0;
        const tw_ground_term *needs =
            tw_conjuncts(&snaps->task.actions.items[snaps->ends.items[i]].span->over_all, &count);
        for (uint32_t j = 0; j < count; j++)
            if (needs[j].kind == TW_PDDL_FACT && holders[needs[j].index].count < MOST_GUARDS)
                (void)TW_PUSH(self->arena, holders[needs[j].index], i);
    }
    for (uint32_t i = 0; i < snaps->list.count; i++) {
        tw_ground_moment *moment = &snaps->task.actions.items[i].start;
        self->guards.count = 0;
        for (uint32_t j = 0; j < moment->effect_count; j++)
            if (moment->effects[j].index < fact_count && surely_deletes(moment, j))
                add_guards(self, i, holders[moment->effects[j].index]);
        if (self->guards.count)
            add_condition(
                self, moment,
                (tw_ground_term){TW_PDDL_AND, self->guards.count, .parts = self->guards.items});
    }
}

/* Facts that are false at first, under a predicate of their own. */
static void add_facts(tw_arena *arena, tw_ground_task *task, uint32_t count) {
    const tw_ground_task old = *task;
    tw_pddl_problem *problem = tw_arena_copy(arena, old.problem, 1, sizeof *problem);
    tw_pddl_domain *domain = tw_arena_copy(arena, problem->domain, 1, sizeof *domain);
    /* A full vector moves as it grows, which leaves the original alone. */
    domain->symbols.capacity = domain->symbols.count;
    task->facts.capacity = task->facts.count;
    for (uint32_t i = 0; i < count; i++)
        (void)TW_PUSH(arena, task->facts, (tw_pddl_atom){.symbol = domain->symbols.count});
    (void)TW_PUSH(arena, domain->symbols, (tw_pddl_symbol){.name = "running"});
    problem->domain = domain;
    task->problem = problem;

    uint32_t fluent_words = old.state_words - old.fact_words;
    task->fact_words = task->facts.count / 64 + 1;
    task->state_words = task->fact_words + fluent_words;
    tw_plan_word *initial = TW_NEW_ARRAY(arena, tw_plan_word, task->state_words);
    memcpy(initial, old.initial, old.fact_words * sizeof *initial);
    memcpy(initial + task->fact_words, old.initial + old.fact_words,
           fluent_words * sizeof *initial);
    task->initial = initial;
}

const tw_snap_task *tw_make_snaps(tw_arena *arena, const tw_ground_task *task,
                                  tw_splitting splitting) {
    tw_snap_task *snaps = TW_NEW(arena, tw_snap_task);
    snaps->original = task;
    snaps->task = *task;
    memset(&snaps->task.actions, 0, sizeof snaps->task.actions);
    builder self = {
        .arena = arena,
        .snaps = snaps,
        .splitting = splitting,
        .footprinter = tw_new_footprinter(arena, task),
        .relevance = tw_find_relevance(arena, task),
    };
    (void)TW_PUSH(arena, self.goal, task->goal);
    for (uint32_t i = 0; i < task->actions.count; i++)
        if (self.relevance.actions[i])
            add_action(&self, i);
    while (self.to_split.count)
        add_split_action(&self, tw_plan_dequeue(&self.to_split));
    if (splitting == TW_SPLIT_ENVELOPES)
        guard_over_alls(&self);
    snaps->task.goal = tw_join_terms(arena, TW_PDDL_AND, self.goal.items, self.goal.count);
    if (snaps->ends.count)
        add_facts(arena, &snaps->task,
                  snaps->ends.count + (splitting == TW_SPLIT_FOR_PROOF ? task->actions.count : 0));
    return snaps;
}
