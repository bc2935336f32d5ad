/* Tokens to instructions, in one pass, by precedence climbing.
 *
 * Each function is told the first temporary that is free, `spare`, and leaves its result there
 * unless that is a constant or an entry, which instructions can read in place. */
#include <string.h>

#include "compile/script_lexer.h"
#include "compile/text.h"
#include "core/scalar.h"

typedef struct parser {
    tw_draft *draft;
    tw_names names;
    const char *script;
    tw_spot spot;
    const tw_token *token;
    uint32_t nesting;
    uint32_t last_landing; /* the count of instructions when a jump was last aimed */
    /* In `x + (x := 1)` the left x has to be read before the right side runs. */
    bool copies_entries;
    bool failed;
} parser;

typedef struct term {
    tw_operand operand;
    uint32_t offset; /* in the script */
    bool is_boolean; /* and in a temporary */
} term;

static term parse_expression(parser *p, uint32_t spare);
static term parse_binary(parser *p, uint32_t spare, tw_token_kind loosest);

/* What follows an error is not worth reading, and the last token ends every loop. */
static void give_up(parser *p) {
    p->failed = true;
    p->token = &p->draft->tokens.items[p->draft->tokens.count - 1];
}

static void fail(parser *p, uint32_t offset, const char *format, ...) TW_PRINTF(3, 4);
static void fail(parser *p, uint32_t offset, const char *format, ...) {
    tw_compiler *compiler = p->draft->compiler;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    compiler->findings.last_was_kept = false;
    if (!p->failed)
        TW_ERROR_AT(compiler, tw_spot_in_script(p->spot, offset), "%s", message);
    give_up(p);
}

static void fail_expecting(parser *p, const char *wanted) {
    const tw_token *token = p->token;
    if (token->kind == TW_TOKEN_END)
        fail(p, token->offset, "the script ends where it needs %s", wanted);
    else
        fail(p, token->offset, "the script needs %s here, not '%.*s'", wanted, (int)token->size,
             p->script + token->offset);
}

static bool accept(parser *p, tw_token_kind kind) {
    bool found = p->token->kind == kind;
    p->token += found;
    return found;
}

static void expect(parser *p, tw_token_kind kind, const char *wanted) {
    if (!accept(p, kind))
        fail_expecting(p, wanted);
}

static const char *text_of(const parser *p, const tw_token *token) {
    return tw_arena_text(p->draft->scratch, p->script + token->offset, token->size);
}

static tw_operand temporary(uint32_t number) {
    return number * (uint32_t)sizeof(tw_value) + TW_IN_TEMPORARIES;
}

static bool is_entry(tw_operand operand) {
    return (operand & TW_OPERAND_TAG) == TW_IN_BLOCK;
}

static tw_instruction *last_instruction(const parser *p) {
    return &p->draft->code.items[p->draft->code.count - 1];
}

/* An entry that is compared with a text, or added to one, will need room in the pool. */
static void plan_for_text(tw_draft *draft, tw_operand entry, tw_operand other) {
    if (is_entry(entry) && tw_is_constant(other) && tw_constant_at(draft, other)->type == TW_TEXT)
        draft->entries.items[tw_entry_at_operand(entry)].may_hold_text = true;
}

static term emit(parser *p, tw_operation operation, uint32_t to, term a, term b) {
    tw_draft *draft = p->draft;
    tw_instruction instruction = {
        .operation = (uint8_t)operation, .to = temporary(to), .a = a.operand, .b = b.operand};
    (void)TW_PUSH(draft->scratch, draft->code, instruction);
    draft->temporary_count = to < draft->temporary_count ? draft->temporary_count : to + 1;
    draft->text_writers += operation == TW_OP_JOIN;
    plan_for_text(draft, a.operand, b.operand);
    plan_for_text(draft, b.operand, a.operand);
    bool is_boolean = (operation >= TW_OP_EQUAL && operation <= TW_OP_GREATER_OR_EQUAL) ||
                      (operation >= TW_OP_NOT && operation <= TW_OP_ISNAN);
    return (term){temporary(to), a.offset, is_boolean};
}

static term move_to(parser *p, uint32_t to, term value) {
    return value.operand == temporary(to) ? value : emit(p, TW_OP_MOVE, to, value, value);
}

