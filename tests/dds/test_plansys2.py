"""`serve --plansys2`, with the test in the place of PlanSys2's executor."""

import json
import os
import queue
import re
import signal
import subprocess
import threading
import time

from harness import BAD_INPUT, PATIENCE, CommandTest

REQUEST, RESPONSE, CONFIRM, REJECT, FEEDBACK, FINISH, CANCEL = range(1, 8)
READY, RUNNING = 1, 2

TREES = """<root BTCPP_format="4">
<BehaviorTree ID="Pick"><Sequence>
  <ScriptCondition name="is light" code="arg1 == 'cup'"/>
</Sequence></BehaviorTree>
<BehaviorTree ID="move"><Sleep name="driving" msec="3600000"/></BehaviorTree>
<BehaviorTree ID="Go"><ScriptCondition code="x == 2.5"/></BehaviorTree>
</root>"""
DOMAIN = """(define (domain d) (:requirements :typing :durative-actions) (:types room)
  (:predicates (at ?r - room))
  (:durative-action go :parameters (?to - room) :duration (= ?duration 4) :effect (at end (at ?to)))
  (:action greet :parameters (?in - room) :effect (and))
  (:action fly :parameters (?to - room) :effect (at ?to))
  (:action beep :parameters () :effect (and)))"""
PROBLEM = "(define (problem p) (:domain d) (:objects hall lab - room) (:init) (:goal (at lab)))"
MAPPING = """
include: [trees.xml]
actions:
  go: {subtree: Go, ports: {x: "{?to}"}}
  greet: {plansys2: greet.xml}
  fly: {node: AlwaysSuccess, autonomy: full}
  beep: {node: AlwaysSuccess}
objects: {lab: 2.5, hall: 1}
"""
GREET = """<root BTCPP_format="4"><BehaviorTree ID="MainTree">
<ScriptCondition code="arg0 == 'attic'"/></BehaviorTree></root>"""


def parse(line):
    """The program's YAML is JSON with bare keys."""
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|(\w+):', lambda m: m[1] or f'"{m[2]}":', line))


class PerformerTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("trees.xml", TREES)
        self.write("greet.xml", GREET)
        self.heard, self.statuses = queue.Queue(), queue.Queue()
        self.hub = subprocess.Popen(
            os.environ["TICKWOOD_TEST_HUB"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        listener = threading.Thread(target=self.listen)
        listener.start()
        self.addCleanup(self.hub.__exit__, None, None, None)
        self.addCleanup(listener.join)
        self.addCleanup(self.hub.kill)

    def listen(self):
        for message in map(parse, self.hub.stdout):
            if "state" in message:
                self.statuses.put(message)
            elif message["type"] in (RESPONSE, FEEDBACK, FINISH):
                self.heard.put(message)

    def say(self, kind, step, node_id=None):
        action, *arguments = step.split()
        node_id = self.name if node_id is None else node_id
        message = {"type": kind, "node_id": node_id, "action": action, "arguments": arguments}
        print(json.dumps(message), file=self.hub.stdin, flush=True)

    def expect(self, kind, step):
        """It must be the performer's next word, apart from feedback that is repeated."""
        while (message := self.heard.get(timeout=PATIENCE))["type"] == FEEDBACK != kind:
            pass
        self.assertEqual(
            (message["type"], message["node_id"], [message["action"], *message["arguments"]]),
            (kind, self.name, step.split()),
            message,
        )
        return message

    def wait_until_free(self, step):
        """Asks until it bids, as an executor does, and passes over the bids for the repeats."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.say(REQUEST, step, "executor")
            time.sleep(0.05)
            while not self.heard.empty():
                message = self.heard.get()
                self.assertNotEqual(message["type"], FINISH, message)
                if message["type"] == RESPONSE:
                    self.name = message["node_id"]
                    self.say(REJECT, step)
                    self.say(CONFIRM, "marker")
                    while self.heard.get(timeout=PATIENCE)["action"] != "marker":
                        pass
                    return
        self.fail("the performer never bid")

    def serve(self, first_step, *arguments):
        self.server = self.start("serve", "--plansys2", *arguments)
        self.wait_until_free(first_step)

    def give(self, step):
        self.say(REQUEST, step, "executor")
        self.expect(RESPONSE, step)
        self.say(CONFIRM, step)

    def perform(self, step):
        self.give(step)
        finish = self.expect(FINISH, step)
        return finish["success"], finish["status"]

    def stop(self):
        self.server.send_signal(signal.SIGINT)
        _, log = self.server.communicate(timeout=PATIENCE)
        self.assertEqual(self.server.returncode, 0, log)
        return log

    def test_the_auction_and_the_results(self):
        self.serve("pick r1 cup", "trees.xml")
        self.assertRegex(self.name, "^tickwood_performer_[0-9a-f]{8}$")
        self.say(REQUEST, "dance r1", "executor")
        self.assertTrue(self.perform("pick r1 cup")[0])
        self.assertEqual(
            self.perform("pick r1 piano"),
            (False, "trees.xml:3:3: ScriptCondition 'is light' failed"),
        )
        self.assertIn("arg1", self.perform("pick r1")[1])

        # A bid binds it until it is rejected, whatever is said to other performers.
        self.say(REQUEST, "move r1", "executor")
        self.expect(RESPONSE, "move r1")
        self.say(CONFIRM, "move r1", "another")
        self.say(REJECT, "move r1", "another")
        self.say(REQUEST, "pick r2 cup", "executor")
        self.say(REJECT, "move r1")
        self.say(CONFIRM, "move r1")
        self.assertFalse(self.expect(FINISH, "move r1")["success"])
        self.assertTrue(self.perform("pick r3 cup")[0])
        self.assertNotIn("running 'move'", self.stop())

    def test_a_cancel_halts_and_a_shutdown_fails(self):
        self.serve("move r1", "trees.xml")
        self.give("move r1")
        self.assertEqual(self.expect(FEEDBACK, "move r1")["status"], "driving")
        self.say(CANCEL, "move r1", "another")
        self.say(REQUEST, "pick r1 cup", "executor")
        self.say(CONFIRM, "marker")
        self.expect(FINISH, "marker")
        while (status := self.statuses.get(timeout=PATIENCE))["state"] != RUNNING:
            self.assertEqual(status["state"], READY)
        self.assertEqual(status["node_name"], self.name)
        self.say(CANCEL, "move r1")
        self.wait_until_free("move r2")

        self.give("move r2")
        self.expect(FEEDBACK, "move r2")
        self.assertIn("the tree was halted", self.stop())
        finish = self.expect(FINISH, "move r2")
        self.assertEqual(
            (finish["success"], finish["status"]), (False, "the server was deactivated")
        )

    def test_a_bid_that_nobody_answers_lapses(self):
        self.serve("move r1", "trees.xml")
        self.say(REQUEST, "move r1", "executor")
        self.expect(RESPONSE, "move r1")
        self.wait_until_free("pick r1 cup")
        self.assertNotIn("running", self.stop())

    def test_the_parameters_of_a_bt_action_node(self):
        self.write(
            "node.yaml",
            "greeter:\n  ros__parameters:\n    action_name: greet\n    bt_xml_file: greet.xml\n"
            "    specialized_arguments: ['', r2]\n    rate: 20.0\n",
        )
        self.serve(
            "greet hall r2", "--ros-args", "-r", "__node:=greeter", "--params-file", "node.yaml"
        )
        self.say(REQUEST, "greet attic r1", "executor")
        self.assertTrue(self.perform("greet attic r2")[0])
        status = self.statuses.get(timeout=PATIENCE)
        self.assertEqual(
            [status[field] for field in ("node_name", "action", "specialized_arguments")],
            ["greeter", "greet", ["", "r2"]],
        )

    def mapping(self, text):
        return [
            *("--mapping", self.write("map.yaml", text)),
            *("--domain", self.write("d.pddl", DOMAIN)),
            *("--problem", self.write("p.pddl", PROBLEM)),
        ]

    def test_a_mapping(self):
        self.serve("go lab", *self.mapping(MAPPING))
        self.say(REQUEST, "go lab hall", "executor")
        self.say(REQUEST, "go {secret}", "executor")
        results = [
            self.perform(step)[0] for step in ("go lab", "go hall", "greet attic", "beep beep")
        ]
        self.assertEqual(results, [True, False, True, True])
        self.give("fly lab")
        self.expect(FEEDBACK, "fly lab")
        log = self.stop()
        self.assertFalse(self.expect(FINISH, "fly lab")["success"])
        self.assertIn("no bid for 'go': the domain gives it another number of parameters", log)

    def test_what_cannot_be_performed_is_refused_at_the_start(self):
        for arguments, message in (
            ([], "there is no tree to perform an action with"),
            (["--mapping", "map.yaml"], "needs --plansys2, --mapping, --domain and --problem"),
            (self.mapping(MAPPING.replace("subtree: Go", "node: Og")), "unknown node type 'Og'"),
        ):
            done = self.tickwood("serve", "--plansys2", *arguments, status=BAD_INPUT)
            self.assertIn(message, done.stderr)
