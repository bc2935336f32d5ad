/* The thread that follows the graph, repeats replies, and ends the endpoints that were closed. */
#include "ros/transport/rcl/node.h"

/* A match follows the graph's change at some distance, with no signal of its own. So the graph is
 * looked at again and again, at pauses that double from the first to the last. */
#define FIRST_PAUSE (2 * TW_MILLISECOND)
#define LAST_PAUSE (8 * TW_SECOND)

#define ROUND (2 * TW_MILLISECOND)

/* Returns whether the graph has changed. */
static bool wait_until(tw_rcl *rcl, int64_t time) {
    rcl_wait_set_t *set = &rcl->wait_set;
    const rcl_guard_condition_t *graph = rcl_node_get_graph_guard_condition(&rcl->node);
    int64_t left = time - tw_monotonic_now();
    tw_rcl_disregard(rcl_wait_set_clear(set));
    tw_rcl_disregard(rcl_wait_set_add_guard_condition(set, graph, NULL));
    tw_rcl_disregard(rcl_wait_set_add_guard_condition(set, &rcl->bell, NULL));
    tw_rcl_disregard(rcl_wait(set, time == TW_NEVER ? -1 : left > 0 ? left : 0));
    return set->guard_conditions[0] != NULL;
}

static bool has_delivered(tw_endpoint *endpoint) {
    if (endpoint->options.role != TW_PUBLISHER)
        return tw_monotonic_now() >= endpoint->busy_until;
    rcl_ret_t status = rcl_publisher_wait_for_all_acked(&endpoint->publisher, 0);
    tw_rcl_disregard(status);
    return status != RCL_RET_TIMEOUT;
}

static void remove_endpoint(tw_rcl *rcl, tw_endpoint *endpoint) {
    pthread_mutex_lock(&rcl->lock);
    tw_endpoint **link = &rcl->endpoints;
    while (*link != endpoint)
        link = &(*link)->next;
    *link = endpoint->next;
    tw_rcl_destroy(endpoint);
    pthread_mutex_unlock(&rcl->lock);
}

/* Returns whether it needs another round soon. */
static bool attend(tw_endpoint *endpoint, bool surveys, int64_t closing_time) {
    pthread_mutex_lock(&endpoint->lock);
    int64_t closed_at = endpoint->closed_at;
    pthread_mutex_unlock(&endpoint->lock);
    int64_t deadline = closing_time ? closing_time
                       : closed_at  ? closed_at + TW_RCL_LONGEST_WAIT
                                    : TW_NEVER;
    bool is_late = tw_monotonic_now() >= deadline;
    bool has_replies = tw_rcl_send_held_replies(endpoint, is_late);
    if (!closed_at && !closing_time) {
        if (surveys)
            tw_rcl_survey(endpoint);
        return has_replies;
    }
    if (!is_late && (has_replies || !has_delivered(endpoint)))
        return true;
    remove_endpoint(endpoint->owner, endpoint);
    return false;
}

static bool make_round(tw_rcl *rcl, bool surveys, int64_t closing_time) {
    pthread_mutex_lock(&rcl->lock);
    tw_endpoint *next = rcl->endpoints;
    pthread_mutex_unlock(&rcl->lock);
    bool is_busy = false;
    while (next) {
        tw_endpoint *endpoint = next;
        next = endpoint->next;
        is_busy |= attend(endpoint, surveys, closing_time);
    }
    return is_busy;
}

void *tw_rcl_watch(void *context) {
    tw_rcl *rcl = context;
    int64_t next_survey = TW_NEVER;
    int64_t pause = FIRST_PAUSE;
    for (bool is_busy = false;;) {
        bool has_changed = wait_until(rcl, is_busy ? tw_deadline_after(ROUND) : next_survey);
        has_changed |= atomic_exchange(&rcl->has_new_endpoint, false);
        bool surveys = has_changed || tw_monotonic_now() >= next_survey;
        int64_t closing_time = rcl->closing_time;
        is_busy = make_round(rcl, surveys, closing_time);
        if (closing_time && !is_busy)
            return NULL;
        if (surveys) {
            pause = has_changed ? FIRST_PAUSE : 2 * pause;
            next_survey = pause > LAST_PAUSE ? TW_NEVER : tw_deadline_after(pause);
        }
    }
}
