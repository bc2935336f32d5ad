#ifndef TW_HOST_INSTANCE_H
#define TW_HOST_INSTANCE_H

#include "compile/text.h"
#include "core/engine.h"

/* Polls until no node is stopping. False if there was an error, before or meanwhile. */
bool tw_wait_until_stopped(tw_instance *instance);

/* Why the text in the fault's entry is not an object of its port's type. */
tw_explanation tw_explain_port_fault(const tw_instance *instance);

#endif
