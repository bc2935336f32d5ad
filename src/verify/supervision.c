#include "verify/supervision.h"

#include <string.h>

#include "logic/parts.h"
#include "scenario/forms.h"
#include "scenario/orders.h"
#include "verify/wording.h"

/* The operator. */

static unsigned read_orders(tw_findings *findings, const tw_yaml *given) {
    unsigned orders = 0;
    for (const tw_yaml *word = tw_first_listed(given); word; word = tw_next_listed(given, word)) {
        unsigned found = 0;
        for (tw_order order = TW_APPROVE; tw_yaml_is_scalar(word) && order <= TW_PREEMPT; order++)
            if (order != TW_UNLOCK && !strcmp(word->text, tw_word_of_order(order)))
                found = 1U << order;
        if (!found)
            tw_yaml_refuse(findings, word, "an order", "approve, refuse, lock, force or preempt");
        orders |= found;
    }
    return orders;
}

static unsigned read_levels(tw_findings *findings, const tw_yaml *given) {
    unsigned levels = 0;
    for (const tw_yaml *word = tw_first_listed(given); word; word = tw_next_listed(given, word)) {
        tw_autonomy level = TW_AUTONOMY_LOW;
        tw_read_autonomy(findings, word, &level);
        levels |= 1U << level;
    }
    return levels;
}

/* Returns whether requests are answered in the end. */
static bool read_operator(tw_findings *findings, const tw_yaml *given, tw_operator_rule *rule) {
    enum { MAY, LEVELS, ANSWERS, KEYS };
    const tw_yaml_form form = {"'operator'",
                               (const char *const[]){"may", "levels", "answers", NULL}};
    const tw_yaml *values[KEYS] = {0};
    if (given->kind == TW_YAML_MAPPING)
        tw_yaml_read_form(findings, given, &form, values);
    else if (tw_yaml_is_scalar(given) && !strcmp(given->text, "none"))
        rule->is_absent = true;
    else
        tw_yaml_refuse(findings, given, form.subject, "none, or have 'may', 'levels' or 'answers'");
    rule->orders = read_orders(findings, values[MAY]);
    rule->levels = read_levels(findings, values[LEVELS]);
    return tw_yaml_flag(findings, values[ANSWERS], "'answers'");
}

/* What its events do once, the operator may do at any time. */
static void take_from_scenario(const tw_scenario *scenario, tw_operator_rule *rule) {
    if (!rule->has_level) {
        rule->has_level = scenario->has_autonomy;
        rule->level = scenario->autonomy;
    }
    for (uint32_t i = 0; i < scenario->orders.count; i++) {
        const tw_scripted_order *given = &scenario->orders.items[i];
        if (given->verb == TW_VERB_LEVEL)
            rule->levels |= 1U << given->level;
        else if (given->verb != TW_VERB_UNLOCK)
            rule->orders |= 1U << tw_order_of(given->verb);
    }
}

static bool may_wait(const tw_program *program, const tw_operator_rule *rule, tw_node_id node) {
    unsigned levels = rule->levels | 1U << tw_first_level(rule);
    return tw_can_ask(program, node) &&
           (tw_may_order(rule, TW_LOCK) || levels % (1U << tw_level_needed(program, node)));
}

/* A request's node runs. That of a gate also does while its child runs. */
static tw_fairness answering(tw_arena *arena, const tw_program *program, tw_node_id node) {
    tw_fairness fairness = tw_finishing(arena, node);
    if (tw_is_transition(program, node))
        return fairness;
    tw_fact *facts = TW_NEW_ARRAY(arena, tw_fact, fairness.response.count + 1);
    memcpy(facts, fairness.response.items, fairness.response.count * sizeof *facts);
    facts[fairness.response.count++] = tw_fact_of(TW_FACT_RUNNING, tw_led_to_by(program, node));
    fairness.response.items = facts;
    return fairness;
}

