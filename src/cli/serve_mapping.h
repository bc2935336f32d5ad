/* The mapping file of `tickwood plan`, as the trees of a performer of PlanSys2's actions. */
#ifndef TW_CLI_SERVE_MAPPING_H
#define TW_CLI_SERVE_MAPPING_H

#include "cli/command.h"
#include "plan/tree/mapping.h"
#include "serve/repertoire.h"

/* Starts as all zeros, and must not move. */
typedef struct served_mapping {
    tw_arena arena;
    tw_findings findings;
    const tw_plan_mapping *mapping; /* NULL where the line gives none */
    const char *folder;
    const char **durations; /* by action; NULL where it is not one number */
    tw_repertoire repertoire;
} served_mapping;

/* False after a message. */
bool served_mapping_open(served_mapping *served, const command_line *line);
void served_mapping_close(served_mapping *served);

#endif
