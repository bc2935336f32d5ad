/* Finding and loading a transport's module, so that a program that needs none loads no DDS. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ros/error.h"
#include "ros/transport/transport.h"

typedef struct module {
    const char *name;
    const char *file;
    const char *how_to_build;
} module;

static const module cyclone = {"Cyclone", "libtickwood_cyclone.so",
                               "install Cyclone DDS 0.10 (the package cyclonedds-dev)"};
static const module rcl = {"rcl", "libtickwood_rcl.so", "install ROS 2, source its setup file,"};

/* A module lies beside the program or library that holds this code, or in tickwood/ there. The
 * library path is not searched: it may lead to another build's module. */
static bool find_module(const module *wanted, char path[PATH_MAX]) {
    Dl_info info;
    struct link_map *holder = NULL;
    char folder[PATH_MAX];
    if (!dladdr1(&cyclone, &info, (void **)&holder, RTLD_DL_LINKMAP) ||
        !realpath(*holder->l_name ? holder->l_name : "/proc/self/exe", folder))
        return false;
    *strrchr(folder, '/') = '\0';
    static const char *const places[] = {"", "tickwood/"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++)
        if (snprintf(path, PATH_MAX, "%s/%s%s", folder, places[i], wanted->file) < PATH_MAX &&
            access(path, F_OK) == 0)
            return true;
    return false;
}

/* AMENT_PREFIX_PATH may also list prefixes that hold nothing but interface files. */
static bool is_ros_set_up(void) {
    const char *rest = getenv("AMENT_PREFIX_PATH");
    while (rest && *rest) {
        size_t length = strcspn(rest, ":");
        char marker[PATH_MAX];
        if (snprintf(marker, sizeof marker, "%.*s/share/ament_index/resource_index/packages/rcl",
                     (int)length, rest) < PATH_MAX &&
            access(marker, F_OK) == 0)
            return true;
        rest += length + (rest[length] == ':');
    }
    return false;
}

tw_transport *tw_load_transport(tw_ros_transport which, const tw_transport_options *options,
                                tw_ros_error *error) {
    char path[PATH_MAX];
    if (which == TW_ROS_BEST && is_ros_set_up() && find_module(&rcl, path))
        which = TW_ROS_RCL;
    const module *chosen = which == TW_ROS_RCL ? &rcl : &cyclone;
    if (!find_module(chosen, path)) {
        tw_ros_refuse(error, "the %s transport (%s) was not built: %s and build Tickwood again",
                      chosen->name, chosen->file, chosen->how_to_build);
        return NULL;
    }
    /* It is never unloaded, since DDS libraries leave handlers behind for the process's end. */
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "tw_open_transport") : NULL;
    if (!symbol) {
        tw_ros_refuse(error, "cannot load the %s transport: %s%s", chosen->name, dlerror(),
                      chosen == &rcl ? "; source the ROS 2 that Tickwood was built with" : "");
        return NULL;
    }
    tw_transport_opener *open_transport = NULL;
    memcpy(&open_transport, &symbol, sizeof open_transport);
    return open_transport(options, error);
}
