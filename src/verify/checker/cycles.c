/* A strongly connected component is fair if it has the response to every trigger that it has. If
 * it lacks one, no fair cycle in it takes a link with that trigger: those are cut, and what is left
 * falls into components again. */
#include "verify/checker/cycles.h"

/* What some links show. A fact is in a set where it has the present stamp. */
typedef struct tally {
    const tw_product *product;
    const tw_premises *premises;
    uint32_t fact_count;
    uint32_t stamp;
    uint32_t *seen;
    uint32_t flag_stamp;
    uint32_t *flagged;
    uint32_t marks;
} tally;

static uint32_t count_to_cover(uint32_t count, tw_facts facts) {
    for (uint32_t i = 0; i < facts.count; i++)
        if (count <= facts.items[i])
            count = facts.items[i] + 1;
    return count;
}

static tally new_tally(const tw_product *product, const tw_premises *premises) {
    tally t = {.product = product, .premises = premises, .stamp = 1};
    for (uint32_t i = 0; i < premises->fairness_count; i++) {
        t.fact_count = count_to_cover(t.fact_count, premises->fairness[i].trigger);
        t.fact_count = count_to_cover(t.fact_count, premises->fairness[i].response);
    }
    t.seen = TW_BORROW(product->work, uint32_t, t.fact_count);
    t.flagged = TW_BORROW(product->work, uint32_t, t.fact_count);
    return t;
}

static void stamp_facts(const tally *t, uint32_t *set, uint32_t stamp, tw_facts facts) {
    for (uint32_t i = 0; i < facts.count; i++)
        if (facts.items[i] < t->fact_count)
            set[facts.items[i]] = stamp;
}

static bool has_any(const tally *t, const uint32_t *set, uint32_t stamp, tw_facts facts) {
    for (uint32_t i = 0; i < facts.count; i++)
        if (facts.items[i] < t->fact_count && set[facts.items[i]] == stamp)
            return true;
    return false;
}

static void count_link(tally *t, uint32_t link) {
    t->marks |= t->product->links.items[link].marks;
    if (t->fact_count)
        stamp_facts(t, t->seen, t->stamp, tw_facts_of_link(t->product, link));
}

/* Flags the triggers that went unanswered, or else their responses. False if there are none. */
static bool flag_unanswered(tally *t, bool flags_responses) {
    bool any = false;
    t->flag_stamp++;
    for (uint32_t i = 0; i < t->premises->fairness_count; i++) {
        tw_fairness fairness = t->premises->fairness[i];
        tw_count_effort(t->product->work);
        if (!has_any(t, t->seen, t->stamp, fairness.trigger) ||
            has_any(t, t->seen, t->stamp, fairness.response))
            continue;
        stamp_facts(t, t->flagged, t->flag_stamp,
                    flags_responses ? fairness.response : fairness.trigger);
        any = true;
    }
    return any;
}

static bool is_flagged(const tally *t, uint32_t link) {
    return has_any(t, t->flagged, t->flag_stamp, tw_facts_of_link(t->product, link));
}

#define UNVISITED 0
#define FINISHED UINT32_MAX

typedef struct visit {
    uint32_t point;
    uint32_t next_link;
    uint32_t order;
} visit;

/* Tarjan's search. `roots` has the points that are still to be searched from. */
typedef struct finder {
    tw_fair_cycles cycles;
    tally tally;
    uint32_t *lowest; /* by point: the lowest place in `unfinished`, plus 1, that it reaches */
    TW_VECTOR(visit) visits;
    tw_id_list unfinished;
    tw_id_list roots;
    uint32_t component_count;
} finder;

static bool stays_in(const tw_fair_cycles *cycles, uint32_t link, uint32_t component) {
    return !cycles->is_cut[link] &&
           cycles->components[cycles->product->links.items[link].to] == component;
}

/* False if it has no link within it. */
static bool tally_component(finder *f, const uint32_t *members, uint32_t count) {
    bool has_link = false;
    f->tally.stamp++;
    f->tally.marks = 0;
    for (uint32_t i = 0; i < count; i++) {
        tw_product_point point = f->cycles.product->points.items[members[i]];
        for (uint32_t link = point.first_link; link < point.links_end; link++)
            if (stays_in(&f->cycles, link, f->component_count)) {
                count_link(&f->tally, link);
                has_link = true;
            }
    }
    return has_link;
}

