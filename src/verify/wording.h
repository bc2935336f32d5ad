/* The parts of a user's assumptions, in words. Every arena here must have an escape. */
#ifndef TW_VERIFY_WORDING_H
#define TW_VERIFY_WORDING_H

#include <tickwood/supervisor.h>

#include "compile/arena.h"
#include "verify/space.h"

/* A value as a script would spell it. */
const char *tw_value_words(tw_arena *arena, tw_value value);
/* "docked = true". */
const char *tw_describe_write(tw_arena *arena, const tw_program *program, tw_write_of write);
/* "SUCCESS (with docked = true) or FAILURE". */
const char *tw_describe_answers(tw_arena *arena, const tw_program *program,
                                const tw_stand_in_rule *rule);
/* "any number from 0 up to 100". */
const char *tw_describe_domain(tw_arena *arena, const tw_domain *domain);

static inline tw_verb tw_verb_of(tw_order order) {
    _Static_assert((int)TW_VERB_APPROVE == TW_APPROVE && (int)TW_VERB_PREEMPT == TW_PREEMPT,
                   "the first verbs are the orders");
    return (tw_verb)order;
}

/* "a", "a or b", "a, b or c"; of a long list, the first few and a count. */
const char *tw_join_words(tw_arena *arena, const tw_sentences *words, const char *conjunction);

/* A whole sentence. */
const char *tw_describe_operator(tw_arena *arena, const tw_operator_rule *rule);
/* As a scenario has it: "approve" and so on. */
const char *tw_word_of_order(tw_order order);

#endif
