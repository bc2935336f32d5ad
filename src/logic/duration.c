#include "logic/duration.h"

#include "compile/text.h"

#define LONGEST (INT64_C(1000) * 24 * 3600 * 1000000000)

static int64_t unit_named(const char *name, size_t size) {
    static const struct {
        const char *name;
        int64_t size;
    } units[] = {{"ns", 1},       {"us", 1000},      {"µs", 1000},
                 {"ms", 1000000}, {"s", 1000000000}, {"min", INT64_C(60000000000)}};
    for (size_t i = 0; i < TW_COUNT(units); i++)
        if (tw_is_word(name, size, units[i].name))
            return units[i].size;
    return 0;
}

const char *tw_read_duration(const char *text, int64_t *duration) {
    static const char digits[] = "0123456789";
    const char *point = text + strspn(text, digits);
    const char *number_end = *point == '.' ? point + 1 + strspn(point + 1, digits) : point;
    const char *name = number_end + strspn(number_end, " ");
    const char *end = name;
    while (tw_is_letter(*end))
        end++;
    int64_t unit = unit_named(name, (size_t)(end - name));
    if (!unit || point == text)
        return NULL;
    int64_t total = 0;
    for (const char *digit = text; digit < point; digit++) {
        total = total * 10 + (*digit - '0') * unit;
        if (total > LONGEST)
            return NULL;
    }
    for (const char *digit = point + 1; digit < number_end; digit++) {
        unit = unit % 10 ? 0 : unit / 10;
        if (!unit && *digit != '0')
            return NULL;
        total += (*digit - '0') * unit;
    }
    *duration = total;
    return end;
}
