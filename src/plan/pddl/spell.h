/* Writing PDDL, piece by piece. */
#ifndef TW_PLAN_PDDL_SPELL_H
#define TW_PLAN_PDDL_SPELL_H

#include "plan/pddl/pddl.h"

/* Start one as {arena, problem}. */
typedef struct tw_pddl_speller {
    tw_arena *arena;
    const tw_pddl_problem *problem;
    TW_VECTOR(char) text;
    const char **variables;
} tw_pddl_speller;

/* By tw_pddl_operator; "" for one that has no word. */
extern const char *const tw_pddl_operator_words[];

void tw_pddl_put(tw_pddl_speller *self, const char *text);
void tw_pddl_put_atom(tw_pddl_speller *self, tw_pddl_atom atom);
/* Puts a number, `?duration` or `(total-time)`, and is false for any other kind. */
bool tw_pddl_put_simple(tw_pddl_speller *self, tw_pddl_operator kind, double number);
const char *tw_pddl_spelled(tw_pddl_speller *self);

#endif
