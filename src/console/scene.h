/* The recorder's notes in which a simulator tells its world. Each is a JSON object, as
 * web/protocol.js has them: the first a Site, and the others the parts of a Scene, which change at
 * different rates. */
#ifndef TW_CONSOLE_SCENE_H
#define TW_CONSOLE_SCENE_H

typedef enum tw_scene_part {
    TW_SCENE_SITE,
    TW_SCENE_ROBOT,
    TW_SCENE_PATH,
    TW_SCENE_TRAIL,
    TW_SCENE_PART_COUNT
} tw_scene_part;

static inline const char *tw_scene_channel(tw_scene_part part) {
    static const char *const channels[] = {"sim.site", "sim.robot", "sim.path", "sim.trail"};
    return channels[part];
}

#endif
