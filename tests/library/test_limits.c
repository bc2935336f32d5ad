/* Each limit, exactly at it and one past it; and small files that would grow enormous. */
#include "support/expect.h"

typedef struct limit {
    const char *name;
    void (*write)(text *xml, size_t amount); /* a tree that succeeds in one tick */
    size_t most;
    const char *refusal;
} limit;

static void write_nested(text *xml, const char *opener, const char *middle, const char *closer,
                         size_t count) {
    text_repeat(xml, opener, count);
    text_add(xml, "%s", middle);
    text_repeat(xml, closer, count);
}

static void write_depth(text *xml, size_t depth) {
    write_nested(xml, "<Parallel _while='true'>", "<A/>", "</Parallel>", depth - 1);
}

static void write_subtree_chain(text *xml, size_t depth) {
    text_add(xml, TREE("Main", "<SubTree ID='2' x='1'/>"));
    for (size_t level = 2; level < depth; level++)
        text_add(xml, TREE("%zu", "<SubTree ID='%zu' x='{x}'/>"), level, level + 1);
    text_add(xml, TREE("%zu", "<Int in='{x}'/>"), depth);
}

/* The subtree is measured at its first use, and is too deep only at its second. */
static void write_deep_second_use(text *xml, size_t depth) {
    text_add(xml, "<BehaviorTree ID='Main'><Sequence><SubTree ID='Sub'/>");
    write_nested(xml, "<Sequence>", "<SubTree ID='Sub'/>", "</Sequence>", depth - 4);
    text_add(xml, "</Sequence></BehaviorTree>" TREE("Sub", "<Sequence><A/></Sequence>"));
}

static void write_nodes(text *xml, size_t count) {
    enum { PER_SUBTREE = 1000 };
    text_add(xml, "<BehaviorTree ID='Sub'><Sequence>");
    text_repeat(xml, "<AlwaysSuccess/>", PER_SUBTREE - 2);
    text_add(xml, "</Sequence></BehaviorTree><BehaviorTree ID='Main'><Sequence>");
    text_repeat(xml, "<SubTree ID='Sub'/>", (count - 1) / PER_SUBTREE);
    text_repeat(xml, "<AlwaysSuccess/>", (count - 1) % PER_SUBTREE);
    text_add(xml, "</Sequence></BehaviorTree>");
}

/* Tags and names count as well as values. */
static void write_attribute_text(text *xml, size_t size) {
    enum { PER_SUBTREE = 1 << 16 };
    size -= strlen("Sequence_note");
    text_add(xml, "<BehaviorTree ID='Sub'><AlwaysSuccess _note='");
    text_repeat(xml, "x", PER_SUBTREE - strlen("AlwaysSuccess_note") - strlen("SubTreeIDSub"));
    text_add(xml, "'/></BehaviorTree><BehaviorTree ID='Main'><Sequence _note='");
    text_repeat(xml, "x", size % PER_SUBTREE);
    text_add(xml, "'>");
    text_repeat(xml, "<SubTree ID='Sub'/>", size / PER_SUBTREE);
    text_add(xml, "</Sequence></BehaviorTree>");
}

static void write_passed_text(text *xml, size_t size) {
    enum { LONG_SCRIPT = 1 << 16 };
    text_add(xml, "<BehaviorTree ID='Main'><SubTree ID='Sub' short='1' long='1");
    text_repeat(xml, " ", LONG_SCRIPT - 1);
    text_add(xml, "'/></BehaviorTree><BehaviorTree ID='Sub'><Sequence>");
    text_repeat(xml, "<Script code='{long}'/>", size / LONG_SCRIPT);
    text_repeat(xml, "<Script code='{short}'/>", size % LONG_SCRIPT);
    text_add(xml, "</Sequence></BehaviorTree>");
}

static void write_script(text *xml, const char *opener, const char *closer, size_t depth) {
    text_add(xml, "<Script code='");
    write_nested(xml, opener, "1", closer, depth);
    text_add(xml, "'/>");
}

static void write_parentheses(text *xml, size_t depth) {
    write_script(xml, "1 + (", ")", depth);
}

static void write_prefixes(text *xml, size_t depth) {
    write_script(xml, "!", "", depth);
}

static void write_choices(text *xml, size_t depth) {
    write_script(xml, "0 ? 0 : ", "", depth);
}

static void write_assignments(text *xml, size_t depth) {
    write_script(xml, "a := ", "", depth);
}

static void write_calls(text *xml, size_t depth) {
    write_script(xml, "minus(1, ", ")", depth);
}

static void write_includes(text *xml, size_t depth) {
    for (size_t level = 1; level <= depth; level++) {
        char path[32];
        snprintf(path, sizeof path, "%zu.xml", level);
        if (level < depth)
            text_add(xml, ROOT("<include path='%zu.xml'/>"), level + 1);
        put_file(path, level < depth ? text_of(xml) : ROOT(TREE("Main", "<A/>")));
        text_clear(xml);
    }
    text_add(xml, ROOT("<include path='1.xml'/>"));
}

static tw_status succeed(tw_node *node) {
    (void)node;
    return TW_SUCCESS;
}

