/* What can be told from a formula alone. */
#include <string.h>

#include "verify/checker.h"
#include "verify/checker/shape.h"

static const char *text_around(tw_arena *arena, const tw_formula *whole, const tw_formula *part) {
    const char *quantifier = whole->quantifier == TW_ON_EVERY_RUN ? "A" : "";
    const char *start = NULL;
    if (whole->op == TW_IMPLIES)
        start =
            tw_arena_format(arena, whole->operands[0]->op == TW_IMPLIES ? "(%.*s) ->" : "%.*s ->",
                            (int)whole->operands[0]->text_size, whole->operands[0]->text);
    else if (tw_has_bound(whole))
        start = tw_arena_format(arena, "%sG[<=%.15gms]", quantifier,
                                (double)whole->within / TW_MILLISECOND);
    else
        start = tw_arena_format(arena, "%s%s", quantifier, whole->op == TW_NEXT ? "X" : "G");
    return tw_arena_format(arena, part->operand_count > 1 ? "%s (%.*s)" : "%s %.*s", start,
                           (int)part->text_size, part->text);
}

/* The whole, with the part in place of its last operand. */
static const tw_formula *wrap(tw_arena *arena, const tw_formula *whole, const tw_formula *part) {
    tw_formula *copy = tw_arena_copy(arena, whole, 1, sizeof *whole);
    copy->operands = TW_NEW_ARRAY(arena, tw_formula *, whole->operand_count);
    copy->operands[0] = whole->operands[0];
    copy->operands[whole->operand_count - 1] = (tw_formula *)part;
    copy->text = text_around(arena, whole, part);
    copy->text_size = (uint32_t)strlen(copy->text);
    copy->place = part->place;
    return copy;
}

static bool spreads_over_conjunction(const tw_formula *formula) {
    return formula->op == TW_IMPLIES || ((formula->op == TW_ALWAYS || formula->op == TW_NEXT) &&
                                         formula->quantifier != TW_ON_SOME_RUN);
}

void tw_split_formula(tw_arena *arena, const tw_formula *formula, tw_parts *parts) {
    uint32_t first = parts->list.count;
    if (formula->op == TW_AND) {
        for (uint32_t i = 0; i < formula->operand_count; i++)
            tw_split_formula(arena, formula->operands[i], parts);
        return;
    }
    if (spreads_over_conjunction(formula))
        tw_split_formula(arena, formula->operands[formula->operand_count - 1], parts);
    if (parts->list.count - first < 2) {
        parts->list.count = first;
        (void)TW_PUSH(arena, parts->list, formula);
        return;
    }
    for (uint32_t i = first; i < parts->list.count; i++)
        parts->list.items[i] = wrap(arena, formula, parts->list.items[i]);
}

static bool is_universal(const tw_formula *formula, bool negated) {
    if (formula->quantifier == (negated ? TW_ON_EVERY_RUN : TW_ON_SOME_RUN))
        return false;
    for (uint32_t i = 0; i < formula->operand_count; i++)
        if (!is_universal(formula->operands[i], negated != tw_negates(formula, i)))
            return false;
    return true;
}

bool tw_is_universal(const tw_formula *formula) {
    return is_universal(formula, false);
}
