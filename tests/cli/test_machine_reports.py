"""State machines, gates and the operator in `replay`, `export`, `render` and the live view."""

import json
import os
import random

from harness import SUCCESS, TREE_FAILED, CommandTest, needs_module, parse_trace, tree_file
from terminal import TerminalTest, frames

CHECK = """<State name="Check"><Test/><Transition on="SUCCESS" to="Fly" autonomy="high"/>
<Transition on="FAILURE" to="FAILURE"/></State>"""
FLY = """<State name="Fly"><Patrol _autonomy="full"/><Transition on="SUCCESS" to="SUCCESS"/>
<Transition on="FAILURE" to="Check"/></State>"""
MOCKS = {"Test": "SUCCESS", "Patrol": "RUNNING"}
EVENTS = [
    {"tick": 3, "approve": True},
    {"tick": 5, "lock": "Fly->Check"},
    {"tick": 6, "autonomy": "full"},
    {"tick": 8, "force": "Fly->Check"},
]
SCENARIO = {"ticks": 10, "mocks": MOCKS, "events": EVENTS}


def machine(*states):
    return f'<StateMachine name="Survey" initial="Check">{"".join(states)}</StateMachine>'


SURVEY = machine(CHECK, FLY)


class Reports(CommandTest):
    def record(self, body=SURVEY, scenario=SCENARIO):
        self.run_tree(body, scenario, "--tree", "Main", "--record", "run.twr", "--overwrite")

    def export(self, name):
        self.tickwood("export", "run.twr", "-o", name)
        return (self.folder / name).read_text(encoding="utf-8")

    def compare(self, body, status=SUCCESS):
        edited = self.write("edited.xml", tree_file(body))
        return self.tickwood("replay", "run.twr", "--tree", edited, status=status).stdout

    def test_replay_lists_requests_and_commands(self):
        self.record()
        self.assertEqual(
            self.tickwood("replay", "run.twr").stdout.splitlines()[1:],
            [
                "  at tick 1: 'Check->Fly' asked for the operator: "
                "it needs autonomy high, and the level is low",
                "  before tick 3: the operator (scenario) approved 'Check->Fly'",
                "  at tick 4: 'Patrol' asked for the operator: "
                "it needs autonomy full, and the level is low",
                "  before tick 5: the operator (scenario) locked 'Fly->Check'",
                "  before tick 6: the operator (scenario) set the level to full",
                "  before tick 8: the operator (scenario) forced 'Fly->Check'",
            ],
        )

    def test_an_export_has_the_orders_in_words_and_no_hidden_entry(self):
        self.record(f'<SubTree ID="In"/></BehaviorTree><BehaviorTree ID="In">{SURVEY}')
        rows = parse_trace(self.export("run.jsonl"))
        self.assertEqual([row for row in rows if row["table"] == "writes"], [])
        self.assertEqual(
            [(row["tick"], row["verb"], row["name"]) for row in rows if row["table"] == "operator"],
            [
                (1, "request", "Check->Fly"),
                (2, "approve", "Check->Fly"),
                (4, "request", "Patrol"),
                (4, "lock", "Fly->Check"),
                (5, "level", "full"),
                (7, "force", "Fly->Check"),
            ],
        )
        trace = json.loads(self.export("run.json"))
        marks = [event["name"] for event in trace["traceEvents"] if event["ph"] in "iC"]
        self.assertEqual(
            (len(marks), marks[-1]), (6, "the operator (scenario) forced 'Fly->Check'")
        )

    def test_orders_follow_their_parts_through_an_edit(self):
        for seed in range(6):
            dice = random.Random(seed)
            orders = [{"approve": True}, {"lock": "Check->Fly"}, {"unlock": "Check->Fly"}]
            orders += [{"autonomy": level} for level in ("off", "low", "high", "full")]
            events = [{"tick": tick, **dice.choice(orders)} for tick in range(2, 40, 2)]
            mocks = {"Test": "SUCCESS", "Patrol": ["RUNNING", "FAILURE"]}
            scenario = {"ticks": 40, "autonomy": "high", "mocks": mocks, "events": events}
            with self.subTest(seed):
                self.record(SURVEY, scenario)
                moved = f'<Sequence><Script code="a := 1"/>{machine(FLY, CHECK)}</Sequence>'
                self.assertEqual(self.compare(moved), "No difference in 40 ticks.\n")

    def test_an_approval_is_not_given_to_another_transition(self):
        self.record()
        rewired = SURVEY.replace('"Fly"', '"Dive"').replace(' _autonomy="full"', "")
        self.assertIn("at tick 6", self.compare(rewired, TREE_FAILED))

    def test_a_recorded_tick_shows_what_waits_and_what_was_taken(self):
        self.record()
        text = self.tickwood("render", "run.twr", "--tick", "4").stdout
        self.assertIn("Check->Fly (Transition)  ✓ TAKEN at tick 3", text)
        self.assertIn('AutonomyGate  ? WAITING  autonomy="full"', text)

    def test_a_machine_is_drawn_as_states_and_arrows(self):
        tree = self.write("tree.xml", tree_file(SURVEY))
        dot = self.tickwood("render", tree, "--format", "dot").stdout
        arrow = dot.split("n1 -> n5 ")[1].split("</table>")[0]
        self.assertRegex(arrow, r"(?s)dashed.*on SUCCESS.*needs high")
        self.assertNotIn("dashed", dot.split("n5 -> n1 ")[1].split("</table>")[0])

    @needs_module("graphviz")
    def test_nested_machines_with_awkward_names_can_be_drawn(self):
        both = f"""<Concurrence><State name="a&quot;]&lt;\\N">{SURVEY}</State>
            <State name="b"><Wait/></State><Transition on="b:SUCCESS" to="SUCCESS"/>
            <Transition if="x &lt; 1" to="FAILURE"/></Concurrence>"""
        tree = self.write("tree.xml", tree_file(f"<Sequence><Start/>{both}</Sequence>"))
        leaky = {**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}  # Graphviz frees too little
        for depth in "2", "3", "4", "9":
            done = self.tickwood("render", tree, "--format", "svg", "--depth", depth, env=leaky)
            self.assertEqual(done.stderr, "")
            self.assertIn("a&quot;]&lt;\\N", done.stdout)
        self.assertEqual(done.stdout.count('class="cluster"'), 2)


class View(TerminalTest):
    def test_it_shows_the_level_and_what_waits(self):
        first = frames(self.watch(SURVEY, {"ticks": 1, "mocks": MOCKS}, "--real-time"))[0]
        self.assertIn("Main  tick 1, 10 nodes, autonomy low", first)
        self.assertIn("? WAITING   │  ├─ Check->Fly  Transition", first)
        self.assertIn("request 1, Survey/Check->Fly, is waiting: it needs autonomy high", first[0])
