"""`run --sim`: its entries, its summary and its pictures, and the example missions."""

import re
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

from harness import (
    BAD_INPUT,
    PATIENCE,
    SIGNALLED,
    TREE_FAILED,
    CommandTest,
    column,
    headlines,
    parse_trace,
)
from terminal import TerminalTest, frames, width

SOURCE = Path(__file__).resolve().parents[2]
MISSIONS = SOURCE / "examples/missions"
GO = '<Sequence><ComputePathToPose goal="{%s}" path="{p}"/><FollowPath path="{p}"/></Sequence>'
RAM = (
    '<Repeat num_cycles="100"><Delay delay_msec="200"><RosPublish topic_name="cmd_vel"'
    ' type="geometry_msgs/msg/Twist" message.linear.x="0.4"/></Delay></Repeat>'
)


def texts(picture):
    return ["".join(text.itertext()) for text in ET.parse(picture).iterfind(".//{*}text")]


class SimTest(CommandTest):
    def simulate(self, body, *arguments, world="obstacles: []", scenario=None, **options):
        world = self.write("world.yaml", world)
        return self.run_tree(body, scenario, "--sim", "--world", world, *arguments, **options)

    def test_the_goal_is_the_worlds_unless_one_is_given(self):
        pose = "0;map;3.8;4.6;0;0;0;0;1"
        for arguments, scenario, end in [
            ([], None, "kitchen"),
            (["--set", "goal=store"], None, "store"),
            (["--set", f"goal={pose}"], None, "lobby"),
            ([], {"blackboard": {"goal": pose}}, "lobby"),
        ]:
            done = self.simulate(GO % "goal", *arguments, scenario=scenario)
            self.assertIn(f"\nRobot at {end}", done.stdout)

    def test_a_stalled_standard_error_does_not_stall_the_tree(self):
        other = '<Wait wait_duration="0.01" server_name="{name}"/>'
        flapping = (
            '<Repeat num_cycles="3000"><Sequence><Script code="name := \'nobody\'"/>'
            f"<ForceSuccess>{other}</ForceSuccess>"
            f"<Script code=\"name := 'wait'\"/>{other}</Sequence></Repeat>"
        )
        impatient = ["--ros-args", "-p", "wait_for_service_timeout:=1"]
        process = self.start(*self.run_arguments(flapping), "--sim", *impatient)
        self.assertEqual(process.wait(PATIENCE), 0)
        self.assertGreater(process.stderr.read().count("no server of '/nobody'"), 100)

    def test_places_and_goals_are_entries_where_the_tree_names_them(self):
        body = '<Script code="x := desk.pose.position.x; n := goals[1].pose.position.y"/>'
        world = "places: {desk: [2, 3]}\ngoals: [home, desk]"
        (line,) = parse_trace(self.simulate(body, "--trace", world=world).stdout)
        self.assertEqual(set(line["blackboard"]), {"x", "n", "desk", "goals"})
        self.assertEqual((line["blackboard"]["x"], line["blackboard"]["n"]), (2, 3))

    def test_a_run_is_the_same_every_time_and_at_any_pace(self):
        body = GO % "lobby"
        fast = self.simulate(body, "--trace", "--period", "50")
        paced = self.simulate(body, "--trace", "--period", "50", "--speed", "100")
        self.assertEqual((fast.stdout, fast.stderr), (paced.stdout, paced.stderr))
        self.assertRegex(fast.stderr, r"^Robot at lobby .*: 3.9 m in 1\d\.\d s, 0 recoveries, ")

    def test_a_long_period_does_not_slow_the_robot(self):
        done = self.simulate(GO % "lobby", "--period", "60000")
        self.assertRegex(done.stdout, r"^SUCCESS after 3 ticks\nRobot at lobby")

    def test_a_scenarios_mocks_and_events_work_beside_it(self):
        guards = '<Lamp/><ScriptCondition code="go"/>'
        body = f"<ReactiveSequence>{guards}{GO % 'lobby'}</ReactiveSequence>"
        events = [{"tick": 300, "set": {"go": False}}]
        scenario = {"ticks": 900, "blackboard": {"go": True}, "mocks": {"Lamp": "SUCCESS"}}
        done = self.simulate(body, "--trace", scenario={**scenario, "events": events})
        self.assertEqual(
            column(parse_trace(done.stdout), "status")[298:300], ["RUNNING", "FAILURE"]
        )
        self.assertRegex(done.stderr, r": (0\.9|1\.\d) m in 8.9 s")

    def test_what_should_never_happen_is_said_last(self):
        both = '<Parallel><Spin/><BackUp backup_dist="0.1"/></Parallel>'
        done = self.simulate(both, status=TREE_FAILED)
        self.assertRegex(done.stdout, r"\nTWO COMMANDS DROVE THE ROBOT at 0.0 s, .*\n$")
        done = self.simulate(RAM)
        self.assertRegex(done.stdout, r"\(4.\d+, 1.50\).* 1 collision, .*\nTHE ROBOT COLLIDED at ")
        flat = "battery: {percent: 2, drain_per_metre: 1}"
        done = self.simulate(GO % "lobby", world=flat, status=TREE_FAILED)
        self.assertRegex(done.stdout, r"2.0 m .*\n.*battery is flat\nTHE BATTERY RAN FLAT at .*\n$")

    def test_an_obstacle_is_unknown_until_it_is_seen(self):
        world = "obstacles: [{at: [8, 4.6], size: [0.5, 1.8]}]"
        done = self.simulate(GO % "crossing", world=world, status=TREE_FAILED)
        self.assertRegex(done.stdout, "0 collisions.*\n.* follow_path: the path is blocked")
        seen = world + "\nrobot: {at: lobby, sight: 5}"
        self.assertRegex(
            self.simulate(GO % "crossing", world=seen).stdout, r"crossing .*: 1\d\.\d m"
        )

    def test_an_obstacle_waits_for_the_robot_to_leave_its_place(self):
        world = "obstacles: [{at: home, name: box, lasts: 2}]"
        self.simulate(GO % "lobby", "--picture", "run.svg", world=world)
        log = " ".join(texts(self.folder / "run.svg"))
        came, left = re.search(r"([\d.]+) s box: appears ([\d.]+) s box: leaves", log).groups()
        self.assertGreater(float(came), 1)
        self.assertAlmostEqual(float(left) - float(came), 2, delta=0.11)

    def test_an_action_that_the_release_lacks_is_not_offered(self):
        shutil.copytree(SOURCE / "src/sim/interfaces", self.folder / "old")
        (self.folder / "old/nav2_msgs/action/DockRobot.action").unlink()
        self.simulate("<Spin/>", "--interfaces", "old")
        done = self.simulate("<DockRobot/>", "--interfaces", "old", status=BAD_INPUT)
        self.assertIn("nav2_msgs/action/DockRobot", done.stderr)

    def test_names_stay_text_in_the_picture(self):
        name = "<a href='x'>&\"주방\"</a>"
        world = 'places: {"<a href=\'x\'>&\\"주방\\"</a>": [2, 3], "\\uFFFF": [3, 3]}'
        self.simulate("<Spin/>", "--picture", "run.svg", world=world)
        self.assertLessEqual(
            {name, "\ufffd", "Main", "SUCCESS"}, set(texts(self.folder / "run.svg"))
        )

    def test_misuses(self):
        for arguments, message in [
            ("--world w.yaml", "--world needs --sim"),
            ("--picture p.svg", "--picture needs --sim"),
            ("--sim --speed 0", "--speed must be a number from 0.01 to 1000, not '0'"),
            ("--sim --speed 2 --ros", "--speed does not go with --ros"),
            ("--sim --picture tree.xml", "--picture must name an .svg file, not 'tree.xml'"),
            ("--sim --picture no/p.svg", "cannot write 'no/p.svg': No such file or directory"),
        ]:
            done = self.run_tree("<AlwaysSuccess/>", None, *arguments.split(), status=BAD_INPUT)
            self.assertEqual(headlines(done), [f"tickwood: error: {message}"])


