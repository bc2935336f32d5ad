/* Which of a source's supplies are for a node. A selector is a path as logic/names.h has it: each
 * step is a name or a type, and the steps need not be adjacent. All selectors are followed at once
 * on the way down a tree, so a node costs only the beginnings of selectors that lead to it. */
#ifndef TW_COMPILE_SELECTORS_H
#define TW_COMPILE_SELECTORS_H

#include "compile/source.h"

/* A selector, or the first steps of one. */
typedef struct tw_selector {
    TW_VECTOR(const tw_supply *) supplies;
    uint32_t number;
    uint32_t steps;
    bool goes_on; /* a longer one starts with it */
    bool is_open; /* a node above the present one fits it */
    bool has_matched;
    bool fits_plan_action;
    /* In the tree that is being walked. */
    uint32_t leaves;
    uint32_t others;
} tw_selector;

typedef struct tw_match {
    tw_selector *selector;
    tw_element *element;
    bool by_name;
    bool is_leaf;
} tw_match;

/* Start one with an arena that has an escape. */
typedef struct tw_selection {
    tw_arena *arena;
    tw_map steps; /* in the space of the selector that they go on from */
    TW_VECTOR(tw_selector *) selectors;
    TW_VECTOR(tw_selector *) open; /* put its count back with tw_leave_node */
    TW_VECTOR(tw_match) matches;   /* those of one element are adjacent */
} tw_selection;

void tw_index_selectors(tw_selection *selection, const tw_supplies *supplies);

/* Adds the node's matches. Returns what tw_leave_node takes, once the nodes below it are done. */
uint32_t tw_enter_node(tw_selection *selection, tw_element *element, const char *type_name,
                       bool is_leaf);
void tw_leave_node(tw_selection *selection, uint32_t entered);

#endif
