/* What passed between a tree and its operator, from a replay. The orders are writes of hidden
 * entries, and the supervisor's note after them says whose they were. */
#ifndef TW_OBSERVE_ORDER_LOG_H
#define TW_OBSERVE_ORDER_LOG_H

#include "host/supervisor_chart.h"
#include "nodes/machine.h"
#include "observe/replay.h"

static inline bool tw_node_is(const tw_node_info *info, tw_part_kind kind) {
    return tw_is_part_type(info->type, kind);
}

static inline bool tw_node_asks(const tw_node_info *info) {
    return tw_node_is(info, TW_PART_TRANSITION) || tw_node_is(info, TW_PART_GATE);
}

/* A gate goes by the name of the node below it. */
const char *tw_part_name(const tw_program *program, tw_node_id node);
/* What the tree writes for this attribute of the node, or "". */
const char *tw_written_attribute(const tw_program *program, tw_node_id node, const char *name);

/* Its texts last only for the call that gives it. */
typedef struct tw_logged_order {
    const char *word; /* a verb's name, "request", or what the supervisor did by itself */
    tw_verb verb;     /* TW_VERB_COUNT for the last two */
    tw_node_id node;  /* or TW_NO_NODE */
    const char *subject;
    const char *sender; /* "" where it is not known */
    bool is_done;       /* or else it was refused */
    bool is_request;
    const char *reason; /* for the refusal or the request; or "" */
    tw_autonomy level;  /* from then on */
    uint64_t tick;      /* in which or after which it was made */
    int64_t time;       /* the tree's */
} tw_logged_order;

typedef void tw_order_log_listener(void *context, const tw_logged_order *order);
typedef struct tw_order_log tw_order_log;

/* It hears the replay's notes until it is closed. NULL without memory. */
tw_order_log *tw_order_log_open(tw_replay *replay, tw_order_log_listener *listener, void *context);
/* Takes NULL. */
void tw_order_log_close(tw_order_log *log);

/* After a seek or a gap. */
void tw_order_log_look_again(tw_order_log *log);
/* Give it each event of the replay's instance, before acting on that. */
void tw_order_log_hear(tw_order_log *log, const tw_event *event);
/* Gives the orders that still wait for a note to sign them. */
void tw_order_log_flush(tw_order_log *log);
tw_autonomy tw_order_log_level(const tw_order_log *log);

enum { TW_ORDER_WORDS_SIZE = 800 };

/* "approved", "set the level to" and so on. */
const char *tw_deed_name(tw_verb verb);
/* As snprintf: "the operator (console) approved 'Check->Fly'". */
int tw_describe_order(const tw_logged_order *order, char *text, size_t capacity);

#endif
