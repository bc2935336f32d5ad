/* A summary of durations, whose size does not grow with their number. */
#ifndef TW_CLI_REPORTS_HISTOGRAM_H
#define TW_CLI_REPORTS_HISTOGRAM_H

#include <stdint.h>

/* Starts as all zeros. The times are nanoseconds. */
typedef struct time_histogram {
    uint64_t count;
    double sum;
    int64_t least;
    int64_t worst;
    uint64_t **octaves; /* counts; each is made when a time first falls in it */
} time_histogram;

/* A negative time counts as 0. */
void histogram_add(time_histogram *histogram, int64_t time);
void histogram_fini(time_histogram *histogram);

/* These give 0 for an empty one. */
double histogram_mean(const time_histogram *histogram);
/* The least time that 99% do not exceed. It is never too low, and at most 1/64 too high. */
int64_t histogram_p99(const time_histogram *histogram);

#endif
