#include "cli/verify_budget.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tickwood/host.h>

#include "cli/stop.h"

enum {
    DEFAULT_STATES = 20000000,
    DEFAULT_SECONDS = 60,
    DEFAULT_MEGABYTES = 1500,
    MOST_STATES = 1000000000,
    MOST_SECONDS = 1000000000,
    MOST_MEGABYTES = 1000000000,
    WEIGHINGS_A_SECOND = 20
};

/* Not the peak, since the memory of one search is free for the next. */
static uint64_t resident_megabytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file)
        fclose(file);
    uint64_t pages = second ? strtoull(second, NULL, 10) : 0;
    return pages * (uint64_t)getpagesize() / 1000000;
}

static bool may_go_on(void *context, uint64_t states) {
    search_budget *search = context;
    int64_t now = tw_now().steady;
    if (now >= search->next_weighing) {
        search->next_weighing = now + TW_SECOND / WEIGHINGS_A_SECOND;
        search->is_too_heavy = resident_megabytes() >= search->most_megabytes;
    }
    if (now >= search->next_report) {
        search->next_report = now + TW_SECOND;
        if (search->is_elsewhere)
            fprintf(stderr, "waiting for the planner: %" PRId64 " s\n",
                    (now - search->began) / TW_SECOND);
        else
            fprintf(stderr, "searching: %" PRIu64 " states, %" PRIu64 " MB, %" PRId64 " s\n",
                    states, resident_megabytes(), (now - search->began) / TW_SECOND);
    }
    if (stop_signal)
        search->cause = "it was interrupted";
    else if (now >= search->deadline)
        search->cause = "--max-seconds allows more time";
    else if (search->is_too_heavy)
        search->cause = "--max-memory allows more memory";
    else
        return true;
    return false;
}

bool read_budget(search_budget *search, const command_line *line) {
    int64_t now = tw_now().steady;
    *search = (search_budget){.budget = {DEFAULT_STATES, may_go_on, search},
                              .most_seconds = DEFAULT_SECONDS,
                              .most_megabytes = DEFAULT_MEGABYTES,
                              .began = now,
                              .next_report = now + TW_SECOND};
    if (!read_count(line, OPTION_MAX_STATES, 1, MOST_STATES, &search->budget.most_states) ||
        !read_count(line, OPTION_MAX_SECONDS, 1, MOST_SECONDS, &search->most_seconds) ||
        !read_count(line, OPTION_MAX_MEMORY, 1, MOST_MEGABYTES, &search->most_megabytes))
        return false;
    renew_budget(search);
    return true;
}

void renew_budget(search_budget *search) {
    search->deadline = tw_now().steady + (int64_t)search->most_seconds * TW_SECOND;
    search->cause = NULL;
}

void extend_budget(search_budget *search) {
    int64_t least = tw_now().steady + (int64_t)search->most_seconds * (TW_SECOND / 20);
    if (least > search->deadline)
        search->deadline = least;
    search->cause = NULL;
}

void trim_budget(search_budget *search) {
    int64_t now = tw_now().steady;
    int64_t soon = now + (now - search->began) + TW_SECOND;
    if (soon < search->deadline)
        search->deadline = soon;
}

const char *budget_advice(const search_budget *search, uint64_t states) {
    if (search->cause || states < search->budget.most_states)
        return search->cause;
    return "--max-states allows more states";
}
