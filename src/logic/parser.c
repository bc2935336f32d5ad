/* A formula's text to its parts, by recursive descent. The first error ends it. */
#include <string.h>

#include "compile/text.h"
#include "logic/duration.h"
#include "logic/formula.h"

/* `a <-> b` has each side twice, so whatever walks a formula pays double for each level. */
enum { MOST_NESTED_EQUIVALENCES = 8 };

#define PREFIX_LETTERS "GFXAE"

typedef struct mark {
    const char *at;
    tw_place place;
} mark;

typedef struct parser {
    tw_findings *findings;
    tw_probe_list *probes;
    tw_logic logic;
    mark next;       /* never at white space */
    const char *end; /* of what was last taken */
    uint32_t nesting;
    uint32_t nested_equivalences; /* in what has been read at this level */
    jmp_buf failed;
} parser;

static const tw_fact_kind atoms[] = {TW_FACT_SUCCEEDED, TW_FACT_FAILED,   TW_FACT_RUNNING,
                                     TW_FACT_HALTED,    TW_FACT_STARTED,  TW_FACT_SKIPPED,
                                     TW_FACT_WAITING,   TW_FACT_APPROVED, TW_FACT_REFUSED,
                                     TW_FACT_FORCED,    TW_FACT_LEVEL};

static tw_formula *parse_equivalence(parser *p);
static tw_formula *parse_unary(parser *p);

static _Noreturn void fail(parser *p, mark where, const char *advice, const char *format, ...)
    TW_PRINTF(4, 5);
static _Noreturn void fail(parser *p, mark where, const char *advice, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tw_vfind(p->findings, true, where.place, format, arguments);
    va_end(arguments);
    if (advice)
        tw_suggest(p->findings, "%s", advice);
    longjmp(p->failed, 1);
}

static void take(parser *p, size_t size) {
    p->end = p->next.at + size;
    size += strspn(p->end, " \t\r\n");
    p->next = (mark){p->next.at + size, tw_place_after(p->next.place, size)};
}

static size_t word_size(const char *at) {
    size_t size = 0;
    while (tw_is_letter(at[size]) || tw_is_digit(at[size]))
        size++;
    return size;
}

static bool starts_with(const char *at, const char *token) {
    size_t size = strlen(token);
    return !strncmp(at, token, size) && !(tw_is_letter(*token) && word_size(at + size));
}

static bool accept(parser *p, const char *token) {
    bool found = starts_with(p->next.at, token);
    if (found)
        take(p, strlen(token));
    return found;
}

/* For what other tools and languages write. */
static const char *advice_on(const parser *p) {
    static const struct {
        const char *written;
        const char *advice;
    } habits[] = {
        {"[]", "for 'always', write G"},
        {"<>", "for 'eventually', write F"},
        {"<=>", "write <->"},
        {"=>", "write ->"},
        {"-->", "for 'leads to', write G(p -> F q)"},
        {"&&", NULL},
        {"||", NULL},
        {"&", "write &&"},
        {"/\\", "write &&"},
        {"and", "write &&"},
        {"|", "write ||"},
        {"\\/", "write ||"},
        {"or", "write ||"},
        {"~", "write !"},
        {"not", "write !"},
        {"implies", "write ->"},
        {"always", "write G"},
        {"never", "write G !"},
        {"eventually", "write F"},
        {"next", "write X"},
        {"until", "write U"},
        {"V", "for 'release', write R"},
        {"W", "for p W q, write q R (p || q)"},
        {"==", "compare values inside braces, as in {battery == 20}"},
        {"success", "write succeeded(NAME)"},
        {"failure", "write failed(NAME)"},
    };
    for (size_t i = 0; i < TW_COUNT(habits); i++)
        if (starts_with(p->next.at, habits[i].written))
            return habits[i].advice;
    return NULL;
}

static _Noreturn void fail_with(parser *p, const char *wanted, const char *advice) {
    enum { LONGEST_QUOTE = 60 };
    const char *at = p->next.at;
    if (!*at)
        fail(p, p->next, NULL, "the formula ends where it needs %s", wanted);
    size_t size = word_size(at) ? word_size(at) : strspn(at, "[]<>=-&|/\\");
    size = size < 1 ? 1 : size < LONGEST_QUOTE ? size : LONGEST_QUOTE;
    while (tw_continues_character(at[size]))
        size++;
    fail(p, p->next, advice, "the formula needs %s here, not '%.*s'", wanted, (int)size, at);
}

static _Noreturn void fail_expecting(parser *p, const char *wanted) {
    fail_with(p, wanted, advice_on(p));
}