/* Returns the jump's index, for `land`. */
static uint32_t jump(parser *p, tw_operation operation, uint32_t tested) {
    term test = {.operand = temporary(tested)};
    emit(p, operation, tested, test, test);
    return p->draft->code.count - 1;
}

static void land(parser *p, uint32_t jump_index) {
    p->last_landing = p->draft->code.count;
    p->draft->code.items[jump_index].to = p->last_landing - 1 - jump_index;
}

/* Checks at load what can be: a constant now, an entry once its type is known. */
static term numeric(parser *p, term value) {
    tw_draft *draft = p->draft;
    if (is_entry(value.operand)) {
        tw_spot spot = tw_spot_in_script(p->spot, value.offset);
        tw_use_entry(
            draft,
            (tw_use){tw_entry_at_operand(value.operand), TW_CALCULATES, {.type = TW_REAL}, spot});
    } else if (tw_is_constant(value.operand)) {
        const tw_value *constant = tw_constant_at(draft, value.operand);
        if (constant->type == TW_TEXT && tw_as_number(&draft->converter, constant).type == TW_NONE)
            fail(p, value.offset, "the script needs a number or a boolean here, not the text '%s'",
                 constant->as.text);
    }
    return value;
}

static term as_boolean(parser *p, uint32_t to, term value) {
    return value.is_boolean ? value : emit(p, TW_OP_TRUTH, to, numeric(p, value), value);
}

static term entry_term(parser *p, const tw_token *name, unsigned access) {
    tw_operand operand = tw_operand_named(p->draft, &p->names, text_of(p, name), access,
                                          tw_spot_in_script(p->spot, name->offset));
    if (operand == TW_UNBOUND)
        give_up(p);
    return (term){operand, name->offset, false};
}

static term constant_term(const parser *p, const tw_token *token, tw_value scalar) {
    return (term){tw_scalar_constant(p->draft, scalar), token->offset, false};
}

static bool is_word(const parser *p, const tw_token *token, const char *word) {
    return tw_is_word(p->script + token->offset, token->size, word);
}

/* The value of `true`, `false` or an enum; TW_NONE for any other name. */
static tw_value named_constant(const parser *p, const tw_token *name) {
    if (is_word(p, name, "true") || is_word(p, name, "false"))
        return tw_bool(name->size == strlen("true"));
    const int64_t *value = tw_map_get_text(&p->draft->compiler->registry->enums, 0,
                                           p->script + name->offset, name->size);
    return value ? tw_whole_number(*value) : tw_none();
}

static bool nest(parser *p) {
    if (++p->nesting > TW_MAX_NESTING)
        fail(p, p->token[-1].offset, "the script nests deeper than the limit of %d levels",
             TW_MAX_NESTING);
    return !p->failed;
}

static term parse_nested(parser *p, uint32_t spare) {
    term value = nest(p) ? parse_expression(p, spare) : (term){.operand = TW_UNBOUND};
    p->nesting--;
    return value;
}

static void report_unknown_function(parser *p, const tw_token *name, const char *text) {
    tw_compiler *compiler = p->draft->compiler;
    bool is_error = tw_needs_known_functions(p->draft) || tw_is_in_probe(p->spot);
    if (!is_error && tw_trusts_the_host(compiler))
        return;
    tw_complain_of(compiler, TW_RULE_UNKNOWN_FUNCTION, is_error,
                   tw_spot_in_script(p->spot, name->offset), "unknown function '%s'", text);
    static const char *const own[] = {"exists", "isnan", "length", "min", "max"};
    tw_nearest nearest = tw_nearest_to(text);
    for (size_t i = 0; i < TW_COUNT(own); i++)
        tw_consider(&nearest, tw_measure_named(text, 1) ? NULL : own[i]);
    tw_consider_keys(&nearest, &compiler->registry->functions, 0);
    if (!tw_suggest_nearest(&compiler->findings, &nearest))
        tw_suggest(&compiler->findings, "the host or a plugin adds one with tw_add_function");
}

