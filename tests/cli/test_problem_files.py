"""Problem files in the T1 format, and --write-problem."""

import copy
import itertools
import json
import random
import unittest

from summing import SourceCase
from support import DATA, LINGER, ROOT

SOURCE = (
    LINGER
    + """
#ifndef kernel_tuner
#error Kernel Tuner's macro is missing
#endif
float weights[4];
void scale(float *out, const float *in, int n) {
  for (int i = 0; i < n - (TILE == 8); i++) out[i] = (T)in[i] * weights[i % 4];
  linger(1000 / TILE);
}
"""
)
PROBLEM = {
    "ConfigurationSpace": {
        "TuningParameters": [
            {"Name": "TILE", "Type": "int", "Values": "[2**i for i in range(4)]", "Default": 1},
            {"Name": "T", "Type": "string", "Values": "['float', 'short']", "Default": "float"},
        ],
        "Conditions": [{"Expression": "T == 'float' or 1 < TILE <= 2", "Parameters": ["T"]}],
    },
    "KernelSpecification": {
        "Language": "C",
        "KernelName": "scale",
        "KernelFile": "scale.c",
        "ProblemSize": [100],
        "Arguments": [
            {"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": "ProblemSize[0]"},
            {"Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly", "Size": 100}
            | {"FillType": "Generator", "DataSource": "i / 2"},
            {"Type": "int32", "MemoryType": "Scalar", "FillValue": 100},
            {"Name": "weights", "Type": "float", "MemoryType": "Symbol", "Size": 4, "FillValue": 3},
        ],
        "ReferenceArguments": [
            {"Name": "r", "TargetName": "out", "FillType": "Generator", "DataSource": "1.5 * i"}
        ],
    },
}


def changed(path, value):
    """The problem with one field set, or with None removed."""
    problem = place = copy.deepcopy(PROBLEM)
    *above, last = [int(part) if part.isdigit() else part for part in path.split(".")]
    for part in above:
        place = place[part]
    place[last] = value
    return problem


KNOB, KERNEL = "ConfigurationSpace.TuningParameters.0.", "KernelSpecification."


class ProblemCase(SourceCase):
    def save(self, problem):
        self.write("in/scale.c", SOURCE)
        self.write("in/p.json", json.dumps(problem, indent=1))
        return ["sweep", "--problem", "in/p.json"]

    def points(self, *command):
        [key] = json.loads(self.latune(*command, "--dry-run", "--format", "json").stdout)
        return key["points"]


class Tuning(ProblemCase):
    def test_a_file_is_tuned_and_flags_override_it(self):
        command = self.save(PROBLEM)
        self.assertEqual(self.flags(*command), "-Dkernel_tuner=1 -DTILE=4 -DT=float")
        self.assertEqual(self.count("trials WHERE status = 'wrong'"), 2)
        self.assertIn("-DTILE=16 ", self.flags(*command, "--knob", "TILE=1,16"))
        self.assertEqual(self.points(*command, "--constraint", "TILE < 8"), 4)

    def test_the_nearest_point_that_runs_stands_in_for_a_bad_default(self):
        problem = changed("ConfigurationSpace.Conditions", ["TILE > 1", "T == 'float'"])
        command = self.save(problem)
        self.write("in/scale.c", "#if TILE == 2\n#error synthetic\n#endif\n" + SOURCE)
        self.assertRegex(
            self.latune(*command).stderr, "no usable default.*TILE > 1.*T=float TILE=4"
        )
        self.assertIn("tuned already", self.latune(*command).stderr)
        self.assertIn("gives none", self.latune(*self.save(changed(KNOB + "Default", None))).stderr)

    def test_absolute_difference_bounds_the_sum_of_the_errors(self):
        problem = changed(KERNEL + "ReferenceArguments.0.DataSource", "1.5 * i + 0.25")
        reference = problem["KernelSpecification"]["ReferenceArguments"][0]
        for method, threshold, status in [
            ("SideBySideComparison", 0.3, 0),
            ("AbsoluteDifference", 24, 1),
            ("AbsoluteDifference", 26, 0),
        ]:
            reference |= {"ValidationMethod": method, "ValidationThreshold": threshold}
            self.latune(*self.save(problem), status=status)

    def test_its_search_and_budget_hold_unless_flags_give_others(self):
        budget = [{"Type": "ConfigurationFraction", "BudgetValue": 0.4}]
        command = self.save({**PROBLEM, "Search": {"Name": "Random"}, "Budget": budget})
        self.latune(*command)
        self.latune(*command, "--budget", 5, "--strategy", "local")
        self.assertEqual(
            self.sql("SELECT strategy, budget FROM run"), [("random", 2), ("local", 5)]
        )

    def test_a_default_that_misses_the_expected_values_is_an_error(self):
        wrong = changed(KERNEL + "ReferenceArguments.0.DataSource", "1.5 * i + 0.01")
        self.refuses(self.save(wrong), 1, "default launch is wrong", "argument 1", "number")
        wrong["KernelSpecification"]["ReferenceArguments"][0]["ValidationThreshold"] = 0.02
        for tolerance in ("1e-5", "2e-5"):
            self.refuses([*self.save(wrong), "--tolerance", tolerance], 1, "launch is wrong")
        self.latune(*self.save(wrong))


