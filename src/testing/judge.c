#include "testing/judge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compile/registry.h"
#include "core/scalar.h"
#include "logic/parts.h"
#include "testing/evidence.h"

#define TICK "tick %" PRIu64
#define MS "%.10g ms"
#define FORMULA(formula) (int)(formula)->text_size, (formula)->text
#define RULE(judge, result, expectation, ...) \
    tw_rule(judge, result, (expectation)->written, (expectation)->written->place, __VA_ARGS__)
#define FAIL(judge, expectation, ...) RULE(judge, TW_TEST_FAILED, expectation, __VA_ARGS__)
#define DOUBT(judge, expectation, ...) RULE(judge, TW_TEST_INCONCLUSIVE, expectation, __VA_ARGS__)

static double milliseconds(int64_t duration) {
    return (double)duration / TW_MILLISECOND;
}

void tw_rule(tw_judge *judge, tw_test_result result, const tw_yaml *expectation, tw_place place,
             const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = tw_arena_vformat(judge->findings->arena, format, arguments);
    va_end(arguments);
    tw_find(judge->findings, true, place, "%s", message);
    tw_verdict *verdict = &judge->verdict;
    if (result <= verdict->result)
        return;
    verdict->result = result;
    verdict->expectation = expectation;
    verdict->tick = judge->progress.ticks;
    verdict->summary = message;
}

void tw_rule_on_fault(tw_judge *judge, const char *when) {
    tw_arena *arena = judge->findings->arena;
    const tw_node_info *node = tw_node_at(judge->program, tw_last_fault(judge->instance)->node);
    tw_place place = {.document = &judge->scenario->document};
    if (node) {
        tw_document file = {.name = tw_arena_string(arena, node->file)};
        place = (tw_place){tw_arena_copy(arena, &file, 1, sizeof file), .line = node->line,
                           .column = node->column};
    }
    tw_rule(judge, TW_TEST_FAILED, NULL, place, "a run-time error %s: %s", when,
            tw_fault_in_words(judge));
}

/* Within a tick. */

static void note_fact(tw_judge *judge, tw_fact fact) {
    if (!judge->happened[fact])
        judge->facts[judge->fact_count++] = fact;
    judge->happened[fact] = judge->seen[fact] = 1;
}

static int compare_nodes(const void *left, const void *right) {
    tw_node_id a = *(const tw_node_id *)left;
    tw_node_id b = *(const tw_node_id *)right;
    return (a > b) - (a < b);
}

static bool is_step(const tw_expected_step *step, tw_fact fact) {
    tw_node_id node = tw_subject_of(fact);
    return step->kind == tw_kind_of_fact(fact) &&
           bsearch(&node, step->nodes.items, step->nodes.count, sizeof node, compare_nodes);
}

static void follow_steps(tw_judge *judge, const tw_expectation *expected, tw_standing *standing,
                         tw_fact fact) {
    if (standing->intruder != TW_NO_NODE)
        return;
    if (standing->steps < expected->written->size &&
        is_step(&expected->steps[standing->steps], fact)) {
        standing->steps++;
        standing->since_tick = judge->progress.ticks + 1;
    } else if (expected->kind == TW_EXPECT_CALLS && tw_kind_of_fact(fact) == TW_FACT_STARTED &&
               tw_is_call(judge->program, tw_subject_of(fact))) {
        standing->intruder = tw_subject_of(fact);
    }
}

static void note_order(void *context, tw_fact fact) {
    tw_judge *judge = context;
    judge->orders[judge->order_count++] = fact;
}

static void look_at_orders(tw_judge *judge) {
    judge->order_count = 0;
    tw_list_orders(judge->instance, note_order, judge);
}

static void observe(void *context, const tw_instance *instance, const tw_event *event) {
    (void)instance;
    tw_judge *judge = context;
    tw_fact fact = 0;
    if (judge->orders && event->kind == TW_EVENT_WROTE && event->node == TW_NO_NODE &&
        tw_entry_at(judge->program, event->entry)->subtree != TW_NO_NODE)
        look_at_orders(judge);
    if (!tw_fact_of_event(event, &fact))
        return;
    note_fact(judge, fact);
    for (uint32_t i = 0; judge->has_steps && i < judge->expectations->list.count; i++)
        if (judge->expectations->list.items[i].steps)
            follow_steps(judge, &judge->expectations->list.items[i], &judge->standings[i], fact);
}

