"""How a script's time is spent: its samples, its compilers and its limit, on the CPU device."""

import os
import statistics
import time
import unittest
from pathlib import Path

import latune
from synthetic import PythonCase, np

PAUSE = """#include <unistd.h>
void pause_for(float *out) { usleep(1000 * U * U), out[0] = 1; }"""

SLOW_COMPILER = """#!/bin/sh
case " $* " in *-DU=2\\ *) mkdir "$0.slept" 2>/dev/null && sleep $SECONDS_OF_DELAY ;; esac
exec cc "$@"
"""


def tune(values, **options):
    arguments = [np.zeros(1, np.float32)]
    return latune.tune_kernel(
        "pause_for", PAUSE, 1, arguments, {"U": values}, quiet=True, **options
    )


class Samples(PythonCase):
    def test_iterations_is_an_upper_bound(self):
        rows, env = tune([2, 1, 3, 4, 5, 6, 7], iterations=5)
        self.assertEqual([row["samples"] for row in rows], [len(row["times"]) for row in rows])
        self.assertEqual(max(row["samples"] for row in rows), 5)
        self.assertEqual((env["best_config"]["U"], env["best_config"]["samples"]), (1, 5))
        self.assertAlmostEqual(
            env["best_config"]["time"], statistics.median(env["best_config"]["times"])
        )
        self.assertEqual(rows[-1]["samples"], 1)

    def test_iterations_may_be_exact(self):
        for options in {"iterations": 6, "exact_iterations": True}, {"iterations": 2}:
            for row in tune([2, 1, 3], **options)[0]:
                self.assertEqual(len(row["times"]), options["iterations"])
                self.assertGreaterEqual(min(row["times"]), row["U"] ** 2)


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "one compiler can only wait")
class SlowCompile(PythonCase):
    def tune_around_it(self, strategy, delay=60, **limits):
        compiler = Path("slow-cc").absolute()
        compiler.write_text(SLOW_COMPILER.replace("$SECONDS_OF_DELAY", str(delay)))
        compiler.chmod(0o755)
        start = time.monotonic()
        rows, _ = tune(
            [1, 2, 3, 4, 5], compiler=str(compiler), strategy=strategy, strategy_options=limits
        )
        self.assertLess(time.monotonic() - start, 30)
        return {row["U"] for row in rows if "__error__" not in row}

    def test_it_holds_up_neither_the_others_nor_the_time_limit(self):
        self.assertEqual(self.tune_around_it("brute_force", time_limit=5), {1, 3, 4, 5})

    def test_a_budget_is_filled_without_it(self):
        self.assertEqual(self.tune_around_it("auto", max_fevals=4), {1, 3, 4, 5})

    def test_quick_compiles_do_not_use_up_a_budget_before_a_somewhat_slower_one(self):
        self.assertIn(2, self.tune_around_it("auto", delay=0.8, max_fevals=4))


if __name__ == "__main__":
    unittest.main()
