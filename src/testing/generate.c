#include "testing/generate.h"

#include <string.h>

#include <tickwood/executor.h>

#include "compile/probes.h"
#include "compile/registry.h"
#include "logic/parts.h"
#include "testing/tour.h"
#include "verify/counterexample.h"

enum { FEW_STATES = 20000, MOST_STATES = 500000, MOST_CALLS_TO_EXPECT = 200 };

typedef struct generator {
    tw_arena *arena;
    tw_runner *runner;
    const tw_venue *venue;
    tw_test_tree *tree;
    tw_program *program;
    tw_arena search; /* holds the space */
    tw_surroundings surroundings;
    tw_space *space;
    bool *missing; /* by fact */
    uint32_t missing_count;
    uint32_t fact_count;
    bool is_hopeless; /* mocks are not enough to load the tree, so a larger search is no use */
    tw_generated made;
    jmp_buf escape;
    bool is_out_of_memory;
} generator;

static void ignore(void *context, const tw_diagnostic *diagnostic) {
    (void)context;
    (void)diagnostic;
}

static void give_reason(generator *g, const char *reason) {
    if (reason && !g->made.why_not_found)
        g->made.why_not_found = tw_arena_string(g->arena, reason);
}

static void list_missing(generator *g) {
    tw_coverage *coverage = &g->made.coverage;
    if (!coverage->nodes && g->program)
        tw_cover(coverage, g->arena, g->program,
                 tw_arena_take(g->arena, tw_node_count(g->program), TW_FACT_KINDS));
    if (!coverage->nodes)
        return;
    g->fact_count = coverage->node_count * TW_FACT_KINDS;
    g->missing = TW_NEW_ARRAY(g->arena, bool, g->fact_count);
    for (tw_fact fact = 0; fact < g->fact_count; fact++) {
        const tw_covered_node *node = &coverage->nodes[tw_subject_of(fact)];
        tw_fact_kind kind = tw_kind_of_fact(fact);
        g->missing[fact] = tw_is_to_be_covered(node, kind) && !node->seen[kind];
        g->missing_count += g->missing[fact];
    }
}

static bool may_go_on(void *context, uint64_t states) {
    (void)states;
    const tw_venue *venue = ((const generator *)context)->venue;
    return !venue->stop || !*venue->stop;
}

static void close_space(generator *g) {
    tw_close_space(g->space);
    g->space = NULL;
    tw_arena_free(&g->search);
}

static const tw_graph *explore(generator *g, tw_side side, int64_t period, uint64_t states) {
    close_space(g);
    g->surroundings = (tw_surroundings){.period = period};
    g->space = tw_open_space(&g->search, g->program, &g->surroundings, NULL, 0, side);
    return tw_explore(g->space, &(tw_budget){states, may_go_on, g});
}

/* Expectations. */

typedef struct collection {
    tw_yaml *node;
    const tw_yaml **end;
} collection;

static collection new_collection(tw_arena *arena, tw_yaml_kind kind) {
    tw_yaml *node = TW_NEW(arena, tw_yaml);
    node->kind = kind;
    return (collection){node, &node->first};
}

static void append(collection *to, tw_yaml *item) {
    *to->end = item;
    to->end = &item->next;
    to->node->size++;
}

static tw_yaml *word(tw_arena *arena, const char *text) {
    return tw_new_yaml_scalar(arena, text, (tw_place){0});
}

static void append_pair(tw_arena *arena, collection *mapping, const char *key, tw_yaml *value) {
    append(mapping, word(arena, key));
    append(mapping, value);
}

/* A colon in a name would be taken for the start of a result. */
static tw_yaml *step_of(const generator *g, tw_fact fact) {
    tw_node_id leaf = tw_subject_of(fact);
    const char *name = tw_node_at(g->program, leaf)->name;
    name = strchr(name, ':') ? tw_arena_format(g->arena, "#%u", leaf) : name;
    tw_fact_kind kind = tw_kind_of_fact(fact);
    tw_yaml *step = word(g->arena, tw_arena_format(g->arena, "%s%s%s", name, kind ? ":" : "",
                                                   kind ? tw_status_name((tw_status)kind) : ""));
    step->kind = kind || !strcmp(name, "null") ? TW_YAML_QUOTED : TW_YAML_PLAIN;
    return step;
}

