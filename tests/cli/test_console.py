"""`--console`, as its page sees it."""

import json
import random
import signal
import socket
from pathlib import Path

from console_client import FINAL, TEXT, UPGRADE, Closed, Console, Page
from harness import (
    BAD_INPUT,
    PATIENCE,
    SIGNALLED,
    TREE_FAILED,
    CommandTest,
    needs_module,
    tree_file,
)

SOURCE = Path(__file__).resolve().parents[2]

# Ticks 1 to 5 count, and tick 6 halts Drive and fails.
GUARDED = """<ReactiveSequence><Script name="Count" code="n += 1"/>
<ScriptCondition name="Low" code="n &lt; 6"/><Drive speed="{n}" lane="left"/></ReactiveSequence>"""
GUARDED_SCENARIO = {"period_ms": 2, "blackboard": {"n": 0}, "mocks": {"Drive": ["RUNNING"]}}
FOREVER = """<Sequence><Script code="n := 0"/><ReactiveSequence><Script code="n += 1"/>
<ScriptCondition name="Safe" code="true"/><Move/></ReactiveSequence></Sequence>"""


@needs_module("websockets")
class ConsoleTest(CommandTest):
    def launch(self, *arguments):
        self.process = self.start(*arguments, "--console")
        self.console = Console(self.process.stderr.readline())

    def watch(self, body, scenario=None, *arguments):
        self.launch(*self.run_arguments(body, scenario), *arguments)
        return self.open_page()

    def open_page(self):
        page = Page(self.console)
        self.addCleanup(page.close)
        return page

    def interrupt(self, status):
        self.process.send_signal(signal.SIGINT)
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        self.assertEqual(self.process.returncode, status, stderr)
        return stdout

    def wait_for_the_end(self, page):
        run = page.until("runs", lambda m: m["runs"] and m["runs"][-1]["ended"])["runs"][-1]
        return page.until("frame", lambda frame: frame["tick"] == run["lastTick"])


