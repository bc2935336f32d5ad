/* The libraries that `plugin_lib_names` and `plugins` name. */
#ifndef TW_SERVE_PLUGINS_H
#define TW_SERVE_PLUGINS_H

#include "serve/settings.h"

/* Loads those that are Tickwood's and not yet loaded, and skips Nav2's own. Any other is refused
 * before it is opened, so that none of its code runs. */
bool tw_load_server_plugins(tw_ros *ros, tw_registry *registry, const tw_server_settings *settings,
                            tw_ros_error *error);

#endif
