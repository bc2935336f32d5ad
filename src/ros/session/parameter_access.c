/* The parameters as ros.h offers them. */
#include "ros/session/parameters.h"

tw_value tw_ros_parameter(const tw_ros *ros, const char *name) {
    return tw_get_parameter(tw_ros_arguments(ros)->parameters, name);
}

bool tw_ros_set_parameter(tw_ros *ros, const char *name, tw_value value) {
    return tw_put_parameter(tw_ros_arguments(ros)->parameters, name, value);
}

double tw_ros_real_parameter(const tw_ros *ros, const char *name, double fallback) {
    tw_value value = tw_ros_parameter(ros, name);
    if (value.type == TW_INT || value.type == TW_BOOL)
        return (double)value.as.integer;
    return value.type == TW_REAL ? value.as.real : fallback;
}

const char *tw_ros_text_parameter(const tw_ros *ros, const char *name, const char *fallback) {
    tw_value value = tw_ros_parameter(ros, name);
    return value.type == TW_TEXT ? value.as.text : fallback;
}
