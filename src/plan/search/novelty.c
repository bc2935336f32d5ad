#include "plan/search/novelty.h"

/* Past 128 MiB the table stops growing, and what it has no room for is not new. */
enum { MOST_WORDS = 16 << 20 };

static void *take(tw_novelty_table *table, size_t words) {
    if (table->words + words > MOST_WORDS)
        return NULL;
    table->words += words;
    return TW_NEW_ARRAY(table->arena, tw_plan_word, words);
}

static tw_novelty record_fact(tw_novelty_table *table, tw_plan_word **row,
                              const tw_plan_word *state) {
    uint32_t words = table->task->fact_words;
    bool is_first = !*row;
    if (is_first)
        *row = take(table, words);
    tw_plan_word *companions = *row;
    if (!companions)
        return TW_NOTHING_NEW;
    tw_plan_word added = 0;
    for (uint32_t i = 0; i < words; i++) {
        added |= state[i] & ~companions[i];
        companions[i] |= state[i];
    }
    if (is_first)
        return TW_NEW_FACT;
    return added ? TW_NEW_PAIR : TW_NOTHING_NEW;
}

/* A pair is noted only under the fact that has just become true, so it may be new twice. */
tw_novelty tw_record_novelty(tw_novelty_table *table, uint32_t group, const tw_plan_word *state,
                             const tw_plan_word *parent) {
    while (table->groups.count <= group)
        (void)TW_PUSH(table->arena, table->groups, NULL);
    if (!table->groups.items[group])
        table->groups.items[group] = take(table, table->task->facts.count);
    tw_plan_word **rows = table->groups.items[group];
    tw_novelty best = TW_NOTHING_NEW;
    for (uint32_t i = 0; rows && i < table->task->fact_words; i++)
        for (tw_plan_word bits = state[i] & ~(parent ? parent[i] : 0); bits; bits &= bits - 1) {
            tw_novelty novelty =
                record_fact(table, &rows[64 * i + (uint32_t)__builtin_ctzll(bits)], state);
            best = novelty < best ? novelty : best;
        }
    return best;
}
