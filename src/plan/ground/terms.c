/* A formula under a binding, as a term. It is drafted first, so that only the facts and fluents
 * that are left after folding get a place in the state. */
#include <math.h>

#include "plan/ground/grounder.h"

enum { DRAFT_BYTES = 1 << 16 };

bool tw_ground_varies(const tw_grounder *self, uint32_t symbol, const tw_ground_tuple *tuple) {
    if (self->folding != TW_FOLD_UNCHANGED)
        return self->folding == TW_FOLD_NOTHING || !self->symbols[symbol].is_static;
    if (!tuple)
        return false;
    if (self->symbols[symbol].is_derived)
        return tuple->rank;
    /* An effect that changes nothing still forbids others to read the fact at the same time. */
    if (self->is_temporal || self->symbols[symbol].is_function)
        return tuple->is_written;
    return tuple->initial ? tuple->is_deleted : tuple->rank;
}

static tw_ground_term constant(double number) {
    return (tw_ground_term){.kind = TW_PDDL_NUMBER, .number = number};
}

static tw_ground_term draft_atom(tw_grounder *self, const tw_pddl_formula *formula) {
    uint32_t symbol = formula->atom.symbol;
    bool is_kept = self->folding != TW_FOLD_UNCHANGED && tw_ground_varies(self, symbol, NULL);
    if (is_kept && self->folding == TW_FOLD_TO_PROBE)
        return (tw_ground_term){.kind = formula->kind};
    tw_ground_tuple *tuple = tw_ground_atom(self, formula->atom, is_kept);
    if (tw_ground_varies(self, symbol, tuple))
        return (tw_ground_term){.kind = formula->kind, .parts = (void *)tuple};
    const tw_pddl_datum *initial = tuple ? tuple->initial : NULL;
    if (formula->kind == TW_PDDL_FACT)
        return tw_ground_truth(initial);
    return constant(initial ? initial->value : NAN);
}

static tw_ground_term compound(tw_grounder *self, tw_pddl_operator kind,
                               const tw_ground_term *parts, uint32_t count) {
    return (tw_ground_term){kind, count,
                            .parts = tw_arena_copy(&self->drafts, parts, count, sizeof *parts)};
}

/* Of arithmetic or a comparison: whether the state does not matter to it. */
static bool draft_operands(tw_grounder *self, const tw_pddl_formula *formula,
                           tw_ground_term *both) {
    bool is_undefined = false;
    for (uint32_t i = 0; i < 2; i++) {
        both[i] = tw_ground_number(self, formula->parts.items[i]);
        is_undefined |= both[i].kind == TW_PDDL_NUMBER && isnan(both[i].number);
    }
    if (is_undefined)
        both[0] = both[1] = constant(NAN);
    return both[0].kind == TW_PDDL_NUMBER && both[1].kind == TW_PDDL_NUMBER;
}

tw_ground_term tw_ground_number(tw_grounder *self, const tw_pddl_formula *formula) {
    tw_ground_spend(self);
    if (formula->kind == TW_PDDL_FLUENT)
        return draft_atom(self, formula);
    if (formula->kind < TW_PDDL_ADD)
        return (tw_ground_term){.kind = formula->kind, .number = formula->number};
    tw_ground_term both[2];
    if (!draft_operands(self, formula, both))
        return compound(self, formula->kind, both, 2);
    return constant(
        tw_term_value(self->task, NULL, &(tw_ground_term){formula->kind, 2, .parts = both}, 0));
}

static tw_ground_term draft_comparison(tw_grounder *self, const tw_pddl_formula *formula,
                                       bool is_negated) {
    tw_ground_term both[2];
    bool is_constant = draft_operands(self, formula, both);
    tw_ground_term term = compound(self, formula->kind, both, 2);
    if (is_negated)
        term = compound(self, TW_PDDL_NOT, &term, 1);
    return is_constant ? tw_ground_truth(tw_term_holds(self->task, NULL, &term, 0)) : term;
}

static tw_ground_term draft(tw_grounder *self, const tw_pddl_formula *formula, bool is_negated);

/* Adds to the `and` or `or` that is being made; false if the part alone decides it. */
static bool add_part(tw_grounder *self, tw_pddl_operator kind, tw_ground_term part) {
    if (tw_ground_is(part, kind == TW_PDDL_OR))
        return false;
    if (part.kind != kind)
        return TW_PUSH(&self->scratch, self->parts, part);
    for (uint32_t i = 0; i < part.count; i++)
        (void)TW_PUSH(&self->scratch, self->parts, part.parts[i]);
    return true;
}

