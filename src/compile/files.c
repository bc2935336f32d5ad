/* Adding files to a source, and the files that they include. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compile/compiler.h"

/* Why a file is read. */
typedef struct reading {
    const tw_file *includer;
    tw_place place; /* of what names it, where there is an includer */
    bool only_models;
    bool is_action;
} reading;

static void parse_with_includes(tw_source *source, tw_file *file) {
    tw_parse_xml(source, file);
    for (const tw_element *element = file->root ? file->root->children : NULL; element;
         element = element->next)
        if (!strcmp(element->tag, "include"))
            tw_follow_include(source, file, element);
    if (file->root && strstr(file->document.text, TW_PLAN_ACTION))
        tw_follow_plan_actions(source, file, file->root);
}

static void report_cycle(tw_source *source, const tw_file *includer, const tw_file *first,
                         tw_place place) {
    const char *chain = first->document.name;
    for (const tw_file *file = includer; chain && file != first->includer; file = file->includer)
        chain = tw_arena_format(&source->arena, "%s -> %s", file->document.name, chain);
    tw_find(&source->findings, true, place, "the includes go round in a circle: %s",
            chain ? chain : "");
}

/* Whether this file is still to be read. One that is included twice is read once. */
static bool is_new(tw_source *source, const struct stat *status, const reading *why,
                   uint32_t tree_space) {
    const tw_file *includer = why->includer;
    tw_place place = why->place;
    uint32_t depth = 0;
    for (const tw_file *file = includer; file; file = file->includer, depth++) {
        if (file->inode == status->st_ino && file->device == status->st_dev) {
            report_cycle(source, includer, file, place);
            return false;
        }
    }
    if (depth > TW_MAX_INCLUDE_DEPTH) {
        tw_find(&source->findings, true, place, "includes are nested deeper than the limit of %d",
                TW_MAX_INCLUDE_DEPTH);
        return false;
    }
    char *key = tw_arena_format(&source->arena, "%jx:%jx", (uintmax_t)status->st_dev,
                                (uintmax_t)status->st_ino);
    uint32_t space = 2 * tree_space + why->only_models;
    void **seen = key ? tw_map_place(&source->read_files, &source->arena, space, key) : NULL;
    source->findings.out_of_memory |= !seen;
    return seen && !*seen && (*seen = key);
}

static uint32_t tree_space_for(const tw_source *source, const reading *why) {
    if (why->is_action)
        return source->last_file ? source->last_file->document.order + 2 : 1;
    return why->includer ? why->includer->tree_space : 0;
}

/* An action's file may be missing where its node is mocked: then this returns the errno value. */
static int add_file(tw_source *source, const char *path, reading why) {
    tw_document held = {.name = path};
    uint32_t number = source->held.find ? source->held.find(source->held.context, &held) : 0;
    struct stat status = {.st_dev = (dev_t)-1, .st_ino = number, .st_mode = S_IFREG};
    int error = !number && stat(path, &status) ? errno : 0;
    if (why.is_action && (error || S_ISDIR(status.st_mode)))
        return error ? error : EISDIR;
    uint32_t tree_space = tree_space_for(source, &why);
    if (!error && !is_new(source, &status, &why, tree_space))
        return 0;
    tw_file *file = tw_new_file(source, path);
    if (!file)
        return 0;
    file->tree_space = tree_space;
    if (!error && source->regular_files_only && !S_ISREG(status.st_mode))
        error = ESPIPE;
    file->document.text = held.text;
    file->document.size = held.size;
    error = error || number ? error : tw_read_document(&source->arena, &file->document);
    if (error && why.includer) {
        tw_find(&source->findings, true, why.place, "cannot include '%s': %s", path,
                tw_document_error(error));
    } else if (error) {
        tw_find_unreadable(&source->findings, &file->document, error);
    } else {
        file->includer = why.includer;
        file->only_models = why.only_models;
        file->device = status.st_dev;
        file->inode = status.st_ino;
        parse_with_includes(source, file);
    }
    return 0;
}

