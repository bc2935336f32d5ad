/* A gate in a scenario's loop, which has no executor to obey it. */
#ifndef TW_CLI_SCENARIO_GATE_H
#define TW_CLI_SCENARIO_GATE_H

#include <tickwood/executor.h>
#include <tickwood/ros.h>

#include "scenario/player.h"

typedef struct scenario_gate {
    tw_gate gate; /* or none */
    tw_player *player;
    tw_instance *instance;
    tw_ros *network;     /* NULL on virtual time, where the world stands still too */
    tw_swapper *swapper; /* or NULL */
} scenario_gate;

/* Whether the next tick may be made. Where the gate is shut, it first waits until that may have
 * changed, or a stop is requested. */
tw_gate_state approach_gate(scenario_gate *scenario);
/* After the tick, before its goals are sent. False after an error. */
bool leave_gate(const scenario_gate *scenario);

#endif
