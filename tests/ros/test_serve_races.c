/* Goals, cancels and changes of state that meet a tree at every moment of its run. */
#include <malloc.h>
#include <math.h>

#include "ros/support/serve_rig.h"
#include "support/random.h"

#define MS TW_MILLISECOND
#define AT(x) "{header: {frame_id: map}, pose: {position: {x: " #x "}}}"

/* Ways for a new goal to reach the controller: late, never, and through other entries. */
static const char *const trees[] = {
    REPLANNING(PLAN),
    "<Sequence>" PLAN FOLLOW "</Sequence>",
    "<Sequence>" PLAN FOLLOW "<Sleep msec='15'/></Sequence>",
    "<PipelineSequence><GoalUpdatedController>" PLAN "</GoalUpdatedController>" FOLLOW
    "</PipelineSequence>",
    REPLANNING("<Sequence><ComputePathToPose goal='{goal}' path='{raw}'/><Sleep msec='12'/>"
               "<TruncatePath input_path='{raw}' output_path='{path}' distance='0'/></Sequence>"),
    REPLANNING("<Sequence><Script code='copy := goal'/>"
               "<ComputePathToPose goal='{copy}' path='{path}'/></Sequence>"),
    REPLANNING("<RecoveryNode>" PLAN "<Sleep msec='30'/></RecoveryNode>"),
};

/* The robot starts at 0, and the first goal takes it about 80 ms. */
static tw_goal start_first_goal(serve_rig *rig, int64_t offset) {
    rig->robot.x = 0;
    *rig->node->log = '\0';
    tw_goal goal = send_pose(rig, 0.7);
    serve_rig_wait(rig, offset);
    return goal;
}

static void expect_arrival(serve_rig *rig, tw_goal goal, double x, int64_t offset) {
    expect_end(rig, goal, TW_SUCCEEDED, NULL);
    if (fabs(rig->robot.x - x) > 1e-6 || rig->robot.following)
        fail_msg("after %d ms: succeeded at %g, not %g:\n%s", (int)(offset / MS), rig->robot.x, x,
                 rig->node->log);
    tw_goal_drop(rig->node->ros, &goal);
}

static void a_goal_that_preempts_is_driven_to(void **state) {
    serve_rig *rig = *state;
    for (size_t tree = 0; tree < TW_COUNT(trees); tree++) {
        serve_rig_start(rig, TW_NAV2_JAZZY, trees[tree], "");
        bool seen[TW_ABORTED + 1] = {false};
        for (int64_t offset = 0; offset < 125 * MS; offset += MS) {
            tw_goal first = start_first_goal(rig, offset);
            expect_arrival(rig, send_pose(rig, 0.2), 0.2, offset);
            tw_outcome outcome = answer_to(rig, first).outcome;
            assert_in_range(outcome, TW_SUCCEEDED, TW_ABORTED);
            seen[outcome] = true;
            tw_goal_drop(rig->node->ros, &first);
        }
        /* So the offsets cover the old goal's end. */
        assert_true(seen[TW_SUCCEEDED] && seen[TW_ABORTED]);
    }
}

static void a_goal_that_cannot_be_planned_never_succeeds(void **state) {
    serve_rig *rig = *state;
    for (size_t tree = 0; tree < TW_COUNT(trees); tree++) {
        serve_rig_start(rig, TW_NAV2_JAZZY, trees[tree], "");
        for (int64_t offset = 0; offset < 100 * MS; offset += MS) {
            start_first_goal(rig, offset);
            expect_end(rig, send_pose(rig, -1), TW_ABORTED, "FAILURE");
            assert_null(rig->robot.following);
        }
    }
}

static void the_old_goals_failure_is_not_the_new_ones(void **state) {
    serve_rig *rig = *state;
    for (size_t tree = 0; tree < TW_COUNT(trees); tree++) {
        serve_rig_start(rig, TW_NAV2_JAZZY, trees[tree], "");
        for (int64_t offset = 0; offset < 50 * MS; offset += MS) {
            rig->robot.x = 0;
            send_pose(rig, -1);
            serve_rig_wait(rig, offset);
            expect_arrival(rig, send_pose(rig, 0.1), 0.1, offset);
        }
    }
}

