/* What must hold for every tree. TICKWOOD_TEST_SEEDS sets how many random ones are tried. */
#include <inttypes.h>
#include <stdlib.h>

#include "support/random_tree.h"
#include "support/stand_ins.h"

enum { DEFAULT_SEEDS = 400, STEPS = 40 };

static unsigned seed;
static bool property_held;
static host_step steps[STEPS];

static void load_random_tree(void) {
    dice d = {seed};
    text_clear(&rig.scratch);
    write_random_tree(&d, &rig.scratch, &rig.options);
    /* A node from a later Nav2 release brings a warning. */
    if (!try_load(text_of(&rig.scratch)))
        fail_msg("%s", text_of(&rig.diagnostics));
    tw_time now = {0};
    for (size_t i = 0; i < STEPS; i++)
        steps[i] = random_step(&d, &now);
}

static void for_each_tree(void (*property)(void)) {
    const char *given = getenv("TICKWOOD_TEST_SEEDS");
    unsigned long seeds = given ? strtoul(given, NULL, 10) : DEFAULT_SEEDS;
    property_held = false;
    for (seed = 0; seed < seeds; seed++) {
        load_random_tree();
        property();
    }
    property_held = true;
}

static int show_failing_tree(void **state) {
    if (!property_held)
        fprintf(stderr, "seed %u, dialect %d:\n%s", seed, rig.options.dialect, text_of(&rig.xml));
    return rig_tear_down(state);
}

typedef struct ledger {
    bool *is_running; /* of each node */
    uint32_t running_count;
} ledger;

/* Only the second child of a halted Finally may outlast the nodes above it. */
static bool is_cleaning_up(const ledger *book, tw_node_id node) {
    for (tw_node_id parent; (parent = tw_node_at(rig.program, node)->parent) != TW_NO_NODE;
         node = parent)
        if (node != parent + 1 && !book->is_running[parent] &&
            !strcmp(tw_node_at(rig.program, parent)->type_name, "Finally"))
            return true;
    return false;
}

static void keep_ledger(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    ledger *book = context;
    if (event->kind == TW_EVENT_WROTE)
        return;
    bool *is_running = &book->is_running[event->node];
    bool starts = event->kind == TW_EVENT_STARTED;
    bool goes_on = event->kind == TW_EVENT_ANSWERED && event->status == TW_RUNNING;
    /* A pre-condition, or a node that is stopping, answers without having started. */
    if (event->kind != TW_EVENT_ANSWERED)
        assert_int_equal(*is_running, event->kind == TW_EVENT_HALTED);
    if (goes_on)
        return;
    book->running_count += (uint32_t)starts - (uint32_t)*is_running;
    *is_running = starts;
    for (tw_node_id below = event->node + 1;
         below < tw_node_count(rig.program) &&
         tw_node_at(rig.program, below)->depth > tw_node_at(rig.program, event->node)->depth;
         below++)
        assert_true(!book->is_running[below] || is_cleaning_up(book, below));
}

/* The stand-ins also check the order of their own calls. */
static void ends_each_run_once(void) {
    static bool is_running[1 << 16];
    static ledger book;
    static tw_observer observer = {.notify = keep_ledger, .context = &book};
    assert_in_range(tw_node_count(rig.program), 1, TW_COUNT(is_running));
    book.is_running = is_running;
    tw_observe(rig.instance, &observer);
    for (const host_step *step = steps; step < steps + STEPS; step++) {
        tw_status status = take_step(rig.instance, *step);
        bool goes_on = status == TW_RUNNING || (step->call == POLL && status != TW_ERROR);
        for (tw_node_id node = 0; !goes_on && node < tw_node_count(rig.program); node++)
            assert_true(!is_running[node] ||
                        (tw_is_stopping(rig.instance) && is_cleaning_up(&book, node)));
        assert_true(book.running_count || !running_leaves);
    }
    tw_instance_destroy(rig.instance);
    rig.instance = NULL;
    assert_int_equal(book.running_count, 0);
    assert_int_equal(running_leaves, 0);
}

