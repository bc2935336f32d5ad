/* Parsing formulas, binding their names, and the probes that their scripts become. */
#include "compile/outline.h"
#include "logic/formula.h"
#include "support/random.h"
#include "support/rig.h"

static tw_arena arena;
static tw_findings findings;
static tw_document document;
static tw_probe_list probes;

static void start_over(void) {
    tw_arena_free(&arena);
    arena = (tw_arena){.allocator = &tw_libc_allocator};
    findings = (tw_findings){.arena = &arena};
    probes = (tw_probe_list){0};
    text_clear(&rig.diagnostics);
}

static tw_formula *parse(const char *formula, tw_logic logic) {
    start_over();
    document = (tw_document){.name = "<text>", .text = formula, .size = strlen(formula)};
    return tw_parse_formula(&findings, formula, tw_start_of(&document), logic, &probes);
}

static const char *messages(void) {
    tw_report_findings(&findings, &rig.options);
    return text_of(&rig.diagnostics);
}

/* In prefix notation, where precedence has no say. */
static void show(text *out, const tw_formula *formula) {
    static const char *const signs[] = {"true", "false", "",  "!", "&", "|",
                                        ">",    "X",     "F", "G", "U", "R"};
    static const char *const quantifiers[] = {"", "A", "E"};
    text_add(out, "%s%s", quantifiers[formula->quantifier], signs[formula->op]);
    if (formula->op == TW_ATOM)
        text_add(out, "%c:%s", "brsfkeh?"[formula->kind], formula -> name);
    if (formula->within != TW_NEVER)
        text_add(out, "%lld", (long long)formula->within);
    for (uint32_t i = 0; i < formula->operand_count; i++) {
        text_add(out, i ? " " : "(");
        show(out, formula->operands[i]);
    }
    text_add(out, "%s", formula->operand_count ? ")" : "");
}

typedef struct reading {
    const char *formula;
    tw_logic logic;
    const char *expected;
} reading;

static const reading readings[] = {
    {"{a} || {b} && !{c} -> {d} -> {e}", TW_LOGIC_TICK, ">(|(?:a &(?:b !(?:c))) >(?:d ?:e))"},
    {"{a} && {b} U {c} R {d} && true", TW_LOGIC_LTL, "&(?:a U(?:b R(?:c ?:d)) true)"},
    {"G {a} U !X false", TW_LOGIC_LTL, "U(G(?:a) !(X(false)))"},
    {"{a} -> {b} <-> {c}", TW_LOGIC_TICK, "&(>(>(?:a ?:b) ?:c) >(?:c >(?:a ?:b)))"},
    {"GFrunning(A)->FG!failed(B)", TW_LOGIC_LTL, ">(G(F(r:A)) F(G(!(f:B))))"},
    {"G[<=2s] F [ <= 0.5 ms ] halted(A)", TW_LOGIC_LTL, "G2000000000(F500000(h:A))"},
    {"AG EF succeeded(A) && AGEX started(B)", TW_LOGIC_CTL, "&(AG(EF(s:A)) AG(EX(b:B)))"},
    {"A[{a} && {b} U E({c} R {d})]", TW_LOGIC_CTL, "AU(&(?:a ?:b) ER(?:c ?:d))"},
    {"A F[<=1min] skipped(A)", TW_LOGIC_CTL, "AF60000000000(k:A)"},
    {"running( go to 1.5 )\r\n\t|| failed(문 열기)", TW_LOGIC_TICK, "|(r:go to 1.5 f:문 열기)"},
    {"running('Is (it) on?') && failed(\"it's\")", TW_LOGIC_TICK, "&(r:Is (it) on? f:it's)"},
    {"{ mode == '}' }", TW_LOGIC_TICK, "?:mode == '}'"},
};

static void test_reading(void **state) {
    const reading *row = *state;
    const tw_formula *formula = parse(row->formula, row->logic);
    assert_string_equal(messages(), "");
    show(&rig.scratch, formula);
    assert_string_equal(text_of(&rig.scratch), row->expected);
}

