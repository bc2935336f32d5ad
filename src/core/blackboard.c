#include "core/blackboard.h"

#include "core/lineage.h"

static bool is_lost(const tw_instance *instance, const tw_slot *slot) {
    const tw_record *writer = instance->node.record;
    return __STDC_HOSTED__ && TW_UNLIKELY(slot->frozen) &&
           !(writer && writer->behavior->flags & TW_PURE);
}

bool tw_store(tw_instance *instance, tw_entry entry, const tw_value *value, int64_t time) {
    const tw_entry_rule *rule = &instance->program->entries[entry];
    tw_slot *slot = tw_slot_of(instance, entry);
    if (is_lost(instance, slot))
        return true;
    tw_value owned = tw_none();
    /* Text that spells a number keeps an untyped entry a number, as SetBlackboard's users expect.
     */
    if (rule->type == TW_ANY && value->type == TW_TEXT && tw_is_number(&slot->value)) {
        if (!tw_can_spell(instance, value))
            return false;
        owned = tw_as_number(instance, value);
    }
    if (owned.type == TW_NONE && value->type != TW_NONE) {
        tw_error error = tw_convert(instance, value, rule, &owned);
        if (error)
            return tw_raise(instance, error, entry, TW_NO_PORT, (tw_type)rule->type);
    }
    tw_empty_slot(instance, slot);
    slot->value = owned;
    slot->time = time;
    slot->writes++;
    bool sound = !rule->has_fields || instance->program->refresh_fields(instance, entry);
    tw_notify(instance, TW_EVENT_WROTE, instance->node.record, entry);
    return sound;
}

static bool begin_write(tw_instance *instance, tw_entry entry) {
    if (!instance->node.record)
        tw_forget_fault(instance);
    return entry < instance->program->entry_count || tw_raise_plain(instance, TW_ERROR_NO_ENTRY);
}

bool tw_write(tw_instance *instance, tw_entry entry, tw_value value, int64_t time) {
    value = tw_borrowed(value);
    entry = tw_entry_place(instance->program, entry);
    return begin_write(instance, entry) && tw_store(instance, entry, &value, time);
}

bool tw_write_object(tw_instance *instance, tw_entry entry, const tw_object_type *type,
                     const void *object, int64_t time) {
    entry = tw_entry_place(instance->program, entry);
    if (!begin_write(instance, entry))
        return false;
    tw_value owned;
    tw_error error = tw_copy_object(instance, type, object, &owned);
    if (error)
        return tw_raise(instance, error, entry, TW_NO_PORT, TW_OBJECT);
    bool stored = tw_store(instance, entry, &owned, time);
    tw_release(instance, &owned);
    return stored;
}

tw_value tw_read(const tw_instance *instance, tw_entry entry) {
    entry = tw_entry_place(instance->program, entry);
    if (entry >= instance->program->entry_count || !tw_slot_of(instance, entry)->value.type)
        return tw_none();
    return tw_slot_of(instance, entry)->value;
}

tw_value tw_read_stale(const tw_instance *instance, tw_entry entry) {
    entry = tw_entry_place(instance->program, entry);
    if (entry >= instance->program->entry_count || !tw_slot_of(instance, entry)->stale_type)
        return tw_none();
    return tw_value_even_if_stale(tw_slot_of(instance, entry));
}

tw_stamp tw_entry_stamp(const tw_instance *instance, tw_entry entry) {
    entry = tw_entry_place(instance->program, entry);
    if (entry >= instance->program->entry_count)
        return (tw_stamp){0};
    return (tw_stamp){tw_slot_of(instance, entry)->time, tw_slot_of(instance, entry)->writes};
}
