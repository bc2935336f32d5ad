/* The operator's way to a running tree: commands and snapshots, from any thread. The ticking thread
 * obeys between ticks, and never waits for another. docs/operator.md has the rules.
 *
 * A supervisor outlives the instances that it is attached to. The level, a pause and the locks
 * carry over from each to the next. Not in firmware. */
#ifndef TICKWOOD_SUPERVISOR_H
#define TICKWOOD_SUPERVISOR_H

#include <tickwood/executor.h>
#include <tickwood/machine.h>
#include <tickwood/recorder.h>
#include <tickwood/swap.h>

typedef struct tw_supervisor tw_supervisor;

/* Commands. */

/* Requests and visits have ids. Each supervisor counts them on from a random start, so that those
 * of another process mean nothing here. They are never 0, and below 2^53, so a double holds them.
 *
 * A name is a transition's "Check->Fly", a node's `name` (a gate has that of the node below it),
 * a path such as "Survey/Check->Fly" or any end of one, or a node's number as "#12". */
typedef enum tw_verb {
    TW_VERB_APPROVE, /* `id` is the request's */
    TW_VERB_REFUSE,
    TW_VERB_LOCK, /* every transition and gate that has the `name` */
    TW_VERB_UNLOCK,
    TW_VERB_FORCE,   /* `id` is the visit of a state, and `name` is one of its transitions */
    TW_VERB_PREEMPT, /* `id` is the visit of a machine, of a concurrence or of the whole tree */
    TW_VERB_PAUSE,
    TW_VERB_RESUME,
    TW_VERB_LEVEL,
    TW_VERB_GOAL, /* writes `value` to the root entry `name` */
    TW_VERB_COUNT
} tw_verb;

/* "approve", "refuse", "lock", "unlock", "force", "preempt", "pause", "resume", "level", "goal". */
TW_API const char *tw_verb_name(tw_verb verb);
/* These are false for any other word. */
TW_API bool tw_verb_named(const char *word, tw_verb *verb);
TW_API bool tw_autonomy_named(const char *word, tw_autonomy *level);

/* With their NULs. A longer sender is cut, and a longer name or value is refused. */
enum { TW_SENDER_SIZE = 64, TW_COMMAND_NAME_SIZE = 256, TW_GOAL_SIZE = 1024 };

/* Leave what the verb does not use at zero. The texts are copied. */
typedef struct tw_command {
    tw_verb verb;
    const char *sender; /* such as "console" */
    uint64_t id;
    const char *name;
    tw_autonomy level;
    /* To lock, pause, lower the level or pre-empt the whole tree only holds the robot back, and is
     * always allowed. A limited command may also approve, refuse or resume; a late one may not. */
    bool is_limited;
    bool is_late;
    uint64_t fingerprint; /* unless it is 0, it is refused while any other program is attached */
    /* Of a goal. It is refused if it is older than its time to live when its turn comes. Otherwise
     * the entry is stamped as written `age` ago, and is emptied at the end of that time unless an
     * action that has it at a port has started, or it has been written again. */
    const char *value;    /* converted as a literal is */
    int64_t age;          /* when it is sent */
    int64_t time_to_live; /* from when it was made; 0 for no end */
} tw_command;

/* Why a limited command, and a late one, is refused. */
#define TW_NEEDS_CONTROL "on a live robot that needs --allow-control"
#define TW_CAME_LATE "the command was too long on its way"
/* What to tell the sender of a forgotten one. */
#define TW_WAS_FORGOTTEN "what came of it is no longer known"

typedef enum tw_command_state {
    TW_COMMAND_PENDING,
    TW_COMMAND_DONE,
    TW_COMMAND_REFUSED,
    TW_COMMAND_FORGOTTEN /* there is no such number, or TW_KEPT_COMMANDS have been sent since */
} tw_command_state;

enum { TW_KEPT_COMMANDS = 128, TW_RECENT_COMMANDS = 16 };

/* What came of a command. Its texts are UTF-8 with no control character. */
typedef struct tw_receipt {
    uint64_t number; /* from 1; 0 where the command never reached the queue */
    tw_command_state state;
    tw_verb verb;
    char sender[TW_SENDER_SIZE];
    char subject[160]; /* what it was about: a path, a name, a level or "entry=value"; may be cut */
    char reason[160];  /* why it was refused */
    int64_t time;      /* the tree's, when it was obeyed or refused */
} tw_receipt;

/* Queues the command and returns at once: pending, or refused where TW_KEPT_COMMANDS are waiting or
 * the supervisor has been closed. */
TW_API tw_receipt tw_supervisor_send(tw_supervisor *supervisor, const tw_command *command);
/* Blocks while that command is pending, but for no longer than `patience`, which may be 0. Other
 * senders can push the receipt out meanwhile, and a forgotten command may have been done. */
TW_API tw_receipt tw_supervisor_await(tw_supervisor *supervisor, uint64_t number, int64_t patience);
/* Sends and awaits. The receipt is never forgotten, however late this thread gets to run again. If
 * it is still pending after `patience`, the command stays in the queue. */
TW_API tw_receipt tw_supervisor_ask(tw_supervisor *supervisor, const tw_command *command,
                                    int64_t patience);

/* Each command, refused ones too, is one note on this channel of the recorder. It is UTF-8 text, of
 * six fields with a tab between each two: the number, the sender, the verb's name, the subject,
 * "done" or "refused", and the reason. What the supervisor does by itself has the number 0 and the
 * sender "supervisor": "expire" for a goal, and "drop" for commands that found the queue full. */
#define TW_OPERATOR_CHANNEL "operator"

/* Snapshots. */