static const reading refusals[] = {
    {"", TW_LOGIC_LTL, "1:1: the formula ends where it needs a statement"},
    {"AG true", TW_LOGIC_LTL, "1:1: 'A' belongs to CTL, and this formula is LTL (LTL is about"},
    {"G EF true", TW_LOGIC_LTL, "1:3: 'E' belongs to CTL"},
    {"AG F true", TW_LOGIC_CTL, "1:4: in CTL, each 'F' needs an A or an E before it (write AF"},
    {"AG(true U true)", TW_LOGIC_CTL, "1:9: in CTL, each 'U' needs an A or an E of its own"},
    {"A[true]", TW_LOGIC_CTL, "1:7: the formula needs U or R here, not ']'"},
    {"A[] true", TW_LOGIC_CTL, "not '[]' (for 'always', write G)"},
    {"true U true", TW_LOGIC_TICK, "1:6: this formula is about one tick, so it cannot have 'U'"},
    {"!F true", TW_LOGIC_TICK, "1:2: this formula is about one tick, so it cannot have 'F'"},
    {"[] true", TW_LOGIC_LTL, "(for 'always', write G)"},
    {"G <> true", TW_LOGIC_LTL, "1:3: the formula needs a statement here, not '<>' (for 'event"},
    {"true & true", TW_LOGIC_LTL, "not '&' (write &&)"},
    {"(true => true)", TW_LOGIC_LTL, "1:7: the formula needs an operator or ')' here, not '=>' (w"},
    {"success(X)", TW_LOGIC_LTL, "(write succeeded(NAME))"},
    {"runing(X)", TW_LOGIC_LTL, "(did you mean 'running'?)"},
    {"FALSE", TW_LOGIC_LTL, "(did you mean 'false'?)"},
    {"G battery > 3", TW_LOGIC_LTL, "as in {battery < 20}"},
    {"running()", TW_LOGIC_LTL, "1:9: the formula needs a node's name here, not ')'"},
    {"G(running(A -> failed(B))", TW_LOGIC_LTL, "1:11: this name has no ')' after it"},
    {"running('A)", TW_LOGIC_LTL, "1:9: this name has no closing quote"},
    {"failed(문) &&\n {a", TW_LOGIC_LTL, "2:2: this script has no closing '}'"},
    {"{a == 'b}", TW_LOGIC_LTL, "this script has no closing quote"},
    {"F[<=100] true", TW_LOGIC_LTL, "1:5: the formula needs a time with its unit"},
    {"F[<=99999999999999999999s] true", TW_LOGIC_LTL, "of up to 1,000 days"},
    {"F[<=0.5ns] true", TW_LOGIC_LTL, "a time with its unit"},
    {"F[0,5] true", TW_LOGIC_LTL, "(write a bound as F[<=100ms] or G[<=2s])"},
    {"X[<=1s] true", TW_LOGIC_LTL, "1:2: only F and G take a bound"},
    {"true U[<=1s] true", TW_LOGIC_LTL, "1:7: only F and G take a bound"},
    {"true)", TW_LOGIC_LTL, "1:5: the formula needs an operator or its end here, not ')'"},
};

static void test_refusal(void **state) {
    const reading *row = *state;
    assert_null(parse(row->formula, row->logic));
    assert_contains(messages(), row->expected);
}

static const tw_formula *parse_repeated(const char *before, size_t count, const char *after) {
    text_clear(&rig.scratch);
    text_repeat(&rig.scratch, before, count);
    text_add(&rig.scratch, "true");
    text_repeat(&rig.scratch, after, count);
    return parse(text_of(&rig.scratch), TW_LOGIC_LTL);
}

DEFINE_TEST(nesting_has_a_limit_and_lists_have_none) {
    static const char *const ways[][2] = {
        {"(", ")"}, {"!", ""}, {"G", ""}, {"true -> ", ""}, {"true U ", ""}};
    for (size_t i = 0; i < TW_COUNT(ways); i++) {
        assert_non_null(parse_repeated(ways[i][0], TW_MAX_NESTING, ways[i][1]));
        assert_null(parse_repeated(ways[i][0], TW_MAX_NESTING + 1, ways[i][1]));
        assert_contains(messages(), "limit of 200 levels");
    }
    assert_non_null(parse_repeated("(true <-> ", 8, ")"));
    assert_null(parse_repeated("(true <-> ", 9, ")"));
    assert_null(parse_repeated("true <-> ", 9, ""));
    assert_int_equal(parse_repeated("({a} <-> {b}) && ", 50000, "")->operand_count, 50001);
    assert_int_equal(probes.list.count, 2);
}

