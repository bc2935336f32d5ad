/* Derived facts: their rules, and working them out in a state. */
#include "plan/ground/grounder.h"

typedef TW_VECTOR(tw_ground_rule) rule_list;

/* Each side of an `or` is a rule of its own, so that a new fact has only its side read again. */
static void add_rule(tw_grounder *self, const tw_pddl_rule *rule, const tw_ground_tuple *fact,
                     rule_list *strata) {
    for (uint32_t i = 0; i < fact->count; i++) {
        if (!tw_ground_has_type(self, fact->objects[i], rule->parameters.items[i].type))
            return;
        self->binding[i] = fact->objects[i];
    }
    tw_ground_term condition = tw_ground_keep(self, tw_ground_condition(self, rule->condition));
    tw_ground_drop_drafts(self);
    uint32_t stratum = self->symbols[rule->symbol].stratum;
    bool is_or = condition.kind == TW_PDDL_OR;
    for (uint32_t i = 0; i < (is_or ? condition.count : 1); i++)
        (void)TW_PUSH(
            &self->scratch, strata[stratum],
            (tw_ground_rule){fact->index - 1, stratum, is_or ? condition.parts[i] : condition});
}

static void note_reads(tw_grounder *self, uint32_t rule, const tw_ground_term *term) {
    const tw_ground_task *task = self->task;
    tw_ground_spend(self);
    for (uint32_t i = 0; i < term->count; i++)
        note_reads(self, rule, &term->parts[i]);
    if (term->kind != TW_PDDL_FACT)
        return;
    const tw_pddl_symbol *symbol = &self->symbols[task->facts.items[term->index].symbol];
    if (symbol->is_derived && symbol->stratum == task->rules.items[rule].stratum)
        (void)TW_PUSH(self->arena, task->index->readers[term->index], rule);
}

/* Rules over several variables can be far too many to keep with every static fact that they read.
 */
enum { MOST_UNFOLDED_BYTES = 16 << 20 };

static void start_folding_statics(tw_grounder *self) {
    const tw_pddl_problem *problem = self->problem;
    self->folding = TW_FOLD_STATICS;
    self->task->lacks_statics = true;
    tw_ground_start_shelves(self, problem->domain->symbols.count);
    for (uint32_t i = 0; i < problem->init.count; i++)
        tw_ground_shelve(self, tw_ground_atom(self, problem->init.items[i].atom, true));
}

bool tw_require_every_fact(tw_findings *findings, const tw_ground_task *task) {
    if (!task->lacks_statics)
        return true;
    tw_find(findings, true, task->problem->domain->rules.items[0].condition->place,
            "the derived predicates' ground rules pass %d MiB, which is too much to follow while "
            "a plan runs",
            MOST_UNFOLDED_BYTES >> 20);
    tw_suggest(findings, "give their variables narrower types, or use fewer objects");
    return false;
}

void tw_ground_add_rules(tw_grounder *self) {
    const tw_pddl_domain *domain = self->problem->domain;
    tw_ground_task *task = self->task;
    if (!domain->rules.count)
        return;
    tw_pddl_numbers *rules = TW_NEW_ARRAY(&self->scratch, tw_pddl_numbers, domain->symbols.count);
    for (uint32_t i = 0; i < domain->rules.count; i++)
        (void)TW_PUSH(&self->scratch, rules[domain->rules.items[i].symbol], i);
    rule_list strata[TW_PDDL_LIMIT] = {0};
    size_t most_bytes = self->arena->total + MOST_UNFOLDED_BYTES;
    for (uint32_t i = 0; i < self->kept.count; i++) {
        const tw_ground_tuple *fact = self->kept.items[i];
        if (self->folding == TW_FOLD_NOTHING && self->arena->total > most_bytes)
            start_folding_statics(self);
        for (uint32_t j = 0; j < rules[fact->head].count; j++)
            add_rule(self, &domain->rules.items[rules[fact->head].items[j]], fact, strata);
    }
    task->index->readers = TW_NEW_ARRAY(self->arena, tw_pddl_numbers, task->facts.count);
    for (uint32_t stratum = 0; stratum < TW_PDDL_LIMIT; stratum++) {
        for (uint32_t i = 0; i < strata[stratum].count; i++) {
            (void)TW_PUSH(self->arena, task->rules, strata[stratum].items[i]);
            note_reads(self, task->rules.count - 1, &strata[stratum].items[i].condition);
        }
    }
}

/* New facts whose readers are still to be tried. It is on the stack, since threads share a task. */
enum { AGENDA_SIZE = 4096 };
typedef struct agenda {
    uint32_t facts[AGENDA_SIZE];
    uint32_t count;
    bool overflowed;
} agenda;

static void try_rule(const tw_ground_task *task, tw_plan_word *state, uint32_t number,
                     agenda *news) {
    const tw_ground_rule *rule = &task->rules.items[number];
    if (tw_has_fact(state, rule->fact) || !tw_term_holds(task, state, &rule->condition, 0))
        return;
    if (news->count == AGENDA_SIZE) {
        news->overflowed = true;
        return;
    }
    tw_set_fact(state, rule->fact, true);
    if (task->index->readers[rule->fact].count)
        news->facts[news->count++] = rule->fact;
}

/* Returns where the next stratum starts or, if some facts had to be put off, `first` again. */
static uint32_t derive_stratum(const tw_ground_task *task, tw_plan_word *state, uint32_t first) {
    const tw_ground_rule *rules = task->rules.items;
    agenda news;
    news.count = 0;
    news.overflowed = false;
    uint32_t next = first;
    for (; next < task->rules.count && rules[next].stratum == rules[first].stratum; next++) {
        try_rule(task, state, next, &news);
        while (news.count) {
            /* The rules are in order, and the later ones have their turn to come. */
            const tw_pddl_numbers *readers = &task->index->readers[news.facts[--news.count]];
            for (uint32_t i = 0; i < readers->count && readers->items[i] <= next; i++)
                try_rule(task, state, readers->items[i], &news);
        }
    }
    return news.overflowed ? first : next;
}

void tw_derive_facts(const tw_ground_task *task, tw_plan_word *state) {
    for (uint32_t i = 0; i < task->rules.count; i++)
        tw_set_fact(state, task->rules.items[i].fact, false);
    for (uint32_t first = 0; first < task->rules.count;)
        first = derive_stratum(task, state, first);
}
