/* Why a proof may say less than it seems to. Each suspicion is itself a formula to be proved. */
#include "verify/checker/decide.h"
#include "verify/checker/shape.h"

typedef struct inquiry {
    tw_workspace *work;
    tw_question question;
    tw_logic logic;
    bool is_narrowed;  /* not every run counts */
    bool has_seen_run; /* that counts */
} inquiry;

typedef struct position {
    bool negated;
    bool is_later;    /* under a temporal operator */
    bool is_always;   /* under G */
    bool is_conjunct; /* of something that is ruled out */
} position;

static bool can_prove(inquiry *in, const tw_formula *formula) {
    tw_question question = in->question;
    question.formula = formula;
    uint32_t lent_count = in->work->lent_count;
    tw_decider *decide = in->logic == TW_LOGIC_CTL ? tw_decide_ctl : tw_decide_ltl;
    tw_judgement verdict = decide(in->work, question).verdict;
    in->work->lent_count = lent_count;
    in->has_seen_run |= verdict == TW_VIOLATED;
    return verdict == TW_PROVED;
}

static bool has_fact(tw_facts ascending, tw_fact fact) {
    if (!ascending.count || fact < ascending.items[0] ||
        fact > ascending.items[ascending.count - 1])
        return false;
    uint32_t half = ascending.count / 2;
    return fact == ascending.items[half] || has_fact((tw_facts){ascending.items, half}, fact) ||
           has_fact((tw_facts){ascending.items + half + 1, ascending.count - half - 1}, fact);
}

static bool is_on_an_edge(const tw_graph *graph, const tw_formula *atom) {
    for (uint32_t edge = 0; edge < graph->first_edges[graph->explored_count]; edge++) {
        tw_facts facts = tw_facts_of_label(graph, graph->edges[edge].label);
        for (uint32_t i = 0; i < facts.count; i++)
            if (has_fact(atom->facts, facts.items[i]))
                return true;
    }
    return false;
}

static bool never_holds(inquiry *in, tw_formula *premise, bool in_any_tick) {
    if (premise->op == TW_ATOM && in_any_tick && !in->is_narrowed)
        return !is_on_an_edge(in->question.graph, premise);
    tw_formula denial = {.op = TW_NOT, .operands = &premise, .operand_count = 1, .text = ""};
    tw_formula always = {.op = TW_ALWAYS,
                         .quantifier =
                             in->logic == TW_LOGIC_CTL ? TW_ON_EVERY_RUN : TW_NO_QUANTIFIER,
                         .within = TW_NEVER,
                         .operands = &(tw_formula *){&denial},
                         .operand_count = 1};
    return can_prove(in, in_any_tick ? &always : &denial);
}

static const char *say(const inquiry *in, const char *start, const tw_formula *formula,
                       const char *end) {
    return tw_arena_format(&in->work->scratch, "%s`%.*s` %s", start, (int)formula->text_size,
                           formula->text, end);
}

static const char *find_idle_part(inquiry *in, const tw_formula *formula, position at) {
    if (formula->op == TW_IMPLIES && !at.negated &&
        never_holds(in, formula->operands[0], at.is_later)) {
        const char *never = in->is_narrowed ? "never occurs under the assumptions" : "never occurs";
        return say(in, "the premise ", formula->operands[0],
                   at.is_later ? never : "never holds in the first tick; is a G missing?");
    }
    /* That a lone atom never occurs is just what `G !atom` says, and no surprise. */
    if (formula->op == TW_ATOM && at.negated && at.is_conjunct &&
        !is_on_an_edge(in->question.graph, formula))
        return say(in, "", formula, "never occurs at all");
    if (formula->op >= TW_NEXT) {
        at.is_later = true;
        at.is_always = tw_operator_under(formula, at.negated) == TW_ALWAYS;
    }
    if (formula->op == TW_AND || formula->op == TW_OR)
        at.is_conjunct = at.is_always && (formula->op == TW_AND) == at.negated;
    else if (formula->op != TW_NOT)
        at.is_conjunct = false;
    const char *why = NULL;
    for (uint32_t i = 0; !why && i < formula->operand_count; i++) {
        position inner = at;
        inner.negated ^= tw_negates(formula, i);
        why = find_idle_part(in, formula->operands[i], inner);
    }
    return why;
}

static tw_ruling inquire(inquiry *in) {
    const char *why = find_idle_part(in, in->question.formula, (position){0});
    if (in->is_narrowed && !in->has_seen_run && can_prove(in, &(tw_formula){.op = TW_FALSE}))
        why = "no run meets the assumptions, so every formula holds";
    return (tw_ruling){.verdict = why ? TW_VIOLATED : TW_PROVED, .reason = why};
}

tw_ruling tw_decide_ltl_vacuity(tw_workspace *work, tw_question question) {
    bool is_narrowed = question.premises->fairness_count || question.premises->assumed_count;
    return inquire(&(inquiry){work, question, TW_LOGIC_LTL, is_narrowed, false});
}

tw_ruling tw_decide_ctl_vacuity(tw_workspace *work, tw_question question) {
    return inquire(
        &(inquiry){work, question, TW_LOGIC_CTL, question.premises->fairness_count, false});
}
