/* The script language. */
#include <math.h>

#include "support/expect.h"
#include "support/random.h"

typedef struct script_case {
    const char *script;
    const char *step;
} script_case;

static void load_script(const char *script) {
    text_clear(&rig.scratch);
    text_add(&rig.scratch, "<Script code=\"%s\"/>", script);
    load(text_of(&rig.scratch));
}

static void test_script(void **state) {
    const script_case *row = *state;
    load_script(row->script);
    expect(row->step);
}

static const script_case literals[] = {
    {"a := 42; b := 0x1F; c := 2.5; d := 1e3; e := 25E-2",
     "-> SUCCESS a=42 b=31 c=2.5 d=1000 e=0.25"},
    {"a := true; b := false; c := GREEN", "-> SUCCESS a=true b=false c=2"},
    {"a := 'x;y'; b := &quot;it's&quot;; c := ''", "-> SUCCESS a='x;y' b='it's' c=''"},
    {"a := 9223372036854775807; b := -9007199254740993",
     "-> SUCCESS a=9223372036854775807 b=-9007199254740993"},
    {"a := 1;; b := 2\n c := 3 d := 4;", "-> SUCCESS a=1 b=2 c=3 d=4"},
    {"a := 1; b := a\n(note(2))", "note:2 -> SUCCESS b=1"},
};

static const script_case operators[] = {
    {"a := 7 + 2; b := 7 - 2; c := 7 * 2; d := 7 / 2", "-> SUCCESS a=9 b=5 c=14 d=3.5"},
    {"a := 6 & 3; b := 6 | 3; c := 6 ^ 3; d := ~6", "-> SUCCESS a=2 b=7 c=5 d=-7"},
    {"a := -x; b := --x; c := !x; d := !!x; e := !0",
     "x=3 | -> SUCCESS a=-3 b=3 c=false d=true e=true"},
    {"a := 1 < 2; b := 2 < 2; c := 2 <= 2; d := 3 <= 2",
     "-> SUCCESS a=true b=false c=true d=false"},
    {"a := 3 > 2; b := 2 > 2; c := 2 >= 2; d := 1 >= 2",
     "-> SUCCESS a=true b=false c=true d=false"},
    {"a := 2 == 2.0; b := 2 != 2; c := true == 1; d := 0.1 + 0.2 == 0.3",
     "-> SUCCESS a=true b=false c=true d=true"},
    {"a := 'ab' < 'b'; b := 'ab' > 'a'; c := 'a' == 'A'; d := 'a' != 'b'",
     "-> SUCCESS a=true b=true c=false d=true"},
    {"a := '10' < '9'; b := '10' < 9; c := 'RED' == 1", "-> SUCCESS a=true b=false c=true"},
    {"a := 'x' + 'y'; b := 'n' .. 1.5; c := 1 .. 2", "-> SUCCESS a='xy' b='n1.5' c='12'"},
    {"a := x + 1; b := x * 1; c := x - 1 < x",
     "x=9007199254740993 | -> SUCCESS a=9007199254740994 b=9007199254740993 c=true"},
    {"a := x + x > x", "x=9223372036854775807 | -> SUCCESS a=true"},
    {"a := 1 / 0; b := isnan(0 / 0); c := isnan(a); d := 0 / 0 == 0 / 0",
     "-> SUCCESS a=inf b=true c=false d=false"},
    {"a := exists(x); b := exists(y); c := exists(@x)", "x=0 | -> SUCCESS a=true b=false c=true"},
};

static const script_case precedence[] = {
    {"a := 2 + 3 * 4; b := (2 + 3) * 4; c := -2 * -3 + 1", "-> SUCCESS a=14 b=20 c=7"},
    {"a := 8 - 4 - 2; b := 8 / 4 / 2; c := 1 + 2 .. 3", "-> SUCCESS a=2 b=1 c='33'"},
    {"a := 1 + 1 & 2; b := 4 | 2 & 1; c := 1 | 1 ^ 1; d := ~1 & 3", "-> SUCCESS a=2 b=4 c=0 d=2"},
    {"a := 6 & 3 == 2; b := !1 == 2", "-> SUCCESS a=true b=false"},
    {"a := true || true && false; b := 0 == 0 && 0", "-> SUCCESS a=true b=false"},
    {"a := 0 || 1 ? 5 : 6; b := 1 ? 2 : 0 ? 3 : 4; c := 1 ? 0 ? 7 : 8 : 9",
     "-> SUCCESS a=5 b=2 c=8"},
    {"a := 1 < 2 < 3; b := 3 > 2 > 1; c := 1 < 3 < 2; d := 2 == 2 != 1",
     "-> SUCCESS a=true b=true c=false d=true"},
};

