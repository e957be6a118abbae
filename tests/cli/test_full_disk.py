"""Every writer on a disk that is full: a small tmpfs, in a mount namespace of the test's own."""

import os
import shutil
import subprocess
import sys
import unittest

import spaces
from support import SKIPPED, Case, run_or_skip

NAMESPACE = ["unshare", "--map-root-user", "--mount"]
FULL = "No space left on device"


class FullDisk(Case):
    def setUp(self):
        super().setUp()
        spaces.import_cache(self)
        self.disk = self.dir / "disk"
        self.disk.mkdir()
        if subprocess.call(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", self.disk]):
            self.skipTest("a tmpfs cannot be mounted")
        self.addCleanup(subprocess.call, ["umount", self.disk])

    def leave_free(self, size):
        (self.disk / "filler").write_bytes(b"")
        (self.disk / "filler").write_bytes(bytes(shutil.disk_usage(self.disk).free - size))

    @unittest.skipUnless(shutil.which("gnuplot"), "gnuplot is not installed")
    def test_a_report_that_does_not_fit_leaves_the_last_one(self):
        for name in ("svg", "png", "pdf"):
            command = ["report", "--out", "disk/out", "--format", name]
            self.latune(*command)
            size = shutil.disk_usage(self.disk).used
            for free in (0, size * 3 // 4, size - 8192):
                self.leave_free(free)
                self.refuses(command, 1, FULL)
            (self.disk / "filler").unlink()

    def test_a_file_that_does_not_fit_leaves_the_last_one(self):
        (self.dir / "k.c").write_text("void k(float *x) { *x = U; }")
        problem = ["--source", "k.c", "--kernel", "k", "--volume", 1, "--arg", "out:float:1"]
        (self.disk / "link").symlink_to("old")
        for command in (
            ["export", "--format", "csv", "--out"],
            ["replay", "--repeats", 1, "--db", "copy.db", "--trace"],
            ["sweep", *problem, "--knob", "U=1,2", "--write-problem"],
        ):
            for name in "old", "filler":
                (self.disk / name).unlink(missing_ok=True)
            shutil.copy(self.dir / "t.db", self.dir / "copy.db")
            self.latune(*command, "disk/old")
            (self.dir / "copy.db").unlink()
            self.leave_free(0)
            before = self.files()
            for target in ("disk/old", "disk/link", "disk/new"):
                shutil.copy(self.dir / "t.db", self.dir / "copy.db")
                result = self.latune(*command, target, status=1)
                self.assertIn(f"cannot write {target}: {FULL}", result.stderr)
                (self.dir / "copy.db").unlink()
                self.assertEqual(self.files(), before)
        (self.disk / "filler").unlink()
        (self.disk / "old").write_text("")
        self.latune(*command, "disk/link")
        self.assertTrue((self.disk / "link").is_symlink())
        self.assertIn("KernelSpecification", (self.disk / "old").read_text())


if __name__ == "__main__":
    if sys.argv[1:] == ["inside"]:
        run_or_skip()
    if not shutil.which("unshare") or subprocess.call([*NAMESPACE, "true"]):
        print("skipped: there are no mount namespaces")
        sys.exit(SKIPPED)
    os.execvp("unshare", [*NAMESPACE, sys.executable, __file__, "inside"])
