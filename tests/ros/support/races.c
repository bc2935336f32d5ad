#include "ros/support/races.h"

#include <string.h>

#include <tickwood/host.h>
#include <tickwood/program.h>

#include "ros/support/puppet.h"
#include "support/random.h"

#define MOVE(name, more)                                                                         \
    "<RosAction type='" PUPPET_TYPE "' action_name='" name "' goal='{" name "}' reason='{why}' " \
    "result.tag='{tag}' server_timeout='60000' stop_timeout='60000' "                            \
    "wait_for_service_timeout='60000' " more "/>"

static const char tree[] =
    "<root BTCPP_format='4'><BehaviorTree ID='Races'><ReactiveFallback>"
    "<ReactiveSequence><ScriptCondition code='alarm'/>" MOVE(
        "turn", "") "</ReactiveSequence>"
                    "<ReactiveSequence><ScriptCondition code='!alarm'/>" MOVE(
                        "move",
                        "on_change='{on_change}'") "</ReactiveSequence>"
                                                   "</ReactiveFallback></BehaviorTree></root>";

enum { SUCCEED, ABORT, REJECT, NEVER_END };
enum { LONGEST_MICROSECONDS = 600, MICROSECOND = 1000 };

typedef struct plan {
    int64_t tag;
    uint32_t manner;
} plan;

typedef struct racer {
    tw_ros *ros;
    tw_program *program;
    tw_instance *instance;
    dice d;
    race_tally *tally;
    int64_t last_tag;
    plan plans[2]; /* without and with the alarm */
    bool alarm;
    bool preempts;
} racer;

static void write_entry(racer *r, const char *key, tw_value value) {
    tw_write(r->instance, tw_find_entry(r->program, key), value, 0);
}

static tw_value read_entry(const racer *r, const char *key) {
    return tw_read(r->instance, tw_find_entry(r->program, key));
}

static uint32_t some_time(racer *r) {
    return one_in(&r->d, 2) ? 0 : roll(&r->d, LONGEST_MICROSECONDS);
}

static void plan_goal(racer *r, bool for_alarm) {
    static const uint32_t manners[] = {SUCCEED, SUCCEED, ABORT, REJECT, NEVER_END, NEVER_END};
    plan *next = &r->plans[for_alarm];
    *next = (plan){++r->last_tag, PICK(&r->d, manners)};
    uint32_t times[] = {some_time(r), some_time(r), some_time(r)};
    char goal[200];
    snprintf(goal, sizeof goal,
             "{tag: %d, manner: %u, accept_after: %u, end_after: %u, stop_after: %u, "
             "refusals: %d, preempts: %s}",
             (int)next->tag, next->manner, times[0], times[1], times[2], one_in(&r->d, 200),
             !for_alarm && r->preempts ? "true" : "false");
    write_entry(r, for_alarm ? "turn" : "move", tw_text(goal));
}

static tw_time now_of(const racer *r) {
    return tw_time_at(tw_ros_steady_time(r->ros));
}

/* The answer must be that of the goal that was last asked for. */
static const char *judge(racer *r, tw_status status) {
    static const char *const reasons[] = {"", "aborted", "rejected", "never"};
    const plan *wanted = &r->plans[r->alarm];
    ++*(status == TW_SUCCESS ? &r->tally->successes : &r->tally->failures);
    if (strcmp(read_entry(r, "why").as.text, reasons[wanted->manner]) != 0 ||
        (status == TW_SUCCESS) != (wanted->manner == SUCCEED))
        return "a goal ended otherwise than it was told to";
    int64_t tag = read_entry(r, "tag").as.integer;
    return tag == (wanted->manner == REJECT ? 0 : wanted->tag) ? NULL
                                                               : "a result was another goal's";
}

/* Ticks for a while, or until the tree finishes. */
static tw_status run_a_little(racer *r) {
    int64_t until =
        tw_ros_steady_time(r->ros) + (int64_t)roll(&r->d, 3 * LONGEST_MICROSECONDS) * MICROSECOND;
    tw_status status = TW_RUNNING;
    while ((status = tw_tick(r->instance, now_of(r))) == TW_RUNNING) {
        if (tw_ros_steady_time(r->ros) >= until)
            break;
        tw_ros_wait(r->ros, until, -1);
    }
    tw_ros_send(r->ros);
    return status;
}

static void start_afresh(racer *r) {
    r->preempts = one_in(&r->d, 2);
    write_entry(r, "on_change", tw_text(r->preempts ? "preempt" : "restart"));
    plan_goal(r, false);
    plan_goal(r, true);
}

static bool disturb(racer *r) {
    uint32_t choice = roll(&r->d, 3);
    if (choice == 0) {
        r->tally->halts++;
        bool halted = tw_halt(r->instance, now_of(r), TW_STOP_KEEP_POWER);
        start_afresh(r);
        return halted;
    }
    if (choice == 1 || r->alarm) {
        r->tally->preemptions++;
        write_entry(r, "alarm", tw_bool(r->alarm = !r->alarm));
    } else {
        r->tally->changes++;
        plan_goal(r, false);
    }
    return true;
}

const char *run_races(tw_ros *ros, const tw_registry *registry, uint64_t seed, uint64_t count,
                      const uint64_t *goals_seen, race_tally *tally) {
    static char fault[400];
    racer r = {
        .ros = ros, .program = tw_load_text(registry, tree, NULL), .d = {seed}, .tally = tally};
    if (!(r.instance = tw_instance_create(r.program)))
        return "the tree does not load";
    write_entry(&r, "alarm", tw_bool(false));
    start_afresh(&r);
    const char *wrong = NULL;
    while (!wrong && *goals_seen < count) {
        tw_status status = run_a_little(&r);
        if (status == TW_SUCCESS || status == TW_FAILURE) {
            wrong = judge(&r, status);
            start_afresh(&r);
        } else if (status == TW_ERROR || !disturb(&r)) {
            tw_describe_fault(r.instance, fault, sizeof fault);
            wrong = fault;
        }
    }
    if (!tw_shut_down(r.instance, TW_STOP_KEEP_POWER) && !wrong)
        wrong = "the tree did not shut down";
    tw_instance_destroy(r.instance);
    tw_program_destroy(r.program);
    return wrong;
}
