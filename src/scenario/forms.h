/* Checking the shape of a YAML file: its collections, and its mappings whose keys are fixed. */
#ifndef TW_SCENARIO_FORMS_H
#define TW_SCENARIO_FORMS_H

#include "scenario/yaml_file.h"

typedef struct tw_yaml_form {
    const char *subject;     /* "an event" */
    const char *const *keys; /* ends with NULL */
} tw_yaml_form;

/* The first child of a collection of that kind. One that is left out or null has none. */
const tw_yaml *tw_yaml_first_in(tw_findings *findings, const tw_yaml *node, tw_yaml_kind kind,
                                const char *subject);

/* Puts each key's value at that key's index in `values`. False if there was a finding. */
bool tw_yaml_read_form(tw_findings *findings, const tw_yaml *node, const tw_yaml_form *form,
                       const tw_yaml **values);

/* tw_yaml_refuse, where a number or a boolean was wanted. */
void tw_yaml_refuse_scalar(tw_findings *findings, const tw_yaml *node, const char *subject,
                           const char *wanted);

/* A whole number, 1 or more; 0 after a finding. */
uint64_t tw_yaml_count(tw_findings *findings, const tw_yaml *node, const char *subject);

/* False where the node is NULL, and after a finding. */
bool tw_yaml_flag(tw_findings *findings, const tw_yaml *node, const char *subject);

#endif
