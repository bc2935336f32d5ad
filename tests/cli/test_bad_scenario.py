"""Every way in which a scenario is refused, and its limits."""

import json

from harness import BAD_INPUT, CommandTest, headlines

LIMIT = 64 << 20
STATUSES = "RUNNING, SUCCESS, FAILURE or SKIPPED"
COUNT = "a whole number, 1 or more"
PERIOD = "a number of milliseconds from 0.000001 to 86400000"

# The file, the message, and a part of its suggestion.
FAULTS = [
    ("- ticks", "1:1: error: a scenario must be a mapping, not a list", ""),
    ("tics: 3", "1:1: error: a scenario has no key 'tics'", "did you mean 'ticks'?"),
    ("robot: 3", "1:1: error: a scenario has no key 'robot'", "blackboard, mocks"),
    ("ticks: 1\nticks: 2", "2:1: error: the key 'ticks' is given twice", "line 1"),
    ("[a]: 1", "1:1: error: a key must be a word, not a list", ""),
    ("ticks: 0", f"1:8: error: 'ticks' must be {COUNT}, not '0'", ""),
    ("ticks: 1.5", f"1:8: error: 'ticks' must be {COUNT}, not '1.5'", ""),
    ("ticks: true", f"1:8: error: 'ticks' must be {COUNT}, not 'true'", ""),
    ("ticks: '3'", f"1:8: error: 'ticks' must be {COUNT}, not '3'", "quotes"),
    ("ticks:", f"1:7: error: 'ticks' must be {COUNT}, not empty", ""),
    ("period_ms: 0", f"1:12: error: 'period_ms' must be {PERIOD}, not '0'", ""),
    ("period_ms: 10ms", f"1:12: error: 'period_ms' must be {PERIOD}, not '10ms'", ""),
    ("period_ms: .nan", f"1:12: error: 'period_ms' must be {PERIOD}, not '.nan'", ""),
    ("ticks: 1e12", "1:8: error: the run would last longer than the limit of 292 years", ""),
    ("blackboard: [x]", "1:13: error: 'blackboard' must be a mapping, not a list", ""),
    ("blackboard: {'': 1}", "1:14: error: a key must be a word, not empty", ""),
    ('blackboard: {"a\\0b": 1}', "1:14: error: a key cannot hold a NUL character", ""),
    ("blackboard: {x: 1,5}", "1:19: error: the key '5' has no value", "comma"),
    ("blackboard: {x:1}", "1:14: error: the key 'x:1' has no value", "space after"),
    (
        "blackboard: {x: {y: 1}}",
        "1:17: error: a value must be a boolean, a number, a text or a list, not a mapping",
        "",
    ),
    (
        "blackboard: {x: [[1]]}",
        "1:18: error: a list's item must be a boolean, a number or a text, not a list",
        "",
    ),
    (
        "blackboard: {x: 9223372036854775808}",
        "1:17: error: the number '9223372036854775808' is out of range",
        "quotes",
    ),
    ("blackboard: {x: 1e999}", "1:17: error: the number '1e999' is out of range", "quotes"),
    ("blackboard: {x: !env HOME}", "1:17: error: the tag '!env' is not supported", ""),
    ("blackboard: {<<: {x: 1}}", "1:14: error: merge keys are not supported", ""),
    ("mocks: {A: SUCESS}", f"1:12: error: a result must be {STATUSES}, not 'SUCESS'", "'SUCCESS'?"),
    ("mocks: {A: [running]}", f"1:13: error: a result must be {STATUSES}, not 'running'", "'RUNN"),
    ("mocks: {A: []}", "1:12: error: a mock needs at least one result", ""),
    ("mocks: {충전: IDLE}", f"1:13: error: a result must be {STATUSES}, not 'IDLE'", ""),
    ("events: {tick: 1}", "1:9: error: 'events' must be a list, not a mapping", ""),
    ("events: [3]", "1:10: error: an event must be a mapping, not '3'", ""),
    ("events: [{halt: true}]", "1:10: error: the event has no 'tick'", ""),
    (
        "events: [{tick: 1}]",
        "1:10: error: the event has neither 'set' nor 'halt', nor anything for the operator",
        "",
    ),
    ("events: [{tick: 1, sett: {}}]", "1:20: error: an event has no key 'sett'", "'set'?"),
    ("events: [{tick: 0, halt: true}]", f"1:17: error: 'tick' must be {COUNT}, not '0'", ""),
    ("events: [{tick: 1, halt: yes}]", "1:26: error: 'halt' must be true or false, not 'yes'", ""),
    ("ticks: *n", "1:8: error: no anchor 'n' is complete before this alias", ""),
    ("events: &a [*a]", "1:13: error: no anchor 'a' is complete before this alias", ""),
    ("ticks: 1\n---\nticks: 2", "2:1: error: the file has more than one YAML document", ""),
    (
        "mocks: {A: [SUCCESS}",
        "1:20: error: did not find expected ',' or ']' while parsing a flow sequence",
        "line 1",
    ),
    (
        "mocks:\n\tA: SUCCESS",
        "2:1: error: found character that cannot start any token while scanning for the next token",
        "spaces",
    ),
    ("ticks:\xa01", "1:1: error: a scenario must be a mapping, not 'ticks:\xa01'", "plain space"),
    (
        "ticks: 1\n  mocks: {}",
        "2:8: error: mapping values are not allowed in this context",
        "indentation",
    ),
    (b"ticks: 1\n# caf\xe9 noir", "2:7: error: invalid trailing UTF-8 octet", "UTF-8"),
    (
        json.dumps({"blackboard": {"x": "😀"}}),
        "1:25: error: found invalid Unicode character escape code while parsing a quoted scalar",
        "ensure_ascii=False",
    ),
]


