/* Conditions and numbers. */
#include <math.h>

#include "compile/text.h"
#include "core/scalar.h"
#include "plan/pddl/reader.h"

const char *const tw_pddl_operator_words[] = {[TW_PDDL_AND] = "and",
                                              [TW_PDDL_OR] = "or",
                                              [TW_PDDL_NOT] = "not",
                                              [TW_PDDL_FACT] = "",
                                              [TW_PDDL_SAME] = "=",
                                              [TW_PDDL_FORALL] = "forall",
                                              [TW_PDDL_EXISTS] = "exists",
                                              [TW_PDDL_LESS] = "<",
                                              [TW_PDDL_AT_MOST] = "<=",
                                              [TW_PDDL_EQUAL] = "=",
                                              [TW_PDDL_AT_LEAST] = ">=",
                                              [TW_PDDL_GREATER] = ">",
                                              [TW_PDDL_NUMBER] = "",
                                              [TW_PDDL_FLUENT] = "",
                                              [TW_PDDL_DURATION] = "?duration",
                                              [TW_PDDL_TOTAL_TIME] = "total-time",
                                              [TW_PDDL_ADD] = "+",
                                              [TW_PDDL_SUBTRACT] = "-",
                                              [TW_PDDL_MULTIPLY] = "*",
                                              [TW_PDDL_DIVIDE] = "/",
                                              NULL};

tw_pddl_formula *tw_pddl_make(tw_pddl_reader *self, tw_pddl_operator kind, const tw_pddl_item *at,
                              uint32_t capacity) {
    tw_pddl_formula *formula = TW_NEW(self->arena, tw_pddl_formula);
    formula->kind = kind;
    formula->place = tw_pddl_place(self, at);
    formula->parts.items = tw_arena_take(self->arena, capacity, TW_ITEM_SIZE(formula->parts));
    formula->parts.capacity = capacity;
    return formula;
}

/* Either part may be NULL. */
tw_pddl_formula *tw_pddl_join(tw_pddl_reader *self, tw_pddl_operator kind, const tw_pddl_item *at,
                              const tw_pddl_formula *first, const tw_pddl_formula *second) {
    tw_pddl_formula *formula = tw_pddl_make(self, kind, at, 2);
    if (first)
        formula->parts.items[formula->parts.count++] = first;
    if (second)
        formula->parts.items[formula->parts.count++] = second;
    return formula;
}

tw_pddl_time tw_pddl_time_of(const tw_pddl_item *item) {
    const tw_pddl_item *second = tw_pddl_rest(item);
    /* A predicate may be named `at` or `over`, but it has no list among its arguments. */
    if (item->count < 3 || second->next->word)
        return TW_PDDL_UNTIMED;
    if (tw_pddl_starts(item, "over") && tw_pddl_is(second, "all"))
        return TW_PDDL_OVER_ALL;
    if (tw_pddl_starts(item, "at") && tw_pddl_is(second, "start"))
        return TW_PDDL_AT_START;
    return tw_pddl_starts(item, "at") && tw_pddl_is(second, "end") ? TW_PDDL_AT_END
                                                                   : TW_PDDL_UNTIMED;
}

tw_pddl_atom tw_pddl_read_atom(tw_pddl_reader *self, const tw_pddl_item *item, bool is_function) {
    const char *noun = is_function ? "function" : "predicate";
    const tw_pddl_item *name = is_function && item->word ? item : tw_pddl_first(item);
    if (!name || !name->word)
        tw_pddl_fail(self, item, name ? "join several with (and ...)" : NULL,
                     "expected a %s with its arguments, in parentheses", noun);
    if (tw_pddl_time_of(item) != TW_PDDL_UNTIMED)
        tw_pddl_fail(self, item,
                     "a time goes only in a durative action, outside any 'not', 'or' or other time",
                     "'%s %s' cannot be here", name->word, name->next->word);
    if (!tw_pddl_find(self, TW_PDDL_SYMBOLS, name->word) &&
        tw_pddl_index_of(name->word, tw_pddl_operator_words) >= 0)
        tw_pddl_fail(self, name, NULL, "'%s' cannot be here, where a %s is expected", name->word,
                     noun);
    uint32_t number = tw_pddl_look_up(self, TW_PDDL_SYMBOLS, name, noun);
    const tw_pddl_symbol *symbol = &self->domain->symbols.items[number];
    if (symbol->is_function != is_function)
        tw_pddl_fail(self, name, NULL, "'%s' is a %s, where a %s is expected", name->word,
                     is_function ? "predicate" : "function", noun);
    return (tw_pddl_atom){number,
                          tw_pddl_read_arguments(self, item, symbol->name, symbol->parameters)};
}

