/* Checking plans, and finding those that have durative actions. */
#include <stdlib.h>

#include "plan/plan.h"
#include "support/pddl_texts.h"
#include "support/random.h"
#include "support/rig.h"

static const tw_pddl_problem *read_problem(const char *actions, const char *init,
                                           const char *goal) {
    text domain = {0};
    text problem = {0};
    text_add(&domain, "(:predicates (p) (q) (r) (s) (t) (both)) (:functions (n) (unset)) %s",
             actions);
    text_add(&problem, "(:init (= (n) 1) %s) (:goal (and %s))", init, goal);
    const tw_pddl_problem *read = read_pddl_texts(text_of(&domain), text_of(&problem));
    text_free(&domain);
    text_free(&problem);
    return read;
}

/* "0 (a) 5, 1 (b)": a time, a call, and perhaps a duration. Step i is on line i. */
static tw_plan_steps read_steps(const tw_pddl_problem *problem, const char *listed) {
    tw_plan_steps plan = {0};
    for (char *at = tw_arena_string(&pddl_arena, listed); *at; at += *at == ',') {
        tw_plan_step step = {.time = strtod(at, &at), .place = problem->goal->place};
        step.place.line = plan.count + 1;
        size_t size = strcspn(at, ")") + 1;
        assert_true(tw_read_pddl_call(&pddl_findings, problem, at, size, step.place, &step.call));
        step.duration = strtod(at + size, &at);
        (void)TW_PUSH(&pddl_arena, plan, step);
    }
    return plan;
}

/* The order of a valid plan's moments, or the fault. */
static const char *verdict_on(const tw_pddl_problem *problem, const char *listed) {
    tw_plan_steps plan = read_steps(problem, listed);
    pddl_findings = (tw_findings){.arena = &pddl_arena};
    const tw_valid_plan *valid = tw_validate_plan(&pddl_findings, problem, plan, NULL);
    if (!valid)
        return tw_arena_format(&pddl_arena, "%u: %s", pddl_findings.list.items[0].place.line,
                               pddl_findings.list.items[0].message);
    const char *order = "valid";
    for (uint32_t i = 0; i < 2 * plan.count; i++)
        order = tw_arena_format(&pddl_arena, "%s %u", order, valid->order[i]);
    return order;
}

/* The plan, which is checked as it is printed, or why there is none. */
static const char *answer_to(const tw_pddl_problem *problem, uint64_t most_states) {
    tw_plan_answer answer =
        tw_find_plan(&pddl_arena, problem, &(tw_budget){.most_states = most_states});
    if (answer.result != TW_PLAN_FOUND)
        return tw_arena_format(&pddl_arena, "%s: %s",
                               answer.result == TW_PLAN_IMPOSSIBLE ? "impossible" : "gave up",
                               answer.reason);
    const char *listed = "";
    for (uint32_t i = 0; i < answer.plan.count; i++) {
        tw_plan_step step = answer.plan.items[i];
        listed =
            tw_arena_format(&pddl_arena, "%s%s%.3f %s %.3f", listed, i ? ", " : "", step.time,
                            tw_spell_pddl_call(&pddl_arena, problem, step.call), step.duration);
    }
    const char *verdict = verdict_on(problem, listed);
    return *verdict == 'v' ? listed
                           : tw_arena_format(&pddl_arena, "wrong: %s in %s", verdict, listed);
}

#define LASTING(name, duration, condition, effect)                                                \
    "(:durative-action " name " :parameters () :duration " duration " :condition (and " condition \
    ") :effect (and " effect "))"
#define TAKING(name, length, condition, effect) \
    LASTING(name, "(= ?duration " length ")", condition, effect)
#define INSTANT(name, condition, effect) \
    "(:action " name " :parameters () :precondition (and " condition ") :effect (and " effect "))"

#define BOTH "(:derived (both) (and (p) (q)))"
#define LIGHT(length)                         \
    TAKING("light", length, "(at start (s))", \
           "(at start (not (s))) (at start (p)) (at end (not (p)))")
