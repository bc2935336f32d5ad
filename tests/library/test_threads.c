/* The inbox and the executor, with real threads and signals. */
#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/random.h"
#include "support/waiting.h"

static tw_executor *executor;
static tw_inbox *inbox;
static tw_entry safe;

static atomic_int starts;
static atomic_int halts;
static atomic_int category; /* as the last poll saw it */
static atomic_bool brakes_hold;

static tw_status drive_start(tw_node *node) {
    (void)node;
    starts++;
    return TW_RUNNING;
}

static tw_status drive_tick(tw_node *node) {
    (void)node;
    return TW_RUNNING;
}

static void drive_halt(tw_node *node) {
    (void)node;
    halts++;
}

static bool drive_stopped(tw_node *node) {
    category = (int)tw_how_to_stop(node);
    return brakes_hold;
}

/* A guarded action that nothing but a post causes to be ticked. */
static void prepare(tw_executor_options options) {
    add_type((tw_node_type){.name = "Drive",
                            .behavior = &(tw_behavior){.start = drive_start,
                                                       .tick = drive_tick,
                                                       .halt = drive_halt,
                                                       .stopped = drive_stopped,
                                                       .stop_deadline_ms = PATIENCE_MS}});
    load("<ReactiveSequence><ScriptCondition code='safe'/><Drive/></ReactiveSequence>");
    safe = entry_named("safe");
    tw_write(rig.instance, safe, tw_bool(true), 0);
    starts = halts = 0;
    category = -1;
    brakes_hold = true;
    options.period = A_DAY;
    executor = tw_executor_create(rig.instance, &options);
    inbox = tw_executor_inbox(executor);
}

static int tear_down(void **state) {
    brakes_hold = true;
    tw_executor_destroy(executor);
    executor = NULL;
    return rig_tear_down(state);
}

static pthread_t spawn(void *(*run)(void *), void *argument) {
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, run, argument), 0);
    return thread;
}

/* A poster is suspended by a page fault, as it copies its text. */

static atomic_bool suspended;
static atomic_bool may_go_on;

static void suspend(int signal_number) {
    (void)signal_number;
    suspended = true;
    while (!may_go_on)
        poll(NULL, 0, 1);
}

static void *post_page(void *page) {
    tw_posting batch[] = {{.entry = safe, .value = tw_bool(true)},
                          {.entry = safe, .value = tw_text_of_size(page, 1)}};
    return tw_post_together(inbox, batch, 2) == TW_POSTED ? page : NULL;
}

DEFINE_TEST(a_suspended_poster_holds_nothing_back) {
    prepare((tw_executor_options){.restart_on_finish = true, .inbox_capacity = 3});
    char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = '1';
    mprotect(page, 1, PROT_NONE);
    struct sigaction usual;
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = suspend}, &usual);
    pthread_t poster = spawn(post_page, page);
    WAIT_UNTIL(suspended)
    for (int i = 0; i < 10; i++) {
        assert_int_equal(tw_post(inbox, safe, tw_bool(i % 2 == 0)), TW_POSTED);
        assert_true(becomes_due(executor, 0));
        tw_executor_step(executor);
        assert_int_equal(halts, (i + 1) / 2);
    }
    tw_post_halt(inbox, TW_STOP_KEEP_POWER);
    assert_int_equal(tw_executor_step(executor), TW_IDLE);
    uint32_t writes = tw_entry_stamp(rig.instance, safe).writes;
    assert_int_equal(writes, 11);

    mprotect(page, 1, PROT_READ);
    may_go_on = true;
    void *posted = NULL;
    pthread_join(poster, &posted);
    sigaction(SIGSEGV, &usual, NULL);
    munmap(page, 1);
    assert_non_null(posted);
    tw_executor_step(executor);
    assert_int_equal(tw_entry_stamp(rig.instance, safe).writes, writes + 2);
}

/* Each poster counts up in its own entries: a number, and in the same post, its bytes as a text.
 * The last poster is a signal handler that interrupts the others. */

enum { THREADS = 3, POSTERS = THREADS + 1, NUMBERS = 50000, LONGEST_BATCH = 4 };

typedef struct poster {
    tw_entry number;
    tw_entry bytes;
    dice chance;
    int64_t sent;
    uint32_t refusals;
    int64_t received; /* the ticking thread's */
} poster;

