import re
import shutil
import unittest

from manual import ManualCase, blocks
from support import ROOT, skip_without_gpu

from examples import EXAMPLES


class Manual(ManualCase):
    def test_its_kernels_are_tuned_reported_and_launched_by_another_process(self):
        for block in blocks("sh gpu"):
            launches = re.findall(r"\n\w+<<<dim3\(\d+, \d+, 1\), dim3", self.follow(block).stdout)
            self.assertEqual(len(launches), block.text.count("--source"))
        shutil.copy(self.dir / "your-kernel/default.db", self.dir / "t.db")
        self.assertEqual(self.count("tunings"), 3)
        self.assertEqual(self.count("trials WHERE status = 'wrong'"), 0)
        output = self.run_program(
            EXAMPLES / "own_source", ROOT / "examples/kernels.cu", env={"LATUNE_POLICY": "error"}
        ).stdout
        for kernel, params in self.sql("SELECT kernel, params FROM tunings"):
            self.assertIn(f"{kernel}: {params}, from the database", output)
        self.assertRegex(output, r"transpose: 15\n(.*\n)*.*histogram: 65536")
        if shutil.which("gnuplot"):
            self.latune("report", "--out", "out")
            self.assertEqual(len(list(self.dir.glob("out/*/kernel-*.html"))), 3)


if __name__ == "__main__":
    skip_without_gpu()
    unittest.main()
