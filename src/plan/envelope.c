/* Works out a timetable for the stated durations, in which every action ends just as it finishes.
 * Steps that start as early as they may keep to it by themselves. The others are tied to it. */
#include "plan/envelope.h"

#include <math.h>

#define TOLERANCE (TW_PLAN_EPSILON / 2)
#define LONGEST_PAUSE 1e12 /* milliseconds, which still fit a clock of nanoseconds */

/* The arrays are by place. */
typedef struct timetable {
    tw_arena *arena;
    const tw_valid_plan *plan;
    uint32_t count;
    tw_pddl_numbers *waits;
    uint32_t *partners; /* the step's other moment */
    double *times;
    bool *is_held;
    uint32_t *seen_by; /* one more than the last start whose search came to it */
} timetable;

static bool is_end(const timetable *self, uint32_t place) {
    return self->plan->order[place] % 2;
}

static double duration_at(const timetable *self, uint32_t place) {
    return self->plan->plan.items[self->plan->order[place] / 2].duration;
}

static double allowed_from(const timetable *self, uint32_t place) {
    double time = 0;
    for (uint32_t i = 0; i < self->waits[place].count; i++)
        time = fmax(time, self->times[self->waits[place].items[i]]);
    return time;
}

static void set_start(timetable *self, uint32_t start, double time) {
    self->times[start] = time;
    self->times[self->partners[start]] = time + duration_at(self, start);
}

/* Returns whether an end has moved its start, so that another pass is needed. */
static bool find_earliest_times(timetable *self) {
    bool has_moved = false;
    for (uint32_t place = 0; place < self->count; place++) {
        double allowed = allowed_from(self, place);
        if (!is_end(self, place)) {
            set_start(self, place, fmax(self->times[place], allowed));
        } else if (allowed > self->times[place] + TOLERANCE) {
            set_start(self, self->partners[place], allowed - duration_at(self, place));
            has_moved = self->is_held[self->partners[place]] = true;
        }
    }
    return has_moved;
}

/* At its earliest time an envelope has none to spare, and a late tick would outlast it. So it moves
 * on to when its start is first needed, as far as that delays no start and nears no other end. */
static void leave_time_to_spare(timetable *self) {
    double *needed_at = TW_NEW_ARRAY(self->arena, double, self->count);
    for (uint32_t place = 0; place < self->count; place++)
        needed_at[place] = INFINITY;
    for (uint32_t place = self->count; place--;) {
        if (self->is_held[place] && isfinite(needed_at[place])) {
            double for_end = needed_at[self->partners[place]] - duration_at(self, place);
            set_start(self, place, fmax(self->times[place], fmin(needed_at[place], for_end)));
        }
        for (uint32_t i = 0; i < self->waits[place].count; i++) {
            uint32_t earlier = self->waits[place].items[i];
            if (earlier != self->partners[place])
                needed_at[earlier] =
                    fmin(needed_at[earlier], self->times[is_end(self, place) ? earlier : place]);
        }
    }
}

static void visit(timetable *self, tw_pddl_numbers *open, uint32_t start, uint32_t place) {
    if (self->seen_by[place] != start + 1)
        (void)TW_PUSH(self->arena, *open, place);
    self->seen_by[place] = start + 1;
}

/* The start waits for the last moments before it on which its end depends, so that it is late if
 * they are. They are before it in the plan too, which rules out a circle of waits. */
static void tie_start(timetable *self, tw_pddl_numbers *open, uint32_t start) {
    self->seen_by[start] = start + 1;
    for (uint32_t i = 0; i < self->waits[start].count; i++)
        self->seen_by[self->waits[start].items[i]] = start + 1;
    visit(self, open, start, self->partners[start]);
    while (open->count) {
        uint32_t place = open->items[--open->count];
        if (place < start && self->times[place] <= self->times[start] + TOLERANCE) {
            (void)TW_PUSH(self->arena, self->waits[start], place);
            continue;
        }
        for (uint32_t i = 0; i < self->waits[place].count; i++)
            visit(self, open, start, self->waits[place].items[i]);
    }
}

bool tw_hold_envelopes(tw_arena *arena, const tw_valid_plan *plan, tw_pddl_numbers *waits,
                       int64_t *pauses) {
    uint32_t count = 2 * plan->plan.count;
    timetable self = {.arena = arena,
                      .plan = plan,
                      .count = count,
                      .waits = waits,
                      .partners = TW_NEW_ARRAY(arena, uint32_t, count),
                      .times = TW_NEW_ARRAY(arena, double, count),
                      .is_held = TW_NEW_ARRAY(arena, bool, count),
                      .seen_by = TW_NEW_ARRAY(arena, uint32_t, count)};
    uint32_t *places = TW_NEW_ARRAY(arena, uint32_t, count);
    for (uint32_t place = 0; place < count; place++)
        places[plan->order[place]] = place;
    for (uint32_t place = 0; place < count; place++)
        self.partners[place] = places[plan->order[place] ^ 1U];
    /* The plan's own times are a solution, so each pass settles at least one more step. */
    uint32_t passes = 0;
    while (passes <= plan->plan.count && find_earliest_times(&self))
        passes++;
    if (!passes)
        return false;
    leave_time_to_spare(&self);
    tw_pddl_numbers open = {0};
    for (uint32_t place = 0; place < count; place++) {
        if (!self.is_held[place])
            continue;
        tie_start(&self, &open, place);
        double pause = 1000 * (self.times[place] - allowed_from(&self, place));
        pauses[plan->order[place] / 2] = llround(fmin(fmax(pause, 0), LONGEST_PAUSE));
    }
    return true;
}
