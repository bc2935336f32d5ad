/* What each node can answer, from the leaves up, and which children that leaves unreached. It errs
 * only towards too many answers; tests/verify/test_lint_flow.c holds it to the engine. */
#include <string.h>

#include "lint/survey.h"
#include "nodes/machine.h"

enum { FINISHES = TW_CAN_SUCCEED | TW_CAN_FAIL, ANYTHING = FINISHES | TW_CAN_SKIP, ENDLESS = -1 };

/* The built-in types that are left out are TW_ROLE_OTHER, a map or a plain leaf. */
static const struct known_type {
    const char *name;
    uint8_t role;
    uint8_t onward;
} known_types[] = {
    {"AlwaysSuccess", TW_ROLE_SUCCEEDS, 0},
    {"Script", TW_ROLE_SUCCEEDS, 0},
    {"UnsetBlackboard", TW_ROLE_SUCCEEDS, 0},
    {"AlwaysFailure", TW_ROLE_FAILS, 0},
    {"Sleep", TW_ROLE_SLEEP, 0},
    {"Sequence", TW_ROLE_CHAIN, TW_CAN_SUCCEED},
    {"AsyncSequence", TW_ROLE_CHAIN, TW_CAN_SUCCEED},
    {"SequenceWithMemory", TW_ROLE_CHAIN, TW_CAN_SUCCEED},
    {"SequenceStar", TW_ROLE_CHAIN, TW_CAN_SUCCEED},
    {"Fallback", TW_ROLE_CHAIN, TW_CAN_FAIL},
    {"AsyncFallback", TW_ROLE_CHAIN, TW_CAN_FAIL},
    {"ReactiveSequence", TW_ROLE_REACTIVE, TW_CAN_SUCCEED},
    {"ReactiveFallback", TW_ROLE_REACTIVE, TW_CAN_FAIL},
    {"PipelineSequence", TW_ROLE_PIPELINE, TW_CAN_SUCCEED},
    {"Parallel", TW_ROLE_PARALLEL, 0},
    {"ParallelAll", TW_ROLE_PARALLEL, 0},
    {"IfThenElse", TW_ROLE_IF, 0},
    {"WhileDoElse", TW_ROLE_WHILE, 0},
    {"RecoveryNode", TW_ROLE_RECOVERY, 0},
    {"Repeat", TW_ROLE_LOOP, TW_CAN_SUCCEED},
    {"RetryUntilSuccessful", TW_ROLE_LOOP, TW_CAN_FAIL},
    {"Delay", TW_ROLE_DELAY, 0},
    {"Timeout", TW_ROLE_TIMEOUT, 0},
    {"AdaptiveTimeout", TW_ROLE_TIMEOUT, 0},
    {"SecureRemoteLatencyMonitor", TW_ROLE_TIMEOUT, 0},
    {"WCETMonitorDecorator", TW_ROLE_TIMEOUT, 0},
    {"FreshnessWatchdog", TW_ROLE_TIMEOUT, 0},
    {"KeepRunningUntilTime", TW_ROLE_DWELL, 0},
    {"Debounce", TW_ROLE_FILTER, 0},
    {"ProbabilisticFallback", TW_ROLE_ANY_ORDER, 0},
    {"AutonomyGate", TW_ROLE_GATE, 0},
    {"EndWith", TW_ROLE_END_WITH, 0},
    {"StateMachine", TW_ROLE_MACHINE, 0},
    {"Concurrence", TW_ROLE_MACHINE, 0},
};

const tw_value *tw_port_constant(const tw_survey *survey, uint32_t node, size_t port) {
    tw_operand operand = survey->draft->records[node].links[port];
    return tw_constant_at(survey->draft, tw_is_constant(operand) ? operand : TW_UNBOUND);
}

bool tw_first_port_is(const tw_survey *survey, uint32_t node, int64_t number) {
    const tw_value *value = tw_port_constant(survey, node, 0);
    return value->type == TW_INT && value->as.integer == number;
}

bool tw_has_condition(const tw_survey *survey, uint32_t node, const char *name) {
    return tw_port_constant(survey, node, tw_port_named(&tw_conditions_type, name))->type !=
           TW_NONE;
}

unsigned tw_mapped(const tw_survey *survey, uint32_t node, unsigned answers) {
    unsigned table = survey->draft->records[node].behavior->variant;
    unsigned mapped = 0;
    for (unsigned status = TW_SUCCESS; status <= TW_SKIPPED; status++)
        if (answers >> status & 1)
            mapped |= 1U << (table >> TW_MAP_BITS * status & ((1U << TW_MAP_BITS) - 1));
    return mapped & ANYTHING;
}

