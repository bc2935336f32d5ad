/* A mission that is edited while it runs. The first edit leaves the drive alone, the second is
 * refused, and the third changes where it goes. */
#include <string.h>

#include <tickwood/tickwood.h>

#define MISSION(steps)                                                \
    "<root BTCPP_format='4'><BehaviorTree ID='Main'><Sequence>" steps \
    "</Sequence></BehaviorTree></root>"

static const char *const versions[] = {
    MISSION("<Drive to='shelf'/>"),
    MISSION("<Drive to='shelf'/> <Drive to='dock'/>"),
    MISSION("<Drive to='shelf'/> <Drvie to='door'/>"),
    MISSION("<Drive to='door'/> <Drive to='dock'/>"),
};

static tw_status drive_tick(tw_node *node) {
    int *metres = tw_state(node);
    printf("  to the %s: %d m\n", tw_peek(node, 0).as.text, ++*metres);
    return *metres < 4 ? TW_RUNNING : TW_SUCCESS;
}

static void drive_halt(tw_node *node) {
    printf("  braking (%s)\n", tw_halt_cause_name(tw_why_halted(node)));
}

static const tw_behavior drive = {
    .tick = drive_tick, .halt = drive_halt, .state_size = sizeof(int)};
static const tw_port drive_ports[] = {{.name = "to", .type = TW_TEXT, .flags = TW_REQUIRED}};

static void print_reason(void *context, const tw_diagnostic *diagnostic) {
    (void)context;
    printf("refused: %s\n", diagnostic->message);
}

/* A robot would call tw_swapper_offer on another thread, so that no tick waits for the compiler. */
static bool offer(tw_swapper *swapper, const tw_registry *registry, const char *xml) {
    tw_source *source = tw_source_create(registry);
    tw_source_add_text(source, "mission.xml", xml, strlen(xml));
    bool is_ready = tw_swapper_prepare(swapper, source, &(tw_load_options){.report = print_reason});
    tw_source_destroy(source);
    return is_ready;
}

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(registry, &(tw_node_type){.name = "Drive",
                                          .behavior = &drive,
                                          .ports = drive_ports,
                                          .port_count = TW_COUNT(drive_ports)});
    tw_program *program = tw_load_text(registry, versions[0], NULL);
    tw_instance *first = tw_instance_create(program);
    tw_swapper *swapper = tw_swapper_create(first);

    tw_status status = swapper ? tw_tick(first, tw_now()) : TW_ERROR;
    for (size_t next = 1; status == TW_RUNNING; next++) {
        tw_swap_outcome outcome;
        /* Drive stops at once, so one step is enough. */
        if (next < TW_COUNT(versions) && offer(swapper, registry, versions[next])) {
            tw_swapper_step(swapper, tw_now());
            if (tw_swapper_finish(swapper, &outcome))
                printf("version %u: %u added, %u changed\n", outcome.version, outcome.added,
                       outcome.changed);
        }
        status = tw_tick(tw_swapper_instance(swapper), tw_now());
    }
    puts(tw_status_name(status));

    tw_swapper_destroy(swapper);
    tw_instance_destroy(first);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return status == TW_SUCCESS ? 0 : 1;
}
