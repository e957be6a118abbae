"""Observers and arguments of tunable precision, on C functions. The meter is a synthetic one."""

import itertools
import math
import os
import sys
import time
import types
import unittest
from unittest import mock

import latune
from latune.accuracy import AccuracyObserver, Tunable, TunablePrecision, error_metric_from_name
from latune.observers import BenchmarkObserver, PrologueObserver
from latune.observers.ncu import NCUObserver
from latune.observers.nvml import NVMLObserver, get_nvml_gr_clocks
from latune.observers.pmt import PMTObserver
from latune.observers.register import RegisterObserver
from synthetic import SCALE, PythonCase, np, planted
from test_tune_kernel import tune

METER = os.environ.get("LATUNE_SYNTHETIC_METER", "")
# It draws 100 W times the square of U, so the slowest takes the least energy.
DRAWING = f"""#include <dlfcn.h>
static void draw(double watts) {{
  ((void (*)(double))dlsym(dlopen("{METER}", RTLD_NOW), "synthetic_draw"))(watts);
}}
""" + SCALE.replace("  linger(1600", "  draw(100 * U * U);\n  linger(1600")


class Clock(BenchmarkObserver):
    def __init__(self):
        self.calls = []

    def register_configuration(self, params):
        self.calls.append(f"U={params['U']}")
        self.seconds = []

    def before_start(self):
        self.calls.append("before")
        self.start = time.perf_counter()

    def after_start(self):
        self.calls.append("started")

    def during(self):
        self.calls.append("during")

    def after_finish(self):
        self.calls.append("finished")
        self.seconds.append(time.perf_counter() - self.start)

    def get_results(self):
        return {"wall": np.float32(1000 * min(self.seconds)), "launches": len(self.seconds)}


class Own(PythonCase):
    def test_hooks_surround_each_launch_of_each_working_candidate(self):
        clock, faulty = Clock(), planted(2, "*(volatile int *)8 = 1")
        metrics = {"twice": "2 * wall"}
        rows, _ = tune(observers=[clock], iterations=2, compiler_options=faulty, metrics=metrics)
        launch = ["before", "started", "during", "finished"]
        expected = [each for u in (1, 4, 8) for each in [f"U={u}", *launch, *launch]]
        self.assertEqual([name for name, _ in itertools.groupby(clock.calls)], expected)
        self.assertNotIn("wall", rows.pop(1))
        for row in rows:
            self.assertGreaterEqual(row["wall"], 1.6 / row["U"])
            self.assertEqual((row["twice"], row["launches"]), (2 * row["wall"], 2))

    def test_an_observed_objective_steers_the_search_and_is_replayed(self):
        class Distance(PrologueObserver):
            def register_configuration(self, params):
                self.distance = abs(params["U"] - 2) + 1

            def get_results(self):
                return {"distance": self.distance}

        told = []

        def listening(search):
            for point in search:
                told.append((yield point))

        options = {"observers": [lambda settings: Distance()], "cache": "c"}
        _, env = tune(
            **options, objective="distance", objective_higher_is_better=False, strategy=listening
        )
        self.assertEqual(env["best_config"]["U"], 2)
        self.assertTrue(told[1] < told[0] < told[2])
        _, env = tune(
            **options, metrics={"fitness": "distance"}, objective="fitness", simulation_mode=True
        )
        self.assertEqual(env["best_config"]["U"], 8)
        with self.assertRaisesRegex(latune.ArgumentError, "observed value"):
            tune(observers=[Distance()], objective="cost")

    def test_an_objective_that_needs_the_trial_chooses_afterwards(self):
        metrics = {"cost": "num_regs + abs(U - 2)"}
        rows, env = tune(observers=[RegisterObserver()], metrics=metrics, objective="cost")
        self.assertEqual([row["num_regs"] for row in rows], [0] * 4)
        self.assertEqual(env["best_config"]["U"], 2)

    def test_a_row_that_is_chosen_afterwards_has_met_the_hard_inputs(self):
        clamps = planted(2, "for (int i = 0; i < n; i++) if (in[i] < 0) out[i] = 0")
        shared = {"compiler_options": clamps, "objective": "cost", "cache": "c"}
        goal = {"observers": [RegisterObserver()], "metrics": {"cost": "num_regs + abs(U - 2.1)"}}
        self.assertEqual(tune(**shared | {"cache": None}, **goal)[1]["best_config"]["U"], 1)
        stored, _ = tune(**shared, metrics={"cost": "-U"})
        self.assertNotIn("__error__", stored[1])
        rows, env = tune(**shared, **goal)
        self.assertEqual(env["best_config"]["U"], 1)
        self.assertEqual([row["U"] for row in rows if row.get("status") == "wrong"], [2])

    def test_counters_that_cannot_be_read_are_nan(self):
        rows, _ = tune(observers=[NCUObserver(["dram__bytes_read.sum"])])
        self.assertTrue(math.isnan(rows[0]["dram__bytes_read.sum"]))

    def test_an_observers_exception_comes_out(self):
        class Broken(Clock):
            def during(self):
                raise ZeroDivisionError

        with self.assertRaises(ZeroDivisionError):
            tune(observers=[Broken()], strategy_options={"time_limit": 10})


