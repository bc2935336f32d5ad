"""The rules of `check`, silencing them, and SARIF."""

import json
import re
from pathlib import Path

from harness import BAD_INPUT, PLUGIN, TREE_FAILED, CommandTest, headlines, tree_file

MODELS = """<root><TreeNodesModel>
<Action ID="Plan">
<output_port name="out" type="nav_msgs::msg::Path_&lt;std::allocator&lt;void&gt; &gt;"/></Action>
<Action ID="Follow"><input_port name="in" type="nav_msgs::msg::Path"/></Action>
<Action ID="Face"><input_port name="in" type="geometry_msgs::msg::Pose"/></Action>
<Action ID="Count"><output_port name="out" type="int"/></Action>
<Action ID="Turn"><input_port name="in" type="Pose"/><input_port name="to" type="Angle"/>
<input_port name="any" type="BT::AnyTypeAllowed"/><input_port name="by" type="Pose::Ptr"/></Action>
<Action ID="Scan"><output_port name="cloud"/><output_port name="stamp"/></Action>
<Action ID="Grip"><input_port name="force" default="{force}"/></Action>
<Action ID="Work"/><Action ID="Spin"/><Action ID="BackUp"/>
<Condition ID="IsClear"/><Condition ID="IsValid"><input_port name="in"/></Condition>
<Action ID="Go"><output_port name="success_outcome"/>
<output_port name="failure_outcome" outcomes="timeout; blocked"/></Action>
<Control ID="StateMachine"/>
<SubTree ID="Called"><input_port name="limit"/></SubTree>
</TreeNodesModel></root>"""
NEAR = "<RosSubscribe type='std_msgs/msg/Bool' topic_name='near' condition='message.data'/>"
NOT_NEAR = f"`<Inverter>{NEAR}</Inverter>"
RETRY = "<RetryUntilSuccessful num_attempts='-1'>{}</RetryUntilSuccessful>".format
FOREVER = "<KeepRunningUntilFailure>{}</KeepRunningUntilFailure>".format
PLAN, FOLLOW = "<Plan out='{p}'/>", "<Follow in='{p}'/>"


def under(tag, *children):
    return f"<{tag}>{''.join(children)}</{tag.split()[0]}>"


def sequence(*children):
    return under("Sequence", *children)


def script(code):
    return f"<Script code='{code}'/>"


def with_subtree(main, subtree):
    trees = under("BehaviorTree ID='Main'", main) + under("BehaviorTree ID='Sub'", subtree)
    return under("root BTCPP_format='4' main_tree_to_execute='Main'", trees)


def state(name, *content):
    return under(f"State name='{name}'", *content)


def on(ending, target="FAILURE", more=""):
    return f"<Transition on='{ending}' to='{target}' {more}/>"


def machine(*content, mark=""):
    """Of one state."""
    return under("StateMachine", mark + state("One", *content))


def ends_with(outcome):
    return f"<EndWith outcome='{outcome}'/>"


DONE, FAILED = on("SUCCESS", "SUCCESS"), on("FAILURE")
WATCH = state("Watch", under("Fallback", FOREVER("<IsClear/>"), ends_with("blocked")))


def beside_watch(*transitions, mark=""):
    return under("Concurrence", mark + state("Do", "<Work/>"), WATCH, *transitions)


