/* What can be reached if nothing is ever deleted. Each new fact is joined with the earlier ones. */
#include "plan/ground/clauses.h"

typedef struct tw_ground_trigger {
    tw_ground_clause *clause;
    tw_ground_literal literal;
} trigger;

typedef struct explorer {
    tw_grounder *grounder;
    tw_arena *arena;
    tw_ground_tuples reached;
    uint32_t shelved; /* how many of those joins can see */
    tw_ground_call_list calls;
} explorer;

static void reach(explorer *self, tw_ground_tuple *fact) {
    if (!fact->rank) {
        (void)TW_PUSH(self->arena, self->reached, fact);
        fact->rank = self->reached.count;
    }
}

static void bring_about(explorer *self, const tw_ground_outcome *outcome) {
    tw_grounder *grounder = self->grounder;
    tw_ground_tuple *head = NULL;
    if (outcome->head != TW_GROUND_NO_HEAD) {
        head = tw_ground_add(grounder, self->arena, &grounder->atoms, outcome->head,
                             grounder->binding, outcome->arity);
        if (head->rank)
            return;
    }
    tw_ground_drop_drafts(grounder);
    for (uint32_t i = 0; i < outcome->checks.count; i++)
        if (tw_ground_is(tw_ground_condition(grounder, outcome->checks.items[i]), false))
            return;
    /* Most actions lead only to their plain effects, so they need not wait for a turn. */
    if (head && outcome->completes_action && !grounder->shelves.items[head->head].triggers.count)
        head->rank = UINT32_MAX;
    else if (head)
        reach(self, head);
    if (head && outcome->completes_action)
        (void)TW_PUSH(self->arena, self->calls, (tw_pddl_call){outcome->action, head->objects});
    for (uint32_t i = 0; i < outcome->effects.count; i++) {
        const tw_pddl_effect *effect = outcome->effects.items[i];
        tw_ground_tuple *target = tw_ground_atom(grounder, effect->atom, true);
        target->is_written = true;
        target->is_deleted |= effect->change == TW_PDDL_MAKE_FALSE;
        if (effect->change == TW_PDDL_MAKE_TRUE)
            reach(self, target);
    }
}

/* True too while it has a variable that is not bound. */
static bool may_hold(const explorer *self, const tw_ground_literal *literal, bool *is_settled) {
    uint32_t objects[TW_PDDL_LIMIT];
    objects[0] = 0;
    *is_settled = false;
    for (uint32_t i = 0; i < literal->count; i++) {
        objects[i] = tw_ground_object(self->grounder, literal->arguments[i]);
        if (objects[i] == TW_GROUND_UNBOUND)
            return true;
    }
    *is_settled = true;
    const tw_ground_tuple *fact =
        tw_ground_find(&self->grounder->atoms, literal->head, objects, literal->count);
    return literal->is_negated != (fact && fact->rank && fact->rank <= self->shelved);
}

static void swap(tw_ground_literal *one, tw_ground_literal *other) {
    tw_ground_literal kept = *one;
    *one = *other;
    *other = kept;
}

static bool join(explorer *self, tw_ground_clause *clause, uint32_t settled);

/* Goes on with the literal's variables bound as in the fact, if they can be. */
static bool join_with(explorer *self, tw_ground_clause *clause, uint32_t settled,
                      const tw_ground_literal *literal, const tw_ground_tuple *fact) {
    tw_grounder *grounder = self->grounder;
    uint8_t bound[TW_PDDL_LIMIT];
    uint32_t count = 0;
    bool fits = true;
    tw_ground_spend(grounder);
    for (uint32_t i = 0; fits && i < literal->count; i++) {
        uint32_t object = tw_ground_object(grounder, literal->arguments[i]);
        if (object != TW_GROUND_UNBOUND) {
            fits = object == fact->objects[i];
            continue;
        }
        uint32_t variable = literal->arguments[i] & ~TW_PDDL_VARIABLE;
        fits =
            tw_ground_has_type(grounder, fact->objects[i], clause->outcome->types.items[variable]);
        grounder->binding[variable] = fact->objects[i];
        bound[count++] = (uint8_t)variable;
    }
    fits = fits && join(self, clause, settled);
    while (count)
        grounder->binding[bound[--count]] = TW_GROUND_UNBOUND;
    return fits;
}

/* For a variable that no literal binds. */
static bool join_each_object(explorer *self, tw_ground_clause *clause, uint32_t settled,
                             uint32_t variable) {
    tw_grounder *grounder = self->grounder;
    const tw_pddl_numbers *members =
        &grounder->problem->members[clause->outcome->types.items[variable]];
    bool matched = false;
    for (uint32_t i = 0; i < members->count; i++) {
        tw_ground_spend(grounder);
        grounder->binding[variable] = members->items[i];
        matched |= join(self, clause, settled);
    }
    grounder->binding[variable] = TW_GROUND_UNBOUND;
    return matched;
}

/* Moves the literals that the binding settles to the front; false if one of them fails. That one
 * goes next, since it is the likeliest to fail again. */
