/* The rules about a tree's shape: what is never reached, restarted, left unguarded or retried. */
#include <ctype.h>
#include <string.h>

#include "lint/survey.h"

enum { ENDLESS = -1 };

/* What a node has in it or above it. Each number is a node, or 0. */
typedef struct content {
    uint32_t runner;       /* one that is known to take time */
    uint32_t worker;       /* the same, and it does more than wait */
    uint32_t stranger;     /* an action of which nothing says whether it takes time */
    uint32_t guard;        /* a condition whose answer can change while an action runs */
    uint32_t fails_blind;  /* a sensor whose silence makes this node fail */
    uint32_t passes_blind; /* an Inverter that lets this node pass when its sensor is silent */
    uint32_t rechecked;    /* a guard that a reactive node in here asks at every tick */
    bool acts;             /* it has more than conditions */
    bool may_run;
    bool can_be_stopped; /* by a node above it */
} content;

typedef struct review {
    const tw_survey *survey;
    tw_compiler *compiler;
    content *contents;
} review;

static unsigned line_of(const review *r, uint32_t node) {
    return tw_element_of(r->survey, node)->place.line;
}

static uint32_t either(uint32_t first, uint32_t second) {
    return first ? first : second;
}

/* A condition looks at the world if it reads an entry that only the host can write, or, being the
 * user's own, none at all. */
static bool looks_outside(const tw_survey *survey, uint32_t node) {
    unsigned traits = survey->nodes[node].traits;
    if (traits & (TW_SENSES | TW_IS_NO_GUARD))
        return traits & TW_SENSES;
    for (size_t i = 0; i < tw_touch_count(survey, node); i++) {
        const tw_touch *touch = tw_touch_at(survey, node, i);
        const tw_entry_draft *entry = &survey->draft->entries.items[touch->entry];
        if (touch->access == TW_READS && entry->info.subtree == TW_NO_NODE &&
            !entry->first_write.element && (entry->is_hosts || !entry->may_be_written))
            return true;
    }
    return !tw_touch_count(survey, node) && !tw_meaning_of(survey, node)->type->behavior_symbol;
}

bool tw_is_named_as_question(const char *name) {
    static const char *const openings[] = {"Is", "Has", "Are", "Check"};
    for (size_t i = 0; i < TW_COUNT(openings); i++) {
        size_t size = strlen(openings[i]);
        if (!strncmp(name, openings[i], size) && isupper((unsigned char)name[size]))
            return true;
    }
    const char *word = strstr(name, "Condition");
    return word && !strcmp(word, "Condition");
}

/* Where only a bare tag is known, its name decides. */
static bool is_condition(const tw_survey *survey, uint32_t node) {
    const tw_node_type *type = tw_meaning_of(survey, node)->type;
    return type->kind == TW_CONDITION ||
           (!*type->name && !(survey->nodes[node].traits & TW_TAKES_TIME) &&
            tw_is_named_as_question(tw_element_of(survey, node)->tag));
}

static bool is_stranger(const tw_survey *survey, uint32_t node) {
    const tw_meaning *meaning = tw_meaning_of(survey, node);
    return survey->nodes[node].role == TW_ROLE_LEAF && !meaning->type->behavior &&
           !(survey->nodes[node].traits & TW_IS_TIMED) &&
           !tw_is_named_as_question(meaning->type_name);
}

static content content_of_leaf(const tw_survey *survey, uint32_t node) {
    const tw_surveyed *own = &survey->nodes[node];
    bool senses = own->traits & (TW_SENSES | TW_FAILS_BLIND);
    if (senses || is_condition(survey, node))
        return (content){.guard = looks_outside(survey, node) ? node : 0,
                         .fails_blind = senses ? node : 0};
    uint32_t runner = own->traits & TW_TAKES_TIME ? node : 0;
    return (content){.runner = runner,
                     .stranger = is_stranger(survey, node) ? node : 0,
                     .worker = own->role == TW_ROLE_LEAF ? runner : 0,
                     .acts = true,
                     .may_run = survey->draft->records[node].shape != TW_SHAPE_INSTANT};
}

