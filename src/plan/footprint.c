#include "plan/footprint.h"

struct tw_footprinter {
    tw_arena *arena;
    const tw_ground_task *task;
    tw_pddl_numbers *rules;  /* by variable: those that derive it */
    tw_plan_use *uses;       /* by variable, in the footprint being made */
    tw_pddl_numbers touched; /* the variables that have a use */
};

const tw_ground_moment *tw_moment_of(const tw_ground_action *action, bool is_end) {
    static const tw_ground_moment nothing = {.condition = {.kind = TW_PDDL_AND}};
    if (!is_end)
        return &action->start;
    return action->span ? &action->span->end : &nothing;
}

tw_footprinter *tw_new_footprinter(tw_arena *arena, const tw_ground_task *task) {
    uint32_t count = tw_count_plan_variables(task);
    tw_footprinter *self = TW_NEW(arena, tw_footprinter);
    self->arena = arena;
    self->task = task;
    self->rules = TW_NEW_ARRAY(arena, tw_pddl_numbers, count);
    self->uses = TW_NEW_ARRAY(arena, tw_plan_use, count);
    for (uint32_t i = 0; i < task->rules.count; i++)
        (void)TW_PUSH(arena, self->rules[task->rules.items[i].fact], i);
    return self;
}

static void touch(tw_footprinter *self, uint32_t variable, tw_plan_use use) {
    tw_plan_use earlier = self->uses[variable];
    if (!earlier)
        (void)TW_PUSH(self->arena, self->touched, variable);
    self->uses[variable] = !earlier || earlier == use ? use : TW_PLAN_OWNS;
}

static void read_term(tw_footprinter *self, const tw_ground_term *term) {
    if (term->kind == TW_PDDL_FACT)
        touch(self, term->index, TW_PLAN_READS);
    else if (term->kind == TW_PDDL_FLUENT)
        touch(self, self->task->facts.count + term->index, TW_PLAN_READS);
    else
        for (uint32_t i = 0; i < term->count; i++)
            read_term(self, &term->parts[i]);
}

static void write_effect(tw_footprinter *self, const tw_ground_effect *effect) {
    if (effect->change == TW_PDDL_MAKE_TRUE || effect->change == TW_PDDL_MAKE_FALSE) {
        touch(self, effect->index,
              effect->change == TW_PDDL_MAKE_TRUE ? TW_PLAN_ADDS : TW_PLAN_DELETES);
        return;
    }
    bool shifts = effect->change == TW_PDDL_INCREASE || effect->change == TW_PDDL_DECREASE;
    touch(self, self->task->facts.count + effect->index, shifts ? TW_PLAN_SHIFTS : TW_PLAN_OWNS);
    read_term(self, &effect->amount);
}

static tw_plan_footprint finish(tw_footprinter *self) {
    /* The list grows as it is walked, so a long chain of rules needs no recursion. */
    for (uint32_t i = 0; i < self->touched.count; i++) {
        tw_pddl_numbers rules = self->rules[self->touched.items[i]];
        for (uint32_t j = 0; j < rules.count; j++)
            read_term(self, &self->task->rules.items[rules.items[j]].condition);
    }
    tw_plan_footprint footprint = {.capacity = self->touched.count};
    footprint.items = TW_NEW_ARRAY(self->arena, tw_plan_touch, footprint.capacity);
    for (uint32_t i = 0; i < self->touched.count; i++) {
        uint32_t variable = self->touched.items[i];
        if (!self->rules[variable].count)
            footprint.items[footprint.count++] = (tw_plan_touch){variable, self->uses[variable]};
        self->uses[variable] = TW_PLAN_UNUSED;
    }
    self->touched.count = 0;
    return footprint;
}

tw_plan_footprint tw_moment_footprint(tw_footprinter *footprinter, const tw_ground_action *action,
                                      bool is_end, const tw_plan_word *before, double duration) {
    const tw_ground_moment *moment = tw_moment_of(action, is_end);
    read_term(footprinter, &moment->condition);
    if (action->span && !is_end)
        read_term(footprinter, &action->span->duration);
    for (uint32_t i = 0; i < moment->effect_count; i++) {
        const tw_ground_effect *effect = &moment->effects[i];
        read_term(footprinter, &effect->when);
        if (!before || tw_term_holds(footprinter->task, before, &effect->when, duration))
            write_effect(footprinter, effect);
    }
    return finish(footprinter);
}

tw_plan_footprint tw_term_footprint(tw_footprinter *footprinter, const tw_ground_term *term) {
    read_term(footprinter, term);
    return finish(footprinter);
}
