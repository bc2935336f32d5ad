"""How fast `tickwood verify` is: verify.py TICKWOOD

Each figure is the best of three runs of the whole command, in processor time."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

TICKWOOD = os.path.abspath(sys.argv[1])


def checklist(count, padding=0):
    """A Sequence of Fallbacks, each a condition and a backup, and what should hold of it."""
    steps = "".join(
        f'<Fallback><Condition ID="Safe{i}"/><Action ID="Backup{i}"/></Fallback>'
        for i in range(count)
    )
    formula = " && ".join(f"G(failed(Safe{i}) -> started(Backup{i}))" for i in range(count))
    return f"<Sequence>{steps}{'<AlwaysSuccess/>' * padding}</Sequence>", formula


def counters(count, limit):
    """A small tree with many states: each action counts its successes in a circle."""
    steps = "".join(
        f'<ForceSuccess><Sequence><Condition ID="Pulse{i}"/>'
        f'<Script code="n{i} := n{i} == {limit - 1} ? 0 : n{i} + 1"/></Sequence></ForceSuccess>'
        for i in range(count)
    )
    return f"<Sequence>{steps}</Sequence>", "G !failed(Sequence/ForceSuccess)"


def time_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(folder, label, body, formula, *options):
    tree = f'<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>'
    Path(folder, "tree.xml").write_text(tree)
    Path(folder, "properties.json").write_text(json.dumps({"properties": {label: formula}}))
    command = [TICKWOOD, "verify", "tree.xml", "--properties", "properties.json", "--json"]
    times = []
    for _ in range(3):
        before = time_of_children()
        done = subprocess.run([*command, *options], cwd=folder, capture_output=True, check=True)
        times.append(time_of_children() - before)
    states = json.loads(done.stdout)["properties"][0]["states"]
    return f"{label:28}{min(times):7.3f} s{states:12,} states", states / min(times)


with tempfile.TemporaryDirectory() as scratch:
    print(measure(scratch, "50 conditions", *checklist(50))[0])
    print(measure(scratch, "2,055 nodes", *checklist(684, padding=2))[0])
    zeros = [f"--set=n{i}=0" for i in range(3)]
    line, rate = measure(scratch, "three counters, 13 nodes", *counters(3, 80), *zeros)
    print(f"{line}{rate:12,.0f} a second")
