#include "plan/search/temporal_search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plan/search/effort.h"
#include "plan/search/search.h"
#include "plan/search/temporal_schedule.h"

#define TICKS_PER_UNIT 1000.0
/* In ticks. Thousands of steps this long still add up exactly in a double. */
#define MOST_LENGTH 1e12

/* A state's one loose word is the last link of its history. That reaches back to the last state in
 * which nothing ran, since no earlier step can make later ones impossible to schedule. */
typedef struct link {
    uint32_t earlier; /* 0 at the first */
    uint32_t snap;
    tw_plan_length length;
} link;

typedef struct timeline {
    tw_arena *arena;
    const tw_snap_task *snaps;
    const tw_ground_task *task;
    tw_scheduler *scheduler;
    tw_plan_effort effort;
    TW_VECTOR(link) links;
    tw_plan_events events;
    tw_pddl_numbers running; /* snaps that end an action */
    tw_pddl_numbers ending;
    tw_plan_word *states[2]; /* for a replay */
    tw_plan_word *midway;
    bool is_replaying; /* a whole plan: all its history is kept, and scheduled only once */
    bool has_plan;     /* so what follows are trials of shorter ones, and each ends in a replay */
} timeline;

static const tw_ground_span *span_of(const timeline *self, uint32_t snap) {
    return self->task->actions.items[snap].span;
}

static void list_running(const timeline *self, const tw_plan_word *state, tw_pddl_numbers *ends) {
    uint32_t first = self->snaps->original->facts.count;
    ends->count = 0;
    for (uint32_t i = 0; i < self->snaps->ends.count; i++) {
        tw_plan_word rest = state[(first + i) / 64] >> (first + i) % 64;
        if (!rest)
            i += 63 - (first + i) % 64;
        else if (rest & 1)
            (void)TW_PUSH(self->arena, *ends, self->snaps->ends.items[i]);
    }
}

/* The lengths that can be printed, for an action that starts in this state. */
static bool find_length(const timeline *self, uint32_t snap, const tw_plan_word *state,
                        tw_plan_length *length) {
    double shortest = 0;
    double longest = 0;
    *length = (tw_plan_length){0};
    if (!span_of(self, snap) || self->snaps->list.items[snap].kind == TW_SNAP_END)
        return true;
    if (!tw_duration_bounds(self->task, state, span_of(self, snap), &shortest, &longest) ||
        shortest * TICKS_PER_UNIT > MOST_LENGTH)
        return false;
    double least = fmax(1, ceil(shortest * TICKS_PER_UNIT - 1e-6));
    double most = floor(longest * TICKS_PER_UNIT + 1e-6);
    if (least > most)
        least = most = fmax(1, round(shortest * TICKS_PER_UNIT));
    tw_length_choice choice = self->snaps->list.items[snap].choice;
    if (choice == TW_LENGTH_LONGEST && most <= MOST_LENGTH)
        least = most;
    else if (choice != TW_LENGTH_OPEN) /* with no lower bound, a tick's worth would be useless */
        least = most = shortest > 0 ? least : fmin(most, TICKS_PER_UNIT);
    else if (longest * TICKS_PER_UNIT <
             0.5) /* it still takes a tick if its end depends on its start */
        least = 0;
    *length = (tw_plan_length){(int64_t)least, most > MOST_LENGTH ? TW_ANY_LENGTH : (int64_t)most};
    return true;
}

static uint32_t history_of(const timeline *self, const tw_plan_word *state) {
    return (uint32_t)state[self->task->state_words];
}

/* Of the running action that the snap would end. */
static double settled_duration(const timeline *self, uint32_t end, const tw_plan_word *state) {
    const tw_snap *snaps = self->snaps->list.items;
    if (snaps[end].choice == TW_LENGTH_OPEN)
        return 0;
    uint32_t at = history_of(self, state);
    while (at && snaps[self->links.items[at].snap].action != snaps[end].action)
        at = self->links.items[at].earlier;
    return (double)self->links.items[at].length.shortest / TICKS_PER_UNIT;
}

static double duration_of(void *context, uint32_t snap, const tw_plan_word *before) {
    const timeline *self = context;
    tw_plan_length length;
    if (self->snaps->list.items[snap].kind == TW_SNAP_END)
        return settled_duration(self, snap, before);
    return find_length(self, snap, before, &length) ? (double)length.shortest / TICKS_PER_UNIT
                                                    : NAN;
}

static bool keeps_over_all(void *context, uint32_t snap, const tw_plan_word *before,
                           tw_plan_word *after) {
    (void)snap, (void)before;
    timeline *self = context;
    list_running(self, after, &self->running);
    for (uint32_t i = 0; i < self->running.count; i++) {
        uint32_t end = self->running.items[i];
        if (!tw_term_holds(self->task, after, &span_of(self, end)->over_all,
                           settled_duration(self, end, after)))
            return false;
    }
    return true;
}

