/* The entries of a world model: their first values, and the facts that are derived from them. */
#include "plan/tree/world.h"

#include <math.h>

static tw_pddl_atom atom_of(const tw_ground_task *task, uint32_t variable) {
    return variable < task->facts.count ? task->facts.items[variable]
                                        : task->fluents.items[variable - task->facts.count];
}

static void mark_supports(tw_scripted_world *world, const tw_ground_term *term) {
    if (term->kind == TW_PDDL_FACT || term->kind == TW_PDDL_FLUENT)
        world->supports[tw_term_variable(world->task, term)] = true;
    for (uint32_t i = 0; i < tw_count_term_parts(term); i++)
        mark_supports(world, &term->parts[i]);
}

static void note_fractions(tw_scripted_world *world, const tw_ground_moment *moment) {
    for (uint32_t i = 0; i < moment->effect_count; i++)
        world->has_fractions |= moment->effects[i].change == TW_PDDL_SCALE_DOWN ||
                                tw_may_have_fraction(world, &moment->effects[i].amount);
}

tw_scripted_world tw_script_world(tw_arena *arena, const tw_ground_task *task,
                                  const tw_plan_mapping *mapping) {
    uint32_t count = tw_count_plan_variables(task);
    tw_scripted_world world = {.arena = arena,
                               .task = task,
                               .keys = TW_NEW_ARRAY(arena, const char *, count),
                               .derived = TW_NEW_ARRAY(arena, uint32_t, count),
                               .undefined = TW_NEW_ARRAY(arena, uint32_t, count),
                               .supports = TW_NEW_ARRAY(arena, uint32_t, count),
                               .written = TW_NEW_ARRAY(arena, uint32_t, count)};
    for (uint32_t i = 0; i < count; i++)
        world.keys[i] = tw_world_key(arena, mapping, atom_of(task, i));
    for (uint32_t i = 0; i < task->fluents.count; i++) {
        tw_ground_term first = {TW_PDDL_NUMBER, .number = tw_fluent_in(task, task->initial, i)};
        world.undefined[task->facts.count + i] = (bool)isnan(first.number);
        world.has_fractions |= tw_may_have_fraction(&world, &first);
    }
    for (uint32_t i = 0; i < 2 * task->actions.count; i++)
        note_fractions(&world, tw_moment_of(&task->actions.items[i / 2], i % 2));
    for (uint32_t i = 0; i < task->rules.count; i++) {
        world.derived[task->rules.items[i].fact] = i + 1;
        mark_supports(&world, &task->rules.items[i].condition);
    }
    return world;
}

void tw_write_initial_world(tw_xml_writer *xml, const tw_scripted_world *world) {
    const tw_ground_task *task = world->task;
    bool is_open = false;
    for (uint32_t i = 0; i < tw_count_plan_variables(task); i++) {
        if (world->derived[i])
            continue;
        if (!is_open) {
            tw_xml_open(xml, "Sequence");
            tw_xml_attribute(xml, "name", "World model");
            is_open = true;
        }
        tw_value value = i < task->facts.count
                             ? tw_bool(tw_has_fact(task->initial, i))
                             : tw_real(tw_fluent_in(task, task->initial, i - task->facts.count));
        const char *key = world->keys[i];
        tw_xml_leaf(
            xml, "Script", "name",
            tw_spell_pddl_atom(world->arena, task->problem, atom_of(task, i)), "code",
            tw_arena_format(world->arena, "%s := %s", key, tw_script_literal(world->arena, value)),
            "_skipIf", tw_arena_format(world->arena, "exists(%s)", key), NULL);
    }
    if (is_open)
        tw_xml_close(xml, "Sequence");
}

/* The rules from `first` to `end` are one stratum. A fact is set at its last rule, so one pass does
 * unless a rule reads a fact that is set there or later. */
static bool needs_rounds(const tw_scripted_world *world, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        const tw_ground_rule *rule = &world->task->rules.items[i];
        if (tw_reads_marked(world->task, &rule->condition, world->derived,
                            world->derived[rule->fact] - 1))
            return true;
    }
    return false;
}

/* `bodies` is by fact. A stratum's facts start false and can only become true, so each round but
 * the last finds another. */
static void write_stratum(tw_xml_writer *xml, const tw_scripted_world *world, uint32_t first,
                          uint32_t end, tw_rope *bodies) {
    tw_arena *arena = world->arena;
    bool repeats = needs_rounds(world, first, end);
    tw_rope clearing = {.arena = arena};
    tw_rope round = {.arena = arena};
    for (uint32_t i = first; i < end; i++) {
        const tw_ground_rule *rule = &world->task->rules.items[i];
        const char *key = world->keys[rule->fact];
        bodies[rule->fact].arena = arena;
        tw_add_item(&bodies[rule->fact], " || ", tw_term_script(world, &rule->condition, 0));
        if (world->derived[rule->fact] != i + 1)
            continue;
        const char *body = tw_end_rope(&bodies[rule->fact]);
        if (!repeats) {
            tw_xml_leaf(xml, "Script", "code", tw_arena_format(arena, "%s := %s", key, body), NULL);
            continue;
        }
        tw_add_item(&clearing, "; ", tw_arena_format(arena, "%s := false", key));
        tw_add_text(&round, tw_arena_format(arena,
                                            "_new := !%s && (%s); %s := %s || _new; "
                                            "_grew := _grew || _new; ",
                                            key, body, key, key));
    }
    if (!repeats)
        return;
    tw_xml_leaf(xml, "Script", "code", tw_end_rope(&clearing), NULL);
    tw_xml_leaf(xml, "RepeatScript", "max_rounds", tw_arena_format(arena, "%u", end - first + 1),
                "code", tw_arena_format(arena, "_grew := false; %s_grew", tw_end_rope(&round)),
                NULL);
}

void tw_write_derivation(tw_xml_writer *xml, const tw_scripted_world *world) {
    const tw_ground_task *task = world->task;
    const tw_ground_rule *rules = task->rules.items;
    tw_rope *bodies = TW_NEW_ARRAY(world->arena, tw_rope, task->facts.count);
    for (uint32_t first = 0, end = 0; first < task->rules.count; first = end) {
        while (end < task->rules.count && rules[end].stratum == rules[first].stratum)
            end++;
        write_stratum(xml, world, first, end, bodies);
    }
    tw_xml_leaf(xml, "Script", "code", TW_DERIVED_KEY " := true", NULL);
}
