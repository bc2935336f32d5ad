/* What the debugger's commands (debugger.c) share with its ticking side (debugger_gate.c). It is
 * all atomic, so that the ticking thread takes no lock. */
#ifndef TW_HOST_DEBUGGER_SHARED_H
#define TW_HOST_DEBUGGER_SHARED_H

#include <pthread.h>
#include <stdatomic.h>

#include "host/debugger.h"

/* Above these, a debugger's `pace` is the number of steps that are wanted. */
enum { TW_PACE_FREE = -2, TW_PACE_AT_REST = -1, TW_PACE_PAUSING = 0 };

/* A mark without its tree. It is one word, so that it can be changed in one step. */
typedef struct tw_mark_word {
    _Alignas(uint64_t) tw_node_id node;
    uint32_t breaks : 1;
    uint32_t once : 1;
    uint32_t forced : 8;
    uint32_t serial : 22; /* changes with each command */
} tw_mark_word;

/* It is free while it neither breaks nor forces. */
typedef struct tw_mark_slot {
    _Atomic uint64_t fingerprint;
    _Atomic tw_mark_word word;
} tw_mark_slot;

static inline bool tw_is_marked(tw_mark_word word) {
    return word.breaks || word.forced;
}

struct tw_debugger {
    tw_debugger_options options;
    pthread_mutex_t commanding; /* keeps commands on marks from each other */
    int descriptor;             /* readable after a command */
    atomic_uint rings;
    atomic_int pace;
    _Atomic uint64_t version;
    _Atomic uint64_t marks_version;
    tw_mark_slot slots[TW_MOST_DEBUG_MARKS];

    /* Written by the ticking thread. */
    atomic_bool is_attached;
    _Atomic uint64_t fingerprint;
    _Atomic tw_node_id cause;
    atomic_bool holds_cause;
    _Atomic uint64_t breaks;

    /* The ticking thread's own. */
    unsigned rings_read;
    struct tw_debugged_run *run;

    /* In a live edit: of the new version until it runs, and then of the old one. */
    struct tw_debugged_run *spare;
    uint64_t spare_fingerprint;
};

/* Gives the new version's unchanged nodes the marks that they have in the old. */
void tw_copy_marks(tw_debugger *debugger, const tw_swap *swap);
void tw_drop_marks(tw_debugger *debugger, uint64_t fingerprint);

#endif