/* The last status, the outcomes that the scenario is there for, and every leaf that starts. */
static const tw_yaml *expectations_of(const generator *g, const tw_witness *witness) {
    tw_arena *arena = g->arena;
    collection order = new_collection(arena, TW_YAML_LIST);
    collection calls = new_collection(arena, TW_YAML_LIST);
    bool *is_listed = TW_NEW_ARRAY(arena, bool, g->fact_count);
    tw_status status = TW_RUNNING;
    for (uint32_t tick = 0; tick < witness->tick_count; tick++) {
        tw_facts facts = witness->ticks[tick].facts;
        for (const tw_fact *fact = facts.items; fact < facts.items + facts.count; fact++) {
            tw_fact_kind kind = tw_kind_of_fact(*fact);
            if (!tw_subject_of(*fact) && kind >= TW_FACT_RUNNING && kind <= TW_FACT_SKIPPED)
                status = (tw_status)kind;
            if (!tw_is_leaf_kind(tw_node_at(g->program, tw_subject_of(*fact))->kind))
                continue;
            if (kind == TW_FACT_STARTED && tw_is_call(g->program, tw_subject_of(*fact)) &&
                calls.node->size <= MOST_CALLS_TO_EXPECT)
                append(&calls, step_of(g, *fact));
            else if (kind != TW_FACT_STARTED && g->missing[*fact] && !is_listed[*fact])
                append(&order, step_of(g, *fact));
            is_listed[*fact] = true;
        }
    }
    collection expect = new_collection(arena, TW_YAML_MAPPING);
    append_pair(arena, &expect, "status", word(arena, tw_status_name(status)));
    if (order.node->size)
        append_pair(arena, &expect, "order", order.node);
    if (calls.node->size <= MOST_CALLS_TO_EXPECT)
        append_pair(arena, &expect, "calls", calls.node);
    return expect.node;
}

/* Scenarios. */

/* What is run is the very text that the user will get. */
static void keep_if_it_passes(generator *g, const tw_sketch *sketch) {
    const char *text = tw_scenario_text(g->arena, sketch);
    tw_document document = {.name = "generated", .text = text, .size = text ? strlen(text) : 0};
    tw_scenario *scenario =
        text ? tw_scenario_load(&document, &(tw_load_options){.report = ignore}) : NULL;
    if (!scenario) {
        give_reason(g, "a name or a value cannot be written as YAML");
        return;
    }
    tw_verdict verdict = tw_run_trial(g->runner, &(tw_trial){g->tree, scenario, .uncounted = true});
    tw_scenario_destroy(scenario);
    g->is_hopeless |= verdict.result == TW_TEST_INVALID && !g->made.scenarios.count;
    if (verdict.result != TW_TEST_PASSED) {
        give_reason(
            g, tw_arena_format(g->arena, "a scenario for them did not pass (%s)", verdict.summary));
        return;
    }
    for (tw_fact fact = 0; fact < g->fact_count; fact++) {
        bool is_new = g->missing[fact] && verdict.seen[fact];
        g->missing[fact] &= !is_new;
        g->missing_count -= is_new;
        g->made.covered += is_new;
    }
    (void)TW_PUSH(g->arena, g->made.scenarios, *sketch);
}

static void try_tour(generator *g, tw_lasso tour) {
    tw_witness witness = tw_witness_of(g->space, g->arena, tour);
    tw_counterexample played =
        tw_make_counterexample(g->arena, g->program, &g->surroundings, &witness, NULL);
    tw_sketch *sketch = &played.sketch;
    give_reason(g, played.obstacle);
    sketch->comment = "Generated by `tickwood test`. It expects what the tree did then,\n"
                      "so check that this is right.";
    sketch->period = sketch->period == TW_DEFAULT_PERIOD ? 0 : sketch->period;
    sketch->expect = expectations_of(g, &witness);
    keep_if_it_passes(g, sketch);
}

