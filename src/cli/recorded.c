#include "cli/recorded.h"

#include <inttypes.h>

#include "cli/message.h"

static bool tell(const recorded_run *run, bool is_error, const char *message) {
    tw_print_diagnostic(
        stderr, &(tw_diagnostic){.is_error = is_error, .file = run->path, .message = message});
    return false;
}

static bool choose_run(recorded_run *run, uint64_t wanted) {
    size_t count = tw_recording_run_count(run->recording);
    for (size_t i = 0; i < count; i++)
        if (tw_recording_run_at(run->recording, i)->number == wanted)
            run->number = (uint32_t)wanted;
    if (run->number || !wanted)
        return true;
    char hint[ADVICE_SIZE];
    snprintf(hint, sizeof hint, "its first run is %" PRIu32 ", and its last is %" PRIu32,
             tw_recording_run_at(run->recording, 0)->number,
             tw_recording_run_at(run->recording, count - 1)->number);
    return print_error(hint, "the recording has no run %" PRIu64, wanted);
}

bool recorded_open(recorded_run *run, const command_line *line) {
    *run = (recorded_run){.path = line->operands.words[0]};
    tw_recording_error error;
    uint64_t wanted = 0;
    if (!read_count(line, OPTION_RUN, 1, UINT32_MAX, &wanted))
        return false;
    if (!(run->recording = tw_recording_open(run->path, &error)))
        return tell(run, true, error.text);
    if (tw_recording_damage(run->recording))
        tell(run, false, tw_recording_damage(run->recording));
    if (!choose_run(run, wanted))
        return false;
    const tw_recorded_run *last =
        tw_recording_run_at(run->recording, tw_recording_run_count(run->recording) - 1);
    run->replay = tw_replay_open(run->recording, run->number ? run->number : last->number, &error);
    return run->replay || tell(run, true, error.text);
}

void recorded_close(recorded_run *run) {
    tw_replay_close(run->replay);
    tw_recording_close(run->recording);
}

bool recorded_is_sound(const recorded_run *run) {
    return !tw_replay_fault(run->replay) || tell(run, true, tw_replay_fault(run->replay));
}
