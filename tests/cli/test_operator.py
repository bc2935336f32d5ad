"""Autonomy, the operator in a scenario, and the operator at the terminal."""

import os
import pty
import select
import subprocess
import sys

from harness import (
    BAD_INPUT,
    PATIENCE,
    RUN_TIME_ERROR,
    TICKWOOD,
    TREE_FAILED,
    CommandTest,
    column,
    headlines,
    parse_trace,
    tree_file,
)

SURVEY = """
<StateMachine name="Survey">
  <State name="Check"><Test/>
    <Transition on="SUCCESS" to="Fly" autonomy="high"/>
    <Transition on="FAILURE" to="FAILURE"/>
  </State>
  <State name="Fly"><Patrol/>
    <Transition on="SUCCESS" to="SUCCESS"/>
    <Transition on="timeout" to="Check"/>
    <Transition on="FAILURE" to="FAILURE"/>
  </State>
</StateMachine>"""
MOCKS = "mocks: {Test: SUCCESS, Patrol: [RUNNING, SUCCESS]}\n"
WHY = "it needs autonomy high, and the level is low"
REQUEST = f"tickwood: request 1: Survey/Check->Fly waits, since {WHY}"
STALL = "Survey/Check->Fly waits for the operator, and the scenario has no event left"


def first_flight(trace):
    return next(line["tick"] for line in trace if "Patrol:RUNNING" in line["calls"])


