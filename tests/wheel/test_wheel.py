"""Installs what scripts/wheel built, outside the checkout, and uses it. scripts/soak runs this."""

import json
import re
import shutil
import sys
import unittest
import zipfile

from support import ROOT, Case

(WHEEL,) = ROOT.glob("build-wheel/dist/*.whl")
BROUGHT = r"\S*lib(?:sqlite3|json-c|gomp)\S*"
TUNING = '''
import numpy, latune
source = """#include <omp.h>
void add(float *y, float *x, int n) {
  #pragma omp parallel for
  for (int i = 0; i < n; i += STEP) y[i] += x[i];
}"""
knobs, x, y = {"STEP": [1, 2]}, numpy.ones(64, "f"), numpy.ones(64, "f")
rows, _ = latune.tune_kernel("add", source, 64, [y, x, numpy.int32(64)], knobs, quiet=True)
add = latune.Kernel("add", source, knobs, updates=[0], policy="error")
add(64, y, x, 64)
assert (rows[1]["status"], y.sum(), add.info().origin) == ("wrong", 128, "exact")
print(open("/proc/self/maps").read())
'''


class Wheel(Case):
    def setUp(self):
        super().setUp()
        self.env.pop("PYTHONPATH", None)
        self.run_program(sys.executable, "-m", "venv", "env")
        self.run_program("env/bin/pip", "install", "--no-compile", WHEEL)
        (self.native,) = self.dir.glob("env/lib/*/site-packages/latune/native")

    def test_it_needs_nothing_of_the_system_but_what_glibc_2_28_has(self):
        shown = self.run_program(ROOT / "build-wheel/tools/bin/auditwheel", "show", WHEEL).stdout
        tag = re.search(r'platform tag: "manylinux_2_(\d+)', " ".join(shown.split()))
        self.assertLessEqual(int(tag[1]), 28)
        for name in ["liblatune.so", "latune", "latune-worker"]:
            listing = self.run_program("ldd", self.native / name).stdout
            found = re.findall(rf"{BROUGHT} => (\S+)", listing)
            self.assertGreaterEqual(len(found), 2)
            self.assertEqual([path for path in found if not path.startswith(str(self.dir))], [])
        with zipfile.ZipFile(WHEEL) as archive:
            for name in archive.namelist():
                self.assertFalse(str(ROOT).encode() in archive.read(name), name)

    def test_it_has_the_licence_of_each_library_that_it_brings(self):
        with zipfile.ZipFile(WHEEL) as archive:
            libraries = re.findall(r"/(lib[\w+-]+?)(?:-\w{8})?\.so", " ".join(archive.namelist()))
        self.assertEqual(set(libraries), {"liblatune", "libjson-c", "libgomp", "libsqlite3"})
        for name, words in [
            ("json-c", "Permission is hereby granted"),
            ("libgomp", "GCC RUNTIME LIBRARY EXCEPTION"),
            ("libgomp", "GNU GENERAL PUBLIC LICENSE"),
            ("libsqlite", "disclaims copyright"),
        ]:
            self.assertIn(words, (self.native / f"licenses/{name}.txt").read_text())

    def test_it_tunes_with_one_copy_of_each_library_and_reports(self):
        maps = self.run_program("env/bin/python", "-c", TUNING).stdout
        self.assertEqual(len(set(re.findall(BROUGHT, maps))), 3)
        shown = self.run_program("env/bin/latune", "show", "--format", "json").stdout
        self.assertEqual(json.loads(shown)[0]["params"], {"STEP": 1})
        report = "env/bin/latune", "report", "--out", "out"
        self.run_program(*report)
        self.assertTrue(list(self.dir.glob("out/*/*.svg")))
        refused = self.run_program(*report, status=1, env={"PATH": "env/bin"})
        self.assertIn("conda install -c conda-forge gnuplot", refused.stderr)

    def test_the_command_finds_its_worker_and_was_built_for_gpus(self):
        shutil.copytree(ROOT / "examples/problems", self.dir / "problems")
        sweep = "sweep --device cpu --problem problems/transpose.json --budget 2"
        self.run_program("env/bin/latune", *sweep.split())
        self.assertEqual(self.count("tunings"), 1)
        self.run_program("env/bin/pip", "install", "--no-compile", "nvidia-cuda-nvrtc-cu12")
        self.run_program("env/bin/latune", "check", "--arch", "sm_70", "--kernel", "axpy")

    def test_it_tunes_beside_an_sqlite_that_is_too_old(self):
        create = "micromamba create --yes --quiet --channel conda-forge --prefix ./old sqlite<3.27"
        self.run_program(*create.split())
        program = "import ctypes; ctypes.CDLL('old/lib/libsqlite3.so.0')" + TUNING
        maps = self.run_program("env/bin/python", "-c", program).stdout
        self.assertIn(str(self.native / "libsqlite3.so.0"), maps)
        self.assertEqual(self.count("tunings"), 1)


if __name__ == "__main__":
    unittest.main()
