#include "core/scalar.h"

#include "core/pool.h"

tw_value tw_text(const char *text) {
    size_t size = 0;
    while (text[size])
        size++;
    return tw_text_of_size(text, size);
}

const tw_object_type *tw_object_type_of(tw_value value) {
    return value.type == TW_OBJECT ? tw_blob_of(value.as.object)->of.type : NULL;
}

/* It errs towards yes: for what starts as a number does, or has white space at either end. */
static bool may_spell_something(const tw_program *program, const tw_value *text) {
    if (!text->size)
        return false;
    unsigned char first = (unsigned char)text->as.text[0];
    unsigned char last = (unsigned char)text->as.text[text->size - 1];
    bool may = first <= ' ' || last <= ' ' || (first >= '+' && first <= '9' && first != '/');
    for (const char *const *word = program->spelling_words; !may && *word; word++) {
        tw_value known = tw_text(*word);
        may = tw_texts_equal(text, &known);
    }
    return may;
}

bool tw_can_spell(tw_instance *instance, const tw_value *text) {
    return instance->program->text_hooks || text->storage == TW_CONSTANT ||
           !may_spell_something(instance->program, text) ||
           tw_raise_plain(instance, TW_ERROR_NO_TEXT_HOOKS);
}

tw_value tw_as_number(tw_instance *instance, const tw_value *value) {
    if (value->type != TW_TEXT)
        return tw_is_number(value) ? *value : tw_none();
    if (value->storage == TW_CONSTANT) {
        const tw_value *spelled = tw_blob_of(value->as.text)->of.spelled;
        return spelled ? *spelled : tw_none();
    }
    const tw_program *program = instance->program;
    if (!tw_can_spell(instance, value) || !program->text_hooks)
        return tw_none();
    return program->text_hooks->spell(program, value->as.text, value->size);
}

bool tw_is_whole(const tw_value *number, int64_t *integer) {
    if (number->type != TW_REAL) {
        *integer = number->as.integer;
        return tw_is_number(number);
    }
    double real = number->as.real;
    if (!(real >= -0x1p63 && real < 0x1p63))
        return false;
    *integer = (int64_t)real;
    return (double)*integer == real;
}

tw_value tw_as_scalar(tw_instance *instance, const tw_value *value, tw_type type) {
    tw_value number = tw_as_number(instance, value);
    int64_t integer = 0;
    if (number.type == TW_NONE)
        return number;
    if (type == TW_REAL)
        return tw_real(tw_real_of(&number));
    if (!tw_is_whole(&number, &integer) || (type == TW_BOOL && (uint64_t)integer > 1))
        return tw_none();
    return tw_value_of(type, integer, 0);
}

static tw_value integer_text(int64_t integer, char *digits) {
    char *end = digits + TW_NUMBER_TEXT_SIZE - 1;
    char *first = end;
    *end = '\0';
    uint64_t rest = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (integer < 0)
        *--first = '-';
    return tw_text_of_size(first, (size_t)(end - first));
}

tw_value tw_as_text(tw_instance *instance, const tw_value *value,
                    char digits[TW_NUMBER_TEXT_SIZE]) {
    int64_t integer = 0;
    if (value->type == TW_TEXT)
        return *value;
    if (value->type == TW_BOOL)
        return tw_text(value->as.integer ? "true" : "false");
    if (tw_is_whole(value, &integer))
        return integer_text(integer, digits);
    if (value->type != TW_REAL)
        return tw_none();
    const tw_text_hooks *hooks = instance->program->text_hooks;
    if (hooks)
        return tw_text_of_size(digits, hooks->format_real(value->as.real, digits));
    tw_raise_plain(instance, TW_ERROR_NO_TEXT_HOOKS);
    return tw_none();
}

bool tw_numbers_equal(const tw_value *a, const tw_value *b) {
    int64_t left = 0;
    int64_t right = 0;
    if (tw_is_whole(a, &left) && tw_is_whole(b, &right))
        return left == right;
    return tw_reals_equal(tw_real_of(a), tw_real_of(b));
}

static bool scalars_equal(const tw_value *a, const tw_value *b) {
    if (tw_is_number(a) && tw_is_number(b))
        return tw_numbers_equal(a, b);
    return a->type == b->type && (a->type == TW_NONE || tw_texts_equal(a, b));
}

bool tw_values_equal(const tw_value *a, const tw_value *b) {
    if (a->type != b->type || a->type < TW_LIST)
        return scalars_equal(a, b);
    if (a->as.object == b->as.object)
        return true;
    if (a->type == TW_OBJECT) {
        const tw_object_type *type = tw_blob_of(a->as.object)->of.type;
        if (type != tw_blob_of(b->as.object)->of.type)
            return false;
        return type->equal ? type->equal(a->as.object, b->as.object)
                           : memcmp(a->as.object, b->as.object, type->size) == 0;
    }
    bool equal = a->size == b->size;
    for (uint32_t i = 0; equal && i < a->size; i++)
        equal = scalars_equal(&a->as.items[i], &b->as.items[i]);
    return equal;
}

uint32_t tw_choice_of(const tw_value *value, const char *choices) {
    int64_t given = 0;
    bool numbered = tw_is_whole(value, &given);
    for (uint32_t choice = 1;; choice++) {
        tw_value word = tw_text_of_size(choices, 0);
        while (choices[word.size] && choices[word.size] != '|')
            word.size++;
        if (numbered ? given == choice : value->type == TW_TEXT && tw_texts_equal(value, &word))
            return choice;
        if (!choices[word.size])
            return 0;
        choices += word.size + 1;
    }
}
