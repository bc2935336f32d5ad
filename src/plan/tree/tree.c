/* The file of a plan's tree or machine. */
#include "plan/tree/tree.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "plan/tree/writer.h"

enum { STEPS_IN_A_SCRIPT = 4 };

static void write_parts(tw_plan_writer *self, const tw_plan_part *whole) {
    for (uint32_t i = 0; i < whole->parts.count; i++) {
        const tw_plan_part *part = whole->parts.items[i];
        const char *tag = part->kind == TW_TOGETHER ? "Parallel" : "Sequence";
        if (part->kind == TW_ONE_STEP) {
            tw_write_step(self, part->step);
            continue;
        }
        tw_xml_open(&self->xml, tag);
        write_parts(self, part);
        tw_xml_close(&self->xml, tag);
    }
}

static void open_sequence(tw_plan_writer *self, const char *name) {
    tw_xml_open(&self->xml, "Sequence");
    tw_xml_attribute(&self->xml, "name", name);
}

static void write_fresh_start(tw_plan_writer *self) {
    uint32_t steps = self->plan->plan.count;
    tw_xml_comment(&self->xml,
                   "After a halt or a failure, the plan goes on where it was. After its "
                   "end, it is repeated only if the goal does not hold.");
    open_sequence(self, "From the first step");
    tw_xml_attribute(&self->xml, "_skipIf",
                     tw_arena_format(self->arena,
                                     "exists(" TW_PLAN_ENDED_KEY ") && (!" TW_PLAN_ENDED_KEY
                                     " || %s)",
                                     tw_term_script(&self->world, &self->plan->task->goal, 0)));
    tw_xml_leaf(&self->xml, "Script", "code", TW_PLAN_ENDED_KEY " := false", NULL);
    for (uint32_t first = 0; first < steps; first += STEPS_IN_A_SCRIPT) {
        tw_rope script = {.arena = self->arena};
        for (uint32_t step = first; step < steps && step < first + STEPS_IN_A_SCRIPT; step++)
            tw_add_item(&script, "; ", tw_set_step_flags(self, step, "false"));
        tw_xml_leaf(&self->xml, "Script", "code", tw_end_rope(&script), NULL);
    }
    tw_xml_close(&self->xml, "Sequence");
}

static void write_run(tw_plan_writer *self) {
    write_fresh_start(self);
    if (self->as_machine) {
        tw_write_plan_machine(self);
        return;
    }
    write_parts(self, self->shape.whole);
    tw_write_goal(self);
}

/* At every tick, since a sensor may change what they follow from. */
static void write_run_with_derived_facts(tw_plan_writer *self) {
    tw_xml_open(&self->xml, "ReactiveSequence");
    open_sequence(self, "Derived facts");
    tw_write_derivation(&self->xml, &self->world);
    tw_xml_close(&self->xml, "Sequence");
    tw_xml_open(&self->xml, "Sequence");
    write_run(self);
    tw_xml_close(&self->xml, "Sequence");
    tw_xml_close(&self->xml, "ReactiveSequence");
}

static void write_file(tw_plan_writer *self) {
    const tw_pddl_problem *problem = self->plan->task->problem;
    tw_xml_comment(&self->xml,
                   tw_arena_format(self->arena, "A plan for the problem %s of the domain %s.",
                                   problem->name, problem->domain->name));
    tw_xml_open_root(&self->xml, "Plan");
    tw_write_mapped_includes(&self->xml, self->arena, self->mapping, self->folder);
    tw_xml_open(&self->xml, "BehaviorTree");
    tw_xml_attribute(&self->xml, "ID", "Plan");
    open_sequence(self, problem->name);
    tw_write_initial_world(&self->xml, &self->world);
    if (self->plan->task->rules.count)
        write_run_with_derived_facts(self);
    else
        write_run(self);
    tw_xml_close(&self->xml, "Sequence");
    tw_xml_close(&self->xml, "BehaviorTree");
    tw_write_mapped_models(&self->xml, self->mapping);
    tw_xml_close(&self->xml, "root");
}

/* Two moments at one time may each be all that keeps the other's `over all` true. */
static bool can_go_in_turn(tw_findings *findings, const tw_valid_plan *plan) {
    const tw_ground_task *task = plan->task;
    tw_arena *arena = findings->arena;
    tw_plan_word *before = TW_NEW_ARRAY(arena, tw_plan_word, task->state_words);
    tw_plan_word *state = tw_arena_copy(arena, task->initial, task->state_words, sizeof *state);
    tw_pddl_numbers running = {0};
    for (uint32_t place = 0; place < 2 * plan->plan.count; place++) {
        uint32_t step = plan->order[place] / 2;
        bool is_end = plan->order[place] % 2;
        memcpy(before, state, task->state_words * sizeof *state);
        tw_apply_moment(task, before, tw_moment_of(&task->actions.items[step], is_end),
                        plan->plan.items[step].duration, state);
        tw_derive_facts(task, state);
        if (!is_end && task->actions.items[step].span)
            (void)TW_PUSH(arena, running, step);
        for (uint32_t i = running.count; i--;) {
            const tw_plan_step *other = &plan->plan.items[running.items[i]];
            const tw_ground_term *needs = &task->actions.items[running.items[i]].span->over_all;
            if (is_end && running.items[i] == step) {
                running.items[i] = running.items[--running.count];
            } else if (!tw_term_holds(task, state, needs, other->duration)) {
                tw_find(findings, true,
                        other->place.document ? other->place : task->problem->goal->place,
                        "a tree cannot run %s: its `over all` holds only if two steps start or "
                        "end at the very same instant",
                        tw_spell_pddl_call(arena, task->problem, other->call));
                return false;
            }
        }
    }
    return true;
}

bool tw_write_plan_tree(tw_findings *findings, const tw_valid_plan *plan,
                        const tw_plan_tree_options *options, FILE *out) {
    tw_arena *arena = findings->arena;
    if (!tw_require_every_fact(findings, plan->task))
        return false;
    char folder[PATH_MAX];
    if (!realpath(dirname(tw_arena_string(arena, options->path)), folder)) {
        int error = errno;
        tw_document *document = TW_NEW(arena, tw_document);
        document->name = options->path;
        tw_find(findings, true, (tw_place){.document = document}, "cannot find its folder: %s",
                tw_document_error(error));
        return false;
    }
    if (!can_go_in_turn(findings, plan))
        return false;
    tw_plan_writer self = {.xml = {.out = out},
                           .arena = arena,
                           .plan = plan,
                           .mapping = options->mapping,
                           .folder = folder,
                           .as_machine = options->as_machine,
                           .shape = tw_shape_plan(arena, plan),
                           .world = tw_script_world(arena, plan->task, options->mapping)};
    tw_survey_steps(&self);
    write_file(&self);
    return true;
}
