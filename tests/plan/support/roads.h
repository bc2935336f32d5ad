/* The domain, the problem and the trees that the tests of PlanAndExecute share. */
#ifndef TW_TESTS_PLAN_ROADS_H
#define TW_TESTS_PLAN_ROADS_H

#include <tickwood/replanning.h>

#include "support/expect.h"
#include "support/stand_ins.h"

#define ROADS(action)                                                           \
    "(define (domain roads) (:requirements :typing :durative-actions :fluents)" \
    " (:types robot place) (:functions (charge ?r - robot))"                    \
    " (:predicates (at ?r - robot ?p - place) (open ?a ?b - place))" action ")"
#define MOVE                                                                   \
    "(:durative-action move :parameters (?r - robot ?from ?to - place)"        \
    " :duration (= ?duration 1)"                                               \
    " :condition (and (at start (at ?r ?from)) (at start (>= (charge ?r) 10))" \
    "                 (over all (open ?from ?to)))"                            \
    " :effect (and (at start (not (at ?r ?from))) (at end (at ?r ?to))"        \
    "              (at end (decrease (charge ?r) 10))))"
#define PLAIN_MOVE                                                            \
    "(:action move :parameters (?r - robot ?from ?to - place)"                \
    " :precondition (and (at ?r ?from) (open ?from ?to) (>= (charge ?r) 10))" \
    " :effect (and (not (at ?r ?from)) (at ?r ?to) (decrease (charge ?r) 10)))"

/* From a to c by b, or the long way by x and y. The other robot has a road from u to v. */
static const char trip[] =
    "(define (problem trip) (:domain roads) (:objects r s - robot a b c x y u v - place)"
    " (:init (at r a) (at s u) (= (charge r) 100) (= (charge s) 100) (open a b) (open b c)"
    "  (open a x) (open x y) (open y c) (open b y) (open u v))"
    " (:goal (at r c)))";

#define PLANNER(ports, children)                                                             \
    "<PlanAndExecute domain='d.pddl' problem='p.pddl' world='{world}' observed='{seen}' "    \
    "request='{again}' plan='{plan}' step='{step}' replans='{replans}' trigger='{trigger}' " \
    "replanned_because='{why}' reason='{reason}' details='{details}' " ports ">" children    \
    "</PlanAndExecute>"
/* It notes where it is going. */
#define GO(leaf) "<Sequence action='move'><Text in='{to}'/>" leaf "</Sequence>"
#define DRIVE GO("<A do='RS'/>")
#define ENDLESS GO("<A do='R'/>")

static inline void prepare(const char *domain, tw_replanning_options options) {
    put_file("d.pddl", domain);
    put_file("p.pddl", trip);
    assert_true(tw_add_replanning_node(rig.registry, &options));
}

static inline void say(const char *entry, const char *words) {
    assert_true(tw_write(rig.instance, entry_named(entry), tw_text(words), 0));
}

static inline const char *words_in(const char *entry) {
    tw_value value = tw_read(rig.instance, entry_named(entry));
    assert_int_equal(value.type, TW_TEXT);
    return value.as.text;
}

#define assert_says(entry, words) assert_string_equal(words_in(entry), words)

#endif
