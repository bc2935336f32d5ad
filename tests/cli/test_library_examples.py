"""`tickwood test` on each folder of examples/library."""

import os
import re
from pathlib import Path

from harness import BAD_INPUT, PATIENCE, SUCCESS, CommandTest

LIBRARY = Path(__file__).resolve().parents[2] / "examples" / "library"
MISSING_MODULE = re.compile(r"(libtickwood_\w+\.so)\) was not built")


class LibraryExamplesTest(CommandTest):
    def check_folder(self, folder):
        process = self.start("test", folder)
        output = "".join(process.communicate(timeout=PATIENCE))
        missing = process.returncode == BAD_INPUT and MISSING_MODULE.search(output)
        if missing and not os.environ.get("TICKWOOD_SKIP_NOTHING"):
            print(f"Skipping examples/library/{folder.name}: no {missing[1]}")
            self.skipTest(f"no {missing[1]}")
        self.assertEqual(process.returncode, SUCCESS, output)

    def test_every_folder_meets_its_expectations(self):
        folders = sorted(path for path in LIBRARY.iterdir() if path.is_dir())
        self.assertTrue(folders)
        for folder in folders:
            with self.subTest(folder.name):
                self.check_folder(folder)
