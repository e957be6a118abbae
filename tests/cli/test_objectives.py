"""Tuning for energy and for expressions. The meter is synthetic, and so is every power here."""

import json
import os
import unittest
from pathlib import Path

from pages import ReportCase, skip_without_gnuplot
from support import LATUNE, LINGER, SMALL

METER = {"LATUNE_NVML": os.environ["LATUNE_SYNTHETIC_METER"]}

# By the knob U: a launch's microseconds and watts. U=5 would use least, and is wrong. U=6 and U=7
# keep U=3 out of the race on time, and use far more than U=1 even if a busy machine stretches it.
CANDIDATES = [
    (1000, 400),
    (400, 700),
    (520, 300),
    (900, 128),
    (4000, 600),
    (500, 50),
    (460, 1600),
    (480, 1600),
]
SOURCE = f"""
#include <dlfcn.h>
#include <stdlib.h>
{LINGER}
static const double table[][2] = {str(CANDIDATES).translate(str.maketrans("[]()", "{}{}"))};
void k(int *out) {{
  static void (*draw)(double);
  if (!draw && getenv("LATUNE_NVML"))
    draw = dlsym(dlopen(getenv("LATUNE_NVML"), RTLD_NOW), "synthetic_draw");
  if (draw) draw(table[U][1]);
  linger(table[U][0]);
  *out = U == 5 ? 2 : 1;
}}
"""
SWEEP = "sweep --source k.c --kernel k --knob U=0:7 --arg out:int:1 --repeatable".split()


class ObjectiveCase(ReportCase):
    def setUp(self):
        super().setUp()
        (self.dir / "k.c").write_text(SOURCE)

    def winner(self, *options, env=METER):
        printed = self.latune(*SWEEP, *options, env=env).stdout
        return int(printed.splitlines()[-1].removeprefix("-DU="))

    def metric(self, name):
        rows = self.sql(
            "SELECT params, value FROM metrics JOIN trials USING (trial_id) WHERE name = ?", name
        )
        return {json.loads(params)["U"]: value for params, value in rows}


class Energy(ObjectiveCase):
    def test_each_objective_has_its_own_key_and_winner(self):
        for options, winner in [
            ([], 1),
            (["--objective", "Energy"], 3),
            (["--objective", "edp"], 2),
            (["--within", "50"], 2),
            (["--objective", "energy", "--within", "5%"], 1),
        ]:
            self.assertEqual(self.winner(*options), winner, options)
        variants = sorted(row[0] for row in self.sql("SELECT variant FROM tunings"))
        self.assertEqual(
            [variant.removesuffix(variants[-1]) for variant in variants],
            [
                "objective=edp,",
                "objective=energy,",
                "objective=energy-within-5,",
                "objective=energy-within-50,",
                "",
            ],
        )
        for options in (["--objective", " energy"], ["--objective", "energy within 50.0 %"]):
            self.assertIn("tuned already", self.latune(*SWEEP, *options).stderr)
        shown = self.latune("show", "--variant", "objective=time").stdout
        self.assertEqual((shown.count("U=1"), shown.count("objective")), (1, 0))

    def test_it_stores_what_the_meter_said_and_only_that(self):
        said = self.latune(*SWEEP, "--objective", "energy", env=METER).stderr
        self.assertRegex(said, r"winner: \S+ us, \S+ \+- \S+ mJ, at 1\d\d W, 1234 MHz and 56 C\n")
        joules, watts = self.metric("energy_j"), self.metric("power_w")
        self.assertLessEqual({0, 1, 2, 3}, joules.keys())
        self.assertFalse({4, 5} & joules.keys())
        for u in (0, 2, 3):
            time_us, power = CANDIDATES[u]
            self.assertAlmostEqual(watts[u] / power, 1, delta=0.2)
            # A busy machine can only stretch a launch.
            self.assertTrue(0.99 < joules[u] / (1e-6 * time_us * watts[u]) < 2.5)
            self.assertLess(0, self.metric("energy_uncertainty_j")[u])
        self.assertEqual({u: self.metric("throttled")[u] for u in (1, 3)}, {1: 1, 3: 0})
        self.assertEqual(self.metric("temperature_c")[3], 56)
        self.assertEqual(self.count("trial_context WHERE objective IS NOT NULL"), len(joules))

    def test_a_narrower_sweep_does_not_loosen_a_bound(self):
        self.assertEqual(self.winner("--within", 5), 1)
        self.assertEqual(self.winner("--within", 5, "--constraint", "!U || U == 3", "--retune"), 3)
        self.assertEqual(self.sql("SELECT params FROM tunings"), [('{"U":1}',)])

    def test_the_report_draws_the_front(self):
        self.winner("--objective", "energy")
        self.latune("merge", "t.db", "--db", "merged.db")
        self.report("--db", "merged.db")
        page = self.kernel_page()
        notes = {row[0]: row[-1].split() for row in page.tables["front"][1:]}
        self.assertEqual(
            notes,
            {"U=1": ["throttled"], "U=2": [], "U=3": ["winner"], "U=0": ["default", "beaten"]},
        )
        self.assertRegex(
            page.text, r"and \d+\.?\d* mJ, and its energy is [\d.]+ % of the default's"
        )
        self.assertIn("No counters were recorded", page.text)

    def test_where_there_is_no_meter_it_says_so_and_stores_nothing(self):
        for env, cause in [
            ({}, "the CPU device has no meter"),
            ({"LATUNE_NVML": "absent.so"}, "absent.so"),
            ({**METER, "SYNTHETIC_METER": "unsupported"}, "Not Supported', as it does under MIG"),
            ({**METER, "SYNTHETIC_METER": "stuck"}, "stood still"),
        ]:
            said = self.latune(*SWEEP, "--objective", "edp", env=env, status=1).stderr
            self.assertRegex(said, f"energy cannot be measured here: .*{cause}")
            self.assertEqual(self.count("run"), 0)

    def test_nothing_may_come_between_the_launches(self):
        restored = [*SWEEP[:-1], "--objective", "energy"]
        self.assertIn("--repeatable", self.latune(*restored, env=METER, status=2).stderr)
        cold = [*SWEEP, "--cache", "cold", "--objective", "energy"]
        self.assertIn("hot cache", self.latune(*cold, env=METER, status=2).stderr)

    def test_a_program_gets_the_built_in_kernels_that_were_swept_for_its_objective(self):
        first = Path(LATUNE).parent / "examples/first"
        cpu = {"LATUNE_DEVICE": "cpu"}
        frugal = {**cpu, "LATUNE_OBJECTIVE": "energy"}
        said = self.run_program(first, env={**frugal, "LATUNE_PROFILE": "keys.tsv"}).stderr
        self.assertEqual(said.count("tuned for time"), 1)
        self.assertEqual(self.count("tunings WHERE variant LIKE '%energy%'"), 0)
        self.run_program(first, env={**cpu, "LATUNE_POLICY": "error"})
        self.run_program(first, env={**frugal, "LATUNE_POLICY": "error"}, status=1)
        sweep = "sweep --device cpu --keys keys.tsv --block 64 --budget 1 --objective energy"
        self.latune(*sweep.split(), env=METER)
        self.run_program(first, env={**frugal, "LATUNE_POLICY": "error"})


