/* What a node can ask about itself and its children. */
#include "core/engine.h"

bool tw_is_starting(tw_node *node) {
    uint8_t phase = tw_cell_of(tw_instance_of(node), node->record)->phase;
    return phase == TW_PHASE_IDLE || phase == TW_PHASE_DORMANT;
}

bool tw_child_is_running(tw_node *node, uint32_t child) {
    return child < tw_child_count(node) &&
           tw_cell_of(tw_instance_of(node), tw_child_of(node->record, child))->phase ==
               TW_PHASE_RUNNING;
}

void tw_halt_children_in_reverse(tw_node *node) {
    tw_cell_of(tw_instance_of(node), node->record)->flags |= TW_CELL_REVERSED;
}
