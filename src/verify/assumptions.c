#include "verify/assumptions.h"

#include <math.h>
#include <string.h>

#include <tickwood/evolve.h>
#include <tickwood/executor.h>

#include "scenario/effects.h"
#include "scenario/entries.h"
#include "scenario/forms.h"
#include "scenario/mocks.h"
#include "verify/supervision.h"
#include "verify/wording.h"

typedef struct binder {
    tw_findings *findings;
    tw_arena *arena;
    const tw_program *program;
    tw_instance *trial;
    const tw_node_names *names;
    /* By entry and by node, each NULL until something is said of it. */
    const tw_value **first_values;
    tw_domain **domains;
    bool *is_mocked;
    TW_VECTOR(tw_stand_in_rule) rules;
    TW_VECTOR(tw_fairness) fairness;
    tw_sentences words;
} binder;

#define SAY(b, ...) \
    (void)TW_PUSH((b)->arena, (b)->words.list, tw_arena_format((b)->arena, __VA_ARGS__))

tw_entry tw_entry_named(tw_findings *findings, const tw_program *program, const tw_yaml *key) {
    tw_entry entry = tw_find_entry(program, key->text);
    if (entry != TW_NO_ENTRY && tw_entry_at(program, entry)->used)
        return entry;
    tw_refuse_entry(findings, program, key);
    return TW_NO_ENTRY;
}

static tw_value value_of(binder *b, tw_entry entry, const tw_yaml *written) {
    tw_value value = tw_yaml_value_for_entry(b->findings, b->program, entry, written);
    tw_try_write(b->findings, b->trial, entry, value, written);
    return value;
}

/* What only warns in a run would let a proof rest on a slip of the hand. */
static void make_errors(tw_findings *findings, uint32_t first) {
    for (uint32_t i = first; i < findings->list.count; i++) {
        tw_finding *finding = &findings->list.items[i];
        findings->error_count += !finding->is_error;
        findings->warning_count -= !finding->is_error;
        finding->is_error = true;
    }
}

static tw_stand_in_rule rule_of(binder *b, tw_effect_binder *effects, const tw_mock *mock,
                                tw_node_id leaf) {
    const tw_effects *bound = tw_bind_effects(effects, mock, leaf);
    tw_allowed_answer *answers = TW_NEW_ARRAY(b->arena, tw_allowed_answer, mock->result_count);
    bool has_plain[TW_ERROR + 1] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < mock->result_count; i++) {
        uint32_t size = bound ? bound[i].count : 0;
        const tw_yaml *outcome = mock->details ? mock->details[i].outcome : NULL;
        bool is_plain = !size && !outcome;
        if (is_plain && has_plain[mock->results[i]])
            continue;
        has_plain[mock->results[i]] |= is_plain;
        tw_write_of *writes = TW_NEW_ARRAY(b->arena, tw_write_of, size);
        for (uint32_t j = 0; j < size; j++)
            writes[j] = (tw_write_of){bound[i].items[j].entry, bound[i].items[j].value};
        answers[count++] = (tw_allowed_answer){
            (tw_status)mock->results[i], {writes, size}, outcome ? outcome->text : NULL};
    }
    return (tw_stand_in_rule){leaf, answers, count};
}

/* The first mock that is bound to a leaf keeps it. */
static void bind_mocks(binder *b, const tw_scenario *scenario) {
    uint32_t first_finding = b->findings->list.count;
    const tw_mock **matched = tw_match_mocks(scenario, b->findings, b->program);
    tw_effect_binder effects = {.findings = b->findings, .program = b->program, .trial = b->trial};
    bool *is_said = TW_NEW_ARRAY(b->arena, bool, scenario->mocks.count);
    for (tw_node_id node = 0; node < tw_node_count(b->program); node++) {
        const tw_mock *mock = matched[node];
        if (!mock)
            continue;
        tw_stand_in_rule rule = rule_of(b, &effects, mock, node);
        if (b->is_mocked[node])
            continue;
        b->is_mocked[node] = true;
        (void)TW_PUSH(b->arena, b->rules, rule);
        if (!is_said[mock - scenario->mocks.items])
            SAY(b, "%s gives only %s, at any call", mock->name->text,
                tw_describe_answers(b->arena, b->program, &rule));
        is_said[mock - scenario->mocks.items] = true;
    }
    tw_warn_of_stray_effects(&effects);
    make_errors(b->findings, first_finding);
}

static void start_with(binder *b, tw_entry entry, tw_value value) {
    b->first_values[entry] = tw_arena_copy(b->arena, &value, 1, sizeof value);
}

