/* What each node did last, gathered from the events of a replay. It keeps no values, only where
 * they can be read again, so that a long past costs little time and no more memory. */
#ifndef TW_OBSERVE_EXPLAIN_HISTORY_H
#define TW_OBSERVE_EXPLAIN_HISTORY_H

#include "compile/arena.h"
#include "observe/order_log.h"

/* The state after so many events since the tick before `tick` ended. */
typedef struct tw_instant {
    uint64_t tick; /* 0 for never */
    uint32_t events;
    bool is_before; /* the tick has not begun */
} tw_instant;

/* What the operator did after a tick. */
typedef struct tw_kept_order {
    tw_verb verb; /* TW_VERB_COUNT if it was refused */
    tw_node_id node;
    uint64_t tick;
    char sender[TW_SENDER_SIZE];
    char text[]; /* all of it, in words */
} tw_kept_order;

typedef struct tw_passage {
    tw_node_id transition;      /* 0 for none, since the root is never one */
    const tw_kept_order *order; /* that approved or forced it; or NULL */
} tw_passage;

/* One node, from its start to its latest answer or its halt. */
typedef struct tw_turn {
    tw_node_id node;
    tw_status status; /* TW_IDLE before its first answer */
    tw_halt_cause halt;
    bool has_started; /* or else a pre-condition answered, or it is still stopping */
    bool began_unseen;
    bool was_forced;
    tw_instant began;
    tw_instant called; /* for its latest answer, before its own writes */
    tw_instant answered;
    tw_instant halted;
    int64_t steady_time; /* of the later of those two */

    /* Of a transition or a gate, at its latest answer. */
    bool is_waiting;
    bool is_locked;
    uint8_t needs;
    uint8_t level;
    const tw_kept_order *order; /* that bears on this turn; a machine's too */
    tw_passage entered_by;      /* of a state */
    tw_passage left_by;         /* of a machine too, until its next state starts */
} tw_turn;

/* A turn, and the one at or below it that its answer came from. */
typedef struct tw_outcome {
    tw_turn own;
    tw_turn source;
} tw_outcome;

typedef struct tw_halting {
    tw_node_id top; /* the highest node that was halted with this one */
    tw_instant began;
    bool is_by_host;
    bool is_by_while;   /* of `top` */
    tw_outcome sibling; /* of `top`, whose answer led to it; its status is TW_IDLE if none did */
    tw_turn guard;      /* the same, for the last condition that was tested in that sibling */
} tw_halting;

typedef struct tw_episode {
    tw_outcome outcome;
    tw_halting halting;
} tw_episode;

enum { TW_FEW_REPEATS = 3, TW_KINDS_OF_REPEAT = 6, TW_TOLD_ORDERS = 12 };

/* Episodes that ended alike, for the same source. */
typedef struct tw_tally {
    uint64_t count;
    uint64_t first_tick;
    tw_episode last;
} tw_tally;

/* A node's earlier episodes within one turn of its parent. */
typedef struct tw_repeats {
    uint64_t count;
    uint32_t tally_count;
    tw_episode first[TW_FEW_REPEATS];
    tw_tally tallies[TW_KINDS_OF_REPEAT];
} tw_repeats;

typedef struct tw_track {
    tw_outcome outcome;
    tw_halting *halting; /* this and the next are NULL until they are needed */
    tw_repeats *repeats;
    const tw_kept_order *order; /* the latest for this node, other than of its lock */
    const tw_kept_order *lock;
    uint64_t serial; /* of the turn; 0 before the first */
    uint64_t parent_serial;
    uint64_t reached_at;    /* the last tick in which it answered */
    uint64_t ran_at;        /* the same, where it had started, or was halted */
    tw_node_id decider;     /* the child that its latest answer came from, or TW_NO_NODE */
    tw_node_id last_ticked; /* the child that answered just before that */
    tw_node_id last_child;  /* that has answered since then */
    bool is_open;
    bool is_foregone; /* its latest answer came from a node that has no other */
} tw_track;

