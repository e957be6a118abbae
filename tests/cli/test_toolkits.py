"""Compiling with no GPU, and choosing among NVRTCs. $OLD_NVRTC names that of CUDA 12.0."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from support import LATUNE, SKIPPED, Case

OLD = os.environ.get("OLD_NVRTC", "")
FEW = "--precision half --spin wilson --recon 8 --code plain".split()
FEW += ["--variant", "parity=one,dagger=0,fused=0,y_precision=same"]
ZERO = ["--kernel", "zero", *FEW]


class Toolkits(Case):
    def compiler(self, arch, env=None):
        return self.latune("check", "--arch", arch, *ZERO, env=env).stdout.splitlines()[0]

    def test_the_version_and_the_target_are_printed(self):
        self.assertRegex(self.compiler("SM_80"), r"^NVRTC 1\d\.\d+ \(/.*\) for sm_80$")

    def test_what_cannot_be_compiled_for_is_refused_with_the_cause(self):
        self.refuses(["check", "--arch", "ampere"], 2, "sm_80")
        self.refuses(["check", "--arch", "sm_35"], 1, "sm_70", "V100")
        self.refuses(["check", "--arch", "sm_80"], 1, "none.so", env={"LATUNE_NVRTC": "./none.so"})

    @unittest.skipUnless(OLD, "needs OLD_NVRTC")
    def test_each_kind_of_kernel_compiles_with_the_oldest_nvrtc(self):
        kernels = ["axpy", "heavy_quark_residual_norm", "wilson_dslash"]
        for arch in ("sm_70", "sm_80", "sm_90"):
            command = ["check", "--arch", arch, "--kernel", ",".join(kernels), *FEW]
            lines = self.latune(*command, env={"LATUNE_NVRTC": OLD}).stdout.splitlines()
            self.assertRegex(lines[0], rf"NVRTC 12\.0 .* for {arch}$")
            self.assertEqual(
                [line.split()[::2] for line in lines[3:]], [[k, "ok"] for k in kernels]
            )

    @unittest.skipUnless(OLD, "needs OLD_NVRTC")
    def test_a_card_newer_than_nvrtc_gets_ptx(self):
        self.assertRegex(self.compiler("sm_120", {"LATUNE_NVRTC": OLD}), "for compute_90$")

    @unittest.skipUnless(OLD, "needs OLD_NVRTC")
    def test_the_newest_nvrtc_that_knows_the_card_is_taken(self):
        (self.dir / "lib64").symlink_to(Path(OLD).parent)
        both = {"CUDA_HOME": str(self.dir)}
        self.assertEqual(self.compiler("sm_90", both), self.compiler("sm_90"))
        self.assertRegex(self.compiler("sm_70", both), r"NVRTC 12\..* for sm_70$")


if __name__ == "__main__":
    probe = subprocess.run(
        [LATUNE, "check", "--arch", "sm_80", *ZERO], capture_output=True, text=True, check=False
    )
    if "built without" in probe.stderr:
        print("skipped:", probe.stderr.strip())
        sys.exit(SKIPPED)
    unittest.main()
