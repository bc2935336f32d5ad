/* Checks a plan by PDDL 2.1's rules. A happening is all the moments that share a time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plan/footprint.h"
#include "plan/plan.h"

#define EXACT 1e-9
/* Far above the error of adding printed decimals, and below any planner's separation. */
#define SAME_TIME 1e-5
/* Planners print durations with three decimals or more. */
#define DURATION_TOLERANCE (TW_PLAN_EPSILON + EXACT)
/* By how much a printed start plus a printed duration may pass the printed time of what follows. */
#define ROUNDING (1.5 * TW_PLAN_EPSILON)

typedef struct timed_moment {
    double time;
    tw_plan_moment moment;
} timed_moment;

typedef struct step_record {
    tw_plan_footprint footprints[2]; /* of its start and its end */
    tw_plan_footprint over_all;
    bool is_ordered[2];
    bool is_running;
    uint32_t checked_in; /* the last happening after which `over all` was seen to hold */
} step_record;

typedef struct variable_record {
    tw_pddl_numbers watchers; /* steps whose `over all` reads it; some may have ended */
    uint32_t happening;       /* which the rest is about */
    tw_plan_use use;
    tw_plan_moment user;
    tw_pddl_numbers writers;
    tw_pddl_numbers releasers; /* ends of steps whose `over all` reads it */
} variable_record;

typedef struct checker {
    tw_findings *findings;
    tw_arena *arena;
    const tw_ground_task *task;
    const tw_budget *budget;
    const tw_plan_step *steps;
    tw_footprinter *footprinter;
    step_record *records;
    variable_record *variables;
    tw_plan_word *state;
    tw_plan_word *next; /* the same, except while a moment is applied */
    uint32_t happening;
    double time;
    tw_pddl_numbers moments; /* of the happening */
    tw_pddl_numbers waiting;
    tw_pddl_numbers order;
    bool allows_rounding;
    bool saw_rounding;
    bool is_stopped;
} checker;

static const char *spell_step(const checker *self, uint32_t step) {
    const char *call = tw_spell_pddl_call(self->arena, self->task->problem, self->steps[step].call);
    return tw_arena_format(self->arena, "step %u, %s,", step + 1, call);
}

static const char *verb_of(const checker *self, tw_plan_moment moment) {
    if (!self->task->actions.items[moment / 2].span)
        return "take place";
    return moment % 2 ? "end" : "start";
}

static const char *spell_variable(const checker *self, uint32_t variable) {
    const tw_ground_task *task = self->task;
    return tw_spell_pddl_atom(self->arena, task->problem,
                              variable < task->facts.count
                                  ? task->facts.items[variable]
                                  : task->fluents.items[variable - task->facts.count]);
}

/* ", as (charge robot) is 4", for each fluent that a term reads. */
static const char *spell_values(const checker *self, const tw_ground_term *term) {
    enum { MOST = 4 };
    tw_plan_footprint read = tw_term_footprint(self->footprinter, term);
    uint32_t facts = self->task->facts.count;
    const char *text = "";
    for (uint32_t i = 0, shown = 0; i < read.count && shown < MOST; i++) {
        uint32_t variable = read.items[i].variable;
        if (variable < facts)
            continue;
        double value = tw_fluent_in(self->task, self->state, variable - facts);
        text = tw_arena_format(self->arena, "%s%s %s is %s", text, shown++ ? " and" : ", as",
                               spell_variable(self, variable),
                               isnan(value) ? "undefined"
                                            : tw_arena_format(self->arena, "%.10g", value));
    }
    return text;
}

/* The first part of the condition that is false, in words; NULL if it holds. */
static const char *find_fault(const checker *self, const tw_ground_term *term, double duration) {
    if (term->kind == TW_PDDL_AND) {
        const char *fault = NULL;
        for (uint32_t i = 0; i < term->count && !fault; i++)
            fault = find_fault(self, &term->parts[i], duration);
        return fault;
    }
    if (tw_term_holds(self->task, self->state, term, duration))
        return NULL;
    if (term->kind == TW_PDDL_OR && !term->count)
        return "the condition can never hold for these objects";
    return tw_arena_format(self->arena, "%s is false%s",
                           tw_spell_ground_term(self->arena, self->task, term),
                           spell_values(self, term));
}

static bool refuse(const checker *self, uint32_t step, const char *verb, const char *fault) {
    tw_find(self->findings, true, self->steps[step].place, "%s cannot %s at %.3f: %s",
            spell_step(self, step), verb, self->time, fault);
    return false;
}

