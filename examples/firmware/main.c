/* A cart that stops for obstacles. An interrupt posts the distance, and the main loop ticks. */
#include <tickwood/inbox.h>

#include "board.h"
#include "cart.h"
#include "motor.h"

enum { PERIOD_MS = 10, INBOX_CAPACITY = 4 };

static cart_storage storage;
static alignas(8) unsigned char inbox_memory[TW_INBOX_SIZE(INBOX_CAPACITY, 0)];
static tw_inbox *inbox;

/* The emulated board has neither a motor nor a sensor. In these readings, someone crosses the path.
 */
void set_motor(int percent) {
    board_print_field("motor ", percent);
    board_print("\n");
}

static int read_distance_mm(uint32_t period) {
    static const int readings[] = {900, 900, 900, 450, 250, 250, 400, 400, 900};
    return readings[period < TW_COUNT(readings) ? period : TW_COUNT(readings) - 1];
}

/* In the SysTick interrupt. A guard that cannot get its reading must not go on with an old one. */
static void sample(uint32_t period) {
    if (tw_post(inbox, CART_ENTRY_distance_mm, tw_int(read_distance_mm(period))) != TW_POSTED)
        tw_post_halt(inbox, TW_STOP_THEN_CUT_POWER);
}

static void report(const tw_instance *cart, uint32_t period, tw_status status) {
    int64_t millimetres = 0;
    board_print_field("tick ", period + 1);
    board_print(" ");
    board_print(tw_status_name(status));
    if (cart_read_distance_mm(cart, &millimetres))
        board_print_field(" distance_mm=", millimetres);
    if (cart_read_position_mm(cart, &millimetres))
        board_print_field(" position_mm=", millimetres);
    board_print("\n");
}

int main(void) {
    tw_instance *cart = cart_init(&storage);
    inbox = tw_inbox_init(inbox_memory, sizeof inbox_memory,
                          &(tw_inbox_options){.capacity = INBOX_CAPACITY});
    if (!cart || !inbox)
        return 2;
    board_start_timer(PERIOD_MS, sample);
    tw_status status = TW_RUNNING;
    while (status == TW_RUNNING) {
        uint32_t period = board_wait_for_timer();
        int64_t now = (int64_t)period * PERIOD_MS * TW_MILLISECOND;
        status = tw_inbox_tick(inbox, cart, (tw_time){now, now});
        report(cart, period, status);
    }
    return status != TW_SUCCESS;
}
