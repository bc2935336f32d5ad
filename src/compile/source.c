/* Building the source model. */
#include "compile/source.h"

#include <string.h>

#include "compile/compiler.h"
#include "compile/text.h"

/* <root> and <BehaviorTree> are above a tree's nodes. */
enum { DEEPEST_ELEMENT = TW_MAX_DEPTH + 2 };

tw_source *tw_source_create(const tw_registry *registry) {
    tw_source *source = registry ? tw_resize(&registry->allocator, NULL, sizeof *source) : NULL;
    if (source)
        *source = (tw_source){.registry = registry,
                              .arena.allocator = &registry->allocator,
                              .findings.arena = &source->arena};
    return source;
}

void tw_source_destroy(tw_source *source) {
    if (!source)
        return;
    tw_arena_free(&source->arena);
    tw_resize(&source->registry->allocator, source, 0);
}

static bool have(tw_source *source, const void *memory) {
    source->findings.out_of_memory |= !memory;
    return memory != NULL;
}

tw_file *tw_new_file(tw_source *source, const char *name) {
    tw_file *file = TW_NEW(&source->arena, tw_file);
    if (!have(source, file) || !have(source, name = tw_arena_string(&source->arena, name)))
        return NULL;
    file->document.name = name;
    file->document.order = source->last_file ? source->last_file->document.order + 1 : 0;
    file->next_element = &file->root;
    *(source->last_file ? &source->last_file->next : &source->files) = file;
    source->last_file = file;
    return file;
}

bool tw_open_element(tw_source *source, tw_file *file, const char *tag, tw_place place) {
    if (file->depth == DEEPEST_ELEMENT) {
        tw_find(&source->findings, true, place, "the tree is deeper than the limit of %d levels",
                TW_MAX_DEPTH);
        return false;
    }
    /* Several trees and their models may together be larger than one tree may be, but not much. */
    if (source->element_count >= 2 * TW_MAX_NODES) {
        tw_find(&source->findings, true, place,
                "the files have more than %d elements; the limit for a tree is %d nodes",
                2 * TW_MAX_NODES, TW_MAX_NODES);
        return false;
    }
    tw_element *element = TW_NEW(&source->arena, tw_element);
    if (!have(source, element) || !have(source, tag = tw_arena_string(&source->arena, tag)))
        return false;
    element->tag = tag;
    element->parent = file->open;
    element->place = place;
    element->index = source->element_count++;
    if (file->open)
        file->open->child_count++;
    *file->next_element = element;
    file->open = element;
    file->next_element = &element->children;
    file->next_attribute = &element->attributes;
    file->depth++;
    return true;
}

bool tw_add_attribute(tw_source *source, tw_file *file, const char *name, const char *value) {
    tw_attribute *attribute = TW_NEW(&source->arena, tw_attribute);
    if (!have(source, attribute) ||
        !have(source, attribute->name = tw_arena_string(&source->arena, name)) ||
        !have(source, attribute->value = tw_arena_string(&source->arena, value)))
        return false;
    *file->next_attribute = attribute;
    file->next_attribute = &attribute->next;
    return true;
}

/* `_autonomy` on a node is short for an AutonomyGate above it. The element becomes that gate. */
static void put_gate_above(tw_source *source, tw_element *element, tw_attribute **link) {
    tw_attribute *level = *link;
    tw_element *node = TW_NEW(&source->arena, tw_element);
    if (!have(source, node))
        return;
    *link = level->next;
    level->next = NULL;
    level->name = "autonomy";
    *node = *element;
    node->parent = element;
    node->index = source->element_count++;
    for (tw_element *child = node->children; child; child = child->next)
        child->parent = node;
    element->tag = "AutonomyGate";
    element->attributes = level;
    element->children = node;
    element->child_count = 1;
}

void tw_close_element(tw_source *source, tw_file *file) {
    tw_attribute **link = &file->open->attributes;
    while (*link && (*(*link)->name != '_' || strcmp((*link)->name, "_autonomy") != 0))
        link = &(*link)->next;
    if (*link && file->depth <= 2)
        tw_find(&source->findings, true, tw_place_of_name(file->open, *link),
                "'_autonomy' gates a node, and would be ignored on <%s>", file->open->tag);
    else if (*link && *(*link)->value)
        put_gate_above(source, file->open, link);
    file->next_element = &file->open->next;
    file->open = file->open->parent;
    file->depth--;
}

/* The builder's file, unless building has failed. Its elements are numbered as if they were lines.
 */
static tw_file *built_file(tw_source *source) {
    if (!source || tw_has_errors(&source->findings))
        return NULL;
    if (source->built)
        return source->built;
    tw_file *file = tw_new_file(source, "<builder>");
    if (!file || !tw_open_element(source, file, "root", (tw_place){.document = &file->document}) ||
        !tw_add_attribute(source, file, "BTCPP_format", "4"))
        return NULL;
    return source->built = file;
}

void tw_source_open(tw_source *source, const char *tag) {
    tw_file *file = built_file(source);
    if (!file)
        return;
    uint32_t number = source->element_count - file->root->index;
    tw_open_element(source, file, tag,
                    (tw_place){.document = &file->document, .line = number, .column = 1});
}

void tw_source_attribute(tw_source *source, const char *name, const char *value) {
    tw_file *file = built_file(source);
    if (file)
        tw_add_attribute(source, file, name, value);
}

void tw_source_close(tw_source *source) {
    tw_file *file = built_file(source);
    if (!file)
        return;
    const tw_element *element = file->open;
    if (element == file->root) {
        tw_find(&source->findings, true, element->place, "tw_source_close has nothing to close");
        return;
    }
    tw_close_element(source, file);
    if (element->parent == file->root && !strcmp(element->tag, "include"))
        tw_follow_include(source, file, element);
    else if (element->parent == file->root)
        tw_follow_plan_actions(source, file, element);
}

bool tw_check_supply(tw_findings *findings, const tw_supply *supply) {
    bool is_port = *supply->port && tw_is_port_name(supply->port);
    if (!is_port)
        tw_find(findings, true, supply->port_place,
                "'%s' is not a port, so only a tree can give it", supply->port);
    return is_port;
}

void tw_source_supply(tw_source *source, const tw_supplied_port *supplied) {
    tw_document *giver = source ? TW_NEW(&source->arena, tw_document) : NULL;
    if (!source || !have(source, giver))
        return;
    tw_arena *arena = &source->arena;
    tw_place place = {.document = giver, .line = supplied->line, .column = supplied->column};
    tw_supply supply = {.selector_place = place, .port_place = place, .text_place = place};
    uint32_t earlier = source->supplies.count;
    if (have(source,
             giver->name = tw_arena_string(arena, supplied->file ? supplied->file : "<host>")) &&
        have(source, supply.selector = tw_arena_string(arena, supplied->selector)) &&
        have(source, supply.port = tw_arena_string(arena, supplied->port)) &&
        have(source, supply.text = tw_arena_string(arena, supplied->text)) &&
        tw_check_supply(&source->findings, &supply))
        source->findings.out_of_memory |= !TW_PUSH(arena, source->supplies, supply);
    tw_follow_supplies(source, earlier);
}

const tw_attribute *tw_attribute_named(const tw_element *element, const char *name) {
    const tw_attribute *attribute = element->attributes;
    while (attribute && (*attribute->name != *name || strcmp(attribute->name, name) != 0))
        attribute = attribute->next;
    return attribute;
}

const char *tw_attribute_value(const tw_element *element, const char *name) {
    const tw_attribute *attribute = tw_attribute_named(element, name);
    return attribute ? attribute->value : NULL;
}
