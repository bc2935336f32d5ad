/* Values from a recording. A ROS message is real again. An object of a user's type is only what was
 * recorded of it: its bytes, its text, its items and the fields that the tree names. */
#include <stdlib.h>

#include "observe/stand_in.h"
#include "ros/messages/interfaces.h"

typedef struct stand_in_type {
    tw_object_type object; /* first, so that either leads to the other */
    tw_structure structure;
    tw_stand_in_tree *tree;
    uint32_t number;
} stand_in_type;

/* An object is a pointer to one of these. */
typedef struct opaque {
    size_t references;
    tw_stand_in_tree *tree;
    tw_bytes encoding;
    tw_bytes text;
    tw_value *items;
    size_t count;
    tw_reader fields;
    size_t size;
    unsigned char bytes[];
} opaque;

static opaque *opaque_of(const void *object) {
    return *(opaque *const *)object;
}

static tw_value take_scalar_of(tw_reader *in, unsigned tag) {
    if (tag == TW_TEXT) {
        tw_bytes text = tw_take_bytes(in);
        return tw_text_of_size((const char *)text.data, text.size);
    }
    if (tag == TW_REAL && tw_bytes_left(in) >= sizeof(double)) {
        uint64_t bits = tw_word_at(in->next) | (uint64_t)tw_word_at(in->next + 4) << 32;
        in->next += sizeof bits;
        return tw_value_of(TW_REAL, (int64_t)bits, 0);
    }
    if (tag == TW_WHOLE_REAL)
        return tw_real((double)tw_take_signed(in));
    if (tag == TW_BOOL || tag == TW_INT)
        return tag == TW_BOOL ? tw_bool(tw_take_signed(in) != 0) : tw_int(tw_take_signed(in));
    if (tag != TW_NONE)
        tw_refuse_as_damaged(in);
    return tw_none();
}

static tw_value take_scalar(tw_reader *in) {
    return take_scalar_of(in, (unsigned)tw_take_number(in, TW_WHOLE_REAL));
}

static tw_value take_list(tw_reader *in, tw_buffer *items) {
    size_t count = (size_t)tw_take_number(in, tw_bytes_left(in));
    tw_empty_buffer(items);
    for (size_t i = 0; i < count && !in->fault; i++) {
        tw_value item = take_scalar(in);
        tw_emit_bytes(items, &item, sizeof item);
    }
    if (items->failed)
        tw_refuse_bytes(in, "out of memory", NULL);
    return tw_list((const tw_value *)items->data, count);
}

tw_taken_value tw_take_value(tw_reader *in, tw_stand_in_tree *tree) {
    tw_taken_value taken = {.value.type = TW_OBJECT};
    unsigned tag = (unsigned)tw_take_number(in, TW_WHOLE_REAL);
    if (tag != TW_OBJECT)
        taken.value = tag == TW_LIST ? take_list(in, &tree->items) : take_scalar_of(in, tag);
    else if ((taken.type = tw_take_object_type(in, tree)))
        taken.object = tw_take_bytes(in);
    else
        tw_refuse_as_damaged(in);
    return in->fault ? (tw_taken_value){0} : taken;
}

tw_value tw_take_owned_value(tw_reader *in, tw_stand_in_tree *tree, tw_instance *instance) {
    tw_taken_value taken = tw_take_value(in, tree);
    tw_value owned = tw_none();
    void *object = taken.type ? tw_new_object(instance, taken.type) : NULL;
    bool filled = object && taken.type->decode(taken.object.data, taken.object.size, object);
    if (taken.type ? tw_adopt_object(instance, object, filled, &owned)
                   : tw_keep(instance, &taken.value, &owned))
        tw_refuse_bytes(in, "a value in it cannot be read", NULL);
    return owned;
}

static void destroy(void *object) {
    opaque *shared = opaque_of(object);
    if (--shared->references)
        return;
    free(shared->items);
    free(shared);
}

bool tw_is_stand_in_type(const tw_object_type *type) {
    return type && type->destroy == destroy;
}

/* An object that is being filled lies in the engine's pool, which knows its type. */
static const stand_in_type *type_to_fill(const void *object) {
    return (const stand_in_type *)tw_blob_of(object)->of.type;
}

