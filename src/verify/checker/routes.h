/* Searching a product: forwards for a short run, and backwards for all that leads somewhere.
 * Distances are in ticks. */
#ifndef TW_VERIFY_CHECKER_ROUTES_H
#define TW_VERIFY_CHECKER_ROUTES_H

#include "verify/checker/product.h"

/* Start one as {0}, at point 0. */
typedef struct tw_product_route {
    tw_id_list links;
    uint32_t end;       /* a point */
    uint32_t loop_size; /* how many of the last links repeat for ever */
} tw_product_route;

void tw_take_link(const tw_product *product, tw_product_route *route, uint32_t link);

typedef enum tw_link_use { TW_AVOID_LINK, TW_PASS_LINK, TW_END_WITH_LINK } tw_link_use;

/* Adds a shortest way, of one link or more. False if there is none. */
bool tw_extend_route(const tw_product *product, tw_product_route *route,
                     tw_link_use (*judge)(const void *context, uint32_t link), const void *context);

/* The same, by whole ticks that end in `through` (anywhere, if NULL), to one that ends in `goal`.
 */
bool tw_extend_route_to(const tw_product *product, tw_product_route *route, const bool *through,
                        const bool *goal);

/* The lasso is in borrowed memory. */
tw_ruling tw_rule_violated(const tw_product *product, const tw_product_route *route,
                           const char *reason);

#define TW_OUT_OF_REACH UINT32_MAX

typedef struct tw_backward_search {
    const bool *goal;
    const bool *through; /* the ends of ticks that may be passed, or NULL for all */
    bool on_every_run;   /* and not only on some */
    bool hopes;          /* that all the links of an open point lead to the goal */
} tw_backward_search;

/* For each point, how many ticks it is from the goal. One that is under way does not count. */
uint32_t *tw_distances_to(tw_product *product, tw_backward_search search);
/* The points that are at most so far. */
bool *tw_points_within(tw_product *product, tw_backward_search search, uint32_t ticks);

static inline bool *tw_points_leading_to(tw_product *product, tw_backward_search search) {
    return tw_points_within(product, search, TW_OUT_OF_REACH - 1);
}

#endif
