#include "support/structures.h"

#include <stdlib.h>

#include "support/rig.h"

enum { MOST_RANGES = 8, LONGEST_WORD = 16 };

/* All three types use this, and leave alone what is not theirs. */
typedef struct content {
    int64_t id;
    double x;
    double y;
    double ranges[MOST_RANGES];
    size_t count;
    char frame[LONGEST_WORD];
} content;

typedef struct object {
    content is;
    void *token;
} object;

static const tw_object_type place_type;
static const tw_object_type ranges_type;

static bool fill(void *to, const content *with) {
    object *filled = to;
    filled->is = *with;
    filled->token = rig.allocator.resize(NULL, NULL, 1);
    return filled->token != NULL;
}

static bool copy(const void *from, void *to) {
    return fill(to, from);
}

static void destroy(void *owner) {
    rig.allocator.resize(NULL, ((object *)owner)->token, 0);
}

/* Returns the word that it could not read, or NULL. */
static const char *read_words(const char *at, content *into) {
    static const char gaps[] = " =,:{}[]\"";
    char name[LONGEST_WORD] = "";
    for (size_t size = 0; *(at += strspn(at, gaps)); at += size) {
        size = strcspn(at, gaps);
        char *end = NULL;
        double number = strtod(at, &end);
        if (!strcmp(name, "frame") && !*into->frame)
            (void)snprintf(into->frame, sizeof into->frame, "%.*s", (int)size, at);
        else if (end == at && at[size] && strchr("=:", at[size]))
            (void)snprintf(name, sizeof name, "%.*s", (int)size, at);
        else if (end != at + size || into->count == MOST_RANGES)
            return at;
        else if (!strcmp(name, "id"))
            into->id = (int64_t)number;
        else if (!strcmp(name, "ranges"))
            into->ranges[into->count++] = number;
        else
            *(*name == 'x' ? &into->x : &into->y) = number;
    }
    return NULL;
}

static bool parse(const char *words, void *to) {
    content read = {0};
    return !read_words(words, &read) && fill(to, &read);
}

static void explain(const tw_object_type *type, const char *words, char *fault, size_t capacity) {
    const char *stuck = read_words(words, &(content){0});
    (void)snprintf(fault, capacity, "a %s ends before '%s'", type->name, stuck ? stuck : "");
}

static size_t format(const void *from, char *words, size_t capacity) {
    const content *is = from;
    return (size_t)snprintf(words, capacity, "%d/%s/%g,%g/%zu", (int)is->id, is->frame, is->x,
                            is->y, is->count);
}

static size_t encode(const void *from, void *bytes, size_t capacity) {
    if (capacity >= sizeof(content))
        memcpy(bytes, from, sizeof(content));
    return sizeof(content);
}

static bool decode(const void *bytes, size_t size, void *to) {
    content read;
    return size == sizeof read && fill(to, memcpy(&read, bytes, size));
}

typedef struct route {
    const tw_object_type *from;
    const char *path;
    const tw_object_type *object;
    tw_type type;
    char member;
    int index;
} route;

static const route routes[] = {
    {&scan_type, "id", NULL, TW_INT, 'i', 0},
    {&scan_type, "frame", NULL, TW_TEXT, 'f', 0},
    {&scan_type, "at", &place_type, TW_OBJECT, 'a', 0},
    {&scan_type, "at.x", NULL, TW_REAL, 'x', 0},
    {&scan_type, "at.y", NULL, TW_REAL, 'y', 0},
    {&scan_type, "ranges", &ranges_type, TW_OBJECT, 'r', 0},
    {&scan_type, "ranges[0]", NULL, TW_REAL, '[', 0},
    {&scan_type, "ranges[2]", NULL, TW_REAL, '[', 2},
    {&scan_type, "ranges[-1]", NULL, TW_REAL, '[', -1},
    {&place_type, "x", NULL, TW_REAL, 'x', 0},
    {&place_type, "y", NULL, TW_REAL, 'y', 0},
    {&ranges_type, "[0]", NULL, TW_REAL, '[', 0},
};

static bool find(const tw_object_type *type, const char *path, tw_field *field, char *fault,
                 size_t capacity) {
    for (const route *way = routes; way < routes + TW_COUNT(routes); way++) {
        if (way->from == type && !strcmp(way->path, path)) {
            *field = (tw_field){way->type, way->object, way};
            return true;
        }
    }
    (void)snprintf(fault, capacity, "%s has no field '%s'", type->name, path);
    return false;
}

