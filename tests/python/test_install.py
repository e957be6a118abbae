"""Installs the last commit with pip, outside the checkout, and uses it."""

import json
import os
import re
import sys
import unittest
import zipfile

from manual import blocks
from support import ROOT, SKIPPED, Case

PROGRAM = """
import numpy, latune
source = "void add(float *y, float *x, int n) { for (int i = 0; i < n; i += STEP) y[i] += x[i]; }"
knobs, x, y = {"STEP": [1, 2]}, numpy.ones(64, "f"), numpy.ones(64, "f")
rows, _ = latune.tune_kernel("add", source, 64, [y, x, numpy.int32(64)], knobs, quiet=True)
add = latune.Kernel("add", source, knobs, updates=[0], policy="error")
add(64, y, x, 64)
print(rows[1]["status"], y.sum(), add.info().origin, latune.report("report").index.exists())
"""
UNOPTIMISED = "--config-settings=cmake.define.CMAKE_C_FLAGS_RELEASE=-O0"


class Install(Case):
    def setUp(self):
        super().setUp()
        self.env.pop("PYTHONPATH", None)
        self.run_program(sys.executable, "-m", "venv", "env")

    def pip(self, *arguments):
        self.run_program("env/bin/pip", "--disable-pip-version-check", *arguments)

    def use(self):
        printed = self.run_program("env/bin/python", "-c", PROGRAM).stdout
        self.assertEqual(printed, "wrong 128.0 exact True\n")
        shown = self.run_program("env/bin/latune", "show", "--format", "json").stdout
        self.assertEqual(json.loads(shown)[0]["params"], {"STEP": 1})

    def test_from_a_git_url_with_the_kernel_that_the_manual_adds(self):
        """Both need a whole build, so they share one."""
        clone = self.dir / "clone"
        self.run_program("git", "clone", ROOT, clone)
        (clone / "kernels/operations/axmy_norm.h").write_text(blocks("c formula")[0].text)
        with (clone / "kernels/operations.def").open("a") as table:
            table.write(blocks("c row")[0].text)
        git = "git -C clone -c user.name=test -c user.email=test@invalid".split()
        self.run_program(*git, "add", "kernels")
        self.run_program(*git, "commit", "--no-gpg-sign", "--no-verify", "-m", "Add axmy_norm")
        self.pip("install", "--no-compile", UNOPTIMISED, f"git+{clone.as_uri()}")
        self.use()
        check = "env/bin/latune check --device cpu --kernel axmy_norm".split()
        verdicts = self.run_program(*check).stdout
        self.assertEqual(len(re.findall(r"^axmy_norm .* ok$", verdicts, re.MULTILINE)), 3)

    @unittest.skipUnless(os.environ.get("LATUNE_ALL_INSTALLS"), "scripts/soak runs it")
    def test_from_a_wheel_with_nvidias_compiler(self):
        self.run_program("git", "clone", ROOT, "clone")
        self.pip("wheel", "--no-deps", UNOPTIMISED, "./clone")
        (wheel,) = self.dir.glob("latune-*-py3-none-*.whl")
        with zipfile.ZipFile(wheel) as archive:
            for name in archive.namelist():
                for path in (str(self.dir), "/usr/local/cuda/", "/targets/", "pip-build"):
                    self.assertFalse(path.encode() in archive.read(name), f"{name} has {path}")
        (self.dir / "clone").rename(self.dir / "elsewhere")
        self.pip("install", "--no-compile", wheel, "nvidia-cuda-nvrtc-cu12")
        self.use()
        # Of the compilers that it can find, only the wheel's still knows this architecture.
        compiled = self.run_program(
            "env/bin/latune", "check", "--arch", "sm_70", "--kernel", "axpy"
        )
        self.assertIn("site-packages/nvidia", compiled.stdout + compiled.stderr)


if __name__ == "__main__":
    if not (ROOT / ".git").exists():
        print("skipped: this is not a git checkout")
        sys.exit(SKIPPED)
    unittest.main()
