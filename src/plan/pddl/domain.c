/* A domain file. Its sections may be in any order, so each kind is read in a pass of its own. */
#include "plan/pddl/reader.h"

static bool have_same_types(tw_pddl_names one, tw_pddl_names other) {
    bool same = one.count == other.count;
    for (uint32_t i = 0; same && i < one.count; i++)
        same = one.items[i].type == other.items[i].type;
    return same;
}

/* Leaves the parameters in scope. */
static tw_pddl_symbol read_signature(tw_pddl_reader *self, const tw_pddl_item *item) {
    if (!item->count)
        tw_pddl_fail(self, item, NULL, "expected (NAME ?parameter - type ...)");
    const char *name = tw_pddl_read_name(self, tw_pddl_first(item));
    self->variable_count = self->most_variables = 0;
    return (tw_pddl_symbol){name, tw_pddl_bind(self, tw_pddl_rest(item)), .is_static = true};
}

static uint32_t declare_symbol(tw_pddl_reader *self, tw_pddl_symbol symbol) {
    const uint32_t *known = tw_pddl_find(self, TW_PDDL_SYMBOLS, symbol.name);
    if (known)
        return *known;
    tw_pddl_declare(self, TW_PDDL_SYMBOLS, symbol.name, self->draft->symbols.count);
    (void)TW_PUSH(self->arena, self->draft->symbols, symbol);
    return self->draft->symbols.count - 1;
}

/* Takes the "- number" after a function, and returns its last word. */
static const tw_pddl_item *read_result_type(tw_pddl_reader *self, const tw_pddl_item *dash) {
    static const char *const numbers[] = {"number", "int", "integer", "float", "real", NULL};
    const tw_pddl_item *type = dash->word[1] || !dash->next ? dash : dash->next;
    if (!type->word || tw_pddl_index_of(type->word + (type == dash), numbers) < 0)
        tw_pddl_fail(self, type, "a function gives a number; use a predicate for an object",
                     "object fluents are not supported");
    return type;
}

static void read_symbols(tw_pddl_reader *self, const tw_pddl_item *section) {
    bool are_functions = tw_pddl_starts(section, ":functions");
    for (const tw_pddl_item *item = tw_pddl_rest(section); item; item = item->next) {
        if (are_functions && item->word && *item->word == '-') {
            item = read_result_type(self, item);
            continue;
        }
        tw_pddl_symbol symbol = read_signature(self, item);
        symbol.is_function = are_functions;
        uint32_t number = declare_symbol(self, symbol);
        const tw_pddl_symbol *known = &self->draft->symbols.items[number];
        if (known->is_function != are_functions ||
            !have_same_types(known->parameters, symbol.parameters))
            tw_pddl_fail(self, item, NULL, "'%s' is already declared in another way", symbol.name);
    }
}

static void read_constants(tw_pddl_reader *self, const tw_pddl_item *section) {
    tw_pddl_read_objects(self, section, &self->draft->constants, &self->draft->names);
}

static void declare_derived(tw_pddl_reader *self, const tw_pddl_item *section) {
    tw_pddl_expect(self, section, 2, "(NAME ?parameter ...) CONDITION");
    const tw_pddl_item *head = tw_pddl_rest(section);
    tw_pddl_symbol given = read_signature(self, head);
    uint32_t number = declare_symbol(self, given);
    tw_pddl_symbol *symbol = &self->draft->symbols.items[number];
    if (symbol->is_function || symbol->parameters.count != given.parameters.count)
        tw_pddl_fail(self, head, NULL, "'%s' is not declared as a predicate of %u arguments",
                     given.name, given.parameters.count);
    symbol->is_derived = true;
    symbol->is_static = false;
}

static void read_rule(tw_pddl_reader *self, const tw_pddl_item *section) {
    const tw_pddl_item *head = tw_pddl_rest(section);
    tw_pddl_symbol given = read_signature(self, head);
    tw_pddl_check_distinct(self, head, given.parameters);
    tw_pddl_rule rule = {declare_symbol(self, given), given.parameters, 0,
                         tw_pddl_read_condition(self, head->next)};
    rule.variable_count = self->most_variables;
    (void)TW_PUSH(self->arena, self->draft->rules, rule);
}

/* Returns the last section that it read, or `heading`. */
static const tw_pddl_item *read_each(tw_pddl_reader *self, const tw_pddl_item *heading,
                                     const char *keyword, const char *other_keyword,
                                     void (*read)(tw_pddl_reader *, const tw_pddl_item *)) {
    const tw_pddl_item *last = heading;
    for (const tw_pddl_item *section = heading->next; section; section = section->next) {
        if (tw_pddl_starts(section, keyword) || tw_pddl_starts(section, other_keyword)) {
            read(self, section);
            last = section;
        }
    }
    return last;
}

static void read_domain(tw_pddl_reader *self, const char *path) {
    static const char *const keywords[] = {":predicates", ":requirements",    ":types",
                                           ":constants",  ":functions",       ":derived",
                                           ":action",     ":durative-action", NULL};
    const tw_pddl_item *heading =
        tw_pddl_read_heading(self, tw_pddl_parse_file(self, path, 0), "domain");
    self->draft->name = tw_pddl_read_name(self, tw_pddl_rest(heading));
    tw_pddl_check_sections(self, heading->next, keywords);
    tw_pddl_declare_type(self, "object");
    tw_pddl_trace_types(self, read_each(self, heading, ":types", "", tw_pddl_read_types));
    read_each(self, heading, ":constants", "", read_constants);
    read_each(self, heading, ":predicates", ":functions", read_symbols);
    read_each(self, heading, ":derived", "", declare_derived);
    read_each(self, heading, ":derived", "", read_rule);
    read_each(self, heading, ":action", ":durative-action", tw_pddl_read_action);
    tw_pddl_stratify(self);
}

const tw_pddl_domain *tw_read_pddl_domain(tw_findings *findings, const char *path) {
    tw_pddl_domain *domain = TW_NEW(findings->arena, tw_pddl_domain);
    tw_pddl_reader self = {findings, findings->arena, .domain = domain, .draft = domain};
    if (setjmp(self.failure))
        return NULL;
    read_domain(&self, path);
    return self.domain;
}
