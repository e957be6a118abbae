"""All that tests/interface lists is still offered, unchanged."""

import re
import unittest
from pathlib import Path

from support import LATUNE, ROOT, Case

LISTS = ROOT / "tests/interface"


class Interface(Case):
    def test_functions_structs_and_constants_are_as_listed(self):
        self.run_program("cc", "-fsyntax-only", f"-I{ROOT}/include", LISTS / "functions.h")

    def test_the_libraries_export_the_listed_functions_and_only_public_ones(self):
        listed = set(re.findall(r"\b(latune_\w+)\(", (LISTS / "functions.h").read_text()))
        headers = "".join(path.read_text() for path in ROOT.glob("include/latune/*.h"))
        public = set(re.findall(r"LATUNE_API\s[^(;]*\b(latune_\w+)\(", headers))
        self.assertEqual(listed - public, set())
        for flag, library in [("--dynamic", "liblatune.so"), ("--extern-only", "liblatune.a")]:
            path = Path(LATUNE).with_name(library)
            names = self.run_program("nm", flag, "--defined-only", "-j", path).stdout.split()
            # A sanitizer adds names of its own, which C reserves for it.
            self.assertEqual({n for n in names if not re.search(r"^__|^\.gomp|:$", n)}, public)

    def test_every_command_and_option_is_still_there(self):
        for command, *options in map(str.split, (LISTS / "options.txt").read_text().splitlines()):
            offered = re.findall(r"^  (-\S+)", self.latune(command, "--help").stdout, re.MULTILINE)
            self.assertLessEqual(set(options), set(offered), command)


if __name__ == "__main__":
    unittest.main()
