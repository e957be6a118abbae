"""Plain memory on any device: getting it, copying it, and telling whether it has changed."""

import itertools
import sys
from collections.abc import Sequence
from ctypes import byref, c_uint64, c_void_p
from typing import Any

import numpy as np

from .. import _structs as c
from .._arrays import View, is_from, stream_finder
from .._context import Binding, Contexts, when_dropped
from .._library import check, library

PADDING = 1 << 15  # on each side of an allocation, so that an overrun meets nothing of others'
# Of the paddings. They differ, so that an overrun shows even if it copies one to another.
FILLERS = itertools.cycle(range(0xA0, 0xB0))
ALIGNMENT = 4096
movers: Contexts[Binding] = Contexts("", "default", 1)  # free while a kernel's context is busy


def call_on(device: int, stream: int, function: Any, *arguments: Any) -> None:
    context = movers[device]
    with context.lock:
        context.set_stream(stream)
        check(function(context.handle, *arguments))


def bytes_at(device: int, address: int, size: int) -> View:
    return View(address, (size,), (1,), 1, "uint8", device)


class Memory:
    """The span of a view, which is worked on in the current stream of the array's library."""

    def __init__(self, array: Any, view: View) -> None:
        self.address, self.size = view.span()
        self.place = view.device, stream_finder([array], view.device)()

    def wait(self) -> None:
        """In a graph capture this fails, and leaves the capture valid."""
        call_on(*self.place, library.latune_synchronize)

    def copy_from(self, address: int) -> None:
        call_on(*self.place, library.latune_memory_copy, self.address, address, self.size)

    def checksum(self) -> int:
        found = c_uint64()
        call_on(*self.place, library.latune_memory_checksum, self.address, self.size, byref(found))
        return found.value


class Allocation:
    """GPU memory, where there is no library to ask for it."""

    def __init__(self, device: int, size: int) -> None:
        self.address = c_void_p()
        call_on(device, 0, library.latune_memory_allocate, size, byref(self.address))
        when_dropped(self, call_on, device, 0, library.latune_memory_release, self.address)


def start_of(block: Any) -> int:
    if isinstance(block, np.ndarray):
        return int(block.ctypes.data)
    if isinstance(block, Allocation):
        return block.address.value or 0
    return int(block.data_ptr() if hasattr(block, "data_ptr") else block.data.ptr)


def allocate(arrays: Sequence[Any], device: int, size: int, like: int = 0) -> tuple[Any, int]:
    """Gives a block, and an address in it that is aligned as `like` is and has room for `size`.
    On a GPU the arrays' own library allocates, since its pool may hold all that is free."""
    whole = size + 2 * PADDING + ALIGNMENT
    block: Any
    if device == c.DEVICE_CPU:
        block = np.empty(whole, np.uint8)
    elif any(is_from("torch", "Tensor", type(array)) for array in arrays):
        torch = sys.modules["torch"]
        with torch.inference_mode(False):
            block = torch.empty(whole, dtype=torch.uint8, device=f"cuda:{device}")
    elif any(is_from("cupy", "ndarray", type(array)) for array in arrays):
        with sys.modules["cupy"].cuda.Device(device):
            block = sys.modules["cupy"].empty(whole, np.uint8)
    else:
        block = Allocation(device, whole)
    first = PADDING + (like - start_of(block) - PADDING) % ALIGNMENT
    if not isinstance(block, Allocation):
        block[:first] = block[first + size :] = next(FILLERS)
    return block, start_of(block) + first
