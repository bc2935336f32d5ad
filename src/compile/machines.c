/* What may stand where in a state machine, and what its names mean. */
#include "compile/machines.h"

#include <string.h>

#include "compile/text.h"

static bool holds_transitions(const tw_compiler *compiler, const tw_element *element) {
    return tw_means_part(compiler, element, TW_PART_STATE) ||
           tw_means_part(compiler, element, TW_PART_CONCURRENCE);
}

static bool holds_states(const tw_compiler *compiler, const tw_element *element) {
    return tw_means_part(compiler, element, TW_PART_MACHINE) ||
           tw_means_part(compiler, element, TW_PART_CONCURRENCE);
}

static bool is_named(const tw_element *element, const char *type_name) {
    const char *own = tw_type_name_of(element);
    return own && !strcmp(own, type_name);
}

bool tw_has_transitions(const tw_element *element) {
    for (const tw_element *child = element->children; child; child = child->next) {
        if (is_named(child, "Transition"))
            return true;
        for (const tw_element *inner = child->children; inner; inner = inner->next)
            if (is_named(inner, "Transition"))
                return true;
    }
    return false;
}

static const char *stated(const tw_element *element, const char *name) {
    const char *value = tw_attribute_value(element, name);
    return value && *value ? value : NULL;
}

const tw_node_type *tw_inner_part_of(const tw_compiler *compiler, const tw_element *element,
                                     const char *type_name) {
    /* One with `_autonomy` is a part too, so that the error about that is the only one. */
    const tw_element *parent = element->parent;
    parent = tw_means_part(compiler, parent, TW_PART_GATE) ? parent->parent : parent;
    bool is_state = holds_states(compiler, parent) && !strcmp(type_name, "State");
    bool is_transition = holds_transitions(compiler, parent) && !strcmp(type_name, "Transition");
    bool is_gate = !strcmp(type_name, "AutonomyGate") && tw_attribute_named(element, "autonomy");
    if (!is_state && !is_transition && !is_gate)
        return NULL;
    if (is_transition && (stated(element, "if") || stated(element, "do")))
        return &tw_scripted_transition_type;
    const tw_variant_list *builtin = tw_map_get(&compiler->registry->builtins, 0, type_name);
    return builtin->type;
}

tw_status tw_result_named(const char *word) {
    for (tw_status result = TW_SUCCESS; result <= TW_SKIPPED; result++)
        if (!strcmp(word, tw_status_name(result)))
            return result;
    return TW_IDLE;
}

const char *tw_next_word(tw_arena *arena, const char **rest, char separator) {
    const char *word = *rest;
    const char *end = strchrnul(word, separator);
    *rest = *end ? end + 1 : NULL;
    size_t size = tw_trim(&word, (size_t)(end - word));
    return tw_arena_text(arena, word, size);
}

tw_terms tw_terms_of(tw_compiler *compiler, const tw_element *transition) {
    tw_terms terms = {0};
    bool names_states = tw_means_part(compiler, transition->parent, TW_PART_CONCURRENCE);
    for (const char *rest = stated(transition, "on"); rest;) {
        tw_term term = {.name = tw_next_word(&compiler->arena, &rest, ';')};
        if (names_states) {
            const char *outcome = term.name;
            term.state = tw_next_word(&compiler->arena, &outcome, ':');
            term.name = outcome ? tw_next_word(&compiler->arena, &outcome, ';') : "";
        }
        term.result = tw_result_named(term.name);
        (void)TW_PUSH(&compiler->arena, terms.list, term);
    }
    return terms;
}

static tw_rank find_rank(tw_compiler *compiler, const tw_element *element) {
    if (!tw_means_part(compiler, element, TW_PART_TRANSITION))
        return TW_RANK_WORKER;
    tw_terms terms = tw_terms_of(compiler, element);
    for (uint32_t i = 0; i < terms.list.count; i++)
        if (terms.list.items[i].result == TW_IDLE)
            return TW_RANK_ON_OUTCOME;
    return terms.list.count ? TW_RANK_ON_RESULT : TW_RANK_ON_CONDITION;
}

const tw_machine_name *tw_name_in(const tw_compiler *compiler, const tw_element *machine,
                                  const char *name) {
    return tw_map_get(&compiler->machine_names, machine->index, name);
}

bool tw_check_name(tw_compiler *compiler, const char *name, tw_spot spot) {
    const char *trimmed = name;
    size_t size = strlen(name);
    if (tw_result_named(name))
        TW_ERROR_AT(compiler, spot, "'%s' is a result, and cannot name a state or an outcome",
                    name);
    else if (!size || strchr(name, ';') || tw_trim(&trimmed, size) != size)
        TW_ERROR_AT(compiler, spot,
                    "a name cannot be empty, have a ';', or start or end in a space");
    else
        return true;
    return false;
}

static void declare(tw_compiler *compiler, const tw_element *machine, const char *name,
                    tw_machine_name meaning, tw_spot spot) {
    if (!tw_check_name(compiler, name, spot))
        return;
    void **place = tw_map_place(&compiler->machine_names, &compiler->arena, machine->index, name);
    if (*place)
        TW_ERROR_AT(compiler, spot, "this machine has a state or an outcome '%s' already", name);
    else
        *place = tw_arena_copy(&compiler->arena, &meaning, 1, sizeof meaning);
}

static void declare_outcomes(tw_compiler *compiler, const tw_element *machine, const char *list,
                             tw_status result) {
    for (const char *rest = stated(machine, list); rest;) {
        const char *name = tw_next_word(&compiler->arena, &rest, ';');
        if (*name)
            declare(compiler, machine, name, (tw_machine_name){.result = result},
                    tw_at_value(machine, tw_attribute_named(machine, list)));
    }
}

