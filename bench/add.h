#ifndef BENCH_ADD_H
#define BENCH_ADD_H

#include <tickwood/registry.h>

/* `sum = a + b`, through three ports. */
extern const tw_node_type add_type;

#endif
