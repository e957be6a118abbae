"""Listing the points that restrictions allow."""

import itertools
import os
import signal
import threading

import latune
from support import run_or_skip
from synthetic import PythonCase, np

KNOBS = {
    "a": list(range(17)),
    "b": [-3, 2.5, 7],
    "c": ["x", "y", "1"],
    "d": [False, True],
    "e": list(range(9)),
}


class Restrictions(PythonCase):
    def allowed(self, restrictions, knobs=KNOBS):
        """No knob changes the code, so there is little to compile or time."""
        source = "void f(float *y) { *y = 1; }"
        results, _ = latune.tune_kernel(
            "f",
            source,
            1,
            [np.zeros(1, "f4")],
            knobs,
            restrictions=restrictions,
            quiet=True,
            strategy="brute_force",
        )
        return sorted(tuple(row[name] for name in knobs) for row in results)

    def test_callables_allow_exactly_the_points_at_which_they_are_true(self):
        def spoils_its_point(p):
            return p.pop("e") in (0, 8) and list(p) == ["a", "b", "c", "d"]

        def by_point(p):
            return [p["c"]] * (p["a"] % 8 == 0 and p["e"] < 9 and p["d"] is (p["a"] > 0))

        def by_names(c, b):
            return np.bool_(c == "1" if isinstance(b, float) else b < 0 and c == "x")

        points = (
            dict(zip(KNOBS, each, strict=True)) for each in itertools.product(*KNOBS.values())
        )
        expected = [
            tuple(p.values())
            for p in points
            if spoils_its_point(dict(p)) and by_point(p) and by_names(p["c"], p["b"])
        ]
        self.assertEqual(len(expected), 12)
        self.assertEqual(self.allowed([spoils_its_point, by_point, by_names]), sorted(expected))

    def test_a_callable_meets_only_what_the_earlier_restrictions_allow(self):
        restrictions = ["a != 0", lambda a: a != 1, lambda a: 6 % (a * (a - 1)) == 0]
        self.assertEqual(self.allowed(restrictions, {"a": [2, 0, 1, 3, 4]}), [(2,), (3,)])

    def test_any_exception_is_raised_as_it_is(self):
        with self.assertRaises(StopIteration):
            self.allowed(lambda a: a < 16 or next(iter([])))

    def test_a_signal_ends_a_long_listing(self):
        """Each of these would take hours. The larger space is counted as the kernel is made."""
        for switches in 24, 40:
            knobs = {f"k{i}": [0, 1] for i in range(switches)}
            slow = f"sum([i for i in range(20000)]) + abs({'+'.join(knobs)}) > 0"
            timer = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGUSR1))
            self.addCleanup(
                signal.signal,
                signal.SIGUSR1,
                signal.signal(signal.SIGUSR1, signal.default_int_handler),
            )
            with self.assertRaises(KeyboardInterrupt):
                timer.start()
                self.allowed(slow, knobs)


if __name__ == "__main__":
    run_or_skip()
