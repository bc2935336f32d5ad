/* `tickwood run`: ticks a tree, on the real clock or through a scenario. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <tickwood/executor.h>
#include <tickwood/host.h>
#include <tickwood/program.h>

#include "cli/checkpoint.h"
#include "cli/explain_failure.h"
#include "cli/loading.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/robot.h"
#include "cli/scenario_gate.h"
#include "cli/settings.h"
#include "cli/sim_run.h"
#include "cli/stop.h"
#include "cli/trace.h"
#include "cli/view.h"
#include "cli/watch.h"
#include "compile/text.h"
#include "host/schedule.h"
#include "scenario/player.h"

enum { LONGEST_BACKLOG = 64 << 20 };

typedef struct tree_run {
    bool traced;
    bool paced;
    int64_t period;
    setting_list settings;
    int64_t real_period;   /* between the paced ticks of a scenario */
    tw_scenario *scenario; /* this and `player` are NULL for a run on the real clock alone */
    tw_player *player;
    robot_link robot;
    bool on_network;
    bool in_process; /* with the simulator, on virtual time */
    sim_run simulation;
    tw_program *program;
    tw_instance *instance;
    bool stopping; /* the executor's last halts, which are not traced */
    run_checkpoint checkpoint;
    run_watch watch;
    bool is_repeatable;
    run_memory memory; /* for explaining a failure, where there is no file */
    tick_trace trace;
    tree_view *view; /* or NULL */
    tw_progress progress;
    FILE *report; /* holds errors back from the first tick to the shut-down */
    char *faults;
    size_t faults_size;
} tree_run;

static bool read_timing(tree_run *run, const command_line *line) {
    const char *period = option_value(line, OPTION_PERIOD);
    bool scripted = option_value(line, OPTION_SCENARIO) != NULL;
    run->paced = !(scripted || run->in_process) || run->on_network ||
                 option_value(line, OPTION_REAL_TIME) || option_value(line, OPTION_SPEED) ||
                 option_value(line, OPTION_CONSOLE);
    run->period = TW_DEFAULT_PERIOD;
    if (period && scripted)
        return print_error("set 'period_ms' in the scenario",
                           "--period does not go with --scenario");
    if (period &&
        !tw_period_from_milliseconds(tw_spell_number(period, strlen(period)), &run->period))
        return print_error(NULL, "--period must be " TW_PERIOD_RANGE ", not '%s'", period);
    return true;
}

/* Without a file, the simulator's virtual time is that of an empty scenario. */
static bool open_scenario(tree_run *run, const command_line *line) {
    const char *path = option_value(line, OPTION_SCENARIO);
    if (!path && !run->in_process)
        return true;
    run->scenario = path ? tw_scenario_read(path) : need_memory(tw_scenario_create(run->period));
    if (!run->scenario)
        return false;
    if (run->on_network || run->in_process)
        tw_drop_stand_ins(run->scenario);
    run->period = run->real_period = run->scenario->period;
    run->player = need_memory(tw_player_create(run->scenario, run->robot.registry,
                                               run->traced ? trace_call : NULL, &run->trace));
    return read_speed(line, &run->real_period);
}

static bool load_tree(tree_run *run, const command_line *line, tw_load_options *options) {
    size_t written = run->scenario ? run->scenario->keys.count : 0;
    tw_sim_entries places =
        run->robot.sim ? tw_sim_offer_entries(run->robot.sim) : (tw_sim_entries){0};
    size_t room = places.count + written + run->settings.count + 1;
    const char **keys = need_memory(calloc(room, sizeof *keys));
    const tw_object_type **types = need_memory(calloc(room, sizeof(tw_object_type *)));
    options->entries = keys;
    options->entry_types = types;
    for (size_t i = 0; i < places.count; i++) {
        types[i] = places.types[i];
        keys[options->entry_count++] = places.names[i];
    }
    for (size_t i = 0; i < written; i++)
        keys[options->entry_count++] = run->scenario->keys.items[i];
    for (size_t i = 0; i < run->settings.count; i++)
        keys[options->entry_count++] = run->settings.keys[i];

    tw_source *source = open_source(line, run->robot.registry, line->operands.words[0]);
    run->program = tw_compile(source, options);
    tw_source_destroy(source);
    free(keys);
    free(types);
    return run->program != NULL;
}