void tw_start_judge(tw_judge *judge) {
    tw_arena *arena = judge->findings->arena;
    const tw_expectations *expectations = judge->expectations;
    uint32_t probes = expectations->probes.list.count;
    size_t facts = ((size_t)tw_node_count(judge->program) + probes) * TW_FACT_KINDS;
    judge->happened = TW_NEW_ARRAY(arena, uint8_t, facts);
    judge->verdict.seen = judge->seen = TW_NEW_ARRAY(arena, uint8_t, facts);
    judge->facts = TW_NEW_ARRAY(arena, tw_fact, facts);
    judge->was_answered = TW_NEW_ARRAY(arena, bool, probes);
    judge->standings = TW_NEW_ARRAY(arena, tw_standing, expectations->list.count);
    for (uint32_t i = 0; i < expectations->list.count; i++) {
        judge->standings[i].intruder = TW_NO_NODE;
        judge->has_steps |= expectations->list.items[i].steps != NULL;
        judge->has_deadline |= expectations->list.items[i].kind == TW_EXPECT_FINISH;
    }
    if (tw_next_part(judge->instance, &(tw_part){0})) {
        judge->orders = TW_NEW_ARRAY(arena, tw_fact, facts);
        look_at_orders(judge);
    }
    judge->observer = (tw_observer){.notify = observe, .context = judge};
    tw_observe(judge->instance, &judge->observer);
}

/* After a tick. */

static bool holds(const tw_judge *judge, const tw_formula *formula) {
    return tw_holds_in_tick(formula, judge->happened);
}

/* The scratch instance converts the expected value as the entry would. */
static void check_value(tw_judge *judge, const tw_expectation *expected) {
    bool fits = tw_write(judge->scratch, expected->entry, expected->value, 0);
    tw_value wanted = tw_read(judge->scratch, expected->entry);
    tw_value found = tw_read(judge->instance, expected->entry);
    bool has_none = wanted.type == TW_NONE || found.type == TW_NONE;
    if (!fits || !(has_none ? wanted.type == found.type : tw_values_equal(&wanted, &found)))
        FAIL(judge, expected, "expected '%s' to be %s after " TICK ", but it was %s",
             expected->written->text, tw_value_in_words(judge, wanted), judge->progress.ticks,
             tw_value_in_words(judge, found));
}

static void check_one_tick(tw_judge *judge, const tw_expectation *expected) {
    uint64_t tick = judge->progress.ticks;
    const char *status = tw_status_name(judge->progress.status);
    if (expected->kind == TW_EXPECT_VALUE) {
        check_value(judge, expected);
    } else if (expected->kind == TW_EXPECT_STATUS && expected->status != judge->progress.status) {
        FAIL(judge, expected, "expected %s at " TICK ", but the status was %s",
             tw_status_name(expected->status), tick, status);
    } else if (expected->kind == TW_EXPECT_ERROR && !judge->fault) {
        FAIL(judge, expected, "expected an error, but the run ended in %s at " TICK, status, tick);
    } else if (expected->kind == TW_EXPECT_ERROR &&
               !strstr(judge->fault, expected->written->text)) {
        FAIL(judge, expected, "expected an error with '%s', but that of " TICK " was: %s",
             expected->written->text, tick, judge->fault);
    } else if (expected->kind == TW_EXPECT_HOLDS && !holds(judge, expected->condition)) {
        FAIL(judge, expected, "expected '%.*s' at " TICK ", but it did not hold",
             FORMULA(expected->condition), tick);
        tw_show_atoms(judge, expected->condition);
    }
}

/* Whether it is past the deadline, or else the next tick would be. */
static bool is_too_late(const tw_judge *judge, int64_t deadline, bool has_come) {
    return (has_come ? judge->time : tw_later(judge->time, judge->scenario->period)) > deadline;
}

static void check_finish(tw_judge *judge, const tw_expectation *expected, tw_standing *standing) {
    bool has_finished = judge->progress.status != TW_RUNNING;
    if (!standing->is_met && is_too_late(judge, expected->duration, has_finished)) {
        FAIL(judge, expected,
             "expected the tree to finish within " MS ", but it %s at " TICK " (" MS ")",
             milliseconds(expected->duration), has_finished ? "did so" : "was still running",
             judge->progress.ticks, milliseconds(judge->time));
        tw_show_running_leaves(judge);
    }
    standing->is_met |= has_finished;
}

static void check_response(tw_judge *judge, const tw_expectation *expected, tw_standing *standing) {
    /* A battery stays low, and a guard goes on failing, long after the one response to that. */
    bool was_triggered = standing->is_triggered;
    standing->is_triggered = holds(judge, expected->trigger);
    if (standing->is_triggered && !was_triggered && !standing->since_tick) {
        standing->is_met = true;
        standing->since_tick = judge->progress.ticks;
        standing->since = judge->time;
    }
    bool has_come = holds(judge, expected->condition);
    if (standing->since_tick &&
        is_too_late(judge, tw_later(standing->since, expected->duration), has_come)) {
        FAIL(judge, expected,
             "expected '%.*s' within " MS " of '%.*s' at " TICK ", but it %s " TICK ", " MS
             " later",
             FORMULA(expected->condition), milliseconds(expected->duration),
             FORMULA(expected->trigger), standing->since_tick,
             has_come ? "came at" : "had not come by", judge->progress.ticks,
             milliseconds(judge->time - standing->since));
        tw_show_running_leaves(judge);
    }
    if (has_come)
        standing->since_tick = 0;
}

