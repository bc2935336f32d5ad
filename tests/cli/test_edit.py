"""The editor's server: what it tells, how it saves, and its runs."""

import os
import resource
import signal
import stat

from console_client import UPGRADE
from editing import EditTest
from harness import BAD_INPUT, PATIENCE, PLUGIN, SIGNALLED, needs_module, tree_file

PART = '<root><BehaviorTree ID="Part"><AlwaysSuccess/></BehaviorTree></root>'
PLAIN = tree_file("<Sequence><AlwaysSuccess/></Sequence>")
MODELS = """<root BTCPP_format="4"><TreeNodesModel><Action ID="Grip">
<input_port name="force" type="double" default="2">In N, &lt; 9</input_port>
<output_port name="failure_outcome" outcomes="slipped; empty"/>
</Action></TreeNodesModel></root>"""
MACHINE = """<StateMachine><State name="Check"><Look/>
<Transition on="SUCCESS" to="Fly" autonomy="high"/></State>
<State name="Fly"><Script code="n := 1"/><Transition on="SUCCESS" to="SUCCESS"/></State>
</StateMachine>"""


def touch(page):
    page.do("set", element=page.find("Sequence"), name="name", value="Mine")


TOUCHED = PLAIN.replace("<Sequence>", '<Sequence name="Mine">').encode()


