/* Subtrees, and the rule that takes a key to an entry. */
#include "support/expect.h"

#define TREES(main, sub) TREE("Main", main) "\n" TREE("Sub", sub)
#define SUB_MODEL(ports) "<TreeNodesModel><SubTree ID='Sub'>" ports "</SubTree></TreeNodesModel>"

static const story scopes[] = {
    {"a SubTree answers and halts as its tree does",
     ALWAYS,
     TREES("<SubTree ID='Sub'/>", "<A do='SFKR'/>"),
     {"A:S -> SUCCESS", "A:F -> FAILURE", "A:K -> SKIPPED", "A:R -> RUNNING",
      "halt | A:halt(requested) -> OK"}},
    {"each use has its own state and entries",
     ALWAYS,
     TREES("<Sequence><SubTree ID='Sub'/><SubTree ID='Sub'/><Script code='seen := exists(n)'/>"
           "</Sequence>",
           "<A do='SF' _post='note(n := exists(n) ? n + 1 : 1)'/>"),
     {"A:S note:1 A:S note:1 -> SUCCESS seen=false", "A:F note:2 -> FAILURE"}},
    {"a remap works both ways, through any depth",
     ALWAYS,
     TREES("<SubTree ID='Sub' a='{x}' b='{y}'/>", "<SubTree ID='Inner' in='{a}' out='{b}'/>")
         TREE("Inner", "<Int in='{in}' out='{out}'/>"),
     {"x=3 | Int:3 -> SUCCESS y=3"}},
    {"@ names the root's entry from anywhere, also in a remap",
     ALWAYS,
     TREES("<SubTree ID='Sub'/>", "<SubTree ID='Inner' a='{@x}'/>")
         TREE("Inner", "<Int in='{a}' out='{@y}' _post='@z := a'/>"),
     {"x=3 | Int:3 -> SUCCESS y=3 z=3"}},
    {"{=} remaps to the same name",
     V4,
     TREES("<SubTree ID='Sub' x='{=}'/>", "<Int in='{x}'/>"),
     {"x=3 | Int:3 -> SUCCESS"}},
    {"_autoremap shares all but ports and private keys",
     V4,
     TREES(
         "<SubTree ID='Sub' _autoremap='true' b='5' _post='leaked := exists(_own) || exists(b)'/>",
         "<Script code='sum := a + b; _own := 1'/>"),
     {"a=1 | -> SUCCESS sum=6 leaked=false"}},
    {"_autoremap stops at a parent that does not have it",
     V4,
     TREES("<SubTree ID='Sub' a='{x}' _post='leaked := exists(b)'/>",
           "<SubTree ID='Inner' _autoremap='1'/>") TREE("Inner", "<Script code='a := 1; b := 2'/>"),
     {"-> SUCCESS x=1 leaked=false"}},
    {"a literal acts as the type that it spells",
     V4,
     TREES("<SubTree ID='Sub' off='false' n='007' colour='RED' word='far' code='007' one='7'/>",
           "<Sequence _post='note(!off); note(n + colour); note(word)'><Text in='{code}'/>"
           "<Ints in='{one}'/></Sequence>"),
     {"Text:'007' Ints:[7] note:true note:8 note:'far' -> SUCCESS"}},
    {"a literal is only the entry's first value",
     V4,
     TREES("<SubTree ID='Sub' n='1'/>", "<Script code='note(n += 1)'/>"),
     {"note:2 -> SUCCESS", "note:3 -> SUCCESS"}},
    {"a literal can be a script or a key's name",
     V4,
     TREES("<SubTree ID='Sub' script='note(@x)' key='@x'/>",
           "<Sequence><SetBlackboard output_key='{key}' value='v'/><Script code='{script}'/>"
           "</Sequence>"),
     {"note:'v' -> SUCCESS x='v'"}},
    {"the model's defaults fill in for ports that are left out",
     V4,
     TREES("<SubTree ID='Sub' a='1'/>", "<Script code='c := a + b'/>")
         SUB_MODEL("<input_port name='a' default='10'/><input_port name='b' default='20'/>"
                   "<output_port name='c' default='{sum}'/>"),
     {"-> SUCCESS sum=21"}},
    {"a bare port is a literal in version 4",
     V4,
     TREES("<SubTree ID='Sub' goal='dock'/>", "<Text in='{goal}'/>"),
     {"Text:'dock' -> SUCCESS"}},
    {"a bare port is a remap in version 3",
     V3,
     TREES("<SubTree ID='Sub' goal='dock'/>", "<Text in='{goal}'/>"),
     {"dock=east | Text:'east' -> SUCCESS"}},
    {"SubTreePlus has literals, remaps and __autoremap",
     ALWAYS,
     TREES("<SubTreePlus ID='Sub' a='x' b='{x}' __autoremap='true'/>",
           "<Sequence><Text in='{a}'/><Text in='{b}' out='{c}'/></Sequence>"),
     {"x=far | Text:'x' Text:'far' -> SUCCESS c='far'"}},
    {"__shared_blackboard",
     ALWAYS,
     TREES("<SubTree ID='Sub' __shared_blackboard='true'/>", "<Int in='{_a}' out='{b}'/>"),
     {"_a=1 | Int:1 -> SUCCESS b=1"}},
    {"version 3 lets a tree's ID stand as a tag",
     V3,
     TREES("<Sub a='x'/>", "<Int in='{a}'/>"),
     {"x=1 | Int:1 -> SUCCESS"}},
};

