#include "support/stand_ins.h"

#include "support/rig.h"

int running_leaves;

enum { DO, LAG };

/* In the instance, so that a copy goes on from the same place. */
typedef struct leaf_memory {
    uint32_t calls;
    uint32_t lag;
    enum { IDLE, RUNNING, STOPPING } phase;
} leaf_memory;

static const char *name_of(tw_node *node) {
    return tw_node_at(tw_instance_of(node)->program, tw_id(node))->name;
}

static tw_status answer(tw_node *node) {
    static const char letters[] = "IRSFKE";
    leaf_memory *memory = tw_memory(node);
    const char *script = NULL;
    if (!tw_get_text(node, DO, &script))
        return TW_ERROR;
    char letter = script[memory->calls++ % strlen(script)];
    note_call("%s:%c", name_of(node), letter);
    return letter == 'E' ? tw_fail(node, "it broke") : strchr(letters, letter) - letters;
}

static void enter_phase(leaf_memory *memory, int phase) {
    running_leaves += (phase == RUNNING) - (memory->phase == RUNNING);
    memory->phase = phase;
}

/* A leaf that raises an error has not finished, so it is due a halt. */
static tw_status leaf_tick(tw_node *node) {
    leaf_memory *memory = tw_memory(node);
    assert_int_not_equal(memory->phase, STOPPING);
    tw_status status = answer(node);
    enter_phase(memory, status == TW_RUNNING || status == TW_ERROR ? RUNNING : IDLE);
    return status;
}

static tw_status leaf_start(tw_node *node) {
    assert_int_equal(((leaf_memory *)tw_memory(node))->phase, IDLE);
    return leaf_tick(node);
}

static tw_status leaf_go_on(tw_node *node) {
    assert_int_equal(((leaf_memory *)tw_memory(node))->phase, RUNNING);
    return leaf_tick(node);
}

static void leaf_halt(tw_node *node) {
    static const char *const categories[] = {",0", ",1", ""};
    leaf_memory *memory = tw_memory(node);
    assert_int_equal(memory->phase, RUNNING);
    enter_phase(memory, IDLE);
    note_call("%s:halt(%s%s)", name_of(node), tw_halt_cause_name(tw_why_halted(node)),
              categories[tw_how_to_stop(node)]);
}

static void slow_halt(tw_node *node) {
    leaf_memory *memory = tw_memory(node);
    int64_t lag = 0;
    leaf_halt(node);
    assert_true(tw_get_int(node, LAG, &lag));
    memory->phase = STOPPING;
    memory->lag = (uint32_t)lag;
}

static bool slow_stopped(tw_node *node) {
    leaf_memory *memory = tw_memory(node);
    assert_int_equal(memory->phase, STOPPING);
    if (memory->lag) {
        memory->lag--;
        return false;
    }
    note_call("%s:stopped", name_of(node));
    memory->phase = IDLE;
    return true;
}

static bool add_leaves(tw_registry *registry) {
    static const tw_port ports[] = {
        {.name = "do", .type = TW_TEXT, .default_text = "S"},
        {.name = "lag", .type = TW_INT, .default_text = "1"},
    };
    static const struct {
        const char *name;
        tw_behavior behavior;
    } leaves[] = {
        {"A", {.tick = leaf_tick, .halt = leaf_halt}},
        {"B", {.start = leaf_start, .tick = leaf_go_on, .halt = leaf_halt}},
        {"C", {.tick = leaf_tick, .halt = leaf_halt}},
        {"D", {.start = leaf_start, .tick = leaf_go_on, .halt = leaf_halt}},
        {"Check", {.tick = answer, .flags = TW_INSTANT}},
        {"Slow",
         {.start = leaf_start,
          .tick = leaf_go_on,
          .halt = slow_halt,
          .stopped = slow_stopped,
          .stop_deadline_ms = SLOW_DEADLINE_MS}},
    };
    bool added = true;
    for (size_t i = 0; i < TW_COUNT(leaves); i++) {
        tw_behavior behavior = leaves[i].behavior;
        behavior.memory_size = sizeof(leaf_memory);
        tw_node_type type = {.name = leaves[i].name,
                             .kind = behavior.flags & TW_INSTANT ? TW_CONDITION : TW_ACTION,
                             .behavior = &behavior,
                             .ports = ports,
                             .port_count = behavior.stopped ? LAG + 1 : DO + 1};
        added &= tw_add_type(registry, &type);
    }
    return added;
}

static bool label_parse(const char *from, void *object) {
    label *to = object;
    size_t size = strlen(from) + 1;
    to->text = *from == '#' ? rig.allocator.resize(NULL, NULL, size) : NULL;
    return to->text && memcpy(to->text, from, size);
}

