"""Calls that are just like one that latune has settled, which then need not ask it again."""

import functools
import sys
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from .._arrays import arrays_in, is_array, reach, view_of
from .._code import is_descriptor
from .._context import Context
from .._copies.tensors import is_recording
from .._fingerprint import is_constant
from .._recent import Recent
from .._space import Point
from ..errors import Error
from .call import WIDEST_ACCESS_BYTES

MOST_HITS = 1024
WORDS = frozenset({int, bool, str, type(None)})


Spans = tuple[tuple[int, int], ...]


class Hit(NamedTuple):
    point: Point
    reals: list[Any] | None  # for which alone it has been checked; None if any will do
    context: Context
    origin: str


class Unusual(Exception):
    """An argument could change in ways that are not worth a quick look."""


class Hits:
    """`varying` are the names and positions of the arguments that count as reals do. A Triton kernel
    is given only addresses, so nothing else of a tensor's state counts for it."""

    def __init__(self, varying: Collection[str | int], is_kernel: bool) -> None:
        self.varying, self.is_kernel = varying, is_kernel
        self.tensor_kinds: set[type] = set()
        self.descriptor_kinds: set[type] = set()
        # By the calls' parts: where their arrays' spans lie, and the hits by how those are placed.
        self.known: Recent[Hashable, tuple[Spans, dict[Hashable, Hit]]]
        self.known = Recent(MOST_HITS)

    def note(
        self, values: Iterable[Any], parts: list[Any], reals: list[Any], addresses: list[int]
    ) -> None:
        for each in values:
            kind = type(each)
            if kind is int:
                parts.append(each)
            elif kind in self.tensor_kinds:
                parts += each.shape, each.stride(), each.dtype, each.get_device()
                addresses.append(each.data_ptr())
                if not self.is_kernel:
                    is_tracked = each.requires_grad and (is_recording(),)
                    parts += is_tracked, each.is_neg(), each.is_conj()
            elif kind in WORDS:
                parts += kind, each
            elif kind is float:
                parts.append(kind)
                reals.append(each)
            elif kind in self.descriptor_kinds:
                parts += *each.shape, *each.strides, *each.block_shape, getattr(each, "padding", "")
                self.note((each.base,), parts, reals, addresses)
            else:
                self.note_other(each, parts, reals, addresses)

    def note_other(
        self, value: Any, parts: list[Any], reals: list[Any], addresses: list[int]
    ) -> None:
        kind, torch = type(value), sys.modules.get("torch")
        if isinstance(value, tuple | list):
            parts.append((list, len(value)))
            self.note(value, parts, reals, addresses)
        elif torch and kind in (torch.Tensor, torch.nn.Parameter):
            self.tensor_kinds.add(kind)
            self.note((value,), parts, reals, addresses)
        elif is_array(value) and not hasattr(value, "requires_grad"):
            view = view_of(value)
            parts += kind, view[1:]
            addresses.append(view.address)
        elif is_descriptor(value) and hasattr(value, "block_shape"):
            self.descriptor_kinds.add(kind)
            self.note((value,), parts, reals, addresses)
        elif kind.__name__.lower().endswith("dtype"):
            parts.append(value)
        else:
            raise Unusual

    def look(
        self, args: Sequence[Any], kwargs: dict[str, Any], parts: list[Any], reals: list[Any]
    ) -> Any:
        """Adds to `parts` and `reals` all that a Call would note. Gives those and the arrays'
        addresses, or None for an unusual call."""
        addresses: list[int] = []
        values: Iterable[Any] = (*args, *kwargs.values()) if kwargs else args
        parts += kwargs
        if self.varying:
            named = [*enumerate(args), *kwargs.items()]
            reals += [each for name, each in named if name in self.varying and is_constant(each)]
            values = [() if name in self.varying else each for name, each in named]
        try:
            self.note(values, parts, reals, addresses)
        except (Unusual, RuntimeError, Error):  # the last two, if an array has no memory
            return None
        return tuple(parts), reals, tuple(addresses)

    def find(self, parts: Hashable, reals: list[Any], addresses: tuple[int, ...]) -> Hit | None:
        found = self.known.get(parts)
        hit = found and found[1].get(placing_of(addresses, found[0]))
        return hit if hit and (hit.reals is None or hit.reals == reals) else None

    def add(
        self,
        parts: Hashable,
        addresses: tuple[int, ...],
        args: Sequence[Any],
        kwargs: dict[str, Any],
        hit: Hit,
    ) -> None:
        named = *enumerate(args), *kwargs.items()
        arrays = arrays_in([each for name, each in named if name not in self.varying])
        spans = tuple(reach(*view_of(each)[1:4]) for each in arrays)
        _, hits = self.known.add(parts, (spans, {}))
        if len(hits) < MOST_HITS and len(spans) == len(
            addresses
        ):  # the call may have changed a list
            hits[placing_of(addresses, spans)] = hit


@functools.lru_cache(maxsize=MOST_HITS)
def placing_of(addresses: tuple[int, ...], spans: Spans) -> Hashable:
    """The arrays' alignments, and their distances if any overlap. Allocators hand out the same
    addresses again and again."""
    placing: list[Any] = [each and each % WIDEST_ACCESS_BYTES + 1 for each in addresses]
    end = first = 0
    for start, place in sorted([(each + spans[i][0], i) for i, each in enumerate(addresses)]):
        if start < end:
            placing.append((place, first, addresses[place] - addresses[first]))
        else:
            first = place
        end = max(end, start + spans[place][1])
    return tuple(placing)