static void check_invariant(tw_judge *judge, const tw_expectation *expected,
                            tw_standing *standing) {
    const tw_formula *condition = expected->condition;
    bool always = expected->kind == TW_EXPECT_ALWAYS;
    standing->is_met |=
        !always || condition->op != TW_IMPLIES || holds(judge, condition->operands[0]);
    if (holds(judge, condition) == always)
        return;
    FAIL(judge, expected, "expected %s '%.*s', but it %s at " TICK, always ? "always" : "never",
         FORMULA(condition), always ? "did not hold" : "held", judge->progress.ticks);
    tw_show_atoms(judge, condition);
}

static void refuse_call(tw_judge *judge, const tw_expectation *expected,
                        const tw_standing *standing) {
    const char *name = tw_node_at(judge->program, standing->intruder)->name;
    if (standing->steps == expected->written->size) {
        FAIL(judge, expected, "expected no further call, but '%s' started at " TICK, name,
             judge->progress.ticks);
        return;
    }
    const tw_yaml *step = expected->steps[standing->steps].written;
    tw_rule(judge, TW_TEST_FAILED, expected->written, step->place,
            "expected call %u to be '%s', but '%s' started at " TICK, standing->steps + 1,
            step->text, name, judge->progress.ticks);
}

static void check_tick(tw_judge *judge, const tw_expectation *expected, tw_standing *standing) {
    const tw_progress *progress = &judge->progress;
    if (expected->kind < TW_EXPECT_FINISH) {
        if (expected->tick ? expected->tick == progress->ticks : progress->over) {
            standing->is_met = true;
            check_one_tick(judge, expected);
        }
    } else if (expected->kind == TW_EXPECT_FINISH) {
        check_finish(judge, expected, standing);
    } else if (expected->kind == TW_EXPECT_NEVER || expected->kind == TW_EXPECT_ALWAYS) {
        check_invariant(judge, expected, standing);
    } else if (expected->kind == TW_EXPECT_EVENTUALLY) {
        standing->is_met |= holds(judge, expected->condition);
    } else if (expected->kind == TW_EXPECT_RESPONSE) {
        check_response(judge, expected, standing);
    } else if (standing->intruder != TW_NO_NODE) {
        refuse_call(judge, expected, standing);
    }
}

static bool expects_error_now(const tw_judge *judge) {
    for (uint32_t i = 0; i < judge->expectations->list.count; i++) {
        const tw_expectation *expected = &judge->expectations->list.items[i];
        if ((expected->kind == TW_EXPECT_ERROR || expected->status == TW_ERROR) &&
            (!expected->tick || expected->tick == judge->progress.ticks))
            return true;
    }
    return false;
}

static void note_request(void *judge, tw_fact fact) {
    note_fact(judge, fact);
}

static void gather_facts(tw_judge *judge) {
    if (judge->orders) {
        for (uint32_t i = 0; i < judge->order_count; i++)
            note_fact(judge, judge->orders[i]);
        tw_list_requests(judge->instance, note_request, judge);
        look_at_orders(judge);
    }
    if (judge->progress.status == TW_ERROR) {
        judge->fault = tw_fault_in_words(judge);
        tw_node_id node = tw_last_fault(judge->instance)->node;
        if (node != TW_NO_NODE)
            note_fact(judge, tw_fact_of(TW_FACT_ERROR, node));
    }
    for (uint32_t probe = 0; probe < judge->expectations->probes.list.count; probe++) {
        tw_status answer = tw_ask_probe(judge->instance, probe);
        judge->was_answered[probe] |= answer != TW_ERROR;
        if (answer == TW_SUCCESS)
            note_fact(judge, tw_fact_of(TW_FACT_HOLDS, probe));
    }
}

/* After the last tick. */

static void miss_step(tw_judge *judge, const tw_expectation *expected,
                      const tw_standing *standing) {
    const tw_yaml *step = expected->steps[standing->steps].written;
    const char *after = standing->steps
                            ? tw_arena_format(judge->findings->arena, " after '%s' at " TICK,
                                              expected->steps[standing->steps - 1].written->text,
                                              standing->since_tick)
                            : "";
    tw_rule(judge, TW_TEST_FAILED, expected->written, step->place,
            "expected '%s'%s, but the run ended without it at " TICK, step->text, after,
            judge->progress.ticks);
}

