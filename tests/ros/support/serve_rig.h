/* A server, a rail robot and their client on one node, in a folder of their own. */
#ifndef TW_TESTS_SERVE_RIG_H
#define TW_TESTS_SERVE_RIG_H

#include "ros/support/rail_robot.h"
#include "serve/serve.h"

#define TO_POSE "navigate_to_pose"
#define THROUGH_POSES "navigate_through_poses"
#define EXECUTE "bt_execution"

#define PLAN \
    "<ComputePathToPose goal='{goal}' path='{path}' error_code_id='{compute_path_error_code}'/>"
#define FOLLOW "<FollowPath path='{path}' error_code_id='{follow_path_error_code}'/>"
#define REPLANNING(plan)                                                         \
    "<PipelineSequence><RateController hz='20'>" plan "</RateController>" FOLLOW \
    "</PipelineSequence>"

typedef struct serve_rig {
    robot_rig *node;
    rail_robot robot;
    tw_server *server;
    const char *trees;
    char folder[64];
} serve_rig;

/* The working directory is the rig's folder until the test ends. */
int serve_rig_set_up(void **state);
int serve_rig_tear_down(void **state);
#define SERVE_TEST(test) \
    cmocka_unit_test_setup_teardown(test, serve_rig_set_up, serve_rig_tear_down)

/* Makes the folders on the way. The second writes a <root> with one tree. */
void write_file(const char *path, const char *text);
void write_tree(const char *path, const char *id, const char *body);

/* A new, unconfigured server with these `ros__parameters`, the inside of a flow mapping. The
 * release chooses the navigators' interfaces; TW_NAV2_AUTO is for no nav2_msgs and no robot.
 * `trees` is a file or a folder for ExecuteTree, or NULL. */
void serve_rig_open(serve_rig *rig, tw_nav2 release, const char *parameters, const char *trees);
/* Whether it gets to that state. */
bool serve_rig_head_for(serve_rig *rig, tw_lifecycle_state state);
/* Opens and activates one whose default tree for NavigateToPose, pose.xml, has this body. */
void serve_rig_start(serve_rig *rig, tw_nav2 release, const char *body, const char *parameters);

/* Steps of RAIL_STEP. */
void serve_rig_wait(serve_rig *rig, int64_t duration);

tw_goal send_goal(serve_rig *rig, const char *action, const char *format, ...) TW_PRINTF(3, 4);
tw_goal send_pose(serve_rig *rig, double x);

void cancel_goal(serve_rig *rig, const char *action, tw_goal goal);
tw_answer answer_to(serve_rig *rig, tw_goal goal);
/* Steps until the goal has ended, and fails after a minute. */
tw_answer await_answer(serve_rig *rig, tw_goal goal);

/* Awaits the answer, and gives its result. `words` is a part of the result's message, or NULL. */
#define expect_end(rig, goal, outcome, words) \
    expect_end_at(rig, goal, outcome, words, __FILE__, __LINE__)
tw_message expect_end_at(serve_rig *rig, tw_goal goal, tw_outcome outcome, const char *words,
                         const char *file, int line);

#endif
