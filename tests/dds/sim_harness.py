"""What the tests that drive the simulator over DDS share."""

from pathlib import Path

from harness import PATIENCE, SUCCESS, CommandTest, tree_file

INTERFACES = ["--interfaces", str(Path(__file__).resolve().parents[2] / "src/sim/interfaces")]
# On a loaded machine, discovery and replies take their time.
PATIENT = ["--ros-args", "-p", "wait_for_service_timeout:=60000"]
PATIENT += ["-p", "default_server_timeout:=60000", "-p", "stop_timeout:=60000"]


class SimulatorTest(CommandTest):
    def finish(self, process, status=SUCCESS):
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, status, output + errors)
        return output

    def wait_for_speed(self, comparison):
        body = (
            '<RetryUntilSuccessful num_attempts="-1"><Delay delay_msec="20">'
            '<RosSubscribe type="nav_msgs/msg/Odometry" topic_name="odom"'
            f' condition="message.twist.twist.linear.x {comparison}"/>'
            "</Delay></RetryUntilSuccessful>"
        )
        self.tickwood("run", self.write("watch.xml", tree_file(body)), "--ros")
