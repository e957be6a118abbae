"""A function and its arguments as private copies, which can be run again and again."""

import contextvars
import functools
import gc
import sys
import weakref
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

from .._arrays import View, is_array, is_from, is_jax, view_of
from .._space import Point
from ..errors import ArgumentError
from . import tensors
from .addresses import Addresses
from .blocks import Blocks, can_lay_out
from .copier import Copier
from .kinds import Uncopyable, dict_of
from .reach import Reach, is_left_out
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
        self.values = [value for each in knobs.values() for value in each.values()]
        self.given, self.module = (function, arguments), module
        self.reach = Reach(self.values, self.given, module)
        self.arrays = list(filter(has_span, self.reach.values.values()))
        self.blocks = copy_arrays(self.arrays, given_views)
        self.addresses = Addresses({view_of(array).address for array in self.arrays})
        if any(map(self.addresses.are_in, self.arrays)):
            raise Uncopyable("an array holds addresses, of memory whose size is not known")
        self.needed = self.reach.private
        self.cached: dict[int, Private] = {}  # for the results of cached functions, by their ids
        self.copy_objects(())

    def copy_objects(self, more: Collection[int]) -> None:
        """Makes all but the arrays anew. `more` are the ids of what is to be private after all."""
        self.reach.private = self.needed | self.reach.above(more) if more else self.needed
        copier = Copier(self.reach, self.blocks.copies, self.addresses, self.redirect)
        self.function, (self.args, self.kwargs) = copier.copy(self.given)
        self.knobs = {id(value): copier.named(value) for value in self.values}
        self.tensors = [
            (self.blocks.copies[id(array)], array, copier.copy(tensors.gradient_of(array)))
            for array in self.arrays
            if is_from("torch", "Tensor", type(array))
        ]
        copier.finish()
        self.memo, self.tripped = copier.memo, copier.tripped
        made = {key: each for key, each in self.memo.items() if id(each) != key}
        made.pop(id(self.memo), None)  # where deepcopy keeps its own things
        self.originals = {id(each): self.reach.values.get(key, each) for key, each in made.items()}
        self.donatable = [each for each in made.values() if is_array(each) and is_jax(each)]
        self.rewind = Rewind(made.values(), copier.made)
        self.of_arrays = {id(dict_of(each)) for each in self.blocks.copies.values()}
        self.latest: Hashable = None
        self.tried: set[Hashable] = set()
        self.reset()

    def redirect(self, function: Any) -> Any:
        """The program's cache is asked, and is filled as by one call. Trials get copies of what it
        gives, if there are arrays in that."""
        owner = weakref.proxy(self)

        def stand_in(*args: Any, **kwargs: Any) -> Any:
            result = function(*(owner.originals.get(id(each), each) for each in args), **kwargs)
            return result if is_left_out(result) else owner.copy_of_cached(result)

        vars(stand_in).update(cache_info=function.cache_info, cache_clear=lambda: None)
        return functools.update_wrapper(stand_in, function)

    def copy_of_cached(self, result: Any) -> Any:
        if id(result) in self.memo:
            return self.memo[id(result)]
        if id(result) not in self.cached:
            private = Private(None, ((), {}), {"": {0: result}}, self.module, [])
            private.blocks.watch()
            self.cached[id(result)] = private
        self.cached[id(result)].latest = self.latest or ()
        return self.cached[id(result)].knobs[id(result)]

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
            result = contextvars.copy_context().run(
                self.function, *self.args, **self.kwargs, **knobs
            )
        finally:
            if self.tripped:
                raise Uncopyable(self.tripped[0]) from None
        if any(array.is_deleted() for array in self.donatable):
            raise Uncopyable("it donates an array, which a second trial could not use")
        return result

    def may_gain(self) -> bool:
        """Whether a run could add a cache, or state that looks like one, to a copied object."""
        return any(
            id(table) != id(self.kwargs)
            for table, _, _ in self.rewind.tables
            if id(table) not in self.of_arrays
        )

    def reset(self) -> None:
        """Each candidate's first run shows which arrays it writes."""
        is_new = self.latest is not None and self.latest not in self.tried
        self.tried.add(self.latest)
        self.blocks.restore(is_new)
        self.rewind.rewind(self.latest)
        self.latest = None
        for each in self.tensors:
            tensors.forget_history(*each)
        # Each copy that requires a gradient, with its place in the graph before a run changes it.
        self.tracked = [
            (each[0], tensors.edge_of(each[0])) for each in self.tensors if each[0].requires_grad
        ]
        for private in self.cached.values():
            private.reset()

    def close(self) -> None:
        """Frees the memory now, also where the copies refer to each other in a circle."""
        blocks = [weakref.ref(block) for block in self.blocks.blocks]
        vars(self).clear()
        if any(block() is not None for block in blocks):
            gc.collect()
