/* The values of some entries over a whole run, from a replay that goes on as the run grows. */
#ifndef TW_CONSOLE_PLOT_H
#define TW_CONSOLE_PLOT_H

#include <jansson.h>

#include "console/buckets.h"
#include "console/lens.h"

enum { TW_MOST_SERIES = 16 };

/* All zeros plots nothing. */
typedef struct tw_plot {
    tw_replay *replay;
    tw_gauges gauges;
    uint32_t entries[TW_MOST_SERIES];
    size_t count;
    tw_buckets ranges; /* each item has one for each entry */
    uint64_t tick;     /* the last that was played */
} tw_plot;

/* For a plot whose `entries` and `count` are set. After a failure it is still to be closed. */
bool tw_plot_open(tw_plot *plot, tw_recording *recording, uint32_t run, tw_recording_error *error);
void tw_plot_close(tw_plot *plot);

/* True once it has come to the end of what is there. */
bool tw_plot_advance(tw_plot *plot, tw_slice slice);

json_t *tw_series_message(const tw_plot *plot, size_t index);

#endif
