/* A domain relaxed into clauses, each of which says that something may happen once all its
 * literals are reached. They ask for less than the domain does, and never for more. */
#ifndef TW_PLAN_GROUND_CLAUSES_H
#define TW_PLAN_GROUND_CLAUSES_H

#include "plan/ground/grounder.h"

/* Its head is a symbol or, after those, equality and then each action's start and end. */
typedef struct tw_ground_literal {
    uint32_t head;
    uint32_t count;
    const tw_pddl_argument *arguments;
    bool is_negated; /* only what is static is */
} tw_ground_literal;

typedef TW_VECTOR(tw_ground_literal) tw_ground_literals;

static inline uint32_t tw_ground_equality(const tw_pddl_domain *domain) {
    return domain->symbols.count;
}

static inline uint32_t tw_ground_moment_head(const tw_pddl_domain *domain, uint32_t action,
                                             bool is_end) {
    return tw_ground_equality(domain) + 1 + 2 * action + is_end;
}

#define TW_GROUND_NO_HEAD UINT32_MAX

/* What some clauses lead to: a moment of an action, a derived fact, or only effects. */
typedef struct tw_ground_outcome {
    uint32_t head;
    uint32_t arity;                            /* the variables that it needs, which come first */
    TW_VECTOR(uint32_t) types;                 /* of those, and of the variables of `exists` */
    TW_VECTOR(const tw_pddl_formula *) checks; /* what the literals do not say in full */
    TW_VECTOR(const tw_pddl_effect *) effects;
    bool completes_action;
    uint32_t action;
} tw_ground_outcome;

typedef struct tw_ground_clause {
    const tw_ground_outcome *outcome;
    tw_ground_literals literals;
    uint32_t settled; /* the first so many have no variables, and hold */
} tw_ground_clause;

typedef TW_VECTOR(tw_ground_clause) tw_ground_clauses;

tw_ground_clauses tw_ground_relax(tw_grounder *grounder);

#endif
