/* Messages on a blackboard. Arrays of one kind of item share an object type, whatever their bounds,
 * so that any can go where another can; a bound is checked when a field is set. */
#include <stdio.h>
#include <string.h>

#include <tickwood/structure.h>

#include "ros/messages/interfaces.h"
#include "ros/messages/primitives.h"
#include "ros/messages/routes.h"

static tw_message message_of(const void *object) {
    return *(const tw_message *)object;
}

static bool fill(void *object, tw_message message) {
    *(tw_message *)object = message;
    return message.type != NULL;
}

/* An object that is being filled lies in the engine's pool, which knows its type. */
static const tw_message_type *type_to_fill(const void *object) {
    tw_value value = tw_value_of(TW_OBJECT, 0, 0);
    value.as.object = object;
    return (const tw_message_type *)tw_object_type_of(value);
}

static tw_message kept_if(bool good, tw_message message) {
    if (good)
        return message;
    tw_message_release(message);
    return tw_no_message();
}

static bool parse_object(const char *text, void *object) {
    tw_message message = tw_message_create(type_to_fill(object));
    return fill(object, kept_if(tw_message_parse(message, text, NULL), message));
}

static size_t format_object(const void *object, char *text, size_t capacity) {
    return tw_message_format(message_of(object), text, capacity);
}

static bool copy_object(const void *from, void *to) {
    return fill(to, tw_message_retain(message_of(from)));
}

static void destroy_object(void *object) {
    tw_message_release(message_of(object));
}

static bool objects_equal(const void *a, const void *b) {
    return tw_message_equal(message_of(a), message_of(b));
}

static size_t encode_object(const void *object, void *bytes, size_t capacity) {
    tw_message message = message_of(object);
    if (!message.type->item)
        return tw_message_encode(message, bytes, capacity);
    /* It will be read back as a sequence, so a fixed array needs its count too. */
    tw_sequence items = tw_contents_of(message);
    return tw_message_encode((tw_message){message.type->general, &items, message.store}, bytes,
                             capacity);
}

static bool decode_object(const void *bytes, size_t size, void *object) {
    return fill(object, tw_message_decode(type_to_fill(object), bytes, size, NULL));
}

static bool find_field(const tw_object_type *type, const char *path, tw_field *field, char *fault,
                       size_t capacity) {
    tw_ros_error error;
    const tw_route *route = tw_find_route((const tw_message_type *)type, path, &error);
    if (!route) {
        (void)snprintf(fault, capacity, "%s", error.text);
        return false;
    }
    *field = (tw_field){.type = tw_message_value_type(route->to), .route = route};
    if (field->type == TW_OBJECT)
        field->object = tw_message_object_type(route->to);
    if (route->to->form == TW_FORM_UNSIGNED && route->to->size == sizeof(uint64_t))
        field->type = TW_ANY; /* a large one is a real */
    return true;
}

static tw_value get_field(const void *object, const tw_field *field, void *part) {
    tw_message found = tw_message_follow(message_of(object), field->route);
    if (!found.type || field->type != TW_OBJECT)
        return tw_message_value(found);
    fill(part, tw_message_retain(found));
    return tw_value_of(TW_OBJECT, 0, 0);
}

static bool set_field(const void *object, const tw_field *field, tw_value value, void *changed) {
    const tw_route *route = field->route;
    tw_message copy =
        object ? tw_message_clone(message_of(object)) : tw_message_create(route->from);
    return fill(changed, kept_if(tw_message_set(tw_message_follow(copy, route), "", value), copy));
}

static size_t count_items(const void *object) {
    return tw_contents_of(message_of(object)).count;
}

static tw_value get_item(const void *object, size_t index) {
    tw_message array = message_of(object);
    if (index >= tw_contents_of(array).count)
        return tw_none();
    return tw_primitive_at(array.type->item, tw_item_of(array, index).data);
}

static void explain(const tw_object_type *type, const char *text, char *fault, size_t capacity) {
    tw_ros_error error = {""};
    tw_message message = tw_message_create((const tw_message_type *)type);
    tw_message_parse(message, text, &error);
    tw_message_release(message);
    (void)snprintf(fault, capacity, "%s", error.text);
}

static const double *twist_in(const void *object) {
    return tw_message_twist(message_of(object));
}

double *tw_message_twist(tw_message message) {
    if (!message.type || message.type->object.structure->twist != twist_in)
        return NULL;
    /* Only the stamped one has a string, and its Twist comes last. */
    if (message.type->has_sequences)
        message = tw_member_of(message, &message.type->members[message.type->member_count - 1]);
    return message.type->size == 6 * sizeof(double) && !message.type->has_sequences ? message.data
                                                                                    : NULL;
}

#define FIELDS                                                                  \
    .find = find_field, .get = get_field, .set = set_field, .explain = explain, \
    .define = tw_list_used_definitions

void tw_fill_object_type(tw_message_type *type, const char *name) {
    static const tw_structure of_single = {FIELDS};
    static const tw_structure of_array = {FIELDS, .count = count_items, .item = get_item};
    static const tw_structure of_twist = {FIELDS, .twist = twist_in};
    bool is_twist =
        !strcmp(name, "geometry_msgs/msg/Twist") || !strcmp(name, "geometry_msgs/msg/TwistStamped");
    type->object = (tw_object_type){
        .name = name,
        .size = sizeof(tw_message),
        .parse = parse_object,
        .format = format_object,
        .copy = copy_object,
        .destroy = destroy_object,
        .equal = objects_equal,
        .encode = encode_object,
        .decode = decode_object,
        .structure = type->item ? &of_array
                     : is_twist ? &of_twist
                                : &of_single,
    };
}

const tw_object_type *tw_message_object_type(const tw_message_type *type) {
    return type ? &type->general->object : NULL;
}

tw_message tw_message_in(tw_value value) {
    const tw_object_type *type = tw_object_type_of(value);
    return type && type->destroy == destroy_object ? message_of(value.as.object) : tw_no_message();
}
