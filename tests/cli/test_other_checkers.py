"""What `verify --export` writes, and a sample of `make compare`."""

import json
import re
from collections import Counter
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

from checkers import Graph, build_pan, pan_proves
from compare import compare
from formulas import holds
from harness import SUCCESS, TREE_FAILED, CommandTest, headlines, tree_file
from random_cases import MachineCase

GUARDED = '<ReactiveSequence><Condition ID="Clear"/><Drive/></ReactiveSequence>'


class Exports(CommandTest):
    def export(self, name, body, properties, status=TREE_FAILED, **assumed):
        self.write("tree.xml", tree_file(body))
        self.write("p.yaml", json.dumps({"properties": properties, **assumed}, ensure_ascii=False))
        arguments = ("--properties", "p.yaml", "--export", name, "--overwrite")
        done = self.tickwood("verify", "tree.xml", *arguments, status=status)
        self.warnings = [
            line.split(": warning: ")[1] for line in headlines(done) if "export" in line
        ]
        return (self.folder / name).read_text()

    def spin_proves(self, name, claims):
        build_pan(self.folder, name)
        return {claim: pan_proves(self.folder, f"claim_{claim}") for claim in claims}

    def test_spin_sees_whole_ticks_alone(self):
        claims = {
            "first": ("succeeded(Clear) || failed(Clear)", True),
            "together": ("G(running(Drive) -> succeeded(Clear))", True),
            "next": ("G(running(Drive) && X failed(Clear) -> X halted(Drive))", True),
            "now": ("G(running(Drive) && X failed(Clear) -> halted(Drive))", False),
            "late": ("G(running(Drive) -> F[<=30ms] !running(Drive))", True),
            "early": ("G(running(Drive) -> F[<=29ms] !running(Drive))", False),
            "fair": ("G F succeeded(Clear)", True),
            "unfair": ("G F failed(Clear)", False),
        }
        properties = {name: formula for name, (formula, _) in claims.items()}
        body = GUARDED.replace("<Drive/>", '<Timeout msec="30"><Drive/></Timeout>')
        self.export("m.pml", body, properties, fairness={"succeeds": "Clear"})
        expected = {name: verdict for name, (_, verdict) in claims.items()}
        self.assertEqual(self.spin_proves("m.pml", claims), expected)

    def test_spin_agrees_on_gates_and_on_the_operator(self):
        body = """<StateMachine><State name="Check"><Test/>
            <Transition on="SUCCESS" to="Fly" autonomy="high"/><Transition on="FAILURE" to="Check"/>
          </State><State name="Fly"><Go _autonomy="full"/>
            <Transition on="SUCCESS" to="SUCCESS"/><Transition on="FAILURE" to="Fly"/>
          </State></StateMachine>"""
        claims = {
            "node": ({"gated": "Go"}, True),
            "state": ("G(X started(Fly) -> approved(Fly) || autonomy(high))", False),
            "answered": ("G(waiting(Fly) -> F started(Fly))", True),
        }
        properties = {name: formula for name, (formula, _) in claims.items()}
        self.export("m.pml", body, properties, operator={"levels": "high", "answers": True})
        expected = {name: verdict for name, (_, verdict) in claims.items()}
        self.assertEqual(self.spin_proves("m.pml", claims), expected)

    def test_spin_takes_long_tables_and_ticks_with_many_paths(self):
        checks = "".join(f'<ForceSuccess><Condition ID="C{n}"/></ForceSuccess>' for n in range(50))
        body = f'<Sequence>{checks}<Sleep msec="90000"/></Sequence>'
        claims = {
            "ends": "G F succeeded(Sleep)",
            "sleeps": "G !(failed(C49) && X X running(Sleep))",
        }
        self.assertIn("target_of_1[", self.export("m.pml", body, claims))
        self.assertEqual(self.spin_proves("m.pml", claims), {"ends": True, "sleeps": False})

    def test_with_no_formula_each_leaf_has_variables(self):
        model = self.export("m.pml", GUARDED, {"e": {"check": "errors"}}, SUCCESS)
        graph = Graph(model)
        driving = {"succeeded(Clear), node #1", "running(Drive), node #2"}
        stopped = {"failed(Clear), node #1", "halted(Drive), node #2"}
        self.assertTrue(graph.after(graph.after({0}, driving), stopped))
        self.assertFalse(graph.after({0}, stopped))

    def test_spin_takes_hundreds_of_atoms(self):
        body = "<Sequence>" + "".join(f'<Condition ID="C{n}"/>' for n in range(110)) + "</Sequence>"
        model = self.export("m.pml", body, {"e": {"check": "errors"}}, SUCCESS)
        model += "ltl claim_after { [] (failed_C109 -> succeeded_C0) }\n"
        self.write("m.pml", model + "ltl claim_never { [] !failed_C109 }\n")
        self.assertEqual(
            self.spin_proves("m.pml", ["after", "never"]), {"after": True, "never": False}
        )

    def test_states_that_no_atom_tells_apart_are_merged(self):
        body = '<Sequence><AlwaysSuccess/><Sleep msec="1000"/></Sequence>'
        for formula, vertices in (("F failed(Sleep)", 1), ("G running(Sleep)", 101)):
            graph = Graph(self.export("m.pml", body, {"it": formula}))
            self.assertEqual(len(graph.tables["ends_tick"]), vertices)

    def test_names_stay_text(self):
        names = ["a */ b /* c", "a b c", "a-b-c", "]]><x>&amp; --", "전진", "후진", "U", "until \\"]
        body = "<Sequence>" + "".join(f"<Go name={quoteattr(n)}/>" for n in names) + "</Sequence>"
        in_turn = zip(names[1:], names[:-1], strict=True)
        formula = (
            "G(" + " && ".join(f"(running('{a}') -> !running('{b}'))" for a, b in in_turn) + ")"
        )
        properties = {"odd */\n<name>": formula}
        model = self.export("m.pml", body, properties, SUCCESS)
        self.assertEqual(
            len(set(re.findall(r"^bool (running\w+);", model, re.M | re.A))), len(names)
        )
        self.assertEqual(self.spin_proves("m.pml", ["odd_name"]), {"odd_name": True})

        smv = self.export("m.smv", body, properties, SUCCESS)
        self.assertRegex(re.sub(r"--.*", "", smv), r"(?a)\A[\w\s()\[\]:;=&|!?<>-]*\Z")
        document = ElementTree.fromstring(self.export("m.xml", body, properties, SUCCESS))
        self.assertIn("/* running(']]><x>&amp; --') */", document.findtext("declaration"))
        self.assertIn("running('전진')", document.findtext("queries/query/comment"))

    def test_smv_looks_only_at_the_ends_of_ticks(self):
        properties = {"a": "G X failed(Clear)", "b": {"ctl": "AG EF[<=10ms] running(Drive)"}}
        model = self.export("m.smv", GUARDED, properties)
        self.assertEqual(
            re.findall(r"^\w+SPEC .*", model, re.M),
            [
                "LTLSPEC NAME claim_a := (!tick) U (tick & "
                "((G (tick -> (X ((!tick) U (tick & failed_Clear)))))))",
                "CTLSPEC NAME claim_b := A [ !tick U (tick & (AG (tick -> "
                "(running_Drive | (EX E [ !tick U (tick & running_Drive) ]))))) ]",
            ],
        )

    def test_uppaal_has_a_clock_and_its_four_kinds_of_query(self):
        properties = {
            "a": "G !(failed(Clear) && running(Drive))",
            "b": {"ctl": "AF failed(Clear)"},
            "c": "G(running(Drive) -> F halted(Drive))",
            "d": "G(failed(Clear) -> F[<=110ms] halted(Drive))",
        }
        document = ElementTree.fromstring(self.export("m.xml", GUARDED, properties, period_ms=20))
        self.assertIn("const int PERIOD = 20;", document.findtext("declaration"))
        self.assertEqual(
            [formula.text for formula in document.iter("formula")],
            [
                "A[] Tree.Ticked imply (!(failed_Clear and running_Drive))",
                "A<> Tree.Ticked and failed_Clear",
                "(Tree.Ticked and running_Drive) --> (Tree.Ticked and halted_Drive)",
                "A[] (Tree.Ticked and is_due_3) imply waited_3 < 100",
            ],
        )

    def test_what_a_format_cannot_state_is_left_out_with_a_warning(self):
        for name, claim, why in (
            ("m.pml", {"ctl": "AG failed(Clear)"}, "no CTL"),
            ("m.pml", "G[<=1s] failed(Clear)", "too long for Spin"),
            ("m.smv", {"ctl": "AG failed(Clear)"}, "LTL alone"),
            ("m.xml", {"ctl": "EG failed(Clear)"}, "UPPAAL states only"),
            ("m.xml", "G F failed(Clear)", "no fairness"),
        ):
            with self.subTest(name=name, claim=claim):
                fairness = {"succeeds": "Clear"}
                model = self.export(name, GUARDED, {"it": claim}, fairness=fairness)
                self.assertNotRegex(model, "claim_it|<query>")
                self.assertEqual([why in warning for warning in self.warnings], [True])