static void cover_at_period(generator *g, int64_t period, uint64_t states) {
    const tw_graph *graph = explore(g, TW_FEWER_RUNS, period, states);
    bool *wanted = tw_arena_copy(&g->search, g->missing, g->fact_count, sizeof *wanted);
    tw_tour_guide *guide = tw_open_guide(&g->search, graph, wanted);
    for (tw_lasso tour; may_go_on(g, 0) && (tour = tw_next_tour(guide)).count;)
        try_tour(g, tour);
}

/* What is in no run of a graph that has them all, cannot happen. */
static void prove_unreachable(generator *g, tw_side side) {
    const tw_graph *graph = explore(g, side, TW_DEFAULT_PERIOD, MOST_STATES);
    const char *doubt =
        tw_is_complete(graph)
            ? tw_why_too_few(g->space)
            : tw_arena_format(g->arena, "the search was cut short (%s)", tw_why_so_large(g->space));
    give_reason(g, doubt);
    if (doubt)
        return;
    bool *occurs = TW_NEW_ARRAY(&g->search, bool, g->fact_count);
    tw_list_assumptions(g->space, g->arena, &g->made.assumptions);
    for (uint32_t i = 0; i < graph->first_facts[graph->label_count]; i++) {
        occurs[graph->facts[i]] = true;
        if (tw_kind_of_fact(graph->facts[i]) == TW_FACT_ERROR)
            tw_say_once(
                g->arena, &g->made.assumptions,
                "a run ends at a run-time error; `tickwood verify` shows whether one occurs");
    }
    for (tw_fact fact = 0; fact < g->fact_count; fact++) {
        if (g->missing[fact] && !occurs[fact]) {
            (void)TW_PUSH(g->arena, g->made.unreachable, fact);
            g->missing[fact] = false;
            g->missing_count--;
        }
    }
    give_reason(g, tw_why_too_many(g->space));
}

static void cover(generator *g, uint64_t states) {
    cover_at_period(g, TW_DEFAULT_PERIOD, states);
    /* Slow ticks bring what lies behind a long timer within reach. */
    if (g->missing_count && tw_has_long_timers(g->space))
        cover_at_period(g, TW_SECOND, states);
}

/* Most facts are near the start, so a small search comes first. */
static void search(generator *g) {
    cover_at_period(g, TW_DEFAULT_PERIOD, FEW_STATES);
    if (g->missing_count)
        prove_unreachable(g, tw_has_long_timers(g->space) ? TW_LOOSE_TIMERS : TW_MORE_RUNS);
    if (g->missing_count && !g->is_hopeless)
        cover(g, MOST_STATES);
    give_reason(g, "each run that was found for them has a run-time error, or is too long");
}

static void close_gaps(generator *g) {
    list_missing(g);
    if (!g->program || tw_node_count(g->program) != g->made.coverage.node_count)
        give_reason(g, "the tree does not load as it does with the tests' mocks");
    else if (g->missing_count)
        search(g);
    for (tw_fact fact = 0; fact < g->fact_count; fact++)
        if (g->missing[fact])
            (void)TW_PUSH(g->arena, g->made.not_found, fact);
}

static void close_gaps_within_memory(generator *g) {
    g->arena->escape = g->search.escape = &g->escape;
    if (setjmp(g->escape))
        g->is_out_of_memory = true;
    else
        close_gaps(g);
}

tw_generated tw_generate(tw_arena *arena, tw_runner *runner, const tw_venue *venue,
                         tw_test_tree *tree) {
    tw_load_options options = venue->load;
    options.tree = tree->id;
    options.report = tree->coverage.nodes ? ignore : NULL;
    generator g = {arena,
                   runner,
                   venue,
                   tree,
                   tw_supply_tree(venue, tree, NULL, &options)
                       ? tw_compile_abstract(tree->source, &options, NULL)
                       : NULL,
                   .search.allocator = &tw_libc_allocator,
                   .made.coverage = tree->coverage};
    jmp_buf *outer = arena->escape;
    close_gaps_within_memory(&g);
    arena->escape = outer;
    close_space(&g);
    if (g.is_out_of_memory) {
        tw_program_destroy(g.program);
        longjmp(*outer, 1);
    }
    g.made.program = g.program;
    return g.made;
}