static bool decode(const void *bytes, size_t size, void *object) {
    opaque *made = malloc(sizeof *made + size);
    if (!made)
        return false;
    *made = (opaque){.references = 1, .tree = type_to_fill(object)->tree, .size = size};
    tw_reader in = tw_reader_of((tw_bytes){memcpy(made->bytes, bytes, size), size});
    made->encoding = tw_take_bytes(&in);
    made->text = tw_take_bytes(&in);
    made->count = (size_t)tw_take_number(&in, tw_bytes_left(&in));
    made->items = calloc(made->count + 1, sizeof *made->items);
    for (size_t i = 0; made->items && i < made->count; i++)
        made->items[i] = take_scalar(&in);
    made->fields = in;
    *(opaque **)object = made;
    if (made->items && !in.fault)
        return true;
    destroy(object);
    return false;
}

/* As the real type would, so that the canonical state is the same. */
static size_t encode(const void *object, void *bytes, size_t capacity) {
    tw_bytes encoding = opaque_of(object)->encoding;
    if (encoding.size && encoding.size <= capacity)
        memcpy(bytes, encoding.data, encoding.size);
    return encoding.size;
}

static bool copy(const void *from, void *to) {
    *(opaque **)to = opaque_of(from);
    opaque_of(from)->references++;
    return true;
}

static size_t format(const void *object, char *text, size_t capacity) {
    tw_bytes own = opaque_of(object)->text;
    if (capacity) {
        size_t size = own.size < capacity ? own.size : capacity - 1;
        *(char *)mempcpy(text, own.data, size) = '\0';
    }
    return own.size;
}

static bool same_bytes(tw_bytes a, tw_bytes b) {
    return a.size == b.size && !memcmp(a.data, b.data, a.size);
}

/* Only an edited tree goes by this. The recorded one is told how each comparison came out. */
static bool equal(const void *a, const void *b) {
    const opaque *first = opaque_of(a);
    const opaque *second = opaque_of(b);
    return first->encoding.size && second->encoding.size
               ? same_bytes(first->encoding, second->encoding)
               : same_bytes(first->text, second->text);
}

/* What the real type's code made is the next thing that a built-in node was seen to write. */
static bool take_what_was_made(void *object) {
    const stand_in_type *type = type_to_fill(object);
    tw_reader in = *type->tree->cues;
    if (!tw_bytes_left(&in) || *in.next++ != TW_CUE_OBJECT)
        return false;
    tw_take_u32(&in);
    tw_taken_value made = tw_take_value(&in, type->tree);
    return made.type == &type->object && decode(made.object.data, made.object.size, object);
}

static bool make_of_text_alone(const char *text, void *object) {
    tw_buffer out = {0};
    tw_emit_number(&out, 0);
    tw_emit_sized(&out, text, strlen(text));
    tw_emit_bytes(&out, "\0", 2);
    bool made = !out.failed && decode(out.data, out.size, object);
    free(out.data);
    return made;
}

static bool parse(const char *text, void *object) {
    const stand_in_type *type = type_to_fill(object);
    if (type->tree->cues)
        return take_what_was_made(object);
    const tw_bytes *literal = tw_map_get(&type->tree->literals, type->number, text);
    return literal ? decode(literal->data, literal->size, object)
                   : make_of_text_alone(text, object);
}

static bool set(const void *object, const tw_field *field, tw_value value, void *changed) {
    (void)object;
    (void)field;
    (void)value;
    return type_to_fill(changed)->tree->cues && take_what_was_made(changed);
}

static bool find(const tw_object_type *type, const char *path, tw_field *field, char *fault,
                 size_t capacity) {
    const stand_in_type *own = (const stand_in_type *)type;
    const tw_field *known = tw_map_get(&own->tree->fields, own->number, path);
    if (known)
        *field = *known;
    else
        (void)snprintf(fault, capacity, "the recording does not hold the field '%s' of %s", path,
                       type->name);
    return known != NULL;
}

static tw_value get(const void *object, const tw_field *field, void *part) {
    tw_reader in = opaque_of(object)->fields;
    for (uint32_t number; (number = tw_take_u32(&in));) {
        tw_taken_value taken = tw_take_value(&in, opaque_of(object)->tree);
        if (number != *(const uint32_t *)field->route)
            continue;
        if (field->type != TW_OBJECT)
            return taken.value.type <= TW_TEXT ? taken.value : tw_none();
        if (taken.type && taken.type == field->object &&
            taken.type->decode(taken.object.data, taken.object.size, part))
            return taken.value;
    }
    return tw_none();
}

static size_t count_items(const void *object) {
    return opaque_of(object)->count;
}

static tw_value get_item(const void *object, size_t index) {
    return index < count_items(object) ? opaque_of(object)->items[index] : tw_none();
}

static void explain(const tw_object_type *type, const char *text, char *fault, size_t capacity) {
    (void)text;
    (void)snprintf(fault, capacity, "%s", ((const stand_in_type *)type)->tree->explanation);
}

