/* Leaves with the seven callbacks of a state. */
#include "support/checkpoints.h"
#include "support/machines.h"
#include "support/random_tree.h"

/* <Step do='RS'/> answers as <A> does, from the first letter at each entry. At 'T' it ends with the
 * outcome "timeout". <Step breaks='enter'/> fails in that callback. */
enum { DO, BREAKS, OUTCOMES };

typedef struct ledger {
    bool is_started;
    bool is_entered;
    bool is_paused;
} ledger;

static ledger ledgers[1 << 14]; /* by node */
static size_t entries;

static ledger *note(const tw_node *node, const char *call) {
    note_call("%s:%s", tw_node_at(rig.program, tw_id(node))->name, call);
    assert_true(tw_id(node) < TW_COUNT(ledgers));
    return &ledgers[tw_id(node)];
}

static void change(bool *flag, bool to) {
    assert_int_not_equal(*flag, to);
    *flag = to;
}

static void break_in(tw_node *node, const char *call) {
    tw_value breaks = tw_peek(node, BREAKS);
    if (breaks.type == TW_TEXT && !strcmp(breaks.as.text, call))
        tw_fail(node, "it broke");
}

static void start(const tw_node *node) {
    change(&note(node, "start")->is_started, true);
}

static void stop(const tw_node *node) {
    ledger *own = note(node, "stop");
    assert_false(own->is_entered);
    change(&own->is_started, false);
}

static void enter(tw_node *node) {
    ledger *own = note(node, "enter");
    assert_true(own->is_started);
    change(&own->is_entered, true);
    entries++;
    break_in(node, "enter");
}

static tw_status execute(tw_node *node) {
    static const char letters[] = "IRSFKE";
    uint32_t *place = tw_state(node);
    const char *answers = tw_peek(node, DO).as.text;
    char letter[] = {answers[(*place)++ % strlen(answers)], '\0'};
    const ledger *own = note(node, letter);
    assert_true(own->is_entered && !own->is_paused);
    break_in(node, "execute");
    return *letter == 'T' ? tw_end_with(node, OUTCOMES, TW_FAILURE, "timeout")
                          : (tw_status)(strchr(letters, *letter) - letters);
}

static void leave(tw_node *node) {
    ledger *own =
        note(node, tw_why_halted(node) ? tw_halt_cause_name(tw_why_halted(node)) : "exit");
    assert_true(own->is_started);
    assert_int_equal(own->is_entered, tw_why_halted(node) != TW_HALT_RESUMED);
    own->is_entered = own->is_paused = false;
    break_in(node, "exit");
}

static void hold(const tw_node *node) {
    change(&note(node, "pause")->is_paused, true);
}

static void go_on(const tw_node *node) {
    change(&note(node, "resume")->is_paused, false);
}

static void add_step(void) {
    static const tw_state_callbacks calls = {start, stop, enter, execute, leave, hold, go_on};
    static const tw_behavior step = {TW_AS_STATE(&calls), .state_size = sizeof(uint32_t)};
    static const tw_port ports[] = {{.name = "do", .type = TW_TEXT, .default_text = "S"},
                                    {.name = "breaks", .type = TW_TEXT},
                                    TW_OUTCOME_PORTS(NULL, "timeout")};
    add_type((tw_node_type){.name = "Step", .behavior = &step, PORTS(ports)});
}

#define STEP(name, answers) "<Step name='" name "' do='" answers "'/>"
#define BREAKING(call) MACHINE(LAST("One", "<Step name='a' breaks='" call "'/>"))

