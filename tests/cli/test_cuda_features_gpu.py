"""Launch settings, compiler options and argument types that only a GPU has.

Each kernel writes what it saw, and the command says what is expected, so a setting that did not
arrive makes the candidate wrong.
"""

import os
import re
import subprocess

from support import LATUNE, Case, run_or_skip, skip_without_gpu

CLUSTERS = """#include <cooperative_groups.h>
__global__ void k(int *out) {
  const auto cluster = cooperative_groups::this_cluster();
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1 + (int)cluster.num_blocks() - BLOCKS;
}
"""
LARGE_SHARED = """__global__ void k(int *out) {
  extern __shared__ int words[];
  int *last = words + KIB * 256 - blockDim.x;
  last[threadIdx.x] = 1;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = last[blockDim.x - 1 - threadIdx.x];
}
"""
MANY_REGISTERS = """__global__ void k(float *out, const float *in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float kept[64], sum = 0;
#pragma unroll
  for (int j = 0; j < 64; j++) sum += kept[j] = in[j * 4096 + i];
#pragma unroll
  for (int j = 0; j < 64; j++) out[j * 4096 + i] = kept[j] * sum;
}
"""
ONLY_SM_90A = """__global__ void k(int *out) {
  asm volatile("wgmma.fence.sync.aligned;");
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}
"""
TYPES = """#include <cub/block/block_reduce.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
struct pair { char first; double second; };
__device__ float offset;
template <class T>
__global__ void k(float *out, half a, __nv_bfloat16 b, float4 c, pair d, unsigned e) {
  const T all = T(float(a) + float(b) + c.w + d.first + d.second + (e >> 31) + offset);
  __shared__ T total;
  const T sum = cub::BlockReduce<T, BLOCK_X>().Sum(all);
  if (threadIdx.x == 0) total = sum;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = total / BLOCK_X;
}
"""
KNOWS_ONLY_AMPERE = """/* Synthetic: the real NVRTC, but for these two functions. */
int nvrtcGetNumSupportedArchs(int *count) { return *count = 1, 0; }
int nvrtcGetSupportedArchs(int *archs) { return *archs = 80, 0; }
"""
ONES = "--arg out:int:4096:expect-fill=1"


class Features(Case):
    def sweep(self, source, options, kernel="k"):
        (self.dir / "k.cu").write_text(source)
        common = "sweep --source k.cu --volume 4096 --knob BLOCK_X=256 --metrics none --kernel"
        self.latune(*common.split(), kernel, *options.split())

    def by(self, knob, column="status", rows="trials"):
        query = f"SELECT json_extract(params, '$.{knob}'), {column} FROM {rows}"
        return dict(self.sql(query))

    def require_hopper(self):
        if "sm_90" not in subprocess.check_output([LATUNE, "list", "devices"], text=True):
            self.skipTest("needs sm_90")

    def test_a_card_that_nvrtc_does_not_know_runs_ptx(self):
        self.require_hopper()
        probe = "check --arch sm_80 --kernel zero --precision single --code plain".split()
        real = re.search(r"\((/.*)\)", self.latune(*probe).stdout)[1]
        (self.dir / "old.c").write_text(KNOWS_ONLY_AMPERE)
        linking = ["-Wl,--no-as-needed", real, f"-Wl,-rpath,{os.path.dirname(real)}"]
        self.run_program("cc", "-shared", "-fPIC", "old.c", "-o", "old.so", *linking)
        self.env["LATUNE_NVRTC"] = str(self.dir / "old.so")
        self.latune("check", "--kernel", "axpy_norm", "--precision", "half", "--spin", "wilson")
        self.sweep(
            "__global__ void k(int *out) { out[blockIdx.x * 256 + threadIdx.x] = U; }",
            f"--knob U=1,2 {ONES}",
        )
        self.assertEqual(self.by("U"), {1: "ok", 2: "wrong"})
        self.assertEqual(self.count("resources"), 0)

    def test_a_cluster_is_a_knob(self):
        self.require_hopper()
        self.sweep(CLUSTERS, f"--knob BLOCKS=1,2,8,64 --cluster BLOCKS {ONES}")
        self.assertEqual(self.by("BLOCKS"), {1: "ok", 2: "ok", 8: "ok", 64: "launch_failed"})

    def test_shared_memory_may_pass_48_kib_under_any_carveout(self):
        self.sweep(
            LARGE_SHARED,
            f"--knob KIB=16,64,999 --shared-bytes KIB*1024 {ONES} --carveout auto,0,100",
        )
        self.assertEqual(self.by("KIB"), {16: "ok", 64: "ok", 999: "launch_failed"})
        self.assertEqual(self.count("trials WHERE status = 'ok'"), 6)

    def test_a_limit_on_registers_is_a_knob_and_its_spills_are_stored(self):
        buffers = "--arg out:float:64*4096 --arg in:float:64*4096"
        self.sweep(
            MANY_REGISTERS, f"--knob R=128,32 --compiler-option -maxrregcount={{R}} {buffers}"
        )
        both = "trials JOIN resources USING (trial_id)"
        self.assertEqual(self.by("R", "registers <= 32", both), {128: 0, 32: 1})
        self.assertEqual(self.by("R", "spill_bytes > 0", both), {128: 0, 32: 1})

    def test_the_architecture_is_a_knob(self):
        self.require_hopper()
        self.sweep(ONLY_SM_90A, f"--knob A=sm_90a,sm_90 --compiler-option -arch={{A}} {ONES}")
        self.assertEqual(self.by("A"), {"sm_90a": "ok", "sm_90": "compile_failed"})

    def test_values_of_every_type_arrive_and_a_type_is_a_knob(self):
        values = ["half:0.5", "bfloat16:2", "float4:0,0,0,4", "{char:8;double:16}", "uint:1<<31"]
        values += ["symbol:offset:float:1:fill=32"]
        options = "--knob T=float,double,int --arg out:float:4096:expect-fill=63.5 --arg "
        self.sweep(TYPES, options + " --arg ".join(values), kernel="k<T>")
        self.assertEqual(self.by("T"), {"float": "ok", "double": "ok", "int": "wrong"})


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
