/* The report of `tickwood timing`. */
#ifndef TW_CLI_TIMING_REPORT_H
#define TW_CLI_TIMING_REPORT_H

#include <stdio.h>

#include "timing/timing.h"

typedef struct timing_report {
    FILE *out;
    const tw_timing_question *question;
    const tw_timing *timing;
    const char *guard; /* as the user named it; NULL where no response was asked for */
    const char *limit; /* NULL, or which limit ended a search */
} timing_report;

void print_timing_text(const timing_report *report);
void print_timing_json(const timing_report *report);

#endif
