/* A stage as the place where tests run. With a robot, each test gets a ROS node and a simulated
 * world of its own, so that it starts as `run` would, whatever ran before it. */
#ifndef TW_CLI_TEST_VENUE_H
#define TW_CLI_TEST_VENUE_H

#include "cli/stage.h"
#include "host/schedule.h"
#include "testing/runner.h"

typedef struct test_venue {
    tw_venue venue;
    const command_line *line;
    tree_stage stage;
    tw_instance *instance; /* of the test that runs */
    tw_schedule schedule;  /* of the ticks on the network, in the ROS node's time */
} test_venue;

/* It must not move. False after a message; it is then still to be closed. */
bool venue_open(test_venue *venue, const command_line *line);
void venue_close(test_venue *venue);

#endif
