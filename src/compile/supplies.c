/* Giving nodes the ports that the source supplies. Each use of a tree gets a copy of its elements,
 * with those ports as further attributes, so that no later step can tell them from the tree's own.
 * The first copy of an element keeps its index. */
#include <stdlib.h>
#include <string.h>

#include "compile/compiler.h"
#include "compile/selectors.h"

/* Room for the largest main tree, and as much for the others. */
enum { MOST_COPIES = 2 * TW_MAX_NODES, MOST_OFFERS = 4 * TW_MAX_NODES };
enum tree_mark { IS_A_SUBTREE = 1, IS_COPIED = 2, IS_BEING_COPIED = 4 };

typedef struct offer {
    const tw_supply *supply;
    const tw_match *match;
} offer;

typedef struct copied_element {
    uint32_t original;
    tw_tree *subtree;
} copied_element;

typedef struct supplier {
    tw_compiler *compiler;
    tw_selection selection;
    TW_VECTOR(copied_element) elements; /* by index */
    uint8_t *marks;                     /* by the index of a <BehaviorTree> */
    tw_map words;                       /* the nodes' names and types */
    tw_map givers;                      /* a port's name, to the last attribute that had it */
    TW_VECTOR(offer) offers;            /* to one element */
    size_t offer_count;
    bool is_cut_short; /* by a fault of the trees, which a later step reports */
} supplier;

static void check_offer_count(supplier *s, size_t count) {
    if (count <= MOST_OFFERS)
        return;
    tw_find(&s->compiler->findings, true, s->compiler->source->supplies.items->selector_place,
            "the selectors supply more than the limit of %d ports", MOST_OFFERS);
    tw_abandon(s->compiler);
}

static tw_tree *tree_used_by(tw_compiler *compiler, const tw_element *element) {
    if (tw_is_plan_action(element))
        return tw_user_type_of(compiler, element, TW_PLAN_ACTION)
                   ? NULL
                   : tw_tree_of_plan_action(compiler, element);
    const char *name = tw_type_name_of(element);
    bool may_use_one = tw_is_subtree_tag(element->tag) ||
                       (compiler->dialect == TW_DIALECT_3 && !element->children);
    return name && may_use_one ? tw_tree_seen_from(compiler, element, name) : NULL;
}

static tw_element *copy_of(supplier *s, const tw_element *element, bool is_first) {
    tw_element *copy = tw_arena_copy(&s->compiler->arena, element, 1, sizeof *element);
    if (!is_first) {
        copy->index = s->elements.count;
        (void)TW_PUSH(&s->compiler->arena, s->elements, (copied_element){element->index, NULL});
    }
    return copy;
}

static tw_tree *copy_tree(supplier *s, tw_tree *tree, uint32_t depth);
static void supply_action_file(supplier *s, tw_element *element, uint32_t first_match);

/* The recursion is as deep as the tree, and stops at the limit. */
static void copy_children(supplier *s, tw_element *parent, bool is_first, uint32_t depth) {
    for (tw_element **link = &parent->children; *link; link = &(*link)->next) {
        tw_element *copy = *link = copy_of(s, *link, is_first);
        copy->parent = parent;
        const char *type_name = tw_type_name_of(copy) ? tw_type_name_of(copy) : "";
        const char *name = tw_own_name_of(copy);
        *tw_map_place(&s->words, &s->compiler->arena, 0, type_name) = s;
        *tw_map_place(&s->words, &s->compiler->arena, 0, name ? name : type_name) = s;
        tw_tree *used = tree_used_by(s->compiler, copy);
        uint32_t first_match = s->selection.matches.count;
        uint32_t entered = tw_enter_node(&s->selection, copy, type_name, !copy->children && !used);
        check_offer_count(s, s->selection.matches.count);
        if (tw_is_plan_action(copy)) {
            supply_action_file(s, copy, first_match);
            used = tree_used_by(s->compiler, copy);
        }
        used = used ? copy_tree(s, used, depth + 1) : NULL;
        s->elements.items[copy->index].subtree = used;
        copy_children(s, copy, is_first, depth + 1);
        tw_leave_node(&s->selection, entered);
    }
}

