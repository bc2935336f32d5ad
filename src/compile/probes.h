/* Scripts that are compiled with a tree but are no part of it: a formula's or a test's questions
 * about the root blackboard. */
#ifndef TW_COMPILE_PROBES_H
#define TW_COMPILE_PROBES_H

#include <tickwood/instance.h>

#include "compile/diagnostics.h"

typedef struct tw_probe {
    const char *script;
    tw_place place; /* of its first character */
    /* The script is `exists(ENTRY)`, and the entry must also have been written at the tick's time.
     */
    bool asks_for_write;
} tw_probe;

typedef struct tw_probe_list {
    TW_VECTOR(tw_probe) list;
    tw_map facts; /* for the parser of formulas: a script to its tw_fact */
} tw_probe_list;

/* tw_compile with probes. One that assigns, or that names an entry which neither the tree nor
 * `options->entries` has, is an error. The probes change no node's or entry's number. */
tw_program *tw_compile_probed(const tw_source *source, const tw_load_options *options,
                              const tw_probe_list *probes);

/* The same, but node types that are unknown or have only a model are let pass in silence, unless
 * `options->strict`; their tw_node_info has no `type`. The program is for analysis, and must not be
 * ticked as it is. `probes` may be NULL. */
tw_program *tw_compile_abstract(const tw_source *source, const tw_load_options *options,
                                const tw_probe_list *probes);

/* The entry of a probe that asks for a write, or else TW_NO_ENTRY. */
tw_entry tw_entry_asked_for(const tw_program *program, uint32_t probe);

/* Between ticks. TW_SUCCESS, TW_FAILURE, or TW_ERROR, as on an entry with no value. */
tw_status tw_ask_probe(tw_instance *instance, uint32_t probe);

/* A probe that raises an error does not hold. */
static inline bool tw_probe_holds(tw_instance *instance, uint32_t probe) {
    return tw_ask_probe(instance, probe) == TW_SUCCESS;
}

#endif
