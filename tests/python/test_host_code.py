"""Kernel Tuner's host code, which nvcc compiles. These functions leave the GPU alone."""

import shutil
import sys
import unittest

import latune
from latune._kernel_tuner.host_code import is_pinned
from support import SKIPPED
from synthetic import PythonCase, np

VALUES = np.arange(100, dtype=np.float32)
DOUBLE = """__global__ void unused() {}
extern "C" float twice(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++) out[i] = (U == 3 ? 3 : 2) * in[i];
  return U == 4 ? -1 : 8.0f / U;
}"""


def tune(source, knobs, **options):
    arguments = [0 * VALUES, VALUES, np.int32(VALUES.size)]
    options |= {"answer": [2 * VALUES, None, None], "lang": "C", "quiet": True}
    return latune.tune_kernel("twice", source, VALUES.size, arguments, knobs, **options)


class PinnedMemoryPointer(bytearray):
    """Has the name of CuPy's class."""


class HostCode(PythonCase):
    def test_it_is_checked_and_has_the_time_that_it_returns(self):
        with self.assertLogs("latune", "WARNING") as logs:
            rows, env = tune(DOUBLE, {"U": [1, 2, 3, 4]}, compiler_options=["-arch=sm_20"])
        self.assertIn("no longer takes -arch=sm_20", logs.output[0])
        rows = {row["U"]: row for row in rows}
        self.assertAlmostEqual(rows[1]["time"], 8, delta=0.1)
        self.assertAlmostEqual(rows[2]["time"], 4, delta=0.1)
        self.assertEqual(rows[3]["status"], "wrong")
        self.assertIn("its launch failed", rows[4]["detail"])
        self.assertEqual(env["best_config"]["U"], 2)

    def test_one_that_returns_nothing_is_timed_by_the_clock(self):
        source = """#include <unistd.h>
        void twice(float *out, const float *in, int n) noexcept {
          for (int i = 0; i < n; i++) out[i] = 2 * in[i];
          usleep(3000);
        }"""
        (row,), _ = tune(source, {"U": [1]}, compiler="nvcc")
        self.assertGreaterEqual(row["time"], 3)

    def test_a_cuda_file_gets_its_grid_its_headers_and_knobs_with_commas(self):
        (self.dir / "code").mkdir()
        (self.dir / "code/last.h").write_text("const int listed[] = {LIST};")
        (self.dir / "code/shape.cu").write_text(
            '#include "last.h"\n'
            "float shape(int *out) { out[0] = dim3(grid_size_x).x, out[1] = listed[1]; return 1; }"
        )
        (out,) = latune.run_kernel(
            "shape",
            self.dir / "code/shape.cu",
            1000,
            [np.zeros(2, np.int32)],
            {"block_size_x": 64, "LIST": "5, 7"},
            lang="C",
        )
        self.assertEqual(out.tolist(), [16, 7])

    def test_a_view_of_page_locked_memory_is_known_as_such(self):
        locked = np.ndarray(8, np.int32, PinnedMemoryPointer(32))
        arrays = [locked, locked[2:], np.frombuffer(locked.data), locked.copy(), VALUES[2:]]
        self.assertEqual([is_pinned(each) for each in arrays], [True, True, True, False, False])


if __name__ == "__main__":
    if not shutil.which("nvcc"):
        sys.exit(SKIPPED)
    unittest.main()
