/* Node types and functions that have the recorded ones' descriptors, and ask the tree's `play` what
 * to do. */
#include "compile/compiler.h"
#include "observe/stand_in.h"

/* Those that the engine acts on. The others are about state, which a stand-in does not have. */
enum {
    KEPT_FLAGS = TW_INSTANT | TW_REVISITS_CHILDREN | TW_LINGERS | TW_KEEPS_STATE_WHEN_SKIPPED |
                 TW_FOLLOWS_CHILD | TW_MOCK
};

typedef struct stand_in_function {
    tw_stand_in_tree *tree;
    const char *name;
    uint32_t argument_count;
} stand_in_function;

static uint32_t play(tw_node *node, tw_callback callback) {
    const tw_stand_in_tree *tree = tw_context(node);
    return tree->play(tree->context, &(tw_stand_in_call){.callback = callback, .node = node});
}

static tw_status tick(tw_node *node) {
    return (tw_status)play(node, TW_CALL_TICK);
}

static void halt(tw_node *node) {
    play(node, TW_CALL_HALT);
}

static bool stopped(tw_node *node) {
    return play(node, TW_CALL_STOPPED);
}

static tw_step step(tw_node *node) {
    return play(node, TW_CALL_STEP);
}

static tw_step child_done(tw_node *node, uint32_t child, tw_status status) {
    (void)child;
    (void)status;
    return step(node);
}

static tw_stop_category stop_category(tw_node *node) {
    return (tw_stop_category)play(node, TW_CALL_CATEGORY);
}

static bool call_function(tw_node *node, void *context, const tw_value *arguments,
                          tw_value *result) {
    const stand_in_function *function = context;
    tw_stand_in_call call = {TW_CALL_FUNCTION,         node,  function->name, arguments,
                             function->argument_count, result};
    return function->tree->play(function->tree->context, &call) == true;
}

bool tw_add_stand_in_function(tw_stand_in_tree *tree, const char *name, uint32_t argument_count) {
    stand_in_function own = {tree, name, argument_count};
    tw_function function = {call_function, tw_arena_copy(&tree->arena, &own, 1, sizeof own),
                            argument_count};
    return function.context && tw_add_function(tree->registry, name, &function);
}

static tw_behavior behavior_with(tw_stand_in_tree *tree, unsigned callbacks) {
    return (tw_behavior){.start = callbacks & TW_HAS_START ? tick : NULL,
                         .tick = callbacks & TW_HAS_TICK ? tick : NULL,
                         .stopped = callbacks & TW_HAS_STOPPED ? stopped : NULL,
                         .enter = callbacks & TW_HAS_ENTER ? step : NULL,
                         .child_done = callbacks & TW_HAS_CHILD_DONE ? child_done : NULL,
                         .wind_down = callbacks & TW_HAS_WIND_DOWN ? step : NULL,
                         .stop_category = callbacks & TW_HAS_STOP_CATEGORY ? stop_category : NULL,
                         .halt = halt,
                         .context = tree,
                         /* It decides the node's shape. */
                         .state_size = callbacks & TW_HAS_STATE ? 1 : 0};
}

static tw_behavior take_behavior(tw_reader *in, tw_stand_in_tree *tree) {
    tw_behavior behavior = behavior_with(tree, tw_take_u32(in));
    behavior.flags = (uint16_t)(tw_take_u32(in) & KEPT_FLAGS);
    behavior.stop_deadline_ms = tw_take_u32(in);
    behavior.halt_cause = (uint8_t)tw_take_number(in, UINT8_MAX);
    behavior.proceeds_on = (uint8_t)tw_take_number(in, TW_SKIPPED);
    behavior.shape = (uint8_t)tw_take_number(in, TW_SHAPE_MAP);
    behavior.variant = (uint16_t)tw_take_number(in, UINT16_MAX);
    return behavior;
}

static void take_port(tw_reader *in, tw_stand_in_tree *tree, tw_port *port) {
    port->name = tw_take_string(in);
    port->direction = (tw_direction)tw_take_number(in, TW_PRIVATE);
    port->type = (tw_type)tw_take_number(in, TW_SCRIPT);
    port->item_type = (tw_type)tw_take_number(in, TW_TEXT);
    port->flags = tw_take_u32(in);
    port->object = tw_take_object_type(in, tree);
    port->default_text = tw_take_string(in);
    port->choices = tw_take_string(in);
    port->alias = tw_take_string(in);
    port->stored_in = tw_take_string(in);
}

static bool is_sound_answer(const tw_behavior *map, tw_status child) {
    unsigned answer = map->variant >> TW_MAP_BITS * child & ((1U << TW_MAP_BITS) - 1);
    return answer >= TW_RUNNING && answer <= TW_SKIPPED;
}

/* A user's copy of a built-in that the tick loop runs itself, which trusts it. */
static bool fits_its_shape(const tw_node_type *type) {
    const tw_behavior *behavior = type->behavior;
    if (behavior->shape && (behavior->wind_down || behavior->flags & TW_FOLLOWS_CHILD ||
                            (type->max_children && !type->min_children)))
        return false;
    if (behavior->shape != TW_SHAPE_MAP)
        return !behavior->shape || (behavior->proceeds_on | 1) == TW_FAILURE;
    return type->kind == TW_DECORATOR && type->max_children <= 1 &&
           is_sound_answer(behavior, TW_SUCCESS) && is_sound_answer(behavior, TW_FAILURE) &&
           is_sound_answer(behavior, TW_SKIPPED);
}

static const tw_node_type *kept(tw_stand_in_tree *tree, tw_node_type type) {
    type.behavior = tw_arena_copy(&tree->arena, type.behavior, 1, sizeof *type.behavior);
    return type.behavior ? tw_arena_copy(&tree->arena, &type, 1, sizeof type) : NULL;
}

const tw_node_type *tw_take_node_type(tw_reader *in, tw_stand_in_tree *tree) {
    tw_node_type type = {.name = tw_take_string(in)};
    type.description = tw_take_string(in);
    type.kind = (tw_kind)tw_take_number(in, TW_DECORATOR);
    type.open_ports = tw_take_number(in, 1);
    type.min_children = tw_take_u32(in);
    type.max_children = tw_take_u32(in);
    tw_behavior behavior = take_behavior(in, tree);
    type.behavior = &behavior;
    type.port_count = (size_t)tw_take_number(in, TW_MAX_PORTS);
    tw_port *ports = TW_NEW_ARRAY(&tree->arena, tw_port, type.port_count);
    type.ports = ports;
    for (size_t i = 0; ports && i < type.port_count; i++)
        take_port(in, tree, &ports[i]);
    bool is_sound = !in->fault && type.name && !tw_fault_of_type(&type) && fits_its_shape(&type);
    const tw_node_type *made = is_sound ? kept(tree, type) : NULL;
    if (!made)
        tw_refuse_as_damaged(in);
    return made;
}

const tw_node_type *tw_make_unknown_type(tw_stand_in_tree *tree, const tw_element *element,
                                         const char *name) {
    tw_behavior behavior = behavior_with(tree, element->children ? TW_HAS_ENTER : TW_HAS_TICK);
    name = tw_arena_string(&tree->arena, name);
    return name ? kept(tree, (tw_node_type){.name = name,
                                            .kind = element->children ? TW_CONTROL : TW_ACTION,
                                            .behavior = &behavior,
                                            .open_ports = true})
                : NULL;
}