/* Reads and checks the input, and calls no node. */
static bool prepare(tree_run *run, const command_line *line) {
    tw_ros_transport without_network = run->in_process ? TW_ROS_IN_PROCESS : TW_ROS_OFFLINE;
    tw_load_options options = {0};
    if (!read_load_options(line, &options) || !read_timing(run, line) || !check_sim_options(line) ||
        !read_settings(&run->settings, &line->options[OPTION_SET]))
        return false;
    if (!robot_open(&run->robot, line, run->on_network ? TW_ROS_BEST : without_network, NULL) ||
        !robot_check_parameters(&run->robot) || !open_scenario(run, line) ||
        !load_tree(run, line, &options))
        return false;
    run->simulation.sim = run->robot.sim;
    sim_run_resolve_places(&run->simulation, &run->settings);
    run->instance = need_memory(tw_instance_create(run->program));
    bool fits = !run->player || tw_player_start(run->player, run->program, run->instance);
    return checkpoint_open(&run->checkpoint, line, run->program) && fits;
}

/* With `ticks`, a scenario restarts the tree, so no result ends the run. */
static bool ends_with_the_tree(const tree_run *run) {
    return !run->scenario || !run->scenario->ticks;
}

static bool begin_watching(tree_run *run, const command_line *line) {
    run_pace pace = run->on_network || !run->player ? LIVE
                    : run->paced                    ? PACED_VIRTUAL_TIME
                                                    : UNPACED;
    return watch_open(&run->watch, line, &run->robot, pace, &run->memory) &&
           watch_instance(&run->watch, run->instance);
}

/* A checkpoint's entries replace the scenario's, and --set replaces those. */
static exit_status begin(tree_run *run, const command_line *line) {
    run_checkpoint *checkpoint = &run->checkpoint;
    tw_time now = run->player ? tw_time_at(0) : tw_ros_now(run->robot.ros);
    /* A resume halts the old actions, which is to be seen. Otherwise bad input leaves no file. */
    if (checkpoint->resumes && !begin_watching(run, line))
        return STATUS_BAD_INPUT;
    /* A scenario's first tick is then one period after the last that was saved. */
    if (!checkpoint_resume(checkpoint, run->instance, run->player ? tw_time_at(-run->period) : now))
        return STATUS_RUN_TIME_ERROR;
    if (!write_settings(&run->settings, run->program, run->instance, now.tree) ||
        !sim_run_brief(&run->simulation, run->program, run->instance, now.tree))
        return STATUS_BAD_INPUT;
    /* A supervisor that always resumes must not repeat a mission that is over. */
    tw_status saved = checkpoint->resumes ? checkpoint->saved_status : TW_RUNNING;
    if (saved >= TW_SUCCESS && saved <= TW_SKIPPED && ends_with_the_tree(run)) {
        print_warning("leave out --resume to start a new run",
                      "the saved run has already finished");
        run->progress = (tw_progress){.status = saved, .over = true};
        return STATUS_SUCCESS;
    }
    return sim_run_begin(&run->simulation, line) &&
                   (checkpoint->resumes || begin_watching(run, line)) &&
                   checkpoint_start(checkpoint, run->instance)
               ? STATUS_SUCCESS
               : STATUS_BAD_INPUT;
}

static void show_tick(tree_run *run) {
    if (run->view)
        view_update(run->view, run->progress.ticks);
    if (!run->traced)
        return;
    trace_tick(&run->trace, output_stream(), run->program, run->instance, run->progress.ticks,
               run->progress.status);
    /* The last line waits until the tree has been halted. */
    if (run->progress.over)
        return;
    /* On the clock, a tick that waited for the reader would leave the robot without its guards. */
    if (!run->paced) {
        output_send_batch();
    } else if (!output_offer() && output_backlog() > LONGEST_BACKLOG) {
        tw_print_diagnostic(
            run->report,
            &(tw_diagnostic){.is_error = true,
                             .file = "tickwood",
                             .message = "the trace's reader is more than 64 MiB behind"});
        run->progress.over = true;
    }
}

static bool goes_on(const tree_run *run) {
    return !run->progress.over && !stop_signal && !output_failed();
}

static void end_in_error(tree_run *run, uint64_t ticks) {
    run->progress = (tw_progress){ticks, TW_ERROR, true};
}

/* False if the run is to end, or the debugger is still holding it. */
static bool may_tick(tree_run *run, const scenario_gate *gate, tw_schedule *schedule) {
    tw_gate_state state = approach_gate(gate);
    if (state == TW_GATE_SHUT)
        schedule->started = false;
    if (state == TW_GATE_FAILED) {
        end_in_error(run, run->progress.ticks + 1);
        show_tick(run);
    }
    return state == TW_GATE_OPEN;
}

