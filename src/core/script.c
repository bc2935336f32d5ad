/* The script interpreter. It does what is common in line, without a call, and leaves the rest to
 * operators.c. A build for size leaves everything to that. */
#include "core/script.h"

#include "core/blackboard.h"

/* Stores a boolean or a number; false, with nothing done, where that takes more than a copy. */
TW_INLINE bool put(tw_instance *instance, const tw_instruction *at, tw_value value) {
    tw_value *to = tw_block_at(instance, at->to);
    if (at->flags & TW_TO_ENTRY)
        return tw_overwrite_scalar(instance, (tw_slot *)to, value);
    if (TW_UNLIKELY(to->storage == TW_POOLED))
        return false;
    to->as = value.as;
    to->type = value.type;
    to->storage = TW_BORROWED;
    return true;
}

/* Ordering a NaN is an error, so that is left to operators.c to raise. */
TW_INLINE bool put_order(tw_instance *instance, const tw_instruction *at, bool holds, bool fails) {
    if (holds)
        return put(instance, at, tw_bool(true));
    return fails && put(instance, at, tw_bool(false));
}

TW_INLINE bool on_reals(tw_instance *instance, const tw_instruction *at, tw_operation operation,
                        double a, double b) {
    switch (operation) {
    case TW_OP_ADD:
        return put(instance, at, tw_real(a + b));
    case TW_OP_SUBTRACT:
        return put(instance, at, tw_real(a - b));
    case TW_OP_MULTIPLY:
        return put(instance, at, tw_real(a * b));
    case TW_OP_DIVIDE:
        return put(instance, at, tw_real(a / b));
    case TW_OP_LESS:
        return put_order(instance, at, a < b, a >= b);
    case TW_OP_LESS_OR_EQUAL:
        return put_order(instance, at, a <= b, a > b);
    case TW_OP_GREATER:
        return put_order(instance, at, a > b, a <= b);
    case TW_OP_GREATER_OR_EQUAL:
        return put_order(instance, at, a >= b, a < b);
    default:
        return put(instance, at, tw_bool(tw_reals_equal(a, b) == (operation == TW_OP_EQUAL)));
    }
}

TW_INLINE bool with_constant(tw_instance *instance, const tw_instruction *at, const char *constants,
                             tw_operation operation) {
    const tw_value *a = tw_block_at(instance, at->a);
    const tw_value *b = (const tw_value *)(constants + at->b - TW_IN_CONSTANTS);
    return a->type == TW_REAL && on_reals(instance, at, operation, a->as.real, b->as.real);
}

TW_INLINE bool with_any(tw_instance *instance, const tw_instruction *at, tw_operation operation) {
    const tw_value *a = tw_operand_value(instance, at->a);
    const tw_value *b = tw_operand_value(instance, at->b);
    return a->type == TW_REAL && b->type == TW_REAL &&
           on_reals(instance, at, operation, a->as.real, b->as.real);
}

/* Names and modes are short, and a loop compares them sooner than a call does. */
TW_INLINE bool on_equality(tw_instance *instance, const tw_instruction *at, const tw_value *a) {
    enum { SHORT_TEXT = 16 };
    const tw_value *b = tw_operand_value(instance, at->b);
    bool equal = a->as.integer == b->as.integer;
    if (a->type != b->type || (a->type != TW_TEXT && a->type != TW_BOOL))
        return false;
    if (a->type == TW_TEXT && !equal && a->size == b->size) {
        if (a->size > SHORT_TEXT)
            return false;
        uint32_t same = 0;
        while (same < a->size && a->as.text[same] == b->as.text[same])
            same++;
        equal = same == a->size;
    }
    return put(instance, at, tw_bool(equal == (at->operation == TW_OP_EQUAL)));
}

