/* Promela. A step is an edge, so that Spin merges equal states within a tick too. The atoms change
 * only where a tick ends, and a formula with no X cannot tell the steps between from none.
 *
 * So X has to go. It commutes with every other operator, down to the atoms. A claim that looks n
 * ticks ahead is then read n ticks late, and its other atoms from variables that lag. */
#include "verify/export/model.h"

enum {
    LONGEST_ARRAY = 8000, /* Spin's parser runs out of stack at 10,000 initial values */
    LONGEST_STEP = 500,   /* and refuses a d_step of 2,048 statements */
    LONGEST_CLAIM = 1800, /* and a formula of 2,048 characters, after it has added parentheses */
    MOST_TICKS_AHEAD = 64
};

typedef struct promela {
    tw_model *model;
    FILE *stream;
    /* By signal, and last for `ticked`: how many ticks back some claim reads it. */
    uint32_t *lags;
    uint32_t statement_count; /* of the open d_step */
} promela;

static const char *name_at(const promela *writer, uint32_t signal, uint32_t lag) {
    const tw_model *model = writer->model;
    const char *name =
        signal < model->signals.count ? model->signals.items[signal]->name : "ticked";
    return lag ? tw_arena_format(model->arena, "ago%u_%s", lag, name) : name;
}

/* Claims. */

typedef struct claim_writer {
    const promela *writer;
    tw_phrase phrase;
    bool is_kept; /* so the variables that it reads are needed */
} claim_writer;

/* Past MOST_TICKS_AHEAD it is no longer exact. */
static uint32_t ticks_ahead(const tw_model *model, const tw_formula *formula) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < formula->operand_count; i++) {
        uint32_t ahead = ticks_ahead(model, formula->operands[i]);
        most = ahead > most ? ahead : most;
    }
    int64_t own = tw_is_bounded(formula) ? tw_ticks_within(model, formula) : formula->op == TW_NEXT;
    return most + (own > MOST_TICKS_AHEAD ? MOST_TICKS_AHEAD + 1 : (uint32_t)own);
}

static void say_signal(claim_writer *claim, uint32_t signal, uint32_t lag) {
    if (claim->is_kept && lag > claim->writer->lags[signal])
        claim->writer->lags[signal] = lag;
    tw_phrase_add(&claim->phrase, "%s", name_at(claim->writer, signal, lag));
}

static void say_formula(claim_writer *claim, const tw_formula *formula, uint32_t lag);

static void say_window(claim_writer *claim, const tw_formula *formula, uint32_t lag) {
    uint32_t last = (uint32_t)tw_ticks_within(claim->writer->model, formula);
    const char *joint = formula->op == TW_ALWAYS ? " && " : " || ";
    for (uint32_t ahead = 0; ahead <= last; ahead++) {
        tw_phrase_add(&claim->phrase, "%s", ahead ? joint : "(");
        say_formula(claim, formula->operands[0], lag - ahead);
    }
    tw_phrase_add(&claim->phrase, ")");
}

static const char *const signs[] = {
    [TW_TRUE] = "true", [TW_FALSE] = "false",  [TW_NOT] = "! ",         [TW_AND] = " && ",
    [TW_OR] = " || ",   [TW_IMPLIES] = " -> ", [TW_EVENTUALLY] = "<> ", [TW_ALWAYS] = "[] ",
    [TW_UNTIL] = " U ", [TW_RELEASE] = " V "};

static void say_operation(claim_writer *claim, const tw_formula *formula, uint32_t lag,
                          void (*say_operand)(claim_writer *, const tw_formula *, uint32_t)) {
    tw_phrase_add(&claim->phrase, "%s", formula->operand_count < 2 ? signs[formula->op] : "");
    for (uint32_t i = 0; i < formula->operand_count; i++) {
        tw_phrase_add(&claim->phrase, "%s", i ? signs[formula->op] : "");
        say_operand(claim, formula->operands[i], lag);
    }
}