/* Returns the tree for this use, which for the first is the tree itself. */
static tw_tree *copy_tree(supplier *s, tw_tree *tree, uint32_t depth) {
    uint8_t *marks = &s->marks[tree->element->index];
    if (*marks & IS_BEING_COPIED)
        return tree;
    if (depth > TW_MAX_DEPTH ||
        s->elements.count - s->compiler->source->element_count > MOST_COPIES) {
        s->is_cut_short = true;
        return tree;
    }
    bool is_first = !(*marks & IS_COPIED);
    tw_tree *use = is_first ? tree : tw_arena_copy(&s->compiler->arena, tree, 1, sizeof *tree);
    tw_element *top = copy_of(s, tree->written, true);
    *marks |= IS_COPIED | IS_BEING_COPIED;
    copy_children(s, top, is_first, depth);
    *marks &= (uint8_t)~IS_BEING_COPIED;
    use->element = top;
    return use;
}

/* The winner first: by more steps, then by the node's own name, then by being later. */
static int compare_offers(const void *left, const void *right) {
    const offer *a = left;
    const offer *b = right;
    if (a->match->selector->steps != b->match->selector->steps)
        return a->match->selector->steps > b->match->selector->steps ? -1 : 1;
    if (a->match->by_name != b->match->by_name)
        return a->match->by_name ? -1 : 1;
    return (a->supply < b->supply) - (a->supply > b->supply);
}

static bool names_action_file(const tw_supply *supply) {
    return !strcmp(supply->port, TW_PLAN_ACTION_FILE);
}

static void add_offers(supplier *s, const tw_match *match) {
    const tw_selector *selector = match->selector;
    /* As in a formula, a selector that fits leaves means only those. */
    if (!match->is_leaf && selector->leaves)
        return;
    check_offer_count(s, s->offer_count += selector->supplies.count);
    for (uint32_t i = 0; i < selector->supplies.count; i++)
        if (!selector->fits_plan_action || !names_action_file(selector->supplies.items[i]))
            (void)TW_PUSH(&s->compiler->arena, s->offers,
                          (offer){selector->supplies.items[i], match});
}

static void warn_of_override(supplier *s, offer lost, const tw_attribute *given) {
    const tw_selector *selector = lost.match->selector;
    uint32_t nodes = selector->leaves ? selector->leaves : selector->others;
    if (given->supply || (nodes > 1 && !lost.match->by_name) || s->compiler->source->stand_ins)
        return;
    tw_place place = tw_place_of_name(lost.match->element, given);
    tw_find(&s->compiler->findings, false, lost.supply->port_place,
            "'%s' is not taken from here, since the tree gives it at %s:%u", given->name,
            place.document->name, (unsigned)place.line);
    tw_suggest(&s->compiler->findings, "leave it out of one of the two");
}

/* Which attribute of the element has this name, if `element` is that element. */
typedef struct giver {
    const tw_element *element;
    tw_attribute *attribute;
} giver;

static giver *giver_of(supplier *s, const char *name) {
    void **place = tw_map_place(&s->givers, &s->compiler->arena, 0, name);
    return *place = *place ? *place : TW_NEW(&s->compiler->arena, giver);
}

static void take_offers(supplier *s, tw_element *element) {
    tw_arena *arena = &s->compiler->arena;
    tw_attribute **link = &element->attributes;
    for (; *link; link = &(*link)->next) {
        *link = tw_arena_copy(arena, *link, 1, sizeof **link);
        *giver_of(s, (*link)->name) = (giver){element, *link};
    }
    qsort(s->offers.items, s->offers.count, sizeof(offer), compare_offers);
    for (const offer *next = s->offers.items; next < s->offers.items + s->offers.count; next++) {
        const tw_supply *supply = next->supply;
        giver *known = giver_of(s, supply->port);
        if (known->element != element) {
            *known = (giver){element, *link = TW_NEW(arena, tw_attribute)};
            link = &(*link)->next;
        } else if (known->attribute->supply ||
                   (*known->attribute->value &&
                    !(names_action_file(supply) && tw_is_plan_action(element)))) {
            /* Editors write port="" for a port that is not set. */
            warn_of_override(s, *next, known->attribute);
            continue;
        }
        *known->attribute = (tw_attribute){.name = supply->port,
                                           .value = supply->text,
                                           .next = known->attribute->next,
                                           .supply = supply};
    }
    s->offers.count = 0;
}

/* This port goes first, since it decides what is below the node. It replaces the tree's own. */
static void supply_action_file(supplier *s, tw_element *element, uint32_t first_match) {
    for (uint32_t i = first_match; i < s->selection.matches.count; i++) {
        const tw_match *match = &s->selection.matches.items[i];
        tw_selector *selector = match->selector;
        selector->fits_plan_action = true;
        check_offer_count(s, s->offer_count += selector->supplies.count);
        for (uint32_t j = 0; j < selector->supplies.count; j++)
            if (names_action_file(selector->supplies.items[j]))
                (void)TW_PUSH(&s->compiler->arena, s->offers,
                              (offer){selector->supplies.items[j], match});
    }
    if (s->offers.count)
        take_offers(s, element);
}

