"""Builds the engine for Cortex-M, runs it under QEMU, and holds it to the host and to its sizes.

`make firmware-test` runs this. Images, maps and trees are left in BUILD_DIR/cortex-m-test.
"""

import functools
import json
import os
import re
import shutil
import subprocess
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

import link_map
from call_graph import CallGraph, binutil

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parent.parent / "examples" / "firmware"
HOST_BUILD = Path(os.environ["BUILD_DIR"]).resolve()
WORK = HOST_BUILD / "cortex-m-test"
PATIENCE = 600  # seconds; only a hang takes this long
RANDOM_TREES = int(os.environ.get("TICKWOOD_TEST_SEEDS", "400"))

# The M3's board runs an M0's code too.
PROCESSORS = {
    "m3": ["CPU=-mcpu=cortex-m3"],
    "m0": ["CPU=-mcpu=cortex-m0"],
    "m4f": ["CPU=-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16", "MACHINE=mps2-an386"],
}
VALUES, STANDARD, SHALLOW, DEEP, FIRST_RANDOM = range(5)
VALUE_SIZE = 16  # of a reason, and less than that of a behavior
PLAIN_TYPES = {"sequence", "fallback", "reactive_sequence", "reactive_fallback", "inverter"}
PLAIN_TYPES |= {"repeat", "retry", "timeout"}
LOADER = {"tw_literal", "tw_literal_below"}
SCRIPT_TYPES = {"script", "script_condition", "precondition", "conditions"}


def run(*command, cwd=None):
    done = subprocess.run(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout[-2000:]}\n{done.stderr}"
    return done


def make(target, processor="m3", folder=HERE):
    build = WORK / (processor if folder == HERE else "example")
    settings = [f"BUILD={build}", f"TICKWOOD={HOST_BUILD / 'tickwood'}", *PROCESSORS[processor]]
    jobs = os.environ.get("JOBS", "1")
    return run("make", "--silent", f"--jobs={jobs}", *settings, target, cwd=folder)


def setUpModule():
    shutil.rmtree(WORK, ignore_errors=True)
    (WORK / "trials").mkdir(parents=True)


def write_nested_tree(rounds):
    """Five levels a round, above leaves that run, fail and stop slowly."""
    opening = "<ReactiveSequence><Inverter><Parallel><ForceFailure><Timeout msec='90'>"
    closing = "</Timeout></ForceFailure></Parallel></Inverter></ReactiveSequence>"
    body = opening * rounds + "<Slow do='RRSRERRF' lag='2' _stopCategory='1'/>" + closing * rounds
    path = WORK / "trials" / f"nested{rounds}.xml"
    path.write_text(f"<root BTCPP_format='4'><BehaviorTree ID='Main'>{body}</BehaviorTree></root>")
    return path


def split_trials(output):
    return [trial.splitlines() for trial in re.split(r"^(?=trial )", output, flags=re.M)[1:]]


@functools.cache
def host_traces():
    files = [HERE / "trees" / "values.xml", HERE / "trees" / "standard.xml"]
    files += [write_nested_tree(2), write_nested_tree(199)]
    program = HOST_BUILD / "tests" / "firmware" / "firmware_trials"
    return split_trials(run(program, str(RANDOM_TREES), *files, cwd=WORK / "trials").stdout)


@functools.cache
def board_trials(processor):
    """Each trial's trace, and the stack that each took."""
    host_traces()
    trials = split_trials(make("run-trials", processor).stdout)
    return [trial[:-1] for trial in trials], [int(trial[-1].split()[1]) for trial in trials]


@functools.cache
def run_sized(tree):
    """The sizes that `compile` printed, and the size of the instance on the board."""
    actual = int(make(f"run-sized-{tree}").stdout)
    printed = (WORK / "m3" / f"sized-{tree}.txt").read_text()
    sizes = {what: int(size) for what, size in re.findall(r"(\w+) +(\d+) bytes", printed)}
    return sizes, actual


