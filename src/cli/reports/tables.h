/* The tables of an export, which every format but the trace has alike. */
#ifndef TW_CLI_REPORTS_TABLES_H
#define TW_CLI_REPORTS_TABLES_H

#include <tickwood/value.h>

typedef enum table_id {
    TABLE_RUNS,
    TABLE_NODES,
    TABLE_TICKS,
    TABLE_CHANGES,
    TABLE_WRITES,
    TABLE_GAPS,
    TABLE_OPERATOR,
    TABLE_COUNT
} table_id;

enum { MOST_COLUMNS = 11 };

typedef struct table_column {
    const char *name;
    const char *sql_type;
} table_column;

typedef struct export_table {
    const char *name;
    table_column columns[MOST_COLUMNS + 1]; /* up to one without a name */
} export_table;

extern const export_table export_tables[TABLE_COUNT];

/* Takes a cell for each column: a boolean, a number, a text or none. False if it was not written.
 */
typedef bool row_writer(void *context, table_id table, const tw_value *cells);

/* Takes a query's columns: integers, none, or else bytes as a text with no NUL. False ends it. */
typedef bool row_reader(void *context, const tw_value *cells);

/* The module that writes them to SQLite, and reads other programs' databases. */
typedef struct sqlite_module {
    /* Of an empty file. It is NULL only without memory; other failures show when it is closed. */
    void *(*open)(const char *path, const export_table *tables);
    row_writer *write_row;
    /* Commits, if it is to be kept. Returns NULL, or the first failure. */
    const char *(*close)(void *database, bool keep);
    /* Of at most MOST_COLUMNS, on the file opened only to read. False where SQLite failed. */
    bool (*query)(const char *path, const char *sql, row_reader *reader, void *context, char *error,
                  size_t error_size);
} sqlite_module;

/* NULL after a message. */
const sqlite_module *load_sqlite(void);

#endif
