/* One step of a plan: its waits, its guards, its action and its effects. */
#include <string.h>

#include "plan/tree/writer.h"

typedef struct guarding {
    const char *time; /* "at start" */
    double duration;
    const char *started; /* for a start's conditions: the step's flag, or NULL */
    uint32_t place;      /* of that start */
    uint32_t lane;
    bool is_repeated;
} guarding;

static bool is_true(const tw_ground_term *term) {
    return term->kind == TW_PDDL_AND && !term->count;
}

static const tw_ground_action *action_of(const tw_plan_writer *self, uint32_t step) {
    return &self->plan->task->actions.items[step];
}

static bool reads_derived(const tw_plan_writer *self, const tw_ground_term *term) {
    return tw_reads_marked(self->plan->task, term, self->world.derived, 0);
}

static bool moment_reads_derived(const tw_plan_writer *self, const tw_ground_moment *moment) {
    for (uint32_t i = 0; i < moment->effect_count; i++)
        if (reads_derived(self, &moment->effects[i].when))
            return true;
    return reads_derived(self, &moment->condition);
}

static bool end_waits(const tw_plan_writer *self, uint32_t step) {
    const tw_ground_span *span = action_of(self, step)->span;
    return span &&
           (self->shape.waits[2 * step + 1].count || moment_reads_derived(self, &span->end));
}

static const char *flag_of(const tw_plan_writer *self, uint32_t step, const char *word) {
    return tw_arena_format(self->arena, "_step%u_%s", step + 1, word);
}

void tw_survey_steps(tw_plan_writer *self) {
    const tw_ground_task *task = self->plan->task;
    uint32_t steps = self->plan->plan.count;
    self->flags = TW_NEW_ARRAY(self->arena, tw_step_flags, steps);
    self->places = TW_NEW_ARRAY(self->arena, uint32_t, 2 * (size_t)steps);
    self->last_changes = TW_NEW_ARRAY(self->arena, uint32_t, tw_count_plan_variables(task));
    self->last_lanes = TW_NEW_ARRAY(self->arena, uint32_t, tw_count_plan_variables(task));
    for (uint32_t place = 0; place < 2 * steps; place++) {
        tw_plan_moment moment = self->plan->order[place];
        const tw_ground_moment *ground = tw_moment_of(action_of(self, moment / 2), moment % 2);
        self->places[moment] = place;
        for (uint32_t i = 0; i < ground->effect_count; i++)
            self->last_changes[tw_changed_variable(task, &ground->effects[i])] = place + 1;
        for (uint32_t i = 0; i < self->shape.waits[moment].count; i++) {
            tw_plan_moment earlier = self->shape.waits[moment].items[i];
            if (earlier % 2 == 0)
                self->flags[earlier / 2].started = flag_of(self, earlier / 2, "started");
        }
    }
    for (uint32_t i = 0; i < task->rules.count; i++)
        self->last_changes[task->rules.items[i].fact] = UINT32_MAX;
    for (uint32_t step = 0; step < steps; step++) {
        if (self->shape.pauses[step] ||
            (action_of(self, step)->span && action_of(self, step)->start.effect_count))
            self->flags[step].started = flag_of(self, step, "started");
        self->flags[step].ran = end_waits(self, step) ? flag_of(self, step, "ran") : NULL;
        self->flags[step].ended = flag_of(self, step, "ended");
    }
}

const char *tw_step_name(const tw_plan_writer *self, uint32_t step) {
    return tw_spell_pddl_call(self->arena, self->plan->task->problem, action_of(self, step)->call);
}

const char *tw_step_autonomy(const tw_plan_writer *self, uint32_t step) {
    return self->mapping->actions[action_of(self, step)->call.action].autonomy;
}

const char *tw_set_step_flags(const tw_plan_writer *self, uint32_t step, const char *value) {
    const char *flags[] = {self->flags[step].started, self->flags[step].ran,
                           self->flags[step].ended};
    tw_rope script = {.arena = self->arena};
    for (size_t i = 0; i < TW_COUNT(flags); i++)
        if (flags[i])
            tw_add_item(&script, "; ", tw_arena_format(self->arena, "%s := %s", flags[i], value));
    return tw_end_rope(&script);
}

