#include "verify/checker/monitor.h"

static void add_automaton(tw_ltl_monitor *monitor, tw_shaped_formula shaped) {
    tw_workspace *work = monitor->propositions->work;
    TW_APPEND(work, monitor->formulas, shaped);
    monitor->mode_size += 1 + shaped.countdowns.count;
    monitor->mark_count += shaped.automaton->mark_count;
    if (monitor->mark_count > TW_MOST_MARKS)
        tw_abandon_check(work, "the formula and the assumptions have more than 32 F and U "
                               "operators; assume less, or assume fairness instead");
}

/* Each conjunct gets an automaton of its own, since lbt can take only small formulas. */
static void add_formula(tw_ltl_monitor *monitor, const tw_formula *formula, bool negated) {
    tw_propositions *all = monitor->propositions;
    bool is_conjunction = tw_is_junction(formula) && (formula->op == TW_AND) != negated;
    if (tw_is_plain(formula) || !(is_conjunction || formula->op == TW_NOT)) {
        add_automaton(monitor, tw_shape_formula(all, formula, negated));
        return;
    }
    if (is_conjunction)
        add_automaton(monitor, tw_shape_plain_part(all, formula, negated));
    for (uint32_t i = 0; i < formula->operand_count; i++)
        if (!tw_is_plain(formula->operands[i]))
            add_formula(monitor, formula->operands[i], negated != tw_negates(formula, i));
}

static bool is_invariant(const tw_formula *formula) {
    return formula->op == TW_ALWAYS && !tw_has_bound(formula) && tw_is_plain(formula->operands[0]);
}

tw_ltl_monitor tw_new_ltl_monitor(tw_propositions *all, const tw_formula *formula,
                                  const tw_premises *premises) {
    tw_workspace *work = all->work;
    tw_ltl_monitor monitor = {.propositions = all, .modes = tw_new_pair_table(work, 0)};
    add_formula(&monitor, formula, true);
    monitor.negation_count = monitor.formulas.count;
    tw_parts assumed = {0};
    for (uint32_t i = 0; i < premises->assumed_count; i++)
        tw_split_formula(&work->scratch, premises->assumed[i], &assumed);
    /* As one proposition, 50 invariants have two values and not 2^50. */
    tw_term invariant = TW_TRUE_TERM;
    for (uint32_t i = 0; i < assumed.list.count; i++) {
        const tw_formula *part = assumed.list.items[i];
        if (is_invariant(part))
            invariant = tw_both_terms(all, invariant, tw_term_of(all, part->operands[0]));
        else
            add_formula(&monitor, part, false);
    }
    monitor.invariant = tw_follow_term(all, invariant);
    monitor.before = TW_BORROW(work, uint32_t, monitor.mode_size);
    monitor.after = TW_BORROW(work, uint32_t, monitor.mode_size);
    monitor.values = TW_BORROW(work, bool, all->followed.count);
    return monitor;
}

static uint64_t chosen_letters(const tw_shaped_formula *formula) {
    return formula->starts | formula->waivers;
}

static uint64_t true_letters(const tw_shaped_formula *formula, const bool *values) {
    uint64_t letters = 0;
    for (uint32_t i = 0; i < formula->letter_count; i++)
        if (!(chosen_letters(formula) >> i & 1) && values[formula->places[i]])
            letters |= UINT64_C(1) << i;
    return letters;
}

static bool is_enabled(const tw_shaped_formula *formula, tw_transition transition,
                       uint64_t letters) {
    return !(transition.needs & ~(letters | chosen_letters(formula))) &&
           !(transition.forbids & letters);
}

static bool is_as_good(const tw_shaped_formula *formula, tw_transition one, tw_transition other) {
    return tw_leads_as_far(formula->automaton, one, other) &&
           !(one.needs & ~other.needs & chosen_letters(formula));
}

/* Of transitions that are equally good, the first is worth taking. */
static bool is_worth_taking(const tw_shaped_formula *formula, tw_transitions all, uint32_t index,
                            uint64_t letters) {
    tw_transition taken = all.items[index];
    if (!is_enabled(formula, taken, letters))
        return false;
    for (uint32_t i = 0; i < all.count; i++)
        if (is_enabled(formula, all.items[i], letters) &&
            is_as_good(formula, all.items[i], taken) &&
            (i < index || !is_as_good(formula, taken, all.items[i])))
            return false;
    return true;
}

