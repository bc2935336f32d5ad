/* A plan's order as nested sequences and parallels, with the waits that those cannot express. */
#ifndef TW_PLAN_TREE_SHAPE_H
#define TW_PLAN_TREE_SHAPE_H

#include "plan/plan.h"

typedef enum tw_shape_kind { TW_ONE_STEP, TW_IN_TURN, TW_TOGETHER } tw_shape_kind;

typedef struct tw_plan_part {
    tw_shape_kind kind;
    uint32_t step;
    TW_VECTOR(const struct tw_plan_part *) parts;
} tw_plan_part;

typedef struct tw_plan_shape {
    const tw_plan_part *whole; /* always TW_IN_TURN, with any number of parts */
    tw_pddl_numbers *waits;    /* by moment: those of other lanes that must come first */
    uint32_t *lanes;           /* by step: 0, or a branch that keeps in step with others by waits */
    const int64_t *pauses;     /* by step, from tw_order_plan */
} tw_plan_shape;

tw_plan_shape tw_shape_plan(tw_arena *arena, const tw_valid_plan *plan);

#endif
