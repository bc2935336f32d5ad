"""ExecutePlanSys2Action: another file's tree, with a step's arguments."""

import json

from editing import EditTest
from harness import BAD_INPUT, TREE_FAILED, column, headlines, parse_trace


def action_file(body, more=""):
    return (
        '<root BTCPP_format="4" main_tree_to_execute="MainTree">'
        f'<BehaviorTree ID="MainTree">{body}</BehaviorTree>{more}</root>'
    )


def step(action, arguments, file):
    return (
        f'<Action ID="ExecutePlanSys2Action" action_name="{action}" args="{arguments}"'
        f' bt_xml_file="{file}"/>'
    )


def note(word):
    return f"<Script code=\"@log := @log + ' {word} ' + arg1\"/>"


class PlanActionTest(EditTest):
    def setUp(self):
        super().setUp()
        (self.folder / "trees").mkdir()
        self.plan(step("move", "r1 hall", "move.xml") + step("pick", " r1\tcup ", "pick.xml"))

    def plan(self, steps):
        self.write(
            "trees/plan.xml",
            f'<root><BehaviorTree ID="MainTree"><Sequence>{steps}</Sequence></BehaviorTree></root>',
        )

    def write_actions(self):
        """Each has a tree of the same two IDs."""
        for word in ("move", "pick"):
            helper = f'<BehaviorTree ID="Note">{note(word)}</BehaviorTree>'
            self.write(f"trees/{word}.xml", action_file('<SubTree ID="Note" arg1="{=}"/>', helper))

    def run_plan(self, *arguments, **options):
        done = self.tickwood("run", "trees/plan.xml", "--trace", *arguments, **options)
        return parse_trace(done.stdout)

    def log(self, *arguments):
        return self.run_plan("--set", "log=:", *arguments)[-1]["blackboard"]["log"]

    def scenario(self, **content):
        return ["--scenario", self.write("s.yaml", json.dumps(content))]

    def test_each_file_has_its_own_ids_and_gets_its_arguments(self):
        self.write_actions()
        self.assertEqual(self.log(), ": move hall pick cup")
        done = self.tickwood("check", "trees/plan.xml", "--strict", "--set", "log=:")
        self.assertEqual(headlines(done), [])

    def test_arguments_are_literals_in_version_3_and_may_be_entries(self):
        self.write_actions()
        self.plan(step("move", "r1 hall", "move.xml") + step("move", "r1 {room}", "move.xml"))
        self.assertEqual(self.log("--dialect", "3", "--set", "room=lab"), ": move hall move lab")

    def test_a_missing_file_is_a_warning_for_check_and_an_error_for_run(self):
        message = "cannot read the action's tree 'trees/move.xml': No such file or directory"
        self.assertIn(f"warning: {message}", self.tickwood("check", "trees/plan.xml").stderr)
        done = self.tickwood("run", "trees/plan.xml", status=BAD_INPUT)
        self.assertIn(f"trees/plan.xml:1:127: error: {message}", done.stderr)

    def test_a_mock_needs_no_file(self):
        mocks = self.scenario(mocks={"ExecutePlanSys2Action": ["SUCCESS"], "pick": ["FAILURE"]})
        trace = self.run_plan(*mocks, status=TREE_FAILED)
        self.assertEqual(column(trace, "calls"), [["move:SUCCESS", "pick:FAILURE"]])
        self.assertEqual(headlines(self.tickwood("check", "trees/plan.xml", *mocks)), [])

    def test_a_parameter_file_supplies_or_replaces_the_file(self):
        self.write_actions()
        self.plan(step("move", "r1 hall", "move.xml") + step("pick", "r1 cup", ""))
        self.assertIn(
            "needs the port 'bt_xml_file'", self.tickwood("check", "trees/plan.xml").stderr
        )
        self.write("fly.xml", action_file('<Script name="move" code=""/>'))
        self.write(
            "robot.yaml",
            "nodes:\n  move: {bt_xml_file: fly.xml}\n"
            "  ExecutePlanSys2Action: {bt_xml_file: trees/pick.xml}\n"
            "  move/Script: {code: \"@log := 'fly ' + arg1\"}\n",
        )
        self.assertEqual(self.log("--parameters", "robot.yaml"), "fly hall pick cup")

    def test_a_halt_reaches_the_action_and_the_recording_needs_no_file(self):
        self.write_actions()
        self.write("trees/move.xml", action_file('<Drive to="{arg1}"/>'))
        self.write("robot.yaml", "nodes: {pick: {bt_xml_file: trees/move.xml}}")
        scenario = self.scenario(
            ticks=2, mocks={"Drive": ["SUCCESS", "RUNNING"]}, events=[{"tick": 2, "halt": True}]
        )
        self.run_plan(*scenario, "--parameters", "robot.yaml", "--record", "whole.twr")
        scenario = self.scenario(
            ticks=2, mocks={"Drive": ["RUNNING"]}, events=[{"tick": 2, "halt": True}]
        )
        trace = self.run_plan(*scenario, "--record", "halted.twr")
        self.assertEqual(trace[1]["calls"], ["Drive:halt", "Drive:RUNNING"])
        (self.folder / "trees/move.xml").unlink()
        self.write("trees/pick.xml", "not XML any more")
        for recording, status in (("whole.twr", "RUNNING"), ("halted.twr", "RUNNING")):
            replayed = parse_trace(self.tickwood("replay", recording, "--trace").stdout)
            self.assertEqual(replayed[1]["status"], status)

    def test_it_is_verified_and_compiled_as_a_subtree(self):
        self.write("trees/move.xml", action_file("<ScriptCondition code=\"arg1 == 'hall'\"/>"))
        self.write("trees/pick.xml", action_file('<Grip what="{arg1}"/>'))
        self.tickwood("verify", "trees/plan.xml", "--ltl", "G !failed(move)")
        self.tickwood("verify", "trees/plan.xml", "--ltl", "G !failed(pick)", status=TREE_FAILED)
        self.write("trees/pick.xml", action_file("<ScriptCondition code=\"arg1 != ''\"/>"))
        self.tickwood("compile", "trees/plan.xml", "-o", "plan.c")
        self.assertIn('"cup"', (self.folder / "plan.c").read_text())

    def test_renaming_a_tree_leaves_its_namesakes_alone(self):
        self.write_actions()
        page = self.launch("trees/plan.xml")
        before = page.text(1)
        page.do("rename", element=page.find("BehaviorTree"), to="Mission")
        self.assertIn('ID="Mission"', page.text())
        self.assertEqual(page.text(1), before)

    def test_bad_files_are_refused(self):
        self.write_actions()
        two = '<BehaviorTree ID="A"><Stay/></BehaviorTree><BehaviorTree ID="B"><Go/></BehaviorTree>'
        for content, message in (
            (f"<root>{two}</root>", "must have one tree, or a main_tree_to_execute"),
            (action_file(step("move", "", "move.xml")), "contains itself"),
            (action_file(step("move", "", "./move.xml")), "go round in a circle"),
            ("<root><BehaviorTree>", "trees/move.xml:1:"),
        ):
            self.write("trees/move.xml", content)
            self.assertIn(
                message, self.tickwood("check", "trees/plan.xml", status=BAD_INPUT).stderr
            )
