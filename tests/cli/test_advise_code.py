"""`latune advise` on other code and within --seconds, on the CPU device. A script stands in for
ptxas: it builds a synthetic kernel whose speed follows from the edits in the PTX."""

import json
import unittest

from captures import Recording
from support import ROOT, Case

SYMBOL = "_Z5scalePfmPKf"
PTX = f""".version 8.0
.target sm_90
.entry {SYMBOL}(.param .u64 out, .param .u64 count, .param .u64 values)
{{
  ld.param.u64 %rd1, [out];
  ld.param.u64 %rd2, [values];
  ld.global.f32 %f1, [%rd2];
  st.global.f32 [%rd1], %f1;
}}
"""
OPTIONS = [
    "-ffunction-sections",
    "-Wl,--unique=.text.*",
]  # a section for each kernel, as in a cubin
ASSEMBLER = f"""#!/bin/sh
for argument; do
  case $argument in --output-file=*) out=${{argument#*=}};; esac
done
time=400 kernel=scale
grep -q ld.global.nc "$argument" && time=$((time / 2))
grep -q 'maxnreg 96' "$argument" && time=$((time / 2))
grep -q 'maxnreg 48' "$argument" && time=$((time / 4)) kernel=$WITH_48
echo "ptxas info    : Used $((time / 4)) registers"
exec cc -O1 -shared -fPIC -DKERNEL=$kernel -Dentry={SYMBOL} -DAPART -DBEST_US=$time \\
  -ffunction-sections '-Wl,--unique=.text.*' '{ROOT}/tests/cli/synthetic_kernels.c' -o "$out"
"""


class OtherCode(Case):
    def setUp(self):
        super().setUp()
        self.recording = Recording(self.dir / "recording")
        self.env |= {"PATH": f"{self.dir}:{self.env['PATH']}", "WITH_48": "lottery"}

    def add_kernel(self, ptx=PTX, assembler=ASSEMBLER):
        self.recording.capture("scale", apart=True, options=OPTIONS)
        (self.recording.directory / "scale.code.holders").write_text("scale.ptx\n")
        (self.recording.directory / "scale.ptx").write_text(ptx)
        (self.dir / "ptxas").write_text(assembler)
        (self.dir / "ptxas").chmod(0o755)

    def advise(self, seconds):
        options = ["--device", "cpu", "--seconds", seconds, "--format", "json", "--out", "-"]
        printed = self.latune("advise", *options, "--", *self.recording.command()).stdout
        return json.loads(printed)["kernels"][0]

    def test_code_and_launch_are_found_together_and_wrong_code_is_not(self):
        self.add_kernel()
        kernel = self.advise(60)
        self.assertEqual(kernel["better"]["block"], [256, 1, 1])
        self.assertEqual(kernel["read_only"], [{"parameter": 3}])
        self.assertEqual(kernel["attribute"], "__maxnreg__(96)")
        self.assertEqual(kernel["better"]["registers"], 25)
        self.assertEqual(list(kernel["gains"]), ["launch", "read_only", "registers"])
        for gain in kernel["gains"].values():
            self.assertAlmostEqual(gain, 2, delta=0.4)
        ((params,),) = self.sql("SELECT params FROM tunings")
        self.assertEqual(json.loads(params)["code"], "restrict_maxnreg_96")

    def test_a_store_that_is_not_understood_leaves_only_the_limits(self):
        self.add_kernel(PTX.replace("st.global.f32 [%rd1]", "st.global.f32 [%rd9]"))
        kernel = self.advise(60)
        self.assertIn("cannot be traced", kernel["no_read_only"])
        self.assertEqual(list(kernel["gains"]), ["launch", "registers"])

    def test_an_assembler_that_fails_leaves_the_advice_on_the_launch(self):
        self.add_kernel(assembler="#!/bin/sh\necho 'ptxas fatal   : no luck'; exit 1\n")
        kernel = self.advise(2)
        self.assertEqual(kernel["no_other_code"], "ptxas refuses its PTX: no luck")
        self.assertEqual(kernel["better"]["block"], [256, 1, 1])
        self.assertEqual(kernel["gains"], {"launch": kernel["gain"]})

    def test_time_beside_other_launches_is_not_promised(self):
        self.recording.capture("scale")
        self.recording.events[-1] |= {"nanoseconds": 10**8, "overlapped_nanoseconds": 75 * 10**6}
        kernel = self.advise(5)
        self.assertAlmostEqual(1 - 1 / kernel["gpu_time_gain"], (1 - 1 / kernel["gain"]) / 4)
        text = self.latune(
            "advise", "--device", "cpu", "--seconds", 5, "--", *self.recording.command()
        ).stderr
        self.assertIn("leaves out the 75% of their time", text)
        self.assertIn("takes 10 ms on average", text)

    def test_seconds_covers_the_launches_around_the_search(self):
        self.recording.capture("scale", options=["-DBEST_US=25000"])
        self.recording.events[-1]["nanoseconds"] = 10 * 50 * 10**6
        kernel = self.advise(2)
        self.assertIn("present", kernel)
        self.assertLess(kernel["tuning_seconds"], 2 * 2)
        self.assertIn("raise --seconds", self.advise(0.5)["not_tuned"])


if __name__ == "__main__":
    unittest.main()
