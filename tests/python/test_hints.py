"""Hints for the compiler in a program's launches, on the CPU device."""

import unittest

import latune
from support import LINGER
from synthetic import PythonCase, np

N = 64
# It is synthetic: it is faster with the macro, and reports that in `mark` for one special input. So
# no check can tell the two apart, and only the rule about overlaps keeps the hint away.
SOURCE = (
    LINGER
    + """#ifdef LATUNE_RESTRICT
#define HINTED 1
#else
#define HINTED 0
#endif
typedef struct { float *pointer; } holder;
void twice(float *out, const float *in, int *mark MORE) {
  *mark = in[0] == 12345 ? 1 + HINTED : 3;
  for (int i = 0; i < SIZE; i++) out[i] = 2 * in[i];
  linger(HINTED ? 200 : U == 2 ? 1000 : 2000);
}
"""
)
KNOBS = {"U": [1, 2]}


def source(more=""):
    return f"#define SIZE {N}\n#define MORE {more}\n{SOURCE}"


def kernel_of(more="", **options):
    return latune.Kernel(
        "twice", source(more), KNOBS, **{"outputs": [0, 2], "tuning_seconds": 20, **options}
    )


def runs_hinted(kernel, shift=N, size=N, more=()):
    """Calls it twice, with `in` so many elements after `out`, and tells which code ran last."""
    for first in 1, 12345:
        memory, mark = np.arange(3 * N, dtype=np.float32), np.zeros(1, np.int32)
        memory[shift] = first
        kernel(N, memory[:size], memory[shift : shift + size], mark, *more)
    return {1: False, 2: True}[int(mark[0])]


class Hints(PythonCase):
    def test_a_restricted_winner_never_meets_buffers_that_overlap(self):
        kernel = kernel_of()
        self.assertTrue(runs_hinted(kernel))
        for each in kernel, kernel_of(policy="error"), kernel_of(policy="nearest"):
            for shift in 0, 4, N - 1:
                self.assertFalse(runs_hinted(each, shift))
                self.assertEqual(each.info().params, {"U": 2})
            self.assertTrue(runs_hinted(each))

    def test_buffers_that_overlap_are_tuned_without_it(self):
        self.assertFalse(runs_hinted(kernel_of(), shift=4))
        self.assertEqual([row["params"] for row in latune.tunings()], [{"U": 2}])

    def test_a_close_size_takes_the_hints_along_unless_it_overlaps(self):
        self.assertTrue(runs_hinted(kernel_of()))
        self.assertTrue(runs_hinted(kernel_of(tuning_seconds=1e-3), shift=N + 4, size=N + 1))
        self.assertFalse(runs_hinted(kernel_of(), shift=4, size=N + 2))

    def test_a_struct_may_hide_a_pointer(self):
        holder = np.zeros((), [("pointer", np.uint64)])[()]
        self.assertFalse(runs_hinted(kernel_of(", holder more"), more=[holder]))

    def test_a_miss_with_no_time_to_spare_tries_none(self):
        self.assertFalse(runs_hinted(kernel_of(tuning_seconds=1e-3)))

    def test_tune_kernel_keeps_to_the_scripts_knobs(self):
        arguments = [np.zeros(N, np.float32), np.arange(N, dtype=np.float32), np.zeros(1, np.int32)]
        results, _ = latune.tune_kernel("twice", source(), N, arguments, KNOBS, quiet=True)
        self.assertEqual([row["U"] for row in results], [1, 2])
        self.assertEqual([row["params"] for row in latune.tunings()], [{"U": 2}])
        self.assertIn("RESTRICT", kernel_of().tune(N, *arguments, quiet=True).compiler_flags)


if __name__ == "__main__":
    unittest.main()
