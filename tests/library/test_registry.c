/* Registering node types, enums and functions, directly and from plugins. */
#include <unistd.h>

#include "support/expect.h"

static tw_status note_context(tw_node *node) {
    note_call("%s", (const char *)tw_context(node));
    return TW_SUCCESS;
}

static tw_step succeed(tw_node *node) {
    (void)node;
    return TW_SUCCESS;
}

static bool stop_at_once(tw_node *node) {
    (void)node;
    return true;
}

static tw_step pass_on(tw_node *node, uint32_t child, tw_status status) {
    (void)node;
    (void)child;
    return status;
}

static void forget(void *object) {
    (void)object;
}

static const tw_behavior leaf = {.tick = note_context, .context = "leaf"};

typedef struct bad_type {
    const char *name;
    tw_node_type type;
    const char *reason;
} bad_type;

#define BEHAVING(...) .name = "T", .behavior = (&(const tw_behavior){__VA_ARGS__})
#define WITH_PORT(...) \
    .name = "T", .behavior = &leaf, .port_count = 1, .ports = (&(const tw_port){__VA_ARGS__})

static const bad_type bad_types[] = {
    {"no name", {.behavior = &leaf}, "needs a name"},
    {"a name that is taken",
     {.name = "A", .behavior = &leaf},
     "there is already a node type named 'A'"},
    {"an alias that is taken",
     {.name = "T", .alias = "A", .behavior = &leaf},
     "there is already a node type named 'A'"},
    {"a subtree", {.name = "T", .kind = TW_SUBTREE, .behavior = &leaf}, "its kind"},
    {"no behavior", {.name = "T"}, "node type 'T': it has no behavior"},
    {"a leaf without tick", {BEHAVING(.start = note_context)}, "a leaf needs `tick`"},
    {"a control with no steps", {BEHAVING(0), .kind = TW_CONTROL}, "needs `enter` or `child_done`"},
    {"a control with a leaf's callback",
     {BEHAVING(.enter = succeed, .child_done = pass_on, .stopped = stop_at_once),
      .kind = TW_CONTROL},
     "are for leaves"},
    {"a control with a leaf's shape",
     {BEHAVING(.shape = TW_SHAPE_LEAF), .kind = TW_CONTROL},
     "shape"},
    {"an instant leaf with state",
     {BEHAVING(.tick = note_context, .flags = TW_INSTANT, .state_size = 1)},
     "TW_INSTANT"},
    {"a timer without room",
     {BEHAVING(.tick = note_context, .flags = TW_HAS_TIMER)},
     "TW_HAS_TIMER"},
    {"a watcher without memory",
     {BEHAVING(.tick = note_context, .flags = TW_WATCHES_FIRST_PORT)},
     "TW_WATCHES_FIRST_PORT"},
    {"a watch without room",
     {BEHAVING(.tick = note_context, .watch_count = 1, .memory_size = 16,
               .flags = TW_REMEMBERS_TIMER)},
     "must hold its watches"},
    {"a timer that would not be aligned",
     {BEHAVING(.tick = note_context, .memory_size = 12, .flags = TW_REMEMBERS_TIMER)},
     "multiple of 8"},
    {"a watch without a port",
     {BEHAVING(.tick = note_context, .watch_count = 1, .memory_size = 16)},
     "`watch_count`"},
    {"a huge state", {BEHAVING(.tick = note_context, .state_size = UINT32_MAX)}, "too large"},
    {"a count without ports", {.name = "T", .behavior = &leaf, .port_count = 1}, "do not agree"},
    {"a port without a name", {WITH_PORT(.type = TW_INT)}, "a port's name"},
    {"a port called name", {WITH_PORT(.name = "name")}, "reserved"},
    {"a port with an underscore", {WITH_PORT(.name = "_p")}, "reserved"},
    {"two ports with one name",
     {.name = "T",
      .behavior = &leaf,
      .port_count = 2,
      .ports = (const tw_port[]){{.name = "p"}, {.name = "p"}}},
     "one name"},
    {"an object port without its type", {WITH_PORT(.name = "p", .type = TW_OBJECT)}, "go together"},
    {"an object that cannot be copied",
     {WITH_PORT(.name = "p", .type = TW_OBJECT,
                .object = &(const tw_object_type){.name = "O", .destroy = forget})},
     "`copy` if it has `destroy`"},
};

static void assert_refused(bool added, const char *reason) {
    assert_false(added);
    assert_contains(tw_registry_error(rig.registry), reason);
    assert_false(try_load("<A/>"));
    assert_contains(text_of(&rig.diagnostics), reason);
}

static void test_bad_type(void **state) {
    const bad_type *row = *state;
    assert_refused(tw_add_type(rig.registry, &row->type), row->reason);
}

DEFINE_TEST(an_enum_can_be_added_again_only_with_its_value) {
    assert_true(tw_add_enum(rig.registry, "RED", 1));
    assert_refused(tw_add_enum(rig.registry, "RED", 5), "there is already an enum named 'RED'");
}

DEFINE_TEST(the_first_refusal_is_kept) {
    assert_false(tw_add_function(rig.registry, "f", &(tw_function){0}));
    assert_refused(tw_add_action(rig.registry, "", note_context, NULL),
                   "a script function needs a `call`");
}

DEFINE_TEST(a_users_type_replaces_a_built_in) {
    add_type((tw_node_type){.name = "Sleep", .alias = "Nap", .behavior = &leaf});
    load("<Sequence><Sleep/><Nap/></Sequence>");
    expect("leaf leaf -> SUCCESS");
}

