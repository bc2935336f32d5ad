/* Poses, the transform buffer and RosLookupTransform. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "ros/session/frames.h"
#include "ros/support/robot_rig.h"
#include "support/random.h"

#define STATIC INT64_C(-1)
#define MS TW_MILLISECOND

static tw_ros_error error;
static tw_lookup found;

static void broadcast_on(robot_rig *rig, const char *topic, const char *parent, const char *child,
                         int64_t stamp, tw_pose pose) {
    tw_publisher *publisher = tw_ros_advertise(rig->ros, topic, "tf2_msgs/msg/TFMessage",
                                               (tw_qos){.latched = stamp == STATIC}, NULL);
    tw_message message = tw_message_create(tw_publisher_type(publisher));
    tw_message item = tw_message_item(tw_message_resize(message, "transforms", 1), 0);
    tw_message_set(item, "header.frame_id", tw_text(parent));
    tw_message_set(item, "child_frame_id", tw_text(child));
    tw_message_set_time(item, "header.stamp", stamp == STATIC ? TW_SECOND : stamp);
    assert_true(tw_message_set_pose(item, "transform", pose));
    assert_true(tw_publish(publisher, message));
    tw_message_release(message);
    tw_ros_receive(rig->ros, rig->now);
}

static void broadcast(robot_rig *rig, const char *parent, const char *child, int64_t stamp,
                      tw_pose pose) {
    assert_non_null(tw_ros_frames(rig->ros, NULL));
    broadcast_on(rig, stamp == STATIC ? "/tf_static" : "/tf", parent, child, stamp, pose);
}

static tw_pose ahead(double x) {
    return tw_planar_pose(x, 0, 0);
}

static bool look_up(robot_rig *rig, const char *target, const char *source, int64_t time) {
    return tw_look_up(tw_ros_frames(rig->ros, NULL), target, source, time, &found, &error);
}

static void expect_pose(tw_pose a, tw_pose b) {
    double turn = 1 - fabs(a.qx * b.qx + a.qy * b.qy + a.qz * b.qz + a.qw * b.qw);
    if (!(fabs(a.x - b.x) + fabs(a.y - b.y) + fabs(a.z - b.z) + fabs(turn) < 1e-9))
        fail_msg("(%g, %g, %g) at %g is not (%g, %g, %g) at %g", a.x, a.y, a.z, tw_pose_yaw(a), b.x,
                 b.y, b.z, tw_pose_yaw(b));
}

static void expect_found(robot_rig *rig, const char *target, const char *source, int64_t time,
                         tw_pose pose) {
    if (!look_up(rig, target, source, time))
        fail_msg("%s", error.text);
    expect_pose(found.pose, pose);
}

static void expect_refusal(robot_rig *rig, const char *target, const char *source, int64_t time,
                           const char *part) {
    assert_false(look_up(rig, target, source, time));
    assert_contains(error.text, part);
}

static void poses_compose_and_fill_messages(void **state) {
    tw_pose left = tw_planar_pose(1, 2, M_PI / 2);
    expect_pose(tw_pose_compose(left, ahead(3)), tw_planar_pose(1, 5, M_PI / 2));
    expect_pose(tw_pose_invert(left), tw_planar_pose(-2, 1, -M_PI / 2));
    tw_pose rolled = {.qx = M_SQRT1_2, .qw = M_SQRT1_2};
    expect_pose(tw_pose_compose(rolled, (tw_pose){.y = 1, .qw = 1}),
                (tw_pose){.z = 1, .qx = M_SQRT1_2, .qw = M_SQRT1_2});
    assert_true(fabs(tw_pose_yaw((tw_pose){.qz = 0.7, .qw = 0.7}) - M_PI / 2) < 1e-12);

    tw_message message = robot_rig_message(*state, "geometry_msgs/msg/PoseStamped", "{}");
    assert_true(tw_message_set_pose(message, "pose", (tw_pose){1, 2, 3, 4, 5, 6, 7}));
    assert_true(tw_message_real(message, "pose.position.z") == 3);
    assert_true(tw_message_real(message, "pose.orientation.x") == 4);
    assert_true(tw_message_pose(message, "pose").qw == 7);
    assert_false(tw_message_set_pose(message, "header", left));
    expect_pose(tw_message_pose(message, ""), TW_IDENTITY);
    tw_message_release(message);
}

static void a_turn_is_interpolated_the_short_way(void **state) {
    broadcast(*state, "odom", "base", 5 * TW_SECOND, tw_planar_pose(4, 0, -2.5));
    broadcast(*state, "/odom", "/base", TW_SECOND, tw_planar_pose(0, 0, 2.5));
    expect_found(*state, "odom", "/base", 2 * TW_SECOND,
                 tw_planar_pose(1, 0, 2.5 + (2 * M_PI - 5) / 4));
    assert_int_equal(found.stamp, 2 * TW_SECOND);
    expect_refusal(*state, "odom", "base", 5 * TW_SECOND + 1, "known from 1.000 s to 5.000 s");
    expect_refusal(*state, "base", "odom", TW_SECOND - 1, "not extrapolated");
}

static void the_latest_time_is_that_of_the_links_on_the_way(void **state) {
    robot_rig *rig = *state;
    broadcast(rig, "earth", "map", 1, ahead(100));
    broadcast(rig, "map", "odom", 2 * TW_SECOND, ahead(10));
    robot_rig_idle(rig, 300 * MS);
    broadcast(rig, "odom", "base", TW_SECOND, ahead(1));
    broadcast(rig, "odom", "base", 3 * TW_SECOND, ahead(3));
    broadcast(rig, "base", "laser", STATIC, ahead(0.5));
    broadcast(rig, "base", "wheel", STATIC, ahead(0.25));
    expect_found(rig, "map", "laser", TW_LATEST, ahead(12.5));
    assert_int_equal(found.stamp, 2 * TW_SECOND);
    assert_int_equal(found.age, 300 * MS);
    expect_found(rig, "laser", "odom", TW_LATEST, ahead(-3.5));
    assert_int_equal(found.age, 0);
    expect_found(rig, "wheel", "laser", 99 * TW_SECOND, ahead(0.25));
    assert_int_equal(found.stamp, 0);
    expect_refusal(rig, "earth", "base", TW_LATEST, "not extrapolated");
}

static void a_frame_may_change_its_parent(void **state) {
    broadcast(*state, "table", "hand", STATIC, ahead(10));
    broadcast(*state, "table", "cup", TW_SECOND, ahead(1));
    broadcast(*state, "hand", "cup", 2 * TW_SECOND, ahead(2));
    expect_found(*state, "table", "cup", 1900 * MS, ahead(1));
    expect_found(*state, "table", "cup", TW_LATEST, ahead(12));
}

static void broken_trees_are_named(void **state) {
    broadcast(*state, "map", "odom", STATIC, ahead(1));
    broadcast(*state, "base", "laser", STATIC, ahead(1));
    expect_refusal(*state, "odom", "lazer", TW_LATEST, "named the frame 'lazer'");
    expect_refusal(*state, "odom", "laser", TW_LATEST, "trees are 'map' and 'base'");
    broadcast(*state, "laser", "base", STATIC, ahead(1));
    expect_refusal(*state, "odom", "laser", TW_LATEST, "a loop through 'laser'");
    expect_refusal(*state, "base", "odom", TW_LATEST, "a loop through 'base'");
    expect_found(*state, "nowhere", "/nowhere", TW_LATEST, TW_IDENTITY);
}

static void unsound_transforms_are_dropped(void **state) {
    robot_rig *rig = *state;
    broadcast(rig, "a", "b", 1, (tw_pose){.x = 1, .qw = 1.004});
    const tw_pose unsound[] = {
        {.x = 2}, {.x = NAN, .qw = 1}, {.y = INFINITY, .qw = 1}, {.qw = NAN}};
    for (size_t i = 0; i < TW_COUNT(unsound); i++)
        broadcast(rig, "a", "b", 2, unsound[i]);
    broadcast(rig, "b", "b", 2, ahead(2));
    broadcast(rig, "", "b", 2, ahead(2));
    expect_found(rig, "a", "b", TW_LATEST, ahead(1));
    assert_contains(rig->log, "dropped a transform of 'b'");
    assert_string_equal(strchr(rig->log, '\n'), "\n");
}

static void a_clock_that_jumps_back_leaves_the_static_links(void **state) {
    robot_rig *rig = *state;
    broadcast(rig, "a", "b", STATIC, ahead(1));
    broadcast(rig, "b", "c", TW_SECOND, ahead(1));
    /* In process the clock cannot go back, so the buffer is told that it was ahead. */
    tw_ros_frames(rig->ros, NULL)->clock += TW_SECOND;
    expect_refusal(rig, "a", "c", TW_LATEST, "not connected");
    expect_found(rig, "a", "b", TW_LATEST, ahead(1));
}