#define MEND TAKING("mend", "2", "(over all (p))", "(at end (q))")
#define SET_P INSTANT("set", "", "(p)")
#define CLEAR_P INSTANT("clear", "", "(not (p))")
#define USE_P INSTANT("use", "(p)", "(r)")
#define RAISE INSTANT("raise", "", "(increase (n) 1)")
#define THIRD TAKING("third", "(/ (n) 3)", "", "(at end (r))")
#define CHARGE LASTING("charge", "(<= ?duration 4)", "", "(at end (increase (n) (* 2 ?duration)))")

typedef struct check_row {
    const char *name, *actions, *init, *goal, *plan, *verdict;
} check_row;

static const check_row checks[] = {
    {"no steps", SET_P, "(p)", "(p)", "", "valid"},
    {"goal", SET_P, "", "(p) (q)", "0 (set)",
     "1: the plan ends without reaching the goal: (q) is false"},
    {"condition", SET_P CLEAR_P USE_P, "", "", "0 (set), 1 (clear), 2 (use)",
     "3: step 3, (use), cannot take place at 2.000: (p) is false"},
    {"alike at one time", SET_P RAISE, "", "(= (n) 3)", "0 (set), 0 (set), 0 (raise), 0 (raise)",
     "valid 0 1 2 3 4 5 6 7"},
    {"unlike at one time", SET_P CLEAR_P, "", "", "0 (set), 0 (clear)",
     "2: step 2, (clear), cannot take place at 0.000: step 1, (set), would take place at the same "
     "time, and they interfere over (p)"},
    {"no separation", MEND INSTANT("next", "(q)", "(r)"), "(p)", "", "0.1 (mend) 2, 2.1 (next)",
     "2: step 2, (next), cannot take place at 2.100: step 1, (mend), would end at the same time, "
     "and they interfere over (q)"},
    {"an effect that does not take place", USE_P INSTANT("maybe", "", "(when (q) (not (p)))"),
     "(p)", "(r)", "0 (use), 0 (maybe)", "valid 0 1 2 3"},
    {"over all is open at both ends", LIGHT("2") MEND, "(s)", "(q)", "0 (mend) 2, 0 (light) 2",
     "valid 2 0 1 3"},
    {"over all, too early", LIGHT("5") MEND, "(s)", "", "0 (mend) 2, 0.001 (light) 5",
     "1: step 1, (mend), cannot go on at 0.000: (p) is false"},
    {"over all, too late", LIGHT("5") MEND, "(s)", "", "0 (light) 5, 3.001 (mend) 2",
     "2: step 2, (mend), cannot go on at 5.000: (p) is false"},
    {"over all, derived", BOTH CLEAR_P TAKING("hold", "2", "(over all (both))", ""), "(p) (q)", "",
     "0 (hold) 2, 1 (clear)", "1: step 1, (hold), cannot go on at 1.000: (both) is false"},
    {"at end", TAKING("wait", "2", "(at end (< (n) 2))", "") RAISE, "", "", "0 (wait) 2, 1 (raise)",
     "1: step 1, (wait), cannot end at 2.000: (< (n) 2) is false, as (n) is 2"},
    {"rounded duration", THIRD, "", "(r)", "0 (third) 0.333", "valid 0 1"},
    {"a rounded end past the next start", THIRD INSTANT("next", "(r)", ""), "", "",
     "1.001 (third) 0.333, 1.333 (next)", "valid 0 1 2 3"},
    {"more than rounding", THIRD INSTANT("next", "(r)", ""), "", "",
     "1.001 (third) 0.333, 1.332 (next)",
     "2: step 2, (next), cannot take place at 1.332: (r) is false"},
    {"wrong duration", CHARGE, "", "", "0 (charge) 4.01",
     "1: step 1, (charge), cannot start at 0.000: its duration of 4.01 does not fit (<= ?duration "
     "4)"},
    {"duration in an effect", CHARGE, "", "(= (n) 7)", "0 (charge) 1, 0 (charge) 2",
     "valid 0 2 1 3"},
    {"no length", TAKING("blink", "0", "(at end (p))", "(at start (p))"), "", "(p)", "0 (blink) 0",
     "valid 0 1"},
    {"undefined", INSTANT("add", "", "(increase (unset) 1)"), "", "", "0 (add)",
     "1: step 1, (add), cannot take place at 0.000: an effect uses a number that is undefined"},
    {"negative time", SET_P, "", "", "-1 (set)",
     "1: step 1, (set), cannot start at -1.000: times and durations must be finite, and not "
     "negative"},
};

