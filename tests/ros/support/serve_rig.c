#include "ros/support/serve_rig.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nav2/nav2.h"

#define FEEDBACK                                                                            \
    "geometry_msgs/PoseStamped current_pose\nbuiltin_interfaces/Duration navigation_time\n" \
    "builtin_interfaces/Duration estimated_time_remaining\nint16 number_of_recoveries\n"    \
    "float32 distance_remaining\n"
#define LYRICAL_RESULT(hundred)                                                          \
    "uint16 NONE=0\nuint16 GOAL_REJECTED=1\nuint16 UNKNOWN=" hundred "00\n"              \
    "uint16 FAILED_TO_LOAD_BEHAVIOR_TREE=" hundred "01\nuint16 TF_ERROR=" hundred "02\n" \
    "uint16 error_code\nstring error_msg\n"
#define TRACKING "float32 position_tracking_error\nfloat32 heading_tracking_error\n"

/* Where a release differs from the simulator's interfaces, which are Jazzy's. */
static const struct {
    tw_nav2 release;
    const char *file;
    const char *text;
} differences[] = {
    {TW_NAV2_HUMBLE, "nav2_msgs/action/NavigateToPose.action",
     "geometry_msgs/PoseStamped pose\nstring behavior_tree\n---\nstd_msgs/Empty "
     "result\n---\n" FEEDBACK},
    {TW_NAV2_LYRICAL, "nav2_msgs/action/NavigateToPose.action",
     "geometry_msgs/PoseStamped pose\nstring behavior_tree\n---\n" LYRICAL_RESULT(
         "90") "---\n" FEEDBACK TRACKING},
    {TW_NAV2_LYRICAL, "nav2_msgs/action/NavigateThroughPoses.action",
     "nav_msgs/Goals poses\nstring behavior_tree\n---\n" LYRICAL_RESULT(
         "91") "WaypointStatus[] waypoint_statuses\n---\n" FEEDBACK TRACKING
               "int16 number_of_poses_remaining\nWaypointStatus[] waypoint_statuses\n"},
    {TW_NAV2_LYRICAL, "nav2_msgs/msg/WaypointStatus.msg",
     "uint8 PENDING=0\nuint8 COMPLETED=1\nuint8 SKIPPED=2\nuint8 FAILED=3\nuint8 waypoint_status\n"
     "uint32 waypoint_index\ngeometry_msgs/PoseStamped waypoint_pose\nuint16 error_code\n"
     "string error_msg\n"},
    {TW_NAV2_LYRICAL, "nav2_msgs/msg/TrackingFeedback.msg", TRACKING},
    {TW_NAV2_LYRICAL, "nav_msgs/msg/Goals.msg",
     "std_msgs/Header header\ngeometry_msgs/PoseStamped[] goals\n"},
};

int serve_rig_set_up(void **state) {
    serve_rig *rig = *state = calloc(1, sizeof *rig);
    if (!rig)
        return -1;
    strcpy(rig->folder, "/tmp/tickwood-serve-XXXXXX");
    return mkdtemp(rig->folder) ? chdir(rig->folder) : -1;
}

