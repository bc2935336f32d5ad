#include "console/cursor.h"

/* The ticks that can be played in about a frame's time. Until that is known, it is a guess. */
static uint64_t ticks_of_a_short_way(const tw_cursor *cursor) {
    int64_t cost = cursor->moments ? cursor->time_spent / cursor->moments
                                   : (int64_t)cursor->lens.node_count * 100;
    return (uint64_t)(30 * TW_MILLISECOND / (cost + 1)) + 1;
}

uint64_t tw_nearest_tick(const tw_recorded_run *run, uint64_t tick) {
    if (tick >= run->last_tick || run->first_tick > run->last_tick)
        return run->last_tick;
    if (tick < run->first_tick)
        return run->first_tick == 1 ? 0 : run->first_tick;
    for (size_t i = 0; i < run->gap_count; i++) {
        const tw_gap *gap = &run->gaps[i];
        if (tick >= gap->first_tick && tick <= gap->last_tick)
            return gap->first_tick > run->first_tick &&
                           tick - gap->first_tick < gap->last_tick - tick
                       ? gap->first_tick - 1
                       : gap->last_tick + 1;
    }
    return tick;
}

void tw_cursor_aim(tw_cursor *cursor, const tw_survey *survey, uint64_t tick) {
    tw_lens *lens = &cursor->lens;
    bool is_surveyed = survey->lens.tick >= tick;
    if (tick == cursor->goal && tick <= lens->tick && !(cursor->has_skipped && is_surveyed))
        return;
    cursor->goal = tick;
    if (tw_replay_fault(lens->replay))
        return;
    uint64_t beginning = tw_replay_run(lens->replay)->first_tick - 1;
    const tw_still *still = tw_still_before(survey, tick);
    uint64_t known = still ? still->tick : beginning;
    uint64_t short_way = ticks_of_a_short_way(cursor);
    bool is_before = lens->tick >= beginning && lens->tick <= tick;
    bool is_near = is_before && tick - lens->tick <= short_way;
    if (is_surveyed || tick - known <= short_way) {
        /* A seek starts from a checkpoint, and may cost more than going on. */
        if (cursor->has_skipped || !(is_near || (is_before && lens->tick >= known)))
            tw_lens_jump(lens, known, still ? still->letters : NULL);
        cursor->has_skipped = false;
    } else if (!is_near) {
        tw_lens_jump(lens, tick - short_way, NULL);
        cursor->has_skipped = true;
    }
}

bool tw_cursor_advance(tw_cursor *cursor, tw_slice slice) {
    tw_lens *lens = &cursor->lens;
    bool is_last = cursor->goal == tw_replay_run(lens->replay)->last_tick;
    bool has_time = true;
    int64_t began = tw_now().steady;
    while (has_time && lens->broke_at == TW_NO_NODE && (lens->tick < cursor->goal || is_last) &&
           tw_lens_step(lens)) {
        int64_t now = tw_now().steady;
        cursor->time_spent += now - began;
        cursor->moments++;
        began = now;
        has_time = now < slice.deadline;
    }
    return has_time;
}
