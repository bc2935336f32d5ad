#include "plan/search/temporal_terms.h"

static bool is_derived(const tw_ground_task *task, uint32_t fact) {
    return task->problem->domain->symbols.items[task->facts.items[fact].symbol].is_derived;
}

bool tw_is_plain_condition(const tw_ground_task *task, const tw_ground_term *term) {
    if (term->kind == TW_PDDL_FACT)
        return !is_derived(task, term->index);
    bool is_plain = term->kind == TW_PDDL_AND || term->kind == TW_PDDL_NOT;
    for (uint32_t i = 0; i < term->count && is_plain; i++)
        is_plain = tw_is_plain_condition(task, &term->parts[i]);
    return is_plain;
}

static bool term_reads_duration(const tw_ground_term *term) {
    bool reads = term->kind == TW_PDDL_DURATION;
    for (uint32_t i = 0; i < term->count && !reads; i++)
        reads = term_reads_duration(&term->parts[i]);
    return reads;
}

static bool moment_reads_duration(const tw_ground_moment *moment) {
    bool reads = term_reads_duration(&moment->condition);
    for (uint32_t i = 0; i < moment->effect_count && !reads; i++)
        reads = term_reads_duration(&moment->effects[i].when) ||
                term_reads_duration(&moment->effects[i].amount);
    return reads;
}

bool tw_reads_duration(const tw_ground_action *action) {
    return action->span &&
           (moment_reads_duration(&action->start) || moment_reads_duration(&action->span->end) ||
            term_reads_duration(&action->span->over_all));
}

static tw_ground_term constant(bool holds) {
    return (tw_ground_term){.kind = holds ? TW_PDDL_AND : TW_PDDL_OR};
}

static tw_ground_term compound(tw_arena *arena, tw_pddl_operator kind, const tw_ground_term *parts,
                               uint32_t count) {
    return (tw_ground_term){kind, count,
                            .parts = tw_arena_copy(arena, parts, count, sizeof *parts)};
}

tw_ground_term tw_literal_term(tw_arena *arena, uint32_t fact, bool holds) {
    tw_ground_term term = {.kind = TW_PDDL_FACT, .index = fact};
    return holds ? term : compound(arena, TW_PDDL_NOT, &term, 1);
}

tw_ground_term tw_join_terms(tw_arena *arena, tw_pddl_operator kind, const tw_ground_term *parts,
                             uint32_t count) {
    uint32_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kind == TW_PDDL_AND ? tw_is_never(&parts[i]) : tw_is_always(&parts[i]))
            return parts[i];
        total += parts[i].kind == kind ? parts[i].count : 1;
    }
    tw_ground_term *flat = TW_NEW_ARRAY(arena, tw_ground_term, total);
    for (uint32_t i = 0, at = 0; i < count; i++) {
        if (parts[i].kind != kind)
            flat[at++] = parts[i];
        for (uint32_t j = 0; parts[i].kind == kind && j < parts[i].count; j++)
            flat[at++] = parts[i].parts[j];
    }
    return total == 1 ? flat[0] : (tw_ground_term){kind, total, .parts = flat};
}

/* Turns terms that are read just after a start into terms that are read just before it. */
typedef struct regression {
    tw_arena *arena;
    const tw_ground_task *task;
    tw_footprinter *footprinter;
    const tw_ground_moment *start;
    bool has_failed;
} regression;

static bool changes_derived(const regression *self, const tw_ground_term *fact) {
    tw_plan_footprint sources = tw_term_footprint(self->footprinter, fact);
    for (uint32_t i = 0; i < self->start->effect_count; i++) {
        const tw_ground_effect *effect = &self->start->effects[i];
        uint32_t variable = effect->index + (tw_changes_fact(effect) ? 0 : self->task->facts.count);
        for (uint32_t j = 0; j < sources.count; j++)
            if (sources.items[j].variable == variable)
                return true;
    }
    return false;
}

static tw_ground_term regress_fact(regression *self, tw_ground_term fact) {
    if (is_derived(self->task, fact.index))
        self->has_failed |= changes_derived(self, &fact);
    tw_ground_term result = fact;
    for (uint32_t i = 0; i < self->start->effect_count; i++) {
        const tw_ground_effect *effect = &self->start->effects[i];
        if (!tw_changes_fact(effect) || effect->index != fact.index)
            continue;
        self->has_failed |= !tw_is_always(&effect->when);
        result = constant(effect->change == TW_PDDL_MAKE_TRUE || tw_is_always(&result));
    }
    return result;
}