static void map_blindness(const review *r, uint32_t node, content *all) {
    const tw_survey *survey = r->survey;
    bool fails_on_failure = tw_mapped(survey, node, TW_CAN_FAIL) == TW_CAN_FAIL;
    if (tw_mapped(survey, node, TW_CAN_SUCCEED) == TW_CAN_FAIL) {
        uint32_t sensor = all->fails_blind;
        all->fails_blind = all->passes_blind ? r->contents[all->passes_blind + 1].fails_blind : 0;
        all->passes_blind = sensor && !fails_on_failure ? node : 0;
    } else if (!fails_on_failure) {
        all->fails_blind = all->passes_blind = 0;
    }
}

static content content_of(const review *r, uint32_t node) {
    const tw_survey *survey = r->survey;
    const tw_surveyed *own = &survey->nodes[node];
    if (!survey->draft->records[node].child_count)
        return content_of_leaf(survey, node);
    content all = {.runner = own->traits & TW_TAKES_TIME ? node : 0};
    TW_EACH_CHILD(survey, node, child) {
        const content *part = &r->contents[child];
        if (survey->nodes[child].is_cut_off)
            continue;
        all.runner = either(all.runner, part->runner);
        all.worker = either(all.worker, part->worker);
        all.stranger = either(all.stranger, part->stranger);
        all.guard = either(all.guard, part->guard);
        all.fails_blind = either(all.fails_blind, part->fails_blind);
        all.passes_blind = either(all.passes_blind, part->passes_blind);
        all.rechecked = either(all.rechecked, part->rechecked);
        all.acts |= part->acts;
        all.may_run |= part->may_run;
    }
    all.may_run |= all.runner || own->role == TW_ROLE_DWELL;
    if (own->role == TW_ROLE_REACTIVE || own->role == TW_ROLE_WHILE)
        all.rechecked = either(r->contents[node + 1].guard, all.rechecked);
    if (own->role == TW_ROLE_MAP)
        map_blindness(r, node, &all);
    return all;
}

/* Conditions alone, which answer at once and can refuse. */
static bool is_test(const review *r, uint32_t node) {
    const tw_surveyed *own = &r->survey->nodes[node];
    bool repeats =
        own->role == TW_ROLE_LOOP || own->role == TW_ROLE_OTHER || own->role == TW_ROLE_TIMEOUT;
    return !r->contents[node].acts && !r->contents[node].may_run && !repeats &&
           own->answers & TW_CAN_SUCCEED && own->answers & TW_CAN_FAIL;
}

static const char *lack_of(unsigned answers) {
    return answers & TW_CAN_SUCCEED ? "fails" : answers & TW_CAN_FAIL ? "succeeds" : "finishes";
}

static void report_cut_off(const review *r, uint32_t parent) {
    const tw_survey *survey = r->survey;
    tw_role role = survey->nodes[parent].role;
    uint32_t before = parent + 1;
    uint32_t node = before;
    for (; node < tw_end_of(survey, parent) && !survey->nodes[node].is_cut_off;
         node = tw_end_of(survey, node))
        before = role == TW_ROLE_IF || role == TW_ROLE_WHILE ? before : node;
    if (node == tw_end_of(survey, parent))
        return;
    tw_spot spot = tw_at(tw_element_of(survey, node));
    bool has_limit = role == TW_ROLE_LOOP || role == TW_ROLE_RECOVERY;
    if (has_limit && tw_first_port_is(survey, parent, 0))
        TW_WARN_OF(r->compiler, TW_RULE_UNREACHABLE, spot,
                   "'%s' is never ticked, since the count of '%s' is 0", tw_name_of(survey, node),
                   tw_name_of(survey, parent));
    else
        TW_WARN_OF(r->compiler, TW_RULE_UNREACHABLE, spot,
                   "'%s' is never ticked, since '%s' on line %u never %s", tw_name_of(survey, node),
                   tw_name_of(survey, before), line_of(r, before),
                   lack_of(survey->nodes[before].answers));
}

/* An action that writes an entry may well be there to refresh it at every tick, and a tag with no
 * model is as often a condition. */
static bool is_likely_slow(const review *r, uint32_t node) {
    for (size_t i = 0; i < tw_touch_count(r->survey, node); i++)
        if (tw_touch_at(r->survey, node, i)->access & TW_WRITES)
            return false;
    return r->contents[node].stranger == node && tw_meaning_of(r->survey, node)->only_modelled;
}

