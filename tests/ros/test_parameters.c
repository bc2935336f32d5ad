/* The parameter services, and RosGetParameter and RosSetParameter against them. */
#include <stdio.h>

#include "ros/session/managed.h"
#include "ros/session/parameter_values.h"
#include "ros/support/asking.h"

static int set_up(void **state) {
    robot_rig *rig = *state = robot_rig_open(
        (const char *[]){"-r", "__node:=peer", "-p", "count:=3", "-p", "drive.speed:=0.5", "-p",
                         "drive.pid.p:=1.5", "-p", "driver:=ann", "-p", "lit:=true", "-p",
                         "gains:=[1.5, 2.5]", "-p", "ids:=[a, b]", NULL});
    return !tw_serve_parameters(rig->ros, NULL);
}

static const char *shown(tw_message message, const char *path) {
    static char text[400];
    tw_message_format(tw_message_at(message, path), text, sizeof text);
    return text;
}

static void it_gives_values_types_and_descriptions(void **state) {
    static const char names[] = "{names: [count, missing, gains, use_sim_time]}";
    tw_message got =
        reply_to(*state, "~/get_parameters", "rcl_interfaces/srv/GetParameters", names);
    assert_int_equal(tw_message_int(got, "values[0].integer_value"), 3);
    assert_string_equal(shown(got, "values[2].double_array_value"), "[1.5, 2.5]");
    got = reply_to(*state, "~/get_parameter_types", "rcl_interfaces/srv/GetParameterTypes", names);
    assert_string_equal(shown(got, "types"), "[2, 0, 8, 1]");
    got = reply_to(*state, "~/describe_parameters", "rcl_interfaces/srv/DescribeParameters", names);
    assert_string_equal(tw_message_text(got, "descriptors[2].name"), "gains");
    assert_int_equal(tw_message_int(got, "descriptors[2].type"), 8);
    assert_true(tw_message_int(got, "descriptors[3].read_only"));
}

static void expect_list(robot_rig *rig, const char *request, size_t names, size_t prefixes) {
    tw_message got =
        reply_to(rig, "~/list_parameters", "rcl_interfaces/srv/ListParameters", request);
    assert_int_equal(tw_message_count(tw_message_at(got, "result.names")), names);
    assert_int_equal(tw_message_count(tw_message_at(got, "result.prefixes")), prefixes);
}

static void it_lists_by_prefix_and_depth(void **state) {
    expect_list(*state, "{}", 8, 2);
    expect_list(*state, "{depth: 1}", 6, 0);
    expect_list(*state, "{prefixes: [drive]}", 2, 2);
    expect_list(*state, "{prefixes: [drive, count], depth: 1}", 2, 1);
}

static void an_atomic_change_is_all_or_nothing(void **state) {
    static const char request[] = "{parameters: [{name: count, value: {type: 2, integer_value: 4}},"
                                  " {name: lit, value: {type: 4}}, {name: ids},"
                                  " {name: odd, value: {type: 77}}]}";
    robot_rig *rig = *state;
    tw_message got = reply_to(rig, "~/set_parameters_atomically",
                              "rcl_interfaces/srv/SetParametersAtomically", request);
    assert_string_equal(tw_message_text(got, "result.reason"),
                        "parameter 'lit' is of type bool, not string");
    assert_int_equal(tw_ros_parameter(rig->ros, "count").as.integer, 3);
    got = reply_to(rig, "~/set_parameters", "rcl_interfaces/srv/SetParameters", request);
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(
            tw_message_int(tw_message_item(tw_message_at(got, "results"), i), "successful"),
            i % 2 == 0);
    assert_int_equal(tw_ros_parameter(rig->ros, "count").as.integer, 4);
    assert_int_equal(tw_ros_parameter(rig->ros, "ids").type, TW_NONE);
}

/* The entry `two` holds a script's whole number. */
static tw_status run(robot_rig *rig, const char *node, const char *parameter, const char *ports) {
    char xml[400];
    (void)snprintf(xml, sizeof xml,
                   "<Sequence><Script code='two := 1 + 1'/><%s parameter='%s' %s reason='{reason}' "
                   "details='{details}'/></Sequence>",
                   node, parameter, ports);
    robot_rig_load(rig, xml);
    return robot_rig_run(rig, 10 * TW_SECOND);
}

static void expect_failure(robot_rig *rig, tw_status status, const char *reason, const char *part) {
    assert_int_equal(status, TW_FAILURE);
    assert_string_equal(robot_rig_show(rig, "reason"), reason);
    assert_contains(robot_rig_show(rig, "details"), part);
}

