/* The least that firmware does with a tree, for measuring: it makes an instance, ticks and halts.
 */
#include <tickwood/instance.h>
#include <tickwood/node.h>

#include "board.h"

static tw_status work(tw_node *node) {
    return tw_tick_time(node).tree ? TW_SUCCESS : TW_RUNNING;
}

static tw_status look(tw_node *node) {
    return tw_tick_time(node).tree ? TW_SUCCESS : TW_FAILURE;
}

const tw_behavior behavior_Work = {.tick = work};
const tw_behavior behavior_Look = {.tick = look, .flags = TW_INSTANT};

extern const tw_program sized_program;

int main(void) {
    static _Alignas(TW_POOL_ALIGNMENT) char memory[4096];
    tw_instance *tree = tw_instance_init(&sized_program, memory, sizeof memory);
    board_print_field("", sizeof(tw_instance) + sized_program.block_size + sized_program.pool_size);
    return !tree || tw_tick(tree, (tw_time){0, 0}) == TW_ERROR ||
           tw_tick(tree, (tw_time){TW_MILLISECOND, TW_MILLISECOND}) == TW_ERROR ||
           !tw_halt(tree, (tw_time){TW_SECOND, TW_SECOND}, TW_STOP_KEEP_POWER);
}