static void warn_of_restart(const review *r, uint32_t parent, uint32_t slow, uint32_t halted) {
    const tw_survey *survey = r->survey;
    bool is_sure = r->contents[slow].runner && r->contents[halted].runner;
    TW_WARN_OF(r->compiler, TW_RULE_REACTIVE_RESTART, tw_at(tw_element_of(survey, parent)),
               "'%s' starts '%s' on line %u again at the next tick, which halts '%s' on line %u%s",
               tw_name_of(survey, parent), tw_name_of(survey, slow), line_of(r, slow),
               tw_name_of(survey, halted), line_of(r, halted),
               is_sure ? "" : ", if both take time");
}

/* A child that can let its parent go on at once, as Fallback(IsCharged, Charge) can, is sound. */
static void report_restart(const review *r, uint32_t parent) {
    const tw_survey *survey = r->survey;
    unsigned onward = survey->nodes[parent].onward;
    uint32_t slow = 0;
    TW_EACH_CHILD(survey, parent, child) {
        const tw_surveyed *own = &survey->nodes[child];
        const content *part = &r->contents[child];
        if (slow && (part->runner || part->stranger) && !own->is_cut_off) {
            warn_of_restart(r, parent, slow, either(part->runner, part->stranger));
            return;
        }
        if (!slow && own->answers & onward && !(own->prompt & (onward | TW_CAN_SKIP)))
            slow = part->runner;
        if (!slow && is_likely_slow(r, child))
            slow = child;
    }
}

static bool same_type(const review *r, uint32_t a, uint32_t b) {
    return a && b &&
           !strcmp(tw_meaning_of(r->survey, a)->type_name, tw_meaning_of(r->survey, b)->type_name);
}

/* In a Fallback, a condition at the head of a branch chooses that branch once, as an `if` does. */
static bool is_alternative(const tw_survey *survey, uint32_t node) {
    uint32_t parent = tw_above(survey, node);
    const tw_surveyed *above = &survey->nodes[parent];
    return above->role == TW_ROLE_ANY_ORDER ||
           (above->role == TW_ROLE_CHAIN && above->onward == TW_CAN_FAIL);
}

/* The action of a Sequence that may itself be a guard, or whose guard says "not done yet", is not
 * taken to be long unless that is known. */
static bool invites_guess(const tw_survey *survey, uint32_t sequence, uint32_t guard) {
    uint32_t parent = tw_above(survey, sequence);
    tw_role role = survey->nodes[parent].role;
    bool is_asked = (role == TW_ROLE_REACTIVE || role == TW_ROLE_IF || role == TW_ROLE_WHILE) &&
                    sequence == parent + 1 &&
                    tw_end_of(survey, sequence) < tw_end_of(survey, parent);
    return !is_asked &&
           strcmp(tw_meaning_of(survey, tw_above(survey, guard))->type_name, "Inverter") != 0;
}

/* A test that follows an action checks that action's result, and guards nothing. */
static void report_stale_in_sequence(const review *r, uint32_t parent) {
    const tw_survey *survey = r->survey;
    uint32_t guard = 0;
    uint32_t child = parent + 1;
    for (; tw_end_of(survey, child) < tw_end_of(survey, parent) &&
           (!r->contents[child].may_run || survey->nodes[child].role == TW_ROLE_SLEEP);
         child = tw_end_of(survey, child))
        guard = either(guard, is_test(r, child) ? r->contents[child].guard : 0);
    if (!guard || survey->nodes[child].is_cut_off || is_alternative(survey, parent))
        return;
    const content *work = &r->contents[child];
    uint32_t guess =
        invites_guess(survey, parent, guard) ? either(work->stranger, work->runner) : 0;
    uint32_t worker = either(work->worker, guess);
    if (worker && !same_type(r, guard, r->contents[child].rechecked))
        TW_WARN_OF(r->compiler, TW_RULE_STALE_GUARD, tw_at(tw_element_of(survey, guard)),
                   "'%s' is checked once, and not while '%s' on line %u runs",
                   tw_name_of(survey, guard), tw_name_of(survey, worker), line_of(r, worker));
}

