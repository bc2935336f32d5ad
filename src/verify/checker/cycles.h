/* The cycles of a product that are fair and have every mark. */
#ifndef TW_VERIFY_CHECKER_CYCLES_H
#define TW_VERIFY_CHECKER_CYCLES_H

#include "verify/checker/routes.h"

typedef struct tw_fair_cycles {
    const tw_product *product;
    const tw_premises *premises;
    bool *points; /* those that lie on one */
    bool any;
    uint32_t *components; /* by point */
    bool *is_cut;         /* by link: no fair cycle takes it */
} tw_fair_cycles;

/* Of those whose ticks all end in `through`, unless that is NULL. */
tw_fair_cycles tw_find_fair_cycles(const tw_product *product, const tw_premises *premises,
                                   const bool *through);

/* Ends the route with a way to one of the cycles, which must exist, and once round it. */
void tw_end_route_in_cycle(const tw_fair_cycles *cycles, tw_product_route *route,
                           const bool *through);

#endif
