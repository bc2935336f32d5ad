#include "verify/checker/shape.h"

#include <stdio.h>
#include <string.h>

enum { CHOSEN = -1 };

typedef struct waivable {
    const tw_formula *formula;
    bool negated;
    uint32_t waiver;
} waivable;

typedef struct writer {
    tw_propositions *all;
    tw_shaped_formula shaped;
    TW_VECTOR(waivable) operands;
    char text[TW_LONGEST_SHAPE];
    size_t size;
} writer;

static void put(writer *w, const char *word) {
    if (w->size + strlen(word) + 1 >= sizeof w->text)
        tw_abandon_check(w->all->work, TW_TOO_LARGE_TO_TRANSLATE);
    w->size += (size_t)sprintf(w->text + w->size, "%s ", word);
}

static void put_letter(writer *w, uint32_t letter) {
    char word[16];
    (void)snprintf(word, sizeof word, "p%u", letter);
    put(w, word);
}

static uint32_t new_letter(writer *w, uint32_t place) {
    if (w->shaped.letter_count == TW_MOST_LETTERS)
        tw_abandon_check(w->all->work, TW_TOO_LARGE_TO_TRANSLATE);
    w->shaped.places[w->shaped.letter_count] = place;
    return w->shaped.letter_count++;
}

static uint32_t letter_of(writer *w, const tw_formula *formula, bool *negated) {
    tw_term term = tw_strip_negation(w->all, tw_term_of(w->all, formula), negated);
    uint32_t place = tw_follow_term(w->all, term);
    for (uint32_t letter = 0; letter < w->shaped.letter_count; letter++)
        if (w->shaped.places[letter] == place)
            return letter;
    return new_letter(w, place);
}

static void put_plain_part(writer *w, const tw_formula *formula, bool negated) {
    uint32_t letter = letter_of(w, formula, &negated);
    if (negated)
        put(w, "!");
    put_letter(w, letter);
}

static void put_formula(writer *w, const tw_formula *formula, bool negated);

static void put_junction(writer *w, const tw_formula *formula, bool negated) {
    uint32_t temporal_count = 0;
    for (uint32_t i = 0; i < formula->operand_count; i++)
        temporal_count += !tw_is_plain(formula->operands[i]);
    bool has_plain_part = temporal_count < formula->operand_count;
    for (uint32_t i = 1; i < temporal_count + has_plain_part; i++)
        put(w, (formula->op == TW_AND) != negated ? "&" : "|");
    if (has_plain_part)
        put_plain_part(w, formula, negated);
    for (uint32_t i = 0; i < formula->operand_count; i++)
        if (!tw_is_plain(formula->operands[i]))
            put_formula(w, formula->operands[i], negated != tw_negates(formula, i));
}

static void put_bounded(writer *w, const tw_formula *formula, bool negated) {
    const tw_formula *operand = formula->operands[0];
    uint32_t start = new_letter(w, (uint32_t)CHOSEN);
    tw_countdown countdown = {.is_always = tw_operator_under(formula, negated) == TW_ALWAYS,
                              .ticks = tw_later_ticks(formula, w->all->graph) + 1,
                              .start = UINT64_C(1) << start,
                              .is_negated = negated};
    if (tw_is_plain(operand)) {
        countdown.letter = UINT64_C(1) << letter_of(w, operand, &countdown.is_negated);
    } else {
        uint32_t waiver = new_letter(w, (uint32_t)CHOSEN);
        countdown.letter = UINT64_C(1) << waiver;
        countdown.is_negated = true;
        w->shaped.waivers |= countdown.letter;
        (void)TW_PUSH(&w->all->work->scratch, w->operands, (waivable){operand, negated, waiver});
    }
    w->shaped.starts |= countdown.start;
    (void)TW_PUSH(&w->all->work->scratch, w->shaped.countdowns, countdown);
    put_letter(w, start);
}

static void put_formula(writer *w, const tw_formula *formula, bool negated) {
    static const char *const words[] = {[TW_NEXT] = "X",
                                        [TW_EVENTUALLY] = "F",
                                        [TW_ALWAYS] = "G",
                                        [TW_UNTIL] = "U",
                                        [TW_RELEASE] = "V"};
    if (tw_is_plain(formula)) {
        put_plain_part(w, formula, negated);
    } else if (formula->op == TW_NOT) {
        put_formula(w, formula->operands[0], !negated);
    } else if (tw_is_junction(formula)) {
        put_junction(w, formula, negated);
    } else if (tw_has_bound(formula)) {
        put_bounded(w, formula, negated);
    } else {
        put(w, words[tw_operator_under(formula, negated)]);
        for (uint32_t i = 0; i < formula->operand_count; i++)
            put_formula(w, formula->operands[i], negated);
    }
}

/* Makes all that is written so far the left side of a conjunction. */
static void put_and_in_front(writer *w) {
    put(w, "&");
    memmove(w->text + 2, w->text, w->size - 2);
    w->text[0] = '&';
    w->text[1] = ' ';
}

tw_shaped_formula tw_shape_formula(tw_propositions *all, const tw_formula *formula, bool negated) {
    writer w = {.all = all};
    put_formula(&w, formula, negated);
    for (uint32_t i = 0; i < w.operands.count; i++) {
        waivable operand = w.operands.items[i];
        put_and_in_front(&w);
        put(&w, "G |");
        put_letter(&w, operand.waiver);
        put_formula(&w, operand.formula, operand.negated);
    }
    w.shaped.automaton = tw_automaton_of(all->work, w.text);
    return w.shaped;
}

tw_shaped_formula tw_shape_plain_part(tw_propositions *all, const tw_formula *junction,
                                      bool negated) {
    writer w = {.all = all};
    put_plain_part(&w, junction, negated);
    w.shaped.automaton = tw_automaton_of(all->work, w.text);
    return w.shaped;
}