static void report_stale_in_parallel(const review *r, uint32_t parent) {
    const tw_survey *survey = r->survey;
    TW_EACH_CHILD(survey, parent, child) {
        if (!r->contents[parent].may_run || !is_test(r, child))
            continue;
        TW_WARN_OF(r->compiler, TW_RULE_STALE_GUARD, tw_at(tw_element_of(survey, child)),
                   "'%s' is checked once, since '%s' does not tick a child that has finished",
                   tw_name_of(survey, child), tw_name_of(survey, parent));
        tw_suggest(&r->compiler->findings,
                   "put it under a KeepRunningUntilFailure, or before the action in a "
                   "ReactiveSequence");
    }
}

/* A Parallel's monitor guards all its siblings, and any other guard those after it. */
static void report_blind_guards(const review *r, uint32_t parent) {
    const tw_survey *survey = r->survey;
    uint32_t last_actor = 0;
    TW_EACH_CHILD(survey, parent, child) {
        if (r->contents[child].may_run && !survey->nodes[child].is_cut_off)
            last_actor = child;
    }
    bool is_parallel = survey->nodes[parent].role == TW_ROLE_PARALLEL;
    TW_EACH_CHILD(survey, parent, child) {
        uint32_t inverter = r->contents[child].acts ? 0 : r->contents[child].passes_blind;
        if (inverter && last_actor && (is_parallel || child < last_actor))
            TW_WARN_OF(r->compiler, TW_RULE_INVERTED_SENSOR, tw_at(tw_element_of(survey, inverter)),
                       "'%s' fails when its data is missing, so this guard then passes",
                       tw_name_of(survey, r->contents[inverter + 1].fails_blind));
    }
}

/* Retrying conditions alone is the way to wait for them. */
static void report_endless_retry(const review *r, uint32_t node) {
    const tw_survey *survey = r->survey;
    if (survey->nodes[node].onward == TW_CAN_FAIL && tw_first_port_is(survey, node, ENDLESS) &&
        survey->nodes[node + 1].answers & TW_CAN_FAIL && r->contents[node].acts &&
        !r->contents[node].can_be_stopped)
        TW_WARN_OF(r->compiler, TW_RULE_UNBOUNDED_RETRY, tw_at(tw_element_of(survey, node)),
                   "'%s' is retried without end, and nothing above can stop that",
                   tw_name_of(survey, node + 1));
}

static bool can_stop(const tw_survey *survey, uint32_t parent, uint32_t child) {
    switch ((tw_role)survey->nodes[parent].role) {
    case TW_ROLE_REACTIVE:
    case TW_ROLE_PIPELINE:
    case TW_ROLE_WHILE:
        return child != parent + 1;
    case TW_ROLE_TIMEOUT:
        return !tw_first_port_is(survey, parent, 0);
    case TW_ROLE_CONDITIONS:
        return tw_has_condition(survey, parent, "_while");
    case TW_ROLE_PARALLEL:
    case TW_ROLE_MACHINE:
    case TW_ROLE_ANY_ORDER:
    case TW_ROLE_OTHER:
        /* What is above a tree that is not used is unknown. */
        return parent || survey->draft->is_trial;
    default:
        return false;
    }
}

static void review_node(const review *r, uint32_t node) {
    const tw_surveyed *own = &r->survey->nodes[node];
    if (own->role != TW_ROLE_MACHINE)
        report_cut_off(r, node);
    if (own->role == TW_ROLE_REACTIVE)
        report_restart(r, node);
    if (own->role == TW_ROLE_CHAIN && tw_is_sequence(own))
        report_stale_in_sequence(r, node);
    if (own->role == TW_ROLE_PARALLEL)
        report_stale_in_parallel(r, node);
    if (own->role == TW_ROLE_LOOP)
        report_endless_retry(r, node);
    if (tw_is_sequence(own) || own->role == TW_ROLE_PARALLEL || own->role == TW_ROLE_IF ||
        own->role == TW_ROLE_WHILE)
        report_blind_guards(r, node);
}

void tw_lint_control(const tw_survey *survey) {
    content *contents = TW_NEW_ARRAY(survey->draft->scratch, content, survey->count);
    review r = {survey, survey->draft->compiler, contents};
    for (uint32_t node = survey->count - 1; node; node--)
        contents[node] = content_of(&r, node);
    for (uint32_t node = 1; node < survey->count; node++) {
        uint32_t parent = tw_above(survey, node);
        contents[node].can_be_stopped =
            contents[parent].can_be_stopped || can_stop(survey, parent, node);
        if (!survey->nodes[node].is_dead)
            review_node(&r, node);
    }
}
