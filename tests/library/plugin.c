/* A plugin, and with each of the definitions below a library that must be refused as one. */
#include <tickwood/plugin.h>

#if defined(IS_NO_PLUGIN)
TW_API void BT_RegisterNodesFromPlugin(void);
void BT_RegisterNodesFromPlugin(void) {}
#else

#if defined(IS_OUTDATED)
#undef TW_ABI_VERSION
#define TW_ABI_VERSION 0
#endif

static tw_status fail_quietly(tw_node *node) {
    (void)node;
    return TW_FAILURE;
}

TW_PLUGIN(registry) {
    return tw_add_action(registry, "FromPlugin", fail_quietly, NULL);
}
#endif
