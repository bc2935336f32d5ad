/* Writing a program as C, for firmware. This is what `tickwood compile` does. */
#ifndef TICKWOOD_EMIT_H
#define TICKWOOD_EMIT_H

#include <tickwood/load.h>

/* How both files start. */
#define TW_C_BANNER "/* Do not edit: Tickwood wrote this"

typedef struct tw_c_output {
    const char *prefix;      /* of the names that are made for this tree */
    const char *header_name; /* as the code includes it */
    FILE *code;
    FILE *header;
} tw_c_output;

/* The RAM that a tree needs on a Cortex-M, in bytes. */
typedef struct tw_footprint {
    size_t state;
    size_t pool;  /* unless the firmware chooses another size */
    size_t stack; /* of any call into the engine, built with -Os; the firmware's callbacks add
                     theirs */
} tw_footprint;

/* Compiles as tw_compile does, but also takes node types that have only a model, and functions that
 * are not registered. False after reporting every fault; the streams are then of no use. The caller
 * checks them for write errors. */
TW_API bool tw_emit_c(const tw_source *source, const tw_load_options *options,
                      const tw_c_output *output, tw_footprint *footprint);

#endif