static void one_wild_stamp_does_not_block_a_frame(void **state) {
    robot_rig *rig = *state;
    rig->now = 100 * TW_SECOND;
    broadcast(rig, "a", "b", 5000 * TW_SECOND, ahead(1));
    broadcast(rig, "a", "b", rig->now, ahead(2));
    broadcast(rig, "a", "b", TW_SECOND, ahead(3));
    expect_found(rig, "a", "b", TW_LATEST, ahead(2));
}

static void memory_is_bounded(void **state) {
    robot_rig *rig = *state;
    for (int64_t second = 1; second <= 15; second++)
        broadcast(rig, "root", "slow", second * TW_SECOND, ahead((double)second));
    expect_refusal(rig, "root", "slow", 1, "known from 5.000 s to 15.000 s");
    for (int64_t step = 1; step <= TW_MAX_FRAME_SAMPLES + 100; step++)
        broadcast(rig, "root", "fast", step * MS, ahead((double)step));
    expect_refusal(rig, "root", "fast", 1, "known from 0.101 s");
    expect_found(rig, "root", "fast", 4100 * MS + MS / 2, ahead(4100.5));
    char name[20];
    for (int i = 0; i < TW_MAX_FRAMES; i++) {
        (void)snprintf(name, sizeof name, "f%d", i);
        broadcast(rig, "root", name, 1, ahead(1));
    }
    expect_refusal(rig, "root", name, TW_LATEST, "more frames than the limit");
}

