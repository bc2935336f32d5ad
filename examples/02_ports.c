/* Ports and the blackboard. A port holds a literal or, in braces, names an entry, which other
 * nodes, scripts and the host can read and write. */
#include "run.h"

static const char xml[] = "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                          "  <Sequence>"
                          "    <Water plant='basil' tank='{tank}'/>"
                          "    <Script code='half := tank / 2'/>"
                          "    <Water plant='{thirstiest}' litres='{half}' tank='{tank}'/>"
                          "  </Sequence>"
                          "</BehaviorTree></root>";

/* Callbacks know a port by its place in this array, so a tick looks up no names. */
enum { PLANT, LITRES, TANK };
static const tw_port water_ports[] = {
    [PLANT] = {.name = "plant", .type = TW_TEXT, .flags = TW_REQUIRED},
    [LITRES] = {.name = "litres", .type = TW_REAL, .default_text = "0.5"},
    [TANK] = {.name = "tank", .type = TW_REAL, .direction = TW_INOUT},
};

static tw_status water(tw_node *node) {
    const char *plant = NULL;
    double litres = 0;
    double tank = 0;
    if (!tw_get_text(node, PLANT, &plant) || !tw_get_real(node, LITRES, &litres) ||
        !tw_get_real(node, TANK, &tank))
        return TW_ERROR; /* the message will name the port */
    if (litres > tank)
        return TW_FAILURE;
    printf("%g litres for the %s\n", litres, plant);
    return tw_set(node, TANK, tw_real(tank - litres)) ? TW_SUCCESS : TW_ERROR;
}

static bool water_from_a_full_tank(const tw_program *program, tw_instance *robot) {
    tw_entry tank = tw_find_entry(program, "tank");
    if (!tw_write(robot, tank, tw_real(10), 0) ||
        !tw_write(robot, tw_find_entry(program, "thirstiest"), tw_text("tomatoes"), 0) ||
        run_to_the_end(robot) != TW_SUCCESS)
        return false;
    printf("%g litres are left\n", tw_read(robot, tank).as.real);
    return true;
}

int main(void) {
    tw_registry *registry = tw_registry_create(NULL);
    tw_add_type(registry, &(tw_node_type){.name = "Water",
                                          .behavior = &(tw_behavior){.tick = water},
                                          .ports = water_ports,
                                          .port_count = TW_COUNT(water_ports)});
    const char *const inputs[] = {"tank", "thirstiest"};
    tw_load_options options = {.entries = inputs, .entry_count = TW_COUNT(inputs)};
    tw_program *program = tw_load_text(registry, xml, &options);
    tw_instance *robot = tw_instance_create(program);
    bool succeeded = robot && water_from_a_full_tank(program, robot);
    tw_instance_destroy(robot);
    tw_program_destroy(program);
    tw_registry_destroy(registry);
    return succeeded ? 0 : 1;
}
