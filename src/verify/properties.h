/* What a user asks of a tree and assumes of its world, before the tree is loaded. docs/verifying.md
 * describes the file. */
#ifndef TW_VERIFY_PROPERTIES_H
#define TW_VERIFY_PROPERTIES_H

#include "scenario/scenario.h"
#include "scenario/values.h"
#include "verify/prove.h"

typedef struct tw_property {
    const char *name;
    tw_property_kind kind;
    tw_formula *formula; /* NULL for the kinds that have none */
    /* For one about gates, whose formula is made once the tree is there: the names that it is of,
     * or else the word `gates`. */
    const tw_yaml *gated;
    const tw_yaml *all_gates;
    const char *statement; /* NULL, or what such a formula says */
} tw_property;

/* Start one as {.findings = ...}, whose arena must have an escape and holds all of this. */
typedef struct tw_specification {
    tw_findings *findings;
    TW_VECTOR(tw_property) properties;
    TW_VECTOR(tw_formula *) assumed;
    tw_probe_list probes;
    bool once;
    tw_operator_rule operator_rule; /* only its first level */
    tw_scenario world; /* the file's mocks, blackboard and period, which is 0 if it has none */
    /* These mean nothing until the tree is there. Each may be NULL. */
    const tw_tree_parameters *parameters;
    const struct tw_evolve_world *sensing; /* a plugin's, which writes entries before each tick */
    const tw_yaml *ranges;
    const tw_yaml *fairness;
    const tw_yaml *contracts;
    const tw_yaml *operator_terms;
    uint32_t document_count;
} tw_specification;

/* A formula that is in no file. Messages call it by `origin`, such as "--ltl". */
void tw_add_formula(tw_specification *specification, tw_property_kind kind, const char *origin,
                    const char *text);

/* An LTL formula that the verifier itself has written, and bound. */
tw_formula *tw_make_formula(tw_specification *specification, const tw_node_names *names,
                            const char *origin, const char *text);

void tw_read_properties(tw_specification *specification, const char *path);

/* The lack of errors, of deadlock and of livelock. */
void tw_add_basic_properties(tw_specification *specification);

/* The first item of a list, or the node itself where it stands for a list of one. Then the next. */
static inline const tw_yaml *tw_first_listed(const tw_yaml *node) {
    if (!node || tw_yaml_is_null(node))
        return NULL;
    return node->kind == TW_YAML_LIST ? node->first : node;
}

static inline const tw_yaml *tw_next_listed(const tw_yaml *node, const tw_yaml *item) {
    return item == node ? NULL : item->next;
}

/* False after a finding. */
bool tw_expect_text(tw_findings *findings, const tw_yaml *node, const char *subject);

#endif
