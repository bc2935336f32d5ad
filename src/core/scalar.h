/* Reading a value as a number or as text, and comparing values. None of it stores anything. */
#ifndef TW_CORE_SCALAR_H
#define TW_CORE_SCALAR_H

#include <float.h>

#include "core/block.h"

static inline bool tw_is_number(const tw_value *value) {
    return value->type >= TW_BOOL && value->type <= TW_REAL;
}

static inline double tw_real_of(const tw_value *number) {
    return number->type == TW_REAL ? number->as.real : (double)number->as.integer;
}

/* BehaviorTree.CPP takes numbers this close as equal, so that 0.1 + 0.2 == 0.3. */
static inline bool tw_reals_equal(double a, double b) {
    return a == b || (a - b <= (double)FLT_EPSILON && b - a <= (double)FLT_EPSILON);
}

static inline bool tw_texts_equal(const tw_value *a, const tw_value *b) {
    return a->size == b->size &&
           (a->as.text == b->as.text || !a->size ||
            (a->as.text[0] == b->as.text[0] && memcmp(a->as.text, b->as.text, a->size) == 0));
}

/* Whether the number that a text spells, or that it spells none, can be known here. Firmware
 * without text hooks must not guess, so otherwise this raises an error; as do the conversions
 * below. */
bool tw_can_spell(tw_instance *instance, const tw_value *text);

/* The value if it is a boolean or a number, what it spells if it is text, or else TW_NONE. */
tw_value tw_as_number(tw_instance *instance, const tw_value *value);

/* Whether the number is a whole one that fits. */
bool tw_is_whole(const tw_value *number, int64_t *integer);

/* To TW_BOOL, TW_INT or TW_REAL; TW_NONE if that would lose something. */
tw_value tw_as_scalar(tw_instance *instance, const tw_value *value, tw_type type);

/* The value if it is text, a number written into `digits`, or else TW_NONE. */
tw_value tw_as_text(tw_instance *instance, const tw_value *value, char digits[TW_NUMBER_TEXT_SIZE]);

bool tw_numbers_equal(const tw_value *a, const tw_value *b);

/* By content. Numbers of different types may be equal; a text never equals a number. */
bool tw_values_equal(const tw_value *a, const tw_value *b);

/* Which of the words in "one|two" the text is, from 1; or 0. Any other value must be that number.
 */
uint32_t tw_choice_of(const tw_value *value, const char *choices);

#endif