static void list_events(timeline *self, uint32_t history) {
    self->events.count = 0;
    for (uint32_t at = history; at; at = self->links.items[at].earlier) {
        link step = self->links.items[at];
        tw_snap snap = self->snaps->list.items[step.snap];
        if (snap.kind != TW_SNAP_START && span_of(self, step.snap))
            (void)TW_PUSH(self->arena, self->events, (tw_plan_event){snap.action, true, {0}});
        if (snap.kind != TW_SNAP_END)
            (void)TW_PUSH(self->arena, self->events,
                          (tw_plan_event){snap.action, false, step.length});
    }
    tw_plan_event *events = self->events.items;
    for (uint32_t i = 0, count = self->events.count; i < count / 2; i++) {
        tw_plan_event early = events[count - 1 - i];
        events[count - 1 - i] = events[i];
        events[i] = early;
    }
}

/* Whether times can still be found for the history, with `running` as its last snap left it. */
static bool can_schedule(timeline *self, uint32_t history) {
    const tw_snap *snaps = self->snaps->list.items;
    tw_snap last = snaps[self->links.items[history].snap];
    bool may_fail = last.kind == TW_SNAP_END;
    for (uint32_t i = 0; i < self->running.count && !may_fail; i++) {
        uint32_t other = snaps[self->running.items[i]].action;
        may_fail = other != last.action && tw_may_delay_end(self->scheduler, last.action, other);
    }
    if (!may_fail)
        return true;
    list_events(self, history);
    return tw_spend_effort(&self->effort, 100 * (uint64_t)self->events.count) &&
           tw_schedule_events(self->scheduler, self->events, 0);
}

/* The start of a whole action may break an `over all` that its end mends. */
static bool keeps_over_all_midway(timeline *self, uint32_t snap, const tw_plan_word *before) {
    tw_snap whole = self->snaps->list.items[snap];
    if (whole.kind != TW_SNAP_WHOLE || !span_of(self, snap) || !history_of(self, before))
        return true;
    memcpy(self->midway, before, (self->task->state_words + 1) * sizeof *before);
    if (!tw_apply_moment(self->task, before,
                         &self->snaps->original->actions.items[whole.action].start,
                         duration_of(self, snap, before), self->midway))
        return false;
    tw_derive_facts(self->task, self->midway);
    return keeps_over_all(self, snap, before, self->midway);
}

static bool take_step(void *context, uint32_t snap, const tw_plan_word *before,
                      tw_plan_word *after) {
    timeline *self = context;
    link step = {history_of(self, before), snap, {0}};
    find_length(self, snap, before, &step.length);
    uint32_t history = self->links.count;
    (void)TW_PUSH(self->arena, self->links, step);
    after[self->task->state_words] = history;
    bool is_allowed =
        keeps_over_all_midway(self, snap, before) && keeps_over_all(self, snap, before, after) &&
        (!step.earlier || self->is_replaying || self->has_plan || can_schedule(self, history));
    if (!is_allowed || (!self->running.count && !self->is_replaying)) {
        self->links.count--;
        after[self->task->state_words] = 0;
    }
    return is_allowed;
}

/* Goes on from states[0], unless the snap is not allowed there. */
static bool replay_snap(timeline *self, uint32_t snap) {
    const tw_ground_moment *moment = &self->task->actions.items[snap].start;
    tw_plan_word *before = self->states[0];
    tw_plan_word *after = self->states[1];
    double duration = duration_of(self, snap, before);
    memcpy(after, before, self->task->state_words * sizeof *after);
    if (!tw_term_holds(self->task, before, &moment->condition, duration) ||
        !tw_apply_moment(self->task, before, moment, duration, after))
        return false;
    tw_derive_facts(self->task, after);
    if (!take_step(self, snap, before, after))
        return false;
    self->states[0] = after;
    self->states[1] = before;
    return true;
}

static bool end_all(timeline *self) {
    for (bool has_ended = true; has_ended;) {
        has_ended = false;
        list_running(self, self->states[0], &self->ending);
        for (uint32_t i = self->ending.count; i-- > 0;)
            has_ended |= replay_snap(self, self->ending.items[i]);
    }
    return !self->ending.count;
}

/* Lists the events of these snaps, and of the ends that they lack; true if that is a plan. */
static bool replay(timeline *self, tw_pddl_numbers snaps) {
    uint32_t link_count = self->links.count;
    memcpy(self->states[0], self->task->initial, self->task->state_words * sizeof(tw_plan_word));
    self->states[0][self->task->state_words] = 0;
    self->is_replaying = true;
    bool is_plan = true;
    for (uint32_t i = 0; i < snaps.count && is_plan; i++)
        is_plan = replay_snap(self, snaps.items[i]);
    is_plan = is_plan && end_all(self) &&
              tw_term_holds(self->task, self->states[0], &self->task->goal, 0);
    list_events(self, history_of(self, self->states[0]));
    self->is_replaying = false;
    self->links.count = link_count;
    return is_plan && tw_schedule_events(self->scheduler, self->events, 0);
}

