"""A random small tree, with what is assumed of its world and a formula about it."""

import operator
import re
from random import Random
from xml.sax.saxutils import quoteattr

from formulas import holds, random_formula, random_property, spell

ANSWERS = {"RUNNING": "running", "SUCCESS": "succeeded", "FAILURE": "failed", "SKIPPED": "skipped"}
RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt}
RELATIONS["=="] = lambda a, b: abs(a - b) <= 2**-23  # as in scripts
# `range` is a sensor, `seen` is what a leaf finds, and scripts and mocks write `count` and `mode`.
THRESHOLDS = {"range": (1, 2.5), "seen": (1, 2), "count": (0, 1, 2), "mode": (0, 1)}
READINGS = (-7, 0, 0.99, 1 - 1e-7, 1, 1 + 1e-7, 1.5, 2, 2.5, 2.51, 1e6)
SCRIPTS = ("count := count < 2 ? count + 1 : 0", "count := 0", "mode := 1 - mode", "mode := 1")
LEVELS = ("off", "low", "high", "full")
# What must recur for ever, if the first does. A leaf that is called gives one of the answers.
FAIRNESS = {
    "finishes": (["running"], ["succeeded", "failed", "skipped", "halted"]),
    "succeeds": (ANSWERS.values(), ["succeeded"]),
    "fails": (ANSWERS.values(), ["failed"]),
}

# A tag, the fewest and the most children, and the values that each port may get.
MSEC = (0, 10, 25, 40)
IN_BOTH = [
    ("Sequence", 2, 3, {}),
    ("Fallback", 2, 3, {}),
    ("ReactiveSequence", 2, 3, {}),
    ("ReactiveFallback", 2, 3, {}),
    ("SequenceWithMemory", 2, 3, {}),
    ("Parallel", 2, 3, {"success_count": (1, 2, -1), "failure_count": (1, 2)}),
    ("IfThenElse", 2, 3, {}),
    ("WhileDoElse", 2, 3, {}),
    ("Switch2", 3, 3, {"variable": ("{mode}", "{count}"), "case_1": (0,), "case_2": (1,)}),
    ("Finally", 2, 2, {"deadline_msec": (20, 40)}),
    ("RecoveryNode", 2, 2, {"number_of_retries": (1, 2)}),
    ("PipelineSequence", 2, 3, {}),
    ("RoundRobin", 2, 3, {}),
    ("Inverter", 1, 1, {}),
    ("ForceSuccess", 1, 1, {}),
    ("ForceFailure", 1, 1, {}),
    ("KeepRunningUntilFailure", 1, 1, {}),
    ("Repeat", 1, 1, {"num_cycles": (2, 3)}),
    ("RetryUntilSuccessful", 1, 1, {"num_attempts": (2, 3)}),
    ("Delay", 1, 1, {"delay_msec": MSEC}),
    ("Timeout", 1, 1, {"msec": MSEC}),
    ("RateController", 1, 1, {"hz": (30, 50)}),
    ("SingleTrigger", 1, 1, {}),
]
ONLY_IN_4 = [
    ("AsyncSequence", 2, 3, {}),
    ("AsyncFallback", 2, 3, {}),
    ("ParallelAll", 2, 3, {"max_failures": (1, 2)}),
    ("TryCatch", 2, 3, {"catch_on_halt": ("true", "false")}),
    ("NonblockingSequence", 2, 3, {}),
    ("RunOnce", 1, 1, {"then_skip": ("true", "false")}),
    ("LoopInt", 1, 1, {"queue": ("0;1", "1"), "value": ("{mode}",)}),
    ("SkipUnlessUpdated", 1, 1, {"entry": ("count", "mode")}),
    ("WaitValueUpdate", 1, 1, {"entry": ("count", "mode")}),
    ("Precondition", 1, 1, {"if": ("range < 1", "count == 1"), "else": tuple(ANSWERS)}),
]


def element(tag, attributes, children=()):
    pairs = "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes.items())
    return f"<{tag}{pairs}>{''.join(children)}</{tag}>"


