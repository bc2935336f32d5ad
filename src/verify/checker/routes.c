#include "verify/checker/routes.h"

/* Gives points in the order of their ticks. Each may be added once. */
typedef struct tick_queue {
    uint32_t *now; /* what is still to come lies between `taken` and `now_count` */
    uint32_t taken;
    uint32_t now_count;
    uint32_t *later;
    uint32_t later_count;
} tick_queue;

static tick_queue new_queue(const tw_product *product) {
    size_t size = (product->points.count + (size_t)1) * sizeof(uint32_t);
    tick_queue queue = {.now = tw_reborrow(product->work, NULL, size)};
    queue.later = tw_reborrow(product->work, NULL, size);
    return queue;
}

static void enqueue(tick_queue *queue, uint32_t point, bool is_later) {
    if (is_later)
        queue->later[queue->later_count++] = point;
    else
        queue->now[queue->now_count++] = point;
}

static bool dequeue(tick_queue *queue, uint32_t *point) {
    if (queue->taken == queue->now_count)
        *queue = (tick_queue){queue->later, 0, queue->later_count, queue->now, 0};
    if (!queue->now_count)
        return false;
    *point = queue->now[queue->taken++];
    return true;
}

void tw_take_link(const tw_product *product, tw_product_route *route, uint32_t link) {
    TW_APPEND(product->work, route->links, link);
    route->end = product->links.items[link].to;
}

typedef struct arrival {
    uint32_t from; /* a point, plus 1 */
    uint32_t link;
} arrival;

/* The way's last link; its `from` is 0 if there is no way. */
static arrival search_forwards(const tw_product *product, uint32_t start, arrival *arrivals,
                               tw_link_use (*judge)(const void *, uint32_t), const void *context) {
    tick_queue queue = new_queue(product);
    enqueue(&queue, start, false);
    for (uint32_t point = 0; dequeue(&queue, &point);) {
        tw_product_point from = product->points.items[point];
        tw_count_effort(product->work);
        for (uint32_t link = from.first_link; link < from.links_end; link++) {
            uint32_t to = product->links.items[link].to;
            tw_link_use use = judge(context, link);
            if (use == TW_END_WITH_LINK)
                return (arrival){point + 1, link};
            if (use == TW_AVOID_LINK || to == start || arrivals[to].from)
                continue;
            arrivals[to] = (arrival){point + 1, link};
            enqueue(&queue, to, product->points.items[to].ends_tick);
        }
    }
    return (arrival){0};
}

bool tw_extend_route(const tw_product *product, tw_product_route *route,
                     tw_link_use (*judge)(const void *, uint32_t), const void *context) {
    tw_workspace *work = product->work;
    /* The route must have its block before those that are returned below. */
    TW_APPEND(work, route->links, 0);
    route->links.count--;
    uint32_t lent_count = work->lent_count;
    arrival *arrivals = TW_BORROW(work, arrival, product->points.count);
    arrival last = search_forwards(product, route->end, arrivals, judge, context);
    tw_id_list backwards = {0};
    for (arrival step = last; step.from; step = arrivals[step.from - 1])
        TW_APPEND(work, backwards, step.link);
    while (backwards.count)
        tw_take_link(product, route, backwards.items[--backwards.count]);
    work->lent_count = lent_count;
    return last.from;
}

typedef struct destination {
    const tw_product *product;
    const bool *through;
    const bool *goal;
} destination;

static tw_link_use judge_by_tick_end(const void *context, uint32_t link) {
    const destination *wanted = context;
    uint32_t to = wanted->product->links.items[link].to;
    if (!wanted->product->points.items[to].ends_tick)
        return TW_PASS_LINK;
    if (wanted->goal[to])
        return TW_END_WITH_LINK;
    return !wanted->through || wanted->through[to] ? TW_PASS_LINK : TW_AVOID_LINK;
}

bool tw_extend_route_to(const tw_product *product, tw_product_route *route, const bool *through,
                        const bool *goal) {
    return tw_extend_route(product, route, judge_by_tick_end,
                           &(destination){product, through, goal});
}

