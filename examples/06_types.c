/* Your own vocabulary in a tree: a value type that XML can spell, an enum and a script function. */
#include <stdlib.h>

#include "run.h"

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <Sequence>"
                          "    <GoTo bed='2;7' gear='SLOW' reached='{here}'/>"
                          "    <Script code='gear := row_of(here) > 1 ? FAST : SLOW'/>"
                          "    <GoTo bed='0;0' gear='{gear}'/>"
                          "  </Sequence>"
                          "</BehaviorTree></root>";

enum { SLOW = 1, FAST = 2 };

typedef struct bed {
    long row;
    long column;
} bed;

/* "row;column". A literal is parsed once, at load, where a bad one is reported. */
static bool parse_bed(const char *text, void *object) {
    bed *place = object;
    char *end = NULL;
    place->row = strtol(text, &end, 10);
    if (end == text || *end != ';')
        return false;
    const char *column = end + 1;
    place->column = strtol(column, &end, 10);
    return end != column && *end == '\0';
}

static size_t format_bed(const void *object, char *text, size_t capacity) {
    const bed *place = object;
    return (size_t)snprintf(text, capacity, "%ld;%ld", place->row, place->column);
}

static const tw_object_type bed_type = {
    .name = "Bed", .size = sizeof(bed), .parse = parse_bed, .format = format_bed};

static bool row_of(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    (void)context;
    if (tw_object_type_of(arguments[0]) != &bed_type) {
        tw_fail(node, "row_of takes a Bed");
        return false;
    }
    const bed *place = arguments[0].as.object;
    *result = tw_int(place->row);
    return true;
}

enum { BED, GEAR, REACHED };
static const tw_port go_to_ports[] = {
    [BED] = {.name = "bed", .type = TW_OBJECT, .object = &bed_type},
    [GEAR] = {.name = "gear", .type = TW_INT},
    [REACHED] = {.name = "reached", .type = TW_OBJECT, .object = &bed_type, .direction = TW_OUT},
};

static tw_status go_to(tw_node *node) {
    const bed *place = tw_get_object(node, BED, &bed_type);
    int64_t gear = 0;
    if (!place || !tw_get_int(node, GEAR, &gear))
        return TW_ERROR;
    printf("going %s to row %ld, column %ld\n", gear == FAST ? "fast" : "slowly", place->row,
           place->column);
    return tw_set_object(node, REACHED, &bed_type, place) ? TW_SUCCESS : TW_ERROR;
}

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_enum(registry, "SLOW", SLOW);
    tw_add_enum(registry, "FAST", FAST);
    tw_add_function(registry, "row_of", &(tw_function){.call = row_of, .argument_count = 1});
    tw_add_type(registry, &(tw_node_type){.name = "GoTo",
                                          .behavior = &(tw_behavior){.tick = go_to},
                                          .ports = go_to_ports,
                                          .port_count = TW_COUNT(go_to_ports)});
    int exit_status = load_and_run(registry, xml);
    tw_registry_destroy(registry);
    return exit_status;
}
