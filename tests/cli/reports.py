"""What the tests of render, export and profile share."""

import random
import subprocess
from pathlib import Path
from xml.sax.saxutils import quoteattr

from harness import PATIENCE, PLUGIN, CommandTest

HOSTILE = [
    "=1+1",
    "-2+3",
    "@SUM(A1)",
    " =A1",
    "'); DROP TABLE nodes; --",
    'a,"b"',
    "<b>&amp;]]></b>",
    '<IMG SRC="tree.xml"/>',
    "\\N \\G \\",
    "문 열기",
    "%s%n",
]
CONTROLS = ["Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "Parallel"]
RESULTS = ["RUNNING", "RUNNING", "SUCCESS", "SUCCESS", "FAILURE"]

GUARDED = """
<ReactiveSequence name="guarded">
  <ScriptCondition name="charged" code="battery > 20"/>
  <Sequence name="job">
    <Script name="count" code="laps := 1.5"/>
    <Drive speed="{battery}"/>
    <Dock/>
  </Sequence>
</ReactiveSequence>"""
RUNS_DOWN = {
    "blackboard": {"battery": 80},
    "mocks": {"Drive": "RUNNING", "Dock": "SUCCESS"},
    "events": [{"tick": 5, "set": {"battery": 10}}],
}


def named(tag, names):
    return "".join(f"<{tag} name={quoteattr(name)}/>" for name in names)


def random_case(seed):
    """A tree whose nodes all have names of their own, and a scenario that mocks its leaves."""
    chance = random.Random(seed)
    mocks = {}

    def node(name):
        if len(name) > 3 or (len(name) > 1 and chance.random() < 0.3):
            mocks[f"leaf_{name}"] = chance.choices(RESULTS, k=5)
            return f'<Leaf name="leaf_{name}"/>'
        tag = chance.choice(CONTROLS)
        children = "".join(node(f"{name}{i}") for i in range(chance.randint(2, 3)))
        return f'<{tag} name="{name}">{children}</{tag}>'

    return node("n"), {"ticks": 40, "mocks": mocks, "events": [{"tick": 17, "halt": True}]}


class ReportTest(CommandTest):
    def record(self, body, scenario, *arguments, **options):
        self.run_tree(body, scenario, "--record", "run.twr", "--overwrite", *arguments, **options)

    def record_three_runs(self):
        recorder = Path(PLUGIN).with_name("three_runs")
        subprocess.run([recorder, self.folder / "run.twr"], check=True, timeout=PATIENCE)

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}