/* Where the last tick before the loop is the loop's last too, the loop can start a tick sooner. */
static void start_loop_sooner(const tw_graph *graph, tw_lasso *lasso) {
    uint32_t size = lasso->count - lasso->loop;
    const uint32_t *edges = lasso->edges;
    for (uint32_t loop = lasso->loop; size && loop && edges[loop - 1] == edges[loop - 1 + size];) {
        loop--;
        if (!loop || tw_ends_tick(graph, graph->edges[edges[loop - 1]]))
            *lasso = (tw_lasso){edges, loop + size, loop};
    }
}

tw_ruling tw_rule_violated(const tw_product *product, const tw_product_route *route,
                           const char *reason) {
    uint32_t count = route->links.count;
    uint32_t *edges = TW_BORROW(product->work, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        edges[i] = product->links.items[route->links.items[i]].edge;
    tw_lasso lasso = {edges, count, count - route->loop_size};
    start_loop_sooner(product->graph, &lasso);
    return (tw_ruling){TW_VIOLATED, lasso, reason};
}

static void index_sources(tw_product *product) {
    uint32_t *first = TW_BORROW(product->work, uint32_t, product->points.count + 1);
    product->first_sources = first;
    product->sources = TW_BORROW(product->work, uint32_t, product->links.count);
    for (uint32_t link = 0; link < product->links.count; link++)
        first[product->links.items[link].to]++;
    for (uint32_t point = 0; point < product->points.count; point++)
        first[point + 1] += first[point];
    for (uint32_t point = 0; point < product->points.count; point++) {
        tw_product_point from = product->points.items[point];
        tw_count_effort(product->work);
        for (uint32_t link = from.first_link; link < from.links_end; link++)
            product->sources[--first[product->links.items[link].to]] = point;
    }
}

typedef struct spread {
    const tw_product *product;
    const bool *through;
    uint32_t *distances;
    tick_queue queue;
} spread;

/* The point's links lead to the goal, in so many ticks. */
static void reach(spread *s, uint32_t point, uint32_t ticks) {
    bool ends_tick = s->product->points.items[point].ends_tick;
    if (s->distances[point] != TW_OUT_OF_REACH || (ends_tick && s->through && !s->through[point]))
        return;
    s->distances[point] = ticks + ends_tick;
    enqueue(&s->queue, point, ends_tick);
}

uint32_t *tw_distances_to(tw_product *product, tw_backward_search search) {
    tw_workspace *work = product->work;
    const tw_product_point *points = product->points.items;
    if (!product->sources)
        index_sources(product);
    spread s = {product, search.through, TW_BORROW(work, uint32_t, product->points.count), {0}};
    uint32_t lent_count = work->lent_count;
    uint32_t *links_done = TW_BORROW(work, uint32_t, product->points.count);
    s.queue = new_queue(product);
    for (uint32_t point = 0; point < product->points.count; point++) {
        s.distances[point] = search.goal[point] ? 0 : TW_OUT_OF_REACH;
        if (search.goal[point])
            enqueue(&s.queue, point, false);
        else if (search.hopes && points[point].is_open)
            reach(&s, point, 0);
    }
    for (uint32_t point = 0; dequeue(&s.queue, &point);) {
        tw_count_effort(work);
        for (uint32_t i = product->first_sources[point]; i < product->first_sources[point + 1];
             i++) {
            uint32_t from = product->sources[i];
            if (!search.on_every_run ||
                ++links_done[from] == points[from].links_end - points[from].first_link)
                reach(&s, from, s.distances[point]);
        }
    }
    work->lent_count = lent_count;
    return s.distances;
}

bool *tw_points_within(tw_product *product, tw_backward_search search, uint32_t ticks) {
    if (!product->sources)
        index_sources(product);
    bool *within = tw_new_point_set(product);
    uint32_t lent_count = product->work->lent_count;
    const uint32_t *distances = tw_distances_to(product, search);
    for (uint32_t point = 0; point < product->points.count; point++)
        within[point] = distances[point] <= ticks;
    product->work->lent_count = lent_count;
    return within;
}