class Case:
    def __init__(self, seed):
        self.seed = seed
        self.random = random = Random(seed)
        self.version = random.choice((3, 4, 4, 4))
        self.results = {}  # by leaf, all that it may give
        self.mocks = {}
        self.tests = {}  # by the text of a script, its entry and what it asks of that
        self.subtrees = []
        top = element("Sequence", {"name": "Top"}, [self.node(random.randint(2, 8)), self.leaf()])
        trees = [element("BehaviorTree", {"ID": "Main"}, [top]), *self.subtrees]
        root = {"BTCPP_format": self.version, "main_tree_to_execute": "Main"}
        self.xml = element("root", root, trees)
        entries = [key for key in THRESHOLDS if re.search(rf"\b{key}\b", self.xml)]
        self.blackboard = {key: 0 for key in entries if key != "range"}
        if "mode" in self.blackboard:
            for results in self.mocks.values():
                results[:] = map(self.with_effect, results)
        self.has_sensor = "range" in self.xml

        probes = ["{" + self.test(key) + "}" for key in entries]
        kinds = [*ANSWERS.values(), "halted"]
        self.atoms = [f"{kind}({leaf})" for leaf in self.results for kind in kinds]
        self.atoms += [f"{kind}(Top)" for kind in kinds[:3]] + probes
        likely = [atom for atom in self.atoms if "skipped" not in atom or random.random() < 0.2]
        self.formula = random_property(random, likely + probes)
        self.assumed = [random_formula(random, likely, 2)] if random.random() < 0.1 else []
        self.once = random.random() < 0.2
        self.fairness = {}
        if random.random() < 0.3:
            self.fairness[random.choice(list(FAIRNESS))] = random.choice(list(self.results))

    def test(self, key=None):
        key = key or self.random.choice(list(THRESHOLDS))
        sign, threshold = self.random.choice(list(RELATIONS)), self.random.choice(THRESHOLDS[key])
        script = f"{key} {sign} {threshold}"
        self.tests[script] = (key, lambda value: RELATIONS[sign](value, threshold))
        return script

    def leaf(self):
        """An external one. Now and then two of them share a name."""
        random = self.random
        if self.results and random.random() < 0.1:
            name = random.choice(list(self.results))
        else:
            name = random.choice(("Act", "Act", "Is", "Look", "Mock")) + str(len(self.results))
            self.results[name] = ["SUCCESS", "FAILURE"] + ["RUNNING"] * (name[0] != "I")
            if name.startswith("Mock"):
                self.results[name] = random.sample(list(ANSWERS), random.randint(1, 3))
                self.mocks[name] = self.results[name]
        if name.startswith("Is"):
            return element("Condition", {"ID": name})
        return element(name, {"found": "{seen}"} if name.startswith("Look") else {})

    def with_effect(self, word):
        if self.random.random() < 0.5:
            return word
        return {"result": word, "set": {"mode": self.random.randrange(2)}}

    def built_in_leaf(self):
        random = self.random
        leaves = [
            ("AlwaysSuccess", {}),
            ("AlwaysFailure", {}),
            ("SetBlackboard", {"output_key": "mode", "value": random.randrange(2)}),
        ]
        if self.version == 4:
            leaves += [("ScriptCondition", {"code": self.test()}) for _ in range(4)]
            leaves += [("Script", {"code": random.choice(SCRIPTS)}) for _ in range(2)]
            leaves += [("Sleep", {"msec": random.choice(MSEC)})] * 2
            leaves += [("WasEntryUpdated", {"entry": "mode"})]
        return element(*random.choice(leaves))

    def node(self, size):
        random = self.random
        if size <= 1:
            return self.leaf() if random.random() < 0.65 else self.built_in_leaf()
        if self.version == 4 and random.random() < 0.05:
            body = self.node(size - 1)
            name = f"Part{len(self.subtrees)}"
            self.subtrees.append(element("BehaviorTree", {"ID": name}, [body]))
            return element("SubTree", {"ID": name, "_autoremap": "true"})
        tag, fewest, most, ports = random.choice(IN_BOTH + ONLY_IN_4 * (self.version == 4))
        attributes = {port: random.choice(values) for port, values in ports.items()}
        if self.version == 4 and random.random() < 0.15:
            attributes[random.choice(("_skipIf", "_while", "_failureIf"))] = self.test()
        if self.version == 4 and random.random() < 0.1:
            attributes[random.choice(("_onHalted", "_onFailure", "_post"))] = random.choice(SCRIPTS)
        sizes = [1] * random.randint(fewest, most)
        for _ in range(size - 1 - len(sizes)):
            sizes[random.randrange(len(sizes))] += 1
        return element(tag, attributes, [self.node(each) for each in sizes])

    def properties(self, claim):
        return {
            "properties": {"it": claim},
            "mocks": self.mocks,
            "blackboard": self.blackboard,
            "fairness": self.fairness,
            "assume": [spell(formula) for formula in self.assumed],
        }

    def counts(self, ticks, loop):
        """Whether this run is fair, and as was assumed."""
        recurring = set().union(*ticks[loop:])
        for kind, leaf in self.fairness.items():
            trigger, response = ({f"{word}({leaf})" for word in side} for side in FAIRNESS[kind])
            if trigger & recurring and not response & recurring:
                return False
        return all(holds(formula, ticks, loop) for formula in self.assumed)

    def random_scenario(self, ticks):
        """One of the runs that the assumptions allow, fairness aside."""
        random = self.random

        def result(name):
            chosen = random.choice(self.results[name])
            if name.startswith("Look") and random.random() < 0.5:
                return {"result": chosen, "set": {"found": random.choice(READINGS)}}
            return chosen

        mocks = {name: [result(name) for _ in range(2 * ticks)] for name in self.results}
        events = [{"tick": n + 1, "set": {"range": random.choice(READINGS)}} for n in range(ticks)]
        scenario = {"ticks": ticks, "blackboard": self.blackboard, "mocks": mocks}
        return {**scenario, "events": events} if self.has_sensor else scenario

    def atoms_of(self, line):
        """What holds in a line of a trace."""
        kinds = {**ANSWERS, "halt": "halted"}
        calls = [call.split(":") for call in line["calls"]] + [("Top", line["status"])]
        atoms = {f"{kinds[word]}({name})" for name, word in calls if word in kinds}
        values = line["blackboard"]
        for script, (key, test) in self.tests.items():
            if key in values and test(float(values[key])):
                atoms.add("{" + script + "}")
        return atoms & set(self.atoms)