static uint64_t ticks_at_once(tree_run *run) {
    if (run->on_network || run->in_process || run->watch.debugger || run->traced || run->paced ||
        run->checkpoint.path)
        return 1;
    /* The repeat of a run is there to be remembered. */
    return run->is_repeatable ? UINT64_MAX
                              : memory_allow_ticks(&run->memory, run->program, run->progress.ticks);
}

/* A scenario has its own time, so it takes no tick between two periods. */
static void play_scenario(tree_run *run) {
    tw_schedule schedule = {.period = run->real_period};
    bool has_node = run->on_network || run->in_process;
    scenario_gate gate = {tw_debugger_gate(run->watch.debugger), run->player, run->instance,
                          run->on_network ? run->robot.ros : NULL};
    while (goes_on(run)) {
        if (!may_tick(run, &gate, &schedule))
            continue;
        if (run->paced)
            tw_schedule_tick(&schedule, tw_now().steady);
        if (has_node)
            tw_ros_receive(run->robot.ros,
                           run->in_process ? tw_player_time(run->player) : tw_now().steady);
        run->progress = tw_play(run->player, ticks_at_once(run), &stop_signal);
        if (!leave_gate(&gate))
            end_in_error(run, run->progress.ticks);
        if (has_node)
            tw_ros_send(run->robot.ros);
        checkpoint_update(&run->checkpoint, run->progress.status);
        show_tick(run);
        if (run->paced && goes_on(run))
            sleep_until(tw_schedule_due(&schedule));
    }
    if (run->in_process)
        tw_sim_wind_down(run->robot.sim);
}

static void note_tick(void *context, tw_instance *instance, tw_status status) {
    (void)instance;
    tree_run *run = context;
    run->progress = (tw_progress){run->progress.ticks + 1, status, status != TW_RUNNING};
    show_tick(run);
}

/* An error may also come from a post, between ticks. */
static void note_error(void *context, const tw_instance *instance) {
    tree_run *run = context;
    tw_print_fault(run->report, instance);
    if (!run->progress.over && !run->stopping)
        note_tick(run, run->instance, TW_ERROR);
}

static void note_save_error(void *context, const tw_checkpoint_error *error) {
    checkpoint_warn(&((tree_run *)context)->checkpoint, error);
}

static void run_on_the_clock(tree_run *run) {
    tw_executor_options options = {.period = run->period,
                                   .context = run,
                                   .after_tick = note_tick,
                                   .on_error = note_error,
                                   .saver = run->checkpoint.saver,
                                   .on_save_error = note_save_error,
                                   .gate = tw_debugger_gate(run->watch.debugger)};
    if (run->on_network)
        tw_ros_accompany(run->robot.ros, &options);
    tw_executor *executor = need_memory(tw_executor_create(run->instance, &options));
    while (goes_on(run)) {
        tw_executor_step(executor);
        if (goes_on(run))
            sleep_until_readable(tw_executor_descriptor(executor));
    }
    /* It obeys posts while it waits, so a more severe halt still gets through. */
    run->stopping = true;
    tw_executor_destroy(executor);
}

/* Halts what is running, then reports the errors, which the view would otherwise draw over. */
static bool shut_down(tree_run *run) {
    if (run->player && run->progress.status == TW_ERROR)
        tw_print_fault(run->report, run->instance);
    checkpoint_shut_down(&run->checkpoint, run->instance, run->report);
    fclose(run->report);
    view_close(run->view);
    output_drain();
    fputs(need_memory(run->faults), stderr);
    free(run->faults);
    return run->faults_size == 0;
}

static int conclude(tree_run *run, bool faultless) {
    const tw_progress *progress = &run->progress;
    tw_status result = faultless ? progress->status : TW_ERROR;
    bool interrupted = faultless && !progress->over && stop_signal;
    if (!run->traced) {
        FILE *out = output_stream();
        if (interrupted)
            fprintf(out, "Stopped by SIG%s", sigabbrev_np(stop_signal));
        else
            fputs(tw_status_name(result), out);
        fprintf(out, " after %" PRIu64 " tick%s\n", progress->ticks, plural(progress->ticks));
    }
    if (!sim_run_end(&run->simulation, run->traced ? stderr : output_stream(),
                     tw_tree_name(run->program), result) ||
        !faultless)
        return STATUS_RUN_TIME_ERROR;
    if (interrupted)
        return STATUS_SIGNALLED + stop_signal;
    return ends_with_the_tree(run) && progress->status == TW_FAILURE ? STATUS_TREE_FAILED
                                                                     : STATUS_SUCCESS;
}

