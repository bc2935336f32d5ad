/* The fields of objects, in ports and in scripts, and the functions for arrays. */
#include "support/checkpoints.h"
#include "support/expect.h"
#include "support/random.h"
#include "support/stand_ins.h"
#include "support/structures.h"

#define SCAN "<Scan in='id=7 frame=map x=1 y=2 ranges=3,4,5' out='{s}'/>"
#define SCANNED "Scan:7/map/1,2/3 "
#define AFTER_SCAN(nodes) "<Sequence>" SCAN nodes "</Sequence>"
/* The host writes `s`, and the node that gives it a type is never reached. */
#define GIVEN_SCAN(nodes) \
    "<Sequence>" nodes "<Fallback><AlwaysSuccess/><Scan in='{s}'/></Fallback></Sequence>"

static const story stories[] = {
    {"ports read fields of each type",
     ALWAYS,
     AFTER_SCAN("<Int in='{s.id}'/><Text in='{s.frame}'/><Real in='{s.at.y}'/><Place in='{s.at}'/>"
                "<Real in='{s.ranges[0]}'/><Text in='{ s.ranges[-1] }'/>"),
     {SCANNED "Int:7 Text:'map' Real:2 Place:0//1,2/0 Real:3 Text:'5' -> SUCCESS"}},
    {"a field may be named before its whole",
     V4,
     GIVEN_SCAN("<Script code='a := s.at.x + s.ranges[2]; b := s.frame..s.id'/>"),
     {"s=id=1,frame=f,x=2,ranges=0,0,3 | -> SUCCESS a=5 b='f1'",
      "s=frame=g,ranges=0,0,1 | -> SUCCESS a=1 b='g0'",
      "s=ranges=1 | -> ERROR: in 'code' of 'Script': the entry 's.ranges[2]' has no value"}},
    {"fields are emptied with their whole",
     V4,
     AFTER_SCAN("<Script code='a := exists(s.at)'/><UnsetBlackboard key='s'/>"
                "<Script code='b := exists(s.at) || exists(s.id)'/>"),
     {SCANNED "-> SUCCESS a=true b=false", SCANNED "-> SUCCESS a=true b=false"}},
    {"a field is updated when its whole is",
     V4,
     GIVEN_SCAN("<WasEntryUpdated entry='s.id'/>"),
     {"-> FAILURE", "s=id=1 | -> SUCCESS", "-> FAILURE", "s=id=1 | -> SUCCESS"}},
    {"remaps pass fields, and fields of fields",
     V4,
     TREE("Main", AFTER_SCAN("<SubTree ID='Sub' p='{s.at}' r='{s.ranges}'/>"))
         TREE("Sub", "<Sequence><Real in='{r[0]}'/><SubTree ID='Leaf' v='{p.y}'/></Sequence>")
             TREE("Leaf", "<Script code='note(v); note(@s.id)'/>"),
     {SCANNED "Real:3 note:2 note:7 -> SUCCESS"}},
    {"under _autoremap a key stops at a port with its root's name, and only there",
     V4,
     TREE("Main", AFTER_SCAN("<Scan in='id=8' out='{t}'/><Int in='9' out='{k.v}'/>"
                             "<SubTree ID='Sub' _autoremap='true' s='{t}'/>"))
         TREE("Sub", "<Sequence><Any in='{t}'/><Script code='k := 1'/><SubTree ID='Leaf' "
                     "_autoremap='true'/></Sequence>")
             TREE("Leaf",
                  "<Sequence><Int in='{s.id}'/><Int in='{t.id}'/><Int in='{k.v}'/></Sequence>"),
     {SCANNED "Scan:8//0,0/0 Int:9 Any:(8//0,0/0) Int:8 Int:8 Int:9 -> SUCCESS"}},
    {"a key whose root has no fields is a plain one",
     ALWAYS,
     "<Sequence><Int in='1' out='{a}'/><Int in='2' out='{a.b}'/><Int in='{a.b}' "
     "out='c[0]'/></Sequence>",
     {"Int:1 Int:2 Int:2 -> SUCCESS a=1 a.b=2 c[0]=2"}},
    {"a subtree's script assigns to a plain key with a dot",
     V4,
     TREE("Main", "<SubTree ID='Sub' v='{a.b}'/>") TREE("Sub", "<Script code='v := 1; v += 2'/>"),
     {"-> SUCCESS a.b=3"}},
    {"a SubTree's literal has its fields from the start",
     V4,
     TREE("Main", "<SubTree ID='Sub' s='{frame: map, x: 4}'/>")
         TREE("Sub",
              "<Sequence><Text in='{s.frame}'/><Place in='{s.at}'/>"
              "<Script code='note(exists(s.ranges[0])); s.at.x += 1'/><Scan in='{s}'/></Sequence>"),
     {"Text:'map' Place:0//4,0/0 note:false Scan:0/map/5,0/0 -> SUCCESS",
      "Text:'map' Place:0//5,0/0 note:false Scan:0/map/6,0/0 -> SUCCESS"}},
    {"empty braces are a literal", ALWAYS, "<Scan in='{}'/>", {"Scan:0//0,0/0 -> SUCCESS"}},
    {"an array is read as a list",
     ALWAYS,
     AFTER_SCAN("<Ints in='{s.ranges}'/><Ranges in='{s.ranges}' out='{r}'/><Ints in='{r}'/>"),
     {SCANNED "Ints:[3;4;5] Ranges:0//0,0/3 Ints:[3;4;5] -> SUCCESS"}},
    {"scripts assign to fields, and leave copies alone",
     V4,
     AFTER_SCAN(
         "<Script code='old := s; s.id := 1; s.frame += \"2\"; s.at := \"x=8 y=9\"; s.at.x *= 2;"
         "s.ranges[-1] = s.id > 0 ? 6 : 7; note((s.id += 1) + s.ranges[2])'/><Scan in='{s}'/>"
         "<Scan in='{old}'/><ScriptCondition code='s.id -= 2'/>"),
     {SCANNED "note:8 Scan:2/map2/16,9/3 " SCANNED "-> FAILURE"}},
    {"an assignment makes the whole, through remaps too",
     V4,
     TREE("Main", "<Sequence><SubTree ID='Sub' p='{s.at}' n='{s.id}'/><Scan in='{s}'/></Sequence>")
         TREE("Sub", "<Script code='p.y := 3; n := 4'/>"),
     {"Scan:4//0,3/0 -> SUCCESS"}},
    {"an assignment that does not fit changes nothing",
     V4,
     GIVEN_SCAN("<Script code='s.id := n; s.ranges[2] := 1'/>"),
     {"s=id=1 n=0.5 | -> ERROR: in 'Script': the entry 's.id' is an integer, and cannot hold this "
      "value",
      "n=2 | -> ERROR: in 'Script': the field 's.ranges[2]' cannot hold '1', or an index in it is "
      "out of range",
      "poll | -> OK s=(2//0,0/0)"}},
    {"a script sees the fields of its node's ports",
     V4,
     "<Near in='{given}' home='x=1' if='min(scan.ranges) > home.x + scan.at.x + home.x'/>",
     {"given=x=1,ranges=5,4 | -> SUCCESS", "given=x=1,ranges=5,3 | -> FAILURE"}},
    {"a loop goes through an array",
     V4,
     AFTER_SCAN("<LoopDouble queue='{s.ranges}' value='{r}'><Real in='{r}'/></LoopDouble>"),
     {SCANNED "Real:3 -> RUNNING", "Real:4 -> RUNNING", "Real:5 -> RUNNING", "-> SUCCESS"}},
    {"text that a port cannot parse is explained",
     ALWAYS,
     "<Sequence><Text in='{given}' out='{t}'/><Place in='{t}'/></Sequence>",
     {"given=no | Text:'no' -> ERROR: in 'in' of 'Place': the entry 't' holds 'no', which is not "
      "of the port's type: a Place ends before 'no'"}},
};

