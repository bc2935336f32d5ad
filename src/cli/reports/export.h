/* The formats of `export`. These return an exit status; a stream's failure is left in the stream.
 */
#ifndef TW_CLI_REPORTS_EXPORT_H
#define TW_CLI_REPORTS_EXPORT_H

#include <stdio.h>

#include "cli/reports/tables.h"
#include "cli/reports/walk.h"

/* `only` is one table, or TABLE_COUNT for all. */
int export_rows(const recording_part *part, table_id only, row_writer *write_row, void *context);

int export_json_lines(const recording_part *part, table_id only, FILE *out);
int export_csv(const recording_part *part, table_id only, FILE *out);
int export_chrome_trace(const recording_part *part, FILE *out);

#endif
