"""Copies of arrays that keep their strides, their alignment and their overlaps."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._arrays import View, is_from, view_of
from .._structs import DEVICE_CPU
from . import tensors
from .memory import Memory, allocate, bytes_at, start_of


def can_lay_out(array: Any) -> bool:
    """Whether it is of a library whose arrays can be made on given memory."""
    kind = type(array)
    return (
        issubclass(kind, np.ndarray)
        or is_from("torch", "Tensor", kind)
        or is_from("cupy", "ndarray", kind)
    )


class Piece(Memory):
    """Private memory, which is filled from `source`. At first that is the program's own."""

    def __init__(self, array: Any, device: int, address: int, size: int, source: int) -> None:
        super().__init__(array, bytes_at(device, address, size))
        self.array, self.device, self.source = array, device, source
        self.kept: Any = None  # the block that `source` is in, once that is not the program's
        self.known: int | None = None  # the checksum of what it was filled with

    def parts_outside(self, view: View) -> "list[Piece]":
        start, size = view.span()
        first, end = self.address, self.address + self.size
        if view.device != self.device or start >= end or start + size <= first:
            return [self]
        rests = [each for each in ((first, start), (start + size, end)) if each[0] < each[1]]
        return [Piece(self.array, self.device, a, b - a, self.source + a - first) for a, b in rests]

    def keep_source(self) -> None:
        """Another thread may change the program's array, and every trial must start alike."""
        self.kept, address = allocate([self.array], self.device, self.size)
        Memory(self.array, bytes_at(self.device, address, self.size)).copy_from(self.source)
        self.source = address


class Blocks:
    """Arrays that overlap share a block. `copies` and `pieces` are by the originals' ids. What nobody
    can write is its own copy, unless one of the `needed` views lies in it."""

    def __init__(self, arrays: Iterable[Any], needed: Sequence[View]) -> None:
        self.copies: dict[int, Any] = {}
        self.pieces: dict[int, Piece] = {}
        self.blocks: list[Any] = []
        for group in overlapping(arrays):
            if any(may_change(array) or begins_in(view, needed) for array, view in group):
                self.add(group)
            else:
                self.copies |= {id(array): array for array, _ in group}

    def add(self, group: list[tuple[Any, View]]) -> None:
        Memory(*group[0]).wait()
        start, device = group[0][1].span()[0], group[0][1].device
        size = max(sum(view.span()) for _, view in group) - start
        block, address = allocate([array for array, _ in group], device, size, start)
        self.blocks.append(block)
        filled = 0
        for array, view in group:
            source, length = view.span()
            piece = Piece(array, device, source - start + address, length, source)
            self.pieces[id(array)] = piece
            if piece.address + piece.size > filled:
                piece.copy_from(piece.source)
                filled = piece.address + piece.size
            offset = view.address - start + address - start_of(block)
            self.copies[id(array)] = lay_over(block, offset, array, view)

    def leave_out(self, views: Sequence[View]) -> None:
        """latune sets and guards the memory that it is given, so only the rest is watched here."""
        pieces = list(self.pieces.values())
        for view in views:
            pieces = [part for piece in pieces for part in piece.parts_outside(view)]
        self.pieces = {id(piece): piece for piece in pieces}
        self.watch()

    def watch(self) -> None:
        """Must come before the first launch whose writes are to be found."""
        for piece in self.pieces.values():
            piece.known = piece.checksum() if piece.known is None else piece.known

    def find_written(self) -> dict[int, int]:
        """Gives the present checksums of those that have changed, unless they are kept already."""
        sums = {key: each.checksum() for key, each in self.pieces.items() if each.kept is None}
        return {key: found for key, found in sums.items() if found != self.pieces[key].known}

    def undo_writes(self) -> dict[int, int]:
        written = self.find_written()
        for key in written:
            self.pieces[key].copy_from(self.pieces[key].source)
        for key in written:
            self.pieces[key].known = self.pieces[key].checksum()
        return written

    def restore(self, looks_for_more: bool) -> None:
        """Refills those that a trial was seen to write."""
        for key in self.find_written() if looks_for_more else ():
            self.pieces[key].keep_source()
        for piece in self.pieces.values():
            if piece.kept is not None:
                piece.copy_from(piece.source)


def begins_in(view: View, others: Sequence[View]) -> bool:
    start, size = view.span()
    return any(0 <= other.address - start < size for other in others)


def may_change(array: Any) -> bool:
    """Whether a trial or another thread could write it."""
    while isinstance(array, np.ndarray) and not array.flags.writeable:
        if not isinstance(array.base, np.ndarray):
            try:
                return array.base is not None and not memoryview(array.base).readonly
            except TypeError:  # nothing is known of its owner
                return True
        array = array.base
    return True


def overlapping(arrays: Iterable[Any]) -> list[list[tuple[Any, View]]]:
    groups: list[list[tuple[Any, View]]] = []
    end = (DEVICE_CPU, 0)
    viewed = [(array, view_of(array)) for array in arrays]
    for array, view in sorted(viewed, key=lambda each: (each[1].device, each[1].span()[0])):
        if (view.device, view.span()[0]) >= end:
            groups.append([])
        groups[-1].append((array, view))
        end = max(end, (view.device, sum(view.span())))
    return groups


def lay_over(block: Any, offset: int, array: Any, view: View) -> Any:
    """Gives an array like `array` whose first element lies `offset` bytes into the block."""
    if isinstance(array, np.ndarray):
        copy = np.ndarray(view.shape, array.dtype, block, offset, view.strides).view(type(array))
        copy.flags.writeable = view.writable
        return copy
    if is_from("torch", "Tensor", type(array)):
        return tensors.lay_over(block, offset, array)
    cupy = sys.modules["cupy"]
    memory = cupy.cuda.UnownedMemory(start_of(block), len(block), block, view.device)
    with cupy.cuda.Device(view.device):
        pointer = cupy.cuda.MemoryPointer(memory, offset)
        return cupy.ndarray(view.shape, array.dtype, pointer, strides=view.strides)
