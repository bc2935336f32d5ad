"""Renaming in the editor. In each file, the uses that must change are spelt OLD, and namesakes that
must stay are spelt KEPT; both become `old`."""

from editing import EditTest
from harness import needs_module, tree_file

TREES = """<root main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence name="KEPT">
<SubTree ID="OLD"/><OLD></OLD><Action ID="OLD"/><Go to="KEPT"/></Sequence></BehaviorTree>
<BehaviorTree ID="OLD"><AlwaysSuccess/></BehaviorTree>
<TreeNodesModel><SubTree ID="OLD"/></TreeNodesModel></root>"""

STATES = tree_file("""<StateMachine initial="OLD" failures="lost">
<State name="OLD"><Go/><Transition on="SUCCESS" to="Both"/><Transition on="KEPT" to="OLD"/></State>
<State name="Both"><Concurrence><State name="KEPT"><Go/></State><State name="B"><Go/></State>
<Transition on="B:SUCCESS; KEPT : FAILURE" to="FAILURE"/></Concurrence>
<Transition on="FAILURE" to="OLD"/></State></StateMachine>""")

OUTCOMES = """<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">
<StateMachine><State name="A"><SubTree ID="Inner"/>
<Transition on="OLD" to="B"/><Transition on="taken" to="B"/></State>
<State name="B"><Concurrence><State name="P"><SubTree ID="Inner"/></State>
<State name="Q"><EndWith outcome="KEPT"/></State>
<Transition on="P:OLD;Q:KEPT" to="SUCCESS"/></Concurrence>
<Transition on="SUCCESS" to="SUCCESS"/></State></StateMachine></BehaviorTree>
<BehaviorTree ID="Inner"><Fallback><EndWith outcome="OLD"/>
<StateMachine failures="other; OLD"><State name="S"><EndWith outcome="KEPT"/>
<Transition on="KEPT" to="OLD"/></State></StateMachine></Fallback></BehaviorTree></root>"""

KEYS = """<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>
<Script code="OLD := 1 &lt; 2 && true; text := 'KEPT é';
    older := OLD + 1" _skipIf="OLD"/>
<SetBlackboard output_key="OLD" value="KEPT"/><Go a="{ OLD }" b="{OLD.x}" KEPT="3" _autonomy="low"/>
<SubTree ID="Shared" _autoremap="true"/><SubTree ID="Own" KEPT="{OLD}"/>
<SubTree ID="Own" _autoremap="true" KEPT="4"/></Sequence></BehaviorTree>
<BehaviorTree ID="Shared"><Go a="{OLD}"/></BehaviorTree>
<BehaviorTree ID="Own"><Go a="{KEPT}" b="{@OLD}" _post="KEPT := @OLD"/></BehaviorTree></root>"""

PORTS = """<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main"><Sequence>
<SubTree ID="Own" OLD="{KEPT}"/><SubTree ID="Own" OLD="{=}"/></Sequence></BehaviorTree>
<BehaviorTree ID="Own"><Sleep msec="{OLD}"/></BehaviorTree>
<TreeNodesModel><SubTree ID="Own"><input_port name="OLD"/></SubTree></TreeNodesModel></root>"""

VERSION_3 = """<root main_tree_to_execute="Main" BTCPP_format="3"><BehaviorTree ID="Main"><Sequence>
<Go a="${OLD}"/><SubTree ID="Own" KEPT="OLD"/><SubTreePlus ID="Own" KEPT="KEPT"/></Sequence>
</BehaviorTree><BehaviorTree ID="Own"><Go a="{KEPT}"/></BehaviorTree></root>"""


def spelt(text, name="old"):
    return text.replace("OLD", name).replace("KEPT", "old")


