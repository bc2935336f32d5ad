#include "testing/coverage.h"

#include "compile/registry.h"
#include "logic/parts.h"

/* Most built-in actions, such as AlwaysSuccess and Script, have only one way to end. */
static bool has_outcomes(const tw_node_info *info) {
    bool is_pure = info->type && info->type->behavior->flags & TW_PURE;
    return tw_is_leaf_kind(info->kind) && (info->kind == TW_CONDITION || !is_pure);
}

static void list_nodes(tw_coverage *coverage, tw_arena *arena, const tw_program *program) {
    tw_covered_node *nodes = TW_NEW_ARRAY(arena, tw_covered_node, tw_node_count(program));
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        const tw_node_info *info = tw_node_at(program, node);
        bool same_file = node && info->file == tw_node_at(program, node - 1)->file;
        nodes[node] = (tw_covered_node){
            .name = tw_arena_string(arena, info->name),
            .file = same_file ? nodes[node - 1].file : tw_arena_string(arena, info->file),
            .line = info->line,
            .column = info->column,
            .parent = info->parent,
            .is_transition = tw_is_transition(program, node),
        };
    }
    *coverage = (tw_coverage){nodes, tw_node_count(program)};
}

void tw_cover(tw_coverage *coverage, tw_arena *arena, const tw_program *program,
              const uint8_t *seen) {
    if (!coverage->nodes)
        list_nodes(coverage, arena, program);
    for (tw_node_id node = 0; node < coverage->node_count; node++) {
        tw_covered_node *covered = &coverage->nodes[node];
        covered->has_outcomes |= has_outcomes(tw_node_at(program, node));
        for (tw_fact_kind kind = TW_FACT_STARTED; kind < TW_FACT_HOLDS; kind++)
            covered->seen[kind] |= seen[tw_fact_of(kind, node)] != 0;
    }
}

bool tw_is_to_be_covered(const tw_covered_node *node, tw_fact_kind kind) {
    if (node->is_transition)
        return kind == TW_FACT_SUCCEEDED;
    return kind == TW_FACT_STARTED ||
           (node->has_outcomes && (kind == TW_FACT_SUCCEEDED || kind == TW_FACT_FAILED));
}

static tw_share_covered share_of(const tw_coverage *coverage, bool of_transitions,
                                 tw_fact_kind first, tw_fact_kind last) {
    tw_share_covered share = {0};
    for (tw_node_id id = 0; id < coverage->node_count; id++) {
        const tw_covered_node *node = &coverage->nodes[id];
        for (tw_fact_kind kind = first; kind <= last; kind++) {
            bool counts = node->is_transition == of_transitions && tw_is_to_be_covered(node, kind);
            share.total += counts;
            share.covered += counts && node->seen[kind];
        }
    }
    return share;
}

tw_share_covered tw_nodes_covered(const tw_coverage *coverage) {
    return share_of(coverage, false, TW_FACT_STARTED, TW_FACT_STARTED);
}

tw_share_covered tw_outcomes_covered(const tw_coverage *coverage) {
    return share_of(coverage, false, TW_FACT_SUCCEEDED, TW_FACT_FAILED);
}

tw_share_covered tw_transitions_covered(const tw_coverage *coverage) {
    return share_of(coverage, true, TW_FACT_SUCCEEDED, TW_FACT_SUCCEEDED);
}
