"""What the suites of `tickwood verify` share."""

import json

from harness import CommandTest, parse_trace, tree_file

PROVED, VIOLATED, UNDECIDED = 0, 1, 3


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

    def verdicts(self, body, *arguments, **options):
        return [one["verdict"] for one in self.report(body, *arguments, **options)["properties"]]

    def replay(self, status=0):
        arguments = ["run", "tree.xml", "--scenario", "bad.yaml", "--trace"]
        return parse_trace(self.tickwood(*arguments, status=status).stdout)
