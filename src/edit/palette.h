/* What a page can put in a tree, from descriptors, models and the trees themselves. */
#ifndef TW_EDIT_PALETTE_H
#define TW_EDIT_PALETTE_H

#include "edit/reading.h"

/* It starts as all zeros. */
typedef struct tw_palette {
    json_t *registered; /* by name, for this dialect and release; to be released */
    tw_dialect dialect;
    tw_nav2 nav2;
} tw_palette;

/* The arena must have an escape. */
json_t *tw_palette_message(tw_palette *palette, tw_arena *arena, const tw_edit_reading *reading);

const char *tw_port_type_name(const tw_port *port);
/* Its named outcomes, between bars. */
const char *tw_outcomes_in(tw_arena *arena, const tw_node_type *type);

#endif
