/* What a plan's tree and its machine share. */
#ifndef TW_PLAN_TREE_WRITER_H
#define TW_PLAN_TREE_WRITER_H

#include "plan/tree/shape.h"
#include "plan/tree/tree.h"
#include "plan/tree/world.h"

/* True once the goal has been tested, and false while a run of the plan is under way. */
#define TW_PLAN_ENDED_KEY "_plan_ended"
#define TW_PLAN_FAILED_KEY "_plan_failed"

/* The entries that say how far a step has come. A step has only those that something reads. */
typedef struct tw_step_flags {
    const char *started;
    const char *ran; /* its action has succeeded, and its end is waiting */
    const char *ended;
} tw_step_flags;

typedef struct tw_plan_writer {
    tw_xml_writer xml;
    tw_arena *arena;
    const tw_valid_plan *plan;
    const tw_plan_mapping *mapping;
    const char *folder;
    bool as_machine;
    bool flags_failure; /* a step that fails sets TW_PLAN_FAILED_KEY */
    tw_plan_shape shape;
    tw_scripted_world world;
    tw_step_flags *flags;   /* by step */
    uint32_t *places;       /* by moment: its place in the plan's order */
    uint32_t *last_changes; /* by variable: one more than the last place that may change it */
    uint32_t *last_lanes;   /* by variable: the last lane in the file to test or change it */
} tw_plan_writer;

/* Fills in `flags` and what follows it. */
void tw_survey_steps(tw_plan_writer *self);

const char *tw_step_name(const tw_plan_writer *self, uint32_t step);
/* Or NULL. */
const char *tw_step_autonomy(const tw_plan_writer *self, uint32_t step);
/* A script that gives the value to each of the step's flags. */
const char *tw_set_step_flags(const tw_plan_writer *self, uint32_t step, const char *value);

/* A node that succeeds once the moment may come, unless there is nothing to wait for. */
void tw_write_wait(tw_plan_writer *self, tw_plan_moment moment);
/* In a machine, the step's wait and its autonomy are left to the states round it. */
void tw_write_step(tw_plan_writer *self, uint32_t step);
void tw_write_goal(tw_plan_writer *self);

void tw_write_plan_machine(tw_plan_writer *self);

#endif