static void say_formula(claim_writer *claim, const tw_formula *formula, uint32_t lag) {
    if (tw_is_too_long(&claim->phrase))
        return;
    if (formula->op == TW_ATOM)
        say_signal(claim, tw_signal_of(claim->writer->model, formula->facts)->index, lag);
    else if (formula->op == TW_NEXT)
        say_formula(claim, formula->operands[0], lag - 1);
    else if (tw_is_bounded(formula))
        say_window(claim, formula, lag);
    else {
        tw_phrase_add(&claim->phrase, "(");
        say_operation(claim, formula, lag, say_formula);
        tw_phrase_add(&claim->phrase, ")");
    }
}

/* Which of two ways a part of a claim passes over the states before its first tick. */
typedef enum guard { AFTER_START, EXCUSED_BEFORE_START } guard;

static void say_guarded(claim_writer *claim, guard way, const tw_formula *formula, uint32_t lag) {
    tw_phrase_add(&claim->phrase, way == AFTER_START ? "(" : "(! ");
    say_signal(claim, claim->writer->model->signals.count, lag);
    tw_phrase_add(&claim->phrase, way == AFTER_START ? " && " : " || ");
    say_formula(claim, formula, lag);
    tw_phrase_add(&claim->phrase, ")");
}

/* G F a and F G a. */
static bool ignores_the_start(const tw_formula *formula) {
    const tw_formula *inner = formula->operands[0];
    return inner->op == (formula->op == TW_ALWAYS ? TW_EVENTUALLY : TW_ALWAYS) &&
           !tw_is_bounded(inner);
}

/* The formula as of the first tick. Each temporal operator slows Spin's translator many times over,
 * so where there is one already, it does the waiting for that tick. */
static void say_from_start(claim_writer *claim, const tw_formula *formula, uint32_t lag) {
    tw_operator op = formula->op;
    tw_phrase *phrase = &claim->phrase;
    guard last = op == TW_ALWAYS || op == TW_RELEASE ? EXCUSED_BEFORE_START : AFTER_START;
    tw_phrase_add(phrase, "(");
    if (op == TW_NEXT || tw_is_bounded(formula) || tw_is_about_one_tick(formula)) {
        tw_phrase_add(phrase, "(! ");
        say_signal(claim, claim->writer->model->signals.count, lag);
        tw_phrase_add(phrase, ") U ");
        say_guarded(claim, AFTER_START, formula, lag);
    } else if (op == TW_UNTIL || op == TW_RELEASE) {
        say_guarded(claim, op == TW_UNTIL ? EXCUSED_BEFORE_START : AFTER_START,
                    formula->operands[0], lag);
        tw_phrase_add(phrase, "%s", signs[op]);
        say_guarded(claim, last, formula->operands[1], lag);
    } else if (op != TW_ALWAYS && op != TW_EVENTUALLY) {
        say_operation(claim, formula, lag, say_from_start);
    } else if (ignores_the_start(formula)) {
        say_operation(claim, formula, lag, say_formula);
    } else {
        tw_phrase_add(phrase, "%s", signs[op]);
        say_guarded(claim, last, formula->operands[0], lag);
    }
    tw_phrase_add(phrase, ")");
}

static void say_claim(claim_writer *claim, const tw_formula *formula, uint32_t lag) {
    const tw_premises *premises = &claim->writer->model->premises;
    if (premises->fairness_count)
        tw_phrase_add(&claim->phrase, "(<> [] ! was_fair) || ");
    for (uint32_t i = 0; i < premises->assumed_count; i++) {
        tw_phrase_add(&claim->phrase, "(! ");
        say_from_start(claim, premises->assumed[i], lag);
        tw_phrase_add(&claim->phrase, ") || ");
    }
    say_from_start(claim, formula, lag);
}