/* A node for each condition, so that an explanation names the one that failed. */
static void write_guards(tw_plan_writer *self, const tw_ground_term *term, const guarding *how) {
    const tw_ground_task *task = self->plan->task;
    if (term->kind == TW_PDDL_AND) {
        for (uint32_t i = 0; i < term->count; i++)
            write_guards(self, &term->parts[i], how);
        return;
    }
    const tw_ground_term *bare = term->kind == TW_PDDL_NOT ? term->parts : term;
    tw_xml_open(&self->xml, "ScriptCondition");
    tw_xml_attribute(&self->xml, "name",
                     tw_arena_format(self->arena, "%s %s", how->time,
                                     tw_spell_ground_term(self->arena, task, term)));
    tw_xml_attribute(&self->xml, "code", tw_term_script(&self->world, term, how->duration));
    /* A step that goes on after a halt tests again what the plan cannot have changed since. */
    if (how->started && tw_reads_marked(task, term, self->last_changes, how->place))
        tw_xml_attribute(&self->xml, "_skipIf", how->started);
    /* Old derived facts and new basic ones together may be a state that never was. */
    if (how->is_repeated && bare->kind != TW_PDDL_FACT && reads_derived(self, term))
        tw_xml_attribute(&self->xml, "_skipIf", "!" TW_DERIVED_KEY);
    tw_xml_close(&self->xml, "ScriptCondition");
    if (bare->kind == TW_PDDL_FACT)
        self->last_lanes[bare->index] = how->lane;
}

/* Whether `check`, which knows nothing of waits, may take the effects for a race between lanes. */
static bool looks_like_a_race(tw_plan_writer *self, const tw_ground_moment *moment, uint32_t lane) {
    bool races = false;
    for (uint32_t i = 0; i < moment->effect_count; i++) {
        const tw_ground_effect *effect = &moment->effects[i];
        uint32_t *last = &self->last_lanes[tw_changed_variable(self->plan->task, effect)];
        races |= lane && *last && *last != lane && effect->change <= TW_PDDL_ASSIGN;
        *last = lane;
    }
    return races;
}

static void write_effects(tw_plan_writer *self, uint32_t step, const tw_ground_moment *moment,
                          bool is_end) {
    const char *flag = is_end ? self->flags[step].ended : self->flags[step].started;
    tw_rope script = {.arena = self->arena};
    tw_add_effects_script(&script, &self->world, moment, self->plan->plan.items[step].duration,
                          flag_of(self, step, "before"));
    tw_add_item(&script, "; ", tw_arena_format(self->arena, "%s := true", flag));
    if (looks_like_a_race(self, moment, self->shape.lanes[step]))
        tw_xml_comment(&self->xml, "tickwood-ignore: parallel-writers (the waits order them)");
    tw_xml_open(&self->xml, "Script");
    tw_xml_attribute(&self->xml, "name", is_end ? "end effects" : "start effects");
    tw_xml_attribute(&self->xml, "code", tw_end_rope(&script));
    if (!is_end)
        tw_xml_attribute(&self->xml, "_skipIf", flag);
    tw_xml_close(&self->xml, "Script");
}

/* Opens a Precondition, unless there is nothing to wait for. */
static bool open_wait(tw_plan_writer *self, tw_plan_moment moment) {
    tw_pddl_numbers waits = self->shape.waits[moment];
    if (!waits.count)
        return false;
    tw_rope name = {.arena = self->arena};
    tw_rope code = {.arena = self->arena};
    for (uint32_t i = 0; i < waits.count; i++) {
        uint32_t step = waits.items[i] / 2;
        bool is_end = waits.items[i] % 2;
        tw_add_item(&name, " and ", is_end ? "" : "the start of ");
        tw_add_text(&name, tw_step_name(self, step));
        tw_add_item(&code, " && ", is_end ? self->flags[step].ended : self->flags[step].started);
    }
    tw_xml_open(&self->xml, "Precondition");
    tw_xml_attribute(&self->xml, "name",
                     tw_arena_format(self->arena, "wait for %s", tw_end_rope(&name)));
    tw_xml_attribute(&self->xml, "if", tw_end_rope(&code));
    tw_xml_attribute(&self->xml, "else", "RUNNING");
    return true;
}

/* False if the step has none. */
static bool write_pause(tw_plan_writer *self, uint32_t step) {
    long long pause = self->shape.pauses[step];
    if (pause)
        tw_xml_leaf(&self->xml, "Sleep", "name",
                    tw_arena_format(self->arena, "too early for %s", tw_step_name(self, step)),
                    "msec", tw_arena_format(self->arena, "%lld", pause), "_successIf",
                    self->flags[step].started, NULL);
    return pause;
}

void tw_write_wait(tw_plan_writer *self, tw_plan_moment moment) {
    bool waits = open_wait(self, moment);
    bool pauses = moment % 2 == 0 && write_pause(self, moment / 2);
    if (waits && !pauses)
        tw_xml_leaf(&self->xml, "AlwaysSuccess", NULL);
    if (waits)
        tw_xml_close(&self->xml, "Precondition");
}

/* Facts are derived at the start of a tick. This asks for the next one at once. */
static void write_wait_for_derived(tw_plan_writer *self, bool is_needed) {
    if (!is_needed)
        return;
    tw_xml_open(&self->xml, "Repeat");
    tw_xml_attribute(&self->xml, "name", "wait for derived facts");
    tw_xml_attribute(&self->xml, "num_cycles", "2");
    tw_xml_attribute(&self->xml, "_successIf", TW_DERIVED_KEY);
    tw_xml_leaf(&self->xml, "AlwaysSuccess", NULL);
    tw_xml_close(&self->xml, "Repeat");
}

