/* Node types in a shared library:
 *
 *     TW_PLUGIN(registry) {
 *         return tw_add_type(registry, &drive);
 *     }
 */
#ifndef TICKWOOD_PLUGIN_H
#define TICKWOOD_PLUGIN_H

#include <tickwood/registry.h>

#define TW_PLUGIN(registry)                                \
    TW_API const uint32_t tw_plugin_abi_version;           \
    const uint32_t tw_plugin_abi_version = TW_ABI_VERSION; \
    TW_API bool tw_plugin_register(tw_registry *);         \
    bool tw_plugin_register(tw_registry *(registry))

/* Loads the library and lets it register. It stays loaded until the registry is destroyed. `path`
 * is a file where one exists, and otherwise a name for the dynamic loader to find. */
TW_API bool tw_load_plugin(tw_registry *registry, const char *path);

#endif