static void check_plan(void **state) {
    const check_row *row = *state;
    assert_string_equal(verdict_on(read_problem(row->actions, row->init, row->goal), row->plan),
                        row->verdict);
}

#define NOT_PROVED                                                                             \
    "gave up: no plan was found, but the search does not try every timing, or an action that " \
    "overlaps itself"

typedef struct search_row {
    const char *name, *actions, *init, *goal, *answer;
} search_row;

static const search_row searches[] = {
    {"independent steps overlap", MEND THIRD, "(p)", "(q) (r)",
     "0.000 (mend) 2.000, 0.000 (third) 0.333"},
    {"instants", SET_P MEND CLEAR_P, "", "(q) (not (p))",
     "0.000 (set) 0.000, 0.001 (mend) 2.000, 2.002 (clear) 0.000"},
    {"a read that never changes still interferes", USE_P INSTANT("again", "", "(p) (s)") MEND,
     "(p)", "(r) (s)", "0.000 (use) 0.000, 0.001 (again) 0.000"},
    {"inside another", LIGHT("5") MEND, "(s)", "(q)", "0.000 (light) 5.000, 0.001 (mend) 2.000"},
    {"exactly inside another", LIGHT("2") MEND, "(s)", "(q)",
     "0.000 (light) 2.000, 0.000 (mend) 2.000"},
    {"stretched around another",
     LASTING("light", "(>= ?duration 1)", "", "(at start (p)) (at end (not (p)))") MEND, "", "(q)",
     "0.000 (light) 2.002, 0.001 (mend) 2.000"},
    {"too long to fit", LIGHT("1") MEND, "(s)", "(q)", NOT_PROVED},
    {"a start that breaks what its end mends",
     LASTING("light", "(= ?duration 5)", "(over all (s))", "(at start (p)) (at end (not (p)))")
         TAKING("mend", "2", "(over all (p))", "(at start (not (s))) (at end (s)) (at end (q))"),
     "(s)", "(q)", "impossible: no sequence of actions reaches the goal"},
    {"a chosen duration", CHARGE, "", "(>= (n) 9)", "0.000 (charge) 4.000"},
    {"no length", TAKING("blink", "0", "", "(at end (p))"), "", "(p)", "0.000 (blink) 0.000"},
    {"a conditional start",
     TAKING("try", "1", "(at end (q))", "(when (at start (p)) (at start (q))) (at end (r))") SET_P,
     "", "(r)", "0.000 (set) 0.000, 0.001 (try) 1.000"},
    {"only while it runs", LIGHT("5"), "(s)", "(p)",
     "impossible: no sequence of actions reaches the goal"},
    {"out of reach", THIRD INSTANT("lower", "", "(decrease (n) 1)"), "", "(> (n) 1)",
     "impossible: no sequence of actions makes (> (n) 1) hold"},
    /* These have plans that the search cannot find. */
    {"overlapping itself",
     TAKING("pump", "2", "(at start (not (s)))", "(at end (s)) (at end (increase (n) 1))"), "",
     "(= (n) 3)", NOT_PROVED},
    {"starting together",
     TAKING("left", "1", "(over all (q))", "(at start (p)) (at end (r))")
         TAKING("right", "1", "(over all (p))", "(at start (q))"),
     "", "(r)", NOT_PROVED},
};

static void find_plan(void **state) {
    const search_row *row = *state;
    const char *answer = answer_to(read_problem(row->actions, row->init, row->goal), 1000);
    const char *count = strstr(answer, " (states searched");
    assert_string_equal(
        count ? tw_arena_text(&pddl_arena, answer, (size_t)(count - answer)) : answer, row->answer);
}

