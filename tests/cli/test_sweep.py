import csv
import json
import os
import pty
import signal
import subprocess
import unittest

from support import LATUNE, SMALL, Case

KEY = ["device", "arch", "kernel", "volume", "precision", "variant", "trial_id"]


class Sweep(Case):
    def test_stores_every_trial_under_the_three_views(self):
        result = self.latune(
            "sweep", *SMALL, "--kernel", "NORM2", "--block", "32:96:32", "--grid", 1
        )
        for heading in ["winner", "time (us)", "spread", "GB/s", "of copy", "gain"]:
            self.assertIn(heading, result.stdout)
        self.assertNotIn("\r", result.stderr)
        views = {
            "tunings": "params time_us spread_us default_time_us gbytes_per_s gflops origin"
            " measured_at",
            "trials": "params time_us samples status block grid shared_bytes",
            "metrics": "name value",
        }
        for view, columns in views.items():
            self.sql(f"SELECT {', '.join(KEY + columns.split())} FROM {view}")
        self.assertEqual(self.count("trials WHERE status = 'ok'"), 2 * (3 + 1))
        self.assertEqual(self.count("metrics"), 0)
        [(device, volume, time, default, bandwidth, block, params)] = self.sql(
            "SELECT w.device, w.volume, w.time_us, default_time_us, gbytes_per_s, block, w.params"
            " FROM tunings w JOIN trials USING (trial_id) WHERE w.kernel = 'axpy'"
        )
        self.assertTrue(device.startswith("CPU "))
        self.assertEqual((volume, block), ("2x2x2x2", json.loads(params)["block"]))
        self.assertLessEqual(time, default)
        self.assertAlmostEqual(bandwidth * time * 1e3, 8 * 24 * 4 * 3)

    def test_skips_a_key_only_after_a_search_at_least_as_wide(self):
        for arguments, runs in [
            (["--block", "32,64"], 1),
            (["--block", "32,64"], 1),
            (["--block", "64"], 1),
            (["--strategy", "random", "--budget", 5], 2),
            (["--strategy", "random", "--budget", 4], 2),
            (["--strategy", "random", "--budget", 20], 3),
            ([], 4),
            (["--block", "512"], 4),
            (["--retune"], 5),
        ]:
            result = self.latune("sweep", *SMALL, *arguments)
            self.assertEqual(self.count("run"), runs, arguments)
            self.assertEqual(self.count("tunings"), 1)
            self.assertIn("axpy", result.stdout)

    def test_does_not_skip_a_stale_key_or_another_devices(self):
        for runs, change in enumerate(
            ["run SET source_hash = 1", "tuning_key SET device = 'other'"]
        ):
            self.latune("sweep", *SMALL, "--block", 32)
            self.sql(f"UPDATE {change}")
            self.latune("sweep", *SMALL, "--block", 32)
            self.assertEqual(self.count("run"), runs + 2)

    def test_times_the_winner_of_another_device(self):
        self.latune("sweep", *SMALL, "--block", 32)
        self.sql("UPDATE tuning_key SET device = 'synthetic'")
        self.sql("UPDATE run SET params = json_set(params, '$.block', 992)")
        self.latune("sweep", *SMALL, "--block", 32)
        self.assertEqual(self.count("trials WHERE block = 992"), 1)

    def test_variants_make_separate_keys(self):
        variants = ["--spin", "Staggered", "--variant", "parity=full,parity=one,y_precision=double"]
        self.latune("sweep", *SMALL, "--block", 32, *variants)
        self.assertEqual(
            self.sql("SELECT variant FROM tunings ORDER BY 1"),
            [
                ("parity=full,spin=staggered,y_precision=double",),
                ("spin=staggered,y_precision=double",),
            ],
        )
        shown = self.latune("show", "--variant", "parity=one", "--format", "json").stdout
        self.assertEqual(len(json.loads(shown)), 1)

    def test_a_dry_run_lists_keys_and_writes_nothing(self):
        result = self.latune("sweep", *SMALL, "--volume", "32^4", "--dry-run")
        self.assertRegex(result.stdout, r"axpy +32x32x32x32 +single +144.0 MiB")
        self.assertEqual(self.files(), {})

    def test_the_default_database_is_under_the_data_directory(self):
        env = {"LATUNE_DB": "", "XDG_DATA_HOME": str(self.dir / "data")}
        self.latune("sweep", *SMALL, "--block", 32, env=env)
        self.assertEqual(self.count("tunings", db="data/latune/tunings.db"), 1)

    def test_an_interrupt_keeps_finished_keys_and_a_terminal_gets_a_bar(self):
        terminal, child_side = pty.openpty()
        command = [LATUNE, "sweep", *SMALL, "--volume", "16^4"]
        process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=child_side)
        os.close(child_side)
        seen = b""
        while b"[2/2]" not in seen:
            seen += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        while b"goes on" not in seen:
            seen += os.read(terminal, 4096)
        process.communicate()
        os.close(terminal)
        self.assertEqual(process.returncode, 1)
        self.assertRegex(seen.decode(), r"\r\[[# ]+\] +\d+%, .* left")
        self.assertEqual(self.sql("SELECT DISTINCT volume FROM tunings"), [("2x2x2x2",)])


