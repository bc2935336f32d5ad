/* Grounds and searches in an arena of its own, which is bounded, and freed before the answer is
 * given. */
#include "plan/search/search.h"

enum { MOST_MEBIBYTES = 2048 };

typedef struct workspace {
    tw_arena arena;
    jmp_buf escape;
    tw_allocator bounded;
    tw_arena *caller;
    size_t most_mebibytes;
    bool is_full;
    bool is_answered;
    tw_plan_answer answer;
} workspace;

static void *resize_within_bound(void *context, void *memory, size_t size) {
    workspace *w = context;
    if (size && w->arena.total + size > w->most_mebibytes << 20) {
        w->is_full = true;
        return NULL;
    }
    return tw_resize(w->caller->allocator, memory, size);
}

static tw_plan_answer solve(tw_arena *arena, const tw_pddl_problem *problem,
                            const tw_budget *budget) {
    const tw_ground_task *task = tw_ground_reachable(arena, problem, budget);
    if (!task)
        return (tw_plan_answer){.result = TW_PLAN_GAVE_UP, .reason = TW_PLAN_WAS_STOPPED};
    const char *reason = tw_explain_false_goal(arena, task, budget);
    if (reason)
        return (tw_plan_answer){.result = TW_PLAN_IMPOSSIBLE, .reason = reason};
    for (uint32_t i = 0; i < task->actions.count; i++)
        if (task->actions.items[i].span)
            return tw_find_temporal_plan(arena, task, budget);
    tw_search_answer found = tw_search_task(arena, task, NULL, budget);
    tw_plan_answer answer = {
        .result = found.result, .reason = found.reason, .states = found.states};
    for (uint32_t i = 0; i < found.actions.count; i++) {
        tw_pddl_call call = task->actions.items[found.actions.items[i]].call;
        (void)TW_PUSH(arena, answer.plan, (tw_plan_step){.call = call, .time = i});
    }
    return answer;
}

static void solve_or_escape(workspace *w, const tw_pddl_problem *problem, const tw_budget *budget) {
    if (setjmp(w->escape))
        return;
    w->answer = solve(&w->arena, problem, budget);
    w->is_answered = true;
}

/* Without an escape, so that the workspace is freed even if this fails. */
static bool copy_answer(tw_arena *arena, const tw_pddl_domain *domain, tw_plan_answer *answer) {
    if (answer->reason) {
        answer->reason = tw_arena_string(arena, answer->reason);
        if (!answer->reason)
            return false;
    }
    tw_plan_steps *plan = &answer->plan;
    plan->items = tw_arena_copy(arena, plan->items, plan->count, sizeof *plan->items);
    plan->capacity = plan->count;
    for (uint32_t i = 0; plan->items && i < plan->count; i++) {
        tw_pddl_call *call = &plan->items[i].call;
        uint32_t count = domain->actions.items[call->action].parameters.count;
        call->arguments = tw_arena_copy(arena, call->arguments, count, sizeof *call->arguments);
        if (!call->arguments)
            return false;
    }
    return plan->items != NULL;
}

tw_plan_answer tw_find_plan(tw_arena *arena, const tw_pddl_problem *problem,
                            const tw_budget *budget) {
    return tw_find_plan_within(arena, problem, budget, MOST_MEBIBYTES);
}

tw_plan_answer tw_find_plan_within(tw_arena *arena, const tw_pddl_problem *problem,
                                   const tw_budget *budget, uint64_t most_mebibytes) {
    workspace w = {.caller = arena,
                   .most_mebibytes =
                       most_mebibytes < MOST_MEBIBYTES ? most_mebibytes : MOST_MEBIBYTES};
    w.bounded = (tw_allocator){.resize = resize_within_bound, .context = &w};
    w.arena = (tw_arena){.allocator = &w.bounded, .escape = &w.escape};
    solve_or_escape(&w, problem, budget);

    jmp_buf *escape = arena->escape;
    arena->escape = NULL;
    bool is_copied = w.is_answered && copy_answer(arena, problem->domain, &w.answer);
    arena->escape = escape;
    tw_arena_free(&w.arena);
    if (is_copied)
        return w.answer;
    return (tw_plan_answer){
        .result = TW_PLAN_GAVE_UP,
        .reason = w.is_full
                      ? tw_arena_format(arena, "the search reached its limit of %zu MiB of memory",
                                        w.most_mebibytes)
                      : "the search ran out of memory"};
}
