/* A PDDL problem as a world. Its trees keep a world model on the blackboard, as a plan's tree does,
 * but they are judged by the ground task's own state. */
#ifndef TW_EVOLVE_PDDL_WORLD_H
#define TW_EVOLVE_PDDL_WORLD_H

#include "evolve/experiment.h"
#include "plan/ground.h"

/* It never changes, so threads may share it. */
typedef struct tw_pddl_world {
    const tw_ground_task *task;
    const char **names; /* by action: of its leaf */
    double *durations;  /* by action: the least in the initial state */
    double failure_rate;
} tw_pddl_world;

/* pddl_pieces.c: adds the problem's actions and facts to the experiment's grammar, which must have
 * its `output`. NULL after a finding. */
const tw_pddl_world *tw_read_pddl_world(tw_experiment *experiment, const tw_registry *parser);

/* Adds a state of the registry's own, as its tw_evolve_world, and a substitute for each action. */
bool tw_add_pddl_world(tw_registry *registry, const tw_pddl_world *world);

#endif
