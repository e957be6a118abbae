"""What a tuned callable returns, as arrays that latune can compare."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from .._arrays import View, is_array, view_of
from .._copies.blocks import can_lay_out
from .._copies.memory import Memory, allocate
from .._fingerprint import stable_repr
from ..errors import ArgumentError

NUMBERS = (int, float, complex, np.number, np.bool_)


class Returned:
    """`parts` are its arrays and numbers. `outline` is all else, which must be equal as it is."""

    def __init__(self, result: Any) -> None:
        self.parts: list[Any] = []
        self.outline: list[Hashable] = []
        self.add(result, set())

    def add(self, value: Any, seen: set[int]) -> None:
        if type(value).__module__.startswith("triton."):
            return  # a launch on a GPU gives its compiled kernel, which is no result
        if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray):
            self.add([value.filled(), np.ma.getmaskarray(value)], seen)
        elif isinstance(value, int) and value.bit_length() > 63:  # NumPy would make it an object
            self.add(np.frombuffer(hex(value).encode(), np.uint8), seen)
        elif is_array(value) or isinstance(value, NUMBERS):
            self.parts.append(value)
            self.outline.append(kind_of(value))
        elif isinstance(value, list | tuple | dict):
            self.outline.append(stable_repr(list(value)) if isinstance(value, dict) else len(value))
            for each in value.values() if isinstance(value, dict) else value:
                self.add(each, seen)
        elif callable(value) or not (hasattr(value, "__dict__") or hasattr(value, "__slots__")):
            self.outline.append(stable_repr(value))
        elif id(value) not in seen:
            names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
            self.outline.append(type(value).__qualname__)
            self.add({name: getattr(value, name, None) for name in names}, seen | {id(value)})

    def is_partly_empty(self) -> bool:
        """An empty part would pass any check, though other data may fill it."""
        return any(0 in shape_of(part) for part in self.parts)


def kind_of(part: Any) -> str:
    if not is_array(part):
        return str(np.array(part).dtype.kind)
    return str(part.dtype) if hasattr(part, "dtype") else view_of(part).type_name


def shape_of(part: Any) -> tuple[int, ...]:
    if hasattr(part, "shape"):
        return tuple(part.shape)
    return view_of(part).shape if is_array(part) else ()


class Holder:
    """New memory for a part of each trial's result. The part itself is only read."""

    def __init__(self, part: Any) -> None:
        self.is_raw = is_array(part) and not can_lay_out(part)
        self.array: Any
        if self.is_raw:
            view = view_of(part)
            start, size = view.span()
            self.array, address = allocate([], view.device, size)
            self.view = View(address + view.address - start, *view[1:6])
            return
        if hasattr(part, "detach"):
            self.array = part.detach().contiguous().clone()
        else:
            self.array = part.copy(order="C") if is_array(part) else np.array(part)
        self.view = view_of(self.array)

    def store(self, part: Any) -> None:
        if shape_of(part) != self.view.shape or (
            self.is_raw and view_of(part).strides != self.view.strides
        ):
            raise ArgumentError("its result has another shape than the default's")
        if self.is_raw:
            Memory(part, self.view).copy_from(view_of(part).span()[0])
        else:
            self.array[...] = part.detach() if hasattr(part, "detach") else part
