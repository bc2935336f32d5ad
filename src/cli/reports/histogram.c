#include "cli/reports/histogram.h"

#include <stdlib.h>

#include "cli/message.h"

/* Octave 0 has the times below STEPS, and each later one a doubling, in STEPS equal parts. */
enum { STEP_BITS = 6, STEPS = 1 << STEP_BITS, OCTAVES = 64 - STEP_BITS };

void histogram_add(time_histogram *histogram, int64_t time) {
    time = time < 0 ? 0 : time;
    if (!histogram->count++) {
        histogram->octaves = need_memory(calloc(OCTAVES, sizeof *histogram->octaves));
        histogram->least = time;
    }
    histogram->sum += (double)time;
    histogram->least = time < histogram->least ? time : histogram->least;
    histogram->worst = time > histogram->worst ? time : histogram->worst;
    int octave = time < STEPS ? 0 : OCTAVES - __builtin_clzll((uint64_t)time);
    if (!histogram->octaves[octave])
        histogram->octaves[octave] = need_memory(calloc(STEPS, sizeof(uint64_t)));
    histogram->octaves[octave][octave ? (time >> (octave - 1)) - STEPS : time]++;
}

void histogram_fini(time_histogram *histogram) {
    for (int octave = 0; histogram->octaves && octave < OCTAVES; octave++)
        free(histogram->octaves[octave]);
    free(histogram->octaves);
}

double histogram_mean(const time_histogram *histogram) {
    return histogram->count ? histogram->sum / (double)histogram->count : 0;
}

int64_t histogram_p99(const time_histogram *histogram) {
    uint64_t passed = 0;
    for (int octave = OCTAVES; histogram->count && octave-- > 0;) {
        for (uint64_t step = STEPS; histogram->octaves[octave] && step-- > 0;) {
            passed += histogram->octaves[octave][step];
            if (passed <= histogram->count / 100)
                continue;
            int64_t top = (int64_t)(octave ? ((STEPS + step + 1) << (octave - 1)) - 1 : step);
            return top < histogram->worst ? top : histogram->worst;
        }
    }
    return 0;
}
