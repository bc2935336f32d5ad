/* Gives the names in expectations their nodes and entries. */
#include <string.h>

#include "compile/registry.h"
#include "logic/parts.h"
#include "scenario/entries.h"
#include "testing/expectations.h"

typedef struct binder {
    tw_findings *findings;
    const tw_program *program;
    const tw_node_names *names;
    tw_instance *scratch;
} binder;

/* What may follow a name and a colon, as in a trace's `calls`. */
static const char *const step_words[TW_FACT_KINDS] = {[TW_FACT_RUNNING] = "RUNNING",
                                                      [TW_FACT_SUCCEEDED] = "SUCCESS",
                                                      [TW_FACT_FAILED] = "FAILURE",
                                                      [TW_FACT_SKIPPED] = "SKIPPED",
                                                      [TW_FACT_HALTED] = "halt"};

/* A name may have a colon of its own, so only a word that is near one of the above is an error. */
static tw_fact_kind read_step_word(const binder *b, const tw_yaml *step, const char *word) {
    tw_nearest nearest = tw_nearest_to(word);
    for (tw_fact_kind kind = TW_FACT_STARTED; kind < TW_FACT_KINDS; kind++) {
        if (step_words[kind] && strcmp(word, step_words[kind]) == 0)
            return kind;
        tw_consider(&nearest, step_words[kind]);
    }
    if (!nearest.best)
        return TW_FACT_STARTED;
    tw_find(b->findings, true, step->place, "a node cannot end in '%s'", word);
    tw_suggest_nearest(b->findings, &nearest);
    return TW_FACT_ERROR;
}

static tw_expected_step bind_step(const binder *b, const tw_yaml *written) {
    tw_expected_step step = {.written = written, .kind = TW_FACT_STARTED};
    if (!tw_yaml_is_scalar(written)) {
        tw_yaml_refuse(b->findings, written, "a step", "a node's name");
        tw_suggest(b->findings, "write a result with no space, as in Dock:FAILURE");
        return step;
    }
    const char *name = written->text;
    const char *colon = strrchr(name, ':');
    if (colon)
        step.kind = read_step_word(b, written, colon + 1);
    if (step.kind != TW_FACT_STARTED)
        name = tw_arena_text(b->findings->arena, name, (size_t)(colon - name));
    step.nodes = tw_nodes_named(b->names, b->findings, name, written->place);
    return step;
}

static void check_call(const binder *b, const tw_expected_step *call) {
    if (call->nodes.count &&
        (call->kind != TW_FACT_STARTED || !tw_is_call(b->program, call->nodes.items[0]))) {
        tw_find(b->findings, true, call->written->place, "'calls' takes only the names of leaves");
        tw_suggest(b->findings, "'order' also takes results and other nodes");
    }
}

static void bind_steps(const binder *b, tw_expectation *expectation) {
    tw_expected_step *step =
        TW_NEW_ARRAY(b->findings->arena, tw_expected_step, expectation->written->size);
    expectation->steps = step;
    for (const tw_yaml *item = expectation->written->first; item; item = item->next, step++) {
        *step = bind_step(b, item);
        if (expectation->kind == TW_EXPECT_CALLS)
            check_call(b, step);
    }
}

static void bind_value(const binder *b, tw_expectation *expectation) {
    const tw_yaml *key = expectation->written;
    expectation->entry = tw_find_entry(b->program, key->text);
    if (expectation->entry == TW_NO_ENTRY) {
        tw_refuse_entry(b->findings, b->program, key);
        return;
    }
    expectation->value =
        tw_yaml_value_for_entry(b->findings, b->program, expectation->entry, key->next);
    tw_try_write(b->findings, b->scratch, expectation->entry, expectation->value, key->next);
}

void tw_bind_expectations(tw_expectations *expectations, tw_findings *findings,
                          const tw_program *program, tw_instance *scratch) {
    binder b = {findings, program, tw_index_names(findings->arena, program), scratch};
    for (uint32_t i = 0; i < expectations->list.count; i++) {
        tw_expectation *expectation = &expectations->list.items[i];
        if (expectation->trigger)
            tw_bind_formula(expectation->trigger, b.names, findings);
        if (expectation->condition)
            tw_bind_formula(expectation->condition, b.names, findings);
        if (expectation->kind == TW_EXPECT_VALUE)
            bind_value(&b, expectation);
        if (expectation->kind == TW_EXPECT_ORDER || expectation->kind == TW_EXPECT_CALLS)
            bind_steps(&b, expectation);
    }
}
