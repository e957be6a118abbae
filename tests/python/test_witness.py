"""Which launches of Triton bear any reals. They are compiled for a GPU, and a stand-in launches."""

import unittest
from unittest import mock

from synthetic import PythonCase, np
from test_libraries import require

require("torch", "triton")
import torch  # noqa: E402
import triton  # noqa: E402
import triton.language as tl  # noqa: E402
from latune._autotune.witness import Witness, is_observable  # noqa: E402
from latune._copies.reach import Reach  # noqa: E402
from triton.backends.compiler import GPUTarget  # noqa: E402


@triton.jit
def kernel(out, places, x, n, WAY: tl.constexpr):
    i = tl.arange(0, 64)
    v = tl.load(x + i, i < n, 0.0)
    if WAY == "maximum":
        for first in range(64, n, 64):
            more = tl.load(x + first + i)
            v = tl.where(more > v, more, v)
        v /= tl.max(v)
    elif WAY == "rounded":
        v = tl.where(v > 0, v.to(tl.int32) + 1, 0).to(tl.float32)
    elif WAY == "argmax":
        tl.store(places, tl.argmax(v, 0))
    elif WAY == "gather":
        v = tl.load(x + tl.load(places + i))
    elif WAY == "table":
        v = tl.load(x + (v * 8).to(tl.int32))
    elif WAY == "either":
        v = tl.load(tl.where(v < 0, x + n, x))
    elif WAY == "bits":
        v = tl.load(x + (v.to(tl.int32, bitcast=True) >> 26))
    elif WAY == "chosen":
        v += tl.load(x + tl.argmax(v, 0))
    elif WAY == "carried":
        at = i
        for _ in range(n):
            at += (tl.load(x + at) < 0).to(tl.int32)
        v += at
    elif WAY == "bound":
        for _ in range(tl.max(v).to(tl.int32)):
            v *= 0.5
    elif WAY == "until":
        while tl.max(v) > 1:
            v *= 0.5
    elif WAY == "assembly":
        v = tl.inline_asm_elementwise("mov.b32 $0, $1;", "=r,r", [v], tl.float32, True, 1)
    elif WAY == "assert":
        tl.device_assert(v >= 0)
    tl.store(out + i, v, i < n)


def launch(way, x):
    out, places = torch.empty_like(x), torch.zeros(64, dtype=torch.int32)
    kernel[(1,)](out, places, x.contiguous(), x.shape[0], way, debug=way == "assert")


class Witnesses(PythonCase):
    def setUp(self):
        super().setUp()
        driver = mock.Mock()
        driver.get_current_target.return_value = GPUTarget("cuda", 90, 32)
        self.enterContext(mock.patch.object(triton.runtime.driver, "_active", driver))
        self.enterContext(mock.patch.object(triton.compiler.CompiledKernel, "_init_handles"))
        self.enterContext(mock.patch.object(triton.compiler.CompiledKernel, "run"))

    def vouches(self, *ways, first=lambda x: x):
        witness, x = Witness(), torch.ones(64)
        with witness.watching():
            for way in ways:
                launch(way, first(x))
        return witness.vouches()

    def test_reals_that_decide_only_values_are_safe(self):
        for way in "maximum", "rounded", "argmax", "gather":
            self.assertTrue(self.vouches(way), way)

    def test_reals_that_decide_an_address_a_loop_or_a_trap_are_not(self):
        for way in (
            "table",
            "either",
            "bits",
            "chosen",
            "carried",
            "bound",
            "until",
            "assembly",
            "assert",
        ):
            self.assertFalse(self.vouches(way), way)

    def test_an_index_may_pass_from_one_kernel_to_another(self):
        self.assertFalse(self.vouches("argmax", "gather"))

    def test_other_work_is_not_vouched_for(self):
        self.assertFalse(Witness().vouches())
        self.assertFalse(self.vouches("maximum", first=lambda x: x[x.to(torch.int64)]))
        self.assertFalse(self.vouches("maximum", first=torch.bernoulli))

    def test_pytorch_is_vouched_for_unless_a_real_reaches_an_index_or_an_assertion(self):
        x, places = torch.rand(8, 8), torch.arange(4)
        safe = [
            lambda: torch.softmax(x @ x.abs(), 0).amax(1),
            lambda: torch.where(x > 0, x, 0).sum(),
            lambda: x[places].relu(),
            lambda: torch.nn.functional.layer_norm(x, (8,)),
        ]
        risky = [
            lambda: x[(4 * x[0]).long()],
            lambda: x[(x[0] > 0.5).sum()],
            lambda: x[: int(x.max())],
            lambda: torch.nn.functional.binary_cross_entropy(x, x),
        ]
        for function in safe + risky:
            witness = Witness()
            with witness.watching():
                function()
            self.assertEqual(witness.vouches(), function in safe, function.__code__.co_firstlineno)

    def test_code_that_may_launch_unseen_is_not_observable(self):
        foreign = type("Extension", (), {"__module__": "cupy"})()
        for function, wanted in (launch, True), (kernel[(1,)], True), (lambda: foreign, False):
            reach = Reach([], (function, torch.ones(3), np.ones(3)), __name__)
            self.assertEqual(is_observable(reach), wanted)


if __name__ == "__main__":
    unittest.main()
