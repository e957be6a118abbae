"""latune.autotune, on NumPy arrays."""

import os
import pickle
import signal
import time
import types
import unittest

import latune
from synthetic import KNOBS, PythonCase, linger, np

PROGRAM = """
import numpy, latune
from synthetic import linger

def weight():
    return {}

@latune.autotune({{"U": [1, 2, 4]}}, updates=["total"])
def add(total, values, *, U):
    linger(U)
    total += weight() * values

total = numpy.ones(8)
add(total, numpy.ones(8))
print(total[0], *add.info()[1:3])
"""
WITH_A_CLASS = """
import numpy, latune
SCALE = {}

class Model:
    def offset(self):
        return {}

    @latune.autotune({{"U": [1, 2]}})
    def apply(self, x, U):
        return SCALE * x + self.offset()

Model().apply(numpy.ones(2))
print(Model.apply.info().origin)
"""


def raised(x, exponent, u):
    """The fast way is right only for squares."""
    linger(u)
    return x * x if u == 8 else x**exponent


class Power:
    def __init__(self, exponent):
        self.exponent = exponent

    @latune.autotune({"U": [1, 8]})
    def of(self, x, U):
        return raised(x, self.exponent, U)


def outcome(tuned):
    return tuned.info().origin, tuned.info().params["U"]


