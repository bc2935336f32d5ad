#include "verify/prove.h"

#include <string.h>

/* A violation is mostly near the start, so it is looked for as the graph grows. */
enum { FIRST_STAGE = 1 << 16, STAGE_GROWTH = 8, SIDES = TW_LOOSE_TIMERS + 1 };

/* States with ages or with values to try have many edges each, and few of them are mostly enough.
 */
enum { SMALL_FIRST_STAGE = 1 << 10 };

typedef TW_VECTOR(uint32_t) probe_numbers;

typedef struct search {
    tw_arena arena;
    tw_space *space; /* NULL until it is needed */
    const tw_graph *graph;
    uint64_t stage; /* the most states that it has been allowed */
    /* Whether the proof at hand has its states, and its assumptions. */
    bool is_listed;
    bool has_told;
} search;

struct tw_prover {
    tw_arena *arena;
    const tw_program *program;
    const tw_surroundings *surroundings;
    const tw_premises *premises;
    const tw_budget *budget;
    tw_checker *checker;
    /* Each probe that is asked about makes the graph larger, so it has only those of the part at
     * hand, and is kept for as long as the parts have the same. */
    probe_numbers probes;
    probe_numbers wanted;
    search searches[SIDES];
    uint64_t states;
};

typedef struct question {
    tw_property_kind kind;
    const tw_formula *formula;
} question;

typedef struct finding {
    tw_ruling ruling;
    tw_witness witness;
    search *search;
} finding;

tw_prover *tw_open_prover(tw_arena *arena, const tw_program *program,
                          const tw_surroundings *surroundings, const tw_premises *premises,
                          const tw_budget *budget) {
    tw_prover *prover = TW_NEW(arena, tw_prover);
    *prover = (tw_prover){arena,    program, surroundings,
                          premises, budget,  .checker = tw_open_checker(arena, budget)};
    return prover;
}

static void close_search(search *s) {
    tw_close_space(s->space);
    tw_arena_free(&s->arena);
    *s = (search){0};
}

void tw_close_prover(tw_prover *prover) {
    if (!prover)
        return;
    for (int side = 0; side < SIDES; side++)
        close_search(&prover->searches[side]);
    tw_close_checker(prover->checker);
}

static void want_probes(tw_prover *prover, const tw_formula *formula) {
    for (uint32_t i = 0; i < formula->operand_count; i++)
        want_probes(prover, formula->operands[i]);
    if (formula->op != TW_ATOM || formula->kind != TW_FACT_HOLDS)
        return;
    uint32_t probe = tw_subject_of(formula->facts.items[0]);
    for (uint32_t i = 0; i < prover->wanted.count; i++)
        if (prover->wanted.items[i] == probe)
            return;
    (void)TW_PUSH(prover->arena, prover->wanted, probe);
}

static void prepare_for(tw_prover *prover, question asked) {
    prover->wanted.count = 0;
    if (asked.formula)
        want_probes(prover, asked.formula);
    for (uint32_t i = 0; asked.kind == TW_PROPERTY_LTL && i < prover->premises->assumed_count; i++)
        want_probes(prover, prover->premises->assumed[i]);
    probe_numbers had = prover->probes;
    if (had.count == prover->wanted.count &&
        (!had.count || !memcmp(had.items, prover->wanted.items, had.count * sizeof *had.items)))
        return;
    prover->probes = prover->wanted;
    prover->wanted = had;
    for (int side = 0; side < SIDES; side++)
        close_search(&prover->searches[side]);
}

/* False if the budget has nothing left for that. */
static bool explore_further(tw_prover *prover, search *s) {
    tw_budget budget = *prover->budget;
    uint32_t explored = s->graph ? s->graph->explored_count : 0;
    uint32_t known = s->graph ? s->graph->vertex_count : 0;
    if (s->graph && (s->stage == budget.most_states ||
                     (budget.may_go_on && !budget.may_go_on(budget.context, known))))
        return false;
    bool starts_small = tw_count_long_ages(s->space) || s == &prover->searches[TW_FEWER_RUNS];
    uint64_t first = starts_small ? SMALL_FIRST_STAGE : FIRST_STAGE;
    s->stage = s->stage ? s->stage * STAGE_GROWTH : first;
    s->stage = budget.most_states = s->stage < budget.most_states ? s->stage : budget.most_states;
    s->graph = tw_explore(s->space, &budget);
    prover->states += s->graph->vertex_count - known;
    return s->graph->explored_count > explored || s->stage < prover->budget->most_states;
}

static search *search_on(tw_prover *prover, tw_side side) {
    search *s = &prover->searches[side];
    if (!s->space) {
        s->arena =
            (tw_arena){.allocator = prover->arena->allocator, .escape = prover->arena->escape};
        s->space = tw_open_space(&s->arena, prover->program, prover->surroundings,
                                 prover->probes.items, prover->probes.count, side);
        explore_further(prover, s);
    } else if (!s->is_listed) {
        prover->states += s->graph->vertex_count;
    }
    s->is_listed = true;
    return s;
}

static tw_ruling check(tw_prover *prover, const tw_graph *graph, question asked) {
    switch (asked.kind) {
    case TW_PROPERTY_LTL:
        return tw_check_ltl(prover->checker, graph, asked.formula, prover->premises);
    case TW_PROPERTY_CTL:
        return tw_check_ctl(prover->checker, graph, asked.formula, prover->premises);
    case TW_PROPERTY_NO_ERROR:
        return tw_check_errors(prover->checker, graph);
    default:
        return tw_check_progress(prover->checker, graph);
    }
}

/* Whether what holds with more runs than there are holds of the real ones, and one real run that
 * violates it settles the matter. */
