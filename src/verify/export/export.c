/* The signals and tables of a model, whatever its format. */
#include <string.h>

#include "verify/export/model.h"

static const char *key_of(const tw_model *model, tw_facts facts) {
    return tw_key_of_numbers(model->arena, facts.items, facts.count);
}

const tw_signal *tw_signal_of(const tw_model *model, tw_facts facts) {
    return tw_map_get(&model->signals_by_facts, 0, key_of(model, facts));
}

static void add_signal(tw_model *model, tw_facts facts, const char *prefix, const char *name,
                       const char *meaning) {
    void **place = tw_map_place(&model->signals_by_facts, model->arena, 0, key_of(model, facts));
    if (*place)
        return;
    tw_signal *signal = TW_NEW(model->arena, tw_signal);
    *place = signal;
    *signal = (tw_signal){.name = tw_model_identifier(model, prefix, name),
                          .meaning = tw_model_comment(model->arena, meaning, strlen(meaning)),
                          .facts = facts,
                          .index = model->signals.count};
    (void)TW_PUSH(model->arena, model->signals, signal);
}

static void add_atoms(tw_model *model, const tw_formula *formula) {
    if (formula->op == TW_ATOM)
        add_signal(model, formula->facts, tw_word_of_kind(formula->kind),
                   formula->name ? formula->name : "",
                   tw_arena_text(model->arena, formula->text, formula->text_size));
    for (uint32_t i = 0; i < formula->operand_count; i++)
        add_atoms(model, formula->operands[i]);
}

static void add_fairness(tw_model *model, uint32_t index) {
    const tw_fairness *fairness = &model->premises.fairness[index];
    const char *number = tw_arena_format(model->arena, "%u", index + 1);
    add_signal(model, fairness->trigger, "trigger", number, "what calls for a fair response");
    add_signal(model, fairness->response, "response", number, "a fair response");
}

static void add_leaves(tw_model *model) {
    static const tw_fact_kind kinds[] = {TW_FACT_RUNNING, TW_FACT_SUCCEEDED, TW_FACT_FAILED,
                                         TW_FACT_SKIPPED, TW_FACT_HALTED};
    const tw_program *program = model->graph->program;
    for (tw_node_id id = 0; id < tw_node_count(program); id++) {
        const tw_node_info *node = tw_node_at(program, id);
        if (node->kind != TW_ACTION && node->kind != TW_CONDITION)
            continue;
        for (size_t i = 0; i < TW_COUNT(kinds); i++) {
            const char *word = tw_word_of_kind(kinds[i]);
            tw_fact *fact = TW_NEW(model->arena, tw_fact);
            *fact = tw_fact_of(kinds[i], id);
            add_signal(model, (tw_facts){fact, 1}, word, node->name,
                       tw_arena_format(model->arena, "%s(%s), node #%u", word, node->name, id));
        }
    }
}

typedef struct listener {
    uint32_t signal;
    const struct listener *next;
} listener;

/* For each fact below `count`, the signals that it raises. */
static const listener **listeners_by_fact(const tw_model *model, size_t count) {
    const listener **lists = TW_NEW_ARRAY(model->arena, const listener *, count);
    for (uint32_t i = 0; i < model->signals.count; i++) {
        tw_facts facts = model->signals.items[i]->facts;
        for (const tw_fact *fact = facts.items; fact != facts.items + facts.count; fact++) {
            if (*fact >= count)
                continue;
            listener *added = TW_NEW(model->arena, listener);
            *added = (listener){i, lists[*fact]};
            lists[*fact] = added;
        }
    }
    return lists;
}

static void pack_labels(tw_model *model) {
    const tw_graph *graph = model->graph;
    tw_fact highest = 0;
    for (uint32_t i = 0; i < graph->first_facts[graph->label_count]; i++)
        highest = graph->facts[i] > highest ? graph->facts[i] : highest;
    const listener **listeners = listeners_by_fact(model, (size_t)highest + 1);

    model->word_count = model->signals.count / TW_SIGNALS_PER_WORD + 1;
    model->label_words =
        TW_NEW_ARRAY(model->arena, uint32_t, (size_t)graph->label_count * model->word_count);
    for (uint32_t label = 0; label < graph->label_count; label++) {
        uint32_t *words = model->label_words + (size_t)label * model->word_count;
        tw_facts facts = tw_facts_of_label(graph, label);
        for (uint32_t i = 0; i < facts.count; i++)
            for (const listener *at = listeners[facts.items[i]]; at; at = at->next)
                words[at->signal / TW_SIGNALS_PER_WORD] |= 1U << at->signal % TW_SIGNALS_PER_WORD;
    }
}

void tw_tabulate_model(const tw_model *model, tw_model_table tables[TW_MODEL_TABLES]) {
    const tw_graph *graph = model->graph;
    uint32_t edge_count = graph->first_edges[graph->vertex_count];
    uint32_t *between = TW_NEW_ARRAY(model->arena, uint32_t, graph->vertex_count);
    uint32_t *targets = TW_NEW_ARRAY(model->arena, uint32_t, edge_count);
    uint32_t *labels = TW_NEW_ARRAY(model->arena, uint32_t, edge_count);
    for (tw_vertex vertex = 0; vertex < graph->vertex_count; vertex++)
        between[vertex] = (graph->flags[vertex] & TW_BETWEEN_TICKS) != 0;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        targets[edge] = graph->edges[edge].to;
        labels[edge] = graph->edges[edge].label;
    }
    tables[0] = (tw_model_table){"first_edge", "By vertex, and one more: where its edges start.",
                                 graph->first_edges, (size_t)graph->vertex_count + 1};
    tables[1] = (tw_model_table){"ends_tick", "By vertex: 1 between two ticks, and 0 within one.",
                                 between, graph->vertex_count};
    tables[2] = (tw_model_table){"target_of", "By edge: where it leads.", targets, edge_count};
    tables[3] = (tw_model_table){"label_of", "By edge: what happens on it.", labels, edge_count};
    tables[4] = (tw_model_table){
        "raised", "By label, and then by word: a bit for each atom that it raises.",
        model->label_words, (size_t)graph->label_count * model->word_count};
}

void tw_export_model(FILE *stream, tw_model_format format, const tw_graph *graph,
                     const tw_claim *claims, uint32_t claim_count, const tw_premises *premises,
                     tw_findings *findings) {
    static void (*const writers[])(tw_model *) = {
        [TW_PROMELA] = tw_write_promela, [TW_SMV] = tw_write_smv, [TW_UPPAAL] = tw_write_uppaal};
    tw_model model = {.stream = stream,
                      .findings = findings,
                      .arena = findings->arena,
                      .graph = graph,
                      .claims = claims,
                      .claim_count = claim_count,
                      .premises = *premises};
    if (!claim_count)
        add_leaves(&model);
    for (uint32_t i = 0; i < claim_count; i++)
        add_atoms(&model, claims[i].formula);
    for (uint32_t i = 0; i < premises->assumed_count; i++)
        add_atoms(&model, premises->assumed[i]);
    for (uint32_t i = 0; i < premises->fairness_count; i++)
        add_fairness(&model, i);
    pack_labels(&model);
    tw_merge_vertices(&model);
    writers[format](&model);
}
