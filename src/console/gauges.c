#include "console/gauges.h"

#include <string.h>

#include "compile/field_values.h"
#include "compile/outline.h"
#include "observe/stand_in.h"
#include "ros/messages/type.h"

enum { MOST_FOR_AN_ENTRY = 32 };

typedef struct message_walk {
    tw_gauges *gauges;
    tw_entry entry;
    const tw_message_type *whole;
    size_t prefix; /* the length of the entry's name and its dot */
    uint32_t end;  /* of the room that it has in the list */
} message_walk;

/* A field that the tree names is listed already. */
static bool is_an_entry(const message_walk *walk, const tw_route *route) {
    const tw_program *program = walk->gauges->instance->program;
    if (!program->entries[walk->entry].has_fields)
        return false;
    const tw_field_link *links = program->outline->field_links;
    for (tw_entry at = links[walk->entry].next; at != TW_NO_ENTRY; at = links[at].next)
        if (links[at].field.route == route)
            return true;
    return false;
}

/* Stamps and the items of arrays are left out. */
static void add_numbers(const message_walk *walk, const tw_message_type *type, const char *name) {
    tw_gauges *gauges = walk->gauges;
    for (size_t i = 0; i < type->member_count && gauges->list.count < walk->end; i++) {
        const tw_message_member *member = &type->members[i];
        const char *path = tw_arena_format(&gauges->arena, "%s.%s", name, member->name);
        if (member->type->form == TW_FORM_STRUCT && !member->type->is_time)
            add_numbers(walk, member->type, path);
        const tw_route *route = tw_is_numeric_type(member->type)
                                    ? tw_find_route(walk->whole, path + walk->prefix, NULL)
                                    : NULL;
        if (route && !is_an_entry(walk, route))
            (void)TW_PUSH(&gauges->arena, gauges->list,
                          (tw_gauge){walk->entry, route, path, tw_message_type_name(member->type)});
    }
}

static void add_all(tw_gauges *gauges, const tw_program *program) {
    static const char *const types[] = {
        [TW_ANY] = "any",   [TW_BOOL] = "bool", [TW_INT] = "int",       [TW_REAL] = "real",
        [TW_TEXT] = "text", [TW_LIST] = "list", [TW_OBJECT] = "object", [TW_SCRIPT] = "script"};
    for (tw_entry entry = 0; entry < tw_entry_count(program); entry++) {
        const tw_entry_info *info = tw_entry_at(program, entry);
        const tw_object_type *object = program->entries[entry].object;
        (void)TW_PUSH(
            &gauges->arena, gauges->list,
            (tw_gauge){entry, NULL, info->name, object ? object->name : types[info->type]});
    }
    for (tw_entry entry = 0; entry < tw_entry_count(program); entry++) {
        const tw_entry_info *info = tw_entry_at(program, entry);
        const tw_object_type *object = program->entries[entry].object;
        /* In a replay, any other object is a message. */
        if (!object || tw_is_stand_in_type(object) || !info->used || info->is_field)
            continue;
        message_walk walk = {gauges, entry, (const tw_message_type *)object, strlen(info->name) + 1,
                             gauges->list.count + MOST_FOR_AN_ENTRY};
        add_numbers(&walk, walk.whole, info->name);
    }
}

bool tw_find_gauges(tw_gauges *gauges, const tw_replay *replay) {
    jmp_buf escape;
    *gauges = (tw_gauges){.instance = tw_replay_instance(replay),
                          .arena = {.allocator = &tw_libc_allocator, .escape = &escape}};
    if (setjmp(escape))
        return false;
    add_all(gauges, tw_replay_program(replay));
    gauges->arena.escape = NULL;
    return true;
}

tw_value tw_read_gauge(const tw_gauges *gauges, uint32_t index) {
    const tw_gauge *gauge = &gauges->list.items[index];
    tw_value value = tw_read(gauges->instance, gauge->entry);
    return gauge->route ? tw_message_value(tw_message_follow(tw_message_in(value), gauge->route))
                        : value;
}
