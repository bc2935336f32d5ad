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

static inline const char *timing_verdict_name(tw_timing_verdict verdict) {
    static const char *const verdicts[] = {[TW_TIMING_HOLDS] = "met",
                                           [TW_TIMING_MISSED] = "missed",
                                           [TW_TIMING_UNDECIDED] = "undecided"};
    return verdicts[verdict];
}

void print_timing_text(const timing_report *report);
void print_timing_json(const timing_report *report);

#endif
