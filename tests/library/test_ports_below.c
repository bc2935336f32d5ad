/* Ports that a node has on its children, or on the leaves below it. */
#include "support/expect.h"
#include "support/stand_ins.h"

enum { WEIGHT, MASS, VISITS };

static void note_port(tw_node *node, uint32_t port) {
    text seen = {0};
    for (uint32_t i = 0; i < tw_count_below(node, port); i++) {
        double real = 0;
        if (tw_get_real_below(node, port, i, &real))
            text_add(&seen, "%s%g", i ? "," : "", real);
        else
            text_add(&seen, "%s%s", i ? "," : "", tw_is_given_below(node, port, i) ? "?" : "-");
    }
    note_call("[%s]", text_of(&seen));
    text_free(&seen);
}

/* Notes its children's weights and its leaves' masses, and ticks the first child. */
static tw_step weigh(tw_node *node) {
    note_port(node, WEIGHT);
    note_port(node, MASS);
    assert_false(tw_is_given_below(node, WEIGHT, tw_child_count(node)));
    return tw_set_below(node, VISITS, 0, tw_int(7)) ? tw_tick_child(0) : TW_ERROR;
}

static const char *check_weight(const tw_node *node) {
    tw_value first = tw_literal_below(node, WEIGHT, 0);
    return first.type == TW_REAL && first.as.real == 13 ? "its first weight is 13" : NULL;
}

static tw_status note_mass(tw_node *node) {
    double mass = 0;
    tw_get_real(node, 0, &mass);
    note_call("Crate:%g", mass);
    return TW_SUCCESS;
}

static const tw_port scale_ports[] = {
    {.name = "weight", .type = TW_REAL, .flags = TW_ON_CHILDREN},
    {.name = "mass", .type = TW_REAL, .flags = TW_ON_LEAVES | TW_NOT_NEGATIVE},
    {.name = "visits", .direction = TW_OUT, .type = TW_INT, .flags = TW_ON_CHILDREN},
};

static bool knows(void *context, const char *name) {
    return !strcmp(name, context);
}

static const tw_node_type *provide_without_ports(void *context, tw_type_request *request) {
    static const tw_behavior behavior = {.tick = keep_running};
    static const tw_node_type type = {.name = "Picky", .behavior = &behavior};
    (void)context;
    request->faulty_port = request->port_count ? request->ports[0].name : NULL;
    return request->port_count ? NULL : &type;
}

static void add_nodes(void) {
    static const tw_port crate_ports[] = {{.name = "mass", .type = TW_REAL, .default_text = "9"}};
    static const tw_port gauge_ports[] = {{.name = "mass", .direction = TW_OUT}};
    const tw_behavior *leaf = &(tw_behavior){.tick = note_mass};
    add_type((tw_node_type){.name = "Scale",
                            .kind = TW_CONTROL,
                            .behavior = &(tw_behavior){.enter = weigh},
                            .check = check_weight,
                            PORTS(scale_ports)});
    add_type((tw_node_type){.name = "Crate", .behavior = leaf, PORTS(crate_ports)});
    add_type((tw_node_type){.name = "Gauge", .behavior = leaf, PORTS(gauge_ports)});
    add_type((tw_node_type){.name = "Open", .behavior = leaf, .open_ports = true});
    assert_true(tw_add_provider(rig.registry, &(tw_provider){.name = "picky",
                                                             .context = "Picky",
                                                             .knows = knows,
                                                             .provide = provide_without_ports}));
}

