#ifndef TW_HOST_INSTANCE_H
#define TW_HOST_INSTANCE_H

#include "core/engine.h"

/* Polls until no node is stopping. False if there was an error, before or meanwhile. */
bool tw_wait_until_stopped(tw_instance *instance);

#endif
