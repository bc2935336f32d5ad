/* Random edits of random trees and machines while they run. The stand-ins fail the test if they are
 * started or halted out of turn. */
#include <stdlib.h>

#include "support/edits.h"
#include "support/random_tree.h"
#include "support/stand_ins.h"
#include "support/tape.h"

enum {
    SWAPS = 10000,
    EDITS_OF_A_TREE = 25,
    LARGEST_FIRST_FILE = 2500,
    MOST_LINES = 4000,
    LINE_SIZE = 320
};

/* A random tree has one tag on each line. */
typedef struct file {
    char lines[MOST_LINES][LINE_SIZE];
    size_t count;
} file;

typedef struct range {
    size_t first;
    size_t end;
} range;

static file running;
static file edited;
static unsigned last_name;
static text doomed;      /* the lines of the leaves that the edit may halt */
static bool is_sweeping; /* by the documented rules, it may halt others too */
static struct { unsigned swaps, waits, errors, refusals, halts, survivors; } seen;

static bool starts_with(const char *line, const char *start) {
    return !strncmp(line, start, strlen(start));
}

static int nesting_of(const char *line) {
    return starts_with(line, "</") ? -1 : !strstr(line, "/>");
}

static range element_at(const file *f, size_t first) {
    range element = {first, first + 1};
    for (int depth = nesting_of(f->lines[first]); depth > 0;)
        depth += nesting_of(f->lines[element.end++]);
    return element;
}

static size_t parent_of(const file *f, size_t line) {
    for (int depth = 0; depth < 1;)
        depth += nesting_of(f->lines[--line]);
    return line;
}

static bool holds(const file *f, range lines, const char *word) {
    while (lines.first < lines.end && !strstr(f->lines[lines.first], word))
        lines.first++;
    return lines.first < lines.end;
}

static char *add_line(file *f, const char *line, size_t size) {
    assert_true(f->count < MOST_LINES && size < LINE_SIZE - 20);
    char *to = memcpy(f->lines[f->count++], line, size);
    to[size] = '\0';
    return to;
}

/* Each scripted leaf has a name of its own, at its end. */
static void name_anew(char *line) {
    char *name = strstr(line, " name='L");
    if (name || starts_with(line, "<A ") || starts_with(line, "<B ") || starts_with(line, "<Slow "))
        (void)snprintf(name ? name : strstr(line, "/>"), 20, " name='L%u'/>", ++last_name);
}

static void copy_lines(range lines, bool renames) {
    for (size_t i = lines.first; i < lines.end; i++) {
        char *line = add_line(&edited, running.lines[i], strlen(running.lines[i]));
        if (renames)
            name_anew(line);
    }
}

static void doom(range lines) {
    for (size_t i = lines.first; i < lines.end; i++)
        text_add(&doomed, "%s", running.lines[i]);
}

static void note_reach(range lines) {
    is_sweeping |= holds(&running, lines, "utonomy") || holds(&running, lines, "<SubTree");
}

static bool minds_positions(const char *parent) {
    static const char *const tolerant[] = {
        "<Sequence",    "<Fallback", "<Reactive",    "<Async",      "<Parallel",
        "<Nonblocking", "<State",    "<Concurrence", "<RoundRobin", "<Persistent"};
    for (size_t i = 0; i < TW_COUNT(tolerant); i++)
        if (starts_with(parent, tolerant[i]))
            return false;
    return true;
}

static void change_a_digit(dice *d, char *line) {
    char *digit = strpbrk(line, "012");
    if (digit)
        *digit = (char)('0' + (*digit - '0' + 1 + (int)roll(d, 2)) % 3);
}

/* Transitions to the state now lead to the next. */
static void remove_state(range state) {
    range machine = element_at(&running, parent_of(&running, state.first));
    char name = running.lines[state.first][strlen("<State name='S")];
    copy_lines((range){state.end, running.count}, false);
    note_reach(machine);
    for (size_t i = machine.first; i < machine.end - (state.end - state.first); i++)
        for (char *at = edited.lines[i]; (at = strstr(at, "='S")); at += 3)
            if (at[3] == name && at[4] == '\'' && !starts_with(edited.lines[i], "<State "))
                at[3] = (char)('0' + (name - '0' + 1) % 3);
    is_sweeping |= holds(&running, (range){machine.first + 1, machine.end}, "<StateMachine");
}

