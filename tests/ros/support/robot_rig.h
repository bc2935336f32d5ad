/* A tree and its servers on one node, in process and on virtual time. */
#ifndef TW_TESTS_ROBOT_RIG_H
#define TW_TESTS_ROBOT_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <tickwood/host.h>
#include <tickwood/program.h>
#include <tickwood/ros_nodes.h>
#include <tickwood/ros_servers.h>

#define RIG_PERIOD (10 * TW_MILLISECOND)

typedef struct robot_rig {
    tw_interfaces *interfaces;
    tw_ros *ros;
    tw_registry *registry;
    tw_load_options load_options; /* set before robot_rig_load */
    tw_program *program;
    tw_instance *instance;
    int64_t now;
    char log[8000];        /* the node's, a line each */
    char complaints[8000]; /* the last load's, as "error: cause" */
    bool closed_cleanly;
} robot_rig;

/* `arguments` are those of --ros-args, ending with NULL; or NULL. */
robot_rig *robot_rig_open(const char *const *arguments);
/* Ends the tree and the node, and sets `closed_cleanly`. */
void robot_rig_end(robot_rig *rig);
/* Ends them if need be, and frees the rig. */
void robot_rig_close(robot_rig *rig);

/* cmocka's set-up and tear-down, which put a rig in the state. */
int robot_rig_set_up(void **state);
int robot_rig_tear_down(void **state);
#define ROBOT_TEST(test) \
    cmocka_unit_test_setup_teardown(test, robot_rig_set_up, robot_rig_tear_down)

/* Replaces the tree with one that has this body, or this whole <root>. The second fails the test if
 * it does not load. */
bool robot_rig_try(robot_rig *rig, const char *body);
void robot_rig_load(robot_rig *rig, const char *body);

/* Moves on by one period, receives, ticks and sends. */
tw_status robot_rig_tick(robot_rig *rig);
/* Ticks until the tree is no longer running, or for this long. */
tw_status robot_rig_run(robot_rig *rig, int64_t duration);
/* Lets the node go on without a tick. */
void robot_rig_idle(robot_rig *rig, int64_t duration);

void robot_rig_write(robot_rig *rig, const char *key, tw_value value);
tw_value robot_rig_read(const robot_rig *rig, const char *key);
/* The entry as a text, or "(none)"; and the last fault in words. Valid until the next of either. */
const char *robot_rig_show(const robot_rig *rig, const char *key);
const char *robot_rig_fault(const robot_rig *rig);

/* A message from its literal. The caller releases it. */
tw_message robot_rig_message(robot_rig *rig, const char *type, const char *literal);
void robot_rig_publish(robot_rig *rig, const char *topic, const char *type, tw_qos qos,
                       const char *literal);

#define assert_contains(text, part) robot_rig_expect_part(text, part, __FILE__, __LINE__)
void robot_rig_expect_part(const char *text, const char *part, const char *file, int line);

#endif