static size_t label_format(const void *object, char *to, size_t capacity) {
    return (size_t)snprintf(to, capacity, "%s", ((const label *)object)->text);
}

static bool label_copy(const void *from, void *to) {
    return label_parse(((const label *)from)->text, to);
}

static void label_destroy(void *object) {
    rig.allocator.resize(NULL, ((label *)object)->text, 0);
}

static bool label_equal(const void *a, const void *b) {
    return !strcmp(((const label *)a)->text, ((const label *)b)->text);
}

const tw_object_type label_type = {.name = "Label",
                                   .size = sizeof(label),
                                   .parse = label_parse,
                                   .format = label_format,
                                   .copy = label_copy,
                                   .destroy = label_destroy,
                                   .equal = label_equal};

const tw_object_type point_type = {.name = "Point", .size = sizeof(point)};

tw_status keep_running(tw_node *node) {
    (void)node;
    return TW_RUNNING;
}

enum { IN, OUT };

static bool read_as(tw_node *node, tw_type type, tw_value *value) {
    bool truth = false;
    const char *words = "";
    bool read = false;
    *value = tw_value_of(type, 0, 0);
    switch (type) {
    case TW_BOOL:
        read = tw_get_bool(node, IN, &truth);
        *value = tw_bool(truth);
        return read;
    case TW_INT:
        return tw_get_int(node, IN, &value->as.integer);
    case TW_REAL:
        return tw_get_real(node, IN, &value->as.real);
    case TW_TEXT:
        read = tw_get_text(node, IN, &words);
        *value = tw_text(words);
        return read;
    case TW_LIST:
        return tw_get_list(node, IN, TW_INT, value);
    default:
        *value = tw_get(node, IN);
        return value->type != TW_NONE;
    }
}

static void note_value(const char *name, tw_value value) {
    text_add(&rig.calls, "%s:", name);
    text_add_value(&rig.calls, value);
    text_add(&rig.calls, " ");
}

static tw_status relay(tw_node *node) {
    tw_value value;
    if (!read_as(node, ((const tw_port *)tw_context(node))->type, &value))
        return TW_ERROR;
    note_value(name_of(node), value);
    return tw_set(node, OUT, value) ? TW_SUCCESS : TW_ERROR;
}

static tw_status relay_label(tw_node *node) {
    const label *value = tw_get_object(node, IN, &label_type);
    if (!value)
        return TW_ERROR;
    note_call("%s:(%s)", name_of(node), value->text);
    return tw_set_object(node, OUT, &label_type, value) ? TW_SUCCESS : TW_ERROR;
}

static bool add_relays(tw_registry *registry) {
    static tw_port relayed[] = {
        {.name = "Any", .type = TW_ANY},
        {.name = "Bool", .type = TW_BOOL},
        {.name = "Int", .type = TW_INT},
        {.name = "Real", .type = TW_REAL},
        {.name = "Text", .type = TW_TEXT},
        {.name = "Ints", .type = TW_LIST, .item_type = TW_INT},
        {.name = "Label", .type = TW_OBJECT, .object = &label_type},
    };
    bool added = true;
    for (tw_port *port = relayed; port < relayed + TW_COUNT(relayed); port++) {
        tw_port ports[] = {*port, *port};
        ports[IN].name = "in";
        ports[OUT].name = "out";
        ports[OUT].direction = TW_OUT;
        tw_behavior behavior = {.tick = port->object ? relay_label : relay, .context = port};
        added &= tw_add_type(
            registry, &(tw_node_type){.name = port->name, .behavior = &behavior, PORTS(ports)});
    }
    return added;
}

static bool note(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    (void)node;
    note_value(context, arguments[0]);
    *result = arguments[0];
    return true;
}

static double real_of(tw_value number) {
    return number.type == TW_REAL ? number.as.real : (double)number.as.integer;
}

static bool minus(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    (void)node;
    (void)context;
    *result = tw_real(real_of(arguments[0]) - real_of(arguments[1]));
    return true;
}

static bool refuse(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    (void)arguments;
    (void)result;
    tw_fail(node, context);
    return false;
}

bool add_stand_ins(tw_registry *registry) {
    running_leaves = 0;
    return add_leaves(registry) && add_relays(registry) && tw_add_enum(registry, "RED", 1) &&
           tw_add_enum(registry, "GREEN", 2) &&
           tw_add_function(registry, "note", &(tw_function){note, "note", 1}) &&
           tw_add_function(registry, "minus", &(tw_function){minus, NULL, 2}) &&
           tw_add_function(registry, "refuse", &(tw_function){refuse, "it was refused", 0});
}
