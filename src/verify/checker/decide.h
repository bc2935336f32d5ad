/* The checks behind checker.h. Their rulings are in borrowed memory, and they may be abandoned. */
#ifndef TW_VERIFY_CHECKER_DECIDE_H
#define TW_VERIFY_CHECKER_DECIDE_H

#include "verify/checker.h"
#include "verify/checker/workspace.h"

typedef struct tw_question {
    const tw_graph *graph;
    const tw_formula *formula;
    const tw_premises *premises;
} tw_question;

typedef tw_ruling tw_decider(tw_workspace *work, tw_question question);

tw_decider tw_decide_ltl;
tw_decider tw_decide_ctl;
tw_decider tw_decide_errors;
tw_decider tw_decide_progress;

/* These give TW_VIOLATED, with a reason, for a formula that is vacuous. */
tw_decider tw_decide_ltl_vacuity;
tw_decider tw_decide_ctl_vacuity;

#endif
