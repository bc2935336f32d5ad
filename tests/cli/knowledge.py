"""What must hold of both the embedded store and an endpoint."""

import json
import random
from xml.sax.saxutils import quoteattr

from harness import CommandTest

LAB = "http://example.org/lab#"
PREFIX = f"PREFIX : <{LAB}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> "
PIECES = ['"', "'", '"""', "\\", "\\\\", "\\u0022", "\\U00000022", "\\u005C", "u", "\n", "\r", "\t"]
PIECES += ["#", "{", "}", " . ", "?x", "<", ">", "@en", "^^", "%22", "&", "+", "컵", "😀", "\x01"]
PIECES += ['" . ?s ?p ?o } #', "\\u0022 . ?s ?p ?o } #", " "]


class KnowledgeTest(CommandTest):
    source = {"files": "facts.ttl"}

    def node(self, tag, **ports):
        """`text__x` stands for the port `text.x`."""
        ports = {**self.source, "prefixes": f"lab={LAB}", "reason": "{why}", **ports}
        pairs = (f"{name.replace('__', '.')}={quoteattr(text)}" for name, text in ports.items())
        return f"<{tag} {' '.join(pairs)}/>"

    def query(self, text, **ports):
        return self.node("SemanticQueryCondition", sparql_query=PREFIX + text, **ports)

    def fact(self, tag, subject, predicate, **ports):
        return self.node(tag, subject=subject, predicate=predicate, **ports)

    def outcome(self, body, **blackboard):
        """The status and the entries after one tick."""
        last = self.trace(body, {"ticks": 1, "blackboard": blackboard})[-1]
        return last["status"], last["blackboard"]

    def check_that_texts_stay_literals(self, count):
        """Each is stored, found by itself and by nothing else, read back, and retracted."""
        dice = random.Random(40)
        texts = ["x" + "".join(dice.choices(PIECES, k=dice.randint(1, 6))) for _ in range(count)]
        find = self.query(
            "SELECT ?back { ?who :says ?x , ?back }", text__x="{said}", result__back="{back}"
        )
        body = f"""<Sequence>
            {self.fact("AssertFact", "lab:decoy", "lab:says", text="x")}
            <Inverter>{find}</Inverter>
            {self.fact("AssertFact", "lab:ann", "lab:says", text="{said}")}
            {find}
            {self.fact("RetractFact", "lab:ann", "lab:says", text="{said}")}
        </Sequence>"""
        events = [{"tick": tick, "set": {"said": text}} for tick, text in enumerate(texts, 1)]
        trace = self.trace(body, json.dumps({"ticks": count, "events": events}, ensure_ascii=False))
        seen = [(line["status"], line["blackboard"].get("back")) for line in trace]
        self.assertEqual(seen, [("SUCCESS", text) for text in texts])

    def check_poses_and_updates(self):
        def put(part, number, **more):
            return self.fact(
                "AssertFact", "lab:cup", f"urn:tickwood:pose:{part}", number=number, **more
            )

        pose = self.node("GetEntityPose", entity_id="lab:cup", pose="{pose}")
        copy = '<Script code="x := pose.pose.position.x; y := pose.pose.position.y"/>'
        body = put("x", "1") + put("y", "-2.25") + pose + put("x", "0.5", replace="true") + pose
        status, entries = self.outcome(f"<Sequence>{body}{copy}</Sequence>")
        self.assertEqual((status, entries["x"], entries["y"]), ("SUCCESS", 0.5, -2.25))

        body = put("x", "0.5") + put("y", "-2.25") + pose + put("x", "7") + pose
        status, entries = self.outcome(f"<Sequence>{body}</Sequence>")
        self.assertEqual(
            (status, entries["why"], entries.get("pose")), ("FAILURE", "ambiguous", None)
        )

        ask = self.query("ASK { :cup <urn:tickwood:pose:x> ?x }")
        clear = self.fact("RetractFact", "lab:cup", "urn:tickwood:pose:x", all="true")
        body = f"{put('x', '7')}{ask}{clear}<Inverter>{ask}</Inverter>{pose}"
        status, entries = self.outcome(f"<Sequence>{body}</Sequence>")
        self.assertEqual((status, entries["why"]), ("FAILURE", "no_pose"))
