"""A sweep of a plainly written kernel finds --restrict."""

from support import Case, alone, run_or_skip, skip_without_gpu

# Unless the compiler knows that `sums` overlaps no input, each load waits for the store before it.
SOURCE = """__global__ void add_rows(float *sums, const float *rows, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= n) return;
  for (int row = 0; row < n; row++) sums[column] += rows[(size_t)row * n + column];
}
"""
SWEEP = [
    *"sweep --source k.cu --kernel add_rows --volume 2048 --metrics none".split(),
    *"--knob BLOCK_X=256,64 --arg inout:float:SIZE_X --arg in:float:SIZE_X*SIZE_X".split(),
    *"--arg int:SIZE_X".split(),
]


class Hints(Case):
    @alone
    def test_restrict_wins_and_is_found_again(self):
        (self.dir / "k.cu").write_text(SOURCE)
        first, again = self.latune(*SWEEP), self.latune(*SWEEP)
        print(first.stdout, first.stderr, flush=True)
        self.assertIn(" --restrict", first.stdout)
        self.assertIn("tuned already", again.stderr)
        self.assertEqual(again.stdout.splitlines()[-1], first.stdout.splitlines()[-1])
        [(gain,)] = self.sql("SELECT default_time_us / time_us FROM tunings")
        self.assertGreater(gain, 1.5)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
