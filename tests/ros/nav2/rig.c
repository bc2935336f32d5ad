#include "ros/nav2/rig.h"

#include <math.h>
#include <string.h>

#include "nav2/nav2.h"
#include "nav2/poses.h"

enum { MOST_SERVERS = 8, TEXT_SIZE = 8000 };

robot_rig *nav2;
static fake_server servers[MOST_SERVERS];
static size_t server_count;

static void close_rig(void) {
    if (!nav2)
        return;
    for (size_t i = 0; i < server_count; i++)
        if (servers[i].held)
            release_reply(&servers[i]);
    robot_rig_end(nav2);
    while (server_count)
        tw_message_release(servers[--server_count].last);
    robot_rig_close(nav2);
    nav2 = NULL;
}

void use_release(tw_nav2 release) {
    /* The other releases' folders hold only the types that the tests need in another layout. */
    static const char *const folders[] = {[TW_NAV2_HUMBLE] = SOURCE_DIR "/tests/ros/nav2/humble",
                                          [TW_NAV2_JAZZY] = SOURCE_DIR "/src/sim/interfaces",
                                          [TW_NAV2_LYRICAL] = SOURCE_DIR "/tests/ros/nav2/lyrical"};
    close_rig();
    nav2 = robot_rig_open(NULL);
    nav2->load_options.nav2 = release;
    assert_true(tw_interfaces_add_folder(nav2->interfaces, folders[release], NULL));
    assert_true(tw_interfaces_add_folder(nav2->interfaces, folders[TW_NAV2_JAZZY], NULL));
    assert_true(tw_add_nav2_nodes(nav2->ros));
}

int nav2_set_up(void **state) {
    (void)state;
    use_release(TW_NAV2_JAZZY);
    return 0;
}

int nav2_tear_down(void **state) {
    (void)state;
    close_rig();
    return 0;
}

const char *straight_path(int from, int to) {
    static char text[TEXT_SIZE];
    int size = snprintf(text, sizeof text, "{header: {frame_id: map}, poses: [");
    for (int x = from; x <= to; x++)
        size += snprintf(text + size, sizeof text - (size_t)size, "{pose: {position: {x: %d}}}%s",
                         x, x < to ? ", " : "");
    snprintf(text + size, sizeof text - (size_t)size, "]}");
    return text;
}

void load(const char *body) {
    robot_rig_load(nav2, body);
}

void put(const char *key, const char *literal) {
    robot_rig_write(nav2, key, tw_text(literal));
}

tw_status tick(void) {
    return robot_rig_tick(nav2);
}

tw_status run_for(int milliseconds) {
    return robot_rig_run(nav2, milliseconds * TW_MILLISECOND);
}

tw_status run(const char *body) {
    load(body);
    return robot_rig_run(nav2, 60 * TW_SECOND);
}

void halt(void) {
    assert_true(tw_halt(nav2->instance, tw_time_at(nav2->now), TW_STOP_KEEP_POWER));
    robot_rig_idle(nav2, 5 * RIG_PERIOD);
}

const char *shown(const char *key) {
    return robot_rig_show(nav2, key);
}

tw_message entry(const char *key) {
    return tw_message_in(robot_rig_read(nav2, key));
}

static char written[TEXT_SIZE];

const char *part(tw_message message, const char *path) {
    tw_message found = tw_message_at(message, path);
    if (!found.type)
        return "(none)";
    if (tw_message_value_type(found.type) == TW_TEXT)
        return tw_message_text(found, "");
    if (tw_message_value_type(found.type) == TW_REAL)
        snprintf(written, sizeof written, "%.4g", tw_message_real(found, ""));
    else
        tw_message_format(found, written, sizeof written);
    return written;
}

const char *xs(tw_message poses) {
    tw_poses view = tw_poses_in(poses);
    size_t size = 0;
    *written = '\0';
    for (size_t i = 0; i < view.count; i++)
        size += (size_t)snprintf(written + size, sizeof written - size, "%s%g", i ? " " : "",
                                 tw_pose_at(&view, i).x);
    return poses.type ? written : "(none)";
}

void publish(const char *topic, const char *type, const char *literal) {
    robot_rig_publish(nav2, topic, type, (tw_qos){0}, literal);
}

