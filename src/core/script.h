/* The instructions that scripts compile to. Each reads operands `a` and `b` and writes `to`, which
 * is an entry or a temporary, so that `x += 1` is one instruction. */
#ifndef TW_CORE_SCRIPT_H
#define TW_CORE_SCRIPT_H

#include "core/block.h"

typedef enum tw_operation {
    TW_OP_ADD,
    TW_OP_SUBTRACT,
    TW_OP_MULTIPLY,
    TW_OP_DIVIDE,
    TW_OP_EQUAL,
    TW_OP_NOT_EQUAL,
    TW_OP_LESS,
    TW_OP_LESS_OR_EQUAL,
    TW_OP_GREATER,
    TW_OP_GREATER_OR_EQUAL,
    TW_OP_JOIN,
    TW_OP_BIT_AND,
    TW_OP_BIT_OR,
    TW_OP_BIT_XOR,
    /* These read only `a`, and `b` repeats it. */
    TW_OP_MOVE,
    TW_OP_NEGATE,
    TW_OP_COMPLEMENT,
    TW_OP_NOT,
    TW_OP_TRUTH,
    TW_OP_EXISTS,
    TW_OP_ISNAN,
    TW_OP_CALL, /* with the temporaries from `a` on; `b` is a constant, the function's number */
    /* These skip `to` instructions; the last two only if `a`, a temporary TW_BOOL, is true, or
       false. */
    TW_OP_JUMP,
    TW_OP_JUMP_IF,
    TW_OP_JUMP_UNLESS
} tw_operation;

/* How the interpreter first tries an instruction, in line and on the types that are common. Where
 * that does not apply, it goes through tw_operate. */
typedef enum tw_shortcut {
    TW_SHORTCUT_JUMP,
    TW_SHORTCUT_OTHER,
    /* Plus an operation up to TW_OP_GREATER_OR_EQUAL. In the second, `a` is known to be in the
     * block and `b` to be a constant real. */
    TW_SHORTCUT_REALS,
    TW_SHORTCUT_WITH_CONSTANT = TW_SHORTCUT_REALS + TW_OP_GREATER_OR_EQUAL + 1
} tw_shortcut;

enum tw_instruction_flags {
    TW_TO_ENTRY = 1 << 0,
    TW_TO_EXISTING = 1 << 1, /* `=` rather than `:=` */
    /* The script ends here, and `to` holds its value. Every path through it gets to this. */
    TW_LAST = 1 << 2
};

/* Any operation but a jump, on values of any type. Leaves an owned value in `result`, or raises an
 * error. */
bool tw_operate(tw_node *node, uint32_t port, const tw_instruction *instruction, tw_value *result);

#endif
