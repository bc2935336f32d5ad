/* Times the way from a post to an action's halt callback, with the executor's thread asleep, and
 * what a post costs its poster. */
#include <err.h>
#include <semaphore.h>
#include <stdlib.h>
#include <time.h>

#include <tickwood/tickwood.h>

#include "samples.h"

enum { DEFAULT_SAMPLES = 2000, POSTS_PER_SAMPLE = TW_DEFAULT_INBOX_CAPACITY };

static const char xml[] =
    "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
    "  <ReactiveSequence> <ScriptCondition code='range > 0.5'/> <Drive/> </ReactiveSequence>"
    "</BehaviorTree></root>";

typedef struct robot {
    tw_instance *instance;
    tw_entry range;
    sem_t changed; /* Drive has started or been halted */
    int64_t halted_at;
} robot;

static tw_status drive_start(tw_node *node) {
    sem_post(&((robot *)tw_context(node))->changed);
    return TW_RUNNING;
}

static tw_status drive_tick(tw_node *node) {
    (void)node;
    return TW_RUNNING;
}

static void drive_halt(tw_node *node) {
    robot *self = tw_context(node);
    self->halted_at = tw_now().steady;
    sem_post(&self->changed);
}

/* Its period is so long that only posts cause ticks. */
static tw_executor *make_executor(const robot *self, bool quiet_values) {
    tw_executor_options options = {.period = 3600 * TW_SECOND, .quiet_values = quiet_values};
    tw_write(self->instance, self->range, tw_real(2), 0);
    tw_executor *executor = tw_executor_create(self->instance, &options);
    if (!executor)
        err(3, "cannot make an executor");
    return executor;
}

static void report(const char *what, double *samples, size_t count) {
    printf("%-34s %12.0f %12.0f\n", what, percentile(samples, count, 50),
           percentile(samples, count, 99));
}

static void time_halts(robot *self, bool by_value, double *samples, size_t count) {
    tw_executor *executor = make_executor(self, false);
    tw_inbox *inbox = tw_executor_inbox(executor);
    if (!tw_executor_start(executor, NULL))
        errx(3, "%s", tw_executor_error(executor));
    for (size_t i = 0; i < count; i++) {
        if (i) {
            tw_post(inbox, self->range, tw_real(2));
            tw_post_resume(inbox);
        }
        sem_wait(&self->changed);
        /* Long enough for the thread to fall asleep, and its core too. */
        nanosleep(&(struct timespec){.tv_nsec = TW_MILLISECOND}, NULL);
        int64_t posted_at = tw_now().steady;
        if (by_value)
            tw_post(inbox, self->range, tw_real(0.1));
        else
            tw_post_halt(inbox, TW_STOP_CUT_POWER);
        sem_wait(&self->changed);
        samples[i] = (double)(self->halted_at - posted_at);
    }
    tw_executor_destroy(executor);
    report(by_value ? "unsafe value to halt callback" : "posted halt to halt callback", samples,
           count);
}

static void time_posts(robot *self, bool quiet, double *samples, size_t count) {
    tw_executor *executor = make_executor(self, quiet);
    tw_inbox *inbox = tw_executor_inbox(executor);
    for (size_t i = 0; i < count; i++) {
        int64_t start = tw_now().steady;
        for (int post = 0; post < POSTS_PER_SAMPLE; post++)
            if (tw_post(inbox, self->range, tw_real(0.1)) != TW_POSTED)
                errx(3, "a post was refused");
        samples[i] = (double)(tw_now().steady - start) / POSTS_PER_SAMPLE;
        tw_executor_step(executor);
    }
    tw_executor_destroy(executor);
    report(quiet ? "one post, without a wake-up" : "one post, with its system call", samples,
           count);
}

int main(int argc, char **argv) {
    char *rest = "";
    size_t count = argc > 1 ? strtoul(argv[1], &rest, 10) : DEFAULT_SAMPLES;
    double *samples = argc <= 2 && count && !*rest ? calloc(count, sizeof *samples) : NULL;
    if (!samples)
        errx(2, "usage: tickwood-latency [SAMPLES]");
    robot self = {0};
    sem_init(&self.changed, 0, 0);
    tw_registry *registry = tw_registry_create(NULL);
    tw_behavior drive = {
        .start = drive_start, .tick = drive_tick, .halt = drive_halt, .context = &self};
    tw_add_type(registry, &(tw_node_type){.name = "Drive", .behavior = &drive});
    tw_program *program = tw_load_text(registry, xml, NULL);
    self.instance = tw_instance_create(program);
    if (!self.instance)
        errx(3, "cannot load the tree");
    self.range = tw_find_entry(program, "range");

    printf("%-34s %12s %12s\n", "", "median ns", "99th ns");
    time_halts(&self, true, samples, count);
    time_halts(&self, false, samples, count);
    time_posts(&self, true, samples, count);
    time_posts(&self, false, samples, count);

    tw_instance_destroy(self.instance);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    free(samples);
    return 0;
}
