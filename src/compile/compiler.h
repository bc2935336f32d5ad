/* The first half of compiling: what the source's elements mean. draft.h has the second.
 *
 *     catalog.c, models.c   which trees and node models the files hold
 *     dialect.c             which BehaviorTree.CPP version they are for
 *     supplies.c            the ports that come from outside the trees
 *     resolve.c             each element's node type, and each tree's size
 *     namesakes.c           when a standard node's name means the user's own node
 *     plan_actions.c        the tree that an ExecutePlanSys2Action stands for
 *     silences.c            which warnings the files ask a check to leave out
 *     machines.c            what may stand where in a state machine, and its names
 *     provider.c            the node types that are made for each element
 *
 * All memory is in arenas that jump out of the compiler when they fail, so nothing here tests for
 * that. After an error, compiling goes on as far as it can, to find the others. */
#ifndef TW_COMPILE_COMPILER_H
#define TW_COMPILE_COMPILER_H

#include <tickwood/emit.h>

#include "compile/probes.h"
#include "compile/registry.h"
#include "compile/source.h"

/* Of a tree with its subtrees expanded. The counts stop growing a little past their limits. */
typedef struct tw_extent {
    uint32_t nodes;
    uint32_t conditioned_nodes;
    uint32_t depth;
    uint32_t text;
} tw_extent;

typedef struct tw_tree {
    const char *id;
    const tw_element *element; /* its <BehaviorTree> */
    const tw_element *written; /* the source's own, where `element` is a copy with more ports */
    tw_extent extent;
    enum { TW_UNRESOLVED, TW_RESOLVING, TW_RESOLVED } progress;
    bool used; /* by the main tree */
} tw_tree;

typedef struct tw_meaning {
    const tw_node_type *type;   /* a stand-in with open ports, where the real one is unknown */
    const tw_node_type *listed; /* where a provider refuses a parent: what it lists, or NULL */
    const tw_tree *subtree;
    const char *type_name;
    const char *name;
    uint64_t fingerprint;
    uint32_t first_worker; /* of a State or a Concurrence: its place among the ranked children */
    uint8_t rank;          /* a tw_rank, in one of those */
    bool has_conditions;
    bool only_modelled;
    bool is_provided;
    bool ports_reported; /* at an earlier use of its tree */
} tw_meaning;

/* The same for elements that must have the same type. */
static inline uint64_t tw_key_of(const tw_meaning *meaning, const tw_element *element) {
    return meaning->fingerprint + (element->children != NULL);
}

/* Looks at each program of a check once it is linked, and may add findings. */
typedef struct tw_draft tw_draft;
typedef struct tw_inspector {
    void (*inspect)(const void *context, tw_draft *draft);
    const void *context;
    bool knows_host; /* the load's `entries` are all that the host writes */
} tw_inspector;

typedef struct tw_compiler {
    const tw_source *source;
    const tw_registry *registry;
    tw_load_options options;
    bool checking;
    bool needs_main;                  /* even though it is checking */
    bool is_abstract;                 /* checking, for an analysis of the main tree */
    const tw_probe_list *probes;      /* or NULL */
    const tw_c_output *c_output;      /* NULL unless the program is for firmware */
    const struct tw_courier *courier; /* or NULL */
    tw_footprint *footprint;
    tw_inspector inspector;
    uint32_t *silenced; /* by element index, a bit for each rule; NULL unless it is checking */
    bool lacks_files;   /* some could not be read, so a missing tree proves nothing */
    tw_arena arena;
    jmp_buf escape;
    bool abandoned; /* the jump was for an error, not for lack of memory */
    tw_findings findings;
    tw_value_cursor cursor;

    tw_map trees_by_id;  /* in their files' `tree_space` */
    tw_map action_trees; /* the path of an action's file, to its main tree */
    TW_VECTOR(tw_tree *) trees;
    tw_map models;         /* name to tw_node_type */
    tw_map model_elements; /* name to the tw_element that it was read from */
    tw_map subtree_models; /* ID to tw_node_type */
    tw_map reported_types;
    tw_map sound_types; /* name to the last descriptor that a provider gave for it */
    tw_map assumed_functions;
    tw_map leaf_readers;      /* a port's name to an element's type that has it on its leaves */
    tw_map machine_names;     /* in the space of a machine's element, to tw_machine_name */
    tw_map expected_outcomes; /* in the space of a State's element: those that transitions are on */
    tw_tree *main;
    tw_dialect dialect;
    tw_nav2 nav2;
    uint32_t element_count; /* with the copies that supplied ports need */
    tw_tree **own_subtrees; /* by element index, a SubTree's own copy of its tree; or NULL */
    tw_meaning *meanings;   /* by element index */
    tw_program *program;    /* the one being made, to be destroyed after a jump */
} tw_compiler;

