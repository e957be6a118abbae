"""What Kernel Tuner's scripts use beside tune_kernel's plain form, on C functions."""

import contextlib
import importlib.util
import json
import logging
import sqlite3
import unittest

import latune
from latune._guard import Guard
from latune._kernel_tuner.script import Script
from latune._space import Space
from latune.kernelbuilder import PythonKernel
from synthetic import KNOBS, SCALE, N, PythonCase, np, planted, scale_arguments
from test_tune_kernel import ANSWER, HAS_KERNEL_TUNER, statuses, tune

SAMPLE = """texture<float, 2> picture;
void sample(float *out, const float *at, int n) {
  for (int i = 0; i < n; i++) out[i] = tex2D(picture, at[2 * i], at[2 * i + 1]);
}"""
PICTURE = np.float32([[1, 2, 4], [8, 16, 32]])
# Each has the texture's settings, places as (x, y), and what CUDA's programming guide gives there.
SAMPLES = [
    ({}, [(0.9, 0.1), (2.5, 1.5), (-3, 0), (7, 7)], [1, 32, 1, 32]),
    ({"address_mode": ["border", "clamp"]}, [(-0.5, 0), (1, 5), (3, 0)], [0, 16, 0]),
    ({"filter_mode": "linear"}, [(0.5, 0.5), (1, 0.5), (1, 1), (2.25, 1.5)], [1, 1.5, 6.75, 28]),
    ({"address_mode": "wrap", "normalized_coordinates": True}, [(1.5, 0.2), (-0.1, -0.1)], [2, 32]),
    ({"address_mode": "mirror", "normalized_coordinates": True}, [(1.1, 0), (-0.1, 1.7)], [4, 1]),
]


def value_of(body, params, **options):
    source = f"#include <math.h>\n#include <stdlib.h>\nvoid f(float *out) {{\n{body}\n}}"
    return latune.run_kernel("f", source, 1, [np.zeros(1, np.float32)], params, **options)[0][0]


def strided(body, arrays, other=None, **options):
    """Tunes a loop over `o` and `x` whose faster candidate skips most elements."""
    o, x = ({"f": "float", "i": "int"}[each.dtype.kind] for each in arrays)
    source = f"""void f({o} *o, {x} *x, int n {"" if other is None else ", float *other"}) {{
      for (int i = 0; i < n; i += S) {{ {body} }}
    }}"""
    arguments = [*map(np.copy, arrays), np.int32(arrays[0].size), *[other] * (other is not None)]
    return latune.tune_kernel("f", source, 1, arguments, {"S": [1, 512]}, quiet=True, **options)


def check_samples(case, source):
    for settings, places, expected in SAMPLES:
        arguments = [np.zeros(len(places), np.float32), np.float32(places), np.int32(len(places))]
        textures = {"picture": {"array": PICTURE, **settings}}
        got = latune.run_kernel("sample", source, 1, arguments, {"x_size": 1}, texmem_args=textures)
        case.assertEqual(got[0].tolist(), expected, settings)


