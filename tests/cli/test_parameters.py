"""Parameter files: the ports that a tree leaves out, and the entries that topics write."""

import json

from harness import BAD_INPUT, TREE_FAILED, CommandTest, headlines, parse_trace, tree_file

COPY = '<SetBlackboard name="Copy" output_key="out"/>'
TWICE = """<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Part"><SetBlackboard output_key="out"/></BehaviorTree>
<BehaviorTree ID="Main"><Sequence>
  <SubTree ID="Part" name="Left" out="{left}"/><SubTree ID="Part" name="Right" out="{right}"/>
</Sequence></BehaviorTree></root>"""
SIDES = "nodes:\n  Left/SetBlackboard: {value: port}\n  Right/SetBlackboard: {value: starboard}\n"
WAIT = '<Sleep msec="350"/>'
NEAREST = "{topic: scan, type: sensor_msgs/LaserScan, value: 'min(message.ranges)'}"


class ParameterTest(CommandTest):
    def given(self, body, parameters):
        self.write("tree.xml", body if body.startswith("<root") else tree_file(body))
        return ["tree.xml", "--parameters", self.write("p.yaml", parameters)]

    def entries(self, *arguments):
        return parse_trace(self.tickwood("run", *arguments, "--trace").stdout)[-1]["blackboard"]


class PortsTest(ParameterTest):
    def test_values_are_spelt_as_a_tree_would(self):
        for value, text in [
            ("[a, b, 3]", "a;b;3"),
            ("[[1, 0], [0, -.inf]]", "1;0;0;-inf"),
            ("'x: y'", "x: y"),
            ("'{source}'", "copied"),
            ("{x: 1, y: [2]}", "{x: 1, y: [2]}"),
        ]:
            with self.subTest(value):
                given = self.given(COPY, f"nodes:\n  Copy:\n    value: {value}\n")
                self.assertEqual(self.entries(*given, "--set", "source=copied")["out"], text)

    def test_faults_point_into_the_file(self):
        for content, wanted in [
            ("nodes:\n  Slep: {msec: 1}", "2:3: error: there is no node 'Slep' to give 'msec' to"),
            ("nodes:\n  Sleep: {mesc: 1}", "2:11: error: 'Sleep' has no port 'mesc'"),
            ("nodes:\n  Sleep: {msec: soon}", "2:17: error: the port 'msec' of 'Sleep' takes"),
            ("nodes:\n  Sleep: {_skipIf: a}", "2:11: error: '_skipIf' is not a port"),
            ("nodes:\n  Sleep:\n    msec:", "error: a port's value must be"),
            ("nodes:\n  Sleep: {msec: [[1], [1, 2]]}", "2:23: error: the rows of a list"),
            ("nodes:\n  Sleep: {msec: ['1;2']}", "2:18: error: a list's item cannot hold"),
            ("node: {}", "1:1: error: "),
            ("topics:\n  d: {topic: scan}", "2:3: error: 'd' needs a 'topic' and a 'type'"),
            ("topics:\n  d: " + NEAREST.replace("ranges", "rangs"), "2:56: error: "),
            (
                "topics:\n  d: " + NEAREST.replace("ranges)", "ranges) + m"),
                "can read only 'message'",
            ),
            ("topics:\n  d: {topic: a, type: std_msgs/Bool, qos: x}", "2:43: error: 'qos' must"),
        ]:
            with self.subTest(content):
                done = self.tickwood("check", *self.given("<Sleep/>", content), status=BAD_INPUT)
                said = [line for line in headlines(done) if line.startswith("p.yaml:")]
                self.assertIn(wanted, "\n".join(said), done.stderr)

    def test_a_later_file_wins_and_the_command_line_over_the_scenario(self):
        given = self.given(COPY, "nodes: {Copy: {value: first}}")
        later = ["--parameters", self.write("q.yaml", "nodes: {Copy: {value: second}}")]
        self.assertEqual(self.entries(*given, *later)["out"], "second")
        own = ["--scenario", self.write("s.yaml", "parameters: {nodes: {Copy: {value: own}}}")]
        self.assertEqual(self.entries("tree.xml", *own)["out"], "own")
        self.assertEqual(self.entries(*given, *own)["out"], "first")

    def test_a_provider_sees_them_and_a_mock_takes_any(self):
        given = self.given(
            "<Sequence><RosPublish/><Grip/></Sequence>",
            "nodes:\n  RosPublish: {type: std_msgs/Bool, topic_name: flag, message.data: true}\n"
            "  Grip: {force: 3}\n",
        )
        scenario = self.write("s.yaml", "mocks: {Grip: SUCCESS}")
        self.tickwood("run", *given, "--scenario", scenario, "--sim")

    def test_each_command_takes_them(self):
        given = self.given(TWICE, SIDES)
        self.tickwood("check", "tree.xml", status=BAD_INPUT)
        self.tickwood("check", *given)
        self.tickwood("verify", *given, "--ltl", "F {left == 'port'}")
        self.tickwood("timing", *given, "--budgets", self.write("b.yaml", "default: {tick: 1us}"))
        self.tickwood("render", *given, "-o", "tree.dot")
        self.tickwood("compile", *given, "-o", "tree.c")
        self.assertIn("starboard", (self.folder / "tree.c").read_text())

    def test_each_test_has_its_own(self):
        self.write("tree.xml", tree_file(COPY))
        (self.folder / "tests").mkdir()
        for name in ("one", "two"):
            self.write(f"{name}.yaml", f"nodes: {{Copy: {{value: {name}}}}}")
            test = {"tree": "../tree.xml", "parameters": f"../{name}.yaml"}
            test["expect"] = {"values": {"out": name}}
            self.write(f"tests/{name}.yaml", json.dumps(test))
        self.assertIn("2 passed", self.tickwood("test", "tests").stdout)

    def test_the_scenarios_that_are_written_name_them(self):
        given = self.given(f"<Sequence>{COPY}<Go/></Sequence>", "nodes: {Copy: {value: 1}}")
        (self.folder / "found").mkdir()
        claim = ["--ltl", "G !failed(Go)", "--counterexample", "found/run.yaml"]
        self.tickwood("verify", *given, *claim, status=TREE_FAILED)
        self.assertIn("../p.yaml", (self.folder / "found/run.yaml").read_text())
        self.assertIn("out", self.entries("tree.xml", "--scenario", "found/run.yaml"))
        self.tickwood("test", *given, "--generate", "made")
        self.tickwood("test", "made")

    def test_a_recording_carries_them(self):
        self.tickwood("run", *self.given(TWICE, SIDES), "--record", "run.twr")
        (self.folder / "p.yaml").unlink()
        replayed = parse_trace(self.tickwood("replay", "run.twr", "--trace").stdout)
        self.assertEqual(replayed[-1]["blackboard"], {"left": "port", "right": "starboard"})
        self.tickwood("replay", "run.twr", "--tree", self.write("new.xml", TWICE + "\n"))

    def test_a_random_test_and_its_saved_failure_have_them(self):
        self.given(f"<Sequence>{COPY}<Go/></Sequence>", "nodes: {Copy: {value: 1}}")
        test = "tree: tree.xml\nparameters: p.yaml\nexpect: {status: SUCCESS}\n"
        test += "random: {mocks: {Go: [SUCCESS, FAILURE]}}\n"
        options = ["--seed", "1", "--failures", "found"]
        self.tickwood("test", self.write("t.yaml", test), *options, status=TREE_FAILED)
        self.tickwood("test", "found", status=TREE_FAILED)

    def test_a_checkpoint_is_for_the_same_ports(self):
        given = self.given("<Sleep/>", "nodes: {Sleep: {msec: 1000}}")
        run = ["run", *given, "--scenario", self.write("s.yaml", "ticks: 2"), "--checkpoint", "c"]
        self.tickwood(*run)
        self.tickwood(*run, "--resume")
        self.write("p.yaml", "nodes: {Sleep: {msec: 5}}")
        self.tickwood(*run, "--resume", status=BAD_INPUT)