/* A function that the host has not added: firmware's own, or else a measure; or NULL. */
static const tw_function *other_function(parser *p, const tw_token *name, const term *arguments,
                                         uint32_t count) {
    tw_draft *draft = p->draft;
    const char *text = text_of(p, name);
    if (draft->compiler->c_output)
        return draft->is_trial ? NULL
                               : tw_assume_function(draft->compiler, text, count,
                                                    tw_spot_in_script(p->spot, name->offset));
    const tw_function *measure = tw_measure_named(text, count);
    if (measure && (is_entry(arguments->operand) || tw_is_constant(arguments->operand))) {
        tw_measured first = {measure, arguments->operand,
                             tw_spot_in_script(p->spot, arguments->offset)};
        (void)TW_PUSH(draft->scratch, draft->measured, first);
    }
    for (uint32_t i = 1; measure && i < count; i++)
        numeric(p, arguments[i]);
    return measure;
}

static term parse_host_call(parser *p, uint32_t spare, const tw_token *name) {
    enum { MOST_FOR_A_MEASURE = 3 };
    tw_draft *draft = p->draft;
    const char *text = text_of(p, name);
    term arguments[MOST_FOR_A_MEASURE] = {0};
    uint32_t count = 0;
    for (bool more = p->token->kind != TW_TOKEN_CLOSE; more; more = accept(p, TW_TOKEN_COMMA)) {
        term argument = parse_nested(p, spare + count);
        if (count < MOST_FOR_A_MEASURE)
            arguments[count] = argument;
        move_to(p, spare + count++, argument);
    }
    const tw_function *function = tw_map_get(&draft->compiler->registry->functions, 0, text);
    function = function ? function : other_function(p, name, arguments, count);
    if (!function)
        report_unknown_function(p, name, text);
    else if (function->argument_count != count)
        fail(p, name->offset, "'%s' takes %u argument%s, and is given %u", text,
             (unsigned)function->argument_count, function->argument_count == 1 ? "" : "s",
             (unsigned)count);
    term number = {.operand = tw_function_constant(draft, function, text)};
    return emit(p, TW_OP_CALL, spare, (term){temporary(spare), name->offset, false}, number);
}

/* The opening parenthesis has been read. */
static term parse_call(parser *p, uint32_t spare, const tw_token *name) {
    term result = {.operand = TW_UNBOUND};
    if (is_word(p, name, "isnan")) {
        term value = numeric(p, parse_nested(p, spare));
        result = emit(p, TW_OP_ISNAN, spare, value, value);
    } else if (!is_word(p, name, "exists")) {
        result = parse_host_call(p, spare, name);
    } else if (p->token->kind == TW_TOKEN_NAME && !named_constant(p, p->token).type) {
        term entry = entry_term(p, p->token++, 0);
        result = emit(p, TW_OP_EXISTS, spare, entry, entry);
    } else {
        fail_expecting(p, "the name of an entry");
    }
    expect(p, TW_TOKEN_CLOSE, "')'");
    return result;
}

static term parse_primary(parser *p, uint32_t spare) {
    const tw_token *token = p->token;
    const char *text = p->script + token->offset;
    if (accept(p, TW_TOKEN_NUMBER)) {
        tw_value number = tw_spell_number(text, token->size);
        if (number.type != TW_NONE)
            return constant_term(p, token, number);
        fail(p, token->offset, "'%.*s' is not a number, or is out of range", (int)token->size,
             text);
    } else if (accept(p, TW_TOKEN_TEXT)) {
        const char *inside = tw_arena_text(p->draft->scratch, text + 1, token->size - 2);
        return (term){tw_text_constant(p->draft, inside), token->offset, false};
    } else if (accept(p, TW_TOKEN_NAME)) {
        if (!p->token->starts_line && accept(p, TW_TOKEN_OPEN))
            return parse_call(p, spare, token);
        tw_value named = named_constant(p, token);
        return named.type ? constant_term(p, token, named) : entry_term(p, token, TW_READS);
    } else if (accept(p, TW_TOKEN_OPEN)) {
        term value = parse_nested(p, spare);
        expect(p, TW_TOKEN_CLOSE, "')'");
        return value;
    } else {
        fail_expecting(p, "a value");
    }
    return (term){.operand = TW_UNBOUND};
}

