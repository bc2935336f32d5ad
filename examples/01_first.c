/* A first program: register a leaf, load a tree, and tick it. */
#include <tickwood/tickwood.h>

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <Repeat num_cycles='3'> <Wave/> </Repeat>"
                          "</BehaviorTree></root>";

static tw_status wave(tw_node *node) {
    printf("waving at %d ms\n", (int)(tw_tick_time(node).tree / TW_MILLISECOND));
    return TW_SUCCESS;
}

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_action(registry, "Wave", wave, NULL);
    tw_program *program = tw_load_text(registry, xml, NULL);
    tw_instance *robot = tw_instance_create(program);
    tw_status status = robot ? TW_RUNNING : TW_ERROR;
    for (int64_t now = 0; status == TW_RUNNING; now += 100 * TW_MILLISECOND)
        status = tw_tick(robot, (tw_time){now, now});
    puts(tw_status_name(status));
    tw_instance_destroy(robot);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return status != TW_SUCCESS;
}
