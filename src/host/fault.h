#ifndef TW_HOST_FAULT_H
#define TW_HOST_FAULT_H

#include "compile/text.h"

/* Why the text in the fault's entry is not an object of its port's type. */
tw_explanation tw_explain_port_fault(const tw_instance *instance);

#endif