class Sources(PythonCase):
    def test_defines_replace_the_macros_of_the_knobs(self):
        absent = "*out = 7;\n#if defined(t) || defined(kernel_tuner)\n*out = 1;\n#endif"
        for body, defines, expected in [
            ("*out = t;", {"t": "t*2"}, 6),
            (absent, {}, 7),
            ("int t = W; *out = t;", {"W": "t"}, 3),
            ("*out = A + B;", {"A": lambda p: p["t"] ** 2, "B": "1 +\n t"}, 13),
        ]:
            self.assertEqual(value_of(body, {"t": 3}, defines=defines), expected, defines)
        with self.assertRaisesRegex(latune.ArgumentError, "no identifier"):
            value_of("*out = 1;", {"t": 3}, defines={"a b": 1})

    def test_a_search_gets_each_points_defines_and_the_headers_beside_its_file(self):
        (self.dir / "code").mkdir()
        (self.dir / "code/scale.h").write_text(SCALE)
        (self.dir / "code/main.c").write_text('#include "scale.h"\n')
        with self.assertNoLogs("latune", "WARNING"):
            _, env = tune(
                "code/main.c", {"V": [1, 2, 3]}, defines={"U": lambda p: 16 >> 2 * p["V"] - 2}
            )
        self.assertEqual(env["best_config"]["V"], 1)

    def test_the_first_source_includes_the_others_and_all_get_the_knobs(self):
        (self.dir / "a").mkdir()
        (self.dir / "a/main.c").write_text('#include "part.c"\nvoid f(int *out) { *out = part(); }')
        (self.dir / "part.c").write_text("static int part(void) { return 2 * t; }")
        arguments = [np.zeros(1, np.int32)]
        self.assertEqual(
            latune.run_kernel("f", ["a/main.c", "part.c"], 1, arguments, {"t": 4})[0], 8
        )
        with self.assertRaisesRegex(latune.ArgumentError, "absent.c"):
            latune.run_kernel("f", ["a/main.c", "absent.c"], 1, arguments, {"t": 4})

    def test_c_is_compiled_as_cxx_unless_only_c_will_do(self):
        for compiler in None, "g++":
            self.assertEqual(value_of("*out = abs(-2.5f) * t;", {"t": 1}, compiler=compiler), 2.5)
        self.assertEqual(value_of("float *restrict new = out; *new = t;", {"t": 4}), 4)
        with self.assertRaisesRegex(latune.UnavailableError, "no-such-compiler"):
            value_of("*out = t;", {"t": 1}, compiler="no-such-compiler")

    def test_the_block_has_its_name_in_any_letter_case(self):
        params = {"BLOCK_SIZE_X": 32, "Block_Size_Y": 4}
        body = "int block_size_x = 100; *out = BLOCK_SIZE_X * block_size_x + Block_Size_Y;"
        self.assertEqual(value_of(body, params), 3204)

    def test_a_renamed_axis_leaves_its_usual_name_free_and_the_others_keep_theirs(self):
        body = "int block_size_x = 100; *out = width * block_size_x + block_size_y + block_size_z;"
        self.assertEqual(value_of(body, {"width": 32}, block_size_names=["width"]), 3202)

    def test_a_renamed_axis_that_is_no_knob_has_its_macro(self):
        body, names = "*out = width * 100 + height * 10 + depth;", ["width", "height", "depth"]
        self.assertEqual(value_of(body, {"height": 4}, block_size_names=names), 25641)

    def test_axes_that_swap_their_names_keep_their_values(self):
        params, names = {"block_size_x": 32, "block_size_y": 4}, ["block_size_y", "block_size_x"]
        body = "*out = block_size_x * 100 + block_size_y;"
        self.assertEqual(value_of(body, params, block_size_names=names), 3204)

    def test_a_kernel_is_spared_the_options_that_only_nvcc_takes_and_that_change_nothing(self):
        given = ["-O3", "-Xptxas", "-O1", "-Wno-deprecated-gpu-targets", "--use_fast_math"]
        script = Script("f", "__global__ void f() {}", 1, (None,) * 3, compiler_options=given)
        options = script.options(Guard(), Space({"U": [1]}, None), 0, [])
        self.assertEqual(
            options.compiler_options[:4], [b"-Xptxas", b"-O1", b"--use_fast_math", None]
        )

    def test_textures_are_addressed_and_filtered_as_by_the_hardware(self):
        check_samples(self, SAMPLE)
        with self.assertRaisesRegex(latune.ArgumentError, "has no texture"):
            value_of("*out = t;", {"t": 1}, texmem_args={"picture": PICTURE})


