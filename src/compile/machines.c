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

const tw_node_type *tw_inner_part_of(const tw_compiler *compiler, const tw_element *element,
                                     const char *type_name) {
    bool is_state = holds_states(compiler, element->parent) && !strcmp(type_name, "State");
    if (!is_state &&
        !(holds_transitions(compiler, element->parent) && !strcmp(type_name, "Transition")))
        return NULL;
    if (!is_state && (tw_attribute_named(element, "if") || tw_attribute_named(element, "do")))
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

/* Takes the text up to the next `separator`, and moves `*rest` past that; to NULL at the end. */
static const char *next_word(tw_arena *arena, const char **rest, char separator) {
    const char *word = *rest;
    const char *end = strchrnul(word, separator);
    *rest = *end ? end + 1 : NULL;
    size_t size = tw_trim(&word, (size_t)(end - word));
    return tw_arena_text(arena, word, size);
}

static const char *stated(const tw_element *element, const char *name) {
    const char *value = tw_attribute_value(element, name);
    return value && *value ? value : NULL;
}

tw_terms tw_terms_of(tw_compiler *compiler, const tw_element *transition) {
    tw_terms terms = {0};
    bool names_states = tw_means_part(compiler, transition->parent, TW_PART_CONCURRENCE);
    for (const char *rest = stated(transition, "on"); rest;) {
        tw_term term = {.name = next_word(&compiler->arena, &rest, ';')};
        if (names_states) {
            const char *outcome = term.name;
            term.state = next_word(&compiler->arena, &outcome, ':');
            term.name = outcome ? next_word(&compiler->arena, &outcome, ';') : "";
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

static void declare(tw_compiler *compiler, const tw_element *machine, const char *name,
                    tw_machine_name meaning, tw_spot spot) {
    void **place = tw_map_place(&compiler->machine_names, &compiler->arena, machine->index, name);
    if (tw_result_named(name))
        TW_ERROR_AT(compiler, spot, "'%s' is a result, and cannot name a state or an outcome",
                    name);
    else if (*place)
        TW_ERROR_AT(compiler, spot, "this machine has a state or an outcome '%s' already", name);
    else
        *place = tw_arena_copy(&compiler->arena, &meaning, 1, sizeof meaning);
}

static void declare_outcomes(tw_compiler *compiler, const tw_element *machine, const char *list,
                             tw_status result) {
    for (const char *rest = stated(machine, list); rest;) {
        const char *name = next_word(&compiler->arena, &rest, ';');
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
            tw_suggest(&compiler->findings,
                       tw_means_part(compiler, child, TW_PART_GATE)
                           ? "put `autonomy` on the transitions, or `_autonomy` on the state's node"
                       : !strcmp(meaning->type_name, "Transition")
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
        if (terms.list.items[i].state ? *terms.list.items[i].name
                                      : terms.list.count == 1 && *terms.list.items[i].name)
            continue;
        TW_ERROR_AT(
            compiler, on,
            terms.list.items[i].state
                ? "in a Concurrence, 'on' names states and how they end, as A:SUCCESS;B:found"
                : "'on' takes one result or outcome");
    }
}

void tw_check_part(tw_compiler *compiler, const tw_element *element) {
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
    if (tw_means_part(compiler, element, TW_PART_CONCURRENCE) && element->children &&
        (!counts[TW_RANK_WORKER] || counts[TW_RANK_WORKER] == element->child_count))
        TW_ERROR_AT(compiler, tw_at(element), "a Concurrence needs a State and a Transition");
}
