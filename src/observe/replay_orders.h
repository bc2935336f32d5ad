/* The operator's recorded orders, given to an edited tree. */
#ifndef TW_OBSERVE_REPLAY_ORDERS_H
#define TW_OBSERVE_REPLAY_ORDERS_H

#include "observe/order_log.h"

/* The level and the locks. */
void tw_copy_standing_orders(const tw_instance *recorded, tw_instance *edited);
/* To the part that has the same names, if the order applies to that. */
void tw_copy_order(const tw_instance *recorded, tw_instance *edited, const tw_logged_order *order);

#endif
