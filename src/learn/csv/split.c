#include <csv.h>

#include <tickwood/base.h>

#include "learn/csv_module.h"

static bool split(char delimiter, bool is_strict, const tw_csv_listener *listener) {
    struct csv_parser parser;
    csv_init(&parser,
             CSV_APPEND_NULL | CSV_REPALL_NL | (is_strict ? CSV_STRICT | CSV_STRICT_FINI : 0));
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, TW_LONGEST_CELL / 16);
    bool is_sound = true;
    const char *bytes = NULL;
    for (size_t size; is_sound && (size = listener->read(listener->context, &bytes));)
        is_sound = csv_parse(&parser, bytes, size, listener->cell, listener->row_end,
                             listener->context) == size &&
                   csv_get_buffer_size(&parser) <= TW_LONGEST_CELL;
    is_sound = is_sound && !csv_fini(&parser, listener->cell, listener->row_end, listener->context);
    csv_free(&parser);
    return is_sound;
}

TW_API const tw_csv_module tw_csv;
const tw_csv_module tw_csv = {split};
