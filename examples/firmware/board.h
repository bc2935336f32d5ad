/* The little that the example needs of a board. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

/* Calls `handler` in an interrupt once a period, with the period's number, from 0. */
void board_start_timer(uint32_t period_ms, void (*handler)(uint32_t period));
/* Sleeps until the handler has run since the last call, and returns the latest period's number. */
uint32_t board_wait_for_timer(void);

void board_print(const char *message);

static inline void board_print_field(const char *label, int64_t number) {
    char digits[sizeof "-9223372036854775808"] = {0};
    char *first = digits + sizeof digits - 1;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        *--first = '-';
    board_print(label);
    board_print(first);
}

#endif
