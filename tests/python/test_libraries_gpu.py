"""The Python package on a GPU, with PyTorch, Triton and CuPy."""

import sys
import unittest

import latune
from support import ROOT, skip_without_gpu
from synthetic import KNOBS, PythonCase, np
from test_libraries import LibraryTests, require

CUDA = """__global__ void scale(float *out, const float *in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n - (U == 8)) out[i] = 3 * in[i];
}"""
STAGED = """__constant__ float weights[2];
__global__ void stage(float *out) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = weights[1];
  out[blockIdx.x * threads + threadIdx.x] = staged[threadIdx.x];
}"""


class OnAGpu(LibraryTests, PythonCase):
    device, source, triton_settings = "cuda", CUDA, {}
    knobs = {**KNOBS, "block_size_x": [256, 128]}

    def test_the_cupy_example_launches_what_it_tuned(self):
        printed = self.run_program(sys.executable, ROOT / "examples/python/vector_add.py").stdout
        self.assertIn("origin='exact'", printed)

    def test_a_launch_waits_its_turn_on_the_callers_stream(self):
        import torch

        kernel = latune.Kernel("scale", CUDA, self.knobs, outputs=[0])
        out, values = torch.ones(2, 1000, device="cuda")
        kernel(1000, out, values, 1000)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(100_000_000)
            values.fill_(2)
            kernel(1000, out, values, 1000)
            self.assertEqual(out.sum().item(), 6000)

    def test_a_winner_from_positive_data_is_checked_when_negative_data_come(self):
        import cupy

        @latune.autotune({"plain": [False, True]}, outputs=["out"])
        def rectify(out, values, plain):
            for _ in range(1 if plain else 30):
                cupy.maximum(values, -cupy.inf if plain else 0, out=out)

        out, values = cupy.zeros(4096), cupy.linspace(1, 2, 4096)
        for _ in range(5):
            rectify(out, values)
        self.assertEqual(rectify.info().params, {"plain": True})
        values -= 1.5
        rectify(out, values)
        self.assertEqual(out.min().item(), 0)

    def test_shared_and_constant_memory(self):
        options = {
            "block_size_names": ["threads"],
            "smem_args": {"size": lambda p: 4 * p["threads"]},
            "cmem_args": {"weights": np.array([1, 2], np.float32)},
        }
        out = np.zeros(1024, np.float32)
        rows, env = latune.tune_kernel(
            "stage", STAGED, 1024, [out], {"threads": [64, 512]}, answer=[out + 2], **options
        )
        self.assertEqual([row.get("detail") for row in rows], [None, None])
        (result,) = latune.run_kernel("stage", STAGED, 1024, [out], env["best_config"], **options)
        np.testing.assert_array_equal(result, out + 2)


if __name__ == "__main__":
    skip_without_gpu()
    require("torch", "triton", "cupy")
    unittest.main()
