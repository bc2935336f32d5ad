/* CSV. The header is the first row that names the target, which also tells the delimiter. */
#include <errno.h>

#include "compile/text.h"
#include "compile/xml_writer.h"
#include "host/module.h"
#include "learn/csv_module.h"
#include "learn/data.h"
#include "learn/data_stream.h"

typedef struct reader {
    tw_data *data;
    const tw_csv_module *module;
    tw_text_stream *stream;
    const char *first_piece;
    size_t first_size;
    bool has_begun;
    bool failed;
    bool after_return;
    bool has_quotes;   /* without which no cell has a line end */
    uint32_t line;     /* that is being read */
    uint32_t row_line; /* where its row began */
    uint32_t cell_count;
    uint32_t filled_count;
    uint32_t last_filled; /* from 1 */
    /* Of the row that may be the header, while that is looked for. */
    bool names_target;
    uint32_t header_line;
    uint32_t first_line; /* that has two texts or more */
    uint32_t first_width;
    TW_VECTOR(tw_column *) columns; /* NULL for those that are not wanted */
    tw_map names;
    uint32_t width; /* of the header, up to its last name */
} reader;

static size_t note_quotes(reader *in, const char *bytes, size_t size) {
    in->has_quotes = in->has_quotes || (size && memchr(bytes, '"', size));
    return size;
}

static size_t read_first_piece(void *context, const char **bytes) {
    reader *in = context;
    *bytes = in->first_piece;
    size_t size = in->has_begun ? 0 : in->first_size;
    in->has_begun = true;
    return note_quotes(in, *bytes, size);
}

static size_t read_piece(void *context, const char **bytes) {
    reader *in = context;
    in->failed |= *in->data->stop != 0;
    if (in->failed)
        return 0;
    size_t size = in->has_begun ? tw_next_piece(in->stream, bytes) : read_first_piece(in, bytes);
    in->failed = in->stream->fault;
    return note_quotes(in, *bytes, size);
}

/* Counts the cell and its lines, and returns it without the space around it. */
static const char *take_cell(reader *in, char *cell, size_t *size) {
    const char *text = cell;
    for (const char *at = cell; in->has_quotes && (at = strchr(at, '\n')); at++)
        in->line++;
    *size = tw_trim(&text, *size);
    cell[(size_t)(text - cell) + *size] = '\0';
    in->cell_count++;
    in->filled_count += *size > 0;
    in->last_filled = *size ? in->cell_count : in->last_filled;
    return text;
}

static void start_row(reader *in, int ending) {
    in->line += ending != '\n' || !in->after_return || in->cell_count;
    in->after_return = ending == '\r';
    in->row_line = in->line;
    in->cell_count = in->filled_count = in->last_filled = 0;
    in->names_target = false;
}

static void survey_cell(void *cell, size_t size, void *context) {
    reader *in = context;
    in->names_target |= !strcmp(take_cell(in, cell, &size), in->data->options.target);
}

static void survey_row(int ending, void *context) {
    reader *in = context;
    if (in->filled_count > 1 && in->names_target && !in->header_line)
        in->header_line = in->row_line;
    if (in->filled_count > 1 && !in->first_line) {
        in->first_line = in->row_line;
        in->first_width = in->filled_count;
    }
    start_row(in, ending);
}

/* Without the target, the likeliest header still gives names to suggest. */
static bool is_better_survey(const reader *a, const reader *b) {
    if (a->header_line || b->header_line)
        return a->header_line && (!b->header_line || a->header_line < b->header_line);
    return a->first_width > b->first_width;
}

static char find_header(reader *in) {
    char delimiters[] = ",;\t|";
    const char *start = in->first_piece + (*in->first_piece == '"');
    if (in->first_size > sizeof "sep=" && strncasecmp(start, "sep=", strlen("sep=")) == 0)
        snprintf(delimiters, sizeof delimiters, "%c", start[strlen("sep=")]);
    reader best = *in;
    char found = *delimiters;
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        reader survey = *in;
        in->module->split(*delimiter, false,
                          &(tw_csv_listener){&survey, survey_cell, survey_row, read_first_piece});
        if (is_better_survey(&survey, &best)) {
            best = survey;
            found = *delimiter;
        }
    }
    in->header_line = best.header_line ? best.header_line : best.first_line;
    if (best.first_line < in->header_line)
        tw_find(in->data->findings, false, (tw_place){in->data->place.document, 0, 1, 1},
                "the rows above the header on line %u are left out", in->header_line);
    return found;
}

