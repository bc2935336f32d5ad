#include "logic/names.h"

#include <string.h>

#include "compile/text.h"
#include "logic/formula.h"
#include "logic/parts.h"
#include "scenario/leaves.h"

/* A name is looked up in the first four in turn. The last is for the steps of paths. */
enum space { LEAF_NAMES, LEAF_TYPES, NAMES, TYPES, NAMES_AND_TYPES };

typedef TW_VECTOR(tw_node_id) node_list;

struct tw_node_names {
    const tw_program *program;
    tw_map lists;
};

tw_node_id tw_node_numbered(const tw_program *program, const char *given) {
    tw_node_id node = tw_node_number(given);
    return node < tw_node_count(program) ? node : TW_NO_NODE;
}

bool tw_fits_path(const tw_program *program, tw_node_id node, const char *path) {
    const char *end = path + strlen(path);
    for (bool is_last = true; node != TW_NO_NODE; is_last = false) {
        const tw_node_info *info = tw_node_at(program, node);
        const char *slash = memrchr(path, '/', (size_t)(end - path));
        const char *step = slash ? slash + 1 : path;
        size_t size = (size_t)(end - step);
        bool fits = tw_is_word(step, size, info->name) || tw_is_word(step, size, info->type_name);
        if (fits ? !slash : is_last)
            return fits;
        end = fits ? slash : end;
        node = info->parent;
    }
    return false;
}

tw_nearest tw_nearest_node(const tw_program *program, const char *given) {
    tw_nearest nearest = tw_nearest_to(given);
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        tw_consider(&nearest, tw_node_at(program, node)->name);
        tw_consider(&nearest, tw_node_at(program, node)->type_name);
    }
    return nearest;
}

static void add(tw_node_names *names, tw_arena *arena, enum space space, const char *key,
                tw_node_id node) {
    void **place = tw_map_place(&names->lists, arena, space, key);
    node_list *list = *place = *place ? *place : TW_NEW(arena, node_list);
    if (!list->count || list->items[list->count - 1] != node)
        (void)TW_PUSH(arena, *list, node);
}

tw_node_names *tw_index_names(tw_arena *arena, const tw_program *program) {
    tw_node_names *names = TW_NEW(arena, tw_node_names);
    names->program = program;
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        const tw_node_info *info = tw_node_at(program, node);
        add(names, arena, tw_is_leaf(program, node) ? LEAF_NAMES : NAMES, info->name, node);
        add(names, arena, tw_is_leaf(program, node) ? LEAF_TYPES : TYPES, info->type_name, node);
        add(names, arena, NAMES_AND_TYPES, info->name, node);
        add(names, arena, NAMES_AND_TYPES, info->type_name, node);
    }
    return names;
}

/* The nodes of the step that fewest have, or NULL with the `unknown` step that none has. */
static const node_list *rarest_step(const tw_node_names *names, tw_arena *arena, const char *path,
                                    const char **unknown) {
    const node_list *rarest = NULL;
    for (const char *step = path;; step++) {
        size_t size = strcspn(step, "/");
        const node_list *list = tw_map_get_text(&names->lists, NAMES_AND_TYPES, step, size);
        if (!list) {
            *unknown = tw_arena_text(arena, step, size);
            return NULL;
        }
        rarest = rarest && rarest->count < list->count ? rarest : list;
        step += size;
        if (!*step)
            return rarest;
    }
}

/* Whether the path, which the node fits, ends in a State and the very machine that holds it. */
static bool is_state_by_path(const tw_program *program, tw_node_id node, const char *path) {
    const char *end = strrchr(path, '/');
    if (!end || !tw_node_is_part(program, node, TW_PART_STATE))
        return false;
    const char *slash = memrchr(path, '/', (size_t)(end - path));
    const char *step = slash ? slash + 1 : path;
    const tw_node_info *holder = tw_node_at(program, tw_node_at(program, node)->parent);
    return tw_is_word(step, (size_t)(end - step), holder->name) ||
           tw_is_word(step, (size_t)(end - step), holder->type_name);
}

/* A path ends at or below a node of each of its steps, so only those of one step are searched. */
static tw_node_set ends_of_path(const tw_program *program, tw_arena *arena, const char *path,
                                const node_list *step) {
    node_list states = {0};
    node_list leaves = {0};
    node_list others = {0};
    tw_node_id node = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        if (step->items[i] < node)
            continue;
        node = step->items[i];
        uint32_t depth = tw_node_at(program, node)->depth;
        do {
            node_list *list = tw_is_leaf(program, node)               ? &leaves
                              : is_state_by_path(program, node, path) ? &states
                                                                      : &others;
            if (tw_fits_path(program, node, path))
                (void)TW_PUSH(arena, *list, node);
        } while (++node < tw_node_count(program) && tw_node_at(program, node)->depth > depth);
    }
    const node_list *found = states.count ? &states : leaves.count ? &leaves : &others;
    return (tw_node_set){found->items, found->count};
}

