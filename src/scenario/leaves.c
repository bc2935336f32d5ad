#include "scenario/leaves.h"

#include <stdlib.h>
#include <string.h>

#include "compile/registry.h"
#include "nodes/machine.h"
#include "scenario/entries.h"

enum { MOST_DIGITS = 9, DECIMAL = 10 };

tw_node_id tw_node_number(const char *key) {
    size_t digits = *key == '#' ? strspn(key + 1, "0123456789") : 0;
    bool is_number = digits && digits <= MOST_DIGITS && !key[1 + digits];
    return is_number && (key[1] != '0' || digits == 1) ? (tw_node_id)strtoul(key + 1, NULL, DECIMAL)
                                                       : TW_NO_NODE;
}

static tw_leaf_match *new_match(tw_arena *arena, tw_leaf_match match) {
    return tw_arena_copy(arena, &match, 1, sizeof match);
}

static void add_match(tw_leaf_index *index, tw_arena *arena, const char *key, tw_node_id leaf,
                      tw_matched_by by) {
    void **first = tw_map_place(&index->matches, arena, 0, key);
    *first = new_match(arena, (tw_leaf_match){leaf, by, *first});
}

/* A transition is a part of its machine, and nothing can take its place. */
static bool is_replaceable(const tw_program *program, tw_node_id node) {
    return tw_is_leaf_kind(tw_node_at(program, node)->kind) &&
           !tw_is_part(tw_record_of_node(program, node), TW_PART_TRANSITION);
}

tw_leaf_index tw_index_leaves(tw_arena *arena, const tw_program *program) {
    tw_leaf_index index = {.program = program};
    for (tw_node_id node = tw_node_count(program); node--;) {
        const tw_node_info *info = tw_node_at(program, node);
        if (!is_replaceable(program, node))
            continue;
        add_match(&index, arena, info->name, node, TW_BY_NAME);
        if (strcmp(info->name, info->type_name) != 0)
            add_match(&index, arena, info->type_name, node, TW_BY_TYPE);
    }
    return index;
}

const tw_leaf_match *tw_match_leaves(const tw_leaf_index *index, tw_findings *findings,
                                     const tw_yaml *key, const char *subject, bool is_error) {
    const tw_leaf_match *named = tw_map_get(&index->matches, 0, key->text);
    if (named)
        return named;
    tw_node_id number = tw_node_number(key->text);
    const tw_node_info *info = tw_node_at(index->program, number);
    if (info && is_replaceable(index->program, number))
        return new_match(findings->arena, (tw_leaf_match){number, TW_BY_NUMBER, NULL});

    tw_find(findings, is_error, key->place, "%s '%s' matches no leaf", subject, key->text);
    tw_nearest nearest = tw_nearest_to(key->text);
    if (info)
        tw_suggest(findings, "that node is the %s at line %u", info->type_name, info->line);
    else if (number != TW_NO_NODE)
        tw_suggest(findings, "the last node is '#%u'", tw_node_count(index->program) - 1);
    else if (tw_wants_suggestion(findings))
        tw_consider_keys(&nearest, &index->matches, 0);
    tw_suggest_nearest(findings, &nearest);
    return NULL;
}