static void close_server(serve_rig *rig) {
    if (!rig->node)
        return;
    assert_true(serve_rig_head_for(rig, TW_FINALIZED));
    robot_rig_close(rig->node);
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int serve_rig_tear_down(void **state) {
    serve_rig *rig = *state;
    close_server(rig);
    int failed = chdir("/") || nftw(rig->folder, remove_file, 8, FTW_DEPTH | FTW_PHYS);
    free(rig);
    return failed;
}

void write_file(const char *path, const char *text) {
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/')); mkdir(folder, 0700))
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void write_tree(const char *path, const char *id, const char *body) {
    char xml[4000];
    snprintf(xml, sizeof xml,
             "<root BTCPP_format='4'><BehaviorTree ID='%s'>\n%s\n</BehaviorTree></root>", id, body);
    write_file(path, xml);
}

static void add_nav2(serve_rig *rig, tw_nav2 release) {
    char path[256];
    mkdir(tw_nav2_name(release), 0700);
    for (size_t i = 0; i < TW_COUNT(differences); i++) {
        snprintf(path, sizeof path, "%s/%s", tw_nav2_name(release), differences[i].file);
        if (differences[i].release == release)
            write_file(path, differences[i].text);
    }
    tw_interfaces *interfaces = rig->node->interfaces;
    assert_true(release == TW_NAV2_JAZZY ||
                tw_interfaces_add_folder(interfaces, tw_nav2_name(release), NULL));
    assert_true(tw_interfaces_add_folder(interfaces, SOURCE_DIR "/src/sim/interfaces", NULL));
    assert_true(tw_add_nav2_nodes(rig->node->ros));
    assert_true(tw_add_standard_ros_nodes(rig->node->ros));
    rail_robot_open(&rig->robot, rig->node);
}

void serve_rig_open(serve_rig *rig, tw_nav2 release, const char *parameters, const char *trees) {
    close_server(rig);
    char yaml[2000];
    snprintf(yaml, sizeof yaml, "/**: {ros__parameters: {use_sim_time: false, %s}}", parameters);
    write_file("params.yaml", yaml);
    rig->node = robot_rig_open((const char *const[]){"--params-file", "params.yaml", NULL});
    if (release)
        add_nav2(rig, release);
    rig->trees = trees;
    tw_server_options options = {.registry = rig->node->registry,
                                 .load = rig->node->load_options,
                                 .trees = &rig->trees,
                                 .tree_count = trees != NULL};
    tw_ros_error error;
    if (!(rig->server = tw_server_open(rig->node->ros, &options, &error)))
        fail_msg("%s", error.text);
}

void serve_rig_wait(serve_rig *rig, int64_t duration) {
    for (int64_t end = rig->node->now + duration; rig->node->now < end;)
        tw_server_step(rig->server, rig->node->now += RAIL_STEP);
}

bool serve_rig_head_for(serve_rig *rig, tw_lifecycle_state state) {
    tw_managed *lifecycle = tw_server_lifecycle(rig->server);
    tw_head_for_state(lifecycle, state);
    for (int i = 0; i < 60000 && tw_managed_state(lifecycle) >= TW_CONFIGURING; i++)
        serve_rig_wait(rig, RAIL_STEP);
    return tw_managed_state(lifecycle) == state;
}

void serve_rig_start(serve_rig *rig, tw_nav2 release, const char *body, const char *parameters) {
    char all[1000];
    snprintf(all, sizeof all, "default_nav_to_pose_bt_xml: pose.xml, %s", parameters);
    write_tree("pose.xml", "Main", body);
    serve_rig_open(rig, release, all, NULL);
    if (!serve_rig_head_for(rig, TW_ACTIVE))
        fail_msg("%s", rig->node->log);
    serve_rig_wait(rig, 2 * RIG_PERIOD);
}

static tw_action_client *client_of(serve_rig *rig, const char *action) {
    const char *type = !strcmp(action, TO_POSE) ? "nav2_msgs/action/NavigateToPose"
                       : !strcmp(action, THROUGH_POSES)
                           ? "nav2_msgs/action/NavigateThroughPoses"
                           : "btcpp_ros2_interfaces/action/ExecuteTree";
    tw_ros_error error;
    tw_action_client *client = tw_ros_action_client(rig->node->ros, action, type, &error);
    if (!client || !tw_hear_feedback(client, &error))
        fail_msg("%s", error.text);
    return client;
}

tw_goal send_goal(serve_rig *rig, const char *action, const char *format, ...) {
    char literal[2000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(literal, sizeof literal, format, arguments);
    va_end(arguments);
    tw_action_client *client = client_of(rig, action);
    tw_message message =
        robot_rig_message(rig->node, tw_message_type_name(tw_goal_type(client)), literal);
    tw_goal goal;
    assert_true(tw_goal_start(NULL, client, &goal, message, &(tw_goal_options){.urgent = true}));
    tw_message_release(message);
    tw_ros_send(rig->node->ros);
    return goal;
}

tw_goal send_pose(serve_rig *rig, double x) {
    return send_goal(rig, TO_POSE, "{pose: {header: {frame_id: map}, pose: {position: {x: %g}}}}",
                     x);
}

/* Through the service: the server shares the node, and would wait for a goal that it cancels. */
void cancel_goal(serve_rig *rig, const char *action, tw_goal goal) {
    static const uint32_t first_attempt = 1;
    tw_client *client = tw_cancel_client(client_of(rig, action));
    tw_message request = tw_message_create(tw_request_type(client));
    void *id = tw_message_items(tw_message_at(request, "goal_info.goal_id.uuid"));
    memcpy(mempcpy(id, goal.stem, sizeof goal.stem), &first_attempt, sizeof first_attempt);
    assert_true(tw_call_start(client, request, (tw_patience){0}));
    tw_message_release(request);
    tw_ros_send(rig->node->ros);
}

tw_answer answer_to(serve_rig *rig, tw_goal goal) {
    return tw_goal_answer(rig->node->ros, &goal);
}

tw_answer await_answer(serve_rig *rig, tw_goal goal) {
    for (int i = 0; answer_to(rig, goal).outcome == TW_PENDING; i++) {
        if (i == 60000)
            fail_msg("the goal did not end:\n%s", rig->node->log);
        serve_rig_wait(rig, RAIL_STEP);
    }
    return answer_to(rig, goal);
}

tw_message expect_end_at(serve_rig *rig, tw_goal goal, tw_outcome outcome, const char *words,
                         const char *file, int line) {
    tw_answer answer = await_answer(rig, goal);
    if (answer.outcome != outcome) {
        print_error("%s, not %s:\n%s", tw_outcome_name(answer.outcome), tw_outcome_name(outcome),
                    rig->node->log);
        _fail(file, line);
    }
    const char *text = tw_message_text(answer.message, "error_msg");
    if (words)
        robot_rig_expect_part(*text ? text : tw_message_text(answer.message, "return_message"),
                              words, file, line);
    return answer.message;
}
