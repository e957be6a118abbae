"""`latune advise` on real programs: the capture library, and replays of cubins."""

import importlib.util
import json
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from support import ROOT, SKIPPED, Case, alone, run_or_skip, skip_without_gpu

EXAMPLE = ROOT / "examples/unmodified.cu"
TORCH = """
import torch
torch.manual_seed(1)
rows = torch.rand(4096, 1024, device="cuda")
print(torch.softmax(rows * 3, 1).max().item())
"""


class Advise(Case):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(directory.cleanup)
        cls.example, cls.scenes = Path(directory.name, "example"), Path(directory.name, "scenes")
        builds = [
            subprocess.Popen(["nvcc", "-arch=native", source, "-o", program])
            for source, program in [
                (EXAMPLE, cls.example),
                (ROOT / "tests/cli/advised.cu", cls.scenes),
            ]
        ]
        assert [build.wait() for build in builds] == [0, 0]

    def advise(self, command, *options, status=3):
        """Gives the kernels by name, having seen that the program gave its usual output."""
        usual = self.run_program(*command, status=status)
        arguments = ["--format", "json", "--out", "advice.json", *options, "--", *command]
        self.advised = self.latune("advise", *arguments, status=status)
        self.assertEqual(self.advised.stdout, usual.stdout)
        kernels = json.loads((self.dir / "advice.json").read_text())["kernels"]
        return {kernel["kernel"]: kernel for kernel in kernels}

    @alone
    def test_the_example_gets_better_launches_and_its_capture_tunes_its_source(self):
        kernels = self.advise([self.example], "--save", "saved", status=0)
        smooth, count = kernels["smooth"], kernels["count_bright"]
        self.assertEqual((smooth["launches"], smooth["present"]["block"]), (20, [4, 64, 1]))
        self.assertGreater(smooth["better"]["block"][0], 4)
        self.assertEqual((smooth["any_grid"], count["any_grid"]), (False, True))
        self.assertIn("better", count)
        self.assertEqual(self.count("tunings WHERE time_us < default_time_us"), 2)
        self.latune(
            "sweep",
            "--problem",
            smooth["saved"],
            "--source",
            EXAMPLE,
            "--knob",
            "BLOCK_X=4,16",
            "--metrics",
            "none",
        )
        self.assertEqual(self.count("tunings"), 3)

    @alone
    def test_only_kernels_that_allow_it_get_another_block(self):
        kernels = self.advise([self.scenes, "shapes"], "--metrics", "none", "--seconds", "0.3")
        found = {
            name: kernel.get("block_size", kernel.get("not_tuned"))
            for name, kernel in kernels.items()
        }
        self.assertEqual(
            found,
            {
                "space::in_a_struct<3>": "free",
                "fixed_tile": "shared",
                "fixed_stride": "matters",
                "only_the_first": "unproven",
                "add_atomically": "free",
                "copy": "free",
            },
        )
        for name, kernel in kernels.items():
            self.assertEqual(kernel["tolerance"] > 0, name == "add_atomically", name)
            if kernel["block_size"] != "free":
                self.assertEqual(kernel.get("better", kernel["present"])["block"], [32, 1, 1])
        self.assertGreater(kernels["copy"]["better"]["block"][0], 32)

    def test_what_cannot_be_replayed_is_listed_with_the_reason(self):
        kernels = self.advise([self.scenes, "out_of_reach"])
        reasons = {
            "through_a_cursor": "holds pointers",
            "from_a_texture": "texture",
            "on_the_host": "the host's memory",
            "together": "cooperative",
            "in_a_graph": "graph",
        }
        for name, reason in reasons.items():
            self.assertIn(reason, kernels[name]["not_tuned"])
        self.assertEqual(kernels["in_a_graph"]["launches"], 3)

    def test_threads_streams_and_processes_add_up(self):
        command = ["sh", "-c", '"$0" threads >/dev/null & "$0" threads talk; wait', self.scenes]
        kernels = self.advise(
            command, "--kernel", "stream", "--kernel", "talk", "--metrics", "none", status=0
        )
        self.assertEqual(kernels["with_a_stream"]["launches"], 400)
        self.assertEqual(self.count("tunings"), 2, kernels)

    def test_a_crash_keeps_what_ran_before_it(self):
        kernels = self.advise(
            [self.scenes, "talk", "crash"], "--metrics", "none", status=-signal.SIGABRT
        )
        self.assertEqual(kernels["talkative"]["launches"], 1)
        self.assertIn("present", kernels["talkative"])
        self.assertIn("1 of 1 processes did not exit", self.advised.stderr)

    def test_a_kernel_that_faults_in_the_program_has_the_drivers_message(self):
        kernels = self.advise([self.scenes, "fault"], "--metrics", "none")
        self.assertIn("illegal memory access", kernels["far_out_of_bounds"]["not_tuned"])

    def test_a_launch_beyond_the_limit_is_listed(self):
        kernels = self.advise([self.scenes, "talk"], "--limit", "8")
        self.assertIn("raise --limit", kernels["talkative"]["not_tuned"])

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_a_pytorch_script(self):
        kernels = self.advise(
            [sys.executable, "-c", TORCH], "--kernel", "softmax", "--metrics", "none", status=0
        )
        (softmax,) = (kernel for name, kernel in kernels.items() if "softmax" in name)
        self.assertIn("present", softmax)


if __name__ == "__main__":
    skip_without_gpu()
    if not shutil.which("nvcc"):
        print("skipped: needs nvcc")
        sys.exit(SKIPPED)
    run_or_skip()
