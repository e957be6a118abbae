"""The manual's commands and code work as they are shown."""

import os
import re
import shlex
import shutil
import unittest

from manual import BLOCKS, PAGES, Block, ManualCase, blocks
from support import ROOT

# `gpu` is for test_manual_gpu.py, and `formula` and `row` for tests/python/test_install.py.
# `cluster`, `network` and `long` need what CI does not have.
KINDS = {
    "sh",
    "sh ci",
    "sh gpu",
    "sh cluster",
    "sh network",
    "sh long",
    "sql",
    "python",
    "python gpu",
}
KINDS |= {"c ranks.c", "c formula", "c row", "c fragment", "text"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(ManualCase):
    def setUp(self):
        super().setUp()
        self.env["LATUNE_DEVICE"] = "cpu"

    def test_every_block_is_of_a_known_kind(self):
        self.assertEqual({block.kind for block in BLOCKS}, KINDS)

    def test_commands_succeed(self):
        python = os.environ.get("KERNEL_TUNER_PYTHON")
        for block in BLOCKS:
            with self.subTest(block.text):
                if block.kind == "sh":
                    self.follow(block)
                elif block.kind == "python":
                    if not python:
                        self.skipTest("needs KERNEL_TUNER_PYTHON")
                    script = self.dir / "saved.py"
                    script.write_text(block.text)
                    self.follow(Block(block.page, "sh", shlex.join([python, str(script)])))

    def test_commands_that_cannot_run_here_have_real_options(self):
        for block in BLOCKS:
            lines = block.text.replace("\\\n", " ")
            for command, rest in re.findall(r"(?:^|[ /])latune (\w+)(.*)", lines, re.MULTILINE):
                offered = self.latune(command, "--help").stdout.split()
                self.assertLessEqual(set(re.findall(r"--[\w-]+", rest)), set(offered), block.text)

    def test_ci_runs_the_commands_that_build(self):
        script = (ROOT / ".ci/run").read_text()
        for block in blocks("sh ci"):
            for line in block.text.splitlines():
                self.assertIn(f"\n{line.split('#')[0].strip()}", script)

    def test_queries_give_rows(self):
        shutil.copyfile(ROOT / "data/hopper.db", self.dir / "t.db")
        for block in blocks("sql"):
            for query in block.text.split(";")[:-1]:
                self.assertTrue(self.sql(query), query)

    def test_the_mpi_fragment_is_from_its_example(self):
        for line in blocks("c ranks.c")[0].text.splitlines():
            self.assertIn(line.rstrip(";"), (ROOT / "examples/ranks.c").read_text())

    def test_fragments_of_c_compile(self):
        opening = "void f(latune_context *context, latune_field *x, latune_field *y, double *sums)"
        for block in blocks("c fragment"):
            (self.dir / "f.c").write_text(
                f"#include <latune/latune.h>\n{opening} {{\n{block.text}}}\n"
            )
            self.run_program("cc", "-fsyntax-only", "-Wall", "-Werror", f"-I{ROOT}/include", "f.c")

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"(?s)```.*?```", "", page.read_text())
            for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', prose):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {link}")
                self.assertTrue(not anchor or anchor in anchors(target), f"{page.name}: {link}")


if __name__ == "__main__":
    unittest.main()
