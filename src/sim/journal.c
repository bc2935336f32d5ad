#include "sim/journal.h"

#define FINEST_TRAIL 0.05

uint64_t tw_journal_recent(const tw_journal *journal, uint64_t count) {
    count = count < TW_KEPT_NOTES ? count : TW_KEPT_NOTES;
    return journal->note_count > count ? journal->note_count - count : 0;
}

static bool is_struggle(tw_note_kind kind) {
    return kind == TW_NOTE_FAILURE || kind == TW_NOTE_RECOVERY;
}

void tw_journal_add(tw_journal *journal, tw_happening note) {
    journal->counts[note.kind]++;
    journal->latest[note.kind] = note;
    uint64_t first = tw_journal_recent(journal, TW_KEPT_NOTES);
    for (uint64_t number = journal->note_count; number-- > first;) {
        tw_happening *old = &journal->notes[number % TW_KEPT_NOTES];
        if (!is_struggle(old->kind) || tw_distance(old->at, note.at) > 1)
            break;
        if (old->subject == note.subject && old->text == note.text) {
            old->times++;
            return;
        }
    }
    journal->notes[journal->note_count++ % TW_KEPT_NOTES] = note;
}

void tw_journal_track(tw_journal *journal, tw_point robot) {
    double spacing = ldexp(FINEST_TRAIL, (int)journal->thinnings);
    if (journal->trail_count &&
        tw_distance(journal->trail[journal->trail_count - 1], robot) < spacing)
        return;
    if (journal->trail_count == TW_LONGEST_TRAIL) {
        journal->trail_count /= 2;
        journal->thinnings++;
        for (size_t i = 1; i < journal->trail_count; i++)
            journal->trail[i] = journal->trail[2 * i];
    }
    journal->trail[journal->trail_count++] = robot;
}
