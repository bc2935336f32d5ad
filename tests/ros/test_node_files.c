/* Nodes that a YAML file describes, and the MoveGroup example. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ros/support/robot_rig.h"

#define assert_entry(key, text) assert_string_equal(robot_rig_show(rig, key), text)

static void add_file(robot_rig *rig, const char *yaml) {
    char path[] = "/tmp/tickwood-nodes-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, yaml, strlen(yaml)), strlen(yaml));
    close(file);
    bool added = tw_ros_add_node_file(rig->ros, path);
    unlink(path);
    assert_true(added);
}

static void a_condition_sees_the_nodes_own_ports(void **state) {
    robot_rig *rig = *state;
    add_file(rig, "IsLow:\n"
                  "  subscribe: sensor_msgs/BatteryState\n"
                  "  topic_name: battery\n"
                  "  condition: message.percentage < limit\n"
                  "  ports:\n"
                  "    limit: {type: float64, default: 0.25}\n"
                  "    source: topic_name\n"
                  "    volts: {field: message.voltage, default: '{volts}'}\n");
    robot_rig_load(rig, "<Sequence><Inverter><IsLow/></Inverter><IsLow limit='0.75'/>"
                        "<IsLow source='spare' volts='{spare}'/></Sequence>");
    robot_rig_publish(rig, "battery", "sensor_msgs/BatteryState", (tw_qos){0},
                      "{percentage: 0.5, voltage: 24}");
    robot_rig_publish(rig, "spare", "sensor_msgs/BatteryState", (tw_qos){0},
                      "{percentage: 0.125, voltage: 11}");
    assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    assert_entry("volts", "24");
    assert_entry("spare", "11");
}

static void a_later_row_replaces_an_earlier_one(void **state) {
    robot_rig *rig = *state;
    add_file(rig, "Make: {make: std_msgs/Int32, message.data: 1}");
    add_file(rig, "Make: {make: std_msgs/Int32, message: {data: 2}}");
    robot_rig_load(rig, "<Make output='{made}'/>");
    assert_int_equal(robot_rig_tick(rig), TW_SUCCESS);
    assert_entry("made", "{data: 2}");
}

static void a_missing_type_matters_only_to_a_tree_that_uses_it(void **state) {
    robot_rig *rig = *state;
    add_file(rig, "Fly: {action: drone_msgs/Fly, action_name: fly, ports: {to: goal.target}}");
    robot_rig_load(rig, "<AlwaysSuccess/>");
    assert_false(robot_rig_try(rig, "<Fly/>"));
    assert_contains(rig->complaints, "cannot find the type 'drone_msgs/action/Fly'");
}

static void several_fields_must_be_inputs_of_one_type(void **state) {
    robot_rig *rig = *state;
    add_file(rig,
             "Make: {make: std_msgs/Header, ports: {both: [message.frame_id, message.stamp]}}");
    assert_false(robot_rig_try(rig, "<Make output='{made}'/>"));
    assert_contains(rig->complaints,
                    "the fields of the port 'both' of 'Make' are not inputs of one type");
}

/* Only the fields that the example uses. */
static const char *const moveit[][2] = {
    {"moveit_msgs/action/MoveGroup",
     "Request request\nOptions planning_options\n---\nCode error_code\n---\nstring state"},
    {"moveit_msgs/msg/Code", "int32 val"},
    {"moveit_msgs/msg/State", "bool is_diff"},
    {"moveit_msgs/msg/Scene", "State robot_state\nbool is_diff"},
    {"moveit_msgs/msg/Options", "Scene planning_scene_diff"},
    {"moveit_msgs/msg/Request",
     "State start_state\nGoal[] goal_constraints\nstring group_name\n"
     "float64 allowed_planning_time\nfloat64 max_velocity_scaling_factor\n"
     "float64 max_acceleration_scaling_factor"},
    {"moveit_msgs/msg/Goal",
     "Joint[] joint_constraints\nPlace[] position_constraints\nTurn[] orientation_constraints"},
    {"moveit_msgs/msg/Joint", "string joint_name\nfloat64 position\nfloat64 tolerance_above\n"
                              "float64 tolerance_below\nfloat64 weight"},
    {"moveit_msgs/msg/Place",
     "std_msgs/Header header\nstring link_name\nRegion constraint_region\nfloat64 weight"},
    {"moveit_msgs/msg/Region", "Solid[] primitives\ngeometry_msgs/Pose[] primitive_poses"},
    {"moveit_msgs/msg/Solid", "uint8 type\nfloat64[<=3] dimensions"},
    {"moveit_msgs/msg/Turn",
     "std_msgs/Header header\ngeometry_msgs/Quaternion orientation\nstring link_name\n"
     "float64 absolute_x_axis_tolerance\nfloat64 absolute_y_axis_tolerance\n"
     "float64 absolute_z_axis_tolerance\nfloat64 weight"},
};

static char requests[2][2000];

/* The first plan fails, and says so only in its code. */
static bool plan(void *context, tw_served_goal *goal) {
    size_t *count = context;
    tw_message_format(tw_served_message(goal), requests[*count], sizeof requests[*count]);
    tw_message_set(tw_served_result(goal), "error_code.val", tw_int((*count)++ ? 1 : -1));
    tw_finish_goal(goal, TW_SUCCEEDED);
    return true;
}

static void the_move_group_example_fills_its_goals(void **state) {
    robot_rig *rig = *state;
    for (size_t i = 0; i < TW_COUNT(moveit); i++)
        assert_true(tw_interfaces_add_definition(rig->interfaces, moveit[i][0], moveit[i][1]));
    size_t count = 0;
    assert_true(tw_ros_serve_action(rig->ros, "move_action", "moveit_msgs/MoveGroup",
                                    &(tw_action_handlers){.accept = plan, .context = &count},
                                    NULL));
    assert_true(tw_ros_add_node_file(rig->ros, SOURCE_DIR "/examples/ros/move_group.yaml"));
    rig->program = tw_load_file(rig->registry, SOURCE_DIR "/examples/ros/move_group.xml", NULL);
    rig->instance = tw_instance_create(rig->program);
    assert_non_null(rig->instance);
    assert_int_equal(robot_rig_run(rig, TW_SECOND), TW_FAILURE);
    assert_entry("code", "-1");
    assert_contains(requests[0],
                    "frame_id: \"panda_link0\"}, link_name: \"panda_link8\", constraint_region: "
                    "{primitives: [{type: 2, dimensions: [0.001]}], primitive_poses: "
                    "[{position: {x: 0.4, y: 0.1, z: 0.5}");
    assert_contains(requests[0],
                    "frame_id: \"panda_link0\"}, orientation: {x: 1.0, y: 0.0, z: 0.0, w: 0.0}, "
                    "link_name: \"panda_link8\"");
    assert_contains(requests[1], "joint_constraints: [{joint_name: \"panda_joint1\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(a_condition_sees_the_nodes_own_ports),
        ROBOT_TEST(a_later_row_replaces_an_earlier_one),
        ROBOT_TEST(a_missing_type_matters_only_to_a_tree_that_uses_it),
        ROBOT_TEST(several_fields_must_be_inputs_of_one_type),
        ROBOT_TEST(the_move_group_example_fills_its_goals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