double tw_pddl_read_literal(tw_pddl_reader *self, const tw_pddl_item *item) {
    const char *word = item->word ? item->word : "(";
    tw_value value = tw_spell_number(word, strlen(word));
    if (value.type == TW_NONE || !isfinite(tw_real_of(&value)))
        tw_pddl_fail(self, item, strchr(word, ',') ? "write a decimal point, and no commas" : NULL,
                     "expected a number, but found '%s'", word);
    return tw_real_of(&value);
}

/* Takes `count` operands. It halves them so that a long sum is not a deep one. */
static const tw_pddl_formula *read_operands(tw_pddl_reader *self, tw_pddl_operator kind,
                                            const tw_pddl_item **operand, uint32_t count) {
    const tw_pddl_item *first = *operand;
    if (count == 1) {
        *operand = first->next;
        return tw_pddl_read_number(self, first);
    }
    const tw_pddl_formula *left = read_operands(self, kind, operand, count - count / 2);
    return tw_pddl_join(self, kind, first, left, read_operands(self, kind, operand, count / 2));
}

static const tw_pddl_formula *read_arithmetic(tw_pddl_reader *self, tw_pddl_operator kind,
                                              const tw_pddl_item *item) {
    const tw_pddl_item *operand = tw_pddl_rest(item);
    if (kind == TW_PDDL_SUBTRACT && item->count == 2)
        return tw_pddl_join(self, kind, item, tw_pddl_make(self, TW_PDDL_NUMBER, item, 0),
                            tw_pddl_read_number(self, operand));
    if (kind == TW_PDDL_SUBTRACT || kind == TW_PDDL_DIVIDE || item->count < 2)
        tw_pddl_expect(self, item, 2, "NUMBER NUMBER");
    return read_operands(self, kind, &operand, item->count - 1);
}

const tw_pddl_formula *tw_pddl_read_number(tw_pddl_reader *self, const tw_pddl_item *item) {
    const char *word = item->word ? item->word : tw_pddl_head(item);
    int kind = tw_pddl_index_of(word, tw_pddl_operator_words);
    if (kind >= TW_PDDL_ADD && !item->word)
        return read_arithmetic(self, (tw_pddl_operator)kind, item);
    if (item->count <= 1 && ((kind == TW_PDDL_DURATION && self->has_duration) ||
                             (kind == TW_PDDL_TOTAL_TIME && self->has_total_time)))
        return tw_pddl_make(self, (tw_pddl_operator)kind, item, 0);
    bool is_literal = item->count <= 1 && *word && strchr("0123456789+-.?", *word) &&
                      !tw_pddl_find(self, TW_PDDL_SYMBOLS, word);
    tw_pddl_formula *formula =
        tw_pddl_make(self, is_literal ? TW_PDDL_NUMBER : TW_PDDL_FLUENT, item, 0);
    if (is_literal)
        formula->number = tw_pddl_read_literal(self, item + item->count);
    else
        formula->atom = tw_pddl_read_atom(self, item, true);
    return formula;
}

static bool is_object(const tw_pddl_reader *self, const tw_pddl_item *item) {
    if (!item->word || (self->has_duration && tw_pddl_is(item, "?duration")))
        return false;
    return *item->word == '?' ||
           (tw_is_letter(*item->word) && tw_pddl_find(self, TW_PDDL_OBJECTS, item->word));
}

static const tw_pddl_formula *read_comparison(tw_pddl_reader *self, tw_pddl_operator kind,
                                              const tw_pddl_item *item) {
    tw_pddl_expect(self, item, 2, "A B");
    const tw_pddl_item *left = tw_pddl_rest(item);
    const tw_pddl_item *right = left->next;
    if (kind == TW_PDDL_SAME && left->word && right->word &&
        (is_object(self, left) || is_object(self, right))) {
        tw_pddl_argument *both = TW_NEW_ARRAY(self->arena, tw_pddl_argument, 2);
        both[0] = tw_pddl_read_argument(self, left);
        both[1] = tw_pddl_read_argument(self, right);
        tw_pddl_formula *same = tw_pddl_make(self, kind, item, 0);
        same->atom.arguments = both;
        return same;
    }
    const tw_pddl_formula *first = tw_pddl_read_number(self, left);
    return tw_pddl_join(self, kind == TW_PDDL_SAME ? TW_PDDL_EQUAL : kind, item, first,
                        tw_pddl_read_number(self, right));
}

