/* A plan as a state machine. Each row of parts is a machine whose first state does no work, so that
 * there is a transition into every action. */
#include <string.h>

#include "plan/tree/writer.h"

typedef struct row {
    const tw_plan_part *const *parts;
    uint32_t count;
    const char *last_target;
} row;

static void write_machine(tw_plan_writer *self, row steps, bool is_whole);

static bool has_wait(const tw_plan_writer *self, const tw_plan_part *part) {
    return part->kind == TW_ONE_STEP &&
           (self->shape.waits[2 * (size_t)part->step].count || self->shape.pauses[part->step]);
}

/* A call can come twice in a plan, so its state has its number too. */
static const char *state_name(const tw_plan_writer *self, const tw_plan_part *part) {
    if (part->kind == TW_ONE_STEP)
        return tw_arena_format(self->arena, "%u %s", part->step + 1,
                               tw_step_name(self, part->step));
    while (part->kind != TW_ONE_STEP)
        part = part->parts.items[0];
    return tw_arena_format(self->arena, "From step %u", part->step + 1);
}

static const char *wait_name(const tw_plan_writer *self, const tw_plan_part *part) {
    return tw_arena_format(self->arena, "Before step %u", part->step + 1);
}

/* Each attribute but `to` may be NULL. */
static void write_transition(tw_plan_writer *self, const char *condition, const char *target,
                             const char *autonomy, const char *script) {
    const char *const attributes[][2] = {{"on", "SUCCESS"},
                                         {"if", condition},
                                         {"to", target},
                                         {"autonomy", autonomy},
                                         {"do", script}};
    tw_xml_open(&self->xml, "Transition");
    for (size_t i = 0; i < TW_COUNT(attributes); i++)
        if (attributes[i][1])
            tw_xml_attribute(&self->xml, attributes[i][0], attributes[i][1]);
    tw_xml_close(&self->xml, "Transition");
}

/* A step that has ended is passed without a question, and a refusal fails the plan. */
static void write_way_into(tw_plan_writer *self, const tw_plan_part *part, const char *script) {
    const char *name = state_name(self, part);
    const char *autonomy = part->kind == TW_ONE_STEP ? tw_step_autonomy(self, part->step) : NULL;
    bool is_gated = autonomy && strcmp(autonomy, "low") != 0;
    if (is_gated)
        write_transition(self, self->flags[part->step].ended, name, NULL, script);
    write_transition(self, NULL, name, autonomy, script);
    if (is_gated)
        write_transition(self, NULL, "FAILURE", NULL, NULL);
}

static void open_state(tw_plan_writer *self, const char *name) {
    tw_xml_open(&self->xml, "State");
    tw_xml_attribute(&self->xml, "name", name);
}

static void close_working_state(tw_plan_writer *self) {
    tw_xml_leaf(&self->xml, "Transition", "on", "FAILURE", "to", "FAILURE", NULL);
    tw_xml_close(&self->xml, "State");
}

static row row_of(const tw_plan_part *const *part) {
    return (*part)->kind == TW_IN_TURN
               ? (row){(*part)->parts.items, (*part)->parts.count, "SUCCESS"}
               : (row){part, 1, "SUCCESS"};
}

static void write_concurrence(tw_plan_writer *self, const tw_plan_part *together) {
    const tw_plan_part *const *parts = together->parts.items;
    const char **names = TW_NEW_ARRAY(self->arena, const char *, together->parts.count);
    tw_rope successes = {.arena = self->arena};
    tw_xml_open(&self->xml, "Concurrence");
    for (uint32_t i = 0; i < together->parts.count; i++) {
        names[i] = tw_arena_format(self->arena, "Branch %u", i + 1);
        open_state(self, names[i]);
        write_machine(self, row_of(&parts[i]), false);
        tw_xml_close(&self->xml, "State");
        tw_add_item(&successes, ";", tw_arena_format(self->arena, "%s:SUCCESS", names[i]));
    }
    tw_xml_leaf(&self->xml, "Transition", "on", tw_end_rope(&successes), "to", "SUCCESS", NULL);
    for (uint32_t i = 0; i < together->parts.count; i++)
        tw_xml_leaf(&self->xml, "Transition", "on",
                    tw_arena_format(self->arena, "%s:FAILURE", names[i]), "to", "FAILURE", NULL);
    tw_xml_close(&self->xml, "Concurrence");
}

static void write_part(tw_plan_writer *self, row steps, uint32_t index) {
    const tw_plan_part *part = steps.parts[index];
    const tw_plan_part *next = index + 1 < steps.count ? steps.parts[index + 1] : NULL;
    const char *script = NULL;
    open_state(self, state_name(self, part));
    if (part->kind == TW_ONE_STEP) {
        tw_write_step(self, part->step);
        /* If the operator forces the way on, no other lane is left waiting. */
        if (self->shape.lanes[part->step])
            script = tw_set_step_flags(self, part->step, "true");
    } else if (part->kind == TW_TOGETHER) {
        write_concurrence(self, part);
    } else {
        write_machine(self, row_of(&part), false);
    }
    if (next && !has_wait(self, next))
        write_way_into(self, next, script);
    else
        write_transition(self, NULL, next ? wait_name(self, next) : steps.last_target, NULL,
                         script);
    close_working_state(self);
}

static void write_machine(tw_plan_writer *self, row steps, bool is_whole) {
    tw_xml_open(&self->xml, "StateMachine");
    if (is_whole)
        tw_xml_attribute(&self->xml, "name", "Steps");
    for (uint32_t i = 0; i < steps.count; i++) {
        const tw_plan_part *part = steps.parts[i];
        if (has_wait(self, part)) {
            open_state(self, wait_name(self, part));
            tw_write_wait(self, 2 * part->step);
        } else if (!i) {
            open_state(self, "Start");
            tw_xml_leaf(&self->xml, "AlwaysSuccess", NULL);
        }
        if (has_wait(self, part) || !i) {
            write_way_into(self, part, NULL);
            tw_xml_close(&self->xml, "State");
        }
        write_part(self, steps, i);
    }
    if (is_whole) {
        open_state(self, steps.last_target);
        tw_write_goal(self);
        write_transition(self, NULL, "SUCCESS", NULL, NULL);
        close_working_state(self);
    }
    tw_xml_close(&self->xml, "StateMachine");
}

void tw_write_plan_machine(tw_plan_writer *self) {
    row steps = row_of(&self->shape.whole);
    steps.last_target = "Test the goal";
    for (uint32_t i = 0; i < steps.count; i++)
        self->flags_failure |= steps.parts[i]->kind != TW_ONE_STEP;
    if (self->flags_failure) {
        tw_xml_leaf(&self->xml, "Script", "code", TW_PLAN_FAILED_KEY " := false", NULL);
        tw_xml_comment(&self->xml, "At the level off even a failure's transition waits, so this "
                                   "halts the other branches.");
        tw_xml_open(&self->xml, "ReactiveSequence");
        tw_xml_leaf(&self->xml, "ScriptCondition", "name", "no step has failed", "code",
                    "!" TW_PLAN_FAILED_KEY, NULL);
    }
    write_machine(self, steps, true);
    if (self->flags_failure)
        tw_xml_close(&self->xml, "ReactiveSequence");
}
