/* Drives a tree at random and prints all that can be seen of it, alike on a host and on a board. */
#ifndef TESTS_FIRMWARE_TRIAL_H
#define TESTS_FIRMWARE_TRIAL_H

#include <tickwood/registry.h>

/* The first entries of every program, which the trial writes. */
enum { N, FLAG, WORD, GOAL, LAG, PLACE, HALTS, DRIVEN_ENTRY_COUNT };

void run_trial(const tw_program *program, uint32_t number);
void print_value(tw_value value);

/* The leaves and the function that random trees use, without the C library. */
bool add_trial_leaves(tw_registry *registry);

/* Only on the board: the compiled programs, and then NULL. */
extern const tw_program *const trial_programs[];

#endif