static const story stories[] = {
    {"every leaf of the outermost machine is told of its start and its stop",
     ALWAYS,
     MACHINE(STATE("One", STEP("a", "RT") ON("timeout", "Two") ON("FAILURE", "FAILURE"))
                 LAST("Two", MACHINE(LAST("Inner", STEP("b", "S")) LAST("Never", STEP("c", "S"))))),
     {"a:start b:start c:start a:enter a:R -> RUNNING", "a:T a:exit -> RUNNING",
      "b:enter b:S b:exit a:stop b:stop c:stop -> SUCCESS", "halt | -> OK"}},
    {"a pre-empted state exits before the stop",
     ALWAYS,
     MACHINE(LAST("One", STEP("a", "R"))),
     {"a:start a:enter a:R -> RUNNING", "preempt | a:preempted a:stop -> FAILURE",
      "a:start a:enter a:R -> RUNNING", "halt | a:requested a:stop -> OK"}},
    {"so does one that a concurrence cuts short",
     ALWAYS,
     CONCURRENCE(STATE("One", STEP("a", "R")) STATE("Two", "<B/>") ON("Two:SUCCESS", "SUCCESS")),
     {"a:start a:enter a:R B:S a:preempted a:stop -> SUCCESS"}},
    {"an error in enter", ALWAYS, BREAKING("enter"), {"a:start a:enter a:error a:stop -> ERROR"}},
    {"an error in execute",
     ALWAYS,
     BREAKING("execute"),
     {"a:start a:enter a:S a:error a:stop -> ERROR"}},
    {"an error in exit", ALWAYS, BREAKING("exit"), {"a:start a:enter a:S a:exit a:stop -> ERROR"}},
    {"the stop waits for a clean-up",
     ALWAYS,
     MACHINE(LAST("One", "<Finally><A do='R'/>" STEP("a", "RS") "</Finally>")),
     {"a:start A:R -> RUNNING", "halt | A:halt(requested) a:enter a:R -> STOPPING",
      "poll | a:S a:exit a:stop -> OK"}},
    {"with no machine, each run has its start and its stop",
     ALWAYS,
     STEP("a", "RS"),
     {"a:start a:enter a:R -> RUNNING", "a:S a:exit a:stop -> SUCCESS"}},
    {"a pause tells the leaves that can take one, and halts the others",
     ALWAYS,
     "<Parallel>" STEP("a", "R") "<B do='R'/><Sleep msec='9'/></Parallel>",
     {"a:start a:enter a:R B:R -> RUNNING", "pause pause poll | a:pause B:halt(paused) -> OK",
      "resume resume | a:resume a:R B:R -> RUNNING",
      "pause | a:pause B:halt(paused) B:R -> RUNNING",
      "halt | a:requested a:stop B:halt(requested) -> OK", "resume poll | -> OK"}},
};

static void test_with_steps(void **state) {
    add_step();
    test_story(state);
}

DEFINE_TEST(a_resumed_run_has_a_start_before_the_old_action_is_cancelled) {
    static const char tree[] = MACHINE(LAST("One", STEP("a", "RS")));
    add_step();
    put_file(CHECKPOINT, "");
    load(tree);
    PLAY("a:start a:enter a:R -> RUNNING");
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, NULL));
    resume_in(tree, "a:start a:resumed ");
    PLAY("a:enter a:R -> RUNNING", "a:S a:exit a:stop -> SUCCESS");
}

DEFINE_TEST(callbacks_that_could_not_work_are_refused) {
    static const tw_state_callbacks calls = {.pause = hold};
    static const tw_behavior misfits[] = {{TW_AS_STATE(&calls)},
                                          {.tick = keep_running, .state_callbacks = &calls}};
    for (size_t i = 0; i < TW_COUNT(misfits); i++)
        assert_false(tw_add_type(rig.registry, &(tw_node_type){"Misfit", .behavior = &misfits[i]}));
}

/* With a Step for each B. */
static void load_random_steps(dice *d) {
    text xml = {0};
    write_random_tree(d, &xml, &rig.options);
    text_clear(&rig.scratch);
    const char *rest = text_of(&xml);
    for (const char *leaf; (leaf = strstr(rest, "<B ")); rest = leaf + strlen("<B "))
        text_add(&rig.scratch, "%.*s<Step ", (int)(leaf - rest), rest);
    text_add(&rig.scratch, "%s", rest);
    text_free(&xml);
    assert_true(try_load(text_of(&rig.scratch)));
}

DEFINE_TEST(each_enter_has_one_exit_within_one_start_and_stop) {
    enum { SEEDS = 600, STEPS = 40 };
    add_step();
    entries = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        dice d = {seed};
        load_random_steps(&d);
        for (int i = 0; i < STEPS; i++) {
            if (one_in(&d, 8))
                tw_pause_leaves(rig.instance, rig.now);
            else
                tw_resume_leaves(rig.instance);
            take_step(rig.instance, random_step(&d, &rig.now));
        }
        take_step(rig.instance, (host_step){.now = rig.now, .call = HALT});
        for (int i = 0; rig.instance->stopping_count && i < STEPS; i++) {
            rig.now.steady += TW_SECOND;
            tw_poll(rig.instance, rig.now);
        }
        for (tw_node_id node = 0; node < tw_node_count(rig.program); node++)
            if (ledgers[node].is_started || ledgers[node].is_entered)
                fail_msg("seed %u: node %u was not ended", seed, (unsigned)node);
    }
    assert_true(entries > SEEDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_resumed_run_has_a_start_before_the_old_action_is_cancelled),
        TEST(callbacks_that_could_not_work_are_refused),
        TEST(each_enter_has_one_exit_within_one_start_and_stop),
    };
    return RUN_TABLE(stories, test_with_steps) + cmocka_run_group_tests(tests, NULL, NULL);
}
