# Rules that build the engine and an image for a Cortex-M, and run it under QEMU.

# Tickwood's source tree, and the command that was built from it.
TICKWOOD_DIR ?= ../..
TICKWOOD ?= $(TICKWOOD_DIR)/build/tickwood
BUILD ?= $(TICKWOOD_DIR)/build/cortex-m
CPU ?= -mcpu=cortex-m3
MACHINE ?= mps2-an385

BOARD_DIR := $(dir $(lastword $(MAKEFILE_LIST)))
TARGET_CC = arm-none-eabi-gcc $(CPU) -mthumb
# Only the compiler's own headers, so nothing can come to need a C library.
COMPILER_HEADERS := $(shell $(TARGET_CC) -print-file-name=include)
TARGET_CFLAGS += -std=c11 -Os -ffreestanding -ffunction-sections -fdata-sections -MMD \
    -Wall -Wextra -Wconversion -pedantic -nostdinc -isystem $(COMPILER_HEADERS) \
    -I$(TICKWOOD_DIR)/include -I$(BOARD_DIR) -I$(BUILD)

ENGINE_SOURCES := $(wildcard $(TICKWOOD_DIR)/src/core/*.c $(TICKWOOD_DIR)/src/nodes/*.c)
ENGINE_OBJECTS := $(ENGINE_SOURCES:$(TICKWOOD_DIR)/src/%.c=$(BUILD)/engine/%.o)

vpath %.c $(BOARD_DIR)
.SECONDARY:
.DELETE_ON_ERROR:

define compile
@mkdir -p $(@D)
$(TARGET_CC) $(TARGET_CFLAGS) $(1) -c $< -o $@
endef

$(BUILD)/engine/%.o: $(TICKWOOD_DIR)/src/%.c
	$(call compile,-I$(TICKWOOD_DIR)/src)

$(BUILD)/%.o: %.c
	$(compile)

$(BUILD)/%.o: $(BUILD)/%.c
	$(compile)

# Give an image its own objects as further prerequisites. What the tree does not use is dropped.
$(BUILD)/%.elf: $(ENGINE_OBJECTS) $(BUILD)/board.arm.o $(BOARD_DIR)/board.ld
	$(TARGET_CC) -nostdlib -T $(BOARD_DIR)/board.ld -Wl,--gc-sections,-Map=$(@:.elf=.map) \
	    $(filter %.o,$^) -lgcc -o $@

# With -icount, time follows the instructions, so every run is the same.
run-%: $(BUILD)/%.elf
	qemu-system-arm -M $(MACHINE) -display none -monitor none -serial none -nic none \
	    -icount shift=0,sleep=off -chardev stdio,id=console \
	    -semihosting-config enable=on,target=native,chardev=console -kernel $<

-include $(wildcard $(BUILD)/*.d $(BUILD)/engine/*/*.d)