static const story measures[] = {
    {"length",
     V4,
     AFTER_SCAN("<Ints in='1;2' out='{l}'/><Script code='a := length(s.ranges); b := length(l);"
                "c := length(\"d\xC3\xA9j\xC3\xA0\"); d := length(s.frame .. 1)'/>"),
     {SCANNED "Ints:[1;2] -> SUCCESS a=3 b=2 c=4 d=4"}},
    {"min and max skip NaN, and count infinities",
     V4,
     GIVEN_SCAN("<Script code='a := min(s.ranges); b := max(s.ranges)'/>"),
     {"s=ranges=nan,2,1,3,nan | -> SUCCESS a=1 b=3",
      "s=ranges=inf,1,-inf | -> SUCCESS a=-inf b=inf", "s=ranges=inf,inf | -> SUCCESS a=inf b=inf",
      "s=ranges=nan | -> SUCCESS a=nan b=nan"}},
    {"bounds",
     V4,
     GIVEN_SCAN("<Script code='a := min(s.ranges, 1, 5); b := max(s.ranges, 1, 5)'/>"),
     {"s=ranges=0,1,5 | -> SUCCESS a=1 b=5", "s=ranges=0.5,6 | -> SUCCESS a=inf b=inf",
      "s=ranges=2,-inf | -> SUCCESS a=-inf b=2", "s=ranges=0,nan | -> SUCCESS a=nan b=nan"}},
    {"with no item, a comparison is an error",
     V4,
     GIVEN_SCAN("<ScriptCondition code='min(s.ranges) > 1'/>"),
     {"s=id=1 | -> ERROR: in 'code' of 'ScriptCondition': a NaN was ordered or tested; check with "
      "isnan() first"}},
    {"lists, and what an untyped entry may hold",
     V4,
     "<Script code='a := max(x, low, 9); b := length(x)'/>",
     {"x=1;3;2 low=0 | -> SUCCESS a=3 b=5",
      "x=1;b | -> ERROR: in 'Script': 'min' and 'max' take an array or a list of numbers, not "
      "'1;b'",
      "x=4 | -> ERROR: in 'Script': 'length' takes an array, a list or a text, not '4'",
      "low=nan | -> ERROR: in 'Script': the bounds of 'min' and 'max' are numbers, not 'nan'",
      "low=10 | -> ERROR: in 'Script': the high bound of 'min' and 'max' is at least the low one, "
      "not '9'"}},
};

