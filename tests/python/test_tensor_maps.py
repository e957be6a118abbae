"""Tensor maps and `cluster`, on the CPU device, where a function gets a latune_tensor_map."""

import json
import unittest

import latune
from latune import TensorMap
from support import LINGER, ROOT
from synthetic import PythonCase, np

INCLUDE = f"-I{ROOT}/include"
# It is faster the larger ROWS is, and does nothing unless its maps have the candidate's own box.
ADD = (
    LINGER
    + """#include <latune/tensor_map.h>
void add(const latune_tensor_map sums, const latune_tensor_map in) {
  if (sums.box[0] != ROWS || in.box[0] != 2 * ROWS || in.box[1] != 8 || in.swizzle_bytes != 32 ||
      in.rank != 2 || in.element_bytes != 4)
    return;
  linger(1600 / ROWS);
  for (size_t y = 0; y < in.shape[0]; y++)
    for (size_t x = 0; x < in.shape[1]; x++) {
      const float value = ((const float *)in.data)[y * in.strides[0] + x];
      ((float *)sums.data)[y * sums.strides[0] + x] += ROWS == 8 && value < 0 ? -value : value;
    }
}
"""
)


def adder(rows=(1, 2, 4), **options):
    options = {"updates": [0], "compiler_options": [INCLUDE], **options}
    return latune.Kernel("add", ADD, {"ROWS": rows}, **options)


def maps(sums, values):
    return TensorMap(sums, ("ROWS", 4)), TensorMap(values, ["2 * ROWS", 8], swizzle=32)


def numbers(*shape):
    return 1 + np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


