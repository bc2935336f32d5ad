/* `tickwood export`: a recording, in formats that other tools read. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/reports/destination.h"
#include "cli/reports/export.h"
#include "host/module.h"

enum { SQLITE, JSON_LINES, CSV, CHROME };
static const report_format formats[] = {[SQLITE] = {"sqlite", {".sqlite", ".db", ".sqlite3"}},
                                        [JSON_LINES] = {"jsonl", {".jsonl", ".ndjson"}},
                                        [CSV] = {"csv", {".csv"}},
                                        [CHROME] = {"chrome", {".json"}}};

const sqlite_module *load_sqlite(void) {
    static const tw_module sqlite = {"the SQLite module", "libtickwood_sqlite.so", "tw_sqlite",
                                     "install SQLite (the package libsqlite3-dev)"};
    char error[400];
    const sqlite_module *module = tw_load_module(&sqlite, error, sizeof error);
    if (!module)
        print_error(NULL, "%s", error);
    return module;
}

/* SQLite would apply the old database's journal to the new one. */
static bool has_no_journal(const char *path) {
    static const char *const suffixes[] = {"-wal", "-journal"};
    bool has_none = true;
    for (size_t i = 0; has_none && i < TW_COUNT(suffixes); i++) {
        char *journal = format_text("%s%s", path, suffixes[i]);
        has_none = access(journal, F_OK) != 0 ||
                   print_error("close the program that has it open, or remove that file",
                               "a database of this name is in use: '%s' exists", journal);
        free(journal);
    }
    return has_none;
}

static int export_sqlite(const recording_part *part, table_id only,
                         const report_destination *destination) {
    const sqlite_module *module = load_sqlite();
    if (!module)
        return STATUS_RUN_TIME_ERROR;
    if (!has_no_journal(destination->path))
        return STATUS_BAD_INPUT;
    void *database = need_memory(module->open(destination->draft_path, export_tables));
    int status = export_rows(part, only, module->write_row, database);
    const char *failure = module->close(database, status == STATUS_SUCCESS);
    if (!failure)
        return status;
    print_error(NULL, "cannot write '%s': %s", destination->path, failure);
    return STATUS_RUN_TIME_ERROR;
}

static int export_as(int format, const recording_part *part, table_id only,
                     const report_destination *destination) {
    switch (format) {
    case SQLITE:
        return export_sqlite(part, only, destination);
    case JSON_LINES:
        return export_json_lines(part, only, destination->stream);
    case CSV:
        return export_csv(part, only, destination->stream);
    default:
        return export_chrome_trace(part, destination->stream);
    }
}

static bool choose_table(const command_line *line, int format, table_id *only) {
    const char *name = option_value(line, OPTION_TABLE);
    for (*only = 0; *only < TABLE_COUNT; ++*only)
        if (name && !strcmp(name, export_tables[*only].name))
            return format != CHROME || print_error(NULL, "a Chrome trace has no tables");
    return !name || print_error("--table takes runs, nodes, ticks, changes, writes, gaps, operator",
                                "there is no table '%s'", name);
}

static int export(const command_line *line) {
    const char *path = option_value(line, OPTION_OUTPUT);
    if (!path) {
        print_error("as in: -o run.sqlite, run.jsonl, run.csv, or run.json for Perfetto",
                    "'export' needs an output file");
        return STATUS_BAD_INPUT;
    }
    int format = choose_format(line, formats, TW_COUNT(formats));
    table_id only = TABLE_COUNT;
    recording_part part;
    if (format < 0 || !choose_table(line, format, &only) || !open_recording_part(&part, line))
        return STATUS_BAD_INPUT;
    report_destination destination;
    int status = destination_open(&destination, path, line);
    if (status == STATUS_SUCCESS)
        status = export_as(format, &part, only, &destination);
    recorded_close(&part.chosen);
    return destination_close(&destination, status);
}

const cli_command export_command = {
    .name = "export",
    .summary = "write a recording as SQLite, JSON lines, CSV or a trace for Perfetto",
    .details =
        "Writes the runs, nodes, ticks, changes, writes and gaps of the recording FILE. The\n"
        "output's suffix gives the format: .sqlite, .jsonl, .csv, or .json for chrome.",
    .operand = "FILE",
    .takes = {[OPTION_OUTPUT] = true,
              [OPTION_FORMAT] = true,
              [OPTION_OVERWRITE] = true,
              [OPTION_TABLE] = true,
              [OPTION_RUN] = true,
              [OPTION_FROM] = true,
              [OPTION_TO] = true},
    .execute = export,
};