/* `giver` is the document that has the path. */
static void add_action_file(tw_source *source, const tw_document *giver, const char *given,
                            reading why) {
    static char no_trouble[] = "";
    if (!*given || source->reads_no_files || tw_is_full(&source->findings, true))
        return;
    const char *path = tw_path_beside(&source->arena, giver, given);
    void **trouble = path ? tw_map_place(&source->action_files, &source->arena, 0, path) : NULL;
    source->findings.out_of_memory |= !trouble;
    if (!trouble || *trouble)
        return;
    *trouble = no_trouble;
    why.is_action = true;
    int error = add_file(source, path, why);
    if (error) /* nothing was read, so the map has not moved */
        source->findings.out_of_memory |=
            !(*trouble = tw_arena_string(&source->arena, tw_document_error(error)));
}

void tw_follow_plan_actions(tw_source *source, const tw_file *file, const tw_element *element) {
    if (file->only_models || !strcmp(element->tag, "TreeNodesModel"))
        return;
    const tw_attribute *given =
        tw_is_plan_action(element) ? tw_attribute_named(element, TW_PLAN_ACTION_FILE) : NULL;
    if (given)
        add_action_file(source, &file->document, given->value,
                        (reading){.includer = file, .place = tw_place_of_value(element, given)});
    for (const tw_element *child = element->children; child; child = child->next)
        tw_follow_plan_actions(source, file, child);
}

void tw_follow_supplies(tw_source *source, uint32_t first) {
    for (uint32_t i = first; i < source->supplies.count; i++) {
        const tw_supply *supply = &source->supplies.items[i];
        if (!strcmp(supply->port, TW_PLAN_ACTION_FILE))
            add_action_file(source, supply->text_place.document, supply->text, (reading){0});
    }
}

const char *tw_package_share(tw_arena *arena, const char *package) {
    const char *prefixes = getenv("AMENT_PREFIX_PATH");
    while (prefixes && *prefixes) {
        int size = (int)strcspn(prefixes, ":");
        char *share = tw_arena_format(arena, "%.*s/share/%s", size, prefixes, package);
        struct stat status;
        if (!share || (size && stat(share, &status) == 0))
            return share;
        prefixes += size + (prefixes[size] == ':');
    }
    return "";
}

static const char *find_in_package(tw_source *source, const tw_element *include,
                                   const char *package, const char *path) {
    const char *share = tw_package_share(&source->arena, package);
    if (!share || *share) {
        char *found = share ? tw_arena_format(&source->arena, "%s/%s", share, path) : NULL;
        source->findings.out_of_memory |= !found;
        return found;
    }
    tw_find(&source->findings, true,
            tw_place_of_value(include, tw_attribute_named(include, "ros_pkg")),
            "cannot find the ROS package '%s' in AMENT_PREFIX_PATH", package);
    tw_suggest(&source->findings, "source the setup file of the workspace that has it");
    return NULL;
}

static const char *find_beside(tw_source *source, const tw_file *file, const char *path) {
    const char *found = tw_path_beside(&source->arena, &file->document, path);
    source->findings.out_of_memory |= !found;
    return found;
}

void tw_follow_include(tw_source *source, const tw_file *file, const tw_element *include) {
    const tw_attribute *given = tw_attribute_named(include, "path");
    const char *package = tw_attribute_value(include, "ros_pkg");
    if (tw_is_full(&source->findings, true))
        return;
    if (!given || !*given->value) {
        tw_find(&source->findings, true, include->place, "<include> needs a 'path'");
        return;
    }
    const char *path = given->value;
    if (*path != '/')
        path = package && *package ? find_in_package(source, include, package, path)
                                   : find_beside(source, file, path);
    if (path)
        add_file(source, path,
                 (reading){.includer = file,
                           .place = tw_place_of_value(include, given),
                           .only_models = file->only_models});
}

void tw_source_add_file(tw_source *source, const char *path) {
    if (source)
        add_file(source, path, (reading){0});
}

void tw_source_add_models(tw_source *source, const char *path) {
    if (source)
        add_file(source, path, (reading){.only_models = true});
}

void tw_source_add_text(tw_source *source, const char *name, const char *xml, size_t size) {
    tw_file *file = source ? tw_new_file(source, name) : NULL;
    if (!file)
        return;
    if (size > TW_MAX_FILE_SIZE) {
        tw_find(&source->findings, true, (tw_place){.document = &file->document},
                "cannot read the text: %s", tw_document_error(EFBIG));
        return;
    }
    file->document.text = tw_arena_text(&source->arena, xml, size);
    file->document.size = size;
    if (file->document.text)
        parse_with_includes(source, file);
    else
        source->findings.out_of_memory = true;
}
