"""Learned policies through the command, on the real ONNX Runtime."""

import math
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import (
    BAD_INPUT,
    PATIENCE,
    PLUGIN,
    TICKWOOD,
    TREE_FAILED,
    CommandTest,
    headlines,
    needs_module,
    tree_file,
)

MODELS = Path(os.environ["MODELS"])
EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "library" / "policy"


def inference(model, ports="", kind="RunInference", observation="0.5;4"):
    return (
        f'<{kind} model="{MODELS / model}.onnx" input_tensor="{observation}"'
        f' action_cmd="{{action}}" confidence="{{sure}}" {ports}/>'
    )


class LoadingTest(CommandTest):
    def libraries(self, *arguments):
        """The names of those that the dynamic loader starts, in order, with their paths."""
        done = self.tickwood(*arguments, env={**os.environ, "LD_DEBUG": "files"})
        return re.findall(r"calling init: (\S+)", done.stderr)

    def test_only_a_tree_that_runs_a_model_loads_the_runtime(self):
        tree = self.write("tree.xml", tree_file(inference("double")))
        mocked = self.write("mocked.yaml", "mocks: {RunInference: SUCCESS}")
        self.assertIn("libonnxruntime", str(self.libraries("run", tree)))
        for arguments in (["check", tree], ["nodes"], ["run", tree, "--scenario", mocked]):
            self.assertNotIn("onnxruntime", str(self.libraries(*arguments)), arguments)

    def test_without_the_module_it_says_what_to_install(self):
        alone = shutil.copy(TICKWOOD, self.folder)
        tree = self.write("tree.xml", tree_file(inference("double")))
        done = subprocess.run(
            [alone, "run", self.folder / tree], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, BAD_INPUT)
        self.assertIn("install ONNX Runtime (the package libonnxruntime-dev", done.stderr)

    def test_a_broken_model_is_one_error_at_its_port(self):
        done = self.run_tree("\n" + inference("truncated"), status=BAD_INPUT)
        self.assertRegex(done.stderr, r"\Atree.xml:2:22: error: cannot load the model '.*truncated")
        self.assertEqual(len(headlines(done)), 1)

    def test_a_model_is_beside_the_file_that_names_it(self):
        (self.folder / "robot").mkdir()
        shutil.copy(MODELS / "triple.onnx", self.folder / "robot")
        self.write("robot/p.yaml", "nodes: {RunInference: {model: triple.onnx}}")
        body = '<RunInference input_tensor="1;2" action_cmd="{action}"/>'
        entries = self.blackboard({}, "--parameters", "robot/p.yaml", body=body)
        self.assertEqual(entries["action"], [3, 6])

    def test_without_tensorrt_it_warns_or_refuses(self):
        done = self.run_tree(inference("double", kind="RunInferenceTensorRT"))
        self.assertRegex(done.stderr, "warning: TensorRT is absent .* runs on the CPU")
        required = inference("double", 'require_tensorrt="true"', "RunInferenceTensorRT")
        self.assertIn("TensorRT is required", self.run_tree(required, status=BAD_INPUT).stderr)

    def test_it_runs_on_the_libstdcxx_that_a_plugin_has_loaded(self):
        tree = self.write("t.xml", tree_file(f"<Sequence><Spell/>{inference('double')}</Sequence>"))
        libraries = self.libraries("run", tree, "--plugin", PLUGIN)
        names = [Path(library).name.split(".")[0] for library in libraries]
        self.assertEqual(names.count("libstdc++"), 1)
        self.assertLess(names.index("libstdc++"), names.index("libcxx_plugin"))
        self.assertLess(names.index("libcxx_plugin"), names.index("libonnxruntime"))

    @needs_module("zeromq")
    def test_it_runs_beside_zeromq(self):
        tree = self.write("tree.xml", tree_file(inference("double")))
        self.assertIn("libzmq", str(self.libraries("run", tree, "--groot2", "--groot2-port", "0")))


class RunningTest(CommandTest):
    def test_a_slow_model_is_running_only_on_the_real_clock(self):
        body = inference("counting", 'runs_on="worker" max_age_msec="0"', observation="9;0")
        self.assertEqual([tick["status"] for tick in self.trace(body, {})], ["SUCCESS"])
        trace = self.trace(body)
        self.assertEqual(trace[0]["status"], "RUNNING")
        self.assertEqual(trace[-1]["blackboard"]["action"], [18, 9])

    def test_a_recording_replays_and_explains_without_the_model(self):
        model = Path(shutil.copy(MODELS / "double.onnx", self.folder))
        body = (
            "<KeepRunningUntilFailure><Sequence>"
            '<IsInputInRange input_tensor="{x}" min="0" max="9"/>'
            '<RunInference model="double.onnx" input_tensor="{x}" confidence="{sure}"/>'
            '<CheckConfidenceLevel current_confidence="{sure}" min_threshold="0.5"/>'
            "</Sequence></KeepRunningUntilFailure>"
        )
        endings = {"low_confidence": [0.25, 1], "above_max": [1, 10], "wrong_length": [1, 1, 1]}
        for reason, observation in endings.items():
            events = [{"tick": 3, "set": {"x": observation}}]
            scenario = {"blackboard": {"x": [1, 1]}, "events": events}
            self.run_tree(body, scenario, "--record", f"{reason}.twr", status=TREE_FAILED)
        model.unlink()
        for reason in endings:
            self.tickwood("replay", f"{reason}.twr")
            self.assertIn(reason, self.tickwood("explain", f"{reason}.twr").stdout)


class SteeringTest(CommandTest):
    def steer(self, folder, x, y):
        """From the lobby, facing along the corridor, at 1 kHz. Gives the time in seconds."""
        self.write("world.yaml", "robot: {at: lobby}\nobstacles: []")
        done = self.tickwood(
            *("run", folder / "steer.xml", "--parameters", EXAMPLE / "parameters.yaml"),
            *("--sim", "--world", "world.yaml", "--period", "1"),
            *("--set", f"goal_x={x}", "--set", f"goal_y={y}"),
        )
        end = re.search(r"\((\S+), (\S+)\): .* in (\S+) s, .* 0 collisions", done.stdout)
        self.assertLess(math.dist((x, y), map(float, end.group(1, 2))), 0.15)
        return float(end[3])

    def test_a_policy_trained_now_reaches_the_goal_with_no_help(self):
        train = [os.environ["SYSTEM_PYTHON"], "-B", EXAMPLE / "train.py", "policy.onnx"]
        subprocess.run(train, cwd=self.folder, check=True, timeout=PATIENCE)
        tree = (EXAMPLE / "steer.xml").read_text()
        alone, count = re.subn(r'"ClassicDrive" velocity="\S+"', '"Stand" velocity="0;0"', tree)
        self.assertEqual(count, 1)
        self.write("steer.xml", alone)
        self.steer(self.folder, 5.5, 5.1)

    def test_the_classic_controller_turns_to_a_goal_behind_and_the_policy_drives_there(self):
        # Alone, the classic one would take over 3 s to turn, and 9 s for the 1.8 m.
        self.assertLess(self.steer(EXAMPLE, 1.9, 4.4), 11)
