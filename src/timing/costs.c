#include "timing/costs.h"

#include <string.h>

#include "logic/duration.h"
#include "logic/names.h"
#include "logic/parts.h"
#include "scenario/forms.h"

static const char *const cost_keys[] = {"tick", "halt", "stop", "latency", NULL};
static const tw_node_cost no_cost = {{TW_NO_TIME, TW_NO_TIME, TW_NO_TIME, TW_NO_TIME}};

typedef struct reader {
    tw_findings *findings;
    const tw_program *program;
    const tw_node_names *names;
    tw_map keys;
    tw_node_cost *placed; /* by node, from the keys that are no leaf's name or type */
    tw_node_cost for_leaves;
    int64_t overhead;
} reader;

/* The spaces of `keys`: a tw_node_cost for a name or a type, and those that leaves have. */
enum { COSTS, LEAF_WORDS };

static int64_t read_time(tw_findings *findings, const tw_yaml *node, const char *key) {
    int64_t time = TW_NO_TIME;
    if (!node)
        return time;
    const char *end = tw_yaml_is_scalar(node) ? tw_read_duration(node->text, &time) : NULL;
    if (end && end == node->text + node->size)
        return time;
    tw_yaml_refuse(findings, node, tw_arena_format(findings->arena, "'%s'", key),
                   "a time with its unit, such as 0ms, 80us or 1.5s");
    return 0;
}

static tw_node_cost read_cost(tw_findings *findings, const tw_yaml *node) {
    static const tw_yaml_form form = {"a budget", cost_keys};
    const tw_yaml *values[TW_COST_KINDS] = {0};
    tw_node_cost cost = no_cost;
    if (node && tw_yaml_read_form(findings, node, &form, values))
        for (size_t kind = 0; kind < TW_COST_KINDS; kind++)
            cost.of[kind] = read_time(findings, values[kind], cost_keys[kind]);
    return cost;
}

static void fill_gaps(tw_node_cost *cost, const tw_node_cost *from) {
    for (size_t kind = 0; from && kind < TW_COST_KINDS; kind++)
        cost->of[kind] = cost->of[kind] == TW_NO_TIME ? from->of[kind] : cost->of[kind];
}

static void read_nodes(reader *r, const tw_yaml *nodes) {
    tw_arena *arena = r->findings->arena;
    for (const tw_yaml *key = tw_yaml_first_in(r->findings, nodes, TW_YAML_MAPPING, "'nodes'"); key;
         key = tw_yaml_next_key(key)) {
        tw_node_cost cost = read_cost(r->findings, key->next);
        if (tw_map_get(&r->keys, LEAF_WORDS, key->text)) {
            *tw_map_place(&r->keys, arena, COSTS, key->text) =
                tw_arena_copy(arena, &cost, 1, sizeof cost);
            continue;
        }
        tw_node_set set = tw_nodes_named(r->names, r->findings, key->text, key->place);
        /* Where two paths meet, the larger figure is the safe one. */
        for (uint32_t i = 0; i < set.count; i++)
            for (size_t kind = 0; kind < TW_COST_KINDS; kind++)
                if (cost.of[kind] > r->placed[set.items[i]].of[kind])
                    r->placed[set.items[i]].of[kind] = cost.of[kind];
    }
}

static void read_file(reader *r, const char *path) {
    enum { DEFAULT, OVERHEAD, NODES, KEYS };
    static const char *const keys[] = {"default", "overhead", "nodes", NULL};
    static const tw_yaml_form form = {"a budgets file", keys};
    tw_document *document = TW_NEW(r->findings->arena, tw_document);
    document->name = path;
    const tw_yaml *root = tw_read_yaml(r->findings, document);
    const tw_yaml *values[KEYS] = {0};
    if (!root || !tw_yaml_read_form(r->findings, root, &form, values))
        return;
    r->for_leaves = read_cost(r->findings, values[DEFAULT]);
    r->overhead = read_time(r->findings, values[OVERHEAD], keys[OVERHEAD]);
    read_nodes(r, values[NODES]);
}

