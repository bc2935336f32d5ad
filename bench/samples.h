#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include <stdlib.h>

static inline int compare_doubles(const void *a, const void *b) {
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

/* Sorts the samples. `percent` is below 100. */
static inline double percentile(double *samples, size_t count, size_t percent) {
    qsort(samples, count, sizeof *samples, compare_doubles);
    return samples[count * percent / 100];
}

#endif
