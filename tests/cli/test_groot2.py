"""`--groot2`, and through it the debugger in the command's loops."""

import json
import socket
import time
from pathlib import Path

from groot2_client import (
    FAILED,
    IDLE,
    IDLE_FROM,
    REPLACE,
    RUNNING,
    SUCCEEDED,
    hook,
    unlocking,
    zmq,
)
from groot2_harness import ROOT, Groot2Test
from harness import (
    BAD_INPUT,
    PATIENCE,
    PLUGIN,
    RUN_TIME_ERROR,
    TREE_FAILED,
    column,
    parse_trace,
    tree_file,
)
from test_machine_reports import MOCKS, SURVEY

WITH_SUBTREES = """<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence name="a &lt;b&gt; &amp; &quot;c&quot;">
      <Script code="count := 3; speed := 0.5; word := 'né'; ready := true"/>
      <SubTree ID="Errand" name="first" goal="{count}"/>
      <SubTree ID="Errand" goal="{count}"/>
      <Move _skipIf="count &lt; 0"/>
      <AlwaysSuccess/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Errand">
    <Fallback><AlwaysFailure/><Script code="own := goal + 1"/></Fallback>
  </BehaviorTree>
</root>"""
MOVE = 11


class Monitoring(Groot2Test):
    def setUp(self):
        super().setUp()
        self.launch("run", self.write("t.xml", WITH_SUBTREES), "--plugin", PLUGIN)
        self.await_tree()
        self.await_status(MOVE, RUNNING)

    def test_the_tree_has_uids_paths_ports_and_models(self):
        root = self.client.tree()
        self.assertEqual(
            [(tree.get("ID"), tree.get("_fullpath")) for tree in root.findall("BehaviorTree")],
            [("Main", ""), ("Errand", "first"), ("Errand", "Errand::7")],
        )
        nodes = {int(node.get("_uid")): node for node in root.findall(".//*[@_uid]")}
        self.assertEqual(sorted(nodes), list(range(1, 13)))
        self.assertEqual(nodes[ROOT].get("name"), 'a <b> & "c"')
        self.assertEqual(
            nodes[3].attrib, {"ID": "Errand", "_fullpath": "first", "_uid": "3", "goal": "{count}"}
        )
        self.assertEqual((nodes[MOVE].tag, nodes[MOVE].get("_skipIf")), ("Move", "count < 0"))
        models = {model.get("ID"): model for model in root.find("TreeNodesModel")}
        self.assertEqual(set(models), {node.tag for node in nodes.values()})
        self.assertEqual(models["Script"].find("input_port").get("name"), "code")

    def test_statuses_say_what_idle_nodes_last_did(self):
        errand = [SUCCEEDED, IDLE_FROM + SUCCEEDED, IDLE_FROM + FAILED, IDLE_FROM + SUCCEEDED]
        expected = [RUNNING, SUCCEEDED, *errand, *errand, RUNNING, IDLE]
        self.assertEqual(self.client.statuses(), dict(enumerate(expected, 1)))

    def test_each_subtree_has_a_blackboard(self):
        main = {"count": 3, "speed": 0.5, "word": "né", "ready": True}
        self.assertEqual(self.client.boards("Main", "unknown"), {"Main": main})
        self.assertEqual(self.client.boards("first"), {"first": {"own": 4}, "ROOT": main})
        self.assertIsNone(self.client.boards("unknown"))

    def test_malformed_requests_get_an_error(self):
        client = self.client
        for parts, words in [
            ([b""], "wrong request header"),
            ([b"\2T12345"], "wrong request header"),
            ([b"\2?1234"], "not recognized"),
            ([b"\2B1234"], "2 parts"),
            ([b"\2I1234", b"{}", b"", b""], "2 parts"),
            ([b"\2I1234", b""], "end of file"),
            ([b"\2I1234", b"[" * 100_000], "depth"),
            ([b"\2I1234", b"[1]"], "Expected object"),
            ([b"\2U1234", b'{"uid": 1, "position": 0}'], "desired_status"),
            ([b"\2r1234", b"pause"], "'start' or 'stop'"),
        ]:
            self.assertIn(words, self.refusal(client.exchange, *parts))
        for wrong, words in [
            (hook(0), "not found"),
            (hook(13), "not found"),
            (hook(2**32 + 1), "not found"),
            (hook("1"), "Expected integer"),
            (hook(1, mode=2), "mode"),
            (hook(1, status="FINE"), "not a status"),
            (hook(1, position=1), "only before a node"),
            (hook(ROOT, REPLACE, "SUCCESS"), "only a leaf"),
            (hook(MOVE, REPLACE, "SUCCESS"), "--allow-control"),
        ]:
            self.assertIn(words, self.refusal(client.ask, "I", wrong))
        self.assertIn("not found", self.refusal(client.remove, MOVE))
        self.assertIn("not found", self.refusal(client.unlock, MOVE))
        self.assertEqual(client.hooks(), [])
        self.assertEqual(self.interrupt()[1], ["started", "halted", "stopped"])

    def test_messages_without_zeromqs_greeting_are_not_taken(self):
        """They are all that a web page could send, in a request that starts with 'P'."""

        def frame(content, more):
            return bytes([len(content) + 1, more]) + content

        request = b"POST /".ljust(1 + ord("P"), b"x")
        request += frame(b"", 1) + frame(b"\2I1234", 1)
        request += frame(json.dumps(hook(2)).encode(), 0)
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as page:
            page.sendall(request)
            try:
                while answer := page.recv(1000):
                    self.assertNotIn(b"\2I1234", answer)
            except ConnectionResetError:
                pass
        self.assertEqual(self.client.hooks(), [])

    def test_it_listens_on_loopback_only(self):
        rows = [row.split() for row in Path("/proc/net/tcp").read_text().splitlines()]
        listening = {row[1] for row in rows if row[3] == "0A"}
        self.assertLessEqual({f"0100007F:{self.port + i:04X}" for i in (0, 1)}, listening)

    def test_a_client_that_takes_no_replies_holds_nothing_up(self):
        deaf = self.client.connect(zmq.DEALER, self.port)
        self.addCleanup(deaf.close, 0)
        for _ in range(500):
            deaf.send_multipart([b"", b"\2T1234"])
        self.assertEqual(self.client.statuses()[MOVE], RUNNING)
        self.interrupt()

    def test_a_port_that_is_taken_is_refused(self):
        options = ["--groot2", "--groot2-port", str(self.port)]
        done = self.run_tree("<Move/>", None, *options, status=BAD_INPUT)
        self.assertIn("already in use", done.stderr)
        self.assertNotIn("started", done.stderr)