static void check_end(tw_judge *judge, const tw_expectation *expected,
                      const tw_standing *standing) {
    uint64_t last = judge->progress.ticks;
    if (expected->steps) {
        if (standing->steps < expected->written->size)
            miss_step(judge, expected, standing);
    } else if (expected->kind == TW_EXPECT_RESPONSE && standing->since_tick) {
        /* No later tick could bring it, and a random test would let a mere doubt pass. */
        bool is_final = !judge->scenario->ticks && !judge->fault;
        RULE(judge, is_final ? TW_TEST_FAILED : TW_TEST_INCONCLUSIVE, expected,
             "expected '%.*s' within " MS " of " TICK ", but the %s without it at " TICK,
             FORMULA(expected->condition), milliseconds(expected->duration), standing->since_tick,
             is_final ? "tree finished" : "run ended", last);
    } else if (standing->is_met) {
        return;
    } else if (expected->kind == TW_EXPECT_EVENTUALLY) {
        FAIL(judge, expected, "expected eventually '%.*s', but the run ended without it at " TICK,
             FORMULA(expected->condition), last);
    } else if (expected->kind == TW_EXPECT_RESPONSE || expected->kind == TW_EXPECT_ALWAYS) {
        const tw_formula *premise =
            expected->trigger ? expected->trigger : expected->condition->operands[0];
        DOUBT(judge, expected, "'%.*s' never occurred, so this was not put to the test",
              FORMULA(premise));
    } else {
        DOUBT(judge, expected, "the run ended at " TICK ", before this was due", last);
    }
}

/* What did not take place, though the scenario counts on it. */
static void check_scenario(tw_judge *judge) {
    const tw_scenario *scenario = judge->scenario;
    const tw_probe_list *probes = &judge->expectations->probes;
    tw_place file = {.document = &scenario->document};
    if (!judge->expectations->list.count)
        tw_rule(judge, TW_TEST_INCONCLUSIVE, NULL, file, "the scenario has no expectation");
    for (uint32_t i = 0; i < probes->list.count; i++)
        if (!judge->was_answered[i])
            tw_rule(judge, TW_TEST_INCONCLUSIVE, NULL, probes->list.items[i].place,
                    "the script '%s' raised an error in every tick, as one does on an empty entry",
                    probes->list.items[i].script);
    const tw_injection *idle = tw_player_idle_fault(judge->player);
    if (idle)
        tw_rule(judge, TW_TEST_INCONCLUSIVE, NULL, idle->subject->place,
                "this fault never struck '%s'", idle->subject->text);
    for (uint32_t i = 0; i < scenario->changes.count; i++) {
        const tw_change *change = &scenario->changes.items[i];
        if (change->tick <= judge->progress.ticks)
            continue;
        tw_rule(judge, TW_TEST_INCONCLUSIVE, NULL, change->key ? change->key->place : file,
                "the run ended at " TICK ", before the event of " TICK, judge->progress.ticks,
                change->tick);
        break;
    }
    const tw_scripted_orders *orders = &scenario->orders;
    const tw_scripted_order *last = orders->count ? &orders->items[orders->count - 1] : NULL;
    if (last && last->tick > judge->progress.ticks)
        tw_rule(judge, TW_TEST_INCONCLUSIVE, NULL, last->place,
                "the run ended at " TICK ", before the event of " TICK, judge->progress.ticks,
                last->tick);
}

static bool has_failed(const tw_judge *judge) {
    return judge->verdict.result >= TW_TEST_FAILED;
}

static void check_bound(tw_judge *judge) {
    if (judge->scenario->ticks || judge->has_deadline || judge->progress.ticks < judge->most_ticks)
        return;
    tw_rule(judge, TW_TEST_FAILED, NULL, (tw_place){.document = &judge->scenario->document},
            "the tree had not finished by " TICK "; 'ticks' or 'finishes_within_ms' sets a bound",
            judge->progress.ticks);
    tw_show_running_leaves(judge);
}

static void check_expectations(tw_judge *judge) {
    const tw_expectation *expected = judge->expectations->list.items;
    uint32_t count = judge->expectations->list.count;
    for (uint32_t i = 0; i < count; i++)
        check_tick(judge, &expected[i], &judge->standings[i]);
    if (has_failed(judge))
        return;
    if (!judge->progress.over) {
        check_bound(judge);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        check_end(judge, &expected[i], &judge->standings[i]);
    check_scenario(judge);
}

bool tw_judge_tick(tw_judge *judge, tw_progress progress) {
    judge->progress = progress;
    judge->verdict.ticks = progress.ticks;
    judge->verdict.status = progress.status;
    judge->time = judge->instance->now.tree;
    gather_facts(judge);
    if (judge->fault && !expects_error_now(judge))
        tw_rule_on_fault(judge,
                         tw_arena_format(judge->findings->arena, "at " TICK, progress.ticks));
    else
        check_expectations(judge);
    while (judge->fact_count)
        judge->happened[judge->facts[--judge->fact_count]] = 0;
    return !progress.over && !has_failed(judge);
}
