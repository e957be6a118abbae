"""Telling rounding from error, in Kernel, autotune and tune_kernel."""

import importlib.util
import sys
import types
import unittest

import latune
from synthetic import KNOBS, SCALE, N, PythonCase, linger, np, planted, scale_arguments

HAS_TORCH = importlib.util.find_spec("torch")
TWO = {"U": [1, 8]}
WIDTH, RATE, STEP = 1, 1.0, 0
X = np.linspace(0.5, 1.5, 256)


def statuses(result):
    return [trial["status"] for trial in result.trials]


def winner(tuned):
    return tuned.info().params["U"]


def tune(knobs=KNOBS, arguments=None, source=SCALE, **options):
    arguments = arguments or scale_arguments()
    return latune.tune_kernel("scale", source, N, arguments, knobs, quiet=True, **options)[1]


def best(**options):
    return tune(**options)["best_config"]["U"]


def with_fault(fast, **options):
    """It doubles x, and its fast way is the one given."""

    def double(out, x, U):
        linger(U)
        out[...] = fast(x) if U == 8 else 2 * x

    return latune.autotune(TWO, outputs=["out"], database="", **options)(double)


class Tolerances(PythonCase):
    def test_every_real_type_has_a_tolerance_of_its_own(self):
        for kind in "f2", "f4", "f8", "g", "c8", "c16", "G":
            step = np.finfo(kind).eps

            @latune.autotune({"steps": [0, 1, 200]}, database="")
            def scaled(x, steps, step=step):
                return x * (1 + steps * step)

            with self.subTest(kind):
                self.assertEqual(statuses(scaled.tune(X.astype(kind))), ["ok", "ok", "wrong"])

    def test_records_of_reals_are_reals(self):
        @latune.autotune({"steps": [0, 1, 200]}, outputs=["out"])
        def fill(out, x, steps):
            out["a"] = out["b"] = x * (1 + steps * 2.0**-52)

        self.assertEqual(
            statuses(fill.tune(np.zeros(256, "f8,f8").view([("a", "f8"), ("b", "f8")]), X)),
            ["ok", "ok", "wrong"],
        )

    def test_each_output_may_have_its_own(self):
        def both(a, b, x, U):
            a[:], b[:] = x + (U == 2) / 100, x + (U == 4) / 100

        for atol, found in [
            ({"a": 0.1}, ["ok", "ok", "wrong"]),
            ({1: 0.1}, ["ok", "wrong", "ok"]),
            (0.1, ["ok", "ok", "ok"]),
        ]:
            tuned = latune.autotune({"U": [1, 2, 4]}, outputs=["a", "b"], atol=atol)(both)
            self.assertEqual(statuses(tuned.tune(0 * X, 0 * X, X)), found)
        parts = latune.autotune({"U": [1, 2, 4]}, atol={"b": 0.1})(
            lambda x, U: {"a": x + (U == 2) / 100, "b": x + (U == 4) / 100}
        )
        self.assertEqual(statuses(parts.tune(X)), ["ok", "wrong", "ok"])
        faulty = {"compiler_options": planted(8, "out[1] += 0.05"), "atol": {0: 0.1}}
        self.assertEqual(best(**faulty), 8)
        kernel = latune.Kernel("scale", SCALE, KNOBS, outputs=[0], **faulty)
        self.assertEqual(kernel.tune(N, *scale_arguments()).winner["params"]["U"], 8)

    def test_a_stated_one_is_never_ignored(self):
        rounded = with_fault(lambda x: 2 * x + 1, atol=1)
        self.assertEqual(statuses(rounded.tune(np.zeros(9, "i4"), np.arange(9))), ["ok", "ok"])
        for options, out in [({"atol": {"x": 1}}, 0 * X), ({"atol": 1}, X > 9)]:
            with self.assertRaisesRegex(latune.ArgumentError, "atol"):
                with_fault(np.abs, **options)(out, X)

    def test_the_same_bits_may_be_asked_for(self):
        for same_bits, u in (False, 8), (True, 1):
            tuned = with_fault(lambda x: np.nextafter(2 * x, 9), same_bits=same_bits)
            tuned(0 * X, X)
            self.assertEqual(winner(tuned), u)
        options = {"compiler_options": planted(8, "out[9] *= 1 + 1e-7f"), "same_bits": True}
        kernel = latune.Kernel("scale", SCALE, KNOBS, outputs=[0], **options)
        kernel(N, *scale_arguments())
        self.assertEqual((winner(kernel), best(**options)), (4, 4))


