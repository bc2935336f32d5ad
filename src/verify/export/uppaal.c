/* UPPAAL's XML: one automaton that waits for a period, walks a tick's edges in no time, and then
 * passes through `Ticked`. Queries look at that location alone. */
#include <inttypes.h>

#include "verify/export/model.h"

/* Constants that clocks are compared with must stay below 2^30. */
enum { LONGEST_TIME = 1000000000 };

/* The claims that UPPAAL can state. Triggers and goals are about one tick. */
typedef enum query_kind {
    NO_QUERY,
    INVARIANT,  /* G goal */
    INEVITABLE, /* F goal */
    RESPONSE,   /* G(trigger -> F goal) */
    DEADLINE    /* G(trigger -> F[<=time] goal) */
} query_kind;

typedef struct query {
    query_kind kind;
    const tw_formula *trigger; /* NULL for every tick */
    const tw_formula *goal;
    int64_t ticks; /* of a deadline */
} query;

static bool is_on_every_run(const tw_formula *formula, tw_operator op) {
    return formula->op == op && formula->quantifier != TW_ON_SOME_RUN;
}

static bool is_promise(const tw_formula *formula) {
    return is_on_every_run(formula, TW_EVENTUALLY) && tw_is_about_one_tick(formula->operands[0]);
}

static query shape_of(const tw_model *model, const tw_formula *formula) {
    if (is_promise(formula) && !tw_is_bounded(formula))
        return (query){.kind = INEVITABLE, .goal = formula->operands[0]};
    if (!is_on_every_run(formula, TW_ALWAYS) || tw_is_bounded(formula))
        return (query){.kind = NO_QUERY};
    const tw_formula *body = formula->operands[0];
    if (tw_is_about_one_tick(body))
        return (query){.kind = INVARIANT, .goal = body};
    const tw_formula *trigger = NULL;
    if (body->op == TW_IMPLIES && tw_is_about_one_tick(body->operands[0])) {
        trigger = body->operands[0];
        body = body->operands[1];
    }
    if (!is_promise(body))
        return (query){.kind = NO_QUERY};
    return (query){tw_is_bounded(body) ? DEADLINE : RESPONSE, trigger, body->operands[0],
                   tw_ticks_within(model, body)};
}

static bool counts_milliseconds(const tw_model *model) {
    int64_t period = model->graph->period;
    return period % TW_MILLISECOND == 0 && period / TW_MILLISECOND <= LONGEST_TIME;
}

static int64_t period_in_units(const tw_model *model) {
    return counts_milliseconds(model) ? model->graph->period / TW_MILLISECOND : 1;
}

static query query_of(tw_model *model, const tw_claim *claim) {
    query shape = shape_of(model, claim->formula);
    bool has_premises = model->premises.fairness_count ||
                        (model->premises.assumed_count && claim->logic != TW_LOGIC_CTL);
    const char *why = NULL;
    if (shape.kind == NO_QUERY)
        why = "UPPAAL states only G a, F a, G F a and G(a -> F b), the last two also with a bound";
    else if (shape.kind == DEADLINE && shape.ticks > LONGEST_TIME / period_in_units(model))
        why = "its bound is too long for UPPAAL's clocks";
    else if (has_premises && (shape.kind == INEVITABLE || shape.kind == RESPONSE))
        why = "UPPAAL has no fairness or assumptions";
    else if (has_premises)
        tw_find(model->findings, false, claim->formula->place,
                "UPPAAL has no fairness or assumptions, so the export claims this of every run");
    if (!why)
        return shape;
    tw_leave_out(model, claim, why);
    return (query){.kind = NO_QUERY};
}

static void put_escaped(FILE *stream, const char *text) {
    for (; *text; text++)
        if (*text == '<' || *text == '>' || *text == '&')
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
}

static void put_comment(FILE *stream, const char *text) {
    fputs("/* ", stream);
    put_escaped(stream, text);
    fputs(" */\n", stream);
}

