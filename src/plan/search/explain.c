/* Says which part of a goal is out of reach. */
#include "plan/search/graph.h"
#include "plan/search/search.h"

static bool is_never(const tw_ground_term *term) {
    return term->kind == TW_PDDL_OR && !term->count;
}

/* Whether the term, which is one of `whole`, reads anything that `task` can change. */
static bool may_change(const tw_ground_task *task, const tw_ground_task *whole,
                       const tw_ground_term *term) {
    if (term->kind == TW_PDDL_FACT || term->kind == TW_PDDL_FLUENT) {
        const tw_pddl_atom *atoms =
            term->kind == TW_PDDL_FACT ? whole->facts.items : whole->fluents.items;
        return tw_find_ground_atom(task, atoms[term->index]) != TW_NOT_IN_TASK;
    }
    for (uint32_t i = 0; i < term->count; i++)
        if (may_change(task, whole, &term->parts[i]))
            return true;
    return false;
}

const char *tw_explain_unreachable(tw_arena *arena, const tw_ground_task *task,
                                   const tw_ground_term *goal) {
    if (is_never(goal))
        return "the goal can never hold";
    return tw_arena_format(arena, "no sequence of actions makes %s hold",
                           tw_spell_ground_term(arena, task, goal));
}

const char *tw_explain_false_goal(tw_arena *arena, const tw_ground_task *task,
                                  const tw_budget *budget) {
    if (!is_never(&task->goal))
        return NULL;
    const tw_ground_task *whole = tw_ground_calls(arena, task->problem, NULL, 0, budget);
    if (!whole)
        return tw_explain_unreachable(arena, task, &task->goal);
    uint32_t count = 0;
    const tw_ground_term *parts = tw_conjuncts(&whole->goal, &count);
    for (uint32_t i = 0; i < count; i++)
        if (!tw_term_holds(whole, whole->initial, &parts[i], 0) &&
            !may_change(task, whole, &parts[i]))
            return tw_explain_unreachable(arena, whole, &parts[i]);
    return tw_explain_unreachable(arena, whole, &whole->goal);
}
