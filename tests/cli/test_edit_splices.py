"""Edits change only their own bytes, in files as people write them."""

import random

from editing import EditTest
from harness import needs_module

TIDY = """<?xml version="1.0"?>
<!-- Licence -- with dashes -->
<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Sequence> <!-- Of the sequence -->
      <!-- A heading -->

      <!-- Of the look,
           in two lines -->
      <Look far="é"/> <!-- After the look -->
      <Fallback>
        <Script code="a := 1 &lt; 2 && true;
            b := 2"/>
        <Drive speed="1"
               _autonomy="high"/>
      </Fallback>
    </Sequence>
  </BehaviorTree>
</root>
"""
LOOK = """      <!-- Of the look,
           in two lines -->
      <Look far="é"/> <!-- After the look -->
"""
ROUGH = """<root><BehaviorTree ID='Main'><Sequence a='1'b = "x>y"><A/><!-- <B/> --><C/> <D
d=''/><Fallback ><![CDATA[ <!-- ]]><?note <!-- ?><E/>
\t<F q="&#233;\t&"/></Fallback ></Sequence></BehaviorTree></root>"""

# A file's bytes from its text, and the habits that new text must follow.
FORMS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "utf-16le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16be": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-be"),
    "latin": lambda text: text.replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1"),
    "tabs": lambda text: text.replace("  ", "\t").replace('"', "'").replace("/>", " />").encode(),
}
PIECES = ["\\", "lt;", "&", "&amp;", "#", "<", ">", '"', "'", " ", "\t", "\n", "\r", "é", "è", "😀"]


def nested(page):
    """The outline as [tag, attributes, children], and those lists by their numbers."""
    nodes = []
    for element in page.document["elements"]:
        nodes.append([element["tag"], dict(element["attributes"]), []])
        if element["parent"] is not None:
            nodes[element["parent"]][2].append(nodes[-1])
    return nodes


def place_in(siblings, node):
    return next(index for index, each in enumerate(siblings) if each is node)


def holds(node, other):
    return node is other or any(holds(child, other) for child in node[2])


@needs_module("websockets")
class SpliceTest(EditTest):
    def test_new_parts_follow_the_files_habits(self):
        expected = TIDY.replace(LOOK, "").replace(
            "      </Fallback>\n",
            """        <Inverter>
          <!-- Of the look,
               in two lines -->
          <Look far="é" near="a&amp;b"/> <!-- After the look -->
        </Inverter>
      </Fallback>
      <Retry times="2">
        <Grip/>
      </Retry>
""",
        )
        for name, form in FORMS.items():
            with self.subTest(name):
                page = self.edit(form(TIDY))
                look = page.do("move", element=3, parent=page.find("Fallback"), before=None)
                page.do("set", element=look, name="near", value="a&b")
                page.do("wrap", element=look, node={"tag": "Inverter"})
                retry = {"tag": "Retry", "attributes": [["times", "2"]]}
                edits = [
                    {"type": "insert", "parent": 2, "before": None, "node": retry},
                    {"type": "insert", "parent": -1, "before": None, "node": {"tag": "Grip"}},
                ]
                self.assertEqual(page.do("batch", edits=edits), page.find("Grip"))
                self.assertEqual(self.saved(page), form(expected))

    def test_a_value_keeps_its_lines_and_its_escapes(self):
        page = self.edit(TIDY)
        script = page.do("wrap", element=page.find("Script"), node={"tag": "Inverter"}) + 1
        code = nested(page)[script][1]["code"]
        page.do("set", element=script, name="code", value=code.replace("b := 2", "b := 3"))
        self.assertIn(
            '\n          <Script code="a := 1 &lt; 2 && true;\n            b := 3"/>', page.text()
        )

    def test_what_follows_a_bare_ampersand_stays_text(self):
        page = self.edit(ROUGH)
        page.do("set", element=page.find("F"), name="q", value="é\t&lt;")
        self.assertEqual(nested(page)[page.find("F")][1], {"q": "é\t&lt;"})

    def test_an_edit_and_its_inverse_leave_the_same_bytes(self):
        for content in [FORMS["windows"](TIDY), FORMS["latin"](TIDY), ROUGH.encode()]:
            page = self.edit(content)
            for number, element in list(enumerate(page.document["elements"]))[1:]:
                fresh = {"tag": "New", "children": [{"tag": "Below"}]}
                for edit, place, inverse in [
                    ("insert", {"parent": element["parent"], "before": number}, "delete"),
                    ("insert", {"parent": number, "before": None}, "delete"),
                    ("duplicate", {}, "delete"),
                    ("wrap", {"node": {"tag": "New"}}, "unwrap"),
                    ("set", {}, "set"),
                ]:
                    members = {"element": number, "node": fresh, "name": "n", "value": "<", **place}
                    page.do(inverse, element=page.do(edit, **members), name="n", value=None)
                    self.assertFalse(
                        page.document["files"][0]["unsaved"], (edit, number, page.text())
                    )

    def edit_at_random(self, page, chance):
        """Makes one edit, and returns the outline that it should give."""
        nodes = nested(page)
        number = chance.randrange(1, len(nodes))
        node = nodes[number]
        siblings = nodes[page.document["elements"][number]["parent"]][2]
        index = place_in(siblings, node)
        kinds = ["set", "set", "move", "move", "wrap", "duplicate"]
        kind = chance.choice(kinds + (["unwrap" if node[2] else "delete"] * 2 if nodes[2:] else []))
        if kind == "set":
            name = chance.choice([*node[1], "n"])
            value = chance.choice(
                [None, node[1].get(name, "") + "".join(chance.choices(PIECES, k=3))]
            )
            page.do(kind, element=number, name=name, value=value)
            node[1][name] = value
            node[1] = {key: text for key, text in node[1].items() if text is not None}
        elif kind == "move":
            parent = chance.choice([each for each in nodes if not holds(node, each)])
            before = chance.choice([None, *(each for each in parent[2] if each is not node)])
            page.do(
                kind,
                element=number,
                parent=place_in(nodes, parent),
                before=before and place_in(nodes, before),
            )
            del siblings[index]
            parent[2].insert(place_in(parent[2], before) if before else len(parent[2]), node)
        else:
            page.do(kind, element=number, node={"tag": "Around"})
            results = {"wrap": [["Around", {}, [node]]], "unwrap": node[2], "duplicate": [node] * 2}
            siblings[index : index + 1] = results.get(kind, [])
        return nodes[0]

    def test_random_edits_give_the_right_outline_and_can_all_be_undone(self):
        for seed, content in enumerate([*(form(TIDY) for form in FORMS.values()), ROUGH.encode()]):
            page = self.edit(content)
            chance = random.Random(seed)
            for step in range(25):
                expected = self.edit_at_random(page, chance)
                self.assertEqual(nested(page)[0], expected, (seed, step))
            edited = self.saved(page)
            while page.document["undo"]:
                page.do("undo")
            self.assertEqual(self.saved(page), content)
            while page.document["redo"]:
                page.do("redo")
            self.assertEqual(self.saved(page), edited)