class Comparison(CommandTest):
    def test_the_judge_of_counterexamples_follows_the_loop(self):
        a, b = ("atom", "a"), ("atom", "b")
        ticks = [{"a"}, {"a", "b"}, set()]
        self.assertTrue(holds(("G", ("F", b)), ticks, 1))
        self.assertFalse(holds(("G", ("F", b)), ticks, 2))
        self.assertTrue(holds(("X", ("X", ("X", b))), ticks, 1))
        self.assertTrue(holds(("&&", ("U", a, b), ("R", b, a)), ticks, 2))
        self.assertFalse(holds(("||", ("R", a, b), ("G<=", 2, a)), ticks, 0))

    def test_a_sample_agrees_with_spin_and_with_real_runs(self):
        tally = Counter()
        self.assertEqual(list(compare(20, 20, self.folder, tally)), [])
        self.assertEqual(tally["agreed with Spin"], 20)
        self.assertTrue(tally["proved"] and tally["violated"], tally)

    def test_so_does_one_with_machines_and_an_operator(self):
        tally = Counter()
        self.assertEqual(list(compare(0, 10, self.folder, tally, kind=MachineCase)), [])
        self.assertEqual(tally["agreed with Spin"], 10)
        self.assertTrue(tally["proved"] and tally["violated"], tally)