static poster posters[POSTERS];
static atomic_int disorders;
static atomic_int posters_left;
static atomic_flag in_handler = ATOMIC_FLAG_INIT;

static void post_batch(poster *self, int numbers) {
    tw_posting batch[LONGEST_BATCH];
    for (int i = 0; i < numbers; i++)
        batch[i] = (tw_posting){.entry = self->number, .value = tw_int(self->sent + 1 + i)};
    int64_t last = self->sent + numbers;
    batch[numbers] =
        (tw_posting){.entry = self->bytes, .value = tw_text_of_size((char *)&last, sizeof last)};
    if (tw_post_together(inbox, batch, (size_t)numbers + 1) == TW_POSTED)
        self->sent = last;
    else
        self->refusals++;
}

static void post_from_handler(int signal_number) {
    (void)signal_number;
    if (atomic_flag_test_and_set(&in_handler))
        return;
    post_batch(&posters[THREADS], 1);
    atomic_flag_clear(&in_handler);
}

static void *post_batches(void *argument) {
    poster *self = argument;
    while (self->sent < NUMBERS) {
        post_batch(self, 1 + (int)roll(&self->chance, LONGEST_BATCH - 1));
        if (one_in(&self->chance, 8))
            sched_yield();
    }
    posters_left--;
    return NULL;
}

static void check_order(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    for (poster *from = posters; from < posters + POSTERS; from++)
        if (event->entry == from->number)
            disorders += tw_read(instance, from->number).as.integer != ++from->received;
}

static void check_batches(void *context, tw_instance *instance, tw_time now) {
    (void)context, (void)now;
    for (poster *from = posters; from < posters + POSTERS; from++) {
        tw_value bytes = tw_read(instance, from->bytes);
        int64_t last = 0;
        if (bytes.type == TW_TEXT)
            memcpy(&last, bytes.as.text, sizeof last);
        disorders += last != from->received;
    }
}

DEFINE_TEST(posts_are_whole_and_in_order_and_halts_get_through_a_flood) {
    static const char *const names[] = {"n0", "d0", "n1", "d1", "n2", "d2", "n3", "d3"};
    rig.options.entries = names;
    rig.options.entry_count = TW_COUNT(names);
    prepare((tw_executor_options){.inbox_capacity = 11, .before_tick = check_batches});
    for (size_t i = 0; i < POSTERS; i++)
        posters[i] = (poster){.number = entry_named(names[2 * i]),
                              .bytes = entry_named(names[2 * i + 1]),
                              .chance = {i}};
    static tw_observer observer = {.notify = check_order};
    tw_observe(rig.instance, &observer);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = post_from_handler}, NULL);
    posters_left = THREADS;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = spawn(post_batches, &posters[i]);
    WAIT_UNTIL(tw_inbox_overflows(inbox))
    assert_true(tw_executor_start(executor, NULL));

    for (int round = 1; posters_left || round == 1; round++) {
        for (size_t i = 0; i < THREADS; i++)
            pthread_kill(threads[i], SIGUSR1);
        WAIT_UNTIL(starts == round)
        tw_post_halt(inbox, TW_STOP_KEEP_POWER);
        WAIT_UNTIL(halts == round)
        assert_int_equal(starts, round);
        raise(SIGUSR1);
        tw_post_resume(inbox);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_true(tw_executor_stop(executor, TW_STOP_KEEP_POWER));
    assert_int_equal(disorders, 0);
    uint32_t refusals = 0;
    for (size_t i = 0; i < POSTERS; i++) {
        assert_int_equal(posters[i].received, posters[i].sent);
        refusals += posters[i].refusals;
    }
    assert_int_equal(tw_inbox_overflows(inbox), refusals);
}

DEFINE_TEST(no_post_is_slept_through) {
    prepare((tw_executor_options){.restart_on_finish = true});
    assert_true(tw_executor_start(executor, NULL));
    for (int round = 1; round <= 1000; round++) {
        WAIT_UNTIL(starts == round)
        tw_post(inbox, safe, tw_bool(false));
        WAIT_UNTIL(halts == round)
        tw_post(inbox, safe, tw_bool(true));
    }
}

