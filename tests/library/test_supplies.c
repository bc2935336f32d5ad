/* Ports that come from outside the tree, and ports that name files. */
#include <stdio.h>

#include "support/expect.h"

static const tw_port note_ports[] = {
    {.name = "word", .type = TW_TEXT, .default_text = "none", .alias = "term"},
    {.name = "file", .type = TW_TEXT, .flags = TW_NAMES_FILE},
    {.name = "files", .type = TW_LIST, .item_type = TW_TEXT, .flags = TW_NAMES_FILE}};

static tw_status note(tw_node *node) {
    char spelled[100];
    for (uint32_t port = 0; port < TW_COUNT(note_ports); port++)
        if (tw_get(node, port).type != TW_NONE) {
            tw_format_value(tw_get(node, port), spelled, sizeof spelled);
            note_call("%s", spelled);
        }
    return TW_SUCCESS;
}

static tw_source *open_source(const char *fragment) {
    add_type((tw_node_type){
        .name = "Note", .behavior = &(tw_behavior){.tick = note}, PORTS(note_ports)});
    tw_source *source = tw_source_create(rig.registry);
    const char *xml = whole_xml(fragment);
    tw_source_add_text(source, "trees/t.xml", xml, strlen(xml));
    rig.options.tree = strstr(xml, "'Top'") ? "Top" : NULL;
    return source;
}

static tw_program *compile_once(tw_source *source) {
    tw_program *program = tw_compile(source, &rig.options);
    tw_source_destroy(source);
    return program;
}

typedef struct supply_row {
    const char *name;
    const char *tree;
    const char *supplies[4][3]; /* selector, port and text */
    const char *wanted;         /* the first tick, or the diagnostics */
} supply_row;

static tw_program *compile_row(const supply_row *row) {
    tw_source *source = open_source(row->tree);
    for (uint32_t i = 0; i < TW_COUNT(row->supplies) && row->supplies[i][0]; i++) {
        const char *const *words = row->supplies[i];
        tw_source_supply(
            source, &(tw_supplied_port){words[0], words[1], words[2], "site/p.yaml", i + 1, 3});
    }
    return compile_once(source);
}

#define BRANCHES                                                                   \
    "<Sequence><Sequence name='L'><ForceSuccess><Note/></ForceSuccess></Sequence>" \
    "<Sequence name='R'><Note/><Note name='N'/></Sequence></Sequence>"
#define USES                                                                                 \
    TREE("Inner", "<Note/>")                                                                 \
    TREE("Outer", "<SubTree ID='Inner'/>")                                                   \
    TREE("Top", "<Sequence><SubTree ID='Outer' name='One'/><SubTree ID='Outer' name='Two'/>" \
                "<SubTree ID='Inner'/></Sequence>")

static const supply_row choices[] = {
    {"a type", BRANCHES, {{"Note", "word", "a"}}, "a a a -> SUCCESS"},
    {"steps need not be adjacent", BRANCHES, {{"L/Note", "word", "a"}}, "a none none -> SUCCESS"},
    {"more steps win",
     BRANCHES,
     {{"R/Note", "word", "b"}, {"Note", "word", "a"}},
     "a b b -> SUCCESS"},
    {"then a name", BRANCHES, {{"N", "word", "b"}, {"Note", "word", "a"}}, "a a b -> SUCCESS"},
    {"then the later",
     BRANCHES,
     {{"R/Note", "word", "a"}, {"Sequence/Note", "term", "b"}},
     "b b b -> SUCCESS"},
    {"each use of a subtree",
     USES,
     {{"Two/Note", "word", "b"}, {"One/Inner/Note", "word", "a"}},
     "a b none -> SUCCESS"},
    {"the tree wins, by either name",
     "<Sequence><Note word='x'/><Note term='y'/><Note word=''/></Sequence>",
     {{"Note", "word", "a"}},
     "x y a -> SUCCESS"},
    {"leaves come before others",
     "<Sequence name='N'><Note name='N'/></Sequence>",
     {{"N", "word", "a"}},
     "a -> SUCCESS"},
    {"a name with a slash", "<Note name='in/out'/>", {{"in/out", "word", "a"}}, "a -> SUCCESS"},
    {"a tree that is not used",
     TREE("Top", "<Note/>") TREE("Spare", "<Sleep/>"),
     {{"Sleep", "msec", "1"}},
     "none -> SUCCESS"},
    {"files are beside their giver",
     "<Sequence><Note file='a' files='b; /c'/><Note name='N'/></Sequence>",
     {{"N", "file", "d"}},
     "none trees/a trees/b;/c none site/d -> SUCCESS"},
};

static void the_closest_selector_gives_the_port(void **state) {
    const supply_row *row = *state;
    adopt(compile_row(row));
    expect(row->wanted);
}

static const supply_row faults[] = {
    {"no such node",
     BRANCHES,
     {{"R/Nte", "word", "a"}},
     "site/p.yaml:1:3: there is no node 'R/Nte' to give 'word' to (did you mean 'Note'?)\n"},
    {"no such path", BRANCHES, {{"L/N", "word", "a"}}, "each step of a path must be below"},
    {"no such port",
     BRANCHES,
     {{"N", "wrod", "a"}},
     "site/p.yaml:1:3: 'Note' has no port 'wrod' (did you mean 'word'?)\n"},
    {"not a port", BRANCHES, {{"N", "name", "a"}}, "'name' is not a port"},
    {"the tree gives it",
     "<Note word='x'/>",
     {{"Note", "word", "a"}},
     "site/p.yaml:1:3: warning: 'word' is not taken from here"},
    {"a tree in itself",
     TREE("Top", "<Sequence><Note/><SubTree ID='Top'/></Sequence>"),
     {{"Note", "word", "a"}},
     "contains itself"},
};

static void a_fault_is_reported_at_its_giver(void **state) {
    const supply_row *row = *state;
    tw_program *program = compile_row(row);
    assert_int_equal(program != NULL, strstr(row->wanted, "warning") != NULL);
    tw_program_destroy(program);
    assert_contains(text_of(&rig.diagnostics), row->wanted);
}

DEFINE_TEST(the_ports_of_an_included_file_start_from_its_folder) {
    put_file("trees/parts/sub.xml", ROOT(TREE("Sub", "<Note file='model'/>")));
    adopt(compile_once(
        open_source(ROOT("<include path='parts/sub.xml'/>" TREE("Top", "<SubTree ID='Sub'/>")))));
    expect("none trees/parts/model -> SUCCESS");
}

DEFINE_TEST(each_allocation_may_fail) {
    tw_source_destroy(open_source("<Note/>"));
    const char *xml = whole_xml(USES);
    rig.options.tree = "Top";
    tw_program *program = NULL;
    for (size_t request = 1; !program; request++) {
        rig.refused_request = rig.requests + request;
        tw_source *source = tw_source_create(rig.registry);
        tw_source_add_text(source, "t.xml", xml, strlen(xml));
        tw_source_supply(source,
                         &(tw_supplied_port){.selector = "Two/Note", .port = "word", .text = "a"});
        program = compile_once(source);
    }
    rig.refused_request = 0;
    text_clear(&rig.diagnostics);
    adopt(program);
    expect("none a none -> SUCCESS");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(the_ports_of_an_included_file_start_from_its_folder),
                                       TEST(each_allocation_may_fail)};
    return RUN_TABLE(choices, the_closest_selector_gives_the_port) +
           RUN_TABLE(faults, a_fault_is_reported_at_its_giver) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
