"""The benchmark does the work that it claims, without allocating. Times are not judged."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BENCH = os.environ["BENCH"]
CYCLE_TICKS = 50


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def figures_of(*arguments):
    return json.loads(output_of(BENCH, "--json", "--ticks", "10", *arguments))


class Bench(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # The benchmark exits with an error if a tree's nodes, calls, halts or writes are off.
        cls.figures = figures_of()

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_steady_ticks_allocate_nothing(self):
        self.assertEqual(len(self.figures), 15)
        for name, figures in self.figures.items():
            self.assertEqual(figures["allocations_per_tick"], 0, name)

    def test_written_scenarios_make_the_same_calls(self):
        output_of(BENCH, "--write", self.folder, "--ticks", str(2 * CYCLE_TICKS))
        for name, figures in self.figures.items():
            with self.subTest(name):
                # Add is a plugin's leaf, and a trace lists only mocks.
                expected = 0 if name == "ports" else figures["leaf_calls_per_tick"]
                self.assertEqual(self.mock_calls_per_tick(name), expected)

    def mock_calls_per_tick(self, name):
        run = [os.environ["TICKWOOD"], "run", self.folder / f"{name}.xml", "--trace"]
        run += ["--scenario", self.folder / f"{name}.json", "--plugin", os.environ["ADD_PLUGIN"]]
        steady = output_of(*run).splitlines()[CYCLE_TICKS:]
        calls = (call for line in steady for call in json.loads(line)["calls"])
        return sum(not call.endswith(":halt") for call in calls) / len(steady)

    def test_recorded_ticks_are_all_there(self):
        file = self.folder / "mission.twr"
        figures = figures_of("--only", "mission", "--record", file)["mission"]
        self.assertAlmostEqual(figures["recorded_bytes_per_tick"] * 10, file.stat().st_size, 0)
        self.assertIn("after 10 ticks", output_of(os.environ["TICKWOOD"], "replay", file))

    def test_a_file_gets_stand_ins_for_its_leaves(self):
        tree = self.folder / "own.xml"
        tree.write_text("""<root BTCPP_format="4"><BehaviorTree ID="Own"><ReactiveSequence>
            <Condition name="charged" ID="IsCharged"/> <IsClear range="2"/> <FollowPath/> <Dock/>
            </ReactiveSequence></BehaviorTree></root>""")
        self.assertEqual(figures_of(tree)[str(tree)]["leaf_calls_per_tick"], 3)


if __name__ == "__main__":
    unittest.main()
