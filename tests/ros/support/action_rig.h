/* A rig with the puppet as its server, for the suites that test the action client. */
#ifndef TW_TESTS_ACTION_RIG_H
#define TW_TESTS_ACTION_RIG_H

#include "ros/support/puppet.h"
#include "ros/support/robot_rig.h"

#define GOAL(name, ports)                                  \
    "<RosAction type='" PUPPET_TYPE "' action_name='" name \
    "' reason='{why}' details='{how}' " ports "/>"
#define MOVE(ports) GOAL("move", ports)
#define ENDLESS "goal.manner='3' "
#define MS(count) ((count)*TW_MILLISECOND)

static robot_rig *rig;
static puppet *server;

static inline int set_up_alone(void **state) {
    (void)state;
    rig = robot_rig_open(NULL);
    return !tw_interfaces_add_folder(rig->interfaces, PUPPET_INTERFACES, NULL);
}

static inline int set_up(void **state) {
    int failed = set_up_alone(state);
    server = puppet_open(rig->ros, RIG_PERIOD);
    return failed;
}

static inline int tear_down(void **state) {
    (void)state;
    robot_rig_close(rig);
    return 0;
}

static inline void start(const char *body) {
    robot_rig_load(rig, body);
    assert_int_equal(robot_rig_run(rig, MS(50)), TW_RUNNING);
}

static inline void halt(void) {
    assert_true(tw_halt(rig->instance, tw_time_at(rig->now), TW_STOP_KEEP_POWER));
}

static inline void change_goal(const char *body, const char *first, const char *second) {
    robot_rig_load(rig, body);
    robot_rig_write(rig, "goal", tw_text(first));
    assert_int_equal(robot_rig_run(rig, MS(50)), TW_RUNNING);
    robot_rig_write(rig, "goal", tw_text(second));
}

#define assert_entry(key, text) assert_string_equal(robot_rig_show(rig, key), text)
#define assert_story(text) assert_string_equal(server->story, text)

#define SERVED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)
#define ALONE(test) cmocka_unit_test_setup_teardown(test, set_up_alone, tear_down)

#endif
