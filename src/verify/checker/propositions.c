#include "verify/checker/propositions.h"

/* A term is the pair of left * KINDS + kind, and right. A residual is a LIST of terms. */
typedef enum term_kind { CONSTANT, ATOM, NOT, AND, OR, LIST, KINDS = 8 } term_kind;

/* So few atoms have so few residuals that looking ahead in the tick costs more than it saves. */
enum { FEW_ATOMS = 3, WORD_BITS = 32 };

typedef struct term_parts {
    term_kind kind;
    uint32_t left;
    uint32_t right;
} term_parts;

static tw_term make(tw_propositions *all, term_kind kind, uint32_t left, uint32_t right) {
    return tw_number_pair(&all->terms, left * KINDS + kind, right);
}

static term_parts parts_of(const tw_propositions *all, tw_term term) {
    const tw_numbered_pair *pair = tw_pair_at(&all->terms, term);
    return (term_parts){(term_kind)(pair->first % KINDS), pair->first / KINDS, pair->second};
}

tw_propositions tw_new_propositions(tw_workspace *work, const tw_graph *graph) {
    tw_propositions all = {.work = work, .graph = graph};
    all.terms = tw_new_pair_table(work, 0);
    all.fact_lists = tw_new_pair_table(work, 0);
    all.sets = tw_new_pair_table(work, 0);
    all.effects = tw_new_pair_table(work, 0);
    make(&all, CONSTANT, 0, TW_TRUE_TERM);
    return all;
}

bool tw_is_plain(const tw_formula *formula) {
    if (formula->op >= TW_NEXT)
        return false;
    for (uint32_t i = 0; i < formula->operand_count; i++)
        if (!tw_is_plain(formula->operands[i]))
            return false;
    return true;
}

static tw_term negate(tw_propositions *all, tw_term term) {
    term_parts parts = parts_of(all, term);
    if (parts.kind == CONSTANT)
        return !term;
    return parts.kind == NOT ? parts.left : make(all, NOT, term, 0);
}

static tw_term neutral_in(term_kind kind) {
    return kind == AND ? TW_TRUE_TERM : TW_FALSE_TERM;
}

static tw_term join(tw_propositions *all, term_kind kind, tw_term left, tw_term right) {
    tw_term low = left < right ? left : right;
    tw_term high = left < right ? right : left;
    if (low == high || low == neutral_in(kind))
        return high;
    return low <= TW_TRUE_TERM ? low : make(all, kind, low, high);
}

tw_term tw_both_terms(tw_propositions *all, tw_term left, tw_term right) {
    return join(all, AND, left, right);
}

tw_term tw_strip_negation(const tw_propositions *all, tw_term term, bool *negated) {
    term_parts parts = parts_of(all, term);
    *negated ^= parts.kind == NOT;
    return parts.kind == NOT ? parts.left : term;
}

static tw_term atom_of(tw_propositions *all, tw_facts facts) {
    if (!facts.count)
        return TW_FALSE_TERM;
    uint32_t list = tw_number_list(&all->fact_lists, facts.items, facts.count);
    tw_numbered_pair *known = tw_pair_at(&all->fact_lists, list);
    if (!known->note) {
        known->note = make(all, ATOM, all->atoms.count, 0);
        TW_APPEND(all->work, all->atoms, facts);
    }
    return known->note;
}

/* By halves, so that a long junction is not deep. */
static tw_term join_operands(tw_propositions *all, const tw_formula *junction, uint32_t first,
                             uint32_t count) {
    term_kind kind = junction->op == TW_AND ? AND : OR;
    if (count > 1) {
        tw_term left = join_operands(all, junction, first, count / 2);
        tw_term right = join_operands(all, junction, first + count / 2, count - count / 2);
        return join(all, kind, left, right);
    }
    if (!tw_is_plain(junction->operands[first]))
        return neutral_in(kind);
    tw_term term = tw_term_of(all, junction->operands[first]);
    return tw_negates(junction, first) ? negate(all, term) : term;
}

tw_term tw_term_of(tw_propositions *all, const tw_formula *formula) {
    if (tw_is_junction(formula))
        return join_operands(all, formula, 0, formula->operand_count);
    if (formula->op == TW_NOT)
        return negate(all, tw_term_of(all, formula->operands[0]));
    return formula->op == TW_ATOM ? atom_of(all, formula->facts) : formula->op == TW_TRUE;
}

uint32_t tw_follow_term(tw_propositions *all, tw_term term) {
    tw_numbered_pair *pair = tw_pair_at(&all->terms, term);
    if (!pair->note) {
        TW_APPEND(all->work, all->followed, term);
        pair->note = all->followed.count;
    }
    return pair->note - 1;
}

static uint32_t unite(tw_pair_table *sets, uint32_t one, uint32_t other) {
    if (!one || !other || one == other)
        return one | other;
    tw_numbered_pair a = *tw_pair_at(sets, one);
    tw_numbered_pair b = *tw_pair_at(sets, other);
    return tw_number_pair(sets, a.first | b.first, unite(sets, a.second, b.second));
}

