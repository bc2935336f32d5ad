#include "testing/coverage.h"

#include "compile/registry.h"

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

tw_share_covered tw_nodes_covered(const tw_coverage *coverage) {
    tw_share_covered share = {.total = coverage->node_count};
    for (tw_node_id node = 0; node < coverage->node_count; node++)
        share.covered += coverage->nodes[node].seen[TW_FACT_STARTED];
    return share;
}

tw_share_covered tw_outcomes_covered(const tw_coverage *coverage) {
    tw_share_covered share = {0};
    for (tw_node_id node = 0; node < coverage->node_count; node++) {
        const tw_covered_node *covered = &coverage->nodes[node];
        if (!covered->has_outcomes)
            continue;
        share.total += 2;
        share.covered += covered->seen[TW_FACT_SUCCEEDED];
        share.covered += covered->seen[TW_FACT_FAILED];
    }
    return share;
}