static tw_domain *new_domain(binder *b, tw_entry entry) {
    tw_domain domain = {.entry = entry,
                        .low = -INFINITY,
                        .high = INFINITY,
                        .is_whole = tw_entry_at(b->program, entry)->type == TW_INT};
    return b->domains[entry] = tw_arena_copy(b->arena, &domain, 1, sizeof domain);
}

typedef TW_VECTOR(tw_value) value_list;

static void add_new_value(binder *b, tw_map *seen, tw_entry entry, value_list *values,
                          tw_value value) {
    void **known = tw_map_place(seen, b->arena, entry, tw_value_words(b->arena, value));
    if (!*known)
        (void)TW_PUSH(b->arena, *values, value);
    *known = values;
}

/* What events set is an input, which can at the least have every value that the scenario gives. */
static void make_input(binder *b, tw_entry entry, value_list values) {
    static const tw_value both[] = {{.type = TW_BOOL}, {.as.integer = 1, .type = TW_BOOL}};
    uint32_t numbers = 0;
    uint32_t booleans = 0;
    for (uint32_t i = 0; i < values.count; i++) {
        tw_value value = values.items[i];
        booleans += value.type == TW_BOOL;
        numbers += value.type == TW_INT || (value.type == TW_REAL && isfinite(value.as.real));
    }
    tw_domain *domain = new_domain(b, entry);
    if (numbers < values.count) {
        domain->values = booleans == values.count ? both : values.items;
        domain->value_count = booleans == values.count ? TW_COUNT(both) : values.count;
    }
}

static void bind_scenario_entries(binder *b, const tw_scenario *scenario) {
    uint32_t entry_count = tw_entry_count(b->program);
    value_list *changing = TW_NEW_ARRAY(b->arena, value_list, entry_count);
    tw_map seen = {0};
    for (uint32_t i = 0; i < scenario->changes.count; i++) {
        const tw_change *change = &scenario->changes.items[i];
        tw_entry entry = change->key ? tw_find_entry(b->program, change->key->text) : TW_NO_ENTRY;
        if (entry == TW_NO_ENTRY)
            continue;
        if (!tw_entry_at(b->program, entry)->used) {
            tw_nearest nearest = tw_nearest_to(change->key->text);
            tw_find(b->findings, false, change->key->place, "the tree never names '%s'",
                    change->key->text);
            if (tw_wants_suggestion(b->findings))
                tw_consider_entries(&nearest, b->program);
            tw_suggest_nearest(b->findings, &nearest);
            continue;
        }
        tw_value value = value_of(b, entry, change->key->next);
        if (!change->tick) {
            start_with(b, entry, value);
            continue;
        }
        if (b->first_values[entry])
            add_new_value(b, &seen, entry, &changing[entry], *b->first_values[entry]);
        add_new_value(b, &seen, entry, &changing[entry], value);
    }
    for (tw_entry entry = 0; entry < entry_count; entry++)
        if (changing[entry].count)
            make_input(b, entry, changing[entry]);
}

static void warn_of_unplayed(binder *b, const tw_scenario *scenario) {
    const tw_yaml *root = scenario->root;
    for (const tw_yaml *key = root && root->kind == TW_YAML_MAPPING ? root->first : NULL; key;
         key = tw_yaml_next_key(key)) {
        bool are_events = strcmp(key->text, "events") == 0;
        if (are_events || strcmp(key->text, "faults") == 0)
            tw_find(b->findings, false, key->place, "the scenario's %s are not played", key->text);
        if (are_events)
            tw_suggest(b->findings,
                       "the entries that they set count as inputs; halts are left out");
    }
}

static void bind_blackboard(binder *b, const tw_scenario *world) {
    for (uint32_t i = 0; i < world->changes.count; i++) {
        const tw_yaml *key = world->changes.items[i].key;
        tw_entry entry = tw_entry_named(b->findings, b->program, key);
        if (entry != TW_NO_ENTRY)
            start_with(b, entry, value_of(b, entry, key->next));
    }
}

static void feed(binder *b, const char *key, bool *is_fed) {
    tw_entry entry = tw_find_entry(b->program, key);
    if (entry == TW_NO_ENTRY)
        return;
    is_fed[entry] = true;
    b->first_values[entry] = NULL;
}

