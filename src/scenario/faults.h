/* A scenario's `faults`, as they are read. */
#ifndef TW_SCENARIO_FAULTS_H
#define TW_SCENARIO_FAULTS_H

#include "scenario/yaml_file.h"

typedef enum tw_injection_kind {
    TW_INJECT_FAILURE,
    TW_INJECT_DELAY,
    TW_INJECT_SILENCE,
    TW_INJECT_STALENESS,
    TW_INJECT_SLOWNESS,
    TW_INJECTION_KINDS
} tw_injection_kind;

typedef struct tw_injection {
    tw_injection_kind kind;
    const tw_yaml *subject; /* a text that names leaves or, for staleness, a root entry */
    uint64_t first_tick;    /* 0 for the start */
    uint64_t last_tick;     /* 0 for the end */
    uint64_t call;          /* 0, or the only call of each leaf that it applies to */
    int64_t delay;          /* of its result, or what each call of a slow leaf takes */
} tw_injection;

typedef TW_VECTOR(tw_injection) tw_injections;

/* "fail", "delay", "silence", "stale" or "slow". */
const char *tw_injection_word(tw_injection_kind kind);

static inline bool tw_has_duration(tw_injection_kind kind) {
    return kind == TW_INJECT_DELAY || kind == TW_INJECT_SLOWNESS;
}

static inline bool tw_holds_leaves_back(tw_injection_kind kind) {
    return kind == TW_INJECT_DELAY || kind == TW_INJECT_SILENCE;
}

/* `faults` may be NULL, and `ticks` is the run's, or 0. The findings' arena must have an escape. */
tw_injections tw_read_faults(tw_findings *findings, const tw_yaml *faults, int64_t period,
                             uint64_t ticks);

#endif