static void suggest_instead(const tw_program *program, tw_findings *findings, const char *unknown) {
    if (!unknown) {
        tw_suggest(findings, "each step of a path must be below the one before it");
    } else if (*unknown == '#') {
        tw_suggest(findings, "its nodes are #0 to #%u", tw_node_count(program) - 1);
    } else {
        tw_nearest nearest = tw_nearest_node(program, unknown);
        if (!tw_suggest_nearest(findings, &nearest))
            tw_suggest(findings, "give a node's name, its type, or a path such as Dock/Spin");
    }
}

tw_node_set tw_nodes_named(const tw_node_names *names, tw_findings *findings, const char *name,
                           tw_place place) {
    const tw_program *program = names->program;
    for (uint32_t space = LEAF_NAMES; space < NAMES_AND_TYPES; space++) {
        const node_list *list = tw_map_get(&names->lists, space, name);
        if (list)
            return (tw_node_set){list->items, list->count};
    }
    tw_node_id numbered = tw_node_numbered(program, name);
    if (numbered != TW_NO_NODE)
        return (tw_node_set){tw_arena_copy(findings->arena, &numbered, 1, sizeof numbered), 1};
    const char *unknown = NULL;
    const node_list *step = rarest_step(names, findings->arena, name, &unknown);
    tw_node_set set = step ? ends_of_path(program, findings->arena, name, step) : (tw_node_set){0};
    if (set.count)
        return set;
    tw_find(findings, true, place, "the tree '%s' has no node '%s'", tw_tree_name(program), name);
    if (tw_wants_suggestion(findings))
        suggest_instead(program, findings, unknown);
    return set;
}

const tw_program *tw_program_of_names(const tw_node_names *names) {
    return names->program;
}

typedef bool node_test(const tw_program *program, const bool *is_named, tw_node_id node,
                       tw_fact_kind kind);

/* Here a leaf does not hide the other nodes of its name. */
static tw_node_set select_named(const tw_node_names *names, tw_findings *findings, const char *name,
                                tw_place place, node_test *test, tw_fact_kind kind) {
    const node_list *all = tw_map_get(&names->lists, NAMES_AND_TYPES, name);
    tw_node_set named =
        all ? (tw_node_set){all->items, all->count} : tw_nodes_named(names, findings, name, place);
    uint32_t count = tw_node_count(names->program);
    bool *is_named = TW_NEW_ARRAY(findings->arena, bool, count);
    for (uint32_t i = 0; i < named.count; i++)
        is_named[named.items[i]] = true;
    node_list found = {0};
    for (tw_node_id node = 0; node < count; node++)
        if (test(names->program, is_named, node, kind))
            (void)TW_PUSH(findings->arena, found, node);
    if (named.count && !found.count)
        tw_find(findings, true, place,
                kind == TW_FACT_STARTED ? "'%s' is no state, and has no gate"
                : kind == TW_FACT_FORCED
                    ? "'%s' is no transition, no state that one leads to, and no machine"
                    : "'%s' is no transition, no state that one leads to, and has no gate",
                name);
    return (tw_node_set){found.items, found.count};
}

static bool takes_order(const tw_program *program, const bool *is_named, tw_node_id node,
                        tw_fact_kind kind) {
    if (kind == TW_FACT_FORCED && !tw_is_transition(program, node))
        return is_named[node] && (tw_node_is_part(program, node, TW_PART_MACHINE) ||
                                  tw_node_is_part(program, node, TW_PART_CONCURRENCE));
    if (!tw_can_ask(program, node))
        return false;
    tw_node_id next = tw_led_to_by(program, node);
    return is_named[node] || (next != TW_NO_NODE && is_named[next]);
}

tw_node_set tw_parts_named(const tw_node_names *names, tw_findings *findings, const char *name,
                           tw_place place, tw_fact_kind kind) {
    return select_named(names, findings, name, place, takes_order, kind);
}

static bool is_guarded(const tw_program *program, const bool *is_named, tw_node_id node,
                       tw_fact_kind kind) {
    (void)kind;
    return is_named[node] &&
           (tw_node_is_part(program, node, TW_PART_STATE) ||
            tw_node_is_part(program, tw_node_at(program, node)->parent, TW_PART_GATE));
}

tw_node_set tw_guarded_nodes_named(const tw_node_names *names, tw_findings *findings,
                                   const char *name, tw_place place) {
    return select_named(names, findings, name, place, is_guarded, TW_FACT_STARTED);
}
