"""Calls that are just like one that latune has settled, which then need not ask it again."""

import sys
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from .._arrays import is_array, view_of
from .._code import is_descriptor
from .._context import Binding
from .._fingerprint import is_constant
from .._recent import Recent
from .._space import Point
from ..errors import Error
from .call import WIDEST_ACCESS_BYTES

MOST_HITS = 1024
WORDS = frozenset({int, bool, str, type(None)})


class Hit(NamedTuple):
    point: Point
    reals: list[Any] | None  # for which alone it has been checked; None if any will do
    binding: Binding
    origin: str


class Unusual(Exception):
    """An argument could change in ways that are not worth a quick look."""


class Sight:
    """All of a call's arguments that a Call would note, and no more than is quick to read."""

    __slots__ = "addresses", "arrays", "parts", "reals", "tensors"

    def __init__(self) -> None:
        self.parts: list[Hashable] = []
        self.reals: list[Any] = []
        self.arrays: list[Any] = []
        self.addresses: list[int] = []
        torch = sys.modules.get("torch")
        self.tensors = (torch.Tensor, torch.nn.Parameter) if torch else ()
        self.parts.append(torch and torch.is_grad_enabled())

    def add(self, values: Iterable[Any]) -> None:
        parts, tensors = self.parts, self.tensors
        for each in values:
            kind = type(each)
            if kind is int:
                parts.append(each)
            elif kind in tensors:
                layout = each.shape, each.stride(), each.dtype, each.get_device()
                parts.append((layout, each.requires_grad, each.is_neg(), each.is_conj()))
                self.arrays.append(each)
                self.addresses.append(each.data_ptr())
            elif kind in WORDS:
                parts += kind, each
            elif kind is float:
                parts.append(kind)
                self.reals.append(each)
            else:
                self.add_other(each)

    def add_other(self, value: Any) -> None:
        if isinstance(value, tuple | list):
            self.parts.append((list, len(value)))
            self.add(value)
        elif is_array(value):
            view = view_of(value)
            self.parts.append((type(value), view[1:], getattr(value, "requires_grad", False)))
            self.arrays.append(value)
            self.addresses.append(view.address)
        elif is_descriptor(value):
            self.parts.append(type(value))
            self.add(vars(value).values())
        elif type(value).__name__.lower().endswith("dtype"):
            self.parts.append(value)
        else:
            raise Unusual


class Hits:
    """`varying` are the names and positions of the arguments that count as reals do."""

    def __init__(self, varying: Collection[str | int]) -> None:
        self.varying = varying
        # By the calls' parts: where their arrays' spans lie, and the hits by how those are placed.
        self.known: Recent[Hashable, tuple[list[tuple[int, int]], dict[Hashable, Hit]]]
        self.known = Recent(MOST_HITS)

    def look(self, args: Sequence[Any], kwargs: dict[str, Any], more: Hashable) -> Sight | None:
        sight = Sight()
        sight.parts += more, *kwargs
        try:
            if self.varying:
                for name, each in *enumerate(args), *kwargs.items():
                    if name in self.varying:
                        sight.reals += [each] * is_constant(each)
                    sight.add([() if name in self.varying else each])
            else:
                sight.add(args)
                sight.add(kwargs.values())
        except (Unusual, RuntimeError, Error):  # the last two, if an array has no memory
            return None
        return sight

    def find(self, sight: Sight) -> Hit | None:
        found = self.known.get(tuple(sight.parts))
        hit = found and found[1].get(placing_of(sight.addresses, found[0]))
        return hit if hit and (hit.reals is None or hit.reals == sight.reals) else None

    def add(self, sight: Sight, hit: Hit) -> None:
        views = map(view_of, sight.arrays)
        spans = [(view.span()[0] - view.address, view.span()[1]) for view in views]
        _, hits = self.known.add(tuple(sight.parts), (spans, {}))
        if len(hits) < MOST_HITS:
            hits[placing_of(sight.addresses, spans)] = hit


def placing_of(addresses: list[int], spans: list[tuple[int, int]]) -> Hashable:
    """The arrays' alignments, and their distances if any overlap."""
    placing: list[Any] = [each and each % WIDEST_ACCESS_BYTES + 1 for each in addresses]
    end = first = 0
    for start, place in sorted([(each + spans[i][0], i) for i, each in enumerate(addresses)]):
        if start < end:
            placing.append((place, first, addresses[place] - addresses[first]))
        else:
            first = place
        end = max(end, start + spans[place][1])
    return tuple(placing)
