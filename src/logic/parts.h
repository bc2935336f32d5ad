/* State machines and gates, as formulas and tests see them. */
#ifndef TW_LOGIC_PARTS_H
#define TW_LOGIC_PARTS_H

#include <tickwood/machine.h>
#include <tickwood/program.h>

#include "logic/facts.h"

/* False for TW_NO_NODE. */
bool tw_node_is_part(const tw_program *program, tw_node_id node, tw_part_kind kind);

static inline bool tw_is_transition(const tw_program *program, tw_node_id node) {
    return tw_node_is_part(program, node, TW_PART_TRANSITION);
}

/* A leaf, but not a transition. */
bool tw_is_call(const tw_program *program, tw_node_id node);

/* Whether it is a transition or a gate. */
bool tw_can_ask(const tw_program *program, tw_node_id node);
/* Whether any node is. Only such a tree keeps a level. */
bool tw_has_level(const tw_program *program);
/* Of a node that can ask: the least level at which it need not. */
tw_autonomy tw_level_needed(const tw_program *program, tw_node_id node);

/* The State that a transition leads to, or that a machine starts in; or the child of a gate. Else
 * TW_NO_NODE. */
tw_node_id tw_led_to_by(const tw_program *program, tw_node_id node);

typedef void tw_fact_sink(void *context, tw_fact fact);

/* Before a tick: the level, and the orders that have been given and still stand. */
void tw_list_orders(const tw_instance *instance, tw_fact_sink *tell, void *context);
/* After a tick: what is waiting. */
void tw_list_requests(const tw_instance *instance, tw_fact_sink *tell, void *context);

#endif