static tw_ground_term regress_fluent(regression *self, tw_ground_term fluent) {
    static const tw_pddl_operator operators[] = {
        [TW_PDDL_INCREASE] = TW_PDDL_ADD,
        [TW_PDDL_DECREASE] = TW_PDDL_SUBTRACT,
        [TW_PDDL_SCALE_UP] = TW_PDDL_MULTIPLY,
        [TW_PDDL_SCALE_DOWN] = TW_PDDL_DIVIDE,
    };
    tw_ground_term result = fluent;
    for (uint32_t i = 0; i < self->start->effect_count; i++) {
        const tw_ground_effect *effect = &self->start->effects[i];
        if (tw_changes_fact(effect) || effect->index != fluent.index)
            continue;
        /* One change only, so that the term stays as shallow as the domain's. */
        self->has_failed |= !tw_is_always(&effect->when) || result.count;
        result = effect->change == TW_PDDL_ASSIGN
                     ? effect->amount
                     : compound(self->arena, operators[effect->change],
                                (tw_ground_term[]){result, effect->amount}, 2);
    }
    return result;
}

static tw_ground_term regress(regression *self, tw_ground_term term) {
    if (term.kind == TW_PDDL_FACT)
        return regress_fact(self, term);
    if (term.kind == TW_PDDL_FLUENT)
        return regress_fluent(self, term);
    if (!term.count)
        return term;
    tw_ground_term *parts = TW_NEW_ARRAY(self->arena, tw_ground_term, term.count);
    for (uint32_t i = 0; i < term.count; i++)
        parts[i] = regress(self, term.parts[i]);
    if (term.kind == TW_PDDL_AND || term.kind == TW_PDDL_OR)
        return tw_join_terms(self->arena, term.kind, parts, term.count);
    if (term.kind == TW_PDDL_NOT && (tw_is_always(parts) || tw_is_never(parts)))
        return constant(tw_is_never(parts));
    term.parts = parts;
    return term;
}

static bool is_shift(const tw_ground_effect *effect) {
    return effect->change == TW_PDDL_INCREASE || effect->change == TW_PDDL_DECREASE;
}

/* Whether the end takes back an effect of the start. In one moment, adding a fact wins over
 * deleting it and shifts add up, so those may stand side by side. */
static bool is_undone(regression *self, const tw_ground_effect *early,
                      const tw_ground_moment *end) {
    bool undone = false;
    for (uint32_t i = 0; i < end->effect_count; i++) {
        const tw_ground_effect *late = &end->effects[i];
        if (late->index != early->index || tw_changes_fact(late) != tw_changes_fact(early))
            continue;
        if (!tw_changes_fact(early)) {
            self->has_failed |= !is_shift(early) || !is_shift(late);
        } else if (early->change != late->change && tw_is_always(&late->when)) {
            undone = true;
        } else if (early->change != late->change) {
            self->has_failed |= early->change == TW_PDDL_MAKE_TRUE;
        }
    }
    return undone;
}

bool tw_compress_action(tw_arena *arena, const tw_ground_task *task, tw_footprinter *footprinter,
                        const tw_ground_action *action, tw_ground_moment *whole) {
    const tw_ground_moment *start = &action->start;
    const tw_ground_moment *end = &action->span->end;
    regression self = {arena, task, footprinter, start, false};
    tw_ground_term parts[] = {start->condition, regress(&self, action->span->over_all),
                              regress(&self, end->condition)};
    tw_ground_effect *effects =
        TW_NEW_ARRAY(arena, tw_ground_effect, start->effect_count + end->effect_count);
    *whole = (tw_ground_moment){tw_join_terms(arena, TW_PDDL_AND, parts, 3), effects, 0};
    for (uint32_t i = 0; i < start->effect_count; i++)
        if (!is_undone(&self, &start->effects[i], end))
            effects[whole->effect_count++] = start->effects[i];
    for (uint32_t i = 0; i < end->effect_count; i++) {
        tw_ground_effect effect = end->effects[i];
        effect.when = regress(&self, effect.when);
        if (!tw_changes_fact(&effect))
            effect.amount = regress(&self, effect.amount);
        if (!tw_is_never(&effect.when))
            effects[whole->effect_count++] = effect;
    }
    return !self.has_failed;
}

tw_ground_term tw_over_all_at_start(tw_arena *arena, const tw_ground_task *task,
                                    tw_footprinter *footprinter, const tw_ground_action *action) {
    regression self = {arena, task, footprinter, &action->start, false};
    tw_ground_term term = regress(&self, action->span->over_all);
    return self.has_failed ? constant(true) : term;
}
