/* A figure of a recording, with each node's status after one tick. */
#ifndef TW_CLI_REPORTS_MARKS_H
#define TW_CLI_REPORTS_MARKS_H

#include "cli/command.h"
#include "cli/reports/figure.h"

/* Reads the operand, --run and --tick. Returns an exit status, after a message. The figure, which
 * starts as zeros, is to be finished either way. */
int figure_of_recording(tree_figure *figure, const command_line *line, figure_options options);

#endif
