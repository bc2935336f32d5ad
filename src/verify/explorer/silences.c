/* How an entry that may go unwritten is stood for. */
#include <math.h>

#include "verify/explorer/model.h"

static bool has_read_relative(const tw_model *model, tw_entry field) {
    tw_entry whole = model->variables[field].is_detached ? model->variables[field].owner : field;
    for (tw_entry entry = 0; entry < model->source->entry_count; entry++) {
        const tw_variable *other = &model->variables[entry];
        if (entry != field && other->is_detached && other->is_read && other->owner == whole)
            return true;
    }
    return false;
}

/* The fields of one message are written together, though here each falls silent by itself. */
static void settle_shared_age(tw_model *model, tw_entry field) {
    tw_variable *variable = &model->variables[field];
    const char *why =
        tw_arena_format(model->arena, "'%s' ages with fields of its message that are read too",
                        tw_entry_at(model->source, field)->name);
    if (model->side == TW_FEWER_RUNS && variable->input) {
        model->too_few = model->too_few ? model->too_few : why;
        variable->may_be_silent = false;
    } else {
        model->too_many = model->too_many ? model->too_many : why;
        variable->is_guessed = true;
    }
}

/* Whether an input holds nothing but what its samples stand for, however long it is not written. */
static bool holds_only_samples(const tw_model *model, tw_entry entry) {
    const tw_variable *variable = &model->variables[entry];
    const tw_domain *domain = variable->domain;
    const tw_writes *first = &model->surroundings->blackboard;
    if (variable->writers != TW_AT_START || !domain || domain->value_count || domain->is_whole)
        return !variable->writers && !variable->is_detached;
    for (uint32_t i = 0; i < first->count; i++) {
        const tw_value *value = &first->items[i].value;
        if (first->items[i].entry == entry && tw_is_number(value))
            return tw_real_of(value) >= domain->low && tw_real_of(value) <= domain->high &&
                   isfinite(tw_real_of(value));
    }
    return false;
}

/* An input whose age is not counted is chosen when it is read, and so needs no state. */
void tw_settle_silence(tw_model *model, tw_entry entry) {
    tw_variable *variable = &model->variables[entry];
    bool is_counted = variable->may_be_silent;
    variable->may_be_silent = variable->is_read && (is_counted || variable->feeds_guess);
    if (is_counted && has_read_relative(model, entry))
        settle_shared_age(model, entry);
    if (!variable->may_be_silent)
        return;
    variable->has_loose_age = model->side == TW_LOOSE_TIMERS && !variable->needs_its_age;
    if ((variable->has_loose_age || !is_counted) && holds_only_samples(model, entry))
        variable->may_be_empty |= variable->input && !variable->writers;
    else
        variable->is_watched = true;
}
