"""A stored winner is found by its problem's hash and its source's, so neither may change.

The values are those of release 0.2.0. tests/api/hashes.c pins those of programs' calls."""

import json
import struct
import unittest

from support import Case

# The compiler's major version is part of a source's hash, so the source states one.
SOURCE = """#include "step.h"
void k(float *y, const float *x, int n) { for (int i = 0; i < n; i++) y[i] = STEP * x[i] + 0 * U; }
void plain(float *y, const float *x, int n) { for (int i = 0; i < n; i++) y[i] = STEP * x[i]; }
#undef __clang__
#undef __GNUC__
#define __GNUC__ 12
"""
KERNEL = "--source k.c --kernel k -I include --volume 64"
USUAL = "--knob U=1,2 --arg out:float:SIZE_X --arg in:float:SIZE_X --arg int:SIZE_X"
VECTOR = {"Type": "float", "MemoryType": "Vector", "Size": "ProblemSize[0]"}
SPECIFICATION = {
    "Language": "C",
    "KernelName": "k",
    "KernelFile": "k.c",
    "CompilerOptions": ["-Iinclude"],
    "ProblemSize": [64],
    "Arguments": [
        VECTOR | {"Name": "y", "AccessType": "WriteOnly", "FillType": "Constant", "FillValue": 0},
        VECTOR | {"Name": "x", "AccessType": "ReadOnly", "FillType": "Random", "FillValue": 2},
        {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": 64},
    ],
}


def with_buffers(written, read="in:float:64"):
    return f"--knob U=1,2 --arg {written} --arg {read} --arg int:64"


FLAGS = [
    (USUAL, "problem=a87b09e31f8b ac813334c88d22f0"),
    (USUAL.replace("1,2", "1,4,8"), "problem=a87b09e31f8b ac813334c88d22f0"),
    (USUAL.replace("1,2", "2,1"), "problem=3988230a6a65 ac813334c88d22f0"),
    (
        f"{USUAL} --knob T=float,double --knob R=0.5,1.5 --knob B=true,false",
        "problem=c11082ec89c9 ac813334c88d22f0",
    ),
    (
        f"{USUAL} --knob BLOCK_X=64,128 --default-block 64 --covers BLOCK_X*U",
        "problem=02d095e71029 ac813334c88d22f0",
    ),
    (
        f"{USUAL} --block-size 32*U --grid-size 2 --shared-bytes 4*U",
        "problem=6df5308c4397 ac813334c88d22f0",
    ),
    (f"{USUAL} --knob block_size_x=32,64", "problem=b180ebc6361d 14cf9b3bca266e7a"),
    (
        f"{USUAL} -D N=3 --compiler-option=-DV={{U}} --compiler-option=-O1",
        "problem=7bc6de264913 543a1f81eb0699fd",
    ),
    (f"{USUAL} --tolerance 1e-3 --repeatable", "problem=d0c68052b5d4 ac813334c88d22f0"),
    (
        f"{USUAL} --cache cold --objective time*U",
        "cache=cold,objective=time*U,problem=a87b09e31f8b ac813334c88d22f0",
    ),
    (f"{USUAL} --reference plain", "problem=a8fa035acb8b dfa03111b039dacd"),
    (
        f"{USUAL} --reference other.c:plain --reference-block 16",
        "problem=63662d7d4876 671eb0a1a312cb85",
    ),
    (
        with_buffers("inout:float:64:atol=1e-3:rtol=0.01", "in:float:64:below=7"),
        "problem=a14a40a21b49 ac813334c88d22f0",
    ),
    (
        with_buffers("out:float:64:expect-fill=2*i", "in:float:64:fill=i"),
        "problem=0689aeaede41 ac813334c88d22f0",
    ),
    (
        with_buffers("out:float:64:expect=twos", "in:float:64:file=ones"),
        "problem=05044db38b8a ac813334c88d22f0",
    ),
    (with_buffers("sum:float:64", "in:float4:16"), "problem=23b085eb6910 ac813334c88d22f0"),
    (with_buffers("append:int:64"), "problem=1f50ffdfb634 ac813334c88d22f0"),
]
EXPECTED = {"TargetName": "y", "FillType": "BinaryRaw", "DataSource": "twos"}
READS_ONES = VECTOR | {"Name": "x", "FillType": "BinaryRaw", "DataSource": "ones"}
FILES = [
    ({}, "problem=acb58f30eedd 14cf9b3bca266e7a"),
    ({"KernelTunerMacros": False}, "problem=acb58f30eedd ac813334c88d22f0"),
    (
        {"Repeatable": True, "Tolerance": 1e-4, "CompilerOptions": ["-I", "include", "-O2"]},
        "problem=65d996b54ba4 5825256dc4333290",
    ),
    (
        {"LocalSize": {"X": "32 * U"}, "GridDivX": ["32 * U"], "SharedMemory": 16},
        "problem=ae63b4ee4bf8 14cf9b3bca266e7a",
    ),
    (
        {"ReferenceKernel": {"KernelName": "plain", "KernelFile": "other.c"}},
        "problem=fdf6f65f4c8e 1834ddceb0f95f37",
    ),
    (
        {
            "Arguments": [SPECIFICATION["Arguments"][0], READS_ONES, SPECIFICATION["Arguments"][2]],
            "ReferenceArguments": [EXPECTED | {"ValidationThreshold": 1e-4}],
        },
        "problem=6719fe00c0ab 14cf9b3bca266e7a",
    ),
]


class Hashes(Case):
    def setUp(self):
        super().setUp()
        (self.dir / "include").mkdir()
        (self.dir / "include/step.h").write_text("#define STEP 2\n")
        (self.dir / "k.c").write_text(SOURCE)
        (self.dir / "other.c").write_text("#define U 1\n" + SOURCE)
        (self.dir / "ones").write_bytes(struct.pack("<f", 1) * 64)
        (self.dir / "twos").write_bytes(struct.pack("<f", 2) * 64)

    def hashes(self, flags):
        """The variant and the source hash that a sweep stores."""
        (self.dir / "t.db").unlink(missing_ok=True)
        self.latune("sweep", "--device", "cpu", "--budget", 1, "--samples", 1, *flags.split())
        [(hashes,)] = self.sql(
            "SELECT printf('%s %016x', variant, source_hash) FROM tunings JOIN run ON id = run_id"
        )
        return hashes

    def test_of_problems_given_by_flags(self):
        for flags, pinned in FLAGS:
            with self.subTest(flags):
                self.assertEqual(self.hashes(f"{KERNEL} {flags}"), pinned)

    def test_of_problem_files(self):
        knob = {"Name": "U", "Type": "int", "Values": "[1, 2]", "Default": 1}
        for members, pinned in FILES:
            problem = {
                "ConfigurationSpace": {"TuningParameters": [knob]},
                "KernelSpecification": SPECIFICATION | members,
            }
            (self.dir / "k.json").write_text(json.dumps(problem))
            with self.subTest(members):
                self.assertEqual(self.hashes("--problem k.json"), pinned)


if __name__ == "__main__":
    unittest.main()
