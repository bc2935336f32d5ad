/* A ground task's facts and fluents as entries, and its terms and effects as scripts. */
#ifndef TW_PLAN_TREE_WORLD_H
#define TW_PLAN_TREE_WORLD_H

#include "plan/footprint.h"
#include "plan/tree/mapping.h"
#include "plan/tree/rope.h"

/* True while the derived facts agree with the others. */
#define TW_DERIVED_KEY "_derived"

/* The arrays are by variable, as a footprint numbers them. */
typedef struct tw_scripted_world {
    tw_arena *arena;
    const tw_ground_task *task;
    const char **keys;
    uint32_t *derived;   /* 0, or one more than the number of its last rule */
    uint32_t *undefined; /* whether a fluent starts with no value */
    uint32_t *supports;  /* whether a rule reads it */
    uint32_t *written;   /* the last script of effects that did */
    uint32_t script_count;
    bool has_fractions; /* some fluent may be other than whole */
} tw_scripted_world;

tw_scripted_world tw_script_world(tw_arena *arena, const tw_ground_task *task,
                                  const tw_plan_mapping *mapping);

uint32_t tw_count_term_parts(const tw_ground_term *term);
bool tw_may_have_fraction(const tw_scripted_world *world, const tw_ground_term *term);

/* Of a fact or a fluent. */
static inline uint32_t tw_term_variable(const tw_ground_task *task, const tw_ground_term *term) {
    return term->index + (term->kind == TW_PDDL_FLUENT ? task->facts.count : 0);
}

/* Whether the term has a variable whose mark is above the limit. */
bool tw_reads_marked(const tw_ground_task *task, const tw_ground_term *term, const uint32_t *marks,
                     uint32_t limit);

static inline uint32_t tw_changed_variable(const tw_ground_task *task,
                                           const tw_ground_effect *effect) {
    return effect->index + (effect->change > TW_PDDL_MAKE_FALSE ? task->facts.count : 0);
}

const char *tw_term_script(const tw_scripted_world *world, const tw_ground_term *term,
                           double duration);
/* Adds the statements. Values that they must keep for a moment get keys that start with `prefix`.
 */
void tw_add_effects_script(tw_rope *script, tw_scripted_world *world,
                           const tw_ground_moment *moment, double duration, const char *prefix);

/* Nodes that give each entry with no value its initial one. */
void tw_write_initial_world(tw_xml_writer *xml, const tw_scripted_world *world);
/* Nodes that work out the derived facts. */
void tw_write_derivation(tw_xml_writer *xml, const tw_scripted_world *world);

#endif
