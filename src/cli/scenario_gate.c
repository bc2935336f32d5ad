#include "cli/scenario_gate.h"

#include <tickwood/host.h>

#include "cli/output.h"
#include "cli/stop.h"
#include "core/lease.h"

/* The scenario's time passes only while nodes are stopping, since their deadlines are in it. */
static bool serve_network(const scenario_gate *scenario) {
    output_offer();
    tw_ros_send(scenario->network);
    sleep_until(tw_now().steady + TW_DEFAULT_PERIOD);
    tw_ros_receive(scenario->network, tw_now().steady);
    if (!tw_is_stopping(scenario->instance))
        return true;
    tw_player_delay(scenario->player, TW_DEFAULT_PERIOD);
    return tw_poll(scenario->instance, tw_time_at(tw_player_time(scenario->player)));
}

tw_gate_state approach_gate(scenario_gate *scenario) {
    const tw_gate *gate = &scenario->gate;
    if (scenario->swapper) {
        if (tw_swapper_step(scenario->swapper, scenario->instance->now) == TW_SWAP_FAILED)
            return TW_GATE_FAILED;
        scenario->instance = tw_swapper_instance(scenario->swapper);
    }
    tw_gate_state state = gate->before_tick
                              ? gate->before_tick(gate->context, scenario->instance->now)
                              : TW_GATE_OPEN;
    if (state != TW_GATE_SHUT)
        return state;
    tw_pause_leases(scenario->instance);
    if (scenario->network)
        return serve_network(scenario) ? state : TW_GATE_FAILED;
    output_send();
    sleep_until_either(gate->descriptor,
                       scenario->swapper ? tw_swapper_descriptor(scenario->swapper) : -1);
    return state;
}

bool leave_gate(const scenario_gate *scenario) {
    const tw_gate *gate = &scenario->gate;
    return !gate->before_tick ||
           gate->after_tick(gate->context, scenario->instance->now) != TW_GATE_FAILED;
}
