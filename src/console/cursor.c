#include "console/cursor.h"

/* A short way is this many visits, if every tick visits every node; and at least a few ticks. */
enum { SHORT_WAY_VISITS = 500000, SHORT_WAY_TICKS = 4 };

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
    const tw_snapshot *snapshot = tw_snapshot_before(survey, tick);
    uint64_t known = snapshot ? snapshot->tick : beginning;
    uint64_t short_way = SHORT_WAY_VISITS / lens->node_count + SHORT_WAY_TICKS;
    bool is_before = lens->tick >= beginning && lens->tick <= tick;
    bool is_near = is_before && tick - lens->tick <= short_way;
    if (is_surveyed || tick - known <= short_way) {
        /* A seek starts from a checkpoint, and may cost more than going on. */
        if (cursor->has_skipped || !(is_near || (is_before && lens->tick >= known)))
            tw_lens_jump(lens, known, snapshot ? snapshot->letters : NULL);
        cursor->has_skipped = false;
    } else if (!is_near) {
        tw_lens_jump(lens, tick - short_way, NULL);
        cursor->has_skipped = true;
    }
}

bool tw_cursor_advance(tw_cursor *cursor, tw_slice slice) {
    tw_lens *lens = &cursor->lens;
    bool is_last = cursor->goal == tw_replay_run(lens->replay)->last_tick;
    while (lens->broke_at == TW_NO_NODE && (lens->tick < cursor->goal || is_last) &&
           tw_lens_step(lens))
        if (tw_slice_is_over(slice))
            return false;
    return true;
}
