#ifndef TW_ROS_ERROR_H
#define TW_ROS_ERROR_H

#include <stdarg.h>
#include <stdio.h>

#include <tickwood/message.h>

/* Fills in the error, which may be NULL, and returns false. */
static inline bool tw_ros_refuse(tw_ros_error *error, const char *format, ...) TW_PRINTF(2, 3);
static inline bool tw_ros_refuse(tw_ros_error *error, const char *format, ...) {
    if (!error)
        return false;
    /* The old text may be among the arguments. */
    tw_ros_error next;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *error = next;
    return false;
}

/* As a diagnostic has it. `line` is 0 where there is no position. */
static inline bool tw_refuse_at(tw_ros_error *error, const char *file, uint32_t line,
                                uint32_t column, const char *cause) {
    return line ? tw_ros_refuse(error, "%s:%u:%u: %s", file, line, column, cause)
                : tw_ros_refuse(error, "%s: %s", file, cause);
}

#endif