static void put_condition(const tw_model *model, const tw_formula *formula) {
    static const char *const signs[] = {
        [TW_TRUE] = "true", [TW_FALSE] = "false", [TW_NOT] = "!",
        [TW_AND] = " and ", [TW_OR] = " or ",     [TW_IMPLIES] = " imply "};
    if (!formula || formula->op == TW_ATOM) {
        fputs(formula ? tw_signal_of(model, formula->facts)->name : "true", model->stream);
        return;
    }
    fprintf(model->stream, "(%s", formula->operand_count < 2 ? signs[formula->op] : "");
    for (uint32_t i = 0; i < formula->operand_count; i++) {
        fputs(i ? signs[formula->op] : "", model->stream);
        put_condition(model, formula->operands[i]);
    }
    fputs(")", model->stream);
}

static void put_variables(const tw_model *model, const query *queries) {
    FILE *stream = model->stream;
    put_comment(stream, tw_model_title(model));
    fprintf(stream, "const int PERIOD = %" PRId64 "; /* time is in %s */\nclock since_tick;\n",
            period_in_units(model), counts_milliseconds(model) ? "milliseconds" : "periods");
    fputs("\n/* The last whole tick. */\n", stream);
    for (uint32_t i = 0; i < model->signals.count; i++) {
        fprintf(stream, "bool %s; ", model->signals.items[i]->name);
        put_comment(stream, model->signals.items[i]->meaning);
    }
    for (uint32_t i = 0; i < model->claim_count; i++)
        if (queries[i].kind == DEADLINE)
            fprintf(stream, "bool is_due_%u;\nclock waited_%u; /* for a response that is due */\n",
                    i, i);
    fprintf(stream,
            "\ntypedef int[0, 2147483647] natural;\n"
            "natural vertex;\n"
            "natural so_far[%u]; /* the atoms of the tick that is under way */\n",
            model->word_count);
}

static void put_tables(const tw_model *model) {
    tw_model_table tables[TW_MODEL_TABLES];
    tw_tabulate_model(model, tables);
    for (size_t i = 0; i < TW_COUNT(tables); i++) {
        fprintf(model->stream, "\n/* %s */\nconst natural %s[%zu] = ", tables[i].meaning,
                tables[i].name, tables[i].count);
        tw_put_numbers(model->stream, tables[i].numbers, tables[i].count);
        fputs(";\n", model->stream);
    }
}

/* The oldest trigger that has had no response is the one that counts. */
static void put_stopwatch(const tw_model *model, const query *deadline, uint32_t index) {
    fputs("    if (", model->stream);
    put_condition(model, deadline->goal);
    fprintf(model->stream, ") {\n        is_due_%u = false;\n    } else if (!is_due_%u and ", index,
            index);
    put_condition(model, deadline->trigger);
    fprintf(model->stream, ") {\n        is_due_%u = true;\n        waited_%u = 0;\n    }\n", index,
            index);
}

static void put_functions(const tw_model *model, const query *queries) {
    FILE *stream = model->stream;
    fprintf(stream,
            "\nvoid take(natural choice) {\n"
            "    natural taken = first_edge[vertex] + choice;\n"
            "    for (word : int[0, %u])\n"
            "        so_far[word] |= raised[label_of[taken] * %u + word];\n"
            "    vertex = target_of[taken];\n"
            "}\n"
            "\nbool has_edge(natural choice, bool is_last) {\n"
            "    natural taken = first_edge[vertex] + choice;\n"
            "    return taken &lt; first_edge[vertex + 1] and\n"
            "           (ends_tick[target_of[taken]] == 1) == is_last;\n"
            "}\n"
            "\nvoid end_tick() {\n",
            model->word_count - 1, model->word_count);
    for (uint32_t i = 0; i < model->signals.count; i++)
        fprintf(stream, "    %s = (so_far[%u] &amp; %u) != 0;\n", model->signals.items[i]->name,
                i / TW_SIGNALS_PER_WORD, 1U << i % TW_SIGNALS_PER_WORD);
    fprintf(stream, "    for (word : int[0, %u])\n        so_far[word] = 0;\n",
            model->word_count - 1);
    for (uint32_t i = 0; i < model->claim_count; i++)
        if (queries[i].kind == DEADLINE)
            put_stopwatch(model, &queries[i], i);
    fputs("}\n", stream);
}

static uint32_t most_choices(const tw_graph *graph) {
    uint32_t most = 1;
    for (tw_vertex vertex = 0; vertex < graph->vertex_count; vertex++) {
        uint32_t count = tw_edges_end(graph, vertex) - tw_first_edge(graph, vertex);
        most = count > most ? count : most;
    }
    return most;
}

