"""The command line, `check` and `nodes`."""

from pathlib import Path
from xml.etree import ElementTree

from harness import BAD_INPUT, PLUGIN, CommandTest, headlines, tree_file

DOCS = Path(__file__).resolve().parents[2] / "docs"
JAZZY = "--nav2", "jazzy", "--interfaces", str(DOCS.parent / "src/sim/interfaces")
NAV2_PAGE = (DOCS / "nav2.md").read_text(encoding="utf-8")

# The arguments, the message, and a part of its suggestion.
MISUSES = [
    ("rnu", "unknown command 'rnu'", "did you mean 'run'?"),
    ("frobnicate", "unknown command 'frobnicate'", "tickwood --help"),
    ("--verison", "unknown option '--verison'", "did you mean '--version'?"),
    ("run", "'run' needs a TREE", "tickwood run --help"),
    ("check --strict", "'check' needs a FILE", ""),
    ("run a b", "unexpected argument 'b'", ""),
    ("nodes a", "unexpected argument 'a'", ""),
    ("run a --senario=b", "'run' has no option '--senario'", "did you mean '--scenario'?"),
    ("run a -trace", "'run' has no option '-trace'", "did you mean '--trace'?"),
    ("check a --record b", "'check' has no option '--record'", "tickwood check --help"),
    ("run a --scenario", "--scenario needs a value: FILE", ""),
    ("run a --tree=", "--tree needs a value: ID", ""),
    ("run a --trace=yes", "--trace takes no value", ""),
    ("run a --tree A --tree B", "--tree is given twice", ""),
    ("run a --dialect 5", "--dialect must be 3 or 4, not '5'", ""),
    ("check a --nav2 foxy", "--nav2 must be humble, jazzy or lyrical, not 'foxy'", ""),
    ("run a --set speed", "--set needs KEY=VALUE, not 'speed'", ""),
    ("run a --set =1", "--set needs KEY=VALUE, not '=1'", ""),
    ("run a --period 5 --scenario b", "--period does not go with --scenario", "period_ms"),
    (
        "run a --period 5s",
        "--period must be a number of milliseconds from 0.000001 to 86400000, not '5s'",
        "",
    ),
]


