/* A scenario's mocks as node types. */
#ifndef TW_SCENARIO_MOCKS_H
#define TW_SCENARIO_MOCKS_H

#include "scenario/scenario.h"

/* Hears each result of a mock, and TW_IDLE for each halt. */
typedef void tw_mock_listener(void *context, tw_node_id node, tw_status result);

/* Start one with its scenario and, if it has one, its listener. It must not move afterwards. */
typedef struct tw_mock_set {
    const tw_scenario *scenario;
    tw_mock_listener *listener;
    void *listener_context;
    struct tw_live_mock *live;
} tw_mock_set;

/* False without memory. */
bool tw_add_mocks(tw_mock_set *mocks, tw_arena *arena, tw_registry *registry);

/* Gives each of the program's nodes its place in its results, and warns of mocks that match no
 * leaf. The findings' arena must have an escape, and last as long as the mocks are ticked. */
void tw_start_mocks(tw_mock_set *mocks, tw_findings *findings, const tw_program *program);

#endif
