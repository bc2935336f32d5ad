/* The one built-in node that is not pure, since it reads a clock within the tick. A recording
 * holds its steps and its writes, as it does a user's node's. */
#include <tickwood/instance.h>

#include "nodes/deadlines.h"

TW_DEFINE_REASON(tw_over_budget, "over_budget");

enum { MAX_MICROSEC, REPORT_ONLY, LAST_MICROSEC, WORST_MICROSEC, VERDICT };
enum { MICROSECOND = 1000 };

/* Of one tick. */
typedef struct lap {
    int64_t start;
    int64_t budget;
} lap;

static tw_step enter(tw_node *node) {
    lap *state = tw_state(node);
    int64_t budget = 0;
    if (!tw_port_int(node, MAX_MICROSEC, &budget) || budget <= 0)
        return tw_cut_child_off(node, VERDICT, &tw_bad_limits);
    state->budget = budget > TW_NEVER / MICROSECOND ? TW_NEVER : budget * MICROSECOND;
    state->start = tw_read_stopwatch(tw_instance_of(node));
    return tw_tick_child(0);
}

static bool tell_times(tw_node *node, int64_t taken) {
    int64_t *worst = tw_memory(node);
    bool is_news = taken > *worst || tw_port_value(node, WORST_MICROSEC)->type == TW_NONE;
    *worst = taken > *worst ? taken : *worst;
    return tw_tell_duration(node, LAST_MICROSEC, taken, MICROSECOND) &&
           (!is_news || tw_tell_duration(node, WORST_MICROSEC, *worst, MICROSECOND));
}

static tw_step child_done(tw_node *node, uint32_t child, tw_status status) {
    const lap *state = tw_state(node);
    if (status == TW_IDLE)
        return tw_fail_if_cut_off(node, child, status);
    int64_t taken = tw_minus(tw_read_stopwatch(tw_instance_of(node)), state->start);
    if (!tell_times(node, taken))
        return TW_ERROR;
    if (taken <= state->budget)
        return tw_answer_because(node, VERDICT, status, NULL);
    bool only_reports = false;
    if (tw_get_bool(node, REPORT_ONLY, &only_reports) && only_reports)
        return tw_answer_because(node, VERDICT, status, &tw_over_budget);
    return tw_cut_child_off(node, VERDICT, &tw_over_budget);
}

const tw_behavior tw_wcet_monitor = {.enter = enter,
                                     .child_done = child_done,
                                     .state_size = sizeof(lap),
                                     .memory_size = sizeof(int64_t),
                                     .halt_cause = TW_HALT_TIMEOUT,
                                     .flags = TW_LOCAL_STATE};

static const char *check(const tw_node *node) {
    tw_value budget = tw_literal(node, MAX_MICROSEC);
    return budget.type == TW_INT && budget.as.integer <= 0 ? "'max_microsec' must be at least 1"
                                                           : NULL;
}

#define TIME_PORT(port_name, text)                                                          \
    {                                                                                       \
        .name = (port_name), .direction = TW_OUT, .type = TW_REAL, .flags = TW_ALWAYS_KEPT, \
        .description = (text)                                                               \
    }

static const tw_port ports[] = {
    {.name = "max_microsec",
     .type = TW_INT,
     .flags = TW_REQUIRED,
     .description = "Microseconds that one tick of the child may take."},
    {.name = "report_only",
     .type = TW_BOOL,
     .default_text = "false",
     .description = "Whether an overrun only sets the reason, and leaves the child alone."},
    TIME_PORT("last_microsec", "What the child's last tick took."),
    TIME_PORT("worst_microsec", "The most that any has taken."),
    TW_VERDICT_PORTS("over_budget|bad_limits"),
};

const tw_node_type tw_wcet_types[] = {
    {
        .name = "WCETMonitorDecorator",
        .kind = TW_DECORATOR,
        TW_BEHAVIOR(tw_wcet_monitor),
        TW_PORTS(ports),
        .check = check,
        .description = "Measures the real time that each tick of its child takes, and answers as "
                       "the child does. After a tick that took too long it halts the child and "
                       "fails, whatever that answered: a warning alone would leave a late "
                       "controller in charge. It remembers the worst time through halts and "
                       "restarts.",
    },
    {0},
};
