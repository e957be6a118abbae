"""Views with gaps. latune takes whole buffers, so it is given their own elements side by side."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays import View, dense_view, is_from, view_of
from .._structs import DEVICE_CPU
from .blocks import Piece
from .memory import allocate, start_of

# Types that are copied bit for bit, by their sizes.
WORDS = {1: "uint8", 2: "int16", 4: "int32", 8: "int64", 16: "complex128"}
EDGE_BYTES = 8


def as_words(array: Any, view: View) -> Any:
    """The same memory, writable and outside autograd. An element that is broadcast appears once."""
    if isinstance(array, np.ndarray):
        words = np.asarray(array).view(WORDS.get(view.item_bytes, f"V{view.item_bytes}"))
        words.flags.writeable = True
    elif is_from("torch", "Tensor", type(array)):
        torch = sys.modules["torch"]
        with torch.inference_mode(False):
            dtype = getattr(torch, WORDS[view.item_bytes])
            words = torch.empty(0, dtype=dtype, device=array.device)
            words.set_(array.untyped_storage(), array.storage_offset(), view.shape, array.stride())
        words = words.numpy() if view.device == DEVICE_CPU else words
    else:
        words = array
    return words[tuple(slice(None if stride else 1) for stride in view.strides)]


class Elements:
    """A dense copy of a private view, which `view` describes."""

    def __init__(self, array: Any) -> None:
        self.array, self.spread_view = array, view_of(array)
        self.spread = as_words(array, self.spread_view)
        size = math.prod(self.spread.shape) * self.spread_view.item_bytes
        block, address = allocate([array], self.spread_view.device, size)
        first = address - start_of(block)
        self.dense = block[first : first + size].view(self.spread.dtype).reshape(self.spread.shape)
        self.dense[...] = self.spread
        self.view = dense_view(self.spread_view, address)

    def scatter(self) -> None:
        self.spread[...] = self.dense

    def gathered(self) -> Any:
        return self.spread.clone() if hasattr(self.spread, "clone") else self.spread.copy()

    def surroundings(self, others: Sequence[View]) -> list[Piece]:
        """Its span and a little more, less those of the others."""
        start, size = self.spread_view.span()
        device = self.spread_view.device
        pieces = [Piece(self.array, device, start - EDGE_BYTES, size + 2 * EDGE_BYTES, 0)]
        for other in others:
            pieces = [part for piece in pieces for part in piece.parts_outside(other)]
        return pieces


class Gapped:
    """All such views of a call. `others` are the views that latune sets and guards itself."""

    def __init__(
        self, inputs: Sequence[Elements], outputs: Sequence[Elements], others: Sequence[View]
    ) -> None:
        self.inputs, self.outputs = inputs, outputs
        self.pieces = [part for each in (*inputs, *outputs) for part in each.surroundings(others)]
        self.before: list[int] = []

    def checksums(self) -> list[int]:
        return [piece.checksum() for piece in self.pieces]

    def scatter(self) -> None:
        for each in (*self.inputs, *self.outputs):
            each.scatter()
        self.before = self.checksums()

    def gather(self) -> bool:
        """Tells whether only the outputs' own elements have been written since the scatter. If so,
        all is as it was once those have been put back."""
        written = [each.gathered() for each in self.outputs]
        for each in self.outputs:
            each.scatter()
        for each, elements in zip(self.outputs, written, strict=True):
            each.dense[...] = elements
        return self.checksums() == self.before
