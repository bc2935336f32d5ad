"""`tickwood test --ros`, against the simulator in a process of its own."""

import signal
import time
from pathlib import Path

from harness import PATIENCE, PLUGIN, RUN_TIME_ERROR, SIGNALLED, TREE_FAILED, tree_file
from sim_harness import INTERFACES, PATIENT, SimulatorTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/testing"
CRAWL = '<DriveOnHeading dist_to_travel="3" speed="0.02" time_allowance="1000"/>'


class LiveTest(SimulatorTest):
    def start_tests(self, body, *tests, arguments=()):
        self.write("tree.xml", tree_file(body))
        names = [self.write(f"{number}.yaml", test) for number, test in enumerate(tests)]
        options = ["--ros", "--plugin", PLUGIN, *INTERFACES, *PATIENT, *arguments]
        return self.start("test", "tree.xml", *names, *options)

    def test_the_examples_pass_unchanged(self):
        self.write("world.yaml", "robot: {turn_rate: 6}")
        simulator = self.start("sim", "--world", "world.yaml", *INTERFACES)
        output = self.finish(self.start("test", EXAMPLES, "--ros", *INTERFACES, *PATIENT))
        self.assertIn("3 passed", output)
        self.wait_for_speed("== 0")
        simulator.send_signal(signal.SIGINT)
        self.assertRegex(self.finish(simulator), r"Robot at .*: (1\.[1-9]|2\.\d) m")

    def test_a_signal_leaves_the_robot_still(self):
        self.start("sim", *INTERFACES)
        tests = self.start_tests(CRAWL, *["expect: {status: SUCCESS}"] * 2)
        self.wait_for_speed("> 0")
        tests.send_signal(signal.SIGINT)
        self.assertIn("1 stopped, 1 not run", self.finish(tests, SIGNALLED + signal.SIGINT))
        self.wait_for_speed("== 0")

    def test_a_failed_expectation_leaves_the_robot_still(self):
        self.start("sim", *INTERFACES)
        moving = (
            '<RosSubscribe type="nav_msgs/msg/Odometry" topic_name="odom"'
            ' condition="message.twist.twist.linear.x > 0"/>'
        )
        watch = f"<KeepRunningUntilFailure><ForceSuccess>{moving}</ForceSuccess>"
        body = f"<Parallel>{CRAWL}{watch}</KeepRunningUntilFailure></Parallel>"
        tests = self.start_tests(body, "expect: {never: succeeded(RosSubscribe)}")
        self.assertIn("but it held", self.finish(tests, TREE_FAILED))
        self.wait_for_speed("== 0")

    def test_an_action_that_does_not_stop_ends_the_suite(self):
        tests = self.start_tests("<Stuck/>", *["{ticks: 1, expect: {status: RUNNING}}"] * 2)
        self.assertIn("1 failed, 1 not run", self.finish(tests, RUN_TIME_ERROR))

    def test_missed_periods_count_against_a_deadline(self):
        """The 1,000 ticks would take 999 ms of a scenario's own time."""
        test = """
period_ms: 1
mocks: {Work: [{result: RUNNING, times: 999}, SUCCESS]}
expect: {finishes_within_ms: 1500}
"""
        body = '<Parallel success_count="1"><Move/><Work/></Parallel>'
        tests = self.start_tests(body, test)
        self.assertIn("started\n", iter(tests.stderr.readline, ""))
        tests.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        tests.send_signal(signal.SIGCONT)
        self.assertIn("to finish within 1500 ms", self.finish(tests, TREE_FAILED))

    def test_ticks_wait_for_a_simulated_clock(self):
        clock = ["-p", "use_sim_time:=true"]
        tests = self.start_tests(
            '<Parallel success_count="1"><Move/><Sleep msec="100"/></Parallel>',
            "expect: {status: SUCCESS}",
            arguments=clock,
        )
        self.assertIn("started\n", iter(tests.stderr.readline, ""))
        time.sleep(0.3)
        self.assertIsNone(tests.poll())
        self.start("sim", *INTERFACES, "--ros-args", *clock)
        self.assertEqual(tests.wait(PATIENCE), 0)