DEFINE_TEST(any_text_gives_a_formula_or_one_error) {
    static const char *const pieces[] = {"G", "F",  "A",   "E",    "U",  "(",       ")",  "[",
                                         "]", "&&", "->",  "<->",  "!",  "{a}",     "{",  "'",
                                         " ", "<=", "1ms", "true", "문", "failed(", "\n", "\xEB"};
    dice d = {1};
    for (int i = 0; i < 20000; i++) {
        text_clear(&rig.scratch);
        for (uint32_t count = roll(&d, 8); count; count--)
            text_add(&rig.scratch, "%s", PICK(&d, pieces));
        const tw_formula *formula = parse(text_of(&rig.scratch), (tw_logic)roll(&d, 3));
        assert_int_equal(findings.error_count, formula == NULL);
    }
}

static bool compile(const char *fragment, bool is_abstract) {
    unload();
    tw_source *source = tw_source_create(rig.registry);
    const char *xml = whole_xml(fragment);
    tw_source_add_text(source, "<text>", xml, strlen(xml));
    rig.program =
        (is_abstract ? tw_compile_abstract : tw_compile_probed)(source, &rig.options, &probes);
    tw_source_destroy(source);
    return rig.program != NULL;
}

static const char named_tree[] =
    "<Sequence name='Top'><Fallback name='Move'><Move/><Move name='again'/></Fallback>"
    "<Fallback name='Dock'><Inverter><Turn name='Move'/></Inverter><Turn name='a/b'/></Fallback>"
    "</Sequence>";

static const struct meaning {
    const char *name;
    const char *expected;
} meanings[] = {
    {"Move", "2 6 "},
    {"Turn", "6 7 "},
    {"Dock", "4 "},
    {"Fallback", "1 4 "},
    {"a/b", "7 "},
    {"#1", "1 "},
    {"Dock/Move", "6 "},
    {"Top/Move", "2 3 6 "},
    {"Top/Dock/Inverter", "5 "},
    {"Mvoe", "1:10: the tree 'Main' has no node 'Mvoe' (did you mean 'Move'?)\n"},
    {"Dok/Move", "(did you mean 'Dock'?)\n"},
    {"Dock/again", "(each step of a path must be below the one before it)\n"},
    {"#8", "(its nodes are #0 to #7)\n"},
};

static void test_meaning(void **state) {
    const struct meaning *row = *state;
    char written[64];
    (void)snprintf(written, sizeof written, "G failed(%s)", row->name);
    tw_formula *formula = parse(written, TW_LOGIC_LTL);
    assert_true(compile(named_tree, true));
    if (!tw_bind_formula(formula, tw_index_names(&arena, rig.program), &findings)) {
        assert_contains(messages(), row->expected);
        return;
    }
    tw_facts facts = formula->operands[0]->facts;
    for (uint32_t i = 0; i < facts.count; i++) {
        assert_int_equal(tw_kind_of_fact(facts.items[i]), TW_FACT_FAILED);
        text_add(&rig.scratch, "%u ", tw_subject_of(facts.items[i]));
    }
    assert_string_equal(text_of(&rig.scratch), row->expected);
}

DEFINE_TEST(a_formula_about_one_tick_follows_its_truth_table) {
    const tw_formula *formula = parse("({a} <-> {b}) && true || !({c} -> false)", TW_LOGIC_TICK);
    for (uint32_t row = 0; row < 8; row++) {
        uint8_t happened[3 * TW_FACT_KINDS] = {0};
        for (uint32_t probe = 0; probe < 3; probe++)
            happened[tw_fact_of(TW_FACT_HOLDS, probe)] = row >> probe & 1;
        assert_int_equal(tw_holds_in_tick(formula, happened), row != 1 && row != 2);
    }
}

