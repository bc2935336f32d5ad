#include "scenario/outcomes.h"

#include <string.h>

#include "host/supervisor_chart.h"
#include "nodes/machine.h"

static const tw_yaml *outcome_of(const tw_mock *mock, uint32_t result) {
    return mock->details ? mock->details[result].outcome : NULL;
}

/* As "a|b", or NULL. */
static const char *choices_of(tw_arena *arena, const tw_mock *const *mocks, uint32_t count,
                              tw_status status) {
    TW_VECTOR(char) list = {0};
    tw_map listed = {0};
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t result = 0; result < mocks[i]->result_count; result++) {
            const tw_yaml *name = outcome_of(mocks[i], result);
            if (!name || mocks[i]->results[result] != status || tw_map_get(&listed, 0, name->text))
                continue;
            *tw_map_place(&listed, arena, 0, name->text) = &listed;
            for (const char *at = name->text; *at; at++)
                (void)TW_PUSH(arena, list, *at);
            (void)TW_PUSH(arena, list, '|');
        }
    }
    if (list.count)
        list.items[list.count - 1] = '\0';
    return list.items;
}

const tw_port *tw_outcome_ports(tw_arena *arena, const tw_mock *const *mocks, uint32_t count) {
    const tw_port ports[] = {TW_OUTCOME_PORTS(choices_of(arena, mocks, count, TW_SUCCESS),
                                              choices_of(arena, mocks, count, TW_FAILURE))};
    return ports[0].choices || ports[1].choices
               ? tw_arena_copy(arena, ports, TW_COUNT(ports), sizeof *ports)
               : NULL;
}

static tw_map outcomes_named_by(tw_arena *arena, const tw_program *program) {
    tw_map named = {0};
    for (uint32_t place = 1; place < program->record_count; place++) {
        const tw_record *record = program->records + place;
        if (record->flags & TW_RECORD_CONDITIONS || !record->behavior ||
            !tw_is_part(record, TW_PART_TRANSITION))
            continue;
        const tw_value *names = tw_literal_at(program, record->links[TW_TRANSITION_NAMES]);
        for (uint32_t i = 0; i < names->size; i++)
            *tw_map_place(&named, arena, 0, names->as.items[i].as.text) = arena;
    }
    return named;
}

static void check_outcome(tw_findings *findings, const tw_result_detail *detail,
                          const tw_map *named) {
    const tw_yaml *name = detail->outcome;
    if (tw_map_get(named, 0, name->text))
        return;
    tw_nearest nearest = (detail->is_lone_word ? tw_nearest_to : tw_near_miss_of)(name->text);
    tw_consider_keys(&nearest, named, 0);
    if (detail->is_lone_word && !named->count)
        tw_read_result(findings, name);
    else if (detail->is_lone_word || nearest.best)
        tw_find(findings, true, name->place, "no transition is on the outcome '%s'", name->text);
    tw_suggest_nearest(findings, &nearest);
}

bool tw_check_outcomes(const tw_scenario *scenario, tw_findings *findings,
                       const tw_program *program) {
    uint32_t errors = findings->error_count;
    tw_map named = outcomes_named_by(findings->arena, program);
    for (uint32_t i = 0; i < scenario->mocks.count; i++) {
        const tw_mock *mock = &scenario->mocks.items[i];
        for (uint32_t result = 0; result < mock->result_count; result++)
            if (outcome_of(mock, result) && !tw_is_full(findings, true))
                check_outcome(findings, &mock->details[result], &named);
    }
    return findings->error_count == errors;
}