class Maps(PythonCase):
    def launch(self, kernel, sums, values):
        expected = sums + values
        kernel(1, *maps(sums, values))
        np.testing.assert_array_equal(sums, expected)
        return kernel.info().origin, kernel.info().params["ROWS"]

    def test_a_knob_sets_the_box_and_the_key_has_the_layout_but_no_address(self):
        first = numbers(6, 8), numbers(6, 8)
        self.assertEqual(self.launch(adder(), *first), ("tuned", 4))
        later = adder(policy="error")
        self.assertEqual(self.launch(later, numbers(6, 8), numbers(6, 8)), ("exact", 4))
        self.assertEqual(self.launch(later, *first), ("exact", 4))
        self.assertEqual(self.launch(later, numbers(4, 12), numbers(4, 12)), ("borrowed", 4))

    def test_the_memory_behind_a_map_meets_hard_inputs(self):
        kernel = adder([1, 4, 8])
        self.assertEqual(self.launch(kernel, numbers(6, 8), numbers(6, 8)), ("tuned", 4))
        self.assertIn("ROWS=8", kernel.info().rejection)

    def test_views_keep_their_strides_and_their_gaps(self):
        whole, kernel = numbers(8, 16), adder()
        expected = whole.copy()
        for values in numbers(6, 12)[:, :7], numbers(12, 8)[::2, :7]:
            self.launch(kernel, whole[1:7, 4:11], values)
            expected[1:7, 4:11] += values
        np.testing.assert_array_equal(whole, expected)
        self.launch(kernel, numbers(1, 7), numbers(1, 7))

    def test_a_box_that_cannot_be_costs_only_its_point(self):
        result = adder([1, 2, 200]).tune(1, *maps(numbers(6, 8), numbers(6, 8)), quiet=True)
        found = {each["params"]["ROWS"]: each["status"] for each in result.trials}
        self.assertEqual(found, {1: "ok", 2: "ok", 200: "launch_failed"})

    def test_a_reference_gets_the_arrays(self):
        right = adder(reference=lambda sums, values: sums + values)
        self.assertEqual(self.launch(right, numbers(6, 8), numbers(6, 8)), ("tuned", 4))
        with self.assertRaises(latune.CheckError):
            self.launch(adder(reference=lambda a, b: a - b), numbers(6, 8), numbers(6, 8))
        with self.assertRaisesRegex(latune.ArgumentError, "has gaps"):
            self.launch(right, numbers(6, 12)[:, :8], numbers(6, 8))

    def test_what_the_copy_engine_cannot_follow_is_refused_before_any_launch(self):
        sums, kernel = numbers(6, 8), adder([1])
        for words, given in [
            ("pad the rows", TensorMap(numbers(6, 7), (1, 4))),
            ("last axis must be contiguous", TensorMap(numbers(8, 8).T, (1, 4))),
            ("not negative", TensorMap(numbers(6, 8)[::-1], (1, 4))),
            ("start at a multiple of 16", TensorMap(numbers(6, 8)[:, 1:], (1, 4))),
            ("1 to 5 axes", TensorMap(numbers(1, 1, 1, 1, 1, 4), (1, 4))),
            ("each of 2 axes", TensorMap(numbers(6, 8), 4)),
            ("has 3 parts", TensorMap(numbers(6, 8), (1, 1, 4))),
            ("no multiple of 16", TensorMap(numbers(6, 8), (1, 3))),
            ("more than its swizzle", TensorMap(numbers(6, 8), (1, 16), swizzle=32)),
            ("0, 32, 64 or 128", TensorMap(numbers(6, 8), (1, 4), swizzle=16)),
            ("argument 2.*COLUMNS", TensorMap(numbers(6, 8), (1, "COLUMNS"))),
            ("whole numbers and strings", TensorMap(numbers(6, 8), (1, 4.5))),
            ("complex64", TensorMap(np.ones((6, 8), np.complex64), (1, 4))),
            ("give a TensorMap", numbers(6, 8)),
        ]:
            with self.subTest(words), self.assertRaisesRegex(latune.Error, words):
                kernel(1, TensorMap(sums, (1, 4)), given)
        np.testing.assert_array_equal(sums, numbers(6, 8))

    def test_a_map_that_the_program_made_is_followed_to_its_memory(self):
        sums, values = numbers(6, 8), numbers(6, 8)
        raw = np.zeros(16, np.uint64)
        raw[0], raw[1:3], raw[6:8] = values.ctypes.data, (6, 8), (8, 1)
        raw[11:15].view(np.uint32)[:] = 2, 8, 0, 0, 0, 2, 4, 32
        kernel = adder([1])
        with self.assertLogs("latune", "WARNING") as logs:  # a host's heap tells no sizes
            kernel(1, TensorMap(sums, (1, 4)), raw.view("V128")[0])
        self.assertIn("runs untuned", logs.output[0])
        np.testing.assert_array_equal(sums, 2 * values)

    def sweep(self, *more, count="SIZE_X*SIZE_Y", **options):
        (self.dir / "add.c").write_text(ADD)
        layout = f"float:{count}:shape=SIZE_Y,SIZE_X"
        flags = "--source add.c --kernel add --volume 8x6 --knob ROWS=1,4 --device cpu"
        flags += f" --arg out:{layout}:box=ROWS,4:expect-fill=i"
        flags += f" --arg in:{layout}:strides=SIZE_X,1:box=2*ROWS,8:swizzle=32:fill=i"
        return self.latune("sweep", INCLUDE, *flags.split(), *more, **options)

    def test_the_command_and_a_problem_file_describe_maps(self):
        self.sweep()
        self.sweep("--write-problem", "add.json")
        written = json.loads((self.dir / "add.json").read_text())["KernelSpecification"]
        self.assertEqual(written["Arguments"][0]["Box"], ["ROWS", 4])
        self.latune("sweep", "--problem", "add.json", "--device", "cpu", "--retune")
        self.assertEqual(self.sql("SELECT status FROM trials"), [("ok",)] * 4)
        kernel = latune.Kernel.from_problem("add.json", updates=[0])
        sums = numbers(6, 8)
        kernel((8, 6), sums, numbers(6, 8))
        np.testing.assert_array_equal(sums, 2 * numbers(6, 8))

    def test_a_map_may_not_reach_past_its_buffer(self):
        self.assertIn("reaches 192 bytes, and it has 188", self.sweep(count=47, status=2).stderr)


class Clusters(PythonCase):
    def statuses(self, cluster):
        kernel = latune.Kernel(
            "fill", "void fill(int *out) { *out = 1; }", {"C": [2, 1]}, outputs=[0], cluster=cluster
        )
        result = kernel.tune(1, np.zeros(1, np.int32), quiet=True)
        return {each["params"]["C"]: each["status"] for each in result.trials}

    def test_a_cluster_is_worked_out_at_each_point(self):
        for cluster in 16, "C", ("C", 2, "C * 2"):
            self.assertEqual(self.statuses(cluster), {2: "ok", 1: "ok"})
        for cluster in "C - 1", [1, "C // 2"], lambda point: (1, point["C"] - 1):
            self.assertEqual(self.statuses(cluster), {2: "ok", 1: "launch_failed"})

    def test_a_cluster_has_up_to_three_whole_extents(self):
        for cluster in (), (1, 1, 1, 1), 1.5:
            with self.assertRaisesRegex(latune.ArgumentError, "cluster"):
                self.statuses(cluster)


if __name__ == "__main__":
    unittest.main()
