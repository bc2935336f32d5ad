"""The simulator over DDS, in the tree's process and in one of its own."""

import signal

from harness import BAD_INPUT, SIGNALLED, tree_file
from sim_harness import INTERFACES, PATIENT, SimulatorTest

WORLD = """
robot: {speed: 1.5, turn_rate: 4}
obstacles: [{name: box, at: [2.9, 3.2], when_near: 1.5}]
"""
NAVIGATION = """
<RetryUntilSuccessful num_attempts="5">
  <PipelineSequence>
    <RateController hz="2"><ComputePathToPose goal="{goal}" path="{path}"/></RateController>
    <FollowPath path="{path}"/>
  </PipelineSequence>
</RetryUntilSuccessful>
"""
LOBBY = "goal=0;map;3.8;4.6;0;0;0;0;1"


class SimTest(SimulatorTest):
    def setUp(self):
        super().setUp()
        self.write("world.yaml", WORLD)

    def client(self, body, *arguments):
        tree = self.write("client.xml", tree_file(body))
        return self.start("run", tree, "--ros", *INTERFACES, *arguments, *PATIENT)

    def test_in_the_trees_process(self):
        run = self.client(NAVIGATION, "--sim", "--world", "world.yaml", "--set", "goal=lobby")
        self.assertRegex(self.finish(run), "Robot at lobby .* 0 collisions")

    def test_on_the_simulators_own_clock(self):
        body = '<Sequence><Sleep msec="300"/><Spin spin_dist="0.2"/></Sequence>'
        run = self.client(body, "--sim", "--ros-args", "-p", "use_sim_time:=true", "--")
        self.assertIn("SUCCESS", self.finish(run))

    def test_in_a_process_of_its_own(self):
        simulator = self.start("sim", "--world", "world.yaml", "--picture", "run.svg", *INTERFACES)
        self.finish(self.client(NAVIGATION, "--set", LOBBY))
        latched = (
            '<RosSubscribe type="nav_msgs/msg/OccupancyGrid" topic_name="map" wait_msec="60000"'
            ' condition="message.info.width == 192"/>'
        )
        self.finish(self.client(latched))
        simulator.send_signal(signal.SIGINT)
        self.assertRegex(self.finish(simulator), "(?s)box: appears.*Robot at lobby .* 0 collisions")
        self.assertIn(">box<", (self.folder / "run.svg").read_text())

    def test_a_client_that_is_interrupted_leaves_the_robot_still(self):
        simulator = self.start("sim", "--world", "world.yaml", *INTERFACES)
        run = self.client('<DriveOnHeading dist_to_travel="3" speed="0.02" time_allowance="1000"/>')
        self.wait_for_speed("> 0")
        run.send_signal(signal.SIGINT)
        self.finish(run, SIGNALLED + signal.SIGINT)
        self.wait_for_speed("== 0")
        simulator.send_signal(signal.SIGTERM)
        self.assertRegex(self.finish(simulator), r"Robot at .*: [01]\.\d m")

    def test_a_goal_goes_on_through_an_edit_until_one_removes_it(self):
        drive = '<DriveOnHeading dist_to_travel="3" speed="0.02" time_allowance="1000"/>'
        rest = '<Sleep msec="100000000"/>'
        self.start("sim", "--world", "world.yaml", *INTERFACES)
        run = self.client(f"<Sequence>{drive}</Sequence>", "--watch")
        for children, speed, news in [
            ("<AlwaysSuccess/>" + drive + rest, "> 0", "0 halted"),
            (rest, "== 0", "1 halted"),
        ]:
            self.wait_for_speed("> 0")
            self.write("client.xml", tree_file(f"<Sequence>{children}</Sequence>"))
            self.assertIn(news, next(line for line in run.stderr if "version" in line))
            self.wait_for_speed(speed)
        run.send_signal(signal.SIGINT)
        self.finish(run, SIGNALLED + signal.SIGINT)

    def test_the_built_in_definitions_never_go_on_the_wire(self):
        for command in (["sim"], [*self.run_arguments("<AlwaysSuccess/>"), "--sim", "--ros"]):
            self.assertIn("nav2_msgs", self.tickwood(*command, status=BAD_INPUT).stderr)
