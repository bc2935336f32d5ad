/* What a domain's actions, facts and objects are on a robot. Arenas must have an escape. */
#ifndef TW_PLAN_TREE_MAPPING_H
#define TW_PLAN_TREE_MAPPING_H

#include "compile/xml_writer.h"
#include "plan/pddl/pddl.h"

typedef struct tw_mapped_port {
    const char *name;
    const char *text; /* in which `{?to}` is a parameter, and `{?duration}` the duration */
} tw_mapped_port;

typedef enum tw_mapped_kind {
    TW_MAPPED_NODE,
    TW_MAPPED_SUBTREE,
    TW_MAPPED_PLANSYS2 /* an ExecutePlanSys2Action */
} tw_mapped_kind;

typedef struct tw_mapped_action {
    tw_mapped_kind kind;
    const char *id; /* the node's type, the subtree's ID or the PlanSys2 action's file */
    TW_VECTOR(tw_mapped_port) ports;
    const char *autonomy; /* "low", "high" or "full"; or NULL */
} tw_mapped_action;

typedef struct tw_plan_mapping {
    const tw_pddl_problem *problem;
    tw_mapped_action *actions;        /* by the domain's actions */
    bool needs_models;                /* its actions are leaves that no file describes */
    TW_VECTOR(const char *) includes; /* absolute paths */
    const char **values;              /* by object: what a port is given for it */
    struct tw_world_keys *keys;
} tw_plan_mapping;

/* With no path, each action is a leaf of its name, with a port for each parameter. NULL after an
 * error. The mapping is in the findings' arena and never changes, so threads may share it. */
const tw_plan_mapping *tw_read_plan_mapping(tw_findings *findings, const tw_pddl_problem *problem,
                                            const char *path);

/* The entry that holds a fact or a fluent: the mapping's, or else robot_at__r2d2__kitchen for
 * (robot_at r2d2 kitchen). It does not depend on a plan, and never starts with `_`. */
const char *tw_world_key(tw_arena *arena, const tw_plan_mapping *mapping, tw_pddl_atom atom);

/* The texts for an action's ports, which may be literals or `{entries}`. */
typedef struct tw_action_texts {
    const char *const *names;  /* by parameter: the object */
    const char *const *values; /* by parameter: the object's value */
    const char *duration;
} tw_action_texts;

tw_action_texts tw_texts_of_call(tw_arena *arena, const tw_plan_mapping *mapping, tw_pddl_call call,
                                 const char *duration);

/* Opens the action's element, with its ports, and returns its tag for tw_xml_close. `name` may be
 * NULL. `folder` is the absolute one that the XML goes to; paths are written relative to it. */
const char *tw_open_mapped_action(tw_xml_writer *xml, tw_arena *arena,
                                  const tw_plan_mapping *mapping, uint32_t action, const char *name,
                                  tw_action_texts texts, const char *folder);
void tw_write_mapped_includes(tw_xml_writer *xml, tw_arena *arena, const tw_plan_mapping *mapping,
                              const char *folder);
/* A TreeNodesModel, if the mapping needs one. */
void tw_write_mapped_models(tw_xml_writer *xml, const tw_plan_mapping *mapping);

#endif
