"""`run --watch`: each saved version of the tree is swapped in while it runs."""

import json
import os
import signal
import subprocess
import time

from harness import (
    BAD_INPUT,
    PATIENCE,
    SIGNALLED,
    SUCCESS,
    TREE_FAILED,
    CommandTest,
    needs_module,
    parse_trace,
    tree_file,
)

ENDLESS = '<Sleep name="Rest" msec="100000000"/>'


def beside(*others):
    return tree_file(f"<Parallel>{''.join(others)}{ENDLESS}</Parallel>")


class WatchTest(CommandTest):
    def wait_for(self, name, words):
        limit = time.monotonic() + PATIENCE
        while words not in (said := (self.folder / name).read_text()):
            self.assertLess(time.monotonic(), limit, said)
            if self.process.poll() is not None:
                self.assertIn(words, (self.folder / name).read_text())
            time.sleep(0.01)
        return said

    def watch(self, content, *arguments, **options):
        if content:
            self.write("tree.xml", content)
        with open(self.folder / "out", "w") as out, open(self.folder / "err", "w") as err:
            self.process = self.start(
                "run",
                "tree.xml",
                "--watch",
                "--trace",
                *arguments,
                stdout=out,
                stderr=err,
                **options,
            )
        self.wait_for("out", '"tick": 2,')

    def save(self, content, answer, name="tree.xml"):
        self.write(name, content)
        return self.wait_for("err", answer)

    def finish(self, status):
        if status > SIGNALLED:
            self.process.send_signal(status - SIGNALLED)
        self.assertEqual(self.process.wait(PATIENCE), status, (self.folder / "err").read_text())
        return parse_trace((self.folder / "out").read_text())

    def test_it_follows_a_parameter_file(self):
        code = "nodes: {{Script: {{code: 'a := {}'}}}}"
        self.watch(beside("<Script/>"), "--parameters", self.write("p.yaml", code.format(1)))
        self.save("nodes: [", "refused, and version 1 goes on", "p.yaml")
        self.save(code.format(2), "version 2 runs", "p.yaml")
        self.wait_for("out", '"a": 2')
        self.finish(SIGNALLED + signal.SIGINT)

    def test_it_follows_each_way_of_saving(self):
        self.watch(beside())
        said = self.save(beside('<Script name="One" code="a := 1"/>'), "version 2 runs")
        self.assertIn("0 changed, 1 added, 0 removed, 0 halted; in: 'One'", said)

        self.write("tree.xml.tmp", b"\xef\xbb\xbf" + beside('<Script code="a += 1"/>').encode())
        os.replace(self.folder / "tree.xml.tmp", self.folder / "tree.xml")
        self.wait_for("err", "version 3 runs")

        os.rename(self.folder / "tree.xml", self.folder / "tree.xml~")
        self.wait_for("err", "refused, and version 3 goes on")
        self.save(beside('<Script code="a += 10"/>'), "version 4 runs")

        self.save(beside()[:40], "refused, and version 4 goes on")
        self.save(tree_file('<ScriptCondition code="a == 12"/>'), "version 5 runs")
        self.assertEqual(self.finish(SUCCESS)[-1]["blackboard"], {"a": 12})

    def test_it_follows_links_and_includes_that_are_yet_to_be_made(self):
        (self.folder / "real").mkdir()
        self.write("real/main.xml", beside())
        (self.folder / "tree.xml").symlink_to("real/main.xml")
        self.watch(None)
        main = beside('<SubTree ID="Part"/>').replace("<Beh", '<include path="new/part.xml"/><Beh')
        main = main.replace("<root", '<root main_tree_to_execute="Main"')
        self.save(main, "cannot include", "real/main.xml")
        (self.folder / "new").mkdir()
        part = tree_file(ENDLESS).replace("Main", "Part")
        self.save(part, "version 2 runs", "new/part.xml")
        self.save(part.replace(ENDLESS, "<AlwaysFailure/>"), "version 3 runs", "new/part.xml")
        self.finish(TREE_FAILED)

    def test_mocks_keep_their_places_and_the_run_is_recorded_saved_and_explained(self):
        scenario = {
            "mocks": {"Go": ["SUCCESS", "RUNNING", "RUNNING"], "Old": "RUNNING"},
            "faults": [{"delay": "Go", "ms": 1, "from_tick": 1000000}],
        }
        go = "<KeepRunningUntilFailure><Go/></KeepRunningUntilFailure>"
        files = ["--record", "run.twr", "--checkpoint", "saved"]
        self.watch(
            beside(go, "<Old/>"), "--scenario", self.write("s", json.dumps(scenario)), *files
        )
        self.save(beside("<AlwaysSuccess/>", go), "version 2 runs")
        self.save(beside(go, '<AlwaysFailure name="Last"/>'), "version 3 runs")
        calls = [call for line in self.finish(TREE_FAILED) for call in line["calls"]]
        self.assertEqual(calls.count("Old:halt"), 1)
        answers = [call[3] for call in calls if call.startswith("Go:") and call != "Go:halt"]
        self.assertEqual("".join(answers), ("SRR" * len(answers))[: len(answers)])
        explanation = self.wait_for("err", "version 3 runs").partition("in: 'Last'")[2]
        self.assertIn("Last", explanation)
        for run in "123":
            self.tickwood("replay", "run.twr", "--run", run)
        resumed = ["run", "tree.xml", "--scenario", "s", "--checkpoint", "saved", "--resume"]
        self.assertIn("already finished", self.tickwood(*resumed, status=TREE_FAILED).stderr)

    def test_a_simulated_robot_drives_on(self):
        spin = '<Spin spin_dist="1000" time_allowance="10000"/>'
        self.watch(beside(spin), "--sim")
        said = self.save(beside("<AlwaysSuccess/>", spin), "version 2 runs")
        self.assertIn("0 halted", said)
        self.assertIn("1 halted; out: ", self.save(beside(), "version 3 runs"))
        self.finish(SIGNALLED + signal.SIGINT)

    def test_the_operator_answers_a_gate_that_an_edit_adds(self):
        self.watch(beside(), "--operator", stdin=subprocess.PIPE)
        self.save(beside('<AlwaysFailure _autonomy="high"/>'), "request 1")
        self.save(beside('<AlwaysFailure name="Other" _autonomy="high"/>'), "request 2")
        print("approve 1", file=self.process.stdin, flush=True)
        self.wait_for("err", "cannot approve")
        print("approve 2", file=self.process.stdin, flush=True)
        self.finish(TREE_FAILED)

    def test_it_needs_a_regular_file(self):
        reader, writer = os.pipe()
        os.write(writer, beside().encode())
        os.close(writer)
        done = self.tickwood("run", "/dev/stdin", "--watch", stdin=reader, status=BAD_INPUT)
        os.close(reader)
        self.assertIn("--watch needs a regular file", done.stderr)

    @needs_module("redland")
    def test_an_edited_query_finds_the_facts_that_were_asserted(self):
        self.write("f.ttl", "<urn:cup> <urn:on> <urn:shelf> .")
        move = '<AssertFact files="f.ttl" subject="urn:cup" predicate="urn:on" object="urn:desk"'

        def asking(pattern):
            query = f'<SemanticQueryCondition files="f.ttl" sparql_query="SELECT * {{ {pattern} }}"'
            guarded = f'<ReactiveSequence>{query} query_result_id="{{it}}"/>{ENDLESS}'
            return tree_file(
                f'<Sequence>{move} replace="true"/>{guarded}</ReactiveSequence></Sequence>'
            )

        self.watch(asking("?target ?p ?o"))
        self.wait_for("out", '"it": "urn:cup"')
        self.save(asking("?s ?p"), "syntax error")
        self.write("tree.xml", asking("?s ?p ?target"))
        self.wait_for("out", '"it": "urn:desk"')
        self.finish(SIGNALLED + signal.SIGINT)
