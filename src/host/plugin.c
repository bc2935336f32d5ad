/* Loading node types from shared libraries. */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include <tickwood/plugin.h>

#include "compile/registry.h"

static void unload(void *library) {
    dlclose(library);
}

bool tw_load_plugin(tw_registry *registry, const char *path) {
    if (!registry)
        return false;
    /* dlopen does not look in the working directory for a name without a slash. */
    bool is_here = !strchr(path, '/') && access(path, F_OK) == 0;
    const char *name = tw_arena_format(&registry->arena, "%s%s", is_here ? "./" : "", path);
    void *library = name ? dlopen(name, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!library)
        return tw_refuse(registry, "cannot load the plugin: %s",
                         name ? dlerror() : "out of memory");
    if (!tw_add_cleanup(registry, unload, library))
        return false;
    const uint32_t *version = dlsym(library, "tw_plugin_abi_version");
    void *symbol = dlsym(library, "tw_plugin_register");
    if (!version || !symbol)
        return tw_refuse(registry, "'%s' is not a Tickwood plugin: it has no TW_PLUGIN%s", path,
                         dlsym(library, "BT_RegisterNodesFromPlugin")
                             ? " (it is BehaviorTree.CPP's, whose C++ nodes must be ported)"
                             : "");
    if (*version != TW_ABI_VERSION)
        return tw_refuse(registry, "the plugin '%s' is for another release of Tickwood; rebuild it",
                         path);
    bool (*add_types)(tw_registry *) = NULL;
    memcpy(&add_types, &symbol, sizeof add_types);
    if (add_types(registry) && !tw_registry_error(registry))
        return true;
    char cause[sizeof registry->error];
    memcpy(cause, registry->error, sizeof cause);
    *registry->error = '\0';
    return tw_refuse(registry, "the plugin '%s' failed to register%s%s", path, *cause ? ": " : "",
                     cause);
}
