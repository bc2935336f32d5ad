#include "timing/timing.h"

#include "compile/registry.h"
#include "core/engine.h"
#include "nodes/builtin.h"

enum { FIRST_STAGE = 1 << 18, MOST_PERIODS_TRIED = 64 };

/* Shorter periods give a timer too many states, and periods are set no finer than this. */
#define SHORTEST_WITH_TIMERS TW_MILLISECOND
#define PERIOD_GRAIN (TW_MILLISECOND / 1000)

typedef struct exploration {
    tw_arena arena;
    tw_space *space;
    const tw_graph *graph;
} exploration;

typedef struct analyst {
    const tw_timing_question *question;
    tw_findings *findings;
    tw_surroundings surroundings;
    exploration exact;
    exploration loose;
    tw_arena scratch;
    jmp_buf escape;
} analyst;

static bool asks_response(const tw_timing_question *question) {
    return question->guard.leaves.count != 0;
}

static int64_t periods(uint32_t count, int64_t period) {
    return count > TW_NEVER / period ? TW_NEVER : count * period;
}

static int64_t latency_of(const tw_timing_question *question) {
    int64_t longest = TW_NO_TIME;
    for (uint32_t i = 0; i < question->guard.leaves.count; i++) {
        const tw_node_cost *cost = &question->costs->nodes[question->guard.leaves.items[i]];
        longest = cost->of[TW_COST_LATENCY] > longest ? cost->of[TW_COST_LATENCY] : longest;
    }
    return longest;
}

static tw_response_time time_of(const tw_timing_question *question, const tw_response *response,
                                int64_t period) {
    int64_t latency = latency_of(question) == TW_NO_TIME ? 0 : latency_of(question);
    int64_t after_alarm = periods(response->ticks - response->ticks_to_alarm, period);
    tw_response_time time = {.latency = latency,
                             .detection =
                                 tw_later(latency, periods(response->ticks_to_alarm, period)),
                             .propagation = tw_later(after_alarm, response->before_halt),
                             .halt = response->halt,
                             .stop = question->costs->nodes[response->action].of[TW_COST_STOP]};
    time.total =
        tw_later(tw_later(time.detection, time.propagation), tw_later(time.halt, time.stop));
    return time;
}

static void add_response(const analyst *a, tw_response response, tw_timing *timing) {
    tw_response_time time = {0};
    if (response.kind == TW_RESPONDS) {
        time = time_of(a->question, &response, timing->period);
        int64_t fixed = time_of(a->question, &response, 1).total - response.ticks;
        int64_t fitting =
            fixed > a->question->deadline ? 0 : (a->question->deadline - fixed) / response.ticks;
        timing->fitting_period =
            fitting < timing->fitting_period ? fitting : timing->fitting_period;
    }
    if (response.kind > timing->response.kind ||
        (response.kind == timing->response.kind && time.total > timing->time.total)) {
        timing->response = response;
        timing->time = time;
    }
}

static const char *kept(const analyst *a, const char *sentence) {
    return sentence ? tw_arena_string(a->findings->arena, sentence) : NULL;
}

static tw_doubts doubts_about(const analyst *a, const exploration *e) {
    tw_doubts doubts = {kept(a, tw_why_too_few(e->space)), kept(a, tw_why_too_many(e->space))};
    if (!tw_is_complete(e->graph)) {
        const char *cause = tw_why_so_large(e->space);
        doubts.why_no_bound = tw_arena_format(a->findings->arena, "the search is not complete%s%s",
                                              cause ? ": " : "", cause ? cause : "");
    }
    return doubts;
}

/* Replaces the figures, but never a bound on the tick by one that is none. */
static bool measure(analyst *a, const exploration *e, tw_timing *timing) {
    const tw_timing_question *question = a->question;
    tw_arena *arena = a->findings->arena;
    if (!tw_require_costs_of_graph(question->costs, a->findings, e->graph))
        return false;
    tw_doubts doubts = doubts_about(a, e);
    if (!doubts.why_no_bound || timing->tick_doubts.why_no_bound) {
        timing->tick = tw_find_worst_tick(arena, &a->scratch, e->graph, question->costs);
        timing->tick_doubts = doubts;
    }
    timing->response =
        (tw_response){.action = question->actions.count ? *question->actions.items : 0};
    timing->time = (tw_response_time){0};
    timing->fitting_period = TW_NEVER;
    timing->response_doubts = doubts;
    for (uint32_t i = 0; i < question->actions.count; i++) {
        tw_arena_free(&a->scratch);
        add_response(a,
                     tw_find_response(arena, &a->scratch, e->graph, question->costs,
                                      &question->guard, question->actions.items[i]),
                     timing);
    }
    timing->states =
        e->graph->vertex_count > timing->states ? e->graph->vertex_count : timing->states;
    tw_list_assumptions(e->space, arena, &timing->assumptions);
    return true;
}