static const script_case evaluation_order[] = {
    {"a := note(0) && note(1); b := note(2) && note(3)",
     "note:0 note:2 note:3 -> SUCCESS a=false b=true"},
    {"a := note(1) || note(2); b := note(0) || note(0)",
     "note:1 note:0 note:0 -> SUCCESS a=true b=false"},
    {"a := exists(x) && x > 1; b := isnan(y) || y > 1", "y=nan | -> SUCCESS a=false b=true"},
    {"a := note(0) ? note(1) : note(2)", "note:0 note:2 -> SUCCESS a=2"},
    {"a := note(1) < note(2) < note(0) < note(9)", "note:1 note:2 note:0 -> SUCCESS a=false"},
    {"a := minus(note(5), minus(note(3), 1)) * 2", "note:5 note:3 -> SUCCESS a=6"},
    {"a := note('x' .. 1) .. note('y')", "note:'x1' note:'y' -> SUCCESS a='x1y'"},
};

static const script_case assignments[] = {
    {"a = 5; b += 2; c -= 2; d *= 2; e /= 2",
     "a=1 b=1 c=1 d=3 e=1 | -> SUCCESS a=5 b=3 c=-1 d=6 e=0.5"},
    {"a := 'x'; a += 'y'; a += a", "-> SUCCESS a='xyxy'"},
    {"a := b := 3; c := (d := 2) + 1", "-> SUCCESS a=3 b=3 c=3 d=2"},
    {"a := x + (x := 5) + x", "x=1 | -> SUCCESS a=11"},
    {"a := 0 < x < (x := 5); b := minus(x, x := 1)", "x=1 | -> SUCCESS a=true b=4"},
    {"0 && (a := 1); 1 || (b := 1); 1 ? c := 1 : d := 1", "-> SUCCESS a=none b=none c=1 d=none"},
    {"a := 1; a := 2.5; @b := a", "-> SUCCESS a=2.5 b=2.5"},
    {"a := 'x' .. 1; b := a; a += 'y'", "-> SUCCESS a='x1y' b='x1'"},
};

#define IN_CODE "-> ERROR: in 'code' of 'Script': "

static const script_case errors[] = {
    {"a := missing", IN_CODE "the entry 'missing' has no value"},
    {"a += 1", IN_CODE "the entry 'a' has no value"},
    {"a = 1", IN_CODE "the entry 'a' does not exist yet; create it with :="},
    {"a := x * 2", "x=far | " IN_CODE "the entry 'x' holds 'far', which is not a number"},
    {"a := x < 2", "x=5s | " IN_CODE "the entry 'x' holds '5s', which is not a number"},
    {"a := x & 1", "x=1.5 | " IN_CODE "the entry 'x' holds '1.5', which is not an integer"},
    {"a := ~1e30", IN_CODE "a value is not an integer"},
    {"a := x > 5",
     "x=nan | " IN_CODE
     "the entry 'x' is NaN, which cannot be ordered or tested; check with isnan() first"},
    {"a := 0 / 0 ? 1 : 2", IN_CODE "a NaN was ordered or tested; check with isnan() first"},
    {"a := refuse()", "-> ERROR: in 'Script': it was refused"},
    {"a := 1; b := missing; c := 1", "-> ERROR a=1 b=none c=none"},
};

static const story as_conditions[] = {
    {"the last statement decides",
     V4,
     "<ScriptCondition code='true; x'/>",
     {"x=0 | -> FAILURE", "x=0.5 | -> SUCCESS", "x=false | -> FAILURE", "x=nan | -> ERROR",
      "x=far | -> ERROR"}},
    {"a short circuit can end a script",
     V4,
     "<ScriptCondition code='a && b || c'/>",
     {"a=0 c=0 | -> FAILURE", "c=1 | -> SUCCESS", "a=1 b=1 c=0 | -> SUCCESS"}},
    {"so can a choice",
     V4,
     "<ScriptCondition code='a ? b : !b'/>",
     {"a=1 b=0 | -> FAILURE", "a=0 | -> SUCCESS", "b=1 | -> FAILURE", "a=1 | -> SUCCESS"}},
    {"so can an assignment",
     V4,
     "<ScriptCondition code='a -= 1'/>",
     {"a=2 | -> SUCCESS", "-> FAILURE"}},
    {"= may give a port's entry its first value",
     V4,
     "<Sequence><Script code='a = 1'/><Int in='{a}'/></Sequence>",
     {"Int:1 -> SUCCESS"}},
};

