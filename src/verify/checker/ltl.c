/* A formula is violated where the product with its negation has a fair, accepting cycle. */
#include "verify/checker/cycles.h"
#include "verify/checker/decide.h"

/* `viable` has the points from which a run that counts goes on; with NULL, all are. */
static bool find_bad_prefix(const tw_product *product, const bool *viable,
                            tw_product_route *route) {
    bool *lost = tw_new_point_set(product);
    for (uint32_t point = 0; point < product->points.count; point++)
        lost[point] = product->points.items[point].is_past_saving && (!viable || viable[point]);
    return tw_extend_route_to(product, route, NULL, lost);
}

tw_ruling tw_decide_ltl(tw_workspace *work, tw_question question) {
    const tw_premises *premises = question.premises;
    bool every_run_counts = !premises->fairness_count && !premises->assumed_count;
    tw_propositions propositions = tw_new_propositions(work, question.graph);
    tw_ltl_monitor monitor = tw_new_ltl_monitor(&propositions, question.formula, premises);
    tw_product product = tw_build_product(&propositions, &monitor, every_run_counts);
    tw_product_route route = {0};
    if (every_run_counts && product.has_point_past_saving &&
        find_bad_prefix(&product, NULL, &route))
        return tw_rule_violated(&product, &route, NULL);
    if (product.marks_seen != product.all_marks)
        return tw_rule_no_violation(&product);
    tw_fair_cycles cycles = tw_find_fair_cycles(&product, premises, NULL);
    if (!cycles.any)
        return tw_rule_no_violation(&product);
    tw_backward_search to_cycles = {.goal = cycles.points};
    if (!product.has_point_past_saving ||
        !find_bad_prefix(&product, tw_points_leading_to(&product, to_cycles), &route))
        tw_end_route_in_cycle(&cycles, &route, NULL);
    return tw_rule_violated(&product, &route, NULL);
}
