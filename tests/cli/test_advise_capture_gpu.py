"""What `latune advise` captures of a real program: which launches, and which kinds of memory."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import ROOT, SKIPPED, Case, alone, run_or_skip, skip_without_gpu

SOURCE = ROOT / "tests/cli/captured.cu"


class Capture(Case):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(directory.cleanup)
        cls.program = Path(directory.name, "program")
        subprocess.run(["nvcc", "-arch=native", SOURCE, "-lcuda", "-o", cls.program], check=True)

    def replayed(self, scene, *options):
        """Gives the kernels that were replayed, having seen the program give its usual output."""
        usual = self.run_program(self.program, scene)
        quick = [
            "--seconds",
            "0.1",
            "--metrics",
            "none",
            "--format",
            "json",
            "--out",
            "advice.json",
        ]
        advised = self.latune("advise", *quick, *options, "--", self.program, scene)
        self.assertEqual(advised.stdout, usual.stdout, advised.stderr)
        kernels = json.loads((self.dir / "advice.json").read_text())["kernels"]
        self.account = "\n".join([advised.stderr, *map(json.dumps, kernels)])
        return {kernel["kernel"]: kernel for kernel in kernels if "present" in kernel}

    def test_pinned_flags_mappings_and_tables_of_pointers_are_replayed(self):
        kernels = self.replayed("memory")
        names = ["with_a_flag", "sets_a_flag", "on_mappings", "through_a_table"]
        self.assertCountEqual(kernels, names, self.account)
        for kernel in kernels.values():
            self.assertEqual(kernel["block_size"], "free", self.account)

    @alone
    def test_time_beside_other_launches_is_not_promised(self):
        kernels = self.replayed("streams", "--kernel", "add_slowly", "--seconds", "1")
        counted = {
            name: (1 - 1 / each["gpu_time_gain"]) / (1 - 1 / each["gain"]) / each["share"]
            for name, each in kernels.items()
        }
        self.assertAlmostEqual(counted["add_slowly<1>"], 1, delta=0.01, msg=self.account)
        self.assertLess(counted["add_slowly<2>"], 0.5, self.account)

    def test_a_change_of_one_word_in_a_large_pool_is_captured(self):
        names = [f"in_a_pool<{number}>" for number in (1, 2, 3)]
        self.assertCountEqual(self.replayed("pool"), names, self.account)
        self.assertNotIn("fingerprint", self.account)

    def test_a_cluster_of_16_blocks_is_replayed(self):
        if subprocess.run([self.program, "clusters"], capture_output=True).returncode:
            self.skipTest("this GPU has no such clusters")
        self.assertIn("in_large_clusters", self.replayed("clusters"), self.account)

    def test_the_shape_with_the_time_is_tuned_though_it_comes_late(self):
        grids = [kernel["present"]["grid"] for kernel in self.replayed("late_shape").values()]
        self.assertEqual(grids, [[8, 1, 1]], self.account)

    def test_cheap_early_kernels_make_way_at_the_limit(self):
        self.assertIn("work<5>", self.replayed("late_kernel", "--limit", "72"), self.account)

    def test_a_saved_launch_with_structs_takes_any_tile_as_its_block(self):
        kernel = self.replayed("flip", "--save", "saved").get("flip", {})
        self.assertIn("saved", kernel, self.account)
        tile = ["--knob", "TILE=16,8,32", "--block-size", "TILE,TILE", "--metrics", "none"]
        sweep = ["sweep", "--problem", kernel["saved"], "--source", SOURCE, "--db", "s.db", *tile]
        said = self.latune(*sweep).stderr
        self.assertEqual(self.sql("SELECT status FROM trials", db="s.db"), [("ok",)] * 3, said)


if __name__ == "__main__":
    skip_without_gpu()
    if not shutil.which("nvcc"):
        print("skipped: needs nvcc")
        sys.exit(SKIPPED)
    run_or_skip()
