#include "brute_force.h"

#define BIT(index) (UINT64_C(1) << (index))

typedef struct tick {
    tw_vertex from;
    tw_vertex to;
    uint64_t facts;
} tick;

static tick ticks[MOST_TICKS + 1];
static uint32_t tick_count;
static uint64_t successors[MOST_TICKS];
/* The sets of ticks that a fair run can repeat for ever. */
static uint64_t fair_sets[1 << MOST_TICKS];
static uint32_t fair_set_count;

static uint64_t bits_of(tw_facts facts) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < facts.count; i++)
        bits |=
            BIT(tw_subject_of(facts.items[i]) * TW_FACT_HOLDS + tw_kind_of_fact(facts.items[i]));
    return bits;
}

static tick after_edge(tick so_far, uint32_t index) {
    tw_edge edge = bench.graph.edges[index];
    return (tick){so_far.from, edge.to,
                  so_far.facts | bits_of(tw_facts_of_label(&bench.graph, edge.label))};
}

static uint32_t number_of(tick wanted) {
    uint32_t i = 0;
    while (i < tick_count && (ticks[i].from != wanted.from || ticks[i].to != wanted.to ||
                              ticks[i].facts != wanted.facts))
        i++;
    return i;
}

static void list_ways_on(tick so_far) {
    const tw_graph *graph = &bench.graph;
    for (uint32_t i = tw_first_edge(graph, so_far.to); i < tw_edges_end(graph, so_far.to); i++) {
        tick longer = after_edge(so_far, i);
        if (!tw_ends_tick(graph, graph->edges[i]))
            list_ways_on(longer);
        else if (number_of(longer) == tick_count && tick_count <= MOST_TICKS)
            ticks[tick_count++] = longer;
    }
}

static uint64_t ticks_from(tw_vertex vertex) {
    uint64_t set = 0;
    for (uint32_t i = 0; i < tick_count; i++)
        set |= ticks[i].from == vertex ? BIT(i) : 0;
    return set;
}

static uint64_t ticks_before(uint64_t set) {
    uint64_t before = 0;
    for (uint32_t i = 0; i < tick_count; i++)
        before |= successors[i] & set ? BIT(i) : 0;
    return before;
}

static uint64_t ticks_reaching(uint64_t goal, uint64_t through) {
    for (uint64_t old = 0; old != goal; goal |= through & ticks_before(goal))
        old = goal;
    return goal;
}

static bool is_fair(uint64_t repeated) {
    uint64_t facts = 0;
    for (uint32_t i = 0; i < tick_count; i++)
        facts |= repeated & BIT(i) ? ticks[i].facts : 0;
    for (uint32_t i = 0; i < bench.premises.fairness_count; i++)
        if (facts & bits_of(bench.premises.fairness[i].trigger) &&
            !(facts & bits_of(bench.premises.fairness[i].response)))
            return false;
    return true;
}

static bool can_repeat(uint64_t set) {
    if (set & ~ticks_before(set))
        return false;
    for (uint32_t i = 0; i < tick_count; i++)
        if (set & BIT(i) && ticks_reaching(BIT(i), set) != set)
            return false;
    return true;
}

bool list_ticks(void) {
    tick_count = fair_set_count = 0;
    list_ways_on((tick){0});
    for (uint32_t i = 0; i < tick_count; i++)
        list_ways_on((tick){ticks[i].to, ticks[i].to, 0});
    if (tick_count > MOST_TICKS)
        return false;
    for (uint32_t i = 0; i < tick_count; i++)
        successors[i] = ticks_from(ticks[i].to);
    for (uint64_t set = 1; set < BIT(tick_count); set++)
        if (can_repeat(set) && is_fair(set))
            fair_sets[fair_set_count++] = set;
    return true;
}

tick_run run_of_lasso(tw_lasso lasso) {
    tick_run run = {.loop = LONGEST_RUN};
    tick so_far = {0};
    bool is_between = true;
    for (uint32_t i = 0; i < lasso.count; i++) {
        if (i == lasso.loop) {
            assert_true(is_between);
            run.loop = run.count;
        }
        assert_in_range(lasso.edges[i], tw_first_edge(&bench.graph, so_far.to),
                        tw_edges_end(&bench.graph, so_far.to) - 1);
        so_far = after_edge(so_far, lasso.edges[i]);
        is_between = bench.graph.flags[so_far.to] & TW_BETWEEN_TICKS;
        if (is_between) {
            assert_true(run.count < LONGEST_RUN / 2);
            run.ticks[run.count++] = number_of(so_far);
            so_far = (tick){so_far.to, so_far.to, 0};
        }
    }
    assert_true(is_between && lasso.loop <= lasso.count);
    if (lasso.loop == lasso.count)
        run.loop = run.count;
    else
        assert_int_equal(ticks[run.ticks[run.loop]].from, so_far.to);
    return run;
}

