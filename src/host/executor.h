/* What an executor's steps (executor.c) share with its life and its thread. */
#ifndef TW_HOST_EXECUTOR_H
#define TW_HOST_EXECUTOR_H

#include <pthread.h>

#include "host/schedule.h"
#include "host/waker.h"

struct tw_executor {
    tw_instance *instance;
    tw_executor_options options; /* with the defaults filled in, but for the clock */
    tw_inbox *inbox;
    tw_waker *waker;
    int timer;
    int descriptor; /* an epoll of the timer and the waker */

    /* The ticking thread's. */
    tw_schedule schedule;
    int64_t timer_time; /* what the timer was last set to */
    tw_status result;   /* TW_RUNNING while the tree is to be ticked */
    bool winding_up;
    bool saving_fails;
    bool awaits_swap;
    bool is_held;      /* by the gate */
    bool stands_still; /* the tree's time does, at `still_time` */
    int64_t still_time;
    int64_t time_held; /* how far the tree's time is behind its clock */

    /* Written by the ticking thread, and read by any. */
    _Atomic tw_status status;
    _Atomic uint64_t ticks;
    _Atomic uint64_t overruns;
    _Atomic uint64_t dropped_periods;
    _Atomic uint64_t errors;
    _Atomic int64_t longest_tick;
    _Atomic int64_t worst_lateness;

    pthread_t thread;
    bool has_thread;
    atomic_bool quit; /* publishes `stop_category` to the thread */
    tw_stop_category stop_category;
    bool stopped_cleanly;
    char error[256];
};

/* The tree's time, when its clock reads this. */
static inline int64_t tw_tree_time_at(const tw_executor *executor, int64_t reading) {
    return executor->stands_still ? executor->still_time : reading - executor->time_held;
}

/* Halts the tree and steps until nothing is stopping. False after an error. */
bool tw_executor_wind_up(tw_executor *executor, tw_stop_category category);

#endif