static void a_tree_gets_parameters(void **state) {
    static const char *const places[] = {"value='{v}'", "value='{v}' node_name='/peer'"};
    static const char *const cases[][2] = {
        {"count", "3"}, {"drive.speed", "0.5"}, {"lit", "true"}, {"driver", "ann"}, {"ids", "a;b"}};
    for (size_t place = 0; place < TW_COUNT(places); place++) {
        for (size_t i = 0; i < TW_COUNT(cases); i++) {
            assert_int_equal(run(*state, "RosGetParameter", cases[i][0], places[place]),
                             TW_SUCCESS);
            assert_string_equal(robot_rig_show(*state, "v"), cases[i][1]);
        }
        expect_failure(*state, run(*state, "RosGetParameter", "gone", places[place]), "not_set",
                       "'gone'");
    }
    expect_failure(*state, run(*state, "RosGetParameter", "count", "node_name='nobody'"),
                   "no_server", "/nobody/get_parameters");
}

static void a_value_takes_the_parameters_type(void **state) {
    static const struct {
        const char *parameter;
        const char *ports;
        tw_parameter_type type;
        const char *value;
    } cases[] = {
        {"count", "value='{two}'", TW_PARAMETER_INTEGER, "2"},
        {"count", "value='7'", TW_PARAMETER_INTEGER, "7"},
        {"drive.speed", "value='1'", TW_PARAMETER_DOUBLE, "1"},
        {"driver", "value='007'", TW_PARAMETER_STRING, "007"},
        {"driver", "value='1.10'", TW_PARAMETER_STRING, "1.10"},
        {"driver", "value='True'", TW_PARAMETER_STRING, "True"},
        {"driver", "value='{two}'", TW_PARAMETER_STRING, "2"},
        {"lit", "value='false'", TW_PARAMETER_BOOL, "false"},
        {"gains", "value='[1, 2]'", TW_PARAMETER_DOUBLES, "1;2"},
        {"gains", "value='3;4'", TW_PARAMETER_DOUBLES, "3;4"},
        {"ids", "value='[x]'", TW_PARAMETER_STRINGS, "x"},
        {"new_a", "value='{two}'", TW_PARAMETER_INTEGER, "2"},
        {"new_b", "value='2.0'", TW_PARAMETER_DOUBLE, "2"},
        {"new_c", "value='a: b'", TW_PARAMETER_STRING, "a: b"},
        {"new_d", "value='[1, 2]'", TW_PARAMETER_INTEGERS, "1;2"},
        {"new_e", "value='{two}' type='double'", TW_PARAMETER_DOUBLE, "2"},
    };
    robot_rig *rig = *state;
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        char text[100];
        (void)snprintf(text, sizeof text, "node_name='peer' %s", cases[i].ports);
        if (run(rig, "RosSetParameter", cases[i].parameter, text) != TW_SUCCESS)
            fail_msg("%s: %s", text, robot_rig_show(rig, "details"));
        tw_value value = tw_ros_parameter(rig->ros, cases[i].parameter);
        tw_format_value(value, text, sizeof text);
        assert_string_equal(text, cases[i].value);
        assert_int_equal(tw_parameter_type_of(value), cases[i].type);
    }
}

static void a_value_that_cannot_be_set_fails(void **state) {
    robot_rig *rig = *state;
    expect_failure(rig, run(rig, "RosSetParameter", "count", "node_name='peer' value='2.5'"),
                   "bad_input", "of type integer, which '2.5' is not");
    expect_failure(rig,
                   run(rig, "RosSetParameter", "use_sim_time", "node_name='peer' value='true'"),
                   "rejected", "read-only");
    assert_int_equal(tw_ros_parameter(rig->ros, "count").as.integer, 3);
    assert_false(
        robot_rig_try(rig, "<RosSetParameter node_name='a' parameter='b' value='1' type='int'/>"));
    assert_contains(rig->complaints, "bool, integer, double");
    assert_false(robot_rig_try(rig, "<RosGetParameter node_name='my node' parameter='b'/>"));
    assert_contains(rig->complaints, "'my node' is not a ROS name");
}

static void a_halt_before_the_type_is_known_sets_nothing(void **state) {
    robot_rig *rig = *state;
    robot_rig_load(rig, "<RosSetParameter node_name='peer' parameter='count' value='9'/>");
    assert_int_equal(robot_rig_tick(rig), TW_RUNNING);
    tw_halt(rig->instance, tw_time_at(rig->now), TW_STOP_KEEP_POWER);
    robot_rig_idle(rig, TW_SECOND);
    assert_int_equal(tw_ros_parameter(rig->ros, "count").as.integer, 3);
}

#define PEER_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, robot_rig_tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        PEER_TEST(it_gives_values_types_and_descriptions),
        PEER_TEST(it_lists_by_prefix_and_depth),
        PEER_TEST(an_atomic_change_is_all_or_nothing),
        PEER_TEST(a_tree_gets_parameters),
        PEER_TEST(a_value_takes_the_parameters_type),
        PEER_TEST(a_value_that_cannot_be_set_fails),
        PEER_TEST(a_halt_before_the_type_is_known_sets_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