static const bool *bind_feeds(binder *b, const tw_specification *specification) {
    const tw_tree_parameters *parameters = specification->parameters;
    const tw_evolve_world *world = specification->sensing;
    bool *is_fed = TW_NEW_ARRAY(b->arena, bool, tw_entry_count(b->program));
    for (uint32_t i = 0; parameters && i < parameters->topics.count; i++)
        feed(b, parameters->topics.items[i].key->text, is_fed);
    for (size_t i = 0; world && world->sense && i < world->entry_count; i++)
        feed(b, world->entries[i], is_fed);
    return is_fed;
}

static void read_bound(binder *b, const tw_yaml *node, const char *subject, double *bound) {
    tw_value value = node ? tw_yaml_spelled(node) : tw_real(*bound);
    if (value.type == TW_INT || (value.type == TW_REAL && !isnan(value.as.real)))
        *bound = value.type == TW_INT ? (double)value.as.integer : value.as.real;
    else
        tw_yaml_refuse_scalar(b->findings, node, subject, "a number");
}

static void read_interval(binder *b, tw_domain *domain, const tw_yaml *given) {
    enum { MIN, MAX, WHOLE, KEYS };
    const tw_yaml_form form = {"a range", (const char *const[]){"min", "max", "whole", NULL}};
    const tw_yaml *values[KEYS] = {0};
    tw_yaml_read_form(b->findings, given, &form, values);
    read_bound(b, values[MIN], "'min'", &domain->low);
    read_bound(b, values[MAX], "'max'", &domain->high);
    domain->is_whole |= tw_yaml_flag(b->findings, values[WHOLE], "'whole'");
    if (domain->is_whole) {
        domain->low = ceil(domain->low);
        domain->high = floor(domain->high);
    }
    tw_type type = tw_entry_at(b->program, domain->entry)->type;
    if (domain->low > domain->high || domain->low == INFINITY || domain->high == -INFINITY)
        tw_find(b->findings, true, given->place, "the range holds no %snumber",
                domain->is_whole ? "whole " : "");
    else if (type == TW_BOOL || type > TW_TEXT)
        tw_find(b->findings, true, given->place, "the entry holds no number, so list its values");
}

static void read_range(binder *b, const tw_yaml *key) {
    tw_entry entry = tw_entry_named(b->findings, b->program, key);
    const tw_yaml *given = key->next;
    if (entry == TW_NO_ENTRY)
        return;
    tw_domain *domain = new_domain(b, entry);
    if (given->kind == TW_YAML_MAPPING) {
        read_interval(b, domain, given);
    } else if (given->kind != TW_YAML_LIST) {
        tw_yaml_refuse(b->findings, given, "a range", "a list of values, or have 'min' and 'max'");
    } else if (!given->size) {
        tw_find(b->findings, true, given->place, "a range needs at least one value");
    } else {
        tw_value *values = TW_NEW_ARRAY(b->arena, tw_value, given->size);
        for (const tw_yaml *item = given->first; item; item = item->next)
            values[domain->value_count++] = value_of(b, entry, item);
        domain->values = values;
    }
}

static void list_entries(binder *b, tw_surroundings *surroundings) {
    uint32_t count = tw_entry_count(b->program);
    tw_write_of *writes = TW_NEW_ARRAY(b->arena, tw_write_of, count);
    tw_domain *ranges = TW_NEW_ARRAY(b->arena, tw_domain, count);
    surroundings->blackboard.items = writes;
    surroundings->ranges = ranges;
    for (tw_entry entry = 0; entry < count; entry++) {
        const char *name = tw_entry_at(b->program, entry)->name;
        const tw_value *first = b->first_values[entry];
        if (first)
            writes[surroundings->blackboard.count++] = (tw_write_of){entry, *first};
        if (b->domains[entry]) {
            ranges[surroundings->range_count++] = *b->domains[entry];
            SAY(b, "%s is %s", name, tw_describe_domain(b->arena, b->domains[entry]));
        } else if (first) {
            SAY(b, "%s starts as %s, and only nodes change it", name,
                tw_value_words(b->arena, *first));
        }
    }
}

#define BIT(kind) (1U << TW_FACT_##kind)
#define ENDS (BIT(SUCCEEDED) | BIT(FAILED) | BIT(SKIPPED) | BIT(HALTED))

enum { FINISHES, SUCCEEDS, FAILS, FAIRNESS_KINDS };
static const tw_yaml_form fairness_form = {
    "'fairness'", (const char *const[]){"finishes", "succeeds", "fails", NULL}};
static const struct {
    unsigned trigger;
    unsigned response;
    const char *words;
} fairness_kinds[FAIRNESS_KINDS] = {[FINISHES] = {BIT(RUNNING), ENDS, "does not run for ever"},
                                    [SUCCEEDS] = {BIT(STARTED) | BIT(RUNNING), BIT(SUCCEEDED),
                                                  "succeeds in the end, if it is tried for ever"},
                                    [FAILS] = {BIT(STARTED) | BIT(RUNNING), BIT(FAILED),
                                               "fails in the end, if it is tried for ever"}};