class Options(PythonCase):
    def test_restrictions_that_only_python_evaluates(self):
        knobs = {"U": [1, 2, 4, 8], "kind": ["float4", "int"]}
        forms = [
            ["U in {2, 8}", "'4' in kind"],
            {"kind.startswith('f')", "np.log2(U) % 2 == 1"},
            ["gcd(U, 6) // (U % 3 - 1) and kind[:1] == 'f'"],
            lambda *values: values in [(2, "float4"), (8, "float4")],
            [lambda **named: named["U"] % 3 == 2, (lambda text: text != "int", ["kind"])],
        ]
        if importlib.util.find_spec("constraint"):
            import constraint

            inside = constraint.InSetConstraint([2, 8]), ["U"]
            forms.append([inside, constraint.FunctionConstraint(lambda u, kind: kind != "int")])
        for form in forms:
            rows, _ = tune(knobs=knobs, restrictions=form)
            points = [(row["U"], row["kind"]) for row in rows]
            self.assertCountEqual(points, [(2, "float4"), (8, "float4")], form)
        with self.assertRaisesRegex(latune.ArgumentError, "'V'"):
            tune(restrictions="np.log2(V) > 1")

    def test_an_answer_of_another_type_and_a_verify_with_no_atol(self):
        faulty = {"compiler_options": planted(8, "out[5] = 1")}
        for options in [
            {"answer": [ANSWER[0].astype(np.float64), None, np.float32(3), None]},
            {"answer": [list(range(0, 3 * N, 3)), None, None, None]},
            {"answer": ANSWER, "verify": lambda answer, got: (answer[0] == got[0]).all()},
        ]:
            rows, _ = tune(**options, **faulty)
            self.assertEqual(statuses(rows), {1: "ok", 2: "ok", 4: "ok", 8: "wrong"})
        self.assertEqual(min(rows, key=lambda row: row["time"])["U"], 4)
        self.assertNotIn("time", rows[3])

    def test_an_empty_array_is_a_null_pointer(self):
        source, arguments = (
            "void f(int *out, int *no) { *out = U + !no; }",
            [np.int32([0]), np.int32([])],
        )
        out, empty = latune.run_kernel("f", source, 1, arguments, {"U": 2})
        self.assertEqual((out[0], empty.size), (3, 0))

    def test_data_that_prove_nothing_are_replaced_for_the_check(self):
        x, zeros = np.linspace(1, 2, 1 << 16, dtype=np.float32), np.zeros(1 << 16, np.float32)
        for formula, arrays, answer in [
            ("2 * x[i]", [2 * x, x], None),
            ("2 * x[i]", [2 * x, x], [2 * x, None, None]),
            ("2 * x[i]", [zeros, zeros], None),
            ("2 * x[i]", [zeros, zeros], [zeros, None, None]),
            ("x[i] / (x[i] + x[0])", [zeros, zeros], None),
            ("2 * o[i]", [zeros, np.int32([0])], None),
            ("o[i] < 0 ? 0 : o[i]", [x, x], None),
        ]:
            with self.subTest(formula=formula, first=arrays[0][0], answer=bool(answer)):
                rows, env = strided(f"o[i] = {formula};", arrays, answer=answer)
                self.assertEqual([row.get("status") for row in rows], [None, "wrong"])
                self.assertEqual(env["best_config"]["S"], 1)

    def test_an_output_that_holds_its_result_beside_one_that_does_not_is_compared(self):
        x = np.linspace(1, 2, 1 << 16, dtype=np.float32)
        rows, env = strided("o[i] = 2 * x[i]; other[0] = 1;", [2 * x, x], other=np.float32([0]))
        self.assertEqual((env["best_config"]["S"], rows[1]["status"]), (1, "wrong"))

    def test_all_of_a_large_input_meets_the_hard_inputs(self):
        source = """void f(float *o, const float *x, int n) {
          for (int again = 0; again < 1 + 8 * !CARELESS; again++)
            for (int i = 0; i < n; i++)
              ((volatile float *)o)[i] = x[i] < 0 && (!CARELESS || i < n / 2) ? -x[i] : x[i];
        }"""
        x = np.ones(3 << 20, np.float32)
        arguments = [0 * x, x, np.int32(x.size)]
        rows, _ = latune.tune_kernel("f", source, 1, arguments, {"CARELESS": [0, 1]}, quiet=True)
        self.assertEqual(rows[1]["status"], "wrong")

    def test_where_no_data_prove_anything_the_rows_are_timed_and_the_default_is_best(self):
        x = np.arange(1 << 16, dtype=np.int32)
        for body, arrays in [
            ("o[i] = 2 * x[i];", [2 * x, x]),
            ("if (x[i] != 0) __builtin_trap(); o[i] = 0;", [np.zeros(x.size, np.float32)] * 2),
        ]:
            with self.subTest(body), self.assertLogs("latune", "WARNING") as logged:
                rows, env = strided(body, arrays)
                self.assertEqual([row["time"] < np.inf for row in rows], [True, True])
                self.assertEqual(env["best_config"]["S"], 1)
            self.assertIn("timed with no check", "".join(logged.output))

    def test_a_kernel_that_contradicts_an_answer_of_zeros_is_not_timed_unchecked(self):
        source, zeros = "void f(float *out) { out[0] = U; }", np.zeros(4, np.float32)
        with self.assertRaisesRegex(latune.CheckError, "is wrong"):
            latune.tune_kernel("f", source, 1, [zeros], {"U": [1, 2]}, answer=[zeros], quiet=True)

    def test_an_answer_of_nones_times_all_and_stores_no_winner(self):
        source = "void f(float *out) { out[0] = U; }"
        arguments = "f", source, 1, [np.zeros(1, np.float32)], {"U": [1, 2, 3]}
        for _ in range(2):
            rows, env = latune.tune_kernel(
                *arguments, answer=[None], quiet=True, database="t.db", cache="cache.json"
            )
            self.assertEqual([row["time"] < np.inf for row in rows], [True] * 3)
            self.assertIn(env["best_config"], rows)
        with contextlib.closing(sqlite3.connect("t.db")) as database:
            winners = database.execute("SELECT DISTINCT winner_trial FROM run").fetchall()
            self.assertEqual(winners, [(None,)])
        rows, _ = latune.tune_kernel(*arguments, quiet=True, database="t.db")
        self.assertEqual(statuses(rows), {1: "ok", 2: "wrong", 3: "wrong"})

    def test_a_knob_that_explains_the_wrong_rows_is_named(self):
        source, knobs = "void f(float *out) { out[0] = STEPS; }", {"U": [1, 2], "STEPS": [1, 2, 3]}
        with self.assertLogs("latune", "WARNING") as logged:
            latune.tune_kernel("f", source, 1, [np.zeros(1, np.float32)], knobs, quiet=True)
        (line,) = (each for each in logged.output if "compared rows" in each)
        self.assertRegex(line, "4 of the 6 .* whose STEPS is not 1[.]")

    def test_metrics_have_the_maths_functions(self):
        rows, _ = tune(metrics={"m": "ceil(5 / U) + np.sqrt(4)", "n": "floor(log2(U))"})
        self.assertEqual([(row["m"], row["n"]) for row in rows], [(7, 0), (5, 1), (4, 2), (3, 3)])

    def test_several_objectives_give_their_front(self):
        goals = {"time": False, "size": False}
        _, env = tune(metrics={"size": "abs(U - 2)"}, objectives=goals, parallel=True)
        self.assertCountEqual([row["U"] for row in env["best_config"]], [2, 4, 8])

    def test_a_front_has_met_the_hard_inputs(self):
        clamps = planted(2, "for (int i = 0; i < n; i++) if (in[i] < 0) out[i] = 0")
        goals = {"time": False, "size": False}
        _, env = tune(metrics={"size": "U"}, objectives=goals, compiler_options=clamps)
        self.assertCountEqual([row["U"] for row in env["best_config"]], [1, 4, 8])

    def test_strategies_take_kernel_tuners_options(self):
        for strategy, options in [
            ("genetic_algorithm", {"popsize": 4, "maxiter": 3, "mutation_chance": 10}),
            ("hybrid_vndx", {"k": 2}),
            (latune.strategies.minimize, {"method": "BFGS"}),
        ]:
            with self.assertLogs("latune", "WARNING") as logged:
                rows, _ = tune(strategy=strategy, strategy_options=options | {"max_fevals": 2})
            self.assertLess(len(rows), 5)
            self.assertRegex(logged.output[0], "no effect: (maxiter|k|method)$")

    @unittest.skipUnless(HAS_KERNEL_TUNER, "needs Kernel Tuner")
    def test_every_strategy_of_kernel_tuner_has_its_name(self):
        from kernel_tuner.interface import strategy_map

        self.assertEqual(
            [getattr(latune.strategies, name) for name in strategy_map], [*strategy_map]
        )

    def test_knobs_that_are_results_or_settings_are_refused(self):
        for name, part in [("time", "rename"), ("nvml_gr_clock", "setting of the GPU")]:
            with self.assertRaisesRegex(latune.ArgumentError, part):
                tune(knobs={**KNOBS, name: [1]})

    def test_log_writes_a_file_during_its_call(self):
        tune(log=logging.DEBUG)
        tune()
        (file,) = self.dir.glob("scale*.log")
        self.assertEqual(file.read_text().count("U=8, time="), 1)


