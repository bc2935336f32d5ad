#include "host/record_values.h"

#include <math.h>
#include <stdlib.h>

#include "compile/field_values.h"
#include "core/convert.h"

enum { LONGEST_ABRIDGED_TEXT = 1024 };

static uint32_t define_interfaces(tw_value_coder *coder, const tw_object_type *type) {
    tw_buffer files = {0};
    size_t size = type->structure->define(type, NULL, 0);
    /* Another thread may load a type in between. */
    while (size > files.size && tw_make_room(&files, size)) {
        files.size = size;
        size = type->structure->define(type, files.data, size);
    }
    uint32_t number = tw_define(coder->queue, TW_BLOCK_INTERFACES, &files);
    free(files.data);
    return number;
}

static unsigned traits_of(const tw_object_type *type) {
    const tw_structure *structure = type->structure;
    return (type->parse ? TW_TRAIT_PARSES : 0U) | (type->format ? TW_TRAIT_FORMATS : 0U) |
           (structure && structure->find ? TW_TRAIT_FIELDS : 0U) |
           (structure && structure->set ? TW_TRAIT_SETS : 0U) |
           (structure && structure->count ? TW_TRAIT_ITEMS : 0U);
}

static uint32_t define_type(tw_value_coder *coder, const tw_object_type *type) {
    tw_buffer out = {0};
    /* Types are told apart by their addresses, so two may have one name. */
    uint32_t namesakes = 0;
    for (uint32_t i = 0; i < coder->types.count; i++)
        namesakes += !strcmp(coder->types.items[i].type->name, type->name);
    uint32_t interfaces = tw_is_opaque(type) ? 0 : define_interfaces(coder, type);
    out.failed = !interfaces && !tw_is_opaque(type);
    tw_emit_string(&out, type->name);
    tw_emit_number(&out, namesakes);
    tw_emit_number(&out, interfaces);
    tw_emit_number(&out, traits_of(type));
    uint32_t number = tw_define(coder->queue, TW_BLOCK_OBJECT_TYPE, &out);
    free(out.data);
    return number && TW_PUSH(&coder->arena, coder->types, (tw_numbered_type){type, number, false})
               ? number
               : 0;
}

static tw_numbered_type *find_type(const tw_value_coder *coder, const tw_object_type *type) {
    for (uint32_t i = 0; i < coder->types.count; i++)
        if (coder->types.items[i].type == type)
            return &coder->types.items[i];
    return NULL;
}

void tw_emit_object_type(tw_buffer *out, tw_value_coder *coder, const tw_object_type *type) {
    const tw_numbered_type *known = find_type(coder, type);
    uint32_t number = known ? known->number : 0;
    if (type && !number)
        out->failed |= !(number = define_type(coder, type));
    tw_emit_number(out, number);
}

static void emit_real(tw_buffer *out, const tw_value *value) {
    double real = value->as.real;
    if (fabs(real) < 0x1p40 && real == (double)(int64_t)real && (real != 0 || !signbit(real))) {
        tw_emit_byte(out, TW_WHOLE_REAL);
        tw_emit_signed(out, (int64_t)real);
        return;
    }
    unsigned char bytes[1 + sizeof real] = {TW_REAL};
    for (size_t i = 0; i < sizeof real; i++)
        bytes[1 + i] = (unsigned char)((uint64_t)value->as.integer >> 8 * i);
    tw_emit_bytes(out, bytes, sizeof bytes);
}

static void emit_scalar(tw_buffer *out, const tw_value *value) {
    if (value->type == TW_REAL) {
        emit_real(out, value);
        return;
    }
    tw_emit_byte(out, value->type <= TW_TEXT ? value->type : TW_NONE);
    if (value->type == TW_TEXT)
        tw_emit_sized(out, value->as.text, value->size);
    else if (value->type == TW_BOOL || value->type == TW_INT)
        tw_emit_signed(out, value->as.integer);
}

static size_t encode(const tw_value *value, void *bytes, size_t capacity) {
    return tw_object_type_of(*value)->encode(value->as.object, bytes, capacity);
}

