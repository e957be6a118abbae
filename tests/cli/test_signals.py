"""Ctrl-C and its kin leave no temporary file, and what was there before stays."""

import os
import select
import signal
import subprocess
import time
import unittest

import spaces
from support import LATUNE, SMALL, Case

ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def heed_signals():
    for number in ENDING:
        signal.signal(number, signal.SIG_DFL)


class Signals(Case):
    def start(self, *arguments, env=None):
        process = subprocess.Popen(
            [LATUNE, *map(str, arguments)],
            cwd=self.dir,
            env={**self.env, **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            preexec_fn=heed_signals,
        )
        self.addCleanup(process.stdout.close)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def await_file(self, pattern, process):
        while not list(self.dir.glob(pattern)):
            self.assertIsNone(process.poll())
            time.sleep(0.005)

    def stop(self, process, number):
        """Gives the exit status, once all that the command started have closed its output too."""
        process.send_signal(number)
        self.assertTrue(select.select([process.stdout], [], [], 30)[0])
        process.communicate(timeout=30)
        return process.returncode

    def stalling_tool(self, name, first):
        tool = self.dir / "bin" / name
        tool.parent.mkdir()
        tool.write_text(f'#!/bin/sh\n{first}\ntouch "{self.dir}/started"\nexec sleep 100\n')
        tool.chmod(0o755)
        return {"PATH": f"{tool.parent}:{os.environ['PATH']}"}

    def own_sweep(self):
        (self.dir / "k.c").write_text("void k(float *x) { *x = U; }")
        command = ["sweep", "--source", "k.c", "--kernel", "k", "--volume", 1]
        return [*command, "--arg", "out:float:1", "--knob", "U=1,2", "--jobs", 1]

    def test_a_report(self):
        spaces.import_cache(self)
        env = self.stalling_tool("gnuplot", "")
        (self.dir / "old/latune-report").mkdir(parents=True)
        (self.dir / "old/index.html").write_text("<!DOCTYPE html><title>latune report</title>")
        before = self.files()
        for number in ENDING:
            for out in ("old", "new"):
                process = self.start("report", "--out", out, env=env)
                self.await_file("started", process)
                self.assertEqual(self.stop(process, number), -number)
                (self.dir / "started").unlink()
                self.assertEqual(self.files(), before)

    def test_a_trace(self):
        spaces.import_cache(self)
        self.latune("replay", "--repeats", 1, "--trace", "trace")
        before = self.files()
        for number in ENDING:
            process = self.start("replay", "--repeats", 50000, "--trace", "trace")
            self.await_file("*.tmp", process)
            self.assertEqual(self.stop(process, number), -number)
            self.assertEqual(self.files(), before)

    def test_a_compiler_at_work(self):
        env = self.stalling_tool("slow-cc", "mktemp")
        (self.dir / "tmp").mkdir()
        env |= {"CC": "slow-cc", "TMPDIR": str(self.dir / "tmp")}
        for number in ENDING:
            process = self.start(*self.own_sweep(), env=env)
            self.await_file("started", process)
            self.assertNotEqual(self.stop(process, number), 0)
            (self.dir / "started").unlink()
            self.assertEqual(list((self.dir / "tmp").iterdir()), [])

    def test_compacting_deletes_what_a_killed_writer_left_long_ago(self):
        self.latune("sweep", *SMALL, "--block", 32, "--db", "d/")
        ours, recent = "a.latune.0123456789ab.tmp", "b.latune.0123456789ab.tmp"
        for name in (ours, recent, "mine.tmp"):
            (self.dir / "d" / name).write_text("half")
            if name != recent:
                os.utime(self.dir / "d" / name, (0, 0))
        self.latune("merge", "d", "--db", "d")
        self.assertEqual({path.name for path in self.dir.glob("d/*.tmp")}, {recent, "mine.tmp"})

    def test_compiling_deletes_what_a_killed_program_left_in_the_cache(self):
        left = self.dir / "latune/cubins/entry.0123456789ab.tmp"
        left.parent.mkdir(parents=True)
        left.write_text("half")
        os.utime(left, (0, 0))
        self.latune(*self.own_sweep(), env={"XDG_CACHE_HOME": str(self.dir)})
        self.assertFalse(left.exists())


if __name__ == "__main__":
    unittest.main()
