/* Choosing a dialect and a Nav2 release. */
#include <stdlib.h>

#include "support/expect.h"

typedef struct dialect_case {
    const char *name;
    const char *root_attributes;
    const char *sign; /* a node that is never ticked */
    tw_dialect dialect;
} dialect_case;

/* Only version 3 repeats within one tick. */
static tw_dialect dialect_of(const char *root_attributes, const char *sign) {
    text_clear(&rig.scratch);
    text_add(&rig.scratch,
             "<root main_tree_to_execute='Main' %s><BehaviorTree ID='Sub'><A/></BehaviorTree>"
             "<BehaviorTree ID='Main'><Fallback><Repeat num_cycles='2'><A/></Repeat>%s</Fallback>"
             "</BehaviorTree></root>",
             root_attributes, sign);
    load(text_of(&rig.scratch));
    return tw_tick(rig.instance, rig.now) == TW_SUCCESS ? TW_DIALECT_3 : TW_DIALECT_4;
}

static const dialect_case dialects[] = {
    {"no sign", "", "", TW_DIALECT_3},
    {"format 4", "BTCPP_format='4'", "<SubTreePlus ID='Sub'/>", TW_DIALECT_4},
    {"format 3", "BTCPP_format='3'", "<Sleep msec='1'/>", TW_DIALECT_3},
    {"a node of version 4", "", "<Action ID='Sleep' msec='1'/>", TW_DIALECT_4},
    {"a name of version 4", "", "<SequenceWithMemory><A/></SequenceWithMemory>", TW_DIALECT_4},
    {"a name of version 3", "", "<SequenceStar><A/></SequenceStar>", TW_DIALECT_3},
    {"a port of version 4", "", "<Parallel success_count='1'><A/></Parallel>", TW_DIALECT_4},
    {"a port of version 3", "", "<Parallel success_threshold='1'><A/></Parallel>", TW_DIALECT_3},
    {"a port of Tickwood's own", "", "<Parallel halt_order='reverse'><A/></Parallel>",
     TW_DIALECT_3},
    {"a condition", "", "<A _skipIf='true'/>", TW_DIALECT_4},
    {"_autoremap", "", "<SubTree ID='Sub' _autoremap='true'/>", TW_DIALECT_4},
    {"a root key", "", "<Int in='{@x}'/>", TW_DIALECT_4},
    {"{=}", "", "<Int in='{=}'/>", TW_DIALECT_4},
    {"bare SubTree ports alone", "", "<SubTree ID='Sub' a='x'/>", TW_DIALECT_3},
    {"braced SubTree ports alone", "", "<SubTree ID='Sub' a='{x}'/>", TW_DIALECT_3},
    {"both, and a sign of version 3", "",
     "<SubTree ID='Sub' a='x' b='{x}' __shared_blackboard='false'/>", TW_DIALECT_3},
    {"both, and a sign of version 4", "", "<SubTree ID='Sub' a='x' b='{x}' _while='1'/>",
     TW_DIALECT_4},
};

static void test_dialect(void **state) {
    const dialect_case *row = *state;
    assert_int_equal(dialect_of(row->root_attributes, row->sign), row->dialect);
    for (rig.options.dialect = TW_DIALECT_3; rig.options.dialect <= TW_DIALECT_4;
         rig.options.dialect++)
        assert_int_equal(dialect_of(row->root_attributes, row->sign), rig.options.dialect);
}

static const complaint faults[] = {
    {"both kinds of SubTree port and no other sign",
     REFUSED,
     "<root main_tree_to_execute='Main'><BehaviorTree ID='Sub'><A/></BehaviorTree>"
     "<BehaviorTree ID='Main'><SubTree ID='Sub' a='{x}' b='`x'/></BehaviorTree></root>",
     {"this SubTree port is a remap in version 3 and a literal in version 4, and nothing says "
      "which this file is; choose with --dialect "
      "(or give <root> BTCPP_format=\"3\" or BTCPP_format=\"4\")"}},
    {"an unknown format",
     REFUSED,
     "<root BTCPP_format='`40'><BehaviorTree><A/></BehaviorTree></root>",
     {"BTCPP_format is '40', and must be 3 or 4"}},
    {"version 3 takes a braced output_key as the entry",
     LOADS,
     "<root><BehaviorTree><SetBlackboard output_key='`{k}' value='1'/></BehaviorTree></root>",
     {"warning: 'output_key' is taken as the entry 'k' itself, not as a name in it (to mean that "
      "entry, write output_key=\"k\")"}},
    {"version 4 defaults to Jazzy",
     LOADS,
     "`<NonblockingSequence><A/></NonblockingSequence>",
     {"warning: Nav2 jazzy has no 'NonblockingSequence', so this is lyrical's (if the tree is for "
      "that release, use --nav2 lyrical)"}},
    {"version 3 defaults to Humble",
     LOADS,
     "<root><BehaviorTree>`<NonblockingSequence><A/></NonblockingSequence></BehaviorTree></root>",
     {"warning: Nav2 humble has no 'NonblockingSequence', so this is lyrical's (if the tree is for "
      "that release, use --nav2 lyrical)"}},
};

DEFINE_TEST(a_users_type_is_no_sign_of_a_dialect) {
    add_type((tw_node_type){
        .name = "Sleep", .behavior = tw_type_at(rig.registry, 0)->behavior, .kind = TW_CONTROL});
    assert_int_equal(dialect_of("", "<Sleep><A/></Sleep>"), TW_DIALECT_3);
}

static bool has_lyricals_nodes(const char *distribution) {
    setenv("ROS_DISTRO", distribution, 1);
    load("<RoundRobin><A/></RoundRobin>");
    return tw_tick(rig.instance, rig.now) == TW_FAILURE;
}

DEFINE_TEST(the_release_comes_from_the_option_or_else_the_environment) {
    assert_true(has_lyricals_nodes("lyrical"));
    assert_false(has_lyricals_nodes("foxy"));
    rig.options.nav2 = tw_nav2_from_name("jazzy");
    assert_false(has_lyricals_nodes("lyrical"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_users_type_is_no_sign_of_a_dialect),
        TEST(the_release_comes_from_the_option_or_else_the_environment),
    };
    return RUN_TABLE(dialects, test_dialect) + RUN_COMPLAINTS(faults) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
