/* State machines in the compiler: what may stand where, and the links that no tree writes. */
#ifndef TW_COMPILE_MACHINES_H
#define TW_COMPILE_MACHINES_H

#include "compile/draft.h"
#include "nodes/machine.h"

static inline bool tw_means_part(const tw_compiler *compiler, const tw_element *element,
                                 tw_part_kind kind) {
    return tw_is_part_type(compiler->meanings[element->index].type, kind);
}

/* Whether the element is written as a machine, whatever a model of its name says. */
bool tw_has_transitions(const tw_element *element);
/* The type of a gate, or of a State or a Transition that stands where one belongs; or NULL. Nothing
 * replaces those there, and elsewhere their names are free for other types. */
const tw_node_type *tw_inner_part_of(const tw_compiler *compiler, const tw_element *element,
                                     const char *type_name);
/* Once the element's children have their meanings. */
void tw_check_part(tw_compiler *compiler, const tw_element *element);

/* The children of a State or a Concurrence are expanded by rank. */
typedef enum tw_rank {
    TW_RANK_ON_CONDITION,
    TW_RANK_WORKER,
    TW_RANK_ON_OUTCOME,
    TW_RANK_ON_RESULT,
    TW_RANKS
} tw_rank;
static inline tw_rank tw_rank_of(const tw_compiler *compiler, const tw_element *element) {
    return (tw_rank)compiler->meanings[element->index].rank;
}

/* Takes the text up to the next `separator`, and moves `*rest` past that; to NULL at the end. */
const char *tw_next_word(tw_arena *arena, const char **rest, char separator);

/* One of the conditions in a transition's `on`. */
typedef struct tw_term {
    const char *state; /* NULL in a State's transition */
    const char *name;
    tw_status result; /* TW_IDLE for a named outcome */
} tw_term;

typedef struct tw_terms {
    TW_VECTOR(tw_term) list;
} tw_terms;

tw_terms tw_terms_of(tw_compiler *compiler, const tw_element *transition);
/* TW_SUCCESS, TW_FAILURE or TW_SKIPPED where the word is that; otherwise TW_IDLE. */
tw_status tw_result_named(const char *word);

/* False, after an error, if it cannot name a state or an outcome. */
bool tw_check_name(tw_compiler *compiler, const char *name, tw_spot spot);

/* What a name means in a StateMachine or a Concurrence. */
typedef struct tw_machine_name {
    const tw_element *state; /* NULL for a declared outcome */
    uint32_t place;          /* of the state, among the children once they are ranked */
    tw_status result;        /* of an outcome */
} tw_machine_name;

/* NULL if it means nothing there. */
const tw_machine_name *tw_name_in(const tw_compiler *compiler, const tw_element *machine,
                                  const char *name);

/* The one that gets this record's outcomes, or NULL. A transition's are those of its machine. */
const tw_record *tw_state_above(const tw_record *record);
/* For the record that was opened last, once its ports are bound. */
void tw_link_part(tw_draft *draft, const tw_element *element);
/* The entry for a port with TW_SUCCESS_OUTCOME or TW_FAILURE_OUTCOME of that record; TW_NO_ENTRY
 * where no State is above it. */
tw_entry tw_outcome_entry(tw_draft *draft, const tw_port *port);

#endif
