#include "support/edits.h"

static tw_swapper *swapper;
static tw_program *first_program;
static tw_instance *first_instance;

/* A later follower may tap the instance, which gives it a copy of the program. */
static tw_program *next_program;

static bool note_program(void *context, const tw_swap *swap) {
    (void)context;
    next_program = (tw_program *)swap->to->program;
    return true;
}

static void follow_program(void *context, const tw_swap *swap) {
    (void)context;
    rig.instance = swap->to;
    rig.program = next_program;
}

tw_swapper *begin_edits(void) {
    first_program = rig.program;
    first_instance = rig.instance;
    assert_non_null(swapper = tw_swapper_create(rig.instance));
    tw_swapper_add_follower(swapper,
                            (tw_swap_follower){.prepare = note_program, .move = follow_program});
    return swapper;
}

void end_edits(void) {
    if (!swapper)
        return;
    tw_swapper_destroy(swapper);
    swapper = NULL;
    rig.program = first_program;
    rig.instance = first_instance;
}

bool prepare_edit(const char *fragment) {
    const char *xml = whole_xml(fragment);
    tw_source *source = tw_source_create(rig.registry);
    tw_source_add_text(source, "<text>", xml, strlen(xml));
    text_clear(&rig.diagnostics);
    bool is_ready = tw_swapper_prepare(swapper ? swapper : begin_edits(), source, &rig.options);
    tw_source_destroy(source);
    return is_ready;
}

tw_swap_news step_edit(void) {
    return tw_swapper_step(swapper, rig.now);
}

bool finish_edit(tw_swap_outcome *outcome) {
    return tw_swapper_finish(swapper, outcome);
}

void edit(const char *fragment, const char *calls) {
    if (!prepare_edit(fragment))
        fail_msg("%s", text_of(&rig.diagnostics));
    text_clear(&rig.calls);
    tw_swap_news news = step_edit();
    bool is_swapped = finish_edit(NULL);
    assert_int_equal(news, TW_SWAP_DONE);
    assert_true(is_swapped);
    assert_string_equal(text_of(&rig.calls), calls);
    text_clear(&rig.calls);
}
