"""Mocks' results as mappings, and mocks for one leaf."""

from harness import BAD_INPUT, CommandTest, column, headlines, parse_trace

TWINS = "<Sequence><Work/><Work/></Sequence>"


class DetailsTest(CommandTest):
    def test_times_repeats_a_result_and_the_list_starts_over(self):
        trace = self.trace(
            "<Work/>", "ticks: 5\nmocks: {Work: [{result: RUNNING, times: 2}, FAILURE]}"
        )
        self.assertEqual(
            column(trace, "status"), ["RUNNING", "RUNNING", "FAILURE", "RUNNING", "RUNNING"]
        )

    def test_times_takes_no_room(self):
        scenario = "ticks: 2\nmocks: {Work: {result: SUCCESS, times: 9000000000000}}"
        self.assertEqual(column(self.trace("<Work/>", scenario), "status"), ["SUCCESS"] * 2)

    def test_a_key_is_a_port_before_a_root_entry(self):
        body = """<Sequence><Look at="{near}" _skipIf="false"/><Look/>
            <ScriptCondition code="near == 3 &amp;&amp; seen == 'yes'"/></Sequence>"""
        done = self.run_tree(body, "mocks: {Look: {result: SUCCESS, set: {at: 3, seen: yes}}}")
        self.assertEqual((done.stdout, done.stderr), ("SUCCESS after 1 tick\n", ""))

    def test_effects_record_and_replay(self):
        body = '<Sequence><Look at="{near}"/><Script code="twice := near * 2"/></Sequence>'
        scenario = "ticks: 3\nmocks: {Look: [RUNNING, {result: SUCCESS, set: {at: 4}}]}"
        trace = self.run_tree(body, scenario, "--trace", "--record", "r.twr").stdout
        self.assertEqual(parse_trace(trace)[1]["blackboard"], {"near": 4, "twice": 8})
        self.assertEqual(self.tickwood("replay", "r.twr", "--trace").stdout, trace)

    def test_a_misspelt_key_is_a_warning(self):
        scenario = "mocks: {Look: {result: SUCCESS, set: {rnage: 3}}}"
        done = self.run_tree('<Look range="{r}"/>', scenario)
        self.assertIn("'rnage' is neither an entry of the tree nor a port of 'Look'", done.stderr)
        self.assertIn("did you mean 'range'?", done.stderr)

    def test_a_value_that_does_not_fit_is_refused_before_the_first_tick(self):
        body = '<Sequence><Look wait="{time}"/><Sleep msec="{time}"/></Sequence>'
        scenario = "mocks: {Look: [FAILURE, {result: SUCCESS, set: {wait: soon}}]}"
        done = self.run_tree(body, scenario, status=BAD_INPUT)
        self.assertIn(":1:55: error:", headlines(done)[0])

    def test_faulty_mappings(self):
        for result, message in (
            ("{times: 2}", "the mapping has no 'result'"),
            ("{result: SUCCESS, times: 0}", "'times' must be a whole number"),
            ("{result: SUCCESS, sett: {}}", "did you mean 'set'?"),
            ("{result: SUCCESS, set: 3}", "'set' must be a mapping"),
        ):
            with self.subTest(result):
                done = self.run_tree("<Work/>", f"mocks: {{Work: {result}}}", status=BAD_INPUT)
                self.assertIn(message, done.stderr)

    def test_a_run_ignores_the_keys_of_a_test(self):
        scenario = "name: a\ntree: other.xml\nexpect: [{status: FAILURE}]\nrandom: {runs: 3}"
        self.assertEqual(self.run_tree("<AlwaysSuccess/>", scenario).stderr, "")


class NumbersTest(CommandTest):
    def test_a_number_refines_a_mock(self):
        trace = self.trace(TWINS, 'mocks: {"#2": [RUNNING, SUCCESS], Work: SUCCESS}')
        self.assertEqual(
            column(trace, "calls"), [["Work:SUCCESS", "Work:RUNNING"], ["Work:SUCCESS"]]
        )

    def test_a_name_that_looks_like_a_number_is_a_name(self):
        body = '<Sequence><Work name="#2"/><AlwaysSuccess/></Sequence>'
        self.assertEqual(
            column(self.trace(body, 'mocks: {"#2": SUCCESS}'), "calls"), [["#2:SUCCESS"]]
        )

    def test_a_number_needs_another_mock(self):
        done = self.run_tree("<AlwaysSuccess/>", 'mocks: {"#0": FAILURE}', status=BAD_INPUT)
        self.assertIn("add one for 'AlwaysSuccess'", done.stderr)

    def test_a_number_of_no_leaf_is_a_warning(self):
        for number, hint in (("#0", "that node is the Sequence"), ("#3", "the last node is '#2'")):
            with self.subTest(number):
                done = self.run_tree(TWINS, {"mocks": {"Work": "SUCCESS", number: "FAILURE"}})
                self.assertIn(hint, done.stderr)
