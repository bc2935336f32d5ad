"""The live view, through a pseudo-terminal."""

import re
import signal

from harness import RUN_TIME_ERROR, SIGNALLED, parse_trace
from terminal import SHOW_CURSOR, TerminalTest, frames, width

COLOR = re.compile(r"\x1b\[[\d;]+m")


class ViewTest(TerminalTest):
    def test_the_tree_its_results_and_its_entries(self):
        body = (
            '<Sequence><Fallback name="find"><A/><B/></Fallback>'
            '<C name="drive" _skipIf="fast"/><D/><B/></Sequence>'
        )
        scenario = "ticks: 2\nblackboard: {fast: true}\nmocks: {A: FAILURE, B: SUCCESS, "
        output = self.watch(body, scenario + "C: SUCCESS, D: RUNNING}", "--real-time")
        first, *_, last = frames(output)
        self.assertEqual(
            first,
            [
                "Main  tick 1, 7 nodes",
                "► RUNNING   Sequence",
                "✓ SUCCESS   ├─ find  Fallback",
                "✗ FAILURE   │  ├─ A",
                "✓ SUCCESS   │  └─ B",
                "» SKIPPED   ├─ drive  C",
                "► RUNNING   ├─ D",
                "·           └─ B",
                "fast = true",
            ],
        )
        self.assertIn(f"\x1b[{len(first)}A", output)
        self.assertEqual((last[0], last[6]), ("Main  tick 2, 7 nodes", "■ HALTED    ├─ D"))

    def test_results_of_an_earlier_run_are_cleared(self):
        body = "<Sequence><A/><Inverter><AlwaysFailure/></Inverter></Sequence>"
        output = self.watch(body, "ticks: 2\nmocks: {A: [SUCCESS, FAILURE]}", "--real-time")
        first, *_, last = frames(output)
        self.assertEqual("".join(row[0] for row in first[1:]), "✓✓✓✗")
        self.assertEqual("".join(row[0] for row in last[1:]), "✗✗··")

    def test_color_unless_no_color(self):
        self.assertRegex(self.watch("<AlwaysSuccess/>", None), COLOR)
        self.assertNotRegex(self.watch("<AlwaysSuccess/>", None, NO_COLOR="1"), COLOR)

    def test_runs_that_have_no_view(self):
        plain = "SUCCESS after 1 tick\r\n"
        self.assertEqual(self.watch("<AlwaysSuccess/>", ""), plain)
        self.assertEqual(self.watch("<AlwaysSuccess/>", None, TERM="dumb"), plain)
        self.assertEqual(len(parse_trace(self.watch("<AlwaysSuccess/>", None, "--trace"))), 1)

    def test_a_tall_tree_is_shown_around_what_runs(self):
        before, after = "<AlwaysSuccess/>" * 300, "<AlwaysFailure/>" * 300
        body = f'<Parallel><Sequence>{before}<Hurry name="here"/>{after}</Sequence>'
        body += '<Hurry name="too"/></Parallel>'
        rows = frames(self.watch(body, "ticks: 1", "--real-time", size=(14, 80)))[0]
        running = [row.split()[-2:] for row in rows if "RUNNING" in row]
        self.assertEqual(len(rows), 12)
        self.assertEqual(
            running,
            [["RUNNING", "Parallel"], ["├─", "Sequence"], ["here", "Hurry"], ["too", "Hurry"]],
        )

    def test_every_frame_fits_the_terminal(self):
        body = "<Inverter>" * 100 + f'<Hurry name="{"충전" * 50}"/>' + "</Inverter>" * 100
        scenario = {"ticks": 1, "blackboard": {f"key{i}": "x" * 200 for i in range(50)}}
        for rows, columns in ((24, 80), (10, 41), (5, 12), (4, 2)):
            with self.subTest(rows=rows, columns=columns):
                output = self.watch(body, scenario, "--real-time", size=(rows, columns))
                for frame in frames(output):
                    self.assertEqual(len(frame), rows - 2)
                    self.assertLess(max(map(width, frame)), columns)
                self.assertEqual("충전" in output, columns > 40)

    def test_names_and_values_stay_text(self):
        scenario = {"blackboard": {"x": "a\x1b]0;title\x07\x9b\nb"}}
        output = self.watch('<AlwaysSuccess name="a&#10;&#x9b;2J"/>', scenario, "--real-time")
        self.assertEqual(
            frames(output)[-1][1:], ["✓ SUCCESS   a??2J  AlwaysSuccess", "x = a?]0;title???b"]
        )

    def test_an_interrupt_shows_the_halt_and_leaves_the_cursor_visible(self):
        output = self.watch("<Move/>", None, until="RUNNING", status=SIGNALLED + signal.SIGINT)
        self.assertEqual(frames(output)[-1][1], "■ HALTED    Move")
        self.assertRegex(output.rsplit(SHOW_CURSOR, 1)[1], r"^Stopped by SIGINT[^\x1b]*$")

    def test_an_error_is_printed_below_the_last_frame(self):
        output = self.watch('<Script code="x := never_set"/>', None, status=RUN_TIME_ERROR)
        self.assertEqual(frames(output)[-1][1], "! ERROR     Script")
        self.assertIn("never_set", output.rsplit(SHOW_CURSOR, 1)[1])
