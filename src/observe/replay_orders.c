/* An order goes by names and never by numbers, which an edit shifts. Where it is not plain which
 * part it was meant for, nothing gets it. */
#include "observe/replay_orders.h"

#include <string.h>

/* The nearest node above that tells like-named parts apart. */
static tw_node_id landmark_above(const tw_program *program, tw_node_id node) {
    while ((node = tw_node_at(program, node)->parent) != TW_NO_NODE) {
        const tw_node_info *info = tw_node_at(program, node);
        if (info->kind == TW_SUBTREE || tw_node_is(info, TW_PART_MACHINE) ||
            tw_node_is(info, TW_PART_CONCURRENCE) || tw_node_is(info, TW_PART_STATE))
            break;
    }
    return node;
}

static bool are_alike(const tw_program *one, tw_node_id a, const tw_program *other, tw_node_id b) {
    static const char *const ends[] = {"on", "to"};
    for (size_t i = 0; i < TW_COUNT(ends); i++)
        if (strcmp(tw_written_attribute(one, a, ends[i]),
                   tw_written_attribute(other, b, ends[i])) != 0)
            return false;
    for (; a != TW_NO_NODE && b != TW_NO_NODE;
         a = landmark_above(one, a), b = landmark_above(other, b))
        if (strcmp(tw_node_at(one, a)->type_name, tw_node_at(other, b)->type_name) != 0 ||
            strcmp(tw_part_name(one, a), tw_part_name(other, b)) != 0)
            return false;
    return a == b;
}

/* Several that are alike are paired in order, if there are as many as before. */
static bool find_counterpart(const tw_instance *recorded, tw_node_id node,
                             const tw_instance *edited, tw_part *found) {
    uint32_t before = 0;
    uint32_t count = 0;
    for (tw_part part = {0}; tw_next_part(recorded, &part);) {
        bool is_alike = are_alike(recorded->program, node, recorded->program, part.node);
        before += is_alike && part.node < node;
        count += is_alike;
    }
    uint32_t seen = 0;
    for (tw_part part = {0}; tw_next_part(edited, &part);)
        if (are_alike(recorded->program, node, edited->program, part.node) && seen++ == before)
            *found = part;
    return seen == count;
}

void tw_copy_order(const tw_instance *recorded, tw_instance *edited, const tw_logged_order *order) {
    tw_part part = {0};
    if (order->verb == TW_VERB_LEVEL)
        tw_set_autonomy(edited, order->level, order->time);
    else if (order->verb <= TW_VERB_PREEMPT && order->node != TW_NO_NODE &&
             find_counterpart(recorded, order->node, edited, &part))
        tw_give_order(edited, &part, tw_order_of(order->verb), order->time);
}

void tw_copy_standing_orders(const tw_instance *recorded, tw_instance *edited) {
    tw_set_autonomy(edited, tw_autonomy_of(recorded), 0);
    for (tw_part part = {0}; tw_next_part(recorded, &part);)
        if (part.is_locked)
            tw_copy_order(recorded, edited,
                          &(tw_logged_order){.verb = TW_VERB_LOCK, .node = part.node});
}
