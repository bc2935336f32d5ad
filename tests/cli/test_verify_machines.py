"""State machines, gates and the operator under `verify`, `timing` and `test`."""

import json
from pathlib import Path

from harness import BAD_INPUT, TREE_FAILED, headlines, tree_file
from verifying import PROVED, VIOLATED, VerifyTest, with_subtree

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/machines"
ENDS = '<Transition on="SUCCESS" to="SUCCESS"/><Transition on="FAILURE" to="FAILURE"/>'
SPELLED = "G(X started(Fly) -> approved(Fly) || autonomy(high) || autonomy(full))"
ALL_LEVELS = ["off", "low", "high", "full"]


def survey(more="", check="<PreFlight/>"):
    return f"""<StateMachine name="Survey">
      <State name="Check">{check}{more}
        <Transition on="SUCCESS" to="Fly" autonomy="high"/>
        <Transition on="FAILURE" to="FAILURE"/>
      </State>
      <State name="Fly"><Patrol/>
        <Transition on="SUCCESS" to="SUCCESS"/>
        <Transition on="FAILURE" to="Check" autonomy="full"/>
      </State>
    </StateMachine>"""


def with_timeout(node):
    return f"""<StateMachine name="M">
      <State name="Try">{node}<Transition on="timeout" to="Late"/>{ENDS}</State>
      <State name="Late"><Apologise/>{ENDS}</State>
    </StateMachine>"""


class MachineTest(VerifyTest):
    def holds(self, body, claim, *arguments, **assumed):
        """A violation must replay."""
        report = self.any_report(
            body,
            "--counterexample",
            "bad.yaml",
            *arguments,
            properties={"properties": {"it": claim}, **assumed},
        )
        self.result = report["properties"][-1]
        self.assertEqual(report["warnings"], [])
        self.assertIn(self.result["verdict"], ("proved", "violated"))
        return self.result["verdict"] == "proved"

    def refusal(self, body, properties):
        return headlines(self.verify(body, properties=properties, status=BAD_INPUT))[-1]


class Gates(MachineTest):
    def test_a_gated_state_never_starts_unapproved_until_a_second_way_leads_in(self):
        operator = {"levels": ALL_LEVELS, "may": ["refuse", "lock", "preempt"]}
        side_door = survey('<Transition if="hurry" to="Fly"/>')
        for claim in (SPELLED, {"gated": "Fly"}, {"check": "gates"}):
            with self.subTest(claim=claim):
                self.assertTrue(self.holds(survey(), claim, operator=operator))
                self.assertEqual(self.result["warnings"], [])
                self.assertFalse(self.holds(side_door, claim, operator=operator))

    def test_an_approval_counts_for_one_visit(self):
        loop = survey().replace('to="Check" autonomy="full"', 'to="Fly"')
        self.assertTrue(self.holds(loop, "approved(Fly) R !started(Fly)"))
        self.assertFalse(self.holds(loop, {"gated": "Fly"}))
        self.assertFalse(self.holds(survey(), {"gated": "Check"}))

    def test_a_gated_node_is_proved_where_its_approval_is_not_used_at_once(self):
        body = '<RateController hz="20"><Land _autonomy="full"/></RateController>'
        operator = {"levels": ["high", "full"]}
        self.assertTrue(self.holds(body, {"check": "gates"}, operator=operator))
        self.assertTrue(self.holds(body, "G(started(Land) -> approved(Land))"))
        self.assertFalse(self.holds(body, "G(started(Land) -> approved(Land))", operator=operator))

    def test_many_waiting_gates_add_few_states(self):
        ways = "".join(
            f'<Transition if="true" to="Fly" autonomy="high" name="W{n}"/>' for n in range(20)
        )
        self.assertTrue(self.holds(survey(ways), {"check": "gates"}))
        self.assertLess(self.result["states"], 200)
        # Each of these has passed or not, and a tick looks at them one by one.
        side_by_side = "<ParallelAll>" + '<AlwaysSuccess _autonomy="high"/>' * 8 + "</ParallelAll>"
        self.assertTrue(self.holds(side_by_side, {"check": "gates"}))
        self.assertLess(self.result["states"], 8 * 2**8)

    def test_bad_names_are_refused(self):
        for claim, words in (
            ("G !waiting(Patrol)", "'Patrol' is no transition"),
            ("G !waiting(Flu)", "has no node 'Flu'"),
            ("G autonomy(medium)", "a level is off, low, high or full"),
            ({"gated": "Patrol"}, "is no state, and has no gate"),
            ({"gated": []}, "no gated state or node"),
        ):
            with self.subTest(claim=claim):
                self.assertIn(words, self.refusal(survey(), {"properties": {"it": claim}}))
        self.assertIn("no gated", self.refusal("<A/>", {"properties": {"it": {"check": "gates"}}}))
        self.assertIn("an order", self.refusal(survey(), {"operator": {"may": "pause"}}))
        self.assertIn("'operator'", self.refusal(survey(), {"operator": "nobody"}))
        self.assertIn("no leaf", self.refusal(survey(), {"mocks": {"Check->Fly": "SUCCESS"}}))

    def test_a_path_tells_a_state_from_a_leaf_of_its_name(self):
        body = survey(check='<Sequence><Wait/><Check _autonomy="high"/></Sequence>')
        self.assertTrue(self.holds(body, "started(Survey/Check)"))
        self.assertFalse(self.holds(body, "started(Check/Check)"))