TW_INLINE bool on_others(tw_instance *instance, const tw_instruction *at) {
    const tw_value *a = tw_operand_value(instance, at->a);
    if (at->operation == TW_OP_EQUAL || at->operation == TW_OP_NOT_EQUAL)
        return on_equality(instance, at, a);
    if (at->operation == TW_OP_MOVE)
        return tw_is_number(a) && put(instance, at, *a);
    if (at->operation == TW_OP_EXISTS)
        return put(instance, at, tw_bool(a->type != TW_NONE));
    return (at->operation == TW_OP_TRUTH || at->operation == TW_OP_NOT) && a->type == TW_BOOL &&
           put(instance, at, tw_bool((a->as.integer != 0) == (at->operation == TW_OP_TRUTH)));
}

#define ON_REALS(operation)                       \
    case TW_SHORTCUT_REALS + (operation):         \
        return with_any(instance, at, operation); \
    case TW_SHORTCUT_WITH_CONSTANT + (operation): \
        return with_constant(instance, at, constants, operation)

TW_INLINE bool take_shortcut(tw_instance *instance, const tw_instruction *at,
                             const char *constants) {
    if (!TW_TAKES_SHORTCUTS)
        return false;
    switch (at->shortcut) {
        ON_REALS(TW_OP_ADD);
        ON_REALS(TW_OP_SUBTRACT);
        ON_REALS(TW_OP_MULTIPLY);
        ON_REALS(TW_OP_DIVIDE);
        ON_REALS(TW_OP_EQUAL);
        ON_REALS(TW_OP_NOT_EQUAL);
        ON_REALS(TW_OP_LESS);
        ON_REALS(TW_OP_LESS_OR_EQUAL);
        ON_REALS(TW_OP_GREATER);
        ON_REALS(TW_OP_GREATER_OR_EQUAL);
    default:
        return on_others(instance, at);
    }
}

/* Gives the result of an instruction that copies, joins or compares two texts, or else TW_NONE.
 * These make calls, so they are kept out of the shortcuts' loop. */
TW_INLINE tw_error on_texts(tw_instance *instance, const tw_instruction *at, tw_value *result) {
    const tw_value *a = tw_operand_value(instance, at->a);
    const tw_value *b = tw_operand_value(instance, at->b);
    if (!TW_TAKES_SHORTCUTS || a->type != TW_TEXT || b->type != TW_TEXT)
        return TW_OK;
    if (at->operation == TW_OP_ADD || at->operation == TW_OP_JOIN)
        return tw_join_texts(instance, a, b, result);
    if (at->operation == TW_OP_MOVE) {
        tw_retain(a);
        *result = *a;
    } else if (at->operation == TW_OP_EQUAL || at->operation == TW_OP_NOT_EQUAL) {
        *result = tw_bool(tw_texts_equal(a, b) == (at->operation == TW_OP_EQUAL));
    }
    return TW_OK;
}

static bool execute(tw_node *node, uint32_t port, const tw_instruction *at) {
    tw_instance *instance = tw_instance_of(node);
    tw_value *to = tw_block_at(instance, at->to);
    tw_entry entry = tw_operand_entry(instance->program, at->to);
    tw_value result = tw_none();
    if (on_texts(instance, at, &result))
        return tw_raise(instance, TW_ERROR_NO_MEMORY, entry, port, TW_TEXT);
    if (result.type == TW_NONE && !tw_operate(node, port, at, &result))
        return false;
    /* An entry that holds text takes any other as it is. */
    bool replaces_text =
        TW_TAKES_SHORTCUTS && result.type == TW_TEXT && to->type == TW_TEXT && !instance->observers;
    if (entry == TW_NO_ENTRY || replaces_text) {
        tw_release(instance, to);
        *to = result;
        if (entry != TW_NO_ENTRY)
            tw_stamp_slot(instance, (tw_slot *)to);
        return true;
    }
    bool unknown = at->flags & TW_TO_EXISTING && to->type == TW_NONE &&
                   !instance->program->entries[entry].declared;
    bool stored = unknown ? tw_raise(instance, TW_ERROR_NO_ENTRY, entry, port, TW_ANY)
                          : tw_store(instance, entry, &result, instance->now.tree);
    tw_release(instance, &result);
    return stored;
}

/* Runs until the script ends, which sets `ended`, or an instruction has no shortcut. Returns the
 * instruction at which it stopped. */
