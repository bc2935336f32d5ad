/* Ports and entries: their types, conversions and stamps. */
#include "support/expect.h"

static const story conversions[] = {
    {"literals take their port's type",
     V4,
     "<Sequence><Bool in='True'/><Bool in='0'/><Int in=' -0x10 '/><Int in='GREEN'/>"
     "<Int in='3.0'/><Real in='+.5'/><Real in='-inf'/><Text in='007'/><Text in=''/>"
     "<Ints in='1; 2;RED'/><Ints in=''/><Any in='5'/></Sequence>",
     {"Bool:true Bool:false Int:-16 Int:2 Int:3 Real:0.5 Real:-inf Text:'007' Text:'' Ints:[1;2;1] "
      "Ints:[] Any:'5' -> SUCCESS"}},
    {"integers are exact to their limits",
     V4,
     "<Sequence><Int in='-9223372036854775808'/><Int in='9223372036854775807'/></Sequence>",
     {"Int:-9223372036854775808 Int:9223372036854775807 -> SUCCESS"}},
    {"a value widens on its way through ports",
     V4,
     "<Sequence><Bool in='true' out='{b}'/><Int in='{b}' out='{i}'/><Real in='{i}' out='{r}'/>"
     "<Text in='{r}' out='{t}'/></Sequence>",
     {"Bool:true Int:1 Real:1 Text:'1' -> SUCCESS b=true i=1 r=1 t='1'"}},
    {"text is read as what it spells, or is an error",
     V4,
     "<Sequence><Text in='{given}' out='{t}'/><Int in='{t}'/></Sequence>",
     {"given=12 | Text:'12' Int:12 -> SUCCESS",
      "given=5s | Text:'5s' -> ERROR: in 'in' of 'Int': the entry 't' holds '5s', which is not an "
      "integer"}},
    {"a number becomes the shortest text that reads back the same",
     V4,
     "<Text in='{x}'/>",
     {"x=0.1 | Text:'0.1' -> SUCCESS",
      "x=0.30000000000000004 | Text:'0.30000000000000004' -> SUCCESS",
      "x=1e300 | Text:'1e+300' -> SUCCESS", "x=true | Text:'true' -> SUCCESS"}},
    {"a script cannot store a fraction in an integer",
     V4,
     "<Sequence><Script code='i := n / 2'/><Int in='{i}'/></Sequence>",
     {"n=8 | Int:4 -> SUCCESS",
      "n=7 | -> ERROR: in 'Script': the entry 'i' is an integer, and cannot hold this value",
      "-> ERROR i=4"}},
    {"writers of two number types share the wider",
     V4,
     "<Sequence><Int in='2' out='{x}'/><Real in='2.5' out='{x}'/></Sequence>",
     {"Int:2 Real:2.5 -> SUCCESS x=2.5"}},
    {"a port without a value is named in the error",
     V4,
     "<Fallback><Int in='{x}'/><A/></Fallback>",
     {"-> ERROR: in 'in' of 'Int': the entry 'x' has no value"}},
    {"so is one that is left out or empty",
     V4,
     "<Real in=''/>",
     {"-> ERROR: in 'in' of 'Real': it has no value"}},
    {"lists pass through entries, and compare by their items",
     V4,
     "<Sequence><Ints in='1;2' out='{a}'/><Ints in='{t}' out='{b}'/>"
     "<Script code='same := a == b; c := a'/></Sequence>",
     {"t=1;2 | Ints:[1;2] Ints:[1;2] -> SUCCESS same=true c=[1;2]",
      "t=1;2;3 | Ints:[1;2] Ints:[1;2;3] -> SUCCESS same=false"}},
    {"a list cannot be joined to a text",
     V4,
     "<Ints in='1' out='{a}' _post='b := 0 .. a'/>",
     {"Ints:[1] -> ERROR: in '_post' of 'Ints': the entry 'a' holds '1', which is not text"}},
    {"one number written as a list's text is a list of one",
     V4,
     "<Sequence><SetBlackboard output_key='q' value='7'/><Ints in='{q}'/></Sequence>",
     {"Ints:[7] -> SUCCESS"}},
    {"a list's items are converted for the port that reads it",
     V4,
     "<Sequence><Ints in='4' out='{q}'/><LoopString queue='{q}' value='{s}'><A/></LoopString>"
     "</Sequence>",
     {"Ints:[4] A:S -> RUNNING s='4'"}},
};

