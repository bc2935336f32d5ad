#include "nodes/vectors.h"

TW_DEFINE_REASON(tw_wrong_length, "wrong_length");
TW_DEFINE_REASON(tw_not_numbers, "not_numbers");

static tw_reason open_object(const tw_value *value, tw_vector *vector) {
    const tw_structure *structure = tw_blob_of(value->as.object)->of.type->structure;
    if (structure && structure->twist && (vector->reals = structure->twist(value->as.object))) {
        vector->count = TW_AXIS_COUNT;
        return NULL;
    }
    if (!structure || !structure->count)
        return &tw_not_numbers;
    vector->array = structure;
    vector->object = value->as.object;
    vector->count = structure->count(vector->object);
    return NULL;
}

tw_reason tw_open_other_vector(tw_node *node, const tw_value *value, tw_vector *vector) {
    static const tw_entry_rule reals = {.type = TW_LIST, .item_type = TW_REAL};
    *vector = (tw_vector){0};
    if (value->type == TW_NONE)
        return &tw_no_value;
    if (value->type == TW_OBJECT)
        return open_object(value, vector);
    if (tw_convert(tw_instance_of(node), value, &reals, &vector->parsed))
        return &tw_not_numbers;
    vector->items = vector->parsed.as.items;
    vector->count = vector->parsed.size;
    return NULL;
}

tw_value *tw_take_items(tw_node *node, size_t count) {
    tw_instance *instance = tw_instance_of(node);
    tw_value *items =
        count < INT32_MAX / sizeof *items ? tw_pool_take(instance, count * sizeof *items) : NULL;
    if (!items)
        tw_raise_plain(instance, TW_ERROR_NO_MEMORY);
    return items;
}

/* The port's slot, where nobody could tell that its list of reals is rewritten and not replaced. */
TW_INLINE tw_slot *private_list(tw_node *node, uint32_t port, size_t count) {
    tw_instance *instance = tw_instance_of(node);
    tw_operand operand = node->record->links[port];
    if (operand & TW_IN_CONSTANTS || instance->observers)
        return NULL;
    tw_slot *slot = tw_block_at(instance, operand);
    const tw_value *list = &slot->value;
    if (list->type != TW_LIST || list->storage != TW_POOLED || list->size != count ||
        tw_blob_of(list->as.items)->references != 1 || slot->frozen)
        return NULL;
    const tw_entry_rule *rule = &instance->program->entries[slot - tw_slot_of(instance, 0)];
    return rule->type == TW_LIST && rule->item_type == TW_REAL && !rule->has_fields ? slot : NULL;
}

tw_value *tw_rewrite_reals(tw_node *node, uint32_t port, size_t count) {
    tw_slot *slot = private_list(node, port, count);
    if (!slot)
        return NULL;
    tw_stamp_slot(tw_instance_of(node), slot);
    return (tw_value *)slot->value.as.items;
}

bool tw_give_reals(tw_node *node, uint32_t port, const tw_value *items, size_t count) {
    tw_value list = tw_list(items, count);
    list.storage = TW_POOLED;
    bool is_written = tw_share(node, port, &list);
    tw_release(tw_instance_of(node), &list);
    return is_written;
}

TW_INLINE tw_reason read_twist(const tw_vector *vector, tw_twist *twist) {
    if (vector->count == 2) {
        twist->axes[TW_FORWARD] = tw_vector_item(vector, 0);
        twist->axes[TW_YAW] = tw_vector_item(vector, 1);
        bool is_finite = tw_is_finite(twist->axes[TW_FORWARD]) && tw_is_finite(twist->axes[TW_YAW]);
        return is_finite ? NULL : &tw_not_finite;
    }
    if (vector->count != TW_AXIS_COUNT)
        return &tw_wrong_length;
    twist->has_six = true;
    for (size_t i = 0; i < TW_AXIS_COUNT; i++)
        if (!tw_is_finite(twist->axes[i] = tw_vector_item(vector, i)))
            return &tw_not_finite;
    return NULL;
}

tw_reason tw_take_twist(tw_node *node, uint32_t port, uint32_t max_age_port, tw_twist *twist) {
    tw_vector vector;
    tw_sighting sighting = tw_look_at(node, port);
    *twist = (tw_twist){0};
    tw_reason doubt = tw_open_vector(node, port, &vector);
    if (doubt)
        return doubt;
    /* The age comes first, so that a bad command stops mattering when a good one would. */
    doubt = tw_check_age(node, max_age_port, sighting.age);
    doubt = doubt ? doubt : read_twist(&vector, twist);
    tw_close_vector(node, &vector);
    if (doubt)
        *twist = (tw_twist){.has_six = twist->has_six};
    return doubt;
}

tw_value tw_twist_as_list(const tw_twist *twist, tw_value items[TW_AXIS_COUNT]) {
    size_t count = twist->has_six ? TW_AXIS_COUNT : 2;
    for (size_t i = 0; i < count; i++)
        items[i] = tw_real(twist->axes[twist->has_six ? i : i * TW_YAW]);
    return tw_list(items, count);
}

bool tw_give_twist(tw_node *node, uint32_t port, const tw_twist *twist) {
    if (!tw_is_bound(node, port))
        return true;
    size_t count = twist->has_six ? TW_AXIS_COUNT : 2;
    tw_value *own = tw_rewrite_reals(node, port, count);
    tw_value *items = own ? own : tw_take_items(node, count);
    if (!items)
        return false;
    tw_twist_as_list(twist, items);
    return own || tw_give_reals(node, port, items, count);
}

const char *tw_check_twist(const tw_node *node, uint32_t port) {
    tw_value literal = tw_literal(node, port);
    size_t count = literal.type == TW_LIST ? literal.size : 1;
    for (uint32_t i = 0; literal.type == TW_TEXT && i < literal.size; i++)
        count += literal.as.text[i] == ';';
    return literal.type == TW_NONE || count == 2 || count == TW_AXIS_COUNT
               ? NULL
               : "a velocity must be 'forward;turning', or the six numbers of a Twist";
}
