# The images of test_firmware.py, which gives BUILD and TICKWOOD.
TARGET_CFLAGS := -Werror -fcallgraph-info=su -I..
include ../../examples/firmware/cortex-m.mk

SIZED_TREES := $(wildcard trees/*.xml)

$(BUILD)/trials.elf: $(addprefix $(BUILD)/,trials.arm.o trial.o leaves.o trials.o)
$(BUILD)/trials.o: $(dir $(BUILD))trials/trials.c
	$(compile)

$(BUILD)/gated.c: gated.xml $(TICKWOOD)
	@mkdir -p $(@D)
	$(TICKWOOD) compile $< -o $@ >$(@:.c=.txt)
$(BUILD)/gated.arm.o: $(BUILD)/gated.c
$(BUILD)/gated.elf: $(BUILD)/gated.arm.o $(BUILD)/gated.o

$(BUILD)/sized-%.c: trees/%.xml $(SIZED_TREES) $(TICKWOOD)
	$(TICKWOOD) compile $< --include trees/plain.xml --models trees/leaves.xml --prefix sized \
	    -o $@ >$(@:.c=.txt)

$(foreach tree,$(SIZED_TREES:trees/%.xml=sized-%),\
    $(eval $(BUILD)/$(tree).elf: $(BUILD)/sized.arm.o $(BUILD)/$(tree).o))