static const story keys[] = {
    {"the ways to spell a key",
     V4,
     "<Sequence><Int in='{ a }' out='b'/><Int in='{=}'/><Int in='='/><Int in='{@b}'/></Sequence>",
     {"a=1 in=2 | Int:1 Int:2 Int:2 Int:1 -> SUCCESS b=1"}},
    {"version 3 also has a dollar sign", V3, "<Text in='${a}'/>", {"a=x | Text:'x' -> SUCCESS"}},
    {"braced text that cannot be a key is a literal",
     V4,
     "<Sequence><Text in='{\"x\":1}'/><Text in='{x: 1}'/><Text in='{}'/><Text in='{a}{b}'/>"
     "</Sequence>",
     {"Text:'{\"x\":1}' Text:'{x: 1}' Text:'{}' Text:'{a}{b}' -> SUCCESS"}},
};

#define TYPED_ON_LINE_2 " (it gets that type at <text>:2)"

static const complaint clashes[] = {
    {"literals that are not of their port's type",
     REFUSED,
     "<Sequence><Int in='`5s'/><Int in='`1.5'/><Int in='`9223372036854775808'/>"
     "<Real in='`1e999'/><Bool in='`2'/></Sequence>",
     {"the port 'in' of 'Int' takes an integer, not '5s'",
      "the port 'in' of 'Int' takes an integer, not '1.5'",
      "the port 'in' of 'Int' takes an integer, not '9223372036854775808'",
      "the port 'in' of 'Real' takes a number, not '1e999'",
      "the port 'in' of 'Bool' takes a boolean, not '2'"}},
    {"an integer just below the range is not rounded into it",
     REFUSED,
     "<Int in='`-9223372036854775809'/>",
     {"the port 'in' of 'Int' takes an integer, not '-9223372036854775809'"}},
    {"likely slips get a suggestion",
     REFUSED,
     "<Sequence><Real in='`0,5'/><Real in='`speed'/><Ints in='`1;x'/></Sequence>",
     {"the port 'in' of 'Real' takes a number, not '0,5' (write decimals with a point)",
      "the port 'in' of 'Real' takes a number, not 'speed' (to read an entry, write {speed})",
      "the port 'in' of 'Ints' takes a list, not '1;x' (each item, between semicolons, must be an "
      "integer)"}},
    {"a negative duration and an unknown choice",
     REFUSED,
     "<Precondition if='1' else='`MAYBE'><Sleep msec='`-1'/></Precondition>",
     {"the port 'else' of 'Precondition' takes one of RUNNING|SUCCESS|FAILURE|SKIPPED, not 'MAYBE'",
      "the port 'msec' of 'Sleep' takes an integer that is not negative, not '-1'"}},
    {"a reader narrower than the writer",
     REFUSED,
     "<Sequence><Real in='1' out='{x}'/>\n<Int in='`{x}'/></Sequence>",
     {"the entry 'x' is used as an integer here, but it is a number" TYPED_ON_LINE_2}},
    {"writers of unrelated types",
     REFUSED,
     "<Sequence><Ints in='1' out='{x}'/>\n<Int in='1' out='`{x}'/></Sequence>",
     {"the entry 'x' is used as an integer here, but it is a list" TYPED_ON_LINE_2}},
    {"arithmetic on a list",
     REFUSED,
     "<Sequence><Ints in='1' out='{x}'/>\n<Script code='y := 2 * `x'/></Sequence>",
     {"the entry 'x' is used as a number here, but it is a list" TYPED_ON_LINE_2}},
    {"constants that the entry cannot hold",
     REFUSED,
     "<Sequence><Int in='{x}'/>\n<Script code='x := `1.5'/>"
     "<SetBlackboard output_key='x' value='`far'/></Sequence>",
     {"the entry 'x' is an integer, so it cannot hold '1.5'" TYPED_ON_LINE_2,
      "the entry 'x' is an integer, so it cannot hold 'far'" TYPED_ON_LINE_2}},
    {"a key that is not known at load",
     REFUSED,
     "<SetBlackboard output_key='`{k}' value='1'/>",
     {"keys are resolved at load, so 'output_key' cannot take its name from the entry 'k' (to mean "
      "that entry, write output_key=\"k\")"}},
};

