/* Ordering derived predicates so that each negates only those that are settled before it. */
#include "plan/pddl/reader.h"

typedef struct use {
    uint32_t used;
    uint32_t user;
    bool is_negated;
    const tw_pddl_formula *where;
} use;

typedef struct predicate {
    TW_VECTOR(use) uses;
    const use *raised_by;
    bool is_waiting;
    bool is_on_trail;
} predicate;

static void find_uses(tw_pddl_reader *self, predicate *all, use found) {
    const tw_pddl_formula *formula = found.where;
    found.used = formula->atom.symbol;
    if (formula->kind == TW_PDDL_FACT && self->domain->symbols.items[found.used].is_derived)
        (void)TW_PUSH(self->arena, all[found.used].uses, found);
    found.is_negated ^= formula->kind == TW_PDDL_NOT;
    for (uint32_t i = 0; i < formula->parts.count; i++) {
        found.where = formula->parts.items[i];
        find_uses(self, all, found);
    }
}

/* What raised a stratum so high is most likely a circle, which the trail then runs into. */
_Noreturn static void refuse(tw_pddl_reader *self, predicate *all, const use *last) {
    const use *step = last;
    for (; step && !all[step->user].is_on_trail; step = all[step->used].raised_by)
        all[step->user].is_on_trail = true;
    while (step && !step->is_negated)
        step = all[step->used].raised_by;
    tw_place place = (step ? step : last)->where->place;
    tw_pddl_item at = {.offset = place.offset, .line = place.line, .column = place.column};
    if (!step)
        tw_pddl_fail(self, &at, NULL, "derived predicates have more than the limit of %d strata",
                     TW_PDDL_LIMIT);
    tw_pddl_fail(self, &at, NULL,
                 "the derived predicate '%s' depends on its own negation, so it is not stratified",
                 self->domain->symbols.items[step->used].name);
}

void tw_pddl_stratify(tw_pddl_reader *self) {
    tw_pddl_symbol *symbols = self->draft->symbols.items;
    predicate *all = TW_NEW_ARRAY(self->arena, predicate, self->draft->symbols.count);
    tw_pddl_numbers waiting = {0};
    for (uint32_t i = 0; i < self->draft->rules.count; i++) {
        const tw_pddl_rule *rule = &self->draft->rules.items[i];
        find_uses(self, all, (use){.user = rule->symbol, .where = rule->condition});
        if (!all[rule->symbol].is_waiting)
            all[rule->symbol].is_waiting = TW_PUSH(self->arena, waiting, rule->symbol);
    }
    while (waiting.count) {
        predicate *used = &all[waiting.items[--waiting.count]];
        used->is_waiting = false;
        for (uint32_t i = 0; i < used->uses.count; i++) {
            const use *each = &used->uses.items[i];
            uint32_t least = symbols[each->used].stratum + each->is_negated;
            if (symbols[each->user].stratum >= least)
                continue;
            symbols[each->user].stratum = least;
            all[each->user].raised_by = each;
            if (least >= TW_PDDL_LIMIT)
                refuse(self, all, each);
            if (!all[each->user].is_waiting)
                all[each->user].is_waiting = TW_PUSH(self->arena, waiting, each->user);
        }
    }
}
