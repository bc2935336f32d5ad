/* A script's text as tokens. */
#ifndef TW_COMPILE_SCRIPT_LEXER_H
#define TW_COMPILE_SCRIPT_LEXER_H

#include "compile/draft.h"
#include "core/script.h"

typedef enum tw_token_kind {
    TW_TOKEN_END,
    TW_TOKEN_NAME,
    TW_TOKEN_NUMBER,
    TW_TOKEN_TEXT,
    TW_TOKEN_OPEN,
    TW_TOKEN_CLOSE,
    TW_TOKEN_COMMA,
    TW_TOKEN_SEMICOLON,
    TW_TOKEN_COLON,
    TW_TOKEN_PREFIX,
    TW_TOKEN_CREATE, /* := */
    TW_TOKEN_ASSIGN, /* =, += and the like */
    /* The rest join two operands, and bind more tightly in this order. */
    TW_TOKEN_QUESTION,
    TW_TOKEN_OR,
    TW_TOKEN_AND,
    TW_TOKEN_COMPARISON,
    TW_TOKEN_BIT_OR,
    TW_TOKEN_BIT_AND,
    TW_TOKEN_SUM,
    TW_TOKEN_PRODUCT
} tw_token_kind;

typedef struct tw_token {
    uint32_t offset;
    uint32_t size;
    uint8_t kind;
    uint8_t operation;
    bool starts_line;
} tw_token;

/* Fills the draft's tokens, ending with TW_TOKEN_END. False after reporting an error. */
bool tw_read_tokens(tw_draft *draft, const char *script, tw_spot spot);

static inline tw_spot tw_spot_in_script(tw_spot script, uint32_t offset) {
    script.offset = (int32_t)offset;
    return script;
}

#endif