/* As in a file: 'L12'. `end` is just after the name in the rig's calls. */
static const char *quoted_name(const char *end) {
    static char quoted[24];
    const char *name = end;
    while (*name != 'L')
        name--;
    (void)snprintf(quoted, sizeof quoted, "'%.*s'", (int)(end - name), name);
    return quoted;
}

/* Mostly in a parent or a grandparent of a leaf that runs. */
static size_t choose_line(dice *d) {
    range among = {1, running.count - 1};
    const char *runs = strstr(text_of(&rig.calls), ":R ");
    for (size_t line = 0; runs && line < running.count; line++) {
        if (!strstr(running.lines[line], quoted_name(runs)) || one_in(d, 8))
            continue;
        line = parent_of(&running, line);
        among = element_at(
            &running, one_in(d, 3) && parent_of(&running, line) ? parent_of(&running, line) : line);
        break;
    }
    for (;;) {
        size_t line = among.first + roll(d, (uint32_t)(among.end - among.first));
        if (nesting_of(running.lines[line]) >= 0 &&
            !starts_with(running.lines[line], "<BehaviorTree"))
            return line;
    }
}

static void edit_at_random(dice *d) {
    size_t line = choose_line(d);
    range it = element_at(&running, line);
    range next = nesting_of(running.lines[it.end]) < 0 ? (range){it.end, it.end}
                                                       : element_at(&running, it.end);
    bool is_state = starts_with(running.lines[line], "<State ");
    is_sweeping = minds_positions(running.lines[parent_of(&running, line)]);
    note_reach(it);
    text_clear(&doomed);
    edited.count = 0;
    copy_lines((range){0, it.first}, false);
    switch (roll(d, 5)) {
    case 0: /* removed */
        doom(it);
        if (!is_state)
            break;
        remove_state(it);
        return;
    case 1: /* a copy before it */
        copy_lines(it, true);
        if (is_state)
            (void)snprintf(edited.lines[line], LINE_SIZE, "<State name='T%u'>", ++last_name);
        copy_lines(it, false);
        break;
    case 2: /* after its next sibling */
        note_reach(next);
        copy_lines(next, false);
        copy_lines(it, false);
        it.end = next.end;
        break;
    case 3: /* changed; a transition is rewired */
        doom(it);
        copy_lines(it, false);
        change_a_digit(d, edited.lines[line]);
        break;
    default: /* wrapped */
        doom(it);
        add_line(&edited, "<Sequence>", strlen("<Sequence>"));
        copy_lines(it, false);
        add_line(&edited, "</Sequence>", strlen("</Sequence>"));
    }
    copy_lines((range){it.end, running.count}, false);
}

static const char *xml_of(const file *f) {
    text_clear(&rig.scratch);
    for (size_t i = 0; i < f->count; i++)
        text_add(&rig.scratch, "%s\n", f->lines[i]);
    return text_of(&rig.scratch);
}

static void load_random_tree(dice *d) {
    text xml = {0};
    do {
        text_clear(&xml);
        write_random_tree(d, &xml, &rig.options);
    } while (xml.size > LARGEST_FIRST_FILE);
    running.count = 0;
    for (const char *line = text_of(&xml); *line; line = strchr(line, '\n') + 1)
        name_anew(add_line(&running, line, strcspn(line, "\n")));
    text_free(&xml);
    assert_true(try_load(xml_of(&running)));
}

static void check_halts(void) {
    const char *calls = text_of(&rig.calls);
    for (const char *halt = calls; (halt = strstr(halt, ":halt(edited")); halt++) {
        const char *quoted = quoted_name(halt);
        if (!is_sweeping && !strstr(text_of(&doomed), quoted))
            fail_msg("%s was disturbed, in\n%s", quoted, xml_of(&edited));
        seen.halts++;
    }
}

