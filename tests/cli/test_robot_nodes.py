"""The nodes for energy and shared control: recorded, in the simulator, and with no robot."""

from pathlib import Path

from harness import BAD_INPUT, CommandTest, parse_trace

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/library"
SURVEY = str(EXAMPLES / "energy/survey.xml")
WHEELCHAIR = str(EXAMPLES / "shared-control/wheelchair.xml")


class RobotNodes(CommandTest):
    def record(self, tree, scenario):
        """Returns the traces of the run and of its replay."""
        options = ["--scenario", str(EXAMPLES / scenario), "--record", "run.twr", "--trace"]
        run = self.tickwood("run", tree, *options)
        return parse_trace(run.stdout), parse_trace(
            self.tickwood("replay", "run.twr", "--trace").stdout
        )

    def test_a_survey_replays_and_is_explained(self):
        run, replay = self.record(SURVEY, "energy/draining.yaml")
        self.assertEqual(run, replay)
        self.assertIn("reserve", self.tickwood("explain", "run.twr", "--node", "Thorough").stdout)

    def test_a_blend_replays_and_is_explained(self):
        run, replay = self.record(WHEELCHAIR, "shared-control/wall.yaml")
        self.assertEqual(run[2]["blackboard"]["sent"], [0, 0])
        self.assertEqual(run, replay)
        self.assertIn("no_operator", self.tickwood("explain", "run.twr", "--node", "Blend").stdout)

    def test_the_zero_is_replayed_in_its_tick(self):
        body = """<Sequence>
          <PublishVelocity velocity="1;0" commanded="{sent}"/><Sleep msec="20"/>
          <UpdateStateVector part1="{sent}" output_state="{seen}"/>
          <PublishVelocity velocity="{seen}" commanded="{sent}"/>
          <PublishVelocity velocity="2;0" commanded="{sent}"/>
        </Sequence>"""
        run = self.trace(body, {}, "--record", "run.twr")
        self.assertEqual([line["blackboard"]["sent"] for line in run], [[1, 0], [0, 0], [0, 0]])
        self.assertEqual(parse_trace(self.tickwood("replay", "run.twr", "--trace").stdout), run)
        same = self.tickwood("replay", "run.twr", "--tree", "tree.xml")
        self.assertIn("No difference", same.stdout)

    def test_they_drive_the_simulator_from_its_own_topics(self):
        body = """<Sequence>
          <UpdateBatteryState output_battery="{level}"/>
          <SetHardwareProfile profile="eco" wake_up_msec="100"/>
          <ReactiveSequence>
            <PublishVelocity velocity="0.2;0"/><Sleep msec="1000"/>
          </ReactiveSequence>
          <RosSubscribe type="nav_msgs/Odometry" topic_name="odom" message="{odom}"/>
          <Sleep msec="300"/>
          <RosSubscribe type="nav_msgs/Odometry" topic_name="odom" message="{later}"/>
          <RosSubscribe type="sensor_msgs/LaserScan" topic_name="scan" message="{scan}"/>
          <UpdateStateVector part1="{odom.twist.twist}" part2="{later.twist.twist.linear.x}"
              part3="{scan.ranges}" bins="0;0;4" clip="0;0;9" output_state="{state}"/>
        </Sequence>"""
        run = self.trace(body, None, "--sim", "--record", "run.twr")
        entries = run[-1]["blackboard"]
        self.assertEqual((entries["level"], entries["hardware_profile"]), (100, "eco"))
        self.assertEqual(entries["state"][:7], [0.2, 0, 0, 0, 0, 0, 0])
        self.assertEqual([0 < beam <= 9 for beam in entries["state"][7:]], [True] * 4)
        replay = parse_trace(self.tickwood("replay", "run.twr", "--trace").stdout)
        self.assertEqual(replay[-1]["blackboard"]["state"], entries["state"])

    def test_on_the_real_clock_they_need_a_robot(self):
        for node in ('PublishVelocity velocity="1;0"', 'SetHardwareProfile profile="eco"'):
            self.assertIn("needs ROS", self.run_tree(f"<{node}/>", status=BAD_INPUT).stderr)
