#include "lint/survey.h"

static void index_touches(tw_survey *survey) {
    const tw_draft *draft = survey->draft;
    survey->first_touches = TW_NEW_ARRAY(draft->scratch, uint32_t, survey->count + 1);
    for (uint32_t node = 0, touch = 0; node <= survey->count; node++) {
        while (touch < draft->touches.count && draft->touches.items[touch].record < node)
            touch++;
        survey->first_touches[node] = touch;
    }
}

void tw_lint_draft(const void *options, tw_draft *draft) {
    tw_survey survey = {.draft = draft, .options = options, .count = draft->program->record_count};
    survey.nodes = TW_NEW_ARRAY(draft->scratch, tw_surveyed, survey.count);
    index_touches(&survey);
    tw_follow_flow(&survey);
    tw_lint_control(&survey);
    /* An error may have hidden a read, a write or a transition. */
    if (tw_has_errors(&draft->compiler->findings))
        return;
    tw_lint_machines(&survey);
    /* An unused tree's callers are not known. */
    if (draft->is_trial)
        return;
    tw_lint_entries(&survey);
    tw_lint_model_types(&survey);
}

bool tw_lint(const tw_source *source, const tw_load_options *load, const tw_lint_options *options) {
    return tw_check_with(source, load, (tw_inspector){tw_lint_draft, options, options->knows_host});
}
