"""Knobs that set how much a launch does, on the CPU device."""

import os
import subprocess
import unittest
from pathlib import Path

import latune
from synthetic import PythonCase, np

# A launch takes 2 ms whatever its steps, and less with a larger U or a FAULT.
DECAY = """#include <unistd.h>
void decay(float *out, const float *in, int n) {
  usleep(FAULT ? 500 : 2000 + 2000 / U);
  for (int i = 0; i < n; i++) {
    float value = in[i];
    for (int step = 0; step < STEPS; step++) value = 0.5f * value + 1;
    out[i] = FAULT ? value + U : value;
  }
}"""
KNOBS = {"STEPS": [1, 2, 4], "U": [1, 2, 4]}
RATE = {
    "metrics": {"steps": lambda row: row.get("STEPS"), "rate": "steps / time"},
    "objective": "rate",
    "objective_higher_is_better": True,
}


def arrays():
    given = np.random.default_rng(1).random(64, np.float32)
    return [np.zeros_like(given), given, np.int32(given.size)]


def tune(fault="0", source=DECAY, **options):
    source = source.replace("FAULT", f"({fault})")
    return latune.tune_kernel("decay", source, 64, arrays(), KNOBS, quiet=True, **options)


def wrong(rows):
    return {(row["STEPS"], row["U"]) for row in rows if row.get("status") == "wrong"}


def decayed(given, steps):
    return given if not steps else decayed(0.5 * given + 1, steps - 1)


