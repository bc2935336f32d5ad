/* SMV, as NuSMV reads it. A step is an edge, and `tick` marks the states in which a tick has just
 * ended. Every operator of a claim is rewritten to look at those states alone. */
#include <string.h>

#include "verify/export/model.h"

enum { LONGEST_CLAIM = 100000, VERTICES_PER_CASE = 256 };

/* In each of these, % stands for the next operand. They are used in a state that ends a tick. */
typedef struct spelling {
    const char *by_quantifier[3];
} spelling;

static const spelling spellings[] = {
    [TW_TRUE] = {{"TRUE"}},
    [TW_FALSE] = {{"FALSE"}},
    [TW_NOT] = {{"(!%)"}},
    [TW_IMPLIES] = {{"(% -> %)"}},
    [TW_NEXT] = {{"(X ((!tick) U (tick & %)))", "(AX A [ !tick U (tick & %) ])",
                  "(EX E [ !tick U (tick & %) ])"}},
    [TW_EVENTUALLY] = {{"(F (tick & %))", "(AF (tick & %))", "(EF (tick & %))"}},
    [TW_ALWAYS] = {{"(G (tick -> %))", "(AG (tick -> %))", "(EG (tick -> %))"}},
    [TW_UNTIL] = {{"((tick -> %) U (tick & %))", "A [ (tick -> %) U (tick & %) ]",
                   "E [ (tick -> %) U (tick & %) ]"}},
    [TW_RELEASE] = {{"((tick & %) V (tick -> %))", "(!E [ (tick -> !%) U (tick & !%) ])",
                     "(!A [ (tick -> !%) U (tick & !%) ])"}}};

static void say_formula(const tw_model *model, tw_phrase *phrase, const tw_formula *formula);

/* Returns what follows the next operand's place, or NULL at the end. */
static const char *say_up_to_operand(tw_phrase *phrase, const char *pattern) {
    size_t size = strcspn(pattern, "%");
    tw_phrase_add(phrase, "%.*s", (int)size, pattern);
    return pattern[size] ? pattern + size + 1 : NULL;
}

/* F[<=2 ticks] a is a | X (a | X a). */
static void say_window(const tw_model *model, tw_phrase *phrase, const tw_formula *formula) {
    const char *next = spellings[TW_NEXT].by_quantifier[formula->quantifier];
    int64_t open = 0;
    for (; open < tw_ticks_within(model, formula) && !tw_is_too_long(phrase); open++) {
        tw_phrase_add(phrase, "(");
        say_formula(model, phrase, formula->operands[0]);
        tw_phrase_add(phrase, formula->op == TW_ALWAYS ? " & " : " | ");
        say_up_to_operand(phrase, next);
    }
    say_formula(model, phrase, formula->operands[0]);
    for (; open; open--)
        tw_phrase_add(phrase, "%s)", strchr(next, '%') + 1);
}

static void say_list(const tw_model *model, tw_phrase *phrase, const tw_formula *formula) {
    const char *joint = formula->op == TW_AND ? " & " : " | ";
    for (uint32_t i = 0; i < formula->operand_count; i++) {
        tw_phrase_add(phrase, "%s", i ? joint : "(");
        say_formula(model, phrase, formula->operands[i]);
    }
    tw_phrase_add(phrase, ")");
}

static void say_formula(const tw_model *model, tw_phrase *phrase, const tw_formula *formula) {
    if (tw_is_too_long(phrase))
        return;
    if (formula->op == TW_ATOM)
        tw_phrase_add(phrase, "%s", tw_signal_of(model, formula->facts)->name);
    else if (formula->op == TW_AND || formula->op == TW_OR)
        say_list(model, phrase, formula);
    else if (tw_is_bounded(formula))
        say_window(model, phrase, formula);
    else {
        const char *rest = spellings[formula->op].by_quantifier[formula->quantifier];
        for (uint32_t i = 0; (rest = say_up_to_operand(phrase, rest)); i++)
            say_formula(model, phrase, formula->operands[i]);
    }
}

static void put_claim(tw_model *model, const tw_claim *claim) {
    bool is_ctl = claim->logic == TW_LOGIC_CTL;
    if (is_ctl && model->premises.fairness_count) {
        tw_leave_out(model, claim, "NuSMV applies this kind of fairness to LTL alone");
        return;
    }
    tw_phrase phrase = {.arena = model->arena, .limit = LONGEST_CLAIM};
    tw_phrase_add(&phrase, is_ctl ? "A [ !tick U (tick & " : "(!tick) U (tick & (");
    for (uint32_t i = 0; !is_ctl && i < model->premises.assumed_count; i++) {
        tw_phrase_add(&phrase, "!");
        say_formula(model, &phrase, model->premises.assumed[i]);
        tw_phrase_add(&phrase, " | ");
    }
    say_formula(model, &phrase, claim->formula);
    tw_phrase_add(&phrase, is_ctl ? ") ]" : "))");
    if (tw_is_too_long(&phrase))
        tw_leave_out(model, claim, "with its premises and bounds spelt out, it is too long");
    else
        fprintf(model->stream, "\n-- %s\n%s NAME %s := %s\n", tw_claim_title(model, claim),
                is_ctl ? "CTLSPEC" : "LTLSPEC", tw_model_identifier(model, "claim", claim->name),
                tw_phrase_text(&phrase));
}

