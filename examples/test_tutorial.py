"""Follows docs/tutorial.md as a reader would, so that it cannot drift from the product."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()

# A block that is a file has its name in the line before: "... `name`:".
BLOCK = re.compile(r"(?:`(?P<file>\S+)`:\n\n)?^```(?P<kind>\w+)\n(?P<text>.*?)^```$", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)

# A program must be compiled as the library was, in case that was with sanitizers.
PRELUDE = 'cc() { command "$CC" $CFLAGS "$@"; }\n'


class Tutorial(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.checkout = Path(folder.name)
        (self.checkout / "build").symlink_to(os.environ["BUILD_DIR"])
        for name in ("examples", "include"):
            (self.checkout / name).symlink_to(ROOT / name)

    def run_commands(self, text):
        commands = COMMAND.findall(text)
        self.assertTrue(commands, text)
        for command, expected in commands:
            output = subprocess.run(
                ["bash", "-c", PRELUDE + command],
                cwd=self.checkout,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            ).stdout
            self.assertEqual(output, expected, command)

    def test_files_and_commands_are_as_shown(self):
        self.maxDiff = None
        blocks = list(BLOCK.finditer(TUTORIAL))
        self.assertEqual(2 * len(blocks), TUTORIAL.count("```"))
        for block in blocks:
            if block["kind"] == "console":
                self.run_commands(block["text"])
                continue
            self.assertIsNotNone(block["file"], block["text"])
            path = self.checkout / block["file"]
            if block["file"].startswith("examples/"):
                self.assertEqual(block["text"], path.read_text())
            else:
                path.write_text(block["text"])

    def test_links_lead_somewhere_and_to_every_example(self):
        targets = {(ROOT / "docs" / link).resolve() for link in re.findall(r"]\((.*?)\)", TUTORIAL)}
        self.assertEqual([target for target in targets if not target.exists()], [])
        self.assertEqual(set(ROOT.glob("examples/[0-9]*.c*")) - targets, set())


if __name__ == "__main__":
    unittest.main()
