#include "scenario/orders.h"

#include <stdlib.h>
#include <string.h>

#include "scenario/values.h"

static bool is_word(const tw_yaml *node) {
    return tw_yaml_is_scalar(node) && !tw_yaml_is_null(node) && node->size &&
           strlen(node->text) == node->size;
}

bool tw_read_autonomy(tw_findings *findings, const tw_yaml *word, tw_autonomy *level) {
    if (is_word(word) && tw_autonomy_named(word->text, level))
        return true;
    tw_yaml_refuse(findings, word, "'autonomy'", "off, low, high or full");
    tw_nearest nearest = tw_nearest_to(is_word(word) ? word->text : "");
    for (tw_autonomy known = TW_AUTONOMY_OFF; known <= TW_AUTONOMY_FULL; known++)
        tw_consider(&nearest, tw_autonomy_name(known));
    tw_suggest_nearest(findings, &nearest);
    return false;
}

static void add_order(tw_scenario *scenario, tw_findings *findings, tw_scripted_order order,
                      const tw_yaml *value) {
    order.place = value->place;
    order.index = scenario->orders.count;
    (void)TW_PUSH(findings->arena, scenario->orders, order);
}

static void read_named_order(tw_scenario *scenario, tw_findings *findings, tw_scripted_order order,
                             const tw_yaml *name) {
    bool may_be_for_all = order.verb == TW_VERB_APPROVE || order.verb == TW_VERB_REFUSE;
    tw_value flag = name->kind == TW_YAML_PLAIN ? tw_yaml_spelled(name) : tw_none();
    if (flag.type == TW_BOOL && may_be_for_all) {
        if (flag.as.integer)
            add_order(scenario, findings, order, name);
    } else if (flag.type != TW_BOOL && is_word(name)) {
        order.name = name->text;
        add_order(scenario, findings, order, name);
    } else {
        tw_yaml_refuse(findings, name,
                       tw_arena_format(findings->arena, "'%s'", tw_verb_name(order.verb)),
                       may_be_for_all ? "true or a name" : "a name");
        if (tw_yaml_is_null(name))
            tw_suggest(findings, "a node's number needs quotes, as \"#12\"");
    }
}

void tw_read_orders(tw_scenario *scenario, tw_findings *findings, uint64_t tick, tw_verb verb,
                    const tw_yaml *value) {
    tw_scripted_order order = {.tick = tick, .verb = verb};
    if (!value)
        return;
    if (verb == TW_VERB_LEVEL) {
        if (tw_read_autonomy(findings, value, &order.level))
            add_order(scenario, findings, order, value);
    } else if (value->kind == TW_YAML_LIST) {
        for (const tw_yaml *name = value->first; name; name = name->next)
            read_named_order(scenario, findings, order, name);
    } else {
        read_named_order(scenario, findings, order, value);
    }
}

static int compare_orders(const void *left, const void *right) {
    const tw_scripted_order *a = left;
    const tw_scripted_order *b = right;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void tw_sort_orders(tw_scenario *scenario) {
    if (scenario->orders.count)
        qsort(scenario->orders.items, scenario->orders.count, sizeof(tw_scripted_order),
              compare_orders);
}

static bool is_meant(const tw_scripted_order *order, const tw_charted *charted) {
    return tw_takes_verb(charted->part.kind, order->verb) &&
           (!order->name || tw_answers_to(&charted->way, order->name));
}

static void refuse_name(tw_findings *findings, const tw_scripted_order *order,
                        const tw_chart *chart) {
    tw_find(findings, true, order->place, "the tree has no %s '%s'",
            order->verb == TW_VERB_PREEMPT ? "machine or concurrence"
            : order->verb == TW_VERB_FORCE ? "transition"
                                           : "transition or gate",
            order->name);
    tw_nearest nearest = tw_nearest_to(order->name);
    for (uint32_t i = 0; i < chart->count && tw_wants_suggestion(findings); i++) {
        if (tw_takes_verb(chart->items[i].part.kind, order->verb)) {
            tw_consider(&nearest, chart->items[i].way.name);
            tw_consider(&nearest, chart->items[i].way.path);
        }
    }
    if (!tw_suggest_nearest(findings, &nearest) && order->verb != TW_VERB_PREEMPT)
        tw_suggest(findings, "a transition is called by its `name`, or as \"From->To\"");
}

void tw_check_orders(const tw_scenario *scenario, tw_findings *findings, const tw_chart *chart) {
    for (uint32_t i = 0; i < scenario->orders.count && !tw_is_full(findings, true); i++) {
        const tw_scripted_order *order = &scenario->orders.items[i];
        bool is_known = !order->name;
        for (uint32_t part = 0; !is_known && part < chart->count; part++)
            is_known = is_meant(order, &chart->items[part]);
        if (!is_known)
            refuse_name(findings, order, chart);
    }
}

void tw_play_order(const tw_scripted_order *order, const tw_chart *chart, tw_instance *instance,
                   int64_t time, tw_order_listener *listener, void *context) {
    if (order->verb == TW_VERB_LEVEL) {
        tw_set_autonomy(instance, order->level, time);
        if (listener)
            listener(context, order, tw_autonomy_name(order->level), NULL);
        return;
    }
    bool was_obeyed = false;
    for (uint32_t i = 0; i < chart->count; i++) {
        if (!is_meant(order, &chart->items[i]))
            continue;
        tw_part part = chart->items[i].part;
        tw_look_again(instance, &part);
        bool obeys = tw_give_order(instance, &part, tw_order_of(order->verb), time);
        if (obeys && listener)
            listener(context, order, chart->items[i].way.path, NULL);
        was_obeyed |= obeys;
    }
    if (!was_obeyed && listener)
        listener(context, order, order->name ? order->name : "",
                 order->verb >= TW_VERB_FORCE ? "it is not active"
                 : order->name                ? "it is not waiting"
                                              : "nothing is waiting");
}