static variable_record *variable_now(checker *self, uint32_t variable) {
    variable_record *record = &self->variables[variable];
    if (record->happening != self->happening) {
        record->happening = self->happening;
        record->use = TW_PLAN_UNUSED;
        record->writers.count = record->releasers.count = 0;
    }
    return record;
}

static bool refuse_interference(checker *self, tw_plan_moment moment, uint32_t variable) {
    tw_plan_moment other = self->variables[variable].user;
    refuse(self, moment / 2, verb_of(self, moment),
           tw_arena_format(self->arena, "%s would %s at the same time, and they interfere over %s",
                           spell_step(self, other / 2), verb_of(self, other),
                           spell_variable(self, variable)));
    tw_suggest(self->findings, "put at least %.3f between them", TW_PLAN_EPSILON);
    return false;
}

/* Notes what the moment uses; false if another of this happening is in its way. */
static bool claim_variables(checker *self, tw_plan_moment moment) {
    uint32_t step = moment / 2;
    step_record *record = &self->records[step];
    const tw_ground_action *action = &self->task->actions.items[step];
    tw_plan_footprint footprint = tw_moment_footprint(self->footprinter, action, moment % 2,
                                                      self->state, self->steps[step].duration);
    record->footprints[moment % 2] = footprint;
    for (uint32_t i = 0; i < footprint.count; i++) {
        tw_plan_touch touch = footprint.items[i];
        variable_record *variable = variable_now(self, touch.variable);
        if (variable->use && tw_uses_interfere(variable->use, touch.use))
            return refuse_interference(self, moment, touch.variable);
        variable->use = touch.use;
        variable->user = moment;
        if (touch.use != TW_PLAN_READS)
            (void)TW_PUSH(self->arena, variable->writers, moment);
    }
    if (action->span && moment % 2 == 0)
        record->over_all = tw_term_footprint(self->footprinter, &action->span->over_all);
    for (uint32_t i = 0; i < record->over_all.count; i++) {
        variable_record *variable = variable_now(self, record->over_all.items[i].variable);
        if (moment % 2)
            (void)TW_PUSH(self->arena, variable->releasers, moment);
        else
            (void)TW_PUSH(self->arena, variable->watchers, step);
    }
    return true;
}

static bool fits_duration(const checker *self, const tw_ground_span *span, double duration,
                          double tolerance) {
    double shortest = 0;
    double longest = 0;
    return tw_duration_bounds(self->task, self->state, span, &shortest, &longest) &&
           duration >= shortest - tolerance && duration <= longest + tolerance;
}

static const char *find_duration_fault(checker *self, const tw_ground_span *span, double duration) {
    if (fits_duration(self, span, duration, DURATION_TOLERANCE)) {
        self->saw_rounding |= !fits_duration(self, span, duration, EXACT);
        return NULL;
    }
    return tw_arena_format(self->arena, "its duration of %.10g does not fit %s%s", duration,
                           tw_spell_ground_term(self->arena, self->task, &span->duration),
                           spell_values(self, &span->duration));
}

static bool check_condition(checker *self, tw_plan_moment moment) {
    const tw_ground_action *action = &self->task->actions.items[moment / 2];
    double duration = self->steps[moment / 2].duration;
    const char *fault = find_fault(self, &tw_moment_of(action, moment % 2)->condition, duration);
    if (!fault && action->span && moment % 2 == 0)
        fault = find_duration_fault(self, action->span, duration);
    return !fault || refuse(self, moment / 2, verb_of(self, moment), fault);
}

static bool apply_effects(checker *self, tw_plan_moment moment) {
    const tw_ground_action *action = &self->task->actions.items[moment / 2];
    self->records[moment / 2].is_running = action->span && moment % 2 == 0;
    return tw_apply_moment(self->task, self->state, tw_moment_of(action, moment % 2),
                           self->steps[moment / 2].duration, self->next) ||
           refuse(self, moment / 2, verb_of(self, moment),
                  "an effect uses a number that is undefined");
}

/* Copies only the words that may have changed, as a long plan has a large state. */
static bool adopt_effects(checker *self, tw_plan_moment moment) {
    const tw_ground_task *task = self->task;
    tw_plan_footprint footprint = self->records[moment / 2].footprints[moment % 2];
    for (uint32_t i = 0; i < footprint.count; i++) {
        uint32_t variable = footprint.items[i].variable;
        uint32_t word = variable < task->facts.count
                            ? variable / 64
                            : task->fact_words + variable - task->facts.count;
        self->state[word] = self->next[word];
    }
    return true;
}

