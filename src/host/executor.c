/* An executor's steps, which every way of running it takes. */
#include "host/executor.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <tickwood/host.h>

#include "core/engine.h"
#include "host/saver.h"
#include "host/waiting.h"

static tw_time read_clock(const tw_executor *executor) {
    const tw_executor_options *options = &executor->options;
    tw_time now = options->clock ? options->clock(options->context) : tw_now();
    if (options->companion.tree_time)
        now.tree = options->companion.tree_time(options->companion.context);
    return now;
}

static tw_time take_time(tw_executor *executor) {
    tw_time now = read_clock(executor);
    executor->time_held = now.tree - tw_tree_time_at(executor, now.tree);
    now.tree -= executor->time_held;
    return now;
}

static void keep_greatest(_Atomic int64_t *greatest, int64_t value) {
    if (value > *greatest)
        *greatest = value;
}

static void report_error(tw_executor *executor) {
    executor->result = TW_ERROR;
    executor->errors++;
    executor->options.on_error(executor->options.context, executor->instance);
}

/* Returns whether there is news for the tree. */
static bool apply_inbox(tw_executor *executor, tw_time now) {
    unsigned news = tw_inbox_apply(executor->inbox, executor->instance, now);
    bool resting = executor->result != TW_RUNNING;
    if (news & TW_INBOX_FAILED) {
        report_error(executor);
    } else if (news & TW_INBOX_HALTED && !resting) {
        executor->result = TW_IDLE;
    } else if (news & TW_INBOX_RESUMED && resting && !executor->winding_up) {
        executor->result = TW_RUNNING;
        executor->status = TW_RUNNING;
        executor->schedule.started = false; /* the rest was not a delay */
    }
    return news & (TW_INBOX_WOKEN | TW_INBOX_RESUMED) ||
           (news & TW_INBOX_WROTE && !executor->options.quiet_values);
}

static void take_new_version(tw_executor *executor, tw_time now) {
    const tw_executor_options *options = &executor->options;
    tw_swap_news news = tw_swapper_step(options->swapper, now);
    executor->awaits_swap = news == TW_SWAP_WAITING || news == TW_SWAP_FAILED;
    executor->instance = tw_swapper_instance(options->swapper);
    if (news == TW_SWAP_FAILED)
        report_error(executor);
    if (news == TW_SWAP_DONE && options->saver)
        tw_saver_move(options->saver, executor->instance);
}

static void obey_gate(tw_executor *executor, tw_gate_state state) {
    if (state == TW_GATE_FAILED)
        report_error(executor);
    if (state == TW_GATE_HALTED && executor->result == TW_RUNNING)
        executor->result = TW_IDLE;
    executor->is_held = state == TW_GATE_SHUT;
    if (!executor->is_held)
        return;
    executor->schedule.started = false; /* the wait is not a delay */
    tw_pause_leases(executor->instance);
}

static bool is_ticking(const tw_executor *executor) {
    return executor->result == TW_RUNNING && !executor->is_held;
}

static void tick(tw_executor *executor, tw_time now, tw_delay delay) {
    const tw_executor_options *options = &executor->options;
    tw_instance *instance = executor->instance;
    if (options->before_tick)
        options->before_tick(options->context, instance, now);
    tw_expect_restarts(instance, options->restart_on_finish);
    tw_status status = tw_tick(instance, now);
    tw_schedule_wish(&executor->schedule, now,
                     status == TW_RUNNING ? tw_wake_time(instance) : TW_NEVER);
    if (options->after_tick)
        options->after_tick(options->context, instance, status);
    if (status == TW_ERROR)
        report_error(executor);
    else if (!options->restart_on_finish)
        executor->result = status;
    if (options->gate.before_tick)
        obey_gate(executor, options->gate.after_tick(options->gate.context, now));

    int64_t duration = read_clock(executor).steady - now.steady;
    executor->overruns += duration > options->period;
    executor->dropped_periods += delay.dropped_periods;
    keep_greatest(&executor->longest_tick, duration);
    keep_greatest(&executor->worst_lateness, delay.lateness);
    executor->ticks++;
}

/* The next tick may be far off, or wait for a timer that a simulation has stalled. */
static int64_t first_stop_deadline(const tw_instance *instance) {
    const tw_program *program = instance->program;
    int64_t first = TW_NEVER;
    for (uint32_t i = 0; instance->stopping_count && i < program->slow_stopper_count; i++) {
        const tw_record *at = program->records + program->slow_stoppers[i];
        if (tw_is_within_deadline(instance, at) && *tw_stop_deadline_of(instance, at) < first)
            first = *tw_stop_deadline_of(instance, at);
    }
    return first;
}

static int64_t next_step_time(const tw_executor *executor, int64_t now) {
    if (is_ticking(executor)) {
        int64_t due = tw_schedule_due(&executor->schedule);
        int64_t deadline = first_stop_deadline(executor->instance);
        return due < deadline ? due : deadline;
    }
    if (tw_is_stopping(executor->instance) || executor->awaits_swap)
        return tw_later(now, TW_STOP_POLL_PERIOD);
    /* Quiet values would fill the inbox, and a resumed tree would get the oldest of them. */
    return executor->options.quiet_values ? tw_later(now, executor->options.period) : TW_NEVER;
}