static void assume_answers(tw_arena *arena, const tw_program *program, tw_assumptions *made) {
    TW_VECTOR(tw_fairness) all = {0};
    for (uint32_t i = 0; i < made->premises.fairness_count; i++)
        (void)TW_PUSH(arena, all, made->premises.fairness[i]);
    for (tw_node_id node = 0; node < tw_node_count(program); node++)
        if (may_wait(program, &made->surroundings.operator_rule, node))
            (void)TW_PUSH(arena, all, answering(arena, program, node));
    made->premises.fairness = all.items;
    made->premises.fairness_count = all.count;
    tw_say_once(arena, &made->words, "no request waits for ever");
}

static void watch_parts(const tw_formula *formula, bool *is_watched) {
    for (uint32_t i = 0; i < formula->operand_count; i++)
        watch_parts(formula->operands[i], is_watched);
    bool is_of_part = formula->kind >= TW_FACT_WAITING && formula->kind <= TW_FACT_FORCED;
    for (uint32_t i = 0; is_of_part && i < formula->facts.count; i++)
        is_watched[tw_subject_of(formula->facts.items[i])] = true;
}

static const bool *watched_parts(const tw_specification *specification, const tw_program *program) {
    bool *is_watched = TW_NEW_ARRAY(specification->findings->arena, bool, tw_node_count(program));
    for (uint32_t i = 0; i < specification->properties.count; i++)
        if (specification->properties.items[i].formula)
            watch_parts(specification->properties.items[i].formula, is_watched);
    for (uint32_t i = 0; i < specification->assumed.count; i++)
        watch_parts(specification->assumed.items[i], is_watched);
    return is_watched;
}

/* Properties about gates. */

typedef struct gate_writer {
    tw_arena *arena;
    const tw_program *program;
    TW_VECTOR(const char *) claims;
    tw_sentences subjects; /* in words */
} gate_writer;

#define FORMAT(w, ...) tw_arena_format((w)->arena, __VA_ARGS__)
#define CLAIM(w, ...) (void)TW_PUSH((w)->arena, (w)->claims, FORMAT(w, __VA_ARGS__))

/* The next transition or gate from `from` on that leads to the node, or TW_NO_NODE. */
static tw_node_id next_way_in(const tw_program *program, tw_node_id node, tw_node_id from) {
    uint32_t depth = tw_node_at(program, node)->depth;
    for (tw_node_id at = from; at < tw_node_count(program); at++) {
        if (at > node && tw_node_at(program, at)->depth < depth)
            break;
        if (tw_can_ask(program, at) && tw_led_to_by(program, at) == node)
            return at;
    }
    return TW_NO_NODE;
}

/* The most that any way in needs, or TW_AUTONOMY_OFF where there is none. */
static tw_autonomy level_of_ways_in(const tw_program *program, tw_node_id node) {
    tw_autonomy level = TW_AUTONOMY_OFF;
    for (tw_node_id way = next_way_in(program, node, tw_node_at(program, node)->parent);
         way != TW_NO_NODE; way = next_way_in(program, node, way + 1))
        level = tw_level_needed(program, way) > level ? tw_level_needed(program, way) : level;
    return level;
}

static bool is_first_state(const tw_program *program, tw_node_id node) {
    tw_node_id parent = tw_node_at(program, node)->parent;
    return tw_node_is_part(program, parent, TW_PART_MACHINE) &&
           tw_led_to_by(program, parent) == node;
}

/* Each way in is taken only with leave, and each start has a way in of its own before it. These
 * look at an order only in the tick that uses it, so its part need not be watched. */
static void claim_state(gate_writer *w, tw_node_id state, const char *is_high) {
    tw_node_id machine = tw_node_at(w->program, state)->parent;
    const char *taken = NULL;
    for (tw_node_id way = next_way_in(w->program, state, machine); way != TW_NO_NODE;
         way = next_way_in(w->program, state, way + 1)) {
        CLAIM(w, "G(succeeded(#%u) -> approved(#%u) || forced(#%u) || %s)", way, way, way, is_high);
        taken = taken ? FORMAT(w, "%s || succeeded(#%u)", taken, way)
                      : FORMAT(w, "succeeded(#%u)", way);
    }
    const char *rests =
        is_first_state(w->program, state)
            ? FORMAT(w, "(started(#%u) -> started(#%u) && (%s))", state, machine, is_high)
            : FORMAT(w, "!started(#%u)", state);
    CLAIM(w, "((%s) R %s)", taken, rests);
    CLAIM(w, "G(started(#%u) -> %s || X((%s) R %s))", state, taken, taken, rests);
}

