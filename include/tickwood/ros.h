/* A ROS 2 node: its parameters, clock, topics and timers. ros_clients.h and ros_servers.h have its
 * services and actions, and ros_nodes.h the tree nodes that use them.
 *
 * One thread owns a tw_ros, and also loads, ticks and ends the trees of its registry. Callbacks run
 * on that thread, within tw_ros_receive. Nothing waits for a peer, except tw_ros_wait and
 * tw_ros_close. Only a swapper (swap.h) may load on another thread. */
#ifndef TICKWOOD_ROS_H
#define TICKWOOD_ROS_H

#include <tickwood/executor.h>
#include <tickwood/message.h>

typedef struct tw_ros tw_ros;

typedef enum tw_ros_transport {
    TW_ROS_OFFLINE,    /* types and parameters only, which is enough to check a tree */
    TW_ROS_IN_PROCESS, /* its clients reach only its own servers, on the caller's time */
    TW_ROS_BEST,       /* rcl where it was built and ROS is set up, and otherwise Cyclone */
    TW_ROS_CYCLONE,
    TW_ROS_RCL
} tw_ros_transport;

typedef enum tw_log_level { TW_LOG_NOTE, TW_LOG_WARNING, TW_LOG_ERROR } tw_log_level;

typedef struct tw_ros_options {
    tw_ros_transport transport;
    tw_interfaces *interfaces; /* it must outlive the node */
    const char *node_name;     /* "tickwood" by default; a remap replaces it */
    /* Those that follow --ros-args on a command line: -r, -p, --params-file and so on. */
    const char *const *arguments;
    size_t argument_count;
    bool whole_network; /* Cyclone looks beyond this machine, though the environment does not ask */
    /* By default to standard error, unless that would block. */
    void (*log)(void *context, tw_log_level level, const char *text);
    void *log_context;
} tw_ros_options;

TW_API tw_ros *tw_ros_open(const tw_ros_options *options, tw_ros_error *error);
/* Destroy the instances and programs first, and a registry with plugins after. It cancels the goals
 * that are left, waits for them up to their deadlines, and returns false if one may still be
 * running. Takes NULL. */
TW_API bool tw_ros_close(tw_ros *ros);

TW_API tw_interfaces *tw_ros_interfaces(const tw_ros *ros);
TW_API const char *tw_ros_node_name(const tw_ros *ros); /* "bt_navigator" */
TW_API const char *tw_ros_namespace(const tw_ros *ros); /* "/" or "/robot" */
TW_API void tw_ros_log(tw_ros *ros, tw_log_level level, const char *format, ...) TW_PRINTF(3, 4);

/* What a module keeps for as long as the node lives, such as the transforms. `key` is any address
 * of the module's own. The first call gives `size` zeroed bytes, and later ones the same; NULL
 * without memory. `end`, which may be NULL, gets them when the node closes. */
TW_API void *tw_ros_shared(tw_ros *ros, const void *key, size_t size, void (*end)(void *shared));

/* Parameters: those of the arguments, and those set since. Nested names are joined by dots. */

/* TW_NONE if it is not set. It is valid until the parameter is next set. */
TW_API tw_value tw_ros_parameter(const tw_ros *ros, const char *name);
TW_API bool tw_ros_set_parameter(tw_ros *ros, const char *name, tw_value value);
/* Of a number or a boolean, and of a text. Any other value counts as not set. */
TW_API double tw_ros_real_parameter(const tw_ros *ros, const char *name, double fallback);
TW_API const char *tw_ros_text_parameter(const tw_ros *ros, const char *name, const char *fallback);

/* Running. */

/* Lets an executor with these options do all that is below, and follow `use_sim_time`. */
TW_API void tw_ros_accompany(tw_ros *ros, tw_executor_options *options);

/* Before a tick: takes what has arrived, and runs callbacks and timers. `now` is the steady time.
 * Returns whether there is news for a tree. */
TW_API bool tw_ros_receive(tw_ros *ros, int64_t now);
/* After a tick: sends its requests and goals. Returns the steady time by which tw_ros_receive is
 * due again, or TW_NEVER. */
TW_API int64_t tw_ros_send(tw_ros *ros);
/* Readable when tw_ros_receive is due before that. Do not read or close it. */
TW_API int tw_ros_descriptor(const tw_ros *ros);
/* For a node with no executor: sends, waits, and receives. The wait also ends at the steady time
 * `until`, on a signal, and when `other`, a descriptor or -1, is readable. */
TW_API void tw_ros_wait(tw_ros *ros, int64_t until, int other);

/* The steady time of the last tw_ros_receive. */
TW_API int64_t tw_ros_steady_time(const tw_ros *ros);
/* The two times for a tick on the real clock. Under `use_sim_time` the tree's follows /clock,
 * without its jumps back. */
TW_API tw_time tw_ros_now(const tw_ros *ros);
/* For stamps: the system's clock, /clock under `use_sim_time`, or in process the steady time. */
TW_API int64_t tw_ros_time(const tw_ros *ros);

/* Calls `ring` every `period` of steady time; periods that were missed are not made up. */
typedef struct tw_timer tw_timer;
TW_API tw_timer *tw_ros_every(tw_ros *ros, int64_t period, void (*ring)(void *context),
                              void *context);
/* Also from its own `ring`. Takes NULL. */
TW_API void tw_timer_stop(tw_timer *timer);

/* Topics. A name is expanded and remapped as ROS does it. Asking for the same topic, type and QoS
 * again gives the same object, which lasts as long as the node. */

/* All zeros is ROS's default: reliable, volatile, and the last 10. */
typedef struct tw_qos {
    uint32_t depth;
    bool best_effort;
    bool latched; /* transient local */
    /* Of a subscription: it also hears best-effort publishers, and gets a latched message. */
    bool adapts;
} tw_qos;

typedef struct tw_publisher tw_publisher;
TW_API tw_publisher *tw_ros_advertise(tw_ros *ros, const char *name, const char *type, tw_qos qos,
                                      tw_ros_error *error);
TW_API const tw_message_type *tw_publisher_type(const tw_publisher *publisher);
TW_API uint32_t tw_subscriber_count(const tw_publisher *publisher);
/* It leaves at once. A failure is also logged. */
TW_API bool tw_publish(tw_publisher *publisher, tw_message message);

typedef struct tw_topic tw_topic;
TW_API tw_topic *tw_ros_subscribe(tw_ros *ros, const char *name, const char *type, tw_qos qos,
                                  tw_ros_error *error);
/* From now on each message is news for the trees, and gets a tick before the next replaces it,
 * unless the ticks fall 100 ms behind. */
TW_API void tw_topic_wake_trees(tw_topic *topic);
/* `hear` gets every message, and retains those that it keeps. */
TW_API bool tw_topic_listen(tw_topic *topic, void (*hear)(void *context, tw_message message),
                            void *context);
TW_API void tw_topic_unlisten(tw_topic *topic, void *context);

typedef struct tw_reading {
    tw_message message;  /* the latest, until the next tw_ros_receive; or none yet */
    int64_t received_at; /* steady; for a latched message, when it was sent */
    int64_t opened_at;   /* steady */
    uint64_t count;
    uint64_t dropped; /* truncated or oversized */
    uint32_t publishers;
    bool latched;        /* by a publisher that is still there */
    const char *trouble; /* why a publisher cannot be heard, or NULL */
} tw_reading;
TW_API const tw_reading *tw_topic_reading(const tw_topic *topic);

/* The messages, requests and replies that were dropped as truncated or oversized. */
TW_API uint64_t tw_ros_dropped(const tw_ros *ros);

#endif
