import json
import struct

from support import ROOT, Case, run_or_skip, skip_without_gpu

from examples import EXAMPLES

TRAPS = """#include "limit.h"
#if MODE == 3
#error "synthetic: this mode does not compile"
#endif
// Right only up to LIMIT threads, and faster beyond.
__global__ void scale(float *x, const float *factor, int n) {
  const int i = blockIdx.x * BLOCK_X + threadIdx.x;
  if (i < n && threadIdx.x < LIMIT) x[i] *= *factor;
}
"""
SCALE = [
    *"sweep --source k.cu -I include --kernel scale --volume 4000000 --metrics none".split(),
    *"--knob BLOCK_X=128,256,512,1024 --knob MODE=1,2,3 --shared-bytes (MODE==2)*300000".split(),
    *"--arg inout:float:4000000 --arg in:float:1:factor.raw --arg int:4000000".split(),
]


class Source(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "include").mkdir()
        (self.dir / "include/limit.h").write_text("#define LIMIT 256\n")
        (self.dir / "k.cu").write_text(TRAPS)
        (self.dir / "factor.raw").write_bytes(struct.pack("f", 1.5))

    def test_transposing_and_appending_are_right_on_the_run_that_tunes(self):
        output = self.run_program(EXAMPLES / "own_source", ROOT / "examples/kernels.cu").stdout
        self.assertIn("transpose: 15\n", output)
        for tuning in (True, False):
            output = self.run_program(EXAMPLES / "own_callback").stdout
            self.assertEqual("after 0 trials" not in output, tuning)
            self.assertIn(
                "values run from 1 to 4194304\n41944 multiples of 100, up to 4194300", output
            )
        self.assertEqual(self.count("tunings"), 3)
        self.assertEqual(self.count("trials WHERE status = 'wrong'"), 0)

    def test_wrong_refused_and_uncompilable_candidates_cost_only_themselves(self):
        output = self.latune(*SCALE).stdout
        for params, status in self.sql("SELECT params, status FROM trials"):
            point = json.loads(params)
            expected = {2: "launch_failed", 3: "compile_failed"}.get(
                point["MODE"], "ok" if point["BLOCK_X"] <= 256 else "wrong"
            )
            self.assertEqual(status, expected, params)
        self.assertEqual(self.count("trials"), 12)
        self.assertRegex(output, r"-DBLOCK_X=(128|256) -DBLOCK_Y=1 -DBLOCK_Z=1 -DMODE=1\n")
        self.assertIn("tuned already", self.latune(*SCALE).stderr)
        (self.dir / "include/limit.h").write_text("#define LIMIT 512\n")
        self.latune(*SCALE)
        self.assertEqual(self.count("trials WHERE status = 'wrong' AND run_id = 2"), 1)

    def test_bad_input_is_refused_before_any_launch(self):
        misspelt = ["scal" if word == "scale" else word for word in SCALE]
        self.refuses(misspelt, 2, "no kernel 'scal'; it has scale")
        self.refuses(SCALE[:-2], 2, "3 parameters, and 2 arguments")
        self.refuses([*SCALE[:-1], "long:5"], 2, "parameter 3 of scale has 4 bytes")
        self.refuses([*SCALE[:-1], "itn:5"], 2, "did you mean 'int'")
        self.refuses([*SCALE, "--spin", "wilson"], 2, "--spin")
        (self.dir / "k.cu").write_text(TRAPS.replace("*factor;", "oops;"))
        self.assertIn("k.cu(8): error", self.latune(*SCALE, status=1).stderr)


if __name__ == "__main__":
    skip_without_gpu()
    run_or_skip()