static const complaint refusals[] = {
    {"an unfinished expression",
     REFUSED,
     "<Script code='a := 1 +`'/>",
     {"the script ends where it needs a value"}},
    {"an unclosed parenthesis",
     REFUSED,
     "<Script code='a := (1 `2'/>",
     {"the script needs ')' here, not '2'"}},
    {"half a choice", REFUSED, "<A _skipIf='a ? 1`'/>", {"the script ends where it needs ':'"}},
    {"a missing operator",
     REFUSED,
     "<A _while='a `and b'/>",
     {"the script needs an operator or ';' here, not 'and'"}},
    {"a number with a unit",
     REFUSED,
     "<Script code='a := `5s'/>",
     {"'5s' is not a number, or is out of range"}},
    {"a huge number",
     REFUSED,
     "<Script code='a := `1e999'/>",
     {"'1e999' is not a number, or is out of range"}},
    {"a huge hexadecimal number",
     REFUSED,
     "<Script code='a := `0x10000000000000000'/>",
     {"'0x10000000000000000' is not a number, or is out of range"}},
    {"a bare fraction",
     REFUSED,
     "<Script code='a := `.5'/>",
     {"a script cannot contain '.' (a number starts with a digit, as in 0.5)"}},
    {"an unclosed text",
     REFUSED,
     "<Script code='a := `\"x'/>",
     {"this text in the script has no closing quote"}},
    {"braces",
     REFUSED,
     "<A _skipIf='`{a} > 1'/>",
     {"a script cannot contain '{' (scripts name entries without braces)"}},
    {"curly quotes",
     REFUSED,
     "<Script code='a := `“x”'/>",
     {"a script cannot contain '“' (use plain quotes, dashes and spaces)"}},
    {"arithmetic on text",
     REFUSED,
     "<Script code='a := 2 * `\"far\"'/>",
     {"the script needs a number or a boolean here, not the text 'far'"}},
    {"assigning to an enum",
     REFUSED,
     "<Script code='`RED := 3'/>",
     {"'RED' is a constant, and cannot be assigned to"}},
    {"assigning to a sum",
     REFUSED,
     "<Script code='a + b `= 3'/>",
     {"only the name of an entry can be assigned to"}},
    {"exists of a value",
     REFUSED,
     "<Script code='exists(`1)'/>",
     {"the script needs the name of an entry here, not '1'"}},
    {"too few arguments",
     REFUSED,
     "<Script code='`minus(1)'/>",
     {"'minus' takes 2 arguments, and is given 1"}},
    {"a misspelled function",
     REFUSED,
     "<Script code='`exist(a)'/>",
     {"unknown function 'exist' (did you mean 'exists'?)"}},
    {"a function that the host may have",
     PASSES_CHECK,
     "<Script code='`distance(1)'/>",
     {"warning: unknown function 'distance' (the host or a plugin adds one with tw_add_function)"}},
    {"a script from an entry",
     REFUSED,
     "<Script code='`{s}'/>",
     {"scripts are compiled at load, so 'code' cannot come from the entry 's' (write the script "
      "here, without braces, or give it as a SubTree's literal port)"}},
    {"a place after references and line ends",
     REFUSED,
     "<A _skipIf='a &amp;&amp; b < 1 &#38;&#x26;\n  \"가\" == `)'/>",
     {"the script needs a value here, not ')'"}},
};

/* Random expressions are written with only the parentheses that they need, and evaluated here as
 * they are written. Where `live` is false a short circuit skips them, so they must assign nothing.
 */
typedef enum level { CHOICE, OR, AND, COMPARISON, BIT_OR, BIT_AND, SUM, PRODUCT, PREFIX } level;

typedef struct writer {
    dice dice;
    text script;
    double variables[3];
} writer;

static double write_expression(writer *w, level loosest, int depth, bool live);

static double write_operand(writer *w, int depth, bool live) {
    uint32_t variable = roll(&w->dice, TW_COUNT(w->variables));
    if (depth > 0 && one_in(&w->dice, 3)) {
        text_add(&w->script, "(v%u := ", variable);
        double value = write_expression(w, CHOICE, depth - 1, live);
        text_add(&w->script, ")");
        w->variables[variable] = live ? value : w->variables[variable];
        return value;
    }
    if (one_in(&w->dice, 2)) {
        text_add(&w->script, "v%u", variable);
        return w->variables[variable];
    }
    uint32_t number = roll(&w->dice, 5);
    text_add(&w->script, "%u", number);
    return number;
}