/* `*left` counts the ticks that the bound still covers. Where bounds overlap, it is the last G that
 * matters, and the first F. False if the bound is broken. */
static bool count_down(tw_countdown countdown, uint64_t letters, uint32_t *left) {
    bool holds = (bool)(letters & countdown.letter) != countdown.is_negated;
    if (letters & countdown.start && (countdown.is_always || !*left))
        *left = countdown.ticks;
    if (!*left)
        return true;
    --*left;
    if (holds && !countdown.is_always)
        *left = 0;
    return holds || (!countdown.is_always && *left);
}

/* How far the making of a move has got. */
typedef struct progress {
    uint32_t formula;
    uint32_t offset; /* in the mode */
    uint32_t mark_count;
    uint32_t marks;
} progress;

static void step_from(tw_ltl_monitor *monitor, progress at, tw_monitor_moves *moves) {
    tw_workspace *work = monitor->propositions->work;
    if (at.formula == monitor->formulas.count) {
        uint32_t size = monitor->mode_size;
        while (size && !monitor->after[size - 1])
            size--;
        uint32_t mode = tw_number_list(&monitor->modes, monitor->after, size);
        TW_APPEND(work, *moves, (tw_monitor_move){mode, at.marks});
        return;
    }
    const tw_shaped_formula *formula = &monitor->formulas.items[at.formula];
    tw_transitions transitions = formula->automaton->states[monitor->before[at.offset]];
    uint64_t letters = true_letters(formula, monitor->values);
    for (uint32_t i = 0; i < transitions.count; i++) {
        tw_count_effort(work);
        tw_transition taken = transitions.items[i];
        bool is_possible = is_worth_taking(formula, transitions, i, letters);
        progress next = {at.formula + 1, at.offset + 1,
                         at.mark_count + formula->automaton->mark_count,
                         at.marks | (uint32_t)((uint64_t)taken.marks << at.mark_count)};
        monitor->after[at.offset] = taken.to;
        for (uint32_t k = 0; is_possible && k < formula->countdowns.count; k++, next.offset++) {
            monitor->after[next.offset] = monitor->before[next.offset];
            is_possible = count_down(formula->countdowns.items[k], letters | taken.needs,
                                     &monitor->after[next.offset]);
        }
        if (is_possible)
            step_from(monitor, next, moves);
    }
}

void tw_step_ltl_monitor(tw_ltl_monitor *monitor, uint32_t mode, tw_term residual,
                         tw_monitor_moves *moves) {
    tw_unpack_list(&monitor->modes, mode, monitor->before, monitor->mode_size);
    tw_read_tick_values(monitor->propositions, residual, monitor->values);
    if (monitor->values[monitor->invariant])
        step_from(monitor, (progress){0}, moves);
}

/* `part` is the formula's part of a mode. */
static bool accepts_anything(const tw_shaped_formula *formula, const uint32_t *part) {
    for (uint32_t i = 0; i < formula->countdowns.count; i++)
        if (part[1 + i])
            return false;
    const tw_automaton *automaton = formula->automaton;
    tw_transition loop = {.to = part[0], .marks = tw_all_marks(automaton->mark_count)};
    for (uint32_t i = 0; i < automaton->states[loop.to].count; i++) {
        tw_transition transition = automaton->states[loop.to].items[i];
        if (!transition.forbids && !(transition.needs & ~formula->waivers) &&
            tw_leads_as_far(automaton, transition, loop))
            return true;
    }
    return false;
}

bool tw_is_past_saving(tw_ltl_monitor *monitor, uint32_t mode) {
    tw_unpack_list(&monitor->modes, mode, monitor->before, monitor->mode_size);
    const uint32_t *part = monitor->before;
    for (uint32_t i = 0; i < monitor->negation_count; i++) {
        if (!accepts_anything(&monitor->formulas.items[i], part))
            return false;
        part += 1 + monitor->formulas.items[i].countdowns.count;
    }
    return true;
}
