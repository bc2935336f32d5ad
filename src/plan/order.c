/* Keeps only those orders of a plan's moments on which its outcome depends. */
#include <string.h>

#include "plan/envelope.h"
#include "plan/footprint.h"
#include "plan/plan.h"

/* The part of the plan in which a variable has one value, or one sum of increases. */
typedef struct era {
    tw_pddl_numbers supporters; /* which give it that value */
    tw_pddl_numbers members;    /* those, and all that read the value or write it again */
    tw_pddl_numbers elders;     /* the members of the era before */
    tw_pddl_numbers watchers;   /* steps whose `over all` reads it; some may have ended */
    bool takes_shifts;          /* so far it has only increases and decreases */
} era;

/* Moments are known by their places in the plan's order. */
typedef struct orderer {
    tw_arena *arena;
    const tw_valid_plan *plan;
    tw_footprinter *footprinter;
    era *eras;                    /* by variable */
    tw_plan_footprint *over_alls; /* by step; empty unless it is running */
    tw_pddl_numbers *waits;       /* by place */
    uint32_t *last_waiter;        /* by place */
    uint32_t waiter;              /* the place at hand */
    uint32_t actor; /* where its effects take place; later if the step is not durative */
    tw_plan_word *before;
    tw_plan_word *after;
} orderer;

static void wait_for(orderer *self, uint32_t place) {
    if (place < self->waiter && self->last_waiter[place] != self->waiter) {
        self->last_waiter[place] = self->waiter;
        (void)TW_PUSH(self->arena, self->waits[self->waiter], place);
    }
}

static void wait_for_all(orderer *self, tw_pddl_numbers places) {
    for (uint32_t i = 0; i < places.count; i++)
        wait_for(self, places.items[i]);
}

static void join(orderer *self, era *current) {
    (void)TW_PUSH(self->arena, current->members, self->actor);
}

static void read_variable(orderer *self, uint32_t variable) {
    era *current = &self->eras[variable];
    wait_for_all(self, current->supporters);
    current->takes_shifts = false;
    join(self, current);
}

static void read_all(orderer *self, tw_plan_footprint footprint) {
    for (uint32_t i = 0; i < footprint.count; i++)
        read_variable(self, footprint.items[i].variable);
}

static bool changes_nothing(const orderer *self, tw_plan_touch touch) {
    return (touch.use == TW_PLAN_ADDS || touch.use == TW_PLAN_DELETES) &&
           tw_has_fact(self->before, touch.variable) == (touch.use == TW_PLAN_ADDS);
}

/* Also drops the watchers that have ended. */
static bool is_watched(const orderer *self, era *current) {
    tw_pddl_numbers *watchers = &current->watchers;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < watchers->count; i++)
        if (self->over_alls[watchers->items[i]].count)
            watchers->items[kept++] = watchers->items[i];
    watchers->count = kept;
    return kept;
}

static void write_variable(orderer *self, tw_plan_touch touch) {
    era *current = &self->eras[touch.variable];
    if (!changes_nothing(self, touch)) {
        /* Where the old value matters to it, no other writer of the new one may come sooner. */
        if (is_watched(self, current) || touch.use == TW_PLAN_OWNS)
            join(self, current);
        if (touch.use != TW_PLAN_SHIFTS || !current->takes_shifts)
            *current = (era){.elders = current->members,
                             .watchers = current->watchers,
                             .takes_shifts = touch.use == TW_PLAN_SHIFTS};
        (void)TW_PUSH(self->arena, current->supporters, self->actor);
    }
    wait_for_all(self, current->elders);
    join(self, current);
}

/* An `over all` is known to hold only in the states that the plan passes through. So a moment that
 * changes a part of one reads all of it. */
static void read_watched(orderer *self, uint32_t variable) {
    tw_pddl_numbers watchers = self->eras[variable].watchers;
    for (uint32_t i = 0; i < watchers.count; i++)
        read_all(self, self->over_alls[watchers.items[i]]);
}

static void begin_over_all(orderer *self, uint32_t step, const tw_ground_span *span) {
    tw_plan_footprint over_all = tw_term_footprint(self->footprinter, &span->over_all);
    self->over_alls[step] = over_all;
    read_all(self, over_all);
    for (uint32_t i = 0; i < over_all.count; i++)
        (void)TW_PUSH(self->arena, self->eras[over_all.items[i].variable].watchers, step);
}

/* Later changes wait for the end, which itself waits for nothing: it may always come sooner. */
static void end_over_all(orderer *self, uint32_t step) {
    for (uint32_t i = 0; i < self->over_alls[step].count; i++)
        join(self, &self->eras[self->over_alls[step].items[i].variable]);
    self->over_alls[step].count = 0;
}

