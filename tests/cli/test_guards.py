"""Seeded runs of the guards against models in exact fractions, and their recordings."""

import itertools
import math
import random
from fractions import Fraction

from harness import TREE_FAILED, CommandTest, column, parse_trace

TICKS = 400
SEEDS = range(3)


def samples_of(dice, draw):
    """By tick. Most ticks have a sample, and the first always does."""
    return {tick: draw() for tick in range(1, TICKS + 1) if tick == 1 or dice.random() < 0.6}


def writes(key, values):
    return [{"tick": tick, "set": {key: float(value)}} for tick, value in values.items()]


class GuardsTest(CommandTest):
    def replayed(self, body, events, ticks=TICKS):
        """The run's trace, which its recording must give too."""
        scenario = {"ticks": ticks, "events": events}
        trace = self.trace(body, scenario, "--record", "run.twr", "--overwrite")
        self.assertEqual(parse_trace(self.tickwood("replay", "run.twr", "--trace").stdout), trace)
        return trace

    def assert_verdicts(self, trace, verdicts):
        self.assertEqual(set(verdicts), {True, False})
        self.assertEqual(column(trace, "status"), ["SUCCESS" if v else "FAILURE" for v in verdicts])

    def test_hysteresis_follows_the_last_sample_outside_its_band(self):
        node = '<HysteresisConditionNode sensor_value="{x}" low_threshold="2" high_threshold="7"/>'
        for seed in SEEDS:
            dice = random.Random(seed)
            samples = samples_of(dice, lambda dice=dice: dice.randrange(10))
            verdicts = []
            for now in range(1, TICKS + 1):
                outside = [x for tick, x in samples.items() if tick <= now and not 2 < x < 7]
                verdicts.append(bool(outside) and outside[-1] >= 7)
            self.assert_verdicts(self.replayed(node, writes("x", samples)), verdicts)

    def test_debounce_follows_the_last_answer_that_lasted(self):
        node = '<Debounce rise_msec="50" fall_msec="20"><ScriptCondition code="x"/></Debounce>'
        for seed in SEEDS:
            dice = random.Random(seed)
            signal = [i % 2 for i in range(TICKS) for _ in range(dice.randint(1, 8))][:TICKS]
            verdicts = []
            for now in range(1, TICKS + 1):
                seen = "".join(map(str, signal[:now]))
                verdicts.append(seen.rfind("111111") > seen.rfind("000"))
            events = writes("x", dict(enumerate(signal, 1)))
            self.assert_verdicts(self.replayed(node, events), verdicts)

    def test_the_barrier_agrees_with_its_inequality(self):
        for seed, (alpha, power) in itertools.product(SEEDS, [("linear", 1), ("cubic", 3)]):
            dice = random.Random(seed)
            samples = samples_of(dice, lambda dice=dice: Fraction(dice.randrange(256), 64))
            node = f"""<ControlBarrierGuard h="{{x}}" alpha="{alpha}" gain="7.3" epsilon="0.11"
                                            offset="0.5" margin="{{margin}}"/>"""
            trace = self.replayed(node, writes("x", samples))
            verdicts = []
            for now, line in enumerate(trace, 1):
                seen = [tick for tick in samples if tick <= now]
                if len(seen) < 2:
                    verdicts.append(False)
                    continue
                before, last = seen[-2:]
                rate = (samples[last] - samples[before]) / Fraction(last - before, 100)
                h = samples[last] - Fraction(1, 2)
                margin = rate + Fraction("7.3") * h**power - Fraction("0.11")
                self.assertAlmostEqual(line["blackboard"]["margin"], float(margin), places=9)
                verdicts.append(h >= 0 and margin >= 0)
            self.assert_verdicts(trace, verdicts)

    def test_the_sum_is_the_greatest_excess_of_any_last_samples(self):
        """That is the closed form of the recursion."""
        node = """<ResidualFDI_ConditionNode residual="{x}" reset="{again}" sum="{sum}"
                                             drift_mu="0.5" threshold_tau="1.5"/>"""
        resets = range(50, TICKS, 50)
        for seed in SEEDS:
            dice = random.Random(seed)
            samples = samples_of(dice, lambda dice=dice: Fraction(dice.randint(-64, 64), 64))
            events = [{"tick": tick, "set": {"again": True}} for tick in resets]
            trace = self.replayed(node, events + writes("x", samples))
            excesses, sums, verdicts = [], [], []
            for now, line in enumerate(trace, 1):
                if now in resets:
                    excesses, sums = [], []
                if now in samples:
                    excesses.append(abs(samples[now]) - Fraction(1, 2))
                sums.append(max(itertools.accumulate(reversed(excesses), initial=0)))
                self.assertEqual(line["blackboard"]["sum"], sums[-1])
                verdicts.append(max(sums) <= Fraction(3, 2))
            self.assert_verdicts(trace, verdicts)

    def test_isolation_of_every_pattern_by_random_tables(self):
        patterns = list(itertools.product([False, True], repeat=4))
        events = [
            {"tick": tick, "set": dict(zip("abcd", pattern, strict=True))}
            for tick, pattern in enumerate(patterns, 1)
        ]
        rows = ["".join(row) for row in itertools.product("01x", repeat=4) if "1" in row]
        answers = set()
        for seed in SEEDS:
            table = dict(zip(random.Random(seed).sample(rows, 5), "pqrsp", strict=True))
            node = f"""<IsolateFault alarm_1="{{a}}" alarm_2="{{b}}" alarm_3="{{c}}" alarm_4="{{d}}"
                faults="{";".join(table.values())}" signatures="{";".join(table)}"
                fault="{{f}}"/>"""
            for pattern, line in zip(
                patterns, self.replayed(node, events, len(patterns)), strict=True
            ):
                fit = {
                    name
                    for row, name in table.items()
                    if all(
                        mark in ("x", str(int(alarm)))
                        for mark, alarm in zip(row, pattern, strict=True)
                    )
                }
                fault = "ambiguous" if len(fit) > 1 else min(fit, default="unknown")
                answers.add(fault)
                self.assertEqual(line["blackboard"]["f"], fault if any(pattern) else "none")
                self.assertEqual(line["status"] == "SUCCESS", len(fit) == 1)
        self.assertLess({"ambiguous", "unknown", "p"}, answers)

    def test_a_dwell_replays(self):
        node = '<KeepRunningUntilTime msec="20"><AlwaysSuccess/></KeepRunningUntilTime>'
        statuses = column(self.replayed(node, [], 6), "status")
        self.assertEqual(statuses, ["RUNNING", "RUNNING", "SUCCESS"] * 2)

    def test_a_detector_on_a_topic_replays_and_explains(self):
        body = """<Sequence>
          <Repeat num_cycles="3">
            <RosPublish type="std_msgs/msg/Float64" topic_name="r" message.data="2.5"/>
          </Repeat>
          <Sleep msec="100"/>
          <ResidualFDI_ConditionNode topic_name="r" drift_mu="0.5" threshold_tau="5" sum="{sum}"/>
        </Sequence>"""
        trace = self.trace(body, None, "--sim", "--record", "run.twr", status=TREE_FAILED)
        self.assertEqual(trace[-1]["blackboard"]["sum"], 6)
        self.assertEqual(parse_trace(self.tickwood("replay", "run.twr", "--trace").stdout), trace)
        self.assertIn("failed: alarm", self.tickwood("explain", "run.twr").stdout)

    def test_explain_gives_the_reason(self):
        limits = 'drift_mu="0" threshold_tau="1"'
        band = 'low_threshold="1" high_threshold="2"'
        for node, x, reason in [
            (f'<HysteresisConditionNode sensor_value="{{x}}" {band}/>', math.nan, "not_finite"),
            ('<ControlBarrierGuard h="{x}" h_dot="-9"/>', 1, "too_fast"),
            (f'<ResidualFDI_ConditionNode residual="{{x}}" {limits}/>', 2, "alarm"),
            ('<IsolateFault alarm_1="{x}" faults="lidar" signatures="1"/>', False, "none"),
            ('<Debounce rise_msec="9"><ScriptCondition code="x"/></Debounce>', True, "rise_msec=9"),
        ]:
            with self.subTest(reason):
                options = "--record", "run.twr", "--overwrite"
                self.run_tree(node, {"blackboard": {"x": x}}, *options, status=TREE_FAILED)
                self.assertIn(reason, self.tickwood("explain", "run.twr").stdout)
