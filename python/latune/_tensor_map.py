"""An array that a kernel gets as a tensor map."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import ELEMENTS, is_array, view_of
from .errors import ArgumentError


class TensorMap:
    """Passes an array to a `Kernel` as a CUtensorMap, for the copy engine of Hopper and later.

    `box` is the tile that one copy moves, with an extent for each of the array's axes, in their
    order. `swizzle` is 0, 32, 64 or 128 bytes. Each is a number, a knob or an expression in knobs.
    The array gives the shape, strides and type, and may be a view whose last axis is contiguous.
    It may be an output. A `reference` gets the array, unless that is an output with gaps.
    """

    __slots__ = ("array", "box", "swizzle")

    def __init__(
        self, array: Any, box: int | str | Sequence[int | str], *, swizzle: int | str = 0
    ) -> None:
        if not is_array(array):
            raise ArgumentError(f"a TensorMap needs an array, and not {type(array).__name__}")
        self.array, self.swizzle = array, swizzle
        self.box = tuple(box) if isinstance(box, (tuple, list)) else (box,)


def unwrapped(arguments: Sequence[Any]) -> list[Any]:
    """The arguments, with each map's array in its place."""
    return [each.array if isinstance(each, TensorMap) else each for each in arguments]


def expression(parts: Sequence[Any]) -> str:
    for each in parts:
        if not isinstance(each, int | np.integer | str):
            raise ArgumentError(f"a box or a swizzle takes whole numbers and strings, not {each!r}")
    return "python:" + ",".join(map(str, parts))


def map_settings(given: TensorMap) -> str:
    """The end of its array's description."""
    view = view_of(given.array)
    is_number = view.type_name in ELEMENTS and not view.type_name.startswith("complex")
    if not is_number and view.item_bytes > 1:
        raise ArgumentError(f"a TensorMap cannot hold {view.type_name}; view it as reals or bytes")
    if view.is_lazy:
        raise ArgumentError("a TensorMap cannot hold a lazy negation; give tensor.resolve_neg()")
    if any(stride % view.item_bytes for stride in view.strides):
        raise ArgumentError("a TensorMap's strides must be whole elements")
    shape = ",".join(map(str, view.shape))
    strides = ",".join(str(stride // view.item_bytes) for stride in view.strides)
    swizzle = f":swizzle={expression([given.swizzle])}" if given.swizzle else ""
    return f":shape={shape}:strides={strides}:box={expression(given.box)}{swizzle}"
