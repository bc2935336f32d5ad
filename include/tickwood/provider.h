/* Node types that are made at load, for those whose ports depend on what the tree says of them:
 * `<RosAction type="nav2_msgs/action/Spin" goal.target_yaw="1.57"/>`. */
#ifndef TICKWOOD_PROVIDER_H
#define TICKWOOD_PROVIDER_H

#include <tickwood/registry.h>

typedef struct tw_given_port {
    const char *name;
    const char *text;
    const char *path;  /* the text as a port with TW_NAMES_FILE will have it */
    const char *paths; /* the same for a list, with semicolons */
} tw_given_port;

/* One element of a tree. The provider fills in `fault` and what follows where it gives no type. */
typedef struct tw_type_request {
    const char *name;
    const tw_given_port *ports; /* its attributes but `name`, `ID` and those that start with `_` */
    size_t port_count;
    tw_nav2 nav2;  /* the load's release; never TW_NAV2_AUTO */
    bool checking; /* the type will not be run */
    bool unused;   /* nor will this element, since the main tree does not lead to it */
    bool listing;  /* for a reference: the ports that do not depend on the element are enough */

    const char *warning; /* the provider's, with a type; it must last as long as that */

    char fault[400];
    const char *faulty_port; /* one of `ports`, for the message's position; or NULL */
    /* The element may be right, but something that it needs is not here. Like an unknown type, that
     * is only a warning for tw_check. */
    bool unavailable;
    bool of_other_release; /* it is unavailable because this Nav2 release lacks it */
    bool declines;         /* the element is for the built-in type of that name */
} tw_type_request;

typedef struct tw_provider {
    /* Unique in the registry, for tw_provider_context. */
    const char *name;
    void *context;
    /* Whether it has a type of this name. It is asked for every element, so it must be quick. */
    bool (*knows)(void *context, const char *name);
    /* The type, which must last as long as the registry; or NULL. */
    const tw_node_type *(*provide)(void *context, tw_type_request *request);
    /* Its names, for suggestions; NULL past the last. */
    const char *(*name_at)(void *context, size_t index);
    /* The object type that a checkpoint names, or NULL. May itself be NULL. */
    const tw_object_type *(*object_type)(void *context, const char *name);
    /* Keeps its connection going while tw_shut_down or tw_resume waits for a tree of the registry,
     * on their thread and at the tree's steady time. May be NULL. */
    void (*serve)(void *context, int64_t now);
    /* Called between the runs of a test, while no tree runs: undoes what trees have changed in what
     * it keeps for them. May be NULL. */
    void (*forget)(void *context);
    /* For what it keeps for a program outside any instance, and a checkpoint must hold; both may be
     * NULL. They get the program as it was compiled. `save` is called between ticks, writes at most
     * `capacity` bytes, and returns how many the whole takes. `restore` gets them if there were
     * any, and returns NULL or why it cannot use them; unless it `applies` them, it changes
     * nothing. */
    size_t (*save)(void *context, const tw_program *program, void *bytes, size_t capacity);
    const char *(*restore)(void *context, const tw_program *program, const void *bytes, size_t size,
                           bool applies);
} tw_provider;

/* Substitutes and added types come before a provider's, and built-in ones after. For tw_check a
 * TreeNodesModel comes before it too. A provider is called on the thread that loads, which for
 * a live edit is not the ticking one. The `check` of its types then runs on the ticking thread, so
 * that is the place to use a connection. */
TW_API bool tw_add_provider(tw_registry *registry, const tw_provider *provider);

/* NULL if the registry has no such provider. */
TW_API void *tw_provider_context(const tw_registry *registry, const char *name);

#endif
