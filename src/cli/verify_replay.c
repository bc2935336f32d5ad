/* Trying a counterexample before it is handed over. */
#include <stdlib.h>

#include <tickwood/host.h>

#include "cli/loading.h"
#include "cli/message.h"
#include "cli/stop.h"
#include "cli/verify_job.h"
#include "scenario/load_entries.h"
#include "scenario/player.h"

/* Compares the nodes' facts with those of one tick, in order. */
typedef struct fact_follower {
    tw_facts expected;
    uint32_t next;
    bool has_strayed;
} fact_follower;

/* No event gives these. */
static void pass_silent_facts(fact_follower *follower) {
    while (follower->next < follower->expected.count) {
        tw_fact fact = follower->expected.items[follower->next];
        if (tw_is_deed(fact) && tw_kind_of_fact(fact) != TW_FACT_ERROR)
            return;
        follower->next++;
    }
}

static void follow(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    fact_follower *follower = context;
    tw_fact fact = 0;
    if (!tw_fact_of_event(event, &fact))
        return;
    pass_silent_facts(follower);
    follower->has_strayed |= follower->next == follower->expected.count ||
                             follower->expected.items[follower->next++] != fact;
}

static bool do_probes_hold(tw_instance *instance, tw_facts facts) {
    bool hold = true;
    for (uint32_t i = 0; hold && i < facts.count; i++)
        hold = tw_kind_of_fact(facts.items[i]) != TW_FACT_HOLDS ||
               tw_probe_holds(instance, tw_subject_of(facts.items[i]));
    return hold;
}

static const char *play(tw_arena *arena, tw_player *player, tw_instance *instance,
                        const tw_witness *witness) {
    fact_follower follower = {0};
    tw_observer observer = {.notify = follow, .context = &follower};
    tw_progress progress = {0};
    tw_observe(instance, &observer);
    while (!progress.over && !follower.has_strayed) {
        const tw_witness_tick *tick = tw_unrolled_tick(witness, (uint32_t)progress.ticks);
        follower = (fact_follower){.expected = tick->facts};
        progress = tw_play(player, 1, &stop_signal);
        pass_silent_facts(&follower);
        follower.has_strayed |= follower.next < tick->facts.count ||
                                (progress.status == TW_ERROR) != (tick->error != NULL) ||
                                !do_probes_hold(instance, tick->facts);
    }
    tw_unobserve(instance, &observer);
    return follower.has_strayed
               ? tw_arena_format(arena, "a run of it differs in tick %u", (unsigned)progress.ticks)
               : NULL;
}

/* Verifying must not call a plugin's node, which could act on the world. */
static bool has_only_pure_nodes_and_mocks(const tw_program *program) {
    bool has = true;
    for (tw_node_id node = 0; has && node < tw_node_count(program); node++) {
        const tw_node_type *type = tw_node_at(program, node)->type;
        has = type->behavior_symbol || type->behavior->flags & (TW_PURE | TW_MOCK);
    }
    return has;
}

static void keep_first_error(void *context, const tw_diagnostic *diagnostic) {
    char **error = context;
    if (diagnostic->is_error && !*error)
        *error = format_text("%s", diagnostic->message);
}

static tw_program *compile_with_mocks(verify_job *job, const tw_scenario *scenario,
                                      tw_load_options options) {
    tw_source *source = robot_open_source(&job->robot, job->line, job->line->operands.words[0]);
    /* A probe may name an entry that only the assumptions gave. */
    tw_add_entries(&options, &job->arena, scenario->keys.items, scenario->keys.count);
    tw_program *program = tw_compile_probed(source, &options, &job->specification.probes);
    tw_source_destroy(source);
    return program;
}

const char *replay_counterexample(verify_job *job, const tw_document *document,
                                  const tw_witness *witness) {
    char *error = NULL;
    tw_load_options options = job->options;
    options.report = keep_first_error;
    options.report_context = &error;
    tw_scenario *scenario = tw_scenario_load(document, &options);
    tw_player *player =
        scenario ? need_memory(tw_player_create(scenario, job->robot.registry, NULL, NULL)) : NULL;
    tw_program *program = player ? compile_with_mocks(job, scenario, options) : NULL;
    tw_instance *instance = program ? need_memory(tw_instance_create(program)) : NULL;
    const char *difference = error ? tw_arena_string(&job->arena, error) : "it cannot be played";
    if (instance && has_only_pure_nodes_and_mocks(program) &&
        tw_player_start(player, program, instance))
        difference = play(&job->arena, player, instance, witness);
    tw_instance_destroy(instance);
    tw_program_destroy(program);
    tw_player_destroy(player);
    tw_scenario_destroy(scenario);
    free(error);
    return difference;
}
