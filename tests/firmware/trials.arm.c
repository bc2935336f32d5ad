/* Runs every trial on the board, and says how deep each one's stack got. */
#include "board.h"
#include "firmware/trial.h"

enum { PAINTED_WORDS = 4096, PAINT = 0x5AC3A55A };

int main(void) {
    for (uint32_t number = 0; trial_programs[number]; number++) {
        volatile uint32_t *top = NULL;
        __asm__ volatile("mov %0, sp" : "=r"(top));
        volatile uint32_t *lowest = top - PAINTED_WORDS;
        for (volatile uint32_t *word = lowest; word < top; word++)
            *word = PAINT;
        run_trial(trial_programs[number], number);
        while (*lowest == PAINT)
            lowest++;
        board_print_field("stack ", (top - lowest) * (int64_t)sizeof *top);
        board_print("\n");
    }
    return 0;
}