class Views(PythonCase):
    def test_the_gaps_do_not_loosen_the_check(self):
        for error, found in (1e-7, "ok"), (1e-4, "wrong"):
            table = np.full((256, 16), 1e4, np.float32)
            table[:, 1] = X
            tuned = with_fault(lambda x, error=error: 2 * x * (1 + error))
            self.assertEqual(statuses(tuned.tune(table[::-1, 0], table[:, 1])), ["ok", found])
            tuned(table[::-1, 0], table[:, 1])
            np.testing.assert_allclose(table[::-1, 0], 2 * X, 1e-6)

    def test_a_write_beside_a_view_or_into_an_input_is_wrong(self):
        @latune.autotune({"fault": range(5)}, outputs=["out"])
        def copy(out, x, fault):
            out[: len(out) - (fault == 4)] = x[: len(out) - (fault == 4)]
            np.lib.stride_tricks.as_strided(out, [512], [8])[[0, 1, 511][fault % 3]] += (
                0 < fault < 3
            )
            x[3] += fault == 3

        out, x = X.repeat(2)[::2], X.repeat(2)[::2]
        self.assertEqual(statuses(copy.tune(out, x)), ["ok"] + 4 * ["wrong"])

    def test_other_fields_of_a_record_keep_their_data(self):
        records, seen = np.zeros(256, "f4,i4"), set()
        records["f0"], records["f1"] = X, 7

        @latune.autotune(TWO)
        def weigh(x, counts, U):
            linger(U), seen.update(counts.tolist())
            return x * counts

        weigh(records["f0"], records["f1"])
        self.assertEqual((seen, winner(weigh)), ({7}, 8))

    def test_a_view_that_is_its_own_input_is_checked_as_such(self):
        @latune.autotune(TWO, outputs=["out"])
        def double(out, x, U):
            linger(U)
            out[:] = 0 if U == 8 else out
            out[:] = 2 * x

        table = X.repeat(2)
        double(table[::2], table[1::2])
        self.assertEqual(winner(double), 8)
        double(table[1::2], table[1::2])
        np.testing.assert_array_equal(table[1::2], 2 * X)


class HardInputs(PythonCase):
    def test_they_reach_the_function_and_a_domain_narrows_them(self):
        for x in X, X.repeat(2)[::2]:
            for domain, u in (None, 1), ((0, None), 8), ({"x": (0, 9)}, 8), ("given", 8):
                tuned = with_fault(lambda x: 2 * abs(x), domain=domain)
                tuned(0 * X, x)
                self.assertEqual(winner(tuned), u, domain)
        faulty = {"compiler_options": planted(8, "if (in[0] < 0) out[0] = 0")}
        self.assertEqual((best(**faulty), best(domain=(0, None), **faulty)), (4, 8))
        kernel = latune.Kernel("scale", SCALE, KNOBS, outputs=[0], domain={1: "0.."}, **faulty)
        self.assertEqual(kernel.tune(N, *scale_arguments()).winner["params"]["U"], 8)

    def test_one_on_which_the_default_raises_is_skipped(self):
        @latune.autotune(TWO)
        def root(x, U):
            linger(U)
            if U == 1 and (x < 0).any():
                raise ValueError("negative")
            return np.sqrt(abs(x))

        root(X)
        self.assertEqual(winner(root), 8)

    def test_real_scalars_get_other_values(self):
        @latune.autotune(KNOBS)
        def line(x, slope, U, offset):
            linger(U)
            return (1 if U == 8 else slope) * x + (0 if U == 4 else offset)

        line(X, 1.0, offset=np.float32(0))
        self.assertEqual(winner(line), 2)

    def test_a_change_of_a_real_or_varying_value_is_checked(self):
        for first, then, varying in (1.5, 50.0, ()), ([1.5], [50.0], ()), (1, 50, "limit"):

            @latune.autotune(TWO, varying=varying, database="")
            def power(x, limit, U):
                linger(U)
                return x * x if U == 8 or np.sum(limit) < 9 else x**3

            power(X, first)
            self.assertEqual(winner(power), 8)
            np.testing.assert_array_equal(power(X, then), X**3)

    def test_a_rejection_is_told_once(self):
        tuned = with_fault(lambda x: 2 * abs(x))
        told = "U=8 is .* times as fast.*(sign|negative).* times what is allowed"
        with self.assertLogs("latune", "INFO") as logged:
            tuned(0 * X, X), tuned(0 * X, X)
        self.assertEqual(sum("as fast" in line for line in logged.output), 1)
        self.assertRegex(tuned.info().rejection, told)
        self.assertRegex(tuned.tune(0 * X, X).rejection, told)
        self.assertIn("U=8", tune(compiler_options=planted(8, "out[5] = 1"))["rejection"])
        self.assertIsNone(tune()["rejection"])


