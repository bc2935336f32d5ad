/* Random trees, crossover and mutations. */
#ifndef TW_EVOLVE_BREEDING_H
#define TW_EVOLVE_BREEDING_H

#include "evolve/grammar.h"

/* Works on `child`, which must have room for `most_genes`. A change that would need more is left
 * out. The grammar must have a leaf and a control. */
typedef struct tw_breeder {
    const tw_grammar *grammar;
    uint32_t most_genes;
    uint64_t dice;
    tw_genome child;
} tw_breeder;

uint32_t tw_draw_below(tw_breeder *breeder, uint32_t count);

void tw_clone_genome(tw_breeder *breeder, tw_genome parent);
void tw_grow_genome(tw_breeder *breeder);
/* Puts a subtree of the donor in the place of one of the child's, or beside it. */
void tw_cross_genome(tw_breeder *breeder, tw_genome donor);
/* Inserts, deletes, changes a node's type or perturbs a number. */
void tw_mutate_genome(tw_breeder *breeder);

/* Whether the genes are one tree of the grammar. */
bool tw_is_genome(const tw_grammar *grammar, tw_genome genome);

#endif
