/* Files of this folder, which embed.cmake builds into the program. */
#ifndef TW_SIM_EMBEDDED_H
#define TW_SIM_EMBEDDED_H

typedef struct tw_embedded_file {
    const char *name; /* of an interface: "nav2_msgs/action/Spin" */
    const char *text;
} tw_embedded_file;

extern const tw_embedded_file tw_built_in_world;
/* The last has a NULL name. */
extern const tw_embedded_file tw_sim_definitions[];

#endif
