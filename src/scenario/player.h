/* One run of a scenario: its mocks, its events and its virtual time. */
#ifndef TW_SCENARIO_PLAYER_H
#define TW_SCENARIO_PLAYER_H

#include <stdatomic.h>

#include <tickwood/instance.h>

#include "scenario/mocks.h"
#include "scenario/orders.h"

typedef struct tw_player tw_player;

typedef struct tw_progress {
    uint64_t ticks;
    tw_status status; /* of the last tick */
    bool over;
} tw_progress;

/* Adds the mocks to the registry, so load the tree afterwards, with the scenario's `keys` among
 * tw_load_options.entries. `listener` may be NULL. Returns NULL without memory. */
tw_player *tw_player_create(const tw_scenario *scenario, tw_registry *registry,
                            tw_mock_listener *listener, void *listener_context);
/* Destroy the instance first. Takes NULL. */
void tw_player_destroy(tw_player *player);

/* What tw_player_start finds goes to `options->report`, and is not printed. They are not copied. */
void tw_player_report_to(tw_player *player, const tw_load_options *options);

/* Checks the scenario against the program and writes its `blackboard`. It prints what it finds, and
 * returns whether there was no error. With faults, the program then serves only this instance. */
bool tw_player_start(tw_player *player, const tw_program *program, tw_instance *instance);

/* Add it before any follower that taps the instance. A version that the scenario does not fit is
 * refused. */
tw_swap_follower tw_player_follower(tw_player *player);

/* Hears what comes of each of the operator's events. */
void tw_player_tell_orders(tw_player *player, tw_order_listener *listener, void *context);

/* Without `ticks`, a run is over once its tree waits for the operator in vain. This is then a
 * sentence on what for; otherwise NULL. */
const char *tw_player_stall(const tw_player *player);
/* Says whether someone else may answer, so that such a run goes on. */
void tw_player_expect_operator(tw_player *player, bool may_come);

/* The first of the scenario's faults that has not struck so far, or NULL. */
const tw_injection *tw_player_idle_fault(const tw_player *player);

/* The virtual time of the next tick. */
int64_t tw_player_time(const tw_player *player);
/* Makes that tick, and all after it, this much later. */
void tw_player_delay(tw_player *player, int64_t duration);

/* Ticks once, and then on until the run is over, `most_ticks` are done or `*stop` is not 0. */
tw_progress tw_play(tw_player *player, uint64_t most_ticks, const atomic_int *stop);

#endif