class WorkKnobs(PythonCase):
    def test_a_knob_that_the_objective_reads_may_change_the_output(self):
        rows, env = tune(**RATE)
        self.assertEqual([row for row in rows if "__error__" in row], [])
        self.assertEqual(env["best_config"]["STEPS"], 4)
        self.assertGreaterEqual(env["best_config"]["samples"], 3)

    def test_candidates_that_do_the_same_work_are_still_compared(self):
        for options in RATE, {"work_knobs": ["STEPS"]}:
            self.assertEqual(wrong(tune("STEPS == 4 && U == 2", **options)[0]), {(4, 2)})

    def test_the_best_meets_hard_inputs_against_its_own_reference(self):
        source = DECAY.replace("= in[i];", "= STEPS == 4 && U == 4 && in[i] < 0 ? 0 : in[i];")
        rows, env = tune(source=source, **RATE)
        self.assertEqual(wrong(rows), {(4, 4)})
        self.assertEqual((env["best_config"]["STEPS"], env["best_config"]["U"]), (4, 2))

    def test_a_reference_that_its_class_contradicts_takes_the_class_with_it(self):
        rows, env = tune("STEPS == 4 && U == 1", **RATE)
        self.assertEqual(wrong(rows), {(4, 1), (4, 2), (4, 4)})
        self.assertEqual(env["best_config"]["STEPS"], 2)

    def test_candidates_that_are_wrong_at_any_work_outvote_no_reference(self):
        rows, env = tune("U > 1", **RATE)
        self.assertEqual((len(wrong(rows)), env["best_config"]["STEPS"]), (6, 4))

    def test_a_reference_that_crashes_gives_way(self):
        source = DECAY.replace(
            "  usleep", "  if (STEPS == 4 && U == 1) __builtin_trap();\n  usleep"
        )
        rows, env = tune(source=source, **RATE)
        self.assertEqual([(row["STEPS"], row["U"]) for row in rows if "__error__" in row], [(4, 1)])
        self.assertEqual(env["best_config"]["STEPS"], 4)

    def test_a_knob_that_leaves_the_output_alone_excuses_no_value(self):
        rows, _ = tune(
            "STEPS == 4", DECAY.replace("step < STEPS", "step < 1").replace("+ U", "+ 1"), **RATE
        )
        self.assertEqual(wrong(rows), {(4, 1), (4, 2), (4, 4)})

    def test_a_harmless_knob_is_no_excuse_beside_one_that_sets_the_work(self):
        rows, _ = tune("U == 4", **RATE | {"metrics": {"rate": "STEPS * U / time"}})
        self.assertEqual(wrong(rows), {(1, 4), (2, 4), (4, 4)})

    def test_the_guess_is_told_and_can_be_declined(self):
        with self.assertLogs("latune", "WARNING") as logged:
            tune(**RATE)
        self.assertIn("the objective reads STEPS", logged.output[0])
        self.assertEqual(len(wrong(tune(work_knobs=[], **RATE)[0])), 6)

    def test_a_stored_run_that_rejected_other_work_is_not_reused(self):
        rate = {"objective": "rate", "objective_higher_is_better": True, "cache": "kept.json"}
        self.assertEqual(len(wrong(tune(metrics={"rate": "1 / time"}, **rate)[0])), 6)
        self.assertEqual(wrong(tune(metrics={"rate": "STEPS / time"}, **rate)[0]), set())

    def test_the_command_names_them_and_its_problem_file_keeps_them(self):
        Path("decay.c").write_text(DECAY.replace("FAULT", "0"))
        flags = "--source decay.c --kernel decay --volume 64 --arg out:float:64 --arg in:float:64 --arg int:64"
        knobs = "--knob STEPS=1,2,4 --knob U=1,2 --work-knobs STEPS --write-problem p.json"
        for line in f"{flags} {knobs}", "--problem p.json --db own.db --objective time/STEPS":
            shown = subprocess.check_output(
                [os.environ["LATUNE"], "sweep", "--device", "cpu", *line.split()], text=True
            )
        self.assertIn("-DSTEPS=4", shown)

    def test_an_answer_holds_for_every_row(self):
        rows, _ = tune(answer=[decayed(arrays()[1], 1), None, None], **RATE)
        self.assertEqual({steps for steps, _ in wrong(rows)}, {2, 4})
        self.assertEqual(len(wrong(rows)), 6)

    def test_a_program_gets_other_work_only_if_it_names_the_knob(self):
        source = DECAY.replace("FAULT", "0")
        for named, objective, steps in [
            (None, "time/STEPS", 1),
            (["STEPS"], "time/STEPS", 4),
            (["STEPS"], None, 1),
        ]:
            kernel = latune.Kernel(
                "decay", source, KNOBS, outputs=[0], objective=objective, work_knobs=named
            )
            out, given, count = arrays()
            result = kernel.tune(64, out, given, count, quiet=True)
            self.assertEqual(result.winner["params"]["STEPS"], 4 if objective else 1)
            kernel(64, out, given, count)
            np.testing.assert_allclose(out, decayed(given, steps), rtol=1e-6)

    def test_a_name_that_is_no_knob_is_refused(self):
        with self.assertRaisesRegex(latune.ArgumentError, "'STEP' is said to set the work"):
            tune(work_knobs=["STEP"])


PARTIAL_SUMS = """void add(float *sums, const float *in) {
  for (int i = 0; i < 4096 - (PART == 256); i++) sums[i / PART] += in[i];
}"""


class PartialSums(PythonCase):
    def statuses(self, source):
        data = [np.zeros(4096, np.float32), np.random.default_rng(1).random(4096, np.float32)]
        rows, _ = latune.tune_kernel(
            "add", source, 1, data, {"PART": [32, 16, 64, 256]}, quiet=True
        )
        return [row.get("status", "ok") for row in rows]

    def test_they_count_by_their_total(self):
        self.assertEqual(self.statuses(PARTIAL_SUMS), ["ok", "ok", "ok", "wrong"])

    def test_a_shuffled_output_is_not_taken_for_them(self):
        source = "void add(float *out, const float *in) { for (int i = 0; i < 4096; i++) out[i ^ PART] = in[i]; }"
        self.assertEqual(self.statuses(source), ["ok", "wrong", "wrong", "wrong"])


if __name__ == "__main__":
    unittest.main()
