"""`tickwood test`: what each expectation accepts and refuses."""

import json
import random
import signal

from harness import BAD_INPUT, PATIENCE, PLUGIN, SIGNALLED, TREE_FAILED, CommandTest, tree_file

GUARDED = """
<Sequence name="Mission">
  <Plan/>
  <ReactiveSequence>
    <ScriptCondition name="Charged" code="battery > 20"/>
    <Drive/>
  </ReactiveSequence>
  <Script code="mode := 'done'"/>
</Sequence>
"""
SETTING = """tree: tree.xml
blackboard: {battery: 80}
mocks: {Plan: [RUNNING, SUCCESS], Drive: [{result: RUNNING, times: 4}, SUCCESS]}
"""
# Plan runs in tick 1, Drive from tick 2, and the tree succeeds in tick 6, at 50 ms.
MET = """
status: SUCCESS
values: {mode: done, battery: 80.0}
finally: "succeeded(Mission) && {mode == 'done'}"
finishes_within_ms: 50
order: [Plan, Plan:SUCCESS, Charged, Drive:RUNNING, Drive:SUCCESS, Mission:SUCCESS]
calls: [Plan, Charged, Drive, Charged, Charged, Charged, Charged, Script]
at: [{tick: 1, status: RUNNING, values: {mode: null}}, {tick: 2, holds: started(Drive)}]
never: [running(Plan) && running(Drive), "{battery < 20}"]
always: running(Drive) -> succeeded(Charged)
eventually: succeeded(Drive)
within: {after: succeeded(Plan), then: succeeded(Drive), ms: 40}
within: {after: succeeded(Plan), then: started(Drive), ms: 0}
"""
FAILED = {
    "status: FAILURE": "5:11: error: expected FAILURE at tick 6, but the status was SUCCESS",
    "values: {mode: idle}": """5:12: error: expected 'mode' to be "idle" after tick 6, but it""",
    "values: {battery: '80'}": """to be "80" after tick 6, but it was 80""",
    "values: {mode: null}": """to be empty after tick 6, but it was "done\"""",
    "finally: running(Drive)": "expected 'running(Drive)' at tick 6, but it did not hold",
    "error: boom": "expected an error, but the run ended in SUCCESS at tick 6",
    "finishes_within_ms: 49": "within 49 ms, but it was still running at tick 5 (40 ms)",
    "order: [Drive, Plan]": "5:18: error: expected 'Plan' after 'Drive' at tick 2, but the run",
    "order: [Charged, Plan:SUCCESS]": "expected 'Plan:SUCCESS' after 'Charged' at tick 2",
    "order: [Plan, Plan]": "expected 'Plan' after 'Plan' at tick 1",
    "order: [Drive:halt]": "expected 'Drive:halt', but the run ended without it at tick 6",
    "calls: [Plan, Drive]": "5:17: error: expected call 2 to be 'Drive', but 'Charged' started",
    "calls: []": "expected no further call, but 'Plan' started at tick 1",
    "at: {tick: 3, values: {battery: 79}}": "to be 79 after tick 3, but it was 80",
    "never: running(Drive)": "expected never 'running(Drive)', but it held at tick 2",
    "always: '{battery < 50}'": "in that tick, {battery < 50} is false, battery is 80",
    "eventually: failed(Plan)": "eventually 'failed(Plan)', but the run ended without it at tick 6",
    "within: {after: running(Drive), then: succeeded(Drive), ms: 39}": (
        "within 39 ms of 'running(Drive)' at tick 2, but it had not come by tick 5, 30 ms later"
    ),
    "within: {after: running(Drive), then: halted(Drive), ms: 50}": "tree finished without it",
}
INCONCLUSIVE = {
    "within: {after: failed(Plan), then: halted(Drive), ms: 50}": "'failed(Plan)' never occurred",
    "within: {after: running(Drive), then: halted(Drive), ms: 50}\nticks: 6": "ended without it",
    "always: failed(Plan) -> halted(Drive)": "'failed(Plan)' never occurred",
    "at: {tick: 7, status: RUNNING}": "the run ended at tick 6, before this was due",
    "never: '{mode > 1}'": "raised an error in every tick",
    "status: SUCCESS\nevents: [{tick: 7, set: {battery: 1}}]": "before the event of tick 7",
    "status: SUCCESS\nfaults: [{fail: Plan, from_tick: 3}]": "this fault never struck 'Plan'",
}
INVALID = {
    "statu: SUCCESS": "did you mean 'status'?",
    "status: SUCESS": "did you mean 'SUCCESS'?",
    "never: running(Driev)": "did you mean 'Drive'?",
    "never: runing(Drive)": "running",
    "never: '{batery < 5}'": "did you mean 'battery'?",
    "never: {battery: 5}": "in quotes",
    "never: F running(Drive)": "t.yaml:5:10: error:",
    "never: []": "this expectation is empty",
    "never:": "this expectation is empty",
    "values: {}": "this expectation is empty",
    "values: {mdoe: done}": "did you mean 'mode'?",
    "order: []": "this expectation is empty",
    "order: Plan": "'order' must be a list",
    "order: [Plann]": "did you mean 'Plan'?",
    "order: [Plan:SUCESS]": "did you mean 'SUCCESS'?",
    "order: [Plan: SUCCESS]": "with no space",
    "calls: [Mission]": "'calls' takes only the names of leaves",
    "at: {tick: 1}": "needs a 'tick', and one of",
    "at: {tick: 0, status: RUNNING}": "a whole number, 1 or more",
    "within: {after: started(Plan), then: started(Drive)}": "needs 'after', 'then' and 'ms'",
    "within: {after: started(Plan), then: started(Drive), ms: 5s}": "a number of milliseconds",
    "error: ''": "this expectation is empty",
    "": "the scenario has no expectation",
    "status: SUCCESS\nstand_ins: {Plna: SUCCESS}": "did you mean 'Plan'?",
    "status: SUCCESS\nstand_ins: {Plan: SUCCESS}": "'Plan' is among the mocks too",
    "status: SUCCESS\nevents: [{tick: 2, set: {batery: 1}}]": "did you mean 'battery'?",
    "status: SUCCESS\nevents: [{tick: 2, set: {zzz: 1}}]": "the tree has no root entry 'zzz'",
    "status: SUCCESS\nticks: 2\nevents: [{tick: 3, halt: true}]": "comes after the last one",
}