/* Each call has a later stamp than the last. */
void place_frame(const char *parent, const char *child, double x, double y, double yaw) {
    char text[400];
    robot_rig_idle(nav2, RIG_PERIOD);
    snprintf(text, sizeof text,
             "{transforms: [{header: {stamp: %.2f, frame_id: %s}, child_frame_id: %s, transform: "
             "{translation: {x: %f, y: %f}, rotation: {z: %.17f, w: %.17f}}}]}",
             (double)nav2->now / (double)TW_SECOND, parent, child, x, y, sin(yaw / 2),
             cos(yaw / 2));
    publish("/tf", "tf2_msgs/msg/TFMessage", text);
}

void place_robot(double x, double y) {
    place_frame("map", "base_link", x, y, 0);
}

void publish_odometry(double forward, double turn) {
    char text[200];
    snprintf(text, sizeof text,
             "{header: {stamp: %.2f}, twist: {twist: {linear: {x: %f}, angular: {z: %f}}}}",
             (double)nav2->now / (double)TW_SECOND, forward, turn);
    publish("odom", "nav_msgs/msg/Odometry", text);
}

static void fill(tw_message message, const char *literal) {
    tw_ros_error error;
    if (!tw_message_parse(message, literal, &error))
        fail_msg("%s", error.text);
}

static void remember(fake_server *server, tw_message message) {
    tw_message_release(server->last);
    server->last = tw_message_clone(message);
    server->count++;
}

static void finish(fake_server *server, tw_outcome outcome) {
    tw_served_goal *goal = server->goal;
    server->goal = NULL;
    tw_finish_goal(goal, outcome);
}

static bool accept_goal(void *context, tw_served_goal *goal) {
    fake_server *server = context;
    remember(server, tw_served_message(goal));
    if (server->rejects)
        return false;
    if (server->goal)
        finish(server, TW_ABORTED);
    server->goal = goal;
    return true;
}

static bool cancel_goal(void *context, tw_served_goal *goal) {
    fake_server *server = context;
    assert_ptr_equal(goal, server->goal);
    server->cancels++;
    finish(server, TW_CANCELED);
    return true;
}

static fake_server *add_server(const char *folder, const char *type) {
    assert_true(server_count < MOST_SERVERS);
    snprintf(written, sizeof written, "%s%s", strchr(type, '/') ? "" : folder, type);
    servers[server_count] = (fake_server){0};
    return &servers[server_count++];
}

fake_server *serve_action(const char *name, const char *type) {
    fake_server *server = add_server("nav2_msgs/action/", type);
    tw_ros_error error;
    if (!tw_ros_serve_action(nav2->ros, name, written,
                             &(tw_action_handlers){accept_goal, cancel_goal, server}, &error))
        fail_msg("%s", error.text);
    return server;
}

void release_reply(fake_server *server) {
    fill(tw_request_response(server->held), server->response);
    tw_reply(server->held);
    server->held = NULL;
}

static void receive_request(void *context, tw_request *request) {
    fake_server *server = context;
    remember(server, tw_request_message(request));
    assert_null(server->held);
    server->held = request;
    if (!server->holds)
        release_reply(server);
}

fake_server *serve(const char *name, const char *type, const char *response) {
    fake_server *server = add_server("nav2_msgs/srv/", type);
    tw_ros_error error;
    server->response = response;
    if (!tw_ros_serve_slowly(nav2->ros, name, written, receive_request, server, &error))
        fail_msg("%s", error.text);
    return server;
}

void send_feedback(fake_server *server, const char *literal) {
    fill(tw_served_feedback(server->goal), literal);
    tw_send_feedback(server->goal);
}

void await_goal(fake_server *server) {
    for (int ticks = 0; !server->goal; ticks++)
        if (tick() != TW_RUNNING || ticks == 1000)
            fail_msg("no goal came: %s\n%s", robot_rig_fault(nav2), nav2->log);
}

tw_status end_goal(fake_server *server, tw_outcome outcome, const char *result) {
    await_goal(server);
    fill(tw_served_result(server->goal), result);
    finish(server, outcome);
    return run_for(100);
}
