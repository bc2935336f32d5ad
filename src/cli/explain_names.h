/* Finding the node that a user means. */
#ifndef TW_CLI_EXPLAIN_NAMES_H
#define TW_CLI_EXPLAIN_NAMES_H

#include <tickwood/program.h>

/* By its name, its type, a path such as "Dock/Approach" whose steps need not be adjacent, or a
 * number such as "#12". TW_NO_NODE, after a message, unless exactly one fits. */
tw_node_id find_node(const tw_program *program, const char *given);

#endif