class ScenarioTest(CommandTest):
    def test_each_way_past_a_gate(self):
        for scenario, arguments, tick in [
            ("autonomy: high", [], 2),
            ("autonomy: off", ["--autonomy", "full"], 2),
            ("events: [{tick: 4, autonomy: high}]", [], 5),
            ("events: [{tick: 1, approve: true}, {tick: 9, approve: true}]", [], 10),
            ("events: [{tick: 3, approve: Check->Fly}]", [], 4),
            ("events: [{tick: 3, approve: [Survey/Check->Fly]}]", [], 4),
            ("events: [{tick: 3, force: '#3'}]", [], 4),
            (
                "events: [{tick: 1, autonomy: full, lock: Check->Fly}, {tick: 6, unlock: '#3'}]",
                [],
                7,
            ),
        ]:
            with self.subTest(scenario):
                self.assertEqual(
                    first_flight(self.trace(SURVEY, MOCKS + scenario, *arguments)), tick
                )

    def test_a_request_is_said_once_and_traced_while_it_waits(self):
        done = self.run_tree(SURVEY, MOCKS + "events: [{tick: 4, approve: true}]", "--trace")
        self.assertEqual(done.stderr, REQUEST + "\n")
        waiting = [{"path": "Survey/Check->Fly", "needs": "high"}]
        trace = parse_trace(done.stdout)
        self.assertEqual([line.get("waiting") for line in trace], [waiting] * 3 + [None] * 3)

    def test_a_refusal_and_a_preemption(self):
        gated = self.trace(
            '<Test _autonomy="full"/>',
            "mocks: {Test: SUCCESS}\nevents: [{tick: 2, refuse: Test}]",
            status=TREE_FAILED,
        )
        self.assertEqual(column(gated, "calls"), [[], []])
        scenario = MOCKS + "autonomy: high\nevents: [{tick: 3, preempt: Survey}]"
        self.assertEqual(
            self.trace(SURVEY, scenario, status=TREE_FAILED)[-1]["calls"], ["Patrol:halt"]
        )

    def test_a_wait_in_vain_ends_the_run(self):
        done = self.run_tree(SURVEY, MOCKS, status=RUN_TIME_ERROR)
        self.assertEqual(headlines(done), [f"tickwood: error: {STALL}: {WHY}"])
        self.assertRegex(done.stdout, r"^RUNNING after \d ticks")
        done = self.run_tree(
            SURVEY, MOCKS + "events: [{tick: 2, refuse: true}]", status=RUN_TIME_ERROR
        )
        self.assertIn("Check->Fly was refused", done.stderr)

    def test_a_wait_that_the_tree_can_end_goes_on(self):
        timed = self.trace(f'<Timeout msec="5000">{SURVEY}</Timeout>', MOCKS, status=TREE_FAILED)
        self.assertEqual(len(timed), 501)
        guarded = self.trace(
            f"<ReactiveSequence><Safe/>{SURVEY}</ReactiveSequence>",
            MOCKS.replace("{", "{Safe: [{result: SUCCESS, times: 300}, FAILURE], "),
            status=TREE_FAILED,
        )
        self.assertEqual(len(guarded), 301)

    def test_a_mocks_outcome(self):
        for mocks in [
            "Patrol: [timeout, SUCCESS]",
            "Patrol: [{result: FAILURE, outcome: timeout}, SUCCESS]",
            "Patrol: FAILURE, '#6': [timeout, SUCCESS]",
        ]:
            with self.subTest(mocks):
                trace = self.trace(SURVEY, f"autonomy: full\nmocks: {{Test: SUCCESS, {mocks}}}")
                self.assertEqual(
                    column(trace, "calls")[1:3], [["Patrol:FAILURE"], ["Test:SUCCESS"]]
                )

    def test_each_slip(self):
        mock = "mocks: {{Test: SUCCESS, Patrol: {}}}".format
        event = "mocks: {{Test: SUCCESS, Patrol: SUCCESS}}\nevents: [{{tick: 1, {}}}]".format
        for scenario, message, hint in [
            (MOCKS + "autonomy: hihg", "2:11: error: 'autonomy' must be off, low,", "mean 'high'"),
            (
                event("approve: Check->Fyl"),
                "2:29: error: the tree has no transition",
                "'Check->Fly'",
            ),
            (event("preempt: Survy"), "no machine or concurrence 'Survy'", "mean 'Survey'"),
            (event("force: true"), "'force' must be a name", ""),
            (event("lock: "), "'lock' must be a name, not empty", "quotes"),
            (event("aprove: true"), "has no key 'aprove'", "mean 'approve'"),
            (mock("timeuot"), "1:32: error: no transition is on the outcome", "mean 'timeout'"),
            (mock("{result: FAILURE, outcome: timeot}"), "on the outcome", "mean 'timeout'"),
            (mock("{result: RUNNING, outcome: timeout}"), "only SUCCESS and FAILURE can", ""),
            (mock("SUCESS"), "a result must be", "mean 'SUCCESS'"),
        ]:
            with self.subTest(scenario):
                done = self.run_tree(SURVEY, scenario, status=BAD_INPUT)
                self.assertIn(message, done.stderr)
                self.assertIn(hint, done.stderr)
        done = self.run_tree(SURVEY, MOCKS, "--autonomy", "most", status=BAD_INPUT)
        self.assertIn("--autonomy must be off, low, high or full", done.stderr)

    def test_tests_have_a_level_too(self):
        self.write("tree.xml", tree_file(SURVEY))
        test = self.write("t.yaml", MOCKS + "tree: tree.xml\nexpect: {status: SUCCESS}")
        self.assertIn(STALL, self.tickwood("test", test, status=TREE_FAILED).stdout)
        self.tickwood("test", test, "--autonomy", "high")

    def test_a_saved_failure_keeps_the_operators_part(self):
        self.write("tree.xml", tree_file(SURVEY))
        test = self.write(
            "t.yaml",
            "tree: tree.xml\nticks: 6\nautonomy: off\nmocks: {Test: SUCCESS}\n"
            "events: [{tick: 2, approve: Check->Fly}, {tick: 3, autonomy: low}]\n"
            "random: {runs: 20, mocks: {Patrol: [timeout]}}\nexpect: {never: 'failed(Patrol)'}",
        )
        self.tickwood("test", test, "--failures", "saved", status=TREE_FAILED)
        (saved,) = (self.folder / "saved").iterdir()
        trace = parse_trace(self.tickwood("run", "tree.xml", "--scenario", saved, "--trace").stdout)
        self.assertEqual(column(trace, "calls")[:3], [["Test:SUCCESS"], [], ["Patrol:FAILURE"]])
        self.assertIn("outcome: timeout", saved.read_text())
        self.assertIn('autonomy: "off"', saved.read_text())

    def test_the_level_after_a_resume_is_the_one_asked_for(self):
        saving = ["--checkpoint", "saved"]
        self.trace(
            SURVEY,
            "ticks: 1\nmocks: {Test: RUNNING, Patrol: RUNNING}",
            *saving,
            "--autonomy",
            "full",
        )
        trace = self.trace(SURVEY, MOCKS + "ticks: 3", *saving, "--resume")
        self.assertIn("waiting", trace[-1])


# Starts a command as a shell does with `&`.
IN_BACKGROUND = """
import fcntl, os, subprocess, sys, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
sys.exit(subprocess.call(sys.argv[1:], preexec_fn=os.setpgrp, timeout=100))
"""