/* Each built-in node that watches a port gives its safe answer where that is silent. */
static bool fails_blind(const tw_node_type *type) {
    return type->behavior->watch_count && type->kind != TW_ACTION &&
           strcmp(type->name, "IsObstacleImminent") != 0;
}

static unsigned traits_of(const tw_survey *survey, uint32_t node) {
    const tw_lint_options *options = survey->options;
    const tw_meaning *meaning = tw_meaning_of(survey, node);
    const tw_behavior *behavior = meaning->type->behavior;
    if (meaning->type->behavior_symbol)
        return fails_blind(meaning->type) ? TW_FAILS_BLIND : 0;
    /* Only an action that can be running has a use for both. */
    bool is_lengthy = behavior && behavior->start && behavior->halt && !meaning->is_provided &&
                      meaning->type->kind == TW_ACTION;
    return (is_lengthy ? TW_TAKES_TIME : 0) |
           (options->traits_of ? options->traits_of(options->context, tw_element_of(survey, node),
                                                    meaning->type_name)
                               : 0);
}

static tw_surveyed cast(const tw_survey *survey, const tw_map *known, uint32_t node) {
    const tw_record *record = &survey->draft->records[node];
    const tw_node_type *type = tw_meaning_of(survey, node)->type;
    const struct known_type *builtin =
        type->behavior_symbol ? tw_map_get(known, 0, type->name) : NULL;
    if (record->flags & TW_RECORD_CONDITIONS)
        return (tw_surveyed){.role = TW_ROLE_CONDITIONS};
    bool is_leaf = builtin ? fails_blind(type) : tw_is_leaf_kind(type->kind);
    if (is_leaf && !record->child_count)
        return (tw_surveyed){.role = TW_ROLE_LEAF, .traits = (uint8_t)traits_of(survey, node)};
    /* A SubTree whose tree is left out, or a parent that lacks its children. */
    if (!tw_is_leaf_kind(type->kind) && !record->child_count &&
        !(builtin && builtin->role == TW_ROLE_DELAY))
        return (tw_surveyed){.role = TW_ROLE_OTHER};
    const tw_tree *subtree = tw_meaning_of(survey, node)->subtree;
    if (subtree && tw_is_placeholder(survey->draft->compiler, subtree))
        return (tw_surveyed){.role = TW_ROLE_OTHER};
    if (!builtin)
        return (tw_surveyed){.role = record->shape == TW_SHAPE_MAP ? TW_ROLE_MAP : TW_ROLE_OTHER};
    bool waits = (builtin->role == TW_ROLE_SLEEP || builtin->role == TW_ROLE_DELAY) &&
                 !tw_first_port_is(survey, node, 0);
    return (tw_surveyed){
        .role = builtin->role, .onward = builtin->onward, .traits = waits ? TW_TAKES_TIME : 0};
}

/* The same steps give each of a node's three sets. Only those for the first cut children off. */
typedef struct pass {
    tw_survey *survey;
    enum { ALL, PROMPT, UNNAMED } finds;
} pass;

static unsigned take(pass p, uint32_t child, bool is_reached) {
    tw_surveyed *node = &p.survey->nodes[child];
    node->is_cut_off |= !is_reached && p.finds == ALL;
    const uint8_t sets[] = {node->answers, node->prompt, node->unnamed};
    return is_reached ? sets[p.finds] : 0;
}

static unsigned through_chain(pass p, uint32_t node) {
    unsigned onward = p.survey->nodes[node].onward;
    unsigned all = 0;
    bool goes_on = true;
    bool all_skip = true;
    TW_EACH_CHILD(p.survey, node, child) {
        unsigned answers = take(p, child, goes_on);
        all |= answers;
        goes_on = answers & (onward | TW_CAN_SKIP);
        all_skip &= (answers & TW_CAN_SKIP) != 0;
    }
    return (all & FINISHES & ~onward) | (goes_on ? onward : 0) | (all_skip ? TW_CAN_SKIP : 0);
}

static unsigned through_branch(pass p, uint32_t node) {
    unsigned test = take(p, node + 1, true);
    unsigned all = test & TW_CAN_SKIP;
    unsigned selects = TW_CAN_SUCCEED;
    for (uint32_t child = tw_end_of(p.survey, node + 1); child < tw_end_of(p.survey, node);
         child = tw_end_of(p.survey, child)) {
        all |= take(p, child, test & selects);
        selects = TW_CAN_FAIL;
    }
    return p.survey->draft->records[node].child_count > 2 ? all : all | (test & TW_CAN_FAIL);
}

static unsigned through_recovery(pass p, uint32_t node) {
    unsigned attempt = take(p, node + 1, true);
    uint32_t recovery = tw_end_of(p.survey, node + 1);
    if (recovery < tw_end_of(p.survey, node))
        take(p, recovery, attempt & TW_CAN_FAIL && !tw_first_port_is(p.survey, node, 0));
    return attempt;
}