class Files(PythonCase):
    def problem_file(self, **more):
        (self.dir / "scale.c").write_text(SCALE)
        vector = {"Type": "float", "MemoryType": "Vector", "Size": N, "FillValue": 1}
        arguments = [
            vector | {"Name": "out", "AccessType": "WriteOnly", "FillType": "Constant"},
            vector | {"Name": "in", "AccessType": "ReadOnly", "FillType": "Random"},
            {"Name": "factor", "Type": "float", "MemoryType": "Scalar", "FillValue": 3},
            {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": N},
        ]
        kernel = {"Language": "C", "KernelName": "scale", "KernelFile": "scale.c"}
        kernel |= {"ProblemSize": [N], "Arguments": arguments}
        space = {
            "TuningParameters": [{"Name": "U", "Type": "int", "Values": "[1, 2, 4, 8]"}],
            "Conditions": [{"Expression": "U != 2", "Parameters": ["U"]}],
        }
        whole = {"ConfigurationSpace": space, "KernelSpecification": kernel, **more}
        (self.dir / "problem.json").write_text(json.dumps(whole))
        return "problem.json"

    def test_a_problem_file_is_tuned_and_then_simulated_within_its_budget(self):
        metadata, t4 = latune.tune_kernel_T1(self.problem_file(), "c.json")
        self.assertEqual([each["configuration"]["U"] for each in t4["results"]], [1, 4, 8])
        self.assertIn("environment", metadata["metadata"])
        options = {"simulation_mode": True, "output_T4": False}
        _, env = latune.tune_kernel_T1("problem.json", "c.json", **options)
        self.assertEqual(env["best_config"]["U"], 8)
        budget = [{"Type": "ConfigurationCount", "BudgetValue": 2}]
        self.problem_file(Search={"Name": "random_sample"}, Budget=budget)
        self.assertEqual(len(latune.tune_kernel_T1("problem.json", "c.json", **options)[0]), 2)

    def test_a_cache_is_replayed_with_its_own_knobs_and_keeps_its_device(self):
        _, live = tune(cache="c")
        _, env = latune.tune_cache("c", ["U < 8"], quiet=True)
        self.assertEqual((env["best_config"]["U"], env["device_name"]), (4, live["device_name"]))
        latune.import_files("c.json", database="imported.db")
        self.assertEqual(latune.tunings("imported.db")[0]["device"], live["device_name"])

    @unittest.skipUnless(HAS_KERNEL_TUNER, "needs Kernel Tuner")
    def test_kernel_tuner_goes_on_from_a_cache_and_latune_from_that(self):
        import kernel_tuner

        ours, _ = tune(knobs={"U": [1, 2]}, cache="c")
        source = SCALE.replace("void scale", "float scale").replace("FAULT; }", "}\n return 5;")
        theirs, _ = kernel_tuner.tune_kernel(
            "scale", source, N, scale_arguments(), KNOBS, cache="c", quiet=True
        )
        self.assertEqual([row["time"] for row in theirs], [*(row["time"] for row in ours), 5, 5])
        tune(knobs={"U": [16]}, cache="c")
        self.assertEqual(list(latune.util.read_cache("c.json")["cache"]), "1 2 4 8 16".split())

    def test_a_run_loses_nothing_that_a_cache_holds(self):
        tune(knobs={"U": [1, 2]}, cache="c", metrics={"twice": lambda row: 2 * row["time"]})
        cache = json.loads((self.dir / "c.json").read_text())
        cache["cache"]["2"] = {"U": 2, "time": 0.25, "energy": 1.5}  # synthetic, as Kernel Tuner's
        (self.dir / "c.json").write_text(json.dumps(cache | {"note": "mine"}))
        tune(knobs={"U": [1, 2]}, cache="c")
        tune(knobs={"U": [4]}, cache="c")
        now = latune.util.read_cache("c.json")
        self.assertEqual(now["cache"]["1"]["twice"], cache["cache"]["1"]["twice"])
        self.assertEqual(now["cache"]["2"], cache["cache"]["2"])
        self.assertEqual((now["note"], now["tune_params"]), ("mine", {"U": [1, 2, 4]}))

    def test_a_former_winner_that_the_restrictions_exclude_gets_no_row(self):
        tune(knobs={"U": [1]})
        rows, _ = tune(knobs={"U": [1, 2, 4]}, restrictions=["U > 1"])
        self.assertCountEqual([row["U"] for row in rows], [2, 4])

    def test_only_a_function_that_reads_a_clock_returns_its_time(self):
        def times(body):
            source = f"#include <omp.h>\nfloat f(float *o) {{ *o = 1; {body}; return 900 / U; }}"
            rows, _ = latune.tune_kernel(
                "f", source, 1, [np.zeros(1, np.float32)], {"U": [1, 2]}, quiet=True
            )
            return [round(row["time"], -1) for row in rows]

        self.assertEqual(times(""), [0, 0])
        self.assertEqual(times("omp_get_wtime()"), [900, 450])

    def store(self, device, size, times):
        rows = [{"U": u, "time": each} for u, each in times.items()]
        latune.store_results(
            "best.json", "scale", SCALE, KNOBS, size, rows, {"device_name": device}
        )

    def test_stored_results_choose_by_device_and_size(self):
        self.store("card A", 10, {1: 9.0})
        self.store("card A", 10, {1: 1.0, 2: 1.02, 4: 2.0})
        self.store("card A", (5, 5), {2: 1.01, 4: 1.0})
        self.store("card-B", 10, {2: 5.0, 8: 1.0})
        results = latune.integration.TuneResults("best.json")
        for asked, best in [(("card A", 10), 1), (("card A", 7), 2), (("card-B",), 8), ((), 2)]:
            self.assertEqual(results.get_best_config(*asked), {"U": best}, asked)
        for _ in range(2):
            latune.create_device_targets("targets.h", "best.json")
        (self.dir / "use.c").write_text('#include "targets.h"\nU\n')
        for flag, value in [("-DTARGET_card_B", "8"), ("-DOTHER", "2"), ("-Dkernel_tuner", "U")]:
            self.assertEqual(
                self.run_program("cc", "-E", "-P", flag, "use.c").stdout.strip(), value
            )
        with self.assertRaisesRegex(latune.ArgumentError, "not replaced"):
            latune.create_device_targets("use.c", "best.json")

    def test_a_python_kernel_takes_stored_knobs_and_keeps_what_is_no_input(self):
        self.store("another card", 1, {4: 1.0})
        source = "void add(float *sum, const float *x, float k) { *sum += U * k * *x; }"
        zero, one = np.zeros(1, np.float32), np.ones(1, np.float32)
        roles = {"inputs": [False, True, True], "outputs": [True, False, False]}
        add = PythonKernel(
            "add", source, 1, [zero, one, np.float32(1)], **roles, results_file="best.json"
        )
        self.assertEqual(add(zero, one, np.float32(2)), [8])
        self.assertEqual(add(zero, 3 * one, np.float32(1)), [20])
        self.assertEqual(zero[0], 0)
        with self.assertRaisesRegex(latune.ArgumentError, "argument 2 must have 1 of float32"):
            add(zero, np.ones(2, np.float32), np.float32(1))


if __name__ == "__main__":
    unittest.main()
