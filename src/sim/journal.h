/* The record of a run, for its summary and its pictures. Its size does not grow with the run. */
#ifndef TW_SIM_JOURNAL_H
#define TW_SIM_JOURNAL_H

#include <tickwood/base.h>

#include "sim/geometry.h"

typedef enum tw_note_kind {
    TW_NOTE_CHANGE, /* in the world */
    TW_NOTE_ARRIVAL,
    TW_NOTE_FAILURE,
    TW_NOTE_RECOVERY,
    /* These three should never happen. */
    TW_NOTE_COLLISION,
    TW_NOTE_CONFLICT,
    TW_NOTE_FLAT_BATTERY,
    TW_NOTE_KIND_COUNT
} tw_note_kind;

/* It reads "subject: text". */
typedef struct tw_happening {
    tw_note_kind kind;
    int64_t time;
    tw_point at; /* the robot's place */
    const char *subject;
    const char *text;
    uint32_t times; /* failures and recoveries that repeat in a row share a note */
} tw_happening;

enum { TW_KEPT_NOTES = 256, TW_LONGEST_TRAIL = 8192 };

typedef struct tw_journal {
    tw_happening notes[TW_KEPT_NOTES];
    uint64_t note_count;
    uint64_t counts[TW_NOTE_KIND_COUNT];
    tw_happening latest[TW_NOTE_KIND_COUNT];
    tw_point trail[TW_LONGEST_TRAIL];
    uint32_t trail_count;
    uint32_t thinnings; /* each time that the trail was full, it lost every other point */
} tw_journal;

void tw_journal_add(tw_journal *journal, tw_happening note);
void tw_journal_track(tw_journal *journal, tw_point robot);

/* The number of the first note among the last `count`, or among those that are kept. */
uint64_t tw_journal_recent(const tw_journal *journal, uint64_t count);

static inline const tw_happening *tw_journal_note(const tw_journal *journal, uint64_t number) {
    return &journal->notes[number % TW_KEPT_NOTES];
}

#endif
