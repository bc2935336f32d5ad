"""`tickwood plan -o`: the trees and machines that it writes, and mappings."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from editing import EditTest
from harness import BAD_INPUT, TREE_FAILED, column, headlines, parse_trace

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
FORMS = [(), ("--machine",)]
SLOW = ["RUNNING"] * 8 + ["SUCCESS"]

ROVER = """(:predicates (at ?p) (clear ?p) (seen ?p) (lit) (sent)) (:functions (charge))
  (:durative-action move :parameters (?from ?to) :duration (= ?duration 5)
    :condition (and (at start (at ?from)) (at start (> (charge) 9)) (over all (clear ?to))
                    (at end (lit)))
    :effect (and (at start (not (at ?from))) (at end (at ?to))
                 (at end (decrease (charge) (* 2 ?duration)))))
  (:action look :parameters (?name) :precondition (at ?name) :effect (seen ?name))
  (:action send :parameters () :effect (sent))"""
TRIP = """(:objects a b) (:init (at a) (clear b) (lit) (= (charge) 50))
  (:goal (and (seen b) (sent)))"""
ERRAND = "0: (move a b) [5]\n1: (send)\n6: (look b)"
MAPPED = {"move": {"node": "move"}, "look": {"node": "look"}, "send": {"node": "send"}}

CELLAR = """(:predicates (light) (mended))
  (:durative-action burn :parameters () :duration (= ?duration 5) :condition (and)
    :effect (and (at start (light)) (at end (not (light)))))
  (:durative-action mend :parameters () :duration (= ?duration 2)
    :condition (over all (light)) :effect (at end (mended)))"""


def outline(element):
    """The steps, as [in turn] and {together}, with a ~ for each wait."""
    if element.get("name", "").startswith("(") and element.tag == "Sequence":
        return element.get("name")[1:-1]
    inner = " ".join(filter(None, map(outline, element)))
    marks = {"Parallel": "{%s}", "Sequence": "[%s]", "Precondition": "~%s"}
    return inner and marks.get(element.tag, "%s") % inner


class PlanTreeTest(EditTest):
    def plan(self, domain, problem, steps, *options, **expected):
        self.write("d.pddl", f"(define (domain d) {domain})")
        self.write("p.pddl", f"(define (problem p) (:domain d) {problem})")
        arguments = ["--from-plan", self.write("plan.txt", steps), "-o", "t.xml", "--overwrite"]
        return self.tickwood("plan", "d.pddl", "p.pddl", *arguments, *options, **expected)

    def errand(self, *options, **expected):
        return self.plan(ROVER, TRIP, ERRAND, *options, **expected)

    def mapping(self, content):
        text = json.dumps(content) if isinstance(content, dict) else content
        return "--mapping", self.write("m.yaml", text)

    def play(self, scenario=None, **expected):
        """Leaves that the scenario does not name succeed at once."""
        scenario = scenario or {}
        leaves = self.root().findall("BehaviorTree//Action")
        mocks = {leaf.get("ID"): "SUCCESS" for leaf in leaves} | scenario.get("mocks", {})
        file = self.write("s.yaml", json.dumps(scenario | {"mocks": mocks}))
        self.done = self.tickwood("run", "t.xml", "--scenario", file, "--trace", **expected)
        trace = parse_trace(self.done.stdout)
        self.calls = [call for line in trace for call in line["calls"]]
        self.world = trace[-1]["blackboard"]
        return trace

    def root(self):
        return ElementTree.parse(self.folder / "t.xml").getroot()

    def assert_clean(self, *options):
        done = self.tickwood("check", "t.xml", "--strict", "--fail-on-warnings", *options)
        self.assertEqual(headlines(done), [])


class Shapes(PlanTreeTest):
    def shape_of(self, **actions):
        domain = "(:predicates (p) (q) (r)) (:functions (n))" + "".join(
            f"(:action {name} :parameters () :precondition (and {needs}) :effect (and {effect}))"
            for name, (needs, effect) in actions.items()
        )
        steps = "\n".join(f"({name})" for name in actions)
        self.plan(domain, "(:init (r) (= (n) 0)) (:goal (and))", steps)
        self.assert_clean()
        return outline(self.root())

    def test_steps_that_read_add_or_increase_the_same_need_no_order(self):
        alike = ("(r)", "(p) (increase (n) 1)")
        self.assertEqual(self.shape_of(a=alike, b=alike), "[{a b}]")

    def test_a_test_waits_for_every_increase(self):
        more = ("", "(increase (n) 1)")
        self.assertEqual(self.shape_of(a=more, b=more, c=("(> (n) 1)", ""), d=more), "[{a b} c d]")

    def test_a_fact_needs_one_supporter_and_outlasts_its_readers(self):
        shape = self.shape_of(a=("", "(p)"), b=("", "(p)"), c=("(p)", ""), d=("", "(not (p))"))
        self.assertEqual(shape, "[{[a c] b} d]")

    def test_an_effect_that_does_not_take_place_orders_nothing(self):
        self.assertEqual(self.shape_of(a=("(r)", ""), b=("", "(when (q) (not (r)))")), "[{a b}]")

    def test_an_order_that_is_not_series_parallel_has_one_wait(self):
        shape = self.shape_of(a=("", "(p)"), b=("", "(q)"), c=("(p)", ""), d=("(p) (q)", ""))
        self.assertEqual(shape, "[{[a c] [b ~d]}]")

    def test_an_order_that_nests_without_end_stays_shallow(self):
        domain = """(:predicates (open ?x) (marked ?x))
          (:action go :parameters (?x ?y) :precondition (open ?x) :effect (open ?y))
          (:action mark :parameters (?x) :precondition (open ?x) :effect (marked ?x))"""
        objects = " ".join(f"o{i}" for i in range(301))
        steps = "\n".join(f"(go o{i} o{i + 1})\n(mark o{i + 1})" for i in range(300))
        mocks = self.write("s.yaml", "mocks: {go: SUCCESS, mark: SUCCESS}")
        for form in FORMS:
            problem = f"(:objects {objects}) (:init (open o0)) (:goal (marked o300))"
            self.plan(domain, problem, steps, *form)
            self.assertNotIn("  " * 36, (self.folder / "t.xml").read_text())
            self.tickwood("run", "t.xml", "--scenario", mocks)


class Runs(PlanTreeTest):
    def test_the_goal_is_reached_and_check_is_clean(self):
        for form in FORMS:
            self.errand(*form)
            self.play({"mocks": {"move": SLOW}})
            self.assertLess(*map(self.calls.index, ["send:SUCCESS", "move a b:SUCCESS"]))
            facts = [self.world[key] for key in ("at__a", "at__b", "seen__b", "charge")]
            self.assertEqual(facts, [False, True, True, 40])
            self.assert_clean()
            self.assert_clean("--scenario", "s.yaml", "--set", "clear__b=true", "--set", "charge=9")

    def test_a_broken_over_all_halts_every_step_in_that_tick(self):
        for form in FORMS:
            self.errand(*form)
            events = [{"tick": 6, "set": {"clear__b": False}}]
            trace = self.play(
                {"mocks": {"move": SLOW, "send": SLOW}, "events": events}, status=TREE_FAILED
            )
            self.assertEqual(len(trace), 6)
            self.assertEqual(trace[-1]["calls"][0], "move a b:halt")
            self.assertEqual(trace[-1]["calls"][-1], "send:halt")
            self.assertIn("over all (clear b)", self.done.stderr)

    def test_what_the_host_wrote_is_kept_and_a_failure_names_its_condition(self):
        for form in FORMS:
            self.errand(*form)
            self.play({"blackboard": {"charge": 3}}, status=TREE_FAILED)
            self.assertIn("at start (> (charge) 9)", self.done.stderr)
            self.assertNotIn("move a b:SUCCESS", self.calls)
            self.play({"blackboard": {"lit": False}}, status=TREE_FAILED)
            self.assertIn("at end (lit)", self.done.stderr)
            undoing = {"result": "SUCCESS", "set": {"sent": False}}
            self.play({"mocks": {"move": SLOW, "look": undoing}}, status=TREE_FAILED)
            self.assertIn("goal (sent)", self.done.stderr)

    def test_a_new_start_repeats_nothing_while_the_goal_holds(self):
        for form in FORMS:
            self.errand(*form)
            trace = self.play({"ticks": 30})
            self.assertEqual(len(self.calls), 3)
            self.assertNotIn("FAILURE", column(trace, "status"))
            again = {"at__a": True, "seen__b": False}
            self.play({"ticks": 30, "events": [{"tick": 15, "set": again}]})
            self.assertEqual((len(self.calls), self.world["charge"]), (6, 30))

    def test_a_halted_step_goes_on_but_not_past_a_condition_that_broke(self):
        domain = ROVER.replace("(at end (lit))", "(at start (lit))")
        for form in FORMS:
            self.plan(domain, TRIP, ERRAND, *form)
            self.play({"mocks": {"move": SLOW}, "events": [{"tick": 6, "halt": True}]})
            self.assertEqual(self.calls.count("send:SUCCESS"), 1)
            dark = {"tick": 6, "halt": True, "set": {"lit": False}}
            self.play({"mocks": {"move": SLOW}, "events": [dark]}, status=TREE_FAILED)
            self.assertEqual(self.calls[-1], "move a b:halt")

    def test_a_match_burns_until_the_mending_is_done(self):
        for form in FORMS:
            self.plan(CELLAR, "(:init) (:goal (mended))", "0: (burn) [5]\n1: (mend) [2]", *form)
            trace = self.play({"mocks": {"mend": SLOW}})
            lights = {
                line["blackboard"]["light"] for line in trace if "mend:RUNNING" in line["calls"]
            }
            self.assertEqual((lights, self.world["light"]), ({True}, False))
            self.assert_clean()

    def test_steps_that_hold_each_other_up_from_one_instant_are_refused(self):
        domain = "(:predicates (left) (right))" + "".join(
            f"""(:durative-action {own} :parameters () :duration (= ?duration 1)
              :condition (over all ({other})) :effect (at start ({own})))"""
            for own, other in [("left", "right"), ("right", "left")]
        )
        steps = "0: (left) [1]\n0: (right) [1]"
        done = self.plan(domain, "(:init) (:goal (left))", steps, status=BAD_INPUT)
        self.assertRegex(done.stderr, r"^plan.txt:\d:\d+: error: a tree cannot run")
        self.assertFalse((self.folder / "t.xml").exists())

    def test_a_sensor_breaks_a_recursive_derived_fact_within_the_tick(self):
        domain = """(:predicates (source ?x) (wire ?x ?y) (live ?x) (done))
          (:derived (live ?x) (or (source ?x) (exists (?y) (and (wire ?x ?y) (live ?y)))))
          (:durative-action weld :parameters (?x) :duration (= ?duration 1)
            :condition (over all (live ?x)) :effect (at end (done)))"""
        problem = """(:objects a b c) (:init (wire a b) (wire b a) (wire b c) (source c))
          (:goal (done))"""
        for form in FORMS:
            self.plan(domain, problem, "0: (weld a) [1]", *form)
            self.play({"mocks": {"weld": SLOW}})
            self.assert_clean()
            cut = [{"tick": 5, "set": {"wire__b__c": False}}]
            trace = self.play({"mocks": {"weld": SLOW}, "events": cut}, status=TREE_FAILED)
            self.assertEqual((len(trace), trace[-1]["calls"]), (5, ["weld a:halt"]))
            self.tickwood("verify", "t.xml", "--ltl", "G(running(weld) -> {live__b})")

    def test_a_repeated_script_fails_when_its_rounds_are_used_up(self):
        body = '<RepeatScript code="n += 1; n &lt; 3" max_rounds="%d"/>'
        self.assertEqual(self.blackboard({}, "--set", "n=0", body=body % 3), {"n": 3})
        self.run_tree(body % 2, None, "--set", "n=0", status=TREE_FAILED)

    def test_a_comparison_with_no_number_is_false(self):
        domain = """(:predicates (p) (q)) (:functions (x) (zero))
          (:action a :parameters ()
            :effect (and (when (not (> (x) 1)) (p)) (when (> (/ 1 (zero)) 0) (p)) (assign (x) 1)))
          (:action b :parameters () :effect (when (not (> (x) 1)) (q)))"""
        self.plan(domain, "(:init (= (zero) 0)) (:goal (and (not (p)) (q)))", "(a)\n(b)")
        self.play()

    def test_names_that_look_alike_get_keys_of_their_own(self):
        domain = """(:predicates (in ?x) (in_a) (in__a) (true))
          (:action put :parameters (?x) :effect (and (in ?x) (in_a) (in__a) (true)))"""
        problem = "(:objects a a-b a_b) (:init) (:goal (and (in a-b) (not (in a_b)) (not (in a))))"
        self.plan(domain, problem, "(put a-b)")
        self.play()
        self.assertEqual(sum(not key.startswith("_") for key in self.world), 6)

    def test_verify_proves_the_goal(self):
        for form in FORMS:
            self.errand(*form)
            self.tickwood("verify", "t.xml", "--ltl", "G(succeeded(p) -> {seen__b && sent})")
            self.tickwood("verify", "t.xml", "--ltl", "G(running(move) -> {!at__a && !at__b})")
            self.tickwood("verify", "t.xml", "--ltl", "G !succeeded(p)", status=TREE_FAILED)
            self.tickwood("verify", "t.xml")

    def test_the_editor_opens_it(self):
        self.errand("--machine")
        page = self.launch("t.xml")
        self.assertTrue(page.find("Sequence", name="(move a b)"))
        self.assertEqual(page.document["findings"], [])

    def test_the_example_runs_in_the_simulator(self):
        samples = EXAMPLES / "planning" / "samples"
        files = [samples / "domain.pddl", samples / "problem.pddl", "-o", "t.xml", "--overwrite"]
        nodes = ["--nodes", EXAMPLES / "missions" / "nodes.yaml"]
        for form in FORMS:
            self.tickwood("plan", *files, "--mapping", samples / "mapping.yaml", *form)
            self.assert_clean(*nodes, "--interfaces", EXAMPLES.parent / "src/sim/interfaces")
            done = self.tickwood("run", "t.xml", "--sim", "--autonomy", "high", *nodes)
            self.assertRegex(done.stdout, r"Robot at lab .* 0 collisions")


class Autonomy(PlanTreeTest):
    def gate(self, action, *form):
        actions = MAPPED | {action: {"node": action, "autonomy": "high"}}
        self.errand(*self.mapping({"actions": actions}), *form)

    def test_an_action_waits_for_approval_and_asks_only_once(self):
        for form in FORMS:
            for action, call in ("move", "move a b:SUCCESS"), ("look", "look b:SUCCESS"):
                self.gate(action, *form)
                trace = self.play({"ticks": 40, "events": [{"tick": 12, "approve": True}]})
                ticks = [line["tick"] for line in trace if call in line["calls"]]
                self.assertEqual(ticks, [12 + len(form)])
                self.assertGreater(column(trace, "status").count("SUCCESS"), 1)

    def test_a_refusal_fails_the_plan(self):
        for form in FORMS:
            self.gate("move", *form)
            self.play({"events": [{"tick": 8, "refuse": True}]}, status=TREE_FAILED)
            self.assertEqual(self.calls, ["send:SUCCESS"])

    def test_a_failure_halts_the_other_branches_even_at_the_level_off(self):
        self.errand("--machine")
        mocks = {"move": ["RUNNING"] * 5 + ["FAILURE"], "send": "RUNNING"}
        self.play({"mocks": mocks, "events": [{"tick": 5, "autonomy": "off"}]}, status=TREE_FAILED)
        self.assertEqual(self.calls[-1], "send:halt")


class Mappings(PlanTreeTest):
    def test_ports_entries_objects_and_files(self):
        (self.folder / "robot").mkdir()
        tree = '<root BTCPP_format="4"><BehaviorTree ID="%s">%s</BehaviorTree></root>'
        self.write("robot/go.xml", tree % ("Go", '<Script code="@went := goal .. note"/>'))
        self.write("robot/look.xml", tree % ("MainTree", '<Script code="@saw := arg0"/>'))
        mapping = """include: [go.xml]
