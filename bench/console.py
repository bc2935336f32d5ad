"""The console's frame rate, and what it costs a tick: console.py TICKWOOD

The tree has 10,000 nodes, whose statuses all change at each of its 100 ticks a second."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(TICKWOOD=sys.argv[1], TICKWOOD_TEST_PLUGIN="")
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/cli"))

from console_client import Console, Page
from harness import TICKWOOD, tree_file

NODES, SECONDS = 10000, 5


def measure(folder, label, option, readers=0, idlers=0):
    command = [TICKWOOD, "run", "tree.xml", "--scenario", "scenario.yaml", option]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, text=True) as process:
        console = Console(process.stderr.readline()) if option == "--console" else None
        pages = [Page(console) for _ in range(readers + idlers)]
        time.sleep(0.5)
        for page in pages[:readers]:
            page.next("frame", lambda frame: frame["time"] > 0.5)
        ticking_thread = Path(f"/proc/{process.pid}/task/{process.pid}/schedstat")
        used, began, frames = int(ticking_thread.read_text().split()[0]), time.monotonic(), 0
        while time.monotonic() < began + SECONDS:
            for page in pages[:readers]:
                page.next("frame")
            frames += 1
            time.sleep(0 if readers else 0.1)
        used, spent = int(ticking_thread.read_text().split()[0]) - used, time.monotonic() - began
        process.send_signal(signal.SIGINT)
        process.communicate()
    rate = f"{frames / spent:.1f} frames a second" if readers else ""
    print(f"{label:34}{used / spent / 100 / 1000:6.0f} µs a tick  {rate}")


with tempfile.TemporaryDirectory() as scratch:
    body = f'<ParallelAll max_failures="{NODES - 1}">{"<Flip/>" * (NODES - 1)}</ParallelAll>'
    Path(scratch, "tree.xml").write_text(tree_file(body))
    scenario = {"ticks": 10**6, "period_ms": 10, "mocks": {"Flip": ["SUCCESS", "FAILURE"]}}
    Path(scratch, "scenario.yaml").write_text(json.dumps(scenario))
    measure(scratch, "no console", "--real-time")
    measure(scratch, "no page", "--console")
    measure(scratch, "a page", "--console", readers=1)
    measure(scratch, "a page, and one that never reads", "--console", readers=1, idlers=1)
    measure(scratch, "four pages", "--console", readers=4)