/* Takes the step, and writes down all that a host can see of it. */
static void describe_step(tw_instance *instance, host_step step, text *seen) {
    text_clear(&rig.calls);
    tw_status status = take_step(instance, step);
    char fault[256] = "";
    if (status == TW_ERROR)
        tw_describe_fault(instance, fault, sizeof fault);
    text_clear(seen);
    text_add(seen, "%s-> %s %s wake=%" PRId64 " stopping=%d", text_of(&rig.calls),
             tw_status_name(status), fault, tw_wake_time(instance), tw_is_stopping(instance));
    static unsigned char state[1 << 16];
    size_t size = tw_encode_state(instance, state, sizeof state);
    for (size_t i = 0; i < size && i < sizeof state; i++)
        text_add(seen, "%02x", state[i]);
    for (tw_entry entry = 0; entry < tw_entry_count(rig.program); entry++) {
        tw_stamp stamp = tw_entry_stamp(instance, entry);
        text_add(seen, " %" PRIu32 "@%" PRId64 "=", stamp.writes, stamp.time);
        text_add_value(seen, tw_read(instance, entry));
    }
}

/* Takes the steps from `first` on with both instances, then destroys `other`. */
static void compare_with(tw_instance *other, size_t first) {
    text seen[2] = {{0}};
    for (size_t i = first; i < STEPS; i++) {
        describe_step(rig.instance, steps[i], &seen[0]);
        describe_step(other, steps[i], &seen[1]);
        assert_string_equal(text_of(&seen[0]), text_of(&seen[1]));
    }
    text_free(&seen[0]);
    text_free(&seen[1]);
    tw_instance_destroy(other);
}

static void take_steps(tw_instance *instance, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        take_step(instance, steps[i]);
}

/* The copy overwrites another past, and is made from an instance that is then gone. */
static void copy_acts_as_original(void) {
    size_t moment = seed % (STEPS / 2);
    tw_instance *original = tw_instance_create(rig.program);
    tw_instance *copy = tw_instance_create(rig.program);
    take_steps(rig.instance, 0, moment);
    take_steps(original, 0, moment);
    take_steps(copy, STEPS / 2, STEPS);
    assert_true(tw_instance_copy(copy, original));
    tw_instance_destroy(original);
    compare_with(copy, moment);
}

static void count_event(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    (void)event;
    ++*(size_t *)context;
}

static void observed_acts_as_unobserved(void) {
    size_t events = 0;
    tw_instance *observed = tw_instance_create(rig.program);
    tw_observer observer = {.notify = count_event, .context = &events};
    tw_observe(observed, &observer);
    compare_with(observed, 0);
    assert_true(events >= STEPS / 2);
}

/* A rare branch may need room late, so the steady state here is a second pass over the same steps.
 */
static void second_pass_allocates_nothing(void) {
    tw_instance *fresh = tw_instance_create(rig.program);
    take_steps(rig.instance, 0, STEPS);
    size_t requests = rig.requests;
    assert_true(tw_instance_copy(rig.instance, fresh));
    take_steps(rig.instance, 0, STEPS);
    assert_int_equal(rig.requests, requests);
    tw_instance_destroy(fresh);
}

DEFINE_TEST(every_started_node_finishes_or_is_halted_once) {
    for_each_tree(ends_each_run_once);
}

DEFINE_TEST(a_copied_instance_behaves_as_its_original) {
    for_each_tree(copy_acts_as_original);
}

DEFINE_TEST(an_observer_changes_nothing) {
    for_each_tree(observed_acts_as_unobserved);
}

DEFINE_TEST(steady_ticks_allocate_nothing) {
    for_each_tree(second_pass_allocates_nothing);
}

static bool type_started[256];

static void mark_type(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    (void)instance;
    for (size_t i = 0; event->kind == TW_EVENT_STARTED && tw_type_at(rig.registry, i); i++)
        type_started[i] |=
            tw_type_at(rig.registry, i) == tw_node_at(rig.program, event->node)->type;
}

static void mark_started_types(void) {
    static tw_observer observer = {.notify = mark_type};
    tw_observe(rig.instance, &observer);
    take_steps(rig.instance, 0, 3);
}

/* So that a new built-in cannot be left out of the properties above. One that is not pure reads the
 * real clock, and so gives no two runs alike. */
DEFINE_TEST(the_random_trees_run_every_built_in_type) {
    for_each_tree(mark_started_types);
    const tw_node_type *type = NULL;
    for (size_t i = 0; (type = tw_type_at(rig.registry, i)); i++)
        if (type->behavior_symbol && type->behavior->flags & TW_PURE && !type_started[i])
            fail_msg("no random tree ran %s (%s)", type->name, type->behavior_symbol);
}

#define PROPERTY(function) cmocka_unit_test_setup_teardown(function, rig_set_up, show_failing_tree)

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(every_started_node_finishes_or_is_halted_once),
        PROPERTY(a_copied_instance_behaves_as_its_original),
        PROPERTY(an_observer_changes_nothing),
        PROPERTY(steady_ticks_allocate_nothing),
        PROPERTY(the_random_trees_run_every_built_in_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