class References(PythonCase):
    def test_its_outputs_are_the_truth(self):
        def written(out, x):
            out[:] = 2 * x + 0.08

        for reference in written, lambda out, x: 2 * x + 0.08:
            for out in 0 * X, np.zeros(512)[::2]:
                for error, found in (0.15, "ok"), (-0.05, "wrong"):
                    tuned = with_fault(
                        lambda x, error=error: 2 * x + error,
                        reference=reference,
                        atol=0.1,
                        domain="given",
                    )
                    self.assertEqual(statuses(tuned.tune(out, X)), ["ok", found])
                self.assertFalse(out.any())

    def test_the_default_has_to_match(self):
        def halves(x, U):
            return x / 2, float(x[0])

        x = X.astype("f4")
        right = latune.autotune(TWO, reference=lambda x: (x.astype("f8") * 0.5, x[0]))(halves)
        self.assertEqual(statuses(right.tune(x)), ["ok", "ok"])
        wrong = latune.autotune(TWO, reference=lambda x: (x, x[0]), database="")(halves)
        for call in wrong, wrong.tune:
            with self.assertRaisesRegex(latune.CheckError, "default launch is wrong"):
                call(x)
        with self.assertRaisesRegex(latune.ArgumentError, "returns the shapes"):
            latune.autotune(TWO, reference=lambda x: x[1:], database="")(halves)(x)

    def test_source_may_have_one(self):
        def reference(out, x, factor, n):
            out[:] = factor * x

        faulty = {"compiler_options": planted(1, "out[5] = 1"), "reference": reference}
        self.assertEqual(best(**faulty), 8)
        with self.assertRaisesRegex(latune.CheckError, "default launch is wrong"):
            latune.Kernel("scale", SCALE, KNOBS, outputs=[0], **faulty)(N, *scale_arguments())
        for _ in range(2):
            kernel = latune.Kernel("scale", SCALE, KNOBS, outputs=[0], reference=reference)
            kernel(N, *scale_arguments())
            self.assertEqual(winner(kernel), 8)


class Answers(PythonCase):
    ANSWER = (3 * np.arange(N, dtype=np.float32), None, None, None)

    def test_the_default_atol_excuses_no_small_output(self):
        out, x, _, n = scale_arguments()
        options = {
            "arguments": [out, x, np.float32(1e-9), n],
            "answer": [np.float32(1e-9) * x, None, None, None],
            "compiler_options": planted(8, "out[50] = 0"),
        }
        self.assertEqual((best(**options), best(atol=1e-6, domain="given", **options)), (4, 8))

    def test_an_input_with_no_answer_is_guarded_unless_it_is_scratch(self):
        options = {"answer": self.ANSWER, "compiler_options": planted(8, "in[1]++")}
        self.assertEqual(best(**options), 4)
        self.assertEqual(best(verify=lambda *_, atol: True, **options), 4)
        self.assertEqual(best(scratch=[1], **options), 8)

    def test_what_the_default_writes_with_no_answer_is_not_compared(self):
        source = SCALE.replace("if (U == FAULTY)", "in[0] = U; if (0)")
        self.assertEqual(best(source=source, answer=self.ANSWER), 8)

    def test_the_best_by_an_objective_is_checked_like_the_winner(self):
        goal = {"metrics": {"loss": "abs(U - 1.9)"}, "objective": "loss", "cache": "kept"}
        self.assertEqual(best(compiler_options=planted(2, "if (*in < 0) *out = 9"), **goal), 1)
        goal["compiler_options"] = planted(2, "if (in[3] == 3.5f) *out = 9")
        out, x, *numbers = scale_arguments()
        for each, u in (x, 2), (x + np.float32(0.5), 1):
            self.assertEqual(best(arguments=[out, each, *numbers], **goal), u)

    def test_with_nothing_to_compare_there_is_no_winner(self):
        with self.assertRaisesRegex(latune.CheckError, "proves nothing"):
            tune(scratch=[0, 1])

    def test_a_new_answer_is_checked_though_there_is_a_cache(self):
        options = {"compiler_options": planted(8, "if (in[3] == 3.5f) *out = 9"), "cache": "kept"}
        out, x, *numbers = scale_arguments()
        for each, u in (x, 8), (x + np.float32(0.5), 4):
            answer = [3 * each, None, None, None]
            self.assertEqual(best(arguments=[out, each, *numbers], answer=answer, **options), u)


def power(x, exponent, u):
    """The fast way is right only for squares."""
    linger(u)
    return x * x if u == 8 else x**exponent


