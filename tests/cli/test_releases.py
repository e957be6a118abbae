"""What a release promised still holds. The folders in tests/releases never change once released."""

import hashlib
import re
import unittest
from pathlib import Path

from support import LATUNE, ROOT, SMALL, Case

from examples import RELEASED, ExampleTests

RELEASES = sorted((ROOT / "tests/releases").iterdir())


def code_hash(path):
    """Of the code alone, so that a new version of clang-format may lay it out anew."""
    code = re.sub(r"/\*.*?\*/|//[^\n]*|\\\n|\s", "", path.read_text(), flags=re.DOTALL)
    return hashlib.sha256(code.encode()).hexdigest()[:16]


def rows(name, releases=RELEASES):
    files = [release / name for release in releases if (release / name).exists()]
    return [line.split() for file in files for line in file.read_text().splitlines()]


class Releases(Case):
    def test_functions_structs_and_constants_are_as_recorded(self):
        for release in RELEASES:
            self.run_program("cc", "-fsyntax-only", f"-I{ROOT}/include", release / "interface.h")

    def test_the_libraries_export_the_recorded_functions_and_no_more(self):
        declarations = "".join((release / "interface.h").read_text() for release in RELEASES)
        recorded = set(re.findall(r"\b(latune_\w+)\(", declarations))
        for flag, library in [("--dynamic", "liblatune.so"), ("--extern-only", "liblatune.a")]:
            path = Path(LATUNE).with_name(library)
            names = self.run_program("nm", flag, "--defined-only", "-j", path).stdout.split()
            # A sanitizer adds names of its own, which C reserves for it.
            self.assertEqual({n for n in names if not re.search(r"^__|^\.gomp|:$", n)}, recorded)

    def test_the_frozen_examples_are_the_released_programs(self):
        for release in RELEASES:
            for name, recorded in rows("examples.txt", [release]):
                self.assertEqual(code_hash(release / "examples" / name), recorded, name)

    def test_the_programs_of_0_2_0_still_work(self):
        built, kept = (
            root / "tests/releases/0.2.0/examples" for root in (Path(LATUNE).parent, ROOT)
        )
        env = {"LATUNE_DEVICE": "cpu", "LATUNE_POLICY": "default"}
        for solver in ("cg", "propagator"):  # each checks its own residual
            self.assertIn("residual", self.run_program(built / solver, 2, env=env).stdout)
        output = self.run_program(built / "own_function", kept / "problems/transpose.json", env=env)
        self.assertIn("of the transpose: 5123", output.stdout)

    def test_every_command_and_option_is_still_there(self):
        for command, *options in rows("options.txt"):
            offered = re.findall(r"^  (-\S+)", self.latune(command, "--help").stdout, re.MULTILINE)
            self.assertLessEqual(set(options), set(offered), command)


class ReleasedExamples(ExampleTests, Case):
    examples = RELEASED
    test_a_propagator_is_solved_for_twelve_sources = None  # it had no such example
    updates_of_x = ["axpy_zpbx"], "y_precision=double"

    def test_its_plugin_is_asked_for_one_point_at_a_time(self):
        self.latune(
            "sweep", *SMALL, "--plugin", RELEASED / "plugin.so", "--budget", 5, "--batch", 4
        )
        self.assertEqual(self.count("run WHERE strategy = 'descent' AND evaluated >= 5"), 1)


if __name__ == "__main__":
    unittest.main()
