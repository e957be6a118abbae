"""A sweep of a user's source never names a wrong winner, and reports its own result."""

import shutil
import unittest

from summing import SourceCase, sum_sweep


class Identity(SourceCase):
    def test_problems_that_differ_live_side_by_side(self):
        self.plant(8, "REMAINDER", "count % U")
        first = sum_sweep()
        others = [
            sum_sweep(count=509),
            sum_sweep(knob="U=2,1,4,8"),
            [part.replace("in:int:512", "in:int:600") for part in first],
            [part.replace("in:int", "in:uint") for part in first],
            [*first, "--tolerance", "0.1"],
            [*first, "-DOTHER"],
        ]
        for runs, command in enumerate([first, *others], 1):
            self.assertEqual(self.flags(*command), "-DU=4" if runs == 2 else "-DU=8")
            self.assertEqual(self.count("tunings"), runs)
        for command in [others[0], first, [*first, "-I", "elsewhere"]]:
            result = self.latune(*command)
            self.assertIn("tuned already", result.stderr)
            self.assertTrue(
                result.stdout.endswith("-DU=4\n" if command is others[0] else "-DU=8\n")
            )
        self.assertEqual(self.count("problems"), 7)

    def test_a_real_scalar_is_no_part_of_it(self):
        self.write("k.c", "void k(float *x, float a) { *x = a + 0 * U; }")
        for a in (1, 2):
            self.latune(
                *f"sweep --source k.c --kernel k --knob U=1 --arg out:float:1 --arg float:{a}".split()
            )
        self.assertEqual(self.count("run"), 1)

    def test_an_edit_to_whatever_the_compiler_read_is_seen(self):
        self.write("forced.h", "")
        command = [*sum_sweep(), "--compiler-option=-include", "--compiler-option=forced.h"]
        self.assertEqual(self.flags(*command), "-DU=8")
        self.plant(8, "REMAINDER")
        self.assertEqual(self.flags(*command), "-DU=4")
        self.write("forced.h", "#if U == 4\n#error synthetic\n#endif\n")
        self.assertEqual(self.flags(*command), "-DU=2")
        shutil.copytree(self.dir, self.dir / "moved", ignore=shutil.ignore_patterns("moved"))
        moved = [part.replace("sum.c", "moved/sum.c") for part in command]
        self.assertIn("tuned already", self.latune(*moved).stderr)

    def test_a_key_with_an_objective_is_the_same_after_an_export(self):
        self.latune(*sum_sweep(), "--objective", "max(time,1)*U")
        for name in ["t4", "kernel-tuner"]:
            self.latune("export", "--format", name, "--out", name)
            self.latune("import", name, "--db", f"{name}.db")
            self.assertIn("1 keys in common", self.latune("compare", "t.db", f"{name}.db").stdout)

    def test_undoing_an_edit_brings_back_the_winner_that_is_right_without_it(self):
        self.plant(8, "REMAINDER")
        self.latune(*sum_sweep())
        for name, old, new in [
            ("sum.c", "HEADER_OF(U)", "HEADER_OF(1)"),
            ("planted_8.h", "(1)", "(0)"),
        ]:
            text = (self.dir / name).read_text()
            for content, u in (text.replace(old, new), 8), (text, 4):
                self.write(name, content)
                self.assertEqual((self.flags(*sum_sweep()), self.stored()), (f"-DU={u}", [u]), name)
            self.assertIn("tuned already", self.latune(*sum_sweep()).stderr)


