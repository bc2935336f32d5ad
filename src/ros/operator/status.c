/* Each fact is a value of its own, since `ros2 topic echo` cuts a long text short. */
#include <inttypes.h>
#include <stdio.h>

#include "ros/operator/operator.h"

enum { LEVEL_OK, LEVEL_WARN, LEVEL_STALE = 3 };
enum { NUMBER_SIZE = 32 };

static void put(tw_message message, const char *path, const char *text) {
    tw_message_set(message, path, tw_text(text));
}

static tw_message begin_item(tw_message item, tw_ros *ros, int level, const char *name,
                             const char *message) {
    tw_message_set(item, "level", tw_int(level));
    put(item, "name", name);
    put(item, "message", message);
    put(item, "hardware_id", tw_ros_node_name(ros));
    return item;
}

static void add(tw_message item, const char *key, const char *value) {
    size_t count = tw_message_count(tw_message_at(item, "values"));
    tw_message pair = tw_message_item(tw_message_resize(item, "values", count + 1), count);
    put(pair, "key", key);
    put(pair, "value", value);
}

static void add_number(tw_message item, const char *key, uint64_t number) {
    char digits[NUMBER_SIZE];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    add(item, key, digits);
}

static void add_flag(tw_message item, const char *key, bool flag) {
    add(item, key, flag ? "true" : "false");
}

static void describe_whole(tw_message item, const tw_snapshot *snapshot, tw_operator_facts facts) {
    add(item, "level", tw_autonomy_name(snapshot->level));
    add(item, "tree", snapshot->tree ? snapshot->tree : "");
    add_number(item, "visit", snapshot->visit);
    add_number(item, "heartbeat", facts.heartbeat);
    add_flag(item, "allows_control", facts.allows_control);
}

static void describe_request(tw_message item, const tw_operator_request *request) {
    add_number(item, "id", request->id);
    add(item, "needs", tw_autonomy_name(request->way.needs));
    add_flag(item, "locked", request->way.is_locked);
    add_number(item, "waited_ms", (uint64_t)(request->waited / TW_MILLISECOND));
}

static void describe_state(tw_message item, const tw_active_state *state) {
    add_number(item, "visit", state->visit);
    for (size_t i = 0; i < state->transition_count; i++)
        add(item, "transition", state->transitions[i].name);
}

static const char *condition_of(const tw_snapshot *snapshot, bool has_ended) {
    if (has_ended)
        return "ended";
    if (snapshot->is_paused)
        return "paused";
    return snapshot->request_count ? "waiting" : snapshot->visit ? "running" : "idle";
}

void tw_write_status(tw_message array, tw_ros *ros, const tw_snapshot *snapshot,
                     tw_operator_facts facts) {
    static const char *const kinds[] = {[TW_PART_MACHINE] = "machine",
                                        [TW_PART_CONCURRENCE] = "concurrence",
                                        [TW_PART_STATE] = "state"};
    size_t count = 1 + snapshot->request_count + snapshot->state_count;
    for (size_t i = 0; i < snapshot->way_count; i++)
        count += snapshot->ways[i].is_locked;
    tw_message_set_time(array, "header.stamp", tw_ros_time(ros));
    tw_message items = tw_message_resize(array, "status", count);
    size_t next = 0;
    int level = facts.has_ended                                  ? LEVEL_STALE
                : snapshot->request_count || snapshot->is_paused ? LEVEL_WARN
                                                                 : LEVEL_OK;
    describe_whole(begin_item(tw_message_item(items, next++), ros, level, "supervisor",
                              condition_of(snapshot, facts.has_ended)),
                   snapshot, facts);
    for (size_t i = 0; i < snapshot->request_count; i++)
        describe_request(begin_item(tw_message_item(items, next++), ros, LEVEL_WARN, "request",
                                    snapshot->requests[i].way.path),
                         &snapshot->requests[i]);
    for (size_t i = 0; i < snapshot->state_count; i++)
        describe_state(begin_item(tw_message_item(items, next++), ros, LEVEL_OK,
                                  kinds[snapshot->states[i].kind], snapshot->states[i].path),
                       &snapshot->states[i]);
    for (size_t i = 0; i < snapshot->way_count; i++)
        if (snapshot->ways[i].is_locked)
            begin_item(tw_message_item(items, next++), ros, LEVEL_OK, "lock",
                       snapshot->ways[i].path);
}
