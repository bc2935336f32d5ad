/* PlanSys2's actions as a mapping file has them, for a server that knows nothing of PDDL. */
#ifndef TW_SERVE_REPERTOIRE_H
#define TW_SERVE_REPERTOIRE_H

#include <stddef.h>

typedef struct tw_mapped_skill {
    const char *name;
    const char *file; /* the name of its tree's text, whose relative paths start there */
    size_t parameter_count;
    const char *const *example; /* arguments to try the tree with, or NULL */
} tw_mapped_skill;

typedef struct tw_repertoire {
    const tw_mapped_skill *skills;
    size_t count;
    /* The XML for one of them, with a name of PDDL for each parameter. The caller frees it. */
    char *(*write_tree)(void *context, size_t skill, const char *const *arguments);
    void *context;
} tw_repertoire;

#endif
