"""The operator's side of `--console`, as its page sees it."""

import signal
from pathlib import Path

import test_console
from harness import SIGNALLED, tree_file

MISSION = """<StateMachine name="Trip">
<State name="Check"><AlwaysSuccess/><Transition on="SUCCESS" to="Go" autonomy="high"/></State>
<State name="Go"><Move/><Transition on="SUCCESS" to="SUCCESS"/>
<Transition on="FAILURE" to="Check"/><Transition if="site == 'home'" to="Rest"/></State>
<State name="Rest"><Sleep msec="600000"/><Transition on="SUCCESS" to="SUCCESS"/></State>
</StateMachine>"""
SCENARIO = {"period_ms": 5, "blackboard": {"site": "none"}, "mocks": {"Move": ["RUNNING"]}}
NEEDS_CONTROL = "on a live robot that needs --allow-control"


class OperatorTest(test_console.ConsoleTest):
    def fly(self, *arguments):
        self.attend(self.watch(MISSION, SCENARIO, *arguments))

    def drive(self, *arguments):
        self.attend(self.watch(MISSION, None, "--set", "site=none", *arguments))

    def attend(self, page):
        self.page = page
        self.request = page.until("supervision", lambda now: now["requests"])["requests"][0]

    def tearDown(self):
        if self.process.returncode is None:
            self.interrupt(SIGNALLED + signal.SIGINT)

    def sent(self, delay):
        """With no delay it is in the future, so that a slow test does not make a command late."""
        return self.page.last["supervision"]["clock"] - delay if delay else 1e12

    def order(self, verb, delay=0, **members):
        self.page.send("operator", verb=verb, sent=self.sent(delay), **members)

    def refusal(self, verb, **members):
        self.order(verb, **members)
        return self.page.next("error")["text"]

    def way(self, name):
        fingerprint = self.page.last["tree"]["fingerprint"]
        return {"name": f"#{self.page.number('nodes', name)}", "fingerprint": fingerprint}

    def visit(self, name):
        """Waits until it is active."""
        node = self.page.number("nodes", name)
        now = self.page.until("supervision", lambda m: node in [s["node"] for s in m["states"]])
        return next(state["visit"] for state in now["states"] if state["node"] == node)

    def edit(self, body, version=1, applies=True, delay=0):
        members = {"version": version, "applies": applies, "sent": self.sent(delay)}
        self.page.send("edit", text=tree_file(body), **members)
        return self.page.next("edited")

    def log_until(self, page, text):
        while not any(text in line["text"] for line in page.log):
            page.next("log")
        return sorted(page.log, key=lambda line: line["number"])