static bool check_over_all(checker *self, uint32_t step, tw_plan_moment cause) {
    step_record *record = &self->records[step];
    if (!record->is_running || record->checked_in == self->happening)
        return true;
    record->checked_in = self->happening;
    const char *fault = find_fault(self, &self->task->actions.items[step].span->over_all,
                                   self->steps[step].duration);
    if (!fault)
        return true;
    refuse(self, step, "go on", fault);
    if (cause / 2 != step)
        tw_suggest(self->findings, "it needs that `over all`, and %s changes it",
                   spell_step(self, cause / 2));
    return false;
}

/* Checks the `over all` that the moment begins, and those that it may have broken. */
static bool check_watchers(checker *self, tw_plan_moment moment) {
    tw_plan_footprint footprint = self->records[moment / 2].footprints[moment % 2];
    for (uint32_t i = 0; i < footprint.count; i++) {
        variable_record *variable = &self->variables[footprint.items[i].variable];
        if (variable->use == TW_PLAN_READS || variable->user != moment)
            continue;
        uint32_t kept = 0;
        for (uint32_t j = 0; j < variable->watchers.count; j++) {
            uint32_t step = variable->watchers.items[j];
            if (!check_over_all(self, step, moment))
                return false;
            if (self->records[step].is_running)
                variable->watchers.items[kept++] = step;
        }
        variable->watchers.count = kept;
    }
    return check_over_all(self, moment / 2, moment);
}

/* A list of moments of this happening that should come before this one, or NULL. */
static tw_pddl_numbers *find_forerunners(checker *self, tw_plan_moment moment) {
    const step_record *record = &self->records[moment / 2];
    for (uint32_t i = 0; moment % 2 == 0 && i < record->over_all.count; i++) {
        variable_record *variable = &self->variables[record->over_all.items[i].variable];
        if (variable->writers.count)
            return &variable->writers;
    }
    tw_plan_footprint footprint = record->footprints[moment % 2];
    for (uint32_t i = 0; i < footprint.count; i++) {
        variable_record *variable = &self->variables[footprint.items[i].variable];
        if (variable->use != TW_PLAN_READS && variable->releasers.count)
            return &variable->releasers;
    }
    return NULL;
}

static void await_order(checker *self, tw_plan_moment moment) {
    bool *is_ordered = &self->records[moment / 2].is_ordered[moment % 2];
    if (!*is_ordered)
        (void)TW_PUSH(self->arena, self->waiting, moment);
    *is_ordered = true;
}

/* Puts a happening's moments in a row such that what is written at the very time that a step starts
 * or ends stays outside its `over all`. */
static bool put_in_order(checker *self, tw_plan_moment first) {
    await_order(self, first);
    while (self->waiting.count) {
        tw_plan_moment moment = self->waiting.items[self->waiting.count - 1];
        tw_pddl_numbers *forerunners = find_forerunners(self, moment);
        if (forerunners) {
            await_order(self, forerunners->items[--forerunners->count]);
            continue;
        }
        self->waiting.count--;
        (void)TW_PUSH(self->arena, self->order, moment);
        if (!self->task->actions.items[moment / 2].span)
            (void)TW_PUSH(self->arena, self->order, moment + 1);
    }
    return true;
}

static bool for_each_moment(checker *self, bool (*visit)(checker *, tw_plan_moment)) {
    for (uint32_t i = 0; i < self->moments.count; i++)
        if (!visit(self, self->moments.items[i]))
            return false;
    return true;
}

static bool check_happening(checker *self) {
    self->happening++;
    if (!for_each_moment(self, claim_variables) || !for_each_moment(self, check_condition) ||
        !for_each_moment(self, apply_effects))
        return false;
    if (self->task->rules.count) {
        tw_derive_facts(self->task, self->next);
        memcpy(self->state, self->next, self->task->fact_words * sizeof *self->state);
    }
    return for_each_moment(self, adopt_effects) && for_each_moment(self, check_watchers) &&
           for_each_moment(self, put_in_order);
}

/* A step that takes no time ends in a second happening, just after the one that starts it. */
static bool check_time(checker *self, const timed_moment *moments, uint32_t count) {
    self->time = moments[0].time;
    for (int late = 0; late < 2; late++) {
        self->moments.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            tw_plan_moment moment = moments[i].moment;
            if (late == (moment % 2 && self->steps[moment / 2].time >= self->time))
                (void)TW_PUSH(self->arena, self->moments, moment);
        }
        if (self->moments.count && !check_happening(self))
            return false;
    }
    return true;
}

