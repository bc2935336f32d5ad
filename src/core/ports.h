/* Ports for the built-in nodes, whose port numbers need no checking. */
#ifndef TW_CORE_PORTS_H
#define TW_CORE_PORTS_H

#include "core/blackboard.h"

static inline bool tw_is_bound(const tw_node *node, uint32_t port) {
    return node->record->links[port] != TW_UNBOUND;
}

static inline const tw_value *tw_port_value(tw_node *node, uint32_t port) {
    return tw_operand_value(tw_instance_of(node), node->record->links[port]);
}

/* tw_get_int, for less, of a TW_INT port that is required or has a default. */
TW_INLINE bool tw_port_int(tw_node *node, uint32_t port, int64_t *integer) {
    const tw_value *value = tw_port_value(node, port);
    tw_value converted;
    if (TW_UNLIKELY(value->type != TW_INT)) {
        if (!tw_instance_of(node)->program->get_converted(node, port, TW_INT, &converted))
            return false;
        value = &converted;
    }
    *integer = value->as.integer;
    return true;
}

/* tw_set, which shares a value that the instance already has rather than copy it. */
bool tw_share(tw_node *node, uint32_t port, const tw_value *value);

#endif
