"""Candidates that really fault or overrun."""

from support import Case, alone, run_or_skip, skip_without_gpu

SOURCE = """// Synthetic: one block size traps, and one takes a few seconds.
__global__ void mark(int *x, int n) {
  const int i = blockIdx.x * BLOCK_X + threadIdx.x;
  if (BLOCK_X == 64) __trap();
  if (BLOCK_X == 512 && i == 0)
    for (const long long start = clock64(); clock64() - start < 4000000000LL;) {}
  if (i < n) x[i] = i;
}
"""
MARK = "sweep --source k.cu --kernel mark --volume 100000 --arg out:int:100000 --arg int:100000"


class Faults(Case):
    @alone
    def test_a_sweep_stores_each_fault_and_goes_on(self):
        (self.dir / "k.cu").write_text(SOURCE)
        command = [*MARK.split(), "--knob", "BLOCK_X=32,64,128,256,512", "--deadline", "0.3"]
        first = self.latune(*command).stderr
        self.assertIn('mark faulted with {"BLOCK_X":64}', first)
        self.assertRegex(first, r'mark faulted with {"BLOCK_X":512}: .*deadline')
        faults = "SELECT json_extract(params, '$.BLOCK_X'), status FROM trials"
        faults += " WHERE status <> 'ok' ORDER BY 1"
        self.assertEqual(self.sql(faults), [(64, "failed"), (512, "timeout")])
        self.assertEqual(self.count("trials WHERE status = 'ok'"), 3)
        self.latune("prune")
        self.assertNotIn("faulted", self.latune(*command).stderr)

    def test_the_host_snapshot_restores_what_a_kernel_updates(self):
        keys = ["--kernel", "axpy_norm", "--volume", "8^4", "--budget", 30, "--metrics", "none"]
        self.latune("sweep", *keys, "--samples", 1, "--host-snapshot")
        self.assertEqual(self.count("tunings"), 3)
        self.assertGreaterEqual(self.count("trials WHERE status = 'ok'"), 90)
        self.assertEqual(self.count("trials WHERE status <> 'ok'"), 0)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
