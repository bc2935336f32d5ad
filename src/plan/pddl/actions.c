/* Actions, with their durations and effects. */
#include "plan/pddl/reader.h"

/* What lies above an effect. */
typedef struct context {
    tw_pddl_action *action;
    tw_pddl_time time;
    tw_pddl_names variables;
    const tw_pddl_formula *when[TW_PDDL_UNTIMED]; /* by the time at which it is read */
} context;

static void add_effect(tw_pddl_reader *self, tw_pddl_moment *moment, tw_pddl_effect effect) {
    self->draft->symbols.items[effect.atom.symbol].is_static = false;
    (void)TW_PUSH(self->arena, moment->effects, effect);
}

static const tw_pddl_formula *both(tw_pddl_reader *self, const tw_pddl_item *at,
                                   const tw_pddl_formula *first, const tw_pddl_formula *second) {
    if (first && second)
        return tw_pddl_join(self, TW_PDDL_AND, at, first, second);
    return first ? first : second;
}

/* A new fact about the variables in scope, which holds while the action runs if `when` held at
 * its start. No name that a user writes has an '@'. */
static const tw_pddl_formula *remember(tw_pddl_reader *self, const context *above,
                                       const tw_pddl_item *at, const char *purpose) {
    tw_pddl_action *action = above->action;
    uint32_t count = self->variable_count;
    tw_pddl_argument *arguments = TW_NEW_ARRAY(self->arena, tw_pddl_argument, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = i | TW_PDDL_VARIABLE;
    tw_pddl_formula *fact = tw_pddl_make(self, TW_PDDL_FACT, at, 0);
    fact->atom = (tw_pddl_atom){self->draft->symbols.count, arguments};
    tw_pddl_symbol symbol = {
        .name = tw_arena_format(self->arena, "%s@%s", action->name, purpose),
        .parameters = {tw_arena_copy(self->arena, self->variables, count, sizeof(tw_pddl_name)),
                       count, count},
        .is_hidden = true};
    tw_pddl_declare(self, TW_PDDL_SYMBOLS, symbol.name, fact->atom.symbol);
    (void)TW_PUSH(self->arena, self->draft->symbols, symbol);
    add_effect(self, &action->start,
               (tw_pddl_effect){above->variables, above->when[TW_PDDL_AT_START], TW_PDDL_MAKE_TRUE,
                                fact->atom, NULL});
    add_effect(self, &action->end,
               (tw_pddl_effect){above->variables, NULL, TW_PDDL_MAKE_FALSE, fact->atom, NULL});
    return fact;
}

static void read_change(tw_pddl_reader *self, const context *above, const tw_pddl_item *item) {
    static const char *const words[] = {[TW_PDDL_MAKE_TRUE] = "",
                                        [TW_PDDL_MAKE_FALSE] = "not",
                                        [TW_PDDL_ASSIGN] = "assign",
                                        [TW_PDDL_INCREASE] = "increase",
                                        [TW_PDDL_DECREASE] = "decrease",
                                        [TW_PDDL_SCALE_UP] = "scale-up",
                                        [TW_PDDL_SCALE_DOWN] = "scale-down",
                                        NULL};
    int change = tw_pddl_index_of(tw_pddl_head(item), words);
    const tw_pddl_item *target = tw_pddl_rest(item);
    /* A predicate may be named `assign`. */
    if (change >= TW_PDDL_ASSIGN && (!target || target->word) &&
        tw_pddl_find(self, TW_PDDL_SYMBOLS, words[change]))
        change = -1;
    tw_pddl_effect effect = {.variables = above->variables};
    if (change >= TW_PDDL_ASSIGN) {
        tw_pddl_expect(self, item, 2, "(FUNCTION) NUMBER");
        effect.amount = tw_pddl_read_number(self, tw_pddl_rest(item)->next);
    } else if (change == TW_PDDL_MAKE_FALSE) {
        tw_pddl_expect(self, item, 1, "(FACT)");
    }
    effect.change = change < 0 ? TW_PDDL_MAKE_TRUE : (tw_pddl_change)change;
    effect.atom = tw_pddl_read_atom(self, change < 0 ? item : target, change >= TW_PDDL_ASSIGN);
    const tw_pddl_symbol *symbol = &self->domain->symbols.items[effect.atom.symbol];
    if (symbol->is_derived)
        tw_pddl_fail(self, item, NULL, "'%s' is derived, so no effect can change it", symbol->name);
    if (above->time == TW_PDDL_UNTIMED)
        tw_pddl_fail(self, item, "put it in (at start ...) or (at end ...)",
                     "a durative action's effect needs a time");
    effect.when = above->when[above->time];
    add_effect(self, above->time == TW_PDDL_AT_END ? &above->action->end : &above->action->start,
               effect);
}

static void enter_when(tw_pddl_reader *self, context *inner, const tw_pddl_item *condition) {
    if (inner->time != TW_PDDL_UNTIMED) {
        inner->when[inner->time] = both(self, condition, inner->when[inner->time],
                                        tw_pddl_read_condition(self, condition));
        return;
    }
    for (tw_pddl_time time = TW_PDDL_AT_START; time < TW_PDDL_UNTIMED; time++)
        inner->when[time] =
            both(self, condition, inner->when[time], tw_pddl_read_timed(self, condition, time));
    if (inner->when[TW_PDDL_OVER_ALL])
        tw_pddl_fail(self, condition, NULL, "effects that depend on 'over all' are not supported");
}

static void enter_time(tw_pddl_reader *self, context *inner, const tw_pddl_item *item) {
    tw_pddl_expect(self, item, 2, "TIME (and EFFECT ...)");
    inner->time = tw_pddl_time_of(item);
    if (inner->time == TW_PDDL_OVER_ALL)
        tw_pddl_fail(self, item, "write 'at start' or 'at end'", "an effect cannot be 'over all'");
    if (inner->time == TW_PDDL_AT_START && inner->when[TW_PDDL_AT_END])
        tw_pddl_fail(self, item, NULL, "an effect at the start cannot depend on the end");
    if (inner->time == TW_PDDL_AT_END && inner->when[TW_PDDL_AT_START]) {
        const char *purpose = tw_arena_format(self->arena, "when%u", self->draft->symbols.count);
        inner->when[TW_PDDL_AT_END] =
            both(self, item, remember(self, inner, item, purpose), inner->when[TW_PDDL_AT_END]);
    }
}

static void read_effect(tw_pddl_reader *self, context inner, const tw_pddl_item *item) {
    const tw_pddl_item *second = tw_pddl_rest(item);
    uint32_t before = self->variable_count;
    if (tw_pddl_is_empty(item) || tw_pddl_starts(item, "and")) {
        for (const tw_pddl_item *each = second; each; each = each->next)
            read_effect(self, inner, each);
        return;
    }
    if (tw_pddl_starts(item, "forall")) {
        tw_pddl_expect(self, item, 2, "(VARIABLES) EFFECT");
        uint32_t count = inner.variables.count + tw_pddl_bind_list(self, second).count;
        const tw_pddl_name *all = self->variables + inner.action->parameters.count;
        inner.variables =
            (tw_pddl_names){tw_arena_copy(self->arena, all, count, sizeof *all), count, count};
    } else if (tw_pddl_starts(item, "when")) {
        tw_pddl_expect(self, item, 2, "CONDITION EFFECT");
        enter_when(self, &inner, second);
    } else if (inner.time == TW_PDDL_UNTIMED && tw_pddl_time_of(item) != TW_PDDL_UNTIMED) {
        enter_time(self, &inner, item);
    } else {
        read_change(self, &inner, item);
        return;
    }
    read_effect(self, inner, tw_pddl_rest(item)->next);
    self->variable_count = before;
}

static void read_duration(tw_pddl_reader *self, const tw_pddl_item *item, tw_pddl_formula *all) {
    const tw_pddl_item *second = tw_pddl_rest(item);
    if (tw_pddl_is_empty(item) || tw_pddl_starts(item, "and")) {
        for (const tw_pddl_item *each = second; each; each = each->next)
            read_duration(self, each, all);
        return;
    }
    if (tw_pddl_time_of(item) == TW_PDDL_AT_START && item->count == 3) {
        read_duration(self, second->next, all);
        return;
    }
    if (tw_pddl_time_of(item) == TW_PDDL_AT_END)
        tw_pddl_fail(self, item, NULL, "durations that are bounded 'at end' are not supported");
    static const char *const words[] = {"<=", "=", ">=", NULL};
    int index = tw_pddl_index_of(tw_pddl_head(item), words);
    if (index < 0 || item->count != 3 || !tw_pddl_is(second, "?duration"))
        tw_pddl_fail(self, item, NULL, "expected (= ?duration NUMBER), or the same with <= or >=");
    const tw_pddl_formula *bound = tw_pddl_join(
        self, (tw_pddl_operator)(TW_PDDL_AT_MOST + index), item,
        tw_pddl_make(self, TW_PDDL_DURATION, second, 0), tw_pddl_read_number(self, second->next));
    (void)TW_PUSH(self->arena, all->parts, bound);
}

enum { PARAMETERS, CONDITION, EFFECT, DURATION, FIELD_COUNT };

static void find_fields(tw_pddl_reader *self, const tw_pddl_item *first, bool is_durative,
                        const tw_pddl_item **fields) {
    static const char *const keywords[2][FIELD_COUNT + 1] = {
        {":parameters", ":precondition", ":effect"},
        {":parameters", ":condition", ":effect", ":duration"}};
    for (const tw_pddl_item *key = first; key;) {
        int field = tw_pddl_read_keyword(self, key, keywords[is_durative]);
        if (fields[field])
            tw_pddl_fail(self, key, NULL, "'%s' is given twice", key->word);
        const tw_pddl_item *value = key->next;
        bool is_given = value && !(value->word && *value->word == ':');
        fields[field] = is_given ? value : NULL;
        key = is_given ? value->next : value;
    }
}

static void read_conditions(tw_pddl_reader *self, tw_pddl_action *action,
                            const tw_pddl_item *condition) {
    if (!action->is_durative) {
        action->start.condition = tw_pddl_read_condition(self, condition);
        return;
    }
    const tw_pddl_formula **places[] = {&action->start.condition, &action->over_all,
                                        &action->end.condition};
    for (tw_pddl_time time = TW_PDDL_AT_START; time < TW_PDDL_UNTIMED; time++) {
        const tw_pddl_formula *read = tw_pddl_read_timed(self, condition, time);
        *places[time] = read ? read : *places[time];
    }
}

static void read_effects(tw_pddl_reader *self, tw_pddl_action *action, const tw_pddl_item *effect) {
    uint32_t symbol_count = self->draft->symbols.count;
    context top = {action, .time = action->is_durative ? TW_PDDL_UNTIMED : TW_PDDL_AT_START};
    read_effect(self, top, effect);
    /* Two runs at once with the same objects would share what they remember. */
    if (self->draft->symbols.count > symbol_count)
        action->start.condition = both(
            self, effect, action->start.condition,
            tw_pddl_join(self, TW_PDDL_NOT, effect, remember(self, &top, effect, "running"), NULL));
}

void tw_pddl_read_action(tw_pddl_reader *self, const tw_pddl_item *section) {
    const tw_pddl_item *name = tw_pddl_rest(section);
    if (!name)
        tw_pddl_fail(self, section, NULL, "the action needs a name");
    const tw_pddl_formula *always = tw_pddl_make(self, TW_PDDL_AND, section, 0);
    tw_pddl_action action = {.name = tw_pddl_read_name(self, name),
                             .is_durative = tw_pddl_starts(section, ":durative-action"),
                             .duration = always,
                             .start.condition = always,
                             .over_all = always,
                             .end.condition = always,
                             .place = tw_pddl_place(self, name)};
    const uint32_t *namesake = tw_pddl_find(self, TW_PDDL_ACTIONS, action.name);
    if (namesake)
        tw_pddl_fail(self, name, NULL, "the action '%s' is already declared, on line %u",
                     action.name, self->draft->actions.items[*namesake].place.line);
    const tw_pddl_item *fields[FIELD_COUNT] = {0};
    find_fields(self, name->next, action.is_durative, fields);
    self->variable_count = self->most_variables = 0;
    if (fields[PARAMETERS])
        action.parameters = tw_pddl_bind_list(self, fields[PARAMETERS]);
    if (action.is_durative && !fields[DURATION])
        tw_pddl_fail(self, name, "add :duration (= ?duration NUMBER)", "'%s' has no duration",
                     action.name);
    if (fields[DURATION]) {
        tw_pddl_formula *bounds = tw_pddl_make(self, TW_PDDL_AND, fields[DURATION], 1);
        read_duration(self, fields[DURATION], bounds);
        action.duration = bounds;
    }
    self->has_duration = action.is_durative;
    if (fields[CONDITION])
        read_conditions(self, &action, fields[CONDITION]);
    if (fields[EFFECT])
        read_effects(self, &action, fields[EFFECT]);
    self->has_duration = false;
    action.variable_count = self->most_variables;
    tw_pddl_declare(self, TW_PDDL_ACTIONS, action.name, self->draft->actions.count);
    (void)TW_PUSH(self->arena, self->draft->actions, action);
}
