/* One leaf on the real engine and on virtual time, for unit tests in any framework. */
#ifndef TICKWOOD_HARNESS_H
#define TICKWOOD_HARNESS_H

#include <tickwood/host.h>

typedef struct tw_harness tw_harness;

typedef struct tw_harness_port {
    const char *name;
    const char *text; /* or NULL, and then `value` counts */
    tw_value value;
} tw_harness_port;

/* As a tree would give it: "0.5" or "{goal}". */
static inline tw_harness_port tw_port_text(const char *name, const char *text) {
    tw_harness_port port = {name, text, tw_none()};
    return port;
}

/* The port gets an entry of its own name, which starts with this value; tw_none() suits an output.
 */
static inline tw_harness_port tw_port_value(const char *name, tw_value value) {
    tw_harness_port port = {name, NULL, value};
    return port;
}

/* Loads a tree that is one node of this type, at time 0. The registry must outlive the harness.
 *
 * A mistake in the test, such as an unknown type, port or entry or a value that does not fit, is
 * kept in tw_harness_error and makes every later call fail, so a test need not check each one. The
 * result is NULL only without memory, and every function takes that too. */
TW_API tw_harness *tw_harness_create(const tw_registry *registry, const char *type,
                                     const tw_harness_port *ports, size_t port_count);

/* As tw_instance_destroy: it halts the leaf, and waits in real time while that is stopping. */
TW_API void tw_harness_destroy(tw_harness *harness);

/* The first mistake in the test, or else the run-time error of the last tick, halt or poll; or else
 * "". */
TW_API const char *tw_harness_error(const tw_harness *harness);

/* As tw_write, tw_write_object and tw_read, with the entry's name. */
TW_API bool tw_harness_write(tw_harness *harness, const char *entry, tw_value value);
TW_API bool tw_harness_write_object(tw_harness *harness, const char *entry,
                                    const tw_object_type *type, const void *object);
TW_API tw_value tw_harness_read(tw_harness *harness, const char *entry);

/* Time moves only in tw_harness_advance and tw_harness_run, and both clocks move together. */
TW_API int64_t tw_harness_now(const tw_harness *harness);
TW_API bool tw_harness_advance(tw_harness *harness, int64_t duration);

TW_API tw_status tw_harness_tick(tw_harness *harness);
/* Ticks now, and then once a period while the leaf is running, for at most `duration`. */
TW_API tw_status tw_harness_run(tw_harness *harness, int64_t period, int64_t duration);

/* As tw_halt, tw_poll and tw_is_stopping. */
TW_API bool tw_harness_halt(tw_harness *harness, tw_stop_category category);
TW_API bool tw_harness_poll(tw_harness *harness);
TW_API bool tw_harness_is_stopping(const tw_harness *harness);

/* For the rest of the API, such as tw_wake_time and tw_observe. NULL if the tree did not load. */
TW_API tw_instance *tw_harness_instance(const tw_harness *harness);

#endif
