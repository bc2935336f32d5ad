#include "verify/checker/product.h"

enum { END_OF_MOVES = 0 };

typedef struct builder {
    tw_product product;
    tw_propositions *propositions;
    tw_ltl_monitor *monitor;
    tw_term fresh; /* the residual at the start of a tick */
    /* A context and an effect, with a note of where its moves start. Those lead to contexts. */
    tw_pair_table steps;
    tw_monitor_moves moves;
    tw_id_list this_tick;
    tw_id_list next_tick;
} builder;

static uint32_t context_at_tick_end(builder *b, uint32_t mode) {
    uint32_t context = tw_number_pair(&b->product.contexts, mode, b->fresh);
    tw_pair_at(&b->product.contexts, context)->note =
        b->monitor && tw_is_past_saving(b->monitor, mode);
    return context;
}

static void add_moves(builder *b, uint32_t context, tw_edge edge) {
    tw_product *product = &b->product;
    uint32_t mode = tw_pair_at(&product->contexts, context)->first;
    tw_term before = tw_pair_at(&product->contexts, context)->second;
    tw_term after = tw_residual_after(b->propositions, before, edge);
    if (!tw_ends_tick(product->graph, edge)) {
        uint32_t to = tw_number_pair(&product->contexts, mode, after);
        TW_APPEND(product->work, b->moves, (tw_monitor_move){to, 0});
        return;
    }
    uint32_t first = b->moves.count;
    if (b->monitor)
        tw_step_ltl_monitor(b->monitor, mode, after, &b->moves);
    else
        TW_APPEND(product->work, b->moves, (tw_monitor_move){after, 0});
    for (uint32_t i = first; i < b->moves.count; i++) {
        b->moves.items[i].to = context_at_tick_end(b, b->moves.items[i].to);
        product->marks_seen |= b->moves.items[i].marks;
    }
}

static const tw_monitor_move *moves_of(builder *b, uint32_t context, uint32_t effect,
                                       tw_edge edge) {
    tw_numbered_pair *step = tw_pair_at(&b->steps, tw_number_pair(&b->steps, context, effect));
    if (!step->note) {
        step->note = b->moves.count + 1;
        add_moves(b, context, edge);
        TW_APPEND(b->product.work, b->moves, (tw_monitor_move){END_OF_MOVES, 0});
    }
    return &b->moves.items[step->note - 1];
}

static inline void add_link(builder *b, uint32_t edge, tw_monitor_move move) {
    tw_product *product = &b->product;
    tw_edge followed = product->graph->edges[edge];
    uint32_t to = tw_number_pair(&product->keys, followed.to, move.to);
    TW_APPEND(product->work, product->links, (tw_product_link){to, edge, move.marks});
    tw_count_effort(product->work);
    if (to < product->points.count)
        return;
    bool ends_tick = tw_ends_tick(product->graph, followed);
    bool is_lost = ends_tick && tw_pair_at(&product->contexts, move.to)->note;
    product->has_point_past_saving |= is_lost;
    TW_APPEND(product->work, product->points, (tw_product_point){0, 0, ends_tick, true, is_lost});
    tw_id_list *queue = ends_tick ? &b->next_tick : &b->this_tick;
    if (followed.to < product->graph->explored_count)
        TW_APPEND(product->work, *queue, to);
}

static void expand(builder *b, uint32_t point) {
    tw_product *product = &b->product;
    const tw_graph *graph = product->graph;
    tw_numbered_pair key = *tw_pair_at(&product->keys, point);
    bool forgets = !b->monitor && product->points.items[point].ends_tick;
    uint32_t context = tw_pair_at(&product->keys, forgets ? 0 : point)->second;
    uint32_t first_link = product->links.count;
    uint32_t end = graph->first_edges[key.first + 1];
    for (uint32_t edge = graph->first_edges[key.first]; edge < end; edge++) {
        uint32_t effect = tw_effect_of_edge(b->propositions, graph->edges[edge]);
        if (!effect) {
            add_link(b, edge, (tw_monitor_move){context, 0});
            continue;
        }
        const tw_monitor_move *move = moves_of(b, context, effect, graph->edges[edge]);
        for (; move->to != END_OF_MOVES; move++)
            add_link(b, edge, *move);
    }
    tw_product_point *expanded = &product->points.items[point];
    expanded->first_link = first_link;
    expanded->links_end = product->links.count;
    expanded->is_open = false;
}

/* Tick by tick, so that a product which ends early has the shortest runs. */
static void expand_all(builder *b, bool stops_early) {
    tw_product *product = &b->product;
    tw_workspace *work = product->work;
    while (b->this_tick.count) {
        for (uint32_t i = 0; i < b->this_tick.count; i++) {
            work->states = product->points.count - 1;
            product->is_cut_short = work->states > work->budget->most_states;
            if (product->is_cut_short || (stops_early && product->has_point_past_saving))
                return;
            expand(b, b->this_tick.items[i]);
        }
        tw_id_list done = b->this_tick;
        b->this_tick = b->next_tick;
        b->next_tick = done;
        b->next_tick.count = 0;
    }
}

tw_product tw_build_product(tw_propositions *all, tw_ltl_monitor *monitor, bool stops_early) {
    tw_workspace *work = all->work;
    builder b = {.product = {.work = work, .graph = all->graph},
                 .propositions = all,
                 .monitor = monitor,
                 .fresh = tw_start_following(all)};
    tw_product *product = &b.product;
    b.steps = tw_new_pair_table(work, 0);
    product->contexts = tw_new_pair_table(work, 0);
    product->keys = tw_new_pair_table(work, all->graph->vertex_count * 2);
    product->all_marks = monitor ? tw_all_marks(monitor->mark_count) : 0;
    tw_pair_at(&product->keys, 0)->second = context_at_tick_end(&b, 0);
    TW_APPEND(work, product->points, (tw_product_point){.is_open = true});
    if (all->graph->explored_count)
        TW_APPEND(work, b.this_tick, 0);
    expand_all(&b, stops_early);
    return b.product;
}

tw_ruling tw_rule_no_violation(const tw_product *product) {
    if (!tw_is_complete(product->graph))
        return (tw_ruling){.verdict = TW_UNDECIDED};
    if (product->is_cut_short)
        return (tw_ruling){.verdict = TW_UNDECIDED,
                           .reason = "the formula and the tree together have more states than the "
                                     "budget allows; raise it, or simplify the formula"};
    return (tw_ruling){.verdict = TW_PROVED};
}