static tw_formula *make(parser *p, tw_operator op, mark start, tw_formula *const *operands,
                        uint32_t count) {
    tw_arena *arena = p->findings->arena;
    tw_formula *formula = TW_NEW(arena, tw_formula);
    *formula = (tw_formula){.op = op,
                            .within = TW_NEVER,
                            .operands = tw_arena_copy(arena, operands, count, sizeof(tw_formula *)),
                            .operand_count = count,
                            .text = start.at,
                            .text_size = (uint32_t)(p->end - start.at),
                            .place = start.place};
    return formula;
}

static tw_formula *join(parser *p, tw_operator op, mark start, tw_formula *first,
                        tw_formula *second) {
    return make(p, op, start, (tw_formula *[]){first, second}, 2);
}

static tw_formula *nested(parser *p, tw_formula *(*parse)(parser *)) {
    if (++p->nesting > TW_MAX_NESTING)
        fail(p, p->next, NULL, "the formula nests deeper than the limit of %d levels",
             TW_MAX_NESTING);
    tw_formula *formula = parse(p);
    p->nesting--;
    return formula;
}

static const char *take_text(parser *p, size_t size) {
    const char *text = p->next.at;
    size_t trimmed = tw_trim(&text, size);
    take(p, size);
    return tw_arena_text(p->findings->arena, text, trimmed);
}

static const char *parse_name(parser *p) {
    const char *at = p->next.at;
    if (*at == '"' || *at == '\'') {
        const char *closer = strchr(at + 1, *at);
        if (!closer)
            fail(p, p->next, NULL, "this name has no closing quote");
        take(p, (size_t)(closer + 1 - at));
        return tw_arena_text(p->findings->arena, at + 1, (size_t)(closer - at - 1));
    }
    size_t size = strcspn(at, "()");
    if (!size)
        fail_expecting(p, "a node's name");
    if (at[size] != ')')
        fail(p, p->next, at[size] ? "if the name has parentheses, put it in quotes" : NULL,
             "this name has no ')' after it");
    return take_text(p, size);
}

static tw_formula *parse_node_atom(parser *p, mark start, tw_fact_kind kind) {
    if (!accept(p, "("))
        fail_expecting(p, "'(' and a node's name");
    const char *name = parse_name(p);
    if (!accept(p, ")"))
        fail_expecting(p, "')'");
    tw_formula *atom = make(p, TW_ATOM, start, NULL, 0);
    atom->kind = kind;
    atom->name = name;
    return atom;
}

static const tw_fact *fact_of_probe(parser *p, tw_probe probe) {
    tw_arena *arena = p->findings->arena;
    void **known = tw_map_place(&p->probes->facts, arena, probe.asks_for_write, probe.script);
    if (!*known) {
        tw_fact fact = tw_fact_of(TW_FACT_HOLDS, p->probes->list.count);
        (void)TW_PUSH(arena, p->probes->list, probe);
        *known = tw_arena_copy(arena, &fact, 1, sizeof fact);
    }
    return *known;
}

static tw_formula *probe_atom(parser *p, mark start, tw_probe probe) {
    tw_formula *atom = make(p, TW_ATOM, start, NULL, 0);
    atom->kind = TW_FACT_HOLDS;
    atom->name = probe.script;
    atom->facts = (tw_facts){fact_of_probe(p, probe), 1};
    return atom;
}

/* The probe's place is such that an error about the entry points to its name. */
static tw_formula *parse_written(parser *p, mark start) {
    if (!accept(p, "("))
        fail_expecting(p, "'(' and an entry's name");
    size_t size = word_size(p->next.at);
    if (!size)
        fail_expecting(p, "an entry's name");
    const char *script = tw_arena_format(p->findings->arena, "exists(%s)", take_text(p, size));
    if (!accept(p, ")"))
        fail_expecting(p, "')'");
    return probe_atom(p, start, (tw_probe){script, tw_place_after(start.place, 1), true});
}

/* The opening brace has been taken. */
static tw_formula *parse_script(parser *p, mark start) {
    const char *end = p->next.at;
    for (; *end != '}'; end++) {
        end = *end == '"' || *end == '\'' ? strchr(end + 1, *end) : end;
        if (!end || !*end)
            fail(p, start, NULL, "this script has no closing %s", end ? "'}'" : "quote");
    }
    tw_probe probe = {.place = p->next.place};
    probe.script = take_text(p, (size_t)(end - p->next.at));
    take(p, 1);
    return probe_atom(p, start, probe);
}

