#include "compile/field_values.h"

#include "compile/outline.h"
#include "core/blackboard.h"

bool tw_refresh_fields(tw_instance *instance, tw_entry whole) {
    const tw_field_link *links = instance->program->outline->field_links;
    const tw_slot *from = tw_slot_of(instance, whole);
    bool sound = true;
    for (tw_entry entry = links[whole].next; entry != TW_NO_ENTRY; entry = links[entry].next) {
        tw_slot *slot = tw_slot_of(instance, entry);
        tw_empty_slot(instance, slot);
        slot->time = from->time;
        slot->writes = from->writes;
        tw_error error = tw_read_field(instance, &from->value, &links[entry].field, &slot->value);
        if (error)
            sound = tw_raise(instance, error, entry, TW_NO_PORT, TW_ANY);
    }
    return sound;
}

static tw_error change_whole(tw_instance *instance, const tw_field_link *link, tw_value value,
                             tw_value *changed) {
    const tw_object_type *type = instance->program->entries[link->whole].object;
    const tw_value *whole = &tw_slot_of(instance, link->whole)->value;
    void *object = tw_new_object(instance, type);
    bool filled = object && type->structure->set(whole->type ? whole->as.object : NULL,
                                                 &link->field, value, object);
    return tw_adopt_object(instance, object, filled, changed);
}

static bool assign(tw_node *node, tw_entry entry, const tw_field_link *link, tw_value value) {
    tw_instance *instance = tw_instance_of(node);
    tw_value changed;
    tw_error error = change_whole(instance, link, value, &changed);
    if (error == TW_ERROR_WRONG_TYPE) {
        char text[80];
        tw_format_value(value, text, sizeof text);
        tw_failf(node, "the field '%s' cannot hold '%s', or an index in it is out of range",
                 tw_entry_at(instance->program, entry)->name, text);
        return false;
    }
    if (error)
        return tw_raise(instance, error, link->whole, TW_NO_PORT, TW_OBJECT);
    bool stored = tw_store(instance, link->whole, &changed, instance->now.tree);
    tw_release(instance, &changed);
    return stored;
}

bool tw_assign_field(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    tw_instance *instance = tw_instance_of(node);
    const tw_field_link *link = context;
    tw_entry entry = (tw_entry)(link - instance->program->outline->field_links);
    /* Starting again from nothing would lose the other fields without a word. */
    if (tw_slot_of(instance, link->whole)->stale_type)
        return tw_raise(instance, TW_ERROR_NO_VALUE, link->whole, TW_NO_PORT, TW_ANY);
    /* Which lists and objects fit an object is for the structure to say. */
    const tw_entry_rule *rule = &instance->program->entries[entry];
    bool as_it_is = arguments->type >= TW_LIST && rule->type == TW_OBJECT;
    tw_value value;
    tw_error error = as_it_is ? tw_keep(instance, arguments, &value)
                              : tw_convert(instance, arguments, rule, &value);
    if (error)
        return tw_raise(instance, error, entry, TW_NO_PORT, (tw_type)rule->type);
    bool assigned = assign(node, entry, link, value);
    tw_release(instance, &value);
    *result = tw_read(instance, entry);
    return assigned;
}