class Failures(SourceCase):
    def test_each_costs_one_candidate_and_is_counted_by_its_kind(self):
        faults = ["REMAINDER", "OVERRUN", "CLOBBER", "CRASH", "HANG", "undeclared"]
        for u, fault in enumerate(faults, 3):
            self.plant(u, fault)
        result = self.latune(*sum_sweep(knob="U=1:8"))
        self.assertTrue(result.stdout.endswith("-DU=2\n"))
        kinds = ["ok", "ok", "wrong", "wrong", "wrong", "failed", "timeout", "compile_failed"]
        self.assertEqual(self.statuses(), dict(enumerate(kinds, 1)))
        self.assertIn("1 did not compile; 3 wrong; 1 timed out; 1 faulted", result.stderr)
        self.assertRegex(result.stderr, r"did not compile, such as U=8: .*sum.c:\d+:\d+: error")
        details = "".join(row[0] or "" for row in self.sql("SELECT detail FROM trials"))
        for part in ["argument 1 differs", "past the end of argument 1", "into argument 2"]:
            self.assertIn(part, details)

    def test_a_fault_belongs_to_its_problem_and_its_code(self):
        self.plant(8, "CRASH", "count == 509")
        self.assertEqual(self.flags(*sum_sweep(509)), "-DU=4")
        self.assertEqual(self.flags(*sum_sweep(512)), "-DU=8")
        self.plant(8, "NONE")
        self.assertEqual(self.flags(*sum_sweep(509)), "-DU=8")

    def test_a_default_that_fails_is_explained_and_nothing_is_stored(self):
        for fault, part in [
            ("CRASH", "signal 11"),
            ("OVERRUN", "whole size"),
            ("CLOBBER", "inout"),
        ]:
            self.plant(1, fault)
            self.refuses(sum_sweep(), 1, "default launch", part)
        self.plant(1, "undeclared")
        self.assertRegex(self.latune(*sum_sweep(), status=1).stderr, r"sum.c:\d+:\d+: error")
        self.assertFalse((self.dir / "t.db").exists())

    def test_a_kernel_without_knobs_is_read_back_by_every_command(self):
        self.write("k.c", "void k(int *x) { *x = 1; }")
        self.latune(*"sweep --source k.c --kernel k --arg out:int:1".split())
        self.latune("replay", "--repeats", 1)
        self.latune("prune")
        self.latune("merge", "t.db", "--db", "merged.db")
        for name in ["csv", "t4", "kernel-tuner"]:
            self.latune("export", "--format", name, "--out", name, "--db", "merged.db")
        for name in ["t4", "kernel-tuner"]:
            self.assertIn("1 ok", self.latune("import", name, "--db", f"{name}.db").stdout)
        self.assertEqual(len((self.dir / "csv").read_text().splitlines()), 2)

    def test_a_missing_library_is_named_and_found_once_it_is_there(self):
        self.write("k.c", "void k(int *x) { *x = 1; }")
        command = "sweep --source k.c --kernel k --arg out:int:1 --compiler-option -llate".split()
        env = {"LIBRARY_PATH": str(self.dir), "XDG_CACHE_HOME": str(self.dir / "cache")}
        self.assertIn("-llate", self.latune(*command, status=1, env=env).stderr)
        self.write("liblate.a", "!<arch>\n")
        self.latune(*command, env=env)

    def test_a_compiler_that_lost_a_stage_is_run_again(self):
        self.write("k.c", "void k(int *x) { *x = 1; }")
        self.write(
            "cc",
            """#!/bin/sh
case "$*" in *-shared*) [ -z "$DIES" ] || { echo "error: 'cicc' died due to signal 9"; exit 1; } ;; esac
exec cc "$@"
""",
        )
        (self.dir / "cc").chmod(0o755)
        command = "sweep --source k.c --kernel k --arg out:int:1".split()
        env = {"CC": str(self.dir / "cc")}
        self.assertIn("signal 9", self.latune(*command, status=1, env=env | {"DIES": "1"}).stderr)
        self.latune(*command, env=env)

    def test_a_kernel_with_no_output_gets_no_winner(self):
        self.write("k.c", "void k(float *x) { x[0] = U; }")
        command = "sweep --source k.c --kernel k --knob U=1,2 --arg scratch:float:8"
        self.assertIn("no result can be compared", self.latune(*command.split(), status=1).stderr)

    def test_a_reference_that_proves_nothing_is_refused(self):
        command = "sweep --source k.c --kernel k --knob U=1,2 --arg out:float:8 --arg in:float:8"
        for body, cause in [
            ("for (int i = 0; i < 8; i++) x[i] = __builtin_sqrtf(-1 - y[i]);", "is NaN"),
            ("if (y[0] > U) x[0] = 1;", "never written"),
            ("x[0] = 0 * y[U];", "zeros"),
        ]:
            self.write("k.c", f"void k(float *x, const float *y) {{ {body} }}")
            self.refuses(command.split(), 1, "proves nothing", cause)


