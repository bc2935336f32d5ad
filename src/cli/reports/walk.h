/* Playing a part of a recording to a report, with the engine's events paired into runs of nodes. */
#ifndef TW_CLI_REPORTS_WALK_H
#define TW_CLI_REPORTS_WALK_H

#include "cli/recorded.h"
#include "observe/order_log.h"

typedef struct recording_part {
    recorded_run chosen;
    const tw_recorded_run *like; /* NULL; or only the runs of this one's tree are wanted */
    uint64_t from;
    uint64_t to;
} recording_part;

/* As recorded_open, and reads --from and --to. After a message it is false, and closed. */
bool open_recording_part(recording_part *part, const command_line *line);

/* The one that --run names, or else the last. */
static inline const tw_recorded_run *chosen_run(const recording_part *part) {
    return tw_replay_run(part->chosen.replay);
}

typedef struct node_ending {
    tw_status status; /* TW_IDLE for a halt; TW_RUNNING where the walk loses sight of the node */
    tw_halt_cause cause;
} node_ending;

/* Any callback may be NULL. */
typedef struct walk_listener {
    void *context;
    /* These two enclose each recorded run. */
    void (*begin)(void *context, tw_replay *replay);
    void (*end)(void *context);
    /* The state is known afresh, from this time on: after `begin`, and after each gap. */
    void (*resume)(void *context, tw_time time);
    /* These two enclose each run of a node. One that `began_unseen` was running at a `resume`. */
    void (*node_began)(void *context, tw_node_id node, bool began_unseen);
    void (*node_ended)(void *context, tw_node_id node, node_ending ending);
    void (*event)(void *context, const tw_event *event);
    tw_call_listener *call;
    /* After the moment's events. False ends the walk, as a failure. */
    bool (*moment)(void *context, const tw_moment *moment);
    tw_order_log_listener *order;
} walk_listener;

/* These return an exit status, after a message unless the listener or a signal ended the walk. */
int walk_run(const recording_part *part, uint32_t run, const walk_listener *listener);
int walk_part(const recording_part *part, const walk_listener *listener);

/* Whether it is on a blackboard, and is not a field or one node's own. */
bool is_public_entry(const tw_program *program, tw_entry entry);

/* "HALTED" for a halt, and otherwise the status's name. */
static inline const char *ending_name(node_ending ending) {
    return ending.status == TW_IDLE ? "HALTED" : tw_status_name(ending.status);
}

#endif