/* Setting the timer also clears it. Unlike a sleep, it is not subject to the timer slack. */
static void set_timer(tw_executor *executor, int64_t time, int64_t now) {
    /* A step between two periods leaves it as it is. A host's own clock may have drifted from it.
     */
    if (time == executor->timer_time && time > now && !executor->options.clock)
        return;
    executor->timer_time = time;
    if (executor->options.clock && time != TW_NEVER) {
        now = read_clock(executor).steady;
        time = time > now ? tw_later(tw_now().steady, time - now) : 0;
    }
    time = time > 0 ? time : 1; /* 0 would turn it off */
    struct itimerspec setting = {0};
    if (time != TW_NEVER)
        setting.it_value = tw_timespec(time);
    timerfd_settime(executor->timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

/* Not only after a tick: a posted halt, and the clean-up after it, change where the tree is. */
static void save(tw_executor *executor) {
    const tw_executor_options *options = &executor->options;
    tw_checkpoint_error error;
    bool fails = executor->winding_up ? !tw_saver_offer(options->saver, &error)
                                      : !tw_saver_update(options->saver, executor->result, &error);
    if (fails && !executor->saving_fails)
        options->on_save_error(options->context, &error);
    executor->saving_fails = fails;
}

static tw_status publish_status(tw_executor *executor) {
    tw_status status = tw_is_stopping(executor->instance) ? TW_RUNNING : executor->result;
    bool changed = atomic_exchange(&executor->status, status) != status;
    if (changed && status != TW_RUNNING && executor->options.on_rest)
        executor->options.on_rest(executor->options.context, status);
    return status;
}

static tw_status step(tw_executor *executor, bool host_timed) {
    tw_schedule *schedule = &executor->schedule;
    const tw_companion *companion = &executor->options.companion;
    const tw_gate *gate = &executor->options.gate;
    bool woken = tw_waker_answer(executor->waker);
    if (companion->receive)
        woken |= companion->receive(companion->context, read_clock(executor).steady);
    tw_time now = take_time(executor);
    bool has_news = apply_inbox(executor, now);
    if (executor->options.swapper)
        take_new_version(executor, now);
    if (gate->before_tick)
        obey_gate(executor, gate->before_tick(gate->context, now));
    bool was_still = executor->is_held && !tw_is_stopping(executor->instance);
    if (!is_ticking(executor)) {
        if (executor->instance->stopping_count && !tw_poll(executor->instance, now))
            report_error(executor);
    } else if (host_timed) {
        tick(executor, now, tw_schedule_host_tick(schedule, now.steady));
    } else if (woken || has_news || now.steady >= next_step_time(executor, now.steady)) {
        tick(executor, now, tw_schedule_tick(schedule, now.steady));
    }
    /* A clean-up may have timers of its own. */
    executor->stands_still = executor->is_held && !tw_is_stopping(executor->instance);
    executor->still_time = now.tree;
    int64_t due = companion->receive ? companion->send(companion->context) : TW_NEVER;
    if (executor->options.saver)
        save(executor);
    /* The gate has yet to see that everything has stopped. */
    int64_t own_due =
        executor->stands_still && !was_still ? now.steady : next_step_time(executor, now.steady);
    set_timer(executor, own_due < due ? own_due : due, now.steady);
    return publish_status(executor);
}

tw_status tw_executor_step(tw_executor *executor) {
    return step(executor, false);
}

tw_status tw_executor_tick(tw_executor *executor) {
    return step(executor, true);
}

void tw_executor_wait(tw_executor *executor) {
    struct epoll_event event;
    epoll_wait(executor->descriptor, &event, 1, -1);
}

tw_status tw_executor_run(tw_executor *executor) {
    tw_status status;
    while ((status = tw_executor_step(executor)) == TW_RUNNING)
        tw_executor_wait(executor);
    return status;
}

bool tw_executor_wind_up(tw_executor *executor, tw_stop_category category) {
    uint64_t errors = executor->errors;
    tw_instance *instance = executor->instance;
    tw_time now = take_time(executor);
    executor->winding_up = true;
    tw_swapper_close(executor->options.swapper);
    /* What was posted comes first, but a halt among it must be no milder than this one. */
    if (category < instance->stop_category)
        instance->stop_category = (uint8_t)category;
    apply_inbox(executor, now);
    if (executor->options.saver)
        tw_saver_note_place(executor->options.saver);
    /* Here and not by the post alone, which another thread's resume could follow. */
    if (executor->result == TW_RUNNING)
        executor->result = TW_IDLE;
    if (tw_begin(instance, now))
        tw_halt_tree(instance, TW_HALT_SHUTDOWN, category);
    if (instance->faulted)
        report_error(executor);
    tw_post_halt(executor->inbox, category);
    tw_executor_run(executor);
    executor->winding_up = false;
    return executor->errors == errors;
}

tw_status tw_executor_status(const tw_executor *executor) {
    return executor->status;
}

tw_executor_statistics tw_executor_measure(const tw_executor *executor) {
    return (tw_executor_statistics){
        .ticks = executor->ticks,
        .overruns = executor->overruns,
        .dropped_periods = executor->dropped_periods,
        .errors = executor->errors,
        .longest_tick = executor->longest_tick,
        .worst_lateness = executor->worst_lateness,
    };
}
