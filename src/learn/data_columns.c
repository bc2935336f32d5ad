/* What each column holds, which is known only once all of it is read. */
#include <ctype.h>
#include <math.h>

#include "compile/text.h"
#include "learn/data.h"

enum { FEW_CATEGORIES = 20 };

static tw_place whole_file(const tw_data *data) {
    return (tw_place){.document = data->place.document};
}

bool tw_refuse_column(tw_data *data, const char *name) {
    enum { MOST_LISTED = 12 };
    tw_find(data->findings, true, whole_file(data), "there is no column '%s'", name);
    tw_nearest nearest = tw_nearest_to(name);
    const char *list = "";
    for (uint32_t i = 0; i < data->all_names.count; i++) {
        const char *known = data->all_names.items[i];
        if (strcmp(known, name) != 0 && tw_is_within(known, name)) {
            tw_suggest(data->findings, "name one of its fields, such as '%s'", known);
            return false;
        }
        tw_consider(&nearest, strcmp(known, name) != 0 ? known : NULL);
        if (i <= MOST_LISTED)
            list = tw_arena_format(data->findings->arena, "%s%s%s", list, i ? ", " : "",
                                   i < MOST_LISTED ? known : "...");
    }
    if (!tw_suggest_nearest(data->findings, &nearest) && *list)
        tw_suggest(data->findings, "the columns are: %s", list);
    return false;
}

static void check_choice(tw_data *data, tw_column_choice choice) {
    for (size_t i = 0; i < choice.count; i++) {
        bool exists = false;
        for (uint32_t j = 0; !exists && j < data->all_names.count; j++)
            exists = tw_is_within(data->all_names.items[j], choice.names[i]);
        if (!exists)
            tw_refuse_column(data, choice.names[i]);
    }
}

static uint32_t number_count(const tw_column *column) {
    uint32_t count = 0;
    for (int kind = TW_CELL_NUMBER; kind < TW_CELL_KINDS; kind++)
        count += column->seen[kind].count;
    return count;
}

static const tw_sighting *either(const tw_column *column, tw_cell_kind first, tw_cell_kind second) {
    return &column->seen[column->seen[first].count ? first : second];
}

/* As "45%", "3.5 m" and "$12" do. */
static bool looks_like_quantities(const tw_column *column) {
    for (uint32_t i = 1; i < column->texts.count; i++) {
        const char *text = column->texts.items[i];
        if (!tw_is_digit(text[strspn(text, "-+($€£¥₩ ")]))
            return false;
    }
    return column->texts.count > FEW_CATEGORIES / 2;
}

static tw_column_kind kind_of_words(tw_data *data, const tw_column *column) {
    const tw_sighting *word = either(column, TW_CELL_WORD, TW_CELL_TRUTH);
    uint32_t count = column->texts.count - 1;
    /* A tree would learn names and dates by heart. */
    bool is_left_out =
        column->is_too_varied || (count > FEW_CATEGORIES && count > data->row_count / 2);
    if (is_left_out)
        tw_find(data->findings, false, word->place,
                "'%s' is left out: too many of its texts, such as '%.40s', differ", column->name,
                word->text);
    else if (looks_like_quantities(column))
        tw_find(data->findings, false, word->place,
                "'%s' is taken as categories, since '%.40s' is not a plain number", column->name,
                word->text);
    return is_left_out ? TW_COLUMN_UNUSED : TW_COLUMN_CATEGORIES;
}

