/* Collecting a load's errors and warnings, to report them in order. */
#ifndef TW_COMPILE_DIAGNOSTICS_H
#define TW_COMPILE_DIAGNOSTICS_H

#include <tickwood/load.h>

#include "compile/document.h"
#include "compile/nearest.h"
#include "compile/rules.h"

typedef struct tw_finding {
    tw_place place;
    bool is_error;
    uint32_t order;
    const char *message;
    const char *suggestion;
    tw_check_rule rule;
} tw_finding;

/* Start one as {.arena = ...}. */
typedef struct tw_findings {
    tw_arena *arena;
    TW_VECTOR(tw_finding) list;
    tw_map seen;
    uint32_t error_count;
    uint32_t warning_count;
    bool last_was_kept;
    bool out_of_memory;
} tw_findings;

/* A finding that was already made at the same place is dropped, as are those past the limit. */
void tw_find(tw_findings *findings, bool is_error, tw_place place, const char *format, ...)
    TW_PRINTF(4, 5);
void tw_vfind(tw_findings *findings, bool is_error, tw_place place, const char *format,
              va_list arguments) TW_PRINTF(4, 0);

/* `error` is from tw_read_document or tw_decode_document. */
void tw_find_unreadable(tw_findings *findings, const tw_document *document, int error);
/* Adds to the last finding. */
void tw_suggest(tw_findings *findings, const char *format, ...) TW_PRINTF(2, 3);
/* "did you mean ...?", if there is a candidate; returns whether there was. */
bool tw_suggest_nearest(tw_findings *findings, const tw_nearest *nearest);

static inline bool tw_is_full(const tw_findings *findings, bool is_error) {
    return (is_error ? findings->error_count : findings->warning_count) >= TW_MAX_DIAGNOSTICS;
}

/* A search through many names is spent only on the first findings. */
static inline bool tw_wants_suggestion(const tw_findings *findings) {
    return findings->last_was_kept && findings->list.count <= 50;
}

static inline bool tw_has_errors(const tw_findings *findings) {
    return findings->error_count || findings->out_of_memory;
}

/* Sorts the findings and hands them to `options->report`, or prints them. Allocates nothing. */
void tw_report_findings(tw_findings *findings, const tw_load_options *options);

#endif
