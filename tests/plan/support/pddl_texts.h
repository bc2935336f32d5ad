/* A domain and a problem that a test writes out. */
#ifndef TESTS_PLAN_SUPPORT_PDDL_TEXTS_H
#define TESTS_PLAN_SUPPORT_PDDL_TEXTS_H

#include "plan/pddl/pddl.h"

/* It is emptied by each reading, whose texts may be in it. */
extern tw_arena pddl_arena;
extern tw_findings pddl_findings;

/* Of the files "domain" and "problem"; NULL after an error. */
const tw_pddl_problem *read_pddl_files(void);
/* Each text is what follows its heading. An error fails the test. */
const tw_pddl_problem *read_pddl_texts(const char *domain, const char *problem);
/* For the end of a suite. */
int forget_pddl(void **unused);

#endif
