"""`run`: its options, its trace and its exit statuses."""

import os
import re
import unittest

from harness import (
    BAD_INPUT,
    RUN_TIME_ERROR,
    TREE_FAILED,
    CommandTest,
    column,
    headlines,
    parse_trace,
    tree_file,
)

FAULTY = '<Parallel><Work/><Script code="x := never_set"/></Parallel>'


class RealClockTest(CommandTest):
    def test_the_result_is_the_last_line_and_the_exit_status(self):
        why = (
            "The tree failed at tick 1 (0 s), because 'AlwaysFailure' failed.\n"
            "  The path: AlwaysFailure  (tree.xml:1)\n"
        )
        for body, line, status in (
            ("<AlwaysSuccess/>", "SUCCESS after 1 tick\n", 0),
            ("<AlwaysFailure/>", "FAILURE after 1 tick\n", TREE_FAILED),
            ('<AlwaysFailure _skipIf="true"/>', "SKIPPED after 1 tick\n", 0),
        ):
            with self.subTest(body):
                done = self.run_tree(body, status=status)
                errors = re.sub(r"\([\d.]+ s\)", "(0 s)", done.stderr)
                self.assertEqual((done.stdout, errors), (line, why if status else ""))

    def test_a_node_can_ask_for_a_tick_before_the_period_ends(self):
        body = '<Repeat num_cycles="3"><Sleep msec="2"/></Repeat>'
        self.assertRegex(self.run_tree(body, None, "--period", "86400000").stdout, "^SUCCESS")

    def test_early_ticks_are_bounded_in_each_period(self):
        process = self.start(*self.run_arguments("<Hurry/>"), "--period", "86400000", "--trace")
        lines = [process.stdout.readline() for _ in range(101)]
        process.terminate()
        self.assertEqual(parse_trace(lines[-1])[0]["tick"], 101)
        self.assertEqual(process.stdout.read(), "")


class LoadingTest(CommandTest):
    def test_tree_and_include(self):
        self.write("more.xml", tree_file("<AlwaysFailure/>").replace("Main", "Other"))
        body = '<Inverter><SubTree ID="Other"/></Inverter>'
        self.run_tree(body, status=BAD_INPUT)
        self.run_tree(body, None, "--include", "more.xml")
        self.run_tree(body, None, "--include", "more.xml", "--tree", "Other", status=TREE_FAILED)

    def test_dialect(self):
        body = '<Repeat num_cycles="3"><AlwaysSuccess/></Repeat>'
        self.assertEqual(len(self.trace(body, "", "--dialect", "3")), 1)
        self.assertEqual(len(self.trace(body, "", "--dialect", "4")), 3)

    def test_nav2(self):
        body = "<RoundRobin><A/><B/></RoundRobin>"
        scenario = "ticks: 2\nmocks: {A: SUCCESS, B: [FAILURE]}"
        for release, status in (("jazzy", "SUCCESS"), ("lyrical", "FAILURE")):
            self.assertEqual(self.trace(body, scenario, "--nav2", release)[1]["status"], status)

    def test_an_unknown_node_type_is_refused(self):
        self.assertIn("Work", self.run_tree("<Work/>", status=BAD_INPUT).stderr)

    def test_a_missing_plugin_is_refused(self):
        done = self.run_tree("<AlwaysSuccess/>", None, "--plugin", "./absent.so", status=BAD_INPUT)
        self.assertIn("absent.so", done.stderr)


class SetTest(CommandTest):
    def test_a_value_is_what_it_spells(self):
        settings = ["a=true", "b=-3", "c=2.5", "d=x=y", "e=", "f=DOCK", "g='007'"]
        board = self.blackboard(None, *(f"--set={setting}" for setting in settings))
        wanted = {"a": True, "b": -3, "c": 2.5, "d": "x=y", "e": "", "f": 7, "g": "007"}
        self.assertEqual(repr(sorted(board.items())), repr(sorted(wanted.items())))

    def test_a_text_entry_keeps_the_spelling(self):
        board = self.blackboard(None, "--set", "room=007", body='<Locate label="{room}"/>')
        self.assertEqual(board, {"room": "007"})

    def test_an_entry_that_is_read_as_text_keeps_the_spelling(self):
        body = '<LoopString queue="{rooms}"><AlwaysSuccess/></LoopString>'
        self.assertEqual(self.blackboard(None, "--set", "rooms=007", body=body), {"rooms": "007"})

    def test_it_overrides_the_scenarios_blackboard_but_not_its_events(self):
        scenario = "blackboard: {a: 1, b: 1}\nevents: [{tick: 1, set: {b: 3}}]"
        self.assertEqual(self.blackboard(scenario, "--set=a=2", "--set=b=2"), {"a": 2, "b": 3})

    def test_a_key_that_the_tree_never_names_is_a_warning(self):
        done = self.run_tree('<Script code="speed := 1"/>', None, "--set=sped=2", "--set=speed=2")
        self.assertEqual(headlines(done), ["tickwood: warning: the tree never names 'sped'"])
        self.assertIn("did you mean 'speed'?", done.stderr)

    def test_a_value_that_does_not_fit_is_refused(self):
        done = self.run_tree('<Sleep msec="{t}"/>', None, "--set", "t=soon", status=BAD_INPUT)
        self.assertRegex(done.stderr, "^tickwood: error: --set t=soon: ")