DEFINE_TEST(no_stop_is_slept_through) {
    prepare((tw_executor_options){0});
    for (int round = 0; round < 300; round++) {
        tw_post_resume(inbox);
        assert_true(tw_executor_start(executor, NULL));
        assert_true(tw_executor_stop(executor, TW_STOP_KEEP_POWER));
        assert_int_equal(halts, starts);
    }
}

static void *stop_executor(void *context) {
    return tw_executor_stop(executor, TW_STOP_KEEP_POWER) ? context : NULL;
}

DEFINE_TEST(a_stop_can_grow_more_severe_but_not_be_resumed) {
    prepare((tw_executor_options){0});
    brakes_hold = false;
    assert_true(tw_executor_start(executor, NULL));
    assert_false(tw_executor_start(executor, NULL));
    WAIT_UNTIL(starts)
    pthread_t stopper = spawn(stop_executor, &rig);
    WAIT_UNTIL(category == TW_STOP_KEEP_POWER)
    tw_post_halt(inbox, TW_STOP_CUT_POWER);
    tw_post_resume(inbox);
    WAIT_UNTIL(category == TW_STOP_CUT_POWER)
    assert_int_equal(tw_executor_status(executor), TW_RUNNING);
    brakes_hold = true;
    void *clean = NULL;
    pthread_join(stopper, &clean);
    assert_non_null(clean);
    assert_int_equal(starts, 1);
    assert_int_equal(tw_executor_status(executor), TW_IDLE);
}

static int count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    int count = 0;
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

static void expect_refusal(tw_thread_options options, const char *words) {
    int threads = count_threads();
    assert_false(tw_executor_start(executor, &options));
    assert_contains(tw_executor_error(executor), words);
    assert_int_equal(starts, 0);
    WAIT_UNTIL(count_threads() <= threads)
}

static cpu_set_t ticking_cpus;

static void note_cpus(void *context, tw_instance *instance, tw_time now) {
    (void)context, (void)instance, (void)now;
    sched_getaffinity(0, sizeof ticking_cpus, &ticking_cpus);
}

DEFINE_TEST(thread_options_are_obeyed_or_refused_by_name) {
    prepare((tw_executor_options){.before_tick = note_cpus});
    unsigned cpu = UINT16_MAX;
    expect_refusal((tw_thread_options){.cpus = &cpu, .cpu_count = 1}, "affinity");
    expect_refusal((tw_thread_options){.priority = 1000}, "priority: Invalid argument (it must be");
    cpu = (unsigned)sched_getcpu();
    assert_true(tw_executor_start(executor, &(tw_thread_options){.cpus = &cpu, .cpu_count = 1}));
    assert_null(tw_executor_error(executor));
    WAIT_UNTIL(starts)
    assert_true(CPU_COUNT(&ticking_cpus) == 1 && CPU_ISSET(cpu, &ticking_cpus));
}

/* Whether the executor agrees with the system on what this process may do. */
static bool is_refused_as(bool allowed, tw_thread_options options, const char *advice) {
    bool started = tw_executor_start(executor, &options);
    tw_executor_stop(executor, TW_STOP_KEEP_POWER);
    return allowed ? started : !started && strstr(tw_executor_error(executor), advice);
}

/* In a process of its own, since limits and locked memory last. */
DEFINE_TEST(a_missing_privilege_is_explained) {
    prepare((tw_executor_options){0});
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_RTPRIO, &(struct rlimit){0});
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0});
        bool may_hurry = !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1});
        bool may_lock = !mlockall(MCL_CURRENT);
        _exit(!is_refused_as(may_hurry, (tw_thread_options){.priority = 1}, "ulimit -r") ||
              !is_refused_as(may_lock, (tw_thread_options){.lock_memory = true}, "ulimit -l"));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

#define EXECUTOR_TEST(function) cmocka_unit_test_setup_teardown(function, rig_set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        EXECUTOR_TEST(a_suspended_poster_holds_nothing_back),
        EXECUTOR_TEST(posts_are_whole_and_in_order_and_halts_get_through_a_flood),
        EXECUTOR_TEST(no_post_is_slept_through),
        EXECUTOR_TEST(no_stop_is_slept_through),
        EXECUTOR_TEST(a_stop_can_grow_more_severe_but_not_be_resumed),
        EXECUTOR_TEST(thread_options_are_obeyed_or_refused_by_name),
        EXECUTOR_TEST(a_missing_privilege_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
