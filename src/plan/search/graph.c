#include "plan/search/graph.h"

typedef struct builder {
    tw_arena *arena;
    const tw_ground_task *task;
    tw_relaxed_graph *graph;
    tw_plan_links edges;
    tw_plan_links reads;  /* from a fluent to a node */
    tw_plan_links writes; /* the same */
    bool *is_circular;    /* by fact: it is derived from itself, or from one that is */
} builder;

static uint32_t add_node(builder *b, tw_relaxed_node node) {
    (void)TW_PUSH(b->arena, b->graph->nodes, node);
    return b->graph->nodes.count - 1;
}

static uint32_t add_gate(builder *b, tw_relaxed_kind kind) {
    return add_node(b, (tw_relaxed_node){.kind = kind});
}

static void add_edge(builder *b, uint32_t from, uint32_t to) {
    (void)TW_PUSH(b->arena, b->edges, (tw_plan_link){from, to});
}

/* Links each fact or fluent in the term to the number. */
static void link_leaves(tw_arena *arena, tw_plan_links *links, const tw_ground_term *term,
                        tw_pddl_operator kind, uint32_t to) {
    if (term->kind == kind)
        (void)TW_PUSH(arena, *links, (tw_plan_link){term->index, to});
    for (uint32_t i = 0; i < term->count; i++)
        link_leaves(arena, links, &term->parts[i], kind, to);
}

static void add_input(builder *b, const tw_ground_term *term, bool holds, uint32_t to);

/* The node for the term's holding, or for its failing, which is only asked of rules. Where that is
 * hard to say, it is an empty `and`: always reached. */
static uint32_t node_for(builder *b, const tw_ground_term *term, bool holds) {
    if (term->kind == TW_PDDL_AND || term->kind == TW_PDDL_OR) {
        bool needs_all = (term->kind == TW_PDDL_AND) == holds;
        uint32_t gate = add_gate(b, needs_all ? TW_RELAXED_ALL : TW_RELAXED_ANY);
        for (uint32_t i = 0; i < term->count; i++)
            add_input(b, &term->parts[i], holds, gate);
        return gate;
    }
    const tw_ground_term *inner = term->kind == TW_PDDL_NOT ? term->parts : term;
    if (inner->kind == TW_PDDL_FACT) {
        /* Facts that hold each other up can fail together, with none failing first. */
        if (!holds && inner == term && b->is_circular[inner->index])
            return add_gate(b, TW_RELAXED_ALL);
        return tw_plan_literal(inner->index, (inner == term) == holds);
    }
    if (!holds)
        return add_gate(b, TW_RELAXED_ALL);
    uint32_t node = add_node(b, (tw_relaxed_node){TW_RELAXED_COMPARISON, .term = term});
    link_leaves(b->arena, &b->reads, term, TW_PDDL_FLUENT, node);
    return node;
}

static void add_input(builder *b, const tw_ground_term *term, bool holds, uint32_t to) {
    bool needs_all = b->graph->nodes.items[to].kind == TW_RELAXED_ALL;
    if (term->kind != (needs_all == holds ? TW_PDDL_AND : TW_PDDL_OR))
        add_edge(b, node_for(b, term, holds), to);
    else
        for (uint32_t i = 0; i < term->count; i++)
            add_input(b, &term->parts[i], holds, to);
}

static void add_effect(builder *b, uint32_t action, const tw_ground_effect *effect) {
    uint32_t cause = b->graph->literal_count + action;
    if (effect->when.kind != TW_PDDL_AND || effect->when.count) {
        uint32_t gate = add_gate(b, TW_RELAXED_ALL);
        add_edge(b, cause, gate);
        add_input(b, &effect->when, true, gate);
        cause = gate;
    }
    if (effect->change == TW_PDDL_MAKE_TRUE || effect->change == TW_PDDL_MAKE_FALSE) {
        add_edge(b, cause, tw_plan_literal(effect->index, effect->change == TW_PDDL_MAKE_TRUE));
        return;
    }
    uint32_t node = add_node(b, (tw_relaxed_node){TW_RELAXED_CHANGE, action, .effect = effect});
    add_edge(b, cause, node);
    (void)TW_PUSH(b->arena, b->writes, (tw_plan_link){effect->index, node});
    link_leaves(b->arena, &b->reads, &effect->amount, TW_PDDL_FLUENT, node);
    if (effect->change != TW_PDDL_ASSIGN)
        (void)TW_PUSH(b->arena, b->reads, (tw_plan_link){effect->index, node});
}

/* Peels off the facts whose rules read only facts that are peeled already. */
static void find_circular_facts(builder *b) {
    uint32_t count = b->task->facts.count;
    tw_plan_links uses = {0};
    for (uint32_t i = 0; i < b->task->rules.count; i++) {
        const tw_ground_rule *rule = &b->task->rules.items[i];
        link_leaves(b->arena, &uses, &rule->condition, TW_PDDL_FACT, rule->fact);
    }
    tw_plan_lists users = tw_list_links(b->arena, uses, count, false);
    uint32_t *waiting = TW_NEW_ARRAY(b->arena, uint32_t, count);
    for (uint32_t i = 0; i < uses.count; i++)
        waiting[uses.items[i].to]++;
    tw_pddl_numbers peeled = {0};
    for (uint32_t fact = 0; fact < count; fact++)
        if (!waiting[fact])
            (void)TW_PUSH(b->arena, peeled, fact);
    for (uint32_t i = 0; i < peeled.count; i++)
        TW_EACH_LISTED(user, users, peeled.items[i]) {
            if (!--waiting[*user])
                (void)TW_PUSH(b->arena, peeled, *user);
        }
    b->is_circular = TW_NEW_ARRAY(b->arena, bool, count);
    for (uint32_t fact = 0; fact < count; fact++)
        b->is_circular[fact] = waiting[fact] > 0;
}

