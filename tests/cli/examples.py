"""What the examples must do on any device."""

import os
import re
import shutil
from pathlib import Path

from support import LATUNE

EXAMPLES = Path(os.environ.get("LATUNE_EXAMPLES", Path(LATUNE).parent / "examples"))


class ExampleTests:
    device = "cpu"

    def setUp(self):
        super().setUp()
        self.env.update(LATUNE_DEVICE=self.device, XDG_CACHE_HOME=str(self.dir / "cache"))

    def cg(self, *arguments, **env):
        """Returns the residuals as printed, the trials and the compiles."""
        output = self.run_program(EXAMPLES / "cg", *arguments, env=env).stdout
        counts = re.search(r"(\d+) trials and (\d+) compiles", output)
        self.assertIn("time to solution", output)
        return re.findall(r".*residual.*", output), int(counts[1]), int(counts[2])

    def test_first(self):
        output = self.run_program(EXAMPLES / "first").stdout
        norm = float(re.search(r"= (\S+)", output)[1])
        self.assertAlmostEqual(norm / (8**3 * 16 / 2 * 24), 4 / 3, delta=0.02)
        self.assertEqual(self.count("tunings"), 2)

    def test_cg_has_the_same_residuals_however_it_is_launched(self):
        residuals, trials, _ = self.cg(LATUNE_POLICY="default")
        self.assertEqual(trials, 0)
        self.assertLess(float(residuals[-1].split()[-1]), 1e-9)
        for _ in ["with no database", "after deleting it and the cubins"]:
            tuning = self.cg()
            self.assertEqual(tuning[0], residuals)
            self.assertGreater(tuning[1], 0)
            self.assertEqual(self.cg(), (residuals, 0, 0))
            (self.dir / "t.db").unlink()
            shutil.rmtree(self.dir / "cache", ignore_errors=True)

    def test_a_propagator_is_solved_for_twelve_sources(self):
        output = self.run_program(EXAMPLES / "propagator", env={"LATUNE_POLICY": "default"}).stdout
        pion = [float(each) for each in re.findall(r"C\(\d\) = (\S+)", output)]
        self.assertTrue(pion[0] > pion[1] > pion[2] < pion[3] < pion[0])
        self.assertLess(float(output.split()[-1]), 1e-9)

    def test_a_profile_tuned_offline_leaves_no_miss(self):
        residuals, *_ = self.cg(4, "single", LATUNE_POLICY="default", LATUNE_PROFILE="keys.tsv")
        rows = [line.split("\t") for line in (self.dir / "keys.tsv").read_text().splitlines()[1:]]
        calls = {tuple(row[:4]): int(row[4]) for row in rows}
        iterations = int(residuals[-2].split()[1].rstrip(":"))
        names, variant = ["axpy", "axpy_zpbx"], "scalars=device,y_precision=double"
        self.assertEqual(
            sum(calls[name, "4x4x4x4", "single", variant] for name in names), iterations
        )
        strict = {"LATUNE_POLICY": "error"}
        failure = self.run_program(EXAMPLES / "cg", 4, "single", env=strict, status=1)
        self.assertIn("no current tuning", failure.stderr)
        self.latune("sweep", "--keys", "keys.tsv", "--block", "64,128", "--metrics", "none")
        stored = self.sql("SELECT kernel, volume, precision, variant FROM tunings")
        self.assertEqual(sorted(stored), sorted(calls))
        self.assertEqual(self.cg(4, "single", **strict), (residuals, 0, 0))
