#include <stdlib.h>

#include "compile/text.h"
#include "plan/pddl/reader.h"

static void put_byte(tw_pddl_speller *self, char byte) {
    (void)TW_PUSH(self->arena, self->text, byte);
}

void tw_pddl_put(tw_pddl_speller *self, const char *text) {
    while (*text)
        put_byte(self, *text++);
}

const char *tw_pddl_spelled(tw_pddl_speller *self) {
    put_byte(self, '\0');
    return self->text.items;
}

/* With no exponent, which PDDL does not have. */
static void put_number(tw_pddl_speller *self, double number) {
    char text[TW_NUMBER_TEXT_SIZE];
    tw_host_text_hooks.format_real(number, text);
    const char *exponent = strchr(text, 'e');
    if (!exponent) {
        tw_pddl_put(self, text);
        return;
    }
    long before_point = strtol(exponent + 1, NULL, 10) + 1;
    tw_pddl_put(self, number < 0 ? "-" : "");
    tw_pddl_put(self, before_point <= 0 ? "0." : "");
    for (long i = before_point; i < 0; i++)
        put_byte(self, '0');
    for (const char *digit = text; digit < exponent; digit++) {
        if (tw_is_digit(*digit)) {
            put_byte(self, *digit);
            before_point--;
        }
    }
    for (; before_point > 0; before_point--)
        put_byte(self, '0');
}

static void put_applied(tw_pddl_speller *self, const char *name, const tw_pddl_argument *arguments,
                        uint32_t count) {
    put_byte(self, '(');
    tw_pddl_put(self, name);
    for (uint32_t i = 0; i < count; i++) {
        put_byte(self, ' ');
        if (arguments[i] & TW_PDDL_VARIABLE)
            tw_pddl_put(self,
                        self->variables ? self->variables[arguments[i] & ~TW_PDDL_VARIABLE] : "?");
        else
            tw_pddl_put(self, self->problem->objects.items[arguments[i]].name);
    }
    put_byte(self, ')');
}

void tw_pddl_put_atom(tw_pddl_speller *self, tw_pddl_atom atom) {
    const tw_pddl_symbol *symbol = &self->problem->domain->symbols.items[atom.symbol];
    put_applied(self, symbol->name, atom.arguments, symbol->parameters.count);
}

bool tw_pddl_put_simple(tw_pddl_speller *self, tw_pddl_operator kind, double number) {
    if (kind == TW_PDDL_NUMBER)
        put_number(self, number);
    else if (kind == TW_PDDL_DURATION || kind == TW_PDDL_TOTAL_TIME)
        tw_pddl_put(self, kind == TW_PDDL_DURATION ? "?duration" : "(total-time)");
    else
        return false;
    return true;
}

/* A domain that declares no types is given none, since some planners would refuse them. */
static void put_typed(tw_pddl_speller *self, const char *before, const char *name, uint32_t type) {
    tw_pddl_put(self, before);
    tw_pddl_put(self, name);
    if (self->problem->domain->types.count > 1) {
        tw_pddl_put(self, " - ");
        tw_pddl_put(self, self->problem->domain->types.items[type].name);
    }
}

static void put_variables(tw_pddl_speller *self, const tw_pddl_formula *quantifier) {
    tw_pddl_put(self, " (");
    for (uint32_t i = 0; i < quantifier->variables.count; i++) {
        tw_pddl_name variable = quantifier->variables.items[i];
        self->variables[quantifier->first_variable + i] = variable.name;
        put_typed(self, i ? " " : "", variable.name, variable.type);
    }
    put_byte(self, ')');
}

static void put_formula(tw_pddl_speller *self, const tw_pddl_formula *formula) {
    tw_pddl_operator kind = formula->kind;
    if (kind == TW_PDDL_FACT || kind == TW_PDDL_FLUENT) {
        tw_pddl_put_atom(self, formula->atom);
    } else if (kind == TW_PDDL_SAME) {
        put_applied(self, "=", formula->atom.arguments, 2);
    } else if (!tw_pddl_put_simple(self, kind, formula->number)) {
        put_byte(self, '(');
        tw_pddl_put(self, tw_pddl_operator_words[kind]);
        if (kind == TW_PDDL_FORALL || kind == TW_PDDL_EXISTS)
            put_variables(self, formula);
        for (uint32_t i = 0; i < formula->parts.count; i++) {
            put_byte(self, ' ');
            put_formula(self, formula->parts.items[i]);
        }
        put_byte(self, ')');
    }
}

const char *tw_spell_pddl_atom(tw_arena *arena, const tw_pddl_problem *problem, tw_pddl_atom atom) {
    tw_pddl_speller self = {.arena = arena, .problem = problem};
    tw_pddl_put_atom(&self, atom);
    return tw_pddl_spelled(&self);
}

const char *tw_spell_pddl_call(tw_arena *arena, const tw_pddl_problem *problem, tw_pddl_call call) {
    tw_pddl_speller self = {.arena = arena, .problem = problem};
    const tw_pddl_action *action = &problem->domain->actions.items[call.action];
    put_applied(&self, action->name, call.arguments, action->parameters.count);
    return tw_pddl_spelled(&self);
}

/* Leaves out what the domain declares. */
static void put_objects(tw_pddl_speller *self) {
    const tw_pddl_problem *problem = self->problem;
    tw_pddl_put(self, ")\n  (:objects");
    for (uint32_t number = 0; number < problem->objects.count; number++) {
        const char *name = problem->objects.items[number].name;
        const tw_pddl_object *object = tw_map_get(&problem->names, TW_PDDL_OBJECTS, name);
        const tw_pddl_object *constant = tw_map_get(&problem->domain->names, TW_PDDL_OBJECTS, name);
        for (uint32_t i = constant ? constant->types.count : 0; i < object->types.count; i++)
            put_typed(self, "\n    ", name, object->types.items[i]);
    }
}

static void put_init(tw_pddl_speller *self) {
    tw_pddl_put(self, ")\n  (:init");
    for (uint32_t i = 0; i < self->problem->init.count; i++) {
        const tw_pddl_datum *datum = &self->problem->init.items[i];
        const tw_pddl_symbol *symbol = &self->problem->domain->symbols.items[datum->atom.symbol];
        if (symbol->is_hidden || symbol->is_derived)
            continue;
        tw_pddl_put(self, symbol->is_function ? "\n    (= " : "\n    ");
        tw_pddl_put_atom(self, datum->atom);
        if (symbol->is_function) {
            put_byte(self, ' ');
            put_number(self, datum->value);
            put_byte(self, ')');
        }
    }
}

const char *tw_spell_pddl_problem(tw_arena *arena, const tw_pddl_problem *problem) {
    const char *variables[TW_PDDL_LIMIT] = {0};
    tw_pddl_speller self = {.arena = arena, .problem = problem, .variables = variables};
    tw_pddl_put(&self, tw_arena_format(arena, "(define (problem %s)\n  (:domain %s", problem->name,
                                       problem->domain->name));
    put_objects(&self);
    put_init(&self);
    tw_pddl_put(&self, ")\n  (:goal ");
    put_formula(&self, problem->goal);
    if (problem->metric) {
        tw_pddl_put(&self, ")\n  (:metric minimize ");
        put_formula(&self, problem->metric);
    }
    tw_pddl_put(&self, "))\n");
    return tw_pddl_spelled(&self);
}
