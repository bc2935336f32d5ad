/* The links of a state machine's parts, which turn names into places. */
#include <string.h>

#include "compile/machines.h"

static uint32_t *links_of(const tw_draft *draft, const tw_record *record) {
    return draft->links.items + draft->first_links[record - draft->records];
}

static const tw_record *last_record(const tw_draft *draft) {
    return &draft->records[draft->program->record_count - 1];
}

static tw_entry new_own_entry(tw_draft *draft, const char *name, tw_node_id owner) {
    tw_entry entry = tw_new_entry(draft, name, owner);
    draft->entries.items[entry].may_be_written = true;
    draft->entries.items[entry].rule.declared = true;
    return entry;
}

const tw_record *tw_state_above(const tw_record *record) {
    if (tw_is_part(record, TW_PART_TRANSITION))
        record = tw_parent_of(record);
    do
        record = tw_parent_of(record);
    while (record->shape != TW_SHAPE_TOP && !tw_is_part(record, TW_PART_STATE));
    return record->shape == TW_SHAPE_TOP ? NULL : record;
}

/* Made only once something can write it. */
static tw_entry outcome_entry_of(tw_draft *draft, const tw_record *state, tw_status result) {
    uint32_t port = result == TW_SUCCESS ? TW_STATE_SUCCESS : TW_STATE_FAILURE;
    if (links_of(draft, state)[port] == TW_UNBOUND) {
        const char *name = result == TW_SUCCESS ? "success_outcome" : "failure_outcome";
        tw_entry entry = new_own_entry(draft, name, state->id);
        links_of(draft, state)[port] = tw_entry_operand(entry);
    }
    return tw_entry_at_operand(links_of(draft, state)[port]);
}

static tw_entry outcome_entry(tw_draft *draft, tw_status result) {
    const tw_record *state = tw_state_above(last_record(draft));
    return state ? outcome_entry_of(draft, state, result) : TW_NO_ENTRY;
}

tw_entry tw_outcome_entry(tw_draft *draft, const tw_port *port) {
    return outcome_entry(draft, port->flags & TW_SUCCESS_OUTCOME ? TW_SUCCESS : TW_FAILURE);
}

static void link_outcome(tw_draft *draft, uint32_t first_port, tw_status result) {
    tw_entry entry = outcome_entry(draft, result);
    if (entry != TW_NO_ENTRY)
        links_of(draft, last_record(draft))[first_port + (result == TW_FAILURE)] =
            tw_entry_operand(entry);
}

static void refuse_name(tw_compiler *compiler, const tw_element *machine, const char *name,
                        tw_spot spot, bool may_be_outcome) {
    TW_ERROR_AT(compiler, spot, "'%s' has no state %s'%s'",
                compiler->meanings[machine->index].name
                    ? compiler->meanings[machine->index].name
                    : compiler->meanings[machine->index].type_name,
                may_be_outcome ? "or outcome " : "", name);
    tw_nearest nearest = tw_nearest_to(name);
    if (tw_wants_suggestion(&compiler->findings))
        tw_consider_keys(&nearest, &compiler->machine_names, machine->index);
    tw_consider(&nearest, may_be_outcome ? "SUCCESS" : NULL);
    tw_consider(&nearest, may_be_outcome ? "FAILURE" : NULL);
    if (!tw_suggest_nearest(&compiler->findings, &nearest) && may_be_outcome)
        tw_suggest(&compiler->findings,
                   "if it is an outcome, list it in the machine's 'successes' or 'failures'");
}

/* 0 after an error. */
static uint32_t place_of_state(tw_compiler *compiler, const tw_element *machine, const char *name,
                               tw_spot spot) {
    const tw_machine_name *known = tw_name_in(compiler, machine, name);
    if (!known || !known->state)
        refuse_name(compiler, machine, name, spot, false);
    return known ? known->place : 0;
}

static tw_operand list_constant(tw_draft *draft, const char *text, tw_type item_type) {
    tw_entry_rule rule = {.type = TW_LIST, .item_type = (uint8_t)item_type};
    return tw_convert_constant(draft, tw_text_constant(draft, text), &rule);
}

static void link_terms(tw_draft *draft, const tw_element *transition) {
    tw_compiler *compiler = draft->compiler;
    tw_terms terms = tw_terms_of(compiler, transition);
    tw_spot spot = tw_at_value(transition, tw_attribute_named(transition, "on"));
    if (!terms.list.count)
        return;
    /* The names are no longer than the attribute, and each gets a separator. */
    char *numbers =
        TW_NEW_ARRAY(draft->scratch, char, (size_t)terms.list.count *TW_NUMBER_TEXT_SIZE);
    char *names = TW_NEW_ARRAY(draft->scratch, char, strlen(spot.attribute->value) + 2);
    char *numbers_end = numbers;
    char *names_end = names;
    for (uint32_t i = 0; i < terms.list.count; i++) {
        const tw_term *term = &terms.list.items[i];
        uint32_t worker = term->state && *term->name
                              ? place_of_state(compiler, transition->parent, term->state, spot)
                              : compiler->meanings[transition->parent->index].first_worker;
        numbers_end += sprintf(numbers_end, "%u;", worker * TW_TERM_STATUSES + term->result);
        names_end += sprintf(names_end, "%s;", term->name);
    }
    tw_operand numbered = list_constant(draft, numbers, TW_INT);
    bool has_names = tw_rank_of(compiler, transition) == TW_RANK_ON_OUTCOME;
    tw_operand named = has_names ? list_constant(draft, names, TW_TEXT) : TW_UNBOUND;
    links_of(draft, last_record(draft))[TW_TRANSITION_TERMS] = numbered;
    links_of(draft, last_record(draft))[TW_TRANSITION_NAMES] = named;
}