static tw_facts facts_of(tw_arena *arena, unsigned kinds, tw_node_id node) {
    tw_fact *facts = TW_NEW_ARRAY(arena, tw_fact, TW_FACT_KINDS);
    uint32_t count = 0;
    for (tw_fact_kind kind = 0; kind < TW_FACT_KINDS; kind++)
        if (kinds >> kind & 1)
            facts[count++] = tw_fact_of(kind, node);
    return (tw_facts){facts, count};
}

static tw_fairness fairness_of(tw_arena *arena, size_t kind, tw_node_id node) {
    return (tw_fairness){facts_of(arena, fairness_kinds[kind].trigger, node),
                         facts_of(arena, fairness_kinds[kind].response, node)};
}

tw_fairness tw_finishing(tw_arena *arena, tw_node_id node) {
    return fairness_of(arena, FINISHES, node);
}

static void read_fairness(binder *b, size_t kind, const tw_yaml *given) {
    for (const tw_yaml *name = tw_first_listed(given); name; name = tw_next_listed(given, name)) {
        if (!tw_expect_text(b->findings, name, "a node's name"))
            continue;
        tw_node_set nodes = tw_nodes_named(b->names, b->findings, name->text, name->place);
        for (uint32_t i = 0; i < nodes.count; i++)
            (void)TW_PUSH(b->arena, b->fairness, fairness_of(b->arena, kind, nodes.items[i]));
        SAY(b, "%s %s", name->text, fairness_kinds[kind].words);
    }
}

static tw_premises bind_premises(binder *b, const tw_specification *specification) {
    const tw_yaml *values[FAIRNESS_KINDS] = {0};
    if (specification->fairness)
        tw_yaml_read_form(b->findings, specification->fairness, &fairness_form, values);
    for (size_t kind = 0; kind < FAIRNESS_KINDS; kind++)
        read_fairness(b, kind, values[kind]);
    for (uint32_t i = 0; i < specification->assumed.count; i++)
        tw_bind_formula(specification->assumed.items[i], b->names, b->findings);
    for (uint32_t i = 0; i < specification->properties.count; i++)
        if (specification->properties.items[i].formula)
            tw_bind_formula(specification->properties.items[i].formula, b->names, b->findings);
    return (tw_premises){b->fairness.items, b->fairness.count,
                         (const tw_formula *const *)specification->assumed.items,
                         specification->assumed.count};
}

tw_assumptions tw_bind_assumptions(tw_specification *specification, const tw_scenario *scenario,
                                   tw_writes settings, tw_instance *trial,
                                   const tw_node_names *names) {
    tw_arena *arena = specification->findings->arena;
    const tw_program *program = trial->program;
    binder b = {.findings = specification->findings,
                .arena = arena,
                .program = program,
                .trial = trial,
                .names = names,
                .first_values = TW_NEW_ARRAY(arena, const tw_value *, tw_entry_count(program)),
                .domains = TW_NEW_ARRAY(arena, tw_domain *, tw_entry_count(program)),
                .is_mocked = TW_NEW_ARRAY(arena, bool, tw_node_count(program))};
    tw_assumptions made = {
        .surroundings = {.period = specification->world.period, .once = specification->once}};
    if (!made.surroundings.period)
        made.surroundings.period = scenario ? scenario->period : TW_DEFAULT_PERIOD;
    bind_mocks(&b, &specification->world);
    if (scenario) {
        bind_mocks(&b, scenario);
        bind_scenario_entries(&b, scenario);
        warn_of_unplayed(&b, scenario);
    }
    bind_blackboard(&b, &specification->world);
    for (uint32_t i = 0; i < settings.count; i++)
        start_with(&b, settings.items[i].entry, settings.items[i].value);
    made.surroundings.is_fed = bind_feeds(&b, specification);
    for (const tw_yaml *key =
             tw_yaml_first_in(b.findings, specification->ranges, TW_YAML_MAPPING, "'ranges'");
         key; key = tw_yaml_next_key(key))
        read_range(&b, key);
    list_entries(&b, &made.surroundings);
    made.surroundings.stand_ins = b.rules.items;
    made.surroundings.stand_in_count = b.rules.count;
    made.premises = bind_premises(&b, specification);
    made.words = b.words;
    tw_bind_supervision(specification, scenario, names, &made);
    return made;
}
