"""Synthetic kernels with planted faults, and a test case that gives each test its own database."""

import importlib.util
import logging
import os
import sys
import time
from unittest import mock

from support import LINGER, SKIPPED, Case

if not importlib.util.find_spec("numpy"):
    print("skipped: needs NumPy")
    sys.exit(SKIPPED)

import numpy as np

# It is faster the larger U is. If U is FAULTY, then FAULT happens.
SCALE = (
    LINGER
    + """
#ifndef FAULTY
#define FAULTY 0
#define FAULT
#endif
void scale(float *out, float *in, float factor, int n) {
  linger(1600 / U);
  for (int i = 0; i < n; i++) out[i] = factor * in[i];
  if (U == FAULTY) { FAULT; }
}
"""
)
KNOBS = {"U": [1, 2, 4, 8]}
N = 100


def linger(u):
    end = time.perf_counter() + 0.0016 / u
    while time.perf_counter() < end:
        pass


def planted(u, fault):
    return [f"-DFAULTY={u}", f"-DFAULT={fault}"]


def scale_arguments():
    return [np.zeros(N, np.float32), np.arange(N, dtype=np.float32), np.float32(3), np.int32(N)]


class PythonCase(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, self.env))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.dir)
        self.enterContext(mock.patch.object(logging, "lastResort", logging.NullHandler()))

    def enterContext(self, manager):  # which Python 3.10 lacks
        self.addCleanup(manager.__exit__, None, None, None)
        return manager.__enter__()

    def script(self, text, **options):
        """Runs Python in another process."""
        path = os.pathsep.join([os.path.dirname(__file__), os.environ["PYTHONPATH"]])
        (self.dir / "script.py").write_text(text)
        return self.run_program(sys.executable, "script.py", env={"PYTHONPATH": path}, **options)
