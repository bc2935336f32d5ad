/* State machines, written briefly. */
#ifndef TESTS_SUPPORT_MACHINES_H
#define TESTS_SUPPORT_MACHINES_H

#include "support/expect.h"
#include "support/stand_ins.h"

#define MACHINE(states) "<StateMachine>" states "</StateMachine>"
#define CONCURRENCE(content) "<Concurrence>" content "</Concurrence>"
#define STATE(name, content) "<State name='" name "'>" content "</State>"
#define ON(ending, target) "<Transition on='" ending "' to='" target "'/>"
#define GATED(name, ending, target, level) \
    "<Transition name='" name "' on='" ending "' to='" target "' autonomy='" level "'/>"
/* A state whose success is the machine's. */
#define LAST(name, content) STATE(name, content ON("SUCCESS", "SUCCESS"))

#endif
