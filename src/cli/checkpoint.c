#include "cli/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/message.h"

static void tell(FILE *stream, const run_checkpoint *checkpoint, bool is_error, const char *message,
                 const char *suggestion) {
    tw_print_diagnostic(stream, &(tw_diagnostic){.is_error = is_error,
                                                 .file = checkpoint->path,
                                                 .message = message,
                                                 .suggestion = suggestion});
}

static bool refuse(const run_checkpoint *checkpoint, const char *message, const char *suggestion) {
    tell(stderr, checkpoint, true, message, suggestion);
    return false;
}

bool checkpoint_open(run_checkpoint *checkpoint, const command_line *line,
                     const tw_program *program) {
    *checkpoint = (run_checkpoint){.path = option_value(line, OPTION_CHECKPOINT),
                                   .resumes = option_value(line, OPTION_RESUME) != NULL};
    if (!checkpoint->path)
        return !checkpoint->resumes || print_error(NULL, "--resume needs --checkpoint FILE");
    tw_checkpoint_error error;
    if (!tw_checkpoint_is_free(checkpoint->path, &error))
        return refuse(checkpoint, error.text, "stop that run first, or name another file");
    struct stat file;
    bool is_new =
        stat(checkpoint->path, &file) ? errno == ENOENT : S_ISREG(file.st_mode) && !file.st_size;
    if ((is_new && !checkpoint->resumes) ||
        tw_inspect_checkpoint(program, checkpoint->path, &checkpoint->saved_status, &error))
        return true;
    return refuse(checkpoint, error.text,
                  is_new ? "leave out --resume to start a new run"
                         : "the file was left as it is; to start a new run, move it away");
}

bool checkpoint_resume(const run_checkpoint *checkpoint, tw_instance *instance, tw_time now) {
    tw_checkpoint_error error;
    return !checkpoint->resumes || tw_resume(instance, checkpoint->path, now, &error) ||
           refuse(checkpoint, error.text, NULL);
}

/* Forgetting --resume must not cost the run that was cut short. */
static bool keep_unfinished_run(const run_checkpoint *checkpoint) {
    if (checkpoint->resumes || checkpoint->saved_status != TW_RUNNING)
        return true;
    char *kept = format_text("%s.previous", checkpoint->path);
    bool moved = rename(checkpoint->path, kept) == 0;
    char *message = moved ? format_text("starting anew; the unfinished run is kept as %s", kept)
                          : format_text("cannot keep the unfinished run: %s", strerror(errno));
    tell(stderr, checkpoint, !moved, message, moved ? "--resume goes on with a run" : NULL);
    free(message);
    free(kept);
    return moved;
}

bool checkpoint_start(run_checkpoint *checkpoint, tw_instance *instance) {
    tw_checkpoint_error error;
    if (!checkpoint->path)
        return true;
    if (!keep_unfinished_run(checkpoint))
        return false;
    checkpoint->saver = tw_saver_create(instance, checkpoint->path, &error);
    return checkpoint->saver || refuse(checkpoint, error.text, NULL);
}

/* A full disk is no reason to stop a robot. */
void checkpoint_warn(const run_checkpoint *checkpoint, const tw_checkpoint_error *error) {
    tell(stderr, checkpoint, false, error->text, "the run goes on, and saving is tried again");
}

void checkpoint_update(run_checkpoint *checkpoint, tw_status status) {
    tw_checkpoint_error error;
    bool failing = checkpoint->saver && !tw_saver_update(checkpoint->saver, status, &error);
    if (failing && !checkpoint->failing)
        checkpoint_warn(checkpoint, &error);
    checkpoint->failing = failing;
}

void checkpoint_shut_down(run_checkpoint *checkpoint, tw_instance *instance, FILE *report) {
    tw_checkpoint_error error;
    bool clean = true;
    if (!checkpoint->saver)
        clean = tw_shut_down(instance, TW_STOP_KEEP_POWER);
    else if (!tw_saver_shut_down(checkpoint->saver, TW_STOP_KEEP_POWER, &clean, &error))
        tell(report, checkpoint, true, error.text, NULL);
    checkpoint->saver = NULL;
    if (!clean)
        tw_print_fault(report, instance);
}
