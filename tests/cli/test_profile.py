"""`tickwood profile`. The times that are compared are the recording's, never this machine's."""

import json
import math
from collections import defaultdict
from decimal import Decimal
from xml.etree import ElementTree

from harness import BAD_INPUT, TREE_FAILED
from reports import GUARDED, HOSTILE, RUNS_DOWN, ReportTest, named, random_case

SVG = "{http://www.w3.org/2000/svg}"


class Profile(ReportTest):
    def profile(self, *arguments):
        return json.loads(self.tickwood("profile", "run.twr", "--json", *arguments).stdout)

    def test_without_node_times_it_gives_the_lengths_of_runs(self):
        self.record(GUARDED, RUNS_DOWN, status=TREE_FAILED)
        text = self.tickwood("profile", "run.twr").stdout
        self.assertIn("record with --node-times", text)
        self.assertRegex(text, r"\n +1  40.0 ms  40.0 ms  40.0 ms +Drive\n")
        profile = self.profile()
        self.assertIsNone(profile["duration"])
        self.assertEqual(profile["period"]["mean_ns"], 10_000_000)
        self.assertEqual(profile["jitter"]["worst_ns"], 0)
        done = self.tickwood("profile", "run.twr", "--flame", "f.svg", status=BAD_INPUT)
        self.assertIn("--node-times", done.stderr)

    def test_a_run_that_is_cut_off_has_no_length(self):
        self.record(GUARDED, RUNS_DOWN, status=TREE_FAILED)
        for part in ("--from=2", "--to=3"):
            runs = {node["name"]: node["runs"] for node in self.profile(part)["nodes"]}
            self.assertIsNone(runs["Drive"])
            self.assertIsNotNone(runs["charged"])

    def test_the_runs_of_one_tree_are_summed_but_not_the_time_between_them(self):
        self.record_three_runs()
        profile = self.profile()
        self.assertEqual((profile["tree"], profile["runs"], profile["ticks"]), ("Odd", 2, 4))
        self.assertEqual(profile["period"]["sum_ns"], 4_000_000)
        self.assertEqual(profile["jitter"]["sum_ns"], 2_000_000)
        self.assertIn("1 run of other trees", self.tickwood("profile", "run.twr").stderr)
        self.assertEqual(self.profile("--run", "2")["tree"], "Even")

    def test_the_figures_are_those_of_the_recorded_calls(self):
        body, scenario = random_case(1)
        self.record(body, {**scenario, "ticks": 700}, "--node-times")
        self.tickwood("export", "run.twr", "-o", "out.json")
        calls = defaultdict(list)
        for event in json.loads(self.read("out.json"), parse_float=Decimal)["traceEvents"]:
            if event.get("cat") == "call":
                calls[event["args"]["node"]].append(int(event["dur"] * 1000))
        nodes = self.profile()["nodes"]
        self.assertEqual(nodes[0]["total"]["count"], 700)
        for number, times in calls.items():
            total = nodes[number]["total"]
            p99 = sorted(times)[math.ceil(len(times) * 99 / 100) - 1]
            self.assertEqual(
                (total["count"], total["sum_ns"], total["worst_ns"]),
                (len(times), sum(times), max(times)),
            )
            self.assertTrue(p99 <= total["p99_ns"] <= p99 * 65 / 64, (p99, total))
            below = sum(sum(calls.get(n["node"], [])) for n in nodes if n["parent"] == number)
            self.assertEqual(nodes[number]["own"]["sum_ns"], sum(times) - below)

    def test_a_flame_graph_keeps_names_as_text_and_frames_inside_their_parent(self):
        body = f"<Sequence>{named('AlwaysSuccess', HOSTILE)}</Sequence>"
        self.record(body, {"ticks": 20}, "--node-times")
        nodes = self.profile("--flame", "f.svg")["nodes"]
        picture = ElementTree.parse(self.folder / "f.svg")
        tags = {element.tag.removeprefix(SVG) for element in picture.iter()}
        self.assertEqual(tags, {"svg", "rect", "text", "g", "title"})
        root, *leaves = picture.iter(f"{SVG}g")
        whole = float(root[1].get("width"))
        for frame in leaves:
            node = nodes[int(frame.get("id")[1:])]
            self.assertEqual(frame[0].text.splitlines()[0], node["name"])
            share = node["total"]["sum_ns"] / nodes[0]["total"]["sum_ns"]
            self.assertAlmostEqual(float(frame[1].get("width")), share * whole, delta=0.01)
            right = float(frame[1].get("x")) + share * whole
            self.assertLess(right, float(root[1].get("x")) + whole + 0.1)
