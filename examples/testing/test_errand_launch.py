"""Runs the tests against a live ROS graph: launch_test test_errand_launch.py

The simulator plays the robot. For Gazebo or hardware, start your own bring-up in its place.
"""

import unittest
from pathlib import Path

import launch_testing.actions
import launch_testing.asserts
from launch.actions import ExecuteProcess

from launch import LaunchDescription

TESTS = Path(__file__).resolve().parent / "tests"
# Milliseconds for the robot's servers to come up, and then for each answer.
PATIENCE = ["-p", "wait_for_service_timeout:=30000", "-p", "default_server_timeout:=5000"]


def generate_test_description():
    robot = ExecuteProcess(cmd=["tickwood", "sim"], output="screen")
    tests = ExecuteProcess(
        cmd=["tickwood", "test", str(TESTS), "--ros", "--ros-args", *PATIENCE],
        output="screen",
        # Launch would otherwise kill it after 10 s, perhaps before its goals have ended.
        sigkill_timeout="60",
    )
    actions = [robot, tests, launch_testing.actions.ReadyToTest()]
    return LaunchDescription(actions), {"tests": tests}


class WhileRunning(unittest.TestCase):
    def test_the_suite_ends(self, proc_info, tests):
        proc_info.assertWaitForShutdown(process=tests, timeout=300)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_scenario_passed(self, proc_info, tests):
        launch_testing.asserts.assertExitCodes(proc_info, process=tests)