@needs_module("websockets")
class TellingTest(EditTest):
    def test_the_outline_is_as_written(self):
        page = self.edit(
            tree_file('\n<!-- Why -->\n<Action ID="Go" _autonomy="high" to="a<b"/> <!-- So -->\n')
        )
        self.assertEqual(page.types, ["hello", "palette", "document"])
        self.assertEqual(
            page.document["elements"][2:],
            [
                {
                    "parent": 1,
                    "tag": "Action",
                    "type": "Go",
                    "attributes": [["ID", "Go"], ["_autonomy", "high"], ["to", "a<b"]],
                    "line": 3,
                    "comment": "Why\nSo",
                }
            ],
        )
        self.assertEqual(page.document["main"], 1)

    def test_findings_are_those_of_check_and_follow_the_edits(self):
        page = self.edit(
            tree_file('<Sequence><Sleep msec="soon"/><Script code="x := y"/></Sequence>')
        )
        [error] = [each for each in page.document["findings"] if each["severity"] == "error"]
        self.assertEqual((error["element"], error["attribute"]), (page.find("Sleep"), "msec"))
        page.do("set", element=error["element"], name="msec", value="5")
        page.do("save")
        told = [
            f"tree.xml:{each['line']}:{each['column']}: warning: {each['message']} [{each['rule']}]"
            for each in page.document["findings"]
        ]
        checked = self.tickwood("check", "tree.xml").stderr.splitlines()
        self.assertTrue(told)
        self.assertEqual(told, [line for line in checked if line.startswith("tree.xml")])

    def test_the_palette_has_every_source(self):
        models = self.write("models.xml", MODELS)
        page = self.edit(tree_file('<Odd x="{y}"/>'), "--models", models, "--plugin", PLUGIN)
        types = page.types_by_name()
        names = ["StateMachine", "Locate", "FollowPath", "Grip", "Main", "Odd"]
        self.assertEqual(
            [types[name]["origin"] for name in names],
            ["builtin", "added", "provided", "model", "tree", "unknown"],
        )
        self.assertEqual(
            types["Grip"]["ports"][0],
            {
                "name": "force",
                "direction": "in",
                "type": "double",
                "default": "2",
                "description": "In N, < 9",
            },
        )
        self.assertEqual([p["name"] for p in types["Locate"]["ports"]], ["pose", "speed", "label"])
        self.assertEqual([p["name"] for p in types["Main"]["ports"]], ["y"])
        self.assertEqual(types["Grip"]["outcomes"], ["slipped", "empty"])
        self.assertNotIn("FollowObject", types)  # which only a later Nav2 has
        self.assertEqual(types["Inverter"]["maxChildren"], 1)
        self.assertIn(
            ["off", "low", "high", "full"], [p.get("choices") for p in types["Transition"]["ports"]]
        )
        page.do("addTree", file=0, name="Dock")
        self.assertEqual(page.types_by_name()["Dock"]["kind"], "subtree")
        self.assertEqual(page.document["main"], page.find("BehaviorTree", ID="Main"))

    def test_keys_are_those_in_scope(self):
        page = self.edit("""<root BTCPP_format="4" main_tree_to_execute="A">
<BehaviorTree ID="A"><SubTree ID="B" given="{outer}" _post="top := 1"/></BehaviorTree>
<BehaviorTree ID="B"><Sleep msec="{own}"/></BehaviorTree></root>""")
        keys = page.ask("keys", element=page.find("Sleep"))["keys"]
        self.assertEqual(
            {key["name"]: key["written"] for key in keys},
            {"own": False, "given": True, "@outer": False, "@top": True},
        )

    def test_a_file_that_does_not_parse_can_be_mended(self):
        page = self.edit(b"<root>\r\n<!-- caf\xe9 -->\r\n<BehaviorTree>\r\n</root>\r\n")
        self.assertIsNone(page.document["files"][0]["root"])
        self.assertEqual(page.document["findings"][0]["line"], 4)
        text = page.text().replace("\r\n", "\n").replace("</root>", "</BehaviorTree>\n</root>")
        page.do("setText", file=0, text=text)
        self.assertEqual(
            self.saved(page),
            b"<root>\r\n<!-- caf\xe9 -->\r\n<BehaviorTree>\r\n</BehaviorTree>\r\n</root>\r\n",
        )

    def test_an_edit_on_an_old_revision_is_refused(self):
        first, second = self.edit(PLAIN), self.open_page()
        touch(first)
        self.assertEqual(second.ask("delete", element=2)["cause"], "stale")
        self.assertEqual(second.document, first.document)

    def test_bad_commands_change_nothing(self):
        page = self.edit(PLAIN)
        good = {"type": "delete", "element": 3}
        for kind, members in [
            ("explode", {"element": 2}),
            ("delete", {"element": 4}),
            ("delete", {"element": -1}),
            ("delete", {"element": 0}),
            ("move", {"element": 2, "parent": 3, "before": None}),
            ("insert", {"parent": 1, "before": 3, "node": {"tag": "A"}}),
            ("insert", {"parent": 2, "before": None, "node": {"tag": "A/><B"}}),
            ("wrap", {"element": 2, "node": {"tag": "A", "attributes": [["a", ""], ["a", ""]]}}),
            ("wrap", {"element": 2, "node": 7}),
            ("set", {"element": 2, "name": 'a="1" b', "value": ""}),
            ("set", {"element": 2, "name": "a", "value": "\x07" * 100_000}),
            ("batch", {"edits": [good, good]}),
            ("addTree", {"file": 0, "name": "Main"}),
            ("undo", {}),
        ]:
            page.refusal(kind, **members)
        page.send_bytes(b"[")
        self.assertIsNone(page.receive()["id"])
        self.assertEqual((page.text(), page.document["revision"]), (PLAIN, 1))

    def test_only_its_own_page_gets_in(self):
        self.edit(PLAIN)
        socket = f"/socket?token={self.console.token}"
        self.assertEqual(self.console.request("/editor/protocol.js").status, 200)
        for path, headers in [
            ("/socket?token=" + "0" * 32, {}),
            (socket, {"Origin": "http://other.invalid"}),
            (socket, {"Host": "other.invalid"}),
        ]:
            self.assertEqual(self.console.request(path, {**UPGRADE, **headers}).status, 403)