/* Whether the State above this transition's machine, or its Concurrence, has a transition on the
 * outcome. That is as good as declaring it, and tells it from a misspelt state. */
static bool is_expected_above(tw_draft *draft, const char *outcome) {
    const tw_record *above = tw_state_above(last_record(draft));
    /* A tree that is only tried may be meant for any State. */
    if (!above)
        return draft->is_trial;
    return tw_map_get(&draft->compiler->expected_outcomes, draft->elements[above->id]->index,
                      outcome);
}

static uint32_t target_of(tw_draft *draft, const tw_element *transition, const tw_attribute *to) {
    tw_compiler *compiler = draft->compiler;
    const tw_element *machine = transition->parent;
    bool is_in_state = tw_means_part(compiler, machine, TW_PART_STATE);
    machine = is_in_state ? machine->parent : machine;
    const tw_machine_name *known = tw_name_in(compiler, machine, to->value);
    tw_status result = tw_result_named(to->value);
    if (result == TW_SUCCESS || result == TW_FAILURE)
        return result;
    if (known && known->state && !is_in_state)
        TW_ERROR_AT(compiler, tw_at_value(transition, to),
                    "a Concurrence's transition ends it, and cannot lead to a state");
    if (known && known->state)
        return known->place * TW_TARGET_STEP;
    if (!known && (result || !is_expected_above(draft, to->value)))
        refuse_name(compiler, machine, to->value, tw_at_value(transition, to), true);
    result = known ? known->result : TW_FAILURE;
    link_outcome(draft, TW_TRANSITION_SUCCESS, result);
    return TW_TARGET_STEP + result;
}

static void link_number(tw_draft *draft, uint32_t port, uint32_t number) {
    tw_operand constant = tw_scalar_constant(draft, tw_int(number));
    links_of(draft, last_record(draft))[port] = constant;
}

static void link_level(tw_draft *draft) {
    if (!draft->has_level) {
        draft->level = new_own_entry(draft, "autonomy", last_record(draft)->id);
        draft->entries.items[draft->level].rule.type = TW_INT;
    }
    draft->has_level = true;
    links_of(draft, last_record(draft))[TW_GATE_LEVEL] = tw_entry_operand(draft->level);
}

static void link_end_with(tw_draft *draft, const tw_element *element) {
    const tw_attribute *outcome = tw_attribute_named(element, "outcome");
    if (outcome)
        tw_check_name(draft->compiler, outcome->value, tw_at_value(element, outcome));
    tw_operand result = links_of(draft, last_record(draft))[TW_END_WITH_RESULT];
    bool succeeds = tw_constant_at(draft, result)->as.integer == TW_CHOSE_SUCCESS;
    link_outcome(draft, TW_END_WITH_SUCCESS, succeeds ? TW_SUCCESS : TW_FAILURE);
}

static void mark_outermost_machine(tw_draft *draft) {
    const tw_record *outermost = NULL;
    for (const tw_record *at = last_record(draft); at->shape != TW_SHAPE_TOP; at = tw_parent_of(at))
        if (tw_is_part(at, TW_PART_MACHINE) || tw_is_part(at, TW_PART_CONCURRENCE))
            outermost = at;
    if (outermost)
        draft->records[outermost - draft->records].flags |= TW_RECORD_TELLS_LEAVES;
}

void tw_link_part(tw_draft *draft, const tw_element *element) {
    const tw_record *record = last_record(draft);
    const tw_meaning *meaning = &draft->compiler->meanings[element->index];
    /* Firmware's own leaves are linked later, and any of them may have them. */
    if (record->behavior->state_callbacks ||
        (draft->compiler->c_output && !meaning->type->behavior_symbol)) {
        mark_outermost_machine(draft);
    } else if (record->behavior == &tw_end_with_outcome) {
        link_end_with(draft, element);
    } else if (tw_is_part(record, TW_PART_STATE) && draft->compiler->is_abstract) {
        /* An analysis lets leaves that declare no outcome give one. */
        outcome_entry_of(draft, record, TW_SUCCESS);
        outcome_entry_of(draft, record, TW_FAILURE);
    } else if (tw_is_part(record, TW_PART_MACHINE)) {
        const tw_attribute *initial = tw_attribute_named(element, "initial");
        uint32_t place = initial && *initial->value
                             ? place_of_state(draft->compiler, element, initial->value,
                                              tw_at_value(element, initial))
                             : 0;
        link_number(draft, TW_MACHINE_INITIAL, place * TW_TARGET_STEP);
    } else if (tw_is_part(record, TW_PART_GATE)) {
        link_level(draft);
    } else if (tw_is_part(record, TW_PART_TRANSITION)) {
        const tw_attribute *to = tw_attribute_named(element, "to");
        link_level(draft);
        link_terms(draft, element);
        link_number(draft, TW_TRANSITION_TARGET, to ? target_of(draft, element, to) : TW_FAILURE);
    }
}
