#include "compile/registry.h"

#include <stdio.h>
#include <string.h>

#include <tickwood/state_callbacks.h>

#include "nodes/builtin.h"

static const tw_node_type *const families[] = {
    tw_sequence_types,       tw_parallel_types, tw_branch_types,     tw_cleanup_types,
    tw_result_types,         tw_repeat_types,   tw_time_types,       tw_script_types,
    tw_entry_types,          tw_machine_types,  tw_transition_types, tw_nav2_control_types,
    tw_nav2_decorator_types,
};

/* Teams have nodes of their own under these names. */
static const tw_node_type *const standard_families[] = {
    tw_energy_types,    tw_shared_control_types, tw_state_vector_types, tw_deadline_types,
    tw_freshness_types, tw_wcet_types,           tw_guard_types,        tw_dwell_types,
    tw_cusum_types,     tw_isolation_types,      tw_simplex_types,      tw_ranking_types,
    tw_bayes_types,     tw_entropy_types,
};

bool tw_refuse(tw_registry *registry, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (registry && !*registry->error)
        (void)vsnprintf(registry->error, sizeof registry->error, format, arguments);
    va_end(arguments);
    return false;
}

static bool out_of_memory(tw_registry *registry) {
    return tw_refuse(registry, "out of memory");
}

const char *tw_registry_error(const tw_registry *registry) {
    if (!registry)
        return "out of memory";
    return *registry->error ? registry->error : NULL;
}

size_t tw_port_named(const tw_node_type *type, const char *name) {
    for (size_t i = 0; i < type->port_count; i++) {
        const tw_port *port = &type->ports[i];
        if (port->direction != TW_PRIVATE && !tw_is_port_below(port) &&
            (!strcmp(port->name, name) || (port->alias && !strcmp(port->alias, name))))
            return i;
    }
    return type->port_count;
}

const tw_port *tw_port_below_named(const tw_node_type *type, unsigned flags, const char *name) {
    for (size_t i = 0; type && i < type->port_count; i++)
        if (type->ports[i].flags & flags && !strcmp(type->ports[i].name, name))
            return &type->ports[i];
    return NULL;
}

static bool add_variant(tw_registry *registry, const char *name, const tw_node_type *type,
                        bool is_standard) {
    tw_variant_list *variant = TW_NEW(&registry->arena, tw_variant_list);
    void **first = variant ? tw_map_place(&registry->builtins, &registry->arena, 0, name) : NULL;
    if (first) {
        *variant = (tw_variant_list){type, *first, is_standard};
        *first = variant;
    }
    return first != NULL;
}

static bool add_builtins(tw_registry *registry, const tw_node_type *const *list, size_t count) {
    bool is_standard = list == standard_families;
    for (size_t i = 0; i < count; i++)
        for (const tw_node_type *type = list[i]; type->name; type++)
            if (!add_variant(registry, type->name, type, is_standard) ||
                (type->alias && !add_variant(registry, type->alias, type, is_standard)) ||
                !TW_PUSH(&registry->arena, registry->all_types, type))
                return false;
    return true;
}

tw_registry *tw_registry_create(const tw_allocator *allocator) {
    allocator = allocator ? allocator : &tw_libc_allocator;
    tw_registry *registry = tw_resize(allocator, NULL, sizeof *registry);
    if (!registry)
        return NULL;
    *registry = (tw_registry){.allocator = *allocator, .arena.allocator = &registry->allocator};
    if (add_builtins(registry, families, TW_COUNT(families)) &&
        add_builtins(registry, standard_families, TW_COUNT(standard_families)))
        return registry;
    tw_registry_destroy(registry);
    return NULL;
}

void tw_registry_destroy(tw_registry *registry) {
    if (!registry)
        return;
    for (uint32_t i = registry->cleanups.count; i--;)
        registry->cleanups.items[i].run(registry->cleanups.items[i].context);
    tw_arena_free(&registry->arena);
    tw_allocator allocator = registry->allocator;
    tw_resize(&allocator, registry, 0);
}

bool tw_add_cleanup(tw_registry *registry, void (*cleanup)(void *context), void *context) {
    if (registry && TW_PUSH(&registry->arena, registry->cleanups, (tw_cleanup){cleanup, context}))
        return true;
    cleanup(context);
    return out_of_memory(registry);
}

const tw_node_type *tw_type_at(const tw_registry *registry, size_t index) {
    return index < registry->all_types.count ? registry->all_types.items[index] : NULL;
}

