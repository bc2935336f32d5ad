/* The longest that an action can outlast a hazard. The hazard comes in any tick that leaves the
 * action running; from there on only the edges count on which the guard gives its alarm. The way is
 * over once the alarm has come and the action is not running, and its event is the action's last
 * end before that. */
#include "core/block.h"
#include "timing/figures.h"
#include "timing/longest.h"

enum phase { RUNS = 1 << 0, ALARMED = 1 << 1 };
/* ALARMED alone is the end of the way. */
enum { PHASES = 4 };

typedef struct effect {
    tw_crossing crossing;
    uint32_t event_index; /* among the label's facts */
    uint8_t event_phase;
} effect;

typedef struct response_search {
    const tw_graph *graph;
    const tw_costs *costs;
    tw_node_id action;
    tw_fact_kind alarm;
    bool *is_guard;  /* by node */
    effect *effects; /* by label and phase */
    /* By vertex, a bit for each phase from which a way can come to leave the action running. */
    uint8_t *phases_to_run;
} response_search;

static bool is_answer(tw_fact_kind kind) {
    return kind == TW_FACT_RUNNING || kind == TW_FACT_SUCCEEDED || kind == TW_FACT_FAILED;
}

static bool runs_after(const response_search *s, tw_fact fact, bool runs) {
    tw_fact_kind kind = tw_kind_of_fact(fact);
    bool tells = is_answer(kind) || kind == TW_FACT_SKIPPED || kind == TW_FACT_HALTED;
    return tells && tw_subject_of(fact) == s->action ? kind == TW_FACT_RUNNING : runs;
}

static effect effect_of(const response_search *s, tw_facts facts, uint8_t phase) {
    static const effect impossible = {.crossing = {.event = TW_NO_TIME, .phase = TW_NO_PHASE}};
    effect e = {.crossing.event = TW_NO_TIME};
    for (uint32_t i = 0; i < facts.count && phase != ALARMED; i++) {
        tw_fact fact = facts.items[i];
        tw_fact_kind kind = tw_kind_of_fact(fact);
        bool guard_answers = is_answer(kind) && s->is_guard[tw_subject_of(fact)];
        if (guard_answers && kind != s->alarm)
            return impossible;
        bool runs = runs_after(s, fact, phase & RUNS);
        e.crossing.cost = tw_later(e.crossing.cost, tw_cost_of_fact(s->costs, fact));
        if (phase & RUNS && !runs) {
            e.crossing.event = e.crossing.cost;
            e.event_index = i;
            e.event_phase = phase;
        }
        phase = (uint8_t)((runs ? RUNS : 0) | (guard_answers ? ALARMED : phase & ALARMED));
    }
    e.crossing.phase = phase == ALARMED ? TW_NO_PHASE : phase;
    return e;
}

static effect *effect_at(const response_search *s, uint32_t label, uint8_t phase) {
    return &s->effects[(size_t)label * PHASES + phase];
}

static bool may_be_left_running(const response_search *s, tw_edge edge, uint8_t phase) {
    uint8_t next = effect_at(s, edge.label, phase)->crossing.phase;
    return next != TW_NO_PHASE &&
           ((next & RUNS && tw_ends_tick(s->graph, edge)) || s->phases_to_run[edge.to] >> next & 1);
}

/* An action that no later tick leaves running may wait for ever for the guard. */
static tw_crossing cross(const void *context, uint8_t phase, tw_edge edge) {
    const response_search *s = context;
    tw_crossing crossing = effect_at(s, edge.label, phase)->crossing;
    if (tw_ends_tick(s->graph, edge) && !may_be_left_running(s, edge, phase))
        crossing.phase = TW_NO_PHASE;
    return crossing;
}

/* Most edges lead to later vertices, so a few passes from the last one do. */
static void find_phases_to_run(response_search *s) {
    const tw_graph *graph = s->graph;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (tw_vertex from = graph->explored_count; from--;) {
            uint8_t phases = 0;
            for (uint32_t i = tw_first_edge(graph, from); i < tw_edges_end(graph, from); i++)
                for (uint32_t phase = 0; phase < PHASES; phase++)
                    phases |=
                        (uint8_t)(may_be_left_running(s, graph->edges[i], (uint8_t)phase) << phase);
            has_changed |= phases != s->phases_to_run[from];
            s->phases_to_run[from] = phases;
        }
    }
}

