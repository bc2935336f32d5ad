"""A counterexample is a scenario in which `tickwood run` does what the report says."""

import random

from harness import BAD_INPUT, PLUGIN, RUN_TIME_ERROR, column
from verifying import CASES, VIOLATED, VerifyTest, random_formula, random_node, with_subtree

WRITE = ("--counterexample", "bad.yaml")


def calls_in(tick):
    """As a trace lists them. The leaves that are not built in have short names."""
    words = {"running": "RUNNING", "succeeded": "SUCCESS", "failed": "FAILURE", "halted": "halt"}
    return [
        f"{fact['name']}:{words[fact['fact']]}"
        for fact in tick["facts"]
        if len(fact["name"]) < 5 and fact["fact"] in words
    ]


class Replay(VerifyTest):
    def assert_replays(self, report):
        self.assertEqual([text for text in report["warnings"] if "counterexample" in text], [])
        found = report["properties"][0]
        ticks = found["ticks"] + (found["ticks"][found["loop"] - 1 :] if found["loop"] else [])
        errors = [i for i, tick in enumerate(ticks) if tick["error"]]
        ticks = ticks[: errors[0] + 1] if errors else ticks
        trace = self.replay(RUN_TIME_ERROR if errors else 0)
        self.assertEqual(column(trace, "calls"), [calls_in(tick) for tick in ticks])
        return trace

    def violate(self, body, formula, *arguments, **options):
        return self.report(body, "--ltl", formula, *WRITE, *arguments, status=VIOLATED, **options)

    def test_random_trees_and_formulas(self):
        violations = 0
        for seed in range(CASES):
            dice = random.Random(seed)
            rest = '<B/><A/><ScriptCondition code="speed > 0 || flag"/>'
            body = f"<Fallback>{random_node(dice, 3)}{rest}</Fallback>"
            formula = random_formula(dice, "A", "B", "#0")
            with self.subTest(seed=seed, body=body, formula=formula):
                report = self.any_report(body, "--ltl", formula, *WRITE)
                self.assertNotEqual(report["verdict"], "undecided")
                if report["verdict"] == "violated":
                    violations += 1
                    self.assert_replays(report)
        self.assertGreater(violations, CASES / 2)

    def test_namesakes_differ_and_idle_leaves_are_mocked(self):
        body = "<Sequence><Go/><Go/><Idle/></Sequence>"
        trace = self.assert_replays(self.violate(body, "G !(succeeded(Go) && failed(Go))"))
        self.assertEqual(trace[0]["calls"], ["Go:SUCCESS", "Go:FAILURE"])

    def test_a_leaf_that_shares_its_name_with_a_built_in_one(self):
        body = '<Sequence><AlwaysSuccess name="Check"/><Go name="Check"/></Sequence>'
        self.assertEqual(self.violate(body, "G !failed(Check)")["warnings"], [])
        self.assertEqual(self.replay()[0]["calls"], ["Check:FAILURE"])

    def test_fields_of_a_message(self):
        (self.folder / "share/demo/msg").mkdir(parents=True)
        self.write("share/demo/msg/Spot.msg", "float32 x\n")
        fields = "float32 near\nSpot spot\nSpot[] spots\nfloat32[] ranges\nstring mode\n"
        self.write("share/demo/msg/Scan.msg", fields)
        scan = '<RosSubscribe name="Scan" type="demo/Scan" topic_name="scan" message="{m}"/>'
        tests = ["!(m.near > 0.3)", "m.spot.x > 2 &amp;&amp; m.mode == '1 a'", "m.spots[1].x > 1"]
        tests += ["min(m.ranges) > 0.3", "m.ranges[-2] > 1", "exists(m) &amp;&amp; m.near > 1"]
        for test in tests:
            with self.subTest(test):
                body = f'<Sequence>{scan}<ScriptCondition code="{test}"/><Go/></Sequence>'
                report = self.violate(body, "G !running(Go)", "--interfaces", "share")
                self.assertEqual([text for text in report["warnings"] if "replay" in text], [])
                self.assertIn("set: {m: {", (self.folder / "bad.yaml").read_text())

    def test_a_field_is_the_same_in_every_subtree(self):
        (self.folder / "share/demo/msg").mkdir(parents=True)
        self.write("share/demo/msg/Spot.msg", "float64 x\n")
        see = '<RosSubscribe name="See" type="demo/Spot" topic_name="spot" message="{m}"/>'
        rest = '<SubTree ID="Part" spot="{m}"/><ScriptCondition code="3 > m.x"/><Go/>'
        arguments = ("G !running(Go)", "--interfaces", "share")
        near, far = (
            with_subtree(f"<Sequence>{see}{rest}</Sequence>", f'<ScriptCondition code="{test}"/>')
            for test in ("spot.x > 2", "spot.x > 4")
        )
        self.assertEqual(self.violate(near, *arguments)["warnings"], [])
        self.verify(far, "--ltl", *arguments)

    def test_a_write_that_the_tick_comes_back_to(self):
        rest = '<Condition ID="A"/><Condition ID="B"/></Sequence><Condition ID="D"/></RecoveryNode>'
        start = '<RecoveryNode number_of_retries="1"><Sequence>'
        high = '<ForceSuccess><ScriptCondition name="Above" code="x > 4"/></ForceSuccess>'
        both = "G !(succeeded(Above) && failed(Above))"
        self.assert_replays(self.violate(f'{start}<Condition ID="S" o="{{x}}"/>{high}{rest}', both))
        body = f'{start}{high}<Script code="x := 5"/>{rest}'
        self.assert_replays(self.violate(body, both, properties={"ranges": {"x": [0, 1]}}))

    def test_a_range_has_fractions_whatever_shares_an_entry_with_it(self):
        copies = '<Script code="last := x; last := bits; odd := bits &amp; 1"/>'
        body = f'<Sequence>{copies}<ScriptCondition code="x > 1 &amp;&amp; 2 > x"/><Go/></Sequence>'
        file = {"ranges": {"x": {"min": 0, "max": 5}}}
        self.assert_replays(self.violate(body, "G !running(Go)", properties=file))

    def test_a_goal_in_a_short_range_can_change(self):
        body = "<PipelineSequence><GoalUpdatedController><Go/></GoalUpdatedController>"
        body += "<Sleep msec='50'/></PipelineSequence>"
        file = {"ranges": {"goal": {"min": 0, "max": 1}, "goals": [1]}}
        report = self.violate(
            body, "G(succeeded(Go) && running(Sleep) -> X !running(Go))", properties=file
        )
        self.assert_replays(report)

    def test_outputs_in_a_subtree(self):
        part = '<Sequence><Look at="{x}"/><ScriptCondition name="Seven" code="x == 7"/></Sequence>'
        report = self.violate(
            with_subtree('<SubTree name="Outer" ID="Part"/>', part), "G !succeeded(Seven)"
        )
        self.assertEqual(self.assert_replays(report)[-1]["status"], "SUCCESS")

    def test_text_stays_text(self):
        body = '<ScriptCondition name="Strange" code="mode == \'no: #1\'"/>'
        trace = self.assert_replays(self.violate(body, "G !succeeded(Strange)"))
        self.assertEqual(trace[-1]["blackboard"], {"mode": "no: #1"})

    def test_a_loop_is_played_twice(self):
        report = self.violate("<Go/>", "F(running(Go) && X running(Go)) || F G !running(Go)")
        self.assert_replays(report)
        self.assertIn("They are played twice", (self.folder / "bad.yaml").read_text())

    def test_the_period_first_values_and_once_are_kept(self):
        body = '<Sequence><Sleep msec="100"/><ScriptCondition code="x == 4"/><Go/></Sequence>'
        self.violate(
            body, "G F running(Sleep) || G !succeeded(Go)", "--once", "--period=50", "--set=x=4"
        )
        self.assertEqual(column(self.replay(), "status"), ["RUNNING", "RUNNING", "SUCCESS"])

    def test_a_plugins_leaf_is_mocked(self):
        self.assertEqual(
            self.violate("<Work/>", "G !failed(Work)", "--plugin", PLUGIN)["warnings"], []
        )
        self.assertEqual(self.replay()[0]["calls"], ["Work:FAILURE"])

    def test_an_unknown_control_is_named(self):
        report = self.violate("<Odd><Go/></Odd>", "G !failed(Go)")
        self.assertRegex(report["warnings"][0], "does not replay: .*'Odd'")
        self.assertIn("does not replay", (self.folder / "bad.yaml").read_text())

    def test_no_file_without_a_run_that_shows_it(self):
        self.verify("<Go/>", "--ltl", "G !halted(Go)", *WRITE)
        report = self.report("<Go/>", "--ctl", "EF halted(Go)", *WRITE, status=VIOLATED)
        self.assertIn("no counterexample was written", report["warnings"][0])
        self.assertEqual([path.name for path in self.folder.iterdir()], ["tree.xml"])

    def test_it_replaces_only_an_earlier_counterexample(self):
        self.write("bad.yaml", "ticks: 3\n")
        self.verify("<Go/>", "--ltl", "G !failed(Go)", *WRITE, status=BAD_INPUT)
        self.assertEqual((self.folder / "bad.yaml").read_text(), "ticks: 3\n")
        self.violate("<Go/>", "G !failed(Go)", "--overwrite")
        self.violate("<Go/>", "G !running(Go)")
        self.assertEqual(self.replay()[0]["calls"], ["Go:RUNNING"])
