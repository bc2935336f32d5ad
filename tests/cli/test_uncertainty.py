"""The nodes for uncertainty, and ports on children, in the commands."""

import json
import math

from harness import TREE_FAILED, CommandTest, column

CHOICE = """<Sequence><BeliefStateCondition belief_pose="{c}" max_uncertainty_entropy="2.5"/>
<BayesUpdate likelihood="{seen}" prior="1;1" probability="{p}"/>
<ProbabilisticFallback learn="true"><Go name="Left" success_probability="0.5"/>
<Inverter name="Right" success_probability="{p}"><Go/></Inverter></ProbabilisticFallback>
</Sequence>"""
SCENARIO = {"blackboard": {"c": [0.5], "seen": [1, 3]}, "mocks": {"Go": "SUCCESS"}}


class UncertaintyTest(CommandTest):
    def test_a_run_is_recorded_replayed_and_explained(self):
        self.run_tree(CHOICE, SCENARIO, "--record", "run.tw")
        self.tickwood("replay", "run.tw")
        story = self.tickwood("explain", "run.tw", "--node", "Left").stdout
        self.assertRegex(story, r"Its success_probability for 'Right', \{p\}, was 0.75")
        self.assertLess(story.index("'Right' failed"), story.index("'Left' (Go"))

    def test_a_parameter_file_gives_any_child_its_probability(self):
        tree = """<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">
<ProbabilisticFallback><Go name="Last" success_probability="0.1"/>
<SubTree ID="Inner" name="Called"/><Go name="Gated" _autonomy="off"/>
</ProbabilisticFallback></BehaviorTree>
<BehaviorTree ID="Inner"><Go name="Within"/></BehaviorTree></root>"""
        given = {"Called": {"success_probability": 0.5}, "Gated": {"success_probability": "{p}"}}
        scenario = {
            "tree": self.write("tree.xml", tree),
            "parameters": {"nodes": given},
            "blackboard": {"p": 0.9},
            "mocks": {"Go": "FAILURE"},
            "expect": {"order": ["Gated", "Within", "Last"]},
        }
        self.tickwood("test", self.write("order.yaml", json.dumps(scenario)))

    def test_a_message_gives_its_covariance(self):
        planar = [0.25 * (i in (0, 7, 35)) for i in range(36)]
        pose = f"{{covariance: {planar}}}"
        for kind, text in [
            ("geometry_msgs/msg/PoseWithCovariance", pose),
            ("geometry_msgs/msg/PoseWithCovarianceStamped", f"{{pose: {pose}}}"),
            ("nav_msgs/msg/Odometry", f"{{pose: {pose}}}"),
        ]:
            with self.subTest(kind):
                body = f"""<Sequence><RosSubscribe name="Hear" topic="pose" type="{kind}"
message="{{c}}" _successIf="true"/>
<ScriptCondition code="c.{"pose." * (text != pose)}covariance[0]"/>
<BeliefStateCondition belief_pose="{{c}}" max_uncertainty_entropy="2" entropy="{{h}}"/>
</Sequence>"""
                scenario = {"blackboard": {"c": text}, "mocks": {"Hear": "SUCCESS"}}
                trace = self.trace(
                    body, scenario, "--record", "run.tw", "--overwrite", status=TREE_FAILED
                )
                entropy = column(trace, "blackboard")[-1]["h"]
                self.assertAlmostEqual(entropy, 1.5 * math.log(2 * math.pi * math.e / 4))
                self.tickwood("replay", "run.tw")
