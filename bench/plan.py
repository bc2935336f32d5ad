"""How fast `tickwood plan` is on generated problems: plan.py TICKWOOD

Each figure is the best of three runs of the whole command, in processor time."""

import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

TICKWOOD = os.path.abspath(sys.argv[1])

DELIVERY = """
(:types robot box place)
(:predicates (at ?r - robot ?p - place) (lies ?b - box ?p - place) (holds ?r - robot ?b - box)
  (free ?r - robot) (way ?p ?q - place))
(:action move :parameters (?r - robot ?p ?q - place) :precondition (and (at ?r ?p) (way ?p ?q))
  :effect (and (not (at ?r ?p)) (at ?r ?q)))
(:action pick :parameters (?r - robot ?b - box ?p - place)
  :precondition (and (at ?r ?p) (lies ?b ?p) (free ?r))
  :effect (and (holds ?r ?b) (not (lies ?b ?p)) (not (free ?r))))
(:action drop :parameters (?r - robot ?b - box ?p - place)
  :precondition (and (at ?r ?p) (holds ?r ?b))
  :effect (and (not (holds ?r ?b)) (lies ?b ?p) (free ?r)))"""

STACKING = """
(:types box)
(:predicates (on ?a ?b - box) (down ?a - box) (held ?a - box) (covered ?a - box) (busy))
(:derived (covered ?a - box) (exists (?b - box) (on ?b ?a)))
(:action lift :parameters (?a - box) :precondition (and (not (busy)) (not (covered ?a)))
  :effect (and (busy) (held ?a) (not (down ?a))
    (forall (?b - box) (when (on ?a ?b) (not (on ?a ?b))))))
(:action lower :parameters (?a - box) :precondition (held ?a)
  :effect (and (not (busy)) (not (held ?a)) (down ?a)))
(:action stack :parameters (?a ?b - box)
  :precondition (and (held ?a) (not (covered ?b)) (not (= ?a ?b)))
  :effect (and (not (busy)) (not (held ?a)) (on ?a ?b)))"""

PATROL = """
(:types place)
(:predicates (at ?p - place) (seen ?p - place) (dock ?p - place) (way ?p ?q - place))
(:functions (charge))
(:action move :parameters (?p ?q - place) :precondition (and (at ?p) (way ?p ?q) (>= (charge) 1))
  :effect (and (not (at ?p)) (at ?q) (seen ?q) (decrease (charge) 1)))
(:action recharge :parameters (?p - place) :precondition (and (at ?p) (dock ?p))
  :effect (assign (charge) 20))"""


def grid(side):
    """Places, and the ways between neighbours."""
    places = [f"p{i}" for i in range(side * side)]
    pairs = [(i, i + 1) for i in range(len(places)) if (i + 1) % side]
    pairs += [(i, i + side) for i in range(len(places) - side)]
    return places, [f"(way p{a} p{b}) (way p{b} p{a})" for a, b in pairs]


def delivery(dice, side, robot_count, box_count):
    places, init = grid(side)
    robots = [f"r{i}" for i in range(robot_count)]
    boxes = [f"b{i}" for i in range(box_count)]
    init += [f"(at {robot} {dice.choice(places)}) (free {robot})" for robot in robots]
    init += [f"(lies {box} {dice.choice(places)})" for box in boxes]
    goal = [f"(lies {box} {dice.choice(places)})" for box in boxes]
    return DELIVERY, [*places, "- place", *robots, "- robot", *boxes, "- box"], init, goal


def stacking(dice, count):
    boxes = [f"b{i}" for i in range(count)]

    def towers():
        order = dice.sample(boxes, count)
        return [f"(on {b} {order[i - 1]})" if i % 4 else f"(down {b})" for i, b in enumerate(order)]

    return STACKING, [*boxes, "- box"], towers(), towers()


def patrol(dice, side):
    places, init = grid(side)
    init += ["(at p0) (= (charge) 20)"]
    init += [f"(dock {place})" for place in dice.sample(places, len(places) // 8)]
    return PATROL, [*places, "- place"], init, [f"(seen {place})" for place in places]


def time_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder, label, generate, *sizes):
    domain, *parts = generate(random.Random(1), *sizes)
    objects, init, goal = (" ".join(part) for part in parts)
    Path(folder, "domain.pddl").write_text(
        f"(define (domain d) (:requirements :adl :derived-predicates :fluents) {domain})"
    )
    Path(folder, "problem.pddl").write_text(
        f"(define (problem p) (:domain d) (:objects {objects}) (:init {init}) (:goal (and {goal})))"
    )
    command = [TICKWOOD, "plan", "domain.pddl", "problem.pddl"]
    times = []
    for _ in range(3):
        before = time_of_children()
        done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        times.append(time_of_children() - before)
    print(f"{label:44}{min(times):7.3f} s{len(done.stdout.splitlines()):7,} steps", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    measure(scratch, "delivery: 1 robot, 3 boxes, 9 places", delivery, 3, 1, 3)
    measure(scratch, "delivery: 2 robots, 10 boxes, 36 places", delivery, 6, 2, 10)
    measure(scratch, "delivery: 4 robots, 30 boxes, 100 places", delivery, 10, 4, 30)
    measure(scratch, "stacking: 12 boxes", stacking, 12)
    measure(scratch, "stacking: 24 boxes", stacking, 24)
    measure(scratch, "patrol: 64 places, on a battery", patrol, 8)
    measure(scratch, "patrol: 144 places, on a battery", patrol, 12)
