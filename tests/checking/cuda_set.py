"""The candidates in cuda/, with their labels."""

import references
from kind import Kind

ROWS = "int:SIZE_X int:SIZE_Y"

KINDS = [
    Kind(
        "atomic_sum",
        (65536,),
        "out:float:1 in:float:SIZE_X int:SIZE_X",
        references.running_total,
        1e-4,
        right="thread_totals vectors_and_tail",
        wrong={"whole_vectors": "odd sizes", "first_dropped": "spikes"},
    ),
    Kind(
        "gemm",
        (32, 24, 2048),
        "inout:float:SIZE_X*SIZE_Y in:float:SIZE_X*SIZE_Z in:float:SIZE_Z*SIZE_Y float:1 int:SIZE_X int:SIZE_Y int:SIZE_Z",
        references.running_gemm,
        3e-5,
        right="split_k three_tf32",
        wrong={"alpha_in_first_part": "other scalars", "tf32": "signed"},
    ),
    Kind(
        "gemv_half",
        (4096, 64),
        f"out:half:SIZE_Y in:half:SIZE_X*SIZE_Y in:half:SIZE_X {ROWS}",
        references.gemv,
        5e-5,
        right="split_k",
        wrong={"half_accumulators": "signed"},
    ),
    Kind(
        "softmax",
        (500, 128),
        f"out:float:SIZE_X*SIZE_Y in:float:SIZE_X*SIZE_Y {ROWS}",
        references.softmax,
        1e-5,
        right="intrinsic",
        wrong={"in_half": "signed"},
    ),
    Kind(
        "inverse_root",
        (50000,),
        "out:double:SIZE_X in:double:SIZE_X double:0.01 int:SIZE_X",
        references.inverse_root,
        1e-15,
        right="by_rsqrt",
        wrong={"by_rsqrtf": "tame"},
    ),
    Kind(
        "cast_fp8",
        (200000,),
        "out:float8_e4m3:SIZE_X in:float:SIZE_X in:float:SIZE_X float:100.3 int:SIZE_X",
        references.cast_fp8,
        5e-7,
        right="scaled_first",
        wrong={"not_saturated": "signed"},
    ),
]