static void declare_names(tw_compiler *compiler, const tw_element *machine, uint32_t place) {
    for (const tw_element *child = machine->children; child; child = child->next) {
        const tw_meaning *meaning = &compiler->meanings[child->index];
        if (tw_means_part(compiler, child, TW_PART_TRANSITION))
            continue;
        if (!tw_means_part(compiler, child, TW_PART_STATE)) {
            TW_ERROR_AT(compiler, tw_at(child), "'%s' holds States, and this is '%s'",
                        compiler->meanings[machine->index].type_name, meaning->type_name);
            tw_suggest(&compiler->findings, is_named(child, "Transition")
                                                ? "put it in the State that it leads from"
                                                : "put it in a <State name=\"...\">");
        } else if (!meaning->name) {
            TW_ERROR_AT(compiler, tw_at(child), "a State needs a 'name'");
        } else {
            declare(compiler, machine, meaning->name, (tw_machine_name){child, place, TW_IDLE},
                    tw_at_value(child, tw_attribute_named(child, "name")));
        }
        place++;
    }
    declare_outcomes(compiler, machine, "successes", TW_SUCCESS);
    declare_outcomes(compiler, machine, "failures", TW_FAILURE);
}

static void check_state(tw_compiler *compiler, const tw_element *state, uint32_t workers) {
    if (workers != 1) {
        TW_ERROR_AT(compiler, tw_at(state), "a State holds one node, and this has %u", workers);
        tw_suggest(&compiler->findings, workers
                                            ? "put them in a <Sequence>"
                                            : "a state that only waits can hold <AlwaysSuccess/>");
    }
    if (state->child_count > workers &&
        tw_means_part(compiler, state->parent, TW_PART_CONCURRENCE)) {
        TW_ERROR_AT(compiler, tw_at(state),
                    "a State of a Concurrence has no transitions of its own");
        tw_suggest(&compiler->findings, "put them in the Concurrence, as on=\"STATE:OUTCOME\"");
    }
}

static void check_transition(tw_compiler *compiler, const tw_element *transition) {
    tw_terms terms = tw_terms_of(compiler, transition);
    tw_spot on = tw_at_value(transition, tw_attribute_named(transition, "on"));
    if (!terms.list.count && !stated(transition, "if"))
        TW_ERROR_AT(compiler, tw_at(transition), "a Transition needs 'on' or 'if'");
    for (uint32_t i = 0; i < terms.list.count; i++) {
        const tw_term *term = &terms.list.items[i];
        if (*term->name && (term->state || terms.list.count == 1))
            continue;
        TW_ERROR_AT(
            compiler, on,
            term->state
                ? "in a Concurrence, 'on' names states and how they end, as A:SUCCESS;B:found"
                : "'on' takes one result or outcome");
        return;
    }
}

static void note_expectations(tw_compiler *compiler, const tw_element *holder) {
    for (const tw_element *child = holder->children; child; child = child->next) {
        if (tw_rank_of(compiler, child) != TW_RANK_ON_OUTCOME)
            continue;
        tw_terms terms = tw_terms_of(compiler, child);
        for (const tw_term *term = terms.list.items; terms.list.count--; term++) {
            const tw_machine_name *named =
                term->state ? tw_name_in(compiler, holder, term->state) : NULL;
            const tw_element *state = named && named->state ? named->state : holder;
            *tw_map_place(&compiler->expected_outcomes, &compiler->arena, state->index,
                          term->name) = compiler;
        }
    }
}

static void check_gate(tw_compiler *compiler, const tw_element *gate) {
    bool is_state = gate->children && tw_means_part(compiler, gate->children, TW_PART_STATE);
    if (!is_state &&
        !(gate->children && tw_means_part(compiler, gate->children, TW_PART_TRANSITION)))
        return;
    TW_ERROR_AT(compiler, tw_at(gate), "a %s takes no '_autonomy'",
                is_state ? "State" : "Transition");
    tw_suggest(&compiler->findings,
               is_state ? "put it on the node that it holds" : "use 'autonomy'");
    tw_abandon(compiler);
}

void tw_check_part(tw_compiler *compiler, const tw_element *element) {
    if (tw_means_part(compiler, element, TW_PART_GATE)) {
        check_gate(compiler, element);
        return;
    }
    bool is_transition = tw_means_part(compiler, element, TW_PART_TRANSITION);
    bool is_state = tw_means_part(compiler, element, TW_PART_STATE);
    if ((is_state || is_transition) && compiler->meanings[element->index].has_conditions) {
        TW_ERROR_AT(compiler, tw_at(element), "a %s takes no pre- or post-conditions",
                    is_state ? "State" : "Transition");
        tw_suggest(&compiler->findings,
                   is_state ? "put them on the node that it holds" : "use 'if' and 'do'");
    }
    if (is_transition)
        check_transition(compiler, element);
    uint32_t counts[TW_RANKS] = {0};
    for (const tw_element *child = element->children; child; child = child->next) {
        tw_rank rank = find_rank(compiler, child);
        compiler->meanings[child->index].rank = (uint8_t)rank;
        counts[rank]++;
    }
    compiler->meanings[element->index].first_worker = counts[TW_RANK_ON_CONDITION];
    if (is_state && element->children)
        check_state(compiler, element, counts[TW_RANK_WORKER]);
    if (holds_states(compiler, element))
        declare_names(compiler, element, counts[TW_RANK_ON_CONDITION]);
    note_expectations(compiler, element);
    if (tw_means_part(compiler, element, TW_PART_CONCURRENCE) && element->children &&
        (!counts[TW_RANK_WORKER] || counts[TW_RANK_WORKER] == element->child_count))
        TW_ERROR_AT(compiler, tw_at(element), "a Concurrence needs a State and a Transition");
}
