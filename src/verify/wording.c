#include "verify/wording.h"

#include <math.h>
#include <string.h>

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

const char *tw_join_words(tw_arena *arena, const tw_sentences *words, const char *conjunction) {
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
        if (answer->outcome)
            status = tw_arena_format(arena, "%s as '%s'", status, answer->outcome);
        (void)TW_PUSH(arena, answers.list,
                      writes.list.count ? tw_arena_format(arena, "%s (with %s)", status,
                                                          tw_join_words(arena, &writes, "and"))
                                        : status);
    }
    return tw_join_words(arena, &answers, "or");
}

const char *tw_word_of_order(tw_order order) {
    return tw_verb_name(tw_verb_of(order));
}

const char *tw_describe_operator(tw_arena *arena, const tw_operator_rule *rule) {
    tw_sentences levels = {0};
    tw_sentences orders = {0};
    for (tw_autonomy level = TW_AUTONOMY_OFF; level <= TW_AUTONOMY_FULL; level++)
        if (rule->levels >> level & 1 || level == tw_first_level(rule))
            (void)TW_PUSH(arena, levels.list, tw_autonomy_name(level));
    for (tw_order order = TW_APPROVE; order <= TW_PREEMPT; order++)
        if (tw_may_order(rule, order))
            (void)TW_PUSH(arena, orders.list, tw_word_of_order(order));
    const char *level =
        tw_arena_format(arena, "the level is %s%s", tw_join_words(arena, &levels, "or"),
                        levels.list.count > 1 ? " in any tick" : "");
    if (rule->is_absent)
        return tw_arena_format(arena, "%s, and there is no operator", level);
    return tw_arena_format(arena,
                           "%s, and the operator may %s before any tick, but gives no other order",
                           level, tw_join_words(arena, &orders, "or"));
}

const char *tw_describe_domain(tw_arena *arena, const tw_domain *domain) {
    tw_sentences values = {0};
    for (uint32_t i = 0; i < domain->value_count; i++)
        (void)TW_PUSH(arena, values.list, tw_value_words(arena, domain->values[i]));
    if (values.list.count)
        return tw_join_words(arena, &values, "or");
    bool has_low = isfinite(domain->low);
    bool has_high = isfinite(domain->high);
    return tw_arena_format(
        arena, "any %snumber%s%s%s%s", domain->is_whole ? "whole " : "", has_low ? " from " : "",
        has_low ? tw_value_words(arena, tw_real(domain->low)) : "", has_high ? " up to " : "",
        has_high ? tw_value_words(arena, tw_real(domain->high)) : "");
}
