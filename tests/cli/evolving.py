"""What the tests of `tickwood evolve` share."""

import os
import re
from pathlib import Path

from harness import CommandTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "evolving"
PLUGINS = Path(os.environ["TICKWOOD_EXAMPLE_PLUGINS"]).resolve()
FETCH = "--plugin", str(PLUGINS / "libfetch.so")
ERRAND = "--plugin", str(PLUGINS / "liberrand.so")
CAUTIOUS = "--from", str(EXAMPLES / "errand.xml")


class EvolveTest(CommandTest):
    def example(self, name, **changes):
        """A copy of an example's experiment, with other values for some of its keys."""
        text = (EXAMPLES / f"{name}.yaml").read_text(encoding="utf-8")
        text = re.sub(r"\S+\.(pddl|yaml)$", lambda file: str(EXAMPLES / file[0]), text, flags=re.M)
        for key, value in changes.items():
            text = re.sub(rf"^{key}:.*\n", "", text, flags=re.M) + f"{key}: {value}\n"
        return self.write(f"{name}.yaml", text)

    def evolve(self, *arguments, output="out.xml", **options):
        return self.tickwood("evolve", *arguments, "-o", output, **options)

    def read(self, name="out.xml"):
        return (self.folder / name).read_text(encoding="utf-8")
