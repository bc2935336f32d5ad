/* What scenarios, the command line and the operator all need to reach a program's entries. */
#ifndef TW_HOST_ENTRIES_H
#define TW_HOST_ENTRIES_H

#include <tickwood/program.h>
#include <tickwood/tables.h>

/* What to write to the entry: the scalar, or its spelling where the entry is made from text, so
 * that "007" keeps its zeros. */
tw_value tw_value_for_entry(const tw_program *program, tw_entry entry, tw_value scalar,
                            const char *spelling);

/* The node's own, and not that of its conditions. */
const tw_record *tw_record_of_node(const tw_program *program, tw_node_id node);

#endif
