#include "robot/family.h"

static const tw_robot_family *const families[] = {
    &tw_robot_velocity, &tw_robot_residuals, &tw_robot_battery, &tw_robot_profile, NULL,
};

bool tw_add_standard_ros_nodes(tw_ros *ros) {
    for (const tw_robot_family *const *family = families; *family; family++)
        if (!tw_ros_add_rows(ros, (*family)->rows, (*family)->count))
            return false;
    return true;
}