class MachineCase(Case):
    """One with state machines and gates, and an operator who may do some things."""

    def __init__(self, seed):
        self.names = {"lock": [], "force": [], "preempt": []}
        self.is_first_node = True
        super().__init__(seed)
        random = self.random
        self.level = random.choice(LEVELS)
        self.levels = random.sample(LEVELS, random.randint(0, 2))
        self.orders = random.sample(["refuse", *self.names], random.randint(0, 3))

    def part_name(self, *orders):
        name = f"Part{sum(map(len, self.names.values()))}x"
        for order in orders:
            self.names[order].append(name)
        return name

    def transitions(self, prefix, targets):
        random = self.random
        ways = [{"on": prefix + end} for end in ("SUCCESS", "FAILURE", "late")]
        if self.version == 4 and random.random() < 0.3:
            ways.append({"if": self.test()})
        for way in ways:
            way |= {"to": random.choice(targets), "autonomy": random.choice(LEVELS)}
            yield element("Transition", way | {"name": self.part_name("lock", "force")})

    def node(self, size):
        random, is_first = self.random, self.is_first_node
        self.is_first_node = False
        if size > 1 and not is_first and random.random() < 0.3:
            return element("AutonomyGate", {"autonomy": "high"}, [self.node(size - 1)])
        if not is_first and (size < 3 or random.random() < 0.6):
            return super().node(size)
        states, ends = ("First", "Second"), ["SUCCESS", "FAILURE", "late"]
        attributes = {"name": self.part_name("preempt"), "failures": "late"}
        if random.random() < 0.3:
            parts = [element("State", {"name": name}, [self.node(size // 2)]) for name in states]
            parts += [way for name in states for way in self.transitions(f"{name}:", ends)]
            return element("Concurrence", attributes, parts)
        parts = [
            element(
                "State",
                {"name": name},
                [self.node(size // 2), *self.transitions("", [*ends, *states * 2])],
            )
            for name in states
        ]
        return element("StateMachine", attributes, parts)

    def properties(self, claim):
        operator = {"may": self.orders, "levels": self.levels}
        return super().properties(claim) | {"autonomy": self.level, "operator": operator}

    def random_scenario(self, ticks):
        random, scenario = self.random, super().random_scenario(ticks)
        for name in self.results.keys() - self.mocks.keys():
            results = scenario["mocks"][name]
            results[::2] = ["late" if each == "FAILURE" else each for each in results[::2]]
        choices = [{"approve": True}] * 3 + [{"autonomy": each} for each in self.levels]
        for order in self.orders:
            names = self.names.get(order, [True])
            choices += [{order: name} for name in random.sample(names, min(2, len(names)))]
        choices += [{"unlock": each["lock"]} for each in choices if "lock" in each]
        orders = [
            {"tick": random.randint(1, ticks), **random.choice(choices)} for _ in range(ticks)
        ]
        return scenario | {"autonomy": self.level, "events": scenario.get("events", []) + orders}
