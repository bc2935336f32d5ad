/* Watches one run, and holds it to its expectations. It allocates only for a finding, and never
 * within a tick. */
#ifndef TW_TESTING_JUDGE_H
#define TW_TESTING_JUDGE_H

#include "scenario/player.h"
#include "testing/expectations.h"
#include "testing/runner.h"

/* How far one expectation has come. */
typedef struct tw_standing {
    bool is_met;         /* for one with a trigger or a premise: that has occurred */
    bool is_triggered;   /* its trigger held in the last tick */
    uint32_t steps;      /* of `order` or `calls` that have been seen */
    tw_node_id intruder; /* the leaf that broke `calls`, or TW_NO_NODE */
    uint64_t since_tick; /* of the last step, or of the oldest trigger that awaits its response */
    int64_t since;       /* that trigger's time */
} tw_standing;

typedef struct tw_judge {
    /* Give these to tw_start_judge. */
    tw_findings *findings;
    const tw_scenario *scenario;
    const tw_player *player;
    const tw_expectations *expectations;
    const tw_program *program;
    tw_instance *instance;
    tw_instance *scratch;
    uint64_t most_ticks;

    tw_verdict verdict; /* all but its `report` and `warnings` */
    tw_progress progress;
    int64_t time;           /* of the last tick */
    const char *fault;      /* in words, if that tick ended in an error */
    tw_standing *standings; /* by expectation */
    uint8_t *happened;      /* by tw_fact, in that tick */
    uint8_t *seen;          /* by tw_fact, in any */
    tw_fact *facts;         /* those of `happened` */
    uint32_t fact_count;
    tw_fact *orders; /* the facts that the next tick begins with; NULL if the tree has no parts */
    uint32_t order_count;
    bool *was_answered; /* by probe: it has raised no error at least once */
    bool has_steps;
    bool has_deadline;
    tw_observer observer;
} tw_judge;

/* It must not move afterwards, and observes the instance until the caller ends that. */
void tw_start_judge(tw_judge *judge);

/* After each tick. Returns whether the run should go on. */
bool tw_judge_tick(tw_judge *judge, tw_progress progress);

/* Notes a finding that makes the verdict `result`, unless that is already as bad. `expectation`
 * may be NULL. */
void tw_rule(tw_judge *judge, tw_test_result result, const tw_yaml *expectation, tw_place place,
             const char *format, ...) TW_PRINTF(5, 6);
/* Fails the test with the instance's fault, at its node. `when` comes before that. */
void tw_rule_on_fault(tw_judge *judge, const char *when);

#endif
