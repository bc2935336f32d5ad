#include "sketch.h"

#include <ctype.h>
#include <stdlib.h>

checker_bench bench;

static struct drawing {
    TW_VECTOR(uint8_t) flags;
    TW_VECTOR(uint32_t) first_edges;
    TW_VECTOR(tw_edge) edges;
    TW_VECTOR(uint32_t) first_facts;
    TW_VECTOR(tw_fact) facts;
    TW_VECTOR(tw_fairness) fairness;
    TW_VECTOR(const tw_formula *) assumed;
} drawing;

static tw_arena *const arena = &bench.case_arena;

void clear_case(void) {
    tw_arena_free(arena);
    drawing = (struct drawing){0};
    bench.premises = (tw_premises){0};
}

void close_bench(void) {
    tw_close_checker(bench.checker);
    bench.checker = NULL;
    tw_arena_free(&bench.arena);
    clear_case();
}

void open_bench(void) {
    close_bench();
    bench.arena.allocator = arena->allocator = &tw_libc_allocator;
    bench.budget = (tw_budget){.most_states = 1 << 22};
    bench.checker = tw_open_checker(&bench.arena, &bench.budget);
}

void add_vertex(uint8_t flags) {
    (void)TW_PUSH(arena, drawing.flags, flags);
    (void)TW_PUSH(arena, drawing.first_edges, drawing.edges.count);
}

void add_edge(tw_vertex to, const tw_fact *facts, uint32_t count) {
    (void)TW_PUSH(arena, drawing.edges, (tw_edge){to, drawing.first_facts.count});
    (void)TW_PUSH(arena, drawing.first_facts, drawing.facts.count);
    for (uint32_t i = 0; i < count; i++)
        (void)TW_PUSH(arena, drawing.facts, facts[i]);
}

void finish_graph(void) {
    (void)TW_PUSH(arena, drawing.first_edges, drawing.edges.count);
    (void)TW_PUSH(arena, drawing.first_facts, drawing.facts.count);
    (void)TW_PUSH(arena, drawing.facts, 0);
    bench.graph = (tw_graph){.period = 10 * TW_MILLISECOND,
                             .vertex_count = drawing.flags.count,
                             .explored_count = drawing.flags.count,
                             .flags = drawing.flags.items,
                             .first_edges = drawing.first_edges.items,
                             .edges = drawing.edges.items,
                             .label_count = drawing.edges.count,
                             .first_facts = drawing.first_facts.items,
                             .facts = drawing.facts.items};
}

static tw_facts facts_named(const char *name, size_t size) {
    tw_fact *facts = TW_NEW_ARRAY(arena, tw_fact, size);
    if (size && isdigit((unsigned char)*name)) {
        *facts = numbered_fact((uint32_t)strtoul(name, NULL, 10));
        return (tw_facts){facts, 1};
    }
    for (size_t i = 0; i < size; i++)
        if (name[i] == '$' || name[i] == '!')
            facts[i] = tw_fact_of(name[i] == '$' ? TW_FACT_SUCCEEDED : TW_FACT_ERROR, 0);
        else
            facts[i] = numbered_fact((uint32_t)(name[i] - 'a' + 1));
    return (tw_facts){facts, (uint32_t)size};
}

void sketch_graph(const char *sketch) {
    for (const char *at = sketch; *at; at += strspn(at, ", ")) {
        add_vertex((*at == '.' ? 0 : TW_BETWEEN_TICKS) | (*at == '~' ? TW_OVER : 0));
        for (at += strspn(at, ".~"); isdigit((unsigned char)*at); at += strspn(at, " ")) {
            char *name = NULL;
            tw_vertex to = (tw_vertex)strtoul(at, &name, 10);
            tw_facts facts = facts_named(name, strcspn(name, ", "));
            add_edge(to, facts.items, facts.count);
            at = name + facts.count;
        }
    }
    finish_graph();
}

static void bind_atoms(tw_formula *formula) {
    if (formula->op == TW_ATOM)
        formula->facts = facts_named(formula->name, strlen(formula->name));
    for (uint32_t i = 0; i < formula->operand_count; i++)
        bind_atoms(formula->operands[i]);
}

tw_formula *formula_of(const char *source, tw_logic logic) {
    tw_document *document = TW_NEW(arena, tw_document);
    *document = (tw_document){
        .name = "<text>", .text = tw_arena_string(arena, source), .size = strlen(source)};
    tw_formula *formula = tw_parse_formula(&(tw_findings){.arena = arena}, document->text,
                                           tw_start_of(document), logic, &(tw_probe_list){0});
    if (formula)
        bind_atoms(formula);
    else
        fail_msg("cannot parse %s", source);
    return formula;
}

void assume(const char *source) {
    (void)TW_PUSH(arena, drawing.assumed, formula_of(source, TW_LOGIC_LTL));
    bench.premises.assumed = drawing.assumed.items;
    bench.premises.assumed_count = drawing.assumed.count;
}

void assume_fairness(const char *trigger, const char *response) {
    tw_fairness fairness = {facts_named(trigger, strlen(trigger)),
                            facts_named(response, strlen(response))};
    (void)TW_PUSH(arena, drawing.fairness, fairness);
    bench.premises.fairness = drawing.fairness.items;
    bench.premises.fairness_count = drawing.fairness.count;
}

tw_ruling check_formula(const tw_formula *formula, tw_logic logic) {
    return (logic == TW_LOGIC_CTL ? tw_check_ctl : tw_check_ltl)(bench.checker, &bench.graph,
                                                                 formula, &bench.premises);
}