static bool accept_plan(void *context, const tw_plan_word *state, tw_pddl_numbers snaps) {
    (void)state;
    timeline *self = context;
    bool is_plan =
        tw_spend_effort(&self->effort, 200 * (uint64_t)snaps.count) && replay(self, snaps);
    self->has_plan |= is_plan;
    return is_plan;
}

static int compare_steps(const void *left, const void *right) {
    const tw_plan_step *a = left;
    const tw_plan_step *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->place.offset < b->place.offset ? -1 : 1;
}

/* Makes each event's action the number of its step, and gives the steps' calls. */
static const tw_pddl_call *number_steps(timeline *self, uint32_t *count) {
    const tw_ground_task *original = self->snaps->original;
    uint32_t *step_of = TW_NEW_ARRAY(self->arena, uint32_t, original->actions.count);
    tw_pddl_call *calls = TW_NEW_ARRAY(self->arena, tw_pddl_call, self->events.count);
    for (uint32_t i = 0; i < self->events.count; i++) {
        tw_plan_event *event = &self->events.items[i];
        if (!event->is_end) {
            calls[*count] = original->actions.items[event->action].call;
            step_of[event->action] = (*count)++;
        }
        event->action = step_of[event->action];
    }
    return calls;
}

/* The search's task has lost reads and writes that change nothing, but those interfere all the
 * same. So the times come from the task that the plan will be checked against. */
static tw_plan_result write_plan(timeline *self, tw_plan_steps *plan) {
    uint32_t count = 0;
    const tw_pddl_call *calls = number_steps(self, &count);
    const tw_ground_task *task = tw_ground_calls(self->arena, self->snaps->original->problem, calls,
                                                 count, self->effort.budget);
    if (!task)
        return TW_PLAN_GAVE_UP;
    tw_scheduler *scheduler = tw_new_scheduler(self->arena, task);
    const int64_t *times = tw_schedule_events(scheduler, self->events, 1);
    if (!times)
        times = tw_schedule_events(scheduler, self->events, 0);
    if (!times)
        return TW_PLAN_IMPOSSIBLE;
    tw_plan_step *steps = TW_NEW_ARRAY(self->arena, tw_plan_step, count);
    int64_t *starts = TW_NEW_ARRAY(self->arena, int64_t, count);
    for (uint32_t i = 0; i < self->events.count; i++) {
        uint32_t step = self->events.items[i].action;
        if (!self->events.items[i].is_end)
            starts[step] = times[i];
        /* The offset keeps steps of one time in their order, whichever qsort this is. */
        steps[step] = (tw_plan_step){calls[step], (double)starts[step] / TICKS_PER_UNIT,
                                     (double)(times[i] - starts[step]) / TICKS_PER_UNIT,
                                     .place.offset = step};
    }
    qsort(steps, count, sizeof *steps, compare_steps);
    for (uint32_t i = 0; i < count; i++)
        steps[i].place.offset = 0;
    *plan = (tw_plan_steps){steps, count, count};
    return TW_PLAN_FOUND;
}

tw_plan_answer tw_search_snaps(tw_arena *arena, const tw_snap_task *snaps,
                               const tw_budget *budget) {
    timeline self = {.arena = arena,
                     .snaps = snaps,
                     .task = &snaps->task,
                     .scheduler = tw_new_scheduler(arena, snaps->original),
                     .effort.budget = budget};
    (void)TW_PUSH(arena, self.links, (link){0});
    for (int i = 0; i < 2; i++)
        self.states[i] = TW_NEW_ARRAY(arena, tw_plan_word, snaps->task.state_words + 1);
    self.midway = TW_NEW_ARRAY(arena, tw_plan_word, snaps->task.state_words + 1);
    tw_search_hook hook = {.loose_words = 1,
                           .duration = duration_of,
                           .step = take_step,
                           .accept = accept_plan,
                           .context = &self};
    tw_search_answer found = tw_search_task(arena, self.task, &hook, budget);
    tw_plan_answer answer = {
        .result = found.result, .reason = found.reason, .states = found.states};
    if (found.result != TW_PLAN_FOUND)
        return answer;
    answer.result =
        replay(&self, found.actions) ? write_plan(&self, &answer.plan) : TW_PLAN_IMPOSSIBLE;
    answer.reason = "a limit was reached while the steps were given their times";
    return answer;
}

tw_plan_answer tw_search_timeless(tw_arena *arena, const tw_snap_task *snaps,
                                  const tw_budget *budget) {
    timeline self = {.arena = arena, .snaps = snaps, .task = &snaps->task};
    tw_search_hook hook = {.step = keeps_over_all, .context = &self};
    tw_search_answer found = tw_search_task(arena, self.task, &hook, budget);
    return (tw_plan_answer){.result = found.result, .reason = found.reason, .states = found.states};
}
