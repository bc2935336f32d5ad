/* Flares that burn for a fixed time, and welds that need one. The clock goes on at every tick. */
#include <string.h>

#include <tickwood/replanning.h>

#include "plan/tree/tree.h"
#include "support/pddl_texts.h"
#include "support/rig.h"

enum { FLARES = 3, BURN_TICKS = 700, WELD_TICKS = 300, PERIOD = 10000000, MOST_TICKS = 3000 };

static const char domain[] =
    "(define (domain tunnel) (:types flare seam)"
    " (:predicates (idle) (fresh ?f - flare) (lit ?f - flare) (welded ?s - seam))"
    " (:durative-action burn :parameters (?f - flare) :duration (= ?duration 7)"
    "  :condition (at start (fresh ?f))"
    "  :effect (and (at start (not (fresh ?f))) (at start (lit ?f)) (at end (not (lit ?f)))))"
    " (:durative-action weld :parameters (?s - seam ?f - flare) :duration (= ?duration 3)"
    "  :condition (and (at start (idle)) (over all (lit ?f)))"
    "  :effect (and (at start (not (idle))) (at end (idle)) (at end (welded ?s)))))";
static const char problem[] =
    "(define (problem p) (:domain tunnel) (:objects f0 f1 f2 - flare a b c d e g - seam)"
    " (:init (idle) (fresh f0) (fresh f1) (fresh f2))"
    " (:goal (forall (?s - seam) (welded ?s))))";

static struct {
    int64_t tick;
    int64_t dark_at[FLARES];
    int64_t welded_at;
    uint32_t welds;
} tunnel;

static int64_t *dark_at(tw_node *node) {
    return &tunnel.dark_at[tw_get(node, 0).as.text[1] - '0'];
}

static tw_status burn(tw_node *node) {
    if (tw_is_starting(node))
        *dark_at(node) = tunnel.tick + BURN_TICKS;
    return tunnel.tick < *dark_at(node) ? TW_RUNNING : TW_SUCCESS;
}

static tw_status weld(tw_node *node) {
    if (tw_is_starting(node))
        tunnel.welded_at = tunnel.tick + WELD_TICKS;
    else
        assert_true(tunnel.tick < *dark_at(node));
    if (tunnel.tick < tunnel.welded_at)
        return TW_RUNNING;
    tunnel.welds++;
    return TW_SUCCESS;
}

static void prepare(void) {
    static const tw_port ports[] = {{.name = "f", .type = TW_TEXT},
                                    {.name = "s", .type = TW_TEXT, .default_text = "a"}};
    put_file("domain", domain);
    put_file("problem", problem);
    static const tw_behavior burning = {.tick = burn};
    static const tw_behavior welding = {.tick = weld};
    assert_true(tw_add_type(
        rig.registry,
        &(tw_node_type){.name = "burn", .behavior = &burning, .ports = ports, .port_count = 1}));
    assert_true(tw_add_type(
        rig.registry,
        &(tw_node_type){.name = "weld", .behavior = &welding, .ports = ports, .port_count = 2}));
}

static void weld_by_light(const char *path) {
    tw_program *program = tw_load_file(rig.registry, path, NULL);
    assert_non_null(program);
    tw_instance *instance = tw_instance_create(program);
    tw_status status = TW_RUNNING;
    memset(&tunnel, 0, sizeof tunnel);
    for (; status == TW_RUNNING && tunnel.tick < MOST_TICKS; tunnel.tick++)
        status = tw_tick(instance, tw_time_at(tunnel.tick * PERIOD));
    assert_int_equal(status, TW_SUCCESS);
    assert_int_equal(tunnel.welds, 2 * FLARES);
    tw_instance_destroy(instance);
    tw_program_destroy(program);
}

/* Each flare is lit at the earliest time that serves its two welds. */
static const char plan[] = "0: (burn f0) [7]\n0.01: (weld a f0) [3]\n3.02: (weld b f0) [3]\n"
                           "5.05: (burn f1) [7]\n6.03: (weld c f1) [3]\n9.04: (weld d f1) [3]\n"
                           "11.07: (burn f2) [7]\n12.05: (weld e f2) [3]\n15.06: (weld g f2) [3]\n";

DEFINE_TEST(a_tree_and_a_machine_weld_only_while_the_flare_burns) {
    prepare();
    put_file("plan.txt", plan);
    const tw_pddl_problem *read = read_pddl_files();
    tw_plan_steps steps = {0};
    assert_true(tw_read_plan(&pddl_findings, read, "plan.txt", &steps, NULL));
    const tw_valid_plan *valid = tw_validate_plan(&pddl_findings, read, steps, NULL);
    assert_non_null(valid);
    for (int as_machine = 0; as_machine < 2; as_machine++) {
        tw_plan_tree_options options = {tw_read_plan_mapping(&pddl_findings, read, NULL),
                                        as_machine, "plan.xml"};
        FILE *out = fopen(options.path, "w");
        assert_true(tw_write_plan_tree(&pddl_findings, valid, &options, out));
        fclose(out);
        weld_by_light(options.path);
    }
}

DEFINE_TEST(the_replanning_node_welds_only_while_the_flare_burns) {
    prepare();
    assert_true(tw_add_replanning_node(rig.registry, &(tw_replanning_options){.repeatable = true}));
    put_file("tree.xml", "<root BTCPP_format='4'><BehaviorTree ID='Main'>"
                         "<PlanAndExecute domain='domain' problem='problem'>"
                         "<burn action='burn' f='{f}'/><burn action='burn' f='{f}'/>"
                         "<burn action='burn' f='{f}'/><weld action='weld' f='{f}'/>"
                         "</PlanAndExecute></BehaviorTree></root>");
    weld_by_light("tree.xml");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_tree_and_a_machine_weld_only_while_the_flare_burns),
                                       TEST(the_replanning_node_welds_only_while_the_flare_burns)};
    return cmocka_run_group_tests(tests, NULL, forget_pddl);
}
