/* Graphs and formulas for the checker's tests, made without a tree.
 *
 * An atom such as `failed(ac)` holds where fact a or c occurs, and `failed(12)` where fact 12 does.
 * Fact a is fact 1. A tick lasts 10 ms. */
#ifndef TESTS_VERIFY_CHECKER_SKETCH_H
#define TESTS_VERIFY_CHECKER_SKETCH_H

#include "support/rig.h"
#include "verify/checker.h"

typedef struct checker_bench {
    tw_arena arena; /* the checker's */
    tw_budget budget;
    tw_checker *checker;
    tw_arena case_arena; /* the graph's and the formulas' */
    tw_graph graph;
    tw_premises premises;
} checker_bench;

extern checker_bench bench;

void open_bench(void);
void close_bench(void);
/* Forgets the graph, the premises and all formulas. */
void clear_case(void);

static inline tw_fact numbered_fact(uint32_t number) {
    return tw_fact_of(TW_FACT_FAILED, number);
}

/* Edges are added in the order of the vertices that they leave. */
void add_vertex(uint8_t flags);
void add_edge(tw_vertex to, const tw_fact *facts, uint32_t count);
void finish_graph(void);

/* Vertices in order, parted by commas, each with its edges: "1a 1b, .0 0c". An edge is where it
 * leads and its facts, in which $ is the root's success and ! an error. A vertex within a tick
 * starts with a dot, and one that is over with a tilde. */
void sketch_graph(const char *sketch);

tw_formula *formula_of(const char *source, tw_logic logic);
void assume(const char *source);
void assume_fairness(const char *trigger, const char *response);

tw_ruling check_formula(const tw_formula *formula, tw_logic logic);

#endif