static void a_preemption_in_good_time_neither_stops_the_robot_nor_repeats_the_tree(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY,
                    "<Sequence><Script code='number_recoveries := 2'/>" REPLANNING(
                        PLAN) "<Sleep msec='1000'/></Sequence>",
                    "");
    for (int x = 5; x <= 6; x++) {
        rig->robot.x = 0;
        tw_goal first = send_pose(rig, 5);
        serve_rig_wait(rig, 200 * MS);
        int64_t sent_at = rig->node->now;
        tw_goal second = send_pose(rig, x);
        expect_end(rig, first, TW_ABORTED, "pre-empted");
        while (rig->robot.x < x - 0.1) {
            assert_non_null(rig->robot.following);
            serve_rig_wait(rig, MS);
        }
        tw_message feedback = answer_to(rig, second).feedback;
        assert_int_equal(tw_message_int(feedback, "number_of_recoveries"), 0);
        assert_true(tw_message_time(feedback, "navigation_time") < rig->node->now - sent_at);
        expect_arrival(rig, second, x, 0);
        assert_in_range(rig->node->now - sent_at, 1000 * MS, 1500 * MS);
    }
}

static void poses_that_were_passed_are_not_driven_to_again(void **state) {
    serve_rig *rig = *state;
    /* The first plan is made only once, so the tree's result cannot be shown to be the new goal's.
     */
    write_tree(
        "poses.xml", "Main",
        "<Sequence><ComputePathThroughPoses goals='{goals}' path='{first}'/>" REPLANNING(
            "<Sequence><RemovePassedGoals input_goals='{goals}' output_goals='{goals}'/>"
            "<ComputePathThroughPoses goals='{goals}' path='{path}'/></Sequence>") "</Sequence>");
    serve_rig_start(rig, TW_NAV2_JAZZY, PLAN, "default_nav_through_poses_bt_xml: poses.xml");
    send_goal(rig, THROUGH_POSES, "{poses: [" AT(9) "]}");
    serve_rig_wait(rig, 50 * MS);
    expect_arrival(rig, send_goal(rig, THROUGH_POSES, "{poses: [" AT(3) "," AT(6) "]}"), 6, 0);
    assert_float_equal(rig->robot.travelled, 6, 0.1);
}

static void a_cancel_ends_when_the_robot_has_stopped(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "");
    rig->robot.stopping_time = 40 * MS;
    for (int64_t offset = 0; offset < 100 * MS; offset += MS) {
        tw_goal goal = start_first_goal(rig, offset);
        cancel_goal(rig, TO_POSE, goal);
        tw_outcome outcome = await_answer(rig, goal).outcome;
        assert_true(outcome == TW_CANCELED || (outcome == TW_SUCCEEDED && rig->robot.x == 0.7));
        assert_null(rig->robot.following);
        assert_null(rig->robot.planning);
    }
}

static void a_goal_waits_while_the_old_one_stops(void **state) {
    serve_rig *rig = *state;
    write_tree("other.xml", "Main", trees[1]);
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "");
    rig->robot.stopping_time = 40 * MS;
    for (int64_t gap = 0; gap < 50 * MS; gap += MS) {
        tw_goal first = start_first_goal(rig, 30 * MS);
        /* With no gap, the goal overtakes the cancel. */
        if (gap)
            cancel_goal(rig, TO_POSE, first);
        serve_rig_wait(rig, gap);
        tw_goal second = send_goal(rig, TO_POSE, "{pose: " AT(0.1) ", behavior_tree: other.xml}");
        if (!gap)
            cancel_goal(rig, TO_POSE, first);
        expect_arrival(rig, second, 0.1, gap);
        expect_end(rig, first, TW_CANCELED, NULL);
    }
    assert_int_equal(rig->robot.overlaps, 0);
}

static void a_goal_that_waits_can_be_cancelled(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "");
    rig->robot.stopping_time = TW_SECOND;
    tw_goal first = start_first_goal(rig, 30 * MS);
    cancel_goal(rig, TO_POSE, first);
    tw_goal second = send_pose(rig, 5);
    serve_rig_wait(rig, 10 * MS);
    cancel_goal(rig, TO_POSE, second);
    expect_end(rig, second, TW_CANCELED, NULL);
    assert_int_equal(answer_to(rig, first).outcome, TW_PENDING);
    serve_rig_wait(rig, 2 * TW_SECOND);
    assert_int_equal(rig->robot.follows, 1);
}

