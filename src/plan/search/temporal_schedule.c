#include "plan/search/temporal_schedule.h"

#include "plan/search/temporal_terms.h"

#define NO_POINT UINT32_MAX

/* time[to] >= time[from] + least */
typedef struct edge {
    uint32_t from;
    uint32_t to;
    int64_t least;
} edge;

typedef struct point {
    uint32_t cause; /* the point that last made it later */
    uint32_t walk;
} point;

typedef struct action_record {
    bool is_known;
    tw_plan_footprint moments[2];
    tw_plan_footprint over_all;
    /* An `over all` such as (or p q) may hold for only one order of the moments that write it. */
    bool is_delicate;
    uint32_t start; /* the event, while it runs */
} action_record;

typedef struct future_end {
    const action_record *record;
    uint32_t point;
} future_end;

/* A variable's users come in groups that do not interfere. A point between each group and the next
 * saves an edge for every pair. */
typedef struct variable_record {
    uint32_t row; /* which the rest is about */
    tw_plan_use use;
    uint32_t before_group;
    uint32_t after_group;
    uint32_t last_user;
    int watchers; /* running actions whose `over all` reads it */
    int delicate_watchers;
} variable_record;

struct tw_scheduler {
    tw_arena *arena;
    const tw_ground_task *task;
    tw_footprinter *footprinter;
    action_record *actions;
    variable_record *variables; /* with one more, to order all delicate writes */
    uint32_t row;
    int64_t gap;
    TW_VECTOR(edge) edges;
    TW_VECTOR(int64_t) times; /* by point; the events come first */
    TW_VECTOR(point) points;
    TW_VECTOR(future_end) future;
};

tw_scheduler *tw_new_scheduler(tw_arena *arena, const tw_ground_task *task) {
    tw_scheduler *self = TW_NEW(arena, tw_scheduler);
    self->arena = arena;
    self->task = task;
    self->footprinter = tw_new_footprinter(arena, task);
    self->actions = TW_NEW_ARRAY(arena, action_record, task->actions.count);
    self->variables = TW_NEW_ARRAY(arena, variable_record, tw_count_plan_variables(task) + 1);
    return self;
}

static action_record *record_of(tw_scheduler *self, uint32_t index) {
    action_record *record = &self->actions[index];
    if (record->is_known)
        return record;
    const tw_ground_action *action = &self->task->actions.items[index];
    record->is_known = true;
    for (int is_end = 0; is_end < 2; is_end++)
        record->moments[is_end] = tw_moment_footprint(self->footprinter, action, is_end, NULL, 0);
    if (action->span) {
        record->over_all = tw_term_footprint(self->footprinter, &action->span->over_all);
        record->is_delicate = !tw_is_plain_condition(self->task, &action->span->over_all);
    }
    return record;
}

static bool footprints_interfere(tw_plan_footprint first, tw_plan_footprint second) {
    for (uint32_t i = 0; i < first.count; i++)
        for (uint32_t j = 0; j < second.count; j++)
            if (first.items[i].variable == second.items[j].variable &&
                (first.items[i].use != TW_PLAN_READS || second.items[j].use != TW_PLAN_READS))
                return true;
    return false;
}

bool tw_may_delay_end(tw_scheduler *scheduler, uint32_t action, uint32_t running) {
    const action_record *record = record_of(scheduler, action);
    const action_record *other = record_of(scheduler, running);
    const tw_plan_footprint parts[] = {record->moments[0], record->moments[1], record->over_all};
    for (int i = 0; i < 3; i++)
        if (footprints_interfere(parts[i], other->moments[1]) ||
            footprints_interfere(parts[i], other->over_all))
            return true;
    return false;
}

static variable_record *variable_of(tw_scheduler *self, uint32_t variable) {
    variable_record *record = &self->variables[variable];
    if (record->row != self->row)
        *record = (variable_record){self->row, TW_PLAN_UNUSED, NO_POINT, NO_POINT, NO_POINT, 0, 0};
    return record;
}

static uint32_t add_point(tw_scheduler *self, int64_t time) {
    (void)TW_PUSH(self->arena, self->times, time);
    (void)TW_PUSH(self->arena, self->points, (point){NO_POINT, 0});
    return self->points.count - 1;
}

static void add_edge(tw_scheduler *self, uint32_t from, uint32_t to, int64_t least) {
    if (from != NO_POINT)
        (void)TW_PUSH(self->arena, self->edges, (edge){from, to, least});
}

static void join_group(tw_scheduler *self, uint32_t user, tw_plan_touch touch, int64_t gap) {
    variable_record *variable = variable_of(self, touch.variable);
    if (tw_uses_interfere(variable->use, touch.use)) {
        variable->use = touch.use;
        variable->before_group = variable->after_group;
        variable->after_group = add_point(self, -1);
        add_edge(self, variable->before_group, variable->after_group, 0);
    }
    variable->last_user = user;
    add_edge(self, variable->before_group, user, gap);
    add_edge(self, user, variable->after_group, gap - 1);
}

/* Puts the user after those that it interferes with, and leaves it out of the groups. */
static void follow_groups(tw_scheduler *self, uint32_t user, tw_plan_touch touch) {
    const variable_record *variable = variable_of(self, touch.variable);
    bool interferes = tw_uses_interfere(variable->use, touch.use);
    add_edge(self, interferes ? variable->after_group : variable->before_group, user, 1);
}