static const char *advice_on_operand(const parser *p) {
    tw_arena *arena = p->findings->arena;
    size_t size = word_size(p->next.at);
    if (advice_on(p) || !size)
        return advice_on(p);
    const char *word = tw_arena_text(arena, p->next.at, size);
    tw_nearest nearest = tw_nearest_to(word);
    for (size_t i = 0; i < TW_COUNT(atoms); i++)
        tw_consider(&nearest, tw_word_of_kind(atoms[i]));
    tw_consider(&nearest, "written");
    tw_consider(&nearest, "true");
    tw_consider(&nearest, "false");
    if (nearest.best)
        return tw_arena_format(arena, "did you mean '%s'?", nearest.best);
    return "ask about a node with succeeded, failed, running, halted, started or skipped, as in "
           "running(Dock); and about entries in braces, as in {battery < 20}";
}

static void expect_closer(parser *p, const char *closer, const char *wanted) {
    if (p->logic == TW_LOGIC_CTL && (starts_with(p->next.at, "U") || starts_with(p->next.at, "R")))
        fail(p, p->next,
             tw_arena_format(p->findings->arena, "write A[p %c q] or E[p %c q], or give it as LTL",
                             *p->next.at, *p->next.at),
             "in CTL, each '%c' needs an A or an E of its own", *p->next.at);
    if (*closer ? !accept(p, closer) : *p->next.at != '\0')
        fail_expecting(p, wanted);
}

static tw_formula *parse_primary(parser *p) {
    mark start = p->next;
    if (accept(p, "(")) {
        tw_formula *inner = nested(p, parse_equivalence);
        expect_closer(p, ")", "an operator or ')'");
        return inner;
    }
    if (accept(p, "{"))
        return parse_script(p, start);
    if (accept(p, "written"))
        return parse_written(p, start);
    if (accept(p, "true"))
        return make(p, TW_TRUE, start, NULL, 0);
    if (accept(p, "false"))
        return make(p, TW_FALSE, start, NULL, 0);
    for (size_t i = 0; i < TW_COUNT(atoms); i++)
        if (accept(p, tw_word_of_kind(atoms[i])))
            return parse_node_atom(p, start, atoms[i]);
    fail_with(p, "a statement", advice_on_operand(p));
}

/* Prefixes may be run together, and into the atom that follows, as in `GFrunning(Dock)`. */
static bool starts_with_prefix(const char *at) {
    size_t size = strspn(at, PREFIX_LETTERS);
    bool ends_well = !word_size(at + size) || starts_with(at + size, "true") ||
                     starts_with(at + size, "false") || starts_with(at + size, "written");
    for (size_t i = 0; i < TW_COUNT(atoms); i++)
        ends_well |= starts_with(at + size, tw_word_of_kind(atoms[i]));
    return size && ends_well;
}

static void refuse_in_one_tick(parser *p) {
    if (p->logic == TW_LOGIC_TICK)
        fail(p, p->next, NULL, "this formula is about one tick, so it cannot have '%c'",
             *p->next.at);
}

static int64_t parse_bound(parser *p, tw_operator op) {
    static const char advice[] = "write a bound as F[<=100ms] or G[<=2s]";
    mark start = p->next;
    if (starts_with(start.at, "[]") || !accept(p, "["))
        return TW_NEVER;
    if (op == TW_NEXT)
        fail(p, start, advice, "only F and G take a bound");
    if (!accept(p, "<="))
        fail_with(p, "'<='", advice);
    int64_t within = 0;
    const char *end = tw_read_duration(p->next.at, &within);
    if (!end)
        fail_with(p, "a time with its unit (ns, us, ms, s or min), of up to 1,000 days", advice);
    take(p, (size_t)(end - p->next.at));
    if (!accept(p, "]"))
        fail_with(p, "']'", advice);
    return within;
}

/* The next letter is G, F or X. */
static tw_formula *parse_temporal(parser *p, mark start, tw_quantifier quantifier) {
    char letter = *p->next.at;
    tw_operator op = letter == 'G' ? TW_ALWAYS : letter == 'F' ? TW_EVENTUALLY : TW_NEXT;
    if (p->logic == TW_LOGIC_CTL && !quantifier)
        fail(p, start,
             tw_arena_format(p->findings->arena,
                             "write A%c for every run or E%c for some run, or give it as LTL",
                             letter, letter),
             "in CTL, each '%c' needs an A or an E before it", letter);
    take(p, 1);
    int64_t within = parse_bound(p, op);
    tw_formula *operand = nested(p, parse_unary);
    tw_formula *formula = make(p, op, start, &operand, 1);
    formula->quantifier = quantifier;
    formula->within = within;
    return formula;
}

