"""The arrays among a kernel's arguments, and the same arguments on other arrays."""

import copy
import sys
from collections.abc import Callable, Hashable
from typing import Any

from .._arrays import arrays_in, is_array, is_from, view_of
from .._code import is_descriptor
from .._copies.kinds import Uncopyable
from .._copies.private import copy_arrays, has_span
from .._space import Point

MOST_STORAGE_BYTES = 256 << 20
Launch = Callable[[Any, Any, Point], Any]  # is given the arguments, the keywords and the knobs


def rebased(value: Any, replace: Callable[[Any], Any]) -> Any:
    """Descriptors are made anew too, since a configuration's hook sets their blocks."""
    if is_descriptor(value):
        made = copy.copy(value)
        for name, each in vars(value).items():
            vars(made)[name] = rebased(each, replace) if name == "base" else copy.copy(each)
        return made
    if is_array(value):
        return replace(value)
    if isinstance(value, dict):
        return {name: rebased(each, replace) for name, each in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))([rebased(each, replace) for each in value])
    return value


def storages_of(arrays: list[Any]) -> list[Any]:
    """A kernel gets only an address, and may read past a view into the tensor that it is part of."""
    found = []
    for array in arrays:
        if is_from("torch", "Tensor", type(array)):
            storage, torch = array.untyped_storage(), sys.modules["torch"]
            if view_of(array).span()[1] < storage.nbytes() <= MOST_STORAGE_BYTES:
                with torch.inference_mode(False):
                    whole = torch.empty(0, dtype=torch.uint8, device=array.device)
                    found.append(whole.set_(storage))
    return found


class Arguments:
    """Private copies of them, in the place of a Private: a kernel can reach nothing else."""

    def __init__(self, launch: Launch, args: Any, kwargs: dict[str, Any]) -> None:
        given = list({id(each): each for each in arrays_in((args, kwargs))}.values())
        if not all(has_span(each) or getattr(each, "nbytes", None) == 0 for each in given):
            raise Uncopyable("the memory of one of its arguments cannot be copied")
        arrays = list(filter(has_span, given))
        self.originals = arrays + storages_of(arrays)
        self.blocks = copy_arrays(self.originals, [])
        for array in arrays:  # a heuristic or a hook may look at more than its memory
            if is_from("torch", "Tensor", type(array)):
                vars(self.copy_of(array)).update(vars(array))
                self.copy_of(array).requires_grad_(array.requires_grad)
        self.launch = launch
        self.args, self.kwargs = rebased((list(args), kwargs), self.copy_of)
        self.tried: set[Hashable] = {None}
        self.latest: Hashable = None

    def copy_of(self, array: Any) -> Any:
        return self.blocks.copies.get(id(array), array)

    def run(self, point: Point, candidate: Hashable) -> None:
        self.latest = candidate
        self.launch(self.args, self.kwargs, point)

    def reset(self) -> None:
        self.blocks.restore(self.latest not in self.tried)
        self.tried.add(self.latest)

    def close(self) -> None:
        vars(self).clear()
