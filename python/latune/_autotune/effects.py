"""What a call gives besides its outputs: the other arrays that it writes, and its gradients."""

import sys
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any

import numpy as np

from .._arrays import View, is_from, view_of
from .._context import logger
from .._copies.blocks import can_lay_out
from .._copies.private import Private, copy_arrays, has_span
from .._returned import Holder
from ..errors import ArgumentError

MOST_APART = 6  # more arrays are joined by their types, since a call's buffers are limited


def is_tracked(value: Any) -> bool:
    return is_from("torch", "Tensor", type(value)) and bool(value.requires_grad)


def overlaps(array: Any, views: Sequence[View]) -> bool:
    start, size = view_of(array).span()
    spans = (view.span() for view in views)
    return any(first < start + size and start < first + length for first, length in spans)


def joined(arrays: list[Any]) -> list[Any]:
    groups: dict[Hashable, list[Any]] = {}
    for place, array in enumerate(arrays):
        library = next((n for n in ("torch", "cupy") if is_of(n, array)), "numpy")
        flat = (array.detach() if library == "torch" else array).reshape(-1)
        key = library, array.dtype, place * (len(arrays) <= MOST_APART)
        groups.setdefault(key, []).append(np.asarray(flat) if library == "numpy" else flat)
    return [
        each[0] if len(each) == 1 else sys.modules[key[0]].concatenate(each)  # type: ignore[index]
        for key, each in groups.items()
    ]


def is_of(library: str, array: Any) -> bool:
    return is_from(library, "Tensor" if library == "torch" else "ndarray", type(array))


class Gradients:
    """Of the tracked outputs by all the tracked tensors, for cotangents that never change."""

    def __init__(self, private: Private, outputs: list[Any]) -> None:
        self.private, self.torch = private, sys.modules["torch"]
        self.places = [place for place, each in enumerate(outputs) if is_tracked(each)]
        numbers = np.random.default_rng(0)
        self.cotangents = [
            self.torch.from_numpy(numbers.uniform(0.5, 1.5, tuple(each.shape))).to(each)
            for each in filter(is_tracked, outputs)
        ]

    def require_tracked(self, outputs: list[Any]) -> None:
        if not all(is_tracked(outputs[place]) for place in self.places):
            raise ArgumentError("its result is outside autograd, and the default's is not")

    def compute(self, outputs: list[Any]) -> list[Any]:
        copies, edges = zip(*self.private.tracked, strict=True)
        tracked = [outputs[place] for place in self.places]
        found = self.torch.autograd.grad(tracked, edges, self.cotangents, allow_unused=True)
        return [
            self.torch.zeros_like(copy) if each is None else each.to_dense()
            for copy, each in zip(copies, found, strict=True)
        ]


class Effects:
    """They are learned from a run of the default, and are then outputs of each checked trial."""

    def __init__(self) -> None:
        self.readers: list[Callable[[], Any]] = []
        self.gradients: Gradients | None = None
        self.holders: list[Holder] = []
        self.names: list[Hashable] = []
        self.device = 0

    def learn(
        self, private: Private, given: Sequence[View], outputs: list[Any], device: int
    ) -> None:
        """Follows that run at once. Arrays on another device than the call's cannot be compared."""
        self.device = device
        written: Collection[int] = private.blocks.find_written()
        arrays = [copy for key, copy in private.blocks.copies.items() if key in written]
        self.readers = [lambda a=each: a for each in arrays if not overlaps(each, given)]  # type: ignore[misc]
        self.readers += [
            lambda t=table, k=key: t[k]  # type: ignore[misc]
            for table, key, old in private.rewind.find_replaced()
            if has_span(old) and has_span(table[key])
        ]
        state = self.read_state()
        gradients = []
        if private.tracked and any(map(is_tracked, outputs)):
            try:
                self.gradients = Gradients(private, outputs)
                gradients = self.read_gradients(outputs)
            except Exception as exception:
                logger.info("latune: the default has no gradients to compare: %r", exception)
                self.gradients = None
        self.names = [*["state"] * len(state), *["gradients"] * len(gradients)]
        self.holders = list(map(padded_holder, state + gradients))

    def here(self, arrays: list[Any]) -> list[Any]:
        return joined([a for a in arrays if can_lay_out(a) and view_of(a).device == self.device])

    def read_state(self) -> list[Any]:
        return self.here([read() for read in self.readers])

    def read_gradients(self, outputs: list[Any]) -> list[Any]:
        return self.here(self.gradients.compute(outputs)) if self.gradients else []

    def collect(self, outputs: list[Any]) -> None:
        """If they cannot be had, the holders keep their poison, and the candidate is wrong."""
        try:
            found = self.read_state() + self.read_gradients(outputs)
            for holder, array in zip(self.holders, found, strict=True):
                holder.require_like(array)
                holder.store(array)
        except Exception as exception:
            logger.info("latune: a candidate's state or gradients failed: %r", exception)


def padded_holder(array: Any) -> Holder:
    """latune may watch the bytes beside an output."""
    holder = Holder(array)
    holder.array = copy_arrays([holder.array], []).copies[id(holder.array)]
    holder.view = view_of(holder.array)
    return holder
