/* A scenario's mocks as node types. */
#ifndef TW_SCENARIO_MOCKS_H
#define TW_SCENARIO_MOCKS_H

#include <tickwood/swap.h>

#include "scenario/scenario.h"

/* Hears each result of a mock, and TW_IDLE for each halt. */
typedef void tw_mock_listener(void *context, tw_node_id node, tw_status result);

/* Start one with its scenario and, if it has one, its listener. It must not move afterwards. */
typedef struct tw_mock_set {
    const tw_scenario *scenario;
    tw_mock_listener *listener;
    void *listener_context;
    bool is_muted; /* while a fault stands between a mock and the tree */
    struct tw_live_mock *live;
    uint32_t *places;              /* by node */
    struct tw_mocked_leaf *leaves; /* by node; NULL where every mock is a plain list */
} tw_mock_set;

/* False without memory. */
bool tw_add_mocks(tw_mock_set *mocks, tw_arena *arena, tw_registry *registry);

/* Gives each of the program's nodes its place in its results, tries the effects on an instance that
 * is never ticked, and warns of mocks that match no leaf. The findings' arena must have an escape,
 * and last as long as the mocks are ticked. */
void tw_start_mocks(tw_mock_set *mocks, tw_findings *findings, const tw_program *program,
                    tw_instance *trial);

/* `next` has only the scenario, and has been started for the new version. Unchanged leaves keep
 * their places. */
void tw_move_mocks(tw_mock_set *mocks, const tw_mock_set *next, const tw_swap *swap);

/* By node: the mock whose key is that leaf's number, or else its name, or else its type; or NULL.
 * It warns of mocks that match no leaf. */
const tw_mock **tw_match_mocks(const tw_scenario *scenario, tw_findings *findings,
                               const tw_program *program);

#endif
