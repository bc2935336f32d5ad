/* `tickwood check`: reports the faults in trees without running them. */
#include "cli/loading.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/robot.h"

typedef struct fault_tally {
    size_t errors;
    size_t warnings;
} fault_tally;

static void count_and_print(void *context, const tw_diagnostic *diagnostic) {
    fault_tally *tally = context;
    ++*(diagnostic->is_error ? &tally->errors : &tally->warnings);
    tw_print_diagnostic(stderr, diagnostic);
}

static int check(const command_line *line) {
    fault_tally tally = {0};
    tw_load_options options = {.report = count_and_print, .report_context = &tally};
    robot_link robot = {0};
    if (!read_load_options(line, &options) || !robot_open(&robot, line, TW_ROS_OFFLINE, NULL)) {
        robot_close(&robot);
        return STATUS_BAD_INPUT;
    }

    const word_list *files = &line->operands;
    bool sound = true;
    for (size_t i = 0; i < files->count; i++) {
        tw_source *source = open_source(line, robot.registry, files->words[i]);
        sound = tw_check(source, &options) && sound;
        tw_source_destroy(source);
    }
    robot_close(&robot);
    fprintf(output_stream(), "%zu file%s checked: %zu error%s, %zu warning%s\n", files->count,
            plural(files->count), tally.errors, plural(tally.errors), tally.warnings,
            plural(tally.warnings));
    return sound ? STATUS_SUCCESS : STATUS_BAD_INPUT;
}

const cli_command check_command = {
    .name = "check",
    .summary = "report the faults in trees without running them",
    .details = "Loads each FILE on its own, as 'run' would, and reports every fault. A node type\n"
               "that has no model is a warning.",
    .operand = "FILE",
    .operand_repeats = true,
    .takes = {[OPTION_MODELS] = true,
              [OPTION_STRICT] = true,
              [OPTION_TREE] = true,
              [OPTION_INCLUDE] = true,
              TYPE_OPTIONS,
              [OPTION_DIALECT] = true,
              [OPTION_NAV2] = true},
    .execute = check,
};
