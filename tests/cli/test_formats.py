"""Every released format opens whole. The files in tests/db/formats never change."""

import contextlib
import json
import shutil
import signal
import sqlite3
import subprocess
import time
import unittest

from summing import SourceCase, sum_sweep
from support import LATUNE, ROOT, SMALL, Case

FORMATS = ROOT / "tests/db/formats"
VIEWS = {1: ["tunings", "trials", "metrics", "convergence"]}
VIEWS[2] = VIEWS[3] = [*VIEWS[1], "problems", "resources", "revocations"]
TUNINGS_COLUMNS_IN_1 = 26


class Formats(Case):
    def test_stored_databases_are_read_and_written_with_nothing_lost(self):
        self.latune("sweep", *SMALL, "--db", "new.db")
        for version in range(1, self.sql("PRAGMA user_version", db="new.db")[0][0] + 1):
            stored = FORMATS / f"synthetic-{version}.db"
            for name in ("read.db", "written.db"):
                shutil.copyfile(stored, self.dir / name)
            self.latune("merge", "read.db", "--db", f"merged-{version}.db")
            self.assertEqual((self.dir / "read.db").read_bytes(), stored.read_bytes())
            self.latune("merge", "read.db", "--db", "written.db")
            for view in VIEWS[version]:
                with contextlib.closing(sqlite3.connect(self.dir / "read.db")) as old:
                    columns = [row[1] for row in old.execute(f"PRAGMA table_info({view})")]
                query = (
                    f"SELECT {', '.join(c for c in columns if not c.endswith('_id'))} FROM {view}"
                )
                rows = self.sql(query, db="read.db")
                self.assertTrue(rows, view)
                for db in (f"merged-{version}.db", "written.db"):
                    self.assertCountEqual(self.sql(query, db=db), rows)

    def test_a_merge_adds_nothing_to_the_runs_of_format_1(self):
        self.latune("merge", FORMATS / "synthetic-1.db")
        self.assertEqual([self.count(t) for t in ("run", "run_context")], [10, 0])

    def contents(self, db):
        tables = ["tuning_key", "space", "config", "run", "trial", "metric", "curve"]
        rows = {table: self.sql(f"SELECT * FROM {table}", db=db) for table in tables}
        return rows, [
            row[:TUNINGS_COLUMNS_IN_1] for row in self.sql("SELECT * FROM tunings", db=db)
        ]

    def test_the_sample_of_0_1_0_migrates_with_every_row_also_when_killed_midway(self):
        shutil.copyfile(FORMATS / "hopper-0.1.0.db", self.dir / "sample.db")
        self.assertEqual(self.sql("PRAGMA user_version", db="sample.db"), [(1,)])
        before = self.contents("sample.db")
        (self.dir / "empty.db").touch()
        killed_midway = 0
        for _ in range(50):
            shutil.copyfile(self.dir / "sample.db", self.dir / "t.db")
            process = subprocess.Popen([LATUNE, "merge", "empty.db"], cwd=self.dir, env=self.env)
            while process.poll() is None and not (self.dir / "t.db-journal").exists():
                pass
            time.sleep(killed_midway * 0.001)
            process.send_signal(signal.SIGKILL)
            process.wait()
            killed_midway += (self.dir / "t.db-journal").exists()
            self.latune("merge", "empty.db")
            self.assertEqual(self.sql("PRAGMA user_version"), [(3,)])
            self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
            self.assertEqual(self.contents("t.db"), before)
            if killed_midway == 2:
                break
        self.assertGreater(killed_midway, 0)

    def test_format_1_is_read_from_a_directory_and_from_a_file_that_is_read_only(self):
        (self.dir / "parts").mkdir()
        for copy in ["parts/old.latune", "old.db"]:
            shutil.copyfile(FORMATS / "synthetic-1.db", self.dir / copy)
            (self.dir / copy).chmod(0o444)
        before = self.files()
        shown = self.latune("show", "--db", "old.db", "--format", "csv").stdout
        self.assertEqual(len(shown.splitlines()), 1 + self.count("tunings", db="old.db"))
        in_parts = self.latune("show", "--db", "parts", "--format", "csv").stdout
        self.assertEqual(len(in_parts.splitlines()), len(shown.splitlines()))
        self.assertEqual(self.files(), before)

    def test_replay_and_prune_change_a_file_of_format_1_and_not_a_copy(self):
        for command, rows in [
            (["replay", "--repeats", 1, "--strategy", "local"], "curve"),
            (["prune"], "trial"),
        ]:
            shutil.copyfile(FORMATS / "synthetic-1.db", self.dir / "t.db")
            before = self.count(rows)
            self.latune(*command)
            self.assertNotEqual(self.count(rows), before)


