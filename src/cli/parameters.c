#include "cli/parameters.h"

#include <stdlib.h>
#include <string.h>

static bool report(tw_findings *findings, const tw_load_options *options) {
    findings->arena->escape = NULL;
    tw_report_findings(findings, options);
    return !tw_has_errors(findings);
}

static void read_within_memory(cli_parameters *parameters, const word_list *paths,
                               tw_findings *findings) {
    jmp_buf escape;
    findings->arena->escape = &escape;
    if (setjmp(escape)) {
        findings->out_of_memory = true;
        return;
    }
    for (size_t i = 0; i < paths->count; i++)
        tw_read_parameters_in(&parameters->given, findings, paths->words[i]);
}

bool parameters_read(cli_parameters *parameters, const command_line *line) {
    tw_findings findings = {.arena = &parameters->arena};
    parameters->arena.allocator = &tw_libc_allocator;
    read_within_memory(parameters, &line->options[OPTION_PARAMETERS], &findings);
    parameters->all = parameters->given;
    return report(&findings, NULL);
}

static void end_use(cli_parameters *parameters) {
    tw_close_feeds(&parameters->feeds);
    tw_arena_free(&parameters->use_arena);
    parameters->use_arena = (tw_arena){.allocator = &tw_libc_allocator};
    parameters->all = (tw_tree_parameters){0};
}

static void use_within_memory(cli_parameters *parameters, const tw_tree_parameters *scenario,
                              feed_source source, tw_load_options *options, tw_findings *findings) {
    jmp_buf escape;
    findings->arena->escape = &escape;
    if (setjmp(escape)) {
        findings->out_of_memory = true;
        return;
    }
    if (scenario)
        tw_join_parameters(&parameters->all, findings->arena, scenario);
    tw_join_parameters(&parameters->all, findings->arena, &parameters->given);
    tw_open_feeds(&parameters->feeds, source.ros, &parameters->all, source.is_live, findings);
    tw_declare_feeds(&parameters->feeds, options, findings->arena);
}

bool parameters_use(cli_parameters *parameters, const tw_tree_parameters *scenario,
                    feed_source source, tw_load_options *options) {
    tw_findings findings = {.arena = &parameters->use_arena};
    end_use(parameters);
    use_within_memory(parameters, scenario, source, options, &findings);
    return report(&findings, options);
}

void parameters_close(cli_parameters *parameters) {
    end_use(parameters);
    tw_arena_free(&parameters->arena);
}

static const char *real_path(tw_arena *arena, const char *path) {
    char *real = realpath(path, NULL);
    const char *kept = real ? tw_arena_string(arena, real) : NULL;
    free(real);
    return kept;
}

/* Both are real paths. A relative one still holds in another copy of the repository. */
static const char *way_to(tw_arena *arena, const char *folder, const char *file) {
    const char *from = tw_arena_format(arena, "%s/", strcmp(folder, "/") != 0 ? folder : "");
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == file[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    const char *way = file + shared;
    for (const char *at = from + shared; *at; at++)
        way = *at == '/' ? tw_arena_format(arena, "../%s", way) : way;
    return way;
}

const char *path_from(tw_arena *arena, const char *folder, const char *path) {
    const char *real_folder = real_path(arena, folder);
    const char *file = real_path(arena, path);
    return real_folder && file ? way_to(arena, real_folder, file) : path;
}

const tw_yaml *parameters_from(tw_arena *arena, const char *folder,
                               const tw_tree_parameters *parameters) {
    tw_yaml *list = TW_NEW(arena, tw_yaml);
    list->kind = TW_YAML_LIST;
    for (uint32_t i = parameters->parts.count; i--;) {
        const tw_parameter_part *part = &parameters->parts.items[i];
        if (!part->root)
            continue;
        /* A pipe has no real path. */
        bool is_file = part->path && real_path(arena, part->path);
        tw_yaml *item =
            is_file ? tw_new_yaml_scalar(arena, path_from(arena, folder, part->path), (tw_place){0})
                    : tw_arena_copy(arena, part->root, 1, sizeof *item);
        item->kind = is_file ? TW_YAML_QUOTED : item->kind;
        item->next = list->first;
        list->first = item;
        list->size++;
    }
    return list->size > 1 ? list : list->first;
}
