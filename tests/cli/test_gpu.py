import shutil
import unittest

from support import LATUNE, ROOT, Case, alone, run_or_skip, skip_without_gpu

NARROW = [
    "sweep",
    "--kernel",
    "axpy",
    "--precision",
    "single",
    "--block",
    "128,256",
    "--code",
    "plain",
]


class Gpu(Case):
    @alone
    def test_counters_match_least_traffic_and_are_added_when_missing(self):
        self.latune(*NARROW, "--volume", "48^4", "--metrics", "none")
        self.assertEqual(self.count("metrics"), 0)
        result = self.latune(*NARROW, "--volume", "48^4")
        if "no counters" in result.stderr:
            self.assertEqual(self.count("run"), 1)
            self.skipTest(result.stderr)
        self.assertEqual(self.count("trials WHERE status <> 'ok'"), 0)
        [(traffic,)] = self.sql(
            "SELECT sum(value) FROM metrics WHERE name LIKE 'dram__bytes%'"
            " AND trial_id = (SELECT winner_trial FROM run WHERE id = 2)"
        )
        self.assertAlmostEqual(traffic / (48**4 / 2 * 96 * 3), 1, delta=0.1)
        self.refuses([*NARROW, "--metrics", "dram__bytes_raed.sum"], 2, "did you mean")

    @alone
    def test_every_candidate_of_a_problem_can_have_counters(self):
        options = "--strategy random --budget 140 --samples 3 --metrics-for all".split()
        problem = ROOT / "examples/problems/rms_norm.json"
        result = self.latune("sweep", "--problem", problem, *options)
        if "no counters" in result.stderr:
            self.skipTest(result.stderr)
        counted = self.count("metrics WHERE name = 'dram__bytes_read.sum' AND value > 0")
        self.assertGreaterEqual(counted, 140)
        self.assertEqual(counted, self.count("trials WHERE status = 'ok'"))

    def test_blocking_launches_do_not_hang_the_gate(self):
        blocking = {"CUDA_LAUNCH_BLOCKING": "1"}
        result = self.latune(*NARROW, "--volume", "8^4", "--metrics", "none", env=blocking)
        self.assertEqual(result.stderr.count("without the gate"), 1)
        self.assertEqual(self.count("tunings"), 1)


@unittest.skipUnless(shutil.which("compute-sanitizer"), "compute-sanitizer is not installed")
class Sanitizer(Case):
    def check(self, tool, kernels):
        cases = ["--volume", "6x2x10x2", "--variant", "parity=full,y_precision=same,dagger,fused"]
        sanitizer = ["compute-sanitizer", "--tool", tool, "--error-exitcode", 9]
        self.run_program(*sanitizer, LATUNE, "check", "--kernel", kernels, *cases)

    def test_element_wise_kernels_stay_in_their_memory(self):
        self.check("memcheck", "axpy_zpbx,axpy_norm")

    def test_stencils_stay_in_their_memory(self):
        self.check("memcheck", "dslash")

    def test_a_reduction_has_no_race(self):
        self.check("racecheck", "cdot")

    def test_tuning_a_users_kernel_draws_no_report(self):
        sanitizer = "compute-sanitizer --target-processes all --error-exitcode 9".split()
        options = "--kernel blur --volume 256x256 --knob TILE=1,2 --covers BLOCK_X,BLOCK_Y*TILE"
        options += (
            " --arg out:float:65536 --arg in:float:65536 --arg int:256 --budget 4 --metrics none"
        )
        source = ROOT / "examples/kernels.cu"
        self.run_program(*sanitizer, LATUNE, "sweep", "--source", source, *options.split())


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
