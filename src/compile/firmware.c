/* Where compiling for firmware differs: its code is linked later, so the compiler assumes what it
 * cannot see, and the firmware checks that when it makes an instance. */
#include <string.h>

#include "compile/draft.h"
#include "compile/text.h"
#include "core/scalar.h"

/* A model's attribute, as a boolean or a whole number; 0 where it is left out. */
static uint32_t read_stated(tw_compiler *compiler, const tw_element *model, const char *name,
                            uint32_t most) {
    const tw_attribute *given = tw_attribute_named(model, name);
    if (!given)
        return 0;
    tw_value value = tw_spell_with(NULL, given->value, strlen(given->value));
    int64_t stated = 0;
    if (tw_is_whole(&value, &stated) && stated >= 0 && stated <= most)
        return (uint32_t)stated;
    if (most == 1)
        TW_ERROR_AT(compiler, tw_at_value(model, given), "'%s' must be true or false", name);
    else
        TW_ERROR_AT(compiler, tw_at_value(model, given),
                    "'%s' must be a number of bytes, from 0 to %u", name, (unsigned)most);
    return 0;
}

static bool stops_at_once(tw_node *node) {
    return node != NULL;
}

const tw_behavior *tw_assume_behavior(tw_compiler *compiler, const tw_element *model,
                                      tw_kind kind) {
    tw_behavior *behavior = TW_NEW(&compiler->arena, tw_behavior);
    behavior->state_size = read_stated(compiler, model, "state_size", INT32_MAX);
    behavior->memory_size = (uint16_t)read_stated(compiler, model, "memory_size", UINT16_MAX);
    /* It is never called: having one is what gives a node room for a stop deadline. */
    if (read_stated(compiler, model, "stops_slowly", 1))
        behavior->stopped = stops_at_once;
    if (kind == TW_CONDITION && !behavior->state_size && !behavior->stopped)
        behavior->flags = TW_INSTANT;
    else if (tw_is_leaf_kind(kind))
        behavior->shape = TW_SHAPE_STATEFUL; /* which runs any leaf */
    return behavior;
}

const tw_function *tw_assume_function(tw_compiler *compiler, const char *name,
                                      uint32_t argument_count, tw_spot spot) {
    void **assumed = tw_map_place(&compiler->assumed_functions, &compiler->arena, 0, name);
    if (!*assumed) {
        tw_function function = {.argument_count = argument_count};
        *assumed = tw_arena_copy(&compiler->arena, &function, 1, sizeof function);
        TW_WARN_OF(compiler, TW_RULE_UNKNOWN_FUNCTION, spot,
                   "no plugin has the function '%s'; the firmware must define it", name);
    }
    return *assumed;
}

void tw_refuse_object_literal(tw_draft *draft, tw_operand constant, tw_spot spot) {
    const tw_object_type *type = tw_object_type_of(*tw_constant_at(draft, constant));
    if (!type || !draft->compiler->c_output || draft->is_trial)
        return;
    TW_ERROR_AT(draft->compiler, spot,
                "a literal %s cannot be written as C, since its bytes are this machine's",
                type->name);
    tw_suggest(&draft->compiler->findings, "name an entry here, and let the firmware write it");
}
