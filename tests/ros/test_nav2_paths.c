/* Nav2's nodes for paths and lists of goals. */
#include <math.h>

#include "nav2/poses.h"
#include "ros/nav2/rig.h"

static void a_truncated_path_ends_facing_the_goal(void **state) {
    (void)state;
    load("<TruncatePath input_path='{path}' output_path='{cut}' distance='{distance}'/>");
    put("distance", "1.5");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("cut")), "");
    put("path", "{poses: [" AT(0, 0) ", " AT(1, 0) ", " AT(2, 0) ", " AT(2, 1) ", " AT(2, 2) "]}");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("cut")), "0 1 2");
    assert_true(fabs(tw_pose_yaw(tw_message_pose(entry("cut"), "poses[-1].pose")) - M_PI / 2) <
                1e-9);
    assert_string_equal(part(entry("path"), "poses[2].pose.orientation.w"), "1");
    put("distance", "99");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("cut")), "0 1");
    put("path", "{poses: [{pose: {orientation: {z: 1, w: 0}}}]}");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(part(entry("cut"), "poses[0].pose.orientation.z"), "1");
}

static void a_local_path_is_the_stretch_around_the_robot(void **state) {
    (void)state;
    for (tw_nav2 release = TW_NAV2_HUMBLE; release <= TW_NAV2_LYRICAL; release++) {
        use_release(release);
        load("<TruncatePathLocal input_path='{path}' output_path='{cut}' "
             "distance_forward='{ahead}' distance_backward='1.5'/>");
        put("ahead", "2");
        assert_int_equal(tick(), TW_FAILURE);
        put("path", straight_path(0, 9));
        place_robot(5.2, 1);
        assert_int_equal(tick(), TW_SUCCESS);
        assert_string_equal(xs(entry("cut")), "4 5 6 7");
        assert_string_equal(part(entry("cut"), "header.frame_id"), "map");
        put("ahead", "-1");
        assert_int_equal(tick(), TW_SUCCESS);
        assert_string_equal(xs(entry("cut")), release == TW_NAV2_LYRICAL ? "4 5 6 7 8 9" : "4 5");
    }
}

#define ONE_POSE \
    "input_path='{path}' output_path='{cut}' distance_forward='0' distance_backward='0'"

static void a_limited_search_moves_on_from_the_last_pose_until_the_path_changes(void **state) {
    (void)state;
    load("<TruncatePathLocal " ONE_POSE " max_robot_pose_search_dist='3' pose='" AT(9, 0) "'/>");
    put("path", straight_path(0, 9));
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("cut")), "3");
    put("path", straight_path(0, 9));
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("cut")), "6");
    put("path", straight_path(1, 9));
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("cut")), "4");
}

static void the_heading_can_tell_two_stretches_apart(void **state) {
    (void)state;
    load("<TruncatePathLocal " ONE_POSE " angular_distance_weight='1'/>");
    put("path", "{poses: [" AT(0, 0) ", {pose: {position: {x: 1}, orientation: {z: 1, w: 0}}}]}");
    place_frame("map", "base_link", 0, 0, M_PI);
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("cut")), "1");
}

static void a_goal_is_nearby_by_the_length_that_is_left(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    load("<IsGoalNearby path='{path}' proximity_threshold='2'/>");
    assert_int_equal(tick(), TW_FAILURE);
    put("path", straight_path(0, 9));
    place_robot(7, 0);
    assert_int_equal(tick(), TW_FAILURE);
    place_robot(7.6, 0);
    assert_int_equal(tick(), TW_SUCCESS);

    load("<IsGoalNearby path='{path}' max_robot_pose_search_dist='1.5'/>");
    put("path", "{poses: [" AT(7, 1) ", " AT(7, 2) ", " AT(8, 2) ", " AT(7.6, 0) "]}");
    assert_int_equal(tick(), TW_FAILURE);
}

