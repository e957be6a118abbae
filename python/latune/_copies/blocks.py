"""Copies of arrays that keep their strides, their alignment and their overlaps."""

import sys
from collections.abc import Sequence
from ctypes import byref, c_uint64
from typing import Any

import numpy as np

from .._arrays import View, is_from, stream_finder, view_of
from .._context import Contexts
from .._library import check, library
from .._structs import DEVICE_CPU

ALIGNMENT = 4096
PADDING = 1 << 15  # on each side of a block, so that an overrun meets nothing of the program's
movers = Contexts("", "default", 1)  # which copy, also while a kernel's own context is busy


class Piece:
    """The private memory of one array."""

    def __init__(self, array: Any, view: View, shift: int) -> None:
        self.origin, self.size = view.span()
        self.address, self.device = self.origin + shift, view.device
        self.stream = stream_finder([array], view.device)()
        self.checksum = 0

    def call(self, function: Any, *arguments: Any) -> None:
        context = movers[self.device]
        with context.lock:
            context.set_stream(self.stream)
            check(function(context.handle, *arguments))

    def has_changed(self) -> bool:
        """Since it was last asked."""
        now = c_uint64()
        self.call(library.latune_memory_checksum, self.address, self.size, byref(now))
        before, self.checksum = self.checksum, now.value
        return before != now.value


class Blocks:
    """Arrays that overlap share a block. `copies` and `pieces` are by the originals' ids."""

    def __init__(self, arrays: Sequence[Any]) -> None:
        self.copies: dict[int, Any] = {}
        self.pieces: dict[int, Piece] = {}
        known = np.ndarray, *(sys.modules[a].__dict__[b] for a, b in GPU_KINDS if a in sys.modules)
        for group in overlapping([each for each in arrays if isinstance(each, known)]):
            self.add(group)

    def add(self, group: list[tuple[Any, View]]) -> None:
        start = group[0][1].span()[0]
        size = max(sum(view.span()) for _, view in group) - start
        block = allocate([array for array, _ in group], group[0][1].device, size)
        base = view_of(block).address
        shift = base + PADDING + (start - base - PADDING) % ALIGNMENT - start
        for array, view in group:
            piece = self.pieces[id(array)] = Piece(array, view, shift)
            piece.call(library.latune_memory_copy, piece.address, piece.origin, piece.size)
            self.copies[id(array)] = lay_over(block, view.address + shift - base, array, view)
        for array, _ in group:
            self.pieces[id(array)].has_changed()

    def within(self, value: Any) -> Any:
        """Gives lists, tuples and dicts with the copies in them."""
        if type(value) is dict:
            return {key: self.within(each) for key, each in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self.within, value))
        return self.copies.get(id(value), value)


GPU_KINDS = ("torch", "Tensor"), ("cupy", "ndarray")


def overlapping(arrays: Sequence[Any]) -> list[list[tuple[Any, View]]]:
    groups: list[list[tuple[Any, View]]] = []
    end = (DEVICE_CPU, 0)
    viewed = [(array, view_of(array)) for array in arrays]
    for array, view in sorted(viewed, key=lambda each: (each[1].device, each[1].span())):
        if (view.device, view.span()[0]) >= end:
            groups.append([])
        groups[-1].append((array, view))
        end = max(end, (view.device, sum(view.span())))
    return groups


def allocate(arrays: Sequence[Any], device: int, size: int) -> Any:
    """On a GPU the arrays' own library allocates, since its pool may hold all that is free."""
    size += 2 * PADDING + ALIGNMENT
    if device == DEVICE_CPU:
        return np.empty(size, np.uint8)
    if any(is_from("torch", "Tensor", type(array)) for array in arrays):
        torch = sys.modules["torch"]
        return torch.empty(size, dtype=torch.uint8, device=f"cuda:{device}")
    with sys.modules["cupy"].cuda.Device(device):
        return sys.modules["cupy"].empty(size, np.uint8)


def lay_over(block: Any, offset: int, array: Any, view: View) -> Any:
    """Gives an array like `array` whose first element lies `offset` bytes into the block."""
    if isinstance(array, np.ndarray):
        return np.ndarray(view.shape, array.dtype, block, offset, view.strides).view(type(array))
    if is_from("torch", "Tensor", type(array)):
        torch = sys.modules["torch"]
        storage = (torch.from_numpy(block) if array.is_cpu else block).untyped_storage()[offset:]
        empty = torch.empty(0, dtype=array.dtype, device=array.device)
        return empty.set_(storage, 0, array.shape, array.stride())
    cupy = sys.modules["cupy"]
    memory = cupy.cuda.UnownedMemory(view_of(block).address, len(block), block, view.device)
    with cupy.cuda.Device(view.device):
        pointer = cupy.cuda.MemoryPointer(memory, offset)
        return cupy.ndarray(view.shape, array.dtype, pointer, view.strides)
