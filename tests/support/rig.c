#include "support/rig.h"

#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/edits.h"
#include "support/stand_ins.h"

test_rig rig;
static text directory;

static void *resize(void *context, void *memory, size_t size) {
    (void)context;
    if (!size) {
        rig.live_blocks -= memory != NULL;
        free(memory);
        return NULL;
    }
    if (++rig.requests == rig.refused_request)
        return NULL;
    rig.live_blocks += memory == NULL;
    rig.bytes_requested += size;
    return realloc(memory, size);
}

static void collect(void *context, const tw_diagnostic *diagnostic) {
    text *to = context;
    if (strcmp(diagnostic->file, "<text>") != 0)
        text_add(to, "%s:", diagnostic->file);
    if (diagnostic->line)
        text_add(to, "%u:%u:", (unsigned)diagnostic->line, (unsigned)diagnostic->column);
    text_add(to, " %s%s", diagnostic->is_error ? "" : "warning: ", diagnostic->message);
    if (diagnostic->suggestion)
        text_add(to, " (%s)", diagnostic->suggestion);
    text_add(to, "\n");
}

int rig_set_up(void **state) {
    (void)state;
    unsetenv("ROS_DISTRO");
    unsetenv("AMENT_PREFIX_PATH");
    rig = (test_rig){.allocator.resize = resize,
                     .options = {.report = collect, .report_context = &rig.diagnostics}};
    rig.registry = tw_registry_create(&rig.allocator);
    return add_stand_ins(rig.registry) ? 0 : -1;
}

static int remove_file(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int rig_tear_down(void **state) {
    (void)state;
    unload();
    tw_registry_destroy(rig.registry);
    if (directory.size)
        assert_false(chdir("/") || nftw(text_of(&directory), remove_file, 8, FTW_DEPTH | FTW_PHYS));
    text *texts[] = {&directory, &rig.xml, &rig.diagnostics, &rig.calls, &rig.scratch};
    for (size_t i = 0; i < TW_COUNT(texts); i++)
        text_free(texts[i]);
    assert_int_equal(rig.live_blocks, 0);
    return 0;
}

int run_table(const char *name, const void *rows, size_t count, size_t row_size,
              CMUnitTestFunction test) {
    struct CMUnitTest tests[count];
    for (size_t i = 0; i < count; i++) {
        void *row = (char *)rows + i * row_size;
        tests[i] = (struct CMUnitTest){*(const char **)row, test, rig_set_up, rig_tear_down, row};
    }
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

void note_call(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vadd(&rig.calls, format, arguments);
    va_end(arguments);
    text_add(&rig.calls, " ");
}

const char *whole_xml(const char *fragment) {
    text_clear(&rig.xml);
    if (strstr(fragment, "<root"))
        text_add(&rig.xml, "%s", fragment);
    else if (strstr(fragment, "<BehaviorTree"))
        text_add(&rig.xml, "<root BTCPP_format='4' main_tree_to_execute='Main'>\n%s\n</root>",
                 fragment);
    else
        text_add(&rig.xml,
                 "<root BTCPP_format='4'><BehaviorTree ID='Main'>\n%s\n</BehaviorTree></root>",
                 fragment);
    return text_of(&rig.xml);
}

void unload(void) {
    end_edits();
    tw_instance_destroy(rig.instance);
    tw_program_destroy(rig.program);
    rig.instance = NULL;
    rig.program = NULL;
    rig.now = (tw_time){0};
    text_clear(&rig.calls);
    text_clear(&rig.diagnostics);
}

void adopt(tw_program *program) {
    assert_string_equal(text_of(&rig.diagnostics), "");
    unload();
    rig.program = program;
    rig.instance = tw_instance_create(program);
    assert_non_null(rig.instance);
}

void load(const char *fragment) {
    unload();
    adopt(tw_load_text(rig.registry, whole_xml(fragment), &rig.options));
}

bool try_load(const char *fragment) {
    unload();
    rig.program = tw_load_text(rig.registry, whole_xml(fragment), &rig.options);
    rig.instance = tw_instance_create(rig.program);
    return rig.program != NULL;
}

bool try_check(const char *fragment) {
    unload();
    tw_source *source = tw_source_create(rig.registry);
    const char *xml = whole_xml(fragment);
    tw_source_add_text(source, "<text>", xml, strlen(xml));
    bool sound = tw_check(source, &rig.options);
    tw_source_destroy(source);
    return sound;
}

tw_status call_tree(tw_instance *instance, host_call call, tw_time now) {
    if (call == TICK)
        return tw_tick(instance, now);
    bool clean = call == HALT ? tw_halt(instance, now, TW_STOP_KEEP_POWER) : tw_poll(instance, now);
    return clean ? TW_IDLE : TW_ERROR;
}

tw_entry entry_named(const char *name) {
    tw_entry entry = tw_find_entry(rig.program, name);
    if (entry == TW_NO_ENTRY)
        fail_msg("the tree has no root entry '%s'", name);
    return entry;
}

void add_type(tw_node_type type) {
    if (!tw_add_type(rig.registry, &type))
        fail_msg("%s", tw_registry_error(rig.registry));
}

void put_bytes(const char *path, const void *bytes, size_t size) {
    if (!directory.size) {
        text_add(&directory, "%s/tickwood-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        assert_true(mkdtemp(directory.bytes) && chdir(directory.bytes) == 0);
    }
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *folder = strndup(path, (size_t)(slash - path));
        mkdir(folder, S_IRWXU);
        free(folder);
    }
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void put_file(const char *path, const char *content) {
    put_bytes(path, content, strlen(content));
}

void assert_contains(const char *whole, const char *part) {
    if (!strstr(whole, part))
        fail_msg("\"%s\" lacks \"%s\"", whole, part);
}
