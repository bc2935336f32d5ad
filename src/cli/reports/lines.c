/* The tables as JSON lines and as CSV. */
#include <string.h>

#include "cli/reports/export.h"
#include "cli/reports/spelling.h"

static bool write_json_row(void *context, table_id table, const tw_value *cells) {
    FILE *out = context;
    fputs_unlocked("{\"table\":", out);
    put_json(out, tw_text(export_tables[table].name));
    for (const table_column *column = export_tables[table].columns; column->name; column++) {
        fputs_unlocked(",\"", out);
        fputs_unlocked(column->name, out);
        fputs_unlocked("\":", out);
        put_json(out, *cells++);
    }
    fputs_unlocked("}\n", out);
    return !ferror_unlocked(out);
}

int export_json_lines(const recording_part *part, table_id only, FILE *out) {
    return export_rows(part, only, write_json_row, out);
}

/* A file of all the tables has each of their columns once, after one that names the row's table. */
typedef struct csv_sheet {
    FILE *out;
    bool names_tables;
    const char *headings[TABLE_COUNT * MOST_COLUMNS];
    size_t width;
    /* By table and heading: the table's column, from 1; or 0. */
    uint8_t columns[TABLE_COUNT][TABLE_COUNT * MOST_COLUMNS];
} csv_sheet;

static void add_headings(csv_sheet *sheet, table_id table) {
    const table_column *columns = export_tables[table].columns;
    for (uint8_t i = 0; columns[i].name; i++) {
        size_t at = 0;
        while (at < sheet->width && strcmp(sheet->headings[at], columns[i].name) != 0)
            at++;
        if (at == sheet->width)
            sheet->headings[sheet->width++] = columns[i].name;
        sheet->columns[table][at] = i + 1;
    }
}

static bool write_csv_row(void *context, table_id table, const tw_value *cells) {
    const csv_sheet *sheet = context;
    if (sheet->names_tables)
        fputs_unlocked(export_tables[table].name, sheet->out);
    for (size_t at = 0; at < sheet->width; at++) {
        if (at || sheet->names_tables)
            putc_unlocked(',', sheet->out);
        if (sheet->columns[table][at])
            put_csv(sheet->out, cells[sheet->columns[table][at] - 1]);
    }
    fputs_unlocked("\r\n", sheet->out);
    return !ferror_unlocked(sheet->out);
}

int export_csv(const recording_part *part, table_id only, FILE *out) {
    csv_sheet sheet = {.out = out, .names_tables = only == TABLE_COUNT};
    for (table_id table = 0; table < TABLE_COUNT; table++)
        if (sheet.names_tables || table == only)
            add_headings(&sheet, table);
    fputs(sheet.names_tables ? "table," : "", out);
    for (size_t at = 0; at < sheet.width; at++)
        fprintf(out, "%s%s", sheet.headings[at], at + 1 < sheet.width ? "," : "\r\n");
    return export_rows(part, only, write_csv_row, &sheet);
}