#define WHOLE_FROM_A_PORT \
    "(an entry gets its type from a port that writes or reads the whole of it)"

static const complaint complaints[] = {
    {"a field that is not there, in a port and in a script",
     REFUSED,
     AFTER_SCAN("<Real in='`{s.at.z}'/><Script code='a := 1 + `s.speed'/>"),
     {"Scan has no field 'at.z'", "Scan has no field 'speed'"}},
    {"a field that is not there, once, in a remap",
     REFUSED,
     TREE("Main", AFTER_SCAN("<SubTree ID='Sub' p='`{s.place}'/>"))
         TREE("Sub", "<Script code='p.x'/>"),
     {"Scan has no field 'place'"}},
    {"a field of the wrong type",
     REFUSED,
     AFTER_SCAN("<Int in='`{s.at.x}'/><Script code='s.id := `0.5'/>"),
     {"the entry 's.at.x' is used as an integer here, but it is a number (it gets that type at "
      "<text>:2)",
      "the entry 's.id' is an integer, so it cannot hold '0.5' (it gets that type at <text>:2)"}},
    {"a port writes a field",
     REFUSED,
     AFTER_SCAN("<Int in='1' out='`{s.id}'/>"),
     {"a port cannot write the field 's.id' (write another entry, and copy it in a script: s.id := "
      "value)"}},
    {"a type whose fields cannot be set",
     REFUSED,
     "<Sequence><Ranges in='{r}'/><Script code='`r[0] := 1'/></Sequence>",
     {"the fields of Ranges cannot be assigned to"}},
    {"a root with no fields",
     FAILS_CHECK,
     "<Sequence><Ints in='1' out='{a}'/><Script code='`a.b'/><Int in='`{a[0]}'/></Sequence>",
     {"'a' is a list, which has no fields", "'a' is a list, which has no fields"}},
    {"a root with no type",
     REFUSED,
     "<Script code='`a.b'/>",
     {"the type of 'a' is not known, so 'a.b' cannot be looked up " WHOLE_FROM_A_PORT}},
    {"in a check, the host may know the type",
     PASSES_CHECK,
     "<Script code='`a.b'/>",
     {"warning: the type of 'a' is not known, so 'a.b' cannot be looked up " WHOLE_FROM_A_PORT}},
    {"a tree that is not used may get the type from its parent",
     LOADS,
     TREE("Main", "<A/>") TREE("Other", "<Script code='a.b'/>"),
     {NULL}},
    {"only the whole is said to be unwritten",
     PASSES_CHECK,
     "<Sequence><Scan in='`{s}'/><Int in='{s.id}'/><Script code='goal.id := 1'/><Scan "
     "in='{goal}'/></Sequence>",
     {"warning: the entry 's' is read, but nothing in the tree writes it (the host must write it "
      "first)"}},
    {"an index is a number",
     REFUSED,
     "<Script code='a`[i]'/>",
     {"a script cannot contain '[' (an index is a whole number, as in ranges[0] or poses[-1])"}},
    {"a literal that is refused is explained",
     REFUSED,
     "<Sequence><Place in='`{x: no}'/><Script code='s := `\"x=no\"'/><Scan in='{s}'/></Sequence>",
     {"the port 'in' of 'Place' takes Place, not '{x: no}': a Place ends before 'no}'",
      "the entry 's' is Scan, so it cannot hold 'x=no': a Scan ends before 'no' (it gets that type "
      "at <text>:2)"}},
    {"what cannot be measured",
     REFUSED,
     AFTER_SCAN("<Script code='length(`s.id); min(`s.at); max(`1)'/>"),
     {"'length' takes an array, a list or a text, not an integer",
      "'min' and 'max' take an array or a list of numbers, not Place",
      "'min' and 'max' take an array or a list of numbers, not a number"}},
    {"another count of arguments is another function",
     REFUSED,
     "<Script code='`min(1, 2)'/>",
     {"unknown function 'min' (the host or a plugin adds one with tw_add_function)"}},
};

