"""Sweeps of a user's source that are stopped, limited, split among ranks, or let down by a compiler."""

import os
import shutil
import signal
import subprocess
import time
import unittest

from summing import SourceCase, sum_sweep
from support import LATUNE, MPIRUN

# Synthetic: each launch leaves a line in a file, and a U above $STALL stalls until it is stopped.
# A U of 5 or more is too slow to be timed again in the race, even on a busy machine.
LOGGED = """#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
void k(int *x) {
  FILE *log = fopen(LOG, "a");
  fprintf(log, "%d\\n", U);
  fclose(log);
  const char *stall = getenv("STALL"), *slow = getenv("SLOW");
  if (stall && U > atoi(stall)) sleep(1000);
  usleep(slow && U == atoi(slow) ? 4000000 : U == 2 ? 50 : U < 5 ? 3000 : 25000);
  *x = 1;
}
"""


class Resuming(SourceCase):
    def setUp(self):
        super().setUp()
        self.write("k.c", LOGGED)
        self.command = "sweep --source k.c --kernel k --knob U=1:12 --arg out:int:1".split()
        self.command += [f'-DLOG="{self.dir}/log"', "--deadline", "500"]

    def launched(self):
        log = self.dir / "log"
        return set(map(int, log.read_text().split())) if log.exists() else set()

    def stop_at(self, stall, how, *more, after=0):
        env = {**self.env, "STALL": str(stall)}
        process = subprocess.Popen(
            [LATUNE, *self.command, *more], cwd=self.dir, env=env, stderr=subprocess.PIPE, text=True
        )
        while max(self.launched(), default=0) <= stall:
            self.assertIsNone(process.poll())
            time.sleep(0.02)
        time.sleep(after)
        process.send_signal(how)
        said = process.communicate(timeout=30)[1]
        (self.dir / "log").unlink()
        return said

    def test_after_an_interrupt_nothing_is_measured_twice(self):
        for db in ("t.db", "parts/"):
            self.assertIn("goes on from there", self.stop_at(5, signal.SIGINT, "--db", db))
            self.stop_at(8, signal.SIGTERM, "--db", db)
            self.assertEqual(self.flags(*self.command, "--db", db), "-DU=2")
            self.assertEqual(self.launched() & {5, 6, 7, 8, 9}, {9})
            (self.dir / "log").unlink()
        self.assertEqual(self.sql("SELECT origin, evaluated FROM run"), [("measured", 12)])
        self.assertEqual(len(list((self.dir / "parts").iterdir())), 1)

    def test_a_kill_loses_only_the_last_seconds_even_if_a_candidate_stalls(self):
        self.stop_at(7, signal.SIGKILL, after=6)
        self.assertEqual(self.count("trials"), 7)
        self.latune(*self.command)
        self.assertEqual(self.launched() & {5, 6, 7, 8}, {8})

    def test_a_time_limit_ends_the_search(self):
        self.latune(
            *self.command,
            "--seconds",
            4,
            "--strategy",
            "exhaustive",
            "--batch",
            2,
            env={"SLOW": "4"},
        )
        [(evaluated, partial)] = self.sql("SELECT evaluated, partial FROM run")
        self.assertLessEqual(evaluated, 4)  # the fourth takes all of the time by itself
        self.assertEqual((partial, self.count("tunings")), (1, 1))


