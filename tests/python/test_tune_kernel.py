"""tune_kernel and run_kernel, on C functions."""

import contextlib
import ctypes
import importlib.util
import inspect
import io
import json
import os
import signal
import threading
import time
import unittest

import latune
from synthetic import KNOBS, SCALE, N, PythonCase, np, planted, scale_arguments

ANSWER = [3 * np.arange(N, dtype=np.float32), None, None, None]
HAS_KERNEL_TUNER = importlib.util.find_spec("kernel_tuner")


def tune(source=SCALE, knobs=KNOBS, arguments=None, **options):
    arguments = arguments or scale_arguments()
    return latune.tune_kernel("scale", source, N, arguments, knobs, **{"quiet": True, **options})


def statuses(results):
    return {row["U"]: row.get("status", "ok") for row in results}


class Results(PythonCase):
    def test_rows_are_in_milliseconds_and_the_arguments_stay_as_they_were(self):
        arguments = scale_arguments()
        metrics = {"rate": lambda p: 1 / p["time"], "twice": "2 * rate"}
        results, env = tune(arguments=arguments, metrics=metrics)
        self.assertEqual(env["best_config"]["U"], 8)
        self.assertEqual(env["best_config"], latune.util.get_best_config(results))
        for row in json.loads(json.dumps(results)):
            self.assertGreaterEqual(row["time"], 1.6 / row["U"])
            self.assertLess(row["time"], 1000 / row["U"])
            self.assertAlmostEqual(row["twice"], 2 / row["time"])
        self.assertFalse(arguments[0].any())
        self.assertEqual(latune.tunings()[0]["U"], 8)

    def test_it_prints_unless_it_is_quiet(self):
        for quiet, lines in [(True, 0), (False, 7)]:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                tune(quiet=quiet)
            self.assertEqual(len(printed.getvalue().splitlines()), lines)

    def test_an_objective_picks_the_best_and_guides_the_search(self):
        told = []

        def listening(search):
            for point in search:
                told.append((yield point))

        metrics = {"gain": lambda p: -abs(p["U"] - 2.5)}
        _, env = tune(
            metrics=metrics, objective="gain", objective_higher_is_better=True, strategy=listening
        )
        self.assertEqual(env["best_config"]["U"], 2)
        self.assertTrue(told[1] < told[0] == told[2])

    def test_the_usual_objectives_need_no_direction(self):
        for name, best in [("GFLOPS/W", 8), ("TFLOP/J", 8), ("loss", 1)]:
            self.assertEqual(tune(metrics={name: "U"}, objective=name)[1]["best_config"]["U"], best)
        with self.assertRaisesRegex(latune.ArgumentError, "needs objective_higher_is_better"):
            tune(metrics={"luck": "U"}, objective="luck")

    def test_t4_files_are_read_by_the_importer(self):
        results, _ = tune(compiler_options=planted(8, "out[0] = 1"))
        latune.file_utils.store_output_file("out", results, KNOBS)
        latune.file_utils.store_metadata_file("metadata")
        latune.import_files("out.json", database="t4.db", device="synthetic", kernel="scale")
        self.assertEqual(statuses(latune.trials("t4.db")), statuses(results))
        self.assertIn("latune==", (self.dir / "metadata.json").read_text())
        latune.file_utils.store_output_file("out", results, KNOBS)
        with self.assertRaisesRegex(latune.errors.ArgumentError, "not replaced"):
            latune.file_utils.store_metadata_file("out")