class Objectives(ProblemCase):
    def objective(self, general, *flags, **options):
        self.latune(*self.save({**PROBLEM, "General": general}), "--retune", *flags, **options)
        return self.sql("SELECT objective FROM run_context ORDER BY run_id")[-1][0]

    def test_the_files_objective_picks_the_winner(self):
        for general in {"Objective": "TILE"}, {"Objective": ["1 / TILE"], "Minimize": False}:
            command = self.save({**PROBLEM, "General": general})
            self.assertIn("-DTILE=1 ", self.flags(*command))

    def test_it_goes_after_the_flag_and_before_the_environment(self):
        env = {"LATUNE_OBJECTIVE": "time*2"}
        self.assertIsNone(self.objective({"Objective": "TILE"}, "--objective", "time"))
        self.assertIsNone(self.objective({"Objective": "GFLOP/s"}, env=env))
        self.assertEqual(self.objective({"Objective": "time * TILE"}, env=env), "time*TILE")
        self.assertEqual(self.objective({}, env=env), "time*2")

    def test_it_is_written_and_the_written_file_can_be_replaced(self):
        for objective in "energy", "time/TILE":
            self.latune(*self.save(PROBLEM), "--objective", objective, "--write-problem", "w.json")
        self.assertEqual(
            json.loads((self.dir / "w.json").read_text())["General"]["Objective"], "time/TILE"
        )

    def test_one_that_cannot_be_obeyed_is_refused(self):
        for general, status, part in [
            ({"Objective": "energy", "Minimize": False}, 1, "Minimize asks for the most energy"),
            ({"Objective": "GB/s", "Minimize": True}, 1, "Minimize asks for the least GB/s"),
            ({"Minimize": False}, 1, "the most time"),
            ({"Objective": ["time", "energy"]}, 1, "Objective has several"),
            ({"Objective": "accuracy"}, 2, "accuracy"),
        ]:
            self.refuses([*self.save({**PROBLEM, "General": general}), "--dry-run"], status, part)

    def test_an_unknown_member_is_not_called_harmless(self):
        command = self.save({**PROBLEM, "General": {"Goal": "energy", "OutputFormat": "JSON"}})
        said = self.latune(*command, "--dry-run").stderr
        self.assertIn("over OutputFormat, which cannot change", said)
        self.assertIn("over Goal, which latune does not know", said)