/* Stores a copy of `size` bytes under a new name, and returns it. */
static void *add_named(tw_registry *registry, tw_map *map, const char *what, const char *name,
                       const void *value, size_t size) {
    if (!name || !*name) {
        tw_refuse(registry, "%s needs a name", what);
        return NULL;
    }
    if (tw_map_get(map, 0, name)) {
        tw_refuse(registry, "there is already %s named '%s'", what, name);
        return NULL;
    }
    char *key = tw_arena_string(&registry->arena, name);
    void *copy = key ? tw_arena_copy(&registry->arena, value, 1, size) : NULL;
    void **place = copy ? tw_map_place(map, &registry->arena, 0, key) : NULL;
    if (!place) {
        out_of_memory(registry);
        return NULL;
    }
    return *place = copy;
}

bool tw_add_enum(tw_registry *registry, const char *name, int64_t value) {
    const int64_t *known = registry && name ? tw_map_get(&registry->enums, 0, name) : NULL;
    if (known && *known == value)
        return true;
    return registry && add_named(registry, &registry->enums, "an enum", name, &value, sizeof value);
}

bool tw_add_function(tw_registry *registry, const char *name, const tw_function *function) {
    if (!function->call)
        return tw_refuse(registry, "a script function needs a `call`");
    return registry && add_named(registry, &registry->functions, "a function", name, function,
                                 sizeof *function);
}

static const char *fault_of_state_callbacks(const tw_behavior *behavior, bool is_leaf) {
    const tw_state_callbacks *calls = behavior->state_callbacks;
    if (calls && (!is_leaf || behavior->flags & TW_PURE))
        return "`state_callbacks` are for a leaf that is not TW_PURE";
    if (calls && calls->pause && !behavior->start && !behavior->state_size)
        return "a leaf with `pause` needs `start` or a state";
    if (behavior->tick == tw_execute_state && (!calls || !calls->execute))
        return "its `state_callbacks` need `execute`";
    return NULL;
}

static const char *fault_of_behavior(const tw_behavior *behavior, bool is_leaf) {
    if (!behavior)
        return "it has no behavior";
    if (is_leaf && (!behavior->tick || behavior->enter || behavior->wind_down || behavior->shape))
        return "a leaf needs `tick`, and takes neither `enter` nor `wind_down`";
    if (!is_leaf && !behavior->shape && !behavior->enter && !behavior->child_done)
        return "a control or a decorator needs `enter` or `child_done`";
    if (behavior->shape && (behavior->shape < TW_SHAPE_CHAIN || behavior->shape >= TW_SHAPE_TOP))
        return "its `shape` must be 0";
    if (!is_leaf && (behavior->tick || behavior->start || behavior->stopped))
        return "`start`, `tick` and `stopped` are for leaves";
    if (behavior->flags & TW_INSTANT &&
        (behavior->state_size || behavior->start || behavior->stopped))
        return "a TW_INSTANT leaf has no state, `start` or `stopped`";
    if (behavior->flags & TW_HAS_TIMER && behavior->state_size < sizeof(int64_t))
        return "its state is too small for TW_HAS_TIMER";
    if (behavior->flags & TW_WATCHES_FIRST_PORT && behavior->memory_size < sizeof(uint32_t))
        return "its memory is too small for TW_WATCHES_FIRST_PORT";
    size_t timed = tw_timed_memory_size(behavior);
    if (timed && (behavior->memory_size < timed || behavior->memory_size % sizeof(int64_t)))
        return "its memory must hold its watches and TW_REMEMBERS_TIMER, in a multiple of 8 bytes";
    if (timed && behavior->flags & TW_WATCHES_FIRST_PORT)
        return "TW_WATCHES_FIRST_PORT goes with neither `watch_count` nor TW_REMEMBERS_TIMER";
    return behavior->state_size > INT32_MAX ? "its state is too large"
                                            : fault_of_state_callbacks(behavior, is_leaf);
}

static const char *fault_of_port_below(const tw_node_type *type, const tw_port *port) {
    if (tw_is_leaf_kind(type->kind) || type->behavior->shape)
        return "only a control or a decorator with callbacks has ports on children or leaves";
    if (port->direction == TW_PRIVATE || port->type == TW_SCRIPT || port->alias ||
        port->stored_in || (port->flags & TW_ON_CHILDREN && port->flags & TW_ON_LEAVES))
        return "a port is on children or on leaves, and is then not private, a script, an alias "
               "or copied";
    return tw_port_below_named(type, TW_ON_CHILDREN | TW_ON_LEAVES, port->name) == port
               ? NULL
               : "two of its ports have one name";
}