static void test_field_story(void **state) {
    assert_true(add_structures(rig.registry));
    test_story(state);
}

static void test_field_complaint(void **state) {
    assert_true(add_structures(rig.registry));
    test_complaint(state);
}

static void declare_scan(void) {
    static const char *const names[] = {"s"};
    static const tw_object_type *const types[] = {&scan_type};
    rig.options.entries = names;
    rig.options.entry_types = types;
    rig.options.entry_count = 1;
}

DEFINE_TEST(the_host_gives_a_type_and_fields_are_not_root_entries) {
    declare_scan();
    load("<Int in='{s.id}'/>");
    expect("s=id=3 | Int:3 -> SUCCESS");
    assert_int_equal(tw_find_entry(rig.program, "s.id"), TW_NO_ENTRY);
    assert_true(tw_entry_at(rig.program, entry_named("s"))->used);

    char fault[200];
    tw_value refused = tw_text_of_size("id=no more", strlen("id=no"));
    assert_false(tw_write(rig.instance, entry_named("s"), refused, 0));
    tw_describe_refusal(rig.instance, refused, fault, sizeof fault);
    assert_string_equal(
        fault, "the entry 's' is Scan, and cannot hold this value: a Scan ends before 'no'");
    expect("Int:3 -> SUCCESS");
}