/* Numbers are words, since NuSMV spends time on each value of a range. */
static unsigned vertex_width(const tw_model *model) {
    unsigned width = 1;
    while ((uint64_t)model->graph->vertex_count >> width)
        width++;
    return width;
}

static unsigned word_width(const tw_model *model, uint32_t word) {
    uint32_t rest = model->signals.count - word * TW_SIGNALS_PER_WORD;
    if (rest > TW_SIGNALS_PER_WORD)
        return TW_SIGNALS_PER_WORD;
    return rest ? rest : 1;
}

static void put_variables(const tw_model *model) {
    FILE *stream = model->stream;
    fprintf(stream,
            "VAR\n    vertex : unsigned word[%u];\n"
            "    tick : boolean; -- one has just ended; only then are the atoms complete\n",
            vertex_width(model));
    for (uint32_t word = 0; word < model->word_count; word++)
        fprintf(stream, "    so_far_%u : unsigned word[%u];\n", word, word_width(model, word));
    fprintf(stream, "INIT\n    vertex = 0ud%u_0 & !tick", vertex_width(model));
    for (uint32_t word = 0; word < model->word_count; word++)
        fprintf(stream, " & so_far_%u = 0ud%u_0", word, word_width(model, word));
    fputs("\nDEFINE\n", stream);
    for (uint32_t i = 0; i < model->signals.count; i++) {
        const tw_signal *signal = model->signals.items[i];
        uint32_t bit = i % TW_SIGNALS_PER_WORD;
        fprintf(stream, "    %s := bool(so_far_%u[%u:%u]); -- %s\n", signal->name,
                i / TW_SIGNALS_PER_WORD, bit, bit, signal->meaning);
    }
}

static void put_labels(const tw_model *model) {
    for (uint32_t word = 0; word < model->word_count; word++)
        fprintf(model->stream, "    kept_%u := tick ? 0ud%u_0 : so_far_%u;\n", word,
                word_width(model, word), word);
    const uint32_t *raised = model->label_words;
    for (uint32_t label = 0; label < model->graph->label_count; label++) {
        fprintf(model->stream, "    label_%u :=", label);
        for (uint32_t word = 0; word < model->word_count; word++)
            fprintf(model->stream, "%s next(so_far_%u) = (kept_%u | 0ud%u_%u)", word ? " &" : "",
                    word, word, word_width(model, word), *raised++);
        fputs(";\n", model->stream);
    }
}

static void put_vertex(const tw_model *model, tw_vertex vertex, unsigned width) {
    const tw_graph *graph = model->graph;
    fprintf(model->stream, "        vertex = 0ud%u_%u :", width, vertex);
    for (uint32_t i = tw_first_edge(graph, vertex); i < tw_edges_end(graph, vertex); i++) {
        tw_edge edge = graph->edges[i];
        fprintf(model->stream, "%s next(vertex) = 0ud%u_%u & %snext(tick) & label_%u",
                i == tw_first_edge(graph, vertex) ? "" : "\n            |", width, edge.to,
                tw_ends_tick(graph, edge) ? "" : "!", edge.label);
    }
    fputs(";\n", model->stream);
}

/* In two levels, because NuSMV recurses through the branches of a `case`. */
static void put_edges(const tw_model *model) {
    uint32_t count = model->graph->vertex_count;
    unsigned width = vertex_width(model);
    fputs("TRANS case\n", model->stream);
    for (tw_vertex vertex = 0; vertex < count;) {
        tw_vertex end = count - vertex < VERTICES_PER_CASE ? count : vertex + VERTICES_PER_CASE;
        fprintf(model->stream, "    vertex < 0ud%u_%u : case\n", width, end);
        for (; vertex < end; vertex++)
            put_vertex(model, vertex, width);
        fputs("        TRUE : FALSE;\n    esac;\n", model->stream);
    }
    fputs("    TRUE : FALSE;\nesac\n", model->stream);
}

void tw_write_smv(tw_model *model) {
    fprintf(model->stream, "-- %s\nMODULE main\n", tw_model_title(model));
    put_variables(model);
    put_labels(model);
    put_edges(model);
    for (uint32_t i = 0; i < model->premises.fairness_count; i++)
        fprintf(model->stream, "COMPASSION (tick & %s, tick & %s)\n",
                tw_signal_of(model, model->premises.fairness[i].trigger)->name,
                tw_signal_of(model, model->premises.fairness[i].response)->name);
    for (uint32_t i = 0; i < model->claim_count; i++)
        put_claim(model, &model->claims[i]);
}
