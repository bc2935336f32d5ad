"""`tickwood render`."""

import itertools
import os
import re
import struct
from xml.etree import ElementTree

from harness import BAD_INPUT, TREE_FAILED, needs_module, tree_file
from reports import GUARDED, HOSTILE, RUNS_DOWN, ReportTest, named, random_case

SVG = "{http://www.w3.org/2000/svg}"
WITH_SUBTREE = """<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main"><Sequence name="job" _skipIf="done">
  <SubTree ID="Door" door="{front}"/><Unknown speed="0.5"/>
</Sequence></BehaviorTree>
<BehaviorTree ID="Door"><Inverter><Open door="{door}"/></Inverter></BehaviorTree></root>"""


class RenderTest(ReportTest):
    def lines(self, *arguments):
        return self.tickwood("render", *arguments).stdout.splitlines()

    def draw(self, *arguments, **options):
        # Fontconfig and Pango never free their caches.
        environment = {**os.environ, "LSAN_OPTIONS": "detect_leaks=0"}
        return self.tickwood("render", *arguments, env=environment, **options)


class Text(RenderTest):
    def test_ports_conditions_subtrees_and_unknown_types(self):
        self.assertEqual(
            self.lines(self.write("t.xml", WITH_SUBTREE)),
            [
                "Main",
                '└─ job (Sequence)  _skipIf="done"',
                '   ├─ Door (SubTree)  door="{front}"',
                "   │  └─ Inverter",
                '   │     └─ Open  door="{door}"',
                '   └─ Unknown  speed="0.5"',
            ],
        )

    def test_folding(self):
        self.write("t.xml", WITH_SUBTREE)
        folded = self.lines("t.xml", "--fold-subtrees")
        self.assertEqual(folded[2], '   ├─ Door (SubTree)  door="{front}"  … 2 more nodes')
        self.assertEqual(self.lines("t.xml", "--depth", "1"), folded)
        self.assertEqual(len(self.lines("t.xml", "--depth", "0")), 2)

    def test_a_name_cannot_drive_the_terminal(self):
        self.write("t.xml", tree_file('<A name="a&#10;b&#155;2J&#8238;c"/>'))
        self.assertEqual(self.lines("t.xml")[1], "└─ a b\ufffd2J\ufffdc (A)")

    def test_refusals(self):
        self.write("t.xml", WITH_SUBTREE)
        self.write("two.xml", WITH_SUBTREE.replace('main_tree_to_execute="Main"', ""))
        self.write("old.txt", "kept")
        before = self.files()
        for arguments, message in [
            ("two.xml", "nothing says which"),
            ("t.xml -o t.bmp", "does not say which format"),
            ("t.xml --format bmp", "--format takes text, dot, svg, png"),
            ("t.xml --depth -1", "--depth must be a whole number"),
            ("t.xml --tick 1", "not a Tickwood recording"),
            ("t.xml -o old.txt", "'old.txt' exists"),
            ("t.xml -o t.xml --format text --overwrite", "is an input"),
        ]:
            with self.subTest(arguments):
                done = self.tickwood("render", *arguments.split(), status=BAD_INPUT)
                self.assertIn(message, done.stderr)
                self.assertEqual(self.files(), before)

    def test_boxes_never_overlap(self):
        for seed in range(5):
            dot = self.lines(self.write("t.xml", tree_file(random_case(seed)[0])), "--format=dot")
            found = re.findall(r'pos="(\S+),(\S+)" width=(\S+) height=(\S+)', "".join(dot))
            boxes = [[float(number) for number in box] for box in found]
            self.assertGreater(len(boxes), 2)
            for a, b in itertools.combinations(boxes, 2):
                self.assertTrue(any(abs(a[i] - b[i]) > 36 * (a[i + 2] + b[i + 2]) for i in (0, 1)))


class Recorded(RenderTest):
    def setUp(self):
        super().setUp()
        self.record(GUARDED, RUNS_DOWN, status=TREE_FAILED)
        (self.folder / "tree.xml").unlink()

    def test_a_tick_with_earlier_results(self):
        self.assertEqual(
            self.lines("run.twr", "--tick", "3"),
            [
                "Main, tick 3",
                "└─ guarded (ReactiveSequence)  ► RUNNING",
                '   ├─ charged (ScriptCondition)  ✓ SUCCESS  code="battery > 20"',
                "   └─ job (Sequence)  ► RUNNING",
                '      ├─ count (Script)  ✓ SUCCESS at tick 1  code="laps := 1.5"',
                '      ├─ Drive  ► RUNNING  speed="{battery}"',
                "      └─ Dock",
            ],
        )

    def test_the_last_tick_by_default(self):
        lines = self.lines("run.twr")
        self.assertEqual(lines[0], "Main, tick 5")
        self.assertIn("✗ FAILURE", lines[2])
        self.assertIn("Drive  ■ HALTED (failed)", lines[5])

    def test_a_tick_that_is_not_there(self):
        done = self.tickwood("render", "run.twr", "--tick", "6", status=BAD_INPUT)
        self.assertIn("--tick must be from 1 to 5", done.stderr)

    def test_an_earlier_run_of_the_tree_leaves_no_marks(self):
        mocks = {"A": ["SUCCESS", "RUNNING"], "B": "SUCCESS"}
        self.record("<Sequence><A/><B/></Sequence>", {"ticks": 2, "mocks": mocks})
        self.assertEqual(self.lines("run.twr")[2:], ["   ├─ A  ► RUNNING", "   └─ B"])


@needs_module("graphviz")
class Pictures(RenderTest):
    def test_names_stay_text(self):
        long_name = "x" * 20000
        self.write("t.xml", tree_file(f"<Sequence>{named('A', [*HOSTILE, long_name])}</Sequence>"))
        self.assertEqual(self.draw("t.xml", "-o", "t.svg").stderr, "")
        picture = ElementTree.parse(self.folder / "t.svg")
        texts = {text.text.replace("\xa0", " ") for text in picture.iter(f"{SVG}text")}
        self.assertLessEqual(set(HOSTILE), texts)
        tags = {element.tag.removeprefix(SVG) for element in picture.iter()}
        self.assertLessEqual(tags, {"svg", "g", "title", "polygon", "path", "text"})

    def test_a_png_is_twice_the_size_of_the_svg(self):
        self.write("t.xml", WITH_SUBTREE)
        svg = ElementTree.fromstring(self.draw("t.xml", "--format", "svg").stdout)
        self.draw("t.xml", "-o", "t.png")
        signature, width = struct.unpack(">4s12xI", self.files()["t.png"][:20])
        self.assertEqual(signature, b"\x89PNG")
        self.assertAlmostEqual(width, 2 * int(svg.get("width").removesuffix("pt")), delta=8)

    def test_what_is_too_large_is_refused(self):
        wordy = "<A " + " ".join(f'p{i}="{"x" * 150}"' for i in range(16)) + "/>"
        for nodes, name in [
            ("<A/>" * 2000, "t.png"),
            ("<A/>" * 20000, "t.svg"),
            (wordy * 2200, "t.svg"),
        ]:
            self.write("t.xml", tree_file(f"<Sequence>{nodes}</Sequence>"))
            self.assertIn("--depth", self.draw("t.xml", "-o", name, status=BAD_INPUT).stderr)
            self.assertEqual(list(self.files()), ["t.xml"])
