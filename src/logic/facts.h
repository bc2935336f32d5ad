/* What can happen in a tick, as formulas, expectations and graphs all see it. */
#ifndef TW_LOGIC_FACTS_H
#define TW_LOGIC_FACTS_H

#include <tickwood/instance.h>
#include <tickwood/machine.h>

typedef enum tw_fact_kind {
    TW_FACT_STARTED,
    /* These four are a node's answer, and equal to its tw_status. */
    TW_FACT_RUNNING,
    TW_FACT_SUCCEEDED,
    TW_FACT_FAILED,
    TW_FACT_SKIPPED,
    TW_FACT_ERROR, /* the tick ended in a run-time error, which this node raised */
    TW_FACT_HALTED,
    TW_FACT_HOLDS, /* after the tick; its subject is a probe, and not a node */
    /* These are of a transition or a gate: after the tick; and by an order that stands as the tick
     * begins. A machine or a concurrence that is pre-empted is forced too. */
    TW_FACT_WAITING,
    TW_FACT_APPROVED,
    TW_FACT_REFUSED,
    TW_FACT_FORCED,
    TW_FACT_LEVEL, /* of the root, and one kind for each tw_autonomy */
    TW_FACT_KINDS = TW_FACT_LEVEL + TW_AUTONOMY_FULL + 1
} tw_fact_kind;

typedef uint32_t tw_fact;

static inline tw_fact tw_fact_of(tw_fact_kind kind, uint32_t subject) {
    return subject * TW_FACT_KINDS + kind;
}

static inline tw_fact_kind tw_kind_of_fact(tw_fact fact) {
    return (tw_fact_kind)(fact % TW_FACT_KINDS);
}

static inline uint32_t tw_subject_of(tw_fact fact) {
    return fact / TW_FACT_KINDS;
}

static inline tw_fact tw_fact_of_level(tw_autonomy level) {
    return tw_fact_of((tw_fact_kind)(TW_FACT_LEVEL + level), 0);
}

/* Whether it is something that a node does within a tick. */
static inline bool tw_is_deed(tw_fact fact) {
    return tw_kind_of_fact(fact) < TW_FACT_HOLDS;
}

/* As a formula writes it: "started" and so on. */
const char *tw_word_of_kind(tw_fact_kind kind);

/* False for an event that is no fact. */
static inline bool tw_fact_of_event(const tw_event *event, tw_fact *fact) {
    if (event->kind == TW_EVENT_ANSWERED && event->status != TW_ERROR)
        *fact = tw_fact_of((tw_fact_kind)event->status, event->node);
    else if (event->kind == TW_EVENT_STARTED)
        *fact = tw_fact_of(TW_FACT_STARTED, event->node);
    else if (event->kind == TW_EVENT_HALTED)
        *fact = tw_fact_of(TW_FACT_HALTED, event->node);
    else
        return false;
    return true;
}

typedef struct tw_facts {
    const tw_fact *items;
    uint32_t count;
} tw_facts;

#endif
