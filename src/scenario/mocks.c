#include "scenario/mocks.h"

#include <string.h>

#include <tickwood/program.h>

#include "compile/registry.h"
#include "scenario/effects.h"
#include "scenario/leaves.h"
#include "scenario/outcomes.h"

typedef struct tw_live_mock {
    uint32_t *places; /* by node; outside the instance, so that nothing rewinds them */
    const uint8_t *results;
    uint32_t result_count;
    const tw_mock_set *set;
    const tw_mock *mock;
} tw_live_mock;

/* For a leaf whose mock has details, or may be refined by a number. */
typedef struct tw_mocked_leaf {
    const tw_mock *mock;
    const tw_effects *effects; /* by result; NULL where the mock has no details */
    uint32_t place;
    uint64_t repeats;
} tw_mocked_leaf;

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
    if (!mock->set->is_muted)
        mock->set->listener(mock->set->listener_context, tw_id(node), result);
    return result;
}

static tw_status tell_next_result(tw_node *node) {
    return tell(node, next_result(node));
}

static void tell_halt(tw_node *node) {
    tell(node, TW_IDLE);
}

static tw_status next_detailed_result(tw_node *node) {
    const tw_mock_set *set = ((const tw_live_mock *)tw_context(node))->set;
    tw_mocked_leaf *leaf = &set->leaves[tw_id(node)];
    const tw_mock *mock = leaf->mock;
    uint32_t now = leaf->place;
    if (!mock->details || ++leaf->repeats == mock->details[now].times) {
        leaf->place = now + 1 < mock->result_count ? now + 1 : 0;
        leaf->repeats = 0;
    }
    if (leaf->effects && !tw_apply_effects(node, &leaf->effects[now]))
        return TW_ERROR;
    const tw_yaml *outcome = mock->details ? mock->details[now].outcome : NULL;
    if (outcome && tw_end_with(node, 0, mock->results[now], outcome->text) == TW_ERROR)
        return TW_ERROR;
    return set->listener ? tell(node, mock->results[now]) : mock->results[now];
}

static bool can_run(const tw_mock *mock) {
    return memchr(mock->results, TW_RUNNING, mock->result_count) != NULL;
}

/* What any mock must be ready for, since only the load tells which leaves a number or a fault
 * means. */
typedef struct refinements {
    bool exist;
    bool can_run;
    TW_VECTOR(const tw_mock *) namers; /* those that have a named outcome */
} refinements;

static refinements refinements_in(tw_arena *arena, const tw_scenario *scenario) {
    refinements found = {0};
    for (uint32_t i = 0; i < scenario->mocks.count; i++) {
        const tw_mock *mock = &scenario->mocks.items[i];
        if (tw_node_number(mock->name->text) != TW_NO_NODE) {
            found.exist = true;
            found.can_run |= can_run(mock);
            if (tw_outcome_ports(arena, &mock, 1))
                (void)TW_PUSH(arena, found.namers, mock);
        }
    }
    for (uint32_t i = 0; i < scenario->faults.count; i++)
        found.can_run |= tw_holds_leaves_back(scenario->faults.items[i].kind);
    return found;
}

/* The least that will do, since the engine has shorter paths for simpler leaves. */
static tw_behavior behavior_of(const tw_mock *mock, tw_live_mock *live, refinements refined) {
    tw_behavior behavior = {.tick = next_result, .context = live, .variant = mock->results[0]};
    behavior.flags = can_run(mock) || refined.can_run ? TW_MOCK : TW_MOCK | TW_INSTANT;
    behavior.halt = live->set->listener ? tell_halt : NULL;
    if (mock->details || refined.exist)
        behavior.tick = next_detailed_result;
    else if (live->set->listener)
        behavior.tick = tell_next_result;
    else if (mock->result_count == 1)
        behavior.tick = only_result;
    return behavior;
}

static const tw_port *ports_of(tw_arena *arena, const tw_mock *mock, refinements *refined) {
    (void)TW_PUSH(arena, refined->namers, mock);
    uint32_t count = refined->namers.count--;
    return tw_outcome_ports(arena, refined->namers.items, count);
}

