/* The rows that every ROS node has. */
#ifndef TW_ROS_STANDARD_H
#define TW_ROS_STANDARD_H

#include <tickwood/ros_nodes.h>

typedef struct tw_row_table {
    const tw_row *rows;
    size_t count;
} tw_row_table;

extern const tw_row_table tw_parameter_rows, tw_frame_rows, tw_lifecycle_rows;

/* Ends with NULL. */
extern const tw_row_table *const tw_standard_rows[];

#endif