class ExpectationTest(CommandTest):
    def judge(self, expectation, status=0, body=GUARDED, setting=SETTING):
        self.write("tree.xml", tree_file(body))
        self.write("t.yaml", f"{setting}expect:\n  {expectation}\n")
        return self.tickwood("test", "t.yaml", "--plugin", PLUGIN, status=status)

    def judge_each(self, cases, label, status):
        """In one process, which also shows that a test leaves nothing to the next."""
        self.write("tree.xml", tree_file(GUARDED))
        for number, expectation in enumerate(cases):
            self.write(f"{number:02}.yaml", f"{SETTING}expect:\n  {expectation}\n")
        lines = self.tickwood("test", ".", status=status).stdout.split(f"{label} ./")[1:]
        self.assertEqual(len(lines), len(cases))
        return lines

    def test_what_is_met_passes(self):
        self.judge_each(MET.strip().splitlines(), "PASS", 0)

    def test_what_is_not_met_says_how_and_when(self):
        for cases, label in ((FAILED, "FAIL"), (INCONCLUSIVE, "INCONCLUSIVE")):
            self.setUp()
            reports = self.judge_each(cases, label, TREE_FAILED)
            for report, words in zip(reports, cases.values(), strict=True):
                self.assertIn(words, report)
                self.assertIn("Replay: tickwood run ./tree.xml --scenario ./", report)

    def test_a_slip_is_an_error(self):
        for expectation, words in INVALID.items():
            with self.subTest(expectation):
                self.assertIn(words, self.judge(expectation, BAD_INPUT).stderr)

    def test_a_run_time_error_passes_only_if_it_is_expected(self):
        setting = SETTING.replace("{battery: 80}", "{}")
        report = self.judge("never: failed(Plan)", TREE_FAILED, setting=setting).stdout
        self.assertRegex(report, r"tree.xml:5:5: error: a run-time error at tick 2: .*'battery'")
        self.judge("status: ERROR", setting=setting)
        self.judge("error: battery", setting=setting)
        self.assertIn("but that of", self.judge("error: x-ray", 1, setting=setting).stdout)

    def test_a_tree_that_never_finishes_fails(self):
        setting = "tree: tree.xml\nmocks: {Drive: RUNNING}\n"
        report = self.judge("never: failed(Drive)", TREE_FAILED, "<Drive/>", setting).stdout
        self.assertIn("had not finished by tick 100000", report)
        self.assertIn("running in that tick: Drive", report)
        self.judge("status: RUNNING", 0, "<Drive/>", setting + "ticks: 100001\n")

    def test_the_last_halt_is_awaited_but_meets_no_expectation(self):
        setting = "tree: tree.xml\nticks: 2\n"
        done = self.judge("eventually: halted(Move)", TREE_FAILED, "<Move/>", setting)
        self.assertEqual(done.stderr.split(), ["started", "halted", "stopped"])
        done = self.judge("status: RUNNING", TREE_FAILED, "<Stuck/>", setting)
        self.assertIn("a run-time error as the tree was halted", done.stdout)

    def test_a_signal_halts_the_test_and_starts_no_other(self):
        self.write("tree.xml", tree_file("<Move/>"))
        for name in ("a.yaml", "b.yaml"):
            self.write(name, "{tree: tree.xml, ticks: 100000000000, expect: {status: RUNNING}}")
        process = self.start("test", ".", "--plugin", PLUGIN)
        self.assertEqual(process.stderr.readline(), "started\n")
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, SIGNALLED + signal.SIGINT)
        self.assertEqual(errors.split(), ["halted", "stopped"])
        self.assertIn("0 passed, 1 stopped, 1 not run", output)

    def test_deadlines_agree_with_their_definition(self):
        rng = random.Random(1)
        self.write("tree.xml", tree_file("<Script code='seen := a || b'/>"))
        wanted = []
        for number in range(300):
            ticks = [{"a": rng.random() < 0.2, "b": rng.random() < 0.4} for _ in range(10)]
            ms = rng.randrange(0, 50, 5)
            span = ms // 10 + 1
            triggers = [i for i, tick in enumerate(ticks) if tick["a"]]
            triggers = [i for i in triggers if i - 1 not in triggers]
            unmet = [i for i in triggers if not any(tick["b"] for tick in ticks[i : i + span])]
            if any(i + span <= len(ticks) for i in unmet):
                wanted.append("FAIL")
            else:
                wanted.append("PASS" if triggers and not unmet else "INCONCLUSIVE")
            test = {
                "ticks": len(ticks),
                "events": [{"tick": i + 1, "set": tick} for i, tick in enumerate(ticks)],
                "expect": {"within": {"after": "{a}", "then": "{b}", "ms": ms}},
            }
            self.write(f"{number:03}.json", json.dumps(test))
        output = self.tickwood("test", "tree.xml", ".", status=TREE_FAILED).stdout
        found = [line.split()[0] for line in output.splitlines() if line.endswith(".json")]
        self.assertEqual(found, wanted)
        self.assertEqual(len(set(wanted)), 3)