/* A transition or a gate. */
typedef struct tw_way {
    tw_node_id node;
    bool is_gate;
    const char *name; /* "Check->Fly", or that of the node below a gate */
    const char *path; /* "Survey/Check->Fly": with the machines, states and subtrees above it */
    const char *on;   /* these three are "" where there is none */
    const char *condition;
    const char *to;
    tw_autonomy needs;
    bool is_locked;
    bool is_refused;
    uint64_t request; /* the id of the one that is waiting, or 0 */
} tw_way;

typedef struct tw_operator_request {
    uint64_t id;
    uint64_t number; /* from 1, for people; only the id is safe to send over a link */
    tw_way way;
    int64_t since;  /* the tree's time */
    int64_t waited; /* on the monotonic clock, until the snapshot was taken */
} tw_operator_request;

/* A State, a Concurrence or a StateMachine that is running. */
typedef struct tw_active_state {
    tw_node_id node;
    tw_part_kind kind;
    uint32_t depth; /* how many of these are above it */
    const char *name;
    const char *path;
    uint64_t visit;
    int64_t since;             /* the tree's time */
    const tw_way *transitions; /* in the order in which they are looked at */
    size_t transition_count;
} tw_active_state;

typedef struct tw_snapshot {
    uint64_t version; /* grows with each change of the rest, but for `waited` */
    tw_autonomy level;
    bool is_paused;
    const char *tree;     /* its name; NULL while no instance is attached */
    uint64_t fingerprint; /* of the program that the nodes' numbers are of */
    uint64_t visit;       /* of the whole tree; 0 while it is not running */
    int64_t time;         /* the tree's, at the last change */

    const tw_active_state *states; /* each before those within it */
    size_t state_count;
    const tw_operator_request *requests;
    size_t request_count;
    const tw_way *ways; /* all that the tree has, active or not */
    size_t way_count;
    const tw_receipt *commands; /* the last TW_RECENT_COMMANDS that are over, oldest first */
    size_t command_count;
} tw_snapshot;

/* As things were between two ticks. It owns all that it points to. NULL without memory. */
TW_API tw_snapshot *tw_supervisor_snapshot(tw_supervisor *supervisor);
/* Takes NULL. */
TW_API void tw_snapshot_destroy(tw_snapshot *snapshot);
/* That of a snapshot taken now. It is one atomic read, so poll it freely. */
TW_API uint64_t tw_supervisor_version(const tw_supervisor *supervisor);

/* Makes an approval, a refusal, a force or a pre-emption that has only a `name` into one for what
 * has that name in this snapshot: sets its `id`. With no name, a pre-emption is of the whole tree.
 * Returns NULL, or why not: nothing that fits has the name, or several have. */
TW_API const char *tw_aim_command(const tw_snapshot *snapshot, tw_command *command);

/* The rest is for the ticking thread, between ticks. */

/* A zero or a NULL asks for the default. */
typedef struct tw_supervisor_options {
    /* The world stands still with the tree, so that a pause need halt nothing, and goals age by
     * the time that the gate is given. */
    bool has_virtual_time;
    tw_recorder *recorder;
    /* The `tickwood` command's, which attaches it. The supervisor pauses through it, and its gate
     * is part of the supervisor's. By default it makes its own at the first pause. */
    struct tw_debugger *debugger;

    /* These are called on the ticking thread, and must not block. */
    void *context;
    /* Once for each request, when it begins to wait. Snapshots show it by then. */
    void (*on_request)(void *context, const tw_operator_request *request, tw_autonomy level);
    /* After each change of the version. */
    void (*on_change)(void *context);
} tw_supervisor_options;

/* `options` may be NULL. NULL without memory or descriptors. */
TW_API tw_supervisor *tw_supervisor_create(tw_autonomy level, const tw_supervisor_options *options);
/* Once its instance has been destroyed, and no other thread uses it. Takes NULL. */
TW_API void tw_supervisor_destroy(tw_supervisor *supervisor);

/* For a recorder that is made after the supervisor, or NULL before it is destroyed. */
TW_API void tw_supervisor_record(tw_supervisor *supervisor, tw_recorder *recorder);

/* Gives the instance the level and the locks, and takes back any approval in it. Its requests and
 * visits get new ids. In a live edit, call it with the new instance while the old one still exists,
 * in place of a detach: goals then keep their time to live. False without memory. */
TW_API bool tw_supervisor_attach(tw_supervisor *supervisor, tw_instance *instance);
/* Optional, and from any thread: does ahead the slow part of attaching an instance of this program.
 */
TW_API void tw_supervisor_prepare(tw_supervisor *supervisor, const tw_program *program);
/* For a swapper: it does those two at each live edit. */
TW_API tw_swap_follower tw_supervisor_follower(tw_supervisor *supervisor);
/* Once the instance has been destroyed. Takes NULL. */
TW_API void tw_supervisor_detach(tw_supervisor *supervisor);

/* For an executor's options, or for a loop that calls it as an executor does. For NULL it is none.
 * After a pre-emption of the whole tree it answers TW_GATE_HALTED, once. */
TW_API tw_gate tw_supervisor_gate(tw_supervisor *supervisor);

/* For a plain loop: obeys the commands, and ticks unless the tree is paused, in which case it polls
 * the stopping nodes and returns TW_RUNNING. TW_IDLE when the whole tree has been pre-empted. */
TW_API tw_status tw_supervisor_tick(tw_supervisor *supervisor, tw_time now);

/* While no instance is attached, call it whenever the gate's descriptor is readable. It obeys the
 * commands that need no tree, and refuses the others. With an instance it does nothing. */
TW_API void tw_supervisor_idle(tw_supervisor *supervisor);

/* Once the last instance has been destroyed: detaches, and refuses what is pending and every later
 * command. Snapshots can still be taken. Takes NULL. */
TW_API void tw_supervisor_close(tw_supervisor *supervisor);

#endif
