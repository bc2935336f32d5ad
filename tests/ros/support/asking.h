/* Calling the rig's own services. */
#ifndef TW_TESTS_ASKING_H
#define TW_TESTS_ASKING_H

#include "ros/support/robot_rig.h"

/* Sends the request, and lets it arrive. */
tw_call start_asking(robot_rig *rig, const char *service, const char *type, const char *literal);
/* The same, and gives the reply, which lasts until the rig has run for a minute. */
tw_message reply_to(robot_rig *rig, const char *service, const char *type, const char *literal);

#endif