def symbols_of(*files):
    return {line.split()[-1] for line in binutil("nm", *files).splitlines() if " " in line}


def engine_objects(processor):
    return sorted((WORK / processor / "engine").rglob("*.o"))


@functools.cache
def builtin_types():
    listing = binutil("nm", "--print-size", *engine_objects("m3"))
    found = re.findall(r"(\w+) R tw_(\w+)", listing)
    symbols = [name for size, name in found if int(size, 16) > VALUE_SIZE]
    return {
        name for name in symbols if not name.endswith(("_type", "_types", "_ports", "_keeping"))
    }


def gives_reasons(file):
    """Whether all its nodes are standard ones, which have a stack bound of their own."""
    return "tw_no_reason" in symbols_of(file) and file.stem != "dwell"


def types_in(image):
    return builtin_types() & {name.removeprefix("tw_") for name in symbols_of(image)}


class ExampleTest(unittest.TestCase):
    def test_guard_stops_the_motor_as_on_the_desk(self):
        make("all", folder=EXAMPLE)
        board = make("run-cart", folder=EXAMPLE).stdout.splitlines()
        desk = make("desk", folder=EXAMPLE)
        ticks = [
            f"tick {line['tick']} {line['status']}"
            + "".join(f" {key}={value}" for key, value in line["blackboard"].items())
            for line in map(json.loads, desk.stdout.splitlines())
        ]
        self.assertEqual([line for line in board if line.startswith("tick")], ticks)
        self.assertEqual([line for line in board if line not in ticks], desk.stderr.splitlines())
        self.assertIn("distance_mm=250", board[board.index("motor 0") + 1])
        self.assertNotIn("tw_plugin_register", symbols_of(WORK / "example" / "cart.elf"))


class TraceTest(unittest.TestCase):
    def compare(self, processor):
        """Where the board says that it lacks a text hook, the two part; until then they agree."""
        traces, _ = board_trials(processor)
        self.assertEqual(len(traces), FIRST_RANDOM + RANDOM_TREES)
        parted = set()
        for number, (host, board) in enumerate(zip(host_traces(), traces, strict=True)):
            self.assertTrue(host[-1].endswith(" end"))
            for step, (expected, actual) in enumerate(zip(host, board, strict=True)):
                if "NO_TEXT_HOOKS" in actual:
                    parted.add(number)
                    break
                self.assertEqual(actual, expected, f"step {step} of {WORK}/trials/trial{number}.c")
        self.assertFalse(parted & {VALUES, STANDARD, SHALLOW, DEEP})
        self.assertLess(len(parted), RANDOM_TREES / 10)
        print(f"{RANDOM_TREES - len(parted)} random trees agree to the end", end=" ", flush=True)

    def test_m3(self):
        self.compare("m3")

    def test_m0(self):
        self.compare("m0")

    def test_m4f(self):
        self.compare("m4f")

    def test_trials_have_every_builtin_type(self):
        """But for the one that reads a clock within the tick."""
        board_trials("m3")
        self.assertEqual(builtin_types() - types_in(WORK / "m3" / "trials.elf"), {"wcet_monitor"})

    def test_tree_of_values_runs_to_its_end(self):
        self.assertTrue(any(" SUCCESS" in line for line in host_traces()[VALUES]))


class MachineTest(unittest.TestCase):
    def test_gates_wait_for_their_approvals(self):
        self.assertEqual(
            make("run-gated").stdout.splitlines(),
            [
                "start start enter exit RUNNING",
                "RUNNING",
                "approved high RUNNING",
                "RUNNING",
                "RUNNING",
                "approved full enter exit stop stop SUCCESS",
            ],
        )

    def test_no_script_needs_no_interpreter(self):
        make("run-gated")
        image = WORK / "m3" / "gated.elf"
        engine = link_map.flash_of(image.with_suffix(".map"), "/engine/")
        print(f"engine {engine} bytes", end=" ", flush=True)
        self.assertLessEqual(engine, 10 * 1024)
        self.assertFalse({"tw_run_script", "tw_test_script", "tw_operate"} & symbols_of(image))


