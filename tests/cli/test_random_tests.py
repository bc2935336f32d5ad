"""`tickwood test`: random runs, shrinking, and generated tests."""

import json
import re

from harness import BAD_INPUT, PLUGIN, RUN_TIME_ERROR, TREE_FAILED, CommandTest, tree_file

GUARD = '<ScriptCondition name="charged" code="battery &gt;= 20"/>'
SOUND = f"<ReactiveSequence>{GUARD}<Drive/></ReactiveSequence>"
CARELESS = f"<Sequence>{GUARD}<Drive/></Sequence>"
NEVER_FLAT = "running(Drive) && {battery < 20}"
BATTERY = {
    "ticks": 60,
    "random": {
        "runs": 30,
        "mocks": {"Drive": ["SUCCESS", "RUNNING", "FAILURE"]},
        "ranges": {"battery": {"min": 0, "max": 100}},
    },
    "expect": {"never": ["skipped(Drive)", NEVER_FLAT]},
}
SAVED = ".tickwood-failures/t-1.yaml"


class SuiteTest(CommandTest):
    def suite(self, body, test, *arguments, **options):
        self.write("tree.xml", tree_file(body))
        self.write("t.yaml", json.dumps({"tree": "tree.xml", **test}))
        return self.tickwood("test", "t.yaml", *arguments, **options)

    def read(self, name):
        return (self.folder / name).read_text()

    def shrunk(self, body, test, *arguments):
        """The saved file from its third line on, once it has failed as a test of its own."""
        (self.folder / SAVED).unlink(missing_ok=True)
        found = self.suite(body, test, *arguments, status=TREE_FAILED).stdout
        again = self.tickwood("test", SAVED, status=TREE_FAILED).stdout
        self.assertEqual(*(re.search("error: .*", text)[0] for text in (found, again)))
        return self.read(SAVED).split("\n", 2)[2]