class Operator(MachineTest):
    def test_waiting_is_a_deadlock_only_without_an_operator(self):
        body, progress = survey('<Transition if="false" to="Fly"/>'), {"check": "progress"}
        self.assertTrue(self.holds(body, progress))
        self.assertFalse(self.holds(body, progress, operator="none"))
        self.assertIn("deadlock", self.result["reason"])
        self.assertIn("the level is low, and there is no operator", self.result["assumptions"])
        self.assertTrue(self.holds(body, progress, "--autonomy", "full", operator="none"))

    def test_requests_are_answered_only_if_that_is_assumed(self):
        gate = '<Sequence><PreFlight/><Fly _autonomy="high"/></Sequence>'
        claim = "G(succeeded(PreFlight) -> F started(Fly))"
        for body in (survey(), gate):
            self.assertFalse(self.holds(body, claim))
            self.assertTrue(self.holds(body, claim, operator={"answers": True}))
            self.assertFalse(self.holds(body, "G F !running(Fly)", operator={"answers": True}))
        self.assertFalse(self.holds(gate, claim, operator={"answers": True, "may": "refuse"}))

    def test_each_order_is_given_only_where_it_is_allowed(self):
        for order, claim in (
            ("refuse", "G !refused(Fly)"),
            ("lock", "G(waiting(Fly->SUCCESS) -> X(succeeded(Survey) -> approved(Fly->SUCCESS)))"),
            ("force", "G(halted(PreFlight) -> !X started(Fly))"),
            ("preempt", "G !(forced(Survey) && halted(Patrol))"),
        ):
            with self.subTest(order=order):
                self.assertTrue(self.holds(survey(), claim))
                self.assertFalse(self.holds(survey(), claim, operator={"may": order}))
                self.assertIn(f"{order}: ", (self.folder / "bad.yaml").read_text())

    def test_a_counterexample_tells_of_the_operator(self):
        self.write("s.yaml", "{autonomy: 'off', events: [{tick: 9, autonomy: full}]}")
        formula = "G !(approved(Fly) && X (autonomy(full) && started(Fly)))"
        arguments = ("--scenario", "s.yaml", "--ltl", formula, "--counterexample", "bad.yaml")
        done = self.verify(survey(), *arguments, status=VIOLATED)
        self.assertRegex(
            done.stdout,
            r"(?s)autonomy off.*Check->Fly waiting\n.*operator: approve Check->Fly.*autonomy full",
        )
        self.assertNotIn("does not replay", done.stdout + done.stderr)


