"""A program under `latune advise` behaves as it does alone, and its captures do not outlast it."""

import json
import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import LATUNE, SMALL, Case

SHOW_DIRECTORY = 'cd "$LATUNE_CAPTURE_DIRECTORY"; echo secret >data; pwd'


class Program(Case):
    def start(self, script):
        command = [LATUNE, "advise", "--", "sh", "-c", script]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(command, cwd=self.dir, env=self.env, text=True, **pipes)

    def test_input_output_and_status_are_the_programs(self):
        process = self.start("cat; echo own >&2; exit 7")
        output, errors = process.communicate("typed")
        self.assertEqual((output, process.returncode), ("typed", 7))
        self.assertRegex(errors, "(?s)^own\n.*no kernel was seen")
        self.assertEqual(self.files(), {})

    def test_arguments_arrive_as_they_are(self):
        words = ["--db", "a b", "$HOME", "", "--"]
        result = self.latune("advise", "--", "printf", "[%s]", *words)
        self.assertEqual(result.stdout, "".join(f"[{word}]" for word in words))

    def test_the_advice_can_follow_the_programs_output(self):
        result = self.latune("advise", "--out", "-", "--format", "json", "--", "echo", "own")
        own, advice = result.stdout.split("\n", 1)
        self.assertEqual((own, json.loads(advice)["kernels"]), ("own", []))

    def test_a_signal_that_ends_the_program_ends_latune(self):
        self.latune("advise", "--", "sh", "-c", "kill -USR1 $$", status=-signal.SIGUSR1)

    def test_a_signal_to_latune_reaches_the_program(self):
        process = self.start("trap 'exit 5' TERM; echo ready; while :; do sleep 0.05; done")
        process.stdout.readline()
        process.terminate()
        process.communicate()
        self.assertEqual(process.returncode, 5)

    def test_a_program_that_cannot_run_gives_a_shells_status(self):
        self.refuses(["advise", "--", "./absent"], 127, "cannot run ./absent")
        (self.dir / "plain").touch()
        self.refuses(["advise", "--", "./plain"], 126, "Permission denied")

    def test_bad_options_are_refused_before_the_program_runs(self):
        (self.dir / "text").write_text("no database")
        self.latune("sweep", *SMALL)
        for options, status, part in [
            (["--format", "xml"], 2, "xml"),
            (["--limit", "0"], 2, "limit"),
            (["--db", "text"], 1, "text"),
            (["--out", "text/advice"], 1, "text"),
            (["--save", "text/saved"], 1, "text"),
            (["--db", "new.db", "--out", "new.db"], 2, "the database itself"),
            (["--out", "t.db"], 2, "the database itself"),
        ]:
            self.refuses(["advise", *options, "--", "touch", "ran"], status, part)

    def test_the_database_may_be_a_directory(self):
        for _ in ("new", "present"):
            ran = self.latune("advise", "--db", "tunings/", "--", "echo", "own")
            self.assertEqual(ran.stdout, "own\n")

    def test_captures_are_private_and_deleted(self):
        result = self.latune("advise", "--", "sh", "-c", f"{SHOW_DIRECTORY}; stat -c %a .")
        directory, mode = result.stdout.split()
        self.assertEqual(mode, "700")
        self.assertFalse(os.path.exists(directory))

    def test_captures_are_deleted_whatever_the_program_leaves_among_them(self):
        leaves = "mkfifo pipe; mkdir folder; touch empty folder/file; ln -s nowhere link"
        result = self.latune("advise", "--", "sh", "-c", f"{SHOW_DIRECTORY}; {leaves}")
        self.assertFalse(os.path.exists(result.stdout.strip()))

    def test_captures_are_deleted_after_a_kill(self):
        process = self.start(f"{SHOW_DIRECTORY}; cat")
        directory = Path(process.stdout.readline().strip())
        self.assertTrue((directory / "data").exists())
        process.kill()
        process.communicate()
        deadline = time.monotonic() + 30
        while directory.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertFalse(directory.exists())


if __name__ == "__main__":
    unittest.main()
