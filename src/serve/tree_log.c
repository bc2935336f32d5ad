/* In BehaviorTree.CPP a node keeps its result until its parent makes it idle. The engine has no
 * such state, so it is kept here. */
#include "serve/tree_log.h"

#include <stdlib.h>
#include <time.h>

#include <tickwood/program.h>

typedef struct logged_node {
    tw_status status;
    tw_node_id first_child; /* 0 for none, since the root is nobody's child */
    tw_node_id next_sibling;
} logged_node;

static void change(tw_tree_log *log, tw_node_id node, tw_status to) {
    tw_status from = log->nodes[node].status;
    log->nodes[node].status = to;
    if (from == to || (to == TW_IDLE && !log->logs_idle))
        return;
    if (log->count == log->capacity) {
        size_t capacity = 2 * log->capacity + 64;
        tw_status_change *changes = reallocarray(log->changes, capacity, sizeof *changes);
        if (!changes)
            return;
        log->changes = changes;
        log->capacity = capacity;
    }
    log->changes[log->count++] = (tw_status_change){node, from, to};
}

static void finish(tw_tree_log *log, tw_node_id node, tw_status status) {
    for (tw_node_id child = log->nodes[node].first_child; child;
         child = log->nodes[child].next_sibling)
        change(log, child, TW_IDLE);
    change(log, node, status);
    if (node == 0)
        change(log, node, TW_IDLE);
}

static void note_event(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    tw_tree_log *log = context;
    bool answered = event->kind == TW_EVENT_ANSWERED && event->status != TW_ERROR;
    bool parent_started = event->kind == TW_EVENT_STARTED && log->nodes[event->node].first_child;
    if (parent_started || (answered && event->status == TW_RUNNING))
        change(log, event->node, TW_RUNNING);
    else if (answered || event->kind == TW_EVENT_HALTED)
        finish(log, event->node, answered ? event->status : TW_IDLE);
}

void tw_tree_log_watch(tw_tree_log *log, tw_instance *instance) {
    uint32_t count = tw_node_count(instance->program);
    log->nodes = calloc(count, sizeof *log->nodes);
    if (!log->nodes)
        return;
    for (tw_node_id node = count - 1; node > 0; node--) {
        logged_node *parent = &log->nodes[tw_node_at(instance->program, node)->parent];
        log->nodes[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    log->observer = (tw_observer){.notify = note_event, .context = log};
    tw_observe(instance, &log->observer);
}

void tw_tree_log_attend(tw_tree_log *log, tw_instance *instance) {
    if (!log->publisher || !tw_subscriber_count(log->publisher))
        tw_tree_log_leave(log, instance);
    else if (!log->nodes)
        tw_tree_log_watch(log, instance);
}

void tw_tree_log_flush(tw_tree_log *log, const tw_instance *instance) {
    if (!log->count)
        return;
    /* The events are stamped by the system's clock, also under `use_sim_time`. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    tw_message message = tw_message_create(tw_publisher_type(log->publisher));
    tw_message_set_time(message, "timestamp", tw_ros_time(log->ros));
    tw_message events = tw_message_resize(message, "event_log", log->count);
    for (size_t i = 0; i < log->count; i++) {
        const tw_status_change *changed = &log->changes[i];
        const char *name = tw_node_at(instance->program, changed->node)->name;
        tw_message event = tw_message_item(events, i);
        tw_message_set_time(event, "timestamp", now.tv_sec * TW_SECOND + now.tv_nsec);
        tw_message_set(event, "node_name", tw_text(name));
        tw_message_set(event, "uid", tw_int((uint16_t)(changed->node + 1)));
        tw_message_set(event, "previous_status", tw_text(tw_status_name(changed->from)));
        tw_message_set(event, "current_status", tw_text(tw_status_name(changed->to)));
    }
    tw_publish(log->publisher, message);
    tw_message_release(message);
    log->count = 0;
}

void tw_tree_log_leave(tw_tree_log *log, tw_instance *instance) {
    if (!log->nodes)
        return;
    tw_unobserve(instance, &log->observer);
    free(log->nodes);
    free(log->changes);
    *log = (tw_tree_log){.ros = log->ros, .publisher = log->publisher, .logs_idle = log->logs_idle};
}
