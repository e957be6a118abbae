"""A sweep ends by trying hints for the compiler. On the CPU device the only one is a macro."""

import json
import unittest

from support import LINGER, Case

# It is synthetic: the macro's presence sets its time, and may make it wrong.
SOURCE = (
    LINGER
    + """#ifdef LATUNE_RESTRICT
#define HINTED 1
#else
#define HINTED 0
#define LATUNE_RESTRICT
#endif
void twice(float *LATUNE_RESTRICT out, const float *LATUNE_RESTRICT in, int n) {
  for (int i = 0; i < n; i++) out[i] = (WRONG) ? 0 : 2 * in[i];
  linger(TIME);
}
"""
)
GAINS = "HINTED ? 300 : U == 2 ? 1500 : 3000"
FLAG = "-DLATUNE_RESTRICT=__restrict__"
HINTED = {"U": 2, "compiler_hints": "restrict"}


class Hints(Case):
    def sweep(self, *flags, time=GAINS, wrong="0", volume="64", values="1,2"):
        (self.dir / "k.c").write_text(f"#define TIME {time}\n#define WRONG {wrong}\n{SOURCE}")
        command = f"sweep --device cpu --source k.c --kernel twice --volume {volume}"
        arguments = "--arg out:float:SIZE_X --arg in:float:SIZE_X --arg int:SIZE_X"
        return self.latune(*command.split(), *arguments.split(), f"--knob=U={values}", *flags)

    def winners(self):
        return [json.loads(params) for (params,) in self.sql("SELECT params FROM tunings")]

    def test_a_clear_gain_is_stored_and_printed_with_the_flags(self):
        first, again = self.sweep(), self.sweep()
        self.assertEqual(self.winners(), [HINTED])
        self.assertIn("tuned already", again.stderr)
        for result in first, again:
            self.assertIn(f"-DU=2 {FLAG}\n", result.stdout)
            self.assertIn("do not overlap", result.stderr)
        [(time_us,)] = self.sql("SELECT time_us FROM tunings")
        self.assertLess(time_us, 1000)

    def test_another_leader_may_gain_more_than_the_winner(self):
        self.sweep(time="HINTED && U == 1 ? 300 : U == 2 ? 1500 : 2000")
        self.assertEqual(self.winners(), [{**HINTED, "U": 1}])

    def test_a_small_gain_leaves_no_trace(self):
        self.assertNotIn(FLAG, self.sweep(time="(U == 2 ? 2000 : 4000) - 60 * HINTED").stdout)
        self.assertEqual((self.winners(), self.count("trials")), ([{"U": 2}], 2))

    def test_hinted_code_is_checked_on_the_given_and_the_hard_inputs(self):
        for wrong in "HINTED", "HINTED && in[i] < -2":
            self.sweep("--retune", wrong=wrong)
            self.assertEqual(self.winners(), [{"U": 2}], wrong)

    def test_a_point_that_is_right_only_with_hints_does_not_win(self):
        time = "U == 1 ? 3000 : U == 2 ? 1500 : HINTED ? 300 : 1800"
        for wrong, winner in (
            ("0", {**HINTED, "U": 3}),
            ("U == 3 && !HINTED && in[i] < -2", {"U": 2}),
        ):
            self.sweep(time=time, wrong=wrong, values="1,2,3")
            self.assertEqual(self.winners(), [winner])

    def test_fixed_samples_record_only_the_knobs(self):
        self.sweep("--samples", "3")
        self.assertEqual(self.winners(), [{"U": 2}])

    def test_several_sizes_share_a_range(self):
        self.sweep(volume="64,128,256")
        self.assertEqual(self.winners(), [HINTED] * 3)
        self.latune("report", "--out", "report")

    def test_hints_survive_a_merge_and_stay_out_of_other_formats(self):
        self.sweep()
        self.latune("merge", "t.db", "--db", "merged.db")
        rows = "SELECT params FROM trials"
        self.assertEqual(self.sql(rows, db="merged.db"), self.sql(rows))
        self.assertEqual(
            len(json.loads(self.latune("export", "--format", "t4").stdout)["results"]), 2
        )
        cache = json.loads(self.latune("export", "--format", "kernel-tuner").stdout)["cache"]
        self.assertGreater(cache["2"]["time"], 1)
        header = self.latune("export", "--format", "header")
        self.assertNotIn("restrict", header.stdout.lower())
        self.assertIn("never overlap", header.stderr)

    def test_a_database_cannot_pass_options_to_the_compiler(self):
        self.sweep()
        self.sql("UPDATE config SET params = replace(params, 'restrict', 'restrict -DU=1')")
        self.assertIn("no such hints", self.latune("export", "--format", "csv", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