@needs_module("websockets")
class RenamingTest(EditTest):
    def rename(self, text, kind, tag, skip=0, clashes=()):
        """There and back."""
        page = self.edit(spelt(text))
        members = {"element": page.find(tag, skip), "from": "old"}
        for clash in clashes:
            page.refusal(kind, to=clash, **members)
        page.do(kind, to="fresh", **members)
        self.assertEqual(page.text(), spelt(text, "fresh"))
        page.do(kind, to="old", **{**members, "from": "fresh"})
        self.assertEqual(page.text(), spelt(text))
        return page

    def test_a_tree(self):
        page = self.rename(
            TREES, "rename", "BehaviorTree", 1, ["Main", "", "no tag", "AlwaysFailure"]
        )
        page.do("rename", element=1, to="Top")
        self.assertEqual(page.text(), spelt(TREES).replace("Main", "Top"))

    def test_a_tree_neither_gains_nor_loses_a_caller(self):
        page = self.edit(spelt(TREES).replace("<old></old>", ""))
        for name in ["Go", "AlwaysFailure"]:
            refusal = page.refusal("rename", element=page.find("BehaviorTree", 1), to=name)
            self.assertIn("would change", refusal)

    def test_a_state(self):
        page = self.rename(STATES, "rename", "State", 0, ["Both", "lost", "SUCCESS", "a;b", ""])
        page.do("rename", element=page.find("State", 2), to="A")
        self.assertIn('on="B:SUCCESS; A : FAILURE"', page.text())

    def test_the_duplicate_of_a_state_has_no_uses(self):
        page = self.edit(spelt(STATES))
        page.do("rename", element=page.do("duplicate", element=page.find("State")), to="Twin")
        self.assertEqual(page.text().count("Twin"), 1)

    def test_an_outcome(self):
        clashes = ["taken", "other", "S", "FAILURE"]
        self.rename(OUTCOMES, "renameOutcome", "Transition", 0, clashes)
        self.rename(OUTCOMES, "renameOutcome", "EndWith", 1, clashes)

    def test_an_outcome_that_code_gives_keeps_its_name(self):
        model = """<TreeNodesModel><Action ID="Go">
<output_port name="failure_outcome" outcomes="old"/></Action></TreeNodesModel></root>"""
        page = self.edit(spelt(STATES).replace("</root>", model))
        members = {"element": page.find("Transition", on="old"), "from": "old", "to": "fresh"}
        self.assertIn("the code of 'Go'", page.refusal("renameOutcome", **members))

    def test_a_key(self):
        self.rename(KEYS, "renameKey", "Script", 0, ["older", "true", "a b", "1a"])
        self.rename(VERSION_3, "renameKey", "Go")

    def test_a_key_that_is_a_port_of_its_tree(self):
        page = self.edit(spelt(PORTS))
        page.do("renameKey", element=page.find("Sleep"), to="fresh", **{"from": "old"})
        self.assertEqual(page.text(), spelt(PORTS, "fresh").replace("{=}", "{old}"))
        page.do("undo")
        page.do("renameKey", element=page.find("Sequence"), to="fresh", **{"from": "old"})
        self.assertIn('old="{fresh}"/><SubTree ID="Own" old="{fresh}"/>', page.text())

    def test_a_port_that_a_parent_reads_is_no_remap(self):
        text = """<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">
<ProbabilisticFallback><Go success_probability="{OLD}" learned_probability="OLD"/>
<SubTree ID="Own" _autoremap="true" cost="{OLD}"/></ProbabilisticFallback></BehaviorTree>
<BehaviorTree ID="Own"><Sleep msec="{OLD}"/></BehaviorTree></root>"""
        page = self.edit(spelt(text, "cost"))
        page.do("renameKey", element=page.find("Sleep"), to="fresh", **{"from": "cost"})
        self.assertEqual(page.text(), spelt(text, "fresh"))
        ports = page.types_by_name()["ProbabilisticFallback"]["ports"]
        self.assertEqual({port["name"]: port.get("on") for port in ports}["cost"], "children")

    def test_a_default_that_names_the_key_is_written_out(self):
        page = self.edit(
            PORTS.replace(' OLD="{=}"', "").replace('"OLD"/>', '"OLD" default="{KEPT}"/>')
        )
        page.do("renameKey", element=page.find("Sequence"), to="fresh", **{"from": "KEPT"})
        self.assertEqual(page.text().count('<SubTree ID="Own" OLD="{fresh}"/>'), 2)

    def test_so_is_a_default_in_the_model_of_a_node(self):
        model = """<TreeNodesModel><Action ID="Go"><input_port name="to" default="{place}"/>
</Action></TreeNodesModel></root>"""
        page = self.edit(tree_file('<Go _post="place := 1"/>').replace("</root>", model))
        page.do("renameKey", element=2, to="spot", **{"from": "place"})
        self.assertIn('<Go _post="spot := 1" to="{spot}"/>', page.text())

    def test_a_use_that_cannot_be_rewritten_refuses_it(self):
        page = self.edit("""<root BTCPP_format="4" main_tree_to_execute="Main">
<BehaviorTree ID="Main"><SubTree ID="Own" job="n := 1"/></BehaviorTree>
<BehaviorTree ID="Own"><Script code="{job}" _post="n += 1"/></BehaviorTree></root>""")
        members = {"element": page.find("Script"), "from": "n", "to": "m"}
        self.assertIn("passed to a subtree", page.refusal("renameKey", **members))
        self.assertFalse(page.document["files"][0]["unsaved"])
