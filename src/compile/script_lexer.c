#include "compile/script_lexer.h"

#include <string.h>

#include "compile/text.h"

/* Longer symbols come first. */
static const struct {
    char text[3];
    uint8_t kind;
    uint8_t operation;
} symbols[] = {
    {":=", TW_TOKEN_CREATE, TW_OP_MOVE},
    {"+=", TW_TOKEN_ASSIGN, TW_OP_ADD},
    {"-=", TW_TOKEN_ASSIGN, TW_OP_SUBTRACT},
    {"*=", TW_TOKEN_ASSIGN, TW_OP_MULTIPLY},
    {"/=", TW_TOKEN_ASSIGN, TW_OP_DIVIDE},
    {"==", TW_TOKEN_COMPARISON, TW_OP_EQUAL},
    {"!=", TW_TOKEN_COMPARISON, TW_OP_NOT_EQUAL},
    {"<=", TW_TOKEN_COMPARISON, TW_OP_LESS_OR_EQUAL},
    {">=", TW_TOKEN_COMPARISON, TW_OP_GREATER_OR_EQUAL},
    {"&&", TW_TOKEN_AND, TW_OP_JUMP_UNLESS},
    {"||", TW_TOKEN_OR, TW_OP_JUMP_IF},
    {"..", TW_TOKEN_SUM, TW_OP_JOIN},
    {"=", TW_TOKEN_ASSIGN, TW_OP_MOVE},
    {"<", TW_TOKEN_COMPARISON, TW_OP_LESS},
    {">", TW_TOKEN_COMPARISON, TW_OP_GREATER},
    {"+", TW_TOKEN_SUM, TW_OP_ADD},
    {"-", TW_TOKEN_SUM, TW_OP_SUBTRACT},
    {"*", TW_TOKEN_PRODUCT, TW_OP_MULTIPLY},
    {"/", TW_TOKEN_PRODUCT, TW_OP_DIVIDE},
    {"&", TW_TOKEN_BIT_AND, TW_OP_BIT_AND},
    {"|", TW_TOKEN_BIT_OR, TW_OP_BIT_OR},
    {"^", TW_TOKEN_BIT_OR, TW_OP_BIT_XOR},
    {"!", TW_TOKEN_PREFIX, TW_OP_NOT},
    {"~", TW_TOKEN_PREFIX, TW_OP_COMPLEMENT},
    {"?", TW_TOKEN_QUESTION, 0},
    {":", TW_TOKEN_COLON, 0},
    {"(", TW_TOKEN_OPEN, 0},
    {")", TW_TOKEN_CLOSE, 0},
    {",", TW_TOKEN_COMMA, 0},
    {";", TW_TOKEN_SEMICOLON, 0},
};

/* Word processors put in curly quotes and hard spaces, which must not pass for letters. */
static bool is_name_byte(const char *at) {
    bool typographic = (at[0] == '\xE2' && at[1] == '\x80') || (at[0] == '\xC2' && at[1] == '\xA0');
    return !typographic && (tw_is_letter(*at) || tw_is_digit(*at));
}

/* Takes all that is stuck to the digits, so that `5s` is one bad number. */
static const char *end_of_number(const char *at) {
    bool hexadecimal = at[0] == '0' && (at[1] | 0x20) == 'x';
    for (;; at++) {
        bool exponent_sign = (*at == '+' || *at == '-') && (at[-1] | 0x20) == 'e' && !hexadecimal;
        if (!is_name_byte(at) && !exponent_sign && (*at != '.' || at[1] == '.'))
            return at;
    }
}

/* Returns the token's end, or NULL if nothing can start with this character. */
static const char *read_token(const char *at, tw_token *token) {
    if (tw_is_digit(*at)) {
        token->kind = TW_TOKEN_NUMBER;
        return end_of_number(at);
    }
    if (is_name_byte(at + (*at == '@'))) {
        token->kind = TW_TOKEN_NAME;
        for (at++; is_name_byte(at);)
            at++;
        return at;
    }
    if (*at == '\'' || *at == '"') {
        const char *closer = strchr(at + 1, *at);
        token->kind = TW_TOKEN_TEXT;
        return closer ? closer + 1 : NULL;
    }
    for (size_t i = 0; i < TW_COUNT(symbols); i++) {
        const char *symbol = symbols[i].text;
        if (at[0] == symbol[0] && (!symbol[1] || at[1] == symbol[1])) {
            token->kind = symbols[i].kind;
            token->operation = symbols[i].operation;
            return at + (symbol[1] ? 2 : 1);
        }
    }
    return NULL;
}

static void report_bad_token(tw_compiler *compiler, const char *at, tw_spot spot) {
    if (*at == '\'' || *at == '"') {
        TW_ERROR_AT(compiler, spot, "this text in the script has no closing quote");
        return;
    }
    int size = 1;
    while (tw_continues_character(at[size]))
        size++;
    TW_ERROR_AT(compiler, spot, "a script cannot contain '%.*s'", size, at);
    if (*at == '{')
        tw_suggest(&compiler->findings, "scripts name entries without braces");
    else if (size > 1)
        tw_suggest(&compiler->findings, "use plain quotes, dashes and spaces");
    else if (*at == '.' && tw_is_digit(at[1]))
        tw_suggest(&compiler->findings, "a number starts with a digit, as in 0.5");
}

bool tw_read_tokens(tw_draft *draft, const char *script, tw_spot spot) {
    draft->tokens.count = 0;
    for (const char *at = script;;) {
        tw_token token = {0};
        for (; tw_is_space(*at); at++)
            token.starts_line |= *at == '\n';
        token.offset = (uint32_t)(at - script);
        const char *end = *at ? read_token(at, &token) : at;
        if (!end) {
            report_bad_token(draft->compiler, at, tw_spot_in_script(spot, token.offset));
            return false;
        }
        token.size = (uint32_t)(end - at);
        (void)TW_PUSH(draft->scratch, draft->tokens, token);
        if (!*at)
            return true;
        at = end;
    }
}