DEFINE_TEST(a_substitute_by_name_wins_over_one_by_type) {
    tw_behavior by_name = {.tick = note_context, .context = "named"};
    assert_true(tw_add_substitute(
        rig.registry, &(tw_node_type){.name = "A", .behavior = &leaf, .open_ports = true}));
    assert_true(
        tw_add_substitute(rig.registry, &(tw_node_type){.name = "x", .behavior = &by_name}));
    load("<Sequence name='x'><A any='1'/><A name='x'/><Unknown name='x'/><B/></Sequence>");
    expect("leaf named named B:S -> SUCCESS");
    expect_complaint(&(complaint){
        .tree = "`<x><B/></x>",
        .messages = {
            "unknown node type 'x' (a mock or a substitute can stand in only for a leaf)"}});
    assert_refused(
        tw_add_substitute(rig.registry, &(tw_node_type){.name = "y", .kind = TW_CONTROL}),
        "an action or a condition");
}

DEFINE_TEST(a_descriptor_is_copied) {
    char name[] = "Mine";
    char port_name[] = "port";
    tw_behavior behavior = leaf;
    tw_port ports[] = {{.name = port_name}};
    add_type((tw_node_type){.name = name, .behavior = &behavior, PORTS(ports)});
    name[0] = port_name[0] = '?';
    behavior.tick = NULL;
    ports[0].name = NULL;
    load("<Mine port='1'/>");
    expect("leaf -> SUCCESS");
    assert_string_equal(tw_node_at(rig.program, 0)->type->name, "Mine");
}

static const char *check_even(const tw_node *node) {
    return tw_literal(node, 0).as.integer % 2 ? "its number is odd" : NULL;
}

DEFINE_TEST(a_type_can_check_its_nodes_at_load) {
    static const tw_port ports[] = {{.name = "n", .type = TW_INT}};
    add_type((tw_node_type){.name = "Even", .behavior = &leaf, PORTS(ports), .check = check_even});
    expect_complaint(
        &(complaint){.tree = "<Sequence><Even n='2'/><Even n='{x}'/>`<Even n='3'/></Sequence>",
                     .messages = {"'Even': its number is odd"}});
}

DEFINE_TEST(every_built_in_and_its_ports_are_described) {
    tw_registry *registry = tw_registry_create(NULL);
    size_t count = 0;
    for (const tw_node_type *type = NULL; (type = tw_type_at(registry, count)); count++) {
        assert_non_null(type->description);
        for (size_t i = 0; i < type->port_count; i++)
            assert_true(type->ports[i].description || type->ports[i].direction == TW_PRIVATE);
    }
    assert_true(tw_add_action(registry, "Mine", note_context, NULL));
    assert_string_equal(tw_type_at(registry, count)->name, "Mine");
    tw_registry_destroy(registry);
}

static void note_cleanup(void *context) {
    note_call("%s", (const char *)context);
}

DEFINE_TEST(clean_ups_run_last_first) {
    tw_registry *registry = tw_registry_create(&rig.allocator);
    assert_true(tw_add_cleanup(registry, note_cleanup, "first"));
    assert_true(tw_add_cleanup(registry, note_cleanup, "second"));
    assert_false(tw_add_cleanup(NULL, note_cleanup, "refused"));
    tw_registry_destroy(registry);
    assert_string_equal(text_of(&rig.calls), "refused second first ");
}

DEFINE_TEST(a_plugin_adds_its_types) {
    assert_true(tw_load_plugin(rig.registry, PLUGIN_PATH));
    load("<FromPlugin/>");
    expect("-> FAILURE");
    assert_refused(tw_load_plugin(rig.registry, PLUGIN_PATH),
                   "failed to register: there is already a node type named 'FromPlugin'");
}

DEFINE_TEST(a_bare_name_finds_a_file_in_the_working_directory) {
    put_file("text.so", "This is no library.");
    assert_int_equal(symlink(PLUGIN_PATH, "here.so"), 0);
    assert_true(tw_load_plugin(rig.registry, "here.so"));
    assert_refused(tw_load_plugin(rig.registry, "text.so"), "cannot load the plugin: ./text.so");
}

static const struct bad_plugin {
    const char *name;
    const char *path;
    const char *reason;
} bad_plugins[] = {
    {"a missing file", "./missing.so", "cannot load the plugin: ./missing.so"},
    {"another kind of library", NO_PLUGIN_PATH,
     "is not a Tickwood plugin: it has no TW_PLUGIN (it is BehaviorTree.CPP's"},
    {"a plugin for another release", OUTDATED_PATH, "is for another release of Tickwood"},
};

static void test_bad_plugin(void **state) {
    const struct bad_plugin *row = *state;
    assert_refused(tw_load_plugin(rig.registry, row->path), row->reason);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_enum_can_be_added_again_only_with_its_value),
        TEST(the_first_refusal_is_kept),
        TEST(a_users_type_replaces_a_built_in),
        TEST(a_substitute_by_name_wins_over_one_by_type),
        TEST(a_descriptor_is_copied),
        TEST(a_type_can_check_its_nodes_at_load),
        TEST(every_built_in_and_its_ports_are_described),
        TEST(clean_ups_run_last_first),
        TEST(a_plugin_adds_its_types),
        TEST(a_bare_name_finds_a_file_in_the_working_directory),
    };
    return RUN_TABLE(bad_types, test_bad_type) + RUN_TABLE(bad_plugins, test_bad_plugin) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