static void write_action(tw_plan_writer *self, uint32_t step) {
    const tw_plan_step *planned = &self->plan->plan.items[step];
    const char *name = tw_step_name(self, step);
    const char *duration = tw_script_literal(self->arena, tw_real(planned->duration));
    const char *tag = tw_open_mapped_action(
        &self->xml, self->arena, self->mapping, planned->call.action,
        tw_arena_text(self->arena, name + 1, strlen(name) - 2),
        tw_texts_of_call(self->arena, self->mapping, planned->call, duration), self->folder);
    tw_xml_close(&self->xml, tag);
}

/* The action, and then the wait of the step's end. */
static void write_work(tw_plan_writer *self, uint32_t step, const tw_ground_span *span) {
    const char *ran = self->flags[step].ran;
    if (!ran) {
        write_action(self, step);
        return;
    }
    tw_xml_open(&self->xml, "Sequence");
    tw_xml_open(&self->xml, "Sequence");
    tw_xml_attribute(&self->xml, "_successIf", ran);
    write_action(self, step);
    tw_xml_leaf(&self->xml, "Script", "code", tw_arena_format(self->arena, "%s := true", ran),
                NULL);
    tw_xml_close(&self->xml, "Sequence");
    tw_write_wait(self, 2 * step + 1);
    write_wait_for_derived(self, moment_reads_derived(self, &span->end));
    tw_xml_close(&self->xml, "Sequence");
}

static void write_span(tw_plan_writer *self, uint32_t step, const tw_ground_action *action) {
    const tw_ground_span *span = action->span;
    guarding how = {.time = "at start",
                    .duration = self->plan->plan.items[step].duration,
                    .started = self->flags[step].started,
                    .place = self->places[2 * (size_t)step],
                    .lane = self->shape.lanes[step]};
    write_guards(self, &action->start.condition, &how);
    if (how.started)
        write_effects(self, step, &action->start, false);
    how = (guarding){"over all", how.duration, .lane = how.lane, .is_repeated = true};
    write_wait_for_derived(self, reads_derived(self, &span->over_all));
    if (!is_true(&span->over_all))
        tw_xml_open(&self->xml, "ReactiveSequence");
    write_guards(self, &span->over_all, &how);
    write_work(self, step, span);
    if (!is_true(&span->over_all))
        tw_xml_close(&self->xml, "ReactiveSequence");
    write_guards(self, &span->end.condition, &(guarding){"at end", how.duration, .lane = how.lane});
    write_effects(self, step, &span->end, true);
}

void tw_write_step(tw_plan_writer *self, uint32_t step) {
    const tw_ground_action *action = action_of(self, step);
    const char *ended = self->flags[step].ended;
    const char *autonomy = self->as_machine ? NULL : tw_step_autonomy(self, step);
    bool waits = !self->as_machine && open_wait(self, 2 * step);
    /* A gate asks before its own node's pre-conditions, and a step that has ended must not ask. */
    if (autonomy) {
        tw_xml_open(&self->xml, "Sequence");
        tw_xml_attribute(&self->xml, "_successIf", ended);
        write_pause(self, step);
    }
    tw_xml_open(&self->xml, "Sequence");
    tw_xml_attribute(&self->xml, "name", tw_step_name(self, step));
    tw_xml_attribute(&self->xml, autonomy ? "_autonomy" : "_successIf",
                     autonomy ? autonomy : ended);
    if (self->flags_failure)
        tw_xml_attribute(&self->xml, "_onFailure", TW_PLAN_FAILED_KEY " := true");
    if (!autonomy && !self->as_machine)
        write_pause(self, step);
    write_wait_for_derived(self, moment_reads_derived(self, &action->start));
    if (action->span) {
        write_span(self, step, action);
    } else {
        write_guards(self, &action->start.condition,
                     &(guarding){"needs", .lane = self->shape.lanes[step]});
        write_action(self, step);
        write_effects(self, step, &action->start, true);
    }
    tw_xml_close(&self->xml, "Sequence");
    if (autonomy)
        tw_xml_close(&self->xml, "Sequence");
    if (waits)
        tw_xml_close(&self->xml, "Precondition");
}

void tw_write_goal(tw_plan_writer *self) {
    tw_xml_open(&self->xml, "Sequence");
    tw_xml_attribute(&self->xml, "name", "Goal");
    write_wait_for_derived(self, self->plan->task->rules.count);
    tw_xml_leaf(&self->xml, "Script", "code", TW_PLAN_ENDED_KEY " := true", NULL);
    write_guards(self, &self->plan->task->goal, &(guarding){.time = "goal"});
    tw_xml_close(&self->xml, "Sequence");
}