static double random_real(dice *d) {
    return roll(d, 2000) / 1000.0 - 0.9995;
}

static tw_pose random_pose(dice *d) {
    tw_pose pose = tw_planar_pose(random_real(d), random_real(d), 3 * random_real(d));
    double roll_angle = random_real(d);
    return tw_pose_compose(pose, (tw_pose){.qx = sin(roll_angle), .qw = cos(roll_angle)});
}

static void any_two_frames_agree_with_their_places_in_the_world(void **state) {
    enum { FRAMES = 26, STEPS = 8 };
    dice d = {7};
    tw_pose world[STEPS][FRAMES];
    char names[FRAMES][2] = {"a"};
    for (int step = 0; step < STEPS; step++)
        world[step][0] = TW_IDENTITY;
    for (uint32_t frame = 1; frame < FRAMES; frame++) {
        uint32_t parent = roll(&d, frame);
        names[frame][0] = (char)('a' + frame);
        for (uint32_t i = 0, offset = roll(&d, STEPS); i < STEPS; i++) {
            uint32_t step = (offset + 3 * i) % STEPS; /* out of order */
            tw_pose link = random_pose(&d);
            world[step][frame] = tw_pose_compose(world[step][parent], link);
            broadcast(*state, names[parent], names[frame], (step + 1) * TW_SECOND, link);
        }
    }
    for (int round = 0; round < 2000; round++) {
        uint32_t step = roll(&d, STEPS);
        uint32_t target = roll(&d, FRAMES);
        uint32_t source = roll(&d, FRAMES);
        assert_true(look_up(*state, names[target], names[source], (step + 1) * TW_SECOND));
        expect_pose(tw_pose_compose(world[step][target], found.pose), world[step][source]);
    }
}

