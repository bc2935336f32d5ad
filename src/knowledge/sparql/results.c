#include "knowledge/sparql/results.h"

#include <jansson.h>

static const char *text_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* Virtuoso answers with a row for true, and none for false. */
static bool read_truth(tw_reply *reply, const json_t *root, const json_t *names,
                       const json_t *rows) {
    static const char column[] = "__ASK_RETVAL";
    const json_t *truth = json_object_get(root, "boolean");
    const char *name = json_string_value(json_array_get(names, 0));
    const char *value = text_at(json_object_get(json_array_get(rows, 0), column), "value");
    reply->row_count = truth ? json_is_true(truth) : value && !strcmp(value, "1");
    if (truth)
        return json_is_boolean(truth);
    return name && !strcmp(name, column) && json_is_array(rows) &&
           json_array_size(rows) == reply->row_count;
}

static bool read_row(tw_reply *reply, const json_t *row) {
    reply->row_count++;
    for (size_t i = 0; i < reply->column_count; i++) {
        const json_t *cell = json_object_get(row, *tw_cell_at(reply, 0, i));
        const char *type = text_at(cell, "type");
        const char *value = text_at(cell, "value");
        if (cell && !(type && value && tw_fill_cell(reply, i, value, !strcmp(type, "bnode"))))
            return false;
    }
    return json_is_object(row);
}

static bool read_table(tw_errand *errand, const json_t *names, const json_t *rows) {
    bool is_sound = json_is_array(names) && json_is_array(rows) &&
                    tw_begin_table(errand, json_array_size(names));
    for (size_t i = 0; is_sound && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        is_sound = name && tw_fill_cell(&errand->reply, i, name, false);
    }
    for (size_t i = 0; is_sound && i < json_array_size(rows) && i < errand->max_rows; i++)
        is_sound = read_row(&errand->reply, json_array_get(rows, i));
    return is_sound;
}

void read_results(tw_errand *errand, const char *json, size_t size) {
    json_t *root = json_loadb(json, size, JSON_REJECT_DUPLICATES, NULL);
    const json_t *names = json_object_get(json_object_get(root, "head"), "vars");
    const json_t *rows = json_object_get(json_object_get(root, "results"), "bindings");
    if (!(errand->is_ask ? read_truth(&errand->reply, root, names, rows)
                         : read_table(errand, names, rows)))
        tw_report_trouble(&errand->reply, TW_KB_BAD_REPLY, "the reply is not %s",
                          root ? "a result of this query" : "JSON");
    json_decref(root);
}