actions:
  MOVE: {subtree: Go, ports: {goal: "{?to}", note: " <from> {?From} in {?duration} s"}}
  look: {plansys2: look.xml}
  send: {node: AlwaysSuccess}
entries: {(Charge): battery, (clear b): lit}
objects: {b: "Bay 'B'"}"""
        self.errand("--mapping", self.write("robot/m.yaml", mapping))
        self.assertEqual(self.root().find("include").get("path"), "robot/go.xml")
        done = self.tickwood("run", "t.xml", "--trace", "--set", "battery=30")
        world = parse_trace(done.stdout)[-1]["blackboard"]
        values = [world[key] for key in ("went", "saw", "battery", "lit", "lit_2")]
        self.assertEqual(values, ["Bay 'B' <from> a in 5 s", "b", 20, True, True])

    def test_faults_have_positions(self):
        """A backquote marks the place."""
        rest = "actions: {look: {node: L}, send: {node: S}, "
        sound = rest + "move: {node: M}}\n"
        for content, message in [
            ("`", "lacks the action 'move'"),
            ("actions: `{look: {node: L}, send: {node: S}}", "lacks the action 'move'"),
            (rest + "`mvoe: {node: M}}", "no action 'mvoe'.*did you mean 'move'"),
            (rest + "move: {node: M}, `Move: {node: M}}", "given twice"),
            (rest + "move: `{node: M, subtree: M}}", "exactly one of"),
            (rest + "move: {node: M, `port: {}}}", "did you mean 'ports'"),
            (rest + "move: {node: M, autonomy: `some}}", "low, high or full"),
            (rest + "move: {node: M, ports: {goal: `'{?too}'}}}", "no parameter.*mean '{.to}'"),
            (rest + "move: {node: M, ports: {goal: `{?to: }}}}", "put quotes round"),
            (rest + "move: {node: M, ports: {`a b: 1}}}", "cannot be named"),
            (rest + "move: {plansys2: `none.xml}}", "cannot find"),
            (sound + "objects: {`c: 1}", "no object 'c'"),
            (sound + "entries: {(clear `c): open}", "'c'"),
            (sound + "entries: {(lit): `at__a}", "single underscores"),
            (sound + "entries: {(lit): x, (sent): `x}", "already the entry of .lit."),
        ]:
            lines = content[: content.index("`")].split("\n")
            place = f"m.yaml:{len(lines)}:{len(lines[-1]) + 1}: error: "
            done = self.errand(*self.mapping(content.replace("`", "")), status=BAD_INPUT)
            self.assertRegex(done.stderr, re.compile(f"^{place}.*{message}", re.DOTALL))
            self.assertFalse((self.folder / "t.xml").exists())
