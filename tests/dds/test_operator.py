"""The operator in one process, and the tree in another."""

import re
import signal
from pathlib import Path

from harness import PATIENCE, SUCCESS, CommandTest, parse_trace, tree_file

INTERFACES = ["--interfaces", str(Path(__file__).resolve().parents[2] / "src/sim/interfaces")]
# On a loaded machine, discovery and replies take their time.
PATIENT = ["--ros-args", "-p", "wait_for_service_timeout:=60000"]
PATIENT += ["-p", "transform_tolerance:=60.0"]
PATIENT += ["-p", "default_server_timeout:=60000", "-r", "__node:=client"]
GATED = '<AlwaysSuccess name="Drill" _autonomy="high"/>'
EXECUTE = (
    '<RosAction type="btcpp_ros2_interfaces/action/ExecuteTree" action_name="bt_execution"'
    ' goal.target_tree="Main"/>'
)


def until(node, condition):
    return (
        '<RetryUntilSuccessful num_attempts="-1"><Delay delay_msec="20">'
        f'<RosSubscribe type="diagnostic_msgs/DiagnosticArray" topic_name="{node}/operator/status"'
        f' message="{{status}}" condition="message.status[0].message == \'{condition}\'"/>'
        "</Delay></RetryUntilSuccessful>"
    )


def command(node, words, successful="true"):
    """`words` is a script's expression."""
    return (
        f"<Script code=\"list := '[{{name: ' .. {words} .. '}}]'\"/>"
        f'<RosService type="rcl_interfaces/SetParameters" service_name="{node}/operator/command"'
        f' request.parameters="{{list}}"'
        f' condition="response.results[0].successful == {successful}"/>'
    )


APPROVAL = "'approve ' .. status.status[1].values[0].value"


class Operator(CommandTest):
    def operate(self, *steps):
        tree = self.write("client.xml", tree_file(f"<Sequence>{''.join(steps)}</Sequence>"))
        self.tickwood("run", tree, "--ros", *INTERFACES, *PATIENT)

    def finish(self, process):
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, SUCCESS, errors)
        return output

    def test_a_run_waits_through_a_lost_link_and_records_who_approved(self):
        tree = self.write("tree.xml", tree_file(GATED))
        robot = self.start("run", tree, "--ros", "--record", "run.twr")
        self.operate(until("tickwood", "waiting"), command("tickwood", "'level high'", "false"))
        self.operate(until("tickwood", "waiting"), command("tickwood", APPROVAL))
        self.finish(robot)
        story = self.tickwood("replay", "run.twr").stdout
        self.assertRegex(story, r"\(ros\) sent level high, in vain: .*--allow-control")
        self.assertIn("the operator (ros) approved 'Drill'", story)
        self.assertIn("(ros) approved it", self.tickwood("explain", "run.twr").stdout)
        self.tickwood("export", "run.twr", "-o", "run.jsonl")
        rows = parse_trace((self.folder / "run.jsonl").read_text(encoding="utf-8"))
        self.assertEqual(
            [(row["verb"], row["sender"], row["status"]) for row in rows if "verb" in row],
            [("request", None, "waiting"), ("level", "ros", "refused"), ("approve", "ros", "done")],
        )

    def test_under_serve_each_goal_asks_and_the_level_lasts(self):
        node = "bt_action_server"
        tree = self.write("tree.xml", tree_file(GATED))
        server = self.start("serve", tree, "--allow-control", "--record", "run.twr")

        def answered(words):
            answer = f"<Sequence>{until(node, 'waiting')}{command(node, words)}</Sequence>"
            return f"<Parallel>{EXECUTE}{answer}</Parallel>{until(node, 'idle')}"

        self.operate(until(node, "idle"), answered(APPROVAL), answered("'level high'"), EXECUTE)
        server.send_signal(signal.SIGINT)
        self.finish(server)
        runs = self.tickwood("replay", "run.twr").stdout
        self.assertEqual(len(re.findall("SUCCESS after", runs)), 3)
        self.assertRegex(runs, r"Run 3, .*SUCCESS after 1 tick\n")

    def test_a_newer_goal_asks_again_and_the_operator_can_end_it(self):
        node = "bt_navigator"
        body = '<Sleep name="Drive" msec="1000000" _autonomy="high"/>'
        tree = self.folder / self.write("tree.xml", tree_file(body))
        self.start("sim", *INTERFACES)
        server = self.start("serve", "--autostart", *INTERFACES, *PATIENT[:-2])
        goal = f'<NavigateToPose goal="0;map;1;1;0;0;0;0;1" behavior_tree="{tree}"/>'

        def beside_a_goal(*steps):
            steps = f"<Sequence>{until(node, 'waiting')}{''.join(steps)}</Sequence>"
            return f"<Parallel><Inverter>{goal}</Inverter>{steps}</Parallel>"

        newer = beside_a_goal(command(node, "'preempt ' .. status.status[0].values[2].value"))
        next(line for line in server.stderr if "navigate_through_poses" in line)
        self.operate(beside_a_goal(command(node, APPROVAL), until(node, "running"), newer))
        self.assertIn("a newer goal", next(line for line in server.stderr if "aborted" in line))
        self.assertIn("the operator has", next(line for line in server.stderr if "aborted" in line))

    def test_an_edit_that_adds_the_first_gate_brings_the_operator(self):
        tree = self.write("tree.xml", tree_file('<Sleep msec="1000000"/>'))
        robot = self.start("run", tree, "--ros", "--watch", "--trace")
        robot.stdout.readline()
        self.write(tree, tree_file(GATED))
        self.operate(until("tickwood", "waiting"), command("tickwood", APPROVAL))
        self.finish(robot)

    def test_a_tree_with_no_gate_offers_nothing(self):
        call = (
            '<RosService type="rcl_interfaces/SetParameters" service_name="~/operator/command"'
            ' wait_for_service_timeout="300"/>'
        )
        tree = self.write("plain.xml", tree_file(f"<Inverter>{call}</Inverter>"))
        self.assertIn("no server", self.tickwood("run", tree, "--ros").stderr)
