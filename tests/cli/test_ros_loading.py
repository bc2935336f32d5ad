"""ROS nodes in commands that use no network."""

from harness import BAD_INPUT, CommandTest, headlines, tree_file

ECHO = '<RosService type="std_srvs/Trigger" service_name="echo"/>'


class RosLoadingTest(CommandTest):
    def check(self, body, *arguments, **options):
        return self.tickwood("check", self.write("t.xml", tree_file(body)), *arguments, **options)

    def test_nothing_reaches_the_network_unasked(self):
        done = self.run_tree(ECHO, status=BAD_INPUT)
        self.assertIn("'RosService' needs ROS: run with --ros or --sim", done.stderr)
        for option in (["--transport", "cyclone"], ["--whole-network"]):
            done = self.run_tree("<AlwaysSuccess/>", None, *option, status=BAD_INPUT)
            self.assertIn(f"{option[0]} needs --ros", done.stderr)

    def test_a_mock_stands_in_for_a_ros_node(self):
        trace = self.trace(ECHO, {"mocks": {"RosService": ["SUCCESS"]}})
        self.assertEqual(trace[0]["calls"], ["RosService:SUCCESS"])

    def test_a_missing_type_is_a_warning_unless_strict(self):
        body = '<RosAction type="arm_msgs/Pick" action_name="pick" goal.item="cup"/>'
        self.assertIn("warning: 'RosAction' cannot be used", self.check(body).stderr)
        self.assertIn("arm_msgs/action/Pick", self.check(body, "--strict", status=BAD_INPUT).stderr)
        (self.folder / "arm_msgs/action").mkdir(parents=True)
        self.write("arm_msgs/action/Pick.action", "string item\n---\n---\n")
        self.assertEqual(self.check(body, "--strict", "--interfaces", ".").stderr, "")

    def test_ros_arguments_end_at_two_dashes(self):
        body = '<Script code="y := x"/>'
        arguments = ["--ros-args", "-p", "a:=1", "--", "--set", "x=2", "--ros-args", "-r", "b:=c"]
        self.assertEqual(self.trace(body, None, *arguments)[0]["blackboard"], {"x": 2, "y": 2})
        done = self.run_tree(body, None, "--ros-args", "--set", "x=2", status=BAD_INPUT)
        self.assertIn("--set", done.stderr)

    def test_a_parameter_of_the_wrong_type_is_refused(self):
        for parameter, wanted in [
            ("use_sim_time:='true'", "true or false"),
            ("stop_timeout:=-1", "a number from 0 up"),
            ("goal_reached_tol:=near", "a number from 0 up"),
            ("global_frame:=5", "a text"),
        ]:
            arguments = ["--ros-args", "-p", parameter]
            done = self.run_tree("<AlwaysSuccess/>", None, *arguments, status=BAD_INPUT)
            self.assertIn(f"'{parameter.split(':')[0]}' must be {wanted}", done.stderr)

    def test_a_node_file_reports_all_its_faults(self):
        nodes = """\
Idle: {description: nothing}
Both: {publish: std_msgs/Bool, subscribe: std_msgs/Bool}
Typeless: {service: Trigger}
Say:
  publish: std_msgs/String
  topic_nme: words
  data: hello
  message.dta: hello
  ports:
    name: message.data
    text: {field: message.data, required: maybe, type: string}
    loud: {defalt: true}
    here: topic_name
    there: topic_name
Plain: 5
"""
        done = self.check(
            "<AlwaysSuccess/>", "--nodes", self.write("n.yaml", nodes), status=BAD_INPUT
        )
        faults = [
            "1:1: error: 'Idle' does not say what it does",
            "2:32: error: 'Both' cannot have both 'publish' and 'subscribe'",
            "3:21: error: the type must have the form package/srv/Name, not 'Trigger'",
            "6:3: error: 'topic_nme' is neither a field nor a setting of 'Say'",
            "7:3: error: 'data' is neither a field nor a setting of 'Say'",
            "8:3: error: std_msgs/msg/String has no field 'dta'; did you mean 'data'?",
            "10:5: error: a port cannot be called 'name', which trees keep for themselves",
            "11:43: error: 'required' must be true or false, not 'maybe'",
            "11:56: error: a port that is for a field has that field's type",
            "12:12: error: a port has no key 'defalt'",
            "14:5: error: 'here' and 'there' are both for 'topic_name'",
            "15:8: error: a node must be a mapping, not '5'",
        ]
        self.assertEqual(headlines(done), [f"n.yaml:{fault}" for fault in faults])
        self.assertIn("did you mean 'topic_name'?", done.stderr)
