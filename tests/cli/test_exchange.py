import csv
import gzip
import json
import math
import os
import re
import unittest
import zlib

import spaces
from support import DATA, SMALL, Case

LABELS = ["--device", "synthetic A100", "--kernel", "synthetic", "--volume", "64x32"]
TRIALS = (
    "SELECT device, arch, kernel, volume, precision, variant, params, status, time_us, spread_us,"
    " samples FROM trials ORDER BY params"
)
SIMULATION = """
import json, kernel_tuner
file = json.load(open("out.json"))
def allowed(*values):
    values = [values[0][k] for k in file["tune_params_keys"]] if len(values) == 1 else values
    return ",".join(map(str, values)) in file["cache"]
results, _ = kernel_tuner.tune_kernel(
    file["kernel_name"], "__global__ void axpy() {}", file["problem_size"], [], file["tune_params"],
    restrictions=allowed, block_size_names=["block"], cache="out.json", simulation_mode=True,
    quiet=True)
print(len(results), 1000 * min(result["time"] for result in results))
"""


class Exchange(Case):
    def write(self, content):
        (self.dir / "in").write_bytes(content if isinstance(content, bytes) else content.encode())
        return ["import", "in"]

    def test_every_configuration_becomes_a_trial(self):
        spaces.import_cache(self)
        self.assertEqual(
            self.sql("SELECT status, count(*) FROM trials GROUP BY 1"),
            [("compile_failed", 3), ("launch_failed", 3), ("ok", 54)],
        )
        [(*key, params, time, spread)] = self.sql(
            "SELECT arch, volume, origin, measured_at, params, time_us, spread_us FROM tunings"
        )
        self.assertEqual(key, ["sm_80", "64x32", "kernel-tuner", "2020-01-02T03:04:05Z"])
        self.assertEqual(json.loads(params), {"block_size_x": 48, "tile": 3, "mode": "b"})
        self.assertEqual(time, 100)
        self.assertAlmostEqual(spread, 100 * 1.4826 / 31)

    def test_the_same_data_in_any_form_adds_nothing(self):
        spaces.import_cache(self)
        text = json.dumps(spaces.cache(), indent=1)
        for content in [
            gzip.compress(text.encode()),
            "\ufeff\r\n" + text.replace("\n", "\r\n") + "\r\n\r\n",
            json.dumps(spaces.cache())[:-2] + ",\n",
            json.dumps(spaces.cache())[:-2],
            json.dumps(spaces.t4()),
        ]:
            self.assertIn("already there", self.latune(*self.write(content), *LABELS).stdout)
        self.assertEqual(self.count("run"), 1)

    def test_a_template_is_selected_by_its_name_with_or_without_arguments(self):
        (self.dir / "c.json").write_text(json.dumps(spaces.cache()))
        for name in ("gemm<T, 4>", "gemm<T, 8>", "gemm2"):
            self.latune("import", "c.json", "--kernel", name)
        for selected, count in [("gemm<T, 4>", 1), ("GEMM", 2), ("gemm<T, 8>,gemm2", 2)]:
            shown = self.latune("show", "--kernel", selected, "--format", "json").stdout
            self.assertEqual(len(json.loads(shown)), count)

    def test_t4_units_and_missing_names(self):
        command = self.write(json.dumps(spaces.t4("seconds", 1e-3)))
        self.refuses(command, 1, "in: ", "--device NAME --kernel NAME --volume SIZE")
        result = self.latune(*command, "--device", "odd card", "--kernel", "k", "--volume", "9")
        self.assertIn("--arch", result.stderr)
        self.assertAlmostEqual(self.sql("SELECT time_us FROM tunings")[0][0], 100)
        self.refuses(self.write(json.dumps(spaces.cache(device=""))), 1, "give --device NAME")

    def test_architectures_of_common_cards(self):
        cards = {
            "NVIDIA GeForce RTX 2080 Ti": "sm_75",
            "Quadro RTX 5000": "sm_75",
            "NVIDIA RTX A4000": "sm_86",
            "NVIDIA RTX 4000 Ada Generation": "sm_89",
            "NVIDIA_A10": "sm_86",
            "Tesla V100-SXM2": "sm_70",
            "AMD Instinct MI250X": "gfx90a",
            "DATA100": "unknown",
        }
        for name in cards:
            spaces.import_cache(self, spaces.cache(device=name))
        self.assertEqual(dict(self.sql("SELECT device, arch FROM tunings")), cards)

    def test_nan_is_unknown_and_an_open_cache_is_partial(self):
        content = spaces.cache(time=lambda block, *_: {16: math.nan, 32: 1e20}.get(block, 2.0))
        content["cache"]["48,1,a"].update({"compile_time": math.nan, "GFLOP/s": math.nan})
        result = self.latune(*self.write(json.dumps(content)[:-2] + ","))
        self.assertIn("12 rows have neither", result.stderr)
        self.assertEqual(
            self.sql("SELECT status, count(*), count(time_us) FROM trials GROUP BY 1"),
            [("failed", 12, 0), ("ok", 36, 36), ("unmeasured", 12, 0)],
        )
        self.assertIn("partial", self.latune("export", "--format", "csv").stderr)

    def test_a_bad_file_imports_nothing(self):
        good, t4 = json.dumps(spaces.cache()), json.dumps(spaces.t4())
        (self.dir / "good").write_text(good)
        for content, cause in [
            (good[:300], "truncated"),
            (t4[:100], "truncated"),
            (gzip.compress(good.encode())[:-9], "truncated"),
            (good + "\n{}", "line 2"),
            ("", "empty"),
            ("name,time\n", "neither a JSON object"),
            (good.replace('"tile": 2,', '"tile: 2,', 1), "not valid JSON"),
            (good.replace('"tile": 2,', '"tile": 2', 1), "not valid JSON"),
            (good[:-1] + ', "cache": {}}', "second set of rows"),
            ('{"a": ' + "[" * 100000, "too deep"),
            (good.encode("utf-16"), "UTF-8"),
            ('{"cache": 1}', "neither"),
            (good.replace('"tile": 1, ', "", 1), "no value for 'tile'"),
            (good.replace('"time": 0.1,', '"time": -0.1,'), "negative"),
            (good.replace('"time": 0.1,', '"time": "0.1",'), "in quotes"),
            (t4.replace("miliseconds", "fortnights"), "time unit"),
            (json.dumps({**spaces.cache(), "cache": {}}), "no configurations"),
        ]:
            with self.subTest(cause):
                self.refuses([*self.write(content), "good", *LABELS], 1, "in: ", cause)
        self.refuses(["import", "good", "absent"], 1, "absent: No such file")

    def test_the_limit_is_on_the_unpacked_size(self):
        packer = zlib.compressobj(1, wbits=31)
        parts = [packer.compress(b" " * (1 << 20)) for _ in range(513)]
        self.refuses(self.write(b"".join(parts) + packer.flush()), 1, "512 MiB")

    def round_trip(self, formats=("kernel-tuner", "t4")):
        """Exports t.db through each format in turn, and returns the trials that come back."""
        source = "t.db"
        for step, name in enumerate(formats):
            self.latune("export", "--format", name, "--out", f"{name}.json", "--db", source)
            source = f"{step}.db"
            (self.dir / source).unlink(missing_ok=True)
            self.latune("import", f"{name}.json", "--db", source)
        return self.sql(TRIALS, db=source)

    def assert_close(self, got, expected):
        """Equal, but for the last bit that a change of unit may cost."""

        def rounded(value):
            return json.loads(
                json.dumps(value), parse_float=lambda text: float(f"{float(text):.12g}")
            )

        self.assertEqual(rounded(got), rounded(expected))

    def test_export_then_import_loses_nothing(self):
        spaces.import_cache(self)
        self.assertEqual(self.round_trip(["t4", "kernel-tuner"]), self.sql(TRIALS))
        text = (self.dir / "kernel-tuner.json").read_text()
        self.assertTrue(text.endswith("}\n}"))
        self.assert_close({**json.loads(text), "latune": 0}, {**spaces.cache(), "latune": 0})
        [first, *_] = json.loads(self.latune("export", "--format", "T4").stdout)["results"]
        self.assertEqual(
            (first["times"]["compilation"], first["times"]["compilation_time"]), (1000, 1000)
        )

    def test_a_sweep_goes_through_both_formats(self):
        self.latune("sweep", *SMALL, "--spin", "staggered", "--block", "32,64")
        self.sql(
            "UPDATE trial SET status = 'wrong', detail = 'why', time_us = NULL"
            " WHERE id = (SELECT max(id) FROM trial WHERE id NOT IN (SELECT trial_id FROM tunings))"
        )
        self.assert_close(self.round_trip(), self.sql(TRIALS))
        result = self.latune("export", "--format", "csv")
        self.assertRegex(result.stderr, "partial space and was raced")
        self.assertEqual(
            len(list(csv.DictReader(result.stdout.splitlines()))), self.count("trials")
        )

    def test_fixed_samples_time_every_candidate_alike(self):
        self.latune("sweep", *SMALL)
        for _ in range(2):
            self.latune("sweep", *SMALL, "--samples", 3)
        self.assertEqual(
            self.sql("SELECT DISTINCT run_id, samples FROM trials WHERE run_id > 1"), [(2, 3)]
        )
        self.sql("UPDATE run SET disturbed = 0")
        self.assertEqual(self.latune("export", "--format", "t4").stderr, "")

    def test_an_export_needs_one_key_and_spares_the_database(self):
        for device in ["synthetic A100", "synthetic H100"]:
            spaces.import_cache(self, spaces.cache(device=device))
        self.refuses(["export", "--format", "t4", "--out", "x"], 2, "one key", "synthetic H100")
        self.refuses(["export", "--format", "csv", "--out", "t.db"], 2, "database itself")

    def test_kernel_tuner_simulates_on_an_exported_sweep(self):
        python = os.environ.get("KERNEL_TUNER_PYTHON")
        if not python:
            self.skipTest("KERNEL_TUNER_PYTHON does not name a Python with kernel_tuner")
        self.latune("sweep", *SMALL, "--block", "32:128:32", "--samples", 2)
        self.latune("export", "--format", "kernel-tuner", "--out", "out.json")
        count, best = self.run_program(python, "-c", SIMULATION).stdout.split()[-2:]
        self.assert_close(
            [(int(count), float(best))], self.sql("SELECT count(*), min(time_us) FROM trials")
        )

    @unittest.skipUnless((DATA / "SOURCES.tsv").exists(), "the public spaces are absent")
    def test_the_public_spaces(self):
        facts = re.findall(
            r"^(spaces/\S+).*rows=(\d+); ok=(\d+); best_ms=(\S+)",
            (DATA / "SOURCES.tsv").read_text(),
            re.M,
        )
        self.assertTrue(facts)
        for path, rows, working, best in facts:
            (self.dir / "t.db").unlink(missing_ok=True)
            self.latune("import", DATA / path, *(LABELS if "T4" in path else []))
            self.assertEqual(
                self.sql(
                    "SELECT count(*), count(time_us), min(time_us), arch LIKE 'sm%' FROM trials"
                ),
                [(int(rows), int(working), 1000 * float(best), 1)],
            )
            self.assertEqual(self.round_trip(), self.sql(TRIALS))


if __name__ == "__main__":
    unittest.main()