/* Where sets are of a run's positions, or with no run, of the graph's ticks. */
static uint64_t where(const tw_formula *formula, const tick_run *run);

static uint64_t everywhere(const tick_run *run) {
    return BIT(run ? run->count : tick_count) - 1;
}

static uint64_t ticks_staying_in(uint64_t set) {
    uint64_t repeated = 0;
    for (uint32_t i = 0; i < fair_set_count; i++)
        repeated |= fair_sets[i] & ~set ? 0 : fair_sets[i];
    return ticks_reaching(repeated, set);
}

uint64_t fair_ticks(void) {
    return ticks_staying_in(everywhere(NULL));
}

static uint64_t next(uint64_t set, const tick_run *run, bool on_every_run) {
    if (run)
        return set >> 1 | (set >> run->loop & 1) << (run->count - 1);
    return on_every_run ? ~ticks_before(~set & fair_ticks()) : ticks_before(set & fair_ticks());
}

static uint64_t until(uint64_t first, uint64_t last, const tick_run *run, bool on_every_run) {
    if (run) {
        for (uint32_t i = 0; i < run->count; i++)
            last |= first & next(last, run, false);
        return last & everywhere(run);
    }
    if (!on_every_run)
        return ticks_reaching(last & fair_ticks(), first);
    return ~(ticks_reaching(~first & ~last & fair_ticks(), ~last) | ticks_staying_in(~last));
}

static uint64_t where_temporal(const tw_formula *formula, const tick_run *run) {
    uint64_t all = everywhere(run);
    uint64_t first = where(formula->operands[0], run);
    uint64_t last = formula->operand_count > 1 ? where(formula->operands[1], run) : first;
    bool every = formula->quantifier == TW_ON_EVERY_RUN;
    if (formula->op == TW_NEXT)
        return next(last, run, every);
    if (formula->within != TW_NEVER) {
        uint64_t set = last;
        for (int64_t time = bench.graph.period; time <= formula->within; time += bench.graph.period)
            set = formula->op == TW_ALWAYS ? last & next(set, run, every)
                                           : last | next(set, run, every);
        return set;
    }
    if (formula->op == TW_EVENTUALLY || formula->op == TW_UNTIL)
        return until(formula->op == TW_UNTIL ? first : all, last, run, every);
    return ~until(formula->op == TW_RELEASE ? all & ~first : all, all & ~last, run, !every);
}

static uint64_t where(const tw_formula *formula, const tick_run *run) {
    uint64_t all = everywhere(run);
    if (formula->op >= TW_NEXT)
        return all & where_temporal(formula, run);
    uint64_t set = formula->op == TW_TRUE || formula->op == TW_AND ? all : 0;
    for (uint32_t i = 0; formula->op == TW_ATOM && BIT(i) <= all; i++)
        set |= ticks[run ? run->ticks[i] : i].facts & bits_of(formula->facts) ? BIT(i) : 0;
    for (uint32_t i = 0; i < formula->operand_count; i++) {
        uint64_t operand = where(formula->operands[i], run);
        if (formula->op == TW_NOT || (formula->op == TW_IMPLIES && i == 0))
            operand = all & ~operand;
        set = formula->op == TW_AND ? set & operand : set | operand;
    }
    return set;
}

uint64_t ticks_where(const tw_formula *ctl) {
    return where(ctl, NULL);
}

uint64_t first_ticks(void) {
    return ticks_from(0);
}

bool holds_on_run(const tw_formula *formula, const tick_run *run) {
    return where(formula, run) & 1;
}

bool run_is_fair(const tick_run *run) {
    uint64_t repeated = 0;
    for (uint32_t i = run->loop; i < run->count; i++)
        repeated |= BIT(run->ticks[i]);
    return is_fair(repeated);
}

bool run_counts(const tick_run *run) {
    bool counts = run_is_fair(run);
    for (uint32_t i = 0; counts && i < bench.premises.assumed_count; i++)
        counts = holds_on_run(bench.premises.assumed[i], run);
    return counts;
}

bool some_run_gives(const tw_formula *formula, bool value, tick_run start, uint32_t more,
                    bool must_count) {
    uint64_t options = start.count ? successors[start.ticks[start.count - 1]] : first_ticks();
    for (start.loop = 0; start.loop < start.count; start.loop++)
        if (options & BIT(start.ticks[start.loop]) && (!must_count || run_counts(&start)) &&
            holds_on_run(formula, &start) == value)
            return true;
    start.count++;
    for (uint32_t i = 0; more && i < tick_count; i++) {
        start.ticks[start.count - 1] = i;
        if (options & BIT(i) && some_run_gives(formula, value, start, more - 1, must_count))
            return true;
    }
    return false;
}
