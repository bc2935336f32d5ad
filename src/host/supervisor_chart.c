#include "host/supervisor_chart.h"

#include <stdio.h>
#include <string.h>

#include <tickwood/program.h>

#include "compile/outline.h"
#include "nodes/machine.h"

/* What the nodes below one have above them. */
typedef struct heritage {
    const char *path;
    uint32_t owner;
} heritage;

const char *tw_verb_name(tw_verb verb) {
    static const char *const names[] = {"approve", "refuse", "lock",   "unlock", "force",
                                        "preempt", "pause",  "resume", "level",  "goal"};
    return (size_t)verb < TW_COUNT(names) ? names[verb] : "?";
}

bool tw_verb_named(const char *word, tw_verb *verb) {
    for (tw_verb known = TW_VERB_APPROVE; known < TW_VERB_COUNT; known++) {
        if (!strcmp(word, tw_verb_name(known))) {
            *verb = known;
            return true;
        }
    }
    return false;
}

bool tw_autonomy_named(const char *word, tw_autonomy *level) {
    for (tw_autonomy known = TW_AUTONOMY_OFF; known <= TW_AUTONOMY_FULL; known++) {
        if (!strcmp(word, tw_autonomy_name(known))) {
            *level = known;
            return true;
        }
    }
    return false;
}

bool tw_takes_verb(tw_part_kind kind, tw_verb verb) {
    if (verb == TW_VERB_PREEMPT)
        return kind == TW_PART_MACHINE || kind == TW_PART_CONCURRENCE;
    return verb == TW_VERB_FORCE ? kind == TW_PART_TRANSITION
                                 : verb <= TW_VERB_UNLOCK && tw_is_way(kind);
}

tw_order tw_order_of(tw_verb verb) {
    static const tw_order orders[] = {
        [TW_VERB_APPROVE] = TW_APPROVE, [TW_VERB_REFUSE] = TW_REFUSE,
        [TW_VERB_LOCK] = TW_LOCK,       [TW_VERB_UNLOCK] = TW_UNLOCK,
        [TW_VERB_FORCE] = TW_FORCE,     [TW_VERB_PREEMPT] = TW_PREEMPT};
    return orders[verb];
}

/* Whether the first `size` bytes of `name` are whole steps at the end of the first `whole` of
 * `path`.
 */
static bool ends_path(const char *name, size_t size, const char *path, size_t whole) {
    return size <= whole && !memcmp(path + whole - size, name, size) &&
           (size == whole || path[whole - size - 1] == '/');
}

/* As "Check->Fly", for a transition whose path is "Check/take_off". */
static bool names_ends(const tw_way *way, const char *name) {
    const char *arrow = way->to && *way->to ? strstr(name, "->") : NULL;
    if (!arrow || strcmp(arrow + 2, way->to) != 0 || strstr(way->name, "->"))
        return false;
    size_t above = strlen(way->path) - strlen(way->name);
    return above && ends_path(name, (size_t)(arrow - name), way->path, above - 1);
}

bool tw_answers_to(const tw_way *way, const char *name) {
    if (*name == '#') {
        char own[TW_NUMBER_TEXT_SIZE];
        char below[TW_NUMBER_TEXT_SIZE];
        (void)snprintf(own, sizeof own, "#%u", way->node);
        (void)snprintf(below, sizeof below, "#%u", way->node + way->is_gate);
        if (!strcmp(name, own) || !strcmp(name, below))
            return true;
    }
    return ends_path(name, strlen(name), way->path, strlen(way->path)) || names_ends(way, name);
}

const char *tw_describe_need(const tw_way *way, tw_autonomy level, char text[TW_NEED_SIZE]) {
    if (way->is_locked)
        return "it is locked";
    tw_autonomy needs = way->needs == TW_AUTONOMY_OFF ? TW_AUTONOMY_LOW : way->needs;
    (void)snprintf(text, TW_NEED_SIZE, "it needs autonomy %s, and the level is %s",
                   tw_autonomy_name(needs), tw_autonomy_name(level));
    return text;
}