DEFINE_TEST(an_endless_search_names_its_limit) {
    const char *actions =
        TAKING("add", "1", "", "(at end (increase (n) 2))") INSTANT("take", "", "(decrease (n) 2)");
    assert_string_equal(answer_to(read_problem(actions, "", "(= (n) 0)"), 100),
                        "gave up: the search reached its limit of 100 states");
}

enum { ACTIONS = 4 };
static const char *const literals[] = {"(p)",       "(q)",       "(r)",       "(s)",
                                       "(p)",       "(q)",       "(r)",       "(t)",
                                       "(not (p))", "(not (q))", "(not (r))", "(not (s))"};

static void add_random_action(text *to, dice *d, uint32_t number, uint32_t length) {
    static const char *const times[] = {"at start", "at end", "over all"};
    static const char *const conditions[] = {"(or (p) (s))", "(both)", "(>= (n) 1)", "(< (n) 2)"};
    static const char *const effects[] = {"(increase (n) 1)", "(decrease (n) 1)", "(assign (n) 0)",
                                          "(when (s) (not (q)))"};
    text_add(to, "(:durative-action a%u :parameters () :duration (%s ?duration %u) :condition (and",
             number, one_in(d, 4) ? "<=" : "=", length);
    for (uint32_t i = roll(d, 3); i > 0; i--) {
        text_add(to, " (%s ", PICK(d, times));
        text_add(to, "%s)", one_in(d, 5) ? PICK(d, conditions) : PICK(d, literals));
    }
    text_add(to, ") :effect (and");
    for (uint32_t i = 2 + roll(d, 3); i > 0; i--) {
        text_add(to, " (%s ", times[roll(d, 2)]);
        text_add(to, "%s)", one_in(d, 8) ? PICK(d, effects) : PICK(d, literals));
    }
    text_add(to, "))\n");
}

/* Steps often share a time, or overlap themselves. */
static const char *guess_plan(dice *d, const uint32_t *lengths) {
    const char *listed = "";
    for (uint32_t count = 1 + roll(d, 4), halves = 0; count > 0; count--, halves += roll(d, 4)) {
        uint32_t action = roll(d, ACTIONS);
        listed = tw_arena_format(&pddl_arena, "%s%g (a%u) %u,", listed, halves / 2.0, action,
                                 lengths[action]);
    }
    return listed;
}

DEFINE_TEST(random_plans_are_valid_and_no_guess_refutes_a_proof) {
    uint32_t plans = 0;
    uint32_t proofs = 0;
    for (uint64_t seed = 0; seed < 800; seed++) {
        dice d = {seed};
        uint32_t lengths[ACTIONS];
        text_clear(&rig.scratch);
        text_add(&rig.scratch, BOTH);
        for (uint32_t i = 0; i < ACTIONS; i++)
            add_random_action(&rig.scratch, &d, i, lengths[i] = 1 + roll(&d, 3));
        const tw_pddl_problem *problem =
            read_problem(text_of(&rig.scratch), "(s)", "(p) (q) (not (r))");
        const char *answer = answer_to(problem, 200);
        if (*answer == 'w')
            fail_msg("%s\n%s", answer, text_of(&rig.scratch));
        plans += *answer == '0';
        proofs += *answer == 'i';
        for (int i = 0; *answer == 'i' && i < 20; i++) {
            const char *guess = guess_plan(&d, lengths);
            if (*verdict_on(problem, guess) == 'v')
                fail_msg("%s, but %s\n%s", answer, guess, text_of(&rig.scratch));
        }
    }
    assert_true(plans > 150 && proofs > 150);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_endless_search_names_its_limit),
        TEST(random_plans_are_valid_and_no_guess_refutes_a_proof),
    };
    return RUN_TABLE(checks, check_plan) + RUN_TABLE(searches, find_plan) +
           cmocka_run_group_tests(tests, NULL, forget_pddl);
}
