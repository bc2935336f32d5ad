"""What a scenario means: ticks, time, values, mocks and events."""

import json

from harness import BAD_INPUT, TREE_FAILED, CommandTest, column, headlines

WORK = "<Work/>"


class TicksTest(CommandTest):
    def test_ticks_restart_a_finished_tree_and_succeed(self):
        trace = self.trace(WORK, "ticks: 3\nmocks: {Work: [SUCCESS, FAILURE, FAILURE]}")
        self.assertEqual(column(trace, "tick"), [1, 2, 3])
        self.assertEqual(column(trace, "status"), ["SUCCESS", "FAILURE", "FAILURE"])

    def test_without_ticks_the_result_is_the_exit_status(self):
        for result, status in (("SUCCESS", 0), ("SKIPPED", 0), ("FAILURE", TREE_FAILED)):
            with self.subTest(result):
                done = self.run_tree(WORK, {"mocks": {"Work": ["RUNNING", result]}}, status=status)
                self.assertEqual(done.stdout, f"{result} after 2 ticks\n")

    def test_time_is_virtual_and_starts_at_zero(self):
        hour = '<Sleep msec="3600000"/>'
        for scenario, ticks in (
            ("", 360001),
            ("period_ms: 60000", 61),
            ("period_ms: 2.5", 1440001),
        ):
            with self.subTest(scenario):
                done = self.run_tree(hour, scenario)
                self.assertEqual(done.stdout, f"SUCCESS after {ticks} ticks\n")

    def test_pacing_changes_nothing_in_the_trace(self):
        scenario = "ticks: 5\nperiod_ms: 1\nmocks: {Work: RUNNING}"
        body = '<Timeout msec="2"><Work/></Timeout>'
        self.assertEqual(self.trace(body, scenario, "--real-time"), self.trace(body, scenario))


class MocksTest(CommandTest):
    def test_each_node_cycles_on_its_own(self):
        body = '<Sequence><Work name="a"/><Work name="b"/></Sequence>'
        trace = self.trace(body, "ticks: 3\nmocks: {Work: [SUCCESS, FAILURE]}")
        self.assertEqual(
            column(trace, "calls"),
            [["a:SUCCESS", "b:SUCCESS"], ["a:FAILURE"], ["a:SUCCESS", "b:FAILURE"]],
        )

    def test_a_name_wins_over_a_type(self):
        done = self.run_tree(
            '<Work name="odd"/>', "mocks: {odd: FAILURE, Work: SUCCESS}", status=TREE_FAILED
        )
        self.assertEqual(
            done.stderr,
            "The tree failed at tick 1 (0 s), because 'odd' failed (a mock).\n"
            "  The path: odd  (tree.xml:1)\n",
        )

    def test_a_mock_replaces_built_ins_and_plugins_and_takes_any_port(self):
        body = '<Sequence><AlwaysFailure/><Move to="{goal}" speed="2"/></Sequence>'
        trace = self.trace(body, "mocks: {AlwaysFailure: SUCCESS, Move: SUCCESS}")
        self.assertEqual(column(trace, "calls"), [["AlwaysFailure:SUCCESS", "Move:SUCCESS"]])

    def test_a_halt_does_not_rewind(self):
        scenario = "mocks: {Work: [RUNNING, SUCCESS]}\nevents: [{tick: 2, halt: true}]"
        self.assertEqual(
            column(self.trace(WORK, scenario), "calls"),
            [["Work:RUNNING"], ["Work:halt", "Work:SUCCESS"]],
        )

    def test_untraced_mocks_answer_as_traced_ones(self):
        lists = [["RUNNING"], ["SUCCESS"], ["FAILURE"], ["SKIPPED"], ["SUCCESS", "SUCCESS"]]
        lists += [["SUCCESS", "SKIPPED", "FAILURE"], ["RUNNING", "FAILURE", "RUNNING", "SUCCESS"]]
        for results in lists:
            for ticks in (1, 2, 3, 4, 5):
                scenario = {"ticks": ticks, "mocks": {"Work": results}}
                with self.subTest(results=results, ticks=ticks):
                    status = self.trace(WORK, scenario)[-1]["status"]
                    self.assertEqual(self.run_tree(WORK, scenario).stdout.split()[0], status)

    def test_a_mock_that_matches_no_leaf_is_a_warning(self):
        body = '<Sequence name="all"><Work name="dock"/></Sequence>'
        done = self.run_tree(body, "mocks:\n  Work: SUCCESS\n  dokc: FAILURE\n  all: FAILURE")
        self.assertEqual(
            headlines(done),
            [
                "s.yaml:3:3: warning: the mock 'dokc' matches no leaf",
                "s.yaml:4:3: warning: the mock 'all' matches no leaf",
            ],
        )
        self.assertIn("did you mean 'dock'?", done.stderr)