class Show(Case):
    def test_filters_and_formats_agree_with_the_view(self):
        self.latune("sweep", *SMALL, "--kernel", "norm2", "--volume", "4x2^3", "--block", 32)
        filters = [
            "--kernel",
            "reduce",
            "--volume",
            "4X2^3",
            "--device",
            "cpu",
            "--precision",
            "SINGLE",
        ]
        [(time,)] = self.sql(
            "SELECT time_us FROM tunings WHERE kernel = 'norm2' AND volume = '4x2x2x2'"
        )
        [row] = json.loads(self.latune("show", *filters, "--format", "json").stdout)
        self.assertEqual(row["time_us"], time)
        [line] = csv.DictReader(
            self.latune("show", *filters, "--format", "CSV").stdout.splitlines()
        )
        self.assertAlmostEqual(float(line["time_us"]), time)
        self.assertEqual(json.loads(line["params"]), row["params"])
        self.refuses(["show", "--kernel", "cdot"], 1, "axpy, norm2", "4x2x2x2")

    def test_stored_names_stay_text(self):
        self.latune("sweep", *SMALL, "--block", 32)
        self.sql("UPDATE tuning_key SET device = ?", '=cmd("a,b")\x1b[2J')
        [line] = csv.DictReader(self.latune("show", "--format", "csv").stdout.splitlines())
        self.assertEqual(line["device"], '\'=cmd("a,b")\x1b[2J')
        self.assertNotIn("\x1b", self.latune("show").stdout)


class Listing(Case):
    def test_lists_put_the_name_first(self):
        expected = {
            "kernels": "axpy_norm",
            "devices": "cpu",
            "metrics": "dram__bytes_read.sum",
            "strategies": "random",
        }
        for what, name in expected.items():
            lines = self.latune("list", what).stdout.splitlines()
            self.assertIn(name, [line.split()[0] for line in lines])

    def test_help_starts_with_what_a_first_sweep_needs(self):
        heading, *rows = self.latune("sweep", "--help").stdout.split("\n\n")[2].splitlines()
        self.assertEqual(heading, "A first sweep:")
        self.assertEqual([row.split()[0] for row in rows[:3]], ["--source", "--kernel", "--volume"])
        self.assertLess(len(rows), 10)

    def test_help_and_version(self):
        self.assertRegex(self.latune("--version").stdout, r"^latune \d+\.\d+\.\d+\n$")
        for command in ["sweep", "show", "report", "check", "list"]:
            self.assertIn(command, self.latune("--help").stdout)
            self.assertIn(f"Usage: latune {command}", self.latune(command, "--help").stdout)

    def test_check_prints_an_error_for_each_precision(self):
        result = self.latune("check", "--device", "cpu", "--kernel", "cdot", "--volume", "2^3x6")
        self.assertRegex(
            result.stdout, r"(cdot +(double|single|half) +6 +\d\.\de[-+]\d+ .* ok\n){3}"
        )


if __name__ == "__main__":
    unittest.main()