/* NULL after a warning. */
static const char *claim_text(const promela *writer, const tw_claim *claim) {
    tw_model *model = writer->model;
    if (claim->logic == TW_LOGIC_CTL) {
        tw_leave_out(model, claim, "Promela has no CTL; SMV has");
        return NULL;
    }
    uint32_t lag = ticks_ahead(model, claim->formula);
    for (uint32_t i = 0; i < model->premises.assumed_count; i++) {
        uint32_t ahead = ticks_ahead(model, model->premises.assumed[i]);
        lag = ahead > lag ? ahead : lag;
    }
    claim_writer trial = {writer, {.arena = model->arena, .limit = LONGEST_CLAIM}, false};
    claim_writer kept = {writer, trial.phrase, true};
    if (lag <= MOST_TICKS_AHEAD)
        say_claim(&trial, claim->formula, lag);
    if (lag > MOST_TICKS_AHEAD || tw_is_too_long(&trial.phrase)) {
        tw_leave_out(model, claim,
                     "with its premises and bounds spelt out, it is too long for Spin");
        return NULL;
    }
    say_claim(&kept, claim->formula, lag);
    return tw_phrase_text(&kept.phrase);
}

/* The model. */

static void put_lookup(FILE *stream, const char *name, size_t first, size_t end) {
    if (end - first == 1) {
        fprintf(stream, "%s_%zu[(i) - %zu]", name, first, first * LONGEST_ARRAY);
        return;
    }
    size_t middle = (first + end) / 2;
    fprintf(stream, "((i) < %zu -> ", middle * LONGEST_ARRAY);
    put_lookup(stream, name, first, middle);
    fputs(" : ", stream);
    put_lookup(stream, name, middle, end);
    fputs(")", stream);
}

static void put_table(FILE *stream, const tw_model_table *table) {
    fprintf(stream, "\n/* %s */\n", table->meaning);
    size_t parts = 0;
    for (size_t first = 0; first < table->count; first += LONGEST_ARRAY) {
        size_t count = table->count - first < LONGEST_ARRAY ? table->count - first : LONGEST_ARRAY;
        fprintf(stream, "hidden int %s_%zu[%zu] = ", table->name, parts++, count);
        tw_put_numbers(stream, table->numbers + first, count);
        fputs(";\n", stream);
    }
    fprintf(stream, "#define %s(i) ", table->name);
    put_lookup(stream, table->name, 0, parts);
    fputs("\n", stream);
}

static void put_variables(const promela *writer) {
    const tw_model *model = writer->model;
    fputs("\n/* The last whole tick, and with 'agoN_' the one N ticks before that. */\n",
          writer->stream);
    for (uint32_t i = 0; i <= model->signals.count; i++) {
        fprintf(writer->stream, "bool %s; /* %s */\n", name_at(writer, i, 0),
                i < model->signals.count ? model->signals.items[i]->meaning : "there was one");
        for (uint32_t lag = 1; lag <= writer->lags[i]; lag++)
            fprintf(writer->stream, "bool %s;\n", name_at(writer, i, lag));
    }
    fprintf(writer->stream,
            "\nint vertex;\n"
            "int choice; /* among its edges */\n"
            "int so_far[%u]; /* the atoms of the tick that is under way */\n"
            "bool is_ending;\n"
            "hidden int taken;\n",
            model->word_count);
}

/* In a claim, each condition would cost Spin's translator two more pairs of operators. */
static void put_fairness_variables(const promela *writer) {
    fprintf(writer->stream,
            "\n/* Fairness. Each condition in turn awaits its response, or is waived by a guess\n"
            " * that its trigger never comes again. A wrong guess ends the run. */\n"
            "int awaited;\n"
            "bool waived[%u];\n"
            "bool guessed_wrong;\n"
            "bool was_fair; /* a round has just ended */\n",
            writer->model->premises.fairness_count);
}

/* Starts a line in a d_step. */
static FILE *statement(promela *writer) {
    if (++writer->statement_count % LONGEST_STEP == 0)
        fputs("        }; d_step {\n", writer->stream);
    fputs("            ", writer->stream);
    return writer->stream;
}