class TerminalTest(CommandTest):
    def open_terminal(self):
        self.screen, terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)
        self.addCleanup(os.close, terminal)
        return terminal

    def read_until(self, text):
        output = b""
        while text.encode() not in output:
            self.assertTrue(select.select([self.screen], [], [], PATIENCE)[0], output)
            output += os.read(self.screen, 65536)
        return output

    def test_a_dialogue(self):
        scenario = "mocks: {Test: SUCCESS, Patrol: RUNNING}"
        arguments = self.run_arguments(SURVEY, scenario)
        process = self.start(*arguments, "--operator", "--record", "r.twr", stdin=subprocess.PIPE)
        self.assertEqual(process.stderr.readline(), REQUEST + "; type `approve 1`, or `help`\n")
        for line, answers in [
            ("\ufeff aprove 1", ["there is no command 'aprove'; did you mean 'approve'?"]),
            ("approve 2", ["cannot approve: there has been no such request"]),
            ("approve Check->Fly", ["it needs the request's number"]),
            ("force Fly->Check", ["no active state has a transition of that name"]),
            ("level most", ["it is off, low, high or full"]),
            ("x" * 5000, ["at most 2047 bytes"]),
            ("goal 2 nothing=1", ["the tree has no root entry of that name"]),
            ("lock\tFly->SUCCESS \r", ["done: lock Fly->SUCCESS"]),
            ("pause", ["done: pause"]),
            (
                "status",
                [
                    "the level is low, and the tree is paused",
                    "active: Survey",
                    "active: Survey/Check",
                    "Check->Fly (#3) on SUCCESS, at high",
                    "Check->FAILURE",
                    "locked: Survey/Fly->SUCCESS",
                    "request 1: Survey/Check->Fly has waited",
                ],
            ),
            ("approve 1", ["done: approve Survey/Check->Fly"]),
            ("approve 1", ["that request is no longer waiting"]),
            ("resume", ["done: resume"]),
            ("preempt", ["done: preempt Main"]),
        ]:
            print(line, file=process.stdin, flush=True)
            for answer in answers:
                self.assertIn(answer, process.stderr.readline())
        self.assertEqual(process.wait(PATIENCE), TREE_FAILED)
        self.assertIn("Pre-empted by the operator", process.stdout.read())
        self.tickwood("replay", "r.twr")

    def test_a_gate_without_its_underscore_is_not_taken_for_a_port(self):
        trees = """<root BTCPP_format="4" main_tree_to_execute="Main">
            <BehaviorTree ID="Main"><SubTree ID="Sub" autonomy="high"/></BehaviorTree>
            <BehaviorTree ID="Sub">{}</BehaviorTree></root>""".format
        self.write("gate.xml", trees("<Sleep msec='1'/>"))
        done = self.tickwood("run", "gate.xml", status=BAD_INPUT)
        self.assertIn("did you mean '_autonomy'?", done.stderr)
        self.write("port.xml", trees("<ScriptCondition code=\"autonomy == 'high'\"/>"))
        self.tickwood("run", "port.xml")

    def test_a_preemption_on_the_clock(self):
        arguments = self.run_arguments('<AlwaysSuccess _autonomy="high"/>')
        process = self.start(*arguments, "--operator", stdin=subprocess.PIPE)
        self.assertIn("request 1", process.stderr.readline())
        output, _ = process.communicate("preempt", PATIENCE)
        self.assertEqual((process.returncode, output[:10]), (TREE_FAILED, "Pre-empted"))

    def test_the_end_of_input_changes_nothing(self):
        self.run_tree('<Sleep msec="50"/>', None, "--operator", stdin=subprocess.DEVNULL)
        done = self.run_tree(
            SURVEY, MOCKS, "--operator", stdin=subprocess.DEVNULL, status=RUN_TIME_ERROR
        )
        self.assertIn(STALL, done.stderr)

    def test_a_terminal_is_heard_beside_the_live_view(self):
        terminal = self.open_terminal()
        process = self.start(
            *self.run_arguments(SURVEY, MOCKS),
            "--sim",
            "--real-time",
            **dict.fromkeys(["stdin", "stdout", "stderr"], terminal),
            env={**os.environ, "TERM": "xterm"},
        )
        self.read_until("type `approve 1`")
        os.write(self.screen, b"appr")
        self.read_until("\x1b8")  # a frame has put the cursor back after what was typed
        os.write(self.screen, b"ove 1\n")
        self.read_until("SUCCESS after")
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_a_run_in_the_background_leaves_the_terminal_alone(self):
        terminal = self.open_terminal()
        os.write(self.screen, b"level full\n")
        arguments = [*self.run_arguments(SURVEY, MOCKS), "--operator"]
        done = subprocess.run(
            [sys.executable, "-c", IN_BACKGROUND, TICKWOOD, *arguments],
            cwd=self.folder,
            stdin=terminal,
            capture_output=True,
            start_new_session=True,
            check=False,
        )
        self.assertEqual(done.returncode, RUN_TIME_ERROR, done.stderr)
        self.assertEqual(os.read(terminal, 100), b"level full\n")