static void judge_component(finder *f, const uint32_t *members, uint32_t count) {
    const tw_product *product = f->cycles.product;
    f->component_count++;
    for (uint32_t i = 0; i < count; i++) {
        f->cycles.components[members[i]] = f->component_count;
        f->lowest[members[i]] = FINISHED;
    }
    if (!tally_component(f, members, count) || f->tally.marks != product->all_marks)
        return;
    bool is_fair = !flag_unanswered(&f->tally, false);
    f->cycles.any |= is_fair;
    for (uint32_t i = 0; i < count; i++) {
        f->cycles.points[members[i]] = is_fair;
        if (is_fair)
            continue;
        tw_product_point point = product->points.items[members[i]];
        for (uint32_t link = point.first_link; link < point.links_end; link++)
            f->cycles.is_cut[link] |= is_flagged(&f->tally, link);
        TW_APPEND(product->work, f->roots, members[i]);
    }
}

static void enter(finder *f, uint32_t point) {
    const tw_product *product = f->cycles.product;
    TW_APPEND(product->work, f->unfinished, point);
    f->lowest[point] = f->unfinished.count;
    TW_APPEND(product->work, f->visits,
              (visit){point, product->points.items[point].first_link, f->unfinished.count});
}

static void search_from(finder *f, uint32_t root) {
    const tw_product *product = f->cycles.product;
    enter(f, root);
    while (f->visits.count) {
        visit *top = &f->visits.items[f->visits.count - 1];
        tw_count_effort(product->work);
        if (top->next_link == product->points.items[top->point].links_end) {
            f->visits.count--;
            if (f->lowest[top->point] == top->order) {
                uint32_t first = top->order - 1;
                judge_component(f, f->unfinished.items + first, f->unfinished.count - first);
                f->unfinished.count = first;
            }
            continue;
        }
        uint32_t to = product->links.items[top->next_link].to;
        uint32_t lowest = f->cycles.is_cut[top->next_link] ? FINISHED : f->lowest[to];
        if (lowest == UNVISITED) {
            enter(f, to);
            continue;
        }
        if (f->lowest[top->point] > lowest)
            f->lowest[top->point] = lowest;
        top->next_link++;
    }
}

tw_fair_cycles tw_find_fair_cycles(const tw_product *product, const tw_premises *premises,
                                   const bool *through) {
    tw_workspace *work = product->work;
    finder f = {.cycles = {product, premises, .points = tw_new_point_set(product)}};
    f.cycles.components = TW_BORROW(work, uint32_t, product->points.count);
    f.cycles.is_cut = TW_BORROW(work, bool, product->links.count);
    uint32_t lent_count = work->lent_count;
    f.tally = new_tally(product, premises);
    f.lowest = TW_BORROW(work, uint32_t, product->points.count);
    for (uint32_t point = 0; point < product->points.count; point++) {
        f.lowest[point] = FINISHED;
        if (!through || through[point] || !product->points.items[point].ends_tick)
            TW_APPEND(work, f.roots, point);
    }
    for (tw_id_list round = {0}; f.roots.count;) {
        tw_id_list spent = {round.items, 0, round.capacity};
        round = f.roots;
        f.roots = spent;
        for (uint32_t i = 0; i < round.count; i++)
            f.lowest[round.items[i]] = UNVISITED;
        for (uint32_t i = 0; i < round.count; i++)
            if (f.lowest[round.items[i]] == UNVISITED)
                search_from(&f, round.items[i]);
    }
    work->lent_count = lent_count;
    return f.cycles;
}

typedef struct tour {
    const tw_fair_cycles *cycles;
    tally tally;
    uint32_t home;
    bool lacks_nothing;
} tour;

static tw_link_use judge_for_tour(const void *context, uint32_t link) {
    const tour *t = context;
    if (!stays_in(t->cycles, link, t->cycles->components[t->home]))
        return TW_AVOID_LINK;
    tw_product_link taken = t->cycles->product->links.items[link];
    bool is_wanted = t->lacks_nothing
                         ? taken.to == t->home
                         : taken.marks & ~t->tally.marks || is_flagged(&t->tally, link);
    return is_wanted ? TW_END_WITH_LINK : TW_PASS_LINK;
}

void tw_end_route_in_cycle(const tw_fair_cycles *cycles, tw_product_route *route,
                           const bool *through) {
    const tw_product *product = cycles->product;
    if (!cycles->points[route->end])
        tw_extend_route_to(product, route, through, cycles->points);
    tour t = {cycles, new_tally(product, cycles->premises), route->end, false};
    uint32_t loop = route->links.count;
    /* Each leg fetches the nearest thing that is lacking. The way home may set off more triggers.
     */
    for (uint32_t counted = loop;;) {
        for (; counted < route->links.count; counted++)
            count_link(&t.tally, route->links.items[counted]);
        t.lacks_nothing = !flag_unanswered(&t.tally, true) && t.tally.marks == product->all_marks;
        if ((t.lacks_nothing && counted > loop && route->end == t.home) ||
            !tw_extend_route(product, route, judge_for_tour, &t))
            break;
    }
    route->loop_size = route->links.count - loop;
}
