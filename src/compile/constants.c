/* The program's constants. Equal ones are stored once. */
#include <string.h>

#include "compile/draft.h"
#include "compile/field_values.h"
#include "compile/text.h"
#include "core/convert.h"

static void *take_from_program(void *context, void *memory, size_t size) {
    return memory || !size ? NULL : tw_arena_take(context, 1, size);
}

void tw_start_constants(tw_draft *draft) {
    draft->converter_allocator = (tw_allocator){take_from_program, &draft->outline->arena};
    draft->converter =
        (tw_instance){.program = draft->program, .allocator = &draft->converter_allocator};
    (void)TW_PUSH(draft->scratch, draft->constants, tw_none());
}

static tw_operand append(tw_draft *draft, tw_value value) {
    (void)TW_PUSH(draft->scratch, draft->constants, value);
    return (draft->constants.count - 1) * (uint32_t)sizeof(tw_value) + TW_IN_CONSTANTS;
}

static tw_operand append_known(tw_draft *draft, tw_value value, const char *key) {
    tw_operand *operand = TW_NEW(draft->scratch, tw_operand);
    *operand = append(draft, value);
    *tw_map_place(&draft->known_constants, draft->scratch, value.type, key) = operand;
    return *operand;
}

tw_operand tw_scalar_constant(tw_draft *draft, tw_value scalar) {
    /* The bits, seven to a byte so that none is a NUL. */
    char key[11] = {0};
    for (size_t i = 0; i < sizeof key - 1; i++)
        key[i] = (char)(0x80 | (uint64_t)scalar.as.integer >> 7 * i);
    const tw_operand *known = tw_map_get(&draft->known_constants, scalar.type, key);
    return known ? *known : append_known(draft, scalar, tw_arena_string(draft->scratch, key));
}

tw_operand tw_script_constant(tw_draft *draft, uint32_t first) {
    return append(draft, tw_value_of(TW_SCRIPT, first, 0));
}

/* A constant text carries the number that it spells, so that no tick has to parse it. */
static void freeze_text(tw_draft *draft, tw_value *text) {
    tw_value number = tw_spell_with(draft->compiler->registry, text->as.text, text->size);
    text->storage = TW_CONSTANT;
    tw_blob_of(text->as.text)->of.spelled =
        number.type ? tw_arena_copy(&draft->outline->arena, &number, 1, sizeof number) : NULL;
}

tw_operand tw_text_constant(tw_draft *draft, const char *text) {
    const tw_operand *known = tw_map_get(&draft->known_constants, TW_TEXT, text);
    if (known)
        return *known;
    size_t size = strlen(text);
    tw_blob *blob = tw_arena_take(&draft->outline->arena, 1, sizeof *blob + size + 1);
    tw_value value = tw_text_of_size(memcpy(blob + 1, text, size + 1), size);
    freeze_text(draft, &value);
    return append_known(draft, value, value.as.text);
}

/* An object's place is made first, so that running out of memory cannot lose it. */
static void expect_constant(tw_draft *draft, tw_type type) {
    if (type == TW_OBJECT)
        (void)TW_PUSH(&draft->outline->arena, draft->outline->literals, tw_none());
}

/* Takes a value that the converter made. */
static tw_operand adopt_constant(tw_draft *draft, tw_value value) {
    tw_outline *outline = draft->outline;
    if (value.type <= TW_TEXT)
        return value.type == TW_TEXT ? tw_text_constant(draft, value.as.text)
                                     : tw_scalar_constant(draft, value);
    value.storage = TW_CONSTANT;
    if (value.type == TW_OBJECT)
        outline->literals.items[outline->literals.count - 1] = value;
    for (uint32_t i = 0; value.type == TW_LIST && i < value.size; i++)
        if (value.as.items[i].type == TW_TEXT)
            freeze_text(draft, (tw_value *)&value.as.items[i]);
    return append(draft, value);
}

tw_operand tw_convert_constant(tw_draft *draft, tw_operand constant, const tw_entry_rule *to) {
    tw_value from = *tw_constant_at(draft, constant);
    tw_value value = tw_none();
    if (to->type == TW_ANY || (to->type == from.type && to->type <= TW_TEXT))
        return constant;
    expect_constant(draft, (tw_type)to->type);
    if (tw_convert(&draft->converter, &from, to, &value))
        return TW_UNBOUND;
    bool is_the_same = value.type > TW_TEXT && value.storage == TW_CONSTANT;
    if (is_the_same)
        return constant;
    tw_operand converted = adopt_constant(draft, value);
    if (value.type == TW_OBJECT) {
        tw_parsed_literal literal = {from, *tw_constant_at(draft, converted)};
        (void)TW_PUSH(&draft->outline->arena, draft->outline->origin.literals, literal);
    }
    return converted;
}

tw_operand tw_field_constant(tw_draft *draft, tw_operand whole, const tw_field *field) {
    tw_value value;
    expect_constant(draft, field->type);
    tw_read_field(&draft->converter, tw_constant_at(draft, whole), field, &value);
    return value.type == TW_NONE ? TW_UNBOUND : adopt_constant(draft, value);
}

tw_operand tw_function_constant(tw_draft *draft, const tw_function *function, const char *name) {
    tw_operand number = tw_scalar_constant(draft, tw_int(draft->functions.count));
    (void)TW_PUSH(draft->scratch, draft->functions, function);
    (void)TW_PUSH(draft->scratch, draft->function_names, name);
    return number;
}

const char *tw_kept_name(tw_draft *draft, const char *name) {
    void **kept = tw_map_place(&draft->known_names, draft->scratch, 0, name);
    return *kept ? *kept : (*kept = tw_arena_string(&draft->outline->arena, name));
}
