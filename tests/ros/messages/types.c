#include "types.h"

#include <stdlib.h>

tw_ros_error last_error;
static tw_interfaces *interfaces;

static void destroy_interfaces(void *context) {
    tw_interfaces_destroy(context);
    interfaces = NULL;
}

tw_interfaces *test_interfaces(void) {
    if (!interfaces) {
        interfaces = tw_interfaces_create();
        assert_true(tw_add_cleanup(rig.registry, destroy_interfaces, interfaces));
    }
    return interfaces;
}

void define(const char *name, const char *definition) {
    assert_true(tw_interfaces_add_definition(test_interfaces(), name, definition));
}

const tw_message_type *type_named(const char *name) {
    const tw_message_type *type = tw_find_message_type(test_interfaces(), name, &last_error);
    if (!type)
        fail_msg("%s", last_error.text);
    return type;
}

const tw_message_type *type_of_fields(const char *definition) {
    define("test/msg/T", definition);
    return type_named("test/msg/T");
}

static void release(void *context) {
    tw_message_release(*(tw_message *)context);
    free(context);
}

tw_message released_later(tw_message message) {
    assert_non_null(message.type);
    tw_message *kept = malloc(sizeof *kept);
    *kept = message;
    assert_true(tw_add_cleanup(rig.registry, release, kept));
    return message;
}

tw_message message_of(const tw_message_type *type, const char *literal) {
    tw_message message = released_later(tw_message_create(type));
    if (!tw_message_parse(message, literal, &last_error))
        fail_msg("%s: %s", literal, last_error.text);
    return message;
}

const char *formatted(tw_message message) {
    size_t size = tw_message_format(message, NULL, 0);
    char *line = malloc(size + 1);
    assert_int_equal(tw_message_format(message, line, size + 1), size);
    text_clear(&rig.scratch);
    text_add(&rig.scratch, "%s", line);
    free(line);
    return text_of(&rig.scratch);
}

unsigned char *encoded(tw_message message, size_t *size) {
    *size = tw_message_encode(message, NULL, 0);
    unsigned char *bytes = memset(malloc(*size), 0xAA, *size);
    assert_int_equal(tw_message_encode(message, bytes, *size), *size);
    return bytes;
}

const char *fault_of(const char *name) {
    assert_null(tw_find_message_type(test_interfaces(), name, &last_error));
    return last_error.text;
}
