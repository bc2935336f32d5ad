#include "verify/wording.h"

#include <math.h>
#include <string.h>

#include "verify/space.h"

enum { MOST_JOINED = 12 };

const char *tw_value_words(tw_arena *arena, tw_value value) {
    size_t capacity = tw_format_value(value, NULL, 0) + 1;
    char *text = tw_arena_take(arena, capacity, 1);
    tw_format_value(value, text, capacity);
    if (value.type != TW_TEXT)
        return value.type == TW_NONE ? "nothing" : text;
    return tw_arena_format(arena, strchr(text, '\'') ? "\"%s\"" : "'%s'", text);
}

const char *tw_describe_write(tw_arena *arena, const tw_program *program, tw_write_of write) {
    return tw_arena_format(arena, "%s = %s", tw_entry_at(program, write.entry)->name,
                           tw_value_words(arena, write.value));
}

/* "a", "a or b", "a, b or c"; of a long list, the first few and a count. */
static const char *join(tw_arena *arena, const tw_sentences *words, const char *conjunction) {
    uint32_t count = words->list.count;
    const char *text = count ? words->list.items[0] : "";
    for (uint32_t i = 1; i + 1 < count && i < MOST_JOINED; i++)
        text = tw_arena_format(arena, "%s, %s", text, words->list.items[i]);
    if (count > MOST_JOINED + 1)
        return tw_arena_format(arena, "%s %s %u more", text, conjunction, count - MOST_JOINED);
    return count > 1
               ? tw_arena_format(arena, "%s %s %s", text, conjunction, words->list.items[count - 1])
               : text;
}

const char *tw_describe_answers(tw_arena *arena, const tw_program *program,
                                const tw_stand_in_rule *rule) {
    tw_sentences answers = {0};
    for (uint32_t i = 0; i < rule->answer_count; i++) {
        const tw_allowed_answer *answer = &rule->answers[i];
        tw_sentences writes = {0};
        for (uint32_t j = 0; j < answer->effects.count; j++)
            (void)TW_PUSH(arena, writes.list,
                          tw_describe_write(arena, program, answer->effects.items[j]));
        const char *status = tw_status_name(answer->status);
        (void)TW_PUSH(arena, answers.list,
                      writes.list.count ? tw_arena_format(arena, "%s (with %s)", status,
                                                          join(arena, &writes, "and"))
                                        : status);
    }
    return join(arena, &answers, "or");
}

const char *tw_describe_domain(tw_arena *arena, const tw_domain *domain) {
    tw_sentences values = {0};
    for (uint32_t i = 0; i < domain->value_count; i++)
        (void)TW_PUSH(arena, values.list, tw_value_words(arena, domain->values[i]));
    if (values.list.count)
        return join(arena, &values, "or");
    bool has_low = isfinite(domain->low);
    bool has_high = isfinite(domain->high);
    return tw_arena_format(
        arena, "any %snumber%s%s%s%s", domain->is_whole ? "whole " : "", has_low ? " from " : "",
        has_low ? tw_value_words(arena, tw_real(domain->low)) : "", has_high ? " up to " : "",
        has_high ? tw_value_words(arena, tw_real(domain->high)) : "");
}
