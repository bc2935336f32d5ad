/* `tickwood profile`: where a recorded tree's time went. */
#include "cli/reports/profile.h"

#include "cli/message.h"
#include "cli/output.h"
#include "cli/reports/destination.h"

static int draw_flames(const command_line *line, const tree_profile *profile) {
    if (!profile->duration.count) {
        print_error("record with --node-times",
                    "a flame graph needs node times, and there are none");
        return STATUS_BAD_INPUT;
    }
    report_destination destination;
    int status = destination_open(&destination, option_value(line, OPTION_FLAME), line);
    if (status == STATUS_SUCCESS)
        write_flame_graph(destination.stream, profile);
    return destination_close(&destination, status);
}

static int profile_recording(const command_line *line) {
    recording_part part;
    if (!open_recording_part(&part, line))
        return STATUS_BAD_INPUT;
    tree_profile profile;
    int status = profile_init(&profile, &part);
    if (status == STATUS_SUCCESS && option_value(line, OPTION_FLAME))
        status = draw_flames(line, &profile);
    if (status == STATUS_SUCCESS) {
        if (profile.other_run_count)
            print_warning("choose a run with --run", "left out: %u run%s of other trees",
                          profile.other_run_count, plural(profile.other_run_count));
        (option_value(line, OPTION_JSON) ? write_profile_json : write_profile_text)(output_stream(),
                                                                                    &profile);
    }
    profile_fini(&profile);
    recorded_close(&part.chosen);
    return status;
}

const cli_command profile_command = {
    .name = "profile",
    .summary = "show where a recorded tree's time went",
    .details =
        "Prints the ticks' duration, period and jitter in the recording FILE, and each node's\n"
        "times. Calls are timed only in a recording that was made with --node-times.",
    .operand = "FILE",
    .takes = {[OPTION_JSON] = true,
              [OPTION_FLAME] = true,
              [OPTION_OVERWRITE] = true,
              [OPTION_RUN] = true,
              [OPTION_FROM] = true,
              [OPTION_TO] = true},
    .execute = profile_recording,
};
