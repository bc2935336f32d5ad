/* Reads the tree that an evolution starts from. */
#include <math.h>

#include "compile/text.h"
#include "evolve/grammar.h"

typedef struct ancestor_reader {
    tw_grammar *grammar;
    tw_arena *arena;
    TW_VECTOR(tw_gene) genes;
} ancestor_reader;

static tw_value number_in(const char *text, size_t size) {
    size = tw_trim(&text, size);
    return tw_spell_number(text, size);
}

/* Where the piece is tuned, this also reads the element's value. */
static bool is_instance(const tw_piece *piece, const tw_element *element, double *value) {
    const tw_attribute *given = element->attributes;
    const tw_attribute *wanted = piece->element->attributes;
    if (strcmp(piece->element->tag, element->tag) != 0 ||
        (piece->role == TW_PIECE_LEAF && (element->children || piece->element->children)))
        return false;
    for (; given && wanted; given = given->next, wanted = wanted->next) {
        const char *text = tw_attribute_value(element, wanted->name);
        size_t opening = strlen(wanted->value);
        if (!text || strncmp(text, wanted->value, opening) != 0)
            return false;
        tw_value number = number_in(text + opening, strlen(text + opening));
        if (wanted == piece->tuned ? number.type != TW_REAL : text[opening] != '\0')
            return false;
        *value = wanted == piece->tuned ? number.as.real : *value;
    }
    return !given && !wanted;
}

/* `piece` is added unless the grammar has one like it. */
static void add_gene(ancestor_reader *r, const tw_element *element, tw_piece piece,
                     uint32_t depth) {
    tw_grammar *grammar = r->grammar;
    tw_gene gene = {.depth = depth};
    for (;; gene.piece++) {
        if (gene.piece == grammar->pieces.count)
            tw_add_piece(grammar, piece);
        const tw_piece *known = &grammar->pieces.items[gene.piece];
        gene.value = 0;
        if ((known->role == piece.role && is_instance(known, element, &gene.value)) ||
            known->element == piece.element)
            break;
    }
    (void)TW_PUSH(r->arena, r->genes, gene);
}

/* An entry that the experiment gives no range may move by as much as its threshold is. */
static tw_tuning tuning_for(const tw_grammar *grammar, const char *key, size_t size, double value) {
    for (uint32_t i = 0; i < grammar->thresholds.count; i++)
        if (tw_is_word(key, size, grammar->thresholds.items[i].key))
            return grammar->thresholds.items[i].tuning;
    double reach = fabs(value) > 1e-9 ? fabs(value) : 1;
    return (tw_tuning){value - reach, value + reach, false};
}

/* A condition that ends in one of < <= > >= and a number has that number tuned. */
static tw_piece piece_for_leaf(ancestor_reader *r, const tw_element *element) {
    tw_piece piece = {.role = TW_PIECE_LEAF, .element = element};
    const tw_attribute *code = tw_attribute_named(element, "code");
    const char *sign = NULL;
    for (const char *at = code ? code->value : ""; (at = strpbrk(at, "<>")); at++)
        sign = at;
    if (!code || !sign || strcmp(element->tag, "ScriptCondition") != 0)
        return piece;
    const char *digits = sign + 1 + strspn(sign + 1, "= ");
    tw_value number = number_in(digits, strlen(digits));
    if (number.type != TW_REAL || !isfinite(4 * number.as.real))
        return piece;
    while (sign > code->value && tw_is_space(sign[-1]))
        sign--;
    const char *key = sign;
    while (key > code->value && tw_is_name_byte(key - 1))
        key--;
    piece.tuning = tuning_for(r->grammar, key, (size_t)(sign - key), number.as.real);
    tw_element *opening = tw_new_piece_element(r->grammar, element->tag, element->place);
    piece.element = opening;
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (given != code)
            tw_add_piece_attribute(r->grammar, opening, given->name, given->value);
    piece.tuned = tw_add_piece_attribute(
        r->grammar, opening, "code",
        tw_arena_text(r->arena, code->value, (size_t)(digits - code->value)));
    return piece;
}

