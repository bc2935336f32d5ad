/* Root entries as a user names and spells them, in a scenario or on the command line. */
#ifndef TW_SCENARIO_ENTRIES_H
#define TW_SCENARIO_ENTRIES_H

#include <tickwood/program.h>
#include <tickwood/tables.h>

#include "host/entries.h"
#include "scenario/yaml_file.h"

/* As tw_value_for_entry, for any value in a file: only the entry tells whether a list or a mapping
 * is an object's literal. */
tw_value tw_yaml_value_for_entry(tw_findings *findings, const tw_program *program, tw_entry entry,
                                 const tw_yaml *written);

/* Writes the value at time 0. If the entry refuses it, that is an error at `written`. */
void tw_try_write(tw_findings *findings, tw_instance *instance, tw_entry entry, tw_value value,
                  const tw_yaml *written);

/* The entry that the node's port of that name is bound to, or TW_NO_ENTRY. */
tw_entry tw_entry_of_port(const tw_program *program, tw_node_id node, const char *port);
/* What a key of a mock's `set` means for this leaf: that, or else a root entry, or TW_NO_ENTRY. */
tw_entry tw_entry_of_effect(const tw_program *program, tw_node_id leaf, const char *key);

/* NULL past the node's last port. */
const char *tw_name_of_port(const tw_program *program, tw_node_id node, uint32_t port);

/* An error, with a suggestion: the tree has no root entry of this name. */
void tw_refuse_entry(tw_findings *findings, const tw_program *program, const tw_yaml *name);

/* Considers the root entries that the tree names. */
void tw_consider_entries(tw_nearest *nearest, const tw_program *program);

#endif