static void another_tree_or_action_is_refused_with_a_reason(void **state) {
    serve_rig *rig = *state;
    write_tree("other.xml", "Main", "<AlwaysSuccess/>");
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "behavior_trees: [other.xml]");
    tw_goal first = send_pose(rig, 5);
    serve_rig_wait(rig, MS);
    expect_end(rig, send_goal(rig, TO_POSE, "{pose: " AT(1) ", behavior_tree: other.xml}"),
               TW_ABORTED, "runs another tree, pose.xml");
    expect_end(rig, send_goal(rig, THROUGH_POSES, "{behavior_tree: other.xml}"), TW_ABORTED,
               "a goal of navigate_to_pose is running");
    expect_end(rig, send_goal(rig, EXECUTE, "{target_tree: Main}"), TW_ABORTED,
               "a goal of navigate_to_pose is running");
    expect_end(rig, send_goal(rig, TO_POSE, "{pose: {header: {frame_id: ''}}}"), TW_ABORTED,
               "frame");
    assert_contains(rig->node->log, "error: navigate_to_pose: goal aborted: it cannot pre-empt");
    expect_arrival(rig, first, 5, 0);

    first = send_pose(rig, 9);
    tw_goal second = send_goal(rig, TO_POSE, "{pose: " AT(4) ", behavior_tree: ./pose.xml}");
    expect_end(rig, first, TW_ABORTED, "pre-empted");
    expect_arrival(rig, second, 4, 0);
}

static void one_navigator_may_be_allowed_to_stop_the_other(void **state) {
    serve_rig *rig = *state;
    write_tree("poses.xml", "Main",
               REPLANNING("<ComputePathThroughPoses goals='{goals}' path='{path}'/>"));
    serve_rig_start(
        rig, TW_NAV2_JAZZY, REPLANNING(PLAN),
        "default_nav_through_poses_bt_xml: poses.xml, allow_navigator_preemption: true");
    rig->robot.stopping_time = 40 * MS;
    tw_goal first = start_first_goal(rig, 30 * MS);
    expect_arrival(rig, send_goal(rig, THROUGH_POSES, "{poses: [" AT(2) "]}"), 2, 0);
    expect_end(rig, first, TW_ABORTED, "the other navigator");
    assert_int_equal(rig->robot.overlaps, 0);
}

static void nothing_starts_beside_a_goal_that_would_not_stop(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "stop_timeout: 200");
    rig->robot.refuses_cancel = true;
    tw_goal goal = send_pose(rig, 1000);
    serve_rig_wait(rig, 30 * MS);
    cancel_goal(rig, TO_POSE, goal);
    expect_end(rig, goal, TW_ABORTED, "'/follow_path' may still be running");
    expect_end(rig, send_pose(rig, 1), TW_ABORTED, "'/follow_path' may still be running");
    rig->robot.refuses_cancel = false;
    serve_rig_wait(rig, 2 * TW_SECOND);
    expect_arrival(rig, send_pose(rig, 1), 1, 0);
}

static tw_status post_halt(tw_node *node) {
    tw_waker *waker = tw_waker_acquire(node);
    tw_post_halt(tw_waker_inbox(waker), TW_STOP_CUT_POWER);
    tw_waker_release(waker);
    return TW_RUNNING;
}

static void a_tree_that_halts_itself_stays_halted(void **state) {
    serve_rig *rig = *state;
    write_tree("stops.xml", "Main", "<Sequence>" PLAN "<EmergencyStop/></Sequence>");
    serve_rig_start(rig, TW_NAV2_JAZZY, PLAN, "");
    assert_true(tw_add_action(rig->node->registry, "EmergencyStop", post_halt, NULL));
    expect_end(rig, send_goal(rig, TO_POSE, "{pose: " AT(1) ", behavior_tree: stops.xml}"),
               TW_ABORTED, "has halted it");
    assert_int_equal(rig->robot.plans, 1);
}