static void warn_of_lookalikes(tw_data *data, const tw_column *column) {
    tw_arena *arena = data->findings->arena;
    tw_map by_lower_case = {0};
    for (uint32_t i = 1; i < column->texts.count; i++) {
        char *lower = tw_arena_string(arena, column->texts.items[i]);
        for (char *at = lower; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        void **other = tw_map_place(&by_lower_case, arena, 0, lower);
        if (*other)
            tw_find(data->findings, false, whole_file(data),
                    "'%s' has both '%s' and '%s', which count as two", column->name,
                    (const char *)*other, column->texts.items[i]);
        *other = (void *)column->texts.items[i];
    }
}

static tw_column_kind kind_of(tw_data *data, const tw_column *column) {
    if (column == data->target || tw_is_chosen(data->options.categorical, column->name)) {
        if (column->is_too_varied)
            tw_find(data->findings, true, whole_file(data),
                    "'%s' passes the limit of %d different %s", column->name, TW_MOST_CATEGORIES,
                    column == data->target ? "labels" : "categories");
        return TW_COLUMN_CATEGORIES;
    }
    uint32_t numbers = number_count(column);
    uint32_t truths = column->seen[TW_CELL_TRUTH].count;
    uint32_t words = column->seen[TW_CELL_WORD].count + truths;
    if (!words)
        return numbers ? TW_COLUMN_NUMBERS : TW_COLUMN_UNUSED;
    if (!numbers && words == truths)
        return TW_COLUMN_TRUTHS;
    if (words >= numbers)
        return kind_of_words(data, column);
    const tw_sighting *stray = either(column, TW_CELL_WORD, TW_CELL_TRUTH);
    tw_find(data->findings, true, stray->place, "'%.40s' is not a number, as most of '%s' is",
            stray->text, column->name);
    tw_suggest(data->findings, "mend or empty the cell, or name the column with --categorical");
    return TW_COLUMN_UNUSED;
}

enum { POINT = 1, COMMA = 2 };

static unsigned marks_in(const tw_column *column) {
    return (column->seen[TW_CELL_POINTED].count ? POINT : 0U) |
           (column->seen[TW_CELL_COMMAED].count ? COMMA : 0U);
}

/* By the option, by the column's other numbers or by the other columns'; otherwise 0. */
static unsigned decimal_mark_of(const tw_data *data, const tw_column *column, unsigned all_marks) {
    if (data->options.decimal_mark)
        return data->options.decimal_mark == ',' ? COMMA : POINT;
    if (marks_in(column))
        return column->seen[TW_CELL_COMMAED].count > column->seen[TW_CELL_POINTED].count ? COMMA
                                                                                         : POINT;
    if (all_marks == POINT || all_marks == COMMA)
        return all_marks;
    return data->has_semicolons || column->seen[TW_CELL_DOUBTFUL_COMMA].count ? 0 : POINT;
}

static void settle_decimal_mark(tw_data *data, tw_column *column, unsigned mark) {
    const tw_sighting *doubt = either(column, TW_CELL_DOUBTFUL_COMMA, TW_CELL_DOUBTFUL_DOT);
    const tw_sighting *odd = &column->seen[mark == COMMA ? TW_CELL_POINTED : TW_CELL_COMMAED];
    if (!mark && doubt->count) {
        tw_find(data->findings, true, doubt->place,
                "'%s' in '%s' may have a decimal mark or a thousands separator", doubt->text,
                column->name);
        tw_suggest(data->findings, "give --decimal point or --decimal comma");
    } else if (odd->count) {
        tw_find(data->findings, true, odd->place, "'%s' is not a number with a decimal %s in '%s'",
                odd->text, mark == COMMA ? "comma" : "point", column->name);
    }
    tw_cell_kind grouped = mark == COMMA ? TW_CELL_DOUBTFUL_DOT : TW_CELL_DOUBTFUL_COMMA;
    for (uint32_t row = 0; column->seen[grouped].count && row < data->row_count; row++)
        if (column->cells[row].kind == grouped)
            column->cells[row].number = round(column->cells[row].number * 1000);
}

bool tw_settle_columns(tw_data *data) {
    if (!data->target)
        return tw_refuse_column(data, data->options.target);
    check_choice(data, data->options.only);
    check_choice(data, data->options.ignored);
    check_choice(data, data->options.categorical);
    if (!data->row_count)
        tw_find(data->findings, true, whole_file(data), "no row has a value in '%s'",
                data->target->name);
    else if (data->unlabelled_count)
        tw_find(data->findings, false, whole_file(data), "rows with no '%s' are left out: %u",
                data->target->name, data->unlabelled_count);
    unsigned all_marks = 0;
    for (uint32_t i = 0; i < data->columns.count; i++) {
        tw_column *column = data->columns.items[i];
        column->kind = kind_of(data, column);
        all_marks |= column->kind == TW_COLUMN_NUMBERS ? marks_in(column) : 0;
        for (uint32_t row = 0; !column->has_gaps && row < data->row_count; row++)
            column->has_gaps = tw_is_gap(column, column->cells[row]);
    }
    for (uint32_t i = 0; i < data->columns.count; i++) {
        tw_column *column = data->columns.items[i];
        if (column->kind == TW_COLUMN_NUMBERS)
            settle_decimal_mark(data, column, decimal_mark_of(data, column, all_marks));
        if (column->kind == TW_COLUMN_CATEGORIES)
            warn_of_lookalikes(data, column);
    }
    return !tw_has_errors(data->findings);
}
