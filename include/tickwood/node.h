/* What a node's callbacks can call. None of it locks or makes a system call, and only storing a
 * text, a list or an object can allocate: when the instance's pool has no room for it. */
#ifndef TICKWOOD_NODE_H
#define TICKWOOD_NODE_H

#include <tickwood/tables.h>

static inline tw_instance *tw_instance_of(tw_node *node) {
    return (tw_instance *)(void *)node;
}

static inline tw_node_id tw_id(const tw_node *node) {
    return node->record->id;
}

static inline void *tw_context(const tw_node *node) {
    return node->record->behavior->context;
}

/* This node's `state_size` bytes in this instance, aligned to 8. */
static inline void *tw_state(const tw_node *node) {
    return (tw_cell *)tw_block_at((const tw_instance *)(const void *)node, node->record->cell) + 1;
}

/* This node's `memory_size` bytes in this instance, aligned for a type of that size, up to 8. */
static inline void *tw_memory(const tw_node *node) {
    const tw_record *record = node->record;
    return tw_block_at((const tw_instance *)(const void *)node,
                       record->cell - record->behavior->memory_size);
}

/* The time that this tick was given. */
static inline tw_time tw_tick_time(tw_node *node) {
    return tw_instance_of(node)->now;
}

/* Asks for the next tick no later than this tree time. The wish lasts for one tick. */
static inline void tw_wake_at(tw_node *node, int64_t time) {
    if (time < tw_instance_of(node)->wake_at)
        tw_instance_of(node)->wake_at = time;
}

static inline void tw_wake_now(tw_node *node) {
    tw_wake_at(node, tw_tick_time(node).tree);
}

/* Raises a run-time error and returns TW_ERROR. `reason` must outlive the instance. */
TW_API tw_status tw_fail(tw_node *node, const char *reason);

/* The same, with a reason formatted as by printf. Not in firmware. */
TW_API tw_status tw_failf(tw_node *node, const char *format, ...) TW_PRINTF(2, 3);

/* Ports are numbered as in the type's descriptor; open ports follow, in the order of the file.
 *
 * A read returns false where the port has no value: go on without it, or return TW_ERROR, and the
 * error will name the port. A value that cannot be converted without loss also raises an error by
 * itself. What was read stays valid until the callback returns or the entry is written. */
static inline bool tw_get_scalar(tw_node *node, uint32_t port, tw_type type, tw_value *scalar) {
    if (port < node->record->port_count) {
        const tw_value *value = tw_operand_value(tw_instance_of(node), node->record->links[port]);
        if (value->type == type) {
            *scalar = *value;
            return true;
        }
    }
    tw_value converted;
    if (!tw_get_converted(node, port, type, &converted))
        return false;
    *scalar = converted;
    return true;
}

static inline bool tw_get_bool(tw_node *node, uint32_t port, bool *truth) {
    tw_value scalar;
    if (!tw_get_scalar(node, port, TW_BOOL, &scalar))
        return false;
    *truth = scalar.as.integer != 0;
    return true;
}

static inline bool tw_get_int(tw_node *node, uint32_t port, int64_t *integer) {
    tw_value scalar;
    if (!tw_get_scalar(node, port, TW_INT, &scalar))
        return false;
    *integer = scalar.as.integer;
    return true;
}

static inline bool tw_get_real(tw_node *node, uint32_t port, double *real) {
    tw_value scalar;
    if (!tw_get_scalar(node, port, TW_REAL, &scalar))
        return false;
    *real = scalar.as.real;
    return true;
}

/* These three need a port that is declared with that type, or as TW_ANY. */
TW_API bool tw_get_text(tw_node *node, uint32_t port, const char **text);
TW_API bool tw_get_list(tw_node *node, uint32_t port, tw_type item_type, tw_value *list);
TW_API const void *tw_get_object(tw_node *node, uint32_t port, const tw_object_type *type);
/* The value as it is, which may be TW_NONE. */
TW_API tw_value tw_get(tw_node *node, uint32_t port);
/* For a port with `choices`: which of those words it holds, counted from 1. */
TW_API bool tw_get_choice(tw_node *node, uint32_t port, const char *choices, uint32_t *choice);

/* A write copies the value, converted to the entry's type. One that fails raises an error and
 * leaves the entry as it was. Writing to a port that the tree leaves out does nothing. */
