"""A job that is stopped for longer than its deadlines, and then goes on."""

import os
import signal
import subprocess
import time
import unittest

from summing import SourceCase
from support import LATUNE

# Synthetic: U=2 gives its process group, once, and then takes 0.1 s of a running process.
SOURCE = """#include <stdio.h>
#include <unistd.h>
void k(int *out) {
  *out = 1;
  if (U != 2 || rename("armed", "taken") != 0) return;
  FILE *file = fopen("taken", "w");
  fprintf(file, "%d", getpgrp());
  fclose(file);
  rename("taken", "group");
  for (int i = 0; i < 10; i++) usleep(10000);
}
"""
# Synthetic: a compiler that takes no time, by which the pace is set, but does the same for U=2.
COMPILER = """#!/bin/sh
case " $* " in *" -DU=2 "*) if mv armed taken 2>/dev/null; then
  cut -d' ' -f5 /proc/$$/stat > taken && mv taken group
  for i in 1 2 3 4 5; do sleep 0.02; done
fi ;; esac
exec cc "$@"
"""
# Synthetic: for U=3 it waits until latune has paused and resumed it, and then stops again, as a
# compiler's child does that missed the signal to go on.
STRAGGLER = """#!/bin/sh
case " $* " in *" -DU=3 "*) if mv armed taken 2>/dev/null; then
  trap 'resumed=yes' CONT
  for i in $(seq 1000); do [ "$resumed" ] || sleep 0.01; done
  [ "$resumed" ] && touch stopped && kill -STOP $$
fi ;; esac
exec cc "$@"
"""
SWEEP = "sweep --device cpu --source k.c --kernel k --knob U=1,2 --arg out:int:1 --retune"


class Suspension(SourceCase):
    def suspend(self, whom, seconds):
        self.write("armed", "")
        process = subprocess.Popen(
            [LATUNE, *SWEEP.split(), "--deadline", "1"],
            cwd=self.dir,
            env=self.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        while not (self.dir / "group").exists():
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        everyone = {"parent": process.pid, "worker": -int((self.dir / "group").read_text())}
        for number, pause in (signal.SIGSTOP, seconds), (signal.SIGCONT, 0):
            for name in whom:
                os.kill(everyone[name], number)
            time.sleep(pause)
        self.assertEqual(process.wait(120), 0)
        self.assertEqual(self.statuses(), {1: "ok", 2: "ok"}, whom)
        (self.dir / "group").unlink()

    def test_a_trial_does_not_time_out(self):
        self.write("k.c", SOURCE)
        for whom in ["parent"], ["worker"], ["parent", "worker"]:
            self.suspend(whom, 1.5)

    def test_nor_does_a_compile(self):
        """Its deadline is a hundred times what the default's compile took."""
        self.write("k.c", "void k(int *out) { *out = 1 + 0 * U; }")
        self.write("compiler", COMPILER)
        os.chmod(self.dir / "compiler", 0o755)
        self.env["CC"] = str(self.dir / "compiler")
        self.latune(*SWEEP.split())
        [(default_us,)] = self.sql("SELECT max(compile_us) FROM trial")
        for whom in ["worker"], ["parent", "worker"]:
            self.suspend(whom, 1.5 + 120e-6 * default_us)

    def test_a_compiler_that_stays_stopped_after_a_pause_is_woken(self):
        self.write("k.c", "void k(int *out) { *out = U > 0; }\n")
        self.write("straggler", STRAGGLER)
        self.write("armed", "")
        (self.dir / "straggler").chmod(0o755)
        command = [LATUNE, *SWEEP.replace("U=1,2", "U=1,2,3").split(), "--jobs", "2"]
        self.run_program("timeout", "-k1", "30", *command, env={"CC": str(self.dir / "straggler")})
        self.assertTrue((self.dir / "stopped").exists())
        self.assertEqual(self.statuses(), {1: "ok", 2: "ok", 3: "ok"})


if __name__ == "__main__":
    unittest.main()
