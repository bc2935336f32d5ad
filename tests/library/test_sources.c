/* Trees from several files, and from the builder. */
#include <stdlib.h>
#include <unistd.h>

#include "support/expect.h"

static tw_program *load_main(const char *includes) {
    unload();
    text_clear(&rig.scratch);
    text_add(&rig.scratch, ROOT("\n%s\n" TREE("Main", "<SubTree ID='Sub'/>")), includes);
    put_file("trees/main.xml", text_of(&rig.scratch));
    return tw_load_file(rig.registry, "trees/main.xml", &rig.options);
}

static void assert_refused(const tw_program *program, const char *diagnostics) {
    assert_null(program);
    assert_string_equal(text_of(&rig.diagnostics), diagnostics);
}

DEFINE_TEST(an_include_is_found_beside_the_file_that_names_it) {
    put_file("trees/parts/first.xml", ROOT("<include path='../../shared/sub.xml'/>"));
    put_file("shared/sub.xml",
             "<root main_tree_to_execute='Sub'>" TREE("Sub", "\n <A/>") "</root>");
    adopt(load_main("<include path='parts/first.xml'/>"));
    expect("A:S -> SUCCESS");
    assert_string_equal(tw_tree_name(rig.program), "Main");
    assert_string_equal(tw_node_at(rig.program, 1)->file, "trees/parts/../../shared/sub.xml");
    assert_int_equal(tw_node_at(rig.program, 1)->line, 2);
}

DEFINE_TEST(a_package_is_found_in_the_first_prefix_that_has_it) {
    put_file("overlay/share/other/sub.xml", "");
    put_file("install/share/robot/bt/sub.xml", ROOT(TREE("Sub", "<A/>")));
    put_file("system/share/robot/bt/sub.xml", ROOT(TREE("Sub", "<B/>")));
    setenv("AMENT_PREFIX_PATH", "overlay::install:system", 1);
    adopt(load_main("<include ros_pkg='robot' path='bt/sub.xml'/>"));
    expect("A:S -> SUCCESS");
    assert_refused(load_main("<include ros_pkg='rover' path='bt/sub.xml'/>"),
                   "trees/main.xml:2:19: cannot find the ROS package 'rover' in AMENT_PREFIX_PATH "
                   "(source the setup file of the workspace that has it)\n");
}

DEFINE_TEST(a_file_that_is_reached_twice_is_read_once) {
    put_file("trees/left.xml", ROOT("<include path='sub.xml'/>"));
    put_file("trees/right.xml", ROOT("<include path='link.xml'/>"));
    put_file("trees/sub.xml", ROOT(TREE("Sub", "<A/>") "\n<stray/>"));
    assert_int_equal(symlink("sub.xml", "trees/link.xml"), 0);
    rig.program = load_main("<include path='left.xml'/><include path='right.xml'/>");
    assert_non_null(rig.program);
    assert_string_equal(
        text_of(&rig.diagnostics),
        "trees/sub.xml:2:1: warning: <stray> is ignored here, outside any <BehaviorTree>\n");
}

DEFINE_TEST(a_circle_of_includes_is_named) {
    put_file("trees/a.xml", ROOT("<include path='b.xml'/>"));
    put_file("trees/b.xml", ROOT("\n<include path='./a.xml'/>"));
    assert_refused(load_main("<include path='a.xml'/>"),
                   "trees/b.xml:2:16: the includes go round in a circle: trees/a.xml -> "
                   "trees/b.xml -> trees/a.xml\n");
}

DEFINE_TEST(the_faults_of_all_files_come_in_one_load) {
    put_file("trees/broken.xml", "<root>\n</rot>");
    put_file("trees/sub.xml", ROOT(TREE("Sub", "\n<Inverter/>")));
    assert_refused(
        load_main("<include path='broken.xml'/>\n<include "
                  "path='missing.xml'/>\n<include/>\n<include path='.'/>"
                  "<include path='sub.xml'/>"),
        "trees/main.xml:3:16: cannot include 'trees/missing.xml': No such file or directory\n"
        "trees/main.xml:4:1: <include> needs a 'path'\n"
        "trees/main.xml:5:16: cannot include 'trees/.': Is a directory\n"
        "trees/broken.xml:2:3: the XML is not well formed: mismatched tag (<root> on line 1 is "
        "still open)\n"
        "trees/sub.xml:2:1: 'Inverter' takes 1 child, and has 0\n");
}