static term parse_unary(parser *p, uint32_t spare) {
    const tw_token *token = p->token;
    bool negates = token->kind == TW_TOKEN_SUM && token->operation == TW_OP_SUBTRACT;
    if (!negates && token->kind != TW_TOKEN_PREFIX)
        return parse_primary(p, spare);
    p->token++;
    term value = nest(p) ? numeric(p, parse_unary(p, spare)) : (term){.operand = TW_UNBOUND};
    p->nesting--;
    const tw_value *constant =
        tw_is_constant(value.operand) ? tw_constant_at(p->draft, value.operand) : NULL;
    if (negates && constant && constant->type == TW_REAL)
        return constant_term(p, token, tw_real(-constant->as.real));
    return emit(p, negates ? TW_OP_NEGATE : (tw_operation)token->operation, spare, value, value);
}

/* Keeps a left operand safe from the right one, in `place` if need be. */
static term hold(parser *p, uint32_t place, term left) {
    bool in_place = tw_is_constant(left.operand) || (is_entry(left.operand) && !p->copies_entries);
    return in_place ? left : move_to(p, place, left);
}

/* `a < b < c` is `a < b && b < c`, with b read once. */
static term parse_comparisons(parser *p, uint32_t spare, term left) {
    TW_VECTOR(uint32_t) jumps = {0};
    left = hold(p, spare, left);
    term result;
    for (uint32_t right_place = spare + 1;; right_place = spare + 2) {
        tw_operation operation = (tw_operation)p->token++->operation;
        term right = parse_binary(p, right_place, TW_TOKEN_COMPARISON + 1);
        result = emit(p, operation, spare, left, right);
        if (p->token->kind != TW_TOKEN_COMPARISON)
            break;
        uint32_t out = jump(p, TW_OP_JUMP_UNLESS, spare);
        (void)TW_PUSH(p->draft->scratch, jumps, out);
        left = hold(p, spare + 1, right);
    }
    for (uint32_t i = 0; i < jumps.count; i++)
        land(p, jumps.items[i]);
    return result;
}

static term parse_logic(parser *p, uint32_t spare, term left) {
    const tw_token *token = p->token++;
    as_boolean(p, spare, left);
    uint32_t decided = jump(p, (tw_operation)token->operation, spare);
    term result = as_boolean(p, spare, parse_binary(p, spare, (tw_token_kind)(token->kind + 1)));
    land(p, decided);
    return result;
}

static term parse_arithmetic(parser *p, uint32_t spare, term left) {
    const tw_token *token = p->token++;
    bool takes_text = token->operation == TW_OP_ADD || token->operation == TW_OP_JOIN;
    left = hold(p, spare, takes_text ? left : numeric(p, left));
    uint32_t right_place = spare + (left.operand == temporary(spare));
    term right = parse_binary(p, right_place, (tw_token_kind)(token->kind + 1));
    return emit(p, (tw_operation)token->operation, spare, left,
                takes_text ? right : numeric(p, right));
}

static term parse_binary(parser *p, uint32_t spare, tw_token_kind loosest) {
    term left = parse_unary(p, spare);
    while (p->token->kind >= loosest) {
        if (p->token->kind == TW_TOKEN_COMPARISON)
            left = parse_comparisons(p, spare, left);
        else if (p->token->kind <= TW_TOKEN_AND)
            left = parse_logic(p, spare, left);
        else
            left = parse_arithmetic(p, spare, left);
    }
    return left;
}

static term parse_choice(parser *p, uint32_t spare, term condition) {
    as_boolean(p, spare, condition);
    uint32_t to_else = jump(p, TW_OP_JUMP_UNLESS, spare);
    move_to(p, spare, parse_nested(p, spare));
    uint32_t to_end = jump(p, TW_OP_JUMP, spare);
    land(p, to_else);
    expect(p, TW_TOKEN_COLON, "':'");
    move_to(p, spare, parse_nested(p, spare));
    land(p, to_end);
    return (term){temporary(spare), condition.offset, false};
}

static bool is_assignment(const tw_token *token) {
    return token->kind == TW_TOKEN_CREATE || token->kind == TW_TOKEN_ASSIGN;
}

static bool starts_assignment(const tw_token *token) {
    return token->kind == TW_TOKEN_NAME && is_assignment(token + 1);
}

/* Gives a field an instruction of its own, which can become a call once the types are known. */
static void plan_for_field(parser *p, uint32_t spare, term entry) {
    tw_draft *draft = p->draft;
    tw_field_assignment assignment = {
        draft->entries.items[tw_entry_at_operand(entry.operand)].field, draft->code.count,
        tw_spot_in_script(p->spot, entry.offset)};
    if (!assignment.field)
        return;
    term value = {.operand = temporary(spare)};
    emit(p, TW_OP_MOVE, spare, value, value);
    (void)TW_PUSH(draft->scratch, draft->field_assignments, assignment);
}

