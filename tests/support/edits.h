/* Live edits of the rig's tree, whose program and instance follow each swap. */
#ifndef TESTS_SUPPORT_EDITS_H
#define TESTS_SUPPORT_EDITS_H

#include "support/rig.h"

/* After the first version has been loaded; `unload` ends them. */
tw_swapper *begin_edits(void);
/* Does nothing unless they have begun. */
void end_edits(void);

/* The fragment is for whole_xml. False if it is refused at once. */
bool prepare_edit(const char *fragment);
tw_swap_news step_edit(void);
bool finish_edit(tw_swap_outcome *outcome);

/* One that must go through in one step, with just these calls. */
void edit(const char *fragment, const char *calls);

#endif