class Checking(PythonCase):
    def test_a_bad_candidate_is_recorded_and_the_search_goes_on(self):
        faults = {"out[5] = 1": "wrong", "out[n] = 1": "wrong", "*(volatile int *)8 = 1": "failed"}
        for fault, status in faults.items():
            for answer in (None, ANSWER):
                with self.subTest(fault, answer=bool(answer)):
                    results, env = tune(answer=answer, compiler_options=planted(8, fault))
                    self.assertEqual(statuses(results), {1: "ok", 2: "ok", 4: "ok", 8: status})
                    self.assertIsInstance(results[3]["__error__"], latune.util.RuntimeFailedConfig)
                    self.assertEqual(env["best_config"]["U"], 4)

    def test_with_no_answer_a_changed_input_is_wrong(self):
        self.assertEqual(statuses(tune(compiler_options=planted(8, "in[1]++"))[0])[8], "wrong")

    def test_the_first_candidate_may_be_the_wrong_one(self):
        def verify(answer, outputs, atol):
            return (outputs[0] == answer[0]).all()

        for options in ({}, {"verify": verify}):
            results, _ = tune(answer=ANSWER, compiler_options=planted(1, "out[5] = 1"), **options)
            self.assertEqual(statuses(results), {1: "wrong", 2: "ok", 4: "ok", 8: "ok"})

    def test_an_answer_that_nothing_gives_is_an_error(self):
        with self.assertRaisesRegex(latune.CheckError, "number 0 is 0, not 1"):
            tune(answer=[ANSWER[0] + np.eye(1, N, dtype=np.float32)[0], None, None, None])
        with self.assertRaisesRegex(latune.CheckError, "argument 1"):
            tune(answer=ANSWER, verify=lambda *_, atol: False)
        self.assertEqual(self.files(), {})

    def test_atol_decides(self):
        for atol, status in [(0.01, "wrong"), (0.1, "ok")]:
            for answer in (None, ANSWER):
                results, _ = tune(
                    answer=answer, atol=atol, compiler_options=planted(8, "*out += 0.05")
                )
                self.assertEqual(statuses(results)[8], status)

    def test_verify_sees_all_outputs_and_an_answer_of_any_shape(self):
        def verify(answer, outputs, atol):
            self.assertEqual((outputs[2:], atol), ([None, None], 1e-6))
            return outputs[0].sum() == answer[0] and outputs[1].sum() == answer[1]

        results, _ = tune(
            answer=[3 * 4950, 4950, None, None],
            verify=verify,
            compiler_options=planted(4, "out[0]++, out[1]--"),
        )
        self.assertEqual(set(statuses(results).values()), {"ok"})
        results, _ = tune(
            answer=[3 * 4950, 4950, None, None],
            verify=verify,
            compiler_options=planted(4, "out[0]++"),
        )
        self.assertEqual(statuses(results)[4], "wrong")


