/* A tree built by calls, with no XML, and an observer that prints what its nodes do. */
#include "run.h"

static void open_with(tw_source *source, const char *tag, const char *name, const char *value) {
    tw_source_open(source, tag);
    tw_source_attribute(source, name, value);
}

/* Give up on a slow job after 100 ms, and note that. Faults are reported by tw_compile. */
static tw_program *build(const tw_registry *registry) {
    tw_source *source = tw_source_create(registry);
    open_with(source, "BehaviorTree", "ID", "Main");
    tw_source_open(source, "Fallback");

    open_with(source, "Timeout", "msec", "100");
    open_with(source, "Sleep", "msec", "5000");
    tw_source_close(source);
    tw_source_close(source);

    open_with(source, "Script", "code", "late := true");
    tw_source_close(source);

    tw_source_close(source);
    tw_source_close(source);
    tw_program *program = tw_compile(source, NULL);
    tw_source_destroy(source);
    return program;
}

static void print_event(void *program, const tw_instance *robot, const tw_event *event) {
    if (event->node == TW_NO_NODE)
        return; /* the host's own write */
    const tw_node_info *node = tw_node_at(program, event->node);
    printf("%*s%s ", 2 * (int)node->depth, "", node->name);
    char value[32];
    switch (event->kind) {
    case TW_EVENT_STARTED:
        puts("starts");
        break;
    case TW_EVENT_ANSWERED:
        printf("answers %s\n", tw_status_name(event->status));
        break;
    case TW_EVENT_HALTED:
        printf("is halted (cause: %s)\n", tw_halt_cause_name(event->cause));
        break;
    case TW_EVENT_STOPPED:
        puts("has stopped");
        break;
    case TW_EVENT_WROTE:
        tw_format_value(tw_read(robot, event->entry), value, sizeof value);
        printf("writes %s = %s\n", tw_entry_at(program, event->entry)->name, value);
        break;
    }
}

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_program *program = build(registry);
    tw_instance *robot = tw_instance_create(program);
    tw_observer observer = {.notify = print_event, .context = program};
    if (robot)
        tw_observe(robot, &observer);
    bool succeeded = robot && run_to_the_end(robot) == TW_SUCCESS;
    tw_instance_destroy(robot);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return succeeded ? 0 : 1;
}
