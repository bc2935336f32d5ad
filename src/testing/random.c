#include "testing/random.h"

#include "testing/shrink.h"

enum { MOST_TICKS_TO_SHRINK = 20000000 };

/* What makes two failures the same. */
typedef struct symptom {
    bool has_expectation;
    uint32_t offset; /* of the expectation, in its file */
    tw_status status;
    tw_node_id culprit; /* of a run-time error */
} symptom;

typedef struct campaign {
    tw_runner *runner;
    const tw_trial *trial;
    tw_findings findings;
    tw_random_plan plan;
    tw_arena draws;  /* of one run */
    tw_arena played; /* the scenario of one trial */
    jmp_buf escape;
    tw_scenario scenario;
    uint32_t node_count; /* 0 until the first tick */
    tw_verdict verdict;  /* of the last trial */
    symptom first;
    uint64_t ticks_to_shrink;
    tw_random_outcome outcome;
} campaign;

static void separate_within_memory(campaign *c, const tw_program *program) {
    jmp_buf escape;
    c->findings.arena->escape = &escape;
    if (setjmp(escape))
        c->findings.out_of_memory = true;
    else
        tw_separate_leaves(&c->plan, c->findings.arena, &c->scenario, program);
    c->findings.arena->escape = &c->escape;
}

/* The first run is drawn before the tree is known, so leaves that share a key share its list too.
 */
static void meet_program(void *context, const tw_program *program, const tw_instance *instance,
                         tw_progress progress) {
    (void)instance;
    (void)progress;
    campaign *c = context;
    if (!c->node_count)
        separate_within_memory(c, program);
    c->node_count = tw_node_count(program);
}

static const tw_verdict *play(campaign *c, const tw_random_run *run, bool counts) {
    tw_arena_free(&c->played);
    c->scenario = tw_scenario_of_run(&c->played, run);
    tw_trial trial = {c->trial->tree, &c->scenario, c->trial->uncounted || !counts, meet_program,
                      c};
    c->verdict = tw_run_trial(c->runner, &trial);
    return &c->verdict;
}

static symptom symptom_of(const campaign *c) {
    const tw_verdict *verdict = &c->verdict;
    if (verdict->expectation)
        return (symptom){.has_expectation = true, .offset = verdict->expectation->place.offset};
    tw_node_id culprit = 0;
    while (culprit < c->node_count && !verdict->seen[tw_fact_of(TW_FACT_ERROR, culprit)])
        culprit++;
    return (symptom){.status = verdict->status, .culprit = culprit};
}

static bool must_end(const campaign *c) {
    return c->verdict.result == TW_TEST_STOPPED || c->verdict.is_unsafe;
}

static uint64_t fails_alike(void *context, const tw_random_run *run) {
    campaign *c = context;
    if (must_end(c) || c->ticks_to_shrink > MOST_TICKS_TO_SHRINK)
        return 0;
    c->ticks_to_shrink += play(c, run, false)->ticks;
    if (c->verdict.result != TW_TEST_FAILED || must_end(c))
        return 0;
    symptom now = symptom_of(c);
    bool is_alike = now.has_expectation == c->first.has_expectation &&
                    now.offset == c->first.offset && now.status == c->first.status &&
                    now.culprit == c->first.culprit;
    return is_alike ? c->verdict.tick : 0;
}

static tw_verdict kept_verdict(tw_arena *arena, tw_verdict verdict) {
    verdict.summary = tw_arena_string(arena, verdict.summary);
    verdict.report = tw_arena_string(arena, verdict.report);
    verdict.seen = NULL;
    return verdict;
}

/* A leaf that is not repeatable may pass when the shrunk run is played again. The verdict is then
 * still the first. */
static void conclude_failure(campaign *c, tw_random_run *run, bool shrinks) {
    tw_arena *arena = c->findings.arena;
    c->outcome.verdict = kept_verdict(arena, c->verdict);
    if (shrinks && c->verdict.seen && !must_end(c)) {
        c->first = symptom_of(c);
        tw_shrink(arena, run, c->verdict.expectation, c->verdict.tick, fails_alike, c);
        c->ticks_to_shrink = 0;
        if (fails_alike(c, run))
            c->outcome.verdict = kept_verdict(arena, c->verdict);
        c->outcome.verdict.is_unsafe = c->verdict.is_unsafe;
    }
    tw_scenario scenario = tw_scenario_of_run(arena, run);
    c->outcome.failure = TW_NEW(arena, tw_sketch);
    *c->outcome.failure = tw_sketch_of(arena, &scenario);
}

