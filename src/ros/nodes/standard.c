/* The generic nodes, whose type is one of their ports, and the list of all standard rows. */
#include "ros/nodes/standard.h"

static const tw_row generic[] = {
    {.name = "RosAction",
     .kind = TW_ROW_ACTION,
     .description = "Sends a goal to any action, and answers when that ends. A halt cancels it."},
    {.name = "RosCancel",
     .kind = TW_ROW_CANCEL,
     .description = "Cancels every goal of an action, other clients' too."},
    {.name = "RosService", .kind = TW_ROW_SERVICE, .description = "Calls any service."},
    {.name = "RosPoll",
     .kind = TW_ROW_POLL,
     .description = "Asks any service again and again, and answers from its last reply."},
    {.name = "RosPublish", .kind = TW_ROW_PUBLISH, .description = "Publishes one message."},
    {.name = "RosSubscribe",
     .kind = TW_ROW_SUBSCRIBE,
     .description = "Reads a topic's latest message, and fails if that is stale."},
    {.name = "RosMessage",
     .kind = TW_ROW_MAKE,
     .works_offline = true,
     .description = "Makes a message from its ports, and writes it to an entry."},
};

static const tw_row_table generic_rows = {generic, TW_COUNT(generic)};

const tw_row_table *const tw_standard_rows[] = {
    &generic_rows, &tw_parameter_rows, &tw_frame_rows, &tw_lifecycle_rows, NULL,
};