class Describing(PythonCase):
    def test_verify_gets_an_atol_of_zero(self):
        told = set()
        tune(answer=ANSWER, atol=0, verify=lambda answer, outputs, atol: not told.add(atol))
        self.assertEqual(told, {0})

    def test_a_stricter_verify_is_not_answered_from_the_cache(self):
        faulty = {"compiler_options": planted(8, "out[0] = 7"), "cache": "kept.json"}
        faulty["answer"] = [3 * np.arange(N, dtype=np.float32), None, None, None]
        for verify, best in [
            (lambda answer, got, atol: True, 8),
            (lambda answer, got, atol: np.allclose(answer[0], got[0]), 4),
        ]:
            self.assertEqual(tune(verify=verify, **faulty)[1]["best_config"]["U"], best)

    def test_an_argument_of_another_type_draws_a_warning(self):
        out, values, *numbers = scale_arguments()
        with self.assertLogs("latune", "WARNING") as logged:
            latune.run_kernel("scale", SCALE, N, [out, values.astype("f8"), *numbers], {"U": 8})
        self.assertIn("2 of scale points to float, and its argument holds double", logged.output[0])

    def test_restrictions_in_every_form(self):
        knobs = {"U": [1, 2, 4, 8], "kind": ["a b", "c,d"]}
        for restrictions in [
            ["U > 1", "kind == 'c,d' or U == 8"],
            lambda p: p["U"] > 1 and (p["kind"] == "c,d" or p["U"] == 8),
            ["1 < U", lambda kind, U: kind == "c,d" or U == 8],
            lambda p, most=8: p["U"] > 1 and (p["kind"] == "c,d" or p["U"] == most),
        ]:
            results, _ = tune(knobs=knobs, restrictions=restrictions)
            self.assertCountEqual(
                [(row["U"], row["kind"]) for row in results],
                [(2, "c,d"), (4, "c,d"), (8, "c,d"), (8, "a b")],
            )

    def test_a_size_may_fail_where_the_restrictions_forbid(self):
        def divisor(p):
            return eval("max(8 // (U - 2), 1)", {}, p)

        for restrictions in "U != 2", lambda U: U != 2:
            results, _ = tune(grid_div_x=divisor, restrictions=restrictions)
            self.assertEqual(statuses(results), {1: "ok", 4: "ok", 8: "ok"})
        with self.assertRaises(ZeroDivisionError):
            tune(grid_div_x=divisor)

    def test_the_grid_and_the_block_are_as_kernel_tuner_has_them(self):
        source = "void shape(int *out) { out[0] = block_size_x; }"
        self.assertEqual(
            latune.run_kernel("shape", source, 100, [np.zeros(1, np.int32)], {"block_size_x": 32})[
                0
            ][0],
            32,
        )
        knobs = {"threads": [32, 64], "tile": [1, 3], "type": ["float", "int"], "on": [True, False]}
        for size, divisors, shared, expected in [
            (1000, ["threads", "tile"], "4 * tile", lambda t, k: (-(-1000 // (t * k)), 4 * k)),
            (1000, ["threads/2"], 16, lambda t, k: (-(-2000 // t), 16)),
            (
                "tile * 5",
                [],
                lambda p: p["tile"] if p["type"] == "float" and p["on"] else 0,
                lambda t, k: (5 * k, k),
            ),
            (
                lambda p: (p["threads"] + 1, 7),
                [lambda p: p.get("tile")],
                None,
                lambda t, k: (-(-(t + 1) // k), 0),
            ),
        ]:
            self.check_launches(knobs, size, divisors, shared, expected)

    def check_launches(self, knobs, size, divisors, shared, expected):
        """The CPU device has no grid for C, so a callback kernel shows what the expressions give."""
        from latune import _context, _source, _space, _structs
        from latune._library import library

        seen, context = set(), _context.Context(_structs.DEVICE_CPU, "")

        def record(launch):
            if (launch[0].labels[2], launch[0].labels[3]) == (b"float", b"true"):
                seen.add(
                    (
                        launch[0].block[0],
                        int(launch[0].labels[1]),
                        launch[0].grid[0],
                        launch[0].shared_bytes,
                    )
                )
            ctypes.memset(ctypes.c_void_p.from_address(launch[0].arguments), 1, 4)
            return 0

        kernel = _source.SourceKernel(
            "k",
            "{}",
            _space.Space(knobs, None),
            (divisors, None, None),
            ["threads"],
            {"size": shared},
        )
        options = kernel.options(context.guard, size, ["out:int:1"])
        options.source_text, options.version, options.launcher = (
            None,
            b"1",
            _structs.Launcher(record),
        )
        context.guard.call(
            library.latune_tune, context.handle, context.create_kernel(options), None, None
        )
        self.assertEqual(seen, {(t, k, *expected(t, k)) for t in (32, 64) for k in (1, 3)})

    def test_source_from_a_file_and_from_a_generator(self):
        (self.dir / "scale.c").write_bytes(b"\xef\xbb\xbf" + SCALE.replace("\n", "\r\n").encode())
        for source in [
            "scale.c",
            self.dir / "scale.c",
            lambda p: SCALE.replace("/ U", f"/ {p['U']}"),
        ]:
            self.assertEqual(tune(source)[1]["best_config"]["U"], 8)

    def test_cxx_with_templates_symbols_and_all_kinds_of_values(self):
        source = """#include <algorithm>
            struct pair { short a; double b; };
            int table[2];
            template <int K> int twice() { static int value = 2 * U; return value; }
            extern "C" float mix(double *out, pair p, bool on, unsigned long big, float huge) {
              out[0] = p.a + p.b + on + table[1], out[1] = big >> 60, out[2] = huge;
              out[3] = std::max(twice<0>() / U, 0);
              return 0;
            }"""
        pair = np.array([(2, 0.5)], np.dtype([("a", "i2"), ("b", "f8")], align=True))[0]
        arguments = [np.zeros(4), pair, np.True_, np.uint64(2**63), np.float32("inf")]
        symbols = {"table": np.array([0, 10], np.int32)}
        expected = np.array([13.5, 8, np.inf, 2])
        output = latune.run_kernel("mix", source, 1, arguments, {"U": 3}, cmem_args=symbols)
        np.testing.assert_array_equal(output[0], expected)
        results, _ = latune.tune_kernel(
            "mix",
            source,
            1,
            arguments,
            KNOBS,
            answer=[expected, *[None] * 4],
            cmem_args=symbols,
            quiet=True,
        )
        self.assertEqual(set(statuses(results).values()), {"ok"})

    def test_run_kernel_takes_the_best_row(self):
        arguments = scale_arguments()
        best = tune(metrics={"GB/s": "1 / time"})[1]["best_config"]
        output = latune.run_kernel("scale", SCALE, N, arguments, best)
        np.testing.assert_array_equal(output[0], ANSWER[0])
        self.assertEqual((output[2:], arguments[0].any()), ([3, N], False))

    def test_strategies_and_their_limits(self):
        knobs = {"U": list(range(1, 41))}
        for strategy, options, count in [
            ("random_sample", {}, 4),
            ("genetic_algorithm", {"max_fevals": 6}, 6),
            ("pso", {"max_fevals": 5}, 5),
        ]:
            results, _ = tune(knobs=knobs, strategy=strategy, strategy_options=options, database="")
            self.assertIn(len(results), (count, count + 1))  # the default is tried in any case

    def test_bad_arguments_are_named(self):
        for options, part in [
            ({"observers": [1]}, "observers"),
            ({"texmem_args": {"t": 1}}, "texmem_args"),
            ({"platform": 1}, "platform"),
            ({"lang": "OpenCL"}, "lang='OpenCL'"),
            ({"strategy": "brute"}, "brute"),
            ({"strategy_options": {"pupsize": 3}, "strategy": "genetic_algorithm"}, "pupsize"),
            ({"objective": "speed"}, "speed"),
            ({"answer": ANSWER[:2]}, "4 arguments"),
            ({"answer": [np.zeros(N, "f2"), None, None, None]}, "float16"),
            ({"restrictions": ["V > 1"]}, "V"),
            ({"restrictions": lambda p: False}, "empty"),
            ({"knobs": {"U": []}}, "no values"),
            ({"knobs": {"U": ["1; V=2"]}}, "1; V=2"),
            ({"simulation_mode": True}, "needs a cache"),
            ({"arguments": [*scale_arguments()[:3], 100]}, "argument 4 is int"),
            ({"arguments": scale_arguments()[:3]}, "4 parameters"),
        ]:
            with self.subTest(part), self.assertRaisesRegex(latune.ArgumentError, part):
                tune(**options)
        with self.assertRaisesRegex(latune.CompileError, "missing"):
            tune(SCALE.replace("factor *", "missing *"))

    @unittest.skipUnless(HAS_KERNEL_TUNER, "needs Kernel Tuner")
    def test_the_signatures_are_kernel_tuners(self):
        import kernel_tuner

        for name in ("tune_kernel", "run_kernel"):
            ours, theirs = (
                [
                    (p.name, p.default)
                    for p in inspect.signature(getattr(module, name)).parameters.values()
                    if p.kind != p.KEYWORD_ONLY
                ]
                for module in (latune, kernel_tuner)
            )
            self.assertEqual(ours, theirs)


class Caches(PythonCase):
    def test_a_cache_is_written_reused_and_simulated(self):
        first, _ = tune(cache="c", compiler_options=planted(8, "*out = 1"))
        again, _ = tune(cache="c", compiler_options=planted(8, "*out = 1"))
        simulated, env = tune(
            "no such file", cache="c.json", simulation_mode=True, restrictions=lambda p: p["U"] > 1
        )
        times = [{row["U"]: row.get("time") for row in rows} for rows in (first, again, simulated)]
        self.assertEqual(times[0], times[1])
        self.assertEqual(
            (times[2].keys(), times[2][8], env["best_config"]["U"]), ({2, 4, 8}, None, 4)
        )
        self.assertAlmostEqual(times[2][2], times[0][2])

    def test_one_with_an_objective_of_its_own_is_simulated(self):
        options = {"objective": "slowness", "objective_higher_is_better": True, "cache": "c"}
        metrics = {"slowness": lambda p: p["time"]}
        for more in (
            {"metrics": metrics},
            {"metrics": metrics, "simulation_mode": True},
            {"simulation_mode": True},
        ):
            self.assertEqual(tune(**options, **more)[1]["best_config"]["U"], 1)
        with self.assertRaisesRegex(latune.Error, "GB/s"):
            tune(cache="c", simulation_mode=True, objective="GB/s")

    def test_a_brace_in_a_message_is_no_damage(self):
        for _ in range(2):
            results, _ = tune(cache="c", compiler_options=planted(8, '_Static_assert(U < 8, "}")'))
            self.assertEqual(statuses(results)[8], "compile_failed")
        self.assertIn('}\\"', (self.dir / "c.json").read_text())

    def test_one_with_no_device_as_kernel_tuner_writes_for_c_is_taken(self):
        tune(cache="c")
        file = self.dir / "c.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"device_name": ""}, indent=0))
        for simulated in (True, False):
            self.assertEqual(len(tune(cache="c", simulation_mode=simulated)[0]), 4)
        file.write_text(json.dumps(json.loads(file.read_text()) | {"kernel_name": ""}, indent=0))
        with self.assertRaisesRegex(latune.ArgumentError, "has kernel_name ''"):
            tune(cache="c")

    def test_its_other_entries_are_kept_even_if_it_was_left_open(self):
        tune(knobs={"U": [1, 2]}, cache="c")
        path = self.dir / "c.json"
        path.write_text("\ufeff" + path.read_text().rstrip()[:-3] + ",\r\n")
        tune(knobs={"U": [4]}, cache="c")
        self.assertEqual(list(json.loads(path.read_text())["cache"]), ["1", "2", "4"])

    def test_another_file_is_refused_and_left_alone(self):
        tune(cache="c")
        (self.dir / "notes.json").write_text("[1]")
        before = self.files()
        with self.assertRaisesRegex(latune.ArgumentError, "tune_params_keys"):
            tune(knobs={**KNOBS, "V": [1]}, cache="c")
        with self.assertRaisesRegex(latune.ArgumentError, "notes.json is damaged"):
            tune(cache="notes")
        self.assertEqual(self.files(), before)

    @unittest.skipUnless(HAS_KERNEL_TUNER, "needs Kernel Tuner")
    def test_kernel_tuner_simulates_on_it(self):
        import kernel_tuner

        _, env = tune(cache="c", compiler_options=planted(8, "*out = 1"))
        _, theirs = kernel_tuner.tune_kernel(
            "scale", SCALE, N, scale_arguments(), KNOBS, cache="c", simulation_mode=True, quiet=True
        )
        self.assertEqual(theirs["best_config"]["time"], env["best_config"]["time"])


class Stopping(PythonCase):
    def test_an_exception_in_any_callback_comes_out_and_blames_no_candidate(self):
        def fails_at(p):
            return 1 / (4 - p["U"])

        def strategy(search):
            for point in search:
                yield fails_at(point) and point

        calls = iter([1, 1, 0])
        for options in [
            {"restrictions": fails_at},
            {"source": lambda p: fails_at(p) and SCALE},
            {"strategy": strategy},
            {"metrics": {"m": fails_at}, "objective": "m", "objective_higher_is_better": True},
            {"answer": ANSWER, "verify": lambda *_, atol: 1 / next(calls)},
        ]:
            with self.subTest(list(options)), self.assertRaises(ZeroDivisionError):
                tune(**options)
        self.assertEqual((self.count("tunings"), self.count("trials WHERE status <> 'ok'")), (0, 0))

    def test_ctrl_c_keeps_the_trials_and_the_same_call_goes_on(self):
        def interrupted(search):
            yield {"U": 2}
            os.kill(os.getpid(), signal.SIGINT)
            yield {"U": 4}

        with self.assertRaises(KeyboardInterrupt):
            tune(strategy=interrupted)
        self.assertIs(signal.getsignal(signal.SIGINT), signal.default_int_handler)
        self.assertEqual(statuses(latune.trials()), {1: "ok", 2: "ok"})
        self.sql("UPDATE trial SET benchmark_us = 1e9")
        resumed = {row["U"]: row["benchmark_time"] >= 1e6 for row in tune()[0]}
        self.assertEqual(
            resumed, {1: False, 2: True, 4: False, 8: False}
        )  # the default is timed anew

    def test_other_threads_run_meanwhile_and_long_work_shows_progress(self):
        tuning = threading.Thread(
            target=tune,
            kwargs={
                "source": SCALE.replace("1600 / U", "150000"),
                "quiet": False,
                "iterations": 4,
                "exact_iterations": True,
            },
        )
        with (
            contextlib.redirect_stderr(io.StringIO()) as shown,
            contextlib.redirect_stdout(io.StringIO()),
        ):
            tuning.start()
            turns = 0
            while tuning.is_alive():
                turns += 1
                time.sleep(0.001)
        self.assertGreater(turns, 300)  # callbacks alone would give it about 30
        self.assertRegex(shown.getvalue(), r"scale: \d tried, \d+ %")


if __name__ == "__main__":
    unittest.main()
