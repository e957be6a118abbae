"""Triton kernels whose settings make the candidates. Each is started by a function of its arguments."""

import triton
import triton.language as tl


@triton.jit
def matmul_kernel(
    c,
    a,
    b,
    m,
    n,
    k,
    STEP: tl.constexpr,
    PARTS: tl.constexpr,
    PRECISION: tl.constexpr,
    SUMS: tl.constexpr,
    SHORT: tl.constexpr,
):
    rows = tl.program_id(0) * 32 + tl.arange(0, 32)[:, None]
    columns = tl.program_id(1) * 32 + tl.arange(0, 32)[None, :]
    total = tl.zeros((32, 32), tl.float32)
    for part in tl.static_range(PARTS):
        partial = tl.zeros((32, 32), SUMS)
        for first in range(part * STEP, k, PARTS * STEP):
            p = first + tl.arange(0, STEP)
            left = tl.load(a + rows * k + p[None, :], (rows < m) & (p[None, :] < k - SHORT), 0.0)
            right = tl.load(b + p[:, None] * n + columns, (p[:, None] < k) & (columns < n), 0.0)
            partial = tl.dot(left, right, partial, input_precision=PRECISION, out_dtype=SUMS)
        total += partial.to(tl.float32)
    tl.store(c + rows * n + columns, total.to(c.dtype.element_ty), (rows < m) & (columns < n))


def matmul(c, a, b, m, n, k, step=32, parts=1, precision="ieee", half_sums=False, short=0):
    sums = tl.float16 if half_sums else tl.float32
    grid = (triton.cdiv(m, 32), triton.cdiv(n, 32))
    matmul_kernel[grid](c, a, b, m, n, k, step, parts, precision, sums, short)


@triton.jit
def attention_kernel(
    out,
    q,
    k,
    v,
    n,
    ROWS: tl.constexpr,
    KEYS: tl.constexpr,
    MASKS_LAST_ONLY: tl.constexpr,
    RESCALES: tl.constexpr,
):
    rows, channels = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None], tl.arange(0, 64)
    queries = tl.load(q + rows * 64 + channels[None, :], rows < n, 0.0)
    most = tl.full((ROWS,), -1e30, tl.float32)
    weight_sum, total = tl.zeros((ROWS,), tl.float32), tl.zeros((ROWS, 64), tl.float32)
    end = (tl.program_id(0) + 1) * ROWS
    for first in range(0, end, KEYS):
        keys = first + tl.arange(0, KEYS)
        tile = tl.load(k + keys[None, :] * 64 + channels[:, None], keys[None, :] < n, 0.0)
        visible = keys[None, :] <= rows
        if MASKS_LAST_ONLY:  # which is enough only if a tile has no more rows than keys
            visible = visible | (first + KEYS < end)
        scores = tl.where(visible, tl.dot(queries, tile) * 0.125, -float("inf"))
        new_most = tl.maximum(most, tl.max(scores, 1))
        weights, rescale = tl.exp(scores - new_most[:, None]), tl.exp(most - new_most)
        values = tl.load(v + keys[:, None] * 64 + channels[None, :], keys[:, None] < n, 0.0)
        if RESCALES:
            weight_sum, total = weight_sum * rescale, total * rescale[:, None]
        weight_sum += tl.sum(weights, 1)
        total += tl.dot(weights.to(tl.float16), values)
        most = new_most
    tl.store(
        out + rows * 64 + channels[None, :], (total / weight_sum[:, None]).to(tl.float16), rows < n
    )


def attention(out, q, k, v, n, rows=32, keys=32, masks_last_only=False, rescales=True):
    attention_kernel[(triton.cdiv(n, rows),)](
        out, q, k, v, n, rows, keys, masks_last_only, rescales
    )


@triton.jit
def quantise_kernel(y, x, n, DIVIDES: tl.constexpr, MAGNITUDES: tl.constexpr):
    columns = tl.arange(0, 1024)
    places = tl.program_id(0) * n + columns
    values = tl.load(x + places, columns < n, 0.0)
    most = tl.maximum(tl.max(tl.abs(values) if MAGNITUDES else values), 1e-12)
    scaled = values / (most / 448) if DIVIDES else values * (448 / most)
    tl.store(y + places, scaled.to(y.dtype.element_ty), columns < n)


def quantise(y, x, n, rows, divides=True, magnitudes=True):
    quantise_kernel[(rows,)](y, x, n, divides, magnitudes)
