#include "scenario/mocks.h"

#include <string.h>

#include <tickwood/program.h>

#include "compile/registry.h"

typedef struct tw_live_mock {
    uint32_t *places; /* by node; outside the instance, so that nothing rewinds them */
    const uint8_t *results;
    uint32_t result_count;
    const tw_mock_set *set;
} tw_live_mock;

static tw_status next_result(tw_node *node) {
    const tw_live_mock *mock = tw_context(node);
    uint32_t *place = &mock->places[tw_id(node)];
    uint32_t now = *place;
    *place = now + 1 < mock->result_count ? now + 1 : 0;
    return (tw_status)mock->results[now];
}

static tw_status only_result(tw_node *node) {
    return (tw_status)node->record->behavior->variant;
}

static tw_status tell(tw_node *node, tw_status result) {
    const tw_live_mock *mock = tw_context(node);
    mock->set->listener(mock->set->listener_context, tw_id(node), result);
    return result;
}

static tw_status tell_next_result(tw_node *node) {
    return tell(node, next_result(node));
}

static void tell_halt(tw_node *node) {
    tell(node, TW_IDLE);
}

/* The least that will do, since the engine has shorter paths for simpler leaves. */
static tw_behavior behavior_of(tw_live_mock *mock) {
    tw_behavior behavior = {.tick = next_result, .context = mock, .variant = mock->results[0]};
    behavior.flags = TW_MOCK;
    if (!memchr(mock->results, TW_RUNNING, mock->result_count))
        behavior.flags |= TW_INSTANT;
    if (mock->set->listener) {
        behavior.tick = tell_next_result;
        behavior.halt = tell_halt;
    } else if (mock->result_count == 1) {
        behavior.tick = only_result;
    }
    return behavior;
}

bool tw_add_mocks(tw_mock_set *mocks, tw_arena *arena, tw_registry *registry) {
    uint32_t count = mocks->scenario->mocks.count;
    mocks->live = TW_NEW_ARRAY(arena, tw_live_mock, count);
    bool added = mocks->live != NULL;
    for (uint32_t i = 0; added && i < count; i++) {
        const tw_mock *mock = &mocks->scenario->mocks.items[i];
        mocks->live[i] = (tw_live_mock){NULL, mock->results, mock->result_count, mocks};
        tw_behavior behavior = behavior_of(&mocks->live[i]);
        added = tw_add_substitute(registry, &(tw_node_type){.name = mock->name->text,
                                                            .kind = TW_ACTION,
                                                            .behavior = &behavior,
                                                            .open_ports = true});
    }
    return added;
}

static void warn_of_idle_mocks(const tw_scenario *scenario, tw_findings *findings,
                               const tw_program *program) {
    tw_map leaves = {0};
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        const tw_node_info *info = tw_node_at(program, node);
        if (!tw_is_leaf_kind(info->type->kind))
            continue;
        /* Only the keys matter, so any value but NULL will do. */
        *tw_map_place(&leaves, findings->arena, 0, info->name) = &leaves;
        *tw_map_place(&leaves, findings->arena, 0, info->type_name) = &leaves;
    }
    for (uint32_t i = 0; i < scenario->mocks.count; i++) {
        const tw_yaml *name = scenario->mocks.items[i].name;
        if (tw_map_get(&leaves, 0, name->text))
            continue;
        tw_find(findings, false, name->place, "the mock '%s' matches no leaf", name->text);
        tw_nearest nearest = tw_nearest_to(name->text);
        if (tw_wants_suggestion(findings))
            tw_consider_keys(&nearest, &leaves, 0);
        tw_suggest_nearest(findings, &nearest);
    }
}

void tw_start_mocks(tw_mock_set *mocks, tw_findings *findings, const tw_program *program) {
    uint32_t *places = TW_NEW_ARRAY(findings->arena, uint32_t, tw_node_count(program));
    for (uint32_t i = 0; i < mocks->scenario->mocks.count; i++)
        mocks->live[i].places = places;
    warn_of_idle_mocks(mocks->scenario, findings, program);
}
