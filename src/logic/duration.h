/* Durations as users write them. */
#ifndef TW_LOGIC_DURATION_H
#define TW_LOGIC_DURATION_H

#include <tickwood/base.h>

/* Reads a number and its unit (ns, us, ms, s or min), as in "100ms" or "2.5 s", exactly, in
 * nanoseconds. Returns what follows; or NULL if there is none, or it is over 1,000 days or finer
 * than a nanosecond. */
const char *tw_read_duration(const char *text, int64_t *duration);

#endif
