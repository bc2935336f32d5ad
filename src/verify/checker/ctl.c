/* The verdict on a CTL formula, and as much of a violation as one run can show. */
#include "verify/checker/decide.h"
#include "verify/checker/labels.h"

/* A run as long as a larger bound is of no use to anybody. */
enum { MOST_TICKS_SHOWN = 1 << 20 };

#define EVERY_START "; the formula holds from another first tick, but CTL asks it of every one"

typedef struct witness {
    tw_labeller *labeller;
    tw_product_route route;
} witness;

static bool go_to(witness *w, const bool *through, const bool *goal) {
    return goal[w->route.end] ||
           tw_extend_route_to(&w->labeller->product, &w->route, through, goal);
}

static bool go_one_tick_to(witness *w, const bool *goal) {
    const tw_product *product = &w->labeller->product;
    return tw_extend_route_to(product, &w->route, tw_new_point_set(product), goal);
}

static void stay_for_ever(witness *w, const bool *set) {
    tw_fair_cycles cycles = tw_find_fair_cycles(&w->labeller->product, w->labeller->premises, set);
    tw_end_route_in_cycle(&cycles, &w->route, set);
}

/* Takes the links after which the set can be left the latest. */
static void stay_for(witness *w, const bool *set, uint32_t ticks) {
    tw_product *product = &w->labeller->product;
    const uint32_t *lasts =
        tw_distances_to(product, tw_search_for_leaving(w->labeller, set, false));
    while (ticks) {
        tw_product_point from = product->points.items[w->route.end];
        uint32_t best = from.first_link;
        for (uint32_t link = best; link < from.links_end; link++)
            if (lasts[product->links.items[link].to] > lasts[product->links.items[best].to])
                best = link;
        tw_count_effort(product->work);
        tw_take_link(product, &w->route, best);
        ticks -= product->points.items[w->route.end].ends_tick;
    }
}

static const tw_ctl_label *show(witness *w, const tw_ctl_label *label);

static const tw_ctl_label *show_junction(witness *w, const tw_ctl_label *label) {
    const tw_ctl_label *chosen = NULL;
    bool needs_all = (label->formula->op == TW_AND) != label->negated;
    for (uint32_t i = 0; i < label->formula->operand_count; i++) {
        const tw_ctl_label *operand = label->operands[i];
        if (!operand || !operand->holds[w->route.end])
            continue;
        if (chosen && needs_all)
            return label;
        if (!chosen || !chosen->operands)
            chosen = operand;
    }
    return chosen ? show(w, chosen) : NULL;
}

/* Extends the route from a state where the label holds. Returns NULL, or the part that holds where
 * the route ends and that no one run can show. */
static const tw_ctl_label *show(witness *w, const tw_ctl_label *label) {
    const tw_formula *formula = label->formula;
    if (!label->operands)
        return tw_is_plain(formula) ? NULL : label;
    if (tw_is_junction(formula))
        return show_junction(w, label);
    tw_operator op = tw_operator_under(formula, label->negated);
    const tw_ctl_label *first = label->operands[0];
    const tw_ctl_label *last = label->operands[formula->operand_count - 1];
    if (tw_has_bound(formula) && op == TW_ALWAYS) {
        uint32_t ticks = tw_later_ticks(formula, w->labeller->product.graph);
        if (ticks > MOST_TICKS_SHOWN)
            return label;
        stay_for(w, last->holds, ticks);
        return NULL;
    }
    const bool *goal = tw_fair_states_in(w->labeller, first->holds, last->holds, false);
    if (op == TW_RELEASE && go_to(w, last->holds, goal))
        return show(w, tw_is_plain(last->formula) ? first : last);
    if (op == TW_RELEASE || op == TW_ALWAYS) {
        stay_for_ever(w, last->holds);
        return NULL;
    }
    goal = tw_fair_states_in(w->labeller, last->holds, NULL, false);
    if (op == TW_NEXT)
        go_one_tick_to(w, goal);
    else
        go_to(w, op == TW_UNTIL ? first->holds : NULL, goal);
    return show(w, last);
}

static bool is_unbounded_search(const tw_ctl_label *label) {
    return label->operands && !tw_is_junction(label->formula) && !tw_has_bound(label->formula) &&
           tw_operator_under(label->formula, label->negated) == TW_EVENTUALLY;
}

/* Whether every fair first tick is among the failures. */
static bool fails_from_the_start(tw_labeller *labeller, const bool *failures) {
    bool *others = tw_new_point_set(&labeller->product);
    for (uint32_t point = 0; point < labeller->product.points.count; point++)
        others[point] = labeller->fair[false][point] && !failures[point];
    return !go_one_tick_to(&(witness){.labeller = labeller}, others);
}

tw_ruling tw_decide_ctl(tw_workspace *work, tw_question question) {
    tw_labeller labeller = {.propositions = tw_new_propositions(work, question.graph),
                            .premises = question.premises};
    const tw_product *product = &labeller.product;
    const tw_ctl_label *label = tw_label_failures(&labeller, question.formula);
    const bool *failures = tw_fair_states_in(&labeller, label->holds, NULL, false);
    witness w = {.labeller = &labeller};
    if (!go_one_tick_to(&w, failures))
        return tw_rule_no_violation(product);
    uint32_t first_tick_size = w.route.links.count;
    /* The shortest way to where AG fails may start with any first tick. */
    bool starts_anew = is_unbounded_search(label);
    if (starts_anew) {
        w.route = (tw_product_route){0};
        label = label->operands[0];
        go_to(&w, NULL, tw_fair_states_in(&labeller, label->holds, NULL, false));
    }
    const tw_ctl_label *rest = show(&w, label);
    if (!rest)
        return tw_rule_violated(product, &w.route, NULL);
    bool is_first_tick = !starts_anew && w.route.links.count == first_tick_size;
    if (is_first_tick && fails_from_the_start(&labeller, failures))
        return (tw_ruling){.verdict = TW_VIOLATED};
    return tw_rule_violated(product, &w.route,
                            tw_arena_format(&work->scratch,
                                            "`%.*s` %s in the last tick of this run%s",
                                            (int)rest->formula->text_size, rest->formula->text,
                                            rest->negated ? "does not hold" : "holds",
                                            is_first_tick ? EVERY_START : ""));
}
