#include "export.h"

#include <err.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "leaves.h"

enum { NODE_TICKS_PER_SCENARIO = 4000000 };

static json_t *mocks_of(const tw_program *program) {
    json_t *mocks = json_object();
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        const tw_node_info *info = tw_node_at(program, node);
        const answers *own = answers_of(info->type);
        if (!own)
            continue;
        json_t *results = json_array();
        for (size_t i = 0; i < own->count; i++)
            json_array_append_new(results, json_string(tw_status_name(own->results[i])));
        json_object_set_new(mocks, info->type_name, results);
    }
    return mocks;
}

static json_t *blackboard_of(const workload *work) {
    json_t *blackboard = json_object();
    for (size_t i = 0; i < entry_count_of(work); i++) {
        const char *text = work->entries[i].text;
        json_object_set_new(blackboard, work->entries[i].name,
                            text ? json_string(text) : json_real(work->entries[i].number));
    }
    return blackboard;
}

static void write_file(const char *folder, const char *name, const char *suffix, const char *text) {
    char *path = NULL;
    if (asprintf(&path, "%s/%s.%s", folder, name, suffix) < 0)
        errx(1, "out of memory");
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) == EOF || fclose(file) != 0)
        err(2, "%s", path);
    free(path);
}

void export_workload(const subject *tree, const char *folder, long ticks) {
    const workload *work = tree->work;
    if (!ticks) {
        long cycles = NODE_TICKS_PER_SCENARIO / CYCLE_TICKS / tw_node_count(tree->program);
        ticks = cycles * CYCLE_TICKS;
    }
    json_t *scenario =
        json_pack("{sIsisoso}", "ticks", (json_int_t)ticks, "period_ms", work->period_ms,
                  "blackboard", blackboard_of(work), "mocks", mocks_of(tree->program));
    char *text = json_dumps(scenario, JSON_INDENT(2));
    if (!text)
        errx(1, "out of memory");
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        err(2, "%s", folder);
    write_file(folder, work->name, "xml", tree->xml);
    write_file(folder, work->name, "json", text);
    free(text);
    json_decref(scenario);
}
