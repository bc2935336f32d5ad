/* A run of the unsaved text on the real engine, on virtual time. No leaf but a built-in one is
 * real. */
#ifndef TW_EDIT_REHEARSAL_H
#define TW_EDIT_REHEARSAL_H

#include "edit/reading.h"

/* The protocol's Ran, without `id` and `revision`. The scenario and the tree may be NULL. */
json_t *tw_rehearse(const tw_edit_setup *setup, const tw_edit_reading *reading,
                    const tw_document *scenario, const char *tree);

#endif
