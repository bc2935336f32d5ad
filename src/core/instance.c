/* Making, copying and ending an instance. */
#include "core/blackboard.h"
#include "core/engine.h"

size_t tw_instance_size(const tw_program *program) {
    return sizeof(tw_instance) + program->block_size + program->pool_size;
}

void tw_prepare_values(tw_instance *instance, char *pool, const char *pool_end) {
    const tw_program *program = instance->program;
    tw_pool_init(instance, pool, pool_end);
    for (uint32_t i = 0; i < program->initial_value_count; i++) {
        tw_slot *slot = tw_slot_of(instance, program->initial_values[i].entry);
        slot->value = *tw_operand_value(instance, program->initial_values[i].constant);
        slot->writes = 1;
    }
}

tw_instance *tw_instance_init(const tw_program *program, void *memory, size_t size) {
    size_t state_size = sizeof(tw_instance) + program->block_size;
    if (!memory || size < state_size || (uintptr_t)memory % sizeof(int64_t) ||
        (program->misfit && program->misfit()))
        return NULL;
    tw_instance *instance = memset(memory, 0, state_size);
    instance->program = program;
    instance->wake_at = TW_NEVER;
    instance->stop_category = TW_STOP_KEEP_POWER;
    if (program->prepare_values)
        program->prepare_values(instance, (char *)memory + state_size, (char *)memory + size);
    return instance;
}

static void release_values(tw_instance *instance) {
    const tw_program *program = instance->program;
    if (!instance->pool)
        return;
    for (tw_entry entry = 0; entry < program->entry_count; entry++)
        tw_empty_slot(instance, tw_slot_of(instance, entry));
    tw_release_range(instance, program->conversions, program->block_size, sizeof(tw_value));
}

void tw_instance_fini(tw_instance *instance) {
    if (!tw_begin(instance, instance->now))
        return;
    tw_halt_tree(instance, TW_HALT_SHUTDOWN, TW_STOP_KEEP_POWER);
    tw_end_leases(instance);
    tw_tell_tap(instance, (tw_act){.kind = TW_ACT_DESTROYED});
    release_values(instance);
    tw_pool_fini(instance);
}

/* A tapped instance has a copy of its program, with the same outline. */
static bool are_one_program(const tw_program *a, const tw_program *b) {
    return a == b || (a->outline && a->outline == b->outline);
}

bool tw_instance_copy(tw_instance *to, const tw_instance *from) {
    const tw_program *program = from->program;
    if (to == from || !are_one_program(to->program, program))
        return to == from;
    release_values(to);
    memcpy(tw_block_at(to, 0), tw_block_at(from, 0), program->conversions);
    to->now = from->now;
    to->wake_at = from->wake_at;
    to->stopping_count = from->stopping_count;
    to->stop_category = from->stop_category;
    tw_forget_fault(to);
    for (tw_entry entry = 0; from->pool && entry < program->entry_count; entry++) {
        tw_slot *slot = tw_slot_of(to, entry);
        if (slot->value.storage != TW_POOLED)
            continue;
        tw_value original = tw_borrowed(tw_value_even_if_stale(slot));
        slot->value = tw_none();
        tw_error error = tw_keep(to, &original, &slot->value);
        if (error) {
            slot->stale_type = TW_NONE;
            tw_raise(to, error, entry, TW_NO_PORT, TW_ANY);
        }
        if (slot->stale_type)
            slot->value.type = TW_NONE;
    }
    tw_tell_tap(to, (tw_act){.kind = TW_ACT_REPLACED});
    return !to->faulted;
}