static const complaint faults[] = {
    {"a misspelled tree",
     REFUSED,
     TREES("<SubTree ID='`Sup'/>", "<A/>"),
     {"there is no tree with the ID 'Sup' (did you mean 'Sub'?)"}},
    {"a missing tree",
     REFUSED,
     "<SubTree ID='`Dock'/>",
     {"there is no tree with the ID 'Dock' (define it here, or <include> the file that has it)"}},
    {"a missing tree that the main tree does not need",
     LOADS,
     TREES("<A/>", "<SubTree ID='`Dock'/>"),
     {"warning: there is no tree with the ID 'Dock' (define it here, or <include> the file that "
      "has it)"}},
    {"a tree that contains itself",
     REFUSED,
     TREES("<SubTree ID='Sub'/>", "<Inverter>`<SubTree ID='Main'/></Inverter>"),
     {"the tree 'Main' contains itself, through this SubTree"}},
    {"a SubTree with no ID, or with a child",
     REFUSED,
     TREES("<Sequence>`<SubTree/>`<SubTree ID='Sub'><A/></SubTree></Sequence>", "<A/>"),
     {"<SubTree> needs an 'ID'", "'SubTree' takes 0 children, and has 1"}},
    {"an _autoremap that is no boolean",
     REFUSED,
     TREES("<SubTree ID='Sub' _autoremap='`yes'/>", "<A/>"),
     {"'_autoremap' must be true or false, not 'yes'"}},
    {"a port that the model needs",
     REFUSED,
     TREES("`<SubTree ID='Sub'/>", "<A/>") SUB_MODEL("<input_port name='a'/>"),
     {"the model of 'Sub' has a port 'a' with no default, which is not given here"}},
    {"a literal that the subtree cannot take",
     REFUSED,
     TREES("<SubTree ID='Sub' a='`far'/>", "<Int in='{a}'/>"),
     {"the entry 'a' is an integer, so it cannot hold 'far' (it gets that type at <text>:3)"}},
    {"a clash across a remap",
     REFUSED,
     TREES("<Sequence><Ints in='1' out='{x}'/><SubTree ID='Sub' a='{x}'/></Sequence>",
           "<Int in='`{a}'/>"),
     {"the entry 'x' is used as an integer here, but it is a list (it gets that type at "
      "<text>:2)"}},
    {"writing a literal that was compiled",
     REFUSED,
     TREES("<SubTree ID='Sub' s='1'/>", "<Script code='{s}' _post='`s := 2'/>"),
     {"the entry 's' cannot be written, since line 3 took its text at load"}},
    {"a fault is reported once, however often its tree is used",
     REFUSED,
     TREES("<Sequence><SubTree ID='Sub'/><SubTree ID='Sub'/></Sequence>", "<Int in='`1.5'/>"),
     {"the port 'in' of 'Int' takes an integer, not '1.5'"}},
    {"a check finds a port and an entry that miss each other",
     PASSES_CHECK,
     TREES("<SubTree ID='Sub' `gaol='1'/>", "<Int in='`{goal}'/>"),
     {"warning: nothing in the tree 'Sub' reads or writes its port 'gaol'",
      "warning: the entry 'goal' is read, but nothing in the tree writes it (pass it in through a "
      "port of the SubTree)"}},
};

DEFINE_TEST(the_outline_names_nodes_and_entries) {
    load(TREES("<Inverter><SubTree ID='Sub'/></Inverter>",
               "<Int name='reader' in='{a}' _skipIf='@b'/>"));
    assert_string_equal(tw_tree_name(rig.program), "Main");
    const tw_node_info *node = NULL;
    for (tw_node_id id = 0; (node = tw_node_at(rig.program, id)); id++)
        text_add(&rig.scratch, "%s is %s at %u:%u, depth %u under %d; ", node->name,
                 node->type_name, node->line, node->column, node->depth, (int)node->parent);
    assert_string_equal(text_of(&rig.scratch), "Inverter is Inverter at 2:25, depth 0 under -1; "
                                               "Sub is Sub at 2:35, depth 1 under 0; "
                                               "reader is Int at 3:24, depth 2 under 1; ");
    assert_int_equal(tw_entry_count(rig.program), 2);
    const tw_entry_info *inner = tw_entry_at(rig.program, 1 - entry_named("b"));
    assert_string_equal(inner->name, "a");
    assert_int_equal(inner->subtree, 1);
    assert_int_equal(inner->type, TW_INT);
    assert_int_equal(tw_find_entry(rig.program, "a"), TW_NO_ENTRY);
}

int main(void) {
    const struct CMUnitTest outline[] = {TEST(the_outline_names_nodes_and_entries)};
    return RUN_STORIES(scopes) + RUN_COMPLAINTS(faults) +
           cmocka_run_group_tests(outline, NULL, NULL);
}
