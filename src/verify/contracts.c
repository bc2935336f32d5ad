/* The half of contracts.h that reads. */
#include "verify/contracts.h"

#include <string.h>

#include "compile/machines.h"
#include "compile/registry.h"
#include "logic/parts.h"
#include "scenario/entries.h"
#include "scenario/forms.h"
#include "verify/explorer/model.h"
#include "verify/wording.h"

enum { RESULTS, FINISHES, ON_SUCCESS, ON_FAILURE, KEYS };
static const tw_yaml_form contract_form = {
    "a contract", (const char *const[]){"results", "finishes", "on_success", "on_failure", NULL}};

typedef struct contract_reader {
    tw_specification *specification;
    tw_findings *findings;
    tw_arena *arena;
    const tw_program *program;
    const tw_node_names *names;
    tw_contracts contracts;
    const tw_yaml **keys; /* by node: that of its contract, or NULL */
} contract_reader;

/* What a contract says, whichever node it is for. These are by tw_status. */
typedef struct contract_terms {
    bool allows[TW_ERROR];
    tw_writes effects[TW_ERROR];
    bool finishes;
} contract_terms;

static tw_writes read_effects(contract_reader *reader, const tw_yaml *given, const char *subject) {
    TW_VECTOR(tw_write_of) writes = {0};
    for (const tw_yaml *key = tw_yaml_first_in(reader->findings, given, TW_YAML_MAPPING, subject);
         key; key = tw_yaml_next_key(key)) {
        tw_entry entry = tw_entry_named(reader->findings, reader->program, key);
        if (entry == TW_NO_ENTRY)
            continue;
        tw_value value =
            tw_yaml_value_for_entry(reader->findings, reader->program, entry, key->next);
        if (value.type < TW_BOOL || value.type > TW_TEXT || !tw_yaml_is_scalar(key->next))
            tw_yaml_refuse(reader->findings, key->next, "a value in a contract",
                           "a boolean, a number or a text");
        (void)TW_PUSH(reader->arena, writes, (tw_write_of){entry, value});
    }
    return (tw_writes){writes.items, writes.count};
}

static contract_terms read_terms(contract_reader *reader, const tw_yaml *given) {
    tw_findings *findings = reader->findings;
    const tw_yaml *values[KEYS] = {0};
    tw_yaml_read_form(findings, given, &contract_form, values);
    contract_terms terms = {.finishes = tw_yaml_flag(findings, values[FINISHES], "'finishes'")};
    const tw_yaml *results = values[RESULTS];
    terms.allows[TW_RUNNING] = terms.allows[TW_SUCCESS] = terms.allows[TW_FAILURE] = !results;
    if (results && !tw_first_listed(results))
        tw_find(findings, true, results->place, "a contract needs at least one result");
    for (const tw_yaml *word = tw_first_listed(results); word;
         word = tw_next_listed(results, word)) {
        tw_status status = tw_read_result(findings, word);
        if (status != TW_ERROR)
            terms.allows[status] = true;
    }
    terms.effects[TW_SUCCESS] = read_effects(reader, values[ON_SUCCESS], "'on_success'");
    terms.effects[TW_FAILURE] = read_effects(reader, values[ON_FAILURE], "'on_failure'");
    return terms;
}

static const char *formula_of(contract_reader *reader, const contract_terms *terms,
                              tw_node_id node) {
    tw_arena *arena = reader->arena;
    const char *text = "true";
    if (terms->finishes)
        text = tw_arena_format(arena,
                               "(G F running(#%u) -> G F (succeeded(#%u) || failed(#%u) || "
                               "skipped(#%u) || halted(#%u)))",
                               node, node, node, node, node);
    for (tw_status status = TW_RUNNING; status <= TW_SKIPPED; status++) {
        if (!terms->allows[status])
            text = tw_arena_format(arena, "%s && G !%s(#%u)", text,
                                   tw_word_of_kind((tw_fact_kind)status), node);
        for (uint32_t i = 0; i < terms->effects[status].count; i++) {
            const tw_write_of *write = &terms->effects[status].items[i];
            text = tw_arena_format(arena, "%s && G(%s(#%u) -> {%s == %s})", text,
                                   tw_word_of_kind((tw_fact_kind)status), node,
                                   tw_entry_at(reader->program, write->entry)->name,
                                   tw_value_words(arena, write->value));
        }
    }
    return text;
}

static void note_outcome(void *is_named, const tw_value *name) {
    (void)name;
    *(bool *)is_named = true;
}

/* NULL, or what the subtree does that a stand-in does not. */
static const char *why_irreplaceable(const tw_program *program, tw_node_id node) {
    const tw_record *first = tw_record_of_node(program, node);
    for (const tw_record *at = first; at != tw_after(first, first->span); at++) {
        if (at->behavior->flags & TW_PURE && tw_stops_slowly(at->behavior))
            return "may go on after a halt";
        if (tw_is_part(at, TW_PART_GATE) || (tw_is_part(at, TW_PART_TRANSITION) &&
                                             tw_level_needed(program, at->id) > TW_AUTONOMY_LOW))
            return "has a gate";
    }
    bool is_named = false;
    if (tw_state_above(first))
        tw_list_named_outcomes(program, tw_state_above(first), note_outcome, &is_named);
    return is_named ? "may give the State above it a named outcome" : NULL;
}

