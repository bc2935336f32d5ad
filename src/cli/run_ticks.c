/* `run`'s two loops: through a scenario, and on the real clock. */
#include <tickwood/executor.h>
#include <tickwood/host.h>

#include "cli/message.h"
#include "cli/output.h"
#include "cli/run.h"
#include "cli/scenario_gate.h"
#include "cli/stop.h"
#include "host/schedule.h"
#include "host/supervisor.h"

enum { LONGEST_BACKLOG = 64 << 20 };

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
    return !run->progress.over && !stop_signal && !output_failed() &&
           !run->watch.supervisor->is_preempted;
}

static void end_in_error(tree_run *run, uint64_t ticks) {
    run->progress = (tw_progress){ticks, TW_ERROR, true};
}

/* False if the run is to end, or is paused. */
static bool may_tick(tree_run *run, scenario_gate *gate, tw_schedule *schedule) {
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
    if (stage_has_robot(&run->stage) || run->watch.debugger || run->traced || run->paced ||
        run->checkpoint.path || run->has_parts)
        return 1;
    /* The repeat of a run is there to be remembered. */
    return run->is_repeatable ? UINT64_MAX
                              : memory_allow_ticks(&run->memory, run->program, run->progress.ticks);
}

/* A scenario has its own time, so it takes no tick between two periods. */
void play_scenario(tree_run *run) {
    tw_schedule schedule = {.period = run->real_period};
    scenario_gate gate = {tw_supervisor_gate(run->watch.supervisor), run->player, run->instance,
                          run->stage.on_network ? run->stage.robot.ros : NULL, run->swapper};
    while (goes_on(run)) {
        if (!may_tick(run, &gate, &schedule))
            continue;
        if (run->paced)
            tw_schedule_tick(&schedule, tw_now().steady);
        stage_receive(&run->stage, run->player);
        tw_write_feeds(stage_feeds(&run->stage), run->instance, tw_player_time(run->player));
        tw_player_expect_operator(run->player, run->awaits_remote_operator ||
                                                   operator_is_present(run->watch.terminal));
        run->progress = tw_play(run->player, ticks_at_once(run), &stop_signal);
        if (!leave_gate(&gate))
            end_in_error(run, run->progress.ticks);
        stage_send(&run->stage);
        checkpoint_update(&run->checkpoint, run->progress.status);
        show_tick(run);
        if (run->paced && goes_on(run))
            sleep_until(tw_schedule_due(&schedule));
    }
    stage_wind_down(&run->stage);
}

static void feed_tick(void *context, tw_instance *instance, tw_time now) {
    tw_write_feeds(stage_feeds(&((tree_run *)context)->stage), instance, now.tree);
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

void run_on_the_clock(tree_run *run) {
    tw_executor_options options = {.period = run->period,
                                   .context = run,
                                   .before_tick = feed_tick,
                                   .after_tick = note_tick,
                                   .on_error = note_error,
                                   .swapper = run->swapper,
                                   .saver = run->checkpoint.saver,
                                   .on_save_error = note_save_error,
                                   .gate = tw_supervisor_gate(run->watch.supervisor)};
    if (run->stage.on_network)
        tw_ros_accompany(run->stage.robot.ros, &options);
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
