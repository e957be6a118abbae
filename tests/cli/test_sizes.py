"""Sweeps over several sizes, and what they share."""

import json
import unittest

from support import Case

# A launch spins for a time that is given, in units of 100 us, by an expression of the knobs and n.
SOURCE = """#include <stdlib.h>
#include <time.h>
static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return 1e4 * t.tv_sec + 1e-5 * t.tv_nsec;
}
void spin(int *out, int n) {
  const double end = now() + (%s);
  for (int i = 0; i < n; i++) out[i] = %s;
  while (now() < end) {}
}
"""


class SizesCase(Case):
    def sweep(self, time, volumes, *flags, value="i"):
        (self.dir / "spin.c").write_text(SOURCE % (time, value))
        command = "sweep --device cpu --source spin.c --kernel spin --arg out:int:SIZE_X"
        return self.latune(*command.split(), "--arg", "int:SIZE_X", "--volume", volumes, *flags)

    def ranges(self, done):
        lines = done.stdout.split("\n\n")[-1].splitlines()[1:]
        return [(line.split(",")[0].strip(), line.split(": ")[1]) for line in lines]


class Sizes(SizesCase):
    def test_the_search_is_carried_to_the_sizes_between_and_then_counts_as_finished(self):
        time = "3 + 2 * abs(A - n / 100) + 2 * abs(B - 12 + n / 100)"
        command = time, "100,400,800,1200", "--knob", "A=0:12:1", "--knob", "B=0:12:1"
        self.sweep(*command)
        rows = self.sql("SELECT volume, params, partial FROM tunings ORDER BY volume + 0")
        self.assertEqual(
            [(volume, json.loads(params), partial) for volume, params, partial in rows],
            [(f"{a}00", {"A": a, "B": 12 - a}, a in (4, 8)) for a in (1, 4, 8, 12)],
        )
        self.assertEqual(self.sweep(*command).stderr.count("tuned already"), 4)
        alone = self.sweep(time, "400", *command[2:])
        self.assertIn("from 169 candidates", alone.stderr)

    def test_a_budget_holds_at_each_size(self):
        done = self.sweep("3 + A", "100,200,300", "--knob", "A=0:20:1", "--budget", "3")
        self.assertEqual(self.sql("SELECT DISTINCT evaluated <= 6, budget FROM run"), [(1, 3)])
        self.assertEqual(self.ranges(done), [("100 to 300", "A=0")])


if __name__ == "__main__":
    unittest.main()
