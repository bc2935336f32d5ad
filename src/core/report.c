/* What an instance tells the outside: faults and events. */
#include "core/block.h"

const char *tw_status_name(tw_status status) {
    static const char *const names[] = {"IDLE",    "RUNNING", "SUCCESS",
                                        "FAILURE", "SKIPPED", "ERROR"};
    return (size_t)status < TW_COUNT(names) ? names[status] : "?";
}

const char *tw_halt_cause_name(tw_halt_cause cause) {
    static const char *const names[] = {"none",      "preempted", "failed",    "timeout",
                                        "condition", "error",     "requested", "shutdown",
                                        "resumed",   "paused",    "edited"};
    return (size_t)cause < TW_COUNT(names) ? names[cause] : "?";
}

void tw_note(tw_instance *instance, tw_error error, tw_entry entry, uint32_t port, tw_type wanted) {
    const tw_record *record = instance->node.record;
    if (instance->faulted)
        return;
    instance->fault = (tw_fault){
        .node = record ? record->id : TW_NO_NODE,
        .entry = entry,
        .error = (uint8_t)error,
        .port = port < TW_NO_PORT ? (uint8_t)port : TW_NO_PORT,
        .wanted = (uint8_t)wanted,
        .in_conditions = record && record->flags & TW_RECORD_CONDITIONS,
    };
}

bool tw_raise(tw_instance *instance, tw_error error, tw_entry entry, uint32_t port,
              tw_type wanted) {
    tw_note(instance, error, entry, port, wanted);
    instance->faulted = true;
    instance->callback_failed = instance->node.record ? TW_CALLBACK_FAILED : 0;
    return false;
}

bool tw_raise_plain(tw_instance *instance, tw_error error) {
    return tw_raise(instance, error, TW_NO_ENTRY, TW_NO_PORT, TW_ANY);
}

tw_status tw_fail(tw_node *node, const char *reason) {
    tw_instance *instance = tw_instance_of(node);
    bool first = !instance->faulted;
    tw_raise_plain(instance, TW_ERROR_NODE);
    if (first)
        instance->fault.reason = reason;
    return TW_ERROR;
}

static void broadcast(const tw_instance *instance, tw_event_kind kind, const tw_record *record,
                      uint32_t detail) {
    /* A node and its conditions are one node to observers: it starts, halts and stops where the
     * node's own record does, and answers where the conditions' record does. */
    unsigned silent = kind == TW_EVENT_ANSWERED ? TW_RECORD_CONDITIONED : TW_RECORD_CONDITIONS;
    if (kind != TW_EVENT_WROTE && record->flags & silent)
        return;
    tw_event event = {
        .kind = kind,
        .node = record ? record->id : TW_NO_NODE,
        .status = kind == TW_EVENT_ANSWERED ? (tw_status)detail : TW_IDLE,
        .cause = kind == TW_EVENT_HALTED ? (tw_halt_cause)detail : TW_HALT_NONE,
        .entry = kind == TW_EVENT_WROTE ? detail : TW_NO_ENTRY,
    };
    for (const tw_observer *observer = instance->observers; observer; observer = observer->next)
        observer->notify(observer->context, instance, &event);
}

void tw_observe(tw_instance *instance, tw_observer *observer) {
    tw_unobserve(instance, observer);
    tw_observer **link = &instance->observers;
    while (*link)
        link = &(*link)->next;
    observer->next = NULL;
    observer->broadcast = broadcast;
    *link = observer;
}

void tw_unobserve(tw_instance *instance, tw_observer *observer) {
    tw_observer **link = &instance->observers;
    while (*link && *link != observer)
        link = &(*link)->next;
    if (*link)
        *link = observer->next;
}