static void put_automaton(const tw_model *model) {
    uint32_t last_choice = most_choices(model->graph) - 1;
    fprintf(model->stream,
            "<template>\n"
            "  <name>Tree</name>\n"
            "  <location id='id0' x='0' y='0'>\n"
            "    <name x='-70' y='-10'>Ticking</name><committed/>\n"
            "  </location>\n"
            "  <location id='id1' x='400' y='0'>\n"
            "    <name x='420' y='-10'>Ticked</name><committed/>\n"
            "  </location>\n"
            "  <location id='id2' x='200' y='200'>\n"
            "    <name x='170' y='220'>Waiting</name>\n"
            "    <label kind='invariant' x='130' y='240'>since_tick &lt;= PERIOD</label>\n"
            "  </location>\n"
            "  <init ref='id0'/>\n"
            "  <transition>\n"
            "    <source ref='id0'/><target ref='id0'/>\n"
            "    <label kind='select' x='-70' y='-160'>choice : int[0, %u]</label>\n"
            "    <label kind='guard' x='-70' y='-140'>has_edge(choice, false)</label>\n"
            "    <label kind='assignment' x='-70' y='-120'>take(choice)</label>\n"
            "    <nail x='-40' y='-90'/><nail x='40' y='-90'/>\n"
            "  </transition>\n"
            "  <transition>\n"
            "    <source ref='id0'/><target ref='id1'/>\n"
            "    <label kind='select' x='120' y='-65'>choice : int[0, %u]</label>\n"
            "    <label kind='guard' x='120' y='-45'>has_edge(choice, true)</label>\n"
            "    <label kind='assignment' x='120' y='-25'>take(choice), end_tick()</label>\n"
            "  </transition>\n"
            "  <transition><source ref='id1'/><target ref='id2'/></transition>\n"
            "  <transition>\n"
            "    <source ref='id2'/><target ref='id0'/>\n"
            "    <label kind='guard' x='-70' y='100'>since_tick == PERIOD</label>\n"
            "    <label kind='assignment' x='-70' y='120'>since_tick = 0</label>\n"
            "  </transition>\n"
            "</template>\n"
            "<system>system Tree;</system>\n",
            last_choice, last_choice);
}

static void put_query(const tw_model *model, const query *asked, uint32_t index) {
    FILE *stream = model->stream;
    fputs("  <query>\n    <formula>", stream);
    if (asked->kind == DEADLINE) {
        fprintf(stream, "A[] (Tree.Ticked and is_due_%u) imply waited_%u &lt; %" PRId64, index,
                index, asked->ticks * period_in_units(model));
    } else if (asked->kind == RESPONSE) {
        fputs("(Tree.Ticked and ", stream);
        put_condition(model, asked->trigger);
        fputs(") --&gt; (Tree.Ticked and ", stream);
        put_condition(model, asked->goal);
        fputs(")", stream);
    } else {
        fputs(asked->kind == INVARIANT ? "A[] Tree.Ticked imply " : "A&lt;&gt; Tree.Ticked and ",
              stream);
        put_condition(model, asked->goal);
    }
    fputs("</formula>\n    <comment>", stream);
    put_escaped(stream, tw_claim_title(model, &model->claims[index]));
    fputs("</comment>\n  </query>\n", stream);
}

void tw_write_uppaal(tw_model *model) {
    query *queries = TW_NEW_ARRAY(model->arena, query, model->claim_count);
    for (uint32_t i = 0; i < model->claim_count; i++)
        queries[i] = query_of(model, &model->claims[i]);
    fputs("<?xml version='1.0' encoding='utf-8'?>\n"
          "<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.5//EN'"
          " 'http://www.it.uu.se/research/group/darts/uppaal/flat-1_5.dtd'>\n"
          "<nta>\n<declaration>",
          model->stream);
    put_variables(model, queries);
    put_tables(model);
    put_functions(model, queries);
    fputs("</declaration>\n", model->stream);
    put_automaton(model);
    fputs("<queries>\n", model->stream);
    for (uint32_t i = 0; i < model->claim_count; i++)
        if (queries[i].kind != NO_QUERY)
            put_query(model, &queries[i], i);
    fputs("</queries>\n</nta>\n", model->stream);
}