/* False if a goal may still be running. */
static bool take_apart(tree_run *run) {
    tw_program_destroy(run->program);
    bool all_ended = robot_close(&run->robot);
    tw_player_destroy(run->player);
    tw_scenario_destroy(run->scenario);
    trace_fini(&run->trace);
    free_settings(&run->settings);
    return all_ended;
}

/* A run that can be repeated need not pay for a recorder until it has failed. It has said all that
 * it has to say, so this time it is silent. */
static void repeat_to_explain(const tree_run *failed, command_line line) {
    tree_run run = {.in_process = failed->in_process, .is_repeatable = true};
    line.options[OPTION_PICTURE].count = 0;
    int errors = mute_errors();
    if (prepare(&run, &line) && begin(&run, &line) == STATUS_SUCCESS) {
        memory_open(&run.memory, run.instance, true);
        play_scenario(&run);
    }
    tw_instance_destroy(run.instance);
    take_apart(&run);
    unmute_errors(errors);
    memory_close(&run.memory, run.progress.ticks == failed->progress.ticks &&
                                  run.progress.status == failed->progress.status);
}

static void explain_failure(tree_run *run, const command_line *line, bool has_failed) {
    const char *path = option_value(line, OPTION_RECORD);
    if (has_failed)
        output_drain();
    memory_close(&run->memory, has_failed);
    if (has_failed && path)
        explain_failure_in(path);
    else if (has_failed && run->is_repeatable)
        repeat_to_explain(run, *line);
}

static int run_tree(const command_line *line) {
    tree_run run = {.traced = option_value(line, OPTION_TRACE) != NULL,
                    .on_network = option_value(line, OPTION_ROS) != NULL};
    run.in_process = option_value(line, OPTION_SIM) && !run.on_network;
    int status = STATUS_BAD_INPUT;
    bool has_failed = false;
    if (run.traced)
        output_reserve();
    if (prepare(&run, line)) {
        catch_stop_signals();
        guard_instance(run.instance);
        status = begin(&run, line);
    }
    if (status == STATUS_SUCCESS) {
        run.is_repeatable = !run.paced && !run.watch.recorder && has_only_fixed_inputs(line);
        if (!run.is_repeatable && !run.watch.recorder)
            memory_open(&run.memory, run.instance, !run.paced);
        /* The view could scroll the console's address away. */
        if (run.paced && !run.traced && !run.watch.console && view_is_possible())
            run.view = view_open(run.program, run.instance);
        sim_run_show(&run.simulation, run.view);
        run.report = need_memory(open_memstream(&run.faults, &run.faults_size));
        (run.player ? play_scenario : run_on_the_clock)(&run);
        status = conclude(&run, shut_down(&run));
        has_failed =
            run.progress.ticks && (status == STATUS_TREE_FAILED || run.progress.status == TW_ERROR);
    }
    guard_instance(NULL);
    tw_instance_destroy(run.instance);
    if (!watch_finish(&run.watch) && status < STATUS_BAD_INPUT)
        status = STATUS_RUN_TIME_ERROR;
    if (!take_apart(&run) && status != STATUS_BAD_INPUT)
        status = STATUS_RUN_TIME_ERROR;
    explain_failure(&run, line, has_failed && !stop_signal);
    if (status != STATUS_BAD_INPUT)
        console_linger(run.watch.console);
    watch_close(&run.watch);
    return status;
}

const cli_command run_command = {
    .name = "run",
    .summary = "run a tree, on the real clock, through a scenario or in the simulator",
    .details =
        "Ticks the tree in the XML file TREE until it finishes. On a terminal, a run on the\n"
        "real clock shows the tree live. Ctrl-C halts what is running before it exits.",
    .operand = "TREE",
    .takes = {[OPTION_SCENARIO] = true,
              [OPTION_REAL_TIME] = true,
              [OPTION_PERIOD] = true,
              [OPTION_TRACE] = true,
              [OPTION_SET] = true,
              [OPTION_CHECKPOINT] = true,
              [OPTION_RESUME] = true,
              WATCH_OPTIONS,
              [OPTION_TREE] = true,
              [OPTION_INCLUDE] = true,
              TYPE_OPTIONS,
              [OPTION_SIM] = true,
              [OPTION_WORLD] = true,
              [OPTION_SPEED] = true,
              [OPTION_PICTURE] = true,
              [OPTION_ROS] = true,
              NETWORK_OPTIONS,
              [OPTION_DIALECT] = true,
              [OPTION_NAV2] = true},
    .execute = run_tree,
};