static void claim_gated(gate_writer *w, tw_node_id node, tw_autonomy level) {
    const char *is_high = "autonomy(full)";
    for (tw_autonomy each = TW_AUTONOMY_HIGH; each >= level; each--)
        is_high = FORMAT(w, "autonomy(%s) || %s", tw_autonomy_name(each), is_high);
    (void)TW_PUSH(w->arena, w->subjects.list,
                  FORMAT(w, "%s (#%u) below the level %s", tw_node_at(w->program, node)->name, node,
                         tw_autonomy_name(level)));
    if (tw_node_is_part(w->program, node, TW_PART_STATE))
        claim_state(w, node, is_high);
    else
        CLAIM(w, "G(started(#%u) -> approved(#%u) || %s)", node,
              tw_node_at(w->program, node)->parent, is_high);
}

static void claim_all(gate_writer *w) {
    for (tw_node_id node = 1; node < tw_node_count(w->program); node++) {
        bool is_state = tw_node_is_part(w->program, node, TW_PART_STATE);
        if (is_state
                ? is_first_state(w->program, node)
                : !tw_node_is_part(w->program, tw_node_at(w->program, node)->parent, TW_PART_GATE))
            continue;
        tw_autonomy level = level_of_ways_in(w->program, node);
        if (level > TW_AUTONOMY_LOW)
            claim_gated(w, node, level);
    }
}

static void claim_named(gate_writer *w, tw_findings *findings, const tw_node_names *names,
                        const tw_yaml *name) {
    tw_node_set nodes = tw_guarded_nodes_named(names, findings, name->text, name->place);
    uint32_t count = w->claims.count;
    for (uint32_t i = 0; i < nodes.count; i++) {
        tw_autonomy level = level_of_ways_in(w->program, nodes.items[i]);
        if (level > TW_AUTONOMY_LOW)
            claim_gated(w, nodes.items[i], level);
    }
    if (nodes.count && w->claims.count == count)
        tw_find(findings, true, name->place, "no way into '%s' needs more than the level low",
                name->text);
}

static const char *conjunction(const gate_writer *w, uint32_t first, uint32_t count) {
    return count == 1 ? w->claims.items[first]
                      : FORMAT(w, "%s && %s", conjunction(w, first, count / 2),
                               conjunction(w, first + count / 2, count - count / 2));
}

static void write_gate_formula(tw_specification *specification, const tw_node_names *names,
                               tw_property *property) {
    tw_findings *findings = specification->findings;
    gate_writer w = {findings->arena, .program = tw_program_of_names(names)};
    if (property->all_gates)
        claim_all(&w);
    for (const tw_yaml *name = tw_first_listed(property->gated); name;
         name = tw_next_listed(property->gated, name))
        if (tw_expect_text(findings, name, "a node's name"))
            claim_named(&w, findings, names, name);
    property->statement =
        FORMAT(&w, "nothing but the operator starts %s", tw_join_words(w.arena, &w.subjects, "or"));
    if (w.claims.count)
        property->formula = tw_make_formula(specification, names, property->name,
                                            conjunction(&w, 0, w.claims.count));
    else if (!tw_has_errors(findings))
        tw_find(findings, true, (property->gated ? property->gated : property->all_gates)->place,
                "there is no gated state or node to prove this of");
}

void tw_bind_supervision(tw_specification *specification, const tw_scenario *scenario,
                         const tw_node_names *names, tw_assumptions *assumptions) {
    tw_findings *findings = specification->findings;
    const tw_program *program = tw_program_of_names(names);
    tw_operator_rule *rule = &assumptions->surroundings.operator_rule;
    *rule = specification->operator_rule;
    if (scenario)
        take_from_scenario(scenario, rule);
    rule->is_watched = watched_parts(specification, program);
    if (specification->operator_terms &&
        read_operator(findings, specification->operator_terms, rule))
        assume_answers(findings->arena, program, assumptions);
    for (uint32_t i = 0; i < specification->properties.count; i++) {
        tw_property *property = &specification->properties.items[i];
        if (property->gated || property->all_gates)
            write_gate_formula(specification, names, property);
    }
}