DEFINE_TEST(probes_read_the_blackboard_and_leave_no_fault) {
    parse("{n == 1} && {@mode == 'go'} && {late > 0}", TW_LOGIC_TICK);
    assert_true(compile("<Script code=\"n := exists(n) ? late : 1; mode := 'go'\"/>", false));
    rig.instance = tw_instance_create(rig.program);
    assert_false(tw_probe_holds(rig.instance, 0));
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_SUCCESS);
    assert_true(tw_probe_holds(rig.instance, 0));
    assert_false(tw_probe_holds(rig.instance, 2));
    assert_true(tw_probe_holds(rig.instance, 1));
    assert_int_equal(rig.instance->fault.error, TW_OK);
    assert_int_equal(tw_tick(rig.instance, rig.now), TW_ERROR);
    assert_false(tw_probe_holds(rig.instance, 2));
    assert_int_equal(rig.instance->fault.node, 0);
    assert_int_equal(tw_entry_count(rig.program), 3);
}

static const reading bad_probes[] = {
    {"true && { batery > 1}", 0,
     "1:11: the root blackboard has no entry 'batery' (did you mean 'b"},
    {"{battery = 1}", 0, "1:2: this script can only read, and it assigns to 'battery' (to comp"},
    {"{battery == idle}", 0, "(if it is a text, put it in quotes: 'idle')"},
    {"{own > 1}", 0, "(a subtree or a node has its own 'own'; remap it to a root entry)"},
    {"{battery.level > 1}", 0, "1:2: the type of 'battery' is not known"},
    {"{exist(battery)}", 0, "1:2: unknown function 'exist' (did you mean 'exists'?)"},
    {"{battery >}", 0, "1:11: the script ends where it needs a value"},
    {"{}", 0, "1:2: the script ends where it needs a value"},
};

static void test_bad_probe(void **state) {
    const reading *row = *state;
    for (int is_abstract = 0; is_abstract < 2; is_abstract++) {
        parse(row->formula, row->logic);
        assert_false(compile("<root BTCPP_format='4' main_tree_to_execute='M'>" TREE(
                                 "M", "<SubTree ID='S' _skipIf='battery'/>")
                                 TREE("S", "<Script code='own := 1'/>") "</root>",
                             is_abstract));
        assert_contains(text_of(&rig.diagnostics), row->expected);
    }
}

DEFINE_TEST(an_abstract_program_describes_what_is_not_known) {
    static const char tree[] =
        TREE("Main",
             "<Sequence><Plan path='{p}'/><Condition ID='Docked' to='{q}'/>"
             "<Script code='r := far(s.x)'/></Sequence>") "<TreeNodesModel><Action ID='Plan'>"
                                                          "<input_port name='goal'/><output_port "
                                                          "name='path'/></Action></TreeNodesModel>";
    start_over();
    assert_true(compile(tree, true));
    assert_string_equal(text_of(&rig.diagnostics), "");
    const tw_node_type *const *types = rig.program->outline->descriptors;
    assert_ptr_equal(types[0], tw_node_at(rig.program, 0)->type);
    assert_string_equal(types[1]->ports[1].name, "path");
    assert_int_equal(types[1]->ports[1].direction, TW_OUT);
    assert_int_equal(rig.program->records[2].links[1], entry_named("p") * sizeof(tw_slot));
    assert_int_equal(types[2]->kind, TW_CONDITION);
    assert_string_equal(tw_node_at(rig.program, 2)->open_port_names[0], "to");
    assert_string_equal(rig.program->outline->origin.function_names.items[0], "far");
    rig.options.strict = true;
    assert_false(compile(tree, true));
    assert_contains(text_of(&rig.diagnostics), "unknown node type 'Docked'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(nesting_has_a_limit_and_lists_have_none),
        TEST(any_text_gives_a_formula_or_one_error),
        TEST(a_formula_about_one_tick_follows_its_truth_table),
        TEST(probes_read_the_blackboard_and_leave_no_fault),
        TEST(an_abstract_program_describes_what_is_not_known),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL) + RUN_TABLE(readings, test_reading) +
                 RUN_TABLE(refusals, test_refusal) + RUN_TABLE(meanings, test_meaning) +
                 RUN_TABLE(bad_probes, test_bad_probe);
    tw_arena_free(&arena);
    return failed;
}
