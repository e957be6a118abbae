"""A sweep tries its winner at a size that nothing divides."""

import json
import struct
import unittest

from summing import SourceCase
from support import LINGER

# The larger U, the faster. Only up to SAFE is there a loop for the remainder.
SOURCE = (
    LINGER
    + """
void total(float *out, const float *in, int n) {
  float sum = 0;
  for (int i = 0; i < (U <= SAFE ? n : n - n % U); i++) sum += in[i];
  FAULT;
  *out = sum;
  linger(6400 / U);
}
"""
)
ARGUMENTS = ("out:float:1", "in:float:SIZE_X", "int:SIZE_X")


class AwkwardSizes(SourceCase):
    def sweep(self, *flags, knob="U=1,2,4,8", safe=2, fault="", arguments=ARGUMENTS, volume=4096):
        """Gives the winner's U."""
        self.write("total.c", SOURCE.replace("FAULT", fault))
        command = f"sweep --source total.c --kernel total --knob {knob} -DSAFE={safe} --retune"
        described = [part for argument in arguments for part in ("--arg", argument)]
        self.result = self.latune(*command.split(), "--volume", volume, *described, *flags)
        [(params,)] = self.sql("SELECT params FROM run ORDER BY id DESC LIMIT 1")
        return json.loads(params)["U"]

    def test_a_candidate_with_no_remainder_loop_is_wrong_and_the_next_one_wins(self):
        self.assertEqual(self.sweep(knob="U=1,2,4,8,16,32,64"), 2)
        self.assertEqual([u for u, status in self.statuses().items() if status == "ok"], [1, 2])
        for status, detail in self.sql("SELECT status, detail FROM trials WHERE status <> 'ok'"):
            self.assertEqual(status, "wrong")
            self.assertIn("at the size 4093, argument 1 differs", detail)
        self.assertRegex(self.result.stderr, "rejected: U=64 .* 4093.* a constraint")

    def test_a_crash_there_costs_only_that_candidate(self):
        self.assertEqual(self.sweep(safe=8, fault="if (U == 8 && n % 2) __builtin_trap()"), 4)
        self.assertEqual(self.statuses()[8], "wrong")

    def test_the_size_is_small_and_equal_extents_stay_equal(self):
        square = ("out:float:1", "in:float:SIZE_X*SIZE_Y", "int:SIZE_X")
        self.assertEqual(self.sweep(arguments=square, volume="2048x2048"), 2)
        self.assertIn("at the size 509x509", self.result.stderr)

    def test_a_constraint_in_the_extents_admits_it(self):
        self.assertEqual(self.sweep(), 2)
        self.assertEqual(self.sweep("--constraint", "U <= 2 || SIZE_X % U == 0"), 8)

    def test_the_size_is_skipped_where_it_proves_nothing(self):
        (self.dir / "in.bin").write_bytes(struct.pack("4096f", *range(4096)))
        out, _, count = ARGUMENTS
        varies = "static int turn; if (n % 2) sum += ++turn"
        self.assertEqual(self.sweep(), 2)
        self.assertEqual(self.sweep("--domain", "given"), 8)
        self.assertEqual(self.sweep(fault="if (n % 2) __builtin_trap()"), 8)
        self.assertEqual(self.sweep("--tolerance", "1e-4", fault=varies), 8)
        self.assertNotIn("another output", self.result.stderr)
        self.assertEqual(self.sweep(arguments=(out, "in:float:SIZE_X:file=in.bin", count)), 8)
        self.assertEqual(self.sweep(arguments=(out, "in:float:SIZE_X", "int:4096")), 8)
        expecting = (f"{out}:expect-fill=4096", "in:float:SIZE_X:fill=1", count)
        self.assertEqual(self.sweep(arguments=expecting), 8)


if __name__ == "__main__":
    unittest.main()