class RandomTest(SuiteTest):
    def test_a_sound_tree_passes_and_every_run_counts_for_coverage(self):
        self.assertIn("4 of 4 outcomes", self.suite(SOUND, BATTERY).stdout)
        self.assertFalse((self.folder / ".tickwood-failures").exists())

    def test_any_seed_shrinks_to_the_same_two_ticks(self):
        for seed in range(8):
            with self.subTest(seed):
                text = self.shrunk(CARELESS, BATTERY, "--seed", str(seed))
                self.assertRegex(
                    text,
                    r"\Aticks: 2\nblackboard: {battery: \d+0}\nmocks:\n  Drive: RUNNING\n"
                    r"events:\n- {tick: 2, set: {battery: 0}}\n"
                    rf'expect:\n  never: \["{re.escape(NEVER_FLAT)}"\]\n\Z',
                )

    def test_the_shrunk_test_replays_and_passes_once_the_tree_is_mended(self):
        self.shrunk(CARELESS, BATTERY)
        done = self.tickwood("run", "tree.xml", "--scenario", SAVED)
        self.assertEqual((done.stdout, done.stderr), ("RUNNING after 2 ticks\n", ""))
        self.write("tree.xml", tree_file(SOUND))
        self.tickwood("test", SAVED)

    def test_a_seed_decides_the_runs(self):
        test = {
            "ticks": 1,
            "random": {"runs": 2000, "ranges": {"x": {"min": 0, "max": 50, "whole": True}}},
            "expect": {"never": "{x == 37}"},
        }

        def failing_run(seed):
            done = self.suite('<Script code="y := x"/>', test, "--seed", seed, status=TREE_FAILED)
            self.assertIn("blackboard: {x: 37}", done.stdout)
            return re.search(r"run (\d+) of seed", done.stdout)[1]

        runs = [failing_run(seed) for seed in "1231"]
        self.assertEqual(runs[0], runs[3])
        self.assertGreater(len(set(runs)), 1)
        self.suite('<Script code="y := x"/>', test, "--runs", str(int(runs[0]) - 1))

    def test_leaves_of_one_type_differ(self):
        test = {
            "ticks": 1,
            "random": {"mocks": {"Work": ["SUCCESS", "FAILURE"]}},
            "expect": {"never": "succeeded(Work) && failed(Sequence)"},
        }
        for second, key in (("<Work/>", '"#2"'), ('<Work name="last"/>', "last")):
            text = self.shrunk(f"<Sequence><Work/>{second}</Sequence>", test)
            self.assertIn(f"mocks:\n  Work: SUCCESS\n  {key}: FAILURE\nexpect", text)

    def test_only_the_fault_that_matters_is_kept(self):
        test = {
            "mocks": {"Plan": "SUCCESS", "Drive": "SUCCESS"},
            "random": {"faults": [{"delay": "Drive", "ms": 500}, {"delay": "Plan", "ms": 500}]},
            "expect": {"status": "SUCCESS"},
        }
        text = self.shrunk(
            '<Sequence><Plan/><Timeout msec="50"><Drive/></Timeout></Sequence>', test
        )
        self.assertRegex(text, r"faults:\n- {delay: Drive, ms: 4\d}\nexpect")

    def test_a_run_time_error_shrinks_too(self):
        look = [{"result": "SUCCESS", "set": {"to": value}} for value in (1, 2, "far")]
        test = {"ticks": 50, "random": {"mocks": {"Look": look}}, "expect": {"status": "SUCCESS"}}
        text = self.shrunk('<Sequence><Look to="{d}"/><Script code="e := d * 2"/></Sequence>', test)
        self.assertIn('Look: {result: SUCCESS, set: {to: "far"}}\n', text)

    def test_a_run_is_not_cut_until_it_fails_for_lack_of_time(self):
        test = {**BATTERY, "expect": {"eventually": "succeeded(Drive)"}}
        self.assertIn("ticks: 60\n", self.shrunk(SOUND, test))

    def test_a_tree_may_finish_before_the_drawn_values_come(self):
        random = {"runs": 3, "ranges": {"battery": [30, 40]}}
        self.suite(GUARD, {"random": random, "expect": {"status": "SUCCESS"}})

    def test_a_premise_that_no_run_meets_is_inconclusive(self):
        test = {**BATTERY, "expect": {"always": "{battery > 100} -> failed(Drive)"}}
        self.assertIn("first of 30 random runs", self.suite(SOUND, test, status=TREE_FAILED).stdout)

    def test_a_tree_that_finishes_without_the_response_fails_though_other_runs_pass(self):
        body = "<Fallback><Drive/><Sequence><IsAwake/><Brake/></Sequence></Fallback>"
        test = {
            "mocks": {"Drive": "FAILURE", "Brake": "SUCCESS"},
            "random": {"mocks": {"IsAwake": ["SUCCESS", "FAILURE"]}},
            "expect": {"within": {"after": "failed(Drive)", "then": "started(Brake)", "ms": 200}},
        }
        self.assertIn("IsAwake: FAILURE", self.shrunk(body, test))

    def test_no_file_is_replaced_and_none_is_written_twice(self):
        self.write("t-1.yaml", "mine")
        for _ in range(2):
            self.suite(CARELESS, BATTERY, "--failures", ".", status=TREE_FAILED)
        self.assertEqual(self.read("t-1.yaml"), "mine")
        self.assertEqual(sorted(p.name for p in self.folder.glob("t-*")), ["t-1.yaml", "t-2.yaml"])

    def test_real_actions_are_stopped_in_every_run(self):
        test = {
            "ticks": 12,
            "random": {"runs": 40, "faults": [{"fail": "Move"}, {"silence": "Move"}]},
            "expect": {"never": "succeeded(Move)"},
        }
        said = self.suite("<Move/>", test, "--plugin", PLUGIN).stderr.split()
        self.assertGreater(len(said), 60)
        self.assertEqual(said, ["started", "halted", "stopped"] * (len(said) // 3))

    def test_the_simulator_starts_afresh_for_each_run(self):
        test = {
            "random": {"runs": 5, "faults": [{"delay": "Spin", "ms": 9000}]},
            "expect": {"status": "SUCCESS"},
        }
        body = '<Timeout msec="2000"><Spin spin_dist="0.2"/></Timeout>'
        self.suite(body, test, "--sim", status=TREE_FAILED)
        self.tickwood("test", SAVED, "--sim", status=TREE_FAILED)
        self.write("tree.xml", tree_file(body.replace("2000", "2020")))
        self.tickwood("test", SAVED, "--sim")

    def test_bad_input(self):
        for random, message in (
            ({}, "nothing varies"),
            ({"run": 3}, "did you mean 'runs'?"),
            ({"seed": -1}, "'seed' must be"),
            ({"mocks": {"Driev": "SUCCESS"}}, "did you mean 'Drive'?"),
            ({"faults": [{"fail": "Driev"}]}, "did you mean 'Drive'?"),
            ({"ranges": {"batery": [1]}}, "did you mean 'battery'?"),
            ({"ranges": {"battery": {"min": 1}}}, "needs 'min' and 'max'"),
            ({"ranges": {"battery": {"min": 0.2, "max": 0.8, "whole": True}}}, "is empty"),
            ({"ranges": {"battery": []}}, "is empty"),
            ({"ranges": {"battery": 3}}, "a range must be"),
        ):
            with self.subTest(random):
                test = {**BATTERY, "mocks": {"Drive": "SUCCESS"}, "random": random}
                self.assertIn(message, self.suite(SOUND, test, status=BAD_INPUT).stderr)


class GenerateTest(SuiteTest):
    def generate(self, body, *arguments, **options):
        self.write("tree.xml", tree_file(body))
        return self.tickwood("test", "tree.xml", "--generate", "a/b", *arguments, **options)

    def test_a_tree_without_tests_gets_full_coverage(self):
        pairs = "".join(f"<Fallback><Is{n}/><Do/></Fallback>" for n in range(6))
        self.generate(f"<Sequence>{CARELESS}{pairs}</Sequence>")
        self.tickwood("test", "a", "--min-coverage", "100")
        self.assertLessEqual(len(list(self.folder.glob("a/b/*"))), 4)

    def test_only_the_gaps_are_filled(self):
        test = {"blackboard": {"battery": 50}, "mocks": {"Drive": "SUCCESS"}}
        test["expect"] = {"status": "SUCCESS"}
        self.assertIn("for 2 of 2 uncovered", self.suite(SOUND, test, "--generate", ".").stdout)
        done = self.tickwood("test", ".", "--generate", ".", "--min-coverage", "100")
        self.assertIn("Generated 0 tests", done.stdout)

    def test_a_generated_test_notices_a_change_of_the_tree(self):
        self.generate("<Sequence><A/><B/></Sequence>")
        self.write("tree.xml", tree_file("<Sequence><B/><A/></Sequence>"))
        self.tickwood("test", "a", status=TREE_FAILED)

    def test_what_cannot_happen_is_named(self):
        body = """<Fallback><ScriptCondition name="odd" code="x &gt; 5 &amp;&amp; x &lt; 3"/>
            <AlwaysSuccess/><Inverter><Dead/></Inverter></Fallback>"""
        self.assertRegex(
            self.generate(body).stdout,
            r"Proved unreachable:\n.* odd \(#1\) succeeds\n.* Inverter \(#3\) starts\nThat assumes",
        )

    def test_a_run_time_error_is_no_test_and_no_proof(self):
        body = '<Sequence><Script code="x := \'a\'"/><Script code="y := x / 2"/></Sequence>'
        said = self.generate(body).stdout
        self.assertRegex(said, r"No test was found.*run-time error.*\n.*Sequence \(#0\) starts")
        self.assertEqual(list(self.folder.glob("a/b/*")), [])

    def test_what_lies_behind_a_long_timer_is_reached(self):
        self.generate('<Sequence><Sleep msec="7200000"/><Work/></Sequence>')
        self.tickwood("test", "a", "--min-coverage", "100")

    def test_the_trees_id_and_odd_names_are_kept(self):
        trees = """<BehaviorTree ID="A"><AlwaysSuccess/></BehaviorTree><BehaviorTree ID="B">
            <Sequence><W name="a: b"/><W name="null"/><W name="1"/><W name="[x] #"/></Sequence>
            </BehaviorTree>"""
        self.write("two.xml", f'<root BTCPP_format="4" main_tree_to_execute="A">{trees}</root>')
        self.tickwood("test", "two.xml", "--tree", "B", "--generate", "a")
        self.assertIn("8 of 8 outcomes", self.tickwood("test", "a").stdout)

    def test_refusals(self):
        self.assertIn("--sim", self.generate("<Work/>", "--sim", status=BAD_INPUT).stderr)
        self.assertIn("tree.xml:1", self.generate("<Inverter/>", status=BAD_INPUT).stderr)
        self.write("a", "a file")
        self.assertIn("cannot make", self.generate("<Work/>", status=RUN_TIME_ERROR).stderr)
