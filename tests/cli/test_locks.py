"""A database that another process has locked."""

import select
import signal
import sqlite3
import subprocess
import unittest
from pathlib import Path

from support import LATUNE, SMALL, Case

from examples import EXAMPLES

SOURCE = "void k(float *x) { *x = 1 + 0 * U; }"
OWN = "sweep --device cpu --source k.c --kernel k --volume 1 --arg out:float:1 --knob U=1,2".split()
BUILT_IN = ["sweep", *SMALL, "--block", "32,64"]


class Locks(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "k.c").write_text(SOURCE)
        self.latune("sweep", *SMALL[:4], "--volume", "4^4", "--precision", "half", "--block", 32)
        self.holder = sqlite3.connect(self.dir / "t.db", isolation_level=None)
        self.addCleanup(self.holder.close)

    def keep_writers_out(self):
        self.holder.execute("BEGIN")
        self.holder.execute("SELECT * FROM trials").fetchone()

    def waiting(self, *arguments):
        """Starts a command, and returns once it has said what it waits for."""
        process = subprocess.Popen(
            [LATUNE, *arguments],
            cwd=self.dir,
            env=self.env,
            bufsize=0,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        for step in process.stderr.close, process.wait, process.kill:
            self.addCleanup(step)
        line = b"first"
        while b"t.db is locked" not in line:
            self.assertTrue(line and select.select([process.stderr], [], [], 60)[0])
            line = process.stderr.readline()
        return process

    def assert_stored(self, count):
        self.holder.rollback()
        self.latune("show")
        self.assertEqual(self.count("tunings"), count)
        self.assertFalse(Path(self.dir, "t.db-waiting").exists())

    def test_a_sweep_waits_aloud_and_then_stores_its_result(self):
        self.keep_writers_out()
        process = self.waiting(*OWN)
        self.holder.rollback()
        self.assertEqual(process.wait(60), 0)
        self.assertEqual((self.count("tunings"), list(self.dir.glob("t.db?*"))), (2, []))

    def test_neither_ctrl_c_nor_a_kill_during_the_wait_loses_the_result(self):
        for count, command, number in (2, OWN, signal.SIGINT), (3, BUILT_IN, signal.SIGKILL):
            self.keep_writers_out()
            process = self.waiting(*command)
            process.send_signal(number)
            self.assertNotEqual(process.wait(20), 0)
            self.assert_stored(count)

    def test_a_reader_waits_aloud_too(self):
        self.holder.execute("BEGIN EXCLUSIVE")
        process = self.waiting("show")
        self.holder.rollback()
        self.assertEqual(process.wait(60), 0)

    def test_a_program_that_ends_during_a_lock_warns_once_and_loses_nothing(self):
        self.holder.execute("BEGIN EXCLUSIVE")
        said = self.run_program(EXAMPLES / "first", env={"LATUNE_DEVICE": "cpu"}).stderr
        self.assertRegex(said, r"\A.*t.db is locked.*\n\Z")
        self.assert_stored(3)


if __name__ == "__main__":
    unittest.main()
