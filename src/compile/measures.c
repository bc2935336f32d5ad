/* The script functions `length`, `min` and `max`. */
#include <math.h>

#include "compile/draft.h"
#include "compile/text.h"
#include "core/convert.h"

static bool refuse(tw_node *node, const char *wanted, tw_value given) {
    char text[80];
    tw_format_value(given, text, sizeof text);
    tw_failf(node, "%s, not '%s'", wanted, text);
    return false;
}

static const char length_takes[] = "'length' takes an array, a list or a text";
static const char extremes_take[] = "'min' and 'max' take an array or a list of numbers";

static bool length_of(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    (void)context;
    const tw_structure *array = tw_array_structure(tw_object_type_of(*arguments));
    if (!array && arguments->type != TW_LIST && arguments->type != TW_TEXT)
        return refuse(node, length_takes, *arguments);
    size_t length = array ? array->count(arguments->as.object) : arguments->size;
    for (uint32_t i = 0; arguments->type == TW_TEXT && i < arguments->size; i++)
        length -= tw_continues_character(arguments->as.text[i]);
    *result = tw_real((double)length);
    return true;
}

typedef struct search {
    double sign; /* 1 for the greatest, and -1 for the least */
    double low;
    double high;
    double best; /* NaN until an item counts */
} search;

/* By REP 117, -inf is an obstacle too close to measure, and +inf is no return within range. */
static void consider(search *s, double item) {
    if (isnan(item) || (item < s->low && isfinite(item)))
        return;
    item = item > s->high && isfinite(item) ? INFINITY : item;
    if (!(item * s->sign <= s->best * s->sign))
        s->best = item;
}

static bool search_items(tw_node *node, search *s, const tw_value *items) {
    const tw_structure *array = tw_array_structure(tw_object_type_of(*items));
    size_t count = array ? array->count(items->as.object) : items->size;
    for (size_t i = 0; i < count; i++) {
        tw_value item = array ? array->item(items->as.object, i) : items->as.items[i];
        if (item.type != TW_REAL)
            item = tw_as_scalar(tw_instance_of(node), &item, TW_REAL);
        if (item.type == TW_NONE)
            return refuse(node, extremes_take, *items);
        consider(s, item.as.real);
    }
    return true;
}

static bool find_extreme(tw_node *node, search s, const tw_value *given, tw_value *result) {
    tw_instance *instance = tw_instance_of(node);
    tw_value items = tw_borrowed(*given);
    /* A SubTree's literal list is still text, or a number if it has one item. */
    if (given->type != TW_LIST && !tw_array_structure(tw_object_type_of(*given))) {
        tw_error error = tw_convert(instance, given, &(tw_entry_rule){.type = TW_LIST}, &items);
        if (error)
            return error == TW_ERROR_WRONG_TYPE ? refuse(node, extremes_take, *given)
                                                : tw_raise_plain(instance, error);
    }
    bool found = search_items(node, &s, &items);
    tw_release(instance, &items);
    *result = tw_real(s.best);
    return found;
}

static bool extreme_of(tw_node *node, void *sign, const tw_value *arguments, tw_value *result) {
    return find_extreme(node, (search){*(const double *)sign, -INFINITY, INFINITY, NAN}, arguments,
                        result);
}

static bool extreme_within(tw_node *node, void *sign, const tw_value *arguments, tw_value *result) {
    double bounds[2];
    for (size_t i = 0; i < TW_COUNT(bounds); i++) {
        tw_value bound = tw_as_scalar(tw_instance_of(node), &arguments[1 + i], TW_REAL);
        if (bound.type == TW_NONE || isnan(bound.as.real))
            return refuse(node, "the bounds of 'min' and 'max' are numbers", arguments[1 + i]);
        bounds[i] = bound.as.real;
    }
    /* Otherwise every item would be too close or too far, and a near one could pass for neither. */
    if (bounds[0] > bounds[1])
        return refuse(node, "the high bound of 'min' and 'max' is at least the low one",
                      arguments[2]);
    return find_extreme(node, (search){*(const double *)sign, bounds[0], bounds[1], NAN}, arguments,
                        result);
}

static const double least = -1;
static const double greatest = 1;

static const struct {
    const char *name;
    tw_function function;
} measures[] = {
    {"length", {length_of, NULL, 1}},
    {"min", {extreme_of, (void *)&least, 1}},
    {"max", {extreme_of, (void *)&greatest, 1}},
    {"min", {extreme_within, (void *)&least, 3}},
    {"max", {extreme_within, (void *)&greatest, 3}},
};

const tw_function *tw_measure_named(const char *name, uint32_t argument_count) {
    for (size_t i = 0; i < TW_COUNT(measures); i++)
        if (measures[i].function.argument_count == argument_count &&
            !strcmp(measures[i].name, name))
            return &measures[i].function;
    return NULL;
}

tw_type tw_item_type_of(const tw_object_type *array) {
    char fault[1];
    tw_field item = {0};
    const tw_structure *structure = array->structure;
    return structure->find && structure->find(array, "[0]", &item, fault, sizeof fault) ? item.type
                                                                                        : TW_ANY;
}

static bool can_be_measured(const tw_entry_rule *rule, bool needs_numbers) {
    if (tw_array_structure(rule->object))
        return !needs_numbers || tw_item_type_of(rule->object) < TW_TEXT;
    return rule->type == TW_ANY || rule->type == TW_TEXT || rule->type == TW_LIST;
}

static tw_entry_rule rule_of(const tw_draft *draft, tw_operand operand) {
    if (!tw_is_constant(operand))
        return draft->entries.items[tw_entry_at_operand(operand)].rule;
    const tw_value *constant = tw_constant_at(draft, operand);
    return (tw_entry_rule){.object = tw_object_type_of(*constant), .type = constant->type};
}

void tw_check_measured(tw_draft *draft) {
    tw_compiler *compiler = draft->compiler;
    for (uint32_t i = 0; i < draft->measured.count; i++) {
        const tw_measured *measured = &draft->measured.items[i];
        tw_entry_rule rule = rule_of(draft, measured->operand);
        bool needs_numbers = measured->function->call != length_of;
        if (!can_be_measured(&rule, needs_numbers))
            tw_complain_of(compiler, TW_RULE_UNKNOWN_FUNCTION, tw_needs_known_functions(draft),
                           measured->spot, "%s, not %s",
                           needs_numbers ? extremes_take : length_takes,
                           tw_describe_type((tw_type)rule.type, rule.object));
    }
}