class Results(SourceCase):
    def test_a_narrower_sweep_reports_its_own_and_leaves_the_better_winner(self):
        self.latune(*sum_sweep())
        result = self.latune(*sum_sweep(knob="U=1,2"), "--samples", 3)
        self.assertTrue(result.stdout.endswith("-DU=2\n"))
        self.assertRegex(result.stderr, "stored winner .* is another.*U=8")
        self.assertEqual(self.stored(), [8])
        self.assertEqual(self.flags(*sum_sweep()), "-DU=8")
        self.assertEqual(self.count("run"), 2)

    def test_a_winner_that_a_later_run_finds_wrong_stops_being_one(self):
        self.plant(8, "REMAINDER", '__extension__({ char *getenv(); getenv("SYNTHETIC"); })')
        self.latune(*sum_sweep())
        self.latune(*sum_sweep(knob="U=1,8"), "--retune", env={"SYNTHETIC": "1"})
        self.assertEqual(self.stored(), [1])
        self.assertEqual(self.sql("SELECT params, status FROM revocations"), [('{"U":8}', "wrong")])
        self.assertEqual(self.flags(*sum_sweep(), env={"SYNTHETIC": "1"}), "-DU=4")

    def test_the_block_of_a_problem_is_a_knob_and_no_option(self):
        self.refuses([*sum_sweep(), "--block", 32], 2, "--block is for the built-in kernels")

    def test_a_disturbed_run_counts_as_finished(self):
        self.latune(*sum_sweep())
        self.sql("UPDATE run SET disturbed = 1")
        self.assertIn("tuned already", self.latune(*sum_sweep()).stderr)


class Intent(SourceCase):
    def test_a_knob_that_changes_no_code_draws_a_warning_and_is_timed_once(self):
        self.write("sum.c", "#define OWN 3\n" + (self.dir / "sum.c").read_text())
        result = self.latune(*sum_sweep(), "--knob", "OWN=1,2", "--knob", "TYPO=1,2")
        self.assertIn("OWN has no effect: the source redefines it", result.stderr)
        self.assertIn("TYPO has no effect", result.stderr)
        self.assertNotIn("U has no effect", result.stderr)
        self.assertIn("3 tied", result.stderr)
        self.assertEqual((self.count("trial"), self.count("trial WHERE benchmark_us > 0")), (16, 4))

    def test_the_language_is_what_a_compiler_would_read(self):
        command = "sweep --source k.c --kernel k --arg out:int:1 --retune".split()
        for language, start in [
            ("c", "/* like std::fill */"),
            ("c", '#ifdef __CUDACC__\nextern "C"\n#endif\n'),
            ("c", '#ifdef __cplusplus\nextern "C"\n#endif\n'),
            ("c++", 'extern "C"'),
            ("c++", "#include <vector>\nstd::vector<int> unused;"),
        ]:
            check = "ifndef" if language == "c++" else "ifdef"
            body = f"void k(int *x) {{ *x = 1; }}\n#{check} __cplusplus\nwrong language\n#endif\n"
            self.write("k.c", f"{start} {body}")
            self.latune(*command)

    def test_letter_case_tells_knobs_apart_but_need_not_match(self):
        self.assertEqual(self.flags(*sum_sweep(), "--constraint", "u <= 4"), "-DU=4")
        both = [*sum_sweep(), "--knob", "u=1,16", "--constraint", "U <= 2 && u > 0"]
        self.assertIn("-DU=2 ", self.flags(*both))

    def test_no_repeated_option_is_silently_dropped(self):
        self.assertEqual(
            self.flags(*sum_sweep(), "--constraint", "U < 4", "--constraint", "U"), "-DU=2"
        )
        self.refuses([*sum_sweep(), "--knob", "U=3"], 2, "two knobs are called 'U'")
        repeated = self.latune(*sum_sweep(), "--seed", 1, "--seed", 2, "--dry-run")
        self.assertIn("--seed takes one value, so '2' replaced '1'", repeated.stderr)


if __name__ == "__main__":
    unittest.main()
