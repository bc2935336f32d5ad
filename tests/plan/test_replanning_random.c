/* Two robots on a grid whose closed roads they learn of only by failing, while an operator
 * interrupts them. The model must always have each robot where it really is, and the node must
 * succeed exactly where the open roads allow it. */
#include <stdlib.h>

#include <tickwood/replanning.h>

#include "support/random.h"
#include "support/rig.h"

enum { SIDE = 3, PLACES = SIDE * SIDE, ROBOTS = 2, SEEDS = 30 };
enum { ROBOT, FROM, TO, FOUND };

static struct {
    dice dice;
    bool is_open[PLACES][PLACES];
    int position[ROBOTS];
    int goal[ROBOTS];
} truth;

/* The digit that ends an object's name. */
static int number_at(tw_node *node, uint32_t port) {
    return tw_get(node, port).as.text[1] - '0';
}

static tw_status drive(tw_node *node) {
    int *position = &truth.position[number_at(node, ROBOT)];
    assert_int_equal(*position, number_at(node, FROM));
    if (!one_in(&truth.dice, 3))
        return TW_RUNNING;
    if (!truth.is_open[*position][number_at(node, TO)]) {
        tw_set(node, FOUND, tw_text("(not (open ?from ?to))"));
        return TW_FAILURE;
    }
    *position = number_at(node, TO);
    return TW_SUCCESS;
}

static bool can_reach(int from, int to, unsigned *seen) {
    *seen |= 1U << from;
    bool can = from == to;
    for (int next = 0; !can && next < PLACES; next++)
        can = truth.is_open[from][next] && !(*seen >> next & 1) && can_reach(next, to, seen);
    return can;
}

static void put_random_problem(void) {
    text *file = &rig.scratch;
    text_clear(file);
    text_add(file, "(define (problem p) (:domain grid)"
                   " (:objects r0 r1 - robot p0 p1 p2 p3 p4 p5 p6 p7 p8 - place) (:init");
    for (int a = 0; a < PLACES; a++) {
        for (int b = 0; b < PLACES; b++) {
            bool is_road = abs(a / SIDE - b / SIDE) + abs(a % SIDE - b % SIDE) == 1;
            truth.is_open[a][b] = is_road && !one_in(&truth.dice, 4);
            if (is_road)
                text_add(file, " (open p%d p%d)", a, b);
        }
    }
    for (int robot = 0; robot < ROBOTS; robot++) {
        truth.position[robot] = (int)roll(&truth.dice, PLACES);
        truth.goal[robot] = (int)roll(&truth.dice, PLACES);
        text_add(file, " (at r%d p%d)", robot, truth.position[robot]);
    }
    text_add(file, ") (:goal (and (at r0 p%d) (at r1 p%d))))", truth.goal[0], truth.goal[1]);
}

static tw_status run_with_interruptions(void) {
    tw_status status = TW_RUNNING;
    while (status == TW_RUNNING) {
        if (one_in(&truth.dice, 15))
            assert_true(tw_halt(rig.instance, rig.now, TW_STOP_KEEP_POWER));
        assert_true(
            tw_write(rig.instance, entry_named("again"), tw_bool(one_in(&truth.dice, 15)), 0));
        status = tw_tick(rig.instance, rig.now);
    }
    return status;
}

#define DRIVE "<Drive action='move' r='{r}' from='{from}' to='{to}' found='{found}'/>"

static void try_seed(int seed) {
    truth.dice = (dice){(uint64_t)seed};
    put_random_problem();
    /* Each has its own name, since a file's stamp may be too coarse to tell two apart. */
    text name = {0};
    text tree = {0};
    text_add(&name, "%d.pddl", seed);
    put_file(text_of(&name), text_of(&rig.scratch));
    text_add(&tree,
             "<PlanAndExecute domain='d.pddl' problem='%s' request='{again}' max_replans='1000' "
             "reason='{reason}'>" DRIVE DRIVE "</PlanAndExecute>",
             text_of(&name));
    load(text_of(&tree));
    text_free(&name);
    text_free(&tree);
    if (run_with_interruptions() == TW_SUCCESS) {
        assert_memory_equal(truth.position, truth.goal, sizeof truth.goal);
        return;
    }
    assert_string_equal(tw_read(rig.instance, entry_named("reason")).as.text, "no_plan");
    assert_false(can_reach(truth.position[0], truth.goal[0], &(unsigned){0}) &&
                 can_reach(truth.position[1], truth.goal[1], &(unsigned){0}));
}

typedef struct domain {
    const char *name;
    const char *text;
} domain;

static void test_domain(void **state) {
    static const tw_port ports[] = {
        {.name = "r"}, {.name = "from"}, {.name = "to"}, {.name = "found", .direction = TW_OUT}};
    add_type(
        (tw_node_type){.name = "Drive", .behavior = &(tw_behavior){.tick = drive}, PORTS(ports)});
    assert_true(tw_add_replanning_node(rig.registry, &(tw_replanning_options){.repeatable = true}));
    put_file("d.pddl", ((const domain *)*state)->text);
    for (int seed = 1; seed <= SEEDS; seed++)
        try_seed(seed);
}

#define GRID                                                                               \
    "(define (domain grid) (:requirements :typing :durative-actions) (:types robot place)" \
    " (:predicates (at ?r - robot ?p - place) (open ?a ?b - place))"

int main(void) {
    static const domain domains[] = {
        {"plain actions", GRID "(:action move :parameters (?r - robot ?from ?to - place)"
                               " :precondition (and (at ?r ?from) (open ?from ?to))"
                               " :effect (and (not (at ?r ?from)) (at ?r ?to))))"},
        {"durative actions",
         GRID "(:durative-action move :parameters (?r - robot ?from ?to - place)"
              " :duration (= ?duration 1)"
              " :condition (and (at start (at ?r ?from)) (over all (open ?from ?to)))"
              " :effect (and (at start (not (at ?r ?from))) (at end (at ?r ?to)))))"},
    };
    return RUN_TABLE(domains, test_domain);
}