static inline bool tw_set(tw_node *node, uint32_t port, tw_value value) {
    tw_instance *instance = tw_instance_of(node);
    const tw_record *record = node->record;
    if (port < record->port_count && !(record->links[port] & TW_IN_CONSTANTS) &&
        tw_overwrite_scalar(instance, (tw_slot *)tw_block_at(instance, record->links[port]), value))
        return true;
    return tw_set_converted(node, port, value);
}

TW_API bool tw_set_object(tw_node *node, uint32_t port, const tw_object_type *type,
                          const void *object);

static inline uint32_t tw_port_count(const tw_node *node) {
    return node->record->port_count;
}

/* The entry behind a port, for tw_entry_stamp; TW_NO_ENTRY for a literal or a port left out. */
TW_API tw_entry tw_port_entry(const tw_node *node, uint32_t port);

/* Runs a TW_SCRIPT port: TW_SUCCESS or TW_ERROR. */
TW_API tw_status tw_run_script(tw_node *node, uint32_t port);
/* The same, and gives its last statement's value as a number. */
TW_API bool tw_evaluate_script(tw_node *node, uint32_t port, double *result);
/* Runs a TW_SCRIPT port as a condition: TW_SUCCESS, TW_FAILURE or TW_ERROR. */
TW_API tw_status tw_test_script(tw_node *node, uint32_t port);

/* For controls and decorators. */

static inline uint32_t tw_child_count(const tw_node *node) {
    return node->record->child_count;
}

/* A port with TW_ON_CHILDREN has a value for each child, and one with TW_ON_LEAVES for each leaf
 * below the node, through subtrees, in the order of the file. This is how many; 0 for other ports.
 * The functions after it take an `index` below that. */
static inline uint32_t tw_count_below(const tw_node *node, uint32_t port) {
    tw_below below = tw_below_of(node->record);
    return below.count && port < tw_port_count(node) ? below.starts[port + 1] - below.starts[port]
                                                     : 0;
}

static inline tw_operand tw_operand_below(const tw_node *node, uint32_t port, uint32_t index) {
    tw_below below = tw_below_of(node->record);
    return below.starts && index < tw_count_below(node, port)
               ? below.operands[below.starts[port] + index]
               : (tw_operand)TW_UNBOUND;
}

/* False where the tree leaves the port out and it has no default. */
static inline bool tw_is_given_below(const tw_node *node, uint32_t port, uint32_t index) {
    return tw_operand_below(node, port, index) != TW_UNBOUND;
}

/* The value as it is, which may be TW_NONE. A literal with `choices` is its number, from 1. */
static inline tw_value tw_get_below(tw_node *node, uint32_t port, uint32_t index) {
    return *tw_operand_value(tw_instance_of(node), tw_operand_below(node, port, index));
}

/* The same as TW_BOOL, TW_INT or TW_REAL; TW_NONE, and no error, where it cannot be that. */
TW_API tw_value tw_get_scalar_below(tw_node *node, uint32_t port, uint32_t index, tw_type type);

static inline bool tw_get_real_below(tw_node *node, uint32_t port, uint32_t index, double *real) {
    tw_value value = tw_get_below(node, port, index);
    if (value.type != TW_REAL)
        value = tw_get_scalar_below(node, port, index, TW_REAL);
    if (value.type == TW_REAL)
        *real = value.as.real;
    return value.type == TW_REAL;
}

/* As tw_set. */
TW_API bool tw_set_below(tw_node *node, uint32_t port, uint32_t index, tw_value value);

/* Whether this is the first tick of the node's run. */
TW_API bool tw_is_starting(tw_node *node);
TW_API bool tw_child_is_running(tw_node *node, uint32_t child);
/* Whether the child, or a node below it, was halted and is still within its stop deadline. */
TW_API bool tw_child_is_stopping(tw_node *node, uint32_t child);
/* For the rest of this run, the engine halts this node's children last to first. */
TW_API void tw_halt_children_in_reverse(tw_node *node);

/* For `halt`, `stopped` and `wind_down`. */

TW_API tw_halt_cause tw_why_halted(tw_node *node);
/* The most severe of the host's category and those of the `_stopCategory` attributes on this node
 * and above it. It can change while a node is stopping, so ask again in `stopped`. */
TW_API tw_stop_category tw_how_to_stop(tw_node *node);
/* Replaces the type's stop deadline, counted from now. Needs `stopped` or `wind_down`. */
TW_API void tw_stop_within(tw_node *node, int64_t duration);

#endif
