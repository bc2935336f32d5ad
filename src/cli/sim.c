/* `tickwood sim`: the simulator alone, for other processes to drive. */
#include "cli/output.h"
#include "cli/robot.h"
#include "cli/sim_run.h"
#include "cli/stop.h"
#include "sim/summary.h"

static void serve_until_stopped(tw_ros *ros, const tw_world *world) {
    const tw_journal *journal = &world->journal;
    uint64_t printed = 0;
    tw_write_whereabouts(world, output_stream());
    while (!stop_signal) {
        uint64_t first_kept = tw_journal_recent(journal, TW_KEPT_NOTES);
        /* A reader who has stopped reading misses notes, and does not hold the robot up. */
        if (output_offer()) {
            for (printed = printed > first_kept ? printed : first_kept;
                 printed < journal->note_count; printed++)
                tw_write_note(tw_journal_note(journal, printed), output_stream());
            output_offer();
        }
        tw_ros_wait(ros, TW_NEVER, stop_descriptor());
    }
}

static int simulate(const command_line *line) {
    robot_link link;
    sim_run run = {0};
    int status = STATUS_BAD_INPUT;
    if (robot_open(&link, line, TW_ROS_BEST, "simulator") &&
        (run.sim = tw_sim_open(link.ros, option_value(line, OPTION_WORLD))) &&
        sim_run_begin(&run, line)) {
        catch_stop_signals();
        serve_until_stopped(link.ros, tw_sim_world(run.sim));
        bool written = sim_run_end(&run, output_stream(), "Simulator", TW_IDLE);
        status = written ? STATUS_SUCCESS : STATUS_RUN_TIME_ERROR;
    }
    robot_close(&link);
    return status;
}

const cli_command sim_command = {
    .name = "sim",
    .summary = "simulate a robot with Nav2's servers, over ROS 2",
    .details = "Serves a simulated robot's actions, services and topics until Ctrl-C, and prints\n"
               "what happens to it. It needs nav2_msgs, from ROS or from --interfaces.",
    .takes = {[OPTION_WORLD] = true,
              [OPTION_PICTURE] = true,
              [OPTION_INTERFACES] = true,
              NETWORK_OPTIONS},
    .execute = simulate,
};