static void drive(dice *d, text *states) {
    host_step step = random_step(d, &rig.now);
    take_step(rig.instance, step);
    if (states && step.call == TICK)
        tape_add_state(states, rig.instance);
}

static void swap_at_random(dice *d, text *states) {
    edit_at_random(d);
    if (!prepare_edit(xml_of(&edited)))
        return;
    text_clear(&rig.calls);
    tw_swap_news news;
    while ((news = step_edit()) == TW_SWAP_WAITING || news == TW_SWAP_FAILED) {
        seen.waits += news == TW_SWAP_WAITING;
        seen.errors += news == TW_SWAP_FAILED;
        drive(d, states);
    }
    assert_int_equal(finish_edit(NULL), news == TW_SWAP_DONE);
    check_halts();
    seen.refusals += news != TW_SWAP_DONE;
    if (news != TW_SWAP_DONE)
        return;
    seen.swaps++;
    seen.survivors += is_sweeping ? 0 : (unsigned)running_leaves;
    running.count = edited.count;
    memcpy(running.lines, edited.lines, edited.count * LINE_SIZE);
}

static void replay_every_run(text *states) {
    tw_recording_error error;
    tw_recording *recording = tw_recording_open(TAPE_PATH, &error);
    for (size_t i = 0; i < tw_recording_run_count(recording); i++) {
        const tw_recorded_run *run = tw_recording_run_at(recording, i);
        tw_replay *replay = tw_replay_open(recording, run->number, &error);
        if (!replay)
            fail_msg("%s", error.text);
        for (tw_moment moment; tape_play_tick(replay, &moment);)
            tape_add_state(states, tw_replay_instance(replay));
        if (tw_replay_fault(replay))
            fail_msg("run %zu: %s", i + 1, tw_replay_fault(replay));
        tw_replay_close(replay);
    }
    tw_recording_close(recording);
}

static void run_with_edits(uint64_t seed, bool records) {
    dice d = {seed};
    text states = {0};
    text replayed = {0};
    load_random_tree(&d);
    tw_swapper *swapper = begin_edits();
    tw_recorder *recorder = records ? tape_record((tw_recorder_options){.waits = true}) : NULL;
    if (recorder)
        tw_swapper_add_follower(swapper, tw_recorder_follower(recorder));
    for (int i = 0; i < EDITS_OF_A_TREE; i++) {
        text_clear(&rig.calls);
        for (int tries = 0; tries < 6 && (!tries || !running_leaves); tries++)
            drive(&d, records ? &states : NULL);
        if (!running_leaves && one_in(&d, 2))
            break;
        swap_at_random(&d, records ? &states : NULL);
    }
    assert_true(tw_recorder_destroy(recorder, NULL));
    tw_halt(rig.instance, rig.now, TW_STOP_KEEP_POWER);
    while (tw_is_stopping(rig.instance))
        tw_poll(rig.instance, rig.now = tw_time_at(rig.now.steady + TW_MILLISECOND));
    assert_int_equal(running_leaves, 0);
    unload();
    if (records)
        replay_every_run(&replayed);
    assert_string_equal(text_of(&replayed), text_of(&states));
    text_free(&states);
    text_free(&replayed);
}

DEFINE_TEST(random_swaps_lose_no_action_and_disturb_no_other) {
    for (uint64_t seed = 1; seen.swaps < SWAPS; seed++)
        run_with_edits(seed, seed % 32 == 0);
    print_message("%u swaps, %u waits, %u errors, %u refusals, %u halts, %u survivors\n",
                  seen.swaps, seen.waits, seen.errors, seen.refusals, seen.halts, seen.survivors);
    assert_true(seen.waits > 50 && seen.errors && seen.refusals && seen.halts > 100 &&
                seen.survivors > 1000);
    text_free(&doomed);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(random_swaps_lose_no_action_and_disturb_no_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