static unsigned through_loop(pass p, uint32_t node) {
    unsigned onward = p.survey->nodes[node].onward;
    unsigned answers = take(p, node + 1, !tw_first_port_is(p.survey, node, 0));
    const tw_value *limit = tw_port_constant(p.survey, node, 0);
    if (tw_first_port_is(p.survey, node, ENDLESS))
        return answers & ~onward;
    return limit->type == TW_INT && limit->as.integer > 0 ? answers : answers | onward;
}

static unsigned through_conditions(pass p, uint32_t node) {
    const tw_survey *survey = p.survey;
    bool skips =
        tw_has_condition(survey, node, "_skipIf") || tw_has_condition(survey, node, "_while");
    return take(p, node + 1, true) | (skips ? TW_CAN_SKIP : 0) |
           (tw_has_condition(survey, node, "_successIf") ? TW_CAN_SUCCEED : 0) |
           (tw_has_condition(survey, node, "_failureIf") ? TW_CAN_FAIL : 0);
}

static unsigned in_any_order(pass p, uint32_t node) {
    unsigned all = 0;
    TW_EACH_CHILD(p.survey, node, child) {
        all |= take(p, child, true);
    }
    return all;
}

static unsigned answers_of(pass p, uint32_t node) {
    const tw_surveyed *own = &p.survey->nodes[node];
    if (p.finds == PROMPT && own->traits & TW_TAKES_TIME)
        return own->traits & TW_MAY_BE_SKIPPED ? TW_CAN_SKIP : 0;
    switch ((tw_role)own->role) {
    case TW_ROLE_LEAF:
        return (own->traits & TW_MAY_BE_SKIPPED ? ANYTHING : FINISHES) &
               ~(p.finds == UNNAMED ? tw_named_answers(p.survey, node) : 0);
    case TW_ROLE_END_WITH:
        return p.finds == UNNAMED ? 0 : tw_named_answers(p.survey, node);
    case TW_ROLE_MACHINE:
        /* The operator can pre-empt it, which names no outcome. */
        return tw_follow_transitions(p.survey, node, p.finds == UNNAMED) | TW_CAN_FAIL;
    case TW_ROLE_SUCCEEDS:
    case TW_ROLE_SLEEP:
        return TW_CAN_SUCCEED;
    case TW_ROLE_FAILS:
        return TW_CAN_FAIL;
    case TW_ROLE_CHAIN:
    case TW_ROLE_REACTIVE:
    case TW_ROLE_PIPELINE:
        return through_chain(p, node);
    case TW_ROLE_IF:
    case TW_ROLE_WHILE:
        return through_branch(p, node);
    case TW_ROLE_RECOVERY:
        return through_recovery(p, node);
    case TW_ROLE_MAP:
        return tw_mapped(p.survey, node, take(p, node + 1, true));
    case TW_ROLE_LOOP:
        return through_loop(p, node);
    case TW_ROLE_DELAY:
        return tw_end_of(p.survey, node) > node + 1 ? take(p, node + 1, true) : TW_CAN_SUCCEED;
    case TW_ROLE_DWELL:
        return take(p, node + 1, true) &
               ~(p.finds == PROMPT && !tw_first_port_is(p.survey, node, 0) ? TW_CAN_SUCCEED : 0U);
    case TW_ROLE_ANY_ORDER:
        return in_any_order(p, node) | TW_CAN_FAIL;
    case TW_ROLE_TIMEOUT:
    case TW_ROLE_FILTER:
    case TW_ROLE_GATE:
        return take(p, node + 1, true) | TW_CAN_FAIL;
    case TW_ROLE_CONDITIONS:
        return through_conditions(p, node);
    default:
        /* A guess at what is likely, where nothing is known of the node itself. */
        return p.finds == UNNAMED ? in_any_order(p, node) & FINISHES : ANYTHING;
    }
}

void tw_follow_flow(tw_survey *survey) {
    tw_surveyed *nodes = survey->nodes;
    tw_map known = {0};
    for (size_t i = 0; i < TW_COUNT(known_types); i++)
        *tw_map_place(&known, survey->draft->scratch, 0, known_types[i].name) =
            (void *)&known_types[i];
    for (uint32_t node = survey->count - 1; node; node--) {
        nodes[node] = cast(survey, &known, node);
        nodes[node].answers = (uint8_t)answers_of((pass){survey, ALL}, node);
        nodes[node].prompt = (uint8_t)answers_of((pass){survey, PROMPT}, node);
        nodes[node].unnamed = (uint8_t)answers_of((pass){survey, UNNAMED}, node);
    }
    for (uint32_t node = 1; node < survey->count; node++)
        nodes[node].is_dead = nodes[node].is_cut_off || nodes[tw_above(survey, node)].is_dead;
}
