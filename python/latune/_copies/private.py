"""A function and its arguments as private copies, which can be run again and again."""

import gc
import sys
import weakref
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from .._arrays import View, is_array, is_from, is_jax, view_of
from .._space import Point
from ..errors import ArgumentError
from . import tensors
from .addresses import Addresses
from .blocks import Blocks, can_lay_out
from .copier import Copier
from .kinds import Uncopyable
from .reach import Reach
from .rewind import Rewind


def has_span(array: Any) -> bool:
    try:
        return can_lay_out(array) and 0 not in view_of(array).shape
    except ArgumentError:
        return False


def copy_arrays(arrays: list[Any], needed: Sequence[View]) -> Blocks:
    shortages: Any = MemoryError, getattr(sys.modules.get("torch"), "OutOfMemoryError", MemoryError)
    try:
        return Blocks(arrays, needed)
    except shortages:
        raise Uncopyable("there is no room for copies of its arrays") from None


class Private:
    """Making one runs nothing, and raises Uncopyable for what it finds that cannot be copied.
    `given_views` are those that latune will be given copies of."""

    def __init__(
        self,
        function: Any,
        arguments: Any,
        knobs: Mapping[str, Mapping[Any, Any]],
        module: str,
        given_views: Sequence[View],
    ) -> None:
        values = [value for each in knobs.values() for value in each.values()]
        given = function, arguments
        reach = self.reach = Reach(values, given, module)
        arrays = list(filter(has_span, reach.values.values()))
        self.blocks = copy_arrays(arrays, given_views)
        self.addresses = Addresses({view_of(array).address for array in arrays})
        if any(map(self.addresses.are_in, arrays)):
            raise Uncopyable("an array holds addresses, of memory whose size is not known")
        copier = Copier(reach, self.blocks.copies, self.addresses)
        self.function, (self.args, self.kwargs) = copier.copy(given)
        self.knobs = {id(value): copier.named(value) for value in values}
        self.tensors = [
            (self.blocks.copies[id(array)], array, copier.copy(tensors.gradient_of(array)))
            for array in arrays
            if is_from("torch", "Tensor", type(array))
        ]
        copier.finish()
        self.memo, self.tripped = copier.memo, copier.tripped
        made = {key: each for key, each in self.memo.items() if id(each) != key}
        made.pop(id(self.memo), None)  # where deepcopy keeps its own things
        self.donatable = [each for each in made.values() if is_array(each) and is_jax(each)]
        self.rewind = Rewind(made.values(), copier.made)
        self.latest: Hashable = None
        self.tried: set[Hashable] = set()
        self.reset()

    def copy_of(self, array: Any) -> Any:
        """latune writes to the copy. One of an array that is known only through DLPack is private
        if JAX made it, or if it wraps an array that has been copied."""
        copy = self.memo[id(array)]
        address = view_of(copy).address
        pieces = self.blocks.pieces.values()
        if is_jax(copy) and address != view_of(array).address:
            return copy
        if not any(0 <= address - piece.address < piece.size for piece in pieces):
            raise Uncopyable(f"the memory of a {type(array).__name__} cannot be copied")
        return copy

    def run(self, point: Point, candidate: Hashable) -> Any:
        self.latest = candidate
        self.rewind.warm_up(candidate)
        knobs = {name: self.knobs.get(id(value), value) for name, value in point.items()}
        try:
            result = self.function(*self.args, **self.kwargs, **knobs)
        finally:
            if self.tripped:
                raise Uncopyable(self.tripped[0]) from None
        if any(array.is_deleted() for array in self.donatable):
            raise Uncopyable("it donates an array, which a second trial could not use")
        return result

    def reset(self) -> None:
        """Each candidate's first run shows which arrays it writes."""
        is_new = self.latest is not None and self.latest not in self.tried
        self.tried.add(self.latest)
        self.blocks.restore(is_new)
        self.rewind.rewind(self.latest)
        self.latest = None
        for each in self.tensors:
            tensors.forget_history(*each)

    def close(self) -> None:
        """Frees the memory now, also where the copies refer to each other in a circle."""
        blocks = [weakref.ref(block) for block in self.blocks.blocks]
        vars(self).clear()
        if any(block() is not None for block in blocks):
            gc.collect()
