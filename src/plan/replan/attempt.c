#include "plan/replan/attempt.h"

#include <string.h>

#include <tickwood/host.h>

enum { MOST_STATES = 5000000 };

tw_attempt *tw_open_attempt(tw_mission *mission) {
    tw_attempt *attempt = tw_resize(&mission->allocator, NULL, sizeof *attempt);
    if (!attempt)
        return NULL;
    *attempt = (tw_attempt){.mission = mission,
                            .arena = {.allocator = &mission->allocator},
                            .problem = mission->problem};
    mission->holders++;
    return attempt;
}

void tw_close_attempt(tw_attempt *attempt) {
    if (!attempt)
        return;
    tw_mission *mission = attempt->mission;
    tw_arena_free(&attempt->arena);
    tw_resize(&mission->allocator, attempt, 0);
    tw_release_mission(mission);
}

static bool has_time(const tw_attempt *attempt, int64_t grace) {
    return !(attempt->job && tw_job_is_cancelled(attempt->job)) &&
           !(attempt->is_interrupted && attempt->is_interrupted()) &&
           tw_now().steady - grace < attempt->deadline;
}

static bool may_go_on(void *context, uint64_t states) {
    (void)states;
    return has_time(context, 0);
}

static bool may_check(void *context, uint64_t states) {
    (void)states;
    return has_time(context, TW_PLAN_CHECKING_SECONDS * TW_SECOND);
}

static bool give_up(tw_attempt *attempt, const char *reason, const char *details) {
    attempt->reason = reason;
    attempt->details = details ? details : "";
    return false;
}

static bool read_goal(tw_attempt *attempt, tw_findings *findings) {
    const char *text = attempt->goal;
    if (text)
        attempt->problem.goal = tw_read_pddl_goal(findings, &attempt->problem, text, strlen(text),
                                                  tw_place_in_text(&attempt->arena, "goal", text));
    return attempt->problem.goal || give_up(attempt, "bad_goal", tw_first_error(findings)->message);
}

static bool search(tw_attempt *attempt, tw_findings *findings, tw_plan_steps *plan) {
    const tw_mission *mission = attempt->mission;
    tw_budget budget = {MOST_STATES, may_go_on, attempt};
    tw_plan_answer answer =
        attempt->planner
            ? tw_ask_planner(findings, attempt->planner, mission->domain_path, &attempt->problem,
                             &budget, &(tw_budget){0, may_check, attempt})
            : tw_find_plan_within(&attempt->arena, &attempt->problem, &budget,
                                  attempt->most_mebibytes);
    *plan = answer.plan;
    if (tw_has_errors(findings))
        return give_up(attempt, "bad_plan", tw_first_error(findings)->message);
    if (answer.result == TW_PLAN_GAVE_UP && !may_go_on(attempt, 0))
        return give_up(attempt, "timeout", "no plan was found within planning_msec");
    return answer.result == TW_PLAN_FOUND ||
           give_up(attempt, answer.result == TW_PLAN_IMPOSSIBLE ? "no_plan" : "gave_up",
                   answer.reason);
}

const char *tw_spell_lack_of_lanes(tw_arena *arena, const tw_progress *progress, uint32_t step) {
    return tw_arena_format(arena,
                           "%s must run alongside steps that hold every child for its action",
                           progress->step_texts[step]);
}

static void find_progress(tw_attempt *attempt) {
    tw_findings findings = {.arena = &attempt->arena};
    tw_plan_steps plan;
    if (!read_goal(attempt, &findings) || !search(attempt, &findings, &plan))
        return;
    const tw_valid_plan *valid =
        tw_validate_plan(&findings, &attempt->problem, plan, &(tw_budget){0, may_check, attempt});
    if (!valid && !tw_has_errors(&findings)) {
        give_up(attempt, "timeout", "the plan could not be checked in time");
        return;
    }
    if (!valid || !tw_require_every_fact(&findings, valid->task)) {
        give_up(attempt, "bad_plan", tw_first_error(&findings)->message);
        return;
    }
    tw_progress *progress = tw_open_progress(&attempt->arena, valid, attempt->lane_actions);
    uint32_t stuck = tw_rehearse_lanes(progress);
    if (stuck != TW_NO_STEP) {
        give_up(attempt, "too_few_children",
                tw_spell_lack_of_lanes(&attempt->arena, progress, stuck));
        return;
    }
    tw_phrases text = {0};
    tw_add_phrase(&attempt->arena, &text, "");
    for (uint32_t step = 0; step < plan.count; step++)
        tw_add_phrase(&attempt->arena, &text, progress->step_texts[step]);
    attempt->plan = text.items;
    attempt->progress = progress;
}

void tw_make_attempt(tw_attempt *attempt, const tw_job *job) {
    jmp_buf escape;
    attempt->job = job;
    attempt->arena.escape = &escape;
    if (setjmp(escape))
        give_up(attempt, "gave_up", "out of memory");
    else
        find_progress(attempt);
    attempt->arena.escape = NULL;
}
