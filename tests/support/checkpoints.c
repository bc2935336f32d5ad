#include "support/checkpoints.h"

#include "support/rig.h"
#include "support/stand_ins.h"

void read_checkpoint(bytes *into) {
    FILE *file = fopen(CHECKPOINT, "rb");
    assert_non_null(file);
    into->size = fread(into->data, 1, LARGEST_CHECKPOINT, file);
    fclose(file);
}

/* The old instance is shut down only to free it; a process that dies does not get to. */
void resume_in(const char *tree, const char *calls) {
    tw_checkpoint_error error;
    load(tree);
    rig.now = tw_time_at(777 * TW_SECOND);
    text_clear(&rig.calls);
    if (!tw_resume(rig.instance, CHECKPOINT, rig.now, &error))
        fail_msg("%s", error.text);
    assert_string_equal(text_of(&rig.calls), calls);
    text_clear(&rig.calls);
    running_leaves = 0;
}

void expect_refusal(const char *reason) {
    tw_checkpoint_error error;
    assert_false(tw_resume(rig.instance, CHECKPOINT, rig.now, &error));
    assert_contains(error.text, reason);
}