static const tw_pddl_formula *read_part(tw_pddl_reader *self, const tw_pddl_item *item,
                                        tw_pddl_time time) {
    return time == TW_PDDL_UNTIMED ? tw_pddl_read_condition(self, item)
                                   : tw_pddl_read_timed(self, item, time);
}

static const tw_pddl_formula *read_quantifier(tw_pddl_reader *self, tw_pddl_operator kind,
                                              const tw_pddl_item *item, tw_pddl_time time) {
    tw_pddl_expect(self, item, 2, "(VARIABLES) CONDITION");
    uint32_t before = self->variable_count;
    tw_pddl_names variables = tw_pddl_bind_list(self, tw_pddl_rest(item));
    const tw_pddl_formula *body = read_part(self, tw_pddl_rest(item)->next, time);
    self->variable_count = before;
    if (!body)
        return NULL;
    tw_pddl_formula *formula = tw_pddl_join(self, kind, item, body, NULL);
    formula->variables = variables;
    formula->first_variable = before;
    return formula;
}

static const tw_pddl_formula *read_junction(tw_pddl_reader *self, tw_pddl_operator kind,
                                            const tw_pddl_item *item, tw_pddl_time time) {
    tw_pddl_formula *formula = tw_pddl_make(self, kind, item, item->count);
    for (const tw_pddl_item *each = tw_pddl_rest(item); each; each = each->next) {
        const tw_pddl_formula *part = read_part(self, each, time);
        if (part)
            formula->parts.items[formula->parts.count++] = part;
    }
    return formula->parts.count || time == TW_PDDL_UNTIMED ? formula : NULL;
}

static const tw_pddl_formula *read_negated(tw_pddl_reader *self, const tw_pddl_item *item) {
    return tw_pddl_join(self, TW_PDDL_NOT, item, tw_pddl_read_condition(self, tw_pddl_rest(item)),
                        NULL);
}

const tw_pddl_formula *tw_pddl_read_condition(tw_pddl_reader *self, const tw_pddl_item *item) {
    int kind = tw_pddl_is_empty(item)
                   ? TW_PDDL_AND
                   : tw_pddl_index_of(tw_pddl_head(item), tw_pddl_operator_words);
    if (kind == TW_PDDL_AND || kind == TW_PDDL_OR)
        return read_junction(self, (tw_pddl_operator)kind, item, TW_PDDL_UNTIMED);
    if (kind == TW_PDDL_FORALL || kind == TW_PDDL_EXISTS)
        return read_quantifier(self, (tw_pddl_operator)kind, item, TW_PDDL_UNTIMED);
    if (kind >= TW_PDDL_SAME && kind <= TW_PDDL_GREATER)
        return read_comparison(self, (tw_pddl_operator)kind, item);
    if (kind == TW_PDDL_NOT) {
        tw_pddl_expect(self, item, 1, "CONDITION");
        return read_negated(self, item);
    }
    if (tw_pddl_starts(item, "imply")) {
        tw_pddl_expect(self, item, 2, "CONDITION CONDITION");
        const tw_pddl_formula *unless = read_negated(self, item);
        return tw_pddl_join(self, TW_PDDL_OR, item, unless,
                            tw_pddl_read_condition(self, tw_pddl_rest(item)->next));
    }
    tw_pddl_formula *fact = tw_pddl_make(self, TW_PDDL_FACT, item, 0);
    fact->atom = tw_pddl_read_atom(self, item, false);
    return fact;
}

const tw_pddl_formula *tw_pddl_read_timed(tw_pddl_reader *self, const tw_pddl_item *item,
                                          tw_pddl_time time) {
    if (tw_pddl_is_empty(item) || tw_pddl_starts(item, "and"))
        return read_junction(self, TW_PDDL_AND, item, time);
    if (tw_pddl_starts(item, "forall"))
        return read_quantifier(self, TW_PDDL_FORALL, item, time);
    tw_pddl_time own = tw_pddl_time_of(item);
    if (own == TW_PDDL_UNTIMED) {
        tw_pddl_refuse_feature(self, item + (item->count > 0));
        tw_pddl_fail(self, item, "put it in (at start ...), (over all ...) or (at end ...)",
                     "a durative action's condition needs a time");
    }
    tw_pddl_expect(self, item, 2, "TIME (and CONDITION ...)");
    return own == time ? tw_pddl_read_condition(self, tw_pddl_rest(item)->next) : NULL;
}