static void supply_tree(supplier *s, tw_tree *tree) {
    if (s->marks[tree->element->index] & IS_COPIED)
        return;
    copy_tree(s, tree, 0);
    const tw_match *matches = s->selection.matches.items;
    uint32_t count = s->selection.matches.count;
    for (uint32_t i = 0; i < count; i++) {
        add_offers(s, &matches[i]);
        if (s->offers.count && (i + 1 == count || matches[i + 1].element != matches[i].element))
            take_offers(s, matches[i].element);
    }
    for (uint32_t i = 0; i < count; i++)
        matches[i].selector->leaves = matches[i].selector->others = 0;
    s->selection.matches.count = 0;
}

static void mark_subtrees(supplier *s, const tw_element *parent) {
    for (const tw_element *element = parent->children; element; element = element->next) {
        const tw_tree *used = tree_used_by(s->compiler, element);
        if (used)
            s->marks[used->element->index] |= IS_A_SUBTREE;
        mark_subtrees(s, element);
    }
}

/* A subtree's paths start in the tree that uses it, so that one goes first. */
static void supply_trees(supplier *s) {
    const tw_compiler *compiler = s->compiler;
    tw_tree **trees = compiler->trees.items;
    for (uint32_t i = 0; i < compiler->trees.count; i++) {
        trees[i]->written = trees[i]->element;
        mark_subtrees(s, trees[i]->element);
    }
    if (compiler->main)
        supply_tree(s, compiler->main);
    for (uint32_t i = 0; i < compiler->trees.count; i++)
        if (!(s->marks[trees[i]->element->index] & IS_A_SUBTREE))
            supply_tree(s, trees[i]);
}

static void suggest_selector(supplier *s, const char *path) {
    tw_findings *findings = &s->compiler->findings;
    for (const char *step = path;; step++) {
        const char *word = tw_arena_text(&s->compiler->arena, step, strcspn(step, "/"));
        if (!tw_map_get(&s->words, 0, word)) {
            tw_nearest nearest = tw_nearest_to(word);
            tw_consider_keys(&nearest, &s->words, 0);
            if (!tw_suggest_nearest(findings, &nearest))
                tw_suggest(findings, "give a node's name, its type, or a path such as Dock/Spin");
            return;
        }
        step += strlen(word);
        if (!*step)
            break;
    }
    tw_suggest(findings, "each step of a path must be below the one before it");
}

static void report_unmatched(supplier *s) {
    tw_compiler *compiler = s->compiler;
    for (uint32_t i = 0; i < s->selection.selectors.count; i++) {
        const tw_selector *selector = s->selection.selectors.items[i];
        if (!selector->supplies.count || selector->has_matched)
            continue;
        const tw_supply *supply = selector->supplies.items[0];
        tw_find(&compiler->findings, !compiler->source->supplies_may_miss, supply->selector_place,
                "there is no node '%s' to give '%s' to", supply->selector, supply->port);
        if (tw_wants_suggestion(&compiler->findings))
            suggest_selector(s, supply->selector);
    }
}

/* The tables that go by an element's index get places for the copies. */
static void extend_tables(supplier *s) {
    tw_compiler *compiler = s->compiler;
    uint32_t count = compiler->element_count = s->elements.count;
    const uint32_t *silenced = compiler->silenced;
    compiler->own_subtrees = TW_NEW_ARRAY(&compiler->arena, tw_tree *, count);
    compiler->silenced = silenced ? TW_NEW_ARRAY(&compiler->arena, uint32_t, count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        compiler->own_subtrees[i] = s->elements.items[i].subtree;
        if (silenced)
            compiler->silenced[i] = silenced[s->elements.items[i].original];
    }
}

void tw_supply_ports(tw_compiler *compiler) {
    const tw_source *source = compiler->source;
    compiler->element_count = source->element_count;
    if (!source->supplies.count)
        return;
    supplier s = {.compiler = compiler,
                  .selection.arena = &compiler->arena,
                  .marks = TW_NEW_ARRAY(&compiler->arena, uint8_t, source->element_count)};
    for (uint32_t i = 0; i < source->element_count; i++)
        (void)TW_PUSH(&compiler->arena, s.elements, (copied_element){i, NULL});
    tw_index_selectors(&s.selection, &source->supplies);
    supply_trees(&s);
    extend_tables(&s);
    if (!s.is_cut_short && !compiler->lacks_files)
        report_unmatched(&s);
}