static int compare_moments(const void *left, const void *right) {
    const timed_moment *a = left;
    const timed_moment *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->moment < b->moment ? -1 : a->moment > b->moment;
}

/* The state is still the initial one, so a duration that depends on a later one counts as rounded.
 */
static double end_time(const checker *self, uint32_t index) {
    const tw_plan_step *step = &self->steps[index];
    bool is_rounded =
        self->allows_rounding && step->duration > ROUNDING &&
        !fits_duration(self, self->task->actions.items[index].span, step->duration, EXACT);
    return step->time + step->duration - (is_rounded ? ROUNDING : 0);
}

static bool check_steps(checker *self, uint32_t step_count) {
    timed_moment *moments = TW_NEW_ARRAY(self->arena, timed_moment, 2 * (size_t)step_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < step_count; i++) {
        const tw_plan_step *step = &self->steps[i];
        self->time = step->time;
        if (!(step->time >= 0 && step->duration >= 0 && isfinite(step->time + step->duration)))
            return refuse(self, i, "start", "times and durations must be finite, and not negative");
        moments[count++] = (timed_moment){step->time, 2 * i};
        if (self->task->actions.items[i].span)
            moments[count++] = (timed_moment){end_time(self, i), 2 * i + 1};
    }
    qsort(moments, count, sizeof *moments, compare_moments);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && moments[end].time - moments[first].time <= SAME_TIME)
            end++;
        self->is_stopped = tw_is_spent(self->budget, 0);
        if (self->is_stopped || !check_time(self, moments + first, end - first))
            return false;
    }
    return true;
}

static bool check_goal(const checker *self, tw_plan_steps plan) {
    const char *fault = find_fault(self, &self->task->goal, 0);
    if (!fault)
        return true;
    bool was_read = plan.count && plan.items[plan.count - 1].place.document;
    tw_find(self->findings, true,
            was_read ? plan.items[plan.count - 1].place : self->task->problem->goal->place,
            "the plan ends without reaching the goal: %s", fault);
    return false;
}

static checker new_checker(tw_findings *findings, const tw_ground_task *task, tw_plan_steps plan,
                           const tw_budget *budget) {
    tw_arena *arena = findings->arena;
    return (checker){
        .findings = findings,
        .arena = arena,
        .task = task,
        .budget = budget,
        .steps = plan.items,
        .footprinter = tw_new_footprinter(arena, task),
        .records = TW_NEW_ARRAY(arena, step_record, plan.count),
        .variables = TW_NEW_ARRAY(arena, variable_record, tw_count_plan_variables(task)),
        .state = tw_arena_copy(arena, task->initial, task->state_words, sizeof(tw_plan_word)),
        .next = tw_arena_copy(arena, task->initial, task->state_words, sizeof(tw_plan_word)),
    };
}

static bool check_plan(checker *self, tw_plan_steps plan) {
    return check_steps(self, plan.count) && check_goal(self, plan);
}

const tw_valid_plan *tw_validate_plan(tw_findings *findings, const tw_pddl_problem *problem,
                                      tw_plan_steps plan, const tw_budget *budget) {
    tw_arena *arena = findings->arena;
    tw_pddl_call *calls = TW_NEW_ARRAY(arena, tw_pddl_call, plan.count);
    for (uint32_t i = 0; i < plan.count; i++)
        calls[i] = plan.items[i].call;
    const tw_ground_task *task = tw_ground_calls(arena, problem, calls, plan.count, budget);
    if (!task)
        return NULL;
    tw_findings faults = {.arena = arena};
    checker self = new_checker(&faults, task, plan, budget);
    bool is_valid = check_plan(&self, plan);
    /* POPF rounds starts and durations apart, so a step may seem to end after the next begins. */
    if (!is_valid && !self.is_stopped && self.saw_rounding) {
        self = new_checker(&faults, task, plan, budget);
        self.allows_rounding = true;
        is_valid = check_plan(&self, plan);
    }
    if (self.is_stopped)
        return NULL;
    if (!is_valid) {
        tw_finding fault = faults.list.items[0]; /* that of the times as they were given */
        tw_find(findings, true, fault.place, "%s", fault.message);
        if (fault.suggestion)
            tw_suggest(findings, "%s", fault.suggestion);
        return NULL;
    }
    tw_valid_plan *valid = TW_NEW(arena, tw_valid_plan);
    *valid = (tw_valid_plan){plan, task, self.order.items};
    return valid;
}