static void a_robots_own_topics_are_reached_by_a_remap(void **state __attribute__((unused))) {
    robot_rig *rig =
        robot_rig_open((const char *[]){"-r", "__ns:=/robot", "-r", "/tf_static:=tf_static", NULL});
    broadcast_on(rig, "/robot/tf_static", "a", "b", STATIC, ahead(1));
    assert_non_null(tw_ros_frames(rig->ros, NULL));
    robot_rig_idle(rig, RIG_PERIOD);
    expect_found(rig, "a", "b", TW_LATEST, ahead(1));
    robot_rig_close(rig);
}

#define LOOKUP(more)                                                                \
    "<RosLookupTransform target_frame='map' source_frame='base' reason='{reason}' " \
    "details='{details}' " more "/>"

static void the_node_gives_a_transform_until_it_goes_silent(void **state) {
    robot_rig *rig = *state;
    robot_rig_load(rig, LOOKUP("transform='{transform}' pose='{pose}'"));
    assert_int_equal(robot_rig_run(rig, 500 * MS), TW_RUNNING);
    for (int x = 1; x <= 2; x++) {
        broadcast(rig, "map", "base", rig->now, ahead(x));
        assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    }
    tw_message pose = tw_message_in(robot_rig_read(rig, "pose"));
    tw_message transform = tw_message_in(robot_rig_read(rig, "transform"));
    expect_pose(tw_message_pose(pose, "pose"), ahead(2));
    expect_pose(tw_message_pose(transform, "transform"), ahead(2));
    assert_string_equal(tw_message_text(pose, "header.frame_id"), "map");
    assert_string_equal(tw_message_text(transform, "child_frame_id"), "base");
    assert_int_equal(tw_message_time(pose, "header.stamp"), 510 * MS);
    robot_rig_idle(rig, 900 * MS);
    assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    assert_ptr_equal(tw_message_in(robot_rig_read(rig, "pose")).data, pose.data);

    robot_rig_idle(rig, 100 * MS);
    assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    assert_string_equal(robot_rig_show(rig, "reason"), "stale");
    broadcast(rig, "map", "base", rig->now, ahead(3));
    assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    assert_string_equal(robot_rig_show(rig, "details"), "");
}

static void the_node_waits_only_at_first(void **state) {
    robot_rig *rig = *state;
    robot_rig_load(rig, LOOKUP("time='1.5' max_age_msec='0' pose='{pose}'"));
    assert_int_equal(robot_rig_run(rig, 5 * TW_SECOND), TW_FAILURE);
    assert_int_equal(rig->now, 4 * TW_SECOND);
    assert_int_equal(robot_rig_tick(rig), TW_FAILURE);
    assert_string_equal(robot_rig_show(rig, "reason"), "no_transform");
    assert_contains(robot_rig_show(rig, "details"), "'map'");
    broadcast(rig, "map", "base", TW_SECOND, ahead(1));
    broadcast(rig, "map", "base", 2 * TW_SECOND, ahead(2));
    robot_rig_idle(rig, 5 * TW_SECOND);
    assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    expect_pose(tw_message_pose(tw_message_in(robot_rig_read(rig, "pose")), "pose"), ahead(1.5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(poses_compose_and_fill_messages),
        ROBOT_TEST(a_turn_is_interpolated_the_short_way),
        ROBOT_TEST(the_latest_time_is_that_of_the_links_on_the_way),
        ROBOT_TEST(a_frame_may_change_its_parent),
        ROBOT_TEST(broken_trees_are_named),
        ROBOT_TEST(unsound_transforms_are_dropped),
        ROBOT_TEST(a_clock_that_jumps_back_leaves_the_static_links),
        ROBOT_TEST(one_wild_stamp_does_not_block_a_frame),
        ROBOT_TEST(memory_is_bounded),
        ROBOT_TEST(any_two_frames_agree_with_their_places_in_the_world),
        cmocka_unit_test(a_robots_own_topics_are_reached_by_a_remap),
        ROBOT_TEST(the_node_gives_a_transform_until_it_goes_silent),
        ROBOT_TEST(the_node_waits_only_at_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