class Expressions(ObjectiveCase):
    def test_time_for_each_step(self):
        printed = self.latune(*SWEEP, "--objective", "time / (U == 4 ? 20 : 1)").stdout
        self.assertTrue(printed.endswith("-DU=4\n"))
        self.assertRegex(printed, r"objective=[0-9a-f]{12},.* [45]\.\d\dx")
        self.assertRegex(self.latune("show").stdout, r" [45]\.\d\dx")
        self.assertEqual(self.winner("--objective", "1 / time", "--samples", 3), 4)
        self.assertEqual(self.count("tunings WHERE variant LIKE 'objective=1/time,%'"), 1)

    def test_json_has_the_objective_unless_it_is_the_time(self):
        self.winner()
        self.winner("--objective", "time + 1000")
        rows = json.loads(self.latune("show", "--format", "json").stdout)
        timed, summed = sorted(rows, key=lambda row: "objective=" in row["variant"])
        self.assertAlmostEqual(summed["objective_value"], summed["time_us"] + 1000)
        gain = (summed["default_time_us"] + 1000) / summed["objective_value"]
        self.assertAlmostEqual(summed["objective_gain"], gain)
        self.assertEqual(summed.keys() - timed.keys(), {"objective_value", "objective_gain"})

    def test_equal_code_may_differ_in_its_objective(self):
        printed = self.latune(*SWEEP, "--knob", "W=1,2", "--objective", "time / W").stdout
        self.assertTrue(printed.endswith("-DU=1 -DW=2\n"))

    def test_each_has_its_own_name_in_a_header(self):
        for objective in ("time/(U+1)", "time*(U+1)"):
            self.winner(env={"LATUNE_OBJECTIVE": objective})
        header = self.latune("export", "--format", "header").stdout
        for word in ("per", "times"):
            self.assertIn(f"tuned_pick_k_objective_time_{word}_open_U_plus_1_close(", header)

    def test_compare_goes_by_the_objective(self):
        objective = ["--objective", "1/time"]
        self.winner(*objective, "--constraint", "U < 2", "--db", "old.db")
        self.winner(*objective)
        self.assertIn("0 slower, 1 faster", self.latune("compare", "old.db", "t.db").stdout)
        self.latune("compare", "t.db", "old.db", status=1)

    def test_a_candidate_with_no_positive_value_cannot_win(self):
        self.assertEqual(self.winner("--objective", "time * (U == 1 ? -1 : U < 6)"), 2)

    def test_bad_ones_are_refused_by_their_cause(self):
        for options, cause in [
            (["--objective", "enrgy"], "energy"),
            (["--objective", "time / STEPS"], "STEPS"),
            (["--objective", "time +"], "ends too soon"),
            (["--within", "-1"], "percentage"),
            (["--within", "five"], "percentage"),
            (["--within", "5", "--objective", "edp"], "leave out --objective"),
        ]:
            self.refuses([*SWEEP, *options], 2, cause)
            self.refuses([*SWEEP, *options, "--dry-run"], 2, cause)
            self.refuses(["sweep", *SMALL, *options], 2, cause)
        self.assertIn("give 1/X", self.latune(*SWEEP, "--objective=-time", status=2).stderr)
        said = self.latune(*SWEEP, "--objective", "dram__bytes_read.sum", status=1).stderr
        self.assertIn("reads dram__bytes_read.sum, and no counters", said)


if __name__ == "__main__":
    skip_without_gnuplot()
    unittest.main()
