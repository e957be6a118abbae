"""What latune-bench prints; no test looks at how fast anything is."""

import csv
import unittest
from pathlib import Path

from support import LATUNE, Case

BENCH = [Path(LATUNE).with_name("latune-bench"), "--device", "cpu", "--loop", 1]
TINY = ["--volume", "2^4"]


class Bench(Case):
    def test_tsv_has_a_row_for_each_case_of_a_volume(self):
        result = self.run_program(*BENCH, *TINY, "--format", "tsv")
        heading, *rows = (line.split("\t") for line in result.stdout.splitlines())
        self.assertEqual(heading, ["kernel", "spin", "precision", "recon", "extent", "call_us"])
        self.assertEqual(len({tuple(row[:5]) for row in rows}), 6 * 2 * 3 + 2 * 3 * 3)
        self.assertIn(["staggered_dslash", "staggered", "half", "8", "2"], [r[:5] for r in rows])
        self.assertIn(["cdot", "wilson", "double", "0", "2"], [r[:5] for r in rows])
        self.assertTrue(all(float(row[5]) > 0 for row in rows))
        self.assertIn("copy bandwidth", result.stderr)
        self.assertEqual(self.files(), {})

    def test_a_database_spares_the_tuning(self):
        filters = ["--kernel", "norm2", "--precision", "single", "--spin", "wilson"]
        for tuned in (True, False):
            result = self.run_program(*BENCH, *TINY, *filters, "--format", "csv", "--db", "t.db")
            [row] = csv.DictReader(result.stdout.splitlines())
            self.assertEqual(bool(row["tuning_seconds"]), tuned)

    def test_solves_have_the_rows_of_the_baseline(self):
        result = self.run_program(*BENCH, *TINY, "--solves", "--format", "tsv")
        heading, *rows = (line.split("\t") for line in result.stdout.splitlines())
        self.assertEqual(heading, ["case", "extent", "ms"])
        self.assertEqual(
            [row[:2] for row in rows], [[case, "2"] for case in ("resident", "host", "batch12")]
        )
        self.assertTrue(all(float(row[2]) > 0 for row in rows))

    def test_halos_have_a_row_for_each_split(self):
        options = ["--volume", "4^4", "--precision", "half", "--halos", "--format", "tsv"]
        result = self.run_program(*BENCH, *options)
        heading, *rows = (line.split("\t") for line in result.stdout.splitlines())
        self.assertEqual(heading, ["kernel", "precision", "extent", "split", "call_us"])
        kernels, splits = ("wilson_dslash", "staggered_dslash"), ("none", "t", "zt", "xyzt")
        self.assertEqual(
            [r[:4] for r in rows], [[k, "half", "4", s] for k in kernels for s in splits]
        )
        self.assertTrue(all(float(row[4]) > 0 for row in rows))

    def test_cases_that_it_lacks_are_refused(self):
        for option, cause in ((["--kernel", "zero"], "none of"), (["--volume", "2^3x4"], "equal")):
            self.assertIn(cause, self.run_program(*BENCH, *option, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