class UsageTest(CommandTest):
    def test_version(self):
        self.assertRegex(self.tickwood("--version").stdout, r"^tickwood \d+\.\d+\.\d+\n$")

    def test_no_arguments_give_the_help_as_an_error(self):
        self.assertEqual(self.tickwood(status=BAD_INPUT).stderr, self.tickwood("--help").stdout)

    def test_every_command_has_help_and_the_manual_has_its_options(self):
        manual = (DOCS / "commands.md").read_text(encoding="utf-8")
        reports = "explain", "render", "export", "profile"
        for command in ("run", "serve", "sim", "check", "nodes", *reports):
            self.assertIn(f"\n  {command} ", self.tickwood("--help").stdout)
            text = self.tickwood(command, "--help").stdout
            self.assertIn(f"Usage: tickwood {command} ", text)
            for line in text.split("Options:\n")[1].splitlines():
                self.assertIn(f"`{line.split()[0]}", manual)

    def test_misuses(self):
        for arguments, message, suggestion in MISUSES:
            with self.subTest(arguments):
                done = self.tickwood(*arguments.split(), status=BAD_INPUT)
                self.assertEqual(headlines(done), [f"tickwood: error: {message}"])
                self.assertIn(suggestion, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_two_dashes_end_the_options(self):
        self.tickwood("run", "--", self.write("--trace", tree_file("<AlwaysSuccess/>")))


class CheckTest(CommandTest):
    def test_a_sound_file_gives_one_line(self):
        done = self.tickwood("check", self.write("a.xml", tree_file("<AlwaysSuccess/>")))
        self.assertEqual((done.stdout, done.stderr), ("1 file checked: 0 errors, 0 warnings\n", ""))

    def test_every_file_is_checked_on_its_own(self):
        files = [
            self.write("a.xml", tree_file("<Inverter/>")),
            "absent.xml",
            self.write("b.xml", tree_file("<Move/>")),
            self.write("c.xml", tree_file("<AlwaysSuccess/>")),
        ]
        done = self.tickwood("check", *files, status=BAD_INPUT)
        self.assertEqual([line.split(":")[0] for line in headlines(done)], files[:3])
        self.assertEqual(done.stdout, "4 files checked: 2 errors, 1 warning\n")

    def test_strict_wants_a_model_or_a_plugin(self):
        check = ["check", "--strict", self.write("a.xml", tree_file("<Move/>"))]
        models = '<root><TreeNodesModel><Action ID="Move"/></TreeNodesModel></root>'
        self.tickwood(*check, status=BAD_INPUT)
        self.tickwood(*check, "--models", self.write("models.xml", models))
        self.tickwood(*check, "--plugin", PLUGIN)


class NodesTest(CommandTest):
    def test_the_committed_reference_is_up_to_date(self):
        self.assertEqual(
            (DOCS / "nodes.md").read_text(encoding="utf-8"),
            self.tickwood("nodes").stdout,
            "run: build/tickwood nodes > docs/nodes.md",
        )

    def test_a_plugins_types_are_listed_without_their_private_ports(self):
        text = self.tickwood("nodes", "--plugin", PLUGIN).stdout
        self.assertIn("### Locate\n\nFinds the robot.\n", text)
        self.assertIn("| `pose` | out | Pose |", text)
        self.assertIn("| `speed` | in | number | `0.5` | a \\| b |", text)
        self.assertNotIn("secret", text)

    def test_the_ros_nodes_of_a_release_are_listed_when_asked_for(self):
        plain = self.tickwood("nodes").stdout
        done = self.tickwood("nodes", *JAZZY)
        self.assertTrue(done.stdout.startswith(plain))
        self.assertEqual(done.stderr, "")
        self.assertIn("### Spin\n\nTurns on the spot.\n\n- An action.\n", done.stdout)
        self.assertIn("| `spin_dist` | in | number | `1.57` |", done.stdout)
        self.assertNotIn("### ValidatePath", done.stdout)
        self.assertIn("\n- ValidatePath: ", done.stdout)

    def test_the_generic_nodes_are_listed_with_their_settings_but_have_no_model(self):
        sections = self.tickwood("nodes", *JAZZY).stdout.split("\n### ")
        named = {section.partition("\n")[0]: section for section in sections}
        for name, port in [
            ("RosAction", "stop_timeout"),
            ("RosCancel", "server_timeout"),
            ("RosService", "service_name"),
            ("RosPoll", "max_age_msec"),
            ("RosPublish", "qos"),
            ("RosSubscribe", "condition"),
            ("RosMessage", "output"),
        ]:
            self.assertIn("| `type` | in | text | required |", named[name])
            self.assertIn(f"| `{port}` |", named[name])
        self.assertNotIn("RosAction", [node.get("ID") for node in self.model(*JAZZY)])

    def test_missing_interfaces_are_named(self):
        done = self.tickwood("nodes", "--xml", "--nav2", "jazzy", env={})
        self.assertIn("nav2_msgs/action/FollowPath", done.stderr)
        self.assertIn('"GoalUpdated"', done.stdout)

    def model(self, *arguments):
        text = self.tickwood("nodes", "--xml", *arguments).stdout
        return list(ElementTree.fromstring(text).find("TreeNodesModel"))

    def test_a_model_has_each_type_once_in_the_form_of_its_release(self):
        for release, wraps in ("jazzy", "true"), ("lyrical", "false"):
            types = self.model("--nav2", release, "--plugin", PLUGIN)
            named = {node.get("ID"): node for node in types}
            self.assertEqual(len(named), len(types))
            self.assertEqual(named["RoundRobin"][0].get("default"), wraps)
            self.assertEqual("PauseResumeController" in named, release == "lyrical")
            self.assertEqual(named["Locate"].tag, "Action")
            self.assertEqual(named["Finally"].tag, "Control")
            self.assertNotIn("Sequence", named)

    def test_a_node_files_texts_stay_text_in_a_model(self):
        words = '</x> & "y"'
        port = f"text: {{field: message.data, default: '{words}'}}"
        nodes = f"Say:\n  publish: std_msgs/String\n  ports:\n    {port}\n"
        types = self.model("--nodes", self.write("nodes.yaml", nodes))
        say = next(node for node in types if node.get("ID") == "Say")
        self.assertEqual(say[0].attrib, {"name": "text", "type": "std::string", "default": words})

    def test_leaves_load_with_every_port_spelled_out_as_groot_saves_them(self):
        leaves = ElementTree.Element("Sequence")
        for node in self.model(*JAZZY):
            ports = {port.get("name"): port.get("default", "") for port in node}
            for name in "service_name", "parent", "child":
                ports |= {name: "x"} if name in ports else {}
            if node.tag in ("Action", "Condition") and node.get("ID") in NAV2_PAGE:
                ElementTree.SubElement(leaves, node.get("ID"), ports)
        self.assertGreater(len(leaves), 45)
        body = ElementTree.tostring(leaves, encoding="unicode")
        self.tickwood("check", "--strict", *JAZZY, self.write("a.xml", tree_file(body)))
