/* --ros-args: names, remaps, parameters and parameter files. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ros/session/names.h"
#include "ros/session/parameters.h"
#include "ros/support/robot_rig.h"
#include "support/random.h"

static tw_arguments *arguments;
static tw_ros_error error;

static int tear_down(void **state __attribute__((unused))) {
    tw_free_arguments(arguments);
    arguments = NULL;
    return 0;
}

#define TRY(...) try_words((const char *const[]){__VA_ARGS__, NULL})
static bool try_words(const char *const *words) {
    size_t count = 0;
    while (words[count])
        count++;
    tw_free_arguments(arguments);
    arguments = tw_read_arguments("node", words, count, &error);
    return arguments != NULL;
}

#define READ(...)          \
    if (!TRY(__VA_ARGS__)) \
    fail_msg("%s", error.text)

static void expect_refusal(bool was_read, const char *part) {
    assert_false(was_read);
    assert_contains(error.text, part);
}

/* For the node /robot/node, with `-p after:=2` after the file. */
static bool try_file(const char *content) {
    int file = memfd_create("parameters", 0);
    char path[40];
    assert_int_equal(write(file, content, strlen(content)), strlen(content));
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    bool was_read =
        TRY("-p", "before:=2", "--params-file", path, "-p", "after:=2", "-r", "__ns:=/robot");
    close(file);
    return was_read;
}

static const char *resolve(const char *name, tw_name_kind kind) {
    static tw_ros_name resolved;
    return tw_resolve_name(arguments, name, kind, &resolved, &error) ? resolved.text : error.text;
}

/* "integer 5", "list of text a;b", or "none". */
static const char *show(const char *name) {
    static const char *const types[] = {"none", "bool", "integer", "real", "text"};
    static char shown[200];
    char text[100];
    tw_value value = tw_get_parameter(arguments->parameters, name);
    bool is_list = value.type == TW_LIST;
    if (value.type == TW_NONE || (is_list && !value.size))
        return is_list ? "empty list" : "none";
    tw_format_value(value, text, sizeof text);
    (void)snprintf(shown, sizeof shown, "%s%s %s", is_list ? "list of " : "",
                   types[is_list ? value.as.items[0].type : value.type], text);
    return shown;
}

