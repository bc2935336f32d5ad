/* The messages that say what there is to look at. */
#ifndef TW_CONSOLE_OUTLINE_H
#define TW_CONSOLE_OUTLINE_H

#include <jansson.h>

#include "console/lens.h"

json_t *tw_runs_message(const tw_recording *recording);
json_t *tw_tree_message(const tw_lens *lens);

#endif
