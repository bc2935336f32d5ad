#include "verify/properties.h"

#include <string.h>

#include "scenario/forms.h"
#include "scenario/orders.h"
#include "scenario/values.h"

enum {
    PROPERTIES,
    MOCKS,
    BLACKBOARD,
    PERIOD,
    ONCE,
    RANGES,
    FAIRNESS,
    ASSUME,
    CONTRACTS,
    AUTONOMY,
    OPERATOR,
    KEYS
};
static const tw_yaml_form file_form = {
    "a properties file",
    (const char *const[]){"properties", "mocks", "blackboard", "period_ms", "once", "ranges",
                          "fairness", "assume", "contracts", "autonomy", "operator", NULL}};

enum { LTL, CTL, CHECK, GATED, PROPERTY_KEYS };
static const tw_yaml_form property_form = {
    "a property", (const char *const[]){"ltl", "ctl", "check", "gated", NULL}};

static const struct {
    const char *check;
    tw_property property;
} basics[] = {{"errors", {"no run-time error", .kind = TW_PROPERTY_NO_ERROR}},
              {"progress", {"no deadlock or livelock", .kind = TW_PROPERTY_PROGRESS}}};

bool tw_expect_text(tw_findings *findings, const tw_yaml *node, const char *subject) {
    bool is_text =
        tw_yaml_is_scalar(node) && !tw_yaml_is_null(node) && strlen(node->text) == node->size;
    if (!is_text)
        tw_yaml_refuse(findings, node, subject, "a text");
    if (node->kind == TW_YAML_MAPPING)
        tw_suggest(findings, "if it starts with a brace, put it in quotes");
    return is_text;
}

static void add_property(tw_specification *specification, tw_property property) {
    (void)TW_PUSH(specification->findings->arena, specification->properties, property);
}

static tw_formula *parse(tw_specification *specification, tw_property_kind kind, const char *text,
                         tw_place place) {
    return tw_parse_formula(specification->findings, text, place,
                            kind == TW_PROPERTY_CTL ? TW_LOGIC_CTL : TW_LOGIC_LTL,
                            &specification->probes);
}

static tw_document *new_document(tw_specification *specification, const char *name) {
    tw_document *document = TW_NEW(specification->findings->arena, tw_document);
    *document = (tw_document){.name = name, .order = ++specification->document_count};
    return document;
}

static tw_formula *parse_text(tw_specification *specification, tw_property_kind kind,
                              const char *origin, const char *text) {
    tw_document *document = new_document(specification, origin);
    document->text = text;
    document->size = strlen(text);
    return parse(specification, kind, text, tw_start_of(document));
}

void tw_add_formula(tw_specification *specification, tw_property_kind kind, const char *origin,
                    const char *text) {
    add_property(
        specification,
        (tw_property){text, kind, .formula = parse_text(specification, kind, origin, text)});
}

tw_formula *tw_make_formula(tw_specification *specification, const tw_node_names *names,
                            const char *origin, const char *text) {
    tw_formula *formula = parse_text(specification, TW_PROPERTY_LTL, origin, text);
    if (formula)
        tw_bind_formula(formula, names, specification->findings);
    return formula;
}

void tw_add_basic_properties(tw_specification *specification) {
    for (size_t i = 0; i < TW_COUNT(basics); i++)
        add_property(specification, basics[i].property);
}

/* NULL after a finding. */
static tw_formula *read_formula(tw_specification *specification, tw_property_kind kind,
                                const tw_yaml *node) {
    if (!tw_expect_text(specification->findings, node, "a formula"))
        return NULL;
    tw_place place = node->place;
    if (strchr("'\"", place.document->text[place.offset]))
        place = tw_advance(place, place.offset + 1);
    return parse(specification, kind, node->text, place);
}

static void read_check(tw_specification *specification, const char *name, const tw_yaml *check) {
    for (size_t i = 0; tw_yaml_is_scalar(check) && i < TW_COUNT(basics); i++) {
        if (strcmp(check->text, basics[i].check) == 0) {
            add_property(specification, (tw_property){name, .kind = basics[i].property.kind});
            return;
        }
    }
    if (tw_yaml_is_scalar(check) && !strcmp(check->text, "gates"))
        add_property(specification, (tw_property){name, TW_PROPERTY_LTL, .all_gates = check});
    else
        tw_yaml_refuse(specification->findings, check, "'check'", "errors, progress or gates");
}

static void read_property(tw_specification *specification, const tw_yaml *name) {
    tw_findings *findings = specification->findings;
    const tw_yaml *given = name->next;
    const tw_yaml *values[PROPERTY_KEYS] = {0};
    if (given->kind != TW_YAML_MAPPING) {
        values[LTL] = given;
    } else if (!tw_yaml_read_form(findings, given, &property_form, values)) {
        if (given->first && tw_yaml_is_null(given->first->next))
            tw_suggest(findings, "if this is a formula, put it in quotes");
        return;
    }
    tw_property_kind kind = values[CTL] ? TW_PROPERTY_CTL : TW_PROPERTY_LTL;
    if (!!values[LTL] + !!values[CTL] + !!values[CHECK] + !!values[GATED] != 1)
        tw_find(findings, true, given->place,
                "a property needs one of 'ltl', 'ctl', 'check' and 'gated'");
    else if (values[GATED])
        add_property(specification, (tw_property){name->text, kind, .gated = values[GATED]});
    else if (values[CHECK])
        read_check(specification, name->text, values[CHECK]);
    else
        add_property(specification, (tw_property){name->text, kind,
                                                  .formula = read_formula(
                                                      specification, kind,
                                                      values[CTL] ? values[CTL] : values[LTL])});
}

void tw_read_properties(tw_specification *specification, const char *path) {
    tw_findings *findings = specification->findings;
    tw_document *document = new_document(specification, path);
    const tw_yaml *root = tw_read_yaml(findings, document);
    /* With no property, the basic ones are checked, and a file that lost its text would pass. */
    if (root ? tw_yaml_is_null(root) : !tw_has_errors(findings))
        tw_find(findings, true, (tw_place){.document = document}, "the file is empty");
    const tw_yaml *values[KEYS] = {0};
    if (root)
        tw_yaml_read_form(findings, root, &file_form, values);
    tw_read_period(&specification->world, findings, values[PERIOD]);
    tw_read_blackboard(&specification->world, findings, values[BLACKBOARD]);
    tw_read_mocks(&specification->world, findings, values[MOCKS]);
    specification->once |= tw_yaml_flag(findings, values[ONCE], "'once'");
    specification->ranges = values[RANGES];
    specification->fairness = values[FAIRNESS];
    specification->contracts = values[CONTRACTS];
    specification->operator_terms = values[OPERATOR];
    specification->operator_rule.has_level =
        values[AUTONOMY] &&
        tw_read_autonomy(findings, values[AUTONOMY], &specification->operator_rule.level);
    if (values[PROPERTIES] && tw_yaml_is_null(values[PROPERTIES]))
        tw_find(findings, true, values[PROPERTIES]->place, "'properties' has none");
    for (const tw_yaml *name =
             tw_yaml_first_in(findings, values[PROPERTIES], TW_YAML_MAPPING, "'properties'");
         name; name = tw_yaml_next_key(name))
        read_property(specification, name);
    for (const tw_yaml *item = tw_first_listed(values[ASSUME]); item;
         item = tw_next_listed(values[ASSUME], item))
        (void)TW_PUSH(findings->arena, specification->assumed,
                      read_formula(specification, TW_PROPERTY_LTL, item));
}
