/* Operators on threads of their own, whose commands come late and come again. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "support/random.h"
#include "support/waiting.h"

enum { OPERATORS = 3, ROUNDS = 500, REMEMBERED = 8 };

/* Nothing passes unasked, and each transition counts itself. */
#define STATE(name, next)                                                       \
    "<State name='" name "'><AlwaysSuccess/><Transition on='SUCCESS' to='" next \
    "' autonomy='full' do='taken += 1'/><Transition if='taken &lt; 0' to='SUCCESS'/></State>"
#define RING "<StateMachine>" STATE("P", "Q") STATE("Q", "R") STATE("R", "P") "</StateMachine>"

typedef struct sighting {
    uint64_t request;
    uint64_t visit;
    char name[sizeof "P->Q"];
} sighting;

typedef struct operator_thread {
    pthread_t thread;
    dice dice;
    sighting sightings[REMEMBERED];
    uint64_t passed[ROUNDS]; /* the visits that it approved or forced */
    size_t pass_count;
    size_t refusals;
    size_t faults; /* cmocka is for one thread */
} operator_thread;

static tw_supervisor *supervisor;
static operator_thread operators[OPERATORS];
static atomic_int at_work;

static void look(operator_thread *self, sighting *into, uint64_t *version) {
    tw_snapshot *now = tw_supervisor_snapshot(supervisor);
    self->faults += now->version < *version;
    *version = now->version;
    if (now->request_count) {
        /* A picture of two moments could show a request whose state is not active. */
        self->faults += now->state_count != 2 || *now->states[1].name != *now->requests[0].way.name;
        *into = (sighting){.request = now->requests[0].id, .visit = now->states[1].visit};
        memcpy(into->name, now->requests[0].way.name, sizeof into->name);
    }
    tw_snapshot_destroy(now);
}

static tw_receipt command(tw_verb verb, uint64_t id, const char *name) {
    return tw_supervisor_ask(supervisor, &(tw_command){.verb = verb, .id = id, .name = name},
                             PATIENCE_MS * TW_MILLISECOND);
}

static void *operate(void *context) {
    operator_thread *self = context;
    uint64_t version = 0;
    for (int round = 0; round < ROUNDS; round++) {
        sighting *meant = &PICK(&self->dice, self->sightings);
        if (one_in(&self->dice, 2))
            look(self, meant, &version);
        if (one_in(&self->dice, 10)) {
            command(one_in(&self->dice, 2) ? TW_VERB_PAUSE : TW_VERB_LOCK, 0, meant->name);
            command(TW_VERB_RESUME, 0, NULL);
        }
        tw_receipt receipt = one_in(&self->dice, 3)
                                 ? command(TW_VERB_FORCE, meant->visit, meant->name)
                                 : command(TW_VERB_APPROVE, meant->request, NULL);
        self->faults += receipt.state != TW_COMMAND_DONE && receipt.state != TW_COMMAND_REFUSED;
        self->refusals += receipt.state == TW_COMMAND_REFUSED;
        if (receipt.state == TW_COMMAND_DONE) {
            self->faults += !*meant->name || !strstr(receipt.subject, meant->name);
            self->passed[self->pass_count++] = meant->visit;
        }
    }
    at_work--;
    return NULL;
}

static void start_operators(uint64_t seed) {
    at_work = OPERATORS;
    for (size_t i = 0; i < OPERATORS; i++) {
        operators[i] = (operator_thread){.dice = {seed + i}};
        assert_int_equal(pthread_create(&operators[i].thread, NULL, operate, &operators[i]), 0);
    }
}

static int compare_ids(const void *left, const void *right) {
    const uint64_t *a = left;
    const uint64_t *b = right;
    return (*a > *b) - (*a < *b);
}

/* Returns how many visits were let pass. */
static size_t join_operators(void) {
    uint64_t visits[OPERATORS * ROUNDS];
    size_t count = 0;
    for (size_t i = 0; i < OPERATORS; i++)
        pthread_join(operators[i].thread, NULL);
    for (size_t i = 0; i < OPERATORS; i++) {
        assert_int_equal(operators[i].faults, 0);
        assert_int_not_equal(operators[i].refusals, 0);
        memcpy(visits + count, operators[i].passed, operators[i].pass_count * sizeof *visits);
        count += operators[i].pass_count;
    }
    qsort(visits, count, sizeof *visits, compare_ids);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += !i || visits[i] != visits[i - 1];
    assert_int_not_equal(distinct, 0);
    return distinct;
}

static void begin_ring(void) {
    static const char *const entries[] = {"taken"};
    rig.options.entries = entries;
    rig.options.entry_count = 1;
    load(RING);
    tw_write(rig.instance, entry_named("taken"), tw_real(0), 0);
    assert_true(tw_supervisor_attach(supervisor, rig.instance));
}

/* Returns how many transitions were taken. */
static size_t end_ring(void) {
    size_t taken = (size_t)tw_read(rig.instance, entry_named("taken")).as.real;
    unload();
    tw_supervisor_detach(supervisor);
    return taken;
}

DEFINE_TEST(each_transition_is_one_that_an_operator_saw) {
    supervisor = tw_supervisor_create(TW_AUTONOMY_LOW, NULL);
    begin_ring();
    tw_executor *executor = tw_executor_create(
        rig.instance, &(tw_executor_options){.period = TW_MILLISECOND / 4,
                                             .gate = tw_supervisor_gate(supervisor)});
    assert_true(tw_executor_start(executor, NULL));
    start_operators(1);
    size_t passed = join_operators();
    uint64_t ticks = tw_executor_measure(executor).ticks;
    WAIT_UNTIL(tw_executor_measure(executor).ticks > ticks + 2);
    tw_executor_destroy(executor);
    assert_int_equal(end_ring(), passed);
    tw_supervisor_destroy(supervisor);
}

DEFINE_TEST(instances_come_and_go_meanwhile) {
    supervisor = tw_supervisor_create(TW_AUTONOMY_LOW, NULL);
    dice d = {2};
    size_t taken = 0;
    start_operators(10);
    while (at_work) {
        begin_ring();
        do {
            tw_supervisor_tick(supervisor, tw_now());
            nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
        } while (!one_in(&d, 20));
        taken += end_ring();
        tw_supervisor_idle(supervisor);
    }
    assert_in_range(taken, 1, join_operators());
    tw_supervisor_destroy(supervisor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_transition_is_one_that_an_operator_saw),
        TEST(instances_come_and_go_meanwhile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
