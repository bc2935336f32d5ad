/* Instances on a machine with a heap and a clock. */
#ifndef TICKWOOD_HOST_H
#define TICKWOOD_HOST_H

#include <tickwood/instance.h>
#include <tickwood/load.h>

/* The monotonic clock, as both times. */
TW_API tw_time tw_now(void);

/* An instance whose pool grows through the registry's allocator; NULL without memory, or for a NULL
 * program. */
TW_API tw_instance *tw_instance_create(const tw_program *program);

/* Halts what is running, and blocks until every node has stopped or missed its deadline. Time goes
 * on from the last tick's. False after an error. */
TW_API bool tw_shut_down(tw_instance *instance, tw_stop_category category);

/* Shuts the instance down, then frees it. Takes NULL. */
TW_API void tw_instance_destroy(tw_instance *instance);

/* Puts tw_last_fault into words, without its position. As snprintf. */
TW_API size_t tw_describe_fault(const tw_instance *instance, char *text, size_t capacity);

/* The same, after tw_write has refused this value. It adds why an object's type did, if the type
 * can say. */
TW_API size_t tw_describe_refusal(tw_instance *instance, tw_value value, char *text,
                                  size_t capacity);

/* Writes it as `file:line:column: error: cause`. */
TW_API void tw_print_fault(FILE *stream, const tw_instance *instance);

#endif
