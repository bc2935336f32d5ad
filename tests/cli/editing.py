"""`tickwood edit`, as its page sees it."""

import signal

from console_client import Console, Page
from harness import PATIENCE, SUCCESS, CommandTest


class EditorPage(Page):
    def __init__(self, console):
        super().__init__(console)
        self.next("document")

    @property
    def document(self):
        return self.last["document"]

    def ask(self, kind, **members):
        self.send(kind, **{"id": len(self.types), "revision": self.document["revision"], **members})
        while "id" not in (message := self.receive()):
            pass
        return message

    def do(self, kind, **members):
        """Gives the element that the edit made or changed."""
        answer = self.ask(kind, **members)
        assert answer["type"] == "done", (kind, members, answer)
        return answer["element"]

    def refusal(self, kind, **members):
        answer = self.ask(kind, **members)
        assert answer["type"] == "error", (kind, members, answer)
        return answer["text"]

    def find(self, tag, skip=0, **attributes):
        return [
            number
            for number, element in enumerate(self.document["elements"])
            if element["tag"] == tag and attributes.items() <= dict(element["attributes"]).items()
        ][skip]

    def text(self, file=0):
        return self.ask("text", file=file)["text"]

    def types_by_name(self):
        return {kind["name"]: kind for kind in self.last["palette"]["types"]}


class EditTest(CommandTest):
    def launch(self, *arguments):
        self.process = self.start("edit", *arguments)
        self.console = Console(self.process.stderr.readline())
        return self.open_page()

    def open_page(self):
        page = EditorPage(self.console)
        self.addCleanup(page.close)
        return page

    def edit(self, content, *arguments):
        return self.launch(self.write("tree.xml", content), *arguments)

    def saved(self, page, name="tree.xml"):
        page.do("save")
        return (self.folder / name).read_bytes()

    def tearDown(self):
        """Ends it as a user would, so that a sanitizer's report fails the test."""
        if hasattr(self, "process") and self.process.returncode is None:
            self.process.send_signal(signal.SIGTERM)
            _, stderr = self.process.communicate(timeout=PATIENCE)
            self.assertIn(self.process.returncode, (SUCCESS, 128 + signal.SIGTERM), stderr)
            self.assertNotIn("runtime error", stderr)