DEFINE_TEST(the_host_cannot_write_a_field) {
    assert_true(add_structures(rig.registry));
    rig.options.entries = (const char *const[]){"s.id"};
    rig.options.entry_count = 1;
    assert_false(try_load(SCAN));
    assert_contains(text_of(&rig.diagnostics),
                    "'s.id' is a field, so it cannot be set from outside");
}

DEFINE_TEST(a_mock_leaves_the_type_of_the_port_that_it_stands_in_for) {
    assert_true(add_structures(rig.registry));
    tw_behavior behavior = {.tick = keep_running};
    assert_true(tw_add_substitute(
        rig.registry, &(tw_node_type){.name = "Scan", .behavior = &behavior, .open_ports = true}));
    load("<Sequence><Script code='a := s.id'/><Scan in='{other}' out='{s}'/></Sequence>");
    expect("s=id=3 other=anything | -> RUNNING a=3");
}

static bool answer_42(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    (void)node;
    (void)context;
    (void)arguments;
    *result = tw_int(42);
    return true;
}

DEFINE_TEST(a_hosts_function_wins) {
    assert_true(tw_add_function(rig.registry, "length", &(tw_function){answer_42, NULL, 1}));
    load("<Script code='a := length(1)'/>");
    expect("-> SUCCESS a=42");
}

DEFINE_TEST(fields_come_back_from_a_checkpoint_and_from_a_copy) {
    const char *tree = "<Sequence><Text in='{s.frame}'/><WasEntryUpdated entry='s.at'/></Sequence>";
    declare_scan();
    put_file("empty", "");
    load(tree);
    expect("s=frame=map | Text:'map' -> SUCCESS");
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, NULL));
    resume_in(tree, "");
    tw_instance *resumed = rig.instance;
    rig.instance = tw_instance_create(rig.program);
    assert_true(tw_instance_copy(rig.instance, resumed));
    tw_instance_destroy(resumed);
    PLAY("Text:'map' -> FAILURE", "s=frame=odom | Text:'odom' -> SUCCESS");
}

DEFINE_TEST(a_stale_whole_has_no_fields_to_read_or_to_change) {
    const char *tree = "<Script code='a := exists(s.id); s.at.x := 1'/>";
    declare_scan();
    put_file("empty", "");
    load(tree);
    tw_inbox *inbox =
        tw_inbox_create(rig.program, &(tw_inbox_options){.capacity = 1, .content_size = 8});
    assert_int_equal(tw_post(inbox, entry_named("s"), tw_text("id=1")), TW_POSTED);
    tw_inbox_apply(inbox, rig.instance, rig.now);
    tw_inbox_destroy(inbox);
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, NULL));
    resume_in(tree, "");
    PLAY("-> ERROR: in 'Script': the entry 's' is stale: nothing has written it since the "
         "checkpoint",
         "poll | -> OK a=false", "s=id=2 | -> SUCCESS a=true s=(2//1,0/0)");
}

DEFINE_TEST(fields_follow_their_whole_through_any_writes) {
    declare_scan();
    load(TREE("Main", "<Sequence><Switch3 variable='{step}' case_1='1' case_2='2' case_3='3'>"
                      "<Script code='s.id := n'/><SubTree ID='Sub' p='{s.at}' n='{n}'/>"
                      "<UnsetBlackboard key='s'/><AlwaysSuccess/></Switch3>"
                      "<Script code='seen := exists(s.id) ? s.id * 100 + s.at.x : -1'/></Sequence>")
             TREE("Sub", "<Script code='p.x := n'/>"));
    dice d = {1};
    int id = 0;
    int x = 0;
    for (int i = 0; i < 2000; i++) {
        int step = (int)roll(&d, 4);
        int n = (int)roll(&d, 100);
        id = step == 3 ? 0 : step == 2 ? id : n;
        x = step == 2 ? n : step == 1 ? x : 0;
        text_clear(&rig.scratch);
        if (!step)
            text_add(&rig.scratch, "s=id=%d ", n);
        text_add(&rig.scratch, "step=%d n=%d | -> SUCCESS seen=%d", step, n,
                 step == 3 ? -1 : id * 100 + x);
        expect(text_of(&rig.scratch));
    }
}

