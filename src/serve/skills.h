/* Which of PlanSys2's actions a server performs, and with which trees. */
#ifndef TW_SERVE_SKILLS_H
#define TW_SERVE_SKILLS_H

#include "serve/offer.h"
#include "serve/repertoire.h"
#include "serve/settings.h"

enum { TW_MOST_ARGUMENTS = 32 };

typedef struct tw_skill {
    const char *action;
    tw_tree_choice tree;
    const tw_mapped_skill *mapped; /* NULL where the tree reads arg0, arg1 and so on */
} tw_skill;

typedef struct tw_skills {
    TW_VECTOR(tw_skill) list;
    const tw_repertoire *repertoire; /* or NULL */
    tw_names specialized;
} tw_skills;

/* They are in the settings' arena. */
bool tw_list_skills(tw_skills *skills, tw_server_settings *settings, const tw_registry *registry,
                    const tw_repertoire *repertoire, tw_ros_error *error);
/* Compiles their trees. */
bool tw_try_skills(const tw_skills *skills, tw_library *library, const tw_root_entries *entries,
                   tw_ros_error *error);

/* The one for an ActionExecution, or NULL. `misfit` is then NULL unless the action is ours, and its
 * arguments cannot be. */
const tw_skill *tw_skill_for(const tw_skills *skills, tw_message request, const char **misfit);
/* NULL, or the XML of a mapped one, which the caller frees. */
char *tw_write_skill(const tw_skills *skills, const tw_skill *skill, tw_message request);

static inline const char *tw_argument_of(tw_message request, size_t number) {
    return tw_message_text(tw_message_item(tw_message_at(request, "arguments"), number), "");
}

static inline size_t tw_argument_count(tw_message request) {
    return tw_message_count(tw_message_at(request, "arguments"));
}

#endif
