#include "evolve/pddl_world.h"

#include <string.h>

#include <tickwood/evolve.h>

#include "compile/registry.h"
#include "plan/search/relaxation.h"

typedef struct stage {
    const tw_pddl_world *world;
    uint64_t dice;
    tw_plan_word *state, *before;
    tw_relaxation *relaxation;
    uint32_t first_distance;
} stage;

typedef struct performer {
    stage *stage;
    uint32_t action;
} performer;

static bool pass_moment(stage *s, const tw_ground_moment *moment, double duration) {
    const tw_ground_task *task = s->world->task;
    if (!tw_term_holds(task, s->state, &moment->condition, duration))
        return false;
    memcpy(s->before, s->state, task->state_words * sizeof *s->state);
    bool is_defined = tw_apply_moment(task, s->before, moment, duration, s->state);
    tw_derive_facts(task, s->state);
    return is_defined;
}

static tw_status start_action(tw_node *node) {
    (void)node;
    return TW_RUNNING;
}

/* One that fails by chance, or is halted, changes nothing. */
static tw_status finish_action(tw_node *node) {
    const performer *own = tw_context(node);
    stage *s = own->stage;
    const tw_ground_task *task = s->world->task;
    const tw_ground_action *action = &task->actions.items[own->action];
    double duration = s->world->durations[own->action];
    if (tw_random_fraction(&s->dice) < s->world->failure_rate)
        return TW_FAILURE;
    const tw_ground_span *span = action->span;
    /* Its guards have let it start, so the tree's model is wrong, which no tree may rely on. */
    if (!pass_moment(s, &action->start, duration) ||
        (span && !(tw_term_holds(task, s->state, &span->over_all, duration) &&
                   pass_moment(s, &span->end, duration))))
        return tw_fail(node, "the action's conditions do not hold");
    return TW_SUCCESS;
}

static void begin(void *context, uint64_t seed) {
    stage *s = context;
    s->dice = seed;
    memcpy(s->state, s->world->task->initial, s->world->task->state_words * sizeof *s->state);
}

/* It falls with the length of a relaxed plan, and is a half where the episode began. */
static double progress(void *context) {
    const stage *s = context;
    const tw_ground_task *task = s->world->task;
    if (tw_term_holds(task, s->state, &task->goal, 0))
        return 1;
    uint32_t distance = tw_estimate_distance(s->relaxation, s->state);
    return distance == TW_DEAD_END ? 0 : 1 - (distance + 1.0) / (2 * (s->first_distance + 1.0));
}

/* The relaxation knows only starts, so each end's effects are moved there. */
static const tw_ground_task *without_spans(tw_arena *arena, const tw_ground_task *task) {
    tw_ground_task *flat = tw_arena_copy(arena, task, 1, sizeof *task);
    flat->actions.items =
        tw_arena_copy(arena, task->actions.items, task->actions.count, sizeof(tw_ground_action));
    for (uint32_t i = 0; i < task->actions.count; i++) {
        tw_ground_action *action = &flat->actions.items[i];
        const tw_ground_moment *moments[] = {&action->start,
                                             action->span ? &action->span->end : NULL};
        TW_VECTOR(tw_ground_effect) effects = {0};
        for (size_t m = 0; m < TW_COUNT(moments) && moments[m]; m++)
            for (uint32_t j = 0; j < moments[m]->effect_count; j++)
                (void)TW_PUSH(arena, effects, moments[m]->effects[j]);
        action->start.effects = effects.items;
        action->start.effect_count = effects.count;
        action->span = NULL;
    }
    return flat;
}

static performer *cast_performers(tw_arena *arena, const tw_pddl_world *world, stage **made) {
    const tw_ground_task *task = world->task;
    stage *s = *made = TW_NEW(arena, stage);
    *s = (stage){.world = world,
                 .state = TW_NEW_ARRAY(arena, tw_plan_word, task->state_words),
                 .before = TW_NEW_ARRAY(arena, tw_plan_word, task->state_words),
                 .relaxation = tw_relax_task(arena, without_spans(arena, task), NULL)};
    s->first_distance = tw_estimate_distance(s->relaxation, task->initial);
    performer *performers = TW_NEW_ARRAY(arena, performer, task->actions.count);
    for (uint32_t i = 0; i < task->actions.count; i++)
        performers[i] = (performer){s, i};
    return performers;
}

bool tw_add_pddl_world(tw_registry *registry, const tw_pddl_world *world) {
    jmp_buf escape;
    registry->arena.escape = &escape;
    if (setjmp(escape)) {
        registry->arena.escape = NULL;
        return tw_refuse(registry, "out of memory");
    }
    stage *s = NULL;
    performer *performers = cast_performers(&registry->arena, world, &s);
    registry->arena.escape = NULL;
    for (uint32_t i = 0; i < world->task->actions.count; i++) {
        tw_behavior behavior = {
            .start = start_action, .tick = finish_action, .context = &performers[i]};
        tw_add_substitute(
            registry,
            &(tw_node_type){.name = world->names[i], .behavior = &behavior, .open_ports = true});
    }
    return tw_add_evolve_world(
               registry, &(tw_evolve_world){.context = s, .begin = begin, .progress = progress}) &&
           !tw_registry_error(registry);
}
