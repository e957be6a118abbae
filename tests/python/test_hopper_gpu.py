"""Clusters, tensor maps and sm_90a on a GPU. A fault spoils a process, so each test has its own."""

import ctypes
import logging
import shutil
import subprocess
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import latune
from latune import TensorMap
from support import LATUNE, ROOT, SKIPPED, skip_without_gpu
from synthetic import PythonCase, np
from test_libraries import require

SOURCE = ROOT / "tests/python/hopper.cu"
BOX = (1, "TILE_Y", "TILE_X")
TILED = {"grid_div_x": ["TILE_X"], "grid_div_y": ["TILE_Y"]}
BLOCK = {"block_size_x": [256]}
SHAPE = (2, 100, 200)


def outcomes(result, knob):
    return {trial["params"][knob]: trial["status"] for trial in result.trials}


def encoded(array, box):
    """A map of floats as a program makes it, with the driver's own function."""
    room = np.zeros(256, np.uint8)
    made = room[-room.ctypes.data % 128 :][:128]
    status = ctypes.CDLL("libcuda.so.1").cuTensorMapEncodeTiled(
        ctypes.c_void_p(made.ctypes.data),
        7,
        3,
        ctypes.c_void_p(array.data.ptr),
        (ctypes.c_uint64 * 3)(*array.shape[::-1]),
        (ctypes.c_uint64 * 2)(*array.strides[1::-1]),
        (ctypes.c_uint32 * 3)(*box[::-1]),
        (ctypes.c_uint32 * 3)(1, 1, 1),
        *[0] * 4,
    )
    assert status == 0, status
    print("a map of", hex(array.data.ptr), "is", *map(hex, made.view(np.uint64)))
    return made.view("V128")[0]


