/* The node types, enums and script functions that trees may use. */
#ifndef TICKWOOD_REGISTRY_H
#define TICKWOOD_REGISTRY_H

#include <tickwood/node.h>

typedef enum tw_direction {
    TW_IN,
    TW_OUT,
    TW_INOUT,
    TW_PRIVATE /* an entry of the node's own, which trees cannot name */
} tw_direction;

enum tw_port_flags {
    TW_REQUIRED = 1 << 0,
    TW_NOT_NEGATIVE = 1 << 1,
    /* The port names an entry, with or without braces. */
    TW_NAMES_ENTRY = 1 << 2,
    /* The port names an entry without braces; with them, it names the entry that holds the name. */
    TW_SPELLS_ENTRY = 1 << 3,
    /* In this TW_SCRIPT port, the name of an earlier port of the node means that port, before any
     * entry. A TW_PRIVATE port wins over a public one of its name. */
    TW_SEES_PORTS = 1 << 4,
    /* Where the tree leaves this output out, it gets an entry of the node's own, so that a
     * recording has it all the same. */
    TW_ALWAYS_KEPT = 1 << 5,
    /* The port takes no entry, since its value is needed at load. */
    TW_LITERAL_ONLY = 1 << 6,
    /* See TW_OUTCOME_PORTS in machine.h. */
    TW_SUCCESS_OUTCOME = 1 << 7,
    TW_FAILURE_OUTCOME = 1 << 8,
    /* Built-in types only: a TW_PRIVATE port that the compiler binds. */
    TW_LINKED = 1 << 9,
    /* A literal is a path, or for a TW_LIST several. One that is relative starts from the folder of
     * the file that gives it. The loader does not look for the file. */
    TW_NAMES_FILE = 1 << 10,
    /* The node runs only with one or more of its ports that have this flag. A parameter file may be
     * what gives it, so tw_check only warns, and takes the type as a model. */
    TW_SOURCE = 1 << 11,
    /* With TW_ON_CHILDREN and a default such as "{to}": in each child and below it, that key means
     * an entry of that child's own. */
    TW_LENT = 1 << 12,
    /* Of a control or a decorator: trees write this port on each of its children, or on each leaf
     * below it, and not on the node. See tw_count_below. */
    TW_ON_CHILDREN = 1 << 14,
    TW_ON_LEAVES = 1 << 15
};

typedef struct tw_port {
    const char *name;
    tw_direction direction;
    tw_type type;
    const char *default_text; /* as a tree would give it: "0.5" or "{goal}" */
    const char *description;
    unsigned flags;               /* tw_port_flags */
    tw_type item_type;            /* of a TW_LIST, whose literal is "a;b;c" */
    const tw_object_type *object; /* of a TW_OBJECT */
    const char *choices;          /* "left|right": the only words it takes; see tw_get_choice */
    const char *alias;            /* another name for it */
    const char *stored_in;        /* the port that this one is copied to, so its type is checked */
} tw_port;

static inline bool tw_is_port_below(const tw_port *port) {
    return port->flags & (TW_ON_CHILDREN | TW_ON_LEAVES);
}

typedef enum tw_kind { TW_ACTION, TW_CONDITION, TW_CONTROL, TW_DECORATOR, TW_SUBTREE } tw_kind;

typedef enum tw_dialect { TW_DIALECT_AUTO = 0, TW_DIALECT_3 = 3, TW_DIALECT_4 = 4 } tw_dialect;
typedef enum tw_nav2 { TW_NAV2_AUTO, TW_NAV2_HUMBLE, TW_NAV2_JAZZY, TW_NAV2_LYRICAL } tw_nav2;

enum { TW_MAX_PORTS = 254 };

/* A node type's descriptor. The loader, the checker and the node reference all read this. */
typedef struct tw_node_type {
    const char *name;
    tw_kind kind;
    const tw_behavior *behavior;
    const tw_port *ports;
    size_t port_count;
    const char *description;
    bool open_ports; /* it accepts ports that it does not declare */
    /* Where `max_children` is 0, a control takes one child or more, and a decorator exactly one. */
    uint32_t min_children;
    uint32_t max_children;
    /* Looks at one node at load, and returns NULL or what is wrong with it. It may call only
     * tw_literal, tw_literal_below, tw_count_below, tw_is_given_below, tw_child_count and
     * tw_context. */
    const char *(*check)(const tw_node *node);
    const char *alias; /* another name for it */

    /* Built-in types only: one name may have a descriptor for each dialect or Nav2 release. */
    tw_dialect only_in;          /* the other dialect has its own descriptor, or lacks the node */
    tw_dialect alias_dialect;    /* the dialect that `alias` comes from */
    tw_nav2 first_nav2;          /* the first release that has it in this form */
    const char *behavior_symbol; /* what generated C calls the behavior */
} tw_node_type;

/* For `check`: the port's literal, or TW_NONE where it is an entry or left out. */
TW_API tw_value tw_literal(const tw_node *node, uint32_t port);
TW_API tw_value tw_literal_below(const tw_node *node, uint32_t port, uint32_t index);

/* A registry must outlive the programs that are loaded with it. Any number of threads may load from
 * one, while none adds to it. */
typedef struct tw_registry tw_registry;

/* It starts with the built-in nodes. Everything made from it uses `allocator`, or the C library's
 * where that is NULL. */
TW_API tw_registry *tw_registry_create(const tw_allocator *allocator);
TW_API void tw_registry_destroy(tw_registry *registry);

/* Everything below copies what it is given, except contexts and object types. On failure it returns
 * false, and tw_registry_error says why. A later load then fails with the same message, so a short
 * program need not test each call. */
TW_API const char *tw_registry_error(const tw_registry *registry);

/* A type may replace a built-in of the same name, but not another user's type. */
TW_API bool tw_add_type(tw_registry *registry, const tw_node_type *type);

/* A leaf with no ports and no state, from one function. A condition never returns RUNNING. */
TW_API bool tw_add_action(tw_registry *registry, const char *name, tw_status (*tick)(tw_node *node),
                          void *context);
TW_API bool tw_add_condition(tw_registry *registry, const char *name,
                             tw_status (*tick)(tw_node *node), void *context);

/* Stands in for every leaf whose node name, or failing that whose type, is `type->name`. */
TW_API bool tw_add_substitute(tw_registry *registry, const tw_node_type *type);

/* A name for a whole number, in scripts and in ports. */
TW_API bool tw_add_enum(tw_registry *registry, const char *name, int64_t value);
TW_API bool tw_add_function(tw_registry *registry, const char *name, const tw_function *function);

/* The built-in types, then those that were added; NULL past the last. Substitutes are left out. */
TW_API const tw_node_type *tw_type_at(const tw_registry *registry, size_t index);

/* Runs when the registry is destroyed, after those added later. If it cannot be added, it runs at
 * once. */
TW_API bool tw_add_cleanup(tw_registry *registry, void (*cleanup)(void *context), void *context);

#endif
