/* Root entries as a user names and spells them, in a scenario or on the command line. */
#ifndef TW_SCENARIO_ENTRIES_H
#define TW_SCENARIO_ENTRIES_H

#include <tickwood/program.h>

#include "compile/nearest.h"

/* What to write to the entry: the scalar, or its spelling where the entry is made from text, so
 * that "007" keeps its zeros. */
tw_value tw_value_for_entry(const tw_program *program, tw_entry entry, tw_value scalar,
                            const char *spelling);

/* Considers the root entries that the tree names. */
void tw_consider_entries(tw_nearest *nearest, const tw_program *program);

#endif
