/* Arm's MPS2 board as QEMU emulates it, with no C library. Output and exit go by semihosting. */
#include "board.h"

#include <stddef.h>

enum { CYCLES_PER_MS = 25000, FAULT_STATUS = 3 };

/* From board.ld. */
extern char board_data_image[], board_data_start[], board_data_end[];
extern char board_bss_start[], board_bss_end[], board_stack_top[];
extern volatile struct systick { uint32_t control, reload, current; } board_systick;
extern volatile uint32_t board_coprocessor_access;

int main(void);

/* The engine needs these three, as any freestanding C may. */

void *memcpy(void *to, const void *from, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size) {
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = (char)byte;
    return to;
}

int memcmp(const void *a, const void *b, size_t size) {
    int order = 0;
    for (size_t i = 0; i < size && !order; i++)
        order = ((const unsigned char *)a)[i] - ((const unsigned char *)b)[i];
    return order;
}

enum { WRITE_TEXT = 0x04, EXIT_WITH_STATUS = 0x20, APPLICATION_EXIT = 0x20026 };

static void ask_debugger(uint32_t operation, const void *argument) {
    __asm__ volatile("mov r0, %0; mov r1, %1; bkpt 0xAB"
                     :
                     : "r"(operation), "r"(argument)
                     : "r0", "r1", "memory");
}

void board_print(const char *message) {
    ask_debugger(WRITE_TEXT, message);
}

static void exit_with(int status) {
    for (;;)
        ask_debugger(EXIT_WITH_STATUS, (int[]){APPLICATION_EXIT, status});
}

static void (*volatile timer_handler)(uint32_t period);
static volatile uint32_t periods;

static void on_systick(void) {
    timer_handler(periods++);
}

void board_start_timer(uint32_t period_ms, void (*handler)(uint32_t period)) {
    enum { ENABLE = 1 << 0, INTERRUPT = 1 << 1, PROCESSOR_CLOCK = 1 << 2 };
    timer_handler = handler;
    board_systick.reload = period_ms * CYCLES_PER_MS - 1;
    board_systick.current = 0;
    board_systick.control = ENABLE | INTERRUPT | PROCESSOR_CLOCK;
}

/* Interrupts are masked for the test, so that none slips in between that and the sleep. */
uint32_t board_wait_for_timer(void) {
    static uint32_t seen;
    __asm__ volatile("cpsid i" ::: "memory");
    while (periods == seen)
        __asm__ volatile("wfi; cpsie i; isb; cpsid i" ::: "memory");
    seen = periods;
    __asm__ volatile("cpsie i" ::: "memory");
    return seen - 1;
}

static void on_fault(void) {
    board_print("fault\n");
    exit_with(FAULT_STATUS);
}

void board_reset(void) {
#ifdef __ARM_FP
    enum { FLOATING_POINT_UNIT = 0xF << 20 };
    board_coprocessor_access |= FLOATING_POINT_UNIT;
    __asm__ volatile("dsb; isb" ::: "memory");
#endif
    memcpy(board_data_start, board_data_image, (size_t)(board_data_end - board_data_start));
    memset(board_bss_start, 0, (size_t)(board_bss_end - board_bss_start));
    exit_with(main());
}

/* The other faults are not enabled, so they come as a hard fault. */
enum { RESET, NMI, HARD_FAULT, SYSTICK = 14, HANDLER_COUNT };

__attribute__((section(".vectors"), used)) static const struct {
    void *stack_top;
    void (*handlers[HANDLER_COUNT])(void);
} vectors = {
    board_stack_top,
    {[RESET] = board_reset, [NMI] = on_fault, [HARD_FAULT] = on_fault, [SYSTICK] = on_systick}};
