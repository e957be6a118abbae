"""Kills, crowds and full disks. $LATUNE_KILLS and $LATUNE_WRITERS raise the counts for a soak."""

import contextlib
import os
import random
import shutil
import subprocess
import time
import unittest

from support import LATUNE, Case

KILLS = int(os.environ.get("LATUNE_KILLS", "3"))
WRITERS = int(os.environ.get("LATUNE_WRITERS", "6"))
SWEEP = ["sweep", "--device", "cpu", "--kernel", "blas", "--volume", "2^4"]
SWEEP += ["--block", "32,64", "--grid", "cover", "--samples", "1"]
RUNS = """SELECT uid, evaluated, (SELECT count(*) FROM trial WHERE run_id = run.id) FROM run"""


class Crashes(Case):
    def start(self, *arguments, env=None):
        process = subprocess.Popen(
            [LATUNE, *arguments],
            cwd=self.dir,
            env={**self.env, "OMP_NUM_THREADS": "1", **(env or {})},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def remove(self, name):
        with contextlib.suppress(FileNotFoundError):
            (shutil.rmtree if name.endswith("/") else os.remove)(self.dir / name)

    def runs(self, db):
        """The ids of the stored runs, each of which must be whole."""
        if not (self.dir / db).exists():
            return set()
        self.remove("copy.db")
        self.latune("merge", db, "--db", "copy.db")
        for file in (self.dir / db).glob("*.latune") if db.endswith("/") else [db]:
            self.assertEqual(self.sql("PRAGMA integrity_check", db=file), [("ok",)])
        rows = self.sql(RUNS, db="copy.db")
        for _, evaluated, trials in rows:
            self.assertGreaterEqual(trials, max(evaluated, 1))
        return {row[0] for row in rows}

    def survives_kills(self, command, db):
        """`db` starts as a copy of first.db, and each kill falls in a fresh attempt."""
        self.latune(*SWEEP, "--precision", "half", "--db", "first.db")
        first, generator, whole, killed = self.runs("first.db"), random.Random(1), None, 0
        while killed < KILLS:
            self.remove(db)
            self.latune("merge", "first.db", "--db", db)
            began = time.monotonic()
            process = self.start(*command, "--db", db)
            if whole is None:
                self.assertEqual(process.wait(), 0)
                seconds, whole = time.monotonic() - began, len(self.runs(db))
                self.assertGreater(whole, len(first))
                continue
            time.sleep(generator.uniform(0, seconds))
            process.kill()
            killed += process.wait() != 0
            kept = self.runs(db)
            self.assertLessEqual(first, kept)
            self.assertEqual(self.start(*command, "--db", db).wait(), 0)
            finished = self.runs(db)
            self.assertLessEqual(kept, finished)
            self.assertEqual(len(finished), whole)

    def test_killed_sweeps(self):
        for db in ("t.db", "d/"):
            self.survives_kills([*SWEEP, "--precision", "single"], db)

    def test_killed_merges(self):
        self.latune(*SWEEP, "--db", "input.db")
        for db in ("t.db", "d/"):
            self.survives_kills(["merge", "input.db"], db)

    def test_killed_imports(self):
        self.latune(*SWEEP, "--db", "input.db")
        export = ["export", "--format", "t4", "--kernel", "axpy", "--db", "input.db"]
        files = ["double", "single", "half"]
        for precision in files:
            self.latune(*export, "--precision", precision, "--out", precision)
        for db in ("t.db", "d/"):
            self.survives_kills(["import", *files], db)

    def crowd(self, db, env=None):
        command = [*SWEEP, "--precision", "single", "--retune", "--db"]
        self.latune(*command, "alone.db")
        writers = [self.start(*command, db, env=env) for _ in range(WRITERS)]
        while db == "d/" and any(writer.poll() is None for writer in writers):
            mergers = [self.start("merge", db, "--db", db, env=env) for _ in range(2)]
            self.assertEqual([merger.wait() for merger in mergers], [0, 0])
        self.assertEqual([writer.wait() for writer in writers], [0] * WRITERS)
        self.assertEqual(len(self.runs(db)), WRITERS * self.count("run", db="alone.db"))

    def test_a_crowd_of_writers_to_a_file_loses_nothing(self):
        self.crowd("t.db")

    def test_a_crowd_of_writers_to_a_directory_needs_no_locks(self):
        no_locks = {
            "LD_PRELOAD": os.environ["LATUNE_NO_LOCKS"],
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }
        self.assertIn("use a directory", self.latune(*SWEEP, env=no_locks, status=1).stderr)
        (self.dir / "d").mkdir()
        self.crowd("d/", no_locks)

    def test_a_read_only_directory_is_read_but_not_written(self):
        unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]
        latune = [*(unprivileged if os.geteuid() == 0 else []), LATUNE]
        self.latune(*SWEEP, "--precision", "half", "--db", "d/")
        before = self.files()
        (self.dir / "d").chmod(0o555)
        for db in ("d", "d/t.db"):
            result = self.run_program(*latune, *SWEEP, "--db", db, status=1)
            self.assertIn(f"cannot write {db}: Permission denied", result.stderr)
        self.assertIn("axpy", self.run_program(*latune, "show", "--db", "d").stdout)
        self.assertEqual(self.files(), before)

    def test_a_write_that_does_not_fit_keeps_earlier_runs(self):
        limited = ["bash", "-c", 'trap "" XFSZ; ulimit -f 16; exec "$@"', "bash", LATUNE]
        for db in ("t.db", "d/"):
            self.latune(*SWEEP, "--precision", "half", "--db", db)
            before = self.runs(db)
            result = self.run_program(*limited, *SWEEP, "--db", db, status=1)
            self.assertIn(db, result.stderr.splitlines()[-1])
            self.assertEqual(self.runs(db), before)
            self.assertEqual(list(self.dir.rglob("*.tmp")), [])


if __name__ == "__main__":
    unittest.main()