class LiveHooks(Groot2Test):
    def test_a_breakpoint_holds_its_action_and_stops_the_others(self):
        client = self.paused(
            "<Parallel><Move/><Sequence><Sleep msec='1'/><Move/></Sequence></Parallel>"
        )
        client.ask("I", hook(5))
        client.unlock(ROOT)
        self.await_notice(5)
        self.await_status(2, IDLE_FROM + RUNNING)
        self.assertIn("--allow-control", self.refusal(client.unlock, 5, "SUCCESS"))
        self.assertEqual(self.interrupt()[1], ["started", "halted", "stopped"])

    def test_an_action_that_will_not_stop_for_a_pause_is_an_error(self):
        client = self.paused("<Parallel><Stuck/><Move/></Parallel>")
        client.ask("I", hook(3))
        client.send("U", unlocking(ROOT))
        self.assertEqual(self.finish(RUN_TIME_ERROR)[1], ["started", "halted"])

    def test_a_paused_run_goes_on_from_its_checkpoint(self):
        body = "<Sequence><Chat/><Parallel><Move/><Move/></Parallel></Sequence>"
        client = self.paused(body, "--checkpoint", "state")
        client.ask("I", hook(5))
        client.unlock(ROOT)
        self.await_notice(5)
        self.assertIn("chatter", self.interrupt()[0])
        self.paused(body, "--checkpoint", "state", "--resume").unlock(ROOT)
        self.await_status(5, RUNNING)
        self.assertNotIn("chatter", self.interrupt()[0])

    def test_an_unlock_lets_the_action_start(self):
        client = self.paused("<Sequence><Move/></Sequence>")
        client.ask("I", [hook(2)])
        client.unlock(ROOT)
        self.await_notice(2)
        self.assertEqual(client.hooks(), [hook(2)])
        client.unlock(2, remove=True)
        self.assertEqual(self.process.stderr.readline(), "started\n")
        self.assertEqual(client.hooks(), [])

    def test_a_forced_action_stops_first_and_is_recorded(self):
        client = self.paused("<Move/>", "--allow-control", "--trace", "--record", "r.twr")
        client.unlock(ROOT)
        self.await_status(ROOT, RUNNING)
        client.send("I", hook(ROOT, REPLACE, "FAILURE"))
        trace, words = self.finish(TREE_FAILED)
        self.assertEqual(words, ["started", "halted", "stopped"])
        replayed = self.start("replay", "r.twr", "--trace").communicate(timeout=PATIENCE)[0]
        self.assertEqual(replayed, trace)

    def test_a_client_that_leaves_or_is_lost_does_not_resume_the_robot(self):
        client = self.paused("<Sequence><Move/><Move/></Sequence>", "--allow-control")
        client.ask("I", hook(2))
        client.unlock(ROOT)
        self.await_notice(2)
        client.ask("A")
        client.ask("I", [hook(2), hook(3, REPLACE, "FAILURE")])
        self.await_notice(2)
        client.close()
        silence = 5.5  # any request would be a heartbeat
        time.sleep(silence)
        while self.connect().hooks():
            silence *= 2
            self.assertLess(silence, PATIENCE)
            time.sleep(silence)
        self.await_notice(2)
        self.client.unlock(2, "SUCCESS")
        self.await_status(3, RUNNING)
        self.assertEqual(self.interrupt()[1], ["started", "halted", "stopped"])


