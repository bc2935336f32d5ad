"""Runs the real program, in a folder of each test's own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

TICKWOOD = os.path.abspath(os.environ["TICKWOOD"])
PLUGIN = os.path.abspath(os.environ["TICKWOOD_TEST_PLUGIN"])
PATIENCE = 120  # seconds; only a hang takes this long
SUCCESS, TREE_FAILED, BAD_INPUT, RUN_TIME_ERROR, SIGNALLED = 0, 1, 2, 3, 128

for name in ("AMENT_PREFIX_PATH", "ROS_DISTRO", "NO_COLOR"):
    os.environ.pop(name, None)


def needs(is_there, what):
    """Skips a test or a class by naming what it lacks; under TICKWOOD_SKIP_NOTHING it runs."""
    return unittest.skipUnless(is_there or os.environ.get("TICKWOOD_SKIP_NOTHING"), f"no {what}")


def needs_module(name):
    return needs(Path(TICKWOOD).with_name(f"libtickwood_{name}.so").exists(), f"{name} module")


def tree_file(body):
    return f'<root BTCPP_format="4"><BehaviorTree ID="Main">{body}</BehaviorTree></root>'


def parse_trace(text):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in text.splitlines()]


def column(trace, field):
    return [line[field] for line in trace]


def headlines(done):
    """The messages, without their source lines and suggestions."""
    return [
        line
        for line in done.stderr.splitlines()
        if not line.startswith(" ") and (": error: " in line or ": warning: " in line)
    ]


class CommandTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def start(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen(
            [TICKWOOD, *arguments], cwd=self.folder, encoding="utf-8", errors="replace", **options
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def tickwood(self, *arguments, status=SUCCESS, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, stderr)
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def run_arguments(self, body, scenario=None):
        """A scenario is its file's content, or what json.dumps takes."""
        arguments = ["run", self.write("tree.xml", tree_file(body)), "--plugin", PLUGIN]
        if scenario is None:
            return arguments
        content = json.dumps(scenario) if isinstance(scenario, dict) else scenario
        return [*arguments, "--scenario", self.write("s.yaml", content)]

    def run_tree(self, body, scenario=None, *arguments, **options):
        return self.tickwood(*self.run_arguments(body, scenario), *arguments, **options)

    def trace(self, body, scenario=None, *arguments, **options):
        return parse_trace(self.run_tree(body, scenario, "--trace", *arguments, **options).stdout)

    def blackboard(self, scenario, *arguments, body="<AlwaysSuccess/>"):
        return self.trace(body, scenario, *arguments)[-1]["blackboard"]