class Limits(ProblemCase):
    def test_a_knob_has_4096_values_besides_its_default(self):
        problem = changed(KNOB + "Values", "range(2, 4098)")
        problem["ConfigurationSpace"]["Conditions"] = ["T == 'float'"]
        self.assertEqual(self.points(*self.save(problem)), 4096)
        self.latune(*self.save(problem), "--budget", 2)
        self.latune("export", "--format", "kernel-tuner", "--out", "cache.json")
        self.latune("import", "cache.json", "--db", "other.db")
        command = self.save(changed(KNOB + "Values", "range(1, 4098)"))
        self.refuses(command, 1, "more than 4096 values")

    def test_integers_do_not_wrap(self):
        problem = changed(KNOB + "Values", "[1, 32, 64]")
        problem["ConfigurationSpace"]["Conditions"] = ["T == 'float'", "2**TILE > 100000"]
        self.assertEqual(self.points(*self.save(problem)), 2)
        self.refuses(self.save(changed(KNOB + "Values", "[2**64 + 1]")), 1, "64 bits")
        self.refuses(self.save(changed(KNOB + "Values", [2**64 + 1])), 1, "too large")

    def test_many_switches_of_which_few_are_on_are_counted(self):
        names = [f"K{i}" for i in range(60)]
        for values, condition, points in [
            ("[0, 1]", "+".join(names) + " <= 1", 61),
            ("[False, True]", f"sum([{','.join(names)}]) == 58", 60 * 59 // 2),
            ("[1, 2]", "*".join(names[:50]) + "<4 and " + "+".join(names[50:]) + "<11", 51),
            ("['on', 'off']", "+".join(f"({name} == 'on')" for name in names) + " < 2", 61),
        ]:
            knobs = [{"Name": name, "Type": "int", "Values": values} for name in names]
            space = {"TuningParameters": knobs, "Conditions": [condition]}
            self.assertEqual(
                self.points(*self.save({**PROBLEM, "ConfigurationSpace": space})), points
            )


class Reading(ProblemCase):
    def test_it_reads_the_same_however_it_was_saved(self):
        command = self.save(PROBLEM)
        text = (self.dir / "in/p.json").read_text()
        recased = (
            text.replace('"Name"', '"NAME"')
            .replace("Vector", "vector")
            .replace("Conditions", "conditions")
        )
        for saved in ["\ufeff" + text.replace("\n", "\r\n"), f"\n\n{text}\n\n", recased]:
            (self.dir / "in/p.json").write_bytes(saved.encode())
            self.assertEqual(self.points(*command), 5)
        for saved, part in [
            ("My problem\n" + text, "line 1"),
            (text[:-9], "not valid JSON"),
            ("{\r\r!", "line 3 is not valid JSON"),
            ("", "empty"),
            ("[" * 99, "nesting"),
        ]:
            self.write("in/p.json", saved)
            self.refuses(command, 1, "in/p.json", part)

    def test_real_files_stray_from_the_schema(self):
        for path, value, points in [
            (KNOB + "Values", [1, 2, 4], 4),
            (KNOB + "Values", "[1] + list(range(2, 8 + 1, 2))", 6),
            (KNOB + "Default", [1], 5),
            (KNOB + "Default", "1", 5),
            (KERNEL + "ProblemSize", 100, 5),
            (KERNEL + "CompilerOptions", [""], 5),
            (KERNEL + "Stream", None, 5),
        ]:
            self.assertEqual(self.points(*self.save(changed(path, value))), points, path)

    def test_a_bad_or_unsupported_field_is_refused_by_name(self):
        for path, value, part in [
            (KNOB + "Values", "[1, 2", "TuningParameters[0].Values"),
            (KNOB + "Values", "__import__('os').system('touch x')", "TuningParameters[0].Values"),
            (KNOB + "Values", "range(10**9)", "limit"),
            (KNOB + "Values", "[]", "Values is empty"),
            (KNOB + "Name", "a b", "TuningParameters[0].Name"),
            (KNOB + "Name", "T", "second knob called T"),
            (KNOB + "name", "X", "twice"),
            (KNOB + "Type", "complex", "TuningParameters[0].Type"),
            ("ConfigurationSpace.Conditions.0.Expression", "TIEL > 1", "did you mean 'TILE'"),
            ("ConfigurationSpace", None, "ConfigurationSpace is missing"),
            (KERNEL + "KernelName", None, "KernelName is missing"),
            (KERNEL + "GridDiv", ["TILE"], "KernelSpecification.GridDiv"),
            (KERNEL + "ProblemSize", [0], "ProblemSize"),
            (KERNEL + "Arguments.1.FillType", "Script", "Arguments[1].FillType is Script"),
            (KERNEL + "Arguments.0.Size", {}, "Arguments[0].Size"),
            (KERNEL + "ReferenceArguments.0.TargetName", "in", "TargetName"),
            (KERNEL + "Language", "OpenCL", "Language is OpenCL"),
            (KERNEL + "Domain", "1..0", "KernelSpecification.Domain"),
            (KERNEL + "SameBits", "perhaps", "KernelSpecification.SameBits"),
            (KERNEL + "Arguments.1.Domain", "given", "Arguments[1].Domain"),
            (KERNEL + "Arguments.2.Domain", "0..", "Arguments[2].Domain is not for a Scalar"),
        ]:
            with self.subTest(path):
                self.refuses([*self.save(changed(path, value)), "--device", "cpu"], 1, part)

    def test_a_field_that_cannot_change_the_result_draws_a_warning(self):
        result = self.latune(*self.save(changed(KERNEL + "Profiling", True)), "--dry-run")
        self.assertIn("passing over Profiling", result.stderr)

    def test_the_examples_and_the_public_problems_have_their_points(self):
        for name in ("matmul", "convolution", "reduction", "rms_norm"):
            self.assertGreaterEqual(
                self.points("sweep", "--problem", ROOT / f"examples/problems/{name}.json"), 1000
            )
        if not (DATA / "problems").exists():
            self.skipTest("needs LATUNE_TEST_DATA")
        for name, points in [("hotspot", 82984), ("gemm", 116928)]:
            self.assertEqual(
                self.points("sweep", "--problem", DATA / f"problems/{name}.json"), points
            )


def random_condition(chance, names):
    a, b, c = (chance.choice(names) for _ in range(3))
    n = chance.randint(1, 12)
    return chance.choice(
        [
            f"{a} * {b} <= {n * n}",
            f"{a} % {b} == 0 or {c} > {n}",
            f"{n} <= {a} + {b} // 2 < {2 * n} - {c}",
            f"not ({a} / {b} == {n / 4}) and {c} != {n}",
            f"min({a}, {b}) ** 2 >= ({c} if {a} > {n} else 0)",
            f"({a} - {n}) % {b} in (0, 1)",
        ]
    )


class Spaces(ProblemCase):
    def test_points_are_those_of_a_plain_enumeration_in_python(self):
        for seed in range(60):
            chance = random.Random(seed)
            knobs = {
                f"k{i}": chance.sample(range(1, 13), chance.randint(1, 6))
                for i in range(chance.randint(1, 5))
            }
            conditions = [
                random_condition(chance, list(knobs)) for _ in range(chance.randint(0, 4))
            ]
            code = compile(" and ".join(f"({c})" for c in ["True", *conditions]), "", "eval")
            expected = sum(
                bool(eval(code, dict(zip(knobs, point, strict=True))))
                for point in itertools.product(*knobs.values())
            )
            space = {"TuningParameters": [{"Name": k, "Values": str(v)} for k, v in knobs.items()]}
            command = self.save(changed("ConfigurationSpace", {**space, "Conditions": conditions}))
            if expected:
                self.assertEqual(self.points(*command), expected, (knobs, conditions))
            else:
                self.refuses([*command, "--dry-run"], 2, "empty")

    def test_a_block_knob_may_stand_on_another_axis(self):
        flags = "sweep --source k.cu --kernel k --volume 4096 --knob BLOCK_X=32,64,128".split()
        self.assertEqual(self.points(*flags, "--block-size", "1,BLOCK_X"), 3)
        self.assertEqual(self.points(*flags, "--block-size", "BLOCK_X, 16"), 2)

    def test_the_limit_is_on_allowed_points_and_not_on_their_product(self):
        command = ["sweep", "--source", "absent.c", "--kernel", "k"]
        for k in range(70):
            command += ["--knob", f"K{k}=0:9"]
        self.refuses([*command, "--dry-run"], 2, "20000000", "limit")
        for k in range(7, 70):
            command += ["--constraint", f"K{k} == K{k - 1}"]
        self.assertEqual(self.points(*command), 10**7)


class Writing(ProblemCase):
    def test_flags_saved_as_a_file_give_the_same_trials_from_anywhere(self):
        self.save(PROBLEM)
        flags = "sweep --source in/scale.c --kernel scale --volume 100 -Dkernel_tuner".split()
        flags += ["--knob", "TILE=1,2,0,4,8", "--knob", "T=float,short", "--tolerance", "1e-3"]
        flags += ["--constraint", "8 / TILE && (T == float || -TILE / 3 == 0)"]
        flags += "--arg out:float:SIZE_X --arg in:float:SIZE_X:fill=i/2.0 --arg int:SIZE_X".split()
        flags += ["--arg", "symbol:weights:float:4:below=2"]
        (self.dir / "out").mkdir()
        self.latune(*flags, "--write-problem", "out/saved.json")
        self.assertFalse((self.dir / "t.db").exists())
        self.latune(*flags)
        self.assertIn('"../in/scale.c"', (self.dir / "out/saved.json").read_text())
        self.latune("sweep", "--problem", "out/saved.json", "--db", "saved.db")
        trials = "SELECT params, status, is_default FROM trials"
        self.assertCountEqual(self.sql(trials, db="saved.db"), self.sql(trials))
        self.assertEqual(self.count("trials"), 6)

    def test_macros_and_symbols_survive_saving_and_reading(self):
        self.write("k.c", "float t[1]; void k(float *x) { *x = LAST + DROP + U - U; }")
        flags = "sweep --source k.c --kernel k --knob U=1,2,3 -DBLOCK_SIZE=2 -DN=4".split()
        flags += ["-DLAST=(N -N)", "-DDROP=N - 1", "--constraint=U <= BLOCK_SIZE"]
        self.latune(*flags, "--arg=inout:float:1:symbol=t:expect-fill=3", "--write-problem=p.json")
        self.assertIn('"U <= 2"', (self.dir / "p.json").read_text())
        self.latune("sweep", "--problem", "p.json")
        self.assertEqual(self.statuses(), {1: "ok", 2: "ok"})

    def test_the_settings_of_the_check_give_the_same_problem_from_a_file(self):
        self.write("k.c", "void k(float *x, void *a, void *b, long double *c) { *x = U + 1 - U; }")
        inputs = ["in:float8_e4m3:8:domain=-0.1..0.30000000000000004"]
        inputs += ["in:float8_e5m2:8:domain=..2", "in:longdouble:2"]
        described = "SELECT description FROM problems"
        for number, (setting, out) in enumerate(
            [
                ("--domain=0..", ":total-atol=0.5"),
                ("--domain=given", ":total-atol=0.5:expect-fill=1"),
                ("--same-bits", ""),
            ]
        ):
            flags = [*"sweep --source k.c --kernel k --knob U=1,2".split(), setting]
            arguments = [f"out:float:1{out}", *(f"{each}:below=1" for each in inputs)]
            flags += [f"--arg={argument}" for argument in arguments]
            self.latune(*flags, "--write-problem", "p.json")
            self.assertIn('"-0.1..0.30000000000000004"', (self.dir / "p.json").read_text())
            self.latune(*flags, "--db", f"flags{number}.db")
            self.latune("sweep", "--problem", "p.json", "--db", f"file{number}.db")
            [given], [saved] = (
                [json.loads(text) for (text,) in self.sql(described, db=f"{name}{number}.db")]
                for name in ("flags", "file")
            )
            word = setting[2:].replace("-", "_").split("=")[0]
            checks = [
                [line for line in problem["settings"] if line.startswith(word)]
                for problem in (given, saved)
            ]
            self.assertEqual(len(checks[0]), 1)
            self.assertEqual(checks[0], checks[1])
            self.assertEqual(given["arguments"][1:], saved["arguments"][1:])
            self.assertEqual("atol 0.5 in all" in saved["arguments"][0], bool(out))

    def test_it_is_never_saved_over_the_database(self):
        self.latune(*self.save(PROBLEM))
        self.refuses([*self.save(PROBLEM), "--write-problem", "t.db"], 2, "the database itself")

    def test_every_option_for_a_gpu_survives_saving_and_reading(self):
        flags = "sweep --source k.cu --kernel k<T> --volume 100x200 --knob T=float,double --knob C=1,2".split()
        flags += "--cluster C --carveout auto,50 --covers BLOCK_X*C --shared-bytes 4*BLOCK_X --repeatable".split()
        flags += "--reference k.cu:plain --reference-block 8,8 --compiler nvcc --budget 9 --flops 5".split()
        flags += "--arg sum:half2:9:atol=0.5 --arg uchar:7 --arg {int:1;float:2} --arg float2:1,2.5".split()
        self.latune(*flags, "--write-problem", "first.json")
        self.latune("sweep", "--problem", "first.json", "--write-problem", "second.json")
        first, second = ((self.dir / name).read_text() for name in ("first.json", "second.json"))
        unbracketed = str.maketrans("", "", "()")
        self.maxDiff = None
        self.assertEqual(first.translate(unbracketed), second.translate(unbracketed))
        self.assertEqual(self.points("sweep", "--problem", "first.json"), self.points(*flags))


if __name__ == "__main__":
    unittest.main()