static term parse_assignment(parser *p, uint32_t spare) {
    tw_draft *draft = p->draft;
    const tw_token *name = p->token;
    const tw_token *sign = name + 1;
    p->token += 2;
    if (named_constant(p, name).type)
        fail(p, name->offset, "'%s' is a constant, and cannot be assigned to", text_of(p, name));
    bool updates = sign->operation != TW_OP_MOVE;
    term entry = entry_term(p, name, updates ? TW_READS | TW_WRITES : TW_WRITES);
    term value = parse_nested(p, spare);
    if (updates) {
        bool takes_text = sign->operation == TW_OP_ADD;
        emit(p, (tw_operation)sign->operation, spare, takes_text ? entry : numeric(p, entry),
             takes_text ? value : numeric(p, value));
    } else if (value.operand != temporary(spare) || p->last_landing == draft->code.count) {
        emit(p, TW_OP_MOVE, spare, value, value);
    }
    if (!updates && tw_is_constant(value.operand) && !p->failed) {
        tw_constant_store store = {tw_entry_at_operand(entry.operand), true, draft->code.count - 1,
                                   tw_spot_in_script(p->spot, value.offset)};
        (void)TW_PUSH(draft->scratch, draft->constant_stores, store);
    }
    if (!p->failed) {
        plan_for_field(p, spare, entry);
        tw_note_touch(draft, tw_entry_at_operand(entry.operand), TW_WRITES, NULL,
                      tw_spot_in_script(p->spot, name->offset));
    }
    /* The instruction that makes the value writes it straight to the entry. */
    last_instruction(p)->to = entry.operand;
    last_instruction(p)->flags = TW_TO_ENTRY | (sign->kind == TW_TOKEN_ASSIGN ? TW_TO_EXISTING : 0);
    return entry;
}

static term parse_expression(parser *p, uint32_t spare) {
    if (starts_assignment(p->token))
        return parse_assignment(p, spare);
    term value = parse_binary(p, spare, TW_TOKEN_OR);
    if (is_assignment(p->token))
        fail(p, p->token->offset, "only the name of an entry can be assigned to");
    return accept(p, TW_TOKEN_QUESTION) ? parse_choice(p, spare, value) : value;
}

static void parse_statement(parser *p) {
    uint32_t first = p->draft->code.count;
    term value = parse_expression(p, 0);
    if (p->draft->code.count == first || last_instruction(p)->to != value.operand)
        move_to(p, 0, value);
    /* BehaviorTree.CPP needs no ';'. Leaving it out is safe where a new statement plainly starts.
     */
    bool separated = p->token->kind == TW_TOKEN_END || p->token->starts_line ||
                     starts_assignment(p->token) || p->token->kind == TW_TOKEN_SEMICOLON;
    if (!separated)
        fail_expecting(p, "an operator or ';'");
    while (accept(p, TW_TOKEN_SEMICOLON))
        continue;
}

static bool assigns_within_parentheses(const tw_token *token) {
    int64_t depth = 0;
    for (; token->kind != TW_TOKEN_END && !(depth > 0 && is_assignment(token)); token++)
        depth += (token->kind == TW_TOKEN_OPEN) - (token->kind == TW_TOKEN_CLOSE);
    return token->kind != TW_TOKEN_END;
}

tw_operand tw_compile_script(tw_draft *draft, tw_names names, const char *script, tw_spot spot) {
    if (!tw_read_tokens(draft, script, spot))
        return TW_UNBOUND;
    parser p = {.draft = draft, .names = names, .script = script, .spot = spot};
    p.token = draft->tokens.items;
    p.copies_entries = assigns_within_parentheses(p.token);
    uint32_t first = draft->code.count;
    do
        parse_statement(&p);
    while (p.token->kind != TW_TOKEN_END);
    if (p.failed)
        return TW_UNBOUND;
    last_instruction(&p)->flags |= TW_LAST;
    tw_operand constant = tw_script_constant(draft, first);
    const char *text = tw_kept_name(draft, script);
    *tw_map_place(&draft->outline->script_texts, &draft->outline->arena, constant, "") =
        (void *)text;
    return constant;
}
