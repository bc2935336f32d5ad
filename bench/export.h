#ifndef BENCH_EXPORT_H
#define BENCH_EXPORT_H

#include "subject.h"

/* Writes NAME.xml, and NAME.json: a scenario of that many ticks whose mocks answer as the leaves
 * do. With `ticks` 0, a smaller tree gets more ticks. */
void export_workload(const subject *tree, const char *folder, long ticks);

#endif