static void settle_node(const reader *r, tw_costs *costs, tw_node_id node, int64_t measured) {
    const tw_node_info *info = tw_node_at(r->program, node);
    tw_node_cost *cost = &costs->nodes[node];
    bool is_leaf = tw_is_call(r->program, node);
    if (is_leaf) {
        fill_gaps(cost, tw_map_get(&r->keys, COSTS, info->name));
        fill_gaps(cost, tw_map_get(&r->keys, COSTS, info->type_name));
    }
    if (cost->of[TW_COST_TICK] == TW_NO_TIME && measured != TW_NO_TIME) {
        cost->of[TW_COST_TICK] = measured;
        costs->measured_count++;
        costs->counts_controls |= !is_leaf;
    }
    int64_t overhead = r->overhead == TW_NO_TIME ? 0 : r->overhead;
    fill_gaps(cost, is_leaf ? &r->for_leaves : &(tw_node_cost){{overhead, overhead}});
}

tw_costs tw_read_costs(tw_findings *findings, const tw_program *program, const tw_node_names *names,
                       const char *path, const int64_t *measured) {
    uint32_t count = tw_node_count(program);
    tw_costs costs = {program, .nodes = TW_NEW_ARRAY(findings->arena, tw_node_cost, count)};
    reader r = {findings, program, names, .placed = costs.nodes, no_cost, TW_NO_TIME};
    for (tw_node_id node = 0; node < count; node++) {
        const tw_node_info *info = tw_node_at(program, node);
        costs.nodes[node] = no_cost;
        if (!tw_is_call(program, node))
            continue;
        *tw_map_place(&r.keys, findings->arena, LEAF_WORDS, info->name) = costs.nodes;
        *tw_map_place(&r.keys, findings->arena, LEAF_WORDS, info->type_name) = costs.nodes;
    }
    if (path)
        read_file(&r, path);
    costs.counts_controls = r.overhead != TW_NO_TIME;
    for (tw_node_id node = 0; node < count; node++)
        settle_node(&r, &costs, node, measured ? measured[node] : TW_NO_TIME);
    return costs;
}

tw_place tw_place_of_node(tw_arena *arena, const tw_program *program, tw_node_id node) {
    const tw_node_info *info = tw_node_at(program, node);
    tw_document *document = TW_NEW(arena, tw_document);
    document->name = info->file;
    return (tw_place){document, .line = info->line, .column = info->column};
}

bool tw_require_cost(const tw_costs *costs, tw_findings *findings, tw_node_id node,
                     tw_cost_kind kind) {
    if (costs->nodes[node].of[kind] != TW_NO_TIME)
        return true;
    const char *name = tw_node_at(costs->program, node)->name;
    tw_find(findings, true, tw_place_of_node(findings->arena, costs->program, node),
            "'%s' has no '%s' budget", name, cost_keys[kind]);
    tw_suggest(findings, "give it one in the --budgets file, under 'nodes' or 'default'");
    return false;
}

/* TW_COST_KINDS for a fact that costs nothing. */
static tw_cost_kind kind_of_cost(tw_fact fact) {
    tw_fact_kind kind = tw_kind_of_fact(fact);
    if (kind == TW_FACT_STARTED || !tw_is_deed(fact))
        return TW_COST_KINDS;
    return kind == TW_FACT_HALTED ? TW_COST_HALT : TW_COST_TICK;
}

bool tw_require_costs_of_graph(const tw_costs *costs, tw_findings *findings,
                               const tw_graph *graph) {
    bool has_all = true;
    uint8_t *asked = TW_NEW_ARRAY(findings->arena, uint8_t, tw_node_count(costs->program));
    for (uint32_t i = 0; i < graph->first_facts[graph->label_count]; i++) {
        tw_cost_kind kind = kind_of_cost(graph->facts[i]);
        tw_node_id node = tw_subject_of(graph->facts[i]);
        if (kind == TW_COST_KINDS || asked[node] >> kind & 1)
            continue;
        asked[node] |= (uint8_t)(1U << kind);
        has_all &= tw_require_cost(costs, findings, node, kind);
    }
    return has_all;
}

int64_t tw_cost_of_fact(const tw_costs *costs, tw_fact fact) {
    tw_cost_kind kind = kind_of_cost(fact);
    return kind == TW_COST_KINDS ? 0 : costs->nodes[tw_subject_of(fact)].of[kind];
}