static double *real_at(content *in, const route *way) {
    size_t index = way->index < 0 ? in->count - 1 : (size_t)way->index;
    if (way->member != '[')
        return way->member == 'x' ? &in->x : &in->y;
    return index < in->count ? &in->ranges[index] : NULL;
}

static void copy_part(content *to, const content *from, const route *way) {
    if (way->member == 'a') {
        to->x = from->x;
        to->y = from->y;
    } else {
        memcpy(to->ranges, from->ranges, sizeof to->ranges);
        to->count = from->count;
    }
}

static tw_value get(const void *from, const tw_field *field, void *part) {
    const content *is = from;
    if (field->type == TW_OBJECT) {
        content taken = {0};
        copy_part(&taken, is, field->route);
        return fill(part, &taken) ? tw_value_of(TW_OBJECT, 0, 0) : tw_none();
    }
    if (field->type != TW_REAL)
        return field->type == TW_INT ? tw_int(is->id) : tw_text(is->frame);
    const double *real = real_at((content *)is, field->route);
    return real ? tw_real(*real) : tw_none();
}

static bool set(const void *from, const tw_field *field, tw_value value, void *changed) {
    content is = from ? *(const content *)from : (content){0};
    if (value.type != field->type || tw_object_type_of(value) != field->object)
        return false;
    if (field->type == TW_OBJECT)
        copy_part(&is, value.as.object, field->route);
    else if (field->type == TW_INT)
        is.id = value.as.integer;
    else if (field->type == TW_TEXT)
        (void)snprintf(is.frame, sizeof is.frame, "%s", value.as.text);
    else if (real_at(&is, field->route))
        *real_at(&is, field->route) = value.as.real;
    else
        return false;
    return fill(changed, &is);
}

static size_t count(const void *array) {
    return ((const content *)array)->count;
}

static tw_value item(const void *array, size_t index) {
    return tw_real(((const content *)array)->ranges[index]);
}

static const tw_structure with_fields = {find, get, set, .explain = explain};
static const tw_structure with_items = {find, get, .count = count, .item = item};

#define OBJECT_TYPE(name, structure) \
    { name, sizeof(object), parse, format, copy, destroy, NULL, encode, decode, structure }
const tw_object_type scan_type = OBJECT_TYPE("Scan", &with_fields);
static const tw_object_type place_type = OBJECT_TYPE("Place", &with_fields);
static const tw_object_type ranges_type = OBJECT_TYPE("Ranges", &with_items);

enum { IN, OUT, HOME, IF };

static tw_status pass_on(tw_node *node) {
    const tw_object_type *type = tw_context(node);
    const void *given = tw_get_object(node, IN, type);
    if (!given)
        return TW_FAILURE;
    char words[80];
    format(given, words, sizeof words);
    if (tw_port_count(node) <= IF)
        note_call("%s:%s", type->name, words);
    if (!tw_set_object(node, OUT, type, given))
        return TW_ERROR;
    return tw_port_count(node) > IF ? tw_test_script(node, IF) : TW_SUCCESS;
}

static bool add_node(tw_registry *registry, const char *name, const tw_object_type *type,
                     bool tests) {
    tw_port ports[] = {
        {.name = "in", .type = TW_OBJECT, .object = type},
        {tests ? "scan" : "out", tests ? TW_PRIVATE : TW_OUT, TW_OBJECT, .object = type},
        {.name = "home", .type = TW_OBJECT, .object = &place_type},
        {.name = "if", .type = TW_SCRIPT, .flags = TW_SEES_PORTS},
    };
    tw_behavior behavior = {.tick = pass_on, .context = (void *)type};
    return tw_add_type(registry, &(tw_node_type){name, TW_ACTION, &behavior, ports,
                                                 .port_count = tests ? TW_COUNT(ports) : HOME});
}

bool add_structures(tw_registry *registry) {
    return add_node(registry, "Scan", &scan_type, false) &&
           add_node(registry, "Place", &place_type, false) &&
           add_node(registry, "Ranges", &ranges_type, false) &&
           add_node(registry, "Near", &scan_type, true);
}
