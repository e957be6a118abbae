"""latune.triton on a GPU, with autograd, graphs and torch.compile."""

import os
import runpy

from manual import blocks as blocks_of_manual
from support import run_or_skip, skip_without_gpu
from synthetic import PythonCase
from test_libraries import require

require("torch", "triton")
import torch  # noqa: E402
from latune.triton import autotune  # noqa: E402
from triton_cases import N, TritonTests, add_up, blocks, grid, magnitude, triton  # noqa: E402


def magnitudes():
    return autotune(
        [triton.Config({"BLOCK": b, "ROUNDS": 0, "FAULT": ""}) for b in (64, 256)], ["n"]
    )(magnitude)


class OnAGpu(TritonTests, PythonCase):
    device, slowness = "cuda", 64

    def test_a_first_call_may_be_captured_and_a_later_one_tunes(self):
        kernel, (out, x) = magnitudes(), torch.randn(2, N, device="cuda")
        for runs in 0, 1:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                kernel[grid](out, x, N)
            x.normal_(), graph.replay()
            self.assertTrue(torch.equal(out, x.abs()))
            self.assertEqual(os.path.exists(self.env["LATUNE_DB"]), bool(runs))
            kernel[grid](out, x, N)

    def test_the_manuals_example_runs(self):
        (block,) = blocks_of_manual("python gpu")
        (self.dir / "example.py").write_text(block.text)
        made = runpy.run_path("example.py")
        self.assertTrue(torch.equal(made["out"], 2 * made["x"]))

    def test_it_tunes_within_a_backward_pass(self):
        kernel = magnitudes()

        class Magnitudes(torch.autograd.Function):
            forward = staticmethod(lambda context, x: x.clone())

            @staticmethod
            def backward(context, gradient):
                kernel[grid](out := torch.empty(N, device="cuda"), gradient, N)
                return out

        x, weights = (
            torch.randn(N, device="cuda", requires_grad=True),
            torch.randn(N, device="cuda"),
        )
        Magnitudes.apply(x).backward(weights)
        self.assertTrue(torch.equal(x.grad, weights.abs()))

    def test_it_passes_for_tritons_in_torch_compile_and_in_an_operator(self):
        kernel = autotune(blocks(128, 256), ["n"], reset_to_zero=["total"])(add_up)

        @torch.library.triton_op("latune_test::total", mutates_args={})
        def total(x: torch.Tensor) -> torch.Tensor:
            out = torch.zeros(1, device="cuda", dtype=x.dtype)
            torch.library.wrap_triton(kernel)[grid](out, x, x.numel())
            return out

        def both(x):
            kernel[grid](out := torch.zeros(1, device="cuda", dtype=x.dtype), x, x.numel())
            return out + total(x)

        x = torch.arange(N, device="cuda", dtype=torch.int32)
        for function in both, torch.compile(both, fullgraph=True):
            self.assertEqual(int(function(x)), 2 * int(x.sum()))


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