# A backquote marks where the rule must warn. A tree with none is a near miss, and must be silent.
CASES = {
    "unhandled-outcome": [
        machine("<Work/>", DONE, FAILED),
        machine("<Work/>", DONE, mark="`"),
        machine("<AlwaysSuccess/>", DONE),
        machine("<AlwaysSuccess _autonomy='high'/>", DONE, mark="`"),
        machine("<Work _skipIf='true'/>", DONE, FAILED, mark="`"),
        machine("<Work/>", FAILED, "<Transition if='true' to='SUCCESS'/>"),
        machine("<Go/>", DONE, on("timeout"), on("blocked")),
        machine("<Go/>", DONE, on("timeout"), mark="`"),
        machine("<Go/>", DONE, on("timeout"), FAILED),
        machine(under("ForceSuccess", "<Go/>"), DONE),
        machine(sequence("<Work/>", "<Go/>"), DONE, on("timeout"), on("blocked"), mark="`"),
        machine(machine("<Work/>", DONE, on("FAILURE", "lost")), DONE, on("lost"), FAILED),
        # The operator can pre-empt the inner one.
        machine(machine("<Work/>", DONE, on("FAILURE", "lost")), DONE, on("lost"), mark="`"),
        machine(machine("<AlwaysSuccess/>", DONE), DONE, mark="`"),
        machine(under("ForceSuccess", machine("<AlwaysSuccess/>", DONE)), DONE),
        machine(sequence("<Alien/>", machine("<Work/>", DONE, FAILED)), DONE, on("x"), mark="`"),
        machine(beside_watch(on("Do:FAILURE", "x"), on("Watch:FAILURE", "x")), on("x"), mark="`"),
        beside_watch(on("Do:FAILURE"), on("Watch:blocked")),
        beside_watch(on("Do:SUCCESS"), on("Watch:blocked"), mark="`"),
    ],
    "unknown-outcome": [
        machine("<Go/>", DONE, FAILED, on("`timeuot")),
        machine("<Go failure_outcome='{@why}'/>", DONE, FAILED, on("`timeout", more="if='@why'")),
        machine("<Alien/>", DONE, on("timeuot")),
        machine("<Alien/>", on("`SUCESS"), FAILED),
        machine(machine("<Go/>", DONE, FAILED), DONE, FAILED, on("`timeout")),
        with_subtree(machine("<SubTree ID='Sub'/>", DONE, FAILED, on("timeout")), "<Go/>"),
        beside_watch(on("Do:FAILURE"), on("Watch:blocked"), on("`Do:blocked")),
    ],
    "shadowed-transition": [
        machine("<Work/>", DONE, FAILED, "`" + on("SUCCESS", "One")),
        machine("<Work/>", DONE, FAILED, "`" + on("SUCCESS", "One", "if='true'")),
        machine("<Work/>", on("SUCCESS", "One", "if='true'"), DONE, FAILED),
        machine("<Work/>", on("SUCCESS", "One", "autonomy='high'"), DONE, FAILED),
        machine("<Go/>", DONE, FAILED, on("timeout")),
        beside_watch(on("Do:FAILURE"), on("Watch:FAILURE"), "`" + on("Do:FAILURE;Watch:SUCCESS")),
    ],
    "never-written": [
        "<Sleep msec='`{pause}'/>",
        sequence("<Face in='{goal}'/>", "<Face in='{kitchen}'/>"),
        "<Follow in='`{path}'/>",
        "<Grip force='{force}'/>",
        "<Grip force='`{strength}'/>",
        sequence("<Alien/>", "<Sleep msec='`{pause}'/>"),
        sequence("<Alien/>", "<Sleep msec='{pause}'/>", "<Sleep msec='{rest}'/>"),
        sequence("<Alien a='{arg1}' b='{arg2}' c='{pose}' d='{poses}' e='{at_x}' f='{at_y}'/>"),
        with_subtree(sequence(PLAN, FOLLOW, "<SubTree ID='Sub'/>"), "<Alien in='`{p}'/>"),
        under(
            "root BTCPP_format='4'", under("BehaviorTree ID='Called'", "<Sleep msec='{limit}'/>")
        ),
    ],
    "read-before-write": [
        sequence("<Work/>", "<Follow in='`{p}'/>", PLAN),
        sequence(PLAN, FOLLOW),
        script("n := `n + 1"),
        script("`n += 1"),
        script("n := 0; n += 1"),
        script("n := exists(n) ? n + 1 : 0"),
        script("n := @n"),
        "<Work _skipIf='`done' _onSuccess='done := true'/>",
        "<Count out='{n}' _post='n += 1'/>",
        under("Parallel", "<Follow in='`{p}'/>", PLAN),
        under("Parallel", sequence("<Work/>", FOLLOW), PLAN),
        under("Fallback", FOLLOW, PLAN),
        sequence(under("ForceSuccess", sequence("<IsValid in='{p}'/>", FOLLOW)), PLAN),
        sequence(under("ForceSuccess", sequence(under("Inverter", "<IsClear/>"), FOLLOW)), PLAN),
        with_subtree(sequence("<SubTree ID='Sub' q='{p}'/>", PLAN), "<Follow in='`{q}'/>"),
    ],
    "never-read": [
        script("`x := 1"),
        "<Plan out='`{p}'/>",
        sequence("<Plan out='{path}'/>", "<Count out='{spin_error_code}'/>"),
        "<Scan cloud='`{points}' stamp='{stamp}'/>",
        sequence(PLAN, "<Alien/>"),
        with_subtree(sequence("<SubTree ID='Sub'/>", "<Alien/>"), "<Plan out='`{p}'/>"),
    ],
    "type-clash": [
        sequence(PLAN, "<Face in='`{p}'/>"),
        sequence("<Count out='{p}'/>", "<Face in='`{p}'/>"),
        sequence("<Count out='{p}'/>", "<Turn to='`{p}'/>"),
        "<Turn in='{goal}' to='`{goal}'/>",
        sequence("<Face in='{goal}'/>", "<Turn in='{goal}' any='{goal}' by='{goal}'/>"),
    ],
    "parallel-writers": [
        sequence(under("Parallel", PLAN, sequence("<Work/>", "<Plan out='`{p}'/>")), FOLLOW),
        sequence(under("Parallel", sequence(PLAN, PLAN), "<Work/>"), PLAN, FOLLOW),
        sequence(under("ParallelAll", script("x := 1"), script("`x := 2")), script("x += 1")),
        sequence(under("Parallel", script("x := 1"), script("x := 1")), script("x += 1")),
        sequence(script("x := 0"), under("Parallel", script("x += 1"), script("x += 2"))),
        under("Parallel", script("x := 1"), sequence("<IsValid in='{x}'/>", script("x := 0"))),
    ],
    "unreachable": [
        under(
            "StateMachine",
            state("One", "<Work/>", DONE, FAILED),
            "`" + state("Two", "<Work/>", on("SUCCESS", "Two")),
        ),
        under(
            "StateMachine initial='Plan'",
            state("Follow", FOLLOW, DONE, FAILED),
            state("Plan", PLAN, on("SUCCESS", "Follow"), FAILED),
        ),
        sequence(machine("<Work/>", on("SUCCESS", "One"), FAILED), "`<Work/>"),
        under("Fallback", "<AlwaysSuccess _autonomy='high'/>", "<Work/>"),
        under("Fallback", under("ForceSuccess", "<Work/>"), "`<Work/>", "<Work/>"),
        under("Fallback", "<AlwaysSuccess _skipIf='goal'/>", "<Work/>"),
        sequence(FOREVER("<Work/>"), "`" + sequence("<AlwaysFailure/>", "<Work/>")),
        sequence(under("Repeat num_cycles='-1'", "<Work/>"), "`<Work/>"),
        under("Repeat num_cycles='0'", "`<Work/>"),
        under("IfThenElse", "<AlwaysFailure/>", "`<Work/>", "<Work/>"),
        under("RecoveryNode number_of_retries='0'", "<Work/>", "`<Work/>"),
        under("Fallback", under("Timeout msec='5'", "<Sleep msec='9'/>"), "<Work/>"),
        with_subtree(under("Fallback", "<SubTree ID='Sub' a='1'/>", "<Work/>"), "<AlwaysSuccess/>"),
    ],
    "reactive-restart": [
        "`" + under("ReactiveSequence", "<IsClear/>", "<Spin/>", "<BackUp/>"),
        "`" + under("ReactiveFallback", "<Spin/>", "<Sleep msec='5'/>"),
        under("ReactiveSequence", under("Fallback", "<IsClear/>", "<Spin/>"), "<BackUp/>"),
        under("ReactiveFallback", under("ReactiveSequence", "<IsClear/>", "<Spin/>"), "<BackUp/>"),
        "`" + under("ReactiveSequence", "<Work/>", "<Spin/>"),
        "`" + under("ReactiveSequence", "<Work/>", "<Work/>"),
        "`" + under("ReactiveSequence", "<Spin/>", "<Alien/>"),
        under("ReactiveSequence", "<Spin/>", "<IsAlien/>"),
        under("ReactiveSequence", "<Alien/>", "<Spin/>"),
        under("ReactiveSequence", PLAN, FOLLOW),
    ],
    "stale-guard": [
        sequence("`<IsClear/>", "<Spin/>"),
        sequence("`" + NEAR, "<Sleep msec='5'/>", "<Spin/>"),
        sequence("`<ScriptCondition code='initial_pose_received'/>", "<Spin/>"),
        sequence(PLAN, "<IsValid in='{p}'/>", "<Spin/>"),
        sequence("`<IsClear/>", "<Work/>"),
        sequence("`<IsClear/>", "<Sleep msec='5'/>"),
        sequence("`<IsAlien/>", "<Alien/>"),
        sequence("`<AlienCondition/>", "<Spin/>"),
        sequence("<Issue/>", "<Spin/>"),
        sequence("<IsClear/>", "<CheckAlien/>"),
        sequence(under("Inverter", "<IsClear/>"), "<Work/>"),
        under("ReactiveSequence", sequence("<IsClear/>", "<Alien/>"), "<Spin/>"),
        sequence("<IsClear/>", under("ReactiveSequence", "<IsClear/>", "<Spin/>")),
        under("Fallback", sequence("<IsClear/>", "<Spin/>"), "<BackUp/>"),
        under("Parallel", "<Work/>", "`<IsClear/>"),
        under("Parallel", "<Work/>", FOREVER("<IsClear/>")),
    ],
    "inverted-sensor": [
        under("ReactiveSequence", NOT_NEAR, "<Work/>"),
        under("Parallel", "<Work/>", FOREVER(NOT_NEAR)),
        under("WhileDoElse", NOT_NEAR, "<Work/>", "<Work/>"),
        under("ReactiveSequence", NEAR, "<Work/>"),
        under("ReactiveSequence", under("Inverter", under("Inverter", NEAR)), "<Work/>"),
        under("ReactiveSequence", under("Inverter", "<IsBatteryLow/>"), "<Work/>"),
        sequence("<Work/>", under("Inverter", NEAR)),
    ],
    "unbounded-retry": [
        "`" + RETRY("<Work/>"),
        RETRY("<IsClear/>"),
        under("Timeout msec='5'", sequence(RETRY("<Work/>"))),
        under("ReactiveSequence", "<IsClear/>", RETRY("<Work/>")),
    ],
    "unknown-rule": ["<!-- tickwood-ignore: unreachble -->`<Work/>"],
}
DEAD = under("Fallback", "<AlwaysSuccess/>", "{}")


