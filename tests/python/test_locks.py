"""Ctrl-C while the package waits for a locked database."""

import logging
import os
import signal
import sqlite3
import threading
import time
import unittest

import latune
from synthetic import KNOBS, SCALE, N, PythonCase, scale_arguments


class Interrupter(logging.Handler):
    def emit(self, record):
        if "locked" in record.getMessage():
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()


class Locks(PythonCase):
    def setUp(self):
        super().setUp()
        self.addCleanup(
            signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        self.tune(N - 1)
        self.holder = sqlite3.connect("t.db", isolation_level=None)
        self.addCleanup(self.holder.close)

    def tune(self, size):
        latune.tune_kernel("scale", SCALE, size, scale_arguments(), KNOBS, quiet=True)

    def assert_interrupted(self, call):
        start = time.monotonic()
        with self.assertRaises(KeyboardInterrupt):
            call()
        self.assertLess(time.monotonic() - start, 60)
        self.holder.rollback()

    def test_tuning_says_what_it_waits_for_stops_and_loses_nothing(self):
        logger, handler = logging.getLogger("latune"), Interrupter()
        logger.addHandler(handler)
        self.addCleanup(logger.removeHandler, handler)
        self.holder.execute("BEGIN IMMEDIATE")
        self.assert_interrupted(lambda: self.tune(N))
        self.assertEqual(len(latune.trials()), 2 * len(KNOBS["U"]))

    def test_reading_stops(self):
        self.holder.execute("BEGIN EXCLUSIVE")
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        self.assert_interrupted(latune.trials)


if __name__ == "__main__":
    unittest.main()