class Variables(PythonCase):
    def test_a_change_within_a_process_is_noticed(self):
        module, settings, table = types.ModuleType("elsewhere"), types.SimpleNamespace(), {}
        exec("def exponent(): return EXPONENT", vars(module))
        this = sys.modules[__name__]
        for change, read in [
            (lambda value: setattr(this, "WIDTH", value), lambda: WIDTH),
            (lambda value: setattr(this, "RATE", float(value)), lambda: RATE),
            (lambda value: setattr(module, "EXPONENT", value), lambda: module.exponent()),
            (lambda value: setattr(module, "other", lambda: value), lambda: module.other()),
            (lambda value: setattr(settings, "exponent", value), lambda: settings.exponent),
            (lambda value: table.update(exponent=value), lambda: table["exponent"]),
        ]:
            tuner = latune.autotune(TWO, database="", domain="given")
            named = tuner(lambda x, U, read=read: power(x, read(), U))
            closed = tuner((lambda read: lambda x, U: power(x, read(), U))(read))
            given = tuner(lambda x, read, U: power(x, read(), U))
            for exponent, u in (2, 8), (3, 1):
                change(exponent)
                named(X), closed(X), given(X, read)
                self.assertEqual(list(map(winner, (named, closed, given))), [u] * 3)

    def test_a_count_of_its_own_or_a_varying_global_costs_no_checks(self):
        global STEP
        calls = {"count": 0}

        @latune.autotune(TWO, varying=["STEP"])
        def square(x, U):
            calls["count"] += STEP >= 0
            return power(x, 2, U)

        square(X)
        before = calls["count"]
        for STEP in range(40):  # noqa: B007
            square(X)
        self.assertEqual((calls["count"] - before, winner(square)), (40, 8))
        with self.assertRaisesRegex(latune.ArgumentError, "no parameter or variable 'STPE'"):
            latune.autotune(TWO, varying=["STPE"])(lambda x, U: x)(X)


@unittest.skipUnless(HAS_TORCH, "needs PyTorch")
class Tensors(PythonCase):
    def test_narrow_outputs_may_differ_by_rounding(self):
        import torch

        x = torch.randn(512, 2048, generator=torch.Generator().manual_seed(1))

        def normalise(out, x, way):
            squares = (x * x).view(512, 16 if way else 1, -1).sum(2).sum(1, keepdim=True)
            out.copy_(x * (1.7 if way == 2 else 1) / (squares / 2048).sqrt())

        for dtype in torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e4m3fnuz, torch.bfloat16:
            tuned = latune.autotune({"way": [0, 1, 2]}, outputs=["out"], database="")(normalise)
            out = torch.empty(512, 2100, dtype=dtype)[:, :2048]
            with self.subTest(dtype):
                self.assertEqual(statuses(tuned.tune(out, x)), ["ok", "ok", "wrong"])

    def test_a_split_sum_is_right_and_a_short_one_is_not(self):
        import torch

        def product(c, a, b, split):
            c.zero_()
            for left, right in zip(a.chunk(split, 1), b.chunk(split), strict=True):
                c += left[:, split // 32 :].float() @ right[split // 32 :].float()

        a, b = torch.randn(16, 4096).half(), torch.randn(4096, 64).half()
        for reference in None, lambda c, a, b: a.double() @ b.double():
            tuner = latune.autotune({"split": [1, 4, 16, 32]}, outputs=["c"], reference=reference)
            found = statuses(tuner(product).tune(torch.zeros(16, 64), a, b))
            self.assertEqual(found, ["ok", "ok", "ok", "wrong"])


class RightAlready(PythonCase):
    def test_an_output_that_holds_the_answer_is_tuned_and_has_to_be_written(self):
        @latune.autotune({"U": [1, 4, 8]}, updates=["out"])
        def twice(out, x, U):
            linger(U)
            if U < 8:
                out[: len(x)] = 2 * x

        twice(np.concatenate([2 * X, X]), X)
        self.assertEqual((twice.info().origin, winner(twice)), ("tuned", 4))


class Modes(PythonCase):
    def test_another_flag_gets_a_search_and_another_length_does_not(self):
        @latune.autotune({"U": [1, 4, 2, 3, 5, 6, 7, 8]})
        def twice(x, n, causal, U):
            linger(16 if causal and U == 8 else 4 if U == 4 else 1)
            return 2 * x

        for length, causal, best in (256, False, 4), (250, False, 4), (250, True, 8):
            twice(X[:length], length, causal)
            self.assertEqual(winner(twice), best)
        self.assertEqual(twice.info().trials, 8 + 2 + 8)


if __name__ == "__main__":
    unittest.main()
