/* What the words in the standard nodes' `reason` mean. */
#include <string.h>

#include "compile/registry.h"
#include "observe/explain_teller.h"

static const struct {
    const char *word;
    const char *meaning;
} meanings[] = {
    {"no_value", "An input had no value."},
    {"not_finite", "An input was NaN or infinite."},
    {"stale", "An input had not been written for too long."},
    {"bad_limits", "Its limits were missing or made no sense."},
    {"too_low", "The signal was at or below its low threshold."},
    {"too_high", "The signal was at or above its high threshold."},
    {"in_band", "The signal was between its thresholds, which does not turn it on."},
    {"outside", "The state was outside the safe set."},
    {"no_rate", "It lacked two recent samples to estimate a rate from."},
    {"too_fast", "The state neared the edge of the safe set too fast."},
    {"rising", "Its child had not yet succeeded for long enough."},
    {"falling", "Its child had not yet failed for long enough."},
    {"gap", "Its child had not been asked for too long, so it started afresh."},
    {"alarm", "The sum of the residuals had passed its threshold, and had not been reset since."},
    {"ambiguous", "The alarms fitted more than one fault."},
    {"over_budget", "A tick of its child took longer than its budget."},
    {"high_latency", "The latency was above its limit."},
    {"clock_skew", "The latency was below zero, so two clocks disagree or nothing answered."},
    {"low_confidence", "The confidence was under its threshold."},
    {"bad_confidence", "The confidence was not from 0 to 1."},
    {"below_min", "An element was below its minimum."},
    {"above_max", "An element was above its maximum."},
    {"insufficient", "The level did not cover the energy that was needed and the margin."},
    {"unbounded", "A leaf that takes energy could be repeated without end."},
    {"reserve", "The level had fallen below the margin."},
    {"no_operator", "The operator's command was missing or stale, and so had no weight."},
    {"no_autonomy", "The autonomous command was missing or stale, and so counted as a stop."},
    {"no_distance", "The distance was not known, so the operator had no weight."},
    {"too_uncertain", "The belief's entropy was above its limit."},
    {"impossible", "The observation could not occur in any state that it believed in."},
    {"bad_probability", "A child's probability was not from 0 to 1, so that child went last."},
};

bool tw_is_standard(const tw_teller *teller, tw_node_id node) {
    const tw_node_type *type = tw_info_of(teller, node)->type;
    return type->behavior_symbol && tw_port_named(type, "reason") < type->port_count;
}

const char *tw_meaning_words(const tw_teller *teller, tw_node_id node, const char *reason) {
    for (size_t i = 0; tw_is_standard(teller, node) && i < TW_COUNT(meanings); i++)
        if (!strcmp(meanings[i].word, reason))
            return meanings[i].meaning;
    return NULL;
}
