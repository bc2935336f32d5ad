/* Plain CDR, as ROS 2 sends it. A number is aligned to its own size, counted from the end of the
 * opening bytes; structs and arrays add no alignment of their own. */
#ifndef TW_ROS_MESSAGES_CDR_H
#define TW_ROS_MESSAGES_CDR_H

enum {
    TW_CDR_OPENING_SIZE = 4,
    /* The second opening byte is 0 for big-endian, and 1 for little-endian. */
    TW_CDR_OWN_ORDER = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
};

#endif
