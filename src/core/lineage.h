/* The numbers that outlast a live edit. Firmware has no edits.
 *
 * An entry's place is its index in one program. Its lasting number is its place in the first
 * version, or else the next that was free. Users get the place where the two are equal, and
 * otherwise the lasting number with a mark. */
#ifndef TW_CORE_LINEAGE_H
#define TW_CORE_LINEAGE_H

#include "core/block.h"

#define TW_LASTING_MARK (UINT32_C(1) << 31)

typedef struct tw_lineage {
    const void *first_instance;
    uint32_t *node_numbers;  /* by node */
    tw_entry *entry_numbers; /* by place */
    tw_entry *places;        /* by lasting number; TW_NO_ENTRY for one that this version lacks */
    uint32_t node_number_count;
    uint32_t entry_number_count;
} tw_lineage;

static inline tw_entry tw_entry_place(const tw_program *program, tw_entry entry) {
    if (!__STDC_HOSTED__ || !TW_UNLIKELY(entry & TW_LASTING_MARK) || entry == TW_NO_ENTRY)
        return entry;
    const tw_lineage *lineage = program->lineage;
    entry &= ~TW_LASTING_MARK;
    if (!lineage)
        return entry;
    return entry < lineage->entry_number_count ? lineage->places[entry] : TW_NO_ENTRY;
}

static inline tw_entry tw_entry_for_users(const tw_program *program, tw_entry place) {
    if (!__STDC_HOSTED__ || !program->lineage || place == TW_NO_ENTRY)
        return place;
    tw_entry number = program->lineage->entry_numbers[place];
    return number == place ? place : number | TW_LASTING_MARK;
}

/* A poster does not know which version runs, so its number is always a lasting one. False where an
 * edit has removed the entry. */
static inline bool tw_place_of_post(const tw_program *program, tw_entry *entry) {
    if (!__STDC_HOSTED__)
        return true;
    bool was_given =
        program->lineage && (*entry & ~TW_LASTING_MARK) < program->lineage->entry_number_count;
    *entry = tw_entry_place(program, *entry | TW_LASTING_MARK);
    return !was_given || *entry != TW_NO_ENTRY;
}

#endif