@needs_module("websockets")
class SavingTest(EditTest):
    def test_permissions_and_links_stay(self):
        real = self.folder / self.write("real.xml", PLAIN)
        real.chmod(0o640)
        (self.folder / "tree.xml").symlink_to("real.xml")
        page = self.launch("tree.xml")
        touch(page)
        self.assertTrue(page.document["files"][0]["unsaved"])
        self.assertEqual(self.saved(page, "real.xml"), TOUCHED)
        self.assertFalse(page.document["files"][0]["unsaved"])
        self.assertEqual(stat.S_IMODE(real.stat().st_mode), 0o640)
        self.assertEqual(sorted(os.listdir(self.folder)), ["real.xml", "tree.xml"])
        (self.folder / "tree.xml").unlink()
        (self.folder / "tree.xml").symlink_to(self.write("other.xml", TOUCHED))
        page.do("undo")
        self.assertIn("another file", page.refusal("save", overwrite=True))

    def test_a_change_on_the_disk_is_not_overwritten(self):
        page = self.edit(PLAIN)
        touch(page)
        theirs = self.folder / self.write("tree.xml", PLAIN + "\n")
        self.assertEqual(page.ask("save")["cause"], "changed")
        self.assertEqual(theirs.read_text(), PLAIN + "\n")
        page.do("reload")
        self.assertEqual(page.text(), PLAIN + "\n")
        page.do("undo")
        self.write("tree.xml", PLAIN + "\n\n")
        self.assertEqual(page.ask("save")["cause"], "changed")
        self.write("tree.xml", PLAIN + "<!-- while the question was open -->")
        self.assertEqual(page.ask("save", overwrite=True)["cause"], "changed")
        page.do("save", overwrite=True)
        self.assertEqual(theirs.read_bytes(), TOUCHED)

    def edit_two(self):
        """Both have edits, and the second is the longer."""
        self.write("part.xml", PART)
        page = self.edit(PLAIN, "part.xml")
        touch(page)
        page.do("setText", file=1, text=PART + " " * 5000)
        return page

    def test_each_changed_file_is_asked_about(self):
        page = self.edit_two()
        self.write("tree.xml", PLAIN + "\n")
        (self.folder / "part.xml").unlink()
        self.assertIn("'tree.xml' has changed", page.refusal("save"))
        self.assertIn("'part.xml' has changed", page.refusal("save", overwrite=True))
        page.do("save", overwrite=True)
        self.assertEqual((self.folder / "tree.xml").read_bytes(), TOUCHED)

    def test_a_reload_keeps_the_edits_of_the_other_files(self):
        page = self.edit_two()
        self.write("part.xml", PART + "\n")
        page.do("reload")
        self.assertEqual((page.text(0).encode(), page.text(1)), (TOUCHED, PART + "\n"))

    def test_a_full_disk_keeps_every_file_and_the_edits(self):
        page = self.edit_two()
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (4096, limits[1]))
        self.assertIn("cannot save 'part.xml'", page.refusal("save"))
        files = {path.name: path.read_text() for path in self.folder.iterdir()}
        self.assertEqual(files, {"tree.xml": PLAIN, "part.xml": PART})
        resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, limits)
        self.assertEqual(self.saved(page), TOUCHED)

    def test_a_file_with_the_name_of_a_draft_is_left_alone(self):
        other = self.folder / self.write("tree.xml.partial", "notes")
        page = self.edit(PLAIN)
        touch(page)
        self.assertEqual(self.saved(page), TOUCHED)
        self.assertEqual(other.read_text(), "notes")

    def test_a_new_file_is_made_by_the_first_save(self):
        (self.folder / "tree.xml").symlink_to("new.xml")
        page = self.launch("tree.xml")
        page.do("insert", parent=1, before=None, node={"tag": "AlwaysSuccess"})
        self.assertFalse((self.folder / "new.xml").exists())
        page.do("save")
        self.tickwood("run", "new.xml")

    def test_what_cannot_be_a_file_is_refused(self):
        for arguments in [["."], ["none/tree.xml"], ["a.xml", "./a.xml"]]:
            self.assertIn("cannot edit", self.tickwood("edit", *arguments, status=BAD_INPUT).stderr)

    def test_an_include_is_written_only_if_it_is_named(self):
        whole = tree_file('<SubTree ID="Part"/>').replace(
            "<Beh", '<include path="./part.xml"/><Beh'
        )
        self.write("part.xml", PART)
        page = self.edit(whole)
        tree = page.find("BehaviorTree", ID="Part")
        self.assertIn("read-only", page.refusal("rename", element=tree, to="Bit"))
        self.assertIn("read-only", page.refusal("setText", file=1, text=""))
        self.assertEqual(page.text(1), PART)
        page = self.edit(whole, "part.xml")
        page.do("rename", element=tree, to="Bit")
        self.assertEqual(page.document["findings"], [])
        self.assertEqual(self.saved(page).decode(), whole.replace("Part", "Bit"))
        self.assertEqual(self.saved(page, "part.xml").decode(), PART.replace("Part", "Bit"))

    def test_ctrl_c_warns_and_then_prints_the_edits(self):
        page = self.edit(PLAIN)
        touch(page)
        self.process.send_signal(signal.SIGINT)
        self.assertIn("unsaved edits", self.process.stderr.readline())
        self.assertEqual(page.text().encode(), TOUCHED)
        self.process.send_signal(signal.SIGINT)
        stdout, _ = self.process.communicate(timeout=PATIENCE)
        self.assertEqual(self.process.returncode, SIGNALLED + signal.SIGINT)
        self.assertEqual(stdout.encode(), TOUCHED)
        self.assertEqual((self.folder / "tree.xml").read_text(), PLAIN)


