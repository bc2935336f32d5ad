/* The provider `tickwood`. LTTng-UST includes this several times, with other macros each time. As
 * in ros2_tracing, names are given once, by init events, and the rest carry only a handle. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER tickwood
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "cli/reports/lttng/events.h"

#if !defined(TW_LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define TW_LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

#include <tickwood/program.h>

#define TREE_HANDLE lttng_ust_field_integer_hex(uintptr_t, tree_handle, (uintptr_t)tree)

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(tickwood, tree_init,
    LTTNG_UST_TP_ARGS(const void *, tree, const char *, name, uint32_t, count),
    LTTNG_UST_TP_FIELDS(TREE_HANDLE
        lttng_ust_field_string(tree_name, name)
        lttng_ust_field_integer(uint32_t, node_count, count)))

LTTNG_UST_TRACEPOINT_EVENT(tickwood, node_init,
    LTTNG_UST_TP_ARGS(const void *, tree, tw_node_id, node, const tw_node_info *, info),
    LTTNG_UST_TP_FIELDS(TREE_HANDLE
        lttng_ust_field_integer(uint32_t, node, node)
        lttng_ust_field_integer(int32_t, parent, (int32_t)info->parent)
        lttng_ust_field_string(node_name, info->name)
        lttng_ust_field_string(node_type, info->type_name)))

LTTNG_UST_TRACEPOINT_EVENT(tickwood, tick_start,
    LTTNG_UST_TP_ARGS(const void *, tree, uint64_t, tick),
    LTTNG_UST_TP_FIELDS(TREE_HANDLE
        lttng_ust_field_integer(uint64_t, tick, tick)))

LTTNG_UST_TRACEPOINT_EVENT(tickwood, tick_end,
    LTTNG_UST_TP_ARGS(const void *, tree, uint64_t, tick, const char *, status),
    LTTNG_UST_TP_FIELDS(TREE_HANDLE
        lttng_ust_field_integer(uint64_t, tick, tick)
        lttng_ust_field_string(status, status)))

LTTNG_UST_TRACEPOINT_EVENT(tickwood, node_start,
    LTTNG_UST_TP_ARGS(const void *, tree, tw_node_id, node),
    LTTNG_UST_TP_FIELDS(TREE_HANDLE
        lttng_ust_field_integer(uint32_t, node, node)))

LTTNG_UST_TRACEPOINT_EVENT(tickwood, node_answer,
    LTTNG_UST_TP_ARGS(const void *, tree, tw_node_id, node, const char *, status),
    LTTNG_UST_TP_FIELDS(TREE_HANDLE
        lttng_ust_field_integer(uint32_t, node, node)
        lttng_ust_field_string(status, status)))

LTTNG_UST_TRACEPOINT_EVENT(tickwood, node_halt,
    LTTNG_UST_TP_ARGS(const void *, tree, tw_node_id, node, const char *, cause),
    LTTNG_UST_TP_FIELDS(TREE_HANDLE
        lttng_ust_field_integer(uint32_t, node, node)
        lttng_ust_field_string(cause, cause)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
