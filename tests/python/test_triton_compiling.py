"""Triton's kernels compiled for sm_90 in forked processes. A stand-in for the driver launches."""

import os
import tempfile
import threading
import time
import unittest
from unittest import mock

from synthetic import PythonCase
from test_libraries import require

require("torch", "triton")
CACHE = tempfile.TemporaryDirectory()
os.environ["TRITON_CACHE_DIR"] = CACHE.name
import latune  # noqa: E402
import torch  # noqa: E402
import triton  # noqa: E402
import triton.language as tl  # noqa: E402
from latune._triton import compilers  # noqa: E402
from latune._triton.access import access_in  # noqa: E402
from latune._triton.builds import Job  # noqa: E402
from latune.triton import autotune  # noqa: E402
from triton.backends.compiler import GPUTarget  # noqa: E402
from triton.compiler import ASTSource  # noqa: E402


@triton.jit
def double(out, x, BLOCK: tl.constexpr, SPARE: tl.constexpr, TYPE: tl.constexpr):
    tl.static_assert(SPARE < 9 and TYPE is tl.float32, "planted")
    i = tl.arange(0, BLOCK)
    if SPARE == 5:
        square = tl.load(x + i[:, None] * BLOCK + i[None, :])
        tl.store(out + i, tl.sum(tl.dot(square, square), 0))
    tl.store(out + i, 2 * tl.load(x + i))


@triton.jit(noinline=True)
def clear(place):
    tl.store(place, 0.0)


@triton.jit
def flows(a, b, c, places, n, WAY: tl.constexpr):
    i = tl.arange(0, 16)
    if WAY == "carried":
        source, target = a + i, b + i
        for _ in range(n):
            tl.store(target, tl.load(source))
            source, target = source + 16, target + 16
    elif WAY == "swapped":
        source, target = a + i, b + i
        for _ in range(n):
            tl.store(target, tl.load(source) + tl.load(c))
            source, target = target, source
    elif WAY == "scattered":
        tl.store(b + tl.load(places + i), tl.load(a + i))
    elif WAY == "chosen":
        if n > 3:
            tl.atomic_add(c, 1.0)
            target = b
        else:
            target = c
        tl.store(target + i, tl.load(a + i))
    elif WAY == "until":
        target = b
        while tl.load(a) > n:
            tl.store(target, 1.0)
            target += 1
    elif WAY == "listed":
        total, count, target = 0.0, 0, b
        while count < n:
            total += tl.load(tl.load(places + count).to(tl.pointer_type(tl.float32)))
            tl.store(target, total)
            count, target = count + 1, target + 1
        tl.store(target, total)
    elif WAY == "rotated":
        first, second, third = a, b, tl.load(places).to(tl.pointer_type(tl.float32))
        while tl.load(c) > n:
            while tl.load(c + 1) > n:
                first, second, third = second, third, first
        tl.store(first, 1.0)
    elif WAY == "joined":
        source, target = tl.load(places).to(tl.pointer_type(tl.float32)), b
        if n > 3:
            source, target = a, c
            if tl.load(a) > n:
                return
        tl.store(target, tl.load(source))
    elif WAY == "early":
        if n > 3:
            return
        tl.store(b + i, tl.load(a + i))
    elif WAY == "called":
        clear(c + n)
    elif WAY == "table":
        tl.store(tl.load(places).to(tl.pointer_type(tl.float32)) + i, tl.load(a + i))
    elif WAY == "assembly":
        tl.inline_asm_elementwise(
            "st.global.u32 [$1], 0;", "=r,l", [tl.load(places)], tl.int32, False, 1
        )
    elif WAY == "appended":
        tl.store(b + tl.atomic_add(places, 1), tl.load(a))


def make_launcher(source, metadata):
    def launch(*given):
        out, x, block = given[-5:-2]
        time.sleep(0.2 / block)
        out[:] = 2 * x

    return launch if source.name == "double" else lambda *given: None