/* A tree may finish before some of the drawn writes and orders, which is no reason for doubt. */
static bool drop_late_events(tw_random_run *run, uint64_t last_tick) {
    uint32_t count = run->writes.count;
    run->writes.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (run->writes.items[i].tick <= last_tick)
            run->writes.items[run->writes.count++] = run->writes.items[i];
    uint32_t order_count = run->orders.count;
    run->orders.count = 0;
    for (uint32_t i = 0; i < order_count; i++)
        if (run->orders.items[i].tick <= last_tick)
            run->orders.items[run->orders.count++] = run->orders.items[i];
    return run->writes.count < count || run->orders.count < order_count;
}

/* False if it is the last. */
static bool try_next_run(campaign *c, const tw_random_options *options) {
    tw_random_outcome *outcome = &c->outcome;
    tw_arena *arena = c->findings.arena;
    bool has_passed = outcome->runs && outcome->verdict.result == TW_TEST_PASSED;
    /* The first run adds to the plan, and a run must keep the one that it was drawn from. */
    tw_arena_free(&c->draws);
    const tw_random_plan *plan = tw_arena_copy(&c->draws, &c->plan, 1, sizeof c->plan);
    tw_random_run run = tw_draw_run(&c->draws, plan, ++outcome->runs);
    const tw_verdict *verdict = play(c, &run, true);
    const char *warnings =
        outcome->runs == 1 ? tw_arena_string(arena, verdict->warnings) : outcome->verdict.warnings;
    if (!has_passed && verdict->result == TW_TEST_INCONCLUSIVE && !verdict->expectation &&
        !must_end(c) && drop_late_events(&run, verdict->ticks))
        play(c, &run, false);

    bool goes_on = verdict->result < TW_TEST_FAILED && !tw_has_errors(&c->findings);
    if (verdict->result == TW_TEST_FAILED && !tw_has_errors(&c->findings))
        conclude_failure(c, &run, !options->keeps_failure_whole);
    else if (!goes_on || outcome->runs == 1 || (!has_passed && verdict->result == TW_TEST_PASSED))
        outcome->verdict = kept_verdict(arena, *verdict);
    outcome->verdict.warnings = warnings;
    return goes_on && outcome->runs < c->plan.runs;
}

static void run_campaign(campaign *c, const tw_random_options *options) {
    c->plan = tw_read_random_plan(&c->findings, c->trial->scenario);
    c->plan.runs = options->runs ? options->runs : c->plan.runs;
    c->outcome.seed = c->plan.seed = options->has_seed ? options->seed : c->plan.seed;
    while (!c->findings.list.count && try_next_run(c, options)) {
    }
}

static void run_within_memory(campaign *c, const tw_random_options *options) {
    c->findings.arena->escape = c->draws.escape = c->played.escape = &c->escape;
    if (setjmp(c->escape))
        c->findings.out_of_memory = true;
    else
        run_campaign(c, options);
}

tw_random_outcome tw_run_random(tw_arena *arena, tw_runner *runner, const tw_trial *trial,
                                const tw_random_options *options) {
    campaign c = {.runner = runner,
                  .trial = trial,
                  .findings.arena = arena,
                  .draws.allocator = &tw_libc_allocator,
                  .played.allocator = &tw_libc_allocator};
    jmp_buf *outer = arena->escape;
    run_within_memory(&c, options);
    arena->escape = outer;
    tw_arena_free(&c.draws);
    tw_arena_free(&c.played);
    if (c.findings.list.count || c.findings.out_of_memory) {
        bool is_unsafe = c.verdict.is_unsafe;
        c.outcome = (tw_random_outcome){.verdict = tw_verdict_of_findings(runner, &c.findings)};
        c.outcome.verdict.is_unsafe = is_unsafe;
    }
    return c.outcome;
}