def findings(done):
    found = (re.fullmatch(r"\S+:1:(\d+): warning: .* \[(.*)\]", line) for line in headlines(done))
    return [(match[2], int(match[1])) for match in found if match and match[2] != "unknown-type"]


class LintTest(CommandTest):
    def check(self, body, *arguments, name="t.xml", **options):
        files = self.write(name, tree_file(body)), "--models", self.write("m.xml", MODELS)
        return self.tickwood("check", *files, *arguments, **options)

    def rules(self, body, *arguments):
        return re.findall(r": warning: .* \[(.*)\]", self.check(body, *arguments).stderr)

    def sarif(self, body, *arguments, **options):
        done = self.check(body, "--format", "sarif", *arguments, **options)
        (run,) = json.loads(done.stdout)["runs"]
        return run

    def test_each_rule_warns_at_its_place_and_not_of_near_misses(self):
        models = self.write("m.xml", MODELS)
        for rule, trees in CASES.items():
            for tree in trees:
                marked = tree if tree.startswith("<root") else tree_file(tree)
                with self.subTest(rule=rule, tree=tree):
                    name = self.write("t.xml", marked.replace("`", ""))
                    done = self.tickwood("check", name, "--models", models)
                    wanted = [(rule, marked.index("`") + 1)] if "`" in marked else []
                    self.assertEqual(findings(done), wanted, done.stderr)

    def test_a_misspelt_outcome_has_a_suggestion(self):
        done = self.check(machine(ends_with("timeout"), FAILED, on("timeuot")))
        self.assertIn("did you mean 'timeout'?", done.stderr)

    def test_the_exported_model_has_machines_and_changes_no_finding(self):
        model = self.tickwood("nodes", "--xml").stdout
        for name in (
            "StateMachine",
            "State",
            "Concurrence",
            "Transition",
            "AutonomyGate",
            "EndWith",
        ):
            self.assertIn(f'ID="{name}"', model)
        body = machine(ends_with("late"), on("late"), on("SUCCESS", "One", "autonomy='high'"))
        self.assertEqual(self.rules(body, "--models", self.write("all.xml", model)), [])

    def test_a_warning_says_how_to_mend_it(self):
        lines = self.check(sequence("\n<IsClear/>\n<Spin/>")).stderr.splitlines()
        cause = "'IsClear' is checked once, and not while 'Spin' on line 3 runs [stale-guard]"
        self.assertEqual(lines[0], f"t.xml:2:1: warning: {cause}")
        self.assertEqual(lines[3], "    put the guard and the action in a ReactiveSequence")

    def test_warnings_fail_only_when_that_is_asked_for(self):
        self.check(DEAD.format("<Work/>"), "--strict")
        self.check(DEAD.format("<Work/>"), "--fail-on-warnings", status=TREE_FAILED)
        self.check("<Work/>", "--fail-on-warnings")
        self.check("<Sleep/>", "--fail-on-warnings", status=BAD_INPUT)

    def test_the_host_is_described_by_settings_and_scenarios(self):
        body = sequence("<Sleep msec='{a}'/>", "<Sleep msec='{b}'/>", "<Alien/>")
        scenario = self.write("s.yaml", "events: [{tick: 2, set: {b: 1}}]")
        self.assertEqual(self.rules(body, "--set", "a=1"), ["never-written", "unknown-type"])
        self.assertEqual(self.rules(body, "--set", "a=1", "--scenario", scenario), ["unknown-type"])
        self.check(body, "--scenario", "missing.yaml", status=BAD_INPUT)

    def test_mocks_say_which_leaves_take_time_or_are_skipped(self):
        scenario = "--scenario", self.write("s.yaml", "mocks: {Work: [RUNNING, SKIPPED]}")
        self.assertEqual(self.rules(sequence("<IsClear/><Work/>"), *scenario), ["stale-guard"])
        self.assertEqual(
            self.rules(sequence(under("ForceFailure", "<Work/>"), "<Work/>"), *scenario), []
        )

    def test_a_mock_that_never_runs_ends_a_guess(self):
        scenario = "--scenario", self.write("s.yaml", "mocks: {Work: [SUCCESS, FAILURE]}")
        restart = under("ReactiveSequence", "<Work/><Spin/>")
        self.assertIn(", if both take time [reactive-restart]", self.check(restart).stderr)
        self.assertEqual(self.rules(restart, *scenario), [])
        self.assertEqual(self.rules(sequence("<IsClear/><Work/>"), *scenario), [])

    def test_plugins_and_node_files_say_what_takes_time_or_senses(self):
        nodes = "IsNear: {subscribe: std_msgs/Bool, topic_name: near, condition: message.data}"
        types = "--plugin", PLUGIN, "--nodes", self.write("n.yaml", nodes)
        body = sequence(under("Inverter", "<IsNear/>"), "<Move/>")
        self.assertEqual(self.rules(body, *types), ["inverted-sensor", "stale-guard"])

    def test_a_world_replaces_the_places_of_the_office(self):
        office = (Path(__file__).parents[2] / "src/sim/office.yaml").read_text(encoding="utf-8")
        world = "--world", self.write("w.yaml", office.replace("kitchen", "galley"))
        self.assertEqual(self.rules("<Face in='{galley}'/>", *world), [])
        self.assertEqual(self.rules("<Face in='{kitchen}'/>", *world), ["never-written"])

    def test_a_missing_subtree_may_write_anything(self):
        body = sequence("<SubTree ID='Gone' _autoremap='true'/>", "<Sleep msec='{pause}'/>")
        self.assertEqual(findings(self.check(body, status=BAD_INPUT)), [])

    def test_one_rule_is_silenced_on_one_node(self):
        for node, left in [
            ("<!--tickwood-ignore:unreachable--><Work/>", []),
            ("<!-- tickwood-ignore: unreachable (soon) -->\r\n\t<!-- é -->\r\n<Work/>", []),
            ("<Work _description='Soon. tickwood-ignore: unreachable'/>", []),
            ("<!-- tickwood-ignore: unknown-type, unreachable --><Alien/>", []),
            ("<!-- tickwood-ignore: unknown-type --><Alien/>", ["unreachable"]),
            ("<Sequence><!-- tickwood-ignore: unreachable --><Work/></Sequence>", ["unreachable"]),
            ("<!-- tickwood-ignore --><Work/>", ["unknown-rule", "unreachable"]),
        ]:
            with self.subTest(node):
                self.assertEqual(self.rules(DEAD.format(node)), left)

    def test_an_error_cannot_be_silenced(self):
        self.check("<!-- tickwood-ignore: unknown-type --><Alien/>", "--strict", status=BAD_INPUT)

    def test_sarif_has_rules_regions_and_relative_uris(self):
        name = str(self.folder / "a b:é#%.xml")
        run = self.sarif(DEAD.format("\n<!--😀--><Work name='{0} [a](1)'/>"), name, name=name)
        (result,) = run["results"]
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        self.assertEqual([result["ruleId"], rule["id"]], ["unreachable"] * 2)
        self.assertEqual(result["level"], "warning")
        self.assertIn("remove it", rule["help"]["text"])
        self.assertIn(r"'{{0}} \[a\](1)' is never ticked", result["message"]["text"])
        self.assertEqual(
            result["locations"][0]["physicalLocation"],
            {
                "artifactLocation": {"uri": "a%20b%3A%C3%A9%23%25.xml"},
                "region": {"startLine": 2, "startColumn": 9, "endLine": 2, "endColumn": 14},
            },
        )

    def test_sarif_has_errors_and_what_has_no_position(self):
        run = self.sarif("<Sleep msec='soon'/>", b"gone\xff.xml", status=BAD_INPUT)
        found = [(result["ruleId"], result["level"]) for result in run["results"]]
        self.assertEqual(found, [("bad-literal", "error"), ("invalid", "error")])
        place = run["results"][1]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], "gone%FF.xml")
        run = self.sarif(sequence(*(script(f"x{i} := 1") for i in range(1001))))
        (note,) = run["invocations"][0]["toolExecutionNotifications"]
        self.assertIn("left out", note["message"]["text"])
        self.check("<Work/>", "--format", "xml", status=BAD_INPUT)

    def test_the_manual_has_every_rule(self):
        manual = (Path(__file__).parents[2] / "docs/checking.md").read_text(encoding="utf-8")
        for rule in self.sarif("<Work/>")["tool"]["driver"]["rules"]:
            self.assertRegex(manual, f"(?m)^(### |\\| )`{rule['id']}`")
