#include "console/frame.h"

#include <math.h>
#include <stdlib.h>

#include <tickwood/machine.h>

#include "console/scene.h"
#include "console/values.h"

/* It tells one write of an entry from any other. */
typedef struct told_value {
    bool is_known;
    uint32_t writes;
    tw_last_write last;
} told_value;

static json_t *read_note(const tw_replay *replay, tw_scene_part part) {
    size_t size = 0;
    uint64_t version = 0;
    const char *text = tw_replay_note(replay, tw_scene_channel(part), &size, &version);
    return text ? json_loadb(text, size, 0, NULL) : NULL;
}

json_t *tw_site_message(const tw_replay *replay, tw_told *told) {
    size_t size = 0;
    uint64_t version = 0;
    if (!tw_replay_note(replay, tw_scene_channel(TW_SCENE_SITE), &size, &version) ||
        (told->has_site && version == told->site_version))
        return NULL;
    told->has_site = true;
    told->site_version = version;
    json_t *site = read_note(replay, TW_SCENE_SITE);
    json_object_set_new(site, "type", json_string("site"));
    return site;
}

static json_t *describe_scene(const tw_replay *replay) {
    json_t *scene = read_note(replay, TW_SCENE_ROBOT);
    json_object_update_new(scene, read_note(replay, TW_SCENE_PATH));
    json_object_update_new(scene, read_note(replay, TW_SCENE_TRAIL));
    return scene;
}

static bool is_same_write(const told_value *a, const told_value *b) {
    return a->is_known == b->is_known && a->writes == b->writes && a->last.tick == b->last.tick &&
           a->last.time == b->last.time && a->last.node == b->last.node;
}

static json_t *describe_changes(const tw_lens *lens, tw_told *told) {
    const tw_gauges *gauges = &lens->gauges;
    uint32_t count = gauges->list.count;
    if (!told->values)
        told->values = calloc((size_t)count + 1, sizeof *told->values);
    json_t *changes = told->values ? json_array() : NULL;
    for (uint32_t i = 0; changes && i < count; i++) {
        tw_entry entry = gauges->list.items[i].entry;
        told_value now = {true, tw_entry_stamp(gauges->instance, entry).writes,
                          tw_replay_last_write(lens->replay, entry)};
        if (is_same_write(&now, &told->values[i]))
            continue;
        told->values[i] = now;
        tw_value value = tw_read_gauge(gauges, i);
        double number = tw_number_in(value);
        json_array_append_new(changes, json_pack("{sI so so* so sI}", "entry", (json_int_t)i,
                                                 "text", tw_shown_value(value), "number",
                                                 isfinite(number) ? json_real(number) : NULL,
                                                 "writer", tw_node_or_null(now.last.node), "tick",
                                                 (json_int_t)now.last.tick));
    }
    return changes;
}

static void list_if(json_t *lists, const char *name, bool belongs, tw_node_id node) {
    if (belongs)
        json_array_append_new(json_object_get(lists, name), json_integer(node));
}

/* NULL where the tree has no machine and no gate. */
static json_t *describe_parts(const tw_instance *instance) {
    tw_part part = {0};
    if (!tw_next_part(instance, &part))
        return NULL;
    json_t *parts =
        json_pack("{ss s[] s[] s[] s[]}", "level", tw_autonomy_name(tw_autonomy_of(instance)),
                  "active", "waiting", "locked", "refused");
    do {
        list_if(parts, "active", part.is_active && part.kind <= TW_PART_STATE, part.node);
        list_if(parts, "waiting", part.is_waiting, part.node);
        list_if(parts, "locked", part.is_locked, part.node);
        list_if(parts, "refused", part.is_refused, part.node);
    } while (tw_next_part(instance, &part));
    return parts;
}

json_t *tw_frame_message(const tw_lens *lens, tw_told *told, bool is_following) {
    const tw_recorded_run *run = tw_replay_run(lens->replay);
    char *statuses = malloc(lens->node_count);
    if (!statuses)
        return NULL;
    tw_lens_spell(lens, statuses);
    json_t *frame = json_pack(
        "{ss sI sI sf sb ss% so so* so*}", "type", "frame", "run", (json_int_t)run->number, "tick",
        (json_int_t)lens->tick, "time", (double)(lens->time - run->start.tree) / TW_SECOND,
        "following", is_following, "statuses", statuses, (size_t)lens->node_count, "values",
        describe_changes(lens, told), "scene", describe_scene(lens->replay), "parts",
        describe_parts(tw_replay_instance(lens->replay)));
    free(statuses);
    return frame;
}
