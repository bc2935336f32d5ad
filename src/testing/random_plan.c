#include "testing/random_plan.h"

#include <math.h>

#include "core/scalar.h"
#include "scenario/forms.h"
#include "scenario/mocks.h"
#include "scenario/orders.h"
#include "scenario/values.h"

#define LARGEST_BOUND 1e15 /* whole numbers up to it are exact */

enum { DEFAULT_RUNS = 100, DEFAULT_SEED = 1 };

enum { RUNS, SEED, MOCKS, RANGES, FAULTS, OPERATOR, RANDOM_KEY_COUNT };
static const tw_yaml_form random_form = {
    "'random'",
    (const char *const[]){"runs", "seed", "mocks", "ranges", "faults", "operator", NULL}};

enum { MIN, MAX, WHOLE, RANGE_KEY_COUNT };
static const tw_yaml_form range_form = {"a range",
                                        (const char *const[]){"min", "max", "whole", NULL}};

static uint64_t read_seed(tw_findings *findings, const tw_yaml *node) {
    tw_value value = tw_yaml_spelled(node);
    int64_t seed = 0;
    if (value.type == TW_BOOL || !tw_is_whole(&value, &seed) || seed < 0)
        tw_yaml_refuse_scalar(findings, node, "'seed'", "a whole number, 0 or more");
    return (uint64_t)seed;
}

static double read_bound(tw_findings *findings, const tw_yaml *node, const char *subject) {
    tw_value value = tw_yaml_spelled(node);
    if (value.type == TW_REAL && fabs(value.as.real) <= LARGEST_BOUND)
        return value.as.real;
    tw_yaml_refuse_scalar(findings, node, subject, "a number from -1e15 to 1e15");
    return NAN;
}

static void read_bounds(tw_findings *findings, const tw_yaml *node, tw_random_range *range) {
    const tw_yaml *values[RANGE_KEY_COUNT] = {0};
    if (!tw_yaml_read_form(findings, node, &range_form, values))
        return;
    if (!values[MIN] || !values[MAX]) {
        tw_find(findings, true, node->place, "a range to draw from needs 'min' and 'max'");
        return;
    }
    range->low = read_bound(findings, values[MIN], "'min'");
    range->high = read_bound(findings, values[MAX], "'max'");
    range->is_whole = tw_yaml_flag(findings, values[WHOLE], "'whole'");
    if (range->is_whole) {
        range->low = ceil(range->low);
        range->high = floor(range->high);
    }
    if (range->low > range->high)
        tw_find(findings, true, node->place, "the range is empty");
}

static tw_random_range read_range(tw_findings *findings, const tw_yaml *key) {
    tw_random_range range = {.key = key};
    const tw_yaml *node = key->next;
    if (node->kind == TW_YAML_MAPPING) {
        read_bounds(findings, node, &range);
    } else if (node->kind != TW_YAML_LIST) {
        tw_yaml_refuse(findings, node, "a range", "a list of values, or have 'min' and 'max'");
    } else if (!node->first) {
        tw_find(findings, true, node->place, "the range is empty");
    } else {
        range.values = TW_NEW_ARRAY(findings->arena, const tw_yaml *, node->size);
        for (const tw_yaml *item = node->first; item; item = item->next)
            range.values[range.value_count++] = item;
    }
    return range;
}

static void read_mocks(tw_random_plan *plan, tw_findings *findings, const tw_yaml *mocks) {
    tw_scenario read = {0};
    tw_map keys = {0};
    tw_read_mocks(&read, findings, mocks);
    for (uint32_t i = 0; i < read.mocks.count; i++) {
        const tw_mock *mock = &read.mocks.items[i];
        *tw_map_place(&keys, findings->arena, 0, mock->name->text) = &keys;
        (void)TW_PUSH(findings->arena, plan->mocks,
                      (tw_random_mock){.key = mock->name, .choices = mock});
    }
    for (uint32_t i = 0; i < plan->base->mocks.count; i++)
        if (!tw_map_get(&keys, 0, plan->base->mocks.items[i].name->text))
            (void)TW_PUSH(findings->arena, plan->fixed_mocks, &plan->base->mocks.items[i]);
}

