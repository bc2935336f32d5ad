#include "evolve/testbed.h"

#include <string.h>

#include <tickwood/host.h>
#include <tickwood/program.h>

#include "compile/registry.h"

typedef struct hosted_world {
    tw_registry *registry;
    const tw_evolve_world *world;
    tw_entry *entries; /* the world's, in the program that is being tried */
    tw_value *values;
} hosted_world;

static void ignore_finding(void *context, const tw_diagnostic *diagnostic) {
    (void)context;
    (void)diagnostic;
}

/* A PDDL world also stands in for actions that are subtrees, and a substitute needs a leaf. */
static void fold_substituted(const tw_registry *registry, tw_element *first) {
    for (tw_element *element = first; element; element = element->next) {
        const char *name = tw_attribute_value(element, "name");
        if (name && !strcmp(element->tag, "SubTree") && tw_map_get(&registry->substitutes, 0, name))
            element->tag = "Action";
        fold_substituted(registry, element->children);
    }
}

tw_program *tw_load_tryout(const tw_tryout *tryout, const tw_registry *registry,
                           tw_load_options options) {
    options.tree = TW_EVOLVED_TREE;
    options.report = tryout->reports.report ? tryout->reports.report : ignore_finding;
    options.report_context = tryout->reports.report_context;
    tw_source *source =
        tryout->path ? tw_source_create(registry)
                     : tw_genome_source(&tryout->experiment->grammar, tryout->genome, registry);
    if (tryout->path)
        tw_source_add_file(source, tryout->path);
    if (source && source->files && tryout->experiment->pddl.mapping)
        fold_substituted(registry, source->files->root);
    tw_program *program = tw_compile(source, &options);
    tw_source_destroy(source);
    return program;
}

void tw_count_episode(tw_score *score, tw_status status, double progress) {
    score->episodes++;
    score->errors += status == TW_ERROR;
    score->successes += status == TW_SUCCESS && progress >= 1;
    if (status != TW_ERROR && progress > 0)
        score->progress += progress < 1 ? progress : 1;
}

static bool sense(const hosted_world *hosted, tw_instance *instance, int64_t time) {
    const tw_evolve_world *world = hosted->world;
    world->sense(world->context, hosted->values);
    for (size_t i = 0; i < world->entry_count; i++)
        if (!tw_write(instance, hosted->entries[i], hosted->values[i], time))
            return false;
    return true;
}

static void run_episode(const hosted_world *hosted, const tw_tryout *tryout,
                        const tw_program *program, uint64_t seed, tw_score *score) {
    const tw_evolve_world *world = hosted->world;
    tw_instance *instance = tw_instance_create(program);
    tw_status status = instance ? TW_RUNNING : TW_ERROR;
    world->begin(world->context, seed);
    for (int64_t time = 0; status == TW_RUNNING && tw_has_time_left(tryout, time);
         time += tryout->experiment->period) {
        bool has_sensed = !world->sense || sense(hosted, instance, time);
        status = has_sensed ? tw_tick(instance, tw_time_at(time)) : TW_ERROR;
        score->ticks++;
    }
    tw_count_episode(score, status, world->progress(world->context));
    tw_instance_destroy(instance);
}

static tw_score score_tree(void *context, const tw_tryout *tryout) {
    const hosted_world *hosted = context;
    const tw_evolve_world *world = hosted->world;
    tw_score score = {0};
    tw_program *program = tw_load_tryout(
        tryout, hosted->registry,
        (tw_load_options){.entries = world->entries, .entry_count = world->entry_count});
    for (size_t i = 0; program && i < world->entry_count; i++)
        hosted->entries[i] = tw_find_entry(program, world->entries[i]);
    uint64_t dice = tryout->seed;
    for (uint32_t i = 0; program && i < tryout->episodes; i++)
        run_episode(hosted, tryout, program, tw_random_bits(&dice), &score);
    tw_program_destroy(program);
    return score;
}

static void close_world(void *context) {
    tw_registry_destroy(((hosted_world *)context)->registry);
}

tw_testbed tw_open_testbed(tw_registry *registry) {
    const tw_evolve_world *world = registry->evolve_world;
    hosted_world hosted = {registry, world,
                           TW_NEW_ARRAY(&registry->arena, tw_entry, world->entry_count),
                           TW_NEW_ARRAY(&registry->arena, tw_value, world->entry_count)};
    return (tw_testbed){hosted.entries && hosted.values
                            ? tw_arena_copy(&registry->arena, &hosted, 1, sizeof hosted)
                            : NULL,
                        score_tree, close_world};
}
