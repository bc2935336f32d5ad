# `make` builds the image, `make run-cart` runs it under QEMU, and `make desk` runs the same tree and
# leaves on this machine.

.DEFAULT_GOAL := all
include cortex-m.mk

.PHONY: all desk
all: $(BUILD)/cart.elf

$(BUILD)/leaves.so: leaves.c desk.c motor.h
	@mkdir -p $(@D)
	$(CC) -shared -fPIC -I$(TICKWOOD_DIR)/include leaves.c desk.c -o $@

$(BUILD)/cart.c: cart.xml $(BUILD)/leaves.so $(TICKWOOD)
	$(TICKWOOD) compile cart.xml --plugin $(BUILD)/leaves.so -o $@

$(BUILD)/main.o: $(BUILD)/cart.c
$(BUILD)/cart.elf: $(BUILD)/main.o $(BUILD)/leaves.o $(BUILD)/cart.o

desk: $(BUILD)/leaves.so
	$(TICKWOOD) run cart.xml --plugin $< --scenario desk.yaml --trace