/* The formula's parts, for each value of its variables from `variable` on. */
static bool add_parts(tw_grounder *self, tw_pddl_operator kind, const tw_pddl_formula *formula,
                      bool is_negated, uint32_t variable) {
    bool is_open = true;
    if (variable == formula->variables.count) {
        for (uint32_t i = 0; is_open && i < formula->parts.count; i++)
            is_open = add_part(self, kind, draft(self, formula->parts.items[i], is_negated));
        return is_open;
    }
    /* A `forall` within a `when` numbers its variables as that condition does. */
    uint32_t *value = &self->binding[formula->first_variable + variable];
    uint32_t before = *value;
    uint32_t choices_before = self->choices.count;
    /* An `and` needs only the parts that may be false, and an `or` those that may be true. */
    tw_pddl_numbers objects = tw_ground_choose(
        self, formula->parts.items[0], is_negated ^ (kind == TW_PDDL_AND),
        formula->first_variable + variable, formula->variables.items[variable].type);
    for (uint32_t i = 0; is_open && i < objects.count; i++) {
        tw_ground_spend(self);
        *value = objects.items[i];
        is_open = add_parts(self, kind, formula, is_negated, variable + 1);
    }
    *value = before;
    self->choices.count = choices_before;
    return is_open;
}

static tw_ground_term draft_junction(tw_grounder *self, const tw_pddl_formula *formula,
                                     bool is_negated) {
    bool needs_all = (formula->kind == TW_PDDL_AND || formula->kind == TW_PDDL_FORALL) ^ is_negated;
    tw_pddl_operator kind = needs_all ? TW_PDDL_AND : TW_PDDL_OR;
    uint32_t first = self->parts.count;
    bool is_open = add_parts(self, kind, formula, is_negated, 0);
    uint32_t count = self->parts.count - first;
    self->parts.count = first;
    if (!is_open || !count)
        return tw_ground_truth(is_open == needs_all);
    return count == 1 ? self->parts.items[first]
                      : compound(self, kind, self->parts.items + first, count);
}

static tw_ground_term draft(tw_grounder *self, const tw_pddl_formula *formula, bool is_negated) {
    tw_ground_spend(self);
    if (formula->kind == TW_PDDL_NOT)
        return draft(self, formula->parts.items[0], !is_negated);
    if (formula->kind >= TW_PDDL_LESS)
        return draft_comparison(self, formula, is_negated);
    if (formula->kind == TW_PDDL_SAME)
        return tw_ground_truth((tw_ground_object(self, formula->atom.arguments[0]) ==
                                tw_ground_object(self, formula->atom.arguments[1])) ^
                               is_negated);
    if (formula->kind != TW_PDDL_FACT)
        return draft_junction(self, formula, is_negated);
    tw_ground_term fact = draft_atom(self, formula);
    if (fact.kind != TW_PDDL_FACT)
        return tw_ground_truth(tw_ground_is(fact, !is_negated));
    return is_negated ? compound(self, TW_PDDL_NOT, &fact, 1) : fact;
}

tw_ground_term tw_ground_condition(tw_grounder *self, const tw_pddl_formula *formula) {
    return formula ? draft(self, formula, false) : tw_ground_truth(true);
}

void tw_ground_drop_drafts(tw_grounder *self) {
    if (self->drafts.total > DRAFT_BYTES)
        tw_arena_free(&self->drafts);
}

uint32_t tw_ground_keep_atom(tw_grounder *self, tw_ground_tuple *tuple) {
    if (tuple->index)
        return tuple->index - 1;
    tw_ground_task *task = self->task;
    tw_ground_tuple *copy = tw_ground_add(self, self->arena, &task->index->atoms, tuple->head,
                                          tuple->objects, tuple->count);
    tw_pddl_atom atom = {copy->head, copy->objects};
    if (self->symbols[atom.symbol].is_function) {
        (void)TW_PUSH(self->arena, task->fluents, atom);
        copy->index = task->fluents.count;
    } else {
        (void)TW_PUSH(self->arena, task->facts, atom);
        copy->index = task->facts.count;
    }
    tuple->index = copy->index;
    (void)TW_PUSH(&self->scratch, self->kept, tuple);
    return tuple->index - 1;
}

tw_ground_term tw_ground_keep(tw_grounder *self, tw_ground_term term) {
    tw_ground_spend(self);
    if (term.kind == TW_PDDL_FACT || term.kind == TW_PDDL_FLUENT)
        return (tw_ground_term){term.kind, .index = tw_ground_keep_atom(self, (void *)term.parts)};
    if (!term.count)
        return term;
    tw_ground_term *parts = TW_NEW_ARRAY(self->arena, tw_ground_term, term.count);
    for (uint32_t i = 0; i < term.count; i++)
        parts[i] = tw_ground_keep(self, term.parts[i]);
    term.parts = parts;
    return term;
}
