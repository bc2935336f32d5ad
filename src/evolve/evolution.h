/* Generations of trees. Each random choice follows from the seed, the generation and the
 * individual's number. So neither the threads nor an interruption can change the result. */
#ifndef TW_EVOLVE_EVOLUTION_H
#define TW_EVOLVE_EVOLUTION_H

#include "evolve/testbed.h"

typedef enum tw_standing {
    TW_IN_RUNNING,
    TW_IS_TWIN, /* of one that ranks higher */
    TW_IS_FLAWED
} tw_standing;

typedef struct tw_individual {
    tw_genome genome;
    tw_score score;
    double fitness;
    uint64_t hash;
    uint32_t number; /* which breaks ties */
    tw_standing standing;
} tw_individual;

typedef struct tw_milestone {
    double best, mean; /* fitness */
    double success;    /* of the best */
} tw_milestone;

typedef struct tw_effort {
    uint64_t trees, episodes, ticks;
} tw_effort;

typedef struct tw_evolution {
    /* The caller sets these. */
    const tw_experiment *experiment;
    uint64_t seed;
    const tw_testbed *testbeds; /* one for each thread */
    uint32_t testbed_count;
    const atomic_int *stop;
    /* Asked of the best of each generation, on the caller's thread. */
    bool (*is_sound)(void *context, tw_genome genome);
    void *context;

    tw_individual *ranked; /* the last generation that is complete, from the best */
    tw_individual *young;
    tw_milestone *history;
    uint32_t generation_count; /* that are complete, with generation 0 */
    tw_effort effort;          /* of this process */
} tw_evolution;

/* The arena must have an escape. */
void tw_prepare_evolution(tw_evolution *evolution, tw_arena *arena);

static inline bool tw_has_evolved(const tw_evolution *evolution) {
    return evolution->generation_count > evolution->experiment->generations;
}

/* Breeds, tries and ranks a generation. False, with nothing changed, if it was stopped. */
bool tw_evolve_generation(tw_evolution *evolution);

/* Ranks the best again, on the experiment's trials, since they may only have been lucky. This ends
 * the evolution. False if it was stopped. */
bool tw_hold_final(tw_evolution *evolution);

/* Trials that have had no part in any choice. */
tw_tryout tw_fresh_tryout(const tw_evolution *evolution, tw_genome genome);
/* Minus infinity for a tree that does not load. */
double tw_fitness_of(const tw_experiment *experiment, tw_score score, uint32_t nodes);

/* saving.c: each gives NULL, or what went wrong. */
const char *tw_save_evolution(const tw_evolution *evolution, const char *path);
const char *tw_resume_evolution(tw_evolution *evolution, const char *path);

/* plot.c: as SVG. */
void tw_plot_fitness(const tw_evolution *evolution, FILE *out);

#endif
