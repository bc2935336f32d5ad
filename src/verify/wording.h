/* The parts of a user's assumptions, in words. Every arena here must have an escape. */
#ifndef TW_VERIFY_WORDING_H
#define TW_VERIFY_WORDING_H

#include "compile/arena.h"
#include "verify/surroundings.h"

/* A value as a script would spell it. */
const char *tw_value_words(tw_arena *arena, tw_value value);
/* "docked = true". */
const char *tw_describe_write(tw_arena *arena, const tw_program *program, tw_write_of write);
/* "SUCCESS (with docked = true) or FAILURE". */
const char *tw_describe_answers(tw_arena *arena, const tw_program *program,
                                const tw_stand_in_rule *rule);
/* "any number from 0 up to 100". */
const char *tw_describe_domain(tw_arena *arena, const tw_domain *domain);

#endif
