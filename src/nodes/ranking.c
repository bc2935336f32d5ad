/* A fallback that tries its most promising child first. */
#include "nodes/inputs.h"
#include "nodes/keeping.h"
#include "nodes/numeric.h"

TW_LOCAL_REASON(bad_probability, "bad_probability");
TW_LOCAL_REASON(bad_utility, "bad_utility");
TW_LOCAL_REASON(bad_history, "bad_history");

enum { REACTIVE, LEARN, PRIOR_WEIGHT, FORGETTING, REASON };
enum { PROBABILITY = REASON + 1, UTILITY, PENALTY, COST, SUCCESSES, FAILURES, LEARNED, PORT_COUNT };

/* A checkpoint may hold any numbers here, so each is tested before it is used as an index. */
typedef struct ranking {
    uint32_t turn;    /* one more than the child that has it, or 0 */
    uint32_t waiting; /* candidates in the heap, which lasts until a child is running */
    uint8_t results[];
} ranking;

typedef struct candidate {
    double utility;
    uint32_t child;
    uint32_t unused;
} candidate;

static candidate *heap_of(tw_node *node) {
    return (candidate *)(void *)((char *)tw_state(node) +
                                 TW_ALIGNED(sizeof(ranking) + tw_child_count(node)));
}

static bool is_set(tw_node *node, uint32_t port) {
    return tw_port_value(node, port)->as.integer;
}

/* What a child is worth. */

/* tw_operand_below, for less: all these ports are on children, and they come last. */
TW_INLINE tw_operand operand_on(const tw_node *node, uint32_t port, uint32_t child) {
    const uint32_t *starts = node->record->links + PORT_COUNT + tw_child_count(node);
    const uint32_t *operands = starts + PORT_COUNT + 1;
    return operands[(port - PROBABILITY) * tw_child_count(node) + child];
}

/* Leaves `real` as it is where the port is left out. False unless it is then a finite number. */
TW_INLINE bool take_optional(tw_node *node, uint32_t port, uint32_t child, double *real) {
    tw_operand operand = operand_on(node, port, child);
    if (operand == TW_UNBOUND)
        return true;
    const tw_value *value = tw_operand_value(tw_instance_of(node), operand);
    if (value->type == TW_REAL)
        *real = value->as.real;
    else if (!tw_get_real_below(node, port, child, real))
        return false;
    return tw_is_finite(*real);
}

/* A count with no value yet is 0. So is one that makes no sense, which gives false. */
TW_INLINE bool take_count(tw_node *node, uint32_t port, uint32_t child, double *count) {
    *count = 0;
    if (tw_operand_value(tw_instance_of(node), operand_on(node, port, child))->type == TW_NONE ||
        (take_optional(node, port, child, count) && *count >= 0))
        return true;
    *count = 0;
    return false;
}

/* The mean of the Beta posterior, whose prior has the mean `probability`. */
TW_INLINE tw_reason add_history(tw_node *node, uint32_t child, double *probability) {
    double weight = tw_port_value(node, PRIOR_WEIGHT)->as.real;
    double successes = 0;
    double failures = 0;
    if (!take_count(node, SUCCESSES, child, &successes) ||
        !take_count(node, FAILURES, child, &failures))
        return &bad_history;
    *probability = (weight * *probability + successes) / (weight + successes + failures);
    return tw_is_finite(*probability) ? NULL : &bad_history;
}

TW_INLINE tw_reason probability_of(tw_node *node, uint32_t child, double *probability) {
    *probability = is_set(node, LEARN) ? 0.5 : -1;
    if (!take_optional(node, PROBABILITY, child, probability) || *probability < 0 ||
        *probability > 1)
        return tw_get_below(node, PROBABILITY, child).type ? &bad_probability : &tw_no_value;
    return is_set(node, LEARN) ? add_history(node, child, probability) : NULL;
}

TW_INLINE tw_reason utility_of(tw_node *node, uint32_t child, double *utility) {
    double probability = 0;
    double reward = 1;
    double penalty = 0;
    double cost = 0;
    tw_reason doubt = probability_of(node, child, &probability);
    if (doubt)
        return doubt;
    if (!take_optional(node, UTILITY, child, &reward) ||
        !take_optional(node, PENALTY, child, &penalty) || !take_optional(node, COST, child, &cost))
        return &bad_utility;
    *utility = probability * reward - (1 - probability) * penalty - cost;
    return tw_is_finite(*utility) ? NULL : &bad_utility;
}

