"""With PyTorch, Triton and CuPy. Here they run on the CPU; test_libraries_gpu.py repeats it."""

import importlib.util
import sys
import unittest

import latune
from support import ROOT, SKIPPED
from synthetic import KNOBS, PythonCase, np

C = """void scale(float *out, const float *in, int n) {
#pragma omp parallel for
  for (int i = 0; i < n - (U == 8); i++) out[i] = 3 * in[i];
}"""


def require(*modules):
    for module in modules:
        if not importlib.util.find_spec(module):
            print(f"skipped: needs {module}")
            sys.exit(SKIPPED)


class LibraryTests:
    device, source, knobs, triton_settings = "cpu", C, KNOBS, {"TRITON_INTERPRET": "1"}

    def test_a_kernel_tunes_on_tensors_and_then_hits(self):
        import torch

        values = torch.rand(1 << 20, device=self.device, requires_grad=True)
        for origin in ("tuned", "exact"):
            kernel = latune.Kernel("scale", self.source, self.knobs, outputs=[0])
            out = torch.empty_like(values)
            kernel(len(out), out, values, len(out))
            self.assertTrue(torch.equal(out, 3 * values))
            self.assertEqual(kernel.info().origin, origin)
        self.assertEqual({row["U"] for row in latune.trials() if row["status"] == "wrong"}, {8})

    def test_tune_kernel_takes_tensors(self):
        import torch

        values = torch.rand(2000, device=self.device)[::2]
        arguments = [torch.zeros_like(values), values, np.int32(1000)]
        rows, _ = latune.tune_kernel(
            "scale",
            self.source,
            1000,
            arguments,
            self.knobs,
            answer=[3 * values, None, None],
            quiet=True,
        )
        self.assertEqual({row["U"] for row in rows if "__error__" in row}, {8})

    def test_a_function_is_checked_by_its_result_in_its_own_precision(self):
        import torch

        @latune.autotune({"parts": [1, 2, 3]})
        def total(rows, parts):
            return sum(part.float().sum(0) for part in rows.split(64 // parts)[:parts]).bfloat16()

        rows = torch.rand(32, 64, device=self.device, dtype=torch.bfloat16, requires_grad=True).T
        self.assertTrue(total(rows).requires_grad)
        found = {row["parts"]: row["status"] for row in latune.trials()}
        self.assertEqual(found, {1: "ok", 2: "ok", 3: "wrong"})

    def test_the_triton_example_tunes_once_and_rejects_short_blocks(self):
        for origin in ("tuned", "exact"):
            example = ROOT / "examples/python/triton_softmax.py"
            printed = self.run_program(sys.executable, example, env=self.triton_settings).stdout
            self.assertIn(f"origin='{origin}'", printed)
        wrong = {row["BLOCK"] for row in latune.trials() if row["status"] == "wrong"}
        self.assertEqual(wrong, {256, 512})


class OnTheCpu(LibraryTests, PythonCase):
    pass


if __name__ == "__main__":
    require("torch", "triton")
    unittest.main()
