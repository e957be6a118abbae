import unittest

from support import MPIRUN, Case, run_or_skip, skip_without_gpu

from examples import EXAMPLES


class Ranks(Case):
    @unittest.skipUnless((EXAMPLES / "ranks").exists(), "needs MPI")
    def test_two_ranks_on_one_card_get_the_sum_that_the_cpu_gets(self):
        sums = {}
        for device in ("0", "cpu"):
            job = [*MPIRUN, "-n", 2, EXAMPLES / "ranks"]
            lines = self.run_program(*job, env={"LATUNE_DEVICE": device}).stdout.splitlines()
            self.assertEqual(lines, [lines[0]] * 2)
            sums[device] = lines[0].split(",")[0]
        self.assertEqual(sums["0"], sums["cpu"])
        self.assertEqual(self.count("tunings WHERE arch LIKE 'sm_%'"), 1)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
