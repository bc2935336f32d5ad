/* What a moment of an action reads and writes, and so which moments interfere. */
#ifndef TW_PLAN_FOOTPRINT_H
#define TW_PLAN_FOOTPRINT_H

#include "plan/ground.h"

typedef enum tw_plan_use {
    TW_PLAN_UNUSED,
    TW_PLAN_READS,
    TW_PLAN_ADDS,
    TW_PLAN_DELETES,
    TW_PLAN_SHIFTS, /* increases or decreases */
    TW_PLAN_OWNS    /* assigns or scales, or does several of the above */
} tw_plan_use;

/* A variable is a fact's index, or the count of facts plus a fluent's. It is never a derived fact:
 * to read one is to read all that it may be derived from. */
typedef struct tw_plan_touch {
    uint32_t variable;
    tw_plan_use use;
} tw_plan_touch;

typedef TW_VECTOR(tw_plan_touch) tw_plan_footprint; /* with no variable twice */

/* Whether the order of two uses of one variable can matter. */
static inline bool tw_uses_interfere(tw_plan_use first, tw_plan_use second) {
    return first != second || first == TW_PLAN_OWNS;
}

static inline uint32_t tw_count_plan_variables(const tw_ground_task *task) {
    return task->facts.count + task->fluents.count;
}

/* An action's start, or its end, which is empty unless the action is durative. */
const tw_ground_moment *tw_moment_of(const tw_ground_action *action, bool is_end);

/* Makes footprints in its arena, each in time proportional to what it reads and writes. */
typedef struct tw_footprinter tw_footprinter;
tw_footprinter *tw_new_footprinter(tw_arena *arena, const tw_ground_task *task);

/* A start also reads what the duration depends on; neither moment reads `over all`. With the state
 * `before` the moment, an effect that does not take place only reads its `when`; with NULL, every
 * effect counts. */
tw_plan_footprint tw_moment_footprint(tw_footprinter *footprinter, const tw_ground_action *action,
                                      bool is_end, const tw_plan_word *before, double duration);
/* For an `over all` or a goal. */
tw_plan_footprint tw_term_footprint(tw_footprinter *footprinter, const tw_ground_term *term);

#endif