static void use_variables(orderer *self, tw_plan_footprint footprint) {
    for (uint32_t i = 0; i < footprint.count; i++) {
        if (footprint.items[i].use == TW_PLAN_READS)
            read_variable(self, footprint.items[i].variable);
        else
            write_variable(self, footprint.items[i]);
    }
    for (uint32_t i = 0; i < footprint.count; i++)
        if (footprint.items[i].use != TW_PLAN_READS && !changes_nothing(self, footprint.items[i]))
            read_watched(self, footprint.items[i].variable);
}

static void take_moment(orderer *self, uint32_t place) {
    const tw_ground_task *task = self->plan->task;
    uint32_t step = self->plan->order[place] / 2;
    bool is_end = self->plan->order[place] % 2;
    const tw_ground_action *action = &task->actions.items[step];
    double duration = self->plan->plan.items[step].duration;
    self->waiter = place;
    self->actor = action->span ? place : place + 1;
    if (is_end)
        end_over_all(self, step);
    use_variables(self,
                  tw_moment_footprint(self->footprinter, action, is_end, self->before, duration));
    if (action->span && !is_end)
        begin_over_all(self, step, action->span);
    tw_apply_moment(task, self->before, tw_moment_of(action, is_end), duration, self->after);
    tw_derive_facts(task, self->after);
    memcpy(self->before, self->after, task->state_words * sizeof *self->before);
}

/* Ancestors are found for so many places at a time, which keeps the memory linear. */
enum { BLOCK_WORDS = 8, BLOCK = 64 * BLOCK_WORDS };
typedef struct block_set {
    uint64_t words[BLOCK_WORDS];
} block_set;

/* Drops the waits for the block's places that other waits imply. */
static void reduce_block(tw_pddl_numbers *waits, uint32_t count, uint32_t first,
                         block_set *ancestors) {
    for (uint32_t place = first; place < count; place++) {
        tw_pddl_numbers *list = &waits[place];
        block_set set = {0};
        for (uint32_t i = 0; i < list->count; i++)
            for (uint32_t word = 0; list->items[i] >= first && word < BLOCK_WORDS; word++)
                set.words[word] |= ancestors[list->items[i]].words[word];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < list->count; i++) {
            uint32_t bit = list->items[i] - first;
            if (bit >= BLOCK || !tw_has_fact(set.words, bit))
                list->items[kept++] = list->items[i];
            if (bit < BLOCK)
                tw_set_fact(set.words, bit, true);
        }
        list->count = kept;
        ancestors[place] = set;
    }
}

static void reduce(tw_arena *arena, tw_pddl_numbers *waits, uint32_t count) {
    block_set *ancestors = TW_NEW_ARRAY(arena, block_set, count);
    for (uint32_t first = 0; first < count; first += BLOCK)
        reduce_block(waits, count, first, ancestors);
}

tw_plan_order tw_order_plan(tw_arena *arena, const tw_valid_plan *plan) {
    const tw_ground_task *task = plan->task;
    uint32_t count = 2 * plan->plan.count;
    orderer self = {
        .arena = arena,
        .plan = plan,
        .footprinter = tw_new_footprinter(arena, task),
        .eras = TW_NEW_ARRAY(arena, era, tw_count_plan_variables(task)),
        .over_alls = TW_NEW_ARRAY(arena, tw_plan_footprint, plan->plan.count),
        .waits = TW_NEW_ARRAY(arena, tw_pddl_numbers, count),
        .last_waiter = TW_NEW_ARRAY(arena, uint32_t, count),
        .before = tw_arena_copy(arena, task->initial, task->state_words, sizeof(tw_plan_word)),
        .after = tw_arena_copy(arena, task->initial, task->state_words, sizeof(tw_plan_word))};
    uint32_t *starts = TW_NEW_ARRAY(arena, uint32_t, plan->plan.count);
    for (uint32_t place = 0; place < count; place++) {
        take_moment(&self, place);
        if (plan->order[place] % 2)
            wait_for(&self, starts[plan->order[place] / 2]);
        else
            starts[plan->order[place] / 2] = place;
    }
    reduce(arena, self.waits, count);
    int64_t *pauses = TW_NEW_ARRAY(arena, int64_t, plan->plan.count);
    if (tw_hold_envelopes(arena, plan, self.waits, pauses))
        reduce(arena, self.waits, count);

    tw_pddl_numbers *order = TW_NEW_ARRAY(arena, tw_pddl_numbers, count);
    for (uint32_t place = 0; place < count; place++) {
        for (uint32_t i = 0; i < self.waits[place].count; i++) {
            tw_plan_moment earlier = plan->order[self.waits[place].items[i]];
            if (earlier / 2 != plan->order[place] / 2)
                (void)TW_PUSH(arena, order[plan->order[place]], earlier);
        }
    }
    return (tw_plan_order){order, pauses};
}
