/* What a parsed formula means for one program, and in one tick. */
#include "logic/formula.h"

#include <string.h>

#include "logic/parts.h"

typedef struct binder {
    const tw_node_names *names;
    tw_findings *findings;
    tw_map known; /* a name, in the space of a kind of fact, to tw_facts */
} binder;

const char *tw_word_of_kind(tw_fact_kind kind) {
    static const char *const words[] = {
        [TW_FACT_STARTED] = "started",     [TW_FACT_RUNNING] = "running",
        [TW_FACT_SUCCEEDED] = "succeeded", [TW_FACT_FAILED] = "failed",
        [TW_FACT_SKIPPED] = "skipped",     [TW_FACT_ERROR] = "error",
        [TW_FACT_HALTED] = "halted",       [TW_FACT_HOLDS] = "holds",
        [TW_FACT_WAITING] = "waiting",     [TW_FACT_APPROVED] = "approved",
        [TW_FACT_REFUSED] = "refused",     [TW_FACT_FORCED] = "forced"};
    return kind < TW_FACT_LEVEL ? words[kind] : "autonomy";
}

static tw_facts facts_of_level(const binder *b, const char *name, tw_place place) {
    tw_autonomy level = TW_AUTONOMY_OFF;
    while (level <= TW_AUTONOMY_FULL && strcmp(name, tw_autonomy_name(level)) != 0)
        level++;
    tw_fact fact = tw_fact_of_level(level);
    if (level > TW_AUTONOMY_FULL)
        tw_find(b->findings, true, place, "a level is off, low, high or full, not '%s'", name);
    else if (!tw_has_level(tw_program_of_names(b->names)))
        tw_find(b->findings, true, place, "the tree has no transition and no gate, so no level");
    else
        return (tw_facts){tw_arena_copy(b->findings->arena, &fact, 1, sizeof fact), 1};
    return (tw_facts){0};
}

static tw_facts facts_of_atom(const binder *b, const tw_formula *atom) {
    const char *name = strchr(atom->text, '(') + 1;
    name += strspn(name, " \t\r\n");
    tw_place place = tw_place_after(atom->place, (size_t)(name - atom->text));
    if (atom->kind == TW_FACT_LEVEL)
        return facts_of_level(b, atom->name, place);
    tw_node_set nodes = atom->kind < TW_FACT_WAITING
                            ? tw_nodes_named(b->names, b->findings, atom->name, place)
                            : tw_parts_named(b->names, b->findings, atom->name, place, atom->kind);
    tw_fact *facts = TW_NEW_ARRAY(b->findings->arena, tw_fact, nodes.count);
    for (uint32_t i = 0; i < nodes.count; i++)
        facts[i] = tw_fact_of(atom->kind, nodes.items[i]);
    return (tw_facts){facts, nodes.count};
}

static bool bind_part(binder *b, tw_formula *formula) {
    if (formula->op == TW_ATOM && formula->kind != TW_FACT_HOLDS) {
        tw_arena *arena = b->findings->arena;
        void **known = tw_map_place(&b->known, arena, formula->kind, formula->name);
        if (!*known) {
            tw_facts facts = facts_of_atom(b, formula);
            *known = tw_arena_copy(arena, &facts, 1, sizeof facts);
        }
        formula->facts = *(const tw_facts *)*known;
        return formula->facts.count != 0;
    }
    bool is_bound = true;
    for (uint32_t i = 0; i < formula->operand_count; i++)
        is_bound &= bind_part(b, formula->operands[i]);
    return is_bound;
}

bool tw_bind_formula(tw_formula *formula, const tw_node_names *names, tw_findings *findings) {
    return bind_part(&(binder){.names = names, .findings = findings}, formula);
}

static bool has_operand_that_is(const tw_formula *formula, bool truth, const uint8_t *happened) {
    for (uint32_t i = 0; i < formula->operand_count; i++)
        if (tw_holds_in_tick(formula->operands[i], happened) == truth)
            return true;
    return false;
}

bool tw_holds_in_tick(const tw_formula *formula, const uint8_t *happened) {
    switch (formula->op) {
    case TW_ATOM:
        for (uint32_t i = 0; i < formula->facts.count; i++)
            if (happened[formula->facts.items[i]])
                return true;
        return false;
    case TW_NOT:
        return !tw_holds_in_tick(formula->operands[0], happened);
    case TW_AND:
        return !has_operand_that_is(formula, false, happened);
    case TW_OR:
        return has_operand_that_is(formula, true, happened);
    case TW_IMPLIES:
        return !tw_holds_in_tick(formula->operands[0], happened) ||
               tw_holds_in_tick(formula->operands[1], happened);
    default:
        return formula->op == TW_TRUE;
    }
}
