/* The trees that are timed, and the work that a tick of each must do. */
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <tickwood/tickwood.h>

/* The leaves of every generated tree repeat themselves after this many ticks. */
enum { CYCLE_TICKS = 50 };

typedef struct effort {
    double calls;  /* of users' leaves */
    double halts;  /* of users' leaves */
    double writes; /* of entries */
} effort;

enum { MAX_ENTRIES = 4 };

typedef struct workload {
    const char *name;
    void (*write_trees)(FILE *xml); /* NULL where `name` is the path of a tree file */
    uint32_t nodes;
    effort per_tick;
    int period_ms;
    uint32_t instances; /* ticked in turn */
    bool is_extra;      /* left out of the geometric mean */
    struct {
        const char *name;
        double number;
        const char *text; /* if NULL, the value is `number` */
    } entries[MAX_ENTRIES];
} workload;

extern const workload workloads[];
extern const size_t workload_count;

workload workload_of_file(const char *path);

size_t entry_count_of(const workload *work);

/* The whole document, which the caller frees. */
char *xml_of(const workload *work);

#endif
