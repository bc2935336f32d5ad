/* A recorded tree, compiled again with stand-ins for the code that is not here. */
#ifndef TW_OBSERVE_STAND_IN_H
#define TW_OBSERVE_STAND_IN_H

#include <tickwood/message.h>

#include "compile/source.h"
#include "compile/text.h"
#include "observe/recording_blocks.h"

typedef enum tw_callback {
    TW_CALL_TICK,
    TW_CALL_HALT,
    TW_CALL_STOPPED,
    TW_CALL_STEP, /* `enter`, `child_done` or `wind_down` */
    TW_CALL_CATEGORY,
    TW_CALL_FUNCTION
} tw_callback;

typedef struct tw_stand_in_call {
    tw_callback callback;
    tw_node *node;
    /* Of a function. */
    const char *name;
    const tw_value *arguments;
    uint32_t argument_count;
    tw_value *result;
} tw_stand_in_call;

/* Start one with the first three, and an arena. */
typedef struct tw_stand_in_tree {
    const tw_recording *recording;
    uint32_t (*play)(void *context, const tw_stand_in_call *call);
    void *context;
    tw_arena arena;

    tw_registry *registry;
    tw_program *program;
    tw_load_options options;
    /* What comes next in the recording, while that is being played; otherwise NULL. */
    const tw_reader *cues;
    char explanation[sizeof(tw_explanation)]; /* for the last fault */
    bool is_edited;                           /* the tree being compiled is not the recorded one */

    tw_interfaces *interfaces;
    tw_map object_types; /* in the space of its number; so are interface files that are known */
    tw_map fields;       /* in the space of its type's number, by path, each a tw_field */
    tw_map literals;     /* the same by text, each a tw_bytes */
    tw_map elements;
    tw_map wholes;
    tw_buffer items; /* of the list that was read last */
} tw_stand_in_tree;

/* stand_in_tree.c */

/* Close it also after a failure. */
bool tw_open_stand_in_tree(tw_stand_in_tree *tree, uint32_t number, tw_recording_error *error);
void tw_close_stand_in_tree(tw_stand_in_tree *tree);
/* Another tree, with the same stand-ins and options. NULL after reporting its faults. */
tw_program *tw_compile_edited_tree(tw_stand_in_tree *tree, const char *const *paths, size_t count);

/* stand_in_nodes.c */

/* NULL after a fault. */
const tw_node_type *tw_take_node_type(tw_reader *in, tw_stand_in_tree *tree);
/* For an element of an edited tree whose type the recording does not know. */
const tw_node_type *tw_make_unknown_type(tw_stand_in_tree *tree, const tw_element *element,
                                         const char *name);
bool tw_add_stand_in_function(tw_stand_in_tree *tree, const char *name, uint32_t argument_count);

/* stand_in_objects.c */

/* NULL for none, and after a fault. */
const tw_object_type *tw_take_object_type(tw_reader *in, tw_stand_in_tree *tree);
bool tw_is_stand_in_type(const tw_object_type *type);
void tw_take_fields(tw_reader *in, tw_stand_in_tree *tree);
void tw_take_literals(tw_reader *in, tw_stand_in_tree *tree);

/* A value as it was read. Texts and an object's bytes point into the reader's. */
typedef struct tw_taken_value {
    tw_value value;
    const tw_object_type *type;
    tw_bytes object;
} tw_taken_value;

tw_taken_value tw_take_value(tw_reader *in, tw_stand_in_tree *tree);
/* Reads a value for the instance to own: store or release it. TW_NONE after a fault. */
tw_value tw_take_owned_value(tw_reader *in, tw_stand_in_tree *tree, tw_instance *instance);

#endif