class NamesakeTest(CommandTest):
    """A team's own node may have the name of a standard one."""

    OWN = '<HysteresisConditionNode sensor="left"/>'
    CROSSED = '<HysteresisConditionNode sensor_value="{x}" high_threshold="1" low_threshold="2"/>'

    def check(self, content, *arguments, **options):
        content = content if content.startswith("<root") else tree_file(content)
        return self.tickwood("check", self.write("t.xml", content), *arguments, **options)

    def test_a_model_wins_unless_it_describes_the_standard_node(self):
        model = '<Action ID="HysteresisConditionNode"><input_port name="sensor"/></Action>'
        self.write("m.xml", f"<root><TreeNodesModel>{model}</TreeNodesModel></root>")
        self.assertEqual(self.check(self.OWN, "--models", "m.xml", "--strict").stderr, "")
        self.write("all.xml", self.tickwood("nodes", "--xml").stdout)
        self.check(self.CROSSED, "--models", "all.xml", status=BAD_INPUT)

    def test_a_mock_wins(self):
        scenario = ["--scenario", self.write("s.yaml", "mocks: {HysteresisConditionNode: SUCCESS}")]
        self.assertEqual(self.check(self.OWN, *scenario).stderr, "")
        self.check(self.CROSSED, *scenario)
        self.tickwood("verify", "t.xml", *scenario)
        self.tickwood("run", "t.xml", *scenario)
        self.write("s.yaml", "mocks: {PublishVelocity: SUCCESS}")
        self.assertEqual(self.check('<PublishVelocity speed="1"/>', *scenario).stderr, "")

    def test_other_ports_are_a_warning_to_check_and_an_error_to_run(self):
        self.assertIn("has other ports or children", self.check(self.OWN).stderr)
        self.tickwood("run", "t.xml", status=BAD_INPUT)
        self.check(self.CROSSED.replace("low_", "lwo_"), status=BAD_INPUT)

    def test_a_tree_that_stands_as_a_tag_wins(self):
        self.check(
            '<root main_tree_to_execute="Main">'
            '<BehaviorTree ID="Main"><HysteresisConditionNode/></BehaviorTree>'
            '<BehaviorTree ID="HysteresisConditionNode"><AlwaysSuccess/></BehaviorTree></root>'
        )
        self.tickwood("run", "t.xml")


