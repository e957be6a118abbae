"""Tunes a Triton kernel on its first call, and finds the winner stored on later runs.

The candidates whose BLOCK is shorter than a row are wrong, and would be the fastest. With no GPU,
TRITON_INTERPRET=1 runs it in Triton's interpreter.
"""

import latune
import torch
import triton
import triton.language as tl


@latune.autotune({"BLOCK": [2048, 1024, 512, 256], "num_warps": [4, 1, 2, 8]})
@triton.jit  # type: ignore[misc]
def softmax(out: tl.tensor, rows: tl.tensor, length: tl.tensor, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * length + columns, columns < length
    values = tl.load(rows + places, mask=inside, other=-float("inf"))
    weights = tl.exp(values - tl.max(values))
    tl.store(out + places, weights / tl.sum(weights), mask=inside)


device, count = ("cuda", 8192) if torch.cuda.is_available() else ("cpu", 4)
rows = torch.randn(count, 1000, device=device)
out = torch.empty_like(rows)
softmax[(count,)](out, rows, 1000)
torch.testing.assert_close(out, rows.softmax(1))
print(softmax.info())
