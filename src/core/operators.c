/* What each script operation means, for values of every type. */
#include "core/convert.h"
#include "core/script.h"
#include "core/tap_point.h"

typedef struct operation {
    tw_node *node;
    tw_instance *instance;
    uint32_t port;
    tw_operation code;
} operation;

/* Names the operand's entry in the error, if it is one. */
static bool fail(const operation *op, tw_error error, tw_operand operand, tw_type wanted) {
    tw_entry entry = tw_operand_entry(op->instance->program, operand);
    return tw_raise(op->instance, error, entry, op->port, wanted);
}

static bool read_number(const operation *op, tw_operand operand, tw_value *number) {
    *number = tw_as_number(op->instance, tw_operand_value(op->instance, operand));
    return number->type != TW_NONE || fail(op, TW_ERROR_WRONG_TYPE, operand, TW_REAL);
}

static bool read_integer(const operation *op, tw_operand operand, int64_t *integer) {
    tw_value number;
    return read_number(op, operand, &number) &&
           (tw_is_whole(&number, integer) || fail(op, TW_ERROR_WRONG_TYPE, operand, TW_INT));
}

static bool is_nan(const tw_value *number) {
    return number->type == TW_REAL && !(number->as.real <= 0 || number->as.real > 0);
}

static bool refuse_nan(const operation *op, tw_operand operand, const tw_value *number) {
    return !is_nan(number) || fail(op, TW_ERROR_NAN, operand, TW_REAL);
}

/* Arithmetic is on reals. It stays exact where an integer meets a whole number and the result fits,
 * so that large counts and time stamps survive it. */
static tw_value calculate(tw_operation code, const tw_value *a, const tw_value *b) {
    double x = tw_real_of(a);
    double y = tw_real_of(b);
    if (code == TW_OP_DIVIDE)
        return tw_real(x / y);
    double real = code == TW_OP_ADD ? x + y : code == TW_OP_SUBTRACT ? x - y : x * y;
    int64_t i = 0;
    int64_t j = 0;
    /* A little inside the range, since `real` is rounded. */
    const double limit = 0x1p63 - 0x1p13;
    if ((a->type != TW_INT && b->type != TW_INT) || !tw_is_whole(a, &i) || !tw_is_whole(b, &j) ||
        real <= -limit || real >= limit)
        return tw_real(real);
    return tw_int(code == TW_OP_ADD ? i + j : code == TW_OP_SUBTRACT ? i - j : i * j);
}