static size_t format(const tw_value *value, void *text, size_t capacity) {
    return tw_format_value(*value, text, capacity);
}

static void put_size_before(tw_buffer *out, size_t start) {
    size_t size = out->size - start;
    tw_emit_number(out, size);
    if (out->failed)
        return;
    unsigned char number[TW_LONGEST_NUMBER];
    size_t length = out->size - start - size;
    memcpy(number, out->data + start + size, length);
    memmove(out->data + start + length, out->data + start, size);
    memcpy(out->data + start, number, length);
}

static void emit_made(tw_buffer *out, const tw_value *value,
                      size_t (*make)(const tw_value *value, void *bytes, size_t capacity)) {
    for (size_t size = 0; tw_make_room(out, size + 1);) {
        size_t room = out->capacity - out->size;
        size = make(value, out->data + out->size, room);
        if (size < room) {
            out->size += size;
            put_size_before(out, out->size - size);
            return;
        }
    }
}

/* `format` does all of its work however little room it gets, so a wordy type is not asked again. */
static void emit_short_text(tw_buffer *out, const tw_value_coder *coder, const tw_value *value) {
    const tw_object_type *type = tw_object_type_of(*value);
    tw_numbered_type *known = find_type(coder, type);
    char text[LONGEST_ABRIDGED_TEXT];
    bool is_asked = known && !known->is_wordy && type->size < sizeof text;
    size_t size = is_asked ? tw_format_value(*value, text, sizeof text) : sizeof text;
    if (size >= sizeof text) {
        (void)snprintf(text, sizeof text, "<%s>", type->name);
        size = strlen(text);
        if (known)
            known->is_wordy = true;
    }
    tw_emit_sized(out, text, size);
}

static void emit_value(tw_buffer *out, tw_value_coder *coder, const tw_value *value,
                       uint32_t depth);

/* All that the tree can get out of the object without its type's code. */
static void emit_opaque(tw_buffer *out, tw_value_coder *coder, const tw_value *value,
                        uint32_t depth) {
    const tw_object_type *type = tw_object_type_of(*value);
    const tw_structure *array = tw_array_structure(type);
    size_t start = out->size;
    if (type->encode && !coder->abridges)
        emit_made(out, value, encode);
    else
        tw_emit_sized(out, value->as.object, type->copy || coder->abridges ? 0 : type->size);
    if (coder->abridges)
        emit_short_text(out, coder, value);
    else
        emit_made(out, value, format);
    size_t count = array ? array->count(value->as.object) : 0;
    tw_emit_number(out, count);
    for (size_t i = 0; i < count; i++) {
        tw_value item = array->item(value->as.object, i);
        emit_scalar(out, &item);
    }
    for (uint32_t i = 0; depth < TW_DEEPEST_PART && i < coder->fields.count; i++) {
        const tw_found_field *found = &coder->fields.items[i];
        tw_value field;
        if (found->whole != type)
            continue;
        out->failed |= tw_read_field(coder->instance, value, &found->field, &field) != TW_OK;
        tw_emit_number(out, i + 1);
        emit_value(out, coder, &field, depth + 1);
        tw_release(coder->instance, &field);
    }
    tw_emit_number(out, 0);
    put_size_before(out, start);
}

static void emit_value(tw_buffer *out, tw_value_coder *coder, const tw_value *value,
                       uint32_t depth) {
    if (value->type == TW_LIST) {
        tw_emit_byte(out, TW_LIST);
        tw_emit_number(out, value->size);
        for (uint32_t i = 0; i < value->size; i++)
            emit_scalar(out, &value->as.items[i]);
    } else if (value->type == TW_OBJECT) {
        const tw_object_type *type = tw_object_type_of(*value);
        tw_emit_byte(out, TW_OBJECT);
        tw_emit_object_type(out, coder, type);
        if (tw_is_opaque(type))
            emit_opaque(out, coder, value, depth);
        else
            emit_made(out, value, encode);
    } else {
        emit_scalar(out, value);
    }
}

void tw_emit_value(tw_buffer *out, tw_value_coder *coder, const tw_value *value) {
    emit_value(out, coder, value, 0);
}
