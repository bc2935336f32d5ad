#include "cli/loading.h"

#include <string.h>

#include <tickwood/plugin.h>

#include "cli/message.h"

bool read_load_options(const command_line *line, tw_load_options *options) {
    const char *dialect = option_value(line, OPTION_DIALECT);
    const char *release = option_value(line, OPTION_NAV2);
    options->tree = option_value(line, OPTION_TREE);
    options->strict = option_value(line, OPTION_STRICT) != NULL;
    if (dialect && strcmp(dialect, "3") != 0 && strcmp(dialect, "4") != 0)
        return print_error(NULL, "--dialect must be 3 or 4, not '%s'", dialect);
    if (dialect)
        options->dialect = *dialect == '3' ? TW_DIALECT_3 : TW_DIALECT_4;
    if (release && !(options->nav2 = tw_nav2_from_name(release)))
        return print_error(NULL, "--nav2 must be humble, jazzy or lyrical, not '%s'", release);
    return true;
}

bool load_plugins(const command_line *line, tw_registry *registry) {
    const word_list *plugins = &line->options[OPTION_PLUGIN];
    for (size_t i = 0; i < plugins->count; i++)
        if (!tw_load_plugin(registry, plugins->words[i]))
            return print_error(NULL, "%s", tw_registry_error(registry));
    return true;
}

tw_registry *open_registry(const command_line *line) {
    tw_registry *registry = need_memory(tw_registry_create(NULL));
    if (load_plugins(line, registry))
        return registry;
    tw_registry_destroy(registry);
    return NULL;
}

void add_other_files(const command_line *line, tw_source *source) {
    const word_list *includes = &line->options[OPTION_INCLUDE];
    const word_list *models = &line->options[OPTION_MODELS];
    for (size_t i = 0; i < includes->count; i++)
        tw_source_add_file(source, includes->words[i]);
    for (size_t i = 0; i < models->count; i++)
        tw_source_add_models(source, models->words[i]);
}

tw_source *open_source(const command_line *line, const tw_registry *registry, const char *path) {
    tw_source *source = need_memory(tw_source_create(registry));
    tw_source_add_file(source, path);
    add_other_files(line, source);
    return source;
}