static void explore(analyst *a, exploration *e, tw_side side, uint64_t most_states) {
    tw_budget budget = *a->question->budget;
    budget.most_states = most_states < budget.most_states ? most_states : budget.most_states;
    if (!e->space) {
        e->arena = (tw_arena){.allocator = a->scratch.allocator, .escape = &a->escape};
        e->space =
            tw_open_space(&e->arena, a->question->costs->program, &a->surroundings, NULL, 0, side);
    }
    e->graph = tw_explore(e->space, &budget);
}

static void close_exploration(exploration *e) {
    tw_close_space(e->space);
    tw_arena_free(&e->arena);
    *e = (exploration){0};
}

/* Long timers make many states. Where they may end at any time there are few, and every real run is
 * still there; only a response that waits for a timer needs them counted. */
static bool analyse_at(analyst *a, int64_t period, tw_timing *timing) {
    *timing = (tw_timing){.period = period, .tick_doubts.why_no_bound = "nothing was explored"};
    a->surroundings.period = period;
    close_exploration(&a->exact);
    explore(a, &a->exact, TW_MORE_RUNS, FIRST_STAGE);
    if (!tw_is_complete(a->exact.graph) && tw_has_long_timers(a->exact.space)) {
        explore(a, &a->loose, TW_LOOSE_TIMERS, UINT64_MAX);
        if (!measure(a, &a->loose, timing))
            return false;
        close_exploration(&a->loose);
        if (!tw_is_unbounded(timing))
            return true;
    }
    explore(a, &a->exact, TW_MORE_RUNS, UINT64_MAX);
    return measure(a, &a->exact, timing);
}

static bool has_bounded_response(const tw_timing *timing) {
    return timing->response.kind == TW_RESPONDS && !timing->response_doubts.why_no_bound;
}

/* A shorter period never takes fewer ticks, so none between one that misses and its fitting period
 * meets the deadline. Without timers, every period has the same graph. */
static bool seek_slowest(analyst *a, tw_timing *timing) {
    int64_t period = timing->has_timers ? a->question->deadline : timing->fitting_period;
    tw_timing tried = *timing;
    timing->rate = TW_RATE_UNKNOWN;
    for (int i = 0; i < MOST_PERIODS_TRIED; i++, period = tried.fitting_period) {
        period -= period % PERIOD_GRAIN;
        if (!period || (period < tried.tick.time && period < timing->tick.time)) {
            timing->rate = TW_RATE_NONE;
            break;
        }
        if (timing->has_timers && period < SHORTEST_WITH_TIMERS && period < timing->period)
            break;
        if (timing->has_timers && !analyse_at(a, period, &tried))
            return false;
        if (!has_bounded_response(&tried))
            break;
        if (period <= tried.fitting_period) {
            timing->rate = tried.tick.time <= period ? TW_RATE_FOUND : TW_RATE_UNKNOWN;
            timing->slowest_period = period;
            break;
        }
    }
    return true;
}

static tw_timing_verdict verdict_on(const tw_timing_question *question, const tw_timing *timing) {
    int64_t deadline = question->deadline == TW_NO_TIME ? TW_NEVER : question->deadline;
    bool has_response = asks_response(question);
    if (tw_overruns(timing) || tw_is_unbounded(timing) ||
        (has_response ? timing->time.total : timing->tick.time) > deadline)
        return TW_TIMING_MISSED;
    if (timing->tick_doubts.why_no_bound || (has_response && timing->response_doubts.why_no_bound))
        return TW_TIMING_UNDECIDED;
    return !has_response || timing->response.kind == TW_RESPONDS ? TW_TIMING_HOLDS
                                                                 : TW_TIMING_MISSED;
}

static void assume(tw_arena *arena, tw_timing *timing, bool applies, const char *sentence) {
    if (applies)
        (void)TW_PUSH(arena, timing->assumptions.list, sentence);
}

