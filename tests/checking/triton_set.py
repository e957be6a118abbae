"""The candidates that triton_kernels.py makes, with their labels."""

import references
import triton_kernels
from kind import Kind

MATRICES = "out:{0}:SIZE_X*SIZE_Y in:{0}:SIZE_X*SIZE_Z in:{0}:SIZE_Z*SIZE_Y int:SIZE_X int:SIZE_Y int:SIZE_Z"

KINDS = [
    Kind(
        "matmul_float",
        (40, 36, 2050),
        MATRICES.format("float"),
        references.matmul,
        5e-5,
        right="split_k three_tf32",
        wrong={"tf32": "signed"},
    ),
    Kind(
        "matmul_half",
        (40, 36, 2050),
        MATRICES.format("half"),
        references.matmul,
        1e-4,
        right="split_k longer_steps",
        wrong={"half_accumulators": "signed", "last_term_dropped": "signed"},
    ),
    Kind(
        "attention",
        (200,),
        "out:half:SIZE_X*64" + 3 * " in:half:SIZE_X*64" + " int:SIZE_X",
        references.attention,
        2**-9,
        right="wide_tiles tall_tiles",
        wrong={"tall_tiles_one_mask": "signed", "never_rescaled": "signed"},
        beyond=("offset",),
    ),
    Kind(
        "quantise_fp8",
        (1000, 64),
        "out:float8_e4m3:SIZE_X*SIZE_Y in:float:SIZE_X*SIZE_Y int:SIZE_X int:SIZE_Y",
        references.quantise_fp8,
        2**-10,
        right="by_reciprocal",
        wrong={"signed_maximum": "signed"},
    ),
]

FUNCTIONS = {
    "matmul_float": triton_kernels.matmul,
    "matmul_half": triton_kernels.matmul,
    "attention": triton_kernels.attention,
    "quantise_fp8": triton_kernels.quantise,
}
SETTINGS = {
    "plain": {},
    "split_k": {"parts": 4},
    "longer_steps": {"step": 128},
    "three_tf32": {"precision": "tf32x3"},
    "tf32": {"precision": "tf32"},
    "half_accumulators": {"half_sums": True},
    "last_term_dropped": {"short": 1},
    "wide_tiles": {"rows": 16, "keys": 64, "masks_last_only": True},
    "tall_tiles": {"rows": 64, "keys": 16},
    "tall_tiles_one_mask": {"rows": 64, "keys": 32, "masks_last_only": True},
    "never_rescaled": {"rescales": False},
    "by_reciprocal": {"divides": False},
    "signed_maximum": {"magnitudes": False},
}
