"""The debugger on a robot that is another process, through `serve` and `run --ros`."""

import signal
from pathlib import Path

from groot2_client import RUNNING, hook
from groot2_harness import ROOT, Groot2Test
from harness import PATIENCE, SUCCESS, TREE_FAILED, tree_file

INTERFACES = ["--interfaces", str(Path(__file__).resolve().parents[2] / "src/sim/interfaces")]
# On a loaded machine, discovery and replies take their time.
PATIENT = ["--ros-args", "-p", "wait_for_service_timeout:=60000", "-p", "stop_timeout:=60000"]
PATIENT += ["-p", "default_server_timeout:=60000"]
SPINS = '<Spin spin_dist="1000" time_allowance="0"/>'


def turning(comparison):
    return (
        '<RetryUntilSuccessful num_attempts="-1"><Delay delay_msec="20">'
        '<RosSubscribe type="nav_msgs/msg/Odometry" topic_name="odom"'
        f' condition="message.twist.twist.angular.z {comparison}"/>'
        "</Delay></RetryUntilSuccessful>"
    )


# The last action is reached once the robot turns.
MISSION = f"<Parallel>{SPINS}<Sequence>{turning('> 0.1')}<Wait/></Sequence></Parallel>"
LAST = 7


class Debugging(Groot2Test):
    def setUp(self):
        super().setUp()
        self.clients = 0
        self.start("sim", *INTERFACES)

    def run_on_robot(self, body):
        self.clients += 1
        tree = self.write(f"client{self.clients}.xml", tree_file(body))
        return self.start("run", tree, "--ros", *INTERFACES, *PATIENT)

    def expect(self, process, status=SUCCESS):
        errors = process.communicate(timeout=PATIENCE)[1]
        self.assertEqual(process.returncode, status, errors)

    def navigate(self, tree):
        goal = 'goal="0;map;1;1;0;0;0;0;1"'
        return self.run_on_robot(f'<NavigateToPose {goal} behavior_tree="{self.folder / tree}"/>')

    def break_while_turning(self):
        self.await_tree()
        self.await_notice(ROOT)
        self.client.ask("I", hook(LAST))
        self.client.unlock(ROOT)
        self.await_notice(LAST)
        self.expect(self.run_on_robot(turning("== 0")))

    def test_a_scenario_on_the_network_stops_the_robot_for_a_pause(self):
        tree = self.write("mission.xml", tree_file(MISSION))
        scenario = ["--scenario", self.write("s.yaml", "period_ms: 10")]
        self.launch("run", tree, "--ros", *scenario, "--paused", *INTERFACES, *PATIENT, "--")
        self.break_while_turning()
        self.assertIn("--allow-control", self.refusal(self.client.unlock, LAST, "SUCCESS"))
        self.client.unlock(LAST)
        self.expect(self.run_on_robot(turning("> 0.1")))
        self.interrupt()

    def test_a_server_stays_paused_through_a_cancel_and_a_change_of_tree(self):
        self.write("mission.xml", tree_file(MISSION))
        self.write("other.xml", tree_file("<Sleep msec='1000000'/>"))
        client = self.launch("serve", "--autostart", "--paused", *INTERFACES, *PATIENT, "--")
        self.assertIn("no tree has run yet", self.refusal(client.tree))
        next(line for line in self.process.stderr if "navigate_through_poses" in line)
        goal = self.navigate("mission.xml")
        self.break_while_turning()
        first_id = client.tree_id
        goal.send_signal(signal.SIGINT)
        next(line for line in self.process.stderr if "goal canceled" in line)

        goal = self.navigate("other.xml")
        self.wait_until(lambda: len(client.statuses()) == 1)
        self.assertNotEqual(client.tree_id, first_id)
        self.assertIn("another tree", self.refusal(client.unlock, ROOT))
        self.assertEqual(client.tree().find("BehaviorTree")[0].tag, "Sleep")
        self.assertEqual(client.hooks(), [])
        self.assertNotEqual(client.statuses()[ROOT], RUNNING)
        self.process.send_signal(signal.SIGINT)
        self.finish()
        self.expect(goal, TREE_FAILED)
