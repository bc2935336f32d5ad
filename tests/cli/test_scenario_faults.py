"""A scenario's `faults`, on mocks and on real leaves."""

from harness import BAD_INPUT, RUN_TIME_ERROR, TREE_FAILED, CommandTest, column, parse_trace

WORK = "<Work/>"


def letters(trace):
    return "".join(status[0] for status in column(trace, "status"))


class FaultTest(CommandTest):
    def play(self, body, scenario, **options):
        """The trace and what the plugin said, once a replay has given the same trace."""
        recording = ("--trace", "--record", "r.twr", "--overwrite")
        done = self.run_tree(body, scenario, *recording, **options)
        replayed = self.start("replay", "r.twr", "--trace").communicate()[0]
        self.assertEqual(replayed, done.stdout)
        return parse_trace(done.stdout), done.stderr


class MockFaultsTest(FaultTest):
    def test_what_each_fault_does(self):
        for mock, faults, statuses in (
            ("SUCCESS", "{fail: Work, from_tick: 2, to_tick: 3}", "SFFSSS"),
            ("SUCCESS", '{fail: "#0", from_ms: 15, to_ms: 39}', "SSFFSS"),
            ("RUNNING", "{fail: Work, call: 3}", "RRFRRR"),
            ("[SUCCESS, FAILURE]", "{delay: Work, ms: 20}", "RRSRRF"),
            ("SUCCESS", "{delay: Work, ms: 10, to_tick: 1}, {delay: Work, ms: 1}", "RRSRSR"),
            ("[SUCCESS, FAILURE]", "{silence: Work, from_tick: 2, to_tick: 4}", "SRRRFS"),
            ("SUCCESS", "{silence: Work}, {fail: Work, call: 2}", "RFRRRR"),
        ):
            with self.subTest(faults):
                trace, _ = self.play(WORK, f"ticks: 6\nmocks: {{Work: {mock}}}\nfaults: [{faults}]")
                self.assertEqual(letters(trace), statuses)

    def test_slow_leaves_add_up_on_the_stopwatch(self):
        body = """<WCETMonitorDecorator max_microsec="700" last_microsec="{last}">
            <Sequence><Work/><Work/></Sequence></WCETMonitorDecorator>"""
        scenario = """{ticks: 4, mocks: {Work: SUCCESS}, faults: [
            {slow: Work, ms: 0.25, from_tick: 2},
            {slow: Work, ms: 0.5, from_tick: 3, to_tick: 3}]}"""
        trace, _ = self.play(body, scenario)
        self.assertEqual(letters(trace), "SSFS")
        self.assertEqual([line["blackboard"]["last"] for line in trace], [0, 500, 1500, 500])

    def test_a_halt_drops_a_result_that_is_on_its_way(self):
        body = '<Timeout msec="20"><Work/></Timeout>'
        scenario = """{ticks: 4, mocks: {Work: [SUCCESS, FAILURE]},
            faults: [{delay: Work, ms: 25, to_tick: 1}]}"""
        self.assertEqual(letters(self.play(body, scenario)[0]), "RRFF")

    def test_a_stale_entry_loses_writes_from_outside_the_tree(self):
        body = """<Sequence><Read to="{a}"/><Script code="c := c + 1"/>
            <WasEntryUpdated entry="{a}"/></Sequence>"""
        scenario = """
            ticks: 3
            blackboard: {b: 1, c: 0}
            mocks: {Read: [{result: SUCCESS, set: {to: 1}}, {result: SUCCESS, set: {to: 2}}]}
            events: [{tick: 2, set: {b: 2}}]
            faults: [{stale: a, from_tick: 2, to_tick: 2}, {stale: b}, {stale: c}]"""
        trace, _ = self.play(body, scenario)
        self.assertEqual(letters(trace), "SFS")
        self.assertEqual(trace[1]["blackboard"], {"a": 1, "b": 1, "c": 2})