class RefusalTest(CommandTest):
    def refuse(self, scenario, body="<AlwaysSuccess/>"):
        done = self.run_tree(body, scenario, "--trace", status=BAD_INPUT)
        self.assertEqual(done.stdout, "")
        return done

    def test_each_fault(self):
        for scenario, message, suggestion in FAULTS:
            with self.subTest(scenario):
                done = self.refuse(scenario)
                self.assertEqual(headlines(done), [f"s.yaml:{message}"])
                self.assertIn(suggestion, done.stderr.splitlines()[-1])

    def test_all_faults_come_in_one_run_in_the_order_of_the_file(self):
        done = self.refuse("events: [1]\nmocks: {A: 2, A: SUCCESS}\nticks: x\nextra: 1")
        places = [line.split(": ")[0] for line in headlines(done)]
        self.assertEqual(places, [f"s.yaml:{at}" for at in ("1:10", "2:12", "2:15", "3:8", "4:1")])

    def test_the_source_line_is_shown_in_any_encoding(self):
        text = "\ufeffticks: 1\r\nmocks: {충전: OK}\r\n"
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            with self.subTest(encoding):
                done = self.refuse(text.encode(encoding))
                self.assertTrue(done.stderr.startswith("s.yaml:2:13: "), done.stderr)
                self.assertIn("mocks: {충전: OK}\n", done.stderr)

    def test_a_message_cannot_drive_the_terminal(self):
        self.assertNotIn("\x1b", self.refuse('"\\e[2J": 1').stderr)

    def test_a_value_that_does_not_fit_its_entry_is_refused_before_the_first_tick(self):
        scenario = "blackboard: {time: soon}\nevents: [{tick: 9, set: {time: 0.5}}]"
        lines = headlines(self.refuse(scenario, '<Sleep msec="{time}"/>'))
        self.assertEqual([line.split(": ")[0] for line in lines], ["s.yaml:1:20", "s.yaml:2:32"])
        self.assertIn("'time'", lines[0])

    def test_a_key_that_is_nearly_one_of_the_trees_is_a_warning(self):
        done = self.run_tree('<Script code="battery := 1"/>', "blackboard: {batery: 2, spare: 3}")
        self.assertEqual(headlines(done), ["s.yaml:1:14: warning: the tree never names 'batery'"])
        self.assertIn("did you mean 'battery'?", done.stderr)

    def test_a_file_that_cannot_be_read(self):
        for path, reason in (("absent.yaml", "No such file"), (".", "Is a directory")):
            with self.subTest(path):
                done = self.run_tree("<AlwaysSuccess/>", None, "--scenario", path, status=BAD_INPUT)
                self.assertTrue(done.stderr.startswith(f"{path}: error: "), done.stderr)
                self.assertIn(reason, done.stderr)

    def test_file_size_limit(self):
        content = b"ticks: 1\n#".ljust(LIMIT, b"x")
        self.run_tree("<AlwaysSuccess/>", content)
        self.assertIn("64 MiB", self.refuse(content + b"x").stderr)

    def test_nesting_limit(self):
        self.assertIn("must be a mapping", self.refuse("[" * 200 + "]" * 200).stderr)
        for depth in (201, 1_000_000):
            self.assertEqual(
                headlines(self.refuse("[" * depth + "]" * depth)),
                ["s.yaml:1:201: error: the nesting is deeper than the limit of 200"],
            )

    def test_aliases_count_towards_the_size_limit(self):
        def copies(count):
            aliases = ",".join(["*a"] * count)
            return f"blackboard: {{x: [&a {'x' * (1 << 20)}, {aliases}]}}"

        self.run_tree("<AlwaysSuccess/>", copies(62))
        self.assertIn("aliases expand the file past the limit", self.refuse(copies(63)).stderr)

    def test_aliases_of_aliases_are_not_expanded(self):
        levels = [f"- &a{i + 1} [*a{i}, *a{i}]" for i in range(100)]
        done = self.refuse("\n".join(["- &a0 x", *levels]))
        self.assertIn("aliases expand the file past the limit of 64 MiB", done.stderr)

    def test_large_scenarios_are_read_whole(self):
        count = 100_000
        scenario = {
            "ticks": 1,
            "blackboard": {f"k{i}": i for i in range(count)},
            "events": [{"tick": 1, "set": {"last": i}} for i in range(count)],
        }
        self.assertEqual(self.blackboard(scenario), {**scenario["blackboard"], "last": count - 1})
