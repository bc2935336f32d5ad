/* A rig with Nav2's nodes, and servers and a robot that do as the test says. */
#ifndef TW_TESTS_NAV2_RIG_H
#define TW_TESTS_NAV2_RIG_H

#include "ros/support/robot_rig.h"

/* The rig of the test that is running. */
extern robot_rig *nav2;

/* Replaces the rig with one for this release. */
void use_release(tw_nav2 release);

/* It starts with Jazzy. */
int nav2_set_up(void **state);
int nav2_tear_down(void **state);
#define NAV2_TEST(test) cmocka_unit_test_setup_teardown(test, nav2_set_up, nav2_tear_down)

/* Literals. */

#define AT(x, y) "{header: {frame_id: map}, pose: {position: {x: " #x ", y: " #y "}}}"
/* A path in `map` along x, with a pose at each metre. Valid until the next call. */
const char *straight_path(int from, int to);

/* The tree. */

void load(const char *body);
void put(const char *key, const char *literal);
tw_status tick(void);
/* Ticks for up to that many milliseconds. */
tw_status run_for(int milliseconds);
/* Loads a tree and runs it to its end, which must come within a minute. */
tw_status run(const char *body);
void halt(void);

const char *shown(const char *key);
tw_message entry(const char *key);
/* A part of a message, as text; and each pose's x, as "0 1 2". Valid until the next of either. */
const char *part(tw_message message, const char *path);
const char *xs(tw_message poses);

/* The robot. */

void place_frame(const char *parent, const char *child, double x, double y, double yaw);
void place_robot(double x, double y);
void publish_odometry(double forward, double turn);
void publish(const char *topic, const char *type, const char *literal);

/* Servers. */

typedef struct fake_server {
    tw_message last; /* goal or request */
    int count;
    int cancels;
    bool rejects;
    tw_served_goal *goal; /* that is running; a new one aborts it */
    const char *response;
    bool holds; /* the request, until release_reply */
    tw_request *held;
} fake_server;

/* `type` is a name in nav2_msgs, unless it has a slash. */
fake_server *serve_action(const char *name, const char *type);
fake_server *serve(const char *name, const char *type, const char *response);
void release_reply(fake_server *server);
void send_feedback(fake_server *server, const char *literal);
/* Ticks until the server has a goal. */
void await_goal(fake_server *server);
/* The same, then ends the goal and gives the tree's answer within the next 100 ms. */
tw_status end_goal(fake_server *server, tw_outcome outcome, const char *result);

#endif