static void write_ports(text *xml, size_t count) {
    if (count == TW_MAX_PORTS)
        add_type((tw_node_type){
            .name = "Open", .behavior = &(tw_behavior){.tick = succeed}, .open_ports = true});
    text_add(xml, "<Open");
    for (size_t port = 0; port < count; port++)
        text_add(xml, " p%zu='1'", port);
    text_add(xml, "/>");
}

static void write_attributes(text *xml, size_t count) {
    text_add(xml, "<AlwaysSuccess");
    for (size_t i = 0; i < count; i++)
        text_add(xml, " _note_%zu=''", i);
    text_add(xml, "/>");
}

static void write_model_ports(text *xml, size_t count) {
    text_add(xml, TREE("Main", "<A/>") "<TreeNodesModel><Action ID='Wide'>");
    for (size_t port = 0; port < count; port++)
        text_add(xml, "<input_port name='p%zu'/>", port);
    text_add(xml, "</Action></TreeNodesModel>");
}

#define TOO_DEEP "deeper than the limit of 1000 levels"
#define TOO_NESTED "the script nests deeper than the limit of 200 levels"

static const limit limits[] = {
    {"depth", write_depth, 1000, TOO_DEEP},
    {"depth through subtrees", write_subtree_chain, 1000, TOO_DEEP},
    {"depth at a subtree's second use", write_deep_second_use, 1000, TOO_DEEP},
    {"nodes", write_nodes, 1000000, "more than the limit of 1000000 nodes"},
    {"attribute text", write_attribute_text, 64 << 20,
     "more than the limit of 64 MiB of tags and attributes"},
    {"passed text", write_passed_text, 16 << 20, "SubTree ports pass the limit of 16 MiB"},
    {"parentheses", write_parentheses, 200, TOO_NESTED},
    {"prefixes", write_prefixes, 200, TOO_NESTED},
    {"choices", write_choices, 200, TOO_NESTED},
    {"assignments", write_assignments, 200, TOO_NESTED},
    {"calls", write_calls, 200, TOO_NESTED},
    {"includes", write_includes, 32, "includes are nested deeper than the limit of 32"},
    {"attributes", write_attributes, 100000, "more than the limit of 100000 attributes"},
    {"ports", write_ports, 254, "more than the limit of 254 ports"},
    {"a model's ports", write_model_ports, 254, "more than the limit of 254 ports"},
};

static size_t count_diagnostics(void) {
    size_t count = 0;
    for (const char *at = text_of(&rig.diagnostics); *at; at++)
        count += *at == '\n';
    return count;
}

static void assert_only_refusal(const char *refusal) {
    assert_null(rig.program);
    assert_contains(text_of(&rig.diagnostics), refusal);
    assert_int_equal(count_diagnostics(), 1);
}

static void test_limit(void **state) {
    const limit *row = *state;
    row->write(&rig.scratch, row->most);
    load(text_of(&rig.scratch));
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_SUCCESS);
    text_clear(&rig.scratch);
    row->write(&rig.scratch, row->most + 1);
    try_load(text_of(&rig.scratch));
    assert_only_refusal(row->refusal);
}

DEFINE_TEST(a_file_or_a_text_may_have_64_mib) {
    static const char start[] = ROOT(TREE("Main", "<A/>")) "<!--";
    text_add(&rig.scratch, start);
    text_repeat(&rig.scratch, " ", (64 << 20) - strlen(start) - strlen("-->"));
    text_add(&rig.scratch, "-->");
    put_file("large.xml", text_of(&rig.scratch));
    adopt(tw_load_file(rig.registry, "large.xml", &rig.options));
    adopt(tw_load_text(rig.registry, text_of(&rig.scratch), &rig.options));

    text_add(&rig.scratch, " ");
    put_file("large.xml", text_of(&rig.scratch));
    unload();
    rig.program = tw_load_file(rig.registry, "large.xml", &rig.options);
    assert_only_refusal("large.xml: cannot read the file: it is larger than the limit of 64 MiB");
    unload();
    rig.program = tw_load_text(rig.registry, text_of(&rig.scratch), &rig.options);
    assert_only_refusal("larger than the limit of 64 MiB");
}

DEFINE_TEST(an_endless_file_is_refused) {
    rig.program = tw_load_file(rig.registry, "/dev/zero", &rig.options);
    assert_only_refusal("larger than the limit of 64 MiB");
}

static bool load_repeated(const char *node, size_t count) {
    text_clear(&rig.scratch);
    text_add(&rig.scratch, "<Sequence>");
    write_nested(&rig.scratch, node, "</Sequence>", "", count);
    return try_load(text_of(&rig.scratch));
}

DEFINE_TEST(errors_and_warnings_stop_at_a_thousand_each) {
    static const char *const faults[][2] = {
        {"<Inverter/>", "too many errors; stopping"},
        {"<A ID='B'/>", "any further warnings are left out"},
    };
    for (size_t is_warning = 0; is_warning < TW_COUNT(faults); is_warning++) {
        for (size_t count = 999; count <= 1001; count++) {
            assert_int_equal(load_repeated(faults[is_warning][0], count), is_warning);
            bool has_notice = strstr(text_of(&rig.diagnostics), faults[is_warning][1]) != NULL;
            assert_int_equal(has_notice, count >= 1000);
            assert_int_equal(count_diagnostics() - has_notice, has_notice ? 1000 : count);
        }
    }
}