class Compiling(PythonCase):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, TRITON_CACHE_DIR=CACHE.name))
        driver = mock.Mock(launcher_cls=make_launcher)
        driver.get_current_device.return_value = 0
        driver.get_current_target.return_value = GPUTarget("cuda", 90, 32)
        driver.utils.get_device_properties.return_value = {"max_shared_mem": 4096}
        has_threads = tuple(map(int, triton.__version__.split(".")[:2])) > (3, 3)
        driver.utils.load_binary.return_value = (1, 2, 40, 0, 1024)[: 4 + has_threads]
        active = "_active" if "_active" in vars(triton.runtime.driver) else "active"
        self.enterContext(mock.patch.object(triton.runtime.driver, active, driver))

    def test_workers_compile_and_equal_code_is_timed_once(self):
        points = (32, 0), (32, 1), (128, 0), (64, 9), (64, 5)
        configs = [triton.Config({"BLOCK": b, "SPARE": s, "TYPE": tl.float32}) for b, s in points]
        kernel, x, plain = autotune(configs, [])(double), torch.rand(128), ASTSource.make_ir
        compiled_here = []

        def noting(*args, **kwargs):
            compiled_here.append(1)
            return plain(*args, **kwargs)

        with mock.patch.object(ASTSource, "make_ir", noting):
            kernel[(1,)](torch.empty(128), x)
        self.assertEqual((kernel.best_config, compiled_here), (configs[2], []))
        trials = {(each["BLOCK"], each["SPARE"]): each for each in latune.trials(None, "double")}
        self.assertEqual(trials[32, 0]["time_us"], trials[32, 1]["time_us"])
        self.assertEqual({trials[64, s]["status"] for s in (5, 9)}, {"compile_failed"})
        self.assertEqual(trials[64, 9]["detail"], "CompileTimeAssertionFailure: planted")
        self.assertRegex(trials[64, 5]["detail"], "shared memory, Required: .* 4096$")

    def test_knobs_are_compiled_ahead_too(self):
        knobs = {"BLOCK": [16, 256], "SPARE": [2, 9], "TYPE": [tl.float32, tl.float16]}
        kernel = latune.autotune(knobs)(double)
        kernel[(1,)](torch.empty(256), torch.rand(256))
        self.assertEqual(kernel.info().params, {"BLOCK": 256, "SPARE": 2, "TYPE": tl.float32})

    def test_warming_up_gives_each_kernel_and_launches_none(self):
        configs = [triton.Config({"BLOCK": b, "SPARE": 3, "TYPE": tl.float32}) for b in (16, 32)]
        kernels = autotune(configs, [])(double).warmup(torch.float32, torch.float32, grid=(1,))
        self.assertEqual(len({each.asm["ptx"] for each in kernels}), 2)

    def test_a_worker_that_hangs_or_crashes_costs_only_its_job(self):
        held = threading.Lock()
        held.acquire()
        works = {"hangs": held.acquire, "crashes": os.abort, "ends": int}
        pool = compilers.Compilers(lambda job: works[job.name](), [], 2)
        self.addCleanup(pool.close)
        for name in "hangs", "ends", "crashes":
            pool.submit(name, Job(None, {}, 0, "", name), False)
        with mock.patch.object(compilers, "STILL_SECONDS", 0.2):
            while len(pool.outcomes) < 3:
                pool.advance(0.05)
        failures = {name: each.failure for name, each in pool.outcomes.items() if each.failure}
        self.assertEqual(failures, {"crashes": "the compiler crashed"})

    def test_a_compile_that_takes_far_longer_than_most_is_given_up_unless_it_is_needed(self):
        pool = compilers.Compilers(lambda job: time.sleep(job.source), [], 5)
        self.addCleanup(pool.close)
        for name, seconds in enumerate([0.06, 0.06, 0.06, 1, 30]):
            pool.submit(name, Job(seconds, {}, 0, "", str(name)), name != 3)
        with mock.patch.object(compilers, "LEAST_STRAGGLING_SECONDS", 0):
            while len(pool.outcomes) < 5:
                pool.advance(0.05)
        self.assertEqual([name for name, each in pool.outcomes.items() if each.failure], [4])

    def test_ttir_tells_what_is_read_and_written(self):
        wanted = {
            "carried": ("a", "b"),
            "swapped": ("abc", "ab"),
            "scattered": ("ap", "b"),
            "chosen": ("ac", "bc"),
            "until": ("a", "b"),
            "listed": ("*p", "b"),
            "rotated": ("cp", "*ab"),
            "joined": ("*ap", "bc"),
            "early": ("a", "b"),
            "called": ("c", "c"),
            "table": ("ap", "*"),
            "assembly": ("*p", "*"),
            "appended": ("ap", "bp"),
        }
        for way, (read, written) in wanted.items():
            arrays = *[torch.float32] * 3, torch.int64
            access = access_in(flows.warmup(*arrays, 7, way, grid=(1,)).asm["ttir"])
            found = [
                "".join(sorted("abcp"[i] if i >= 0 else "*" for i in each)) for each in access[1:3]
            ]
            self.assertEqual((found, access.may_differ), ([read, written], way == "appended"), way)


if __name__ == "__main__":
    unittest.main()
