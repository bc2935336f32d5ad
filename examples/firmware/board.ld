/* Arm's MPS2 board. There is no heap. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

ENTRY(board_reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : { board_data_start = .; *(.data .data.*) board_data_end = .; } > RAM AT > FLASH
    .bss : { board_bss_start = .; *(.bss .bss.*) board_bss_end = .; } > RAM
}

board_data_image = LOADADDR(.data);
board_stack_top = ORIGIN(RAM) + LENGTH(RAM);
board_systick = 0xE000E010;
board_coprocessor_access = 0xE000ED88;
