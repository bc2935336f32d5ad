/* The file of a plan's tree or machine. */
#include "plan/tree/tree.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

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

bool tw_write_plan_tree(tw_findings *findings, const tw_valid_plan *plan,
                        const tw_plan_tree_options *options, FILE *out) {
    tw_arena *arena = findings->arena;
    char folder[PATH_MAX];
    if (!realpath(dirname(tw_arena_string(arena, options->path)), folder)) {
        int error = errno;
        tw_document *document = TW_NEW(arena, tw_document);
        document->name = options->path;
        tw_find(findings, true, (tw_place){.document = document}, "cannot find its folder: %s",
                tw_document_error(error));
        return false;
    }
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
