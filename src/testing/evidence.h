/* What happened in a run, in words. The texts are in the judge's arena. */
#ifndef TW_TESTING_EVIDENCE_H
#define TW_TESTING_EVIDENCE_H

#include "testing/judge.h"

/* A text is in quotes, so that it differs from the number that it spells. */
const char *tw_value_in_words(const tw_judge *judge, tw_value value);
const char *tw_fault_in_words(const tw_judge *judge);

/* Adds to the last finding how the formula's atoms and their entries stood in the last tick. */
void tw_show_atoms(const tw_judge *judge, const tw_formula *formula);
/* Adds which leaves were running after it. */
void tw_show_running_leaves(const tw_judge *judge);

#endif
