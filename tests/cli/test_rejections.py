"""What the check asks of a winner, the options that change it, and what it says of the rest."""

import os
import re
import subprocess

from support import Case, run_or_skip

SLOW = "if (!FAST) for (volatile int i = 0; i < 300000; i = i + 1) {}"
ABSOLUTE = "for (int i = 0; i < n; i++) y[i] = FAST ? x[i] : __builtin_fabsf(x[i]);"
BACKWARDS = "*y = 0; for (int i = 0; i < n; i++) *y += x[FAST ? n - 1 - i : i];"


def has_halves():
    command = f"{os.environ.get('CC', 'cc')} -fsyntax-only -x c -"
    done = subprocess.run(command.split(), input=b"_Float16 x;", capture_output=True, check=False)
    return done.returncode == 0


class Rejections(Case):
    def sweep(self, body, *options, result="void", arguments=None, status=0):
        (self.dir / "k.c").write_text(
            f"{result} k(float *y, const float *x, int n) {{ {SLOW} {body} }}"
        )
        arguments = arguments or ["out:float:4096", "in:float:4096"]
        described = [word for each in [*arguments, "int:4096"] for word in ("--arg", each)]
        command = ["sweep", "--source", "k.c", "--kernel", "k", "--knob", "FAST=0,1", *described]
        self.last = self.latune(*command, *options, status=status)
        return "-DFAST=1" in self.last.stdout

    def gain(self):
        return float(re.search(r"rejected: FAST=1 is (\S+) times as fast", self.last.stderr)[1])

    def test_a_rejection_gives_the_gain_the_error_and_the_input(self):
        for _ in ("tuned", "stored"):
            self.assertFalse(self.sweep(ABSOLUTE))
            self.assertGreater(self.gain(), 3)
            self.assertRegex(
                self.last.stderr, "both signs, .* by [0-9.e+]+ times .*narrower domain"
            )

    def test_a_domain_admits_what_is_right_within_it(self):
        self.assertTrue(self.sweep(ABSOLUTE, "--domain", "0.."))
        self.assertTrue(self.sweep(ABSOLUTE, "--domain", "given"))
        self.assertTrue(
            self.sweep(ABSOLUTE, arguments=["out:float:4096", "in:float:4096:domain=0..1"])
        )
        self.assertFalse(self.sweep(ABSOLUTE, "--domain", "-1..1"))
        for bad in ("1..0", "0:1", "low..high"):
            self.sweep(ABSOLUTE, "--domain", bad, status=2)
            self.assertIn("LEAST..MOST", self.last.stderr)

    def test_same_bits_admits_no_rounding_and_says_what_that_costs(self):
        self.assertTrue(self.sweep(BACKWARDS, arguments=["out:float:1", "in:float:4096"]))
        self.assertFalse(
            self.sweep(BACKWARDS, "--same-bits", arguments=["out:float:1", "in:float:4096"])
        )
        self.assertGreater(self.gain(), 3)

    def test_same_bits_holds_on_the_hard_inputs_too(self):
        whole = ["out:float:1", "in:float:4096:fill=i%7"]
        self.assertFalse(self.sweep(BACKWARDS, "--same-bits", arguments=whole))

    def test_a_stated_tolerance_replaces_the_measured_one(self):
        body = "for (int i = 0; i < n; i++) y[i] = x[i] * (FAST ? 1.000005f : 1);"
        self.assertFalse(self.sweep(body))
        self.assertTrue(self.sweep(body, "--tolerance", "1e-5"))
        self.assertFalse(
            self.sweep(BACKWARDS, "--tolerance", "0", arguments=["out:float:1", "in:float:4096"])
        )

    def test_a_result_is_compared_unless_it_is_another_each_time(self):
        self.assertFalse(self.sweep("*y = *x; return x[FAST];", result="float"))
        self.assertIn("the value that it returns", self.last.stderr)
        self.assertTrue(self.sweep("static int calls; *y = *x; return ++calls;", result="float"))

    def test_reals_that_are_indices_do_not_loosen_the_check(self):
        body = "for (int i = 0; i < n; i++) y[i] = 10 + (x[i] == 3) + (FAST && i == 77) * 0.5f;"
        self.assertFalse(
            self.sweep(
                body, "--domain", "given", arguments=["out:float:4096", "in:float:4096:fill=3+i%2"]
            )
        )

    def test_chaos_excuses_nothing(self):
        steps = "for (int k = 0; k < 80 - 40 * FAST; k++) y[i] = 3.9f * y[i] * (1 - y[i]);"
        self.assertFalse(self.sweep(f"for (int i = 0; i < n; i++) {{ y[i] = x[i]; {steps} }}"))
        self.assertIn("more than half their size", self.last.stderr)

    def test_a_long_softmax_may_add_otherwise_but_needs_its_maximum(self):
        def softmax(total, first):
            return (
                f"n = 50000; __typeof__({total}) s = 0; float m = {first};"
                "for (int i = 0; i < n; i++) m = x[i] > m ? x[i] : m;"
                "for (int i = 0; i < n; i++) s += y[i] = __builtin_expf(x[i] - m);"
                "for (int i = 0; i < n; i++) y[i] /= s;"
            )

        long = ["out:float:50000", "in:float:50000"]
        in_double = "__builtin_choose_expr(FAST, 0., 0.f)"
        self.sweep(softmax(in_double, "*x"), arguments=long)
        self.assertNotIn("wrong", self.last.stderr)
        self.sweep(softmax("float", "FAST ? 0 : *x") + SLOW * 9, arguments=long)
        self.assertIn("far below zero", self.last.stderr)

    def test_a_guard_against_zero_has_to_stay(self):
        self.assertFalse(
            self.sweep("for (int i = 0; i < n; i++) y[i] = FAST || x[i] ? 2 * x[i] / x[i] : 0;")
        )

    def test_an_input_on_which_the_default_crashes_is_skipped(self):
        self.assertTrue(
            self.sweep(
                "for (int i = 0; i < n; i++) { if (x[i] < 0) __builtin_trap(); y[i] = x[i]; }"
            )
        )

    def test_the_next_in_the_list_wins_if_the_leaders_fail(self):
        body = "if (U == 1) for (volatile int i = 0; i < 30000; i = i + 1) {} " + ABSOLUTE.replace(
            "FAST", "FAST && U > 1"
        )
        self.assertTrue(self.sweep(body + " if (x[0] == 99) *y = U;", "--knob", "U=1:16"))
        self.assertIn("-DU=1\n", self.last.stdout)

    def sweep_all(self, parameters, body, *arguments):
        """Gives why the fast candidate was rejected, or None if it won."""
        (self.dir / "k.c").write_text(
            f"#include <math.h>\nvoid k({parameters}) {{ {SLOW} for (int i = 0; i < 256; i++) {body}; }}"
        )
        command = "sweep --source k.c --kernel k --knob FAST=0,1 --volume 256".split()
        done = self.latune(*command, *(f"--arg={each}" for each in arguments))
        return None if "-DFAST=1" in done.stdout else re.search("rejected: .*", done.stderr)[0]

    def test_tame_reals_hide_no_fault(self):
        for formula, telling in [
            ("(FAST ? rintf(x[i] * 1024) / 1024 : x[i]) * a", "both signs"),
            ("x[i] * (FAST ? a : b)", "other real scalars,"),
            ("(x[i] - x[0]) * (FAST ? 1 : a)", "scalars and inputs"),
            ("FAST && x[i] > 5 ? x[i] : fmaxf(x[i], 0) + log1pf(expf(-fabsf(x[i])))", "larger"),
        ]:
            with self.subTest(formula):
                why = self.sweep_all(
                    "float *y, const float *x, float a, float b",
                    f"y[i] = i ? {formula} : 1",
                    *["out:float:256", "in:float:256:fill=1", "float:1", "float:1"],
                )
                self.assertIn(telling, why)

    def test_tame_integers_are_varied_unless_they_may_be_indices(self):
        for element, fill, formula, is_rejected in [
            ("int", "1", "x[FAST ? i / 2 : i]", True),
            ("char", "i%15-7", "FAST ? (signed char)(4 * x[i]) : 4 * x[i]", True),
            ("int", "0", "x[FAST ? i / 2 : i] + 1", True),
            ("char", "i%7", "FAST ? x[i] & 7 : x[i]", False),
            ("int", "i%7", "FAST ? x[i] & 7 : x[i]", False),
        ]:
            with self.subTest(formula):
                arguments = "out:int:256", f"in:{element}:256:fill={fill}"
                why = self.sweep_all(f"int *y, const {element} *x", f"y[i] = {formula}", *arguments)
                self.assertEqual("other integers" in (why or ""), is_rejected, why)

    def test_faults_of_range_show_in_each_type(self):
        for element, name, formula, telling in [
            (
                "half",
                "_Float16",
                "sqrtf(FAST ? (_Float16)(1 + x[i] * x[i]) : 1 + (float)x[i] * x[i])",
                "hundreds",
            ),
            (
                "double",
                "double",
                "FAST ? x[i] * x[i] - x[0] * x[0] : (x[i] - x[0]) * (x[i] + x[0])",
                None,
            ),
            (
                "double",
                "double",
                "FAST ? x[i] * (x[i] - 2 * x[0]) + x[0] * x[0] : (x[i] - x[0]) * (x[i] - x[0])",
                "below zero",
            ),
            ("half", "_Float16", "fminf(x[i], FAST ? 6.9f : 7)", "larger"),
        ]:
            with self.subTest(formula):
                if element == "half" and not has_halves():
                    self.skipTest("the C compiler has no _Float16")
                arguments = f"out:{element}:256", f"in:{element}:256"
                why = self.sweep_all(f"{name} *y, const {name} *x", f"y[i] = {formula}", *arguments)
                self.assertIn(telling or "won", why or "won")

    def test_made_up_integers_turn_negative_unless_they_are_bounded(self):
        for bound, telling in (
            ("", "negative integers"),
            (":below=9", "won"),
            (":domain=0..", "won"),
        ):
            body, inputs = "y[i] = FAST ? x[i] >> 2 : x[i] / 4", f"in:int:256{bound}"
            why = self.sweep_all("int *y, const int *x", body, "out:int:256", inputs)
            self.assertIn(telling, why or "won")

    def test_made_up_bytes_crowd_where_their_sum_overflows(self):
        body = "*y = ((i ? *y : 0) + x[i] + x[i] / 4) & (FAST ? 0xffff : -1)"
        why = self.sweep_all("int *y, const unsigned char *x", body, "out:int:1", "in:uchar:256")
        self.assertIn("other integers", why)

    def test_the_bound_of_random_indices_may_be_an_expression(self):
        body = "y[i] = FAST ? x[i] % 64 + 1 : x[i] + 1"
        for bound, is_admitted in ("SIZE_X/4", True), ("SIZE_X/2", False):
            why = self.sweep_all(
                "int *y, const int *x", body, "out:int:256", f"in:int:256:below={bound}"
            )
            self.assertEqual(why is None, is_admitted)

    def test_large_integers_are_tried_where_they_are_made_up(self):
        (self.dir / "k.c").write_text(
            f"void k(long *y, const int *x) {{ {SLOW} *y = FAST ? (int)(x[0] * 1000U) : x[0] * 1000L; }}",
        )
        command = "sweep --source k.c --kernel k --knob FAST=0,1 --arg out:long:1 --arg in:int:1"
        self.assertIn("on other integers", self.latune(*command.split()).stderr)
        self.assertIn("-DFAST=1", self.latune(*f"{command}:below=1000".split()).stdout)


if __name__ == "__main__":
    run_or_skip()
