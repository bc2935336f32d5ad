/* The reached facts, by each of their objects, so that a variable need not try every object. */
#include "plan/ground/grounder.h"

void tw_ground_start_shelves(tw_grounder *self, uint32_t heads) {
    self->shelves.items = TW_NEW_ARRAY(&self->scratch, tw_ground_shelf, heads);
    self->shelves.count = self->shelves.capacity = heads;
    self->is_searched = TW_NEW_ARRAY(&self->scratch, bool, heads);
    for (uint32_t i = 0; i < self->problem->domain->symbols.count; i++)
        self->is_searched[i] = true;
}

tw_ground_shelf *tw_ground_make_shelf(tw_grounder *self, uint32_t head, uint32_t position,
                                      uint32_t object) {
    tw_ground_tuple *key = tw_ground_add(self, &self->scratch, &self->shelf_numbers, head,
                                         (uint32_t[]){position, object}, 2);
    if (!key->index) {
        key->index = self->shelves.count;
        (void)TW_PUSH(&self->scratch, self->shelves, (tw_ground_shelf){0});
    }
    return &self->shelves.items[key->index];
}

const tw_ground_shelf *tw_ground_find_shelf(const tw_grounder *self, uint32_t head,
                                            uint32_t position, uint32_t object) {
    static const tw_ground_shelf empty;
    const tw_ground_tuple *key =
        tw_ground_find(&self->shelf_numbers, head, (uint32_t[]){position, object}, 2);
    return key ? &self->shelves.items[key->index] : &empty;
}

void tw_ground_shelve(tw_grounder *self, tw_ground_tuple *fact) {
    tw_ground_spend(self);
    if (!self->is_searched[fact->head])
        return;
    (void)TW_PUSH(&self->scratch, self->shelves.items[fact->head].facts, fact);
    for (uint32_t i = 0; i < fact->count; i++) {
        tw_ground_shelf *place = tw_ground_make_shelf(self, fact->head, i, fact->objects[i]);
        (void)TW_PUSH(&self->scratch, place->facts, fact);
    }
}

static uint32_t bound_object(const tw_grounder *self, tw_pddl_argument argument,
                             uint32_t first_free) {
    return argument >= (first_free | TW_PDDL_VARIABLE) ? TW_GROUND_UNBOUND
                                                       : tw_ground_object(self, argument);
}

tw_ground_tuples tw_ground_candidates(const tw_grounder *self, uint32_t head,
                                      const tw_pddl_argument *arguments, uint32_t count,
                                      uint32_t first_free) {
    tw_ground_tuples fewest = self->shelves.items[head].facts;
    for (uint32_t i = 0; i < count && fewest.count > 1; i++) {
        uint32_t object = bound_object(self, arguments[i], first_free);
        if (object == TW_GROUND_UNBOUND)
            continue;
        const tw_ground_shelf *found = tw_ground_find_shelf(self, head, i, object);
        fewest = found->facts.count < fewest.count ? found->facts : fewest;
    }
    return fewest;
}

/* A condition is gone through twice: to count the facts that could give the variable its objects,
 * and then, if those are few, to gather the objects. */
typedef struct chooser {
    tw_grounder *grounder;
    uint32_t variable;
    uint32_t type;
} chooser;

#define ANY_OBJECT ((uint64_t)UINT32_MAX)

static uint64_t narrow_by_fact(const chooser *self, tw_pddl_atom atom, bool gathers) {
    tw_grounder *grounder = self->grounder;
    const tw_pddl_symbol *symbol = &grounder->symbols[atom.symbol];
    uint32_t count = symbol->parameters.count;
    uint32_t position = 0;
    while (position < count && atom.arguments[position] != (self->variable | TW_PDDL_VARIABLE))
        position++;
    if (position == count || (grounder->folding != TW_FOLD_UNCHANGED && !symbol->is_static))
        return ANY_OBJECT;
    tw_ground_tuples facts =
        tw_ground_candidates(grounder, atom.symbol, atom.arguments, count, self->variable);
    for (uint32_t i = 0; gathers && i < facts.count; i++) {
        const uint32_t *objects = facts.items[i]->objects;
        bool fits = tw_ground_has_type(grounder, objects[position], self->type);
        tw_ground_spend(grounder);
        for (uint32_t j = 0; fits && j < count; j++) {
            uint32_t object = bound_object(grounder, atom.arguments[j], self->variable);
            fits = object == TW_GROUND_UNBOUND || object == objects[j];
        }
        if (fits)
            (void)TW_PUSH(&grounder->scratch, grounder->choices, objects[position]);
    }
    return facts.count;
}

static uint64_t narrow(const chooser *self, const tw_pddl_formula *formula, bool is_negated,
                       bool gathers);

static uint64_t narrow_by_best_part(const chooser *self, const tw_pddl_formula *formula,
                                    bool is_negated, bool gathers) {
    const tw_pddl_formula *best = NULL;
    uint64_t fewest = ANY_OBJECT;
    for (uint32_t i = 0; i < formula->parts.count; i++) {
        uint64_t count = narrow(self, formula->parts.items[i], is_negated, false);
        if (count < fewest) {
            best = formula->parts.items[i];
            fewest = count;
        }
    }
    return gathers && best ? narrow(self, best, is_negated, true) : fewest;
}

static uint64_t narrow(const chooser *self, const tw_pddl_formula *formula, bool is_negated,
                       bool gathers) {
    tw_pddl_operator kind = formula->kind;
    tw_ground_spend(self->grounder);
    if (kind == TW_PDDL_FACT && !is_negated)
        return narrow_by_fact(self, formula->atom, gathers);
    if (kind == TW_PDDL_NOT || (kind == (is_negated ? TW_PDDL_FORALL : TW_PDDL_EXISTS) &&
                                formula->first_variable > self->variable))
        return narrow(self, formula->parts.items[0], is_negated ^ (kind == TW_PDDL_NOT), gathers);
    if (kind != TW_PDDL_AND && kind != TW_PDDL_OR)
        return ANY_OBJECT;
    if ((kind == TW_PDDL_AND) != is_negated)
        return narrow_by_best_part(self, formula, is_negated, gathers);
    uint64_t total = 0;
    for (uint32_t i = 0; i < formula->parts.count && total < ANY_OBJECT; i++)
        total += narrow(self, formula->parts.items[i], is_negated, gathers);
    return total;
}

tw_pddl_numbers tw_ground_choose(tw_grounder *self, const tw_pddl_formula *condition,
                                 bool is_negated, uint32_t variable, uint32_t type) {
    tw_pddl_numbers members = self->problem->members[type];
    chooser choice = {self, variable, type};
    if (!condition || self->folding == TW_FOLD_NOTHING ||
        narrow(&choice, condition, is_negated, false) > 2 * (uint64_t)members.count)
        return members;
    uint32_t first = self->choices.count;
    narrow(&choice, condition, is_negated, true);
    if (self->choices.count == first)
        return (tw_pddl_numbers){0};
    /* An arena keeps these items where they are, even after the vector has grown. */
    return tw_pddl_sort_set(self->choices.items + first, self->choices.count - first);
}
