/* A scenario's operator: the events that approve, refuse, lock, force, pre-empt or set the level.
 */
#ifndef TW_SCENARIO_ORDERS_H
#define TW_SCENARIO_ORDERS_H

#include "host/supervisor_chart.h"
#include "scenario/scenario.h"

/* False after a finding. */
bool tw_read_autonomy(tw_findings *findings, const tw_yaml *word, tw_autonomy *level);
/* The value of an event's key for that verb, which may be NULL. */
void tw_read_orders(tw_scenario *scenario, tw_findings *findings, uint64_t tick, tw_verb verb,
                    const tw_yaml *value);
/* By tick, and then as they were read. */
void tw_sort_orders(tw_scenario *scenario);

/* Finds each name that nothing in the tree has. */
void tw_check_orders(const tw_scenario *scenario, tw_findings *findings, const tw_chart *chart);

/* Hears what came of each order. `refusal` is NULL for one that was obeyed. */
typedef void tw_order_listener(void *context, const tw_scripted_order *order, const char *subject,
                               const char *refusal);

/* Gives it to each part that has its name, and that it applies to. `listener` may be NULL. */
void tw_play_order(const tw_scripted_order *order, const tw_chart *chart, tw_instance *instance,
                   int64_t time, tw_order_listener *listener, void *context);

#endif