class CommandsTest(OperatorTest):
    def test_a_command_is_for_one_request_or_visit(self):
        self.fly()
        self.assertEqual(self.request["node"], self.page.number("nodes", "Check->Go"))
        self.order("approve", target=self.request["id"])
        visit = self.visit("Go")
        self.order("force", target=visit, **self.way("Go->Check"))
        again = self.page.until("supervision", lambda now: now["requests"])["requests"][0]
        self.assertEqual(again["node"], self.request["node"])
        self.assertTrue(self.refusal("approve", target=self.request["id"]))
        self.assertEqual(self.page.next("supervision")["requests"][0]["id"], again["id"])
        self.order("approve", target=again["id"])
        self.assertNotEqual(self.visit("Go"), visit)
        self.assertTrue(self.refusal("force", target=visit, **self.way("Go->Rest")))
        stale = {**self.way("Go->Rest"), "fingerprint": "1" * 16}
        self.assertIn("no longer the one that runs", self.refusal("lock", **stale))

    def test_a_command_that_was_long_on_its_way_can_only_hold_the_robot_back(self):
        self.fly()
        self.assertIn("on its way", self.refusal("approve", delay=6, target=self.request["id"]))
        self.assertIn("on its way", self.refusal("level", delay=6, level="full"))
        self.assertIn("on its way", self.edit(MISSION, delay=6)["findings"][0]["message"])
        self.order("level", delay=6, level="off")
        now = self.page.until("supervision", lambda now: now["level"] == "off")
        self.assertEqual(now["requests"][0]["id"], self.request["id"])
        self.log_until(self.page, "on its way")

    def test_a_goal_is_as_old_as_its_way_was_long(self):
        self.fly("--allow-control")
        self.order("approve", target=self.request["id"])
        self.visit("Go")
        goal = {"name": "site", "value": "home"}
        self.assertTrue(self.refusal("goal", delay=1, timeToLive=0.9, **goal))
        self.assertEqual(self.page.values["site"]["text"], "none")
        self.order("goal", delay=1, timeToLive=600, **goal)
        self.visit("Rest")

    def test_malformed_commands_are_refused(self):
        self.fly()
        for verb, members in [
            ("fly", {}),
            ("level", {}),
            ("level", {"level": "max"}),
            ("approve", {"target": "1"}),
            ("approve", {"target": -1}),
            ("approve", {}),
            ("preempt", {}),
            ("force", {"target": self.visit("Check")}),
            ("lock", {"fingerprint": self.page.last["tree"]["fingerprint"]}),
            ("goal", {}),
            ("goal", {"name": "site", "value": "x", "timeToLive": 1e300}),
        ]:
            self.assertTrue(self.refusal(verb, **members), (verb, members))
        self.assertEqual(self.page.next("supervision")["requests"][0]["id"], self.request["id"])

    def test_a_live_robot_can_be_answered_and_stopped_but_not_steered(self):
        self.drive()
        self.assertFalse(self.page.last["hello"]["canControl"])
        self.order("approve", target=self.request["id"])
        visit = self.visit("Go")
        self.order("lock", **self.way("Go->Rest"))
        self.order("level", level="off")
        self.page.until("supervision", lambda now: now["locked"] and now["level"] == "off")
        for verb, members in [
            ("level", {"level": "low"}),
            ("unlock", self.way("Go->Rest")),
            ("force", {"target": visit, **self.way("Go->Rest")}),
            ("preempt", {"target": self.visit("Trip")}),
            ("goal", {"name": "site", "value": "home"}),
        ]:
            self.assertEqual(self.refusal(verb, **members), NEEDS_CONTROL)
        self.log_until(self.page, NEEDS_CONTROL)
        self.assertEqual(self.edit(MISSION)["findings"][0]["message"], NEEDS_CONTROL)
        self.order("preempt", target=self.page.last["supervision"]["visit"])
        self.page.until("debugger", lambda debugger: debugger["over"])
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.communicate()[1].split().count("halted"), 1)

    def test_a_later_page_and_a_replay_have_the_same_log(self):
        self.fly("--record", "run.twr")
        self.order("approve", target=self.request["id"])
        self.order("force", target=self.visit("Go"), **self.way("Go->Rest"))
        log = self.log_until(self.page, "forced")
        self.page.until("frame", lambda frame: frame["tick"] > log[-1]["tick"] + 1)
        log = self.log_until(later := self.open_page(), "forced")
        while len(later.log) < 6:
            later.next("log")
        log = self.log_until(later, "forced")
        kinds = ["began", "asked", "done", "taken", "done", "taken"]
        self.assertEqual([line["kind"] for line in log], kinds)
        self.assertEqual(log[2]["text"], "the operator (console) approved 'Check->Go'")
        self.interrupt(SIGNALLED + signal.SIGINT)

        self.launch("replay", "run.twr")
        replay = self.open_page()
        while len(replay.log) < len(log):
            replay.next("log")
        self.assertCountEqual(replay.log, log)
        parts = replay.seek(log[1]["tick"])["parts"]
        self.assertEqual((parts["active"], parts["waiting"]), ([0, 1], [self.request["node"]]))
        self.page = replay
        replay.send("operator", verb="pause", sent=0)
        self.assertEqual(replay.next("error")["text"], "a recording cannot be controlled")
        self.interrupt(0)

    def test_a_busy_machine_does_not_push_a_command_out_of_the_log(self):
        body = """<StateMachine><State name="A"><AlwaysSuccess/>
<Transition on="SUCCESS" to="A" autonomy="high"/></State></StateMachine>"""
        scenario = {"ticks": 2000, "events": [{"tick": 3, "autonomy": "high"}]}
        self.run_tree(body, scenario, "--record", "run.twr")
        self.launch("replay", "run.twr")
        self.open_page().until("log", lambda log: any(x["tick"] == 2000 for x in log["lines"]))
        page = self.open_page()
        lines = page.until("log")["lines"]
        self.assertEqual([line["kind"] for line in lines], ["done"] + ["taken"] * 500)
        ports = page.until("tree")["nodes"][page.number("nodes", "A->A")]["ports"]
        self.assertIn(("autonomy", "high"), [(port["name"], port["value"]) for port in ports])
        self.interrupt(0)


class EditTest(OperatorTest):
    def test_an_edit_reaches_the_robot_and_no_file(self):
        self.drive("--allow-control")
        self.order("approve", target=self.request["id"])
        self.visit("Go")
        self.page.send("source")
        source = self.page.next("source")
        self.assertEqual((source["version"], source["text"]), (1, tree_file(MISSION)))

        bad = self.edit(MISSION.replace('to="Rest"', 'to="Rust"'))
        errors = [finding for finding in bad["findings"] if finding["isError"]]
        self.assertFalse(bad["isGood"])
        self.assertIn("Rust", errors[0]["message"])
        renamed = MISSION.replace("Rest", "Park") + f"<!-- {'long ' * 2000}-->"
        checked = self.edit(renamed, applies=False)
        self.assertEqual((checked["isGood"], checked.get("outcome")), (True, None))
        outcome = self.edit(renamed)["outcome"]
        self.assertEqual((outcome["version"], outcome["halted"]), (2, 0))
        self.page.until("tree", lambda tree: "Park" in [node["name"] for node in tree["nodes"]])
        self.assertFalse(self.edit(MISSION, version=1)["isGood"])
        path = Path(self.folder, self.page.last["hello"]["title"])
        self.assertEqual(path.read_text(), tree_file(MISSION))
