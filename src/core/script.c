/* The script interpreter. It does what is common in line, and leaves the rest to operators.c. */
#include "core/script.h"

#include "core/blackboard.h"

/* Stores a boolean or a number; false, with nothing done, where that takes more than a copy. */
TW_INLINE bool put_scalar(tw_instance *instance, const tw_instruction *instruction,
                          tw_value value) {
    tw_value *to = tw_block_at(instance, instruction->to);
    if (instruction->flags & TW_TO_ENTRY)
        return tw_overwrite_scalar(instance, (tw_slot *)to, value);
    if (TW_UNLIKELY(to->storage == TW_POOLED))
        return false;
    to->as = value.as;
    to->type = value.type;
    to->storage = TW_BORROWED;
    return true;
}

TW_INLINE bool run_on_reals(tw_instance *instance, const tw_instruction *at, double a, double b) {
    /* Ordering a NaN is an error, which operators.c raises. */
    switch ((tw_operation)at->operation) {
    case TW_OP_ADD:
        return put_scalar(instance, at, tw_real(a + b));
    case TW_OP_SUBTRACT:
        return put_scalar(instance, at, tw_real(a - b));
    case TW_OP_MULTIPLY:
        return put_scalar(instance, at, tw_real(a * b));
    case TW_OP_DIVIDE:
        return put_scalar(instance, at, tw_real(a / b));
    case TW_OP_EQUAL:
        return put_scalar(instance, at, tw_bool(tw_reals_equal(a, b)));
    case TW_OP_NOT_EQUAL:
        return put_scalar(instance, at, tw_bool(!tw_reals_equal(a, b)));
    case TW_OP_LESS:
        return (a < b || a >= b) && put_scalar(instance, at, tw_bool(a < b));
    case TW_OP_LESS_OR_EQUAL:
        return (a <= b || a > b) && put_scalar(instance, at, tw_bool(a <= b));
    case TW_OP_GREATER:
        return (a > b || a <= b) && put_scalar(instance, at, tw_bool(a > b));
    case TW_OP_GREATER_OR_EQUAL:
        return (a >= b || a < b) && put_scalar(instance, at, tw_bool(a >= b));
    case TW_OP_MOVE:
        return put_scalar(instance, at, tw_real(a));
    default:
        return false;
    }
}

TW_INLINE bool run_quickly(tw_instance *instance, const tw_instruction *at) {
    const tw_value *a = tw_operand_value(instance, at->a);
    const tw_value *b = tw_operand_value(instance, at->b);
    if (a->type == TW_REAL && b->type == TW_REAL)
        return run_on_reals(instance, at, a->as.real, b->as.real);
    if (a->type == TW_BOOL && at->operation >= TW_OP_MOVE) {
        bool copies = at->operation == TW_OP_MOVE || at->operation == TW_OP_TRUTH;
        return (copies || at->operation == TW_OP_NOT) &&
               put_scalar(instance, at, tw_bool((a->as.integer != 0) == copies));
    }
    bool tests_equality = at->operation == TW_OP_EQUAL || at->operation == TW_OP_NOT_EQUAL;
    if (!tests_equality || a->type != b->type || (a->type != TW_TEXT && a->type != TW_BOOL))
        return false;
    bool equal = a->type == TW_TEXT ? tw_texts_equal(a, b) : a->as.integer == b->as.integer;
    return put_scalar(instance, at, tw_bool(equal == (at->operation == TW_OP_EQUAL)));
}

TW_NOINLINE static bool run_slowly(tw_node *node, uint32_t port, const tw_instruction *at) {
    tw_instance *instance = tw_instance_of(node);
    tw_value *to = tw_block_at(instance, at->to);
    tw_value result;
    if (!tw_operate(node, port, at, &result))
        return false;
    if (!(at->flags & TW_TO_ENTRY)) {
        tw_release(instance, to);
        *to = result;
        return true;
    }
    tw_entry entry = tw_operand_entry(instance->program, at->to);
    bool unknown = at->flags & TW_TO_EXISTING && to->type == TW_NONE &&
                   !instance->program->entries[entry].declared;
    bool stored = unknown ? tw_raise(instance, TW_ERROR_NO_ENTRY, entry, port, TW_ANY)
                          : tw_store(instance, entry, &result, instance->now.tree);
    tw_release(instance, &result);
    return stored;
}

/* The script's value, or NULL after an error. */
TW_INLINE const tw_value *run(tw_node *node, uint32_t port) {
    tw_instance *instance = tw_instance_of(node);
    const tw_record *record = node->record;
    if (TW_UNLIKELY(port >= record->port_count ||
                    (record->links[port] & TW_OPERAND_TAG) != TW_IN_CODE)) {
        tw_raise(instance, TW_ERROR_BAD_PORT, TW_NO_ENTRY, port, TW_SCRIPT);
        return NULL;
    }
    const char *code = (const char *)instance->program->code;
    for (const tw_instruction *at = (const void *)(code + record->links[port] - TW_IN_CODE);;
         at++) {
        if (at->operation >= TW_OP_JUMP) {
            bool truth = ((const tw_value *)tw_block_at(instance, at->a))->as.integer != 0;
            if (at->operation == TW_OP_JUMP || truth == (at->operation == TW_OP_JUMP_IF))
                at += at->to;
            else
                continue;
        } else if (TW_UNLIKELY(!run_quickly(instance, at)) && !run_slowly(node, port, at)) {
            return NULL;
        }
        /* A jump lands on the last instruction that it skips, which may end the script. */
        if (at->flags & TW_LAST)
            return tw_block_at(instance, at->to);
    }
}

TW_NOINLINE static bool read_number(tw_node *node, uint32_t port, const tw_value *value,
                                    double *result) {
    tw_instance *instance = tw_instance_of(node);
    tw_value number = tw_as_scalar(instance->program, value, TW_REAL);
    *result = number.as.real;
    return number.type != TW_NONE ||
           tw_raise(instance, TW_ERROR_WRONG_TYPE, TW_NO_ENTRY, port, TW_REAL);
}

bool tw_run_script(tw_node *node, uint32_t port, double *result) {
    const tw_value *value = run(node, port);
    return value && (!result || read_number(node, port, value, result));
}

TW_NOINLINE static tw_status test_slowly(tw_node *node, uint32_t port, const tw_value *value) {
    const char *block = tw_block_at(tw_instance_of(node), 0);
    tw_operand operand = (tw_operand)((const char *)value - block);
    tw_instruction test = {.operation = TW_OP_TRUTH, .a = operand, .b = operand};
    tw_value truth;
    if (!tw_operate(node, port, &test, &truth))
        return TW_ERROR;
    return truth.as.integer ? TW_SUCCESS : TW_FAILURE;
}

tw_status tw_test_script(tw_node *node, uint32_t port) {
    const tw_value *value = run(node, port);
    if (TW_UNLIKELY(!value))
        return TW_ERROR;
    if (value->type != TW_BOOL)
        return test_slowly(node, port, value);
    return value->as.integer ? TW_SUCCESS : TW_FAILURE;
}
