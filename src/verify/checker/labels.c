#include "verify/checker/labels.h"

static void follow_plain_parts(tw_propositions *all, const tw_formula *formula) {
    if (tw_is_plain(formula) || tw_is_junction(formula))
        tw_follow_term(all, tw_term_of(all, formula));
    for (uint32_t i = 0; !tw_is_plain(formula) && i < formula->operand_count; i++)
        if (!tw_is_junction(formula) || !tw_is_plain(formula->operands[i]))
            follow_plain_parts(all, formula->operands[i]);
}

static bool *where_plain_part_holds(tw_labeller *l, const tw_formula *formula, bool negated) {
    tw_propositions *all = &l->propositions;
    uint32_t place = tw_follow_term(all, tw_term_of(all, formula));
    bool *values = TW_NEW_ARRAY(&all->work->scratch, bool, all->followed.count);
    bool *holds = tw_new_point_set(&l->product);
    for (uint32_t point = 0; point < l->product.points.count; point++) {
        tw_count_effort(all->work);
        if (!l->product.points.items[point].ends_tick)
            continue;
        tw_read_tick_values(all, tw_mode_at(&l->product, point), values);
        holds[point] = values[place] != negated;
    }
    return holds;
}

static bool *complement(const tw_labeller *l, bool *set) {
    for (uint32_t point = 0; point < l->product.points.count; point++)
        set[point] = !set[point];
    return set;
}

static void combine(const tw_labeller *l, bool *set, const bool *other, bool needs_both) {
    for (uint32_t point = 0; point < l->product.points.count; point++)
        set[point] = needs_both ? set[point] && other[point] : set[point] || other[point];
}

bool *tw_fair_states_in(const tw_labeller *l, const bool *one, const bool *other, bool hopes) {
    bool *set = tw_new_point_set(&l->product);
    for (uint32_t point = 0; point < l->product.points.count; point++)
        set[point] = l->product.points.items[point].ends_tick && l->fair[hopes][point] &&
                     one[point] && (!other || other[point]);
    return set;
}

tw_backward_search tw_search_for_leaving(const tw_labeller *l, const bool *set, bool hopes) {
    bool *outside = tw_fair_states_in(l, set, NULL, hopes);
    for (uint32_t point = 0; point < l->product.points.count; point++)
        outside[point] = l->product.points.items[point].ends_tick && !outside[point];
    return (tw_backward_search){.goal = outside, .on_every_run = true, .hopes = !hopes};
}

static bool *can_be_next(tw_labeller *l, const bool *set, bool hopes) {
    tw_product *product = &l->product;
    tw_backward_search search = {.goal = tw_fair_states_in(l, set, NULL, hopes), .hopes = hopes};
    const bool *near = tw_points_within(product, search, 0);
    bool *holds = tw_new_point_set(product);
    for (uint32_t point = 0; point < product->points.count; point++) {
        tw_product_point from = product->points.items[point];
        holds[point] = hopes && from.is_open;
        for (uint32_t link = from.first_link; link < from.links_end; link++)
            holds[point] |= near[product->links.items[link].to];
    }
    return holds;
}

static bool *can_stay_in(tw_labeller *l, const bool *set, bool hopes) {
    tw_fair_cycles cycles = tw_find_fair_cycles(&l->product, l->premises, set);
    tw_backward_search search = {.goal = cycles.points, .through = set, .hopes = hopes};
    return tw_points_leading_to(&l->product, search);
}

/* Where some fair run satisfies the label's operator. */
static bool *on_some_run(tw_labeller *l, const tw_ctl_label *label, bool hopes) {
    const tw_formula *formula = label->formula;
    tw_operator op = tw_operator_under(formula, label->negated);
    const bool *first = label->operands[0]->holds;
    const bool *last = label->operands[formula->operand_count - 1]->holds;
    uint32_t ticks =
        tw_has_bound(formula) ? tw_later_ticks(formula, l->product.graph) : TW_OUT_OF_REACH - 1;
    if (op == TW_NEXT)
        return can_be_next(l, last, hopes);
    if (op == TW_ALWAYS && !tw_has_bound(formula))
        return can_stay_in(l, last, hopes);
    if (op == TW_ALWAYS)
        return complement(
            l, tw_points_within(&l->product, tw_search_for_leaving(l, last, hopes), ticks));
    tw_backward_search search = {
        .goal = tw_fair_states_in(l, last, op == TW_RELEASE ? first : NULL, hopes), .hopes = hopes};
    if (op != TW_EVENTUALLY)
        search.through = op == TW_UNTIL ? first : last;
    bool *holds = tw_points_within(&l->product, search, ticks);
    if (op == TW_RELEASE)
        combine(l, holds, can_stay_in(l, last, hopes), false);
    return holds;
}

static tw_ctl_label *label_of(tw_labeller *l, const tw_formula *formula, bool negated, bool hopes);

static void label_operands(tw_labeller *l, tw_ctl_label *label, bool hopes) {
    const tw_formula *formula = label->formula;
    label->operands =
        TW_NEW_ARRAY(&l->product.work->scratch, tw_ctl_label *, formula->operand_count);
    for (uint32_t i = 0; i < formula->operand_count; i++)
        if (!tw_is_junction(formula) || !tw_is_plain(formula->operands[i]))
            label->operands[i] =
                label_of(l, formula->operands[i], label->negated != tw_negates(formula, i), hopes);
}

static tw_ctl_label *label_of(tw_labeller *l, const tw_formula *formula, bool negated, bool hopes) {
    bool is_plain = tw_is_plain(formula);
    if (formula->op == TW_NOT && !is_plain)
        return label_of(l, formula->operands[0], !negated, hopes);
    tw_ctl_label *label = TW_NEW(&l->product.work->scratch, tw_ctl_label);
    *label = (tw_ctl_label){.formula = formula, .negated = negated};
    if (is_plain) {
        label->holds = where_plain_part_holds(l, formula, negated);
    } else if (tw_is_junction(formula)) {
        label->holds = where_plain_part_holds(l, formula, negated);
        label_operands(l, label, hopes);
        for (uint32_t i = 0; i < formula->operand_count; i++)
            if (label->operands[i])
                combine(l, label->holds, label->operands[i]->holds,
                        (formula->op == TW_AND) != negated);
    } else if ((formula->quantifier == TW_ON_SOME_RUN) == negated) {
        label->holds = complement(l, label_of(l, formula, !negated, !hopes)->holds);
    } else {
        label_operands(l, label, hopes);
        label->holds = on_some_run(l, label, hopes);
    }
    return label;
}

static void find_fair_states(tw_labeller *l) {
    if (!l->premises->fairness_count) {
        l->fair[false] = l->fair[true] = complement(l, tw_new_point_set(&l->product));
        return;
    }
    tw_backward_search search = {.goal =
                                     tw_find_fair_cycles(&l->product, l->premises, NULL).points};
    l->fair[false] = tw_points_leading_to(&l->product, search);
    search.hopes = true;
    l->fair[true] = tw_points_leading_to(&l->product, search);
}

const tw_ctl_label *tw_label_failures(tw_labeller *l, const tw_formula *formula) {
    follow_plain_parts(&l->propositions, formula);
    l->product = tw_build_product(&l->propositions, NULL, false);
    find_fair_states(l);
    return label_of(l, formula, true, false);
}
