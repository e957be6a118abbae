"""What a tuned callable returns, as arrays that latune can compare."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ._arrays import is_array
from ._fingerprint import stable_repr
from .errors import ArgumentError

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
            self.outline.append(str(value.dtype) if is_array(value) else np.array(value).dtype.kind)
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

    def holders(self) -> list[Any]:
        """New arrays that can take such parts."""
        return [
            part.detach().contiguous().clone()
            if hasattr(part, "detach")
            else (part.copy(order="C") if is_array(part) else np.array(part))
            for part in self.parts
        ]

    def store(self, holders: list[Any]) -> None:
        shapes = [tuple(getattr(part, "shape", ())) for part in self.parts]
        if shapes != [tuple(each.shape) for each in holders]:
            raise ArgumentError("its result has another shape than the default's")
        for part, holder in zip(self.parts, holders, strict=True):
            holder[...] = part.detach() if hasattr(part, "detach") else part


def any_is_empty(parts: list[Any]) -> bool:
    """Such a part would pass any check, though other data may fill it."""
    return any(0 in getattr(part, "shape", ()) for part in parts)