static void paths_are_joined_under_the_first_header_that_is_set(void **state) {
    (void)state;
    load("<ConcatenatePaths input_path1='{a}' input_path2='{b}' output_path='{b}'/>");
    assert_int_equal(tick(), TW_FAILURE);
    put("b", straight_path(5, 6));
    assert_int_equal(tick(), TW_SUCCESS);
    put("a", "{poses: [" AT(1, 0) "]}");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("b")), "1 5 6");
    assert_string_equal(part(entry("b"), "header.frame_id"), "map");
    put("a", "{header: {frame_id: odom}}");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(part(entry("b"), "header.frame_id"), "odom");
}

static void a_pose_is_picked_from_either_end(void **state) {
    (void)state;
    load("<GetPoseFromPath path='{path}' index='{index}' pose='{pose}'/>");
    put("path", straight_path(0, 2));
    for (int index = -4; index <= 3; index++) {
        robot_rig_write(nav2, "index", tw_int(index));
        bool exists = index >= -3 && index < 3;
        assert_int_equal(tick(), exists ? TW_SUCCESS : TW_FAILURE);
        if (exists)
            assert_int_equal((int)tw_message_real(entry("pose"), "pose.position.x"),
                             (index + 3) % 3);
    }
    assert_string_equal(part(entry("pose"), "header.frame_id"), "map");
    assert_string_equal(part(entry("path"), "poses[2].header.frame_id"), "");
}

static tw_status with_path(int from, int to) {
    put("path", straight_path(from, to));
    return tick();
}

static void only_a_detour_near_the_goal_runs_the_child(void **state) {
    (void)state;
    load("<PathLongerOnApproach path='{path}'><Sleep msec='100'/></PathLongerOnApproach>");
    assert_int_equal(tick(), TW_SUCCESS);
    assert_int_equal(with_path(6, 9), TW_SUCCESS);
    assert_int_equal(with_path(0, 9), TW_SUCCESS);
    assert_int_equal(with_path(7, 9), TW_SUCCESS);
    assert_int_equal(with_path(5, 9), TW_SUCCESS);
    assert_int_equal(with_path(7, 9), TW_SUCCESS);
    assert_int_equal(with_path(0, 8), TW_SUCCESS);
    assert_int_equal(with_path(7, 8), TW_SUCCESS);
    assert_int_equal(with_path(0, 8), TW_RUNNING);
    assert_int_equal(with_path(7, 8), TW_SUCCESS);
    assert_int_equal(with_path(0, 8), TW_RUNNING);
    assert_int_equal(run_for(90), TW_RUNNING);
    assert_int_equal(tick(), TW_SUCCESS);
    assert_int_equal(tick(), TW_SUCCESS);
}

#define GOAL_LIST "[" AT(0, 0) ", " AT(1, 0) ", " AT(5, 0) ", " AT(1, 0) "]"

static void passed_goals_are_removed_but_never_the_last(void **state) {
    (void)state;
    for (tw_nav2 release = TW_NAV2_HUMBLE; release <= TW_NAV2_LYRICAL; release++) {
        use_release(release);
        load("<RemovePassedGoals input_goals='{goals}' output_goals='{goals}' radius='{radius}'/>");
        assert_int_equal(tick(), TW_SUCCESS);
        put("goals", release == TW_NAV2_LYRICAL ? "{goals: " GOAL_LIST "}" : GOAL_LIST);
        put("radius", "0.5");
        place_robot(1, 0);
        assert_int_equal(tick(), TW_SUCCESS);
        assert_string_equal(xs(entry("goals")), "0 1 5 1");
        place_robot(0.5, 0);
        assert_int_equal(tick(), TW_SUCCESS);
        assert_string_equal(xs(entry("goals")), "5 1");
        put("radius", "99");
        assert_int_equal(tick(), TW_SUCCESS);
        assert_string_equal(xs(entry("goals")), "1");
    }
}