/* Models may hold elements that mean nothing, so these cost no more than their reading. */
static void write_elements(size_t count) {
    enum { OTHERS = 4 };
    text_clear(&rig.scratch);
    text_add(&rig.scratch, TREE("Main", "<A/>") "<TreeNodesModel>");
    write_nested(&rig.scratch, "<x/>", "</TreeNodesModel>", "", count - OTHERS);
}

DEFINE_TEST(the_files_may_have_two_million_elements) {
    write_elements(2000000);
    load(text_of(&rig.scratch));
    write_elements(2000001);
    try_load(text_of(&rig.scratch));
    assert_only_refusal("the files have more than 2000000 elements");
}

DEFINE_TEST(a_long_flat_script_is_not_nested) {
    text_add(&rig.scratch, "<Script code='a := 0");
    write_nested(&rig.scratch, " + (1)", "; b := 1", " && 1 <= 1 <= 1", 20000);
    text_add(&rig.scratch, "'/>");
    load(text_of(&rig.scratch));
    expect("-> SUCCESS a=20000 b=true");
}

static void assert_refused_in_little_memory(const char *refusal) {
    rig.bytes_requested = 0;
    try_load(text_of(&rig.scratch));
    assert_only_refusal(refusal);
    assert_in_range(rig.bytes_requested, 1, 1 << 20);
}

DEFINE_TEST(an_entity_bomb_is_not_expanded) {
    text_add(&rig.scratch, "<!DOCTYPE root [<!ENTITY e0 'ha'>");
    for (int i = 0; i < 40; i++)
        text_add(&rig.scratch, "<!ENTITY e%d '&e%d;&e%d;'>", i + 1, i, i);
    text_add(&rig.scratch, "]>" ROOT(TREE("Main", "<A name='&e40;'/>")));
    assert_refused_in_little_memory(
        "a DOCTYPE with declarations, such as entities, is not supported");
}

DEFINE_TEST(a_subtree_bomb_is_not_expanded) {
    text_add(&rig.scratch, TREE("Main", "<SubTree ID='70'/>") TREE("0", "<A/>"));
    for (int i = 0; i < 70; i++)
        text_add(&rig.scratch,
                 TREE("%d", "<Sequence><SubTree ID='%d'/><SubTree ID='%d'/></Sequence>"), i + 1, i,
                 i);
    assert_refused_in_little_memory("more than the limit of 1000000 nodes");
}

DEFINE_TEST(a_fault_in_a_long_tag_with_many_uses_is_placed_once) {
    text_add(&rig.scratch, "<BehaviorTree ID='0'><AlwaysSuccess");
    write_nested(&rig.scratch, "\n", " speed='1'/></BehaviorTree>", "", 4000000);
    for (int i = 0; i < 16; i++)
        text_add(&rig.scratch,
                 TREE("%d", "<Sequence><SubTree ID='%d'/><SubTree ID='%d'/></Sequence>"), i + 1, i,
                 i);
    text_add(&rig.scratch, TREE("Main", "<SubTree ID='16'/>"));
    try_load(text_of(&rig.scratch));
    assert_only_refusal("4000002:2: 'AlwaysSuccess' has no port 'speed'");
}

DEFINE_TEST(an_include_bomb_is_read_once) {
    put_file("0.xml", ROOT(TREE("Main", "<A/>")));
    char path[32];
    for (int i = 0; i < 30; i++) {
        snprintf(path, sizeof path, "%d.xml", i + 1);
        text_clear(&rig.scratch);
        text_add(&rig.scratch, ROOT("<include path='%d.xml'/><include path='./%d.xml'/>"), i, i);
        put_file(path, text_of(&rig.scratch));
    }
    adopt(tw_load_file(rig.registry, path, &rig.options));
    expect("A:S -> SUCCESS");
}

DEFINE_TEST(state_of_more_than_2_gib_is_refused) {
    add_type((tw_node_type){.name = "Huge",
                            .behavior = &(tw_behavior){.tick = succeed, .state_size = 1 << 30}});
    load_repeated("<Huge/>", 4);
    assert_only_refusal("larger than the limit of 2 GiB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_file_or_a_text_may_have_64_mib),
        TEST(an_endless_file_is_refused),
        TEST(errors_and_warnings_stop_at_a_thousand_each),
        TEST(the_files_may_have_two_million_elements),
        TEST(a_long_flat_script_is_not_nested),
        TEST(an_entity_bomb_is_not_expanded),
        TEST(a_subtree_bomb_is_not_expanded),
        TEST(a_fault_in_a_long_tag_with_many_uses_is_placed_once),
        TEST(an_include_bomb_is_read_once),
        TEST(state_of_more_than_2_gib_is_refused),
    };
    return RUN_TABLE(limits, test_limit) + cmocka_run_group_tests(tests, NULL, NULL);
}