TW_INLINE const tw_instruction *run_shortcuts(tw_instance *instance, const tw_instruction *at,
                                              bool *ended) {
    const char *constants = (const char *)instance->program->constants;
    for (;; at++) {
        if (at->shortcut == TW_SHORTCUT_JUMP) {
            bool truth = ((const tw_value *)tw_block_at(instance, at->a))->as.integer != 0;
            if (at->operation != TW_OP_JUMP && truth != (at->operation == TW_OP_JUMP_IF))
                continue;
            /* A jump lands on the last instruction that it skips, which may end the script. */
            at += at->to;
        } else if (TW_UNLIKELY(!take_shortcut(instance, at, constants))) {
            return at;
        }
        if (at->flags & TW_LAST) {
            *ended = true;
            return at;
        }
    }
}

/* Runs from any instruction to the end. Returns the last, or NULL after an error. */
TW_NOINLINE static const tw_instruction *run_to_end(tw_node *node, uint32_t port,
                                                    const tw_instruction *at) {
    tw_instance *instance = tw_instance_of(node);
    for (bool ended = false;; at++) {
        at = run_shortcuts(instance, at, &ended);
        if (!ended && !execute(node, port, at))
            return NULL;
        if (at->flags & TW_LAST)
            return at;
    }
}

TW_INLINE const tw_instruction *start_of(tw_node *node, uint32_t port) {
    const tw_record *record = node->record;
    if (TW_UNLIKELY(port >= record->port_count || !(record->links[port] & TW_IN_CONSTANTS)))
        return NULL;
    const tw_value *script = tw_operand_value(tw_instance_of(node), record->links[port]);
    return script->type == TW_SCRIPT ? script->as.object : NULL;
}

/* Ends what the shortcuts could not. `at` is NULL for a port that is no script; `tests` asks for
 * the script's truth rather than for success. */
TW_NOINLINE static tw_status finish(tw_node *node, uint32_t port, const tw_instruction *at,
                                    bool ended, bool tests) {
    if (!at)
        tw_raise(tw_instance_of(node), TW_ERROR_BAD_PORT, TW_NO_ENTRY, port, TW_SCRIPT);
    else if (!ended)
        at = run_to_end(node, port, at);
    if (!at || !tests)
        return at ? TW_SUCCESS : TW_ERROR;
    tw_instruction test = {.operation = TW_OP_TRUTH, .a = at->to, .b = at->to};
    tw_value truth = *tw_operand_value(tw_instance_of(node), at->to);
    if (truth.type != TW_BOOL && !tw_operate(node, port, &test, &truth))
        return TW_ERROR;
    return truth.as.integer ? TW_SUCCESS : TW_FAILURE;
}

TW_INLINE tw_status run(tw_node *node, uint32_t port, bool tests) {
    tw_instance *instance = tw_instance_of(node);
    const tw_instruction *at = start_of(node, port);
    bool ended = false;
    if (at)
        at = run_shortcuts(instance, at, &ended);
    if (ended && !tests)
        return TW_SUCCESS;
    const tw_value *value = ended ? tw_block_at(instance, at->to) : NULL;
    if (value && value->type == TW_BOOL)
        return value->as.integer ? TW_SUCCESS : TW_FAILURE;
    return finish(node, port, at, ended, tests);
}

tw_status tw_run_script(tw_node *node, uint32_t port) {
    return run(node, port, false);
}

tw_status tw_test_script(tw_node *node, uint32_t port) {
    return run(node, port, true);
}

bool tw_evaluate_script(tw_node *node, uint32_t port, double *result) {
    tw_instance *instance = tw_instance_of(node);
    const tw_instruction *at = start_of(node, port);
    if (!at)
        return tw_raise(instance, TW_ERROR_BAD_PORT, TW_NO_ENTRY, port, TW_SCRIPT);
    if (!(at = run_to_end(node, port, at)))
        return false;
    tw_value number = tw_as_scalar(instance, tw_block_at(instance, at->to), TW_REAL);
    *result = number.as.real;
    tw_entry entry = tw_operand_entry(instance->program, at->to);
    return number.type != TW_NONE || tw_raise(instance, TW_ERROR_WRONG_TYPE, entry, port, TW_REAL);
}