DEFINE_TEST(a_missing_file_is_named) {
    assert_refused(tw_load_file(rig.registry, "no/such.xml", &rig.options),
                   "no/such.xml: cannot read the file: No such file or directory\n");
}

DEFINE_TEST(a_file_of_models_gives_nothing_else) {
    put_file(
        "models.xml",
        "<root BTCPP_format='5'>" TREE(
            "Main", "<Unknown/>") "<TreeNodesModel><Action ID='Dock'/></TreeNodesModel></root>");
    put_file("main.xml", ROOT(TREE("Main", "<Dock/>")));
    tw_source *source = tw_source_create(rig.registry);
    tw_source_add_models(source, "models.xml");
    tw_source_add_file(source, "main.xml");
    rig.options.strict = true;
    assert_true(tw_check(source, &rig.options));
    assert_string_equal(text_of(&rig.diagnostics), "");
    tw_source_destroy(source);
}

DEFINE_TEST(one_source_compiles_to_any_of_its_trees) {
    static const char xml[] = ROOT(TREE("First", "<A/>") TREE("Second", "<B/>")) "not part of it";
    tw_source *source = tw_source_create(rig.registry);
    tw_source_add_text(source, "name", xml, strlen(xml) - strlen("not part of it"));
    rig.options.tree = "First";
    adopt(tw_compile(source, &rig.options));
    expect("A:S -> SUCCESS");
    rig.options.tree = "Second";
    adopt(tw_compile(source, &rig.options));
    tw_source_destroy(source);
    expect("B:S -> SUCCESS");
}

/* A word opens an element, `name=value` is an attribute, and `/` closes. */
static tw_program *build(const char *words) {
    unload();
    tw_source *source = tw_source_create(rig.registry);
    char *rest = NULL;
    char *copy = strdup(words);
    for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        char *equals = strchr(word, '=');
        if (equals) {
            *equals = '\0';
            tw_source_attribute(source, word, equals + 1);
        } else if (*word == '/') {
            tw_source_close(source);
        } else {
            tw_source_open(source, word);
        }
    }
    free(copy);
    tw_program *program = tw_compile(source, &rig.options);
    tw_source_destroy(source);
    return program;
}

DEFINE_TEST(the_builder_makes_version_4_trees_and_can_include) {
    put_file("sub.xml", ROOT(TREE("Sub", "<Text in='{a}'/>")));
    adopt(build("main_tree_to_execute=Main include path=sub.xml / "
                "BehaviorTree ID=Main Sequence A do=RS / SubTree ID=Sub a=<&> _post=n:=1 / / /"));
    PLAY("A:R -> RUNNING", "A:S Text:'<&>' -> SUCCESS n=1");
}

DEFINE_TEST(the_builders_faults_are_placed_by_the_elements_number) {
    assert_refused(build("BehaviorTree Sequence A / Int in=1.5 / / /"),
                   "<builder>:4:1: the port 'in' of 'Int' takes an integer, not '1.5'\n");
    assert_refused(build("BehaviorTree Inverter A /"),
                   "<builder>:2:1: <Inverter> was not closed\n");
    assert_refused(build("BehaviorTree A / / /"),
                   "<builder>: tw_source_close has nothing to close\n");
    assert_refused(build(""), "tickwood: there is no tree to load\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_include_is_found_beside_the_file_that_names_it),
        TEST(a_package_is_found_in_the_first_prefix_that_has_it),
        TEST(a_file_that_is_reached_twice_is_read_once),
        TEST(a_circle_of_includes_is_named),
        TEST(the_faults_of_all_files_come_in_one_load),
        TEST(a_missing_file_is_named),
        TEST(a_file_of_models_gives_nothing_else),
        TEST(one_source_compiles_to_any_of_its_trees),
        TEST(the_builder_makes_version_4_trees_and_can_include),
        TEST(the_builders_faults_are_placed_by_the_elements_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
