/* The constants. Most literals were converted at load, and their texts would only waste flash. */
#include <inttypes.h>
#include <math.h>

#include "compile/emit.h"
#include "core/pool.h"

static void mark_used(tw_emitter *emitter, tw_operand operand) {
    if (tw_is_constant(operand))
        emitter->constant_operands[operand / sizeof(tw_value)] = true;
}

void tw_choose_constants(tw_emitter *emitter) {
    const tw_program *program = emitter->program;
    const tw_draft *draft = emitter->draft;
    emitter->constant_operands = TW_NEW_ARRAY(emitter->arena, tw_operand, draft->constants.count);
    mark_used(emitter, TW_UNBOUND);
    for (uint32_t i = 0; i < program->record_count; i++) {
        tw_below below = tw_below_of(&program->records[i]);
        for (uint32_t port = 0; port < program->records[i].port_count; port++)
            mark_used(emitter, program->records[i].links[port]);
        for (uint32_t k = 0; k < below.count; k++)
            mark_used(emitter, below.operands[k]);
    }
    for (uint32_t i = 0; i < draft->code.count; i++) {
        mark_used(emitter, draft->code.items[i].a);
        mark_used(emitter, draft->code.items[i].b);
    }
    for (uint32_t i = 0; i < program->initial_value_count; i++)
        mark_used(emitter, program->initial_values[i].constant);
    for (uint32_t i = 0, kept = 0; i < draft->constants.count; i++)
        if (emitter->constant_operands[i])
            emitter->constant_operands[i] = kept++ * (uint32_t)sizeof(tw_value) + TW_IN_CONSTANTS;
}

/* From the bits, since printf's %a follows the locale. Without <math.h>, only bits can say that a
 * number is not finite. */
static void emit_real(tw_emitter *emitter, const tw_value *value) {
    enum { FRACTION_BITS = 52, EXPONENT_MASK = 0x7FF, EXPONENT_BIAS = 1023 };
    if (!isfinite(value->as.real)) {
        tw_emit(emitter, ".integer = %" PRId64 " /* %s */", value->as.integer,
                isnan(value->as.real) ? "NaN" : "infinite");
        return;
    }
    uint64_t bits = (uint64_t)value->as.integer;
    int exponent = (int)(bits >> FRACTION_BITS & EXPONENT_MASK);
    char decimal[TW_NUMBER_TEXT_SIZE];
    tw_format_value(*value, decimal, sizeof decimal);
    tw_emit(emitter, ".real = %s0x%d.%013" PRIx64 "p%d /* %s */", value->as.integer < 0 ? "-" : "",
            exponent != 0, bits & ((UINT64_C(1) << FRACTION_BITS) - 1),
            (exponent ? exponent : 1) - EXPONENT_BIAS, decimal);
}

/* `name` is what emit_content called the content of a text or a list. */
static void emit_value(tw_emitter *emitter, const tw_value *value, const char *name) {
    tw_emit(emitter, "{{");
    if (value->type == TW_REAL)
        emit_real(emitter, value);
    else if (value->type == TW_TEXT)
        tw_emit(emitter, ".text = $_%s.text", name);
    else if (value->type == TW_LIST && value->size)
        tw_emit(emitter, ".items = $_%s", name);
    else if (value->type == TW_LIST)
        tw_emit(emitter, ".items = NULL");
    else if (value->type == TW_SCRIPT)
        tw_emit(emitter, ".object = $_code + %td",
                (const tw_instruction *)value->as.object - emitter->draft->linked_code);
    else if (value->as.integer == INT64_MIN)
        tw_emit(emitter, "INT64_MIN");
    else
        tw_emit(emitter, "%" PRId64, value->as.integer);
    tw_emit(emitter, "}, %u, %s, %s}", (unsigned)value->size, tw_type_constant_name(value->type),
            value->storage == TW_CONSTANT ? "TW_CONSTANT" : "0");
}

static void emit_text(tw_emitter *emitter, const tw_value *text, const char *name) {
    const tw_value *spelled = tw_blob_of(text->as.text)->of.spelled;
    if (spelled) {
        tw_emit(emitter, "static const tw_value $_%s_spelled = ", name);
        emit_value(emitter, spelled, NULL);
        tw_emit(emitter, ";\n");
    }
    tw_emit(emitter, "static const struct { tw_blob head; char text[%u]; } $_%s = {",
            (unsigned)text->size + 1, name);
    if (spelled)
        tw_emit(emitter, "{.of.spelled = &$_%s_spelled}, ", name);
    else
        tw_emit(emitter, "{.of.spelled = NULL}, ");
    tw_emit_string(emitter, text->as.text, text->size);
    tw_emit(emitter, "};\n");
}

static const char *name_of_item(tw_emitter *emitter, const char *list, uint32_t item) {
    return tw_arena_format(emitter->arena, "%s_%u", list, (unsigned)item);
}

static void emit_row(tw_emitter *emitter, const tw_value *value, const char *name) {
    tw_emit(emitter, "    ");
    emit_value(emitter, value, name);
    tw_emit(emitter, ",\n");
}

static void emit_content(tw_emitter *emitter, const tw_value *value, const char *name) {
    if (value->type == TW_TEXT)
        emit_text(emitter, value, name);
    if (value->type != TW_LIST || !value->size)
        return;
    for (uint32_t i = 0; i < value->size; i++)
        emit_content(emitter, &value->as.items[i], name_of_item(emitter, name, i));
    tw_emit(emitter, "static const tw_value $_%s[] = {\n", name);
    for (uint32_t i = 0; i < value->size; i++)
        emit_row(emitter, &value->as.items[i], name_of_item(emitter, name, i));
    tw_emit(emitter, "};\n");
}

static void for_each_kept(tw_emitter *emitter,
                          void (*emit)(tw_emitter *, const tw_value *, const char *name)) {
    for (uint32_t i = 0; i < emitter->draft->constants.count; i++)
        if (emitter->constant_operands[i])
            emit(emitter, &emitter->program->constants[i], name_of_item(emitter, "content", i));
}

void tw_emit_constants(tw_emitter *emitter) {
    tw_emit(emitter, "\n");
    for_each_kept(emitter, emit_content);
    tw_emit(emitter, "static const tw_value $_constants[] = {\n");
    for_each_kept(emitter, emit_row);
    tw_emit(emitter, "};\n");
}