class TraceTest(CommandTest):
    def test_the_form_of_a_line(self):
        scenario = "ticks: 1\nblackboard: {x: 0.1}\nmocks: {Work: RUNNING}"
        done = self.run_tree("<Work/>", scenario, "--trace")
        self.assertEqual(
            done.stdout,
            '{"tick": 1, "status": "RUNNING", "calls": ["Work:RUNNING"], '
            '"blackboard": {"x": 0.1}}\n',
        )

    def test_only_root_entries_are_shown(self):
        self.write(
            "more.xml", tree_file('<Script code="own := 1; @top := 2"/>').replace("Main", "B")
        )
        board = self.blackboard(None, "--include", "more.xml", body='<SubTree ID="B"/>')
        self.assertEqual(board, {"top": 2})

    def test_any_name_stays_on_its_line(self):
        body = '<Work name="&quot;\\&#10;&#x85;&#x2028;충전"/>'
        trace = self.trace(body, "mocks: {Work: SUCCESS}")
        self.assertEqual(column(trace, "calls"), [['"\\\n\x85\u2028충전:SUCCESS']])

    def test_any_value_is_json(self):
        body = '<Sequence><Locate pose="{pose}"/><Script code="z := 0.0; n := z / z"/></Sequence>'
        bytes_ = os.fsdecode(b"bytes=a\xff\xf4\x90\x80\x80\xed\xa0\x80\xc3")
        board = self.blackboard('blackboard: {nul: "a\\0b"}', "--set", bytes_, body=body)
        self.assertEqual(
            board,
            {"pose": "(3, 4)", "z": 0, "n": "nan", "nul": "a\0b", "bytes": "a" + "\ufffd" * 9},
        )

    def test_what_a_plugin_prints_goes_to_standard_error(self):
        done = self.run_tree("<Chat/>", None, "--trace")
        self.assertEqual(column(parse_trace(done.stdout), "status"), ["SUCCESS"])
        self.assertEqual(done.stderr, "chatter\n")


class ErrorTest(CommandTest):
    def test_an_error_halts_and_ends_the_trace(self):
        done = self.run_tree(
            FAULTY, "ticks: 9\nmocks: {Work: RUNNING}", "--trace", status=RUN_TIME_ERROR
        )
        (line,) = parse_trace(done.stdout)
        self.assertEqual((line["status"], line["calls"]), ("ERROR", ["Work:RUNNING", "Work:halt"]))
        self.assertIn("never_set", line["error"])
        self.assertRegex(done.stderr, r"(?m)^tree.xml:1:\d+: error: .*never_set")

    def test_an_error_without_a_trace(self):
        done = self.run_tree(FAULTY, "ticks: 9\nmocks: {Work: RUNNING}", status=RUN_TIME_ERROR)
        self.assertEqual(done.stdout, "ERROR after 1 tick\n")

    def test_an_error_in_an_events_halt_is_that_ticks(self):
        scenario = "ticks: 9\nmocks: {Work: RUNNING}\nevents: [{tick: 2, halt: true}]"
        trace = self.trace('<Work _onHalted="x := never_set"/>', scenario, status=RUN_TIME_ERROR)
        self.assertEqual(column(trace, "status"), ["RUNNING", "ERROR"])
        self.assertEqual(trace[1]["calls"], ["Work:halt"])

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_write_error_halts_the_tree(self):
        with open("/dev/full", "w") as full:
            done = self.run_tree("<Move/>", "", "--trace", stdout=full, status=RUN_TIME_ERROR)
            self.tickwood("--version", stdout=full, status=RUN_TIME_ERROR)
        self.assertEqual(
            done.stderr,
            "started\nhalted\nstopped\n"
            "tickwood: error: cannot write to standard output: No space left on device\n",
        )
