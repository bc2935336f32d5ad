/* Node types that are made at load, and scripts that see their node's ports. */
#include "support/checkpoints.h"
#include "support/expect.h"
#include "support/stand_ins.h"

static const char *const names[] = {"Typed", "Sleep", "A", NULL};
static char last_request[200];
static int checks;

static tw_status typed_tick(tw_node *node) {
    char value[40];
    tw_format_value(tw_get(node, 1), value, sizeof value);
    note_call("%s:%s", (const char *)tw_context(node), value);
    return TW_SUCCESS;
}

static const char *count_check(const tw_node *node) {
    checks++;
    return strcmp(tw_context(node), "Typed") == 0 ? NULL : "it has another context";
}

static const tw_behavior typed = {.tick = typed_tick, .context = "Typed"};
static const tw_port int_ports[] = {{.name = "type"}, {.name = "value", .type = TW_INT}};
static const tw_port bool_ports[] = {{.name = "type"}, {.name = "value", .type = TW_BOOL}};
static const tw_node_type types[] = {
    {.name = "int", .behavior = &typed, PORTS(int_ports), .check = count_check},
    {.name = "bool", .behavior = &typed, PORTS(bool_ports)},
    {.name = "broken"},
};

static bool knows(void *context, const char *name) {
    const char *const *known = context;
    while (*known && strcmp(*known, name) != 0)
        known++;
    return *known != NULL;
}

/* The first port names one of `types`, or a type that is "missing". */
static const tw_node_type *provide(void *context, tw_type_request *request) {
    (void)context;
    const char *wanted = request->port_count ? request->ports[0].text : "int";
    (void)snprintf(last_request, sizeof last_request, "%s %zu %s %s", request->name,
                   request->port_count, tw_nav2_name(request->nav2),
                   request->checking ? "checking" : "running");
    for (size_t i = 0; i < TW_COUNT(types); i++)
        if (!strcmp(types[i].name, wanted))
            return &types[i];
    request->unavailable = strstr(wanted, "missing") != NULL;
    request->faulty_port = request->unavailable ? NULL : request->ports[0].name;
    (void)snprintf(request->fault, sizeof request->fault, "no '%s' here", wanted);
    return NULL;
}

static const char *name_at(void *context, size_t index) {
    return ((const char *const *)context)[index];
}

static const tw_object_type pair_type = {.name = "Pair", .size = sizeof(point)};

static const tw_object_type *object_type(void *context, const char *name) {
    (void)context;
    return strcmp(name, pair_type.name) == 0 ? &pair_type : NULL;
}

static const tw_provider provider = {.name = "test",
                                     .context = (void *)names,
                                     .knows = knows,
                                     .provide = provide,
                                     .name_at = name_at,
                                     .object_type = object_type};

static tw_status watch_tick(tw_node *node) {
    return tw_set(node, 0, tw_int(7)) ? tw_test_script(node, 3) : TW_ERROR;
}

static void add_nodes(void) {
    static const tw_port ports[] = {
        {.name = "seen", .direction = TW_PRIVATE, .type = TW_INT},
        {.name = "seen", .direction = TW_OUT},
        {.name = "limit", .type = TW_REAL},
        {.name = "if", .type = TW_SCRIPT, .flags = TW_SEES_PORTS},
        {.name = "later"},
    };
    assert_true(tw_add_provider(rig.registry, &provider));
    add_type((tw_node_type){
        .name = "Watch", .behavior = &(tw_behavior){.tick = watch_tick}, PORTS(ports)});
}

static const story stories[] = {
    {"each element gets its own type",
     ALWAYS,
     "<Sequence><Typed type='int' value='1'/><Action ID='Typed' type='bool' value='1'/></Sequence>",
     {"Typed:1 Typed:true -> SUCCESS"}},
    {"an added type comes before it, and a built-in after",
     ALWAYS,
     "<Sequence><A/><Sleep type='int' value='2'/></Sequence>",
     {"A:S Typed:2 -> SUCCESS"}},
    {"a tree's ID as a tag comes before it",
     V3,
     TREE("Main", "<Typed/>") TREE("Typed", "<B/>"),
     {"B:S -> SUCCESS"}},
    {"a tree may use the type that it is named for",
     ALWAYS,
     TREE("Main", "<SubTree ID='Typed'/>") TREE("Typed", "<Typed type='int' value='3'/>"),
     {"Typed:3 -> SUCCESS"}},
    {"a model does not replace it in a run",
     V4,
     TREE("Main", "<Typed type='int' value='3'/>") "<TreeNodesModel><Action ID='Typed'/>"
                                                   "</TreeNodesModel>",
     {"Typed:3 -> SUCCESS"}},
    {"a script sees earlier ports, the private one first, and then entries",
     V4,
     "<Watch seen='{out}' limit='{most}' later='0' if='seen + later > limit'/>",
     {"most=8 later=2 | -> SUCCESS out=none", "later=1 | -> FAILURE"}},
    {"a script sees a port's literal, and its conditions see no ports",
     V4,
     "<Watch limit='6' if='seen > limit' _skipIf='limit == 1'/>",
     {"limit=100 | -> SUCCESS", "limit=1 | -> SKIPPED"}},
    {"a script writes through a port",
     V4,
     "<Watch limit='{most}' if='limit := seen'/>",
     {"-> SUCCESS most=7"}},
};