/* Whether to report all that is doubtful, and not only what matters to the main tree. */
static inline bool tw_checks_all(const tw_compiler *compiler) {
    return compiler->checking && !compiler->is_abstract;
}

/* Whether to say nothing of what only the host that runs the tree can know. */
static inline bool tw_trusts_the_host(const tw_compiler *compiler) {
    return compiler->is_abstract && !compiler->options.strict;
}

/* Where something was written: an element, one of its attributes, or a byte of that one's value.
 * What the host gives has no element. */
typedef struct tw_spot {
    const tw_element *element;
    const tw_attribute *attribute;
    int32_t offset; /* or TW_AT_NAME */
} tw_spot;
enum { TW_AT_NAME = -1 };

/* A probe's element has only a place, which is that of the script. */
static inline bool tw_is_in_probe(tw_spot spot) {
    return spot.element && !spot.element->tag;
}

static inline tw_spot tw_at(const tw_element *element) {
    return (tw_spot){element, NULL, 0};
}

static inline tw_spot tw_at_name(const tw_element *element, const tw_attribute *attribute) {
    return (tw_spot){element, attribute, TW_AT_NAME};
}

static inline tw_spot tw_at_value(const tw_element *element, const tw_attribute *attribute) {
    return (tw_spot){element, attribute, 0};
}

void tw_complain_of(tw_compiler *compiler, tw_check_rule rule, bool is_error, tw_spot spot,
                    const char *format, ...) TW_PRINTF(5, 6);
#define tw_complain(compiler, ...) tw_complain_of(compiler, TW_RULE_INVALID, __VA_ARGS__)
#define TW_WARN_OF(compiler, rule, ...) tw_complain_of(compiler, rule, false, __VA_ARGS__)
#define TW_ERROR_AT(compiler, ...) tw_complain(compiler, true, __VA_ARGS__)

/* Stops compiling, after an error that makes going on pointless or slow. */
_Noreturn void tw_abandon(tw_compiler *compiler);

/* As tw_check, but it gives the program, for its names and its shape. It must never be run. */
tw_program *tw_compile_outline(const tw_source *source, const tw_load_options *options);

bool tw_check_with(const tw_source *source, const tw_load_options *options, tw_inspector inspector);

void tw_read_silences(tw_compiler *compiler);
void tw_read_catalog(tw_compiler *compiler);
void tw_read_models(tw_compiler *compiler, const tw_element *models);
/* In a check, this attribute of the port in the node's model; NULL if there is no such thing. */
const char *tw_model_says(const tw_compiler *compiler, const tw_meaning *meaning,
                          const tw_port *port, const char *attribute);
void tw_choose_dialect(tw_compiler *compiler);
void tw_supply_ports(tw_compiler *compiler);
void tw_resolve_trees(tw_compiler *compiler);

/* The provider that is to be asked for a type of this name, or NULL. */
const tw_provider *tw_provider_of(const tw_compiler *compiler, const char *name);
/* The type that a substitute stands in for, or NULL. It reports nothing. */
const tw_node_type *tw_type_behind(tw_compiler *compiler, const tw_element *element);
/* NULL after reporting why, unless the provider `declines`. */
const tw_node_type *tw_provide_type(tw_compiler *compiler, const tw_provider *provider,
                                    const tw_element *element, bool used, bool *declines);
void tw_consider_provided(tw_nearest *nearest, const tw_registry *registry);

/* For firmware: stand-ins for code that is not here. */
const tw_behavior *tw_assume_behavior(tw_compiler *compiler, const tw_element *model, tw_kind kind);
const tw_function *tw_assume_function(tw_compiler *compiler, const char *name,
                                      uint32_t argument_count, tw_spot spot);

