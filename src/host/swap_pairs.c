/* Pairing the nodes of two versions. The children of a pair are paired by ever weaker likenesses,
 * each through a table, so the work is linear. */
#include "host/swap_plan.h"

/* Two nodes that share a subtree's least or greatest leaf have something of their content in
 * common, however deep an edit lies. */
enum { WHOLE_SUBTREE, LEAST_LEAF, GREATEST_LEAF, KEY, LABEL, LIKENESSES };
typedef uint64_t likenesses[LIKENESSES];

typedef struct waiting_nodes {
    uint64_t likeness;
    uint32_t round; /* the place is free in any other */
    tw_node_id first;
} waiting_nodes;

typedef struct pairing {
    tw_swap_side *old;
    tw_swap_side *new;
    likenesses *old_likenesses;
    likenesses *new_likenesses;
    waiting_nodes *table;
    size_t mask;
    uint32_t round;
    tw_node_id *next_waiting; /* by old node */
    tw_node_id *old_children;
    tw_node_id *new_children;
} pairing;

static uint64_t mix(uint64_t hash, uint64_t part) {
    hash = (hash ^ part) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t label_of(const tw_node_info *info) {
    uint64_t type = tw_hash(TW_HASH_START, info->type_name, strlen(info->type_name) + 1);
    return tw_hash(type, info->name, strlen(info->name));
}

uint64_t tw_swap_key(const tw_program *program, tw_node_id node) {
    const tw_node_info *info = tw_node_at(program, node);
    if (tw_is_known_by_name(info->type))
        return label_of(info);
    return mix(label_of(info), program->outline->origin.node_keys[node]);
}

static void find_places(tw_arena *arena, tw_swap_side *side) {
    const tw_program *program = side->program;
    side->count = tw_node_count(program);
    side->nodes = TW_NEW_ARRAY(arena, tw_swap_node, side->count);
    for (uint32_t i = 1; i < program->record_count; i++) {
        const tw_record *at = program->records + i;
        if (at->flags & TW_RECORD_CONDITIONED) {
            side->nodes[at->id].own = i;
            continue;
        }
        const tw_record *last = tw_after(at, at->span) - 1;
        side->nodes[at->id] = (tw_swap_node){.outer = i,
                                             .own = i,
                                             .end = last->id + 1,
                                             .parent = tw_parent_of(at)->id,
                                             .twin = TW_NO_NODE,
                                             .ordinal = at->ordinal};
    }
}

static likenesses *find_likenesses(tw_arena *arena, const tw_swap_side *side) {
    likenesses *all = TW_NEW_ARRAY(arena, likenesses, side->count);
    uint64_t(*extremes)[2] = tw_arena_take(arena, side->count, sizeof *extremes);
    for (tw_node_id node = side->count; node--;) {
        uint64_t key = tw_swap_key(side->program, node);
        bool is_leaf = side->nodes[node].end == node + 1;
        uint64_t least = is_leaf ? key : UINT64_MAX;
        uint64_t greatest = is_leaf ? key : 0;
        /* With a SubTree's ports, which tell two uses of one tree apart. */
        uint64_t whole = mix(key, side->program->outline->origin.node_keys[node]);
        uint64_t label = label_of(tw_node_at(side->program, node));
        all[node][KEY] = whole;
        TW_EACH_CHILD(side, node, child) {
            whole = mix(whole, all[child][WHOLE_SUBTREE]);
            least = extremes[child][0] < least ? extremes[child][0] : least;
            greatest = extremes[child][1] > greatest ? extremes[child][1] : greatest;
        }
        extremes[node][0] = least;
        extremes[node][1] = greatest;
        all[node][WHOLE_SUBTREE] = whole;
        all[node][LEAST_LEAF] = mix(all[node][KEY], least);
        all[node][GREATEST_LEAF] = mix(all[node][KEY], greatest);
        all[node][LABEL] = label;
    }
    return all;
}

static waiting_nodes *waiting_for(const pairing *p, uint64_t likeness) {
    size_t at = likeness & p->mask;
    while (p->table[at].round == p->round && p->table[at].likeness != likeness)
        at = (at + 1) & p->mask;
    return &p->table[at];
}

/* Those that are added last are taken first. */
static void add_waiting(pairing *p, tw_node_id old, uint64_t likeness) {
    waiting_nodes *waiting = waiting_for(p, likeness);
    p->next_waiting[old] = waiting->round == p->round ? waiting->first : TW_NO_NODE;
    *waiting = (waiting_nodes){likeness, p->round, old};
}

static void pair(pairing *p, tw_node_id old, tw_node_id new) {
    p->old->nodes[old].twin = new;
    p->new->nodes[new].twin = old;
}

static void pair_with_waiting(pairing *p, tw_node_id new, uint64_t likeness) {
    waiting_nodes *waiting = waiting_for(p, likeness);
    if (waiting->round != p->round || waiting->first == TW_NO_NODE)
        return;
    pair(p, waiting->first, new);
    waiting->first = p->next_waiting[waiting->first];
}

static uint32_t list_children(const tw_swap_side *side, tw_node_id node, tw_node_id *children) {
    uint32_t count = 0;
    TW_EACH_CHILD(side, node, child)
    if (side->nodes[child].twin == TW_NO_NODE)
        children[count++] = child;
    return count;
}

static bool pair_if_equal(pairing *p, tw_node_id old, tw_node_id new) {
    bool equal = p->old_likenesses[old][WHOLE_SUBTREE] == p->new_likenesses[new][WHOLE_SUBTREE];
    if (equal)
        pair(p, old, new);
    return equal;
}

/* Equal ends come first, so that of several equal siblings each finds its own. */
static void pair_lists(pairing *p, uint32_t old_count, uint32_t new_count) {
    const tw_node_id *old = p->old_children;
    const tw_node_id *new = p->new_children;
    for (; old_count && new_count && pair_if_equal(p, *old, *new); old++, new ++) {
        old_count--;
        new_count--;
    }
    while (old_count && new_count && pair_if_equal(p, old[old_count - 1], new[new_count - 1])) {
        old_count--;
        new_count--;
    }
    for (int by = 0; by < LIKENESSES && old_count && new_count; by++) {
        p->round++;
        for (uint32_t i = old_count; i--;)
            if (p->old->nodes[old[i]].twin == TW_NO_NODE)
                add_waiting(p, old[i], p->old_likenesses[old[i]][by]);
        for (uint32_t i = 0; i < new_count; i++)
            if (p->new->nodes[new[i]].twin == TW_NO_NODE)
                pair_with_waiting(p, new[i], p->new_likenesses[new[i]][by]);
    }
}

static void pair_children(pairing *p) {
    for (tw_node_id node = 0; node < p->new->count; node++) {
        tw_node_id twin = p->new->nodes[node].twin;
        if (twin != TW_NO_NODE)
            pair_lists(p, list_children(p->old, twin, p->old_children),
                       list_children(p->new, node, p->new_children));
    }
}

/* A node under another parent cannot go on running, but its entries, memory and locks are its own.
 */
static void pair_moved_nodes(pairing *p, int by) {
    p->round++;
    for (tw_node_id old = p->old->count; old--;)
        if (p->old->nodes[old].twin == TW_NO_NODE)
            add_waiting(p, old, p->old_likenesses[old][by]);
    for (tw_node_id new = 0; new < p->new->count;) {
        bool was_single = p->new->nodes[new].twin == TW_NO_NODE;
        if (was_single)
            pair_with_waiting(p, new, p->new_likenesses[new][by]);
        /* What is below it is left to find its twins below its twin. */
        new =
            was_single && p->new->nodes[new].twin != TW_NO_NODE ? p->new->nodes[new].end : new + 1;
    }
    pair_children(p);
}

void tw_pair_nodes(tw_swap_plan *plan) {
    tw_arena *arena = &plan->arena;
    find_places(arena, &plan->old);
    find_places(arena, &plan->new);
    size_t size = 1;
    while (size <= 2 * (size_t)plan->old.count)
        size *= 2;
    pairing p = {.old = &plan->old,
                 .new = &plan->new,
                 .old_likenesses = find_likenesses(arena, &plan->old),
                 .new_likenesses = find_likenesses(arena, &plan->new),
                 .table = TW_NEW_ARRAY(arena, waiting_nodes, size),
                 .mask = size - 1,
                 .next_waiting = TW_NEW_ARRAY(arena, tw_node_id, plan->old.count),
                 .old_children = TW_NEW_ARRAY(arena, tw_node_id, plan->old.count),
                 .new_children = TW_NEW_ARRAY(arena, tw_node_id, plan->new.count)};
    pair_lists(&p, 1, 1); /* the lists begin with the two roots */
    pair_children(&p);
    pair_moved_nodes(&p, WHOLE_SUBTREE);
    pair_moved_nodes(&p, KEY);
}