static const story stories[] = {
    {"any child has them",
     V4,
     TREE("Main", "<Scale><Sequence weight='{w}' visits='{v}'><A/></Sequence><B/>"
                  "<SubTree ID='S' weight='3'/><C weight='4' _skipIf='true'/>"
                  "<D weight='5' mass='2' _autonomy='high'/><Open weight='6'/>"
                  "<Picky weight='7' mass='1'/></Scale>") TREE("S", "<A/>"),
     {"[?,-,3,4,5,6,7] [-,-,-,-,2,-,1] A:S -> SUCCESS v=7",
      "w=0.5 | [0.5,-,3,4,5,6,7] [-,-,-,-,2,-,1] A:S -> SUCCESS"}},
    {"a leaf's resolves in its own scope, at each use",
     V4,
     TREE("Main", "<Scale><A/><SubTree ID='S' m='1'/><SubTree ID='S' m='{x}' weight='{m}'/>"
                  "</Scale>") TREE("S", "<Inverter><B mass='{m}'/></Inverter>"),
     {"x=2 m=3 | [-,-,3] [-,1,2] A:S -> SUCCESS"}},
    {"a child's is no remap",
     V4,
     TREE("Main", "<Scale><SubTree ID='S' weight='3' _autoremap='true'/></Scale>")
         TREE("S", "<Real in='{weight}'/>"),
     {"weight=8 | [3] [-] Real:8 -> SUCCESS"}},
    {"unless the subtree's model has that port",
     V4,
     TREE("Main", "<Scale><SubTree ID='S' weight='3'/></Scale>") TREE(
         "S", "<Real in='{weight}'/>") "<TreeNodesModel><SubTree ID='S'>"
                                       "<input_port name='weight'/></SubTree></TreeNodesModel>",
     {"[3] [-] Real:3 -> SUCCESS"}},
    {"a leaf's own input is shared, with its default, and its own output is not",
     ALWAYS,
     "<Scale><Crate mass='2'/><Crate/><Gauge mass='{m}'/></Scale>",
     {"m=1 | [-,-,-] [2,9,-] Crate:2 -> SUCCESS"}},
    {"a decorator with no child is a leaf",
     ALWAYS,
     "<Scale><A/><Delay delay_msec='1' mass='2'/></Scale>",
     {"[-,-] [-,2] A:S -> SUCCESS"}},
    {"nested readers each have their own",
     ALWAYS,
     "<Scale><Scale weight='1'><A weight='2' mass='3'/></Scale><B mass='4'/></Scale>",
     {"[1,-] [3,4] [2] [3] A:S -> SUCCESS"}},
    {"a subtree that has them can be used elsewhere too",
     V4,
     TREE("Main", "<Sequence><SubTree ID='S'/><Scale><SubTree ID='S'/></Scale></Sequence>")
         TREE("S", "<A mass='1'/>"),
     {"A:S [-] [1] A:S -> SUCCESS"}},
};

static void test_with_nodes(void **state) {
    add_nodes();
    test_story(state);
}

static const complaint complaints[] = {
    {"a misspelt one",
     REFUSED,
     "<Scale><A `wieght='1' `mas='1'/></Scale>",
     {"'A' has no port 'wieght' (did you mean 'weight'?)",
      "'A' has no port 'mas' (did you mean 'mass'?)"}},
    {"a misspelt one where any name is taken",
     LOADS,
     TREE("Main", "<Scale><Open `wieght='1'/><SubTree ID='S' `weigt='1'/></Scale>")
         TREE("S", "<A/>"),
     {"warning: no node above reads 'wieght' (did you mean 'weight'?)",
      "warning: no node above reads 'weigt' (did you mean 'weight'?)"}},
    {"no such parent",
     REFUSED,
     "<Scale><Sequence><A `weight='1'/></Sequence></Scale>",
     {"'A' has no port 'weight' ('weight' belongs on the children of 'Scale')"}},
    {"a leaf's on a control",
     REFUSED,
     "<Scale><Sequence `mass='1'><A/></Sequence></Scale>",
     {"'Sequence' has no port 'mass' ('mass' belongs on the leaves below 'Scale')"}},
    {"no reader of a leaf's",
     LOADS,
     "<A `mass='1'/>",
     {"warning: no node above reads 'mass' ('mass' belongs on the leaves below 'Scale')"}},
    {"a bad literal",
     REFUSED,
     "<Scale><A mass='`-1'/></Scale>",
     {"the port 'mass' of 'A' takes a number that is not negative, not '-1'"}},
    {"the type's check sees literals",
     REFUSED,
     "`<Scale><A weight='13'/></Scale>",
     {"'Scale': its first weight is 13"}},
};

static void test_complaint_with_nodes(void **state) {
    add_nodes();
    test_complaint(state);
}

DEFINE_TEST(there_may_be_more_than_a_node_has_ports) {
    add_nodes();
    text_add(&rig.scratch, "<Scale>");
    for (int i = 100; i < 400; i++)
        text_add(&rig.scratch, "<A weight='%d'/>", i);
    text_add(&rig.scratch, "</Scale>");
    load(text_of(&rig.scratch));
    assert_int_equal(call_tree(rig.instance, TICK, rig.now), TW_SUCCESS);
    assert_contains(text_of(&rig.calls), "398,399]");
}

DEFINE_TEST(a_leaf_type_cannot_have_them) {
    tw_node_type type = {
        .name = "L", .behavior = &(tw_behavior){.tick = keep_running}, PORTS(scale_ports)};
    assert_false(tw_add_type(rig.registry, &type));
    assert_contains(tw_registry_error(rig.registry), "only a control or a decorator");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(there_may_be_more_than_a_node_has_ports),
                                       TEST(a_leaf_type_cannot_have_them)};
    return RUN_TABLE(stories, test_with_nodes) + RUN_TABLE(complaints, test_complaint_with_nodes) +
           cmocka_run_group_tests(tests, NULL, NULL);
}