/* A path loses its start rather than become too long for a command. */
static const char *join(tw_arena *arena, const char *above, const char *name) {
    size_t size = strlen(name);
    while (above && strlen(above) + size + 2 > TW_COMMAND_NAME_SIZE) {
        above = strchr(above, '/');
        above = above ? above + 1 : NULL;
    }
    size_t start = above ? strlen(above) + 1 : 0;
    char *path = TW_NEW_ARRAY(arena, char, start + size + 1);
    if (above)
        *stpcpy(path, above) = '/';
    memcpy(path + start, name, size + 1);
    return path;
}

static const char *text_at(tw_arena *arena, const tw_program *program, tw_operand operand) {
    const tw_value *value = tw_literal_at(program, operand);
    return value->type == TW_TEXT ? tw_arena_text(arena, value->as.text, value->size) : "";
}

static tw_way describe(tw_arena *arena, const tw_program *program, const tw_record *record,
                       const heritage *by_node) {
    const tw_node_info *info = tw_node_at(program, record->id);
    tw_way way = {.node = record->id,
                  .is_gate = tw_is_part(record, TW_PART_GATE),
                  .on = "",
                  .condition = "",
                  .to = ""};
    bool is_nameless = way.is_gate && !strcmp(info->name, info->type_name);
    const char *name = tw_node_at(program, record->id + is_nameless)->name;
    tw_node_id above = info->parent;
    if (tw_is_part(record, TW_PART_TRANSITION)) {
        way.on = text_at(arena, program, record->links[TW_TRANSITION_ON]);
        way.to = text_at(arena, program, record->links[TW_TRANSITION_TO]);
        const char *script =
            tw_map_get(&program->outline->script_texts, record->links[TW_TRANSITION_IF], "");
        way.condition = script ? tw_arena_string(arena, script) : "";
        /* "Check->Fly" names its state already. */
        const tw_node_info *from = tw_node_at(program, above);
        size_t size = strlen(from->name);
        if (!strncmp(name, from->name, size) && !strncmp(name + size, "->", 2))
            above = from->parent;
    }
    if (tw_is_way((tw_part_kind)record->behavior->variant))
        way.needs =
            (tw_autonomy)(tw_literal_at(program, record->links[TW_GATE_NEEDS])->as.integer - 1);
    way.path = join(arena, above == TW_NO_NODE ? NULL : by_node[above].path, name);
    way.name = way.path + strlen(way.path) - strlen(name);
    return way;
}

static bool has_parts(const tw_program *program) {
    for (uint32_t place = 1; place < program->record_count; place++)
        if (program->records[place].behavior->flags & TW_SUPERVISED)
            return true;
    return false;
}

tw_chart tw_chart_of(tw_arena *arena, const tw_program *program) {
    tw_chart chart = {0};
    if (!has_parts(program))
        return chart;
    heritage *by_node = TW_NEW_ARRAY(arena, heritage, tw_node_count(program));
    for (uint32_t place = 1; place < program->record_count; place++) {
        const tw_record *record = program->records + place;
        if (record->flags & TW_RECORD_CONDITIONS)
            continue;
        const tw_node_info *info = tw_node_at(program, record->id);
        heritage *own = &by_node[record->id];
        *own = info->parent == TW_NO_NODE ? (heritage){NULL, TW_NO_OWNER} : by_node[info->parent];
        if (info->kind == TW_SUBTREE)
            own->path = join(arena, own->path, info->name);
        if (!(record->behavior->flags & TW_SUPERVISED))
            continue;
        tw_part_kind kind = (tw_part_kind)record->behavior->variant;
        tw_charted charted = {.part = {.place = place, .node = record->id, .kind = kind},
                              .way = describe(arena, program, record, by_node),
                              .owner = own->owner};
        if (own->owner < chart.count)
            charted.depth = chart.items[own->owner].depth + 1;
        if (!tw_is_way(kind))
            *own = (heritage){charted.way.path, chart.count};
        (void)TW_PUSH(arena, chart, charted);
    }
    return chart;
}

void tw_withdraw_consent(tw_instance *instance, int64_t time) {
    for (tw_part part = {0}; tw_next_part(instance, &part);) {
        const tw_record *record = instance->program->records + part.place;
        if (tw_is_way(part.kind))
            tw_put_orders(
                instance, record,
                tw_orders_of(instance, record) & ~(unsigned)(TW_IS_APPROVED | TW_IS_FORCED), time);
    }
}