static void add_contract(contract_reader *reader, const tw_yaml *key, const contract_terms *terms,
                         tw_node_id node) {
    tw_arena *arena = reader->arena;
    tw_allowed_answer *answers = TW_NEW_ARRAY(arena, tw_allowed_answer, TW_ERROR);
    tw_contract contract = {
        .name = tw_arena_format(arena, "contract of %s (#%u)", key->text, node),
        .rule = {node, answers, 0},
        .finishes = terms->finishes,
        .why_irreplaceable = why_irreplaceable(reader->program, node),
    };
    for (tw_status status = TW_RUNNING; status <= TW_SKIPPED; status++)
        if (terms->allows[status])
            answers[contract.rule.answer_count++] =
                (tw_allowed_answer){status, terms->effects[status], NULL};
    contract.terms = tw_arena_format(arena, "it raises no error, %sand gives only %s",
                                     terms->finishes ? "finishes, " : "",
                                     tw_describe_answers(arena, reader->program, &contract.rule));
    contract.formula = tw_make_formula(reader->specification, reader->names, contract.name,
                                       formula_of(reader, terms, node));
    (void)TW_PUSH(arena, reader->contracts.list, contract);
}

/* A subtree wins over a leaf of its name, which it may well contain, and over a State. */
static tw_node_set subtrees_named(contract_reader *reader, const tw_yaml *key) {
    TW_VECTOR(tw_node_id) found = {0};
    for (tw_node_id node = 0; node < tw_node_count(reader->program); node++) {
        const tw_node_info *info = tw_node_at(reader->program, node);
        bool is_named = strcmp(info->name, key->text) == 0 ||
                        (info->kind == TW_SUBTREE && strcmp(info->type_name, key->text) == 0);
        if (is_named && !tw_is_leaf_kind(info->kind) &&
            !tw_node_is_part(reader->program, node, TW_PART_STATE))
            (void)TW_PUSH(reader->arena, found, node);
    }
    return found.count ? (tw_node_set){found.items, found.count}
                       : tw_nodes_named(reader->names, reader->findings, key->text, key->place);
}

static void read_contract(contract_reader *reader, const tw_yaml *key) {
    tw_findings *findings = reader->findings;
    contract_terms terms = read_terms(reader, key->next);
    tw_node_set nodes = subtrees_named(reader, key);
    for (uint32_t i = 0; i < nodes.count; i++) {
        tw_node_id node = nodes.items[i];
        if (tw_node_is_part(reader->program, node, TW_PART_STATE) ||
            tw_is_transition(reader->program, node)) {
            tw_find(findings, true, key->place, "'%s' is a part of a machine, and no subtree",
                    key->text);
            tw_suggest(findings,
                       "give the contract to the machine, or to the node that a State holds");
        } else if (tw_is_leaf_kind(tw_node_at(reader->program, node)->kind)) {
            tw_find(findings, true, key->place, "'%s' is a leaf, and no subtree", key->text);
            tw_suggest(findings, "say what it does in 'mocks' and 'fairness'");
        } else if (node == 0) {
            tw_find(findings, true, key->place, "'%s' is the whole tree", key->text);
            tw_suggest(findings, "say what it does in 'properties'");
        } else if (reader->keys[node]) {
            tw_find(findings, true, key->place, "the node has a contract already, as '%s'",
                    reader->keys[node]->text);
        } else if (!tw_has_errors(findings)) {
            reader->keys[node] = key;
            add_contract(reader, key, &terms, node);
        }
    }
}

/* `hiders` has, by node, the key of a contract above it. */
static void refuse_hidden_nodes(tw_findings *findings, const tw_formula *formula,
                                const tw_yaml *const *hiders) {
    for (uint32_t i = 0; formula->kind != TW_FACT_HOLDS && i < formula->facts.count; i++) {
        const tw_yaml *key = hiders[tw_subject_of(formula->facts.items[i])];
        if (!key)
            continue;
        tw_find(findings, true, formula->place, "'%s' is inside '%s', which its contract replaces",
                formula->name, key->text);
        tw_suggest(findings, "speak of '%s' itself, or leave out the contract", key->text);
    }
    for (uint32_t i = 0; i < formula->operand_count; i++)
        refuse_hidden_nodes(findings, formula->operands[i], hiders);
}

static void check_formulas(const contract_reader *reader) {
    const tw_specification *specification = reader->specification;
    uint32_t count = tw_node_count(reader->program);
    const tw_yaml **hiders = TW_NEW_ARRAY(reader->arena, const tw_yaml *, count);
    for (uint32_t i = 0; i < reader->contracts.list.count; i++)
        if (reader->contracts.list.items[i].why_irreplaceable)
            reader->keys[reader->contracts.list.items[i].rule.node] = NULL;
    for (tw_node_id node = 1; node < count; node++) {
        tw_node_id parent = tw_node_at(reader->program, node)->parent;
        hiders[node] = hiders[parent] ? hiders[parent] : reader->keys[parent];
    }
    for (uint32_t i = 0; i < specification->properties.count; i++)
        if (specification->properties.items[i].formula)
            refuse_hidden_nodes(reader->findings, specification->properties.items[i].formula,
                                hiders);
    for (uint32_t i = 0; i < specification->assumed.count; i++)
        refuse_hidden_nodes(reader->findings, specification->assumed.items[i], hiders);
}

tw_contracts tw_read_contracts(tw_specification *specification, const tw_program *program,
                               const tw_node_names *names) {
    tw_findings *findings = specification->findings;
    contract_reader reader = {
        .specification = specification,
        .findings = findings,
        .arena = findings->arena,
        .program = program,
        .names = names,
        .keys = TW_NEW_ARRAY(findings->arena, const tw_yaml *, tw_node_count(program)),
    };
    for (const tw_yaml *key =
             tw_yaml_first_in(findings, specification->contracts, TW_YAML_MAPPING, "'contracts'");
         key; key = tw_yaml_next_key(key))
        read_contract(&reader, key);
    check_formulas(&reader);
    return reader.contracts;
}
