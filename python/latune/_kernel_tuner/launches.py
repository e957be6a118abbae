"""Launching chosen points in this process, with no tuning and no check."""

import struct
from collections.abc import Iterable, Sequence
from ctypes import byref, c_size_t, c_void_p
from typing import Any

import numpy as np

from .. import _structs as c
from .._arrays import view_of
from .._context import Context, when_dropped
from .._library import check, library
from .._space import Point, Space
from ..errors import ArgumentError
from .arguments import Arguments, on_host, wait_for
from .script import Script


def space_at(point: Point) -> Space:
    """A row of results may be given as the knobs, and its measurements are none."""
    knobs = {
        name: [value]
        for name, value in point.items()
        if name.isidentifier()
        and name not in ("time", "times", "timestamp")
        and not (name.endswith("_time") and isinstance(value, float))
        and not isinstance(value, list | dict)
        and value == value  # which NaN is not
    }
    return Space(knobs or {"block_size_x": [256]}, None)


def release(context: Context, buffers: dict[int, c_void_p]) -> None:
    for memory in buffers.values():
        library.latune_memory_release(context.handle, memory)
    context.close()


class Launcher:
    """It has a buffer on the device for each array. `close` frees them, as dropping it does."""

    def __init__(self, script: Script, device: int, arguments: Sequence[Any]) -> None:
        self.script, self.context = script, Context(device, "", "default")
        self.buffers: dict[int, c_void_p] = {}
        self.close = when_dropped(self, release, self.context, self.buffers)
        self.data = Arguments(self.context, arguments, script.symbols)
        self.values = [np.asarray(each) for each in self.data.data]
        self.borrowed: dict[int, int] = {}  # the addresses of arrays that are used in place
        self.kernel: c_void_p | None = None

    def choose(self, space: Space) -> None:
        """Later launches are of the space's first point."""
        self.context.unused += [self.kernel] if self.kernel else []
        self.kernel = None
        descriptions = self.data.descriptions()
        options = self.script.options(self.context.guard, space, self.context.device, descriptions)
        self.kernel = self.context.create_kernel(options)

    def take(self, index: int, argument: Any) -> None:
        """Replaces an argument. An array on the device is used where it is."""
        old, is_buffer = self.values[index], self.data.is_buffer(index)
        self.borrowed.pop(index, None)
        if is_buffer and not isinstance(argument, np.ndarray):
            view = view_of(argument)
            fits = view.is_contiguous() and view.span()[1] == old.nbytes
            if not fits or view.device != self.context.device:
                raise ArgumentError(
                    f"argument {index + 1} must be {old.nbytes} contiguous bytes on the kernel's device"
                )
            wait_for(argument)
            self.borrowed[index] = view.address
            return
        new = np.asarray(on_host(self.context, argument, f"argument {index + 1}"))
        if (new.dtype, new.size) != (old.dtype, old.size):
            raise ArgumentError(f"argument {index + 1} must have {old.size} of {old.dtype}")
        self.values[index] = new

    def upload(self, indices: Iterable[int] | None = None) -> None:
        """Gives these arrays, or all, their values on the device. It must precede a launch."""
        wanted = range(len(self.values)) if indices is None else set(indices)
        fields = []
        for index, value in enumerate(self.values):
            address, kind = value.ctypes.data, c.VALUE
            if self.data.is_buffer(index):
                kind = c.INOUT if index < self.data.count else c.IN
                address = self.borrowed.get(index) or self.filled(index, index in wanted)
            fields.append(struct.pack(c.ARGUMENT, address, value.nbytes, kind, 0))
        self.packed = b"".join(fields), c_size_t(len(fields))

    def filled(self, index: int, again: bool) -> int:
        value, handle = self.values[index], self.context.handle
        if is_new := index not in self.buffers:
            self.buffers[index] = c_void_p()
            check(library.latune_memory_allocate(handle, value.nbytes, byref(self.buffers[index])))
        memory = self.buffers[index]
        if is_new or again:
            check(library.latune_memory_copy(handle, memory, value.ctypes.data, value.nbytes))
        return memory.value or 0

    def prepare(self) -> None:
        """Compiles and loads, so that a launch does neither."""
        call = library.latune_kernel_prepare, self.context.handle, self.kernel
        self.context.guard.call(*call, *self.packed)

    def launch(self) -> None:
        status = library.latune_kernel_launch(self.context.handle, self.kernel, *self.packed)
        if status or self.context.guard.is_active:
            self.context.guard.conclude(status)

    def wait(self) -> None:
        check(library.latune_synchronize(self.context.handle))

    def download(self, index: int) -> Any:
        """A new NumPy array with what the argument holds now, or else its NumPy scalar."""
        if not self.data.is_buffer(index):
            return self.values[index][()]
        copy, memory = np.empty_like(self.values[index]), self.buffers[index]
        check(
            library.latune_memory_copy(self.context.handle, copy.ctypes.data, memory, copy.nbytes)
        )
        return copy