static bool settle(explorer *self, tw_ground_literals literals, uint32_t *settled) {
    for (uint32_t i = *settled; i < literals.count; i++) {
        bool is_settled = false;
        tw_ground_spend(self->grounder);
        if (!may_hold(self, &literals.items[i], &is_settled)) {
            swap(&literals.items[i], &literals.items[*settled]);
            return false;
        }
        if (is_settled)
            swap(&literals.items[i], &literals.items[(*settled)++]);
    }
    return true;
}

/* Takes the literal with the fewest candidates next. Returns whether anything matched. */
static bool join(explorer *self, tw_ground_clause *clause, uint32_t settled) {
    tw_ground_literal *literals = clause->literals.items;
    if (!settle(self, clause->literals, &settled))
        return false;
    tw_ground_literal *best = NULL;
    tw_ground_tuples fewest = {0};
    for (uint32_t i = settled; i < clause->literals.count && (!best || fewest.count > 1); i++) {
        if (literals[i].is_negated)
            continue;
        tw_ground_tuples facts =
            tw_ground_candidates(self->grounder, literals[i].head, literals[i].arguments,
                                 literals[i].count, TW_PDDL_LIMIT);
        if (!best || facts.count < fewest.count) {
            best = &literals[i];
            fewest = facts;
        }
    }
    uint32_t open = 0;
    while (open < clause->outcome->arity && self->grounder->binding[open] != TW_GROUND_UNBOUND)
        open++;
    bool is_complete = open == clause->outcome->arity;
    if (!best && !is_complete)
        return join_each_object(self, clause, settled, open);
    if (!best) {
        bring_about(self, clause->outcome);
        return true;
    }
    swap(best, &literals[settled]);
    bool matched = false;
    /* One witness is enough for an `exists`. */
    for (uint32_t i = 0; i < fewest.count && !(matched && is_complete); i++)
        matched |= join_with(self, clause, settled + 1, &literals[settled], fewest.items[i]);
    return matched;
}

static void add_triggers(explorer *self, tw_ground_clause *clause) {
    for (uint32_t i = 0; i < clause->literals.count; i++) {
        tw_ground_literal literal = clause->literals.items[i];
        if (literal.is_negated)
            continue;
        tw_ground_shelf *place = NULL;
        for (uint32_t j = 0; j < literal.count; j++) {
            if (literal.arguments[j] & TW_PDDL_VARIABLE)
                self->grounder->is_searched[literal.head] = true;
            else
                place = tw_ground_make_shelf(self->grounder, literal.head, j, literal.arguments[j]);
        }
        place = place ? place : &self->grounder->shelves.items[literal.head];
        (void)TW_PUSH(self->arena, place->triggers, (trigger){clause, literal});
    }
}

static const tw_ground_tuple *shelve_next(explorer *self) {
    tw_ground_tuple *fact = self->reached.items[self->shelved++];
    tw_ground_shelve(self->grounder, fact);
    return fact;
}

static void pull_triggers(explorer *self, const tw_ground_shelf *place,
                          const tw_ground_tuple *fact) {
    for (uint32_t i = 0; i < place->triggers.count; i++) {
        tw_ground_clause *clause = place->triggers.items[i].clause;
        if (settle(self, clause->literals, &clause->settled))
            join_with(self, clause, clause->settled, &place->triggers.items[i].literal, fact);
    }
}

static void shelve_initial_facts(explorer *self) {
    tw_grounder *grounder = self->grounder;
    const tw_pddl_problem *problem = grounder->problem;
    for (uint32_t i = 0; i < problem->init.count; i++) {
        tw_pddl_atom atom = problem->init.items[i].atom;
        const tw_pddl_symbol *symbol = &grounder->symbols[atom.symbol];
        if (!symbol->is_function && !symbol->is_derived)
            reach(self, tw_ground_atom(grounder, atom, true));
    }
    for (uint32_t i = 0; i < problem->objects.count; i++)
        reach(self, tw_ground_add(grounder, self->arena, &grounder->atoms,
                                  tw_ground_equality(problem->domain), (uint32_t[]){i, i}, 2));
    while (self->shelved < self->reached.count)
        shelve_next(self);
}

tw_ground_call_list tw_ground_explore(tw_grounder *grounder) {
    const tw_pddl_domain *domain = grounder->problem->domain;
    explorer self = {.grounder = grounder, .arena = &grounder->scratch};
    tw_ground_start_shelves(grounder, tw_ground_moment_head(domain, domain->actions.count, false));
    for (uint32_t i = 0; i < TW_PDDL_LIMIT; i++)
        grounder->binding[i] = TW_GROUND_UNBOUND;
    tw_ground_clauses clauses = tw_ground_relax(grounder);
    for (uint32_t i = 0; i < clauses.count; i++)
        add_triggers(&self, &clauses.items[i]);
    shelve_initial_facts(&self);
    for (uint32_t i = 0; i < clauses.count; i++)
        join(&self, &clauses.items[i], 0);
    while (self.shelved < self.reached.count) {
        const tw_ground_tuple *fact = shelve_next(&self);
        pull_triggers(&self, &grounder->shelves.items[fact->head], fact);
        for (uint32_t i = 0; i < fact->count; i++)
            pull_triggers(&self, tw_ground_find_shelf(grounder, fact->head, i, fact->objects[i]),
                          fact);
    }
    return self.calls;
}
