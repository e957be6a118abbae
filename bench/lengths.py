"""What a new length costs a tuned Triton kernel, and how good its launch is, at 100 random lengths.

Every configuration is compiled beforehand. The best at a length is the least of all configurations'
times on a hot cache.
"""

import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import latune
import torch
import triton
import triton.language as tl

WIDTH = 2048
LENGTHS = random.Random(1).sample(range(1, 16385), 100)


@triton.jit(do_not_specialize=["n"])  # type: ignore[misc]
def product(
    out: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    n: tl.tensor,
    W: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
) -> None:
    rows = tl.program_id(1) * BM + tl.arange(0, BM)[:, None]
    columns = tl.program_id(0) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for first in range(0, W, 64):
        k = first + tl.arange(0, 64)
        left = tl.load(a + rows * W + k[None, :], rows < n, 0.0)
        total = tl.dot(left, tl.load(b + k[:, None] * W + columns), total)
    tl.store(out + rows * W + columns, total, rows < n)


@triton.jit(do_not_specialize=["n"])  # type: ignore[misc]
def norm(
    out: tl.tensor, a: tl.tensor, b: tl.tensor, n: tl.tensor, W: tl.constexpr, ROWS: tl.constexpr
) -> None:
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    columns = tl.arange(0, W)[None, :]
    x = tl.load(a + rows * W + columns, rows < n, 0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(x * x, 1, keep_dims=True) / W + 1e-5)
    tl.store(out + rows * W + columns, x * scale * tl.load(b + columns), rows < n)


@triton.jit(do_not_specialize=["n"])  # type: ignore[misc]
def softmax(out: tl.tensor, a: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    start = tl.program_id(0) * n
    most, total = tl.full((BLOCK,), -1e30, tl.float32), tl.zeros((BLOCK,), tl.float32)
    for first in range(0, n, BLOCK):
        i = first + tl.arange(0, BLOCK)
        x = tl.load(a + start + i, i < n, -float("inf")).to(tl.float32)
        higher = tl.maximum(most, x)
        total, most = total * tl.exp(most - higher) + tl.exp(x - higher), higher
    top = tl.max(most)
    scale = 1 / tl.sum(total * tl.exp(most - top))
    for first in range(0, n, BLOCK):
        i = first + tl.arange(0, BLOCK)
        x = tl.load(a + start + i, i < n).to(tl.float32)
        tl.store(out + start + i, tl.exp(x - top) * scale, i < n)


def halves(*shape: int) -> torch.Tensor:
    return torch.randn(*shape, device="cuda", dtype=torch.half)


class Case(NamedTuple):
    kernel: Any
    knobs: dict[str, list[int]]
    arguments: Callable[[int], tuple[Any, ...]]
    grid: Callable[[dict[str, int]], tuple[int, ...]]

    def points(self) -> list[dict[str, int]]:
        rows = itertools.product(*self.knobs.values())
        return [dict(zip(self.knobs, row, strict=True)) for row in rows]


CASES = [
    Case(
        product,
        {"BM": [128, 64, 32, 16], "BN": [128, 256, 64], "num_warps": [8, 4]},
        lambda n: (halves(n, WIDTH), halves(n, WIDTH), halves(WIDTH, WIDTH), n, WIDTH),
        lambda meta: (WIDTH // meta["BN"], triton.cdiv(meta["n"], meta["BM"])),
    ),
    Case(
        norm,
        {"ROWS": [1, 2, 4, 8], "num_warps": [4, 1, 2, 8, 16]},
        lambda n: (halves(n, WIDTH), halves(n, WIDTH), halves(WIDTH), n, WIDTH),
        lambda meta: (triton.cdiv(meta["n"], meta["ROWS"]),),
    ),
    Case(
        softmax,
        {"BLOCK": [1024, 128, 256, 512, 2048, 4096], "num_warps": [4, 2, 8, 16]},
        lambda n: (halves(WIDTH, n), halves(WIDTH, n), n),
        lambda meta: (WIDTH,),
    ),
]


def true_times(case: Case, length: int) -> list[float]:
    """A long sleep lets the host queue every launch before the first runs."""
    arguments, launch, rounds = case.arguments(length), case.kernel[case.grid], []
    for _ in range(3):
        events = [[torch.cuda.Event(True) for _ in "ab"] for _ in case.points()]
        torch.cuda._sleep(8_000_000)
        for point, (start, end) in zip(case.points(), events, strict=True):
            launch(*arguments, **point)
            start.record()
            for _ in range(3):
                launch(*arguments, **point)
            end.record()
        torch.cuda.synchronize()
        rounds.append([1e3 * start.elapsed_time(end) / 3 for start, end in events])
    return list(map(statistics.median, zip(*rounds, strict=True)))


def describe_losses(truths: list[list[float]], picks: tuple[int, ...]) -> str:
    losses = [truth[pick] / min(truth) for truth, pick in zip(truths, picks, strict=True)]
    return (
        f"{statistics.geometric_mean(losses) - 1:.1%} off the best, {max(losses) - 1:.1%} at worst"
    )


def tuner(case: Case, database: str) -> Callable[[int], tuple[float, int]]:
    """Gives a function that calls at a length, and returns the seconds and the point's number."""
    tuned = latune.autotune(case.knobs, outputs=["out"], database=database)(case.kernel)

    def call(length: int) -> tuple[float, int]:
        arguments = case.arguments(length)
        torch.cuda.synchronize()
        start = time.perf_counter()
        tuned[case.grid](*arguments)
        return time.perf_counter() - start, case.points().index(tuned.info().params)

    return call


def compare(case: Case, folder: str) -> None:
    name = case.kernel.__name__
    truths = [true_times(case, length) for length in LENGTHS]
    shared = tuner(case, f"{folder}/{name}.db")
    seconds, picks = zip(*map(shared, LENGTHS), strict=True)
    print(f"{name}: the median length took {1e3 * statistics.median(seconds):.1f} ms")
    print(f"  {describe_losses(truths, picks)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each in CASES:
            compare(each, scratch)
