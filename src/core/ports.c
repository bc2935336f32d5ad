#include "core/ports.h"

#include "core/lineage.h"

static tw_entry entry_behind(const tw_node *node, uint32_t port) {
    if (port >= node->record->port_count)
        return TW_NO_ENTRY;
    return tw_operand_entry(((const tw_instance *)node)->program, node->record->links[port]);
}

/* The port's value; NULL if there is no such port. */
static const tw_value *value_of(tw_node *node, uint32_t port) {
    return port < tw_port_count(node) ? tw_port_value(node, port) : NULL;
}

static bool raise_at(tw_node *node, uint32_t port, tw_error error, tw_type wanted) {
    return tw_raise(tw_instance_of(node), error, entry_behind(node, port), port, wanted);
}

/* The port's value if it has one; otherwise NULL, with the reason left in the instance. */
static const tw_value *present_value(tw_node *node, uint32_t port) {
    const tw_value *value = value_of(node, port);
    if (!value || value->type == TW_SCRIPT)
        raise_at(node, port, TW_ERROR_BAD_PORT, TW_ANY);
    else if (value->type == TW_NONE)
        tw_note(tw_instance_of(node), TW_ERROR_NO_VALUE, entry_behind(node, port), port, TW_ANY);
    else
        return value;
    return NULL;
}

bool tw_get_converted(tw_node *node, uint32_t port, tw_type type, tw_value *scalar) {
    const tw_value *value = present_value(node, port);
    if (!value)
        return false;
    *scalar = tw_as_scalar(tw_instance_of(node), value, type);
    return scalar->type != TW_NONE || raise_at(node, port, TW_ERROR_WRONG_TYPE, type);
}

/* A conversion's result lives in the block, under the port's number, so it outlasts this call. */
static const tw_value *get_stored(tw_node *node, uint32_t port, tw_entry_rule wanted) {
    tw_instance *instance = tw_instance_of(node);
    const tw_value *value = present_value(node, port);
    if (!value)
        return NULL;
    tw_value owned;
    tw_error error = tw_convert(instance, value, &wanted, &owned);
    if (!error && owned.type == value->type && owned.as.object == value->as.object) {
        tw_release(instance, &owned);
        return value;
    }
    uint32_t offset = instance->program->conversions + port * (uint32_t)sizeof(tw_value);
    if (!error && offset >= instance->program->temporaries) {
        tw_release(instance, &owned);
        error = TW_ERROR_BAD_PORT;
    }
    if (error) {
        raise_at(node, port, error, (tw_type)wanted.type);
        return NULL;
    }
    tw_value *converted = tw_block_at(instance, offset);
    /* Reading a port twice must not take away what the first read returned. */
    bool same =
        converted->type == owned.type && owned.type == TW_TEXT && tw_texts_equal(converted, &owned);
    tw_release(instance, same ? &owned : converted);
    if (!same)
        *converted = owned;
    return converted;
}

bool tw_get_text(tw_node *node, uint32_t port, const char **text) {
    const tw_value *value = value_of(node, port);
    if (!value || value->type != TW_TEXT)
        value = get_stored(node, port, (tw_entry_rule){.type = TW_TEXT});
    if (value)
        *text = value->as.text;
    return value != NULL;
}

bool tw_get_list(tw_node *node, uint32_t port, tw_type item_type, tw_value *list) {
    tw_entry_rule wanted = {.type = TW_LIST, .item_type = (uint8_t)item_type};
    const tw_value *value = get_stored(node, port, wanted);
    if (value)
        *list = *value;
    return value != NULL;
}

const void *tw_get_object(tw_node *node, uint32_t port, const tw_object_type *type) {
    const tw_value *value = value_of(node, port);
    if (!value || value->type != TW_OBJECT || tw_blob_of(value->as.object)->of.type != type)
        value = get_stored(node, port, (tw_entry_rule){.type = TW_OBJECT, .object = type});
    return value ? value->as.object : NULL;
}

tw_value tw_get(tw_node *node, uint32_t port) {
    const tw_value *value = present_value(node, port);
    return value ? *value : tw_none();
}

bool tw_get_choice(tw_node *node, uint32_t port, const char *choices, uint32_t *choice) {
    const tw_value *value = present_value(node, port);
    if (!value)
        return false;
    /* A literal was looked up at load. */
    bool known = value->type == TW_INT && node->record->links[port] & TW_IN_CONSTANTS;
    uint32_t found = known ? (uint32_t)value->as.integer : tw_choice_of(value, choices);
    if (!found)
        return raise_at(node, port, TW_ERROR_WRONG_TYPE, TW_ANY);
    *choice = found;
    return true;
}

tw_entry tw_port_entry(const tw_node *node, uint32_t port) {
    return tw_entry_for_users(((const tw_instance *)node)->program, entry_behind(node, port));
}

/* What a write to a port with no entry comes to. */
static bool write_nowhere(tw_node *node, uint32_t port) {
    return (port < tw_port_count(node) && !tw_is_bound(node, port)) ||
           raise_at(node, port, TW_ERROR_BAD_PORT, TW_ANY);
}

bool tw_share(tw_node *node, uint32_t port, const tw_value *value) {
    tw_instance *instance = tw_instance_of(node);
    tw_entry entry = entry_behind(node, port);
    return entry == TW_NO_ENTRY ? write_nowhere(node, port)
                                : tw_store(instance, entry, value, instance->now.tree);
}

bool tw_set_converted(tw_node *node, uint32_t port, tw_value value) {
    value = tw_borrowed(value);
    return tw_share(node, port, &value);
}

bool tw_set_object(tw_node *node, uint32_t port, const tw_object_type *type, const void *object) {
    tw_instance *instance = tw_instance_of(node);
    tw_entry entry = entry_behind(node, port);
    return entry == TW_NO_ENTRY
               ? write_nowhere(node, port)
               : tw_write_object(instance, entry, type, object, instance->now.tree);
}

tw_value tw_get_scalar_below(tw_node *node, uint32_t port, uint32_t index, tw_type type) {
    tw_value value = tw_get_below(node, port, index);
    return value.type == TW_NONE ? value : tw_as_scalar(tw_instance_of(node), &value, type);
}

bool tw_set_below(tw_node *node, uint32_t port, uint32_t index, tw_value value) {
    tw_instance *instance = tw_instance_of(node);
    tw_operand operand = tw_operand_below(node, port, index);
    tw_entry entry = tw_operand_entry(instance->program, operand);
    if (entry == TW_NO_ENTRY)
        return (operand == TW_UNBOUND && index < tw_count_below(node, port)) ||
               raise_at(node, port, TW_ERROR_BAD_PORT, TW_ANY);
    value = tw_borrowed(value);
    return tw_store(instance, entry, &value, instance->now.tree);
}