class TopicsTest(ParameterTest):
    def test_messages_write_entries_and_replay(self):
        given = self.given(
            f'<Sequence>{WAIT}<Script code="least := min(scan.ranges)"/></Sequence>',
            f"topics:\n  nearest: {NEAREST}\n  scan: {{topic: scan, type: sensor_msgs/LaserScan}}",
        )
        last = self.entries(*given, "--sim", "--record", "run.twr")
        self.assertGreater(last["nearest"], 0)
        self.assertEqual(last["nearest"], last["least"])
        replayed = parse_trace(self.tickwood("replay", "run.twr", "--trace").stdout)
        self.assertEqual(replayed[-1]["blackboard"], last)

    def test_a_latency_from_a_stamp(self):
        send = (
            '<RosPublish type="geometry_msgs/TwistStamped" topic_name="joy" {}/><Sleep msec="20"/>'
        )
        check = '<CheckNetworkLatency max_latency_ms="500" latency_ms="{lag}" reason="{why}"/>'
        old = send.format('message.header.stamp.sec="1"')
        given = self.given(
            f'<Sequence><Sleep msec="3000"/>{send.format("")}{check}{old}'
            f"<Inverter>{check}</Inverter></Sequence>",
            "topics: {lag: {topic: joy, type: geometry_msgs/TwistStamped, "
            'value: "age_ms(message.header.stamp)"}}',
        )
        last = self.entries(*given, "--sim")
        self.assertEqual(last["why"], "high_latency")
        self.assertAlmostEqual(last["lag"], 2030, delta=30)

    def test_a_test_in_the_simulator_is_fed(self):
        body = f'<Sequence>{WAIT}<ScriptCondition code="d > 0"/></Sequence>'
        self.write("tree.xml", tree_file(body))
        test = f"tree: tree.xml\nparameters: {{topics: {{d: {NEAREST}}}}}\n"
        self.tickwood("test", self.write("t.yaml", test + "expect: {status: SUCCESS}"), "--sim")

    def test_a_value_that_cannot_be_worked_out_replaces_the_old_one(self):
        send = '<RosPublish type="sensor_msgs/LaserScan" topic_name="beams" message.ranges="{}"/>'
        entry = NEAREST.replace("topic: scan", "topic: beams")
        given = self.given(
            f"<Sequence>{send.format('[3, 2]')}{WAIT}{(send.format('[]') + WAIT) * 2}</Sequence>",
            f"topics:\n  plain: {entry}\n  wary: {entry[:-1]}, otherwise: 0}}\n"
            f"  first: {entry.replace('min(message.ranges)', 'message.ranges[0]')}\n"
            f"  clear: {entry.replace('min(message.ranges)', 'message.ranges[0] > 1')}\n",
        )
        done = self.tickwood("run", *given, "--sim", "--trace")
        boards = [line["blackboard"] for line in parse_trace(done.stdout)]
        self.assertIn({"plain": 2, "wary": 2, "first": 3, "clear": True}, boards)
        self.assertEqual(boards[-1], {"plain": "nan", "wary": 0, "first": "nan"})
        self.assertIn("a message on 'beams' gives no value for 'first'", done.stderr)

    def test_a_resumed_run_does_not_have_the_last_reading(self):
        given = self.given('<Sleep msec="100000"/>', f"topics:\n  d: {NEAREST}\n")
        given = (*given, "--sim", "--scenario", "s.yaml", "--checkpoint", "saved")
        self.write("s.yaml", "ticks: 30")
        self.assertIn("d", self.entries(*given, "--record", "run.twr"))
        self.tickwood("replay", "run.twr")
        self.write("s.yaml", "ticks: 1")
        self.assertNotIn("d", self.entries(*given, "--resume"))

    def test_they_are_inputs_to_check_and_verify_and_left_to_a_scenario(self):
        topics = f"topics:\n  d: {NEAREST}\n"
        given = self.given('<ScriptCondition code="d > 1"/>', topics)
        self.assertIn("'d'", self.tickwood("check", "tree.xml", "--set", "other=1").stderr)
        self.assertEqual(self.tickwood("check", *given, "--set", "other=1").stderr, "")
        self.tickwood("run", *given, "--scenario", self.write("s.yaml", "blackboard: {d: 2}"))
        body = f'<Sequence><Script code="d := 2"/>{WAIT}<ScriptCondition code="d > 1"/></Sequence>'
        given = self.given(body, topics)
        claim = ["--ltl", "G !failed(ScriptCondition)"]
        self.tickwood("verify", "tree.xml", *claim)
        self.tickwood("verify", *given, *claim, status=TREE_FAILED)
