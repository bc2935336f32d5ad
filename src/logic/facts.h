/* What can happen in a tick, as formulas, expectations and graphs all see it. */
#ifndef TW_LOGIC_FACTS_H
#define TW_LOGIC_FACTS_H

#include <tickwood/instance.h>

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
    TW_FACT_KINDS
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
