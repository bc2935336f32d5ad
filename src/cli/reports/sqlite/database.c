/* The tables in SQLite. Only their own names are ever part of a statement; cells are bound. */
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/reports/tables.h"

/* The file is a draft, which its owner syncs or removes, so it needs no journal. */
static const char opening[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                              "PRAGMA user_version = 1; BEGIN";

/* Indexes are quicker to make at once than to keep up. */
static const char closing[] =
    "CREATE UNIQUE INDEX nodes_by_number ON nodes (run, node);"
    "CREATE INDEX ticks_by_number ON ticks (run, tick);"
    "CREATE INDEX changes_by_tick ON changes (run, tick);"
    "CREATE INDEX changes_by_node ON changes (run, node);"
    "CREATE INDEX writes_by_entry ON writes (entry, run, tick);"
    "CREATE VIEW outcomes AS SELECT run, node, name, sum(status = 'SUCCESS') AS successes,"
    " sum(status = 'FAILURE') AS failures, sum(status = 'HALTED') AS halts,"
    " sum(status = 'SKIPPED') AS skips, sum(status = 'ERROR') AS errors"
    " FROM changes GROUP BY run, node;"
    "CREATE VIEW last_values AS SELECT run, entry, scope, value, tick, node, name, writer,"
    " max(step) AS step FROM writes GROUP BY run, entry, scope;"
    "COMMIT";

typedef struct database {
    sqlite3 *connection;
    sqlite3_stmt *inserts[TABLE_COUNT];
    int failure; /* the first; SQLITE_OK while there is none */
} database;

static bool check(database *base, int result) {
    if (!base->failure && result != SQLITE_DONE)
        base->failure = result;
    return !base->failure;
}

static void execute(database *base, const char *sql) {
    if (!base->failure)
        check(base, sqlite3_exec(base->connection, sql, NULL, NULL, NULL));
}

static void create_table(database *base, const export_table *table, sqlite3_stmt **insert) {
    sqlite3_str *creation = sqlite3_str_new(base->connection);
    sqlite3_str *insertion = sqlite3_str_new(base->connection);
    sqlite3_str_appendf(creation, "CREATE TABLE %s (", table->name);
    sqlite3_str_appendf(insertion, "INSERT INTO %s VALUES (", table->name);
    for (const table_column *column = table->columns; column->name; column++) {
        const char *after = column[1].name ? ", " : ")";
        sqlite3_str_appendf(creation, "%s %s%s", column->name, column->sql_type, after);
        sqlite3_str_appendf(insertion, "?%s", after);
    }
    if (check(base, sqlite3_str_errcode(creation)) && check(base, sqlite3_str_errcode(insertion)))
        execute(base, sqlite3_str_value(creation));
    if (!base->failure)
        check(base,
              sqlite3_prepare_v2(base->connection, sqlite3_str_value(insertion), -1, insert, NULL));
    sqlite3_free(sqlite3_str_finish(creation));
    sqlite3_free(sqlite3_str_finish(insertion));
}

/* SQLite may take a relative name that starts with "file:" for a URI. */
static int open_file(const char *path, int mode, sqlite3 **connection) {
    char *whole_path = realpath(path, NULL);
    int result = whole_path
                     ? sqlite3_open_v2(whole_path, connection, mode | SQLITE_OPEN_NOMUTEX, NULL)
                     : SQLITE_CANTOPEN;
    free(whole_path);
    return result;
}

static void *open_database(const char *path, const export_table *tables) {
    database *base = calloc(1, sizeof *base);
    if (!base)
        return NULL;
    check(base, open_file(path, SQLITE_OPEN_READWRITE, &base->connection));
    execute(base, opening);
    for (size_t i = 0; i < TABLE_COUNT && !base->failure; i++)
        create_table(base, &tables[i], &base->inserts[i]);
    return base;
}

static int bind_cell(sqlite3_stmt *insert, int at, tw_value cell) {
    switch (cell.type) {
    case TW_NONE:
        return sqlite3_bind_null(insert, at);
    case TW_TEXT:
        return sqlite3_bind_text64(insert, at, cell.size ? cell.as.text : "", cell.size,
                                   SQLITE_STATIC, SQLITE_UTF8);
    case TW_REAL: /* SQLite would store a NaN as NULL */
        return isnan(cell.as.real) ? sqlite3_bind_text(insert, at, "nan", -1, SQLITE_STATIC)
                                   : sqlite3_bind_double(insert, at, cell.as.real);
    default:
        return sqlite3_bind_int64(insert, at, cell.as.integer);
    }
}

static bool write_row(void *context, table_id table, const tw_value *cells) {
    database *base = context;
    sqlite3_stmt *insert = base->inserts[table];
    for (int i = 0, count = sqlite3_bind_parameter_count(insert); i < count; i++)
        check(base, bind_cell(insert, i + 1, cells[i]));
    return !base->failure && check(base, sqlite3_step(insert)) &&
           check(base, sqlite3_reset(insert));
}

static const char *close_database(void *context, bool keep) {
    database *base = context;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        sqlite3_finalize(base->inserts[i]);
    if (keep)
        execute(base, closing);
    check(base, sqlite3_close(base->connection));
    int failure = base->failure;
    free(base);
    return failure ? sqlite3_errstr(failure) : NULL;
}

static tw_value cell_at(sqlite3_stmt *statement, int at) {
    int type = sqlite3_column_type(statement, at);
    if (type == SQLITE_INTEGER)
        return tw_int(sqlite3_column_int64(statement, at));
    const char *bytes = sqlite3_column_blob(statement, at);
    return bytes ? tw_text_of_size(bytes, (size_t)sqlite3_column_bytes(statement, at)) : tw_none();
}

static bool query(const char *path, const char *sql, row_reader *reader, void *context, char *error,
                  size_t error_size) {
    sqlite3 *connection = NULL;
    sqlite3_stmt *statement = NULL;
    int result = open_file(path, SQLITE_OPEN_READONLY, &connection);
    if (result == SQLITE_OK)
        result = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL);
    for (bool goes_on = statement; goes_on && (result = sqlite3_step(statement)) == SQLITE_ROW;) {
        tw_value cells[MOST_COLUMNS];
        for (int i = 0; i < sqlite3_column_count(statement); i++)
            cells[i] = cell_at(statement, i);
        goes_on = reader(context, cells);
    }
    snprintf(error, error_size, "%s",
             connection ? sqlite3_errmsg(connection) : sqlite3_errstr(result));
    sqlite3_finalize(statement);
    sqlite3_close(connection);
    return result == SQLITE_ROW || result == SQLITE_DONE;
}

TW_API const sqlite_module tw_sqlite;
const sqlite_module tw_sqlite = {open_database, write_row, close_database, query};
