/* What the knowledge nodes share. The provider makes a type for each element, with the ports of its
 * family and those that it adds; what a running node has asked and heard lies outside its state. */
#ifndef TW_KNOWLEDGE_NODES_H
#define TW_KNOWLEDGE_NODES_H

#include <tickwood/message.h>

#include "knowledge/source.h"
#include "knowledge/spelling.h"

/* Every family's ports start with these. */
enum {
    TW_KB_FILES,
    TW_KB_ENDPOINT,
    TW_KB_UPDATE_ENDPOINT,
    TW_KB_GRAPH,
    TW_KB_NETRC,
    TW_KB_PREFIXES,
    TW_KB_TIMEOUT_MSEC,
    TW_KB_REASON,
    TW_KB_DETAILS,
    TW_KB_OWN_PORTS
};

typedef struct tw_kb_type tw_kb_type;

/* One node in one instance. Only that instance's thread uses it. */
typedef struct tw_kb_seat {
    struct tw_kb_seat *next;
    uintptr_t instance; /* only compared, since it may be gone */
    uint32_t node;
    tw_request *pending;
    tw_request *answer;
    bool is_waiting; /* it answered RUNNING, since `waiting_since` */
    int64_t waiting_since;
    int64_t tried_at;
    int64_t ticked_at;
    tw_message pose;   /* made from `answer` */
    tw_value inputs[]; /* copies of the type's `inputs`, for which those two were asked */
} tw_kb_seat;

/* The value of each port. */
typedef const tw_value *tw_kb_ports;

typedef struct tw_kb_family {
    const char *name;
    tw_kind kind;
    const char *description;
    const tw_port *ports;
    size_t port_count;
    bool has_bindings;
    tw_status (*tick)(tw_node *node);
    /* Writes the errand's text, and says what it is. */
    void (*compose)(const tw_kb_type *type, tw_kb_ports values, const tw_speller *speller,
                    tw_errand *errand);
} tw_kb_family;

extern const tw_kb_family tw_semantic_query, tw_entity_pose, tw_assert_fact, tw_retract_fact;

enum { TW_KB_SEAT_BUCKETS = 16 };

struct tw_kb_type {
    tw_node_type descriptor;
    tw_behavior behavior;
    const tw_kb_family *family;
    tw_knowledge_source *source; /* NULL only in a check */
    tw_threads threads;
    const tw_message_type *pose_type;
    const char *prefixes;
    bool is_given[TW_MAX_PORTS];
    uint8_t inputs[TW_MAX_PORTS]; /* the ports whose entries go into the text */
    size_t input_count;
    _Atomic(tw_kb_seat *) seats[TW_KB_SEAT_BUCKETS];
};

/* For the ports "entity.NAME" and so on: the name, and the kind. Otherwise NULL. */
const char *tw_bound_variable(const char *port, tw_term_kind *kind);
#define TW_RESULT_PREFIX "result."

void tw_compose(const tw_kb_type *type, tw_kb_ports values, tw_errand *errand);
void tw_spell_port(const tw_kb_type *type, tw_kb_ports values, const tw_speller *speller,
                   uint32_t port, tw_term_kind kind);

/* NULL after raising an error. */
tw_kb_seat *tw_seat_of(tw_node *node);
void tw_free_seats(tw_kb_type *type);
void tw_halt_knowledge_node(tw_node *node);

/* These are TW_RUNNING, TW_ERROR, or TW_SUCCESS with a reply, which lasts until the next call. */

/* The current answer to the node's query. With `keeps_success`, an answer with rows also stands
 * while one for a changed store is fetched. */
tw_status tw_inquire(tw_node *node, tw_kb_seat *seat, uint32_t max_age_port, bool keeps_success,
                     const tw_reply **reply);
/* Sends the node's update, once in each run. */
tw_status tw_perform(tw_node *node, tw_kb_seat *seat, const tw_reply **reply);

/* Writes only a change. NULL takes the value away. */
bool tw_update_text(tw_node *node, uint32_t port, const char *text);
/* Writes `reason` and `details`, and gives the node's answer. */
tw_status tw_answer_with(tw_node *node, tw_trouble trouble, const char *details);

#define TW_KB_MAX_AGE_PORT                                                                        \
    {                                                                                             \
        .name = "max_age_msec", .type = TW_INT, .flags = TW_NOT_NEGATIVE, .default_text = "1000", \
        .description = "How long an endpoint's answer stands; 0 for until our own update."        \
    }

#endif