class Outcomes(MachineTest):
    def test_an_unknown_leaf_may_give_what_a_transition_names_unless_it_is_mocked(self):
        body, claim = with_timeout("<Dock/>"), "G !started(Late)"
        self.assertFalse(self.holds(body, claim))
        self.assertIn("outcome: timeout", (self.folder / "bad.yaml").read_text())
        self.assertTrue(self.holds(body, claim, mocks={"Dock": ["SUCCESS", "FAILURE"]}))
        self.assertFalse(self.holds(body, claim, mocks={"Dock": ["FAILURE", "timeout"]}))

    def test_a_model_limits_them_to_those_that_it_declares(self):
        for declared, is_proved in (("blocked", True), ("blocked;timeout", False)):
            self.write(
                "models.xml",
                '<root BTCPP_format="4"><TreeNodesModel><Action ID="Dock">'
                f'<output_port name="failure_outcome" outcomes="{declared}"/>'
                "</Action></TreeNodesModel></root>",
            )
            arguments = (with_timeout("<Dock/>"), "G !started(Late)", "--models", "models.xml")
            self.assertEqual(self.holds(*arguments), is_proved)

    def test_a_contract_hides_no_outcome_and_no_gate(self):
        part, contracts = '<SubTree ID="Part"/>', {"Part": {}}
        body = with_subtree(with_timeout(part), '<EndWith outcome="timeout"/>')
        self.assertFalse(self.holds(body, "G !started(Late)", contracts=contracts))
        body = with_subtree(f"<Sequence>{part}</Sequence>", '<Land _autonomy="high"/>')
        self.assertTrue(self.holds(body, {"check": "gates"}, contracts=contracts))
        self.assertEqual(self.result["warnings"], [])
        body = with_subtree(f"<Sequence>{part}</Sequence>", with_timeout("<Dock/>"))
        self.assertFalse(self.holds(body, "G !autonomy(low)", contracts=contracts))
        for name in ("Check", "Check->Fly"):
            self.assertIn("a part of a machine", self.refusal(survey(), {"contracts": {name: {}}}))


class OtherCommands(MachineTest):
    def test_the_examples_pass_and_are_proved(self):
        done = self.tickwood("test", EXAMPLES / "tests")
        self.assertRegex(done.stdout, r"retry.xml: .* 5 of 6 transitions")
        self.assertRegex(done.stdout, r"BackOff->gave_up \(#\d+\) never taken")
        mission = EXAMPLES / "surveillance.xml"
        self.tickwood(
            "run", mission, "--scenario", EXAMPLES / "surveillance.yaml", "--autonomy", "high"
        )
        done = self.tickwood(
            "verify", mission, "--properties", EXAMPLES / "properties.yaml", status=PROVED
        )
        self.assertNotIn("warning", done.stdout)

    def test_generated_tests_take_every_transition(self):
        self.tickwood("test", EXAMPLES / "branch.xml", "--generate", "made")
        done = self.tickwood("test", "made", "--min-coverage", "100")
        self.assertIn("9 of 9 transitions", done.stdout)

    def test_a_random_test_varies_the_operator_and_shrinks_the_orders(self):
        self.write("tree.xml", tree_file(survey()))
        test = {
            "tree": "tree.xml",
            "ticks": 30,
            "mocks": {"PreFlight": "SUCCESS", "Patrol": "RUNNING"},
            "random": {"operator": [{"approve": True}, {"lock": "Fly->Check"}]},
            "expect": {"never": "started(Fly)"},
        }
        done = self.tickwood("test", self.write("t.yaml", json.dumps(test)), status=TREE_FAILED)
        self.assertRegex(done.stdout, r"events:\n +- \{tick: 2, approve: true\}\n +expect")

    def test_a_transition_needs_no_budget_and_a_waiting_one_stops_nothing(self):
        self.write("b.yaml", "nodes: {Dock: {tick: 1ms, halt: 2ms}, Apologise: {tick: 2ms}}")
        self.write("tree.xml", tree_file(with_timeout("<Dock/>")))
        report = json.loads(
            self.tickwood("timing", "tree.xml", "--budgets", "b.yaml", "--json").stdout
        )
        self.assertEqual(report["tick"]["bound_ns"], 2000000)

        self.write("b.yaml", "default: {tick: 1ms, halt: 1ms, stop: 5ms}")
        body = """<Concurrence><State name="Watch"><KeepRunningUntilFailure><Condition ID="Clear"/>
          </KeepRunningUntilFailure></State><State name="Go"><Drive/></State>
          <Transition on="Watch:FAILURE" to="FAILURE" autonomy="high"/></Concurrence>"""
        self.write("tree.xml", tree_file(body))
        question = (
            "timing",
            "tree.xml",
            "--budgets",
            "b.yaml",
            "--guard",
            "Clear",
            "--action",
            "Drive",
        )
        self.tickwood(*question, status=TREE_FAILED)
        self.tickwood(*question, "--autonomy", "high")
