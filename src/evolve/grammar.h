/* What evolved trees are made of, and how one becomes a source or XML. */
#ifndef TW_EVOLVE_GRAMMAR_H
#define TW_EVOLVE_GRAMMAR_H

#include "compile/source.h"

#define TW_EVOLVED_TREE "Evolved"

typedef enum tw_piece_role {
    TW_PIECE_LEAF, /* an element with all that is in it */
    TW_PIECE_DECORATOR,
    TW_PIECE_CONTROL,
    TW_PIECE_ROLES
} tw_piece_role;

typedef struct tw_tuning {
    double least, most;
    bool whole;
} tw_tuning;

typedef struct tw_piece {
    tw_piece_role role;
    const tw_element *element;
    const tw_attribute *tuned; /* NULL, or the one after whose text a gene's value is written */
    tw_tuning tuning;
} tw_piece;

typedef struct tw_threshold {
    const char *key;
    tw_tuning tuning;
    tw_place place;
} tw_threshold;

/* Start one as {.findings = ...}, whose arena must have an escape and holds all of this. */
typedef struct tw_grammar {
    tw_findings *findings;
    TW_VECTOR(tw_piece) pieces;
    TW_VECTOR(uint32_t) by_role[TW_PIECE_ROLES];
    TW_VECTOR(tw_threshold) thresholds;
    TW_VECTOR(const tw_element *) subtrees; /* each is copied into the trees that use it */
    uint32_t attempts;                      /* above 1, a RetryUntilSuccessful is the root */
    /* Each may be NULL: siblings that run first, if one node runs last. */
    const tw_element *prologue, *epilogue;
    tw_map models;      /* by ID; copied too, since a subtree's has the defaults of its ports */
    const char *output; /* the file that relative paths in ports start from */
    TW_VECTOR(tw_source *) sources; /* that its elements are in */
} tw_grammar;

/* A tree's genes are in pre-order, so a subtree is a gene and the deeper ones that follow it. */
typedef struct tw_gene {
    uint32_t piece;
    uint32_t depth;
    double value;
} tw_gene;

typedef struct tw_genome {
    tw_gene *genes;
    uint32_t count;
} tw_genome;

/* The gene after the subtree that starts at `at`. */
static inline uint32_t tw_subtree_end(tw_genome genome, uint32_t at) {
    uint32_t end = at + 1;
    while (end < genome.count && genome.genes[end].depth > genome.genes[at].depth)
        end++;
    return end;
}

static inline const tw_piece *tw_piece_at(const tw_grammar *grammar, tw_genome genome,
                                          uint32_t at) {
    return &grammar->pieces.items[genome.genes[at].piece];
}

/* grammar.c */

/* The controls whose children may be added, dropped and merged freely; and then NULL. */
extern const char *const tw_evolvable_controls[];
bool tw_is_evolvable_control(const char *tag);

tw_element *tw_new_piece_element(tw_grammar *grammar, const char *tag, tw_place place);
const tw_attribute *tw_add_piece_attribute(tw_grammar *grammar, tw_element *element,
                                           const char *name, const char *value);
void tw_add_piece(tw_grammar *grammar, tw_piece piece);

/* Reads XML, from the file unless the document has a text, and takes its trees as subtrees. Gives
 * the file's root, or NULL after a finding. */
const tw_element *tw_add_subtrees(tw_grammar *grammar, const tw_registry *registry,
                                  const tw_document *document);
const tw_element *tw_subtree_named(const tw_grammar *grammar, const char *id);
void tw_close_grammar(tw_grammar *grammar);

/* ancestor.c: the main tree of a file, with pieces added for what the grammar lacks. It has no
 * genes after a finding. */
tw_genome tw_read_ancestor(tw_grammar *grammar, const tw_registry *registry, const char *path);

/* spelling.c: both give the same elements. */

/* NULL without memory. */
tw_source *tw_genome_source(const tw_grammar *grammar, tw_genome genome,
                            const tw_registry *registry);
/* False without memory. */
bool tw_write_genome(const tw_grammar *grammar, tw_genome genome, const char *comment, FILE *out);

#endif