class Hopper(PythonCase):
    def setUp(self):
        import cupy

        super().setUp()
        self.cupy = cupy
        self.numbers = (1 + np.arange(np.prod(SHAPE), dtype=np.float32)).reshape(SHAPE)

    def captured(self, launch):
        with self.cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            launch()
            graph = stream.end_capture()
            graph.launch(stream)
            stream.synchronize()

    def test_a_cluster_of_16_is_tried_launched_and_captured(self):
        out = self.cupy.zeros(64 * 256, np.int32)
        knobs = {"BLOCKS": [16, 1, 2, 8, 64], **BLOCK}
        kernel = latune.Kernel("clustered", SOURCE, knobs, cluster="BLOCKS", outputs=[0])
        result = kernel.tune(out.size, out, quiet=True)
        expected = {16: "ok", 1: "ok", 2: "ok", 8: "ok", 64: "launch_failed"}
        self.assertEqual(outcomes(result, "BLOCKS"), expected, result.trials)
        kernel = latune.Kernel(
            "clustered", SOURCE, {"BLOCKS": [16], **BLOCK}, cluster=(4, "BLOCKS // 4"), outputs=[0]
        )
        kernel((8 * 256, 8), out)
        np.testing.assert_array_equal(out.get(), 1)
        out.fill(0)
        self.cupy.cuda.Device().synchronize()
        self.captured(lambda: kernel((8 * 256, 8), out))
        np.testing.assert_array_equal(out.get(), 1)

    def test_a_written_map_is_checked_on_copies_and_keyed_without_its_address(self):
        knobs = {"TILE_X": [32], "TILE_Y": [8, 16, 512], "MANNER": [2, 1]}
        kept = []
        for policy, origin in ("tune", "tuned"), ("error", "exact"):
            kernel = latune.Kernel("add", SOURCE, knobs, updates=[0], policy=policy, **TILED)
            kept += [self.cupy.asarray(self.numbers) for _ in range(2)]
            arguments = SHAPE[::-1], TensorMap(kept[-2], BOX), TensorMap(kept[-1], BOX), None
            kernel(*arguments)
            info = kernel.info()
            print(info, info.rejection)
            np.testing.assert_array_equal(kept[-2].get(), 2 * self.numbers)
            self.assertEqual((info.origin, info.params["MANNER"]), (origin, 2))
        self.captured(lambda: kernel(*arguments))
        np.testing.assert_array_equal(kept[-2].get(), 3 * self.numbers)

    def test_a_view_of_pytorchs_arrives_under_every_swizzle(self):
        import torch

        whole = torch.randn(2, 110, 256).half().cuda()
        view, out = whole[:, 5:105, 8:208], torch.empty(SHAPE, dtype=torch.half, device="cuda")
        kernel = latune.Kernel(
            "gather",
            SOURCE,
            {"SWIZZLE": [0, 32, 64, 128], "TILE_X": [16, 32, 64], "TILE_Y": [16]},
            restrictions="2 * TILE_X == max(SWIZZLE, 32)",
            outputs=[0],
            **TILED,
        )
        arguments = SHAPE[::-1], out, TensorMap(view, BOX, swizzle="SWIZZLE"), 200, 100
        result = kernel.tune(*arguments, quiet=True)
        expected = dict.fromkeys([0, 32, 64, 128], "ok")
        self.assertEqual(outcomes(result, "SWIZZLE"), expected, result.trials)
        kernel(*arguments)
        np.testing.assert_array_equal(out.cpu().numpy(), view.cpu().numpy())

    def test_maps_that_the_program_encoded_are_moved_to_the_copies(self):
        for origin in "tuned", "exact":  # which checks the winner again, in this process
            kernel = latune.Kernel(
                "add",
                SOURCE,
                {"TILE_X": [32], "TILE_Y": [8], "MANNER": [2, 0]},
                outputs=[2],
                **TILED,
            )
            sums, values = self.cupy.asarray(self.numbers), self.cupy.asarray(self.numbers)
            maps = [encoded(each, (1, 8, 32)) for each in (sums, values)]
            firsts = self.cupy.zeros((2, 13, 7), np.float32)
            kernel(SHAPE[::-1], *maps, firsts)
            np.testing.assert_array_equal(sums.get(), 2 * self.numbers)
            np.testing.assert_array_equal(firsts.get(), self.numbers[:, ::8, ::32])
            self.assertEqual(kernel.info().origin, origin)

    def test_wgmma_needs_no_option_and_takes_the_usual_ones(self):
        both = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90a,code=sm_90a".split()
        for options in [], both:
            out = self.cupy.zeros(1024, np.int32)
            knobs = {"NEEDS_SM_90A": [1], **BLOCK}
            kernel = latune.Kernel("fenced", SOURCE, knobs, outputs=[0], compiler_options=options)
            kernel(out.size, out)
            np.testing.assert_array_equal(out.get(), 1)

    def test_the_command_passes_a_map_to_a_kernel_from_nvcc(self):
        if not shutil.which("nvcc"):
            self.skipTest("needs nvcc")
        buffer = "ushort:SIZE_X*SIZE_Y*SIZE_Z"
        flags = (
            "--kernel gather --compiler nvcc --volume 200x100x2 --metrics none --block-size 128"
            f" --knob TILE_Y=8,16 --covers 32,TILE_Y,1 --arg out:{buffer}:expect-fill=i"
            f" --arg in:{buffer}:fill=i:shape=SIZE_Z,SIZE_Y,SIZE_X:box=1,TILE_Y,32"
            " --arg int:SIZE_X --arg int:SIZE_Y"
        )
        self.latune("sweep", "--source", SOURCE, *flags.split())
        self.assertEqual(self.sql("SELECT status, detail FROM trials"), [("ok", None)] * 2)

    def test_the_example_is_tuned(self):
        done = self.run_program(sys.executable, ROOT / "examples/python/tma.py")
        self.assertIn("origin='tuned'", done.stdout, done.stderr)


def run_apart(name):
    command = ["timeout", "--signal=KILL", "90", sys.executable, "-u", __file__, f"Hopper.{name}"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    print(f"== {name}: status {done.returncode}\n{done.stdout.decode()}", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    if sys.argv[1:]:
        logging.basicConfig(level=logging.INFO)
        unittest.main()
    skip_without_gpu()
    require("torch", "cupy")
    if "sm_90" not in subprocess.check_output([LATUNE, "list", "devices"], text=True):
        print("skipped: needs sm_90")
        sys.exit(SKIPPED)
    names = unittest.defaultTestLoader.getTestCaseNames(Hopper)
    with ThreadPoolExecutor(len(names)) as pool:
        sys.exit(not all(list(pool.map(run_apart, names))))
