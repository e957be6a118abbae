"""What a tuned callable returns, as arrays that latune can compare."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ._arrays import View, is_array, view_of
from ._copies.blocks import can_lay_out
from ._copies.memory import Memory, allocate
from ._fingerprint import stable_repr
from .errors import ArgumentError

NUMBERS = (int, float, complex, np.number, np.bool_)


class Returned:
    """`parts` are its arrays and numbers. `outline` is all else, which must be equal as it is.
    `names` has each part's place, key or attribute in the result."""

    def __init__(self, result: Any) -> None:
        self.parts: list[Any] = []
        self.outline: list[Hashable] = []
        self.names: list[Hashable] = []
        self.add(result, set(), None)

    def add(self, value: Any, seen: set[int], name: Hashable) -> None:
        if type(value).__module__.startswith("triton."):
            return  # a launch on a GPU gives its compiled kernel, which is no result
        if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray):
            self.add([value.filled(), np.ma.getmaskarray(value)], seen, name or 0)
        elif isinstance(value, int) and value.bit_length() > 63:  # NumPy would make it an object
            self.add(np.frombuffer(hex(value).encode(), np.uint8), seen, name)
        elif is_array(value) or isinstance(value, NUMBERS):
            self.parts.append(value)
            self.names.append(0 if name is None else name)
            self.outline.append(kind_of(value))
        elif isinstance(value, list | tuple | dict):
            self.outline.append(stable_repr(list(value)) if isinstance(value, dict) else len(value))
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                self.add(each, seen, key if name is None else name)
        elif callable(value) or not (hasattr(value, "__dict__") or hasattr(value, "__slots__")):
            self.outline.append(stable_repr(value))
        elif id(value) not in seen:
            names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
            self.outline.append(type(value).__qualname__)
            self.add({each: getattr(value, each, None) for each in names}, seen | {id(value)}, name)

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
        self.dtype = getattr(part, "dtype", None)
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

    def require_like(self, part: Any) -> None:
        if shape_of(part) != self.view.shape or (
            self.is_raw and view_of(part).strides != self.view.strides
        ):
            raise ArgumentError("its result has another shape than the default's")

    def store(self, part: Any) -> None:
        if self.is_raw:
            Memory(part, self.view).copy_from(view_of(part).span()[0])
        else:
            self.array[...] = part.detach() if hasattr(part, "detach") else part

    def make_like(self) -> Any:
        """Gives another array of the part's shape and type."""
        if self.is_raw:
            return np.empty(self.view.shape, self.dtype or self.view.type_name)
        return Holder(self.array).array
