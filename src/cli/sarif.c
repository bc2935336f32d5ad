#include "cli/sarif.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/text.h"
#include "compile/document.h"
#include "compile/rules.h"

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

static void append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item))
        need_memory(NULL);
}

/* JSON must be UTF-8, and in SARIF's text `{0}` is an argument and `[a](1)` a link. */
static json_t *message_of(const char *text) {
    char *escaped = NULL;
    size_t size = 0;
    FILE *out = need_memory(open_memstream(&escaped, &size));
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        if (take_character(&text, end) == REPLACEMENT_CHARACTER) {
            fputs("\uFFFD", out);
            continue;
        }
        if (*start == '{' || *start == '}')
            fputc(*start, out);
        else if (*start == '[' || *start == ']')
            fputc('\\', out);
        fwrite(start, 1, (size_t)(text - start), out);
    }
    need_memory(fclose(out) ? NULL : escaped);
    json_t *message = json_pack("{ss}", "text", escaped);
    free(escaped);
    return message;
}

/* Relative to the working directory, unless the file is outside it. The caller frees it. */
static char *uri_of(const sarif_log *log, const char *file) {
    char *real = realpath(file, NULL);
    const char *path = real ? real : file;
    size_t folder_size = strcmp(log->folder, "/") ? strlen(log->folder) : 0;
    if (!strncmp(path, log->folder, folder_size) && path[folder_size] == '/')
        path += folder_size + 1;
    char *uri = NULL;
    size_t size = 0;
    FILE *out = need_memory(open_memstream(&uri, &size));
    fputs(*path == '/' ? "file://" : "", out);
    for (; *path; path++)
        fprintf(out, strchr(UNRESERVED "/", *path) ? "%c" : "%%%02X", (unsigned char)*path);
    free(real);
    return need_memory(fclose(out) ? NULL : uri);
}

/* The characters of the tag, the name or the value that the finding points at. */
static json_int_t width_of(const tw_diagnostic *diagnostic) {
    const char *at = diagnostic->excerpt ? diagnostic->excerpt + diagnostic->caret : "";
    json_int_t width = 1;
    for (at += *at != '\0'; *at && !strchr(" \t\"'=<>/;()", *at); at++)
        width += !tw_continues_character(*at);
    return width;
}

/* Code scanning needs a region, so a finding about a whole file is put at its start. */
static json_t *location_of(const sarif_log *log, const tw_diagnostic *diagnostic) {
    char *uri = uri_of(log, diagnostic->file);
    json_int_t line = diagnostic->line ? diagnostic->line : 1;
    json_int_t column = diagnostic->column ? diagnostic->column : 1;
    json_t *location =
        json_pack("{s{s{ss} s{sI sI sI sI}}}", "physicalLocation", "artifactLocation", "uri", uri,
                  "region", "startLine", line, "startColumn", column, "endLine", line, "endColumn",
                  column + width_of(diagnostic));
    free(uri);
    return location;
}

bool sarif_open(sarif_log *log) {
    char *folder = getcwd(NULL, 0);
    if (!folder)
        return print_error(NULL, "cannot find the working directory: %s", strerror(errno));
    *log = (sarif_log){need_memory(json_array()), need_memory(json_array()),
                       need_memory(json_object()), folder};
    return true;
}

static bool is_new(sarif_log *log, const json_t *result) {
    char *key = need_memory(json_dumps(result, JSON_COMPACT));
    bool was_seen = json_object_get(log->seen, key);
    if (json_object_set_new(log->seen, key, json_true()))
        need_memory(NULL);
    free(key);
    return !was_seen;
}

void sarif_add(sarif_log *log, const tw_diagnostic *diagnostic) {
    const char *level = diagnostic->is_error ? "error" : "warning";
    char *text = diagnostic->suggestion
                     ? format_text("%s; %s", diagnostic->message, diagnostic->suggestion)
                     : format_text("%s", diagnostic->message);
    json_t *message = message_of(text);
    free(text);
    if (!diagnostic->rule) {
        append(log->notifications, json_pack("{ss so}", "level", level, "message", message));
        return;
    }
    json_t *result =
        need_memory(json_pack("{ss si ss so s[o]}", "ruleId", diagnostic->rule, "ruleIndex",
                              (int)tw_rule_named(diagnostic->rule), "level", level, "message",
                              message, "locations", location_of(log, diagnostic)));
    if (is_new(log, result))
        append(log->results, result);
    else
        json_decref(result);
}

static json_t *describe(tw_check_rule rule) {
    const tw_rule_text *text = &tw_rules[rule];
    bool is_error = rule == TW_RULE_INVALID || rule == TW_RULE_UNKNOWN_TREE;
    return json_pack("{ss s{ss} s{ss+} s{ss++} s{ss}}", "id", text->name, "shortDescription",
                     "text", text->summary, "fullDescription", "text", text->summary, ".", "help",
                     "text", "To mend it, ", text->mend, ".", "defaultConfiguration", "level",
                     is_error ? "error" : "warning");
}

void sarif_close(sarif_log *log, FILE *out) {
    json_t *rules = need_memory(json_array());
    for (tw_check_rule rule = 0; rule < TW_RULE_COUNT; rule++)
        append(rules, describe(rule));
    json_t *run =
        json_pack("{s{s{ss ss so}} ss s[{sb so}] so}", "tool", "driver", "name", "Tickwood",
                  "version", TW_VERSION, "rules", rules, "columnKind", "unicodeCodePoints",
                  "invocations", "executionSuccessful", true, "toolExecutionNotifications",
                  log->notifications, "results", log->results);
    json_t *whole =
        need_memory(json_pack("{ss ss s[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run));
    json_dumpf(whole, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(whole);
    json_decref(log->seen);
    free(log->folder);
}