class SizeTest(unittest.TestCase):
    def check_flash(self, tree, types, limit):
        run_sized(tree)
        image = WORK / "m3" / f"sized-{tree}.elf"
        engine, libgcc = (
            link_map.flash_of(image.with_suffix(".map"), part) for part in ("/engine/", "libgcc.a")
        )
        print(f"engine {engine} bytes, libgcc {libgcc}", end=" ", flush=True)
        self.assertEqual(types_in(image), types)
        self.assertLessEqual(engine, limit)
        # Only padding and merged strings may lie between the map's sum and the image's size.
        in_image = sum(map(int, binutil("size", image).splitlines()[1].split()[:2]))
        self.assertAlmostEqual(link_map.flash_of(image.with_suffix(".map"), ""), in_image, delta=96)

    def test_plain_control_flow_fits_4_kib(self):
        self.check_flash("plain", PLAIN_TYPES, 4 * 1024)

    def test_parallel_fits_6_kib(self):
        self.check_flash("parallel", PLAIN_TYPES | {"parallel", "subtree"}, 6 * 1024)

    def test_scripts_fit_12_kib(self):
        self.check_flash("scripts", PLAIN_TYPES | SCRIPT_TYPES | {"parallel", "subtree"}, 12 * 1024)

    def test_thirty_nodes_fit_512_bytes(self):
        tree = ET.parse(HERE / "trees" / "plain.xml").find("BehaviorTree")
        self.assertEqual(len(tree.findall(".//*")), 30)
        _, actual = run_sized("plain")
        print(f"{actual} bytes", end=" ", flush=True)
        self.assertLessEqual(actual, 512)

    def test_printed_sizes_are_the_boards(self):
        for tree in ("plain", "scripts"):
            printed, actual = run_sized(tree)
            self.assertEqual(printed["state"] + printed["pool"], actual, "see src/compile/emit.c")

    def test_engine_needs_no_heap_or_c_library(self):
        """Not even in the parts that no image links. Only the loader reads a node's `check`."""
        run_sized("plain")
        listing = binutil("nm", *engine_objects("m3"))
        needed = set(re.findall(r" U (\w+)", listing)) - set(re.findall(r" [TR] (\w+)", listing))
        outside = {name for name in needed if not name.startswith("__aeabi_")}
        self.assertEqual(outside, {"memcpy", "memset", "memcmp", "tw_read_stopwatch"} | LOADER)


class StackTest(unittest.TestCase):
    def test_printed_bound_covers_the_call_graph(self):
        for processor in PROCESSORS:
            board_trials(processor)
            objects = engine_objects(processor)
            basic = CallGraph(objects, left_out=[file for file in objects if gives_reasons(file)])
            graphs = {"plain": basic, "scripts": basic, "standard": CallGraph(objects)}
            for tree, graph in graphs.items():
                size, chain = graph.stack_bound(with_scripts=tree != "plain")
                print(f"{processor} {tree} {size},", end=" ", flush=True)
                self.assertLessEqual(size, run_sized(tree)[0]["stack"], " > ".join(chain))

    def test_call_graph_covers_the_painted_stack(self):
        """What was painted over includes the frames of the trial and of its leaves."""
        for processor in PROCESSORS:
            deepest = max(board_trials(processor)[1])
            bound, _ = CallGraph(engine_objects(processor)).stack_bound(with_scripts=True)
            print(f"{processor} {deepest},", end=" ", flush=True)
            self.assertLessEqual(deepest, bound)

    def test_depth_takes_no_stack(self):
        _, stacks = board_trials("m3")
        self.assertGreater(stacks[DEEP], 0)
        self.assertEqual(stacks[DEEP], stacks[SHALLOW])


if __name__ == "__main__":
    unittest.main()
