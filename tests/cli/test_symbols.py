"""The linker takes the first of two functions with one name from static libraries, unasked."""

import subprocess
import unittest
from collections import Counter
from pathlib import Path

from harness import TICKWOOD


class SymbolTest(unittest.TestCase):
    def test_no_name_is_defined_in_two_libraries(self):
        libraries = sorted((Path(TICKWOOD).parent / "src").rglob("*.a"))
        listing = subprocess.check_output(["nm", "-gP", "--defined-only", *libraries], text=True)
        names = Counter(line.split()[0] for line in listing.splitlines() if line.startswith("tw_"))
        self.assertIn("tw_rehearse", names)
        self.assertEqual([name for name, count in names.items() if count > 1], [])