/* Whether the tree is only an AlwaysSuccess or an AlwaysFailure, and so is yet to be written. */
bool tw_is_placeholder(const tw_compiler *compiler, const tw_tree *tree);

/* The tree that this ID means where the element stands, or NULL. */
tw_tree *tw_tree_seen_from(const tw_compiler *compiler, const tw_element *element, const char *id);

bool tw_is_plan_action(const tw_element *element);
/* Whether it is one, and has this port for itself and not as a remap. */
bool tw_is_plan_action_port(const tw_element *element, const char *name);
/* NULL where there is none, and tw_report_plan_action then says why. */
tw_tree *tw_tree_of_plan_action(tw_compiler *compiler, const tw_element *element);
void tw_report_plan_action(tw_compiler *compiler, const tw_element *element, bool used);

bool tw_is_subtree_tag(const char *tag);
/* The kind that <Action>, <Condition>, <Control> or <Decorator> states; false for other tags. */
bool tw_kind_of_tag(const char *tag, tw_kind *kind);
/* The same, for <input_port> and the others of a model. */
bool tw_direction_of_tag(const char *tag, tw_direction *direction);
/* The tag, or the ID of an explicit form; NULL where that lacks one. */
const char *tw_type_name_of(const tw_element *element);
/* The user's own type or substitute for this element, or NULL. */
const tw_node_type *tw_user_type_of(const tw_compiler *compiler, const tw_element *element,
                                    const char *type_name);
/* Whether a built-in from another dialect is what the element means, and not a namesake. */
bool tw_fits_builtin(const tw_compiler *compiler, const tw_element *element,
                     const tw_node_type *type);

/* Notes the ports that an element's type has on its leaves. */
void tw_note_reader(tw_compiler *compiler, const tw_node_type *type);
/* Whether an attribute of this name may be meant for a node above the element. */
bool tw_is_for_above(const tw_compiler *compiler, const tw_element *element, const char *name);
/* The port of this name that the element's parent has on its children, or NULL. */
const tw_port *tw_parents_port(const tw_compiler *compiler, const tw_element *element,
                               const char *name);
/* The ports that nodes above the element may have on it. */
void tw_consider_ports_above(tw_nearest *nearest, const tw_compiler *compiler,
                             const tw_element *element);
/* For the last finding: says which type reads an attribute of this name, if any does. */
bool tw_suggest_reader(tw_compiler *compiler, const char *name);
/* Of an attribute that is taken as an open port or a remap: warns if it looks like a slip. */
bool tw_report_slip(tw_compiler *compiler, const tw_element *element, const tw_attribute *given);

/* Whether the element has this port, by either of its names. */
static inline bool tw_gives_port(const tw_element *element, const tw_port *port) {
    return tw_attribute_named(element, port->name) ||
           (port->alias && tw_attribute_named(element, port->alias));
}

/* Whether the element is the user's own node or tree, under the name of this standard node. */
bool tw_is_namesake(const tw_compiler *compiler, const tw_element *element, const char *name,
                    const tw_node_type *standard);
/* In a check, whether a run would have a mock for this element. */
bool tw_is_mocked(const tw_compiler *compiler, const tw_element *element, const char *name);
/* Whether a run would have a mock for this element, in place of a standard node. */
bool tw_is_mocked_standard(const tw_compiler *compiler, const tw_element *element,
                           const char *name);
/* Whether it would have one in place of this provided type, and lacks a port that the type needs.
 */
bool tw_is_mocked_namesake(const tw_compiler *compiler, const tw_element *element,
                           const tw_node_type *provided);

/* Every attribute but `name`, `ID` and those that start with an underscore. */
bool tw_is_port_name(const char *name);
/* Whether the attribute is a pre- or post-condition that is not blank; `port` says which. */
bool tw_is_condition(const tw_attribute *attribute, size_t *port);

/* What follows the index, such as "[-1]", that the text starts with; the text if there is none. */
const char *tw_skip_index(const char *text);
/* The size of "scan" in "scan.ranges[0]": the whole key's, where it has no dot or index. */
size_t tw_root_size(const char *key);

/* The key that a port's text names, as in "{goal}", or NULL if it is a literal. */
const char *tw_key_in(tw_compiler *compiler, const char *port_name, const char *text);

#endif