class Shards(SourceCase):
    def assert_one_whole_run(self, db="t.db"):
        self.assertEqual(
            self.sql("SELECT origin, evaluated, partial FROM run", db=db), [("measured", 12, 0)]
        )
        self.assertEqual(self.sql("SELECT params FROM tunings", db=db), [('{"U":64}',)])

    def test_the_last_shard_races_and_one_that_is_missing_loses_only_its_own(self):
        command = sum_sweep(knob="U=1:11,64")
        for shard in ("2/3", "0/3", "0/3"):
            result = self.latune(*command, "--shard", shard)
            self.assertIn(f"shard {shard} is done", result.stderr)
        self.assertEqual((self.count("tunings"), self.count("run")), (0, 2))
        self.assertIn(self.sql("SELECT count(DISTINCT params) FROM trials")[0][0], (8, 9))
        self.assertEqual(self.flags(*command, "--shard", "1/3"), "-DU=64")
        self.assert_one_whole_run()

    def test_a_budget_is_split(self):
        command = [*sum_sweep(knob="U=1:64"), "--budget", 7]
        for shard in range(3):
            self.latune(*command, "--shard", f"{shard}/3")
        self.assertIn(self.count("trials"), (7, 8))
        self.assertIn("tuned already", self.latune(*command).stderr)

    def test_ranks_of_open_mpi_and_mpich_store_one_run(self):
        for name, launcher in [("open", MPIRUN), ("mpich", ["mpirun.mpich"])]:
            with self.subTest(name):
                if not shutil.which(launcher[0]):
                    self.skipTest(f"needs {launcher[0]}")
                self.run_program(
                    *launcher, "-n", 3, LATUNE, *sum_sweep(knob="U=1:11,64"), "--db", f"{name}/"
                )
                self.latune("merge", name, "--db", f"{name}.db")
                self.assert_one_whole_run(f"{name}.db")


COMPILER = """#!/bin/sh
# Synthetic: notes how many of it run at once, and misbehaves for some values of U.
case "$* " in
*-DU=3\\ *) kill -SEGV $$ ;;
*-DU=4\\ *) exec sleep 1000 ;;
*-DU=5\\ *) kill -KILL $PPID ;;
esac
mkdir "$MARKS/$$" && ls "$MARKS" | wc -l >>"$MARKS.log"
sleep $PAUSE
rmdir "$MARKS/$$"
exec cc "$@"
"""


class Compilers(SourceCase):
    def setUp(self):
        super().setUp()
        self.write("compiler", COMPILER)
        os.chmod(self.dir / "compiler", 0o755)
        (self.dir / "marks").mkdir()
        self.env.update(CC=str(self.dir / "compiler"), MARKS=str(self.dir / "marks"), PAUSE="0")
        self.env["XDG_CACHE_HOME"] = str(self.dir / "cache")

    def test_one_that_crashes_or_hangs_costs_one_candidate(self):
        self.assertEqual(self.flags(*sum_sweep(knob="U=1:5,16")), "-DU=16")
        failed = {u for u, status in self.statuses().items() if status == "compile_failed"}
        self.assertEqual(failed, {3, 4, 5})

    def test_every_strategy_keeps_as_many_at_work_as_jobs_says(self):
        for strategy in ("exhaustive", "auto", "local", "annealing", "genetic", "random"):
            jobs = 1 if strategy == "random" else 3
            command = [*sum_sweep(knob="U=6:40"), "--strategy", strategy, "--budget", 7]
            self.latune(*command, "--jobs", jobs, "--db", f"{strategy}.db", env={"PAUSE": "0.1"})
            self.assertEqual(
                max(map(int, (self.dir / "marks.log").read_text().split())), jobs, strategy
            )
            (self.dir / "marks.log").unlink()
            for mark in (
                self.dir / "marks"
            ).iterdir():  # of compilers that the search's end stopped
                mark.rmdir()

    def test_the_cache_stays_within_its_limit(self):
        self.write(
            "k.c", "const char big[400000] = {U};\nvoid k(char *x) { *x = big[*x + 1] + 1; }"
        )
        command = "sweep --source k.c --kernel k --knob U=6:15 --arg out:char:1".split()
        self.latune(*command, env={"LATUNE_CACHE_MIB": "1"})
        sizes = [path.stat().st_size for path in (self.dir / "cache").rglob("*") if path.is_file()]
        self.assertTrue(400000 < sum(sizes) <= 1 << 20, sizes)


if __name__ == "__main__":
    unittest.main()
