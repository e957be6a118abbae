"""Private copies on a GPU: PyTorch's tensors, CuPy's and JAX's arrays, and graph captures."""

import gc
import importlib.util
import os
import types
import unittest

import latune
from support import run_or_skip, skip_without_gpu
from synthetic import PythonCase, np
from test_dlpack import JaxTests
from test_torch import TWO, TensorTests, outcome, torch

COPY = "__global__ void copy(void *y, const void *x) { if (threadIdx.x < 4 + U - U) ((float *)y)[threadIdx.x] = ((const float *)x)[threadIdx.x]; }"
SUMS = """struct pair { float a, b; int c; };
__global__ void sums(float *out, const pair *in) {
  if (threadIdx.x < 2 + U - U) out[threadIdx.x] = in[threadIdx.x].a + in[threadIdx.x].c;
}"""


class OnAGpu(TensorTests, PythonCase):
    device, copy_source = "cuda", COPY

    def test_a_first_call_is_captured_though_its_kernel_is_dropped_meanwhile(self):
        x, (filled, copied) = self.ones(4), self.ones(4).repeat(2, 1)
        kernel = latune.Kernel("copy", COPY, TWO, outputs=[0])
        torch.add(2 * x, x, out=filled)  # which loads PyTorch's own kernels
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            doubled = latune.autotune(TWO)(lambda x, U: 2 * x)(x)
            latune.autotune(TWO, outputs=["y"])(lambda y, x, U: torch.add(x, x, out=y))(filled, x)
            kernel(1, copied, doubled)
            gc.collect()
        x.fill_(5)
        graph.replay()
        self.assertEqual([each.tolist() for each in (doubled, filled, copied)], [[10] * 4] * 3)

    def test_copies_follow_the_callers_stream_and_are_freed(self):
        @latune.autotune(TWO, updates=["y"], varying=["state"])
        def add(y, state, U):
            state.steps.add_(1)
            y += state.steps

        y, steps = self.ones(1 << 20), self.ones(1 << 20)
        torch.cuda.synchronize()
        before = torch.cuda.memory_allocated()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(50_000_000)
            steps.fill_(2)
            add(y, types.SimpleNamespace(steps=steps))
            self.assertEqual((y[-1].item(), steps[-1].item()), (4, 3))
        self.assertLess(torch.cuda.memory_allocated() - before, y.nbytes)
        self.assertEqual([row["status"] for row in latune.trials()], ["ok", "ok"])


@unittest.skipUnless(importlib.util.find_spec("cupy"), "needs CuPy")
class WithCupy(PythonCase):
    def test_views_keep_their_strides_and_their_overlap_with_a_tensor(self):
        import cupy

        seen = set()

        @latune.autotune(TWO, updates=["y"])
        def add(y, x, U):
            seen.add((y.data.ptr % 256, x.data_ptr() - y.data.ptr, y.strides))
            y += cupy.from_dlpack(x).sum()

        memory = cupy.ones(8, np.float32)
        add(memory[::-2], torch.from_dlpack(memory)[:4])
        self.assertEqual((memory.tolist(), len(seen), outcome(add)), ([1, 5] * 4, 1, ("tuned", 2)))

    def test_a_result_is_checked(self):
        import cupy

        double = latune.autotune(TWO)(lambda x, U: (2 + U // 8) * x)
        self.assertEqual(double(cupy.ones(4)[1:]).tolist(), [2] * 3)
        self.assertEqual([row["status"] for row in latune.trials()], ["ok", "wrong"])

    def test_a_structured_array_is_an_argument(self):
        import cupy

        host = np.array([(1, 0, 2), (3, 0, 4)], [("a", "f4"), ("b", "f4"), ("c", "i4")])
        memory, out = cupy.asarray(host.view(np.uint8)), cupy.zeros(2, np.float32)
        pairs = cupy.ndarray(2, host.dtype, memory.data)
        latune.Kernel("sums", SUMS, TWO, outputs=[0])(1, out, pairs)
        summed, copied = latune.run_kernel("sums", SUMS, 1, [0 * out, pairs], {"U": 1})
        self.assertEqual([out.tolist(), summed.tolist()], [[3, 7]] * 2)
        self.assertEqual(copied.tolist(), host.tolist())


@unittest.skipUnless(importlib.util.find_spec("jax"), "needs JAX")
class WithJax(JaxTests, PythonCase):
    pass


if __name__ == "__main__":
    skip_without_gpu()
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # since other tests share the card
    run_or_skip()
