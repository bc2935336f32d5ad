/* A program's machines, states, transitions and gates, as an operator names them. */
#ifndef TW_HOST_SUPERVISOR_CHART_H
#define TW_HOST_SUPERVISOR_CHART_H

#include <tickwood/supervisor.h>

#include "compile/arena.h"

#define TW_NO_OWNER UINT32_MAX

typedef struct tw_charted {
    tw_part part; /* only its place, node and kind count, until it is looked at again */
    tw_way way;   /* what never changes of it; any part has a name and a path */
    /* The machine, state or concurrence above it, by index; or TW_NO_OWNER. */
    uint32_t owner;
    uint32_t depth;
} tw_charted;

/* In the order of the nodes. It does not point into the program. */
typedef TW_VECTOR(tw_charted) tw_chart;

/* The arena must have an escape. It takes nothing for a tree with no part. */
tw_chart tw_chart_of(tw_arena *arena, const tw_program *program);

static inline bool tw_is_way(tw_part_kind kind) {
    return kind == TW_PART_TRANSITION || kind == TW_PART_GATE;
}

/* Whether the verb is an order that a part of this kind can get. */
bool tw_takes_verb(tw_part_kind kind, tw_verb verb);
/* For such a verb. */
tw_order tw_order_of(tw_verb verb);

/* By the rules in tickwood/supervisor.h. */
bool tw_answers_to(const tw_way *way, const char *name);

/* Why it waits, as "it needs autonomy high, and the level is low". It may use `text`. */
enum { TW_NEED_SIZE = 64 };
const char *tw_describe_need(const tw_way *way, tw_autonomy level, char text[TW_NEED_SIZE]);

/* What is linked to a port that takes only literals. */
static inline const tw_value *tw_literal_at(const tw_program *program, tw_operand operand) {
    return (const tw_value *)((const char *)program->constants + operand - TW_IN_CONSTANTS);
}

/* Takes back what would let a transition or a gate pass unasked. */
void tw_withdraw_consent(tw_instance *instance, int64_t time);

#endif