static void assert_stamp(const char *entry, uint32_t writes, int64_t ms) {
    tw_stamp stamp = tw_entry_stamp(rig.instance, entry_named(entry));
    assert_int_equal(stamp.writes, writes);
    assert_int_equal(stamp.time, ms * TW_MILLISECOND);
}

DEFINE_TEST(each_write_is_counted_and_timed) {
    load("<Sequence><Int in='{a}' out='{b}'/><Script code='c := 1; c := 1'/></Sequence>");
    assert_stamp("b", 0, 0);
    PLAY("+3 a=1 +4 | Int:1 -> SUCCESS", "+5 | Int:1 -> SUCCESS");
    assert_stamp("a", 1, 3);
    assert_stamp("b", 2, 12);
    assert_stamp("c", 4, 12);
}

DEFINE_TEST(a_refused_write_leaves_the_entry_as_it_was) {
    load("<Int in='{a}'/>");
    assert_true(tw_write(rig.instance, entry_named("a"), tw_text("4"), TW_MILLISECOND));
    assert_false(tw_write(rig.instance, entry_named("a"), tw_real(4.5), 0));
    assert_int_equal(tw_last_fault(rig.instance)->error, TW_ERROR_WRONG_TYPE);
    assert_stamp("a", 1, 1);
    expect("Int:4 -> SUCCESS a=4");
}

DEFINE_TEST(an_entry_that_does_not_exist_is_refused) {
    load("<A/>");
    tw_entry missing = tw_find_entry(rig.program, "missing");
    assert_int_equal(missing, TW_NO_ENTRY);
    assert_false(tw_write(rig.instance, missing, tw_int(1), 0));
    assert_int_equal(tw_last_fault(rig.instance)->error, TW_ERROR_NO_ENTRY);
    assert_int_equal(tw_read(rig.instance, missing).type, TW_NONE);
    assert_int_equal(tw_entry_stamp(rig.instance, missing).writes, 0);
}

DEFINE_TEST(the_host_can_declare_entries) {
    rig.options.entries = (const char *[]){"spare", "count"};
    rig.options.entry_count = 2;
    load("<Script code='count = 1'/>");
    expect("spare=x | -> SUCCESS spare='x' count=1");
    assert_false(tw_entry_at(rig.program, entry_named("spare"))->used);
    assert_true(tw_entry_at(rig.program, entry_named("count"))->used);
}

DEFINE_TEST(a_write_copies_texts_and_lists) {
    load("<Any in='{a}' out='{b}'/>");
    char words[] = "kept, not this";
    tw_value items[] = {tw_text_of_size(words, 4), tw_int(2), tw_bool(true)};
    assert_true(tw_write(rig.instance, entry_named("a"), tw_list(items, TW_COUNT(items)), 0));
    words[0] = 'w';
    items[1] = tw_int(3);
    expect("Any:[kept;2;true] -> SUCCESS b=[kept;2;true]");

    tw_value inner = tw_read(rig.instance, entry_named("a")).as.items[0];
    assert_true(tw_write(rig.instance, entry_named("a"), inner, 0));
    assert_string_equal(tw_read(rig.instance, entry_named("a")).as.text, "kept");
}

DEFINE_TEST(lists_do_not_nest) {
    load("<Any in='{a}'/>");
    tw_value items[] = {tw_text("copied first"), tw_list(NULL, 0)};
    assert_false(tw_write(rig.instance, entry_named("a"), tw_list(items, TW_COUNT(items)), 0));
    assert_int_equal(tw_last_fault(rig.instance)->error, TW_ERROR_WRONG_TYPE);
}

DEFINE_TEST(formatting_acts_as_snprintf) {
    tw_value items[] = {tw_int(-12), tw_real(0.25)};
    char room[6];
    assert_int_equal(tw_format_value(tw_list(items, 2), room, sizeof room), strlen("-12;0.25"));
    assert_string_equal(room, "-12;0");
}

int main(void) {
    const struct CMUnitTest host[] = {
        TEST(each_write_is_counted_and_timed),
        TEST(a_refused_write_leaves_the_entry_as_it_was),
        TEST(an_entry_that_does_not_exist_is_refused),
        TEST(the_host_can_declare_entries),
        TEST(a_write_copies_texts_and_lists),
        TEST(lists_do_not_nest),
        TEST(formatting_acts_as_snprintf),
    };
    return RUN_STORIES(conversions) + RUN_STORIES(keys) + RUN_COMPLAINTS(clashes) +
           cmocka_run_group_tests(host, NULL, NULL);
}