static tw_scripted_orders read_orders(tw_findings *findings, const tw_yaml *list) {
    static const char *const keys[] = {"approve", "refuse",  "lock",     "unlock",
                                       "force",   "preempt", "autonomy", NULL};
    static const tw_verb verbs[] = {TW_VERB_APPROVE, TW_VERB_REFUSE,  TW_VERB_LOCK, TW_VERB_UNLOCK,
                                    TW_VERB_FORCE,   TW_VERB_PREEMPT, TW_VERB_LEVEL};
    tw_scenario read = {0};
    for (const tw_yaml *item = tw_yaml_first_in(findings, list, TW_YAML_LIST, "'operator'"); item;
         item = item->next) {
        const tw_yaml *values[TW_COUNT(verbs)] = {0};
        tw_yaml_read_form(findings, item, &(tw_yaml_form){"an order to draw", keys}, values);
        for (size_t i = 0; i < TW_COUNT(verbs); i++)
            tw_read_orders(&read, findings, 0, verbs[i], values[i]);
    }
    return read.orders;
}

tw_random_plan tw_read_random_plan(tw_findings *findings, const tw_scenario *scenario) {
    tw_random_plan plan = {.base = scenario, .runs = DEFAULT_RUNS, .seed = DEFAULT_SEED};
    const tw_yaml *values[RANDOM_KEY_COUNT] = {0};
    tw_yaml_read_form(findings, scenario->random, &random_form, values);
    if (values[RUNS])
        plan.runs = tw_yaml_count(findings, values[RUNS], "'runs'");
    if (values[SEED])
        plan.seed = read_seed(findings, values[SEED]);
    read_mocks(&plan, findings, values[MOCKS]);
    for (const tw_yaml *key =
             tw_yaml_first_in(findings, values[RANGES], TW_YAML_MAPPING, "'ranges'");
         key; key = tw_yaml_next_key(key))
        (void)TW_PUSH(findings->arena, plan.ranges, read_range(findings, key));
    plan.faults = tw_read_faults(findings, values[FAULTS], scenario->period, scenario->ticks);
    plan.orders = read_orders(findings, values[OPERATOR]);
    if (!tw_has_errors(findings) && !plan.orders.count && !plan.mocks.count && !plan.ranges.count &&
        !plan.faults.count)
        tw_find(findings, true, scenario->random->place,
                "nothing varies: 'random' needs 'mocks', 'ranges', 'faults' or 'operator'");
    return plan;
}

typedef TW_VECTOR(tw_node_id) leaf_list;

/* A name outlasts an edit of the tree, as a number does not. */
static const tw_yaml *key_for(tw_arena *arena, const tw_map *bearers, const tw_program *program,
                              tw_node_id leaf, tw_place place) {
    const tw_node_info *info = tw_node_at(program, leaf);
    bool is_unique = tw_map_get(bearers, 0, info->name) == info;
    return tw_new_yaml_scalar(
        arena, is_unique ? tw_arena_string(arena, info->name) : tw_arena_format(arena, "#%u", leaf),
        place);
}

/* From a name or a type to its only node, or to the program where it has several. */
static tw_map find_bearers(tw_arena *arena, const tw_program *program) {
    tw_map bearers = {0};
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        const tw_node_info *info = tw_node_at(program, node);
        void **bearer = tw_map_place(&bearers, arena, 0, info->name);
        *bearer = *bearer ? (void *)program : (void *)info;
        *tw_map_place(&bearers, arena, 0, info->type_name) = (void *)program;
    }
    return bearers;
}

void tw_separate_leaves(tw_random_plan *plan, tw_arena *arena, const tw_scenario *loaded,
                        const tw_program *program) {
    const tw_mock **matched = tw_match_mocks(loaded, &(tw_findings){.arena = arena}, program);
    leaf_list *leaves = TW_NEW_ARRAY(arena, leaf_list, loaded->mocks.count);
    for (tw_node_id node = 0; node < tw_node_count(program); node++)
        if (matched[node])
            (void)TW_PUSH(arena, leaves[matched[node] - loaded->mocks.items], node);
    tw_map bearers = find_bearers(arena, program);
    for (uint32_t i = 0, count = plan->mocks.count; i < count; i++) {
        const leaf_list *own = &leaves[plan->fixed_mocks.count + i];
        const tw_mock *choices = plan->mocks.items[i].choices;
        plan->mocks.items[i].is_only_cover = own->count != 1;
        for (uint32_t n = 0; own->count > 1 && n < own->count; n++) {
            const tw_yaml *key =
                key_for(arena, &bearers, program, own->items[n], choices->name->place);
            (void)TW_PUSH(arena, plan->mocks, (tw_random_mock){key, choices, .refines = true});
        }
    }
}
