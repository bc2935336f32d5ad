/* The names and positions in a loaded program. None of this is in firmware. */
#ifndef TICKWOOD_PROGRAM_H
#define TICKWOOD_PROGRAM_H

#include <tickwood/registry.h>

typedef struct tw_node_info {
    const char *name;      /* its `name`, or else `type_name`; for a transition, "From->To" */
    const char *type_name; /* as the file spells it; a SubTree's is its tree's ID */
    const tw_node_type *type;
    tw_kind kind;
    const char *const *open_port_names; /* of the ports past the type's own */
    const char *file;
    uint32_t line;
    uint32_t column;
    tw_node_id parent;    /* TW_NO_NODE for the root */
    uint32_t depth;       /* 0 for the root */
    const char *category; /* its `_category`, or the nearest above it; or NULL */
} tw_node_info;

typedef struct tw_entry_info {
    const char *name;
    tw_node_id subtree; /* the SubTree, or the node, that owns it; TW_NO_NODE for a root entry */
    tw_type type;
    bool read_as_text; /* by some port, so text that spells a number should stay text */
    bool used;         /* the tree names it, and not only tw_load_options.entries */
    bool is_field;     /* of another entry, which it follows; a node owns it, and it is not to be
                          written */
    bool is_mocked;    /* a mock or another substitute has it at a port that it does not declare */
} tw_entry_info;

TW_API const char *tw_tree_name(const tw_program *program);

TW_API uint32_t tw_node_count(const tw_program *program);
/* NULL past the last. */
TW_API const tw_node_info *tw_node_at(const tw_program *program, tw_node_id node);

TW_API uint32_t tw_entry_count(const tw_program *program);
/* NULL past the last. */
TW_API const tw_entry_info *tw_entry_at(const tw_program *program, tw_entry entry);
/* A root entry, or TW_NO_ENTRY. Look it up once, not at every tick. */
TW_API tw_entry tw_find_entry(const tw_program *program, const char *name);

/* The boolean, number or enum that the whole text spells, or else the text itself. */
TW_API tw_value tw_spell(const tw_program *program, const char *text);

/* As snprintf, in any locale: numbers as briefly as reads back the same, lists as "a;b;c", objects
 * by their `format` or else as "<type>". */
TW_API size_t tw_format_value(tw_value value, char *text, size_t capacity);

#endif
