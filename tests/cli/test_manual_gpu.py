import re
import shutil

from manual import ManualCase, blocks
from support import ROOT, run_or_skip, skip_without_gpu

from examples import EXAMPLES


class Manual(ManualCase):
    def follow_all(self, chosen):
        self.assertTrue(chosen)
        for block in chosen:
            launches = re.findall(r"<<<dim3\(\d+, \d+, 1\), dim3", self.follow(block).stdout)
            sweeps = re.findall(r"latune sweep.*--(?:source|problem)", block.text)
            self.assertEqual(len(launches), len(sweeps))

    def test_each_sweep_on_the_other_pages_prints_a_launch(self):
        self.follow_all([block for block in blocks("sh gpu") if block.page.stem != "your-kernel"])

    def test_its_kernels_are_tuned_reported_and_launched_by_another_process(self):
        self.follow_all([block for block in blocks("sh gpu") if block.page.stem == "your-kernel"])
        shutil.copy(self.dir / "your-kernel/default.db", self.dir / "t.db")
        self.assertEqual(self.count("tunings"), 6)
        failures = self.sql("SELECT kernel, status, detail FROM trials WHERE status <> 'ok'")
        for kernel, status, detail in failures:  # its widest tiles fit on no card
            self.assertEqual((kernel, status), ("transpose", "launch_failed"), detail)
            self.assertIn("shared memory", detail)
        output = self.run_program(
            EXAMPLES / "own_source", ROOT / "examples/kernels.cu", env={"LATUNE_POLICY": "error"}
        ).stdout
        for kernel in ("blur", "transpose"):
            ((params,),) = self.sql("SELECT params FROM tunings WHERE kernel = ?", kernel)
            self.assertIn(f"{kernel}: {params}, from the database", output)
        self.assertIn("of the transpose: 15\n", output)
        if shutil.which("gnuplot"):
            self.latune("report", "--out", "out")
            self.assertEqual(len(list(self.dir.glob("out/*/kernel-*.html"))), 6)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