@needs_module("websockets")
class RunningTest(EditTest):
    def test_parameters_count_in_its_checks_and_runs_but_are_not_saved(self):
        tree = tree_file("<Sleep/>")
        page = self.edit(tree, "--parameters", self.write("p.yaml", "nodes: {Sleep: {msec: 20}}"))
        self.assertEqual(page.document["findings"], [])
        self.assertEqual(len(page.ask("run", scenario=None)["ticks"]), 3)
        os.mkfifo(self.folder / "pipe")
        refusal = page.ask("run", scenario="parameters: pipe")["findings"][0]
        self.assertIn("not a regular file", refusal["message"])
        self.assertEqual(self.saved(page), tree.encode())

    def test_the_unsaved_text_runs_against_the_scenario(self):
        scenario = "{period_ms: 500, mocks: {Drive: [RUNNING, FAILURE]}}"
        page = self.edit(PLAIN, "--scenario", self.write("it.yaml", scenario))
        self.assertEqual(page.last["hello"]["scenario"], scenario)
        drive = page.do("insert", parent=2, before=None, node={"tag": "Drive"})
        ran = page.ask("run", scenario=None)
        self.assertEqual(
            [(tick["time"], tick["status"], dict(tick["statuses"])) for tick in ran["ticks"]],
            [(0, "RUNNING", {2: "r", 3: "s", drive: "r"}), (0.5, "FAILURE", {2: "f", drive: "f"})],
        )
        self.assertEqual(page.ask("run", scenario="{}")["ticks"][0]["status"], "SUCCESS")
        self.assertEqual(page.ask("run", scenario="\nticks: few")["findings"][0]["line"], 2)

    def test_a_gate_waits_until_it_is_approved(self):
        page = self.edit(tree_file(MACHINE))
        ticks = page.ask("run", scenario="events: [{tick: 3, approve: true}]")["ticks"]
        gate = page.find("Transition")
        self.assertEqual([tick["waiting"] for tick in ticks], [[gate], [gate], [], []])
        self.assertEqual(ticks[-1]["values"], [["n", "1"]])

    def test_a_plugins_leaf_is_not_called(self):
        page = self.edit(tree_file("<Stuck/>"), "--plugin", PLUGIN)
        ticks = page.ask("run", scenario=None)["ticks"]
        self.assertEqual([tick["status"] for tick in ticks], ["SUCCESS"])

    def test_an_endless_run_is_cut_and_an_error_has_its_element(self):
        page = self.edit(tree_file("<KeepRunningUntilFailure><Go/></KeepRunningUntilFailure>"))
        self.assertTrue(page.ask("run", scenario=None)["cut"])
        page.do("set", element=3, name="_skipIf", value="missing > 1")
        ran = page.ask("run", scenario=None)
        self.assertEqual((ran["ticks"][-1]["status"], ran["findings"][-1]["element"]), ("ERROR", 3))