static void deactivation_waits_for_the_robot(void **state) {
    serve_rig *rig = *state;
    serve_rig_start(rig, TW_NAV2_JAZZY, REPLANNING(PLAN), "");
    rig->robot.stopping_time = 40 * MS;
    for (int64_t offset = MS; offset < 70 * MS; offset += MS) {
        tw_goal goal = start_first_goal(rig, offset);
        assert_true(serve_rig_head_for(rig, offset % (2 * MS) ? TW_INACTIVE : TW_UNCONFIGURED));
        assert_null(rig->robot.following);
        expect_end(rig, goal, TW_ABORTED, "deactivated");
        expect_end(rig, send_pose(rig, 1), TW_REJECTED, NULL);
        assert_true(serve_rig_head_for(rig, TW_ACTIVE));
    }
}

/* Of a fixed number of goals at random moments, with what has been allocated afterwards. */
static size_t play_at_random(serve_rig *rig, dice *random) {
    tw_goal goals[4] = {0};
    double targets[TW_COUNT(goals)] = {0};
    for (size_t i = 0; i < 400; i++) {
        size_t slot = i % TW_COUNT(goals);
        if (i >= TW_COUNT(goals))
            await_answer(rig, goals[slot]);
        tw_goal_drop(rig->node->ros, &goals[slot]);
        targets[slot] = roll(random, 8) * 0.125 - 0.125;
        goals[slot] = send_pose(rig, targets[slot]);
        rig->robot.planning_time = roll(random, 20) * MS;
        rig->robot.stopping_time = roll(random, 20) * MS;
        rig->robot.failing_runs = one_in(random, 8);
        for (uint32_t steps = roll(random, 90); steps--; serve_rig_wait(rig, MS)) {
            if (one_in(random, 200))
                cancel_goal(rig, TO_POSE, goals[slot]);
            if (answer_to(rig, goals[slot]).outcome == TW_SUCCEEDED)
                assert_float_equal(rig->robot.x, targets[slot], 1e-6);
        }
    }
    for (size_t slot = 0; slot < TW_COUNT(goals); slot++) {
        await_answer(rig, goals[slot]);
        tw_goal_drop(rig->node->ros, &goals[slot]);
    }
    assert_null(rig->robot.following);
    assert_int_equal(rig->robot.overlaps, 0);
    /* Old results are forgotten when the next goal comes. */
    rig->node->now += 1000 * TW_SECOND;
    expect_arrival(rig, send_pose(rig, 0), 0, 0);
    return mallinfo2().uordblks;
}

static void random_goals_end_where_they_say_and_memory_stays_flat(void **state) {
    serve_rig *rig = *state;
    dice random = {7};
    serve_rig_start(rig, TW_NAV2_JAZZY, trees[TW_COUNT(trees) - 1], "");
    play_at_random(rig, &random);
    size_t before = play_at_random(rig, &random);
    play_at_random(rig, &random);
    /* That is less than one allocation for each goal. */
    assert_in_range(play_at_random(rig, &random), 0, before + 16000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SERVE_TEST(a_goal_that_preempts_is_driven_to),
        SERVE_TEST(a_goal_that_cannot_be_planned_never_succeeds),
        SERVE_TEST(the_old_goals_failure_is_not_the_new_ones),
        SERVE_TEST(a_preemption_in_good_time_neither_stops_the_robot_nor_repeats_the_tree),
        SERVE_TEST(poses_that_were_passed_are_not_driven_to_again),
        SERVE_TEST(a_cancel_ends_when_the_robot_has_stopped),
        SERVE_TEST(a_goal_waits_while_the_old_one_stops),
        SERVE_TEST(a_goal_that_waits_can_be_cancelled),
        SERVE_TEST(another_tree_or_action_is_refused_with_a_reason),
        SERVE_TEST(one_navigator_may_be_allowed_to_stop_the_other),
        SERVE_TEST(nothing_starts_beside_a_goal_that_would_not_stop),
        SERVE_TEST(a_tree_that_halts_itself_stays_halted),
        SERVE_TEST(deactivation_waits_for_the_robot),
        SERVE_TEST(random_goals_end_where_they_say_and_memory_stays_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