static tw_formula *parse_quantified(parser *p) {
    mark start = p->next;
    tw_quantifier quantifier = *start.at == 'A' ? TW_ON_EVERY_RUN : TW_ON_SOME_RUN;
    if (p->logic == TW_LOGIC_LTL)
        fail(p, start,
             quantifier == TW_ON_EVERY_RUN
                 ? "LTL is about every run already: leave out the A, or give it as CTL"
                 : "LTL cannot ask for some run: give it as CTL",
             "'%c' belongs to CTL, and this formula is LTL", *start.at);
    take(p, 1);
    if (starts_with_prefix(p->next.at) && strchr("GFX", *p->next.at))
        return parse_temporal(p, start, quantifier);
    bool is_round = accept(p, "(");
    if (starts_with(p->next.at, "[]") || starts_with(p->next.at, "<>") ||
        !(is_round || accept(p, "[")))
        fail_expecting(p, "G, F, X or [p U q]");
    tw_formula *left = nested(p, parse_equivalence);
    bool is_until = accept(p, "U");
    if (!is_until && !accept(p, "R"))
        fail_expecting(p, "U or R");
    tw_formula *right = nested(p, parse_equivalence);
    expect_closer(p, is_round ? ")" : "]", is_round ? "an operator or ')'" : "an operator or ']'");
    tw_formula *formula = join(p, is_until ? TW_UNTIL : TW_RELEASE, start, left, right);
    formula->quantifier = quantifier;
    return formula;
}

static tw_formula *parse_unary(parser *p) {
    mark start = p->next;
    if (accept(p, "!")) {
        tw_formula *operand = nested(p, parse_unary);
        return make(p, TW_NOT, start, &operand, 1);
    }
    if (!starts_with_prefix(start.at))
        return parse_primary(p);
    refuse_in_one_tick(p);
    return strchr("AE", *start.at) ? parse_quantified(p)
                                   : parse_temporal(p, start, TW_NO_QUANTIFIER);
}

static tw_formula *parse_until(parser *p) {
    mark start = p->next;
    tw_formula *left = parse_unary(p);
    bool is_until = starts_with(p->next.at, "U");
    if (p->logic == TW_LOGIC_CTL || !(is_until || starts_with(p->next.at, "R")))
        return left;
    refuse_in_one_tick(p);
    take(p, 1);
    if (*p->next.at == '[' && !starts_with(p->next.at, "[]"))
        fail(p, p->next, NULL, "only F and G take a bound");
    tw_formula *right = nested(p, parse_until);
    return join(p, is_until ? TW_UNTIL : TW_RELEASE, start, left, right);
}

static tw_formula *parse_list(parser *p, tw_operator op, const char *sign,
                              tw_formula *(*parse)(parser *)) {
    mark start = p->next;
    tw_formula *first = parse(p);
    if (!starts_with(p->next.at, sign))
        return first;
    TW_VECTOR(tw_formula *) operands = {0};
    (void)TW_PUSH(p->findings->arena, operands, first);
    while (accept(p, sign))
        (void)TW_PUSH(p->findings->arena, operands, parse(p));
    return make(p, op, start, operands.items, operands.count);
}

static tw_formula *parse_conjunction(parser *p) {
    return parse_list(p, TW_AND, "&&", parse_until);
}

static tw_formula *parse_implication(parser *p) {
    mark start = p->next;
    tw_formula *left = parse_list(p, TW_OR, "||", parse_conjunction);
    if (!accept(p, "->"))
        return left;
    tw_formula *right = nested(p, parse_implication);
    return join(p, TW_IMPLIES, start, left, right);
}

static tw_formula *parse_equivalence(parser *p) {
    mark start = p->next;
    uint32_t beside = p->nested_equivalences;
    p->nested_equivalences = 0;
    tw_formula *left = parse_implication(p);
    for (mark sign = p->next; accept(p, "<->"); sign = p->next) {
        tw_formula *right = parse_implication(p);
        if (++p->nested_equivalences > MOST_NESTED_EQUIVALENCES)
            fail(p, sign, NULL, "'<->' nests deeper than the limit of %d levels",
                 MOST_NESTED_EQUIVALENCES);
        tw_formula *forth = join(p, TW_IMPLIES, start, left, right);
        left = join(p, TW_AND, start, forth, join(p, TW_IMPLIES, start, right, left));
    }
    p->nested_equivalences = beside > p->nested_equivalences ? beside : p->nested_equivalences;
    return left;
}

static tw_formula *parse_whole(parser *p) {
    if (setjmp(p->failed))
        return NULL;
    take(p, 0);
    tw_formula *formula = parse_equivalence(p);
    expect_closer(p, "", "an operator or its end");
    return formula;
}

tw_formula *tw_parse_formula(tw_findings *findings, const char *text, tw_place place,
                             tw_logic logic, tw_probe_list *probes) {
    mark start = {tw_arena_string(findings->arena, text), place};
    parser p = {.findings = findings, .probes = probes, .logic = logic, .next = start};
    return parse_whole(&p);
}
