/* What the parts of a supervisor share.
 *
 *     supervisor.c           its life, and the queue of commands
 *     supervisor_snapshot.c  what other threads see
 *     supervisor_watch.c     the attached instance: its requests and visits
 *     supervisor_gate.c      obeying commands between ticks
 *     supervisor_locks.c     locks by name
 *     supervisor_goals.c     symbolic goals
 *
 * Other threads take `turns` to keep from each other. The ticking thread never does: commands reach
 * it through a ring, and it answers with one of three pictures, which change hands atomically. */
#ifndef TW_HOST_SUPERVISOR_H
#define TW_HOST_SUPERVISOR_H

#include <pthread.h>
#include <stdatomic.h>

#include "host/debugger.h"
#include "host/supervisor_chart.h"

enum { TW_PICTURES = 3, TW_FRESH_PICTURE = 4, TW_MOST_GOALS = 16 };

/* The sender fills it, and the ticking thread then finishes the receipt. */
typedef struct tw_queued_command {
    tw_receipt receipt;
    tw_receipt
        *keeper; /* gets the receipt before this place is used again; or NULL. Under `turns` */
    const char *fault; /* why it is to be refused, whatever the tree is doing; or NULL */
    uint64_t id;
    tw_autonomy level;
    bool is_limited;
    bool is_late;
    uint64_t fingerprint;
    int64_t made; /* on the monotonic clock */
    int64_t time_to_live;
    char name[TW_COMMAND_NAME_SIZE];
    char value[TW_GOAL_SIZE];
} tw_queued_command;

/* What changes of a part. */
typedef struct tw_standing {
    uint64_t id; /* of a way's request, or of another part's visit; 0 for none */
    int64_t since;
    int64_t steady_since;
    uint32_t ticket;
    bool is_locked;
    bool is_refused;
    bool is_stale;
} tw_standing;

/* What is kept for one attached instance. It lasts until no picture shows it. */
typedef struct tw_board {
    tw_arena arena;
    const tw_program *program; /* only to be compared */
    const char *tree;
    uint64_t fingerprint;
    tw_chart chart;
    bool has_ways;
    tw_standing *shown[TW_PICTURES]; /* by part */

    /* The ticking thread's. */
    tw_standing *standings;
    /* These two have 1 more than a part's index, or 0. */
    uint32_t *visited_parts; /* by node, for the parts that are no ways */
    uint32_t *ordered_ways;  /* by the entry of their orders */
    tw_entry level_entry;
    uint32_t *stale_parts; /* those that may have changed since they were looked at */
    uint32_t stale_count;
    unsigned holders;
} tw_board;

typedef struct tw_picture {
    uint64_t version;
    uint64_t obeyed;
    tw_board *board; /* or NULL */
    tw_autonomy level;
    bool is_paused;
    uint64_t visit;
    int64_t time;
} tw_picture;

/* The latest for one entry. */
typedef struct tw_goal_watch {
    char name[TW_COMMAND_NAME_SIZE];
    tw_entry entry;
    int64_t made;    /* on the monotonic clock */
    int64_t expires; /* on that or on virtual time; TW_NEVER once it has been used */
} tw_goal_watch;

typedef struct tw_kept_text {
    struct tw_kept_text *next;
    char text[];
} tw_kept_text;

struct tw_supervisor {
    tw_supervisor_options options;
    int bell;       /* is rung once for each command */
    int descriptor; /* an epoll of that, and of the debugger's */
    uint64_t first_request;

    pthread_mutex_t turns;
    bool is_closed;
    unsigned front; /* the picture that snapshots are taken from */

    tw_queued_command ring[TW_KEPT_COMMANDS]; /* by number */
    _Atomic uint64_t sent;
    _Atomic uint64_t obeyed;
    atomic_uint dropped;
    tw_picture pictures[TW_PICTURES];
    atomic_uint middle; /* with TW_FRESH_PICTURE until it has been taken */
    _Atomic uint64_t version;
    _Atomic(tw_board *) prepared;

    /* The ticking thread's. */
    unsigned back;
    tw_picture now;
    bool is_preempted; /* the whole tree has been, in this instance */
    bool is_stale;     /* anything may have changed, and not only the board's stale parts */
    bool has_changed;  /* since the last picture */
    uint64_t rings_read;
    uint64_t last_request;
    uint64_t last_announced;
    uint64_t last_visit;
    tw_instance *instance; /* or NULL */
    tw_observer observer;
    tw_debugger *debugger; /* the options', its own, or NULL */
    bool is_debugged;      /* the instance must pass that debugger's gate */
    tw_kept_text *locks;
    tw_kept_text *unrecorded; /* notes from between two runs, the latest first */
    unsigned unrecorded_count;
    tw_goal_watch goals[TW_MOST_GOALS];
    unsigned goal_count;
    bool has_mortal_goals;
};

/* Copies what fits, as UTF-8 with no control character. */
void tw_copy_printable(char *to, size_t capacity, const char *from);

/* The rest is for the ticking thread. */

/* Brings the standings up to date. */
void tw_supervisor_look(tw_supervisor *supervisor, int64_t time);
/* Makes a picture, if anything has changed. */
void tw_supervisor_show(tw_supervisor *supervisor);
/* Observes the instance only while there is something to hear of. */
void tw_supervisor_listen(tw_supervisor *supervisor);
/* Lets go of every board. */
void tw_supervisor_free_boards(tw_supervisor *supervisor);

/* Records what did not come through the queue. `refusal` may be NULL. */
void tw_supervisor_note(tw_supervisor *supervisor, const char *sender, const char *word,
                        const char *subject, const char *refusal);
/* Makes the instance pass a debugger's gate. False without memory. */
bool tw_supervisor_debug(tw_supervisor *supervisor);

/* Puts a copy first in the list. False without memory. */
bool tw_keep_text(tw_kept_text **list, const char *text);
void tw_free_texts(tw_kept_text **list);

/* These two return NULL, or why not. */
const char *tw_lock_by_name(tw_supervisor *supervisor, const char *name, int64_t time);
const char *tw_unlock_by_name(tw_supervisor *supervisor, const char *name, int64_t time);
/* Before a board is left: keeps by their paths the locks that no kept name accounts for. */
void tw_keep_locks(tw_supervisor *supervisor);
void tw_restore_locks(tw_supervisor *supervisor, int64_t time);

/* NULL, or why not, which may be in the command's receipt. */
const char *tw_set_goal(tw_supervisor *supervisor, tw_queued_command *command, tw_time now);
void tw_hear_for_goals(tw_supervisor *supervisor, const tw_event *event);
void tw_expire_goals(tw_supervisor *supervisor, tw_time now);
/* After a live edit. */
void tw_find_goals_again(tw_supervisor *supervisor);

#endif
