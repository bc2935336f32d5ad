#ifndef TW_KNOWLEDGE_SPARQL_RESULTS_H
#define TW_KNOWLEDGE_SPARQL_RESULTS_H

#include "knowledge/backend.h"

/* Fills in the errand's reply from SPARQL 1.1's JSON results. */
void read_results(tw_errand *errand, const char *json, size_t size);

#endif
