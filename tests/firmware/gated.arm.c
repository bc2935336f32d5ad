/* A machine with two gates, each of which is approved after it has waited for two ticks. */
#include <tickwood/machine.h>

#include "board.h"
#include "gated.h"

enum { HEIGHT, OUTCOMES };

static void start(const tw_node *node) {
    (void)node;
    board_print("start ");
}

static void stop(const tw_node *node) {
    (void)node;
    board_print("stop ");
}

static void enter(tw_node *node) {
    (void)node;
    board_print("enter ");
}

static tw_status execute(tw_node *node) {
    bool jams = tw_peek(node, HEIGHT).as.integer > 2;
    return jams ? tw_end_with(node, OUTCOMES, TW_FAILURE, "jammed") : TW_SUCCESS;
}

static void leave(tw_node *node) {
    (void)node;
    board_print("exit ");
}

static const tw_state_callbacks calls = {
    .start = start, .stop = stop, .enter = enter, .execute = execute, .exit = leave};
const tw_behavior behavior_Lift = {TW_AS_STATE(&calls)};

static void approve(tw_instance *tree) {
    for (tw_part part = {0}; tw_next_part(tree, &part);) {
        if (!tw_give_order(tree, &part, TW_APPROVE, 0))
            continue;
        board_print("approved ");
        board_print(tw_autonomy_name(part.needs));
        board_print(" ");
    }
}

int main(void) {
    static gated_storage storage;
    tw_instance *tree = gated_init(&storage);
    tw_status status = tree ? TW_RUNNING : TW_ERROR;
    for (int tick = 1; status == TW_RUNNING && tick < 10; tick++) {
        if (tick % 3 == 0)
            approve(tree);
        status = tw_tick(tree, (tw_time){0, 0});
        board_print(tw_status_name(status));
        board_print("\n");
    }
    return status != TW_SUCCESS;
}
