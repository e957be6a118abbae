"""Kernels for against_triton.py. Each of CASES makes a Case."""

# A kernel's parameters have no types in Python.
# mypy: disable-error-code="misc, no-untyped-def"

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor


class Case(NamedTuple):
    kernel: Any  # with no tuner
    configs: list[Any]
    key: list[str]
    sizes: list[int]  # the first, new ones, and last a tiny one
    make: Callable[[int], tuple[Any, tuple[Any, ...], dict[str, Any]]]  # a grid and its arguments
    knobs: dict[str, list[Any]] = {}  # of a larger space
    restrictions: list[str] = []


@triton.jit
def product(
    a, b, c, m, n, k, TM: tl.constexpr, TN: tl.constexpr, TK: tl.constexpr, BAND: tl.constexpr
):
    down, across = tl.swizzle2d(
        tl.program_id(0) // tl.cdiv(n, TN),
        tl.program_id(0) % tl.cdiv(n, TN),
        tl.cdiv(m, TM),
        tl.cdiv(n, TN),
        BAND,
    )
    rows, columns = down * TM + tl.arange(0, TM)[:, None], across * TN + tl.arange(0, TN)[None, :]
    total = tl.zeros((TM, TN), tl.float32)
    for start in range(0, k, TK):
        inner = start + tl.arange(0, TK)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0)
        right = tl.load(b + inner[:, None] * n + columns, (inner[:, None] < k) & (columns < n), 0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total, (rows < m) & (columns < n))


@triton.jit
def attend(q, k, v, out, length, scale, TQ: tl.constexpr, TK: tl.constexpr):
    first, head = tl.program_id(0) * TQ, tl.program_id(1) * length
    queries, places = q.load([head + first, 0]), first + tl.arange(0, TQ)[:, None]
    peak, weight = tl.full((TQ,), -1e30, tl.float32), tl.zeros((TQ,), tl.float32)
    total = tl.zeros((TQ, 128), tl.float32)
    for start in range(0, first + TQ, TK):
        scores = tl.dot(queries, k.load([head + start, 0]).T) * scale
        scores = tl.where(start + tl.arange(0, TK)[None, :] <= places, scores, -1e30)
        higher = tl.maximum(peak, tl.max(scores, 1))
        shares, fading = tl.exp2(scores - higher[:, None]), tl.exp2(peak - higher)
        total = tl.dot(shares.to(tl.float16), v.load([head + start, 0]), total * fading[:, None])
        peak, weight = higher, weight * fading + tl.sum(shares, 1)
    out.store([head + first, 0], (total / weight[:, None]).to(tl.float16))


def halves(*shape: int) -> Any:
    return torch.randn(shape, device="cuda", dtype=torch.float16)


def configs_of(knobs: dict[str, list[int]], **more: Any) -> list[Any]:
    points = [dict(zip(knobs, row, strict=True)) for row in itertools.product(*knobs.values())]
    return [
        triton.Config(each, each.pop("num_warps"), each.pop("num_stages", 3), **more)
        for each in points
    ]


def matrix_product() -> Case:
    def make(m: int) -> Any:
        n = k = 4096 if m > 16 else 16
        arguments = halves(m, k), halves(k, n), halves(m, n), m, n, k
        return lambda at: (triton.cdiv(m, at["TM"]) * triton.cdiv(n, at["TN"]),), arguments, {}

    tiles = {"TM": [128, 64], "TN": [128, 256], "TK": [64], "BAND": [8]}
    configs = configs_of(tiles | {"num_warps": [4, 8], "num_stages": [3, 4]})
    return Case(product, configs, ["m", "n", "k"], [2048, 1536, 256, 16], make)


def causal_attention() -> Case:
    def set_blocks(named: dict[str, Any]) -> None:
        for name, rows in ("q", "TQ"), ("k", "TK"), ("v", "TK"), ("out", "TQ"):
            named[name].block_shape = [named[rows], 128]

    def make(length: int) -> Any:
        heads = 32 if length > 128 else 1
        tiles = [
            TensorDescriptor.from_tensor(halves(heads * length, 128), [1, 128]) for _ in range(4)
        ]
        return lambda at: (length // at["TQ"], heads), (*tiles, length, 0.1275), {}

    knobs = {"TQ": [64, 128], "TK": [32, 64, 128], "num_warps": [4, 8], "num_stages": [2, 3]}
    return Case(
        attend, configs_of(knobs, pre_hook=set_blocks), ["length"], [4096, 3072, 512, 128], make
    )


CASES = matrix_product, causal_attention