class VirtualHooks(Groot2Test):
    BODY = (
        "<Sequence><Go/><Fallback><Check/><Go name='again'/></Fallback><Go name='last'/></Sequence>"
    )
    MOCKS = {"Go": ["RUNNING", "SUCCESS"], "Check": ["SUCCESS"]}

    def play(self, **more):
        return self.paused(self.BODY, "--trace", scenario={"mocks": self.MOCKS, **more})

    def test_a_pause_leaves_the_run_as_it_would_have_been(self):
        client = self.play()
        client.ask("I", hook(3))
        client.unlock(ROOT)
        self.await_notice(3)
        self.assertIn("held before its start", self.refusal(client.unlock, 3, "FAILURE"))
        self.assertIn('"tick": 1', self.process.stdout.readline())
        client.send("X")
        plain = self.trace(self.BODY, {"mocks": self.MOCKS})
        self.assertEqual(parse_trace(self.finish()[0]), plain[1:])

    def test_results_are_forced_and_transitions_kept(self):
        client = self.play(period_ms=20)
        self.assertAlmostEqual(int(client.ask("r", "start")) / 1e6, time.time(), delta=PATIENCE)
        client.ask("I", [hook(4, REPLACE, "FAILURE", once=True), hook(6)])
        client.unlock(ROOT)
        self.await_notice(4, 6)
        self.await_status(6, RUNNING)
        self.assertEqual(client.hooks(), [hook(6)])
        self.assertEqual(
            client.transitions()[:6],
            [(0, 1, RUNNING), (0, 2, RUNNING), (20_000, 2, SUCCEEDED)]
            + [(20_000, 3, RUNNING), (20_000, 4, FAILED), (20_000, 5, RUNNING)],
        )
        self.assertEqual(client.transitions(), [])
        self.assertEqual(
            column(parse_trace(self.interrupt()[0]), "calls"),
            [["Go:RUNNING"], ["Go:SUCCESS", "again:RUNNING"], ["again:SUCCESS"]],
        )

    def test_hooks_are_changed_disabled_and_removed(self):
        client = self.play()
        client.ask("I", [hook(uid) for uid in (2, 3, 5, 6)])
        client.ask("I", [hook(2, enabled=False), hook(5, REPLACE, "FAILURE")])
        client.remove(3)
        expected = [hook(2, enabled=False), hook(5, REPLACE, "FAILURE"), hook(6)]
        self.assertEqual(client.hooks(), expected)
        self.assertIn("not waiting", self.refusal(client.unlock, 6))
        client.unlock(ROOT)
        self.assertEqual(next(uid for uid in iter(client.notice, 0) if uid != ROOT), 6)
        client.send("R", {"uid": 6, "position": 0})
        self.finish()

    def test_the_simulated_world_stands_still(self):
        body = "<Sequence><Wait wait_duration='1'/><Spin spin_dist='1'/></Sequence>"
        client = self.paused(body, "--sim")
        client.ask("I", hook(3))
        client.unlock(ROOT)
        self.await_notice(3)
        self.assertRegex(self.interrupt()[0], r"0\.0 m in 1\.\d s")


class Edits(Groot2Test):
    def test_it_shows_the_new_version(self):
        client = self.launch(*self.run_arguments("<Sequence><Move/></Sequence>"), "--watch")
        self.await_tree()
        self.await_status(2, RUNNING)
        self.write("tree.xml", tree_file("<Sequence><AlwaysSuccess/><Move/></Sequence>"))
        self.wait_until(lambda: client.statuses().get(3) == RUNNING)
        self.assertEqual(self.interrupt()[1].count("started"), 1)


class Machines(Groot2Test):
    def test_it_shows_a_machine_as_a_tree(self):
        client = self.paused(SURVEY, "--real-time", scenario={"ticks": 99999, "mocks": MOCKS})
        client.unlock(1)
        self.await_status(4, RUNNING)
        transition = client.tree().find(".//Transition")
        self.assertEqual(
            transition.attrib,
            {"name": "Check->Fly", "_uid": "4", "on": "SUCCESS", "to": "Fly", "autonomy": "high"},
        )
        self.interrupt()


class Options(Groot2Test):
    def test_a_tree_with_too_many_nodes_is_refused(self):
        self.write("t.xml", tree_file(f"<Sequence>{'<AlwaysSuccess/>' * 65535}</Sequence>"))
        done = self.tickwood("run", "t.xml", "--groot2", "--groot2-port", "0", status=BAD_INPUT)
        self.assertIn("at most 65535 nodes", done.stderr)

    def test_options_that_would_do_nothing_are_refused(self):
        for options, words in [
            (["--paused"], "--paused needs"),
            (["--allow-control"], "--allow-control needs"),
            (["--groot2-port", "0"], "--groot2-port needs"),
            (["--groot2", "--groot2-port", "65535"], "from 0 to 65534"),
            (["--groot2", "--groot2-port", "x"], "from 0 to 65534"),
        ]:
            self.assertIn(words, self.run_tree("<Move/>", None, *options, status=BAD_INPUT).stderr)