class PanelTest(TerminalTest):
    def test_the_map_is_drawn_above_the_tree(self):
        output = self.watch(
            GO % "kitchen", None, "--sim", "--speed", "20", until="•", status=SIGNALLED + 2
        )
        frame = next("\n".join(rows) for rows in frames(output) if "•" in "".join(rows))
        self.assertRegex(
            frame, r"(?s)^█.*=.*D.*[→↗].*battery 100%\nMain  tick.*RUNNING .*FollowPath"
        )

    def test_it_fits_any_terminal(self):
        for size in [(4, 5), (12, 30), (24, 80), (70, 250)]:
            for rows in frames(self.watch("<Spin/>", None, "--sim", "--speed", "50", size=size)):
                self.assertLess(len(rows), size[0])
                self.assertLess(max(map(width, rows)), size[1])


class MissionTest(CommandTest):
    def mission(self, name, changes=None, cause=None, **options):
        """Gives the summary and the picture's texts. A failure must name its cause."""
        world = self.write("world.yaml", changes) if changes else MISSIONS / f"{name}.yaml"
        arguments = ["--nodes", MISSIONS / "nodes.yaml", "--world", world, "--picture", "run.svg"]
        done = self.tickwood("run", MISSIONS / f"{name}.xml", "--sim", *arguments, **options)
        why = rf"The tree failed at .*, because '{cause}' failed: .*\n(  .*\n){{1,4}}"
        self.assertRegex(done.stderr, rf"\A{why if cause else ''}\Z")
        self.assertIn(" 0 collisions", done.stdout)
        self.assertNotRegex(done.stdout, "\nT[A-Z]")
        return done.stdout, "\n".join(texts(self.folder / "run.svg"))

    def assert_story(self, picture, *happenings):
        self.assertRegex(picture, "(?s)" + ".*".join(happenings))

    def test_the_delivery_goes_round_a_trolley_and_waits_for_a_visitor(self):
        summary, picture = self.mission("delivery")
        self.assertRegex(summary, "Robot at dock .* 3 recoveries, .* and charging")
        story = ["trolley: appears", "visitor: appears", "no way leads there", "backup", "wait"]
        self.assert_story(picture, *story, "kitchen: reached", "user_present: true", "charging")

    def test_the_readmes_picture_tells_the_same_story(self):
        def without_numbers(text):
            return re.sub(r"[\d.]+", "", text)

        _, picture = self.mission("delivery")
        kept = "\n".join(texts(SOURCE / "docs/delivery.svg"))
        self.assertEqual(
            without_numbers(kept), without_numbers(picture), "copy it from `make demo`"
        )

    def test_a_delivery_that_nobody_takes_fails(self):
        nobody = "signals: {cargo_loaded: {}, user_present: {after: 1000}}\nobstacles: []"
        summary, _ = self.mission("delivery", nobody, "WaitForDoorOrUser", status=TREE_FAILED)
        self.assertRegex(summary, r"kitchen .*\n.* user_present/wait: the signal did not come")

    def test_the_patrol_breaks_off_to_charge(self):
        _, picture = self.mission("patrol")
        round_ = ["store: reached", "workshop: reached"]
        self.assert_story(picture, *round_, "dock: charging", *round_, *round_)

    def test_docking_tries_again_until_the_battery_charges(self):
        summary, picture = self.mission("docking")
        self.assertRegex(summary, "Robot at dock .* 1 recovery, .* and charging")
        self.assert_story(picture, "the contacts miss", "backup", "dock: charging")
        summary, _ = self.mission("docking", "dock: {misses: 3}", "IsCharging", status=TREE_FAILED)
        self.assertNotIn("charging", summary)

    def test_the_door_is_asked_again(self):
        summary, picture = self.mission("door")
        self.assertIn("Robot at lab ", summary)
        self.assert_story(picture, "door: ignores a request", "door: opens", "lab: reached")
        summary, _ = self.mission(
            "door", "door: {ignores: 3}\nobstacles: []", "Timeout", status=TREE_FAILED
        )
        self.assertIn("Robot at lab_door ", summary)
