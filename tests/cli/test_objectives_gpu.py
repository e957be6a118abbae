"""Objectives that read a GPU's own meter and counters."""

from support import SMALL, Case, run_or_skip, skip_without_gpu

SOURCE = """__global__ void k(float *out, const float *in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = in[i];
  for (int j = 0; j < WASTE; j++) asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x));
  out[i] = x == -1 ? 0 : in[i];
}
"""
SWEEP = "sweep --source k.cu --kernel k --volume 16777216 --knob BLOCK_X=256 --knob WASTE=400,1"
SWEEP += " --arg out:float:SIZE_X --arg in:float:SIZE_X --repeatable --metrics none --objective"


class Objectives(Case):
    def sweep(self, objective):
        (self.dir / "k.cu").write_text(SOURCE)
        self.assertIn("-DWASTE=1", self.latune(*SWEEP.split(), objective).stdout)
        rows = self.sql("SELECT name, value FROM metrics JOIN tunings USING (trial_id)")
        return dict(rows)

    def test_energy_is_the_power_over_a_launch(self):
        read = self.sweep("energy")
        [(time_us,)] = self.sql("SELECT time_us FROM tunings")
        self.assertTrue(20 < read["power_w"] < 2000, read)
        self.assertAlmostEqual(read["energy_j"] / (1e-6 * time_us * read["power_w"]), 1, delta=0.3)
        self.assertLess(read["energy_uncertainty_j"], 0.05 * read["energy_j"])
        self.assertGreater(min(read["clock_mhz"], read["temperature_c"]), 0)

    def test_the_fewest_instructions(self):
        if (
            "no counters"
            in self.latune("sweep", *SMALL[2:], "--budget", 1, "--db", "probe.db").stderr
        ):
            self.skipTest("this machine gives no counters")
        counted = self.sweep("smsp__inst_executed.sum")["smsp__inst_executed.sum"]
        [(objective,)] = self.sql("SELECT winner_objective FROM run_context")
        self.assertAlmostEqual(objective / counted, 1, delta=0.01)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
