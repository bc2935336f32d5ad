/* An action server that does what each goal tells it to. It is written on bare services, so that it
 * shares no logic with the product's and can misbehave. */
#ifndef TW_TESTS_PUPPET_H
#define TW_TESTS_PUPPET_H

#include <tickwood/ros_servers.h>

#define PUPPET_INTERFACES SOURCE_DIR "/tests/ros/interfaces"
#define PUPPET_TYPE "puppet_msgs/action/Move"

typedef struct puppet {
    /* Gets "goal", "accepted", "rejected", "cancel", "refused", "succeeded", "aborted" and
     * "canceled", with the goal's tag. By default they are added to `story`, as "goal:1 ". */
    void (*tell)(struct puppet *own, const char *event, int64_t tag);
    bool tells_asks; /* also "asked", for its result: the client has heard the acceptance */
    char story[4000];
    uint64_t goals;
    uint64_t cancels;
    uint32_t active;    /* received, and neither ended nor rejected */
    uint32_t overlaps;  /* goals that came while another was active, and did not pre-empt it */
    bool knows_nothing; /* set by a test: it answers as if it had no goals */

    tw_ros *ros;
    struct puppet_goal *newest;
    struct limb *limbs;
} puppet;

/* Serves "move" and "turn", as one robot. It looks at the time once a period, and lasts as long as
 * the node. */
puppet *puppet_open(tw_ros *ros, int64_t period);

/* Its services vanish, and come back: with its goals, or as after a restart. */
void puppet_unplug(puppet *own);
void puppet_plug_in(puppet *own, bool restarts);

#endif
