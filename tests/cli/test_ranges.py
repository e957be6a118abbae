"""The ranges that a sweep over sizes names. They turn on a difference of 1.5 %, so this runs alone."""

import json
import unittest

from test_sizes import SizesCase

# Each of A = 1, 2 and 3 wins one size, and 4 is a close second at them all. 5 wins the larger two.
STEPS = "n > 350 ? (A == 5 ? 20 : 40) : A == n / 100 ? 20 : A == 4 ? 20.3 : 40"


class Ranges(SizesCase):
    def sweep_steps(self, value="i"):
        return self.sweep(STEPS, "100,500,200,400,300", "--knob", "A=0:5:1", value=value)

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
