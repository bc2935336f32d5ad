/* Frames, each of which tells a page only the values that it lacks. */
#ifndef TW_CONSOLE_FRAME_H
#define TW_CONSOLE_FRAME_H

#include <jansson.h>

#include "console/lens.h"

/* What a page has been told of one run. It starts as all zeros. */
typedef struct tw_told {
    struct told_value *values; /* by entry; to be freed */
    uint64_t site_version;
    bool has_site;
} tw_told;

/* NULL if there is no simulator, or the page has its map. */
json_t *tw_site_message(const tw_replay *replay, tw_told *told);
json_t *tw_frame_message(const tw_lens *lens, tw_told *told, bool is_following);

#endif
