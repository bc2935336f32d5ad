"""Faults and random runs on a live graph."""

from harness import TREE_FAILED, tree_file
from sim_harness import INTERFACES, PATIENT, SimulatorTest

# It would drive for 150 s, and the tree ends only once the robot stands.
CRAWL_THEN_STAND = """
<Parallel success_count="1">
  <Sequence>
    <ForceSuccess>
      <DriveOnHeading dist_to_travel="3" speed="0.02" time_allowance="1000"/>
    </ForceSuccess>
    <Sleep msec="1000000"/>
  </Sequence>
  <Sequence>
    <Sleep msec="1500"/>
    <RetryUntilSuccessful num_attempts="-1"><Delay delay_msec="20">
      <RosSubscribe type="nav_msgs/msg/Odometry" topic_name="odom"
                    condition="message.twist.twist.linear.x == 0"/>
    </Delay></RetryUntilSuccessful>
  </Sequence>
</Parallel>
"""


class LiveFaultsTest(SimulatorTest):
    def start_test(self, body, test):
        files = self.write("tree.xml", tree_file(body)), self.write("t.yaml", test)
        return self.start("test", *files, "--ros", *INTERFACES, *PATIENT)

    def test_a_goal_that_a_fault_cuts_off_is_cancelled(self):
        self.start("sim", *INTERFACES)
        self.wait_for_speed("== 0")
        for kind in ("fail", "silence"):
            with self.subTest(kind):
                test = f"faults: [{{{kind}: DriveOnHeading, from_ms: 1500}}]\n"
                self.finish(self.start_test(CRAWL_THEN_STAND, test + "expect: {status: SUCCESS}"))

    def test_a_random_failure_is_not_played_again(self):
        test = "ticks: 50\nrandom: {mocks: {Work: FAILURE}}\nexpect: {never: failed(Work)}"
        self.assertIn("ticks: 50", self.finish(self.start_test("<Work/>", test), TREE_FAILED))