/* By vertex. That is part of a vertex's state, and an earlier vertex leads to each. */
static const bool *find_where_it_runs(const response_search *s, tw_arena *scratch) {
    const tw_graph *graph = s->graph;
    bool *runs_at = TW_NEW_ARRAY(scratch, bool, graph->vertex_count);
    bool *is_known = TW_NEW_ARRAY(scratch, bool, graph->vertex_count);
    is_known[0] = true;
    for (tw_vertex from = 0; from < graph->explored_count; from++) {
        for (uint32_t i = tw_first_edge(graph, from); i < tw_edges_end(graph, from); i++) {
            tw_edge edge = graph->edges[i];
            if (is_known[edge.to])
                continue;
            tw_facts facts = tw_facts_of_label(graph, edge.label);
            is_known[edge.to] = true;
            runs_at[edge.to] = runs_at[from];
            for (uint32_t k = 0; k < facts.count; k++)
                runs_at[edge.to] = runs_after(s, facts.items[k], runs_at[edge.to]);
        }
    }
    return runs_at;
}

static void retrace(tw_arena *arena, const response_search *s, const tw_ways *ways,
                    tw_vertex vertex, tw_response *response) {
    response->ticks = response->ticks_to_alarm = 1;
    for (uint8_t phase = RUNS;;) {
        tw_length length = *tw_length_at(ways, vertex, phase);
        tw_edge edge = s->graph->edges[length.edge];
        const effect *e = effect_at(s, edge.label, phase);
        tw_facts facts = tw_facts_of_label(s->graph, edge.label);
        bool ends = tw_ends_on(length, e->crossing);
        for (uint32_t i = 0; !length.ticks && i < (ends ? e->event_index + 1 : facts.count); i++)
            (void)TW_PUSH(arena, response->path.facts, facts.items[i]);
        if (ends) {
            tw_fact end = facts.items[e->event_index];
            response->halt =
                tw_kind_of_fact(end) == TW_FACT_HALTED ? tw_cost_of_fact(s->costs, end) : 0;
            response->is_alarmed = e->event_phase & ALARMED;
            return;
        }
        vertex = edge.to;
        phase = e->crossing.phase;
        response->ticks += tw_ends_tick(s->graph, edge);
        response->ticks_to_alarm += tw_ends_tick(s->graph, edge) && !(phase & ALARMED);
    }
}

static tw_response longest_response(tw_arena *arena, const response_search *s, tw_ways *ways,
                                    const bool *runs_at) {
    tw_response response = {TW_NEVER_LEFT_RUNNING, .action = s->action};
    tw_length longest = {.rest = TW_NO_TIME};
    tw_vertex start = 0;
    for (tw_vertex vertex = 0; vertex < s->graph->vertex_count; vertex++) {
        if (!runs_at[vertex] || !(s->graph->flags[vertex] & TW_BETWEEN_TICKS))
            continue;
        response.kind = TW_NEVER_ALARMED;
        if (!tw_measure_from(ways, vertex, RUNS)) {
            response.kind = ways->cycle_phase & ALARMED ? TW_ALARM_IGNORED : TW_NOT_RECHECKED;
            return response;
        }
        if (tw_is_longer(*tw_length_at(ways, vertex, RUNS), longest)) {
            longest = *tw_length_at(ways, vertex, RUNS);
            start = vertex;
        }
    }
    if (longest.rest == TW_NO_TIME)
        return response;
    response.kind = TW_RESPONDS;
    retrace(arena, s, ways, start, &response);
    response.before_halt = longest.rest - response.halt;
    return response;
}

tw_response tw_find_response(tw_arena *arena, tw_arena *scratch, const tw_graph *graph,
                             const tw_costs *costs, const tw_guard *guard, tw_node_id action) {
    response_search s = {graph,
                         costs,
                         action,
                         guard->alarm,
                         TW_NEW_ARRAY(scratch, bool, tw_node_count(graph->program)),
                         TW_NEW_ARRAY(scratch, effect, (size_t)graph->label_count * PHASES),
                         TW_NEW_ARRAY(scratch, uint8_t, graph->vertex_count)};
    for (uint32_t i = 0; i < guard->leaves.count; i++)
        s.is_guard[guard->leaves.items[i]] = true;
    for (uint32_t label = 0; label < graph->label_count; label++)
        for (uint32_t phase = 0; phase < PHASES; phase++)
            *effect_at(&s, label, (uint8_t)phase) =
                effect_of(&s, tw_facts_of_label(graph, label), (uint8_t)phase);
    find_phases_to_run(&s);
    tw_ways ways = {graph, PHASES, cross, .context = &s};
    tw_start_ways(&ways, scratch);
    return longest_response(arena, &s, &ways, find_where_it_runs(&s, scratch));
}