static const tw_object_type *make_stand_in(tw_stand_in_tree *tree, uint32_t number,
                                           const char *name, unsigned traits) {
    stand_in_type *type = TW_NEW(&tree->arena, stand_in_type);
    if (!type)
        return NULL;
    *type = (stand_in_type){{.name = name,
                             .size = sizeof(opaque *),
                             .parse = traits & TW_TRAIT_PARSES ? parse : NULL,
                             .format = traits & TW_TRAIT_FORMATS ? format : NULL,
                             .copy = copy,
                             .destroy = destroy,
                             .equal = equal,
                             .encode = encode,
                             .decode = decode,
                             .structure = &type->structure},
                            {.find = traits & TW_TRAIT_FIELDS ? find : NULL,
                             .get = get,
                             .set = traits & TW_TRAIT_SETS ? set : NULL,
                             .count = traits & TW_TRAIT_ITEMS ? count_items : NULL,
                             .item = get_item,
                             .explain = explain},
                            tree,
                            number};
    return &type->object;
}

static const tw_object_type *find_message_type(tw_stand_in_tree *tree, uint32_t files,
                                               const char *name) {
    tw_reader in = tw_read_definition_block(tree->recording, TW_BLOCK_INTERFACES, files);
    void **known = tw_map_place(&tree->object_types, &tree->arena, files, "files");
    if (!known || in.fault || (tw_bytes_left(&in) && in.end[-1]))
        return NULL;
    const char *end = (const char *)in.end;
    for (const char *file = (const char *)in.next; !*known && file < end;) {
        const char *text = file + strlen(file) + 1;
        if (text == end || !tw_interfaces_add_definition(tree->interfaces, file, text))
            return NULL;
        file = text + strlen(text) + 1;
    }
    *known = tree;
    return tw_message_object_type(tw_find_message_type(tree->interfaces, name, NULL));
}

static const tw_object_type *define_type(tw_stand_in_tree *tree, uint32_t number) {
    tw_reader in = tw_read_definition_block(tree->recording, TW_BLOCK_OBJECT_TYPE, number);
    const char *name = tw_take_string(&in);
    tw_take_u32(&in); /* which only keeps namesakes apart */
    uint32_t files = tw_take_u32(&in);
    unsigned traits = tw_take_u32(&in);
    if (!name || in.fault)
        return NULL;
    return files ? find_message_type(tree, files, name) : make_stand_in(tree, number, name, traits);
}

const tw_object_type *tw_take_object_type(tw_reader *in, tw_stand_in_tree *tree) {
    uint32_t number = tw_take_u32(in);
    const tw_object_type *type = tw_map_get(&tree->object_types, number, "");
    if (type || !number)
        return type;
    type = define_type(tree, number);
    void **place = type ? tw_map_place(&tree->object_types, &tree->arena, number, "") : NULL;
    if (place)
        return *place = (void *)type;
    tw_refuse_bytes(in, "the definition of a type that it needs is lost", NULL);
    return NULL;
}

static void keep_for_type(tw_reader *in, tw_map *map, const tw_object_type *type, const char *key,
                          const void *value, size_t size) {
    const stand_in_type *own = tw_is_stand_in_type(type) ? (const stand_in_type *)type : NULL;
    void **place = own ? tw_map_place(map, &own->tree->arena, own->number, key) : NULL;
    if (!place || !(*place = tw_arena_copy(&own->tree->arena, value, 1, size)))
        tw_refuse_as_damaged(in);
}

void tw_take_fields(tw_reader *in, tw_stand_in_tree *tree) {
    uint32_t number = 1;
    for (const char *path; (path = tw_take_string(in)); number++) {
        const tw_object_type *whole = tw_take_object_type(in, tree);
        tw_field field = {.type = (tw_type)tw_take_number(in, TW_OBJECT),
                          .route = tw_arena_copy(&tree->arena, &number, 1, sizeof number)};
        field.object = tw_take_object_type(in, tree);
        if (!field.route || (field.type == TW_OBJECT) != (field.object != NULL))
            tw_refuse_as_damaged(in);
        keep_for_type(in, &tree->fields, whole, path, &field, sizeof field);
    }
}

void tw_take_literals(tw_reader *in, tw_stand_in_tree *tree) {
    for (const char *text; (text = tw_take_string(in));) {
        tw_taken_value literal = tw_take_value(in, tree);
        keep_for_type(in, &tree->literals, literal.type, text, &literal.object,
                      sizeof literal.object);
    }
}