/* tw_set_below, for less. */
TW_INLINE bool put_real(tw_node *node, uint32_t port, uint32_t child, double real) {
    tw_instance *instance = tw_instance_of(node);
    tw_operand operand = operand_on(node, port, child);
    return (!(operand & TW_IN_CONSTANTS) &&
            tw_overwrite_scalar(instance, tw_block_at(instance, operand), tw_real(real))) ||
           tw_set_below(node, port, child, tw_real(real));
}

static bool learn(tw_node *node, uint32_t child, bool has_succeeded) {
    double kept = 1 - tw_port_value(node, FORGETTING)->as.real;
    double successes = 0;
    double failures = 0;
    double probability = 0;
    take_count(node, SUCCESSES, child, &successes);
    take_count(node, FAILURES, child, &failures);
    return put_real(node, SUCCESSES, child, kept * successes + has_succeeded) &&
           put_real(node, FAILURES, child, kept * failures + !has_succeeded) &&
           (operand_on(node, LEARNED, child) == TW_UNBOUND ||
            probability_of(node, child, &probability) ||
            put_real(node, LEARNED, child, probability));
}

/* The order. */

static bool precedes(const candidate *a, const candidate *b) {
    return a->utility > b->utility || (a->utility == b->utility && a->child < b->child);
}

TW_INLINE void sink(candidate *heap, uint32_t count, uint32_t place) {
    candidate sinking = heap[place];
    for (uint32_t below; (below = 2 * place + 1) < count; place = below) {
        below += below + 1 < count && precedes(&heap[below + 1], &heap[below]);
        if (!precedes(&heap[below], &sinking))
            break;
        heap[place] = heap[below];
    }
    heap[place] = sinking;
}

/* Makes a heap of the children that have not finished in this run. False after an error. */
static bool rank(tw_node *node, ranking *state) {
    candidate *heap = heap_of(node);
    tw_reason first_doubt = NULL;
    uint32_t count = 0;
    for (uint32_t child = 0; child < tw_child_count(node); child++) {
        double utility = 0;
        tw_reason doubt = utility_of(node, child, &utility);
        first_doubt = first_doubt ? first_doubt : doubt;
        if (!state->results[child])
            heap[count++] = (candidate){doubt ? -TW_INFINITY : utility, child, 0};
    }
    for (uint32_t place = count / 2; place--;)
        sink(heap, count, place);
    state->waiting = count;
    return tw_answer_because(node, REASON, TW_RUNNING, first_doubt) != TW_ERROR;
}

/* Equal situations must have equal states, whatever the utilities were. */
static void forget_order(tw_node *node, ranking *state) {
    candidate *heap = heap_of(node);
    for (uint32_t i = 0; i < state->waiting && i < tw_child_count(node); i++)
        heap[i] = (candidate){0};
    state->waiting = 0;
}

static tw_step give_up(tw_node *node, const ranking *state) {
    for (uint32_t child = 0; child < tw_child_count(node); child++)
        if (state->results[child] != TW_SKIPPED)
            return TW_FAILURE;
    return TW_SKIPPED;
}

static tw_step try_next(tw_node *node, ranking *state) {
    candidate *heap = heap_of(node);
    if ((!state->waiting || state->waiting > tw_child_count(node)) && !rank(node, state))
        return TW_ERROR;
    if (!state->waiting)
        return give_up(node, state);
    uint32_t best = heap[0].child;
    if (best >= tw_child_count(node))
        return tw_fail(node, "its state is damaged");
    /* Two alternatives never run at once. */
    if (state->turn && state->turn != best + 1)
        return tw_halt_child(state->turn - 1);
    heap[0] = heap[--state->waiting];
    heap[state->waiting] = (candidate){0};
    sink(heap, state->waiting, 0);
    state->turn = best + 1;
    return tw_tick_child(best);
}

static tw_step ranking_enter(tw_node *node) {
    ranking *state = tw_state(node);
    if (state->turn && !is_set(node, REACTIVE))
        return tw_tick_child(state->turn - 1);
    forget_order(node, state);
    return try_next(node, state);
}

static tw_step ranking_child_done(tw_node *node, uint32_t child, tw_status status) {
    ranking *state = tw_state(node);
    state->turn = status == TW_RUNNING ? child + 1 : 0;
    if (status == TW_RUNNING) {
        forget_order(node, state);
        return TW_RUNNING;
    }
    if ((status == TW_SUCCESS || status == TW_FAILURE) && is_set(node, LEARN) &&
        !learn(node, child, status == TW_SUCCESS))
        return TW_ERROR;
    if (status == TW_SUCCESS)
        return TW_SUCCESS;
    state->results[child] = (uint8_t)status;
    return try_next(node, state);
}

