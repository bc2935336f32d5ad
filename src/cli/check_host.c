#include "cli/check_host.h"

#include <string.h>

#include "cli/message.h"
#include "compile/registry.h"
#include "ros/nodes/binding.h"
#include "serve/payload.h"

/* What Nav2's navigators, `serve` and the simulator write before the first tick. A navigator starts
 * `path` too, but empty, so a tree that follows it must still compute it. */
static const char *const supplied[] = {
    "goal", "goals", "waypoint_statuses", "number_recoveries", "initial_pose_received", TW_PAYLOAD};

static bool has_suffix(const char *name, const char *suffix) {
    size_t size = strlen(name);
    return size >= strlen(suffix) && !strcmp(name + size - strlen(suffix), suffix);
}

/* What a navigator takes its feedback and its result from. */
static bool host_reads(const void *context, const char *name) {
    (void)context;
    return !strcmp(name, "path") || !strcmp(name, "tracking_feedback") ||
           has_suffix(name, "_error_code") || has_suffix(name, "_error_msg");
}

/* A row that draws its own conclusion, as IsBatteryLow does, need not fail without data. */
static unsigned traits_of_row(const tw_row *row) {
    if (row->kind == TW_ROW_ACTION)
        return TW_TAKES_TIME;
    bool listens = row->kind == TW_ROW_SUBSCRIBE || row->kind == TW_ROW_POLL;
    return listens && !row->conclude ? TW_SENSES : TW_IS_NO_GUARD;
}

static unsigned traits_of_mock(const tw_mock *mock) {
    bool skips = memchr(mock->results, TW_SKIPPED, mock->result_count);
    return (mock->results[0] == TW_RUNNING ? TW_TAKES_TIME : 0) | (skips ? TW_MAY_BE_SKIPPED : 0);
}

static unsigned traits_of(const void *context, const tw_element *leaf, const char *type_name) {
    const check_host *host = context;
    const char *name = tw_own_name_of(leaf);
    const tw_mock *mock = name ? tw_map_get(&host->mocks, 0, name) : NULL;
    mock = mock ? mock : tw_map_get(&host->mocks, 0, type_name);
    bool is_replaced = tw_map_get(&host->robot.registry->types, 0, type_name);
    const tw_row *row = is_replaced ? NULL : tw_row_named(host->robot.ros, type_name);
    row = row && row->only_with ? NULL : row;
    return (row ? traits_of_row(row) : 0) | (mock ? traits_of_mock(mock) : 0) |
           (row || (mock && !memchr(mock->results, TW_RUNNING, mock->result_count)) ? TW_IS_TIMED
                                                                                    : 0);
}

static void add_entry(check_host *host, const char *name) {
    if (!TW_PUSH(&host->arena, host->entries, name))
        need_memory(NULL);
}

static bool read_scenario(check_host *host, const char *path) {
    const tw_scenario *scenario = host->scenario = tw_scenario_read(path);
    if (!scenario)
        return false;
    for (uint32_t i = 0; i < scenario->keys.count; i++)
        add_entry(host, scenario->keys.items[i]);
    for (uint32_t i = 0; i < scenario->mocks.count; i++) {
        tw_mock *mock = &scenario->mocks.items[i];
        *(void **)need_memory(
            (void *)tw_map_place(&host->mocks, &host->arena, 0, mock->name->text)) = mock;
    }
    return true;
}

bool check_host_open(check_host *host, const command_line *line, tw_load_options *load,
                     tw_lint_options *lint) {
    const char *scenario = option_value(line, OPTION_SCENARIO);
    host->arena.allocator = &tw_libc_allocator;
    if (!read_settings(&host->settings, &line->options[OPTION_SET]) ||
        !robot_open(&host->robot, line, TW_ROS_OFFLINE, NULL) ||
        (scenario && !read_scenario(host, scenario)))
        return false;
    host->site = tw_site_read(option_value(line, OPTION_WORLD));
    if (!host->site)
        return false;
    for (size_t i = 0; i < TW_COUNT(supplied); i++)
        add_entry(host, supplied[i]);
    for (uint32_t i = 0; i < host->site->landmarks.count; i++)
        add_entry(host, host->site->landmarks.items[i].name);
    for (size_t i = 0; i < host->settings.count; i++)
        add_entry(host, host->settings.keys[i]);
    load->entries = host->entries.items;
    load->entry_count = host->entries.count;
    *lint = (tw_lint_options){host, traits_of, host_reads, scenario || host->settings.count};
    return robot_use_parameters(&host->robot, host->scenario, load);
}

void check_host_close(check_host *host) {
    robot_close(&host->robot);
    free_settings(&host->settings);
    tw_scenario_destroy(host->scenario);
    tw_site_destroy(host->site);
    tw_arena_free(&host->arena);
}
