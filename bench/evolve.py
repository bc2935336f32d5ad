"""How fast `tickwood evolve` is on one core: evolve.py TICKWOOD FETCH_PLUGIN [SEEDS]

Times are the processor time of the whole command."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

EXPERIMENT = Path(__file__).resolve().parent.parent / "examples" / "evolving" / "fetch.yaml"
TIME_ALLOWED = 10  # seconds


def evolve(tickwood, plugin, seed, folder):
    """Gives whether the tree succeeds, the seconds, and the trees, episodes and ticks."""
    command = [tickwood, "evolve", EXPERIMENT, "--plugin", plugin, "--jobs", "1"]
    command += ["--seed", str(seed), "-o", f"{folder}/{seed}.xml"]
    before = os.times()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    after = os.times()
    effort = re.search(r"Tried (\d+) trees in (\d+) episodes and (\d+) ticks", done.stderr)
    if done.returncode > 1 or not effort:
        sys.exit(done.stderr)
    seconds = sum(after[2:4]) - sum(before[2:4])
    print(f"seed {seed}: {seconds:.2f} s, {done.stdout.split(' ', 1)[1]}", end="", flush=True)
    return not done.returncode and seconds < TIME_ALLOWED, seconds, *map(int, effort.groups())


def main(tickwood, plugin, seeds="10"):
    with tempfile.TemporaryDirectory() as folder:
        runs = [evolve(tickwood, plugin, seed + 1, folder) for seed in range(int(seeds))]
    solved, seconds, trees, episodes, ticks = map(sum, zip(*runs, strict=True))
    print(f"solved within {TIME_ALLOWED} s: {solved} of {len(runs)} seeds")
    print(f"longest run: {max(run[1] for run in runs):.2f} s")
    print(f"{episodes / seconds:,.0f} episodes and {trees / seconds:,.0f} trees a second")
    print(f"{episodes / trees:.1f} episodes a tree, {ticks / episodes:.1f} ticks an episode")


if __name__ == "__main__":
    main(*sys.argv[1:])
