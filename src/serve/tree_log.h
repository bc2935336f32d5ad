/* `behavior_tree_log`: the nodes' changes of status, as Nav2 publishes them. */
#ifndef TW_SERVE_TREE_LOG_H
#define TW_SERVE_TREE_LOG_H

#include <tickwood/ros.h>

typedef struct tw_status_change {
    tw_node_id node;
    tw_status from;
    tw_status to;
} tw_status_change;

/* Start one with its first three fields. */
typedef struct tw_tree_log {
    tw_ros *ros;
    tw_publisher *publisher; /* or NULL */
    bool logs_idle;

    tw_observer observer;
    struct logged_node *nodes; /* NULL while it does not watch */
    tw_status_change *changes;
    size_t count;
    size_t capacity;
} tw_tree_log;

/* Between ticks. It watches the instance only while the topic has a subscriber. */
void tw_tree_log_attend(tw_tree_log *log, tw_instance *instance);
/* The same, for a caller that takes `changes` itself and then sets `count` to 0. */
void tw_tree_log_watch(tw_tree_log *log, tw_instance *instance);
/* Publishes the changes since the last call, if there were any. */
void tw_tree_log_flush(tw_tree_log *log, const tw_instance *instance);
/* Before the instance is destroyed. */
void tw_tree_log_leave(tw_tree_log *log, tw_instance *instance);

#endif