class Callables(PythonCase):
    def test_it_is_remembered_across_processes_until_its_code_changes(self):
        printed = [self.script(PROGRAM.format(weight)).stdout for weight in (1, 1, 2)]
        self.assertEqual(
            printed, ["2.0 tuned {'U': 4}\n", "2.0 exact {'U': 4}\n", "3.0 tuned {'U': 4}\n"]
        )

    def test_candidates_that_are_wrong_raise_or_touch_an_input_lose(self):
        @latune.autotune({"U": [1, 2, 4, 8, 16]}, outputs=["out"])
        def double(values, out, U):
            linger(U)
            out[: len(out) - (U == 4)] = 2 * values[: len(out) - (U == 4)]
            values[0] += U == 8
            if U == 16:
                raise MemoryError("too many registers")

        values = np.arange(1.0, 9)
        out = 2 * values  # so only a poisoned output shows what is left unwritten
        double(values, out=out)
        np.testing.assert_array_equal([values, out / 2], [np.arange(1, 9)] * 2)
        self.assertEqual(outcome(double), ("tuned", 2))
        found = {row["U"]: row["status"] for row in latune.trials()}
        self.assertEqual(found, {1: "ok", 2: "ok", 4: "wrong", 8: "wrong", 16: "launch_failed"})

    def test_a_result_is_checked_when_nothing_is_written(self):
        @latune.autotune(KNOBS)
        def sums(values, U):
            linger(U)
            _temporaries = [np.ones(5 * size) for size in range(3 * U)]
            return values.cumsum()[: len(values) - (U == 4)], float(values.sum()) + (U == 8)

        running, total = sums(np.ones(5))
        self.assertEqual(
            (running.tolist(), total, outcome(sums)), ([1, 2, 3, 4, 5], 5, ("tuned", 2))
        )

    def test_a_first_call_that_compiles_does_not_count(self):
        compiled = set()

        @latune.autotune(KNOBS, outputs=["out"])
        def fill(out, U):
            if U not in compiled:
                compiled.add(U), time.sleep(0.1)
            linger(U)
            out[:] = 1

        fill(np.zeros(4))
        self.assertEqual(outcome(fill), ("tuned", 8))

    def test_other_integers_strings_and_strides_are_checked_anew(self):
        @latune.autotune(KNOBS, outputs=["out"], varying=["step"], policy="error")
        def fill(out, count, mode, step, scale, U):
            linger(U)
            unusual = count != 4 or mode != "fast" or not out.flags.c_contiguous
            out[...] = scale + step + (U == 8 and unusual)

        self.assertEqual(fill.tune(np.zeros((2, 2)), 4, "fast", 0, 1.5).winner["params"], {"U": 8})
        for out, count, mode, u in [
            (np.zeros((2, 2)), 4, "fast", 8),
            (np.zeros((2, 2)), 3, "fast", 1),
            (np.zeros((2, 2)), 4, "slow", 1),
            (np.zeros((2, 4))[:, ::2], 4, "fast", 1),
        ]:
            fill(out, count, mode, 7, 2.5)
            self.assertEqual((out.tolist(), outcome(fill)[1]), ([[9.5] * 2] * 2, u))

    def test_knobs_may_hold_any_value_and_have_any_name(self):
        class Layer:
            @latune.autotune(
                {
                    "BLOCK_X": [2048, 4096],
                    "block_y": [(1, 2), None],
                    "how": [np.sum, max, 'a"; b=c'],
                },
                restrictions=lambda p: callable(p["how"]),
            )
            def apply(self, values, BLOCK_X, block_y, how):
                linger(8 if (BLOCK_X, block_y, how) == (4096, None, max) else 1)
                return how(values)

        self.assertEqual(Layer().apply(np.array([2.0])), 2)
        self.assertEqual(Layer.apply.info().params, {"BLOCK_X": 4096, "block_y": None, "how": max})

    def test_the_defaults_exception_comes_out_with_the_data_restored(self):
        @latune.autotune(KNOBS, updates=["total"])
        def broken(total, U):
            total += 1
            raise KeyError("its own")

        total = np.ones(2)
        with self.assertRaisesRegex(KeyError, "its own"):
            broken(total)
        self.assertEqual(total.tolist(), [1, 1])

    def test_ctrl_c_restores_the_data_and_stores_nothing(self):
        @latune.autotune(KNOBS, updates=["total"])
        def add(total, U):
            total += 1
            if U == 4:
                os.kill(os.getpid(), signal.SIGINT)

        total = np.ones(2)
        with self.assertRaises(KeyboardInterrupt):
            add(total)
        self.assertEqual((total.tolist(), self.files()), ([1, 1], {}))

    def test_an_update_that_is_not_declared_is_undone_and_refused(self):
        for result in (lambda y: y, np.sum, lambda y: None):

            @latune.autotune(KNOBS)
            def add(y, U, result=result):
                y += 1
                return result(y)

            y = np.ones(3)
            with self.assertRaisesRegex(latune.ArgumentError, "writes into an argument"):
                add(y)
            self.assertEqual(y.tolist(), [1, 1, 1])

    def test_closures_and_instances_do_not_trust_each_others_winners(self):
        def power(exponent):
            return latune.autotune({"U": [1, 8]})(lambda x, U: raised(x, exponent, U))

        x = np.arange(4.0)
        for exponent in (2, 3):
            np.testing.assert_array_equal(power(exponent)(x), x**exponent)
            np.testing.assert_array_equal(Power(exponent).of(x), x**exponent)
            self.assertEqual(Power.of.info().params["U"], {2: 8, 3: 1}[exponent])

    def test_an_edit_of_a_method_retunes_and_one_of_a_constant_only_races(self):
        edits = [(1, 0), (1, 0), (2, 0), (2, 1)]
        printed = [self.script(WITH_A_CLASS.format(*edit)).stdout.strip() for edit in edits]
        self.assertEqual(printed, ["tuned", "exact", "tuned", "tuned"])
        self.assertEqual(
            self.sql("SELECT strategy FROM run ORDER BY id"),
            [("auto",), ("neighbours",), ("auto",)],
        )

    def test_all_of_a_result_is_compared(self):
        x = np.arange(1.0, 9)
        for number, make in enumerate(
            [
                lambda odd: (x, types.SimpleNamespace(values=x + odd)),
                lambda odd: (x, "ab"[odd]),
                lambda odd: {"ab"[odd]: x},
                lambda odd: np.ma.array(x, mask=x > 8 - odd),
                lambda odd: x.astype("f4") if odd else x,
                lambda odd: 3.9 if odd else 3,
                lambda odd: 2**70 + odd,
            ]
        ):

            @latune.autotune({"U": [1, 2, 8]}, name=f"make{number}")
            def result(x, U, make=make):
                linger(U)
                return make(U == 8)

            result(x)
            self.assertEqual(outcome(result), ("tuned", 2), number)

    def test_an_edit_of_a_decorated_helper_is_noticed(self):
        cached = PROGRAM.replace("def weight", "@__import__('functools').cache\ndef weight")
        printed = [self.script(cached.format(weight)).stdout.split()[1] for weight in (1, 1, 2)]
        self.assertEqual(printed, ["tuned", "exact", "tuned"])

    def test_the_same_value_under_another_keyword_is_checked_anew(self):
        @latune.autotune({"U": [1, 8]})
        def square(x, U, twice=2, exponent=2):
            return raised(x, exponent, U)

        x = np.arange(4.0)
        square(x, twice=3)
        self.assertEqual(outcome(square), ("tuned", 8))
        np.testing.assert_array_equal(square(x, exponent=3), x**3)

    def test_an_empty_output_runs_the_default_and_proves_nothing(self):
        @latune.autotune({"U": [1, 8]})
        def cubes(x, U):
            return raised(x[x > 1], 3, U), len(x)

        @latune.autotune({"U": [1, 8]}, outputs=["out"])
        def tell(out, told, U):
            told.append(U)

        self.assertEqual(cubes(np.zeros(2))[0].size, 0)
        for _ in range(2):
            self.assertEqual(cubes(np.array([0.0, 2]))[0].tolist(), [8])
        self.assertEqual(outcome(cubes), ("tuned", 1))
        with self.assertRaisesRegex(latune.ArgumentError, "is empty"):
            cubes.tune(np.zeros(2))
        tell(np.empty(0), told := [])
        self.assertEqual(told, [1])

    def test_the_shape_of_a_result_may_depend_on_the_data(self):
        @latune.autotune({"U": [1, 8]})
        def squares(x, U):
            return raised(x[x > 1], 2, U)

        squares(np.array([0.0, 2, 3]))
        result = squares.tune(np.array([0.0, 0, 3]), retune=True)
        self.assertEqual([trial["status"] for trial in result.trials], ["ok", "ok"])

    def test_any_number_of_arguments_may_be_updates(self):
        @latune.autotune({"U": [1, 8]}, updates=["totals"])
        def add(*totals, U):
            linger(U)
            for total in totals:
                total += 1

        add(first := np.ones(2), second := np.ones(2))
        self.assertEqual(([*first, *second], outcome(add)), ([2] * 4, ("tuned", 8)))

    def test_knob_values_are_told_apart_or_refused(self):
        @latune.autotune({"power": [Power(2.0), Power(3.0)]})
        def apply(x, power):
            return x**power.exponent

        self.assertEqual(apply(np.array([2.0])), 4)
        self.assertEqual([trial["status"] for trial in latune.trials()], ["ok", "wrong"])
        for values in [1, True], [1, 1.0], ["1", 1], [object(), object()]:
            with self.assertRaisesRegex(latune.ArgumentError, "cannot be told apart"):
                latune.autotune({"U": values})(linger)

    def test_it_is_pickled_as_a_function_is(self):
        self.assertIs(pickle.loads(pickle.dumps(Power.of)), Power.of)

    def test_what_could_not_be_checked_is_refused(self):
        with self.assertRaisesRegex(latune.ArgumentError, "knobs must be a dict"):
            latune.autotune(linger)

        def both(out, U):
            out[:] = 1
            return np.ones(2)

        for function, options, arguments, part in [
            (both, {"outputs": ["out"]}, {}, "also returns a result"),
            (lambda out, U: None, {}, {}, "name its outputs"),
            (both, {"outputs": ["result"]}, {}, "no parameter 'result'"),
            (both, {"outputs": ["out"]}, {"U": 1}, "was given U"),
            (lambda out, U: out.astype(object), {}, {}, "Python objects"),
            (lambda out, **rest: None, {"outputs": ["rest"]}, {}, "no parameter 'rest'"),
        ]:
            with self.subTest(part), self.assertRaisesRegex(latune.ArgumentError, part):
                latune.autotune(KNOBS, **options)(function)(np.zeros(2), **arguments)


if __name__ == "__main__":
    unittest.main()
