#include "support/expect.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_WORD = 128 };

/* Splits `key=value` into `word` and `*value`, which is NULL for any other word. */
static bool next_word(const char **at, char word[LONGEST_WORD], char **value) {
    *at += strspn(*at, " ");
    int size = (int)strcspn(*at, " ");
    snprintf(word, LONGEST_WORD, "%.*s", size, *at);
    *at += size;
    *value = strchr(word, '=');
    if (*value)
        *(*value)++ = '\0';
    return size && strcmp(word, "|") != 0;
}

static void give_order(tw_order order, const char *name) {
    bool obeyed = false;
    for (tw_part part = {0}; tw_next_part(rig.instance, &part);)
        if (!*name || !strcmp(name, tw_node_at(rig.program, part.node)->name))
            obeyed |= tw_give_order(rig.instance, &part, order, rig.now.tree);
    if (!obeyed)
        note_call("ignored");
}

static bool obey_operator(const char *word) {
    static const char *const orders[] = {
        [TW_APPROVE] = "approve", [TW_REFUSE] = "refuse", [TW_LOCK] = "lock",
        [TW_UNLOCK] = "unlock",   [TW_FORCE] = "force",   [TW_PREEMPT] = "preempt"};
    for (tw_autonomy level = TW_AUTONOMY_OFF; level <= TW_AUTONOMY_FULL; level++) {
        if (!strcmp(word, tw_autonomy_name(level))) {
            tw_set_autonomy(rig.instance, level, rig.now.tree);
            return true;
        }
    }
    for (tw_order order = TW_APPROVE; order <= TW_PREEMPT; order++) {
        size_t size = strlen(orders[order]);
        if (!strncmp(word, orders[order], size)) {
            give_order(order, word + size + (word[size] == ':'));
            return true;
        }
    }
    return false;
}

static host_call obey_commands(const char *at) {
    host_call call = TICK;
    char word[LONGEST_WORD];
    for (char *value = NULL; next_word(&at, word, &value);) {
        if (value) {
            assert_true(tw_write(rig.instance, entry_named(word), tw_spell(rig.program, value),
                                 rig.now.tree));
        } else if (*word == '+') {
            int64_t duration = strtol(word, NULL, 10) * TW_MILLISECOND;
            rig.now = (tw_time){rig.now.tree + duration, rig.now.steady + duration};
        } else if (!strcmp(word, "pause")) {
            assert_true(tw_pause_leaves(rig.instance, rig.now));
        } else if (!strcmp(word, "resume")) {
            tw_resume_leaves(rig.instance);
        } else if (!obey_operator(word)) {
            call = strcmp(word, "halt") ? POLL : HALT;
            assert_string_equal(word, call == HALT ? "halt" : "poll");
        }
    }
    return call;
}

static const char *result_of(host_call call) {
    tw_status status = call_tree(rig.instance, call, rig.now);
    if (call == TICK || status == TW_ERROR)
        return tw_status_name(status);
    return tw_is_stopping(rig.instance) ? "STOPPING" : "OK";
}

static void add_waiting_parts(text *seen) {
    const char *separator = "";
    for (tw_part part = {0}; tw_next_part(rig.instance, &part);) {
        if (!part.is_waiting)
            continue;
        text_add(seen, "%s%s", separator, tw_node_at(rig.program, part.node)->name);
        separator = ",";
    }
}

static void add_checks(text *seen, const char *at) {
    char word[LONGEST_WORD];
    for (char *value = NULL; next_word(&at, word, &value);) {
        if (!value)
            continue;
        text_add(seen, " %s=", word);
        if (!strcmp(word, "asks"))
            add_waiting_parts(seen);
        else if (strcmp(word, "wake") != 0)
            text_add_value(seen, tw_read(rig.instance, entry_named(word)));
        else if (tw_wake_time(rig.instance) == TW_NEVER)
            text_add(seen, "never");
        else
            text_add(seen, "%" PRId64, tw_wake_time(rig.instance) / TW_MILLISECOND);
    }
}

static bool step_holds(const char *step) {
    const char *bar = strstr(step, "| ");
    const char *wanted = bar ? bar + 2 : step;
    const char *result = result_of(bar ? obey_commands(step) : TICK);
    text *seen = &rig.calls;
    text_add(seen, "-> %s", result);
    if (!strcmp(result, "ERROR") && (strstr(wanted, "ERROR:") || !strstr(wanted, "ERROR"))) {
        char fault[256];
        tw_describe_fault(rig.instance, fault, sizeof fault);
        text_add(seen, ": %s", fault);
    } else {
        add_checks(seen, wanted);
    }
    bool holds = !strcmp(text_of(seen), wanted);
    if (!holds)
        print_error("expected: %s\n but saw: %s\n", wanted, text_of(seen));
    text_clear(seen);
    return holds;
}

void expect(const char *step) {
    assert_true(step_holds(step));
}

void play(const char *const *steps) {
    assert_non_null(steps[0]);
    for (int i = 0; steps[i]; i++)
        if (!step_holds(steps[i]))
            fail_msg("at step %d, in dialect %d, with Nav2 '%s'", i + 1, rig.options.dialect,
                     tw_nav2_name(rig.options.nav2));
}

static bool allows(unsigned holds_in, unsigned group, unsigned member) {
    return !(holds_in & group) || holds_in & member;
}

void test_story(void **state) {
    const story *told = *state;
    assert_null(told->steps[TW_COUNT(told->steps) - 1]);
    for (tw_dialect dialect = TW_DIALECT_3; dialect <= TW_DIALECT_4; dialect++) {
        for (tw_nav2 release = TW_NAV2_HUMBLE; release <= TW_NAV2_LYRICAL; release++) {
            if (!allows(told->holds_in, V3 | V4, V3 << (dialect - TW_DIALECT_3)) ||
                !allows(told->holds_in, HUMBLE | JAZZY | LYRICAL,
                        HUMBLE << (release - TW_NAV2_HUMBLE)))
                continue;
            rig.options.dialect = dialect;
            rig.options.nav2 = release;
            load(told->tree);
            play(told->steps);
        }
    }
}

static void read_marks(const complaint *marked, text *xml, text *diagnostics) {
    const char *const *message = marked->messages;
    unsigned line = 1;
    unsigned column = 1;
    for (const char *at = whole_xml(marked->tree); *at; at++) {
        if (*at == '`') {
            assert_non_null(*message);
            text_add(diagnostics, "%u:%u: %s\n", line, column, *message++);
            continue;
        }
        text_add(xml, "%c", *at);
        bool continues_character = (*at & 0xC0) == 0x80;
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + !continues_character;
    }
    assert_null(*message);
}

void expect_complaint(const complaint *expected) {
    text xml = {0};
    text diagnostics = {0};
    read_marks(expected, &xml, &diagnostics);
    verdict wanted = expected->verdict;
    rig.options.strict = wanted == FAILS_STRICT_CHECK;
    bool accepted = wanted <= LOADS ? try_load(text_of(&xml)) : try_check(text_of(&xml));
    assert_string_equal(text_of(&rig.diagnostics), text_of(&diagnostics));
    assert_int_equal(accepted, wanted == LOADS || wanted == PASSES_CHECK);
    text_free(&xml);
    text_free(&diagnostics);
}

void test_complaint(void **state) {
    expect_complaint(*state);
}