class ViewTest(ConsoleTest):
    def test_a_run_that_has_ended_stays_to_be_looked_at(self):
        page = self.watch(GUARDED, GUARDED_SCENARIO)
        frame = self.wait_for_the_end(page)
        self.assertEqual((frame["tick"], frame["time"], frame["statuses"]), (6, 0.01, "FSFH"))
        self.assertEqual(page.types[0], "hello")
        self.assertEqual(page.last["hello"]["mode"], "live")
        self.assertEqual(page.last["runs"]["runs"][0]["status"], "FAILURE")
        n = page.number("entries", "n")
        self.assertEqual(
            page.values["n"], {"entry": n, "text": "6", "number": 6, "writer": 1, "tick": 6}
        )
        drive = page.last["tree"]["nodes"][3]
        self.assertEqual((drive["parent"], drive["kind"], drive["line"]), (0, "action", 2))
        self.assertCountEqual(
            [(port["name"], port.get("entry"), port.get("value")) for port in drive["ports"]],
            [("speed", n, None), ("lane", None, "left")],
        )
        self.assertEqual(page.last["tree"]["nodes"][2]["ports"][0]["value"], "n < 6")
        timeline = page.until("timeline", lambda message: any(message["failures"]))
        self.assertEqual(timeline["failures"], [0, 0, 0, 0, 0, 6])
        self.assertEqual(timeline["halts"], [0, 0, 0, 0, 0, 6])

        self.assertEqual(page.seek(3)["statuses"], "RSSR")
        self.assertEqual(page.values["n"]["text"], "3")
        self.assertEqual(page.seek(0)["statuses"], "iiii")
        page.send("plot", run=1, entries=[n])
        self.assertEqual(page.next("series", lambda m: len(m["max"]) == 6)["max"], [*range(1, 7)])
        page.send("explain", id=7, run=1, tick=0, node=None)
        answer = page.next("explanation")
        self.assertEqual((answer["id"], answer["tick"], answer["path"]), (7, 6, [0, 2]))
        self.assertRegex(self.process.stderr.readline(), "^The tree failed at tick 6 ")
        while "until Ctrl-C" not in (line := self.process.stderr.readline()):
            self.assertTrue(line)
        self.assertEqual(self.interrupt(TREE_FAILED), "FAILURE after 6 ticks\n")

    def test_a_counterexample_can_be_watched(self):
        tree = self.write("tree.xml", tree_file('<Timeout msec="20"><Drive/></Timeout>'))
        options = ["--ltl", "G !halted(Drive)", "--counterexample", "bad.yaml"]
        self.tickwood("verify", tree, *options, status=TREE_FAILED)
        self.launch("run", tree, "--scenario", "bad.yaml")
        frame = self.wait_for_the_end(self.open_page())
        self.assertEqual((frame["tick"], frame["statuses"]), (3, "FH"))

    def test_any_seek_in_a_recording_shows_what_the_run_did(self):
        """Ask's result must be known at each later tick, though no checkpoint holds it."""
        ticks, period = 9000, 700
        body = (
            "<Sequence><Fallback><Ask/><AlwaysSuccess/></Fallback><ReactiveSequence>"
            '<Script code="n += 1"/><Drive/></ReactiveSequence></Sequence>'
        )
        mocks = {"Ask": ["FAILURE", "SUCCESS"], "Drive": ["RUNNING"] * (period - 1) + ["SUCCESS"]}
        scenario = {"ticks": ticks, "blackboard": {"n": 0}, "mocks": mocks}
        trace = self.trace(body, scenario, "--record", "run.twr")
        self.launch("replay", "run.twr")
        page = self.open_page()
        self.assertEqual(self.wait_for_the_end(page)["tick"], ticks)
        self.assertEqual(page.last["hello"]["mode"], "replay")
        for tick in [*random.Random(5).sample(range(1, ticks), 25), period, period + 1, 1]:
            statuses = page.seek(tick)["statuses"]
            ask = "fs"[(tick - 1) // period % 2]
            self.assertEqual(statuses[2], ask.upper() if tick % period == 1 else ask, tick)
            self.assertEqual(statuses[0], trace[tick - 1]["status"][0])
            self.assertEqual(page.values["n"]["number"], trace[tick - 1]["blackboard"]["n"])
        page.send("plot", run=1, entries=[page.number("entries", "n")])
        series = page.next("series", lambda message: message["max"][-1:] == [ticks])
        self.assertEqual(series["ticksPerBucket"], 16)
        self.assertEqual(series["min"], [*range(1, ticks, 16)])
        self.interrupt(0)

    def test_names_and_values_of_any_bytes_and_size_arrive_as_text(self):
        body = '<Script name="&lt;b&gt;&quot;é" code="a := odd; b := long"/>'
        page = self.watch(body, None, "--set", b"odd=a\xffb", "--set", "long=" + "é" * 5000)
        self.wait_for_the_end(page)
        self.assertEqual(page.last["tree"]["nodes"][0]["name"], '<b>"é')
        self.assertEqual(page.values["a"]["text"], "a\ufffdb")
        self.assertEqual(page.values["b"]["text"], "é" * 500 + "…")

    def test_a_recording_has_the_simulators_world_at_each_tick(self):
        body = '<Sequence><ComputePathToPose goal="{goal}" path="{p}"/><FollowPath path="{p}"/>'
        self.run_tree(
            f"<Timeout msec='5000'>{body}</Sequence></Timeout>",
            None,
            "--sim",
            "--record",
            "run.twr",
            status=TREE_FAILED,
        )
        self.launch("replay", "run.twr")
        page = self.open_page()
        end = self.wait_for_the_end(page)["scene"]
        site = page.last["site"]
        self.assertLess(page.types.index("site"), page.types.index("frame"))
        self.assertEqual(sum(site["cells"][1::2]), site["width"] * site["height"])
        self.assertIn("kitchen", [place["name"] for place in site["landmarks"]])
        start, middle = page.seek(1)["scene"], page.seek(300)["scene"]
        self.assertEqual(len({tuple(scene["robot"]) for scene in (start, middle, end)}), 3)
        self.assertEqual(start["path"], [])
        self.assertGreater(len(middle["path"]), 2)
        self.assertGreater(len(end["trail"]), len(start["trail"]))
        goal = page.values["goal.pose.position.x"]
        self.assertAlmostEqual(goal["number"], middle["path"][-1][0], delta=0.2)
        page.send("plot", run=1, entries=[goal["entry"]])
        self.assertEqual(page.next("series", lambda m: m["max"])["max"][0], goal["number"])

    def test_a_field_that_the_tree_names_is_listed_once(self):
        make = '<RosMessage type="geometry_msgs/Point" output="{p}" _post="near := p.x"/>'
        self.run_tree(make, {}, "--record", "run.twr")
        self.launch("replay", "run.twr")
        page = self.open_page()
        self.wait_for_the_end(page)
        names = [entry["name"] for entry in page.last["tree"]["entries"]]
        self.assertCountEqual(names, ["p", "near", "p.x", "p.y", "p.z"])

    def test_playing_a_recording_stops_at_a_breakpoint(self):
        body = '<Sequence><Drive/><Sleep msec="100"/></Sequence>'
        scenario = {"ticks": 100, "mocks": {"Drive": ["RUNNING"] * 19 + ["SUCCESS"]}}
        self.run_tree(body, scenario, "--record", "run.twr")
        self.launch("replay", "run.twr")
        page = self.open_page()
        page.send("breakpoint", run=1, node=page.number("nodes", "Sleep"), breaks=True)
        for start, stop in [(1, 20), (20, 50), (85, 100)]:
            page.seek(start)
            page.until("debugger", lambda message: message["cause"] is None)
            page.send("seek", run=1, tick=100, playing=True)
            page.until("frame", lambda frame, stop=stop: frame["tick"] == stop)
            if stop != 100:
                page.until("debugger", lambda message: message["cause"] == 2)
        page.send("pause")
        self.assertIn("cannot be controlled", page.next("error")["text"])


class ControlTest(ConsoleTest):
    def test_a_breakpoint_is_taken_before_the_first_tick(self):
        page = self.watch(GUARDED, GUARDED_SCENARIO, "--paused")
        self.assertEqual(page.until("frame")["tick"], 0)
        page.send("breakpoint", run=1, node=3, breaks=True)
        page.until("debugger", lambda message: message["paused"] and message["marks"])
        page.send("resume")
        page.until("debugger", lambda message: message["cause"] == 3)
        page.until("frame", lambda frame: frame["tick"] == 1)
        page.send("breakpoint", run=1, node=3, breaks=False)
        page.send("step")
        page.until("frame", lambda frame: frame["tick"] == 2)
        page.send("force", run=1, node=2, result="FAILURE", once=True)
        page.send("resume")
        self.assertEqual(self.wait_for_the_end(page)["tick"], 3)
        self.interrupt(TREE_FAILED)

    def test_a_pause_and_a_breakpoint_outlast_an_edit(self):
        scenario = {**GUARDED_SCENARIO, "period_ms": 5}
        page = self.watch(GUARDED, scenario, "--paused", "--watch")
        page.until("frame")
        page.send("breakpoint", run=1, node=3, breaks=True)
        page.until("debugger", lambda message: message["marks"])
        self.write("tree.xml", tree_file(GUARDED.replace("<Script ", "<AlwaysSuccess/><Script ")))
        page.until("tree", lambda tree: len(tree["nodes"]) == 5)
        page.send("resume")
        page.until("debugger", lambda message: message["cause"] == 4)
        page.until("frame", lambda frame: frame["tick"] == 1)
        self.interrupt(SIGNALLED + signal.SIGINT)

    def test_on_the_clock_a_pause_halts_and_forcing_needs_leave(self):
        page = self.watch(FOREVER)
        page.until("frame", lambda frame: frame["statuses"][-1] == "R")
        self.assertEqual([page.last["hello"][k] for k in ("pauseHalts", "canForce")], [True, False])
        page.send("force", run=1, node=page.number("nodes", "Safe"), result="FAILURE", once=False)
        self.assertIn("--allow-control", page.next("error")["text"])
        page.send("pause")
        page.until("frame", lambda frame: frame["statuses"][-1] == "H")
        page.send("resume")
        page.until("frame", lambda frame: frame["statuses"][-1] == "R")
        self.interrupt(SIGNALLED + signal.SIGINT)

        page = self.watch(FOREVER, None, "--allow-control")
        page.send("force", run=1, node=page.number("nodes", "Safe"), result="FAILURE", once=False)
        self.wait_for_the_end(page)
        self.interrupt(TREE_FAILED)

    def test_malformed_commands_are_answered_with_errors(self):
        page = self.watch(GUARDED, GUARDED_SCENARIO, "--paused")
        page.until("frame")
        commands = [
            {"type": "seek", "run": 1, "tick": 1},
            {"type": "explain", "id": 1, "run": 1, "tick": 0, "node": 0},
            {"type": "plot", "run": 1, "entries": [0]},
            {"type": "breakpoint", "run": 1, "node": 3, "breaks": True},
            {"type": "force", "run": 1, "node": 3, "result": "SUCCESS", "once": True},
        ]
        bad = [{**c, key: wrong} for c in commands for key in c for wrong in ("x", {}, [[]])]
        bad += [{**c, key: -1} for c in commands for key in c if key != "id"]
        bad += [{**c, key: 4} for c in commands for key in ("run", "node") if key in c]
        bad += [{"type": "plot", "run": 1, "entries": entries} for entries in ([9], [0] * 17)]
        texts = [b"", b"{", b"[]", b"null", b"[" * 4000]
        for text in texts + [json.dumps(command).encode() for command in bad]:
            page.send_bytes(text)
            self.assertTrue(page.next("error")["text"], text)
        page.send_bytes(b'{"type": ', TEXT)
        page.send_bytes(b'"step"}', FINAL)
        page.until("frame", lambda frame: frame["tick"] == 1)
        with self.assertRaises((Closed, ConnectionError)):
            page.send_bytes(b" " * (2**20 + 1))
            page.next("nothing")
        self.assertEqual(self.open_page().until("frame")["tick"], 1)
        self.interrupt(SIGNALLED + signal.SIGINT)


class AccessTest(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.launch(*self.run_arguments("<AlwaysSuccess/>"))

    def test_a_socket_needs_the_token_and_the_consoles_own_host_and_origin(self):
        token, port = self.console.token, self.console.port
        wrong = token[:-1] + ("1" if token[-1] == "0" else "0")
        for query, headers, status in [
            (token, {}, 101),
            (token, {"Origin": f"http://127.0.0.1:{port}"}, 101),
            (token, {"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 101),
            ("", {}, 403),
            (wrong, {}, 403),
            (token[:-1], {}, 403),
            (token + "0", {}, 403),
            (token, {"Origin": "null"}, 403),
            (token, {"Origin": "http://127.0.0.1:1"}, 403),
            (token, {"Origin": "http://" + "a" * 500}, 403),
            (token, {"Host": "site.invalid", "Origin": "http://site.invalid"}, 403),
            (token, {"Host": f"localhost.site.invalid:{port}"}, 403),
            (token, {"Host": "localhost:1.site.invalid"}, 403),
        ]:
            with self.subTest(query=query, headers=headers):
                response = self.console.request(f"/socket?token={query}", {**UPGRADE, **headers})
                self.assertEqual(response.status, status)

    def test_it_serves_its_own_files_and_no_others(self):
        request = self.console.request
        front = f"/?token={self.console.token}"
        for path, file in [(front, "index.html"), ("/protocol.js", "protocol.js")]:
            response = request(path)
            self.assertEqual(response.body, (SOURCE / "web" / file).read_bytes())
            self.assertIn("default-src 'none'", response.headers["Content-Security-Policy"])
            self.assertIn("frame-ancestors 'none'", response.headers["Content-Security-Policy"])
            self.assertEqual(response.headers["X-Content-Type-Options"], "nosniff")
            self.assertEqual(response.headers["Referrer-Policy"], "no-referrer")
        self.assertEqual(request("/").status, 403)
        self.assertEqual(request(front, {"Host": "site.invalid"}).status, 403)
        self.assertEqual(request(front, method="POST").status, 403)
        self.assertEqual(request("/tree.xml").status, 404)

    def test_it_listens_on_loopback_alone_and_says_if_the_port_is_taken(self):
        rows = [
            line.split()
            for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()
        ]
        port = f":{self.console.port:04X}"
        listening = [row[1] for row in rows if row[1].endswith(port) and row[3] == "0A"]
        self.assertEqual(listening, [f"{socket.htonl(0x7F000001):08X}{port}"])
        for given, complaint in [(str(self.console.port), "cannot listen"), ("65536", "65535")]:
            done = self.run_tree(
                "<Move/>", None, "--console", "--console-port", given, status=BAD_INPUT
            )
            self.assertIn(complaint, done.stderr)
            self.assertNotIn("started", done.stdout + done.stderr)

    def test_a_ninth_page_is_refused_until_one_leaves(self):
        pages = [self.open_page() for _ in range(9)]
        self.assertEqual([page.status for page in pages], [101] * 8 + [503])
        pages[0].close()
        pages[1].seek(pages[1].until("frame")["tick"])
        self.assertEqual(self.open_page().until("tree")["name"], "Main")


class LoadTest(ConsoleTest):
    def test_ten_thousand_statuses_change_at_every_tick(self):
        body = f'<ParallelAll max_failures="9999">{"<Flip/>" * 9999}</ParallelAll>'
        scenario = {"ticks": 10**6, "period_ms": 50, "mocks": {"Flip": ["SUCCESS", "FAILURE"]}}
        page = self.watch(body, scenario)
        for _ in range(8):
            frame = page.next("frame", lambda frame: frame["tick"])
            self.assertEqual(frame["statuses"], "FS"[frame["tick"] % 2] * 10000)
        self.interrupt(SIGNALLED + signal.SIGINT)

    def test_a_page_that_does_not_read_holds_nothing_up_and_gets_no_backlog(self):
        """A frame has 100 kB, so the sockets' buffers hold only a few."""
        code = ";".join(f"copy{i} := long" for i in range(100))
        scenario = {"ticks": 10**6, "period_ms": 20, "blackboard": {"long": "x" * 1000}}
        idle = self.watch(f'<Script code="{code}"/>', scenario)
        page = self.open_page()
        frames = [page.next("frame") for _ in range(40)]
        self.assertEqual(len(frames[-1]["values"]), 100)
        idle.until("frame", lambda late: late["tick"] >= frames[-1]["tick"])
        self.assertLess(idle.types.count("frame"), 15)
        self.interrupt(SIGNALLED + signal.SIGINT)