static uint32_t set_of_atom(tw_pair_table *sets, uint32_t atom) {
    uint32_t set = tw_number_pair(sets, 1U << atom % WORD_BITS, 0);
    for (uint32_t word = 0; word < atom / WORD_BITS; word++)
        set = tw_number_pair(sets, 0, set);
    return set;
}

static void find_what_labels_show(tw_propositions *all) {
    tw_fact last = 0;
    for (uint32_t atom = 0; atom < all->atoms.count; atom++) {
        tw_facts facts = all->atoms.items[atom];
        for (uint32_t i = 0; i < facts.count; i++)
            last = last < facts.items[i] ? facts.items[i] : last;
    }
    uint32_t *by_fact = TW_BORROW(all->work, uint32_t, last + 1);
    for (uint32_t atom = 0; atom < all->atoms.count; atom++) {
        tw_facts facts = all->atoms.items[atom];
        uint32_t set = set_of_atom(&all->sets, atom);
        for (uint32_t i = 0; i < facts.count; i++)
            by_fact[facts.items[i]] = unite(&all->sets, by_fact[facts.items[i]], set);
    }
    const tw_graph *graph = all->graph;
    all->shown = TW_BORROW(all->work, uint32_t, graph->label_count);
    uint32_t fact_count = graph->label_count ? graph->first_facts[graph->label_count] : 0;
    for (uint32_t i = 0, label = 0; i < fact_count; i++) {
        if (graph->facts[i] > last || !by_fact[graph->facts[i]])
            continue;
        while (graph->first_facts[label + 1] <= i)
            label++;
        all->shown[label] = unite(&all->sets, all->shown[label], by_fact[graph->facts[i]]);
    }
}

/* Depth first. No cycle lies within a tick, so no vertex is met while it is on the stack. */
static void look_ahead(tw_propositions *all) {
    const tw_graph *graph = all->graph;
    uint32_t *ahead = all->ahead = TW_BORROW(all->work, uint32_t, graph->vertex_count);
    uint32_t *edges_done = TW_BORROW(all->work, uint32_t, graph->vertex_count);
    tw_id_list stack = {0};
    for (tw_vertex root = 0; root < graph->explored_count; root++) {
        TW_APPEND(all->work, stack, root);
        while (stack.count) {
            tw_count_effort(all->work);
            tw_vertex vertex = stack.items[stack.count - 1];
            uint32_t next = tw_first_edge(graph, vertex) + edges_done[vertex];
            if (next == tw_edges_end(graph, vertex)) {
                stack.count--;
                continue;
            }
            tw_edge edge = graph->edges[next];
            bool goes_on = !tw_ends_tick(graph, edge) && edge.to < graph->explored_count;
            if (goes_on && !edges_done[edge.to]) {
                TW_APPEND(all->work, stack, edge.to);
                continue;
            }
            uint32_t set = unite(&all->sets, all->shown[edge.label], goes_on ? ahead[edge.to] : 0);
            ahead[vertex] = unite(&all->sets, ahead[vertex], set);
            edges_done[vertex]++;
        }
    }
}

static uint32_t word_count(const tw_propositions *all) {
    return all->atoms.count / WORD_BITS + 1;
}

tw_term tw_start_following(tw_propositions *all) {
    all->true_words = TW_BORROW(all->work, uint32_t, word_count(all));
    all->open_words = TW_BORROW(all->work, uint32_t, word_count(all));
    find_what_labels_show(all);
    if (all->atoms.count > FEW_ATOMS)
        look_ahead(all);
    tw_term residual = 0;
    for (uint32_t i = all->followed.count; i-- > 0;)
        residual = make(all, LIST, all->followed.items[i], residual);
    return residual;
}

static bool has_atom(const uint32_t *words, uint32_t atom) {
    return words[atom / WORD_BITS] >> atom % WORD_BITS & 1;
}

static tw_term reduce(tw_propositions *all, tw_term term) {
    term_parts parts = parts_of(all, term);
    tw_count_effort(all->work);
    if (parts.kind == CONSTANT)
        return term;
    if (parts.kind == ATOM && has_atom(all->true_words, parts.left))
        return TW_TRUE_TERM;
    if (parts.kind == ATOM)
        return has_atom(all->open_words, parts.left) ? term : TW_FALSE_TERM;
    tw_term left = reduce(all, parts.left);
    tw_term right = reduce(all, parts.right);
    if (left == parts.left && right == parts.right)
        return term;
    if (parts.kind == NOT)
        return negate(all, left);
    return parts.kind == LIST ? make(all, LIST, left, right) : join(all, parts.kind, left, right);
}

tw_term tw_residual_after(tw_propositions *all, tw_term residual, tw_edge edge) {
    tw_unpack_list(&all->sets, all->shown[edge.label], all->true_words, word_count(all));
    if (tw_ends_tick(all->graph, edge))
        tw_unpack_list(&all->sets, 0, all->open_words, word_count(all));
    else if (all->ahead)
        tw_unpack_list(&all->sets, all->ahead[edge.to], all->open_words, word_count(all));
    else
        all->open_words[0] = UINT32_MAX;
    return reduce(all, residual);
}

void tw_read_tick_values(const tw_propositions *all, tw_term residual, bool *values) {
    for (; residual; residual = parts_of(all, residual).right)
        *values++ = parts_of(all, residual).left;
}