typedef struct tw_place_in_tree {
    const tw_record *record;
    tw_node_id end; /* the node after its last descendant */
    bool has_fixed_result;
    bool only_mends_later; /* its later children recover or clean up, so the first is the cause */
} tw_place_in_tree;

typedef struct tw_history {
    tw_replay *replay;
    const tw_program *program;
    tw_arena *arena;
    tw_place_in_tree *places;
    tw_track *tracks;
    uint64_t first_tick; /* since which nothing is missing */
    uint64_t last_tick;
    tw_moment moment;      /* of the last tick */
    tw_fault fault;        /* of the last tick, or since then */
    char fault_text[1024]; /* empty if there was none */
    bool lacks_memory;

    tw_instant now;
    uint32_t call_began;   /* the events before those of the node that is being called */
    tw_instant halt_began; /* its tick is 0 once a node has answered */
    tw_node_id called;
    uint64_t serial;
    tw_turn last_condition;

    tw_order_log *log; /* while it listens */
    bool is_in_aftermath;
    uint64_t order_count;
    const tw_kept_order *orders[TW_TOLD_ORDERS]; /* the latest, in a ring */
} tw_history;

/* These use the arena's escape. */
void tw_history_init(tw_history *history, tw_replay *replay, tw_arena *arena);
/* Forgets all, and plays from one tick to the end of another. */
void tw_history_play(tw_history *history, uint64_t first_tick, uint64_t last_tick);
/* Goes on with what the host did before the next tick. */
void tw_history_play_aftermath(tw_history *history);

/* Calls `look` with the replay's instance as it was then. */
void tw_revisit(tw_replay *replay, tw_instant instant, void (*look)(void *context), void *context);

/* These two give TW_NO_NODE where there is none. */
static inline tw_node_id tw_first_child(const tw_history *history, tw_node_id parent) {
    return parent + 1 < history->places[parent].end ? parent + 1 : TW_NO_NODE;
}

static inline tw_node_id tw_next_sibling(const tw_history *history, tw_node_id child) {
    tw_node_id next = history->places[child].end;
    return next < history->places[tw_node_at(history->program, child)->parent].end ? next
                                                                                   : TW_NO_NODE;
}

/* Whether the node is built in, and the name of its behavior starts like this. */
bool tw_is_kind(const tw_history *history, tw_node_id node, const char *behavior);
/* Whether the node's latest turn is part of its parent's. */
bool tw_is_current(const tw_history *history, tw_node_id node);
/* Whether the node goes through its children afresh at every tick. */
bool tw_revisits_children(const tw_history *history, tw_node_id node);
tw_episode tw_episode_of(const tw_history *history, tw_node_id node);

/* For an observer, which must not jump: NULL without memory. */
void *tw_history_take(tw_history *history, size_t size);

/* explain_parts.c */

tw_order_log_listener tw_history_note_order;
/* These do nothing for a node that is no part of a machine. */
void tw_note_part_start(tw_history *history, tw_node_id node);
void tw_note_part_answer(tw_history *history, tw_node_id node);
/* Whether it is of a transition that did not apply, which is not worth telling. */
bool tw_is_passed_over(const tw_history *history, const tw_turn *turn);
/* Of a State or a Concurrence: a transition that waits or that cut it short, or else its worker. */
tw_node_id tw_decider_in_state(const tw_history *history, tw_node_id node);

static inline bool tw_is_earlier(tw_instant a, tw_instant b) {
    return a.tick < b.tick || (a.tick == b.tick && a.events < b.events);
}

/* An error halts the node that gives it, which is not worth telling. */
static inline bool tw_was_halted(const tw_turn *turn) {
    return turn->halt && turn->status != TW_ERROR;
}

static inline tw_instant tw_end_of(const tw_turn *turn) {
    return tw_was_halted(turn) ? turn->halted : turn->answered;
}

#endif
