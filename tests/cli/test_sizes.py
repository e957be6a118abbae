"""Sweeps over several sizes: what they share, and the ranges that they name."""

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
# Each of A = 1, 2 and 3 wins one size, and 4 is a close second at them all. 5 wins the larger two.
STEPS = "n > 350 ? (A == 5 ? 20 : 40) : A == n / 100 ? 20 : A == 4 ? 20.3 : 40"


class Sizes(Case):
    def sweep(self, time, volumes, *flags, value="i"):
        (self.dir / "spin.c").write_text(SOURCE % (time, value))
        command = "sweep --device cpu --source spin.c --kernel spin --arg out:int:SIZE_X"
        return self.latune(*command.split(), "--arg", "int:SIZE_X", "--volume", volumes, *flags)

    def sweep_steps(self, value="i"):
        return self.sweep(STEPS, "100,500,200,400,300", "--knob", "A=0:5:1", value=value)

    def ranges(self, done):
        lines = done.stdout.split("\n\n")[-1].splitlines()[1:]
        return [(line.split(",")[0].strip(), line.split(": ")[1]) for line in lines]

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

    def test_a_range_may_go_to_one_that_wins_nowhere(self):
        expected = [("100 to 300", "A=4"), ("400 to 500", "A=5")]
        self.assertEqual(self.ranges(self.sweep_steps()), expected)
        self.assertEqual(self.ranges(self.sweep_steps()), expected)

    def test_a_runner_up_is_checked_as_a_winner_is(self):
        ranges = self.ranges(self.sweep_steps(value="A == 4 && n % 100 ? 0 : i"))
        self.assertEqual([settings for _, settings in ranges], ["A=1", "A=2", "A=3", "A=5"])

    def test_the_header_picks_by_range_and_still_has_each_winner(self):
        self.sweep_steps()
        self.latune("export", "--format", "header", "--out", "tuned.h")
        [(device,)] = self.sql("SELECT DISTINCT device FROM tunings")
        calls = {("range", size): 4 for size in (7, 100, 250, 300)}
        calls |= {("range", 390): 5, ("pick", 200): 2, ("pick", 250): 0, ("nearest", 210): 2}
        body = "".join(
            f'printf("%d ", tuned_{name}_spin({json.dumps(device)}, {size})->knob_A);'
            for name, size in calls
        )
        program = f'#include <stdio.h>\n#include "tuned.h"\nint main(void) {{{body}}}'
        (self.dir / "use.c").write_text(program)
        self.run_program("cc", "use.c")
        printed = self.run_program("./a.out").stdout
        self.assertEqual(list(map(int, printed.split())), list(calls.values()))

    def test_the_report_has_the_ranges_and_their_plot(self):
        self.sweep_steps()
        self.latune("report", "--out", "report")
        [page] = (self.dir / "report").rglob("kernel-*.html")
        self.assertRegex(
            page.read_text(), r"<td>1<td>100<td>300<td>.*\n<tr><td>2<td>400<td>500<td>"
        )
        self.assertIn("time-against-size", page.read_text())


if __name__ == "__main__":
    unittest.main()