static const char *fault_of_ports(const tw_node_type *type) {
    if (type->port_count > TW_MAX_PORTS || (type->port_count && !type->ports))
        return "its `ports` and `port_count` do not agree, or it has more than 254";
    for (size_t i = 0; i < type->port_count; i++) {
        const tw_port *port = &type->ports[i];
        if (!port->name || !*port->name || *port->name == '_' || !strcmp(port->name, "name") ||
            !strcmp(port->name, "ID"))
            return "a port's name is missing, or is reserved: `name`, `ID`, or starting with `_`";
        if (tw_is_port_below(port) && fault_of_port_below(type, port))
            return fault_of_port_below(type, port);
        if (port->direction != TW_PRIVATE && !tw_is_port_below(port) &&
            tw_port_named(type, port->name) != i)
            return "two of its ports have one name";
        if (port->type > TW_SCRIPT || port->item_type > TW_TEXT ||
            (port->type == TW_OBJECT) != (port->object != NULL))
            return "a port's type is not valid; TW_OBJECT and `object` go together";
        if (port->object && (!port->object->name || (port->object->destroy && !port->object->copy)))
            return "an object type needs a name, and `copy` if it has `destroy`";
    }
    return NULL;
}

const char *tw_fault_of_type(const tw_node_type *type) {
    if (type->kind >= TW_SUBTREE)
        return "its kind is not one that can be added";
    const char *fault = fault_of_behavior(type->behavior, tw_is_leaf_kind(type->kind));
    if (!fault && type->behavior->watch_count > type->port_count)
        return "its `watch_count` is more than its `port_count`";
    return fault ? fault : fault_of_ports(type);
}

static bool own_text(tw_arena *arena, const char **text) {
    return !*text || (*text = tw_arena_string(arena, *text));
}

/* Replaces what the descriptor points to with copies. */
static bool own_type(tw_arena *arena, tw_node_type *type) {
    tw_port *ports = tw_arena_copy(arena, type->ports, type->port_count, sizeof *ports);
    type->ports = ports;
    type->behavior_symbol = NULL; /* even in a copy of a built-in's descriptor */
    type->behavior = tw_arena_copy(arena, type->behavior, 1, sizeof *type->behavior);
    bool whole = ports && type->behavior && own_text(arena, &type->name) &&
                 own_text(arena, &type->description) && own_text(arena, &type->alias);
    for (tw_port *port = ports; whole && port < ports + type->port_count; port++)
        whole = own_text(arena, &port->name) && own_text(arena, &port->default_text) &&
                own_text(arena, &port->description) && own_text(arena, &port->choices) &&
                own_text(arena, &port->alias) && own_text(arena, &port->stored_in);
    return whole;
}

static const tw_node_type *add_descriptor(tw_registry *registry, tw_map *map, tw_node_type type) {
    const char *fault = tw_fault_of_type(&type);
    if (fault) {
        tw_refuse(registry, "node type '%s': %s", type.name ? type.name : "", fault);
        return NULL;
    }
    if (!own_type(&registry->arena, &type)) {
        out_of_memory(registry);
        return NULL;
    }
    if (type.alias && !add_named(registry, map, "a node type", type.alias, &type, sizeof type))
        return NULL;
    return add_named(registry, map, "a node type", type.name, &type, sizeof type);
}

bool tw_add_type(tw_registry *registry, const tw_node_type *type) {
    const tw_node_type *added = registry ? add_descriptor(registry, &registry->types, *type) : NULL;
    return added &&
           (TW_PUSH(&registry->arena, registry->all_types, added) || out_of_memory(registry));
}

bool tw_add_substitute(tw_registry *registry, const tw_node_type *type) {
    if (!tw_is_leaf_kind(type->kind))
        return tw_refuse(registry, "a substitute must be an action or a condition");
    return registry && add_descriptor(registry, &registry->substitutes, *type);
}

bool tw_add_action(tw_registry *registry, const char *name, tw_status (*tick)(tw_node *node),
                   void *context) {
    tw_behavior behavior = {.tick = tick, .context = context};
    return tw_add_type(registry,
                       &(tw_node_type){.name = name, .kind = TW_ACTION, .behavior = &behavior});
}

bool tw_add_condition(tw_registry *registry, const char *name, tw_status (*tick)(tw_node *node),
                      void *context) {
    tw_behavior behavior = {.tick = tick, .context = context, .flags = TW_INSTANT};
    return tw_add_type(registry,
                       &(tw_node_type){.name = name, .kind = TW_CONDITION, .behavior = &behavior});
}
