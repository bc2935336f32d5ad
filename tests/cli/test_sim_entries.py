"""The entries that the simulator offers to a tree."""

from harness import CommandTest


class EntriesTest(CommandTest):
    def test_a_goal_that_was_set_is_not_replaced_by_the_worlds(self):
        body = '<ScriptCondition code="goal.pose.position.x == 3"/>'
        self.run_tree(body, None, "--sim", "--set", "goal=0;map;3;2;0;0;0;0;1")
