/* What the rules share. A node here is a record's number, so 0 can stand for none, and a node's
 * pre- and post-conditions are a node of their own above it. */
#ifndef TW_LINT_SURVEY_H
#define TW_LINT_SURVEY_H

#include "compile/draft.h"
#include "lint/lint.h"

/* All that the rules know of a node type's behavior. */
typedef enum tw_role {
    TW_ROLE_OTHER, /* it may tick any child at any time, and answer anything */
    TW_ROLE_LEAF,
    TW_ROLE_SUCCEEDS,
    TW_ROLE_FAILS,
    TW_ROLE_SLEEP,
    TW_ROLE_CHAIN,    /* its children in turn while they answer `onward`, from the running one */
    TW_ROLE_REACTIVE, /* the same, from the first at every tick */
    TW_ROLE_PIPELINE, /* the same, and earlier children may run beside later ones */
    TW_ROLE_PARALLEL,
    TW_ROLE_IF,
    TW_ROLE_WHILE,
    TW_ROLE_RECOVERY,
    TW_ROLE_MAP,
    TW_ROLE_LOOP, /* its child again while that answers `onward` */
    TW_ROLE_DELAY,
    TW_ROLE_TIMEOUT,
    TW_ROLE_DWELL,     /* its child, and a success waits for a time */
    TW_ROLE_FILTER,    /* its child, or it fails instead */
    TW_ROLE_ANY_ORDER, /* a Fallback whose order is not known */
    TW_ROLE_CONDITIONS,
    TW_ROLE_GATE,
    TW_ROLE_END_WITH,
    TW_ROLE_MACHINE /* or a Concurrence */
} tw_role;

/* A set of the answers with which a node can finish. */
enum {
    TW_CAN_SUCCEED = 1 << TW_SUCCESS,
    TW_CAN_FAIL = 1 << TW_FAILURE,
    TW_CAN_SKIP = 1 << TW_SKIPPED
};

typedef struct tw_surveyed {
    uint8_t role;
    uint8_t onward;  /* a set of one answer */
    uint8_t traits;  /* tw_trait */
    uint8_t answers; /* never too few */
    uint8_t prompt;  /* those that need not wait for a node that takes time */
    uint8_t unnamed; /* those that are likely to come with no named outcome; never too many */
    bool is_cut_off; /* its parent never ticks it */
    bool is_dead;    /* it, or a node above it, is cut off */
} tw_surveyed;

typedef struct tw_survey {
    tw_draft *draft;
    const tw_lint_options *options;
    tw_surveyed *nodes;
    uint32_t *first_touches; /* by node, and one more */
    uint32_t count;
} tw_survey;

void tw_follow_flow(tw_survey *survey);
void tw_lint_control(const tw_survey *survey);
void tw_lint_entries(const tw_survey *survey);
void tw_lint_model_types(const tw_survey *survey);
void tw_lint_machines(const tw_survey *survey);

/* The answers with which a TW_ROLE_MACHINE's transitions end it. Cuts off the states that none
 * leads to. */
unsigned tw_follow_transitions(tw_survey *survey, uint32_t machine, bool only_unnamed);
/* The answers for which a leaf names outcomes. */
unsigned tw_named_answers(const tw_survey *survey, uint32_t leaf);
/* TW_NONE unless the port has a literal. */
const tw_value *tw_port_constant(const tw_survey *survey, uint32_t node, size_t port);

/* The answers of a TW_ROLE_MAP whose child has these. */
unsigned tw_mapped(const tw_survey *survey, uint32_t node, unsigned answers);
/* Whether the node's first port is this literal number. */
bool tw_first_port_is(const tw_survey *survey, uint32_t node, int64_t number);
/* Whether a TW_ROLE_CONDITIONS has this attribute. */
bool tw_has_condition(const tw_survey *survey, uint32_t node, const char *name);

/* The number after the node's last descendant, which is its next sibling's if it has one. */
static inline uint32_t tw_end_of(const tw_survey *survey, uint32_t node) {
    return node + survey->draft->records[node].span / (uint32_t)sizeof(tw_record);
}

static inline uint32_t tw_above(const tw_survey *survey, uint32_t node) {
    return node - survey->draft->records[node].up / (uint32_t)sizeof(tw_record);
}

#define TW_EACH_CHILD(survey, node, child)                               \
    for (uint32_t child = (node) + 1; (child) < tw_end_of(survey, node); \
         (child) = tw_end_of(survey, child))

static inline const tw_element *tw_element_of(const tw_survey *survey, uint32_t node) {
    return survey->draft->elements[survey->draft->records[node].id];
}

static inline const tw_meaning *tw_meaning_of(const tw_survey *survey, uint32_t node) {
    return &survey->draft->compiler->meanings[tw_element_of(survey, node)->index];
}

static inline const char *tw_name_of(const tw_survey *survey, uint32_t node) {
    return survey->draft->outline->nodes[survey->draft->records[node].id].name;
}

static inline size_t tw_touch_count(const tw_survey *survey, uint32_t node) {
    return survey->first_touches[node + 1] - survey->first_touches[node];
}

static inline const tw_touch *tw_touch_at(const tw_survey *survey, uint32_t node, size_t index) {
    return &survey->draft->touches.items[survey->first_touches[node] + index];
}

/* Whether it goes on to its next child after a success. */
static inline bool tw_is_sequence(const tw_surveyed *node) {
    return node->role >= TW_ROLE_CHAIN && node->role <= TW_ROLE_PIPELINE &&
           node->onward == TW_CAN_SUCCEED;
}

#endif