static void add_length(tw_scheduler *self, uint32_t start, uint32_t end, tw_plan_length length) {
    add_edge(self, start, end, length.shortest);
    if (length.longest != TW_ANY_LENGTH)
        add_edge(self, end, start, -length.longest);
}

static void watch(tw_scheduler *self, const action_record *record, int change) {
    for (uint32_t i = 0; i < record->over_all.count; i++) {
        variable_record *variable = variable_of(self, record->over_all.items[i].variable);
        variable->watchers += change;
        variable->delicate_watchers += record->is_delicate ? change : 0;
    }
}

static void add_event(tw_scheduler *self, tw_plan_events events, uint32_t index) {
    tw_plan_event event = events.items[index];
    action_record *record = record_of(self, event.action);
    tw_plan_length length = events.items[event.is_end ? record->start : index].length;
    int64_t gap = length.shortest ? self->gap : 1;
    if (event.is_end)
        add_length(self, record->start, index, length);
    else
        watch(self, record, 1);
    record->start = event.is_end ? NO_POINT : index;

    bool is_delicate = false;
    tw_plan_footprint footprint = record->moments[event.is_end];
    for (uint32_t i = 0; i < footprint.count; i++) {
        tw_plan_touch touch = footprint.items[i];
        const variable_record *variable = variable_of(self, touch.variable);
        if (touch.use != TW_PLAN_READS && variable->watchers) {
            touch.use = TW_PLAN_OWNS;
            is_delicate |= variable->delicate_watchers > 0;
        }
        join_group(self, index, touch, 1);
    }
    if (is_delicate)
        join_group(self, index, (tw_plan_touch){tw_count_plan_variables(self->task), TW_PLAN_OWNS},
                   1);
    for (uint32_t i = 0; i < record->over_all.count; i++)
        if (variable_of(self, record->over_all.items[i].variable)->last_user != index)
            join_group(self, index, record->over_all.items[i], gap);
    if (event.is_end)
        watch(self, record, -1);
}

/* The ends to come follow all that they interfere with so far. Among themselves, one that deletes
 * what another needs `over all` comes last. */
static void add_future_ends(tw_scheduler *self, tw_plan_events events) {
    self->future.count = 0;
    for (uint32_t i = 0; i < events.count; i++) {
        const action_record *record = &self->actions[events.items[i].action];
        if (record->start != i || !self->task->actions.items[events.items[i].action].span)
            continue;
        future_end end = {record, add_point(self, 0)};
        (void)TW_PUSH(self->arena, self->future, end);
        add_length(self, i, end.point, events.items[i].length);
        for (uint32_t j = 0; j < record->moments[1].count; j++)
            follow_groups(self, end.point, record->moments[1].items[j]);
    }
    for (uint32_t i = 0; i < self->future.count; i++) {
        future_end end = self->future.items[i];
        for (uint32_t j = 0; j < end.record->over_all.count; j++)
            join_group(self, end.point, end.record->over_all.items[j], 0);
    }
    for (uint32_t i = 0; i < self->future.count; i++) {
        future_end end = self->future.items[i];
        for (uint32_t j = 0; j < end.record->moments[1].count; j++)
            if (end.record->moments[1].items[j].use == TW_PLAN_DELETES)
                follow_groups(self, end.point, end.record->moments[1].items[j]);
    }
}

/* Whether some point has, through others, made itself later. */
static bool has_cycle(tw_scheduler *self) {
    point *points = self->points.items;
    for (uint32_t i = 0; i < self->points.count; i++)
        points[i].walk = NO_POINT;
    for (uint32_t walk = 0; walk < self->points.count; walk++) {
        uint32_t at = walk;
        for (; at != NO_POINT && points[at].walk == NO_POINT; at = points[at].cause)
            points[at].walk = walk;
        if (at != NO_POINT && points[at].walk == walk)
            return true;
    }
    return false;
}

/* Bellman and Ford's method. Most edges point forwards, so it needs few passes. */
static bool solve(tw_scheduler *self) {
    int64_t *times = self->times.items;
    do {
        bool has_changed = false;
        for (uint32_t i = 0; i < self->edges.count; i++) {
            edge next = self->edges.items[i];
            if (times[next.to] >= times[next.from] + next.least)
                continue;
            times[next.to] = times[next.from] + next.least;
            self->points.items[next.to].cause = next.from;
            has_changed = true;
        }
        if (!has_changed)
            return true;
    } while (!has_cycle(self));
    return false;
}

const int64_t *tw_schedule_events(tw_scheduler *scheduler, tw_plan_events events, int64_t gap) {
    scheduler->row++;
    scheduler->gap = gap;
    scheduler->edges.count = scheduler->times.count = scheduler->points.count = 0;
    for (uint32_t i = 0; i <= events.count; i++) /* one more, so that there is always an array */
        add_point(scheduler, 0);
    for (uint32_t i = 0; i < events.count; i++)
        add_event(scheduler, events, i);
    add_future_ends(scheduler, events);
    return solve(scheduler) ? scheduler->times.items : NULL;
}