class Meters(PythonCase):
    @unittest.skipUnless(METER, "needs the synthetic meter")
    def test_nvml_gives_power_energy_and_state(self):
        os.environ["LATUNE_NVML"] = METER
        names = ["nvml_power", "nvml_energy", "temperature", "core_freq"]
        observer = NVMLObserver(names, save_all=True, continuous_duration=0.1)
        goal = {"objective": "nvml_energy", "objective_higher_is_better": False}
        rows, env = tune(DRAWING, {"U": [1, 4]}, observers=[observer], **goal)
        self.assertEqual(env["best_config"]["U"], 1)
        for row in rows:
            self.assertAlmostEqual(row["nvml_power"] / row["U"] ** 2, 100, delta=15)
            self.assertAlmostEqual(row["nvml_energy"], row["nvml_power"] * row["time"] / 1000)
            self.assertEqual((row["temperature"], row["core_freqs"]), (56, [1234] * 7))

    def test_what_nvml_cannot_do_is_refused(self):
        with self.assertRaisesRegex(latune.UnavailableError, "no meter"):
            tune(observers=[NVMLObserver(["temperature"])])
        with self.assertRaisesRegex(latune.ArgumentError, "gr_voltage"):
            NVMLObserver(["gr_voltage"])
        with self.assertRaisesRegex(latune.ArgumentError, "never sets a clock"):
            get_nvml_gr_clocks(0)

    def test_pmt_is_read_around_the_launches(self):
        meter = types.SimpleNamespace(read=time.perf_counter)
        synthetic = types.SimpleNamespace(
            create=lambda name, device: meter,
            watts=lambda a, b: 50,
            joules=lambda a, b: 50 * (b - a),
        )
        with mock.patch.dict(sys.modules, pmt=synthetic):
            observer = PMTObserver([("nvidia", 0), "rapl"], True, 0.02)
        for row in tune(observers=[observer])[0]:
            self.assertEqual(row["rapl_power"], 50)
            self.assertAlmostEqual(row["nvidia_energy"], 50 * row["time"] / 1000)


class Accuracy(PythonCase):
    def test_each_precision_gets_its_own_arguments_and_error(self):
        source = """template <typename T> void third(T *out, const T *in) {
              for (int i = 0; i < 50; i++) out[i] = in[i] / 3 + BIAS;
            }"""
        values = np.linspace(1, 2, 50)
        arguments = [TunablePrecision("real", 0 * values), TunablePrecision("real", values)]
        knobs = {"real": ["float", "half", "double"], "BIAS": [0, 1]}
        rows, env = latune.tune_kernel(
            "third<real>",
            source,
            50,
            arguments,
            knobs,
            restrictions=["real != 'half'"],
            answer=[values / 3, None],
            observers=[AccuracyObserver("max", "loss")],
            objective="loss",
            quiet=True,
        )
        errors = {(row["real"], row["BIAS"]): row["loss"] for row in rows}
        single = np.abs(values.astype("f4") / np.float32(3) - values / 3).max()
        self.assertEqual((errors["float", 0], errors["double", 0], len(errors)), (single, 0, 4))
        self.assertAlmostEqual(errors["double", 1], 1)
        self.assertEqual(env["best_config"]["real"], "double")

    def test_a_tunable_answer_checks_each_part(self):
        source = "void f(int *out, int k) { *out = k + (A == 2 && B == 2); }"
        arguments = [np.zeros(1, np.int32), Tunable("A - 1", [np.int32(5), np.int32(6)])]
        answer = [Tunable(lambda p: p["A"], {1: np.int32([5]), 2: np.int32([6])}), None]
        knobs = {"A": [1, 2], "B": [1, 2]}
        rows, _ = latune.tune_kernel("f", source, 1, arguments, knobs, answer=answer, quiet=True)
        self.assertEqual([row.get("status") for row in rows], [None, None, None, "wrong"])
        self.assertEqual(latune.run_kernel("f", source, 1, arguments, {"A": 2, "B": 1})[0], 6)

    def test_errors_by_their_names(self):
        for name, expected in [
            ("MSE", 12.5),
            ("root mean square error", 12.5**0.5),
            ("nrmse", 0.5),
            ("avg_abs", 3.5),
            ("relative", 0.5),
            ("max", 4),
            ("RMSLE", math.log10(1.5)),
        ]:
            self.assertAlmostEqual(
                error_metric_from_name(name)([6, 8], [9, 12]), expected, msg=name
            )
        with self.assertRaisesRegex(latune.ArgumentError, "median"):
            error_metric_from_name("median")


if __name__ == "__main__":
    unittest.main()
