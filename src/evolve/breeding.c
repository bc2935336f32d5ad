#include "evolve/breeding.h"

#include <math.h>
#include <string.h>

#include <tickwood/evolve.h>

enum { MOST_FIRST_MUTATIONS = 6 };

uint32_t tw_draw_below(tw_breeder *breeder, uint32_t count) {
    return (uint32_t)(tw_random_bits(&breeder->dice) % count);
}

static bool one_in(tw_breeder *b, uint32_t count) {
    return !tw_draw_below(b, count);
}

static tw_piece_role role_at(const tw_breeder *b, uint32_t at) {
    return tw_piece_at(b->grammar, b->child, at)->role;
}

/* To three or four digits of its range, so that people can read it. */
static double settle(tw_tuning tuning, double value) {
    double digits = tuning.whole ? 0 : 3 - floor(log10(tuning.most - tuning.least));
    double scale = pow(10, fabs(digits));
    value = digits < 0 ? round(value / scale) * scale : round(value * scale) / scale;
    return fmin(fmax(value, tuning.least), tuning.most) + 0.0;
}

static tw_gene random_gene(tw_breeder *b, tw_piece_role role) {
    const tw_grammar *grammar = b->grammar;
    tw_gene gene = {
        .piece = grammar->by_role[role].items[tw_draw_below(b, grammar->by_role[role].count)]};
    const tw_piece *piece = &grammar->pieces.items[gene.piece];
    tw_tuning range = piece->tuning;
    if (piece->tuned)
        gene.value =
            settle(range, range.least + tw_random_fraction(&b->dice) * (range.most - range.least));
    return gene;
}

/* Replaces the genes from `at` to `end` with a subtree, whose root gets this depth. */
static void splice(tw_breeder *b, uint32_t at, uint32_t end, tw_genome part, uint32_t depth) {
    tw_genome *child = &b->child;
    uint32_t count = child->count - (end - at) + part.count;
    if (count > b->most_genes)
        return;
    memmove(child->genes + at + part.count, child->genes + end,
            (child->count - end) * sizeof(tw_gene));
    for (uint32_t i = 0; i < part.count; i++) {
        child->genes[at + i] = part.genes[i];
        child->genes[at + i].depth += depth - part.genes[0].depth;
    }
    child->count = count;
}

static uint32_t parent_of(const tw_breeder *b, uint32_t at) {
    uint32_t parent = at;
    while (b->child.genes[parent].depth >= b->child.genes[at].depth)
        parent--;
    return parent;
}

static bool may_have_siblings(const tw_breeder *b, uint32_t at) {
    return at && role_at(b, parent_of(b, at)) == TW_PIECE_CONTROL;
}

/* There must be room for one more. */
static void wrap(tw_breeder *b, uint32_t at, tw_piece_role role) {
    tw_gene above = random_gene(b, role);
    /* A control of its parent's type would change nothing. */
    for (int draws = 0; at && draws < 4 && above.piece == b->child.genes[parent_of(b, at)].piece;
         draws++)
        above = random_gene(b, role);
    uint32_t depth = b->child.genes[at].depth;
    for (uint32_t i = at, end = tw_subtree_end(b->child, at); i < end; i++)
        b->child.genes[i].depth++;
    splice(b, at, at, (tw_genome){&above, 1}, depth);
}

/* Its children take its place. */
static void unwrap(tw_breeder *b, uint32_t at) {
    for (uint32_t i = at + 1, end = tw_subtree_end(b->child, at); i < end; i++)
        b->child.genes[i].depth--;
    splice(b, at, at + 1, (tw_genome){0}, 0);
}

/* Drops each control that has one child, or a parent of its own type, and so does nothing. */
static void tidy(tw_breeder *b) {
    const tw_gene *genes = b->child.genes;
    for (uint32_t at = 0; at < b->child.count;) {
        if (role_at(b, at) == TW_PIECE_CONTROL &&
            (tw_subtree_end(b->child, at + 1) == tw_subtree_end(b->child, at) ||
             (at && genes[parent_of(b, at)].piece == genes[at].piece)))
            unwrap(b, at);
        else
            at++;
    }
}

/* Before or after a node: as its sibling, or with it under a new control. */
static void insert_beside(tw_breeder *b, uint32_t at, tw_genome part) {
    if (b->child.count + part.count + 1 > b->most_genes)
        return;
    if (!may_have_siblings(b, at) || one_in(b, 3))
        wrap(b, at++, TW_PIECE_CONTROL);
    uint32_t place = one_in(b, 2) ? at : tw_subtree_end(b->child, at);
    splice(b, place, place, part, b->child.genes[at].depth);
}

static void insert_node(tw_breeder *b, uint32_t at) {
    tw_gene leaf = random_gene(b, TW_PIECE_LEAF);
    if (b->grammar->by_role[TW_PIECE_DECORATOR].count && b->child.count < b->most_genes &&
        one_in(b, 6))
        wrap(b, at, TW_PIECE_DECORATOR);
    else
        insert_beside(b, at, (tw_genome){&leaf, 1});
}