static void add_assumptions(const analyst *a, tw_timing *timing) {
    const tw_timing_question *question = a->question;
    tw_arena *arena = a->findings->arena;
    assume(arena, timing, true,
           "no call outlasts its budget, ticks start on time, and nothing else delays them");
    assume(arena, timing, timing->has_timers && asks_response(question),
           "there is no jitter and no extra tick, which could each make a timer a period longer");
    assume(arena, timing, question->costs->measured_count,
           "no call outlasts the longest that was recorded, which a recording cannot show");
    assume(arena, timing, !question->costs->counts_controls,
           "controls and decorators take no time, since the budgets give no 'overhead'");
    assume(arena, timing, asks_response(question),
           "once the guard can see the hazard, it gives its alarm at every call");
    assume(arena, timing, asks_response(question) && latency_of(question) == TW_NO_TIME,
           "the guard sees the hazard at once, since the budgets give it no 'latency'");
}

/* The graph does not tell such an answer from the guard's own, which a hazard rules out. */
static bool may_be_answered_for(const tw_record *record, tw_fact_kind alarm) {
    const char *all_clear = alarm == TW_FACT_FAILED ? "_successIf" : "_failureIf";
    return record->flags & TW_RECORD_CONDITIONS &&
           record->links[tw_port_named(&tw_conditions_type, all_clear)] != TW_UNBOUND;
}

static void check_question(const analyst *a) {
    const tw_timing_question *question = a->question;
    const tw_program *program = question->costs->program;
    tw_arena *arena = a->findings->arena;
    bool *is_guard = TW_NEW_ARRAY(arena, bool, tw_node_count(program));
    for (uint32_t i = 0; i < question->guard.leaves.count; i++)
        is_guard[question->guard.leaves.items[i]] = true;
    for (uint32_t i = 1; i < program->record_count; i++) {
        tw_node_id node = program->records[i].id;
        if (is_guard[node] && may_be_answered_for(&program->records[i], question->guard.alarm))
            tw_find(a->findings, true, tw_place_of_node(arena, program, node),
                    "a pre-condition can answer for the guard '%s', and so hide a hazard",
                    tw_node_at(program, node)->name);
    }
    for (uint32_t i = 0; i < question->actions.count; i++) {
        tw_node_id node = question->actions.items[i];
        if (is_guard[node])
            tw_find(a->findings, true, tw_place_of_node(arena, program, node),
                    "'%s' cannot be both the guard and the action",
                    tw_node_at(program, node)->name);
        else
            tw_require_cost(question->costs, a->findings, node, TW_COST_STOP);
    }
}

/* The deadline of a clean-up is one too, as is the age at which an input is stale. */
static bool has_timers(const tw_program *program) {
    for (uint32_t i = 0; i < program->record_count; i++) {
        const tw_behavior *behavior = program->records[i].behavior;
        if (behavior->flags & (TW_HAS_TIMER | TW_REMEMBERS_TIMER) || behavior->watch_count ||
            (behavior->flags & TW_PURE && tw_stops_slowly(behavior)))
            return true;
    }
    return false;
}

static bool analyse(analyst *a, tw_timing *timing) {
    const tw_timing_question *question = a->question;
    const tw_program *program = question->costs->program;
    check_question(a);
    if (tw_has_errors(a->findings) || !analyse_at(a, question->surroundings->period, timing))
        return false;
    if (asks_response(question) && timing->response.kind == TW_NEVER_LEFT_RUNNING &&
        !timing->response_doubts.why_no_bound) {
        tw_node_id action = question->actions.items[0];
        tw_find(a->findings, true, tw_place_of_node(a->findings->arena, program, action),
                "no tick leaves '%s' running, so there is nothing for a guard to stop",
                tw_node_at(program, action)->name);
        return false;
    }
    timing->has_timers = has_timers(program);
    timing->verdict = verdict_on(question, timing);
    add_assumptions(a, timing);
    return question->deadline == TW_NO_TIME || !has_bounded_response(timing) ||
           seek_slowest(a, timing);
}

/* Returns whether there was memory. */
static bool try_analysis(analyst *a, tw_timing *timing, bool *is_done) {
    if (setjmp(a->escape))
        return false;
    *is_done = analyse(a, timing);
    return true;
}

bool tw_analyse_timing(const tw_timing_question *question, tw_findings *findings,
                       tw_timing *timing) {
    analyst a = {question, findings, .surroundings = *question->surroundings};
    a.scratch = (tw_arena){.allocator = findings->arena->allocator, .escape = &a.escape};
    jmp_buf *outer = findings->arena->escape;
    findings->arena->escape = &a.escape;
    bool is_done = false;
    findings->out_of_memory |= !try_analysis(&a, timing, &is_done);
    findings->arena->escape = outer;
    close_exploration(&a.exact);
    close_exploration(&a.loose);
    tw_arena_free(&a.scratch);
    return is_done;
}
