"""`latune advise` on the code of a real program, and that advice typed in."""

import json
import re
import shutil
import sys

from support import ROOT, SKIPPED, Case, alone, run_or_skip, skip_without_gpu

SOURCE = ROOT / "tests/cli/recoded.cu"


class OtherCode(Case):
    def advise(self, source, *options):
        """Builds and watches a program, and gives its output and its kernels by name."""
        # With -arch=native the program would hold no PTX.
        architecture = re.search(r"sm_\d+", self.latune("list", "devices").stdout)[0]
        self.run_program("nvcc", f"-arch={architecture}", source, "-o", "program")
        arguments = ["--format", "json", "--out", "advice.json", *options, "--", "./program"]
        advised = self.latune("advise", *arguments)
        kernels = json.loads((self.dir / "advice.json").read_text())["kernels"]
        for kernel in kernels:  # which ctest shows after a failure
            print(json.dumps(kernel), flush=True)
        print(advised.stderr, flush=True)
        return advised.stdout, {kernel["kernel"]: kernel for kernel in kernels}

    def check_typed_in(self, output, advice):
        better = advice["better"]
        carveout = -1 if better["carveout"] is None else better["carveout"]
        (self.dir / "typed.cu").write_text(
            f"#define LIMIT {advice.get('attribute', '')}\n#define RESTRICT __restrict__\n"
            f"#define BLOCK {better['block'][0]}\n#define SHARED_BYTES {better['shared_bytes']}\n"
            f'#define CARVEOUT {carveout}\n#include "{SOURCE}"\n'
        )
        typed_output, typed = self.advise("typed.cu", "--kernel", "none_of_them")
        gain = advice["seconds"] / typed["weighted_sums"]["seconds"]
        print(f"promised {advice['gain']:.2f}, typed in {gain:.2f}", flush=True)
        self.assertEqual(typed_output, output)
        self.assertGreater(gain, 0.9 * advice["gain"])

    @alone
    def test_plain_kernels_get_better_code(self):
        output, kernels = self.advise(SOURCE)
        sums, in_place, tiled, copy = (
            kernels[name] for name in ("weighted_sums", "in_place", "with_a_tile", "copy")
        )
        with self.subTest("both inputs become read-only"):
            self.assertEqual(sums["read_only"], [{"parameter": 2}, {"parameter": 3}])
            self.assertGreater(sums["gains"]["read_only"], 1.5)
            self.assertNotIn("rebuild", sums["gains"])
            self.assertEqual(sums["tolerance"], 0)
        with self.subTest("an input that is the output does not"):
            self.assertEqual(in_place["read_only"], [{"parameter": 3}])
        with self.subTest("shared memory and launch bounds are no obstacle"):
            self.assertEqual(tiled["block_size"], "shared")
            self.assertEqual(tiled["read_only"], [{"parameter": 2}])
            self.assertNotIn("maxnreg", tiled.get("attribute", ""))
        with self.subTest("a copy is limited by memory"):
            self.assertLess(copy["gain"], 1.15)
            self.assertEqual(copy["limited_by"]["kind"], "throughput")
            self.assertIn(copy["limited_by"]["unit"], ("DRAM", "L2"))
        with self.subTest("the source gains what was promised"):
            self.check_typed_in(output, sums)


if __name__ == "__main__":
    skip_without_gpu()
    if not shutil.which("nvcc"):
        print("skipped: needs nvcc")
        sys.exit(SKIPPED)
    run_or_skip()
