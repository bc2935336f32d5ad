/* An action performer of PlanSys2: it bids for actions on `actions_hub`, and runs a tree for each
 * that it is given. docs/plansys2.md has the auction. */
#ifndef TW_SERVE_PERFORMER_H
#define TW_SERVE_PERFORMER_H

#include "serve/activity.h"
#include "serve/dispatcher.h"
#include "serve/skills.h"

typedef struct tw_performer {
    tw_offer offer; /* first, so that one gives the other */
    tw_ros *ros;
    tw_publisher *hub;
    tw_publisher *status;
    tw_skills skills;

    tw_message bid; /* the request that it has answered, or no message */
    int64_t bid_ends_at;
    tw_job *job; /* or NULL; its `target` is the confirmation */
    const tw_skill *skill;
    char *tree_text; /* or NULL */
    tw_activity activity;
    tw_ros_error explanation;
} tw_performer;

/* It starts as all zeros, and must last as long as the node. */
bool tw_configure_performer(tw_performer *performer, tw_dispatcher *dispatcher,
                            tw_server_settings *settings, const tw_repertoire *repertoire,
                            tw_ros_error *error);
/* Before the settings go. */
void tw_close_performer(tw_performer *performer);

#endif