/* A derived fact becomes true with any of its rules, and false once all of them have failed. */
static bool add_rules(builder *b, tw_plan_effort *effort) {
    find_circular_facts(b);
    uint32_t *all_fail = TW_NEW_ARRAY(b->arena, uint32_t, b->task->facts.count);
    for (uint32_t i = 0; i < b->task->rules.count && tw_spend_effort(effort, 100); i++) {
        const tw_ground_rule *rule = &b->task->rules.items[i];
        add_input(b, &rule->condition, true, tw_plan_literal(rule->fact, true));
        if (!all_fail[rule->fact]) {
            all_fail[rule->fact] = add_gate(b, TW_RELAXED_ALL);
            add_edge(b, all_fail[rule->fact], tw_plan_literal(rule->fact, false));
        }
        add_input(b, &rule->condition, false, all_fail[rule->fact]);
    }
    return !effort->is_stopped;
}

static void visit(tw_arena *arena, bool *is_seen, tw_pddl_numbers *seen, uint32_t number) {
    if (!is_seen[number])
        (void)TW_PUSH(arena, *seen, number);
    is_seen[number] = true;
}

static const bool *find_needed_nodes(builder *b) {
    const tw_relaxed_graph *graph = b->graph;
    uint32_t fluent_count = b->task->fluents.count;
    tw_plan_lists fluents = tw_list_links(b->arena, b->reads, graph->nodes.count, true);
    tw_plan_lists writers = tw_list_links(b->arena, b->writes, fluent_count, false);
    bool *is_read = TW_NEW_ARRAY(b->arena, bool, fluent_count);
    bool *is_needed = TW_NEW_ARRAY(b->arena, bool, graph->nodes.count);
    tw_pddl_numbers needed = {0};
    visit(b->arena, is_needed, &needed, graph->goal);
    for (uint32_t i = 0; i < needed.count; i++) {
        uint32_t node = needed.items[i];
        TW_EACH_LISTED(input, graph->inputs, node) {
            visit(b->arena, is_needed, &needed, *input);
        }
        TW_EACH_LISTED(fluent, fluents, node) {
            if (is_read[*fluent])
                continue;
            is_read[*fluent] = true;
            TW_EACH_LISTED(writer, writers, *fluent) {
                visit(b->arena, is_needed, &needed, *writer);
            }
        }
    }
    return is_needed;
}

static tw_plan_links keep_needed(tw_plan_links links, const bool *is_needed) {
    tw_plan_links kept = {.items = links.items};
    for (uint32_t i = 0; i < links.count; i++)
        if (is_needed[links.items[i].to])
            kept.items[kept.count++] = links.items[i];
    return kept;
}

static void link_needed_nodes(builder *b) {
    tw_relaxed_graph *graph = b->graph;
    const bool *is_needed = find_needed_nodes(b);
    tw_plan_links edges = keep_needed(b->edges, is_needed);
    tw_plan_links reads = keep_needed(b->reads, is_needed);
    graph->outputs = tw_list_links(b->arena, edges, graph->nodes.count, false);
    graph->readers = tw_list_links(b->arena, reads, b->task->fluents.count, false);
    graph->size = graph->nodes.count + edges.count + 10 * reads.count;
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        tw_relaxed_kind kind = graph->nodes.items[node].kind;
        bool is_empty = graph->inputs.starts[node] == graph->inputs.starts[node + 1];
        if (is_needed[node] &&
            (node < graph->literal_count || (is_empty && kind != TW_RELAXED_ANY)))
            (void)TW_PUSH(b->arena, graph->sources, node);
    }
}

bool tw_build_relaxed_graph(tw_arena *arena, const tw_ground_task *task, tw_plan_effort *effort,
                            tw_relaxed_graph *graph) {
    builder b = {.arena = arena, .task = task, .graph = graph};
    *graph = (tw_relaxed_graph){.literal_count = 2 * task->facts.count};
    for (uint32_t i = 0; i < graph->literal_count + task->actions.count; i++)
        add_gate(&b, i < graph->literal_count ? TW_RELAXED_ANY : TW_RELAXED_ALL);
    if (!add_rules(&b, effort))
        return false;
    for (uint32_t i = 0; i < task->actions.count; i++) {
        const tw_ground_moment *start = &task->actions.items[i].start;
        if (!tw_spend_effort(effort, 100 + 20 * (uint64_t)start->effect_count))
            return false;
        add_input(&b, &start->condition, true, graph->literal_count + i);
        for (uint32_t j = 0; j < start->effect_count; j++)
            add_effect(&b, i, &start->effects[j]);
    }
    graph->goal = add_gate(&b, TW_RELAXED_ALL);
    uint32_t count = 0;
    const tw_ground_term *goals = tw_conjuncts(&task->goal, &count);
    for (uint32_t i = 0; i < count; i++)
        add_edge(&b, node_for(&b, &goals[i], true), graph->goal);
    graph->inputs = tw_list_links(arena, b.edges, graph->nodes.count, true);
    if (!tw_spend_effort(effort, b.edges.count))
        return false;
    link_needed_nodes(&b);
    return tw_spend_effort(effort, b.edges.count);
}
