"""Times `tickwood test` on a folder of different tests, each read from a file of its own."""

import argparse
import resource
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROUNDS = 5
TEST = """name: scenario {number}
period_ms: 50
mocks:
  {plan}: [RUNNING, SUCCESS]
  FollowPath:
    - {{result: RUNNING, times: {first_try}}}
    - FAILURE
    - {{result: RUNNING, times: {second_try}}}
    - SUCCESS
{others}
expect:
  status: SUCCESS
  order: ["{plan}:SUCCESS", FollowPath:FAILURE, FollowPath:SUCCESS]
  never: running(FollowPath) && running({back_up})
  within: {{after: failed(FollowPath), then: started({clear}), ms: 200}}
"""
# The leaves that plan, back up and clear a costmap, and then the rest.
WORKLOAD_LEAVES = [
    "PlanRoute",
    "Reverse",
    "WipeMap",
    "PickController",
    "PickPlanner",
    "Turn",
    "Pause",
    "HasNewGoal",
    "PlanFaultIsCurable",
    "DriveFaultIsCurable",
]
NAV2_LEAVES = [
    "ComputePathToPose",
    "BackUp",
    "ClearEntireCostmap",
    "ControllerSelector",
    "PlannerSelector",
    "Spin",
    "Wait",
    "WouldAPlannerRecoveryHelp",
    "WouldAControllerRecoveryHelp",
]


def write_tests(folder, count, leaves):
    names = dict(zip(("plan", "back_up", "clear"), leaves[:3], strict=True))
    names["others"] = "\n".join(f"  {leaf}: SUCCESS" for leaf in leaves[1:])
    folder.mkdir()
    for number in range(count):
        tries = {"first_try": 25 + number % 50, "second_try": 25 + number // 50 % 50}
        (folder / f"{number}.yaml").write_text(TEST.format(number=number, **names, **tries))


def cpu_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_once(command, count):
    cpu, clock = cpu_time(), time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    times = cpu_time() - cpu, time.perf_counter() - clock
    if not output.endswith(f"\n{count} passed\n"):
        raise SystemExit(f"not every test was run: {output.splitlines()[-1]}")
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickwood", required=True)
    parser.add_argument("--count", type=int, default=2000)
    trees = parser.add_mutually_exclusive_group(required=True)
    trees.add_argument("--bench", help="tickwood-bench, whose nav2 workload is the tree")
    trees.add_argument("--tree", help="Nav2 Jazzy's default tree")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.bench:
            subprocess.run([options.bench, "--only", "nav2", "--write", folder], check=True)
        leaves = WORKLOAD_LEAVES if options.bench else NAV2_LEAVES
        write_tests(folder / "tests", options.count, leaves)
        tree = options.tree or folder / "nav2.xml"
        command = [options.tickwood, "test", tree, folder / "tests", "--nav2", "jazzy"]
        rounds = [time_once(command, options.count) for _ in range(ROUNDS)]
    cpu, clock = (options.count / statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{clock:,.0f} scenarios a second; {cpu:,.0f} a second of CPU time")


if __name__ == "__main__":
    main()
