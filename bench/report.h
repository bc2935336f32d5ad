/* The figures on standard output: a table as they come, or one JSON object at the end. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <jansson.h>

#include "measure.h"

typedef struct report {
    json_t *json; /* NULL for a table */
    size_t rows;
    size_t standard_rows;
    double sum_of_logs; /* of the standard workloads' times */
} report;

report begin_report(bool as_json);
void add_to_report(report *out, const workload *work, const figures *found);
void end_report(report *out);

#endif
