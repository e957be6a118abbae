"""latune.Kernel, on the CPU device."""

import os
import pickle
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor

import latune
from support import ROOT
from synthetic import KNOBS, SCALE, N, PythonCase, np, planted, scale_arguments


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


def scale_kernel(source=SCALE, **options):
    return latune.Kernel("scale", source, KNOBS, **{"outputs": [0], **options})


class Launching(PythonCase):
    def launch(self, kernel, n=N, wrap=lambda array: array):
        out, values = np.zeros(n, np.float32), np.arange(n, dtype=np.float32)
        kernel(N, wrap(out), wrap(values), 3.0, n)
        np.testing.assert_array_equal(out, 3 * np.arange(n))
        return kernel.info().origin, kernel.info().params["U"]

    def test_it_tunes_once_and_hits_in_the_next_process(self):
        self.assertEqual(
            self.launch(scale_kernel(compiler_options=planted(8, "*out = 1"))), ("tuned", 4)
        )
        printed = self.script(
            "from test_kernel import *\n"
            "kernel = scale_kernel(compiler_options=planted(8, '*out = 1'), policy='error')\n"
            "kernel(N, *scale_arguments())\n"
            "print(*kernel.info()[1:])"
        )
        self.assertEqual(printed.stdout, "exact {'U': 4} 0 0\n")

    def test_cache_both_gives_cold_times(self):
        result = scale_kernel(cache="both").tune(N, *scale_arguments(), quiet=True)
        self.assertGreater(result.winner["cold_us"], 0)
        self.assertFalse(result.with_host or result.sustained)
        self.assertEqual([row["cold_us"] for row in latune.tunings()], [result.winner["cold_us"]])
        with self.assertRaisesRegex(latune.ArgumentError, "cache"):
            self.launch(scale_kernel(cache="warm"))

    def test_a_problem_file_finds_the_winner_of_the_command(self):
        file = ROOT / "examples/problems/transpose.json"
        self.latune(
            "sweep", "--problem", file, "--device", "cpu", "--volume", "64x64", "--budget", 4
        )
        [stored] = latune.tunings()
        kernel = latune.Kernel.from_problem(file, outputs=[0], policy="error")
        for each in kernel, pickle.loads(pickle.dumps(kernel)):
            out, matrix = np.zeros((64, 64), np.float32), np.random.rand(64, 64).astype(np.float32)
            each((64, 64), out, matrix, 64)
            np.testing.assert_array_equal(out, matrix.T)
            self.assertEqual(each.info()[1:3], ("exact", stored["params"]))
        with self.assertRaisesRegex(latune.ArgumentError, "describes 3 arguments"):
            kernel((64, 64), out, matrix)
        with self.assertRaisesRegex(latune.ArgumentError, "must be integers"):
            kernel("ROWS", out, matrix, 64)

    def test_the_file_that_flags_wrote_finds_their_winner_and_checks_it(self):
        (self.dir / "scale.c").write_text(SCALE)
        flags = f"sweep --source scale.c --kernel scale --volume {N} --knob U=1,2,4 --arg out:float:SIZE_X"
        flags += " --arg in:float:SIZE_X --arg float:3 --arg int:SIZE_X"
        flags += " -DFAULTY=4 -DFAULT=out[n-1]*=n!=64"
        self.latune(*flags.split())
        self.latune(*flags.split(), "--write-problem", "scale.json")
        kernel = latune.Kernel.from_problem("scale.json", outputs=[0], policy="error")
        self.assertEqual(
            [self.launch(kernel, 64), self.launch(kernel)], [("default", 1), ("exact", 4)]
        )

    def test_a_miss_is_tuned_for_an_expression_but_for_time_in_place_of_energy(self):
        self.assertEqual(self.launch(scale_kernel(objective="time * U * U * U")), ("tuned", 1))
        for origin in ("tuned", "exact"):
            with self.assertLogs("latune") as logs:
                self.assertEqual(self.launch(scale_kernel(objective="energy")), (origin, 8))
            self.assertIn("tuned for time", logs.output[0])
        self.assertEqual(self.launch(scale_kernel(policy="error")), ("exact", 8))
        self.assertEqual(
            self.launch(scale_kernel(objective="time*U*U*U", policy="error")), ("exact", 1)
        )

    def test_it_launches_what_tune_kernel_found_and_checks_it_for_other_sizes(self):
        options = planted(8, "if (n % 2) out[n - 1] = 0")
        latune.tune_kernel(
            "scale", SCALE, N, scale_arguments(), KNOBS, compiler_options=options, quiet=True
        )
        kernel = scale_kernel(compiler_options=options, policy="error")
        self.assertEqual(
            [self.launch(kernel), self.launch(kernel, 99)], [("exact", 8), ("default", 1)]
        )

    def test_a_winner_is_checked_for_other_sizes_whatever_the_objective(self):
        options = planted(8, "if (n % 2) out[n - 1] = 0")
        for objective in ("time / U", "energy"):  # the second falls back on the winner for time
            kernel = scale_kernel(compiler_options=options, objective=objective)
            self.assertEqual(
                [self.launch(kernel), self.launch(kernel, 99)], [("tuned", 8), ("tuned", 4)]
            )

    def test_policies(self):
        self.assertEqual(self.launch(scale_kernel(policy="default")), ("default", 1))
        with self.assertRaisesRegex(latune.NotTunedError, "scale"):
            self.launch(scale_kernel(policy="error"))

    def test_any_dlpack_array_is_used_in_place(self):
        self.assertEqual(self.launch(scale_kernel(), wrap=OnlyDLPack), ("tuned", 8))

    def test_an_update_happens_once_on_the_call_that_tunes(self):
        kernel = scale_kernel(SCALE.replace("out[i] =", "out[i] +="), outputs=[], updates=[0])
        arguments = scale_arguments()
        arguments[1].flags.writeable = False
        for _ in range(2):
            kernel(N, *arguments)
        np.testing.assert_array_equal(arguments[0], 6 * arguments[1])

    def test_a_sweep_gives_rows_and_its_winner_is_launched(self):
        kernel = scale_kernel(policy="error", restrictions=lambda U: U < 8)
        result = kernel.tune(N, *scale_arguments())
        self.assertEqual(
            (result.points, result.default["params"], result.compiler_flags),
            (3, {"U": 1}, "-Dkernel_tuner=1 -DU=4"),
        )
        self.assertEqual(self.launch(kernel), ("exact", 4))
        self.assertEqual(self.launch(scale_kernel(restrictions=lambda U: U < 4)), ("tuned", 2))

    def test_an_edit_of_only_the_winners_generated_code_is_noticed(self):
        self.assertEqual(self.launch(scale_kernel(lambda p: SCALE)), ("tuned", 8))
        edited = scale_kernel(lambda p: SCALE.replace("factor *", "4 *") if p["U"] == 8 else SCALE)
        self.assertEqual(self.launch(edited), ("tuned", 4))

    def test_symbols_and_varying_values(self):
        source = "int table[2]; void add(int *out, int step) { *out = table[1] + step + U - U; }"
        kernel = latune.Kernel("add", source, KNOBS, outputs=[0], varying=[1], symbols=["table"])
        out = np.zeros(1, np.int32)
        for step in range(40):
            kernel(1, out, step, np.array([0, 100], np.int32))
            self.assertEqual((out[0], kernel.info().origin), (100 + step, "tuned"))

    def test_threads_may_share_it(self):
        kernel = scale_kernel()
        with ThreadPoolExecutor(4) as threads:
            self.assertEqual(
                set(threads.map(lambda _: self.launch(kernel), range(20))), {("tuned", 8)}
            )

    def test_bad_calls_are_named(self):
        kernel = scale_kernel(policy="default")
        out, values, *numbers = scale_arguments()
        kernel(N, out, values, *numbers)
        fixed = np.broadcast_to(out, N)
        for arguments, part in [
            ([out, np.tile(values, 2)[::2], *numbers], "position 1 is not contiguous"),
            ([fixed, values, *numbers], "position 0 is read-only"),
            ([out, values, np.int8(3), N], "parameter 3 of scale has 4 bytes"),
            (
                [out, values, np.int32(3), N],
                "3 of scale has the type float, and its argument int32",
            ),
            ([out, values, 3.0, 1.0], "4 of scale has the type int32, and its argument float"),
            ([out, values.astype("f8"), *numbers], "2 of scale points to float, .* holds double"),
            ([out, values.astype(">f4"), *numbers], "byte order"),
            ([out, values, 3.0, 2**40], "numpy.int64"),
            ([out, values, 3.0], "4 parameters"),
            ([out, list(values), *numbers], "not list"),
            ([1, values, *numbers], "position 0"),
        ]:
            with self.subTest(part), self.assertRaisesRegex(latune.ArgumentError, part):
                kernel(N, *arguments)
        with self.assertRaisesRegex(latune.ArgumentError, "problem size comes first"):
            kernel(out, values, *numbers)

    def test_plain_numbers_get_their_parameters_types(self):
        source = """typedef float real;
        void put(double *out, real a, double b, long c, unsigned d, short e) {
          out[0] = a, out[1] = b, out[2] = c, out[3] = d, out[4] = e;
        }"""
        kernel = latune.Kernel("put", source, {"U": [1]}, outputs=[0], policy="default")
        out = np.zeros(5)
        for numbers in [2, 0.1, 2**40, 2**31, -3], [0.5, 7, -1, 4, True], [3, 0.3, 2**41, 2**31, 9]:
            kernel(1, out, *numbers)
            self.assertEqual(list(out), numbers)
        with self.assertRaisesRegex(latune.ArgumentError, "70000 does not fit"):
            kernel(1, out, 2, 0.1, 1, 1, 70000)
        with self.assertRaisesRegex(latune.ArgumentError, "parameter 4 of put"):
            kernel(1, out, 2, 0.1, 1.5, 1, 1)

    def test_a_pickled_copy_finds_the_winner(self):
        kernel = scale_kernel()
        self.launch(kernel)
        self.assertEqual(self.launch(pickle.loads(pickle.dumps(kernel))), ("exact", 8))

    def test_ctrl_c_ends_a_miss_before_the_launch(self):
        """The candidate signals this process from the worker, and then hangs."""
        fault = f"kill({os.getpid()},{signal.SIGINT:d});pause()"
        source = f"#include <signal.h>\n#include <unistd.h>\n{SCALE}"
        kernel = scale_kernel(source, compiler_options=planted(4, fault))
        out, *others = scale_arguments()
        with self.assertRaises(KeyboardInterrupt):
            kernel(N, out, *others)
        self.assertEqual((out.any(), self.files()), (False, {}))
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)


if __name__ == "__main__":
    unittest.main()
