/* A workload, loaded and ready to be ticked. Every failure here ends the program. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include "workloads.h"

typedef struct subject {
    const workload *work;
    char *xml;
    tw_registry *registry;
    tw_program *program;
    uint64_t allocations; /* by everything that was made from the registry */
} subject;

/* The subject must stay where it is until it is closed. */
void open_subject(subject *tree, const workload *work);
void close_subject(subject *tree);

/* Another program from the same text. */
tw_program *load_program(const subject *tree);

/* An instance whose entries have the workload's first values. */
tw_instance *prepare_instance(const subject *tree);

#endif
