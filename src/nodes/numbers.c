#include "nodes/numbers.h"

TW_DEFINE_REASON(tw_wrong_type, "wrong_type");
TW_DEFINE_REASON(tw_wrong_shape, "wrong_shape");

tw_reason tw_count_numbers(const tw_value *whole, size_t *count) {
    const tw_structure *array = tw_array_structure(tw_object_type_of(*whole));
    *count = array ? array->count(whole->as.object) : whole->type == TW_TEXT ? 0 : 1;
    for (uint32_t offset = 0; whole->type == TW_TEXT && offset < whole->size; ++*count)
        tw_next_item(whole, &offset);
    if (whole->type == TW_NONE)
        return &tw_no_value;
    return whole->type == TW_OBJECT && !array ? &tw_wrong_type : NULL;
}

tw_value tw_unusual_number(tw_node *node, tw_numbers *numbers) {
    const tw_value *whole = numbers->whole;
    tw_value item = *whole;
    if (whole->type == TW_LIST)
        item = whole->as.items[numbers->taken];
    else if (whole->type == TW_TEXT)
        item = tw_next_item(whole, &numbers->offset);
    else if (whole->type == TW_OBJECT)
        item = tw_object_type_of(*whole)->structure->item(whole->as.object, numbers->taken);
    return tw_as_scalar(tw_instance_of(node), &item, TW_REAL);
}
