/* An instance's values, tree and state, as a recording has them. */
#ifndef TW_HOST_RECORD_VALUES_H
#define TW_HOST_RECORD_VALUES_H

#include "host/record_queue.h"
#include "host/tap.h"

typedef struct tw_numbered_type {
    const tw_object_type *type;
    uint32_t number;
    bool is_wordy; /* its text has been too long for an abridged recording */
} tw_numbered_type;

/* It lasts for one run. Start one with the first two, and an arena. */
typedef struct tw_value_coder {
    tw_record_queue *queue;
    tw_instance *instance;
    tw_arena arena;
    bool abridges;
    TW_VECTOR(tw_numbered_type) types;
    TW_VECTOR(tw_found_field) fields; /* of opaque types, each once */
} tw_value_coder;

/* Whether a replay lacks the type's code, as it does for all but ROS messages. */
static inline bool tw_is_opaque(const tw_object_type *type) {
    return type && !(type->structure && type->structure->define);
}

/* record_values.c */

/* Its number, which defines it if it is new; 0 for NULL. */
void tw_emit_object_type(tw_buffer *out, tw_value_coder *coder, const tw_object_type *type);
void tw_emit_value(tw_buffer *out, tw_value_coder *coder, const tw_value *value);

/* record_tree.c. The number of the definition of the instance's tree; 0 without memory. */
uint32_t tw_define_tree(tw_value_coder *coder);

/* record_state.c */

void tw_emit_state(tw_buffer *out, tw_value_coder *coder, const tw_tap *tap);
void tw_emit_fault(tw_buffer *out, const tw_instance *instance);

#endif
