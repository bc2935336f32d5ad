/* A tick between two plans must not allocate. The linker sends Tickwood's allocations here. */
#include "ros/nav2/rig.h"

static size_t allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier)
 */
#define COUNTED(function, parameters, arguments) \
    void *__real_##function parameters;          \
    void *__wrap_##function parameters;          \
    void *__wrap_##function parameters {         \
        allocations++;                           \
        return __real_##function arguments;      \
    }
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *memory, size_t size), (memory, size))
/* NOLINTEND(bugprone-reserved-identifier)
 */

static void expect_steady_ticks(void) {
    assert_int_equal(run_for(100), TW_RUNNING);
    assert_true(allocations > 0);
    allocations = 0;
    assert_int_equal(run_for(500), TW_RUNNING);
    assert_int_equal(allocations, 0);
}

static void driving_allocates_nothing(void **state) {
    (void)state;
    fake_server *planner = serve_action("compute_path_through_poses", "ComputePathThroughPoses");
    serve_action("follow_path", "FollowPath");
    load("<PipelineSequence>"
         "<ControllerSelector default_controller='A' selected_controller='{controller}'/>"
         "<DistanceController><ReactiveSequence>"
         "<RemovePassedGoals input_goals='{goals}' output_goals='{goals}'/>"
         "<ComputePathThroughPoses goals='{goals}' path='{path}'/>"
         "</ReactiveSequence></DistanceController>"
         "<ReactiveSequence><Inverter><GoalUpdated/></Inverter>"
         "<PathLongerOnApproach path='{path}'><AlwaysFailure/></PathLongerOnApproach>"
         "<FollowPath path='{path}' controller_id='{controller}'/>"
         "</ReactiveSequence></PipelineSequence>");
    put("goals", "[" AT(5, 0) ", " AT(6, 0) "]");
    place_robot(0, 0);
    await_goal(planner);
    expect_steady_ticks();
    assert_int_equal(end_goal(planner, TW_SUCCEEDED, "{path: {poses: [" AT(6, 0) "]}}"),
                     TW_RUNNING);
    expect_steady_ticks();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        NAV2_TEST(driving_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
