/* A page's entries: the program's own, and after them the numbers in its ROS messages, such as
 * `goal.pose.position.x`, so that those can be plotted too. */
#ifndef TW_CONSOLE_GAUGES_H
#define TW_CONSOLE_GAUGES_H

#include <tickwood/message.h>

#include "compile/arena.h"
#include "observe/replay.h"

typedef struct tw_gauge {
    tw_entry entry;
    const tw_route *route; /* within it; NULL for the entry itself */
    const char *name;
    const char *type_name;
} tw_gauge;

typedef struct tw_gauges {
    const tw_instance *instance;
    TW_VECTOR(tw_gauge) list;
    tw_arena arena; /* to be freed */
} tw_gauges;

/* They are the same for each replay of a run. False without memory. */
bool tw_find_gauges(tw_gauges *gauges, const tw_replay *replay);
tw_value tw_read_gauge(const tw_gauges *gauges, uint32_t index);

#endif