static const complaint complaints[] = {
    {"a fault is an error at its port, even in a check",
     FAILS_CHECK,
     "<Typed type='`odd'/>",
     {"no 'odd' here"}},
    {"what is unavailable is reported once for each fault",
     REFUSED,
     "<Sequence>`<Typed type='missing'/><Typed type='missing'/>`<Typed type='missing "
     "2'/></Sequence>",
     {"no 'missing' here", "no 'missing 2' here"}},
    {"what is unavailable is a warning in a check",
     PASSES_CHECK,
     "`<Typed type='missing' any='1'/>",
     {"warning: no 'missing' here"}},
    {"what is unavailable fails a strict check",
     FAILS_STRICT_CHECK,
     "`<Typed type='missing'/>",
     {"no 'missing' here"}},
    {"what is unavailable is a warning in a tree that is not used",
     LOADS,
     TREE("Main", "<B/>") TREE("Other", "`<Typed type='missing'/>"),
     {"warning: no 'missing' here"}},
    {"a descriptor is validated",
     REFUSED,
     "`<Typed type='broken'/>",
     {"node type 'Typed': it has no behavior"}},
    {"its names are suggested",
     REFUSED,
     "`<Tpyed/>",
     {"unknown node type 'Tpyed' (did you mean 'Typed'?)"}},
    {"a leaf takes no children",
     REFUSED,
     "`<Typed><B/></Typed>",
     {"'Typed' takes 0 children, and has 1"}},
    {"with children it is unknown to a check",
     PASSES_CHECK,
     "`<Typed><B/></Typed>",
     {"warning: unknown node type 'Typed'"}},
    {"a model comes before it in a check",
     PASSES_CHECK,
     TREE("Main",
          "<Typed type='odd'/>") "<TreeNodesModel><Action ID='Typed'><input_port name='type'/>"
                                 "</Action></TreeNodesModel>",
     {NULL}},
    {"an unknown port is a warning in a check",
     PASSES_CHECK,
     "<Typed type='int' `colour='1'/>",
     {"warning: 'Typed' has no port 'colour'"}},
    {"a near miss fails a check",
     FAILS_CHECK,
     "<Typed type='int' `valeu='1'/>",
     {"'Typed' has no port 'valeu' (did you mean 'value'?)"}},
    {"an unknown port stops a run",
     REFUSED,
     "<Typed type='int' `colour='1'/>",
     {"'Typed' has no port 'colour'"}},
    {"a script names a port that is left out",
     REFUSED,
     "<Watch if='seen > `limit'/>",
     {"the script uses the port 'limit', which is given no value"}},
    {"a script assigns to a port's literal",
     REFUSED,
     "<Watch limit='1' if='`limit := 2'/>",
     {"the port 'limit' is a literal, and cannot be assigned to"}},
};

static void test_provided_story(void **state) {
    add_nodes();
    test_story(state);
}

static void test_provided_complaint(void **state) {
    add_nodes();
    test_complaint(state);
}

DEFINE_TEST(a_request_has_the_ports_and_the_release) {
    add_nodes();
    rig.options.nav2 = TW_NAV2_LYRICAL;
    load("<Action ID='Typed' name='n' _description='d' type='int' value='1'/>");
    assert_string_equal(last_request, "Typed 2 lyrical running");
    assert_true(try_check("<Typed/>"));
    assert_string_equal(last_request, "Typed 0 lyrical checking");
}

DEFINE_TEST(only_a_check_runs_the_hooks_of_unused_trees) {
    const char *trees = TREE("Main", "<Typed/>") TREE("Other", "<Typed/>");
    add_nodes();
    checks = 0;
    load(trees);
    assert_int_equal(checks, 1);
    assert_true(try_check(trees));
    assert_int_equal(checks, 3);
}

DEFINE_TEST(a_provider_is_found_by_its_one_name) {
    assert_null(tw_provider_context(rig.registry, "test"));
    add_nodes();
    assert_ptr_equal(tw_provider_context(rig.registry, "test"), names);
    assert_false(tw_add_provider(rig.registry, &provider));
    assert_string_equal(tw_registry_error(rig.registry),
                        "there is already a provider named 'test'");
    assert_false(tw_add_provider(rig.registry, &(tw_provider){.name = "empty"}));
}

DEFINE_TEST(a_checkpoint_finds_a_providers_object_type) {
    const char *tree = "<ScriptCondition code='exists(a)'/>";
    add_nodes();
    put_file("empty", "");
    load(tree);
    assert_true(tw_write_object(rig.instance, entry_named("a"), &pair_type, &(point){1, 2}, 0));
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, NULL));
    resume_in(tree, "");
    assert_ptr_equal(tw_object_type_of(tw_read(rig.instance, entry_named("a"))), &pair_type);
}

DEFINE_TEST(failing_each_allocation_gives_an_error_and_no_leak) {
    size_t live_blocks = rig.live_blocks;
    text_add(&rig.scratch, "<root><BehaviorTree><Sequence>");
    text_repeat(&rig.scratch, "<Typed type='int' value='1'/>", 500);
    text_add(&rig.scratch, "</Sequence></BehaviorTree></root>");
    for (bool loaded = false; !loaded;) {
        rig.requests = 0;
        rig.refused_request++;
        tw_registry *registry = tw_registry_create(&rig.allocator);
        tw_add_provider(registry, &provider);
        tw_program *program = tw_load_text(registry, text_of(&rig.scratch), &rig.options);
        loaded = program != NULL;
        assert_int_equal(loaded, rig.requests < rig.refused_request);
        tw_program_destroy(program);
        tw_registry_destroy(registry);
        assert_int_equal(rig.live_blocks, live_blocks);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_request_has_the_ports_and_the_release),
        TEST(only_a_check_runs_the_hooks_of_unused_trees),
        TEST(a_provider_is_found_by_its_one_name),
        TEST(a_checkpoint_finds_a_providers_object_type),
        TEST(failing_each_allocation_gives_an_error_and_no_leak),
    };
    return RUN_TABLE(stories, test_provided_story) +
           RUN_TABLE(complaints, test_provided_complaint) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
