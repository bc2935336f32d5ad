#include "firmware/trial.h"

#include <tickwood/instance.h>

#include "board.h"
#include "support/random_orders.h"

enum { STEPS = 40, MEMORY_SIZE = 1 << 18 };

/* A real is printed as its bits, except a NaN, whose bits depend on the processor. */
void print_value(tw_value value) {
    board_print_field(" ", value.type);
    if (value.type == TW_TEXT) {
        board_print_field(":", value.size);
        board_print(value.as.text);
    } else if (value.type == TW_LIST) {
        for (uint32_t i = 0; i < value.size; i++)
            print_value(value.as.items[i]);
    } else if (value.type != TW_REAL || value.as.real <= 0 || value.as.real > 0) {
        board_print_field(":", value.as.integer);
    }
}

static void print_event(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    (void)instance;
    board_print_field(" event", 100 * event->kind + 10 * event->status + event->cause);
    board_print_field("@", event->node);
}

static void write_something(tw_instance *instance, dice *d, int64_t time) {
    static const char *const words[] = {"red", "one;two", "a text that needs a larger blob"};
    const char *word = PICK(d, words);
    uint32_t small = roll(d, 3);
    const struct {
        tw_entry entry;
        tw_value value;
    } writes[] = {
        {N, tw_int(small)},     {N, tw_real(small)},     {FLAG, tw_bool(small % 2)},
        {WORD, tw_text(word)},  {GOAL, tw_text("dock")}, {LAG, tw_int(3 * (int64_t)small)},
        {PLACE, tw_int(small)},
    };
    uint32_t chosen = roll(d, 2 * TW_COUNT(writes));
    if (chosen < TW_COUNT(writes))
        board_print_field(" wrote",
                          tw_write(instance, writes[chosen].entry, writes[chosen].value, time));
}

static tw_status call_tree(tw_instance *instance, dice *d, tw_time now) {
    if (one_in(d, 10))
        return tw_halt(instance, now, (tw_stop_category)roll(d, 3)) ? TW_IDLE : TW_ERROR;
    if (one_in(d, 10))
        return tw_poll(instance, now) ? TW_IDLE : TW_ERROR;
    return tw_tick(instance, now);
}

static void print_outcome(const tw_instance *instance, tw_status status) {
    const tw_fault *fault = tw_last_fault(instance);
    board_print(" ");
    board_print(tw_status_name(status));
    if (status == TW_ERROR) {
        board_print_field(fault->error == TW_ERROR_NO_TEXT_HOOKS ? " NO_TEXT_HOOKS" : " ",
                          fault->error);
        board_print_field("@", fault->node);
        board_print_field(" entry", fault->entry);
        board_print(fault->reason ? fault->reason : "");
    }
    board_print_field(" wake", tw_wake_time(instance));
    board_print_field(" stopping", tw_is_stopping(instance));
    for (tw_entry entry = 0; entry < instance->program->entry_count; entry++) {
        print_value(tw_read(instance, entry));
        board_print_field("#", tw_entry_stamp(instance, entry).writes);
    }
    board_print("\n");
}

void run_trial(const tw_program *program, uint32_t number) {
    static _Alignas(TW_POOL_ALIGNMENT) char memory[MEMORY_SIZE];
    static tw_observer observer = {.notify = print_event};
    dice d = {number};
    /* Past 32 bits, so that a time that is cut short shows. */
    tw_time now = {100 * TW_SECOND, 200 * TW_SECOND};
    board_print_field("trial ", number);
    board_print("\n");
    tw_instance *instance = tw_instance_init(program, memory, sizeof memory);
    if (!instance)
        return;
    for (tw_entry entry = 0; entry < DRIVEN_ENTRY_COUNT; entry++)
        tw_write(instance, entry, entry == WORD ? tw_text("red") : tw_int(0), now.tree);
    if (number % 4 == 3)
        tw_observe(instance, &observer);
    for (int step = 0; step < STEPS; step++) {
        now.tree += 10 * TW_MILLISECOND * roll(&d, 3);
        now.steady += 10 * TW_MILLISECOND;
        write_something(instance, &d, now.tree);
        give_random_orders(instance, &d, now.tree);
        print_outcome(instance, call_tree(instance, &d, now));
    }
    tw_instance_fini(instance);
    board_print(" end\n");
}