static bool has_only(const tw_element *element, const char *attribute) {
    const tw_attribute *first = element->attributes;
    return !first || (!first->next && !strcmp(first->name, attribute));
}

/* With no description, which would soon be untrue, and with `<Action ID="Dock"/>` as the
 * experiment spells it. */
static tw_element *plain_copy(ancestor_reader *r, const tw_element *element) {
    tw_element *copy = tw_arena_copy(r->arena, element, 1, sizeof *element);
    copy->attributes = NULL;
    const char *id = tw_attribute_value(element, "ID");
    bool is_explicit = id && (!strcmp(copy->tag, "Action") || !strcmp(copy->tag, "Condition"));
    for (uint32_t i = 0; is_explicit && i < r->grammar->pieces.count; i++)
        if (!strcmp(r->grammar->pieces.items[i].element->tag, id))
            copy->tag = id;
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (given->value != copy->tag &&
            (strcmp(given->name, "_description") != 0 || strstr(given->value, "tickwood-ignore")))
            tw_add_piece_attribute(r->grammar, copy, given->name, given->value);
    return copy;
}

/* A node with several children that is no evolvable control stays whole, as a leaf. */
static void add_node(ancestor_reader *r, const tw_element *original, uint32_t depth) {
    tw_element *element = plain_copy(r, original);
    tw_piece piece = {.role = TW_PIECE_DECORATOR, .element = element};
    if (!strcmp(element->tag, "AutonomyGate"))
        tw_find(r->grammar->findings, true, element->place,
                "no operator answers in an episode, so evolution would remove this gate");
    if (element->children && tw_is_evolvable_control(element->tag) && has_only(element, "name")) {
        element->attributes = NULL;
        piece.role = TW_PIECE_CONTROL;
    } else if (element->child_count != 1) {
        piece = piece_for_leaf(r, element);
    }
    add_gene(r, element, piece, depth);
    for (const tw_element *child = element->children; child && piece.role != TW_PIECE_LEAF;
         child = child->next)
        add_node(r, child, depth + 1);
}

/* It is no longer among the subtrees, so that its ID may be that of the evolved tree. */
static const tw_element *take_main_tree(tw_grammar *grammar, const tw_element *root) {
    const char *id = tw_attribute_value(root, "main_tree_to_execute");
    const tw_element *main = NULL;
    uint32_t found = 0;
    for (const tw_element *tree = root->children; tree; tree = tree->next) {
        const char *own = tw_attribute_value(tree, "ID");
        if (!strcmp(tree->tag, "BehaviorTree") && (!id || (own && !strcmp(own, id)))) {
            main = tree;
            found++;
        }
    }
    for (uint32_t i = 0; i < grammar->subtrees.count; i++)
        if (grammar->subtrees.items[i] == main)
            grammar->subtrees.items[i] = grammar->subtrees.items[--grammar->subtrees.count];
    if (found == 1 && main->child_count == 1)
        return main->children;
    tw_find(grammar->findings, true, root->place, "the file needs one main tree, with one root");
    return NULL;
}

tw_genome tw_read_ancestor(tw_grammar *grammar, const tw_registry *registry, const char *path) {
    ancestor_reader r = {.grammar = grammar, .arena = grammar->findings->arena};
    const tw_element *root = tw_add_subtrees(grammar, registry, &(tw_document){.name = path});
    const tw_element *top = root ? take_main_tree(grammar, root) : NULL;
    if (!top)
        return (tw_genome){0};
    /* The experiment's own attempts, which an earlier evolution has written. */
    const char *count = tw_attribute_value(top, "num_attempts");
    if (!strcmp(top->tag, "RetryUntilSuccessful") && top->child_count == 1 && count &&
        has_only(top, "num_attempts") &&
        !strcmp(count, tw_arena_format(r.arena, "%u", grammar->attempts)))
        top = top->children;
    add_node(&r, top, 0);
    return (tw_genome){r.genes.items, r.genes.count};
}
