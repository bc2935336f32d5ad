"""The standard nodes under `verify`, `check`, `timing`, `test` and `explain`."""

from pathlib import Path

from harness import BAD_INPUT, TREE_FAILED, tree_file
from verifying import VerifyTest

LIBRARY = Path(__file__).resolve().parents[2] / "examples" / "library"
NEAR = '<IsObstacleImminent min_distance="{d}" threshold="0.3" max_age_msec="100"/>'
DRIFT = '<ResidualFDI_ConditionNode name="Sound" residual="{r}" drift_mu="0.5" threshold_tau="5"/>'


def guarded(*guards):
    return f"<ReactiveSequence>{''.join(guards)}<Drive/></ReactiveSequence>"


def braking(guard):
    stop = f"<ReactiveSequence>{guard}<ForceSuccess><Brake/></ForceSuccess></ReactiveSequence>"
    return f"<ReactiveFallback>{stop}<Drive/></ReactiveFallback>"


def room(entry):
    limits = 'low_threshold="0.8" high_threshold="1.2"'
    return f'<HysteresisConditionNode sensor_value="{{{entry}}}" {limits}/>'


def ranked(left, right, settings=""):
    return f"""<ProbabilisticFallback {settings}>
      <Left success_probability="{left}"/><Right success_probability="{right}"/>
    </ProbabilisticFallback>"""


def stops_within(entry, ms):
    return f"G(G[<={ms}ms] !written({entry}) -> F[<={ms}ms] !running(Drive))"


