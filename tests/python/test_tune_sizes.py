"""tune_sizes, of a Kernel and of a callable, on the CPU device."""

import time
import unittest

import latune
from synthetic import PythonCase, np

SOURCE = """#include <unistd.h>
void twice(float *y, const float *x, int n) {
  usleep(U == (n < 250 ? 2 : 4) ? 200 : 4000);
  for (int i = 0; i < n; i++) y[i] = 2 * x[i];
}
"""
LENGTHS = 300, 100, 400, 200
RANGES = [((100,), (200,), {"U": 2}), ((300,), (400,), {"U": 4})]


def arrays(n):
    return np.zeros(n, np.float32), np.arange(n, dtype=np.float32)


class TuneSizes(PythonCase):
    def check(self, found):
        self.assertEqual([each.winner["params"]["U"] for each in found.results], [4, 2, 4, 2])
        self.assertEqual([(each.first, each.last, each.params) for each in found.ranges], RANGES)

    def test_a_kernel_compiles_each_candidate_once_and_has_a_reference_at_each_size(self):
        kernel = latune.Kernel(
            "twice", SOURCE, {"U": [1, 2, 4]}, outputs=[0], reference=lambda y, x, n: 2 * x
        )
        calls = [(n, *arrays(n), n) for n in LENGTHS]
        self.check(kernel.tune_sizes(calls, quiet=True))
        self.assertFalse(any(call[1].any() for call in calls))
        kernel(*calls[1])
        self.assertEqual(kernel.info()[1:3], ("exact", {"U": 2}))
        self.assertLessEqual(kernel.info().compiles, 3)
        self.assertTrue(all(each.was_stored for each in kernel.tune_sizes(calls).results))

    def test_a_callable_runs_on_copies_of_each_size(self):
        @latune.autotune({"U": [1, 2, 4]}, outputs=["y"])
        def twice(y, x, U):
            time.sleep(2e-4 if U == (2 if len(x) < 250 else 4) else 4e-3)
            y[:] = 2 * x

        calls = list(map(arrays, LENGTHS))
        self.check(twice.tune_sizes(calls))
        self.assertFalse(any(y.any() for y, _ in calls))
        twice(*calls[0])
        self.assertEqual(twice.info()[1:3], ("exact", {"U": 4}))
        with self.assertRaisesRegex(latune.ArgumentError, "at least one call"):
            twice.tune_sizes([])


if __name__ == "__main__":
    unittest.main()