static bool is_about_every_run(const tw_prover *prover, question asked) {
    if (asked.kind == TW_PROPERTY_CTL)
        return tw_is_universal(asked.formula) && !prover->premises->fairness_count;
    return asked.kind != TW_PROPERTY_PROGRESS;
}

/* Turns what holds of the graph into what is known of the tree. */
static finding judge(tw_prover *prover, search *s, question asked) {
    finding found = {check(prover, s->graph, asked), .search = s};
    tw_judgement verdict = found.ruling.verdict;
    if (verdict == TW_UNDECIDED)
        return found;
    const char *too_few = tw_why_too_few(s->space);
    const char *too_many = tw_why_too_many(s->space);
    const char *doubt = too_few ? too_few : too_many;
    if (verdict == TW_VIOLATED)
        found.witness = tw_witness_of(s->space, prover->arena, found.ruling.lasso);
    if (is_about_every_run(prover, asked)) {
        /* A CTL counterexample may be only the start of what goes wrong. */
        bool is_shown = asked.kind != TW_PROPERTY_CTL && found.witness.is_real;
        doubt = verdict == TW_PROVED ? too_few : is_shown ? NULL : too_many;
    } else if (asked.kind == TW_PROPERTY_PROGRESS && verdict == TW_VIOLATED &&
               found.witness.is_real) {
        doubt = too_few;
    }
    if (doubt)
        found = (finding){{TW_UNDECIDED, .reason = doubt}, .search = s};
    return found;
}

static bool wants_more_states(const finding *found) {
    return found->ruling.verdict == TW_UNDECIDED && !tw_is_complete(found->search->graph) &&
           !found->ruling.reason;
}

static finding search_through(tw_prover *prover, tw_side side, question asked) {
    search *s = search_on(prover, side);
    finding found = judge(prover, s, asked);
    bool may_loosen = side == TW_MORE_RUNS && is_about_every_run(prover, asked);
    while (wants_more_states(&found)) {
        /* Most properties do not depend on how long a long timer takes. */
        if (may_loosen && tw_has_long_timers(s->space)) {
            may_loosen = false;
            finding loose = search_through(prover, TW_LOOSE_TIMERS, asked);
            if (loose.ruling.verdict == TW_PROVED)
                return loose;
            /* And most violations need no more than one silence at a time. */
            finding tried = tw_count_long_ages(s->space) > 1
                                ? search_through(prover, TW_FEWER_RUNS, asked)
                                : found;
            if (tried.ruling.verdict == TW_VIOLATED)
                return tried;
        }
        if (!explore_further(prover, s))
            break;
        found = judge(prover, s, asked);
    }
    return found;
}

static finding decide(tw_prover *prover, question asked) {
    prepare_for(prover, asked);
    finding found = search_through(prover, TW_MORE_RUNS, asked);
    const tw_space *space = found.search->space;
    if (found.ruling.verdict != TW_UNDECIDED || !(tw_why_too_few(space) || tw_why_too_many(space)))
        return found;
    finding tried = search_through(prover, TW_FEWER_RUNS, asked);
    return tried.ruling.verdict == TW_UNDECIDED ? found : tried;
}

static void add_remarks(tw_prover *prover, tw_proof *proof, question asked, const finding *found) {
    tw_logic logic = asked.kind == TW_PROPERTY_CTL ? TW_LOGIC_CTL : TW_LOGIC_LTL;
    const char *vacuous = found->ruling.verdict == TW_PROVED && asked.formula
                              ? tw_why_vacuous(prover->checker, found->search->graph, asked.formula,
                                               logic, prover->premises)
                              : NULL;
    if (vacuous)
        tw_say_once(prover->arena, &proof->warnings, vacuous);
    if (!found->search->has_told)
        tw_list_assumptions(found->search->space, prover->arena, &proof->assumptions);
    found->search->has_told = true;
}

static void conclude(tw_prover *prover, tw_proof *proof, question asked, const finding *found) {
    const char *reason = found->ruling.reason;
    const tw_budget *budget = prover->budget;
    /* Time and memory mostly run out while a stage is checked, but the graph is to blame. */
    bool was_cut_short = !tw_is_complete(found->search->graph) && budget->may_go_on &&
                         !budget->may_go_on(budget->context, prover->states);
    if (found->ruling.verdict == TW_UNDECIDED && (!reason || was_cut_short))
        reason = tw_arena_format(prover->arena, "the budget ran out: %s",
                                 tw_why_so_large(found->search->space));
    proof->verdict = found->ruling.verdict;
    proof->culprit = asked.formula;
    proof->reason = reason ? tw_arena_string(prover->arena, reason) : NULL;
    proof->witness = found->witness;
}

tw_proof tw_prove(tw_prover *prover, tw_property_kind kind, const tw_formula *formula) {
    tw_parts parts = {0};
    if (formula)
        tw_split_formula(prover->arena, formula, &parts);
    else
        (void)TW_PUSH(prover->arena, parts.list, NULL);
    prover->states = 0;
    for (int side = 0; side < SIDES; side++)
        prover->searches[side].is_listed = prover->searches[side].has_told = false;
    tw_proof proof = {.verdict = TW_PROVED};
    /* A part that is undecided does not end it, since a later one may be violated. */
    for (uint32_t i = 0; i < parts.list.count && proof.verdict != TW_VIOLATED; i++) {
        question asked = {kind, parts.list.items[i]};
        finding found = decide(prover, asked);
        add_remarks(prover, &proof, asked, &found);
        if (found.ruling.verdict == TW_VIOLATED ||
            (found.ruling.verdict == TW_UNDECIDED && proof.verdict == TW_PROVED))
            conclude(prover, &proof, asked, &found);
    }
    proof.states = prover->states;
    return proof;
}