static void put_fairness_round(promela *writer) {
    const tw_model *model = writer->model;
    uint32_t count = model->premises.fairness_count;
    for (uint32_t i = 0; i < count; i++) {
        const tw_fairness *fairness = &model->premises.fairness[i];
        fprintf(statement(writer), "guessed_wrong = guessed_wrong || (waived[%u] && %s);\n", i,
                tw_signal_of(model, fairness->trigger)->name);
        fprintf(statement(writer), "awaited = awaited + (awaited == %u && (waived[%u] || %s));\n",
                i, i, tw_signal_of(model, fairness->response)->name);
    }
    fprintf(statement(writer), "was_fair = awaited == %u && !guessed_wrong;\n", count);
    fprintf(statement(writer), "awaited = awaited %% %u;\n", count);
}

static void put_end_of_tick(promela *writer) {
    const tw_model *model = writer->model;
    bool has_fairness = model->premises.fairness_count != 0;
    if (has_fairness)
        fputs("    :: d_step { is_ending && !waived[awaited]; waived[awaited] = true }\n",
              writer->stream);
    fprintf(writer->stream, "    :: atomic { is_ending%s -> d_step {\n",
            has_fairness ? " && !guessed_wrong" : "");
    for (uint32_t i = 0; i <= model->signals.count; i++)
        for (uint32_t lag = writer->lags[i]; lag; lag--)
            fprintf(statement(writer), "%s = %s;\n", name_at(writer, i, lag),
                    name_at(writer, i, lag - 1));
    for (uint32_t i = 0; i < model->signals.count; i++)
        fprintf(statement(writer), "%s = (so_far[%u] >> %u) & 1;\n", name_at(writer, i, 0),
                i / TW_SIGNALS_PER_WORD, i % TW_SIGNALS_PER_WORD);
    for (uint32_t word = 0; word < model->word_count; word++)
        fprintf(statement(writer), "so_far[%u] = 0;\n", word);
    if (has_fairness)
        put_fairness_round(writer);
    fputs("            ticked = true\n        }; is_ending = false }\n", writer->stream);
}

static void put_process(promela *writer) {
    uint32_t words = writer->model->word_count;
    fprintf(writer->stream,
            "\nactive proctype tree() {\n"
            "end: do\n"
            "    :: d_step {\n"
            "            !is_ending && first_edge(vertex) + choice + 1 < first_edge(vertex + 1);\n"
            "            choice++\n"
            "        }\n"
            "    :: d_step {\n"
            "            !is_ending;\n"
            "            taken = first_edge(vertex) + choice;\n"
            "            vertex = target_of(taken);\n"
            "            taken = label_of(taken);\n"
            "            for (choice : 0 .. %u) {\n"
            "                so_far[choice] = so_far[choice] | raised(taken * %u + choice)\n"
            "            };\n"
            "            choice = 0;\n"
            "            is_ending = ends_tick(vertex)\n"
            "        }\n",
            words - 1, words);
    put_end_of_tick(writer);
    fputs("    od\n}\n", writer->stream);
}

void tw_write_promela(tw_model *model) {
    promela writer = {.model = model,
                      .stream = model->stream,
                      .lags = TW_NEW_ARRAY(model->arena, uint32_t, model->signals.count + 1)};
    const char **claims = TW_NEW_ARRAY(model->arena, const char *, model->claim_count);
    for (uint32_t i = 0; i < model->claim_count; i++)
        claims[i] = claim_text(&writer, &model->claims[i]);

    fprintf(model->stream, "/* %s */\n", tw_model_title(model));
    put_variables(&writer);
    if (model->premises.fairness_count)
        put_fairness_variables(&writer);
    tw_model_table tables[TW_MODEL_TABLES];
    tw_tabulate_model(model, tables);
    for (size_t i = 0; i < TW_COUNT(tables); i++)
        put_table(model->stream, &tables[i]);
    put_process(&writer);
    for (uint32_t i = 0; i < model->claim_count; i++)
        if (claims[i])
            fprintf(model->stream, "\n/* %s */\nltl %s { %s }\n",
                    tw_claim_title(model, &model->claims[i]),
                    tw_model_identifier(model, "claim", model->claims[i].name), claims[i]);
}
