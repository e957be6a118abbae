"""What the command-line tests share. $LATUNE names the program."""

import contextlib
import itertools
import os
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LATUNE = os.path.abspath(os.environ["LATUNE"])
SMALL = ["--device", "cpu", "--kernel", "axpy", "--volume", "2^4", "--precision", "single"]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe"]
MPIRUN += ["--mca", "oob_tcp_if_include", "lo", "--mca", "btl", "self,vader"]
SKIPPED = 77
DATA = Path(os.environ.get("LATUNE_TEST_DATA", "/nonexistent"))
# For synthetic C kernels. It spins, since a busy machine takes long to wake a sleeper.
LINGER = """#include <time.h>
static double now_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * now.tv_sec + 1e-3 * now.tv_nsec;
}
static void linger(double microseconds) {
  for (const double end = now_us() + microseconds; now_us() < end;) {}
}
"""


def alone(test):
    """Marks a test that another process on the same card could make fail."""
    test.is_alone = True
    return test


class PartLoader(unittest.TestLoader):
    """Loads the tests that $TEST_PART picks, as tests/CMakeLists.txt describes."""

    def __init__(self):
        super().__init__()
        self.wanted = os.environ.get("TEST_PART")
        self.unmarked = itertools.count()

    def is_wanted(self, test):
        if hasattr(test, "is_alone"):
            return self.wanted == "alone"
        number, _, parts = self.wanted.partition("/")
        return bool(parts) and next(self.unmarked) % int(parts) + 1 == int(number)

    def getTestCaseNames(self, case):
        names = super().getTestCaseNames(case)
        return [name for name in names if not self.wanted or self.is_wanted(getattr(case, name))]


def run_or_skip():
    """Runs the module's tests, and reports a skip if each of them was skipped."""
    result = unittest.main(
        argv=sys.argv[:1], exit=False, verbosity=2, testLoader=PartLoader()
    ).result
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) >= result.testsRun else 0)


def skip_without_gpu():
    listing = subprocess.run(
        [LATUNE, "list", "devices"], capture_output=True, text=True, check=True
    )
    if not listing.stdout.startswith("0 "):
        print("skipped:", listing.stderr.strip())
        sys.exit(SKIPPED)


class Case(unittest.TestCase):
    """Each test runs in a directory of its own, with t.db as the default database."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="latune-test-")
        self.addCleanup(directory.cleanup)
        self.dir = Path(directory.name)
        self.env = {**os.environ, "LATUNE_DB": str(self.dir / "t.db")}

    def run_program(self, *command, status=0, env=None):
        result = subprocess.run(
            [str(part) for part in command],
            cwd=self.dir,
            env={**self.env, **(env or {})},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def latune(self, *arguments, **options):
        return self.run_program(LATUNE, *arguments, **options)

    def sql(self, statement, *parameters, db="t.db"):
        with contextlib.closing(sqlite3.connect(self.dir / db)) as connection, connection:
            return connection.execute(statement, parameters).fetchall()

    def count(self, rows, db="t.db"):
        return self.sql(f"SELECT count(*) FROM {rows}", db=db)[0][0]

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.dir.rglob("*")}

    def refuses(self, arguments, status, *parts, env=None):
        """The command must fail with one line that has the parts, and change no file."""
        before = self.files()
        result = self.latune(*arguments, status=status, env=env)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertEqual(result.stdout, "")
        for part in parts:
            self.assertIn(part, result.stderr)
        self.assertEqual(self.files(), before)
