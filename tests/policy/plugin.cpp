// A plugin that brings the system's libstdc++ into the process before ONNX Runtime comes.
#include <string>

#include <tickwood/plugin.h>

static tw_status spell(tw_node *node) {
    return std::to_string(tw_id(node)).append(100, '.').empty() ? TW_FAILURE : TW_SUCCESS;
}

TW_PLUGIN(registry) {
    return tw_add_action(registry, "Spell", spell, nullptr);
}