DEFINE_TEST(firmware_refuses_fields) {
    assert_true(add_structures(rig.registry));
    tw_source *source = tw_source_create(rig.registry);
    const char *xml = whole_xml(
        "<Sequence><Scan in='{s}'/><Int in='{s.id}'/><Script code='length(s)'/></Sequence>");
    tw_source_add_text(source, "<text>", xml, strlen(xml));
    tw_c_output output = {.prefix = "tree", .header_name = "tree.h"};
    assert_false(tw_emit_c(source, &rig.options, &output, &(tw_footprint){0}));
    tw_source_destroy(source);
    assert_contains(text_of(&rig.diagnostics), "'s.id' is a field, and firmware has no fields");
    assert_contains(text_of(&rig.diagnostics), "no plugin has the function 'length'");
}

static bool load_and_run(void) {
    if (!try_load(text_of(&rig.scratch)) || !rig.instance ||
        tw_tick(rig.instance, rig.now) != TW_SUCCESS)
        return false;
    assert_true(tw_read(rig.instance, entry_named("least")).as.real == 3);
    assert_string_equal(tw_read(rig.instance, entry_named("frame")).as.text, "map!");
    return true;
}

DEFINE_TEST(failing_each_allocation_gives_an_error_and_no_leak) {
    assert_true(add_structures(rig.registry));
    size_t live_blocks = rig.live_blocks;
    for (size_t padding = 0; padding < 60; padding += 7) {
        text_clear(&rig.scratch);
        text_add(&rig.scratch, "<BehaviorTree ID='Main'><Sequence>");
        text_repeat(&rig.scratch, "<Script code='pad := \"a\" .. \"b\"'/>", padding);
        text_add(
            &rig.scratch, "%s",
            SCAN "<SubTree ID='Sub' t='x=1' _autoremap='true'/></Sequence></BehaviorTree>" TREE(
                "Sub", "<Sequence><Place in='{t.at}'/><Scan in='{t}'/><Ints in='{s.ranges}'/>"
                       "<Near in='{s}' home='y=1' if='home.y'/><Script code='s.frame += \"!\";"
                       "s.at := t.at; frame := s.frame; least := min(s.ranges)'/></Sequence>"));
        bool finished = false;
        for (rig.refused_request = 1; !finished; rig.refused_request++) {
            rig.requests = 0;
            finished = load_and_run() && rig.requests < rig.refused_request;
            assert_int_equal(finished, rig.requests < rig.refused_request);
            unload();
            assert_int_equal(rig.live_blocks, live_blocks);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(the_host_gives_a_type_and_fields_are_not_root_entries),
        TEST(the_host_cannot_write_a_field),
        TEST(a_mock_leaves_the_type_of_the_port_that_it_stands_in_for),
        TEST(a_hosts_function_wins),
        TEST(fields_come_back_from_a_checkpoint_and_from_a_copy),
        TEST(a_stale_whole_has_no_fields_to_read_or_to_change),
        TEST(fields_follow_their_whole_through_any_writes),
        TEST(firmware_refuses_fields),
        TEST(failing_each_allocation_gives_an_error_and_no_leak),
    };
    return RUN_TABLE(stories, test_field_story) + RUN_TABLE(measures, test_field_story) +
           RUN_TABLE(complaints, test_field_complaint) + cmocka_run_group_tests(tests, NULL, NULL);
}
