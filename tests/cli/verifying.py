"""What the suites of `tickwood verify` share."""

import json
import os

from harness import PATIENCE, CommandTest, parse_trace, tree_file

PROVED, VIOLATED, UNDECIDED = 0, 1, 3

CASES = int(os.environ.get("TICKWOOD_VERIFY_CASES", "25"))
CONTROLS = ["Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "SequenceWithMemory"]
CONTROLS += ["ParallelAll", "RoundRobin", "PipelineSequence"]
DECORATORS = ["Inverter", "ForceSuccess", "KeepRunningUntilFailure", 'Timeout msec="20"']
DECORATORS += ['Delay delay_msec="20"', 'RetryUntilSuccessful num_attempts="2"', "RunOnce"]
LEAVES = ["<A/>", "<A/>", '<A name="B"/>', "<B/>", '<Condition ID="C"/>', '<Look at="{seen}"/>']
LEAVES += ['<ScriptCondition code="speed > 0.5"/>', "<ScriptCondition code=\"mode == 'on'\"/>"]
LEAVES += ['<ScriptCondition code="seen &lt; 3"/>', '<Sleep msec="10"/>', '<A _skipIf="idle"/>']
LEAVES += ['<Script code="flag := true"/>', '<Script code="flag := false"/>', '<B _skipIf="flag"/>']
SHAPES = ["G !{}", "G({} -> X {})", "F {}", "G({} -> F {})", "F G {}", "{} U {}", "G !({} && X {})"]


def random_node(dice, depth, leaves=LEAVES):
    if depth == 0 or dice.random() < 0.2:
        return dice.choice(leaves)
    tag, count = dice.choice([(dice.choice(DECORATORS), 1), (dice.choice(CONTROLS), 3)])
    children = "".join(random_node(dice, depth - 1, leaves) for _ in range(count))
    return f"<{tag}>{children}</{tag.split()[0]}>"


def random_formula(dice, *names):
    kinds = ["succeeded", "failed", "running", "halted"]
    atoms = [f"{kind}({name})" for kind in kinds for name in names]
    atoms += ["{speed > 2}", "{flag}"]
    return dice.choice(SHAPES).format(dice.choice(atoms), dice.choice(atoms))


def with_subtree(main, subtree):
    return (
        '<root BTCPP_format="4" main_tree_to_execute="Main">'
        f'<BehaviorTree ID="Main">{main}</BehaviorTree>'
        f'<BehaviorTree ID="Part">{subtree}</BehaviorTree></root>'
    )


class VerifyTest(CommandTest):
    def verify_arguments(self, body, properties=None):
        """`properties` is the file's content, or what json.dumps takes."""
        tree = body if body.startswith("<root") else tree_file(body)
        arguments = ["verify", self.write("tree.xml", tree)]
        if properties is None:
            return arguments
        content = json.dumps(properties) if isinstance(properties, dict) else properties
        return [*arguments, "--properties", self.write("p.yaml", content)]

    def verify(self, body, *arguments, properties=None, status=PROVED):
        return self.tickwood(*self.verify_arguments(body, properties), *arguments, status=status)

    def report(self, body, *arguments, **options):
        return json.loads(self.verify(body, "--json", *arguments, **options).stdout)

    def any_report(self, body, *arguments, properties=None):
        process = self.start(*self.verify_arguments(body, properties), "--json", *arguments)
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertIn(process.returncode, (PROVED, VIOLATED, UNDECIDED), errors)
        return json.loads(output)

    def verdicts(self, body, *arguments, **options):
        return [one["verdict"] for one in self.report(body, *arguments, **options)["properties"]]

    def replay(self, status=0):
        arguments = ["run", "tree.xml", "--scenario", "bad.yaml", "--trace"]
        return parse_trace(self.tickwood(*arguments, status=status).stdout)
