/* Users' value types. The rig fails a test whose copies and destructions of a Label do not pair. */
#include "support/expect.h"
#include "support/stand_ins.h"

static const story labels[] = {
    {"a literal is parsed, and the object passes through entries",
     V4,
     "<Sequence><Label in='#a' out='{x}'/><Script code='y := x'/><Any in='{y}' out='{z}'/>"
     "<Label in='{z}'/></Sequence>",
     {"Label:(#a) Any:(#a) Label:(#a) -> SUCCESS x=(#a) y=(#a) z=(#a)",
      "Label:(#a) Any:(#a) Label:(#a) -> SUCCESS"}},
    {"text is parsed when it is written or read, and formatted for a text port",
     V4,
     "<Sequence><Text in='{given}' out='{t}'/><Label in='{t}' out='{x}'/><Text in='{x}'/>"
     "</Sequence>",
     {"given=#a x=#old | Text:'#a' Label:(#a) Text:'#a' -> SUCCESS",
      "given=b | Text:'b' -> ERROR: in 'in' of 'Label': the entry 't' holds 'b', which is not of "
      "the port's type"}},
    {"scripts compare objects with `equal`",
     V4,
     "<Sequence><Label in='{a}'/><Label in='{b}'/><ScriptCondition code='a == b'/></Sequence>",
     {"a=#1 b=#1 | Label:(#1) Label:(#1) -> SUCCESS", "b=#2 | Label:(#1) Label:(#2) -> FAILURE"}},
    {"scripts, SetBlackboard and SubTree ports can give an object as text",
     V4,
     "<BehaviorTree ID='Main'><SubTree ID='Sub' a='#a'/></BehaviorTree><BehaviorTree ID='Sub'>"
     "<Sequence><Script code='b := \"#b\"'/><SetBlackboard output_key='c' value='#c'/>"
     "<Label in='{a}'/><Label in='{b}'/><Label in='{c}'/><UnsetBlackboard key='b'/></Sequence>"
     "</BehaviorTree>",
     {"Label:(#a) Label:(#b) Label:(#c) -> SUCCESS",
      "Label:(#a) Label:(#b) Label:(#c) -> SUCCESS"}},
};

static const complaint faults[] = {
    {"literals that were parsed are destroyed when the load fails",
     REFUSED,
     "<Sequence><Label in='#good'/><Label in='`1'/></Sequence>",
     {"the port 'in' of 'Label' takes Label, not '1'"}},
    {"an object read as a number",
     REFUSED,
     "<Sequence><Label in='#a' out='{x}'/><Real in='`{x}'/></Sequence>",
     {"the entry 'x' is used as a number here, but it is Label (it gets that type at <text>:2)"}},
};

DEFINE_TEST(plain_data_needs_only_a_name_and_a_size) {
    load("<ScriptCondition code='a == b'/>");
    assert_true(tw_write_object(rig.instance, entry_named("a"), &point_type, &(point){1, 2}, 0));
    assert_true(tw_write_object(rig.instance, entry_named("b"), &point_type, &(point){1, 2}, 0));
    expect("-> SUCCESS a=(<Point>)");
    assert_true(tw_write_object(rig.instance, entry_named("b"), &point_type, &(point){1, 3}, 0));
    expect("-> FAILURE");
    tw_value stored = tw_read(rig.instance, entry_named("b"));
    assert_ptr_equal(tw_object_type_of(stored), &point_type);
    assert_true(((const point *)stored.as.object)->y == 3);
    assert_int_equal((uintptr_t)stored.as.object % _Alignof(max_align_t), 0);
}

DEFINE_TEST(an_entry_refuses_an_object_of_another_type) {
    load("<Sequence><Label in='{a}'/><Text in='{b}'/></Sequence>");
    assert_false(tw_write_object(rig.instance, entry_named("a"), &point_type, &(point){0}, 0));
    assert_true(tw_write_object(rig.instance, entry_named("a"), &label_type, &(label){"#a"}, 0));
    assert_true(tw_write_object(rig.instance, entry_named("b"), &point_type, &(point){0}, 0));
    expect(
        "Label:(#a) -> ERROR: in 'in' of 'Text': the entry 'b' holds '<Point>', which is not text");
}

DEFINE_TEST(a_value_from_another_instance_is_copied) {
    load("<Label in='{a}'/>");
    tw_instance *other = tw_instance_create(rig.program);
    tw_entry entry = entry_named("a");
    assert_true(tw_write(other, entry, tw_text("#other"), 0));
    assert_true(tw_write(rig.instance, entry, tw_read(other, entry), 0));
    tw_instance_destroy(other);
    expect("Label:(#other) -> SUCCESS");
}

DEFINE_TEST(a_copied_instance_has_its_own_objects) {
    load("<Label in='{a}' out='{b}'/>");
    expect("a=#old | Label:(#old) -> SUCCESS");
    tw_instance *other = tw_instance_create(rig.program);
    assert_true(tw_write(other, entry_named("a"), tw_text("#new"), 0));
    assert_true(tw_instance_copy(rig.instance, other));
    tw_instance_destroy(other);
    PLAY("poll | -> OK a=(#new) b=none", "Label:(#new) -> SUCCESS");
}

int main(void) {
    const struct CMUnitTest host[] = {
        TEST(plain_data_needs_only_a_name_and_a_size),
        TEST(an_entry_refuses_an_object_of_another_type),
        TEST(a_value_from_another_instance_is_copied),
        TEST(a_copied_instance_has_its_own_objects),
    };
    return RUN_STORIES(labels) + RUN_COMPLAINTS(faults) + cmocka_run_group_tests(host, NULL, NULL);
}
