#include "plan/ground/clauses.h"

/* An `or` that would make more clauses than this is left to the outcome's checks. */
enum { MOST_CLAUSES = 32 };

typedef struct relaxer {
    tw_grounder *grounder;
    tw_arena *arena;
    const tw_pddl_domain *domain;
    tw_ground_clauses all;
    tw_ground_outcome *outcome;
    /* NULL, or by symbol: whether it may yet come true once the action has started. */
    const bool *comes_later;
    bool is_exact;
    uint32_t literals_added;
    tw_pddl_argument identity[TW_PDDL_LIMIT];
    tw_pddl_argument renamed[TW_PDDL_LIMIT]; /* since two `exists` may share their numbers */
} relaxer;

static void add_literal(relaxer *self, tw_ground_clauses *clauses, tw_ground_literal literal) {
    tw_pddl_argument *arguments = TW_NEW_ARRAY(self->arena, tw_pddl_argument, literal.count);
    for (uint32_t i = 0; i < literal.count; i++) {
        tw_pddl_argument given = literal.arguments[i];
        arguments[i] = given & TW_PDDL_VARIABLE ? self->renamed[given & ~TW_PDDL_VARIABLE] : given;
    }
    literal.arguments = arguments;
    for (uint32_t i = 0; i < clauses->count; i++)
        (void)TW_PUSH(self->arena, clauses->items[i].literals, literal);
    self->literals_added++;
}

static void require(relaxer *self, tw_ground_clauses *clauses, const tw_pddl_formula *formula,
                    bool is_negated, uint32_t room);

/* False if it is left out. */
static bool require_any(relaxer *self, tw_ground_clauses *clauses, const tw_pddl_formula *formula,
                        bool is_negated, uint32_t room) {
    uint32_t count = formula->parts.count;
    uint32_t added_before = self->literals_added;
    tw_ground_clauses united = {0};
    if ((uint64_t)clauses->count * count > room)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        tw_ground_clauses side = {0};
        for (uint32_t j = 0; j < clauses->count; j++) {
            /* It is copied when it grows. */
            tw_ground_clause copy = clauses->items[j];
            copy.literals.capacity = copy.literals.count;
            (void)TW_PUSH(self->arena, side, copy);
        }
        self->literals_added = added_before;
        require(self, &side, formula->parts.items[i], is_negated, room / count);
        if (self->literals_added == added_before)
            return false; /* this side asks for nothing, so the others do not matter */
        for (uint32_t j = 0; j < side.count; j++)
            (void)TW_PUSH(self->arena, united, side.items[j]);
    }
    *clauses = united;
    return true;
}

static void require_some(relaxer *self, tw_ground_clauses *clauses, const tw_pddl_formula *formula,
                         bool is_negated, uint32_t room, uint32_t variable) {
    if (variable == formula->variables.count) {
        require(self, clauses, formula->parts.items[0], is_negated, room);
        return;
    }
    tw_pddl_argument *name = &self->renamed[formula->first_variable + variable];
    tw_pddl_argument before = *name;
    *name = self->outcome->types.count | TW_PDDL_VARIABLE;
    (void)TW_PUSH(self->arena, self->outcome->types, formula->variables.items[variable].type);
    require_some(self, clauses, formula, is_negated, room, variable + 1);
    *name = before;
}

static void require_fact(relaxer *self, tw_ground_clauses *clauses, tw_pddl_atom atom,
                         bool is_negated) {
    const tw_pddl_symbol *symbol = &self->domain->symbols.items[atom.symbol];
    if (symbol->is_static || !(is_negated || (self->comes_later && self->comes_later[atom.symbol])))
        add_literal(
            self, clauses,
            (tw_ground_literal){atom.symbol, symbol->parameters.count, atom.arguments, is_negated});
}

static void require(relaxer *self, tw_ground_clauses *clauses, const tw_pddl_formula *formula,
                    bool is_negated, uint32_t room) {
    tw_pddl_operator kind = formula->kind;
    tw_ground_spend(self->grounder);
    if (kind == TW_PDDL_FACT) {
        require_fact(self, clauses, formula->atom, is_negated);
    } else if (kind == TW_PDDL_SAME) {
        add_literal(self, clauses,
                    (tw_ground_literal){tw_ground_equality(self->domain), 2,
                                        formula->atom.arguments, is_negated});
    } else if (kind == (is_negated ? TW_PDDL_AND : TW_PDDL_OR) && formula->parts.count != 1) {
        if (!require_any(self, clauses, formula, is_negated, room))
            self->is_exact = false;
    } else if (kind == TW_PDDL_AND || kind == TW_PDDL_OR || kind == TW_PDDL_NOT) {
        for (uint32_t i = 0; i < formula->parts.count; i++)
            require(self, clauses, formula->parts.items[i], is_negated ^ (kind == TW_PDDL_NOT),
                    room);
    } else if (kind == (is_negated ? TW_PDDL_FORALL : TW_PDDL_EXISTS) &&
               self->outcome->types.count + formula->variables.count <= TW_PDDL_LIMIT) {
        require_some(self, clauses, formula, is_negated, room, 0);
    } else {
        self->is_exact = false;
    }
}

static void add_variables(relaxer *self, tw_pddl_names variables) {
    for (uint32_t i = 0; i < variables.count; i++)
        (void)TW_PUSH(self->arena, self->outcome->types, variables.items[i].type);
    self->outcome->arity += variables.count;
}

