"""What Kernel Tuner's scripts use beside tune_kernel's plain form, on a GPU."""

import importlib
import math
import shutil
import unittest

import latune
from latune.accuracy import AccuracyObserver, TunablePrecision
from latune.kernelbuilder import PythonKernel
from latune.observers.ncu import NCUObserver
from latune.observers.nvml import NVMLObserver
from latune.observers.register import RegisterObserver
from support import skip_without_gpu
from synthetic import PythonCase, np
from test_libraries import require
from test_observers import Clock
from test_scripts import PICTURE, SAMPLE, check_samples

N = 1 << 22
ADD = """#include <cuda_fp16.h>
template <typename T> __global__ void add(T *c, const T *a, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + a[i];
}"""
VALUES = np.linspace(1, 2, N, dtype=np.float32)
KNOBS = {"block_size_x": [128, 256]}


def tune(knobs=KNOBS, **options):
    arguments = [0 * VALUES, VALUES, np.int32(N)]
    options |= {"answer": [2 * VALUES, None, None], "quiet": True}
    return latune.tune_kernel("add<float>", ADD, N, arguments, knobs, **options)


class Observers(PythonCase):
    def test_hooks_and_registers(self):
        rows, _ = tune(KNOBS | {"U": [1]}, observers=[Clock(), RegisterObserver()])
        for row in rows:
            self.assertEqual(row["launches"], 7)
            self.assertGreater(row["wall"], row["time"] / 2)
            self.assertIn(row["num_regs"], range(4, 33))

    def test_nvml_as_the_objective(self):
        names = ["nvml_power", "nvml_energy", "temperature", "core_freq", "mem_freq"]
        goal = {"objective": "nvml_energy", "objective_higher_is_better": False}
        try:
            rows, env = tune(observers=[NVMLObserver(names, continuous_duration=0.6)], **goal)
        except latune.UnavailableError as error:
            self.skipTest(str(error))
        self.assertEqual(env["best_config"]["nvml_energy"], min(row["nvml_energy"] for row in rows))
        for row in rows:
            self.assertTrue(5 < row["nvml_power"] < 2000 and 5 < row["temperature"] < 110, row)
            self.assertTrue(100 < row["core_freq"] < 5000 and row["mem_freq"] > 100, row)

    def test_counters_are_read_for_every_row(self):
        name = "sm__ctas_launched.sum"
        counts = {
            row["block_size_x"]: row[name] for row in tune(observers=[NCUObserver([name])])[0]
        }
        if all(map(math.isnan, counts.values())):
            self.skipTest("counters are refused here")
        self.assertEqual(counts, {128: N / 128, 256: N / 256})

    def test_each_sweep_of_a_kernel_reads_its_own_counters(self):
        cupy = importlib.import_module("cupy")
        kernel = latune.Kernel("add<float>", ADD, {"block_size_x": [128]}, outputs=[0])
        blocks, warps = "sm__ctas_launched.sum", "sm__warps_launched.sum"
        for n, name in (N, blocks), (N // 4, blocks), (N // 16, warps):
            given = cupy.asarray(VALUES[:n])
            kernel.tune(n, 0 * given, given, n, metrics=name, quiet=True)
        read = {
            (row["name"], row["value"])
            for row in latune.metrics()
            if row["name"] in (blocks, warps)
        }
        if not read:
            self.skipTest("counters are refused here")
        self.assertEqual(read, {(blocks, N / 128), (blocks, N / 4 / 128), (warps, N / 16 / 32)})

    def test_the_error_of_each_precision(self):
        arguments = [*(TunablePrecision("real", k * VALUES) for k in (0, 1)), np.int32(N)]
        rows, _ = latune.tune_kernel(
            "add<real>",
            ADD,
            N,
            arguments,
            {"real": ["float", "half"], "block_size_x": [256]},
            answer=[2 * VALUES, None, None],
            observers=[AccuracyObserver("max")],
            quiet=True,
        )
        half = np.abs(2 * VALUES.astype("f2").astype("f4") - 2 * VALUES).max()
        self.assertEqual([row["error"] for row in rows], [0, half])


class Sources(PythonCase):
    def test_defines_and_a_block_in_capitals(self):
        source = """__global__ void shape(int *out) {
          int sum = 0;
          #pragma unroll loop_unroll_factor_i
          for (int i = 0; i < TWICE; i++) sum += blockDim.x;
          if (threadIdx.x == 0 && blockIdx.x == 0) out[0] = sum, out[1] = gridDim.x;
        }"""
        defines = {"TWICE": lambda p: 2 * p["t"], "loop_unroll_factor_i": "t"}
        params, arguments = {"BLOCK_SIZE_X": 32, "t": 3}, [np.zeros(2, np.int32)]
        got = latune.run_kernel("shape", source, 100, arguments, params, defines=defines)
        self.assertEqual(got[0].tolist(), [6 * 32, 4])

    def test_textures_are_sampled_and_tuned(self):
        source = SAMPLE.replace("void sample", "__global__ void sample")
        check_samples(self, source)
        arguments = [np.zeros(2, np.float32), np.float32([1, 0, 2, 1]), np.int32(2)]
        options = {"answer": [np.float32([2, 32]), None, None], "texmem_args": {"picture": PICTURE}}
        rows, _ = latune.tune_kernel("sample", source, 1, arguments, KNOBS, **options, quiet=True)
        self.assertEqual([row.get("detail") for row in rows], [None, None])

    def test_a_python_kernel_copies_host_arrays_and_uses_others_in_place(self):
        arguments = [0 * VALUES, VALUES, np.int32(N)]
        add = PythonKernel("add<float>", ADD, N, arguments, {"block_size_x": 128})
        np.testing.assert_array_equal(add(*arguments)[0], 2 * VALUES)
        cupy = importlib.import_module("cupy")
        out = cupy.zeros(N, np.float32)
        self.assertEqual(add(out, cupy.asarray(3 * VALUES), np.int32(N)), [])
        np.testing.assert_array_equal(out.get(), 6 * VALUES)

    @unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
    def test_host_code_launches_on_page_locked_arrays_and_a_fault_costs_only_its_candidate(self):
        source = (
            ADD
            + """
        extern "C" float host(float *c, const float *a, int n) {
          add<<<grid_size_x, block_size_x>>>(block_size_x == 64 ? nullptr : c, a, n);
          return block_size_x / 64.0f;
        }"""
        )
        cupyx = importlib.import_module("cupyx")
        out, values = cupyx.zeros_pinned(N, np.float32), cupyx.empty_pinned(N, np.float32)
        values[:] = VALUES
        knobs = {"block_size_x": [256, 64, 2048, 512]}
        options = {"answer": [2 * VALUES, None, None], "lang": "C", "quiet": True}
        rows, _ = latune.tune_kernel(
            "host", source, N, [out, values, np.int32(N)], knobs, **options
        )
        times = {row["block_size_x"]: round(row["time"], 0) for row in rows}
        self.assertEqual(times, {256: 4, 64: math.inf, 2048: math.inf, 512: 8})


STEPS = """__global__ void decay(float *out, const float *in, int n) {
  const int i = blockIdx.x * block_size_x + threadIdx.x;
  float value = i < n ? in[i] : 0;
  for (int step = 0; step < STEPS; step++) value = 0.5f * value + 1;
  if (i < n) out[i] = STEPS == 4 && block_size_x == 512 ? 0 : value;
}"""
PARTIAL_SUMS = """__global__ void add(float *sums, const float *in, int n) {
  const int i = blockIdx.x * block_size_x + threadIdx.x;
  if (i < n && (block_size_x != 512 || threadIdx.x)) atomicAdd(sums + blockIdx.x, in[i]);
}"""


class OutputsThatDiffer(PythonCase):
    def wrong_rows(self, name, source, knobs, **options):
        given = np.random.default_rng(1).random(1 << 20, np.float32)
        data = [np.zeros_like(given), given, np.int32(given.size)]
        knobs = {"block_size_x": [64, 128, 256, 512], **knobs}
        rows, _ = latune.tune_kernel(name, source, given.size, data, knobs, quiet=True, **options)
        return [[row[knob] for knob in knobs] for row in rows if "__error__" in row]

    def test_rows_are_compared_with_those_of_the_same_work(self):
        goal = {
            "metrics": {"cost": "time / STEPS"},
            "objective": "cost",
            "objective_higher_is_better": False,
        }
        self.assertEqual(self.wrong_rows("decay", STEPS, {"STEPS": [1, 2, 4]}, **goal), [[512, 4]])

    def test_partial_sums_count_by_their_total(self):
        self.assertEqual(self.wrong_rows("add", PARTIAL_SUMS, {}), [[512]])


if __name__ == "__main__":
    skip_without_gpu()
    require("cupy")
    unittest.main()
