/* What no tree should do, whatever it is for: raise an error, or become unable to finish. */
#include "logic/parts.h"
#include "verify/checker/cycles.h"
#include "verify/checker/decide.h"

enum { ROOT = 0 };

static tw_facts errors_in(tw_workspace *work, const tw_graph *graph) {
    tw_id_list errors = {0};
    tw_pair_table known = tw_new_pair_table(work, 0);
    for (uint32_t label = 0; label < graph->label_count; label++) {
        tw_facts facts = tw_facts_of_label(graph, label);
        for (uint32_t i = 0; i < facts.count; i++)
            if (tw_kind_of_fact(facts.items[i]) == TW_FACT_ERROR &&
                tw_number_pair(&known, facts.items[i], 0) > errors.count)
                TW_APPEND(work, errors, facts.items[i]);
    }
    return (tw_facts){errors.items, errors.count};
}

tw_ruling tw_decide_errors(tw_workspace *work, tw_question question) {
    tw_formula error = {.op = TW_ATOM, .facts = errors_in(work, question.graph)};
    if (!error.facts.count)
        return tw_rule_no_violation(&(tw_product){.graph = question.graph});
    tw_formula no_error = {.op = TW_NOT, .operands = &(tw_formula *){&error}, .operand_count = 1};
    question.formula = &(tw_formula){.op = TW_ALWAYS,
                                     .quantifier = TW_ON_EVERY_RUN,
                                     .within = TW_NEVER,
                                     .operands = &(tw_formula *){&no_error},
                                     .operand_count = 1};
    tw_ruling ruling = tw_decide_ctl(work, question);
    if (ruling.verdict == TW_VIOLATED)
        ruling.reason = "a run-time error can occur";
    return ruling;
}

typedef bool fact_test(const tw_graph *graph, tw_fact fact);

/* A transition fails in each tick in which it does not apply. */
static bool ends_a_node(const tw_graph *graph, tw_fact fact) {
    if (tw_kind_of_fact(fact) != TW_FACT_FAILED)
        return tw_kind_of_fact(fact) == TW_FACT_SUCCEEDED;
    return !graph->program || !tw_is_transition(graph->program, tw_subject_of(fact));
}

static bool ends_the_tree(const tw_graph *graph, tw_fact fact) {
    return tw_kind_of_fact(fact) == TW_FACT_ERROR || fact == tw_fact_of(TW_FACT_SKIPPED, ROOT) ||
           (tw_subject_of(fact) == ROOT && ends_a_node(graph, fact));
}

static bool can_show_at_once(const tw_product *product, uint32_t point, fact_test *wanted) {
    tw_product_point from = product->points.items[point];
    for (uint32_t link = from.first_link; link < from.links_end; link++) {
        tw_facts facts = tw_facts_of_link(product, link);
        for (uint32_t i = 0; i < facts.count; i++)
            if (wanted(product->graph, facts.items[i]))
                return true;
    }
    return false;
}

/* The points from which the tree is surely ticked for ever, and never shows such a fact. */
static bool *where_never(tw_product *product, fact_test *wanted) {
    bool *goal = tw_new_point_set(product);
    for (uint32_t point = 0; point < product->points.count; point++) {
        tw_count_effort(product->work);
        goal[point] = product->graph->flags[tw_vertex_at(product, point)] & TW_OVER ||
                      can_show_at_once(product, point, wanted);
    }
    bool *set = tw_points_leading_to(product, (tw_backward_search){.goal = goal, .hopes = true});
    for (uint32_t point = 0; point < product->points.count; point++)
        set[point] = !set[point];
    return set;
}

tw_ruling tw_decide_progress(tw_workspace *work, tw_question question) {
    tw_propositions none = tw_new_propositions(work, question.graph);
    tw_product product = tw_build_product(&none, NULL, false);
    const bool *stuck = where_never(&product, ends_the_tree);
    tw_product_route route = {0};
    if (!tw_extend_route_to(&product, &route, NULL, stuck))
        return tw_rule_no_violation(&product);
    bool *dead = where_never(&product, ends_a_node);
    for (uint32_t point = 0; point < product.points.count; point++)
        dead[point] &= stuck[point];
    tw_product_route to_deadlock = {0};
    bool is_deadlock = tw_extend_route_to(&product, &to_deadlock, NULL, dead);
    if (is_deadlock)
        route = to_deadlock;
    tw_fair_cycles cycles = tw_find_fair_cycles(&product, question.premises, stuck);
    tw_end_route_in_cycle(&cycles, &route, NULL);
    return tw_rule_violated(&product, &route,
                            is_deadlock
                                ? "deadlock: the tree can reach a state in which it runs for ever "
                                  "and no node finishes again"
                                : "livelock: the tree can reach a state from which its nodes go on "
                                  "finishing but it never can");
}