class RealLeavesTest(FaultTest):
    def test_a_failure_comes_once_the_action_has_stopped(self):
        trace, said = self.play("<Move/>", "faults: [{fail: Move, call: 2}]", status=TREE_FAILED)
        self.assertEqual(letters(trace), "RRRF")
        self.assertEqual(said.split()[:4], ["started", "halted", "stopped", "The"])

    def test_a_silence_stops_the_action_which_then_starts_afresh(self):
        scenario = "ticks: 9\nfaults: [{silence: Move, from_tick: 2, to_tick: 2}]"
        trace, said = self.play("<Move/>", scenario)
        self.assertEqual(letters(trace), "R" * 9)
        self.assertEqual(said.split(), ["started", "halted", "stopped"] * 2)

    def test_an_action_that_is_being_cut_off_is_halted_once(self):
        _, said = self.play("<Move/>", "ticks: 2\nfaults: [{fail: Move, call: 2}]")
        self.assertEqual(said.split(), ["started", "halted", "stopped"])

    def test_an_action_that_never_started_is_not_halted(self):
        self.assertEqual(self.play("<Move/>", "ticks: 2\nfaults: [{silence: Move}]")[1], "")

    def test_an_action_that_does_not_stop_is_an_error(self):
        scenario = "faults: [{fail: Stuck, from_tick: 2}]"
        _, said = self.play("<Stuck/>", scenario, status=RUN_TIME_ERROR)
        self.assertIn("did not stop within its deadline", said)
        self.assertEqual(said.split().count("halted"), 1)

    def test_the_simulators_robot_stops(self):
        body = """<Sequence><ForceSuccess><BackUp backup_dist="0.3" backup_speed="0.1"/>
            </ForceSuccess><Sleep msec="5000"/></Sequence>"""
        for faults, way in (("", "0.3 m"), ("{fail: BackUp, from_ms: 1000}", "0.1 m")):
            with self.subTest(faults):
                self.assertIn(way, self.run_tree(body, f"faults: [{faults}]", "--sim").stdout)

    def test_the_simulators_actions_go_on_after_a_silence_or_a_delay(self):
        def ticks(faults):
            body = '<BackUp backup_dist="0.3" backup_speed="0.1"/>'
            return int(self.run_tree(body, f"faults: [{faults}]", "--sim").stdout.split()[2])

        usual = ticks("")
        self.assertEqual(ticks("{delay: BackUp, ms: 500}"), usual + 50)
        self.assertEqual(ticks("{silence: BackUp, from_tick: 20, to_tick: 70}"), usual + 70)

    def test_a_real_condition_can_only_fail(self):
        body = "<Inverter><GoalUpdated/></Inverter>"
        self.run_tree(body, "faults: [{fail: GoalUpdated}]", "--sim")
        done = self.run_tree(body, "faults: [{silence: GoalUpdated}]", "--sim", status=BAD_INPUT)
        self.assertIn("always answers at once", done.stderr)


class BadFaultsTest(CommandTest):
    def test_each_is_refused(self):
        body = '<Sequence><Work/><Sleep msec="{pause}"/></Sequence>'
        for fault, message in (
            ("{fail: Wrok}", "did you mean 'Work'?"),
            ("{stale: puase}", "did you mean 'pause'?"),
            ("{fial: Work}", "did you mean 'fail'?"),
            ("{fail: Sleep}", "'Sleep' is built in"),
            ("{fail: Work, silence: Work}", "exactly one of"),
            ("{from_tick: 1}", "exactly one of"),
            ("{fail: [Work]}", "must be one name"),
            ("fail: #1", "needs quotes"),
            ("{delay: Work}", "the delay has no 'ms'"),
            ("{slow: Work}", "the slow leaf has no 'ms'"),
            ("{delay: Work, ms: -1}", "'ms' must be a number"),
            ("{fail: Work, ms: 1}", "only 'delay' and 'slow' have 'ms'"),
            ("{silence: Work, call: 1}", "only 'fail' has 'call'"),
            ("{fail: Work, to_tick: 1, to_ms: 1}", "does not go with"),
            ("{fail: Work, from_ms: 11, to_ms: 19}", "no tick lies between"),
        ):
            with self.subTest(fault):
                scenario = f"mocks: {{Work: SUCCESS}}\nfaults:\n- {fault}"
                self.assertIn(message, self.run_tree(body, scenario, status=BAD_INPUT).stderr)
