#include "console/survey.h"

#include <stdlib.h>
#include <string.h>

#include "core/block.h"

enum { STILL_BYTES = 16 << 20 };

/* Ticks, or 0. */
typedef struct trouble {
    uint64_t failure;
    uint64_t halt;
} trouble;

static void merge_troubles(void *earlier, const void *later, size_t size) {
    (void)size;
    trouble *kept = earlier;
    const trouble *other = later;
    kept->failure = kept->failure ? kept->failure : other->failure;
    kept->halt = kept->halt ? kept->halt : other->halt;
}

static void merge_stills(void *earlier, const void *later, size_t size) {
    if (!((tw_still *)earlier)->tick)
        memcpy(earlier, later, size);
}

bool tw_survey_open(tw_survey *survey, tw_recording *recording, uint32_t run,
                    tw_recording_error *error) {
    *survey = (tw_survey){0};
    if (!tw_lens_open(&survey->lens, recording, run, error))
        return false;
    uint64_t first_tick = tw_replay_run(survey->lens.replay)->first_tick;
    size_t size = TW_ALIGNED(sizeof(tw_still) + survey->lens.node_count);
    size_t affordable = STILL_BYTES / size;
    survey->troubles =
        tw_make_buckets(first_tick, TW_USUAL_BUCKETS, sizeof(trouble), merge_troubles);
    survey->stills =
        tw_make_buckets(first_tick, affordable < TW_USUAL_BUCKETS ? affordable : TW_USUAL_BUCKETS,
                        size, merge_stills);
    *error = (tw_recording_error){"out of memory"};
    return survey->troubles.items && survey->stills.items;
}

void tw_survey_close(tw_survey *survey) {
    tw_lens_close(&survey->lens);
    free(survey->troubles.items);
    free(survey->stills.items);
    *survey = (tw_survey){0};
}

static void note_moment(tw_survey *survey) {
    const tw_lens *lens = &survey->lens;
    trouble now = {lens->failed_in == lens->tick ? lens->tick : 0,
                   lens->halted_in == lens->tick ? lens->tick : 0};
    merge_troubles(tw_bucket_for(&survey->troubles, lens->tick), &now, sizeof now);
    tw_still *still = tw_bucket_for(&survey->stills, lens->tick);
    if (!still->tick) {
        still->tick = lens->tick;
        memcpy(still->letters, lens->letters, lens->node_count);
    }
}

bool tw_survey_advance(tw_survey *survey, tw_slice slice) {
    uint64_t first_tick = tw_replay_run(survey->lens.replay)->first_tick;
    if (survey->lens.tick + 1 < first_tick)
        tw_lens_jump(&survey->lens, first_tick - 1, NULL);
    tw_forget_buckets(&survey->troubles, first_tick);
    tw_forget_buckets(&survey->stills, first_tick);
    while (tw_lens_step(&survey->lens)) {
        if (survey->lens.tick >= first_tick)
            note_moment(survey);
        if (tw_slice_is_over(slice))
            return false;
    }
    return true;
}

const tw_still *tw_still_before(const tw_survey *survey, uint64_t tick) {
    uint64_t first_tick = tw_replay_run(survey->lens.replay)->first_tick;
    for (size_t i = survey->stills.count; i-- > 0;) {
        const tw_still *still = tw_bucket_at(&survey->stills, i);
        if (still->tick >= first_tick && still->tick < tick)
            return still;
    }
    return NULL;
}

json_t *tw_timeline_message(tw_survey *survey) {
    const tw_recorded_run *run = tw_replay_run(survey->lens.replay);
    tw_buckets *troubles = &survey->troubles;
    if (run->last_tick >= run->first_tick)
        tw_bucket_for(troubles, run->last_tick);
    json_t *failures = json_array();
    json_t *halts = json_array();
    json_t *gaps = json_array();
    for (size_t i = 0; i < troubles->count; i++) {
        const trouble *bucket = tw_bucket_at(troubles, i);
        json_array_append_new(failures, json_integer((json_int_t)bucket->failure));
        json_array_append_new(halts, json_integer((json_int_t)bucket->halt));
    }
    for (size_t i = 0; i < run->gap_count; i++)
        json_array_append_new(gaps, json_pack("[II]", (json_int_t)run->gaps[i].first_tick,
                                              (json_int_t)run->gaps[i].last_tick));
    return json_pack("{ss sI sI sI sI so so so}", "type", "timeline", "run",
                     (json_int_t)run->number, "firstTick", (json_int_t)troubles->first_tick,
                     "lastTick", (json_int_t)run->last_tick, "ticksPerBucket",
                     (json_int_t)troubles->width, "failures", failures, "halts", halts, "gaps",
                     gaps);
}
