/* Rewriting the conditions and effects of durative actions. */
#ifndef TW_PLAN_TEMPORAL_TERMS_H
#define TW_PLAN_TEMPORAL_TERMS_H

#include "plan/footprint.h"

static inline bool tw_is_always(const tw_ground_term *term) {
    return term->kind == TW_PDDL_AND && !term->count;
}

static inline bool tw_is_never(const tw_ground_term *term) {
    return term->kind == TW_PDDL_OR && !term->count;
}

static inline bool tw_changes_fact(const tw_ground_effect *effect) {
    return effect->change == TW_PDDL_MAKE_TRUE || effect->change == TW_PDDL_MAKE_FALSE;
}

/* Whether it is only an `and` of facts and negated facts, with none that is derived. */
bool tw_is_plain_condition(const tw_ground_task *task, const tw_ground_term *term);
/* Whether a condition or an effect has `?duration`. */
bool tw_reads_duration(const tw_ground_action *action);

tw_ground_term tw_literal_term(tw_arena *arena, uint32_t fact, bool holds);
/* An `and` or an `or`, flattened, with constants folded. */
tw_ground_term tw_join_terms(tw_arena *arena, tw_pddl_operator kind, const tw_ground_term *parts,
                             uint32_t count);

/* One moment that does what the action's start and end do when nothing comes between them. False
 * where the start's conditional effects, or derived facts, make that hard to say. */
bool tw_compress_action(tw_arena *arena, const tw_ground_task *task, tw_footprinter *footprinter,
                        const tw_ground_action *action, tw_ground_moment *whole);
/* What must hold before the action starts for its `over all` to hold just after, or else less. */
tw_ground_term tw_over_all_at_start(tw_arena *arena, const tw_ground_task *task,
                                    tw_footprinter *footprinter, const tw_ground_action *action);

#endif
