#include "verify/checker/decide.h"

struct tw_checker {
    tw_workspace work;
};

static const tw_premises no_premises;

tw_checker *tw_open_checker(tw_arena *arena, const tw_budget *budget) {
    tw_checker *checker = TW_NEW(arena, tw_checker);
    checker->work.lasting = arena;
    checker->work.scratch.allocator = arena->allocator;
    checker->work.budget = budget;
    return checker;
}

void tw_close_checker(tw_checker *checker) {
    if (checker)
        tw_free_workspace(&checker->work);
}

static tw_ruling keep(tw_arena *arena, tw_ruling ruling) {
    tw_lasso *lasso = &ruling.lasso;
    if (lasso->count)
        lasso->edges = tw_arena_copy(arena, lasso->edges, lasso->count, sizeof *lasso->edges);
    if (ruling.reason)
        ruling.reason = tw_arena_string(arena, ruling.reason);
    return ruling;
}

static tw_ruling ask(tw_checker *checker, tw_decider *decide, const tw_question *question) {
    tw_workspace *work = &checker->work;
    tw_clear_workspace(work);
    if (setjmp(work->stop))
        return (tw_ruling){.verdict = TW_UNDECIDED, .reason = work->why_stopped};
    return keep(work->lasting, decide(work, *question));
}

tw_ruling tw_check_ltl(tw_checker *checker, const tw_graph *graph, const tw_formula *formula,
                       const tw_premises *premises) {
    return ask(checker, tw_decide_ltl, &(tw_question){graph, formula, premises});
}

tw_ruling tw_check_ctl(tw_checker *checker, const tw_graph *graph, const tw_formula *formula,
                       const tw_premises *premises) {
    return ask(checker, tw_decide_ctl, &(tw_question){graph, formula, premises});
}

tw_ruling tw_check_errors(tw_checker *checker, const tw_graph *graph) {
    return ask(checker, tw_decide_errors, &(tw_question){graph, NULL, &no_premises});
}

tw_ruling tw_check_progress(tw_checker *checker, const tw_graph *graph) {
    return ask(checker, tw_decide_progress, &(tw_question){graph, NULL, &no_premises});
}

const char *tw_why_vacuous(tw_checker *checker, const tw_graph *graph, const tw_formula *formula,
                           tw_logic logic, const tw_premises *premises) {
    tw_decider *decide = logic == TW_LOGIC_CTL ? tw_decide_ctl_vacuity : tw_decide_ltl_vacuity;
    tw_ruling ruling = ask(checker, decide, &(tw_question){graph, formula, premises});
    return ruling.verdict == TW_VIOLATED ? ruling.reason : NULL;
}