class EventsTest(CommandTest):
    def test_events_go_by_tick_and_then_by_their_order_in_the_file(self):
        events = [(3, "c"), (1, "a"), (3, "d"), (2, "b")]
        scenario = {"ticks": 4, "blackboard": {"x": "start"}}
        scenario["events"] = [{"tick": tick, "set": {"x": x}} for tick, x in events]
        boards = column(self.trace("<AlwaysSuccess/>", scenario), "blackboard")
        self.assertEqual(column(boards, "x"), ["a", "b", "d", "d"])

    def test_an_event_sets_before_it_halts(self):
        scenario = (
            "ticks: 2\nmocks: {Work: RUNNING}\nblackboard: {x: 1}\n"
            "events: [{halt: true, set: {x: 2}, tick: 2}]"
        )
        board = self.blackboard(scenario, body='<Work _onHalted="seen := x"/>')
        self.assertEqual(board["seen"], 2)

    def test_halt_false_does_not_halt(self):
        scenario = "ticks: 2\nmocks: {Work: RUNNING}\nevents: [{tick: 2, halt: false}]"
        self.assertEqual(self.trace(WORK, scenario)[1]["calls"], ["Work:RUNNING"])

    def test_events_apply_without_a_trace(self):
        body = '<KeepRunningUntilFailure><ScriptCondition code="go"/></KeepRunningUntilFailure>'
        scenario = "blackboard: {go: true}\nevents: [{tick: 5000, set: {go: false}}]"
        done = self.run_tree(body, scenario, status=TREE_FAILED)
        self.assertEqual(done.stdout, "FAILURE after 5000 ticks\n")

    def test_null_empties_an_entry(self):
        scenario = "ticks: 2\nblackboard: {x: 1, y: }\nevents: [{tick: 2, set: {x: null}}]"
        boards = column(self.trace("<AlwaysSuccess/>", scenario), "blackboard")
        self.assertEqual(boards, [{"x": 1}, {}])

    def test_an_event_after_the_last_tick_is_a_warning(self):
        scenario = "events:\n- {tick: 2, halt: true}\n- {tick: 3, halt: true}\nticks: 2"
        self.assertEqual(
            headlines(self.run_tree("<AlwaysSuccess/>", scenario)),
            ["s.yaml:3:10: warning: tick 3 comes after the last one, which is 2"],
        )


class ObjectsTest(CommandTest):
    VISIT = "<Visit pose='{goal}'/>"
    REFUSAL = "the entry 'goal' is Pose, and cannot hold this value: a Pose is two numbers, not "

    def test_a_list_is_an_objects_literal(self):
        scenario = "ticks: 1\nblackboard:\n  goal:\n    - 3\n    - 4"
        self.assertEqual(self.blackboard(scenario, body=self.VISIT), {"goal": "(3, 4)"})

    def test_a_mapping_reaches_the_type_as_one_line_of_yaml(self):
        scenario = "blackboard:\n  goal:\n    a: {b: [1, {c: ~}]}\n    d: x, y\n    e: '\"7'"
        done = self.run_tree(self.VISIT, scenario, status=BAD_INPUT)
        line = '{a: {b: [1, {c: null}]}, d: "x, y", e: "\\x227"}'
        self.assertEqual(headlines(done), [f"s.yaml:3:5: error: {self.REFUSAL}{line}"])

    def test_a_setting_that_is_refused_is_explained(self):
        done = self.run_tree(self.VISIT, None, "--set", "goal='far'", status=BAD_INPUT)
        self.assertIn(f"{self.REFUSAL}far\n", done.stderr)


class ValuesTest(CommandTest):
    def test_scalars(self):
        spellings = {
            "true": True,
            "False": False,
            "-7": -7,
            "+7": 7,
            "0x10": 16,
            "010": 10,
            "9007199254740993": 9007199254740993,
            "-9223372036854775808": -(2**63),
            "0.1": 0.1,
            "-.5": -0.5,
            "1e-07": 1e-07,
            ".inf": "inf",
            "-Infinity": "-inf",
            ".nan": "nan",
            "'5'": "5",
            '"true"': "true",
            "'null'": "null",
            "!!str 5": "5",
            "no": "no",
            "1,5": "1,5",
            "5s": "5s",
            "12:30": "12:30",
            "[1, two, 3.5, false]": [1, "two", 3.5, False],
            "[]": [],
        }
        lines = [f"  k{i}: {spelling}" for i, spelling in enumerate(spellings)]
        board = self.blackboard("\n".join(["blackboard:", *lines]))
        for i, (spelling, value) in enumerate(spellings.items()):
            with self.subTest(spelling):
                self.assertEqual(repr(board[f"k{i}"]), repr(value))

    def test_a_text_entry_keeps_the_spelling(self):
        body = '<Locate label="{room}" speed="{speed}"/>'
        board = self.blackboard("blackboard: {room: 01.50, speed: '2.5'}", body=body)
        self.assertEqual(board, {"room": "01.50", "speed": 2.5})

    def test_aliases(self):
        scenario = "blackboard: {a: &x [1, 2], b: *x, c: &x 3, d: *x}"
        self.assertEqual(self.blackboard(scenario), {"a": [1, 2], "b": [1, 2], "c": 3, "d": 3})

    def test_encodings(self):
        text = "# 순찰\nblackboard:\n  mode: 충전 😀\n"
        files = {
            "UTF-8": text.encode(),
            "BOM": text.encode("utf-8-sig"),
            "CRLF": text.replace("\n", "\r\n").encode(),
            "UTF-16LE": ("\ufeff" + text).encode("utf-16-le"),
            "UTF-16BE": ("\ufeff" + text).encode("utf-16-be"),
        }
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.blackboard(content), {"mode": "충전 😀"})

    def test_json_as_python_writes_it(self):
        board = {"text": '충전\t"a/b"\\\n', "big": 1e22, "list": [1, "2"]}
        for layout in ({}, {"indent": "\t"}, {"indent": 2}, {"separators": (",", ":")}):
            with self.subTest(layout):
                scenario = json.dumps({"blackboard": board}, **layout)
                self.assertEqual(self.blackboard(scenario), board)