class Timing(SourceCase):
    def shown(self, db):
        [row] = json.loads(self.latune("show", "--db", db, "--format", "json").stdout)
        return row

    def test_cold_times_and_notes_are_shown_and_survive_merging_and_pruning(self):
        self.assertNotIn("cold", self.latune(*sum_sweep(), "--db", "hot.db").stdout)
        self.assertNotIn("cold_us", self.shown("hot.db"))
        swept = self.latune(*sum_sweep(), "--cache", "both", "--write-problem", "p.json").stdout
        self.assertIn(" cold ", swept + self.latune("sweep", "--problem", "p.json").stdout)
        self.sql("UPDATE run_timing SET with_host = 1, sustained = 1")
        [(cold_us,)] = self.sql(
            "SELECT cold_us FROM trials WHERE trial_id IN (SELECT trial_id FROM tunings)"
        )
        self.latune("prune")
        self.latune("merge", "t.db", "--db", "parts/")
        row = self.shown("parts")
        self.assertEqual(
            (row["cold_us"], row["with_host"], row["sustained"]), (cold_us, True, True)
        )
        self.assertIn("with the host, sustained clock", self.latune("show").stdout)
        self.latune("report", "--out", "report")
        self.assertIn(f"{cold_us:.2f} cold", (self.dir / "report/index.html").read_text())


class Disturbed(SourceCase):
    def store_in_format_2(self, disturbed_run):
        """Copies t.db to old.db, as release 0.2.0 stores it if only that run was disturbed."""
        (self.dir / "old.db").unlink(missing_ok=True)
        with contextlib.closing(sqlite3.connect(self.dir / "old.db")) as old, old:
            for step in (1, 2):
                old.executescript((ROOT / f"db/sql/format_{step}.sql").read_text())
            old.executescript("PRAGMA application_id = 0x4c54554e; PRAGMA user_version = 2")
            tables = old.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
            old.execute("ATTACH ? AS new", [str(self.dir / "t.db")])
            for (table,) in tables:
                old.execute(f"INSERT INTO {table} SELECT * FROM new.{table}")
            old.execute("UPDATE run SET disturbed = id = ?", [disturbed_run])
            old.execute(
                "INSERT OR IGNORE INTO run_context (run_id, raced_again) SELECT id, 0 FROM run"
            )
            old.execute("UPDATE run_context SET raced_again = run_id = ?", [disturbed_run])

    def current_run(self):
        """For a reader of old.db, and in the file's own view once it has been written to."""
        shown = self.latune("show", "--db", "old.db", "--format", "json").stdout
        (self.dir / "empty.db").touch()
        self.latune("merge", "empty.db", "--db", "old.db")
        [(run, measured_at)] = self.sql("SELECT run_id, measured_at FROM tunings", db="old.db")
        self.assertEqual([row["measured_at"] for row in json.loads(shown)], [measured_at])
        return run

    def test_an_undisturbed_run_goes_first(self):
        for sweep in (["sweep", *SMALL, "--block", "32,64"], sum_sweep()):
            (self.dir / "t.db").unlink(missing_ok=True)
            self.latune(*sweep)
            self.latune(*sweep, "--retune")
            for disturbed, undisturbed in [(1, 2), (2, 1)]:
                self.store_in_format_2(disturbed)
                self.assertEqual(self.current_run(), undisturbed)

    def test_a_problems_better_winner_stays_until_an_undisturbed_run_has_tried_it(self):
        self.latune(*sum_sweep(knob="U=1,2"))
        self.latune(*sum_sweep())
        self.store_in_format_2(disturbed_run=2)
        self.assertEqual(self.current_run(), 2)


if __name__ == "__main__":
    unittest.main()