const tw_behavior tw_probabilistic_fallback = {.enter = ranking_enter,
                                               .child_done = ranking_child_done,
                                               .state_size = sizeof(ranking),
                                               .scratch_per_child = sizeof(candidate),
                                               .flags = TW_PURE | TW_BYTE_PER_CHILD};

static const char *check_ranking(const tw_node *node) {
    double weight = tw_literal(node, PRIOR_WEIGHT).as.real;
    double forgetting = tw_literal(node, FORGETTING).as.real;
    if (!(weight > 0 && tw_is_finite(weight)))
        return "its prior_weight must be finite and above 0";
    if (!(forgetting >= 0 && forgetting <= 1))
        return "its forgetting must be from 0 to 1";
    for (uint32_t child = 0; child < tw_child_count(node); child++) {
        tw_value probability = tw_literal_below(node, PROBABILITY, child);
        if (probability.type == TW_REAL && !(probability.as.real >= 0 && probability.as.real <= 1))
            return "each child's success_probability must be from 0 to 1";
    }
    return NULL;
}

#define SETTING(port_name, port_type, text, meaning)                        \
    {                                                                       \
        .name = (port_name), .type = (port_type), .flags = TW_LITERAL_ONLY, \
        .default_text = (text), .description = (meaning)                    \
    }
#define CHILD_PORT(port_name, port_direction, more_flags, meaning)           \
    {                                                                        \
        .name = (port_name), .direction = (port_direction), .type = TW_REAL, \
        .flags = TW_ON_CHILDREN | (more_flags), .description = (meaning)     \
    }

static const tw_port ranking_ports[PORT_COUNT] = {
    SETTING("reactive", TW_BOOL, "false",
            "Whether it ranks at every tick, and halts a running child that is no longer first."),
    SETTING("learn", TW_BOOL, "false",
            "Whether each child's successes and failures correct its probability."),
    SETTING("prior_weight", TW_REAL, "2", "How many outcomes a declared probability is worth."),
    SETTING("forgetting", TW_REAL, "0",
            "The share of a child's past that each of its outcomes takes away, from 0 to 1."),
    TW_REASON_PORT("Why the first child that cannot be ranked goes last: no_value, "
                   "bad_probability, bad_utility or bad_history. Empty if all can."),
    CHILD_PORT("success_probability", TW_IN, 0,
               "The chance that the child succeeds, from 0 to 1. With `learn`, 0.5 if left out."),
    CHILD_PORT("utility", TW_IN, 0, "What its success is worth; 1 if left out."),
    CHILD_PORT("penalty", TW_IN, 0, "What its failure costs; 0 if left out."),
    CHILD_PORT("cost", TW_IN, 0, "What trying it costs; 0 if left out."),
    CHILD_PORT("past_successes", TW_INOUT, TW_ALWAYS_KEPT, "With `learn`, its count of successes."),
    CHILD_PORT("past_failures", TW_INOUT, TW_ALWAYS_KEPT, "With `learn`, its count of failures."),
    CHILD_PORT("learned_probability", TW_OUT, 0,
               "With `learn`, its probability after each of its outcomes."),
};

const tw_node_type tw_ranking_types[] = {
    {
        .name = "ProbabilisticFallback",
        .kind = TW_CONTROL,
        TW_BEHAVIOR(tw_probabilistic_fallback),
        TW_PORTS(ranking_ports),
        .check = check_ranking,
        .description =
            "A Fallback that tries its children in falling order of p·utility − (1 − p)·penalty − "
            "cost, which by default is their success_probability p. Ties keep the file's order, "
            "and a child that cannot be ranked goes last. A running child keeps its turn unless "
            "the node is reactive, and one that has failed or was skipped is not tried again in "
            "that run. If all are skipped, it is skipped.",
    },
    {0},
};

static void find_turn(tw_node *node, uint32_t place) {
    (void)place;
    ranking *state = tw_state(node);
    state->turn = state->waiting = 0;
    for (uint32_t child = 0; child < tw_child_count(node); child++)
        state->turn = tw_child_is_running(node, child) ? child + 1 : state->turn;
}

const tw_keeping tw_ranking_keeping[] = {
    {&tw_probabilistic_fallback, TW_ALL_AT_ONCE, false, NULL, find_turn},
    {0},
};