static int order_texts(const tw_value *a, const tw_value *b) {
    int order = memcmp(a->as.text, b->as.text, a->size < b->size ? a->size : b->size);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

static int order_numbers(const tw_value *a, const tw_value *b) {
    int64_t i = 0;
    int64_t j = 0;
    if (tw_is_whole(a, &i) && tw_is_whole(b, &j))
        return (i > j) - (i < j);
    return (tw_real_of(a) > tw_real_of(b)) - (tw_real_of(a) < tw_real_of(b));
}

static bool compare(const operation *op, const tw_instruction *at, tw_value *result) {
    tw_value a = *tw_operand_value(op->instance, at->a);
    tw_value b = *tw_operand_value(op->instance, at->b);
    bool tests_equality = op->code == TW_OP_EQUAL || op->code == TW_OP_NOT_EQUAL;
    bool alike = a.type == b.type && (a.type == TW_TEXT || (a.type > TW_TEXT && tests_equality));
    if (!alike && !(read_number(op, at->a, &a) && read_number(op, at->b, &b)))
        return false;
    if (tests_equality) {
        *result = tw_bool(tw_compare_values(op->instance, &a, &b) == (op->code == TW_OP_EQUAL));
        return true;
    }
    if (!refuse_nan(op, at->a, &a) || !refuse_nan(op, at->b, &b))
        return false;
    int order = alike ? order_texts(&a, &b) : order_numbers(&a, &b);
    bool allows_equal = op->code == TW_OP_LESS_OR_EQUAL || op->code == TW_OP_GREATER_OR_EQUAL;
    *result = tw_bool(order ? (order < 0) == (op->code <= TW_OP_LESS_OR_EQUAL) : allows_equal);
    return true;
}

static bool join(const operation *op, const tw_instruction *at, tw_value *result) {
    char digits[2][TW_NUMBER_TEXT_SIZE];
    tw_value a = tw_as_text(op->instance, tw_operand_value(op->instance, at->a), digits[0]);
    tw_value b = tw_as_text(op->instance, tw_operand_value(op->instance, at->b), digits[1]);
    if (a.type == TW_NONE || b.type == TW_NONE)
        return fail(op, TW_ERROR_WRONG_TYPE, a.type == TW_NONE ? at->a : at->b, TW_TEXT);
    tw_error error = tw_join_texts(op->instance, &a, &b, result);
    return !error || fail(op, error, at->to, TW_TEXT);
}

static bool operate_on_bits(const operation *op, const tw_instruction *at, tw_value *result) {
    int64_t a = 0;
    int64_t b = 0;
    if (!read_integer(op, at->a, &a) || !read_integer(op, at->b, &b))
        return false;
    *result = tw_int(op->code == TW_OP_BIT_AND   ? a & b
                     : op->code == TW_OP_BIT_OR  ? a | b
                     : op->code == TW_OP_BIT_XOR ? a ^ b
                                                 : ~a);
    return true;
}

static bool operate_on_numbers(const operation *op, const tw_instruction *at, tw_value *result) {
    tw_value a;
    tw_value b;
    if (!read_number(op, at->a, &a) || !read_number(op, at->b, &b))
        return false;
    if (op->code == TW_OP_NOT || op->code == TW_OP_TRUTH) {
        *result = tw_bool((tw_real_of(&a) != 0) == (op->code == TW_OP_TRUTH));
        return refuse_nan(op, at->a, &a);
    }
    if (op->code == TW_OP_NEGATE)
        b = tw_real(-1);
    *result = op->code == TW_OP_ISNAN
                  ? tw_bool(is_nan(&a))
                  : calculate(op->code == TW_OP_NEGATE ? TW_OP_MULTIPLY : op->code, &a, &b);
    return true;
}

static bool keep(const operation *op, const tw_value *value, tw_value *result) {
    tw_error error = tw_keep(op->instance, value, result);
    return !error || fail(op, error, TW_UNBOUND, TW_ANY);
}

static bool call(const operation *op, const tw_value *arguments, int64_t number, tw_value *result) {
    const tw_function *function = op->instance->program->functions[number];
    tw_value value = tw_none();
    if (!function->call(op->node, function->context, arguments, &value) ||
        op->instance->callback_failed)
        return fail(op, TW_ERROR_NODE, TW_UNBOUND, TW_ANY);
    /* A function with nothing to say can still be a statement. */
    value = value.type == TW_NONE ? tw_bool(true) : tw_borrowed(value);
    return keep(op, &value, result);
}

bool tw_operate(tw_node *node, uint32_t port, const tw_instruction *instruction, tw_value *result) {
    operation op = {node, tw_instance_of(node), port, (tw_operation)instruction->operation};
    const tw_value *a = tw_operand_value(op.instance, instruction->a);
    const tw_value *b = tw_operand_value(op.instance, instruction->b);
    if (op.code == TW_OP_CALL)
        return call(&op, a, b->as.integer, result);
    if (op.code == TW_OP_EXISTS) {
        *result = tw_bool(a->type != TW_NONE);
        return true;
    }
    if (a->type == TW_NONE || b->type == TW_NONE)
        return fail(&op, TW_ERROR_NO_VALUE, a->type ? instruction->b : instruction->a, TW_ANY);
    if (op.code == TW_OP_MOVE)
        return keep(&op, a, result);
    if (op.code == TW_OP_JOIN || (op.code == TW_OP_ADD && a->type == TW_TEXT && b->type == TW_TEXT))
        return join(&op, instruction, result);
    if (op.code >= TW_OP_EQUAL && op.code <= TW_OP_GREATER_OR_EQUAL)
        return compare(&op, instruction, result);
    if ((op.code >= TW_OP_BIT_AND && op.code <= TW_OP_BIT_XOR) || op.code == TW_OP_COMPLEMENT)
        return operate_on_bits(&op, instruction, result);
    return operate_on_numbers(&op, instruction, result);
}
