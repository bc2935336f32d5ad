#include "cli/sim_run.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/message.h"
#include "cli/sim_picture.h"
#include "cli/text.h"
#include "compile/text.h"

bool check_sim_options(const command_line *line) {
    static const struct {
        option_id id;
        const char *spelling;
    } options[] = {
        {OPTION_WORLD, "--world"}, {OPTION_SPEED, "--speed"}, {OPTION_PICTURE, "--picture"}};
    for (size_t i = 0; i < TW_COUNT(options); i++)
        if (option_value(line, options[i].id) && !option_value(line, OPTION_SIM))
            return print_error(NULL, "%s needs --sim", options[i].spelling);
    if (option_value(line, OPTION_SPEED) && option_value(line, OPTION_ROS))
        return print_error("over ROS, the simulator keeps the real time",
                           "--speed does not go with --ros");
    return true;
}

bool read_speed(const command_line *line, int64_t *period) {
    const char *text = option_value(line, OPTION_SPEED);
    if (!text)
        return true;
    tw_value speed = tw_spell_number(text, strlen(text));
    if (speed.type != TW_REAL || !(speed.as.real >= 0.01 && speed.as.real <= 1000))
        return print_error(NULL, "--speed must be a number from 0.01 to 1000, not '%s'", text);
    *period = llround(ceil((double)*period / speed.as.real));
    return true;
}

static bool refuse_picture(const sim_run *run) {
    return print_error(NULL, "cannot write '%s': %s", run->picture_path, strerror(errno));
}

bool sim_run_begin(sim_run *run, const command_line *line) {
    run->picture_path = option_value(line, OPTION_PICTURE);
    if (!run->picture_path)
        return true;
    /* This also keeps a slip of the hand from overwriting a tree. */
    const char *extension = strrchr(run->picture_path, '.');
    if (!extension || strcasecmp(extension, ".svg") != 0)
        return print_error(NULL, "--picture must name an .svg file, not '%s'", run->picture_path);
    run->picture = fopen(run->picture_path, "we");
    return run->picture || refuse_picture(run);
}

static tw_message find_entry(tw_sim_entries entries, const char *name) {
    for (size_t i = 0; i < entries.count; i++)
        if (!strcmp(entries.names[i], name))
            return entries.values[i];
    return (tw_message){0};
}

void sim_run_resolve_places(const sim_run *run, setting_list *settings) {
    for (size_t i = 0; run->sim && i < settings->count; i++) {
        char *key = settings->keys[i];
        tw_sim_entries entries = tw_sim_offer_entries(run->sim);
        tw_message place = find_entry(entries, key + strlen(key) + 1);
        if (!place.data || find_entry(entries, key).type != place.type)
            continue;
        size_t key_size = strlen(key) + 1;
        size_t size = tw_message_format(place, NULL, 0) + 1;
        settings->keys[i] = need_memory(realloc(key, key_size + size));
        tw_message_format(place, settings->keys[i] + key_size, size);
    }
}

bool sim_run_brief(const sim_run *run, const tw_program *program, tw_instance *instance,
                   int64_t time) {
    if (!run->sim)
        return true;
    tw_sim_announce(run->sim);
    if (tw_sim_write_entries(run->sim, program, instance, time))
        return true;
    char *fault = describe_fault(instance);
    print_error(NULL, "the world's places cannot be written: %s", fault);
    free(fault);
    return false;
}

void sim_run_show(sim_run *run, tree_view *view) {
    if (!run->sim || !view)
        return;
    run->panel.world = tw_sim_world(run->sim);
    view_set_panel(view, draw_world_panel, &run->panel);
}

bool sim_run_end(sim_run *run, FILE *stream, const char *title, tw_status result) {
    if (!run->sim)
        return true;
    world_panel_fini(&run->panel);
    tw_sim_summarize(run->sim, stream);
    if (!run->picture)
        return true;
    draw_picture(run->picture, tw_sim_world(run->sim), title, result);
    bool whole = !ferror(run->picture);
    return (fclose(run->picture) == 0 && whole) || refuse_picture(run);
}
