/* A plugin's world, in which `tickwood evolve` tries trees. docs/evolving.md has an example.
 *
 * Each thread has a registry of its own, and TW_PLUGIN is called for each. So allocate the world's
 * state there, make it the context of the nodes and of the world, and keep none in statics. */
#ifndef TICKWOOD_EVOLVE_H
#define TICKWOOD_EVOLVE_H

#include <tickwood/registry.h>

typedef struct tw_evolve_world {
    void *context;
    /* Starts an episode. All that happens in it must follow from the seed and from the tree. */
    void (*begin)(void *context, uint64_t seed);
    /* At its end: 1 if the task is done, or else how far it has come, from 0. */
    double (*progress)(void *context);

    /* NULL, or called before each tick, to move the world on and to give each of `entries` its
     * value. Those are root entries, and are not copied. */
    void (*sense)(void *context, tw_value *values);
    const char *const *entries;
    size_t entry_count;
} tw_evolve_world;

/* A registry takes one world. Other commands call none of its functions, but `verify` takes its
 * entries as inputs. */
TW_API bool tw_add_evolve_world(tw_registry *registry, const tw_evolve_world *world);

/* SplitMix64, which gives the same numbers on every machine. Any state will do as a seed. */
static inline uint64_t tw_random_bits(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* From 0, and less than 1. */
static inline double tw_random_fraction(uint64_t *state) {
    return (double)(tw_random_bits(state) >> 11) / (double)(UINT64_C(1) << 53);
}

#endif