class StandardTest(VerifyTest):
    def holds(self, body, claim, *arguments, **assumed):
        """A violation must replay."""
        properties = {"properties": {"it": claim}, **assumed}
        arguments = "--counterexample", "bad.yaml", *arguments
        report = self.any_report(body, *arguments, properties=properties)
        self.result = report["properties"][-1]
        self.assertEqual(report["warnings"] + self.result["warnings"], [])
        self.assertIn(self.result["verdict"], ("proved", "violated"), self.result["reason"])
        return self.result["verdict"] == "proved"

    def test_a_silent_sensor_stops_the_robot_in_time_and_no_sooner(self):
        self.assertTrue(self.holds(braking(NEAR), stops_within("d", 90)))
        self.assertFalse(self.holds(braking(NEAR), stops_within("d", 80)))
        self.assertEqual(
            [bool(tick["inputs"]) for tick in self.result["ticks"]][:10], [1] + [0] * 9
        )

    def test_an_inverted_guard_brakes_at_the_wrong_times(self):
        wrong = braking(f"<Inverter>{NEAR}</Inverter>")
        for claim in (
            "G({d <= 0.3} -> !running(Drive))",
            "G({d > 0.3} && written(d) -> !started(Brake))",
        ):
            with self.subTest(claim):
                self.assertTrue(self.holds(braking(NEAR), claim))
                self.assertFalse(self.holds(wrong, claim))

    def test_a_node_with_no_source_is_checked_and_unknown_to_a_proof_but_never_runs(self):
        link = '<CheckNetworkLatency max_latency_ms="500"/>'
        for guard in (
            link,
            DRIFT.replace('residual="{r}"', ""),
            '<UpdateStateVector output_state="{s}"/>',
        ):
            with self.subTest(guard):
                tree = self.write("bare.xml", tree_file(guarded(guard)))
                self.assertIn("[no-source]", self.tickwood("check", tree).stderr)
                refused = self.tickwood("run", tree, status=BAD_INPUT)
                self.assertIn("or from a parameter file", refused.stderr)
                self.tickwood("verify", tree, "--ltl", "G !running(Drive)", status=TREE_FAILED)

    def test_limits_are_exact(self):
        energy = '<IsEnergySufficient current_level="{x}" required_energy="4" margin="1"/>'
        sure = '<CheckConfidenceLevel current_confidence="{x}" min_threshold="0.85"/>'
        link = '<CheckNetworkLatency latency_ms="{x}" max_latency_ms="500"/>'
        for guard, true, false in [
            (room("x"), "x > 0.8", "x >= 1.2"),
            (energy, "x >= 5", "x > 5"),
            (sure, "0.85 <= x <= 1", "x < 1"),
            (link, "x <= 500", "x < 500"),
        ]:
            with self.subTest(guard):
                self.assertTrue(self.holds(guarded(guard), f"G(running(Drive) -> {{{true}}})"))
                self.assertFalse(self.holds(guarded(guard), f"G(running(Drive) -> {{{false}}})"))

    def test_ages_that_a_property_is_not_about_do_not_multiply(self):
        body = guarded(*map(room, "abc"))
        self.assertTrue(self.holds(body, "G(running(Drive) -> {c > 0.8})"))
        self.assertLess(self.result["states"], 5000)

    def test_a_long_silence_is_found_among_several_inputs(self):
        body = guarded(*map(room, "abc"))
        claim = "G(!written(a) -> !halted(Drive))"
        self.assertFalse(self.holds(body, claim, ranges={entry: [2] for entry in "abc"}))
        self.assertEqual(len(self.result["ticks"]), 101)

    def test_a_reason_counts_only_where_it_is_read(self):
        body = guarded(NEAR.replace("/>", ' reason="{why}"/>'))
        self.assertTrue(self.holds(body, "G({why == 'stale'} -> !written(d))"))
        self.assertTrue(self.holds(body, "G(running(Drive) -> succeeded(IsObstacleImminent))"))
        states = self.result["states"]
        self.holds(guarded(NEAR), "G(running(Drive) -> succeeded(IsObstacleImminent))")
        self.assertEqual(self.result["states"], states)

    def test_a_node_that_calculates_is_a_choice_in_proofs_and_runs_in_counterexamples(self):
        self.assertTrue(self.holds(guarded(DRIFT), "G(failed(Sound) -> !running(Drive))"))
        self.assertIn("is left open: ResidualFDI", "\n".join(self.result["assumptions"]))
        self.assertFalse(self.holds(guarded(DRIFT), "G(written(r) -> !halted(Drive))"))
        self.assertTrue(
            self.holds(guarded(DRIFT), "G(written(r) -> !failed(Sound))", ranges={"r": [0, 0.4]})
        )

    def test_unknown_probabilities_give_any_order(self):
        left_first = "G(started(Right) -> failed(Left))"
        self.assertTrue(self.holds(ranked(0.9, 0.5), left_first))
        self.assertFalse(self.holds(ranked(0.5, 0.9), left_first))
        self.assertFalse(self.holds(ranked("{p}", 0.5), left_first))
        self.assertFalse(self.holds(ranked(0.6, 0.5, 'learn="true"'), left_first))
        one_at_a_time = "G !(running(Left) && running(Right))"
        self.assertTrue(self.holds(ranked("{p}", "{q}", 'reactive="true"'), one_at_a_time))

    def test_a_monitor_of_execution_time_needs_no_mock(self):
        body = '<WCETMonitorDecorator name="M" max_microsec="50"><Drive/></WCETMonitorDecorator>'
        self.assertTrue(self.holds(body, "G(succeeded(M) -> succeeded(Drive))"))
        self.assertFalse(self.holds(body, "G !succeeded(M)"))

    def test_the_examples_have_their_properties(self):
        files = sorted(LIBRARY.glob("*/properties.yaml"))
        self.assertGreaterEqual(len(files), 3)
        for file in files:
            with self.subTest(file.parent.name):
                (tree,) = file.parent.glob("*.xml")
                self.tickwood("verify", tree, "--properties", file)

    def test_check_warns_of_an_inverted_guard_that_fails_without_data(self):
        watchdog = '<FreshnessWatchdog entry="x"/>'
        for guard, warns in [(room("x"), True), (watchdog, True), (NEAR, False)]:
            with self.subTest(guard):
                tree = self.write("t.xml", tree_file(guarded(f"<Inverter>{guard}</Inverter>")))
                done = self.tickwood("check", tree)
                self.assertEqual("[inverted-sensor]" in done.stdout + done.stderr, warns)

    def test_timing_bounds_the_answer_to_a_debounced_guard(self):
        self.write("b.yaml", "default: {tick: 1ms, halt: 1ms, stop: 5ms}")
        debounced = '<Debounce fall_msec="30"><Condition ID="Clear"/></Debounce>'
        question = "--budgets", "b.yaml", "--guard", "Clear", "--action", "Drive", "--deadline"
        self.write("t.xml", tree_file(guarded(debounced, room("x"))))
        self.tickwood("timing", "t.xml", *question, "60ms")
        self.tickwood("timing", "t.xml", *question, "40ms", status=TREE_FAILED)

    def test_generated_tests_cover_every_answer(self):
        body = f"<ReactiveSequence>{room('x')}{DRIFT}{ranked('{p}', 0.5)}</ReactiveSequence>"
        self.tickwood("test", self.write("t.xml", tree_file(body)), "--generate", "made")
        self.tickwood("test", "made", "--min-coverage", "100")

    def explanation(self, body, scenario):
        tree = self.write("t.xml", tree_file(body))
        process = self.start(
            "run", tree, "--scenario", self.write("s.yaml", scenario), "--record", "r.twr"
        )
        process.communicate()
        return self.tickwood("explain", "r.twr").stdout

    def test_explain_says_why_a_guard_took_the_safe_side(self):
        text = self.explanation(NEAR, "ticks: 1")
        self.assertIn("succeeded: no_value", text)
        self.assertIn("An input had no value.", text)

    def test_explain_says_why_a_child_was_chosen(self):
        scenario = "{ticks: 1, blackboard: {p: 0.9}, mocks: {Left: SUCCESS, Right: SUCCESS}}"
        text = self.explanation(ranked(0.5, "{p}"), scenario)
        self.assertIn("it chose 'Right', which promised the most", text)
        self.assertIn("Its success_probability for 'Left' is 0.5.", text)
        self.assertIn("Its success_probability for 'Right', {p}, was 0.9", text)
