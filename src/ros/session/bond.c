#include "ros/session/bond.h"

#include <math.h>
#include <stdio.h>
#include <sys/random.h>

/* In seconds, as in Nav2. */
static const double usual_period = 0.1;
static const double timeout = 4;

bool tw_open_bond(tw_bond *bond, tw_ros *ros, tw_ros_error *error) {
    bond->ros = ros;
    bond->publisher = tw_ros_advertise(ros, "bond", "bond/msg/Status", (tw_qos){.depth = 5}, error);
    return bond->publisher != NULL;
}

static void publish(const tw_bond *bond, bool active) {
    tw_message status = tw_message_create(tw_publisher_type(bond->publisher));
    tw_message_set_time(status, "header.stamp", tw_ros_steady_time(bond->ros));
    tw_message_set(status, "id", tw_text(tw_ros_node_name(bond->ros)));
    tw_message_set(status, "instance_id", tw_text(bond->instance));
    tw_message_set(status, "active", tw_bool(active));
    tw_message_set(status, "heartbeat_timeout", tw_real(timeout));
    tw_message_set(status, "heartbeat_period", tw_real(bond->period));
    tw_publish(bond->publisher, status);
    tw_message_release(status);
}

static void beat(void *bond) {
    publish(bond, true);
}

/* The id only has to differ from the manager's, so it does even if no random bytes come. */
static void choose_instance(tw_bond *bond) {
    uint16_t parts[8] = {0};
    (void)!getrandom(parts, sizeof parts, GRND_NONBLOCK);
    (void)snprintf(bond->instance, sizeof bond->instance, "%04x%04x-%04x-%04x-%04x-%04x%04x%04x",
                   parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7]);
}

static void form(tw_bond *bond) {
    const double shortest = 0.001;
    const double longest = 1e6;
    double period = tw_ros_real_parameter(bond->ros, "bond_heartbeat_period", usual_period);
    if (period <= 0)
        return;
    bond->period = fmin(fmax(period, shortest), longest);
    choose_instance(bond);
    bond->timer = tw_ros_every(bond->ros, llround(bond->period * 1e9), beat, bond);
    beat(bond);
}

void tw_keep_bond(tw_bond *bond, bool formed) {
    if (formed && !bond->timer) {
        form(bond);
    } else if (!formed && bond->timer) {
        tw_timer_stop(bond->timer);
        bond->timer = NULL;
        publish(bond, false);
    }
}