static void names_are_expanded(void **state __attribute__((unused))) {
    static const char *const cases[][3] = {
        {"scan", "/scan", "/a/b/scan"},
        {"/scan", "/scan", "/scan"},
        {"~", "/node", "/a/b/node"},
        {"~/x/_y", "/node/x/_y", "/a/b/node/x/_y"},
        {"{node}/x", "/node/x", "/a/b/node/x"},
        {"{ns}x", "/x", "/a/bx"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        READ("--ros-args");
        assert_string_equal(resolve(cases[i][0], TW_TOPIC_NAME), cases[i][1]);
        READ("-r", "__ns:=/a/b");
        assert_string_equal(resolve(cases[i][0], TW_TOPIC_NAME), cases[i][2]);
    }
}

static void bad_names_are_explained(void **state __attribute__((unused))) {
    static const char *const cases[][2] = {
        {"", "empty"},       {"a/", "ends in"},   {"/", "ends in"},        {"a//b", "in a row"},
        {"a/1b", "digit"},   {"a-b", "only"},     {"~a", "followed by"},   {"a/~", "only"},
        {"{nod}", "braces"}, {"{node", "braces"}, {"caf\xC3\xA9", "only"}, {"a b", "only"},
    };
    READ("--");
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_contains(resolve(cases[i][0], TW_SERVICE_NAME), cases[i][1]);
    char name[1000] = {0};
    memset(name, 'a', 246);
    assert_int_equal(strlen(resolve(name, TW_TOPIC_NAME)), 247);
    for (size_t length = 247; length < sizeof name; length++) {
        name[length - 1] = 'a';
        assert_contains(resolve(name, TW_TOPIC_NAME), "longer than 247");
    }
}

static void the_first_matching_remap_wins(void **state __attribute__((unused))) {
    READ("-r", "other:a:=wrong", "-r", "rostopic://a:=topic", "--remap",
         "node:rosservice:///r/a:=~/s", "--", "--ros-args", "-r", "a:=late", "-r", "/tf:=tf", "-r",
         "topic:=again", "-r", "__ns:=/r");
    assert_string_equal(resolve("a", TW_TOPIC_NAME), "/r/topic");
    assert_string_equal(resolve("/r/a", TW_SERVICE_NAME), "/r/node/s");
    assert_string_equal(resolve("a", TW_ACTION_NAME), "/r/topic");
    assert_string_equal(resolve("/a", TW_TOPIC_NAME), "/a");
    assert_string_equal(resolve("/tf", TW_TOPIC_NAME), "/r/tf");
}

static void rules_follow_the_nodes_new_name(void **state __attribute__((unused))) {
    READ("-r", "node:a:=old", "-r", "named:a:=new", "-r", "named:__ns:=/space", "-r",
         "other:__node:=wrong", "-r", "node:__name:=named", "-r", "__node:=late", "-e", "/safe");
    assert_string_equal(arguments->node_name, "named");
    assert_string_equal(arguments->node_namespace, "/space");
    assert_string_equal(arguments->enclave, "/safe");
    assert_string_equal(resolve("a", TW_TOPIC_NAME), "/space/new");
}

static void the_nodes_own_log_level_wins(void **state __attribute__((unused))) {
    READ("--log-level", "WARN", "--disable-rosout-logs", "--log-config-file", "none");
    assert_int_equal(arguments->log_level, TW_LOG_WARNING);
    READ("--log-level", "a.node:=error", "--log-level", "debug", "-r", "__ns:=/a");
    assert_int_equal(arguments->log_level, TW_LOG_ERROR);
    READ("--log-level", "nod:=error", "--log-level", "node.part:=error");
    assert_int_equal(arguments->log_level, TW_LOG_NOTE);
}

static void bad_arguments_are_explained(void **state __attribute__((unused))) {
    expect_refusal(TRY("--param-file", "x"), "did you mean '--params-file'?");
    expect_refusal(TRY("a:=b"), "put -r before");
    expect_refusal(TRY("-r"), "-r needs a value");
    expect_refusal(TRY("-r", "a=b"), "-r a=b: write it as NAME:=VALUE");
    expect_refusal(TRY("-r", "a:="), "empty");
    expect_refusal(TRY("-r", "other:a/*:=b"), "'a/*' is not a ROS name");
    expect_refusal(TRY("-r", "__ns:=robot"), "must start with '/'");
    expect_refusal(TRY("-r", "__node:=a/b"), "not a node's name");
    expect_refusal(TRY("-p", "a:="), "the value is missing");
    expect_refusal(TRY("-p", "other:a:=[1, x]"), "one type");
    expect_refusal(TRY("-p", "a:={b: 1}"), "not a mapping");
    expect_refusal(TRY("--log-level", "loud"), "the levels are");
    expect_refusal(TRY("--params-file", "/no/such.yaml"), "/no/such.yaml: cannot read the file");
}

static void values_are_typed_as_in_rcl(void **state __attribute__((unused))) {
    static const char *const cases[][2] = {
        {"v:=5", "integer 5"},
        {"v:=5.0", "real 5"},
        {"v:=1e3", "real 1000"},
        {"v:=010", "integer 8"},
        {"v:=-0x1F", "integer -31"},
        {"v:=9007199254740993", "integer 9007199254740993"},
        {"v:=-.inf", "real -inf"},
        {"v:='5'", "text 5"},
        {"v:=\"true\"", "text true"},
        {"v:=''", "text "},
        {"v:=Off", "bool false"},
        {"v:=y", "bool true"},
        {"v:=tRue", "text tRue"},
        {"v:=yes no", "text yes no"},
        {"v:=1_000", "text 1_000"},
        {"v:=a:=b", "text a:=b"},
        {"v:=[1, 2]", "list of integer 1;2"},
        {"v:=[a, '1']", "list of text a;1"},
        {"v:=[]", "empty list"},
        {"node:v:=1", "integer 1"},
        {"other:v:=1", "none"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        READ("-p", cases[i][0]);
        assert_string_equal(show("v"), cases[i][1]);
    }
}

static void a_file_gives_each_node_its_own(void **state __attribute__((unused))) {
    assert_true(try_file("\xEF\xBB\xBF/**:\r\n"
                         "  ros__parameters: {all: 1, before: 1, after: 1, replaced: 1}\r\n"
                         "node: {ros__parameters: {rooted: 1}}\r\n"
                         "/*: {ros__parameters: {shallow: 1}}\r\n"
                         "/**/node: {ros__parameters: {anywhere: 1}}\r\n"
                         "/robot/:\r\n"
                         "  '*': {ros__parameters: {sibling: 1}}\r\n"
                         "robot:\r\n"
                         "  node:\r\n"
                         "    ros__parameters:\r\n"
                         "      replaced: 2\r\n"
                         "      replaced: 3\r\n"
                         "      plugin: {speed: {max: 0.5}, ids: !!python/tuple [a, b]}"));
    static const char *const expected[][2] = {
        {"all", "integer 1"},
        {"before", "integer 1"},
        {"after", "integer 2"},
        {"replaced", "integer 3"},
        {"rooted", "none"},
        {"shallow", "none"},
        {"anywhere", "integer 1"},
        {"sibling", "integer 1"},
        {"plugin", "none"},
        {"plugin.speed.max", "real 0.5"},
        {"plugin.ids", "list of text a;b"},
    };
    for (size_t i = 0; i < TW_COUNT(expected); i++)
        assert_string_equal(show(expected[i][0]), expected[i][1]);
    assert_true(try_file("# nothing\n"));
}

static void a_files_fault_has_its_place(void **state __attribute__((unused))) {
    expect_refusal(try_file("node:\n  ros_parameters:\n    a: 1\n"),
                   ":3:8: this must be a mapping");
    expect_refusal(try_file("ros__parameters: {a: 1}"), ":1:1: ros__parameters must be under");
    expect_refusal(try_file("my-node:\n  ros__parameters: {}"), ":2:3: '/my-node' is not");
    expect_refusal(try_file("n:\n  ros__parameters:\n    a: [1, 2.5]"), ":3:12: a list's items");
    expect_refusal(try_file("n:\n  ros__parameters:\n    a: [[1]]"), ":3:9: a list's item must");
    expect_refusal(try_file("n:\n  ros__parameters:\n    a:\n"), "a text, not empty");
    expect_refusal(try_file("n:\n\tros__parameters: {}"), ":2:1: ");
    char deep[2000];
    (void)snprintf(deep, sizeof deep, "n: {ros__parameters: {a%0600d: {b%0600d: 1}}}", 0, 0);
    expect_refusal(try_file(deep), "longer than the limit");
}

static bool matches_by_definition(const char *const *pattern, const char *const *name) {
    if (!*pattern)
        return !*name;
    if (!strcmp(*pattern, "/**"))
        return matches_by_definition(pattern + 1, name) ||
               (*name && matches_by_definition(pattern, name + 1));
    return *name && (!strcmp(*pattern, "/*") || !strcmp(*pattern, *name)) &&
           matches_by_definition(pattern + 1, name + 1);
}

static void wildcards_match_by_their_definition(void **state __attribute__((unused))) {
    static const char *const parts[] = {"/a", "/ab", "/b", "/*", "/**"};
    dice d = {1};
    for (int round = 0; round < 20000; round++) {
        const char *split[2][6] = {0};
        char whole[2][20];
        for (uint32_t side = 0; side < 2; side++) {
            char *end = whole[side];
            for (uint32_t i = 0, count = 1 + roll(&d, 5); i < count; i++)
                end = stpcpy(end, split[side][i] = parts[roll(&d, side ? 3 : 5)]);
        }
        assert_int_equal(tw_node_matches(whole[0], whole[1]),
                         matches_by_definition(split[0], split[1]));
    }
}

static void a_node_keeps_its_own_copies(void **state __attribute__((unused))) {
    robot_rig *rig = robot_rig_open((const char *[]){"-p", "on:=true", "-p", "name:=a", NULL});
    tw_ros *ros = rig->ros;
    assert_true(tw_ros_real_parameter(ros, "on", 5) == 1);
    assert_true(tw_ros_real_parameter(ros, "name", 5) == 5);
    assert_string_equal(tw_ros_text_parameter(ros, "on", "fallback"), "fallback");
    char text[] = "first";
    const tw_value items[] = {tw_text_of_size(text, 3), tw_text(""), tw_int(1)};
    assert_false(tw_ros_set_parameter(ros, "name", tw_list(items, 3)));
    assert_true(tw_ros_set_parameter(ros, "name", tw_list(items, 2)));
    text[0] = 'x';
    assert_true(tw_ros_set_parameter(ros, "name", tw_ros_parameter(ros, "name").as.items[0]));
    assert_string_equal(tw_ros_text_parameter(ros, "name", ""), "fir");
    robot_rig_close(rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_expanded),
        cmocka_unit_test(bad_names_are_explained),
        cmocka_unit_test(the_first_matching_remap_wins),
        cmocka_unit_test(rules_follow_the_nodes_new_name),
        cmocka_unit_test(the_nodes_own_log_level_wins),
        cmocka_unit_test(bad_arguments_are_explained),
        cmocka_unit_test(values_are_typed_as_in_rcl),
        cmocka_unit_test(a_file_gives_each_node_its_own),
        cmocka_unit_test(a_files_fault_has_its_place),
        cmocka_unit_test(wildcards_match_by_their_definition),
        cmocka_unit_test(a_node_keeps_its_own_copies),
    };
    return cmocka_run_group_tests(tests, NULL, tear_down);
}