static void delete_node(tw_breeder *b, uint32_t at) {
    bool has_siblings = may_have_siblings(b, at);
    tw_piece_role role = role_at(b, at);
    if (role == TW_PIECE_DECORATOR || (role == TW_PIECE_CONTROL && has_siblings && one_in(b, 2)))
        unwrap(b, at);
    else if (has_siblings)
        splice(b, at, tw_subtree_end(b->child, at), (tw_genome){0}, 0);
}

static void change_type(tw_breeder *b, uint32_t at) {
    tw_gene gene = random_gene(b, role_at(b, at));
    splice(b, at, at + 1, (tw_genome){&gene, 1}, b->child.genes[at].depth);
}

/* A normal step, whose deviation is anything from a third of the range to a thousandth. Equal
 * numbers mostly move together, since `x < 5` and `x >= 5` are two sides of one decision. False if
 * the tree has no number. */
static bool perturb(tw_breeder *b) {
    uint32_t at = 0;
    uint32_t found = 0;
    for (uint32_t i = 0; i < b->child.count; i++)
        if (tw_piece_at(b->grammar, b->child, i)->tuned && one_in(b, ++found))
            at = i;
    if (!found)
        return false;
    tw_tuning range = tw_piece_at(b->grammar, b->child, at)->tuning;
    double deviation =
        (range.most - range.least) * pow(10, -0.5 - 2.5 * tw_random_fraction(&b->dice));
    double radius = sqrt(-2 * log(1 - tw_random_fraction(&b->dice)));
    double step = deviation * radius * cos(2 * M_PI * tw_random_fraction(&b->dice));
    if (range.whole)
        step = copysign(ceil(fabs(step)), step);
    double old = b->child.genes[at].value;
    double moved = settle(range, old + step);
    bool with_equals = !one_in(b, 4);
    for (uint32_t i = 0; i < b->child.count; i++) {
        const tw_piece *piece = tw_piece_at(b->grammar, b->child, i);
        if (i == at || (with_equals && piece->tuned && b->child.genes[i].value == old &&
                        piece->tuning.least == range.least && piece->tuning.most == range.most))
            b->child.genes[i].value = moved;
    }
    return true;
}

void tw_mutate_genome(tw_breeder *breeder) {
    static void (*const changes[])(tw_breeder *, uint32_t) = {insert_node, insert_node, delete_node,
                                                              change_type};
    if (one_in(breeder, 3) && perturb(breeder))
        return;
    tidy(breeder); /* so that each control has a child to spare */
    uint32_t at = tw_draw_below(breeder, breeder->child.count);
    changes[tw_draw_below(breeder, TW_COUNT(changes))](breeder, at);
    tidy(breeder);
}

void tw_cross_genome(tw_breeder *breeder, tw_genome donor) {
    uint32_t from = tw_draw_below(breeder, donor.count);
    tw_genome part = {donor.genes + from, tw_subtree_end(donor, from) - from};
    uint32_t at = tw_draw_below(breeder, breeder->child.count);
    if (one_in(breeder, 2))
        insert_beside(breeder, at, part);
    else
        splice(breeder, at, tw_subtree_end(breeder->child, at), part,
               breeder->child.genes[at].depth);
    tidy(breeder);
}

void tw_clone_genome(tw_breeder *breeder, tw_genome parent) {
    splice(breeder, 0, breeder->child.count, parent, 0);
}

void tw_grow_genome(tw_breeder *breeder) {
    tw_gene leaf = random_gene(breeder, TW_PIECE_LEAF);
    tw_clone_genome(breeder, (tw_genome){&leaf, 1});
    for (uint32_t left = tw_draw_below(breeder, MOST_FIRST_MUTATIONS + 1); left; left--)
        insert_node(breeder, tw_draw_below(breeder, breeder->child.count));
    tidy(breeder);
}

bool tw_is_genome(const tw_grammar *grammar, tw_genome genome) {
    if (!genome.count || genome.genes[0].depth || tw_subtree_end(genome, 0) != genome.count)
        return false;
    for (uint32_t at = 0; at < genome.count; at++) {
        const tw_gene *gene = &genome.genes[at];
        if (gene->piece >= grammar->pieces.count || !isfinite(gene->value))
            return false;
        tw_piece_role role = tw_piece_at(grammar, genome, at)->role;
        uint32_t end = tw_subtree_end(genome, at);
        if (role == TW_PIECE_LEAF ? end != at + 1
                                  : end == at + 1 || gene[1].depth != gene->depth + 1)
            return false;
        if (role == TW_PIECE_DECORATOR && tw_subtree_end(genome, at + 1) != end)
            return false;
    }
    return true;
}