static double write_chain(writer *w, int depth, bool live) {
    static const char *const signs[] = {"<", "<=", ">", ">=", "==", "!="};
    double a = write_expression(w, COMPARISON + 1, depth, live);
    bool holds = true;
    do {
        uint32_t sign = roll(&w->dice, TW_COUNT(signs));
        text_add(&w->script, " %s ", signs[sign]);
        double b = write_expression(w, COMPARISON + 1, depth, live && holds);
        const bool results[] = {(a < b), (a <= b), (a > b), (a >= b), (a == b), (a != b)};
        holds = holds && results[sign];
        a = b;
    } while (one_in(&w->dice, 3));
    return holds;
}

static double write_choice(writer *w, int depth, bool live) {
    bool truth = write_expression(w, CHOICE + 1, depth, live) != 0;
    text_add(&w->script, " ? ");
    double first = write_expression(w, CHOICE, depth, live && truth);
    text_add(&w->script, " : ");
    double second = write_expression(w, CHOICE, depth, live && !truth);
    return truth ? first : second;
}

static double write_prefixed(writer *w, int depth, bool live) {
    uint32_t sign = roll(&w->dice, 3);
    text_add(&w->script, "%c", "-!~"[sign]);
    double a = write_expression(w, PREFIX, depth, live);
    const double results[] = {-a, a == 0, -a - 1};
    return results[sign];
}

static double write_binary(writer *w, level own, int depth, bool live) {
    static const char *const signs[][2] = {
        [OR] = {"||", "||"},    [AND] = {"&&", "&&"}, [BIT_OR] = {"|", "^"},
        [BIT_AND] = {"&", "&"}, [SUM] = {"+", "-"},   [PRODUCT] = {"*", "*"}};
    uint32_t sign = roll(&w->dice, 2);
    double a = write_expression(w, own, depth, live);
    text_add(&w->script, " %s ", signs[own][sign]);
    bool decided = (own == OR && a != 0) || (own == AND && a == 0);
    double b = write_expression(w, own + 1, depth, live && !decided);
    switch (own) {
    case OR:
        return a != 0 || b != 0;
    case AND:
        return a != 0 && b != 0;
    case BIT_OR:
        return (double)(sign ? llround(a) ^ llround(b) : llround(a) | llround(b));
    case BIT_AND:
        return (double)(llround(a) & llround(b));
    case SUM:
        return sign ? a - b : a + b;
    default:
        return a * b;
    }
}

static double write_operation(writer *w, level own, int depth, bool live) {
    switch (own) {
    case CHOICE:
        return write_choice(w, depth, live);
    case COMPARISON:
        return write_chain(w, depth, live);
    case PREFIX:
        return write_prefixed(w, depth, live);
    default:
        return write_binary(w, own, depth, live);
    }
}

static double write_expression(writer *w, level loosest, int depth, bool live) {
    if (depth == 0 || one_in(&w->dice, 5))
        return write_operand(w, depth, live);
    level own = roll(&w->dice, PREFIX + 1);
    text_add(&w->script, "%s", own < loosest ? "(" : "");
    double value = write_operation(w, own, depth - 1, live);
    text_add(&w->script, "%s", own < loosest ? ")" : "");
    return value;
}

static double number_in(const char *entry) {
    tw_value value = tw_read(rig.instance, entry_named(entry));
    return value.type == TW_REAL ? value.as.real : (double)value.as.integer;
}

DEFINE_TEST(random_expressions_have_the_values_that_c_gives) {
    for (unsigned seed = 0; seed < 3000; seed++) {
        writer w = {.dice = {seed}, .variables = {2, -3, 0}};
        text_add(&w.script, "v0 := 2; v1 := -3; v2 := 0; result := ");
        double result = write_expression(&w, CHOICE, 4, true);
        load_script(text_of(&w.script));
        text_free(&w.script);
        if (tw_tick(rig.instance, rig.now) != TW_SUCCESS || number_in("result") != result ||
            number_in("v0") != w.variables[0] || number_in("v1") != w.variables[1] ||
            number_in("v2") != w.variables[2])
            fail_msg("seed %u should give %g: %s", seed, result, text_of(&rig.xml));
    }
}

int main(void) {
    const struct CMUnitTest properties[] = {TEST(random_expressions_have_the_values_that_c_gives)};
    return RUN_TABLE(literals, test_script) + RUN_TABLE(operators, test_script) +
           RUN_TABLE(precedence, test_script) + RUN_TABLE(evaluation_order, test_script) +
           RUN_TABLE(assignments, test_script) + RUN_TABLE(errors, test_script) +
           RUN_STORIES(as_conditions) + RUN_COMPLAINTS(refusals) +
           cmocka_run_group_tests(properties, NULL, NULL);
}
