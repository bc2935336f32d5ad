/* The simulator as a testbed. Each episode gets a ROS node and a world of its own, so that it
 * starts as `run --sim` would. */
#include <stdlib.h>
#include <string.h>

#include <tickwood/host.h>
#include <tickwood/program.h>

#include "cli/evolve_job.h"
#include "cli/message.h"
#include "cli/stage.h"
#include "compile/probes.h"
#include "sim/world.h"

/* What the script of success may read. */
enum { PLACE, X, Y, BATTERY, DOCKED, CHARGING, TRAVELLED, FACT_COUNT };
static const char *const facts[] = {"place",  "x",        "y",        "battery",
                                    "docked", "charging", "travelled"};

/* A robot that is at the place has not yet done all. */
#define MOST_PROGRESS 0.9

typedef struct simulated_world {
    command_line line;
    const tw_landmark *toward; /* or NULL */
    tw_program *question;
    tw_instance *judge;
} simulated_world;

static bool is_success(const simulated_world *own, const tw_world *world) {
    const tw_landmark *place = tw_world_whereabouts(world);
    const tw_value values[FACT_COUNT] = {[PLACE] = tw_text(place ? place->name : ""),
                                         [X] = tw_real(world->robot.at.x),
                                         [Y] = tw_real(world->robot.at.y),
                                         [BATTERY] = tw_real(world->battery),
                                         [DOCKED] = tw_bool(world->docked),
                                         [CHARGING] = tw_bool(world->charging),
                                         [TRAVELLED] = tw_real(world->travelled)};
    for (size_t i = 0; i < FACT_COUNT; i++)
        if (!tw_write(own->judge, tw_find_entry(own->question, facts[i]), values[i], 0))
            return false;
    return tw_probe_holds(own->judge, 0);
}

static double progress_in(const simulated_world *own, const tw_world *world) {
    const uint64_t *counts = world->journal.counts;
    if (counts[TW_NOTE_COLLISION] || counts[TW_NOTE_CONFLICT] || counts[TW_NOTE_FLAT_BATTERY])
        return 0;
    if (is_success(own, world))
        return 1;
    if (!own->toward)
        return 0;
    double whole = tw_distance(world->site->robot.start.at, own->toward->spot.at);
    double rest = tw_distance(world->robot.at, own->toward->spot.at);
    return rest < whole ? MOST_PROGRESS * (1 - rest / whole) : 0;
}

static void run_episode(const simulated_world *own, const tw_tryout *tryout,
                        const tree_stage *stage, const tw_program *program, tw_score *score) {
    const robot_link *robot = &stage->robot;
    tw_instance *instance = need_memory(tw_instance_create(program));
    tw_sim_announce(robot->sim);
    tw_status status =
        tw_sim_write_entries(robot->sim, program, instance, 0) ? TW_RUNNING : TW_ERROR;
    for (int64_t time = 0; status == TW_RUNNING && tw_has_time_left(tryout, time);
         time += tryout->experiment->period) {
        tw_ros_receive(robot->ros, time);
        status = tw_tick(instance, tw_time_at(time));
        stage_send(stage);
        score->ticks++;
    }
    tw_count_episode(score, status, progress_in(own, tw_sim_world(robot->sim)));
    stage_wind_down(stage);
    tw_instance_destroy(instance);
}

static tw_score score_tree(void *context, const tw_tryout *tryout) {
    const simulated_world *own = context;
    tw_score score = {0};
    bool loads = true;
    do {
        tree_stage stage = choose_stage(&own->line);
        tw_load_options options = {0};
        tw_program *program = stage_open(&stage, &own->line, &options)
                                  ? tw_load_tryout(tryout, stage.robot.registry, options)
                                  : NULL;
        loads = program != NULL;
        if (loads && tryout->episodes)
            run_episode(own, tryout, &stage, program, &score);
        tw_program_destroy(program);
        robot_close(&stage.robot);
    } while (loads && score.episodes < tryout->episodes && !*tryout->stop);
    return score;
}

static void close_world(void *context) {
    simulated_world *own = context;
    tw_instance_destroy(own->judge);
    tw_program_destroy(own->question);
}

static tw_program *compile_question(const evolve_job *job) {
    const tw_yaml *script = job->experiment.simulator.success;
    tw_probe probe = {.script = script->text,
                      .place = tw_place_after(script->place, script->kind == TW_YAML_QUOTED)};
    tw_source *source = tw_source_create(job->parser);
    tw_source_open(source, "BehaviorTree");
    tw_source_open(source, "AlwaysSuccess");
    tw_source_close(source);
    tw_source_close(source);
    tw_program *program =
        tw_compile_probed(source, &(tw_load_options){.entries = facts, .entry_count = FACT_COUNT},
                          &(tw_probe_list){.list = {&probe, 1, 1}});
    tw_source_destroy(source);
    return program;
}

static const tw_landmark *find_place(evolve_job *job, const tw_yaml *name) {
    const tw_site *site = job->host.site;
    tw_nearest nearest = tw_nearest_to(name->text);
    for (uint32_t i = 0; i < site->landmarks.count; i++) {
        if (!strcmp(site->landmarks.items[i].name, name->text))
            return &site->landmarks.items[i];
        tw_consider(&nearest, site->landmarks.items[i].name);
    }
    tw_find(&job->findings, true, name->place, "the world has no place '%s'", name->text);
    tw_suggest_nearest(&job->findings, &nearest);
    return NULL;
}

static bool can_open(const command_line *line) {
    tree_stage stage = choose_stage(line);
    bool opens = stage_open(&stage, line, &(tw_load_options){0});
    robot_close(&stage.robot);
    return opens;
}

tw_testbed open_simulated_testbed(evolve_job *job) {
    static const char *flag[] = {""};
    static const char *quiet[] = {"--log-level", "fatal"};
    const tw_yaml *toward = job->experiment.simulator.toward;
    simulated_world *own = TW_NEW(&job->arena, simulated_world);
    own->line = job->world_line;
    own->line.options[OPTION_SIM] = (word_list){flag, 1};
    own->toward = toward ? find_place(job, toward) : NULL;
    if (!report_evolve_findings(job) || !can_open(&own->line))
        return (tw_testbed){0};
    own->line.options[OPTION_ROS_ARGS] = (word_list){quiet, TW_COUNT(quiet)};
    own->question = compile_question(job);
    if (!own->question)
        return (tw_testbed){0};
    own->judge = need_memory(tw_instance_create(own->question));
    return (tw_testbed){own, score_tree, close_world};
}