static void refuse(reader *in, const char *suggestion, const char *format, ...) TW_PRINTF(3, 4);
static void refuse(reader *in, const char *suggestion, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tw_vfind(in->data->findings, true, in->data->place, format, arguments);
    va_end(arguments);
    if (suggestion)
        tw_suggest(in->data->findings, "%s", suggestion);
    in->failed = true;
}

static void move_to(reader *in, uint32_t cell) {
    in->data->place.line = in->row_line;
    in->data->place.offset = in->row_line; /* which orders the findings */
    in->data->place.column = cell;
}

static void add_column(reader *in, const char *name) {
    tw_arena *arena = in->data->findings->arena;
    if (!tw_is_xml_text(name))
        refuse(in, "save the file as CSV UTF-8", "the header is not UTF-8");
    else if (*name && tw_map_get(&in->names, 0, name))
        refuse(in, "rename one of them", "two columns are named '%s'", name);
    *tw_map_place(&in->names, arena, 0, tw_arena_string(arena, name)) = in;
    (void)TW_PUSH(arena, in->columns, *name ? tw_column_named(in->data, name) : NULL);
}

static void read_cell(void *cell, size_t size, void *context) {
    reader *in = context;
    const char *text = take_cell(in, cell, &size);
    if (in->failed || in->row_line < in->header_line)
        return;
    move_to(in, in->cell_count);
    if (in->cell_count > 2 * TW_MOST_COLUMNS)
        refuse(in, NULL, "the row passes the limit of %d columns", TW_MOST_COLUMNS);
    else if (in->row_line == in->header_line)
        add_column(in, text);
    else if (in->cell_count <= in->width && in->columns.items[in->cell_count - 1])
        in->failed =
            !tw_set_spelled_cell(in->data, in->columns.items[in->cell_count - 1], text, size);
}

static void end_header(reader *in) {
    const char *target = in->data->options.target;
    in->width = in->last_filled;
    if (!tw_map_get(&in->names, 0, target))
        in->failed = !tw_refuse_column(in->data, target);
}

static void end_row(reader *in) {
    bool is_short = in->cell_count < in->width;
    if (!is_short && in->last_filled <= in->width) {
        in->failed = !tw_add_row(in->data);
        return;
    }
    uint32_t count = is_short ? in->cell_count : in->last_filled;
    move_to(in, (is_short ? count : in->width) + 1);
    refuse(in, is_short ? NULL : "put a text or a number that holds the delimiter in quotes",
           "the row has %u cell%s, and the header has %u", count, count == 1 ? "" : "s", in->width);
}

static void read_row_end(int ending, void *context) {
    reader *in = context;
    if (!in->failed && in->row_line == in->header_line && in->filled_count)
        end_header(in);
    else if (!in->failed && in->row_line > in->header_line && in->filled_count)
        end_row(in);
    start_row(in, ending);
}

static void read_rows(reader *in) {
    in->first_size = tw_next_piece(in->stream, &in->first_piece);
    if (in->stream->fault)
        return;
    char delimiter = find_header(in);
    in->data->has_semicolons |= delimiter == ';';
    tw_csv_listener listener = {in, read_cell, read_row_end, read_piece};
    if (!in->header_line) {
        refuse(in, "a table starts with a row of names, between commas, semicolons or tabs",
               "there is no header with two columns or more");
    } else if (!in->module->split(delimiter, true, &listener) && !in->failed) {
        move_to(in, in->cell_count + 1);
        refuse(in, "a cell with a quote goes in quotes, with that quote doubled",
               "the cell has a stray or unclosed quote, or passes the limit of 1 MiB");
    }
}

bool tw_read_csv(tw_data *data, const char *path) {
    static const tw_module module = {"the CSV module", "libtickwood_csv.so", "tw_csv",
                                     "install libcsv (the package libcsv-dev)"};
    char error[400];
    tw_begin_data_file(data, path);
    reader in = {.data = data,
                 .module = tw_load_module(&module, error, sizeof error),
                 .stream = TW_NEW(data->findings->arena, tw_text_stream),
                 .line = 1,
                 .row_line = 1};
    if (!in.module) {
        refuse(&in, NULL, "%s", error);
    } else if (!(in.stream->file = fopen(path, "re"))) {
        in.stream->fault = strerror(errno);
    } else {
        read_rows(&in);
        tw_close_text_stream(in.stream);
    }
    data->place = (tw_place){.document = data->place.document};
    if (in.stream->fault)
        refuse(&in, NULL, "cannot read the file: %s", in.stream->fault);
    return !in.failed;
}
