"""Contracts are proved before they are used, and never make a verdict wrong."""

import random

from harness import BAD_INPUT
from verifying import (
    CASES,
    UNDECIDED,
    VIOLATED,
    VerifyTest,
    random_formula,
    random_node,
    with_subtree,
)

PART = '<SubTree ID="Part" _autoremap="true"/>'
MAIN = f'<Sequence>{PART}<ScriptCondition name="Held" code="held"/></Sequence>'
GRASP = '<Sequence><Timeout msec="40"><Grasp/></Timeout><Script code="held := true"/></Sequence>'
TREE = with_subtree(MAIN, GRASP)
TERMS = {"finishes": True, "on_success": {"held": True}}


def given(terms, formula="G !failed(Held)", **more):
    return {"contracts": {"Part": terms}, "properties": {"it": formula}, **more}


class Contracts(VerifyTest):
    def test_a_proved_contract_stands_in_for_its_subtree(self):
        file = given(TERMS, "G !failed(Held) && G F !running(Part)")
        contract, proof = self.report(TREE, properties=file)["properties"]
        self.assertEqual((contract["kind"], contract["verdict"]), ("contract", "proved"))
        self.assertIn("the contract of Part (#1), as it was proved", proof["assumptions"])
        self.assertEqual(proof["warnings"], [])

    def test_a_subtree_that_cleans_up_after_a_halt_is_not_replaced(self):
        main = f'<ReactiveFallback><Condition ID="Stop"/>{PART}</ReactiveFallback>'
        release = '<Delay delay_msec="30"><Script code="held := false"/></Delay>'
        tree = with_subtree(main, f"<Finally><Carry/>{release}</Finally>")
        formula = "G({held} && X(succeeded(Stop) && !halted(Part)) -> X {held})"
        file = given({}, formula, blackboard={"held": True})
        contract, proof = self.report(tree, properties=file, status=VIOLATED)["properties"]
        self.assertEqual((contract["verdict"], proof["verdict"]), ("proved", "violated"))
        self.assertIn("may go on after a halt", contract["warnings"][0])

    def test_on_random_trees_no_contract_changes_a_verdict(self):
        used = 0
        for seed in range(CASES):
            dice = random.Random(seed)
            rest = '<Outer/><ScriptCondition code="speed > 0 || flag"/>'
            main = random_node(dice, 2, [PART, PART, "<Outer/>", '<Outer _skipIf="flag"/>'])
            tree = with_subtree(f"<Fallback>{main}{PART}{rest}</Fallback>", random_node(dice, 2))
            terms = dice.choice([{}, {"finishes": True}, {"on_success": {"flag": False}}])
            terms["results"] = ["RUNNING", "SUCCESS", "FAILURE", "SKIPPED"]
            formula = random_formula(dice, "Outer", "Part", "#0")
            file = given(terms, formula, blackboard={"flag": False})
            with self.subTest(seed=seed, tree=tree, file=file):
                found = self.any_report(tree, properties=file)["properties"][-1]
                plain = self.any_report(tree, properties={**file, "contracts": {}})
                self.assertEqual(found["verdict"], plain["verdict"])
                used += "contract" in "".join(found["assumptions"])
        self.assertGreater(used, 0)

    def test_a_subtree_may_write_more_than_its_contract_says(self):
        part = '<Sequence><Script code="held := true"/><Grasp/></Sequence>'
        file = given(
            {"on_success": {"held": True}},
            "!{held} U succeeded(Part) || G !{held}",
            blackboard={"held": False},
        )
        verdicts = self.verdicts(with_subtree(MAIN, part), properties=file, status=VIOLATED)
        self.assertEqual(verdicts[-1], "violated")

    def test_each_side_reckons_with_what_the_other_writes(self):
        check = '<ScriptCondition code="20 > x"/>'
        effect = {"mocks": {"Look": {"result": "SUCCESS", "set": {"x": 50}}}}
        for writer, more in ('<Script code="x := 50"/>', {}), ("<Look/>", effect):
            tree = with_subtree(f"<Sequence>{writer}{PART}</Sequence>", check)
            for narrow in {"ranges": {"x": {"max": 10}}}, {"blackboard": {"x": 1}}:
                with self.subTest(writer=writer, narrow=narrow):
                    turned = with_subtree(f"<Sequence>{PART}{check}</Sequence>", writer)
                    file = given({}, "G !failed(ScriptCondition)", **narrow, **more)
                    verdicts = self.verdicts(turned, properties=file, status=VIOLATED)
                    self.assertEqual(verdicts, ["proved", "violated"])
                    file = given({"results": "SUCCESS"}, "G !failed(Part)", **narrow, **more)
                    verdicts = self.verdicts(tree, properties=file, status=VIOLATED)
                    self.assertEqual(verdicts, ["violated"] * 2)

    def test_an_input_stays_one_where_the_subtree_writes_it_too(self):
        main = f'<Sequence><ScriptCondition name="Low" code="5 > x"/>{PART}</Sequence>'
        file = given({}, "succeeded(Low)", blackboard={"x": 1}, ranges={"x": [1, 9]})
        self.verify(with_subtree(main, '<Script code="x := 1"/>'), properties=file, status=VIOLATED)

    def test_no_contract_hides_an_entry_with_no_value(self):
        read, unset = '<ScriptCondition code="20 > x"/>', '<UnsetBlackboard key="x"/>'
        write = '<Script code="x := 1"/>'
        for main, part in (
            (f"{PART}{write}", read),
            (f"{write}{unset}{PART}", read),
            (f"{write}{PART}{read}", unset),
            (f"{PART}{read}", f"<ForceSuccess><Sequence><Go/>{write}</Sequence></ForceSuccess>"),
        ):
            with self.subTest(main=main, part=part):
                tree = with_subtree(f"<Sequence>{main}</Sequence>", part)
                report = self.any_report(tree, properties=given({}, {"check": "errors"}))
                self.assertEqual(report["properties"][-1]["verdict"], "violated")

    def test_it_decides_what_is_too_large_without(self):
        part = '<Repeat num_cycles="40"><Sequence><Step/><Sleep msec="10"/></Sequence></Repeat>'
        tree = with_subtree(f'<Parallel success_count="4">{PART * 4}</Parallel>', part)
        arguments = ["--max-states", "5000", "--ltl", "G !skipped(Parallel)"]
        self.verify(tree, *arguments, status=UNDECIDED)
        verdicts = self.verdicts(tree, *arguments, properties={"contracts": {"Part": {}}})
        self.assertEqual(verdicts, ["proved"] * 5)

    def test_each_term_is_checked(self):
        for subtree, terms in (
            (GRASP, {"results": ["RUNNING", "SUCCESS"]}),
            (GRASP, {"results": ["SUCCESS", "FAILURE"]}),
            (GRASP, {"on_success": {"held": False}}),
            (GRASP, {"on_failure": {"held": True}}),
            ("<Grasp/>", {"finishes": True}),
            ('<Grasp _skipIf="true"/>', {}),
            ('<Sequence><Script code="a := b"/><Script code="b := 1"/></Sequence>', {}),
        ):
            with self.subTest(subtree=subtree, terms=terms):
                file = given(terms, "G true")
                verdicts = self.verdicts(
                    with_subtree(MAIN, subtree), properties=file, status=VIOLATED
                )
                self.assertEqual(verdicts, ["violated", "proved"])

    def test_fairness_inside_helps_but_assumed_formulas_do_not(self):
        tree, terms = with_subtree(MAIN, "<Grasp/>"), {"finishes": True}
        self.verify(tree, properties=given(terms, "G true", fairness={"finishes": "Grasp"}))
        file = given(terms, "G true", assume="G F started(Held)")
        self.verify(tree, properties=file, status=VIOLATED)

    def test_a_broken_contract_is_not_used(self):
        file = given({"results": "SUCCESS"}, "G !failed(Part)")
        self.assertEqual(self.verdicts(TREE, properties=file, status=VIOLATED), ["violated"] * 2)

    def test_a_violation_that_only_the_contract_allows_is_none(self):
        proof = self.report(TREE, properties=given({}))["properties"][1]
        self.assertIn("proved without them", proof["warnings"][0])

    def test_such_a_violation_is_undecided_if_the_whole_tree_is_too_large(self):
        main = f'<Sequence><Script code="n += 1"/><ScriptCondition code="n > 0"/>{PART}</Sequence>'
        file = given({}, "G !failed(Part)", blackboard={"n": 0})
        tree = with_subtree(main, "<AlwaysSuccess/>")
        report = self.report(tree, "--max-states", "999", properties=file, status=UNDECIDED)
        self.assertIn("may be no real run", report["properties"][1]["reason"])

    def test_a_real_violation_replays_on_the_whole_tree(self):
        file = given(TERMS, "G !failed(Part)")
        self.verify(TREE, "--counterexample", "bad.yaml", properties=file, status=VIOLATED)
        self.assertIn("Grasp:FAILURE", self.replay()[-1]["calls"])

    def test_what_can_happen_is_asked_of_the_real_subtree(self):
        tree = with_subtree(
            MAIN, "<KeepRunningUntilFailure><AlwaysSuccess/></KeepRunningUntilFailure>"
        )
        for question in {"ctl": "EF succeeded(Part)"}, {"check": "progress"}:
            verdicts = self.verdicts(tree, properties=given({}, question), status=VIOLATED)
            self.assertEqual(verdicts, ["proved", "violated"])

    def test_no_formula_may_look_inside(self):
        for file in given({}, "G !halted(Grasp)"), given({}, assume="G !halted(Grasp)"):
            done = self.verify(TREE, properties=file, status=BAD_INPUT)
            self.assertIn("'Grasp' is inside 'Part', which its contract replaces", done.stderr)