static bool add_mocks(tw_mock_set *mocks, tw_arena *arena, tw_registry *registry) {
    uint32_t count = mocks->scenario->mocks.count;
    refinements refined = refinements_in(arena, mocks->scenario);
    mocks->live = TW_NEW_ARRAY(arena, tw_live_mock, count);
    bool added = true;
    for (uint32_t i = 0; added && i < count; i++) {
        const tw_mock *mock = &mocks->scenario->mocks.items[i];
        mocks->live[i] = (tw_live_mock){NULL, mock->results, mock->result_count, mocks, mock};
        tw_behavior behavior = behavior_of(mock, &mocks->live[i], refined);
        const tw_port *ports = ports_of(arena, mock, &refined);
        added = tw_add_substitute(registry,
                                  &(tw_node_type){.name = mock->name->text,
                                                  .kind = TW_ACTION,
                                                  .behavior = &behavior,
                                                  .ports = ports,
                                                  .port_count = ports ? TW_OUTCOME_PORT_COUNT : 0,
                                                  .open_ports = true});
    }
    return added;
}

bool tw_add_mocks(tw_mock_set *mocks, tw_arena *arena, tw_registry *registry) {
    jmp_buf escape;
    arena->escape = &escape;
    if (setjmp(escape)) {
        arena->escape = NULL;
        return false;
    }
    bool added = add_mocks(mocks, arena, registry);
    arena->escape = NULL;
    return added;
}

const tw_mock **tw_match_mocks(const tw_scenario *scenario, tw_findings *findings,
                               const tw_program *program) {
    const tw_mock **matched =
        TW_NEW_ARRAY(findings->arena, const tw_mock *, tw_node_count(program));
    if (!tw_check_outcomes(scenario, findings, program))
        return matched;
    uint8_t *closeness = TW_NEW_ARRAY(findings->arena, uint8_t, tw_node_count(program));
    tw_leaf_index index = tw_index_leaves(findings->arena, program);
    for (uint32_t i = 0; i < scenario->mocks.count; i++) {
        const tw_mock *mock = &scenario->mocks.items[i];
        for (const tw_leaf_match *match =
                 tw_match_leaves(&index, findings, mock->name, "the mock", false);
             match; match = match->next) {
            if (match->by > closeness[match->leaf]) {
                closeness[match->leaf] = (uint8_t)match->by;
                matched[match->leaf] = mock;
            }
        }
    }
    return matched;
}

static void refuse_real_leaf(tw_findings *findings, const tw_mock *mock, const tw_node_info *leaf) {
    tw_find(findings, true, mock->name->place, "the leaf '%s' is not mocked", mock->name->text);
    tw_suggest(findings, "a number only refines another mock, so add one for '%s'", leaf->name);
}

static void share_places(const tw_mock_set *mocks) {
    for (uint32_t i = 0; mocks->live && i < mocks->scenario->mocks.count; i++)
        mocks->live[i].places = mocks->places;
}

void tw_start_mocks(tw_mock_set *mocks, tw_findings *findings, const tw_program *program,
                    tw_instance *trial) {
    uint32_t count = tw_node_count(program);
    mocks->places = TW_NEW_ARRAY(findings->arena, uint32_t, count);
    share_places(mocks);
    const tw_mock **matched = tw_match_mocks(mocks->scenario, findings, program);
    tw_effect_binder binder = {.findings = findings, .program = program, .trial = trial};
    for (tw_node_id node = 0; node < count; node++) {
        const tw_mock *mock = matched[node];
        bool is_refined = mock && tw_node_number(mock->name->text) == node;
        const tw_behavior *behavior = tw_node_at(program, node)->type->behavior;
        if (is_refined && !(behavior->flags & TW_MOCK)) {
            refuse_real_leaf(findings, mock, tw_node_at(program, node));
        } else if (behavior && behavior->tick == next_detailed_result) {
            mock = is_refined ? mock : ((const tw_live_mock *)behavior->context)->mock;
            if (!mocks->leaves)
                mocks->leaves = TW_NEW_ARRAY(findings->arena, tw_mocked_leaf, count);
            mocks->leaves[node] =
                (tw_mocked_leaf){.mock = mock, .effects = tw_bind_effects(&binder, mock, node)};
        }
    }
    tw_warn_of_stray_effects(&binder);
}

void tw_move_mocks(tw_mock_set *mocks, const tw_mock_set *next, const tw_swap *swap) {
    for (tw_node_id node = 0; node < tw_node_count(swap->to->program); node++) {
        tw_node_id old = swap->old_nodes[node];
        if (old == TW_NO_NODE)
            continue;
        next->places[node] = mocks->places[old];
        if (next->leaves && mocks->leaves && next->leaves[node].mock == mocks->leaves[old].mock) {
            next->leaves[node].place = mocks->leaves[old].place;
            next->leaves[node].repeats = mocks->leaves[old].repeats;
        }
    }
    mocks->places = next->places;
    mocks->leaves = next->leaves;
    share_places(mocks);
}