static void a_passed_goal_completes_its_first_pending_status(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    load("<RemovePassedGoals input_goals='{goals: [" AT(1, 0) ", " AT(
        2, 0) "]}' output_goals='{left}' "
              "input_waypoint_statuses='{statuses}' output_waypoint_statuses='{statuses}'/>");
    put("statuses", "[{waypoint_status: 2, waypoint_pose: " AT(1, 0) "}, {waypoint_pose: " AT(
                        1, 0) "}, {waypoint_pose: " AT(2, 0) "}]");
    place_robot(1, 0);
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(part(entry("statuses"), "[0].waypoint_status"), "2");
    assert_string_equal(part(entry("statuses"), "[1].waypoint_status"), "1");
    assert_string_equal(part(entry("statuses"), "[2].waypoint_status"), "0");
    assert_int_equal(tick(), TW_FAILURE);
}

static void goals_are_appended_and_taken_a_few_at_a_time(void **state) {
    (void)state;
    use_release(TW_NAV2_LYRICAL);
    assert_int_equal(run("<GetNextFewGoals input_goals='{goals}' num_goals='2'/>"), TW_FAILURE);
    load("<Sequence><AppendGoalPoseToGoals input_goals='{goals}' output_goals='{goals}' "
         "goal_pose='{goal}'/>"
         "<GetNextFewGoals input_goals='{goals}' output_goals='{few}' num_goals='2'/></Sequence>");
    assert_int_equal(tick(), TW_ERROR);
    put("goal", AT(1, 0));
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("few")), "1");
    put("goal", AT(2, 0));
    assert_int_equal(tick(), TW_SUCCESS);
    assert_int_equal(tick(), TW_SUCCESS);
    assert_string_equal(xs(entry("goals")), "1 2 2");
    assert_string_equal(xs(entry("few")), "1 2");
}

static double random_below(uint32_t *seed, double limit) {
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 8) / 0x1p24 * limit;
}

static void walks_and_searches_agree_with_lengths_on_random_paths(void **state) {
    (void)state;
    uint32_t seed = 1;
    for (size_t round = 0; round < 200; round++) {
        tw_message made = robot_rig_message(nav2, "nav_msgs/msg/Path", "{}");
        tw_message items = tw_message_resize(made, "poses", 1 + round % 20);
        tw_poses path = tw_poses_in(made);
        for (size_t i = 0; i < path.count; i++) {
            double x = random_below(&seed, 3);
            tw_message_set_pose(tw_message_item(items, i), "pose",
                                tw_planar_pose(x, random_below(&seed, 3), 0));
        }
        size_t from = (size_t)random_below(&seed, (double)path.count);
        double reach = random_below(&seed, 10);
        size_t ahead = tw_walk_path(&path, from, path.count - 1, reach);
        size_t behind = tw_walk_path(&path, from, 0, reach);
        double left = tw_path_length(&path, from);
        assert_true(left - tw_path_length(&path, ahead) <= reach);
        assert_true(ahead + 1 == path.count || left - tw_path_length(&path, ahead + 1) > reach);
        assert_true(tw_path_length(&path, behind) - left <= reach);
        assert_true(behind == 0 || tw_path_length(&path, behind - 1) - left > reach);
        assert_int_equal(tw_nearest_pose(&path, 0, path.count, tw_pose_at(&path, from), 0), from);
        tw_message_release(made);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAV2_TEST(a_truncated_path_ends_facing_the_goal),
        NAV2_TEST(a_local_path_is_the_stretch_around_the_robot),
        NAV2_TEST(a_limited_search_moves_on_from_the_last_pose_until_the_path_changes),
        NAV2_TEST(the_heading_can_tell_two_stretches_apart),
        NAV2_TEST(a_goal_is_nearby_by_the_length_that_is_left),
        NAV2_TEST(paths_are_joined_under_the_first_header_that_is_set),
        NAV2_TEST(a_pose_is_picked_from_either_end),
        NAV2_TEST(only_a_detour_near_the_goal_runs_the_child),
        NAV2_TEST(passed_goals_are_removed_but_never_the_last),
        NAV2_TEST(a_passed_goal_completes_its_first_pending_status),
        NAV2_TEST(goals_are_appended_and_taken_a_few_at_a_time),
        NAV2_TEST(walks_and_searches_agree_with_lengths_on_random_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