/* `after` is the moment that must be reached first, or TW_GROUND_NO_HEAD. */
static tw_ground_clauses begin(relaxer *self, uint32_t head, tw_pddl_names parameters,
                               uint32_t after) {
    self->outcome = TW_NEW(self->arena, tw_ground_outcome);
    self->outcome->head = head;
    add_variables(self, parameters);
    tw_ground_clauses clauses = {TW_NEW(self->arena, tw_ground_clause), 1, 1};
    clauses.items->outcome = self->outcome;
    if (after != TW_GROUND_NO_HEAD)
        add_literal(self, &clauses,
                    (tw_ground_literal){after, parameters.count, self->identity, false});
    return clauses;
}

static void add_condition(relaxer *self, tw_ground_clauses *clauses,
                          const tw_pddl_formula *condition, const bool *comes_later) {
    self->is_exact = true;
    self->comes_later = comes_later;
    if (condition)
        require(self, clauses, condition, false, MOST_CLAUSES);
    if (!self->is_exact)
        (void)TW_PUSH(self->arena, self->outcome->checks, condition);
}

static void finish(relaxer *self, tw_ground_clauses clauses) {
    for (uint32_t i = 0; i < clauses.count; i++)
        (void)TW_PUSH(self->arena, self->all, clauses.items[i]);
}

/* Plain effects go with the moment, which is the present outcome. Others get their own, which
 * neighbours under the same `forall` and `when` share. */
static void add_effects(relaxer *self, const tw_pddl_action *action, const tw_pddl_moment *lifted) {
    tw_ground_outcome *moment = self->outcome;
    const tw_pddl_effect *last = NULL;
    for (uint32_t i = 0; i < lifted->effects.count; i++) {
        const tw_pddl_effect *effect = &lifted->effects.items[i];
        if (!effect->when && !effect->variables.count) {
            (void)TW_PUSH(self->arena, moment->effects, effect);
            continue;
        }
        if (!last || last->when != effect->when ||
            last->variables.count != effect->variables.count ||
            last->variables.items != effect->variables.items) {
            tw_ground_clauses clauses =
                begin(self, TW_GROUND_NO_HEAD, action->parameters, moment->head);
            add_variables(self, effect->variables);
            add_condition(self, &clauses, effect->when, NULL);
            finish(self, clauses);
        }
        last = effect;
        (void)TW_PUSH(self->arena, self->outcome->effects, effect);
    }
}

/* The start's effects may lead to what the end needs, so the start cannot wait for that. It can
 * wait for `over all`, but for what a start at the same time might bring. */
static void add_action(relaxer *self, uint32_t number, const bool *comes_at_a_start,
                       const bool *comes_any_time) {
    const tw_pddl_action *action = &self->domain->actions.items[number];
    uint32_t start = tw_ground_moment_head(self->domain, number, false);
    for (uint32_t is_end = 0; is_end <= action->is_durative; is_end++) {
        tw_ground_clauses clauses =
            begin(self, start + is_end, action->parameters, is_end ? start : TW_GROUND_NO_HEAD);
        self->outcome->action = number;
        self->outcome->completes_action = is_end == action->is_durative;
        if (!is_end) {
            add_condition(self, &clauses, action->start.condition, NULL);
            add_condition(self, &clauses, action->duration, NULL);
        }
        add_condition(self, &clauses, action->over_all, is_end ? NULL : comes_at_a_start);
        add_condition(self, &clauses, action->end.condition, is_end ? NULL : comes_any_time);
        finish(self, clauses);
        add_effects(self, action, is_end ? &action->end : &action->start);
    }
}

tw_ground_clauses tw_ground_relax(tw_grounder *grounder) {
    const tw_pddl_domain *domain = grounder->problem->domain;
    relaxer self = {.grounder = grounder, .arena = &grounder->scratch, .domain = domain};
    for (uint32_t i = 0; i < TW_PDDL_LIMIT; i++)
        self.identity[i] = self.renamed[i] = i | TW_PDDL_VARIABLE;
    bool *comes_at_a_start = TW_NEW_ARRAY(self.arena, bool, domain->symbols.count);
    bool *comes_any_time = TW_NEW_ARRAY(self.arena, bool, domain->symbols.count);
    for (uint32_t i = 0; i < domain->symbols.count; i++) {
        comes_at_a_start[i] = domain->symbols.items[i].is_derived;
        comes_any_time[i] = true;
    }
    for (uint32_t i = 0; i < domain->actions.count; i++) {
        const tw_pddl_action *action = &domain->actions.items[i];
        for (uint32_t j = 0; action->is_durative && j < action->start.effects.count; j++)
            if (action->start.effects.items[j].change == TW_PDDL_MAKE_TRUE)
                comes_at_a_start[action->start.effects.items[j].atom.symbol] = true;
    }
    for (uint32_t i = 0; i < domain->actions.count; i++)
        add_action(&self, i, comes_at_a_start, comes_any_time);
    for (uint32_t i = 0; i < domain->rules.count; i++) {
        const tw_pddl_rule *rule = &domain->rules.items[i];
        tw_ground_clauses clauses = begin(&self, rule->symbol, rule->parameters, TW_GROUND_NO_HEAD);
        add_condition(&self, &clauses, rule->condition, NULL);
        finish(&self, clauses);
    }
    return self.all;
}
