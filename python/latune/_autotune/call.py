"""A call of a Python function, as the arguments of a callback kernel."""

import functools
import math
import struct
from collections.abc import Collection, Hashable, Mapping, Sequence
from ctypes import addressof, c_char, c_double, c_int64, sizeof
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from .. import _structs as c
from .._arrays import View, dense_view, has_gaps, is_array, reach, view_of
from .._checks import Buffer
from .._code import is_descriptor, is_triton_kernel
from .._contents import has_members
from .._copies.blocks import can_lay_out
from .._copies.kinds import attributes_of, is_plain_object
from .._copies.tensors import is_recording
from .._fingerprint import REALS, digest, is_constant, settings_of, stable_repr
from .._mentions import Mentions
from .._trail import Sighting
from .._watch import Watch, watch_of
from ..errors import ArgumentError

CONTAINERS, SCALARS = (list, tuple, dict), (float, np.floating)
FUNCTIONS = FunctionType, MethodType, functools.partial
WIDEST_ACCESS_BYTES = 16


class Call:
    """Its arrays are buffers. All else that may decide which candidate is right is one hashed value:
    the arrays' shapes and strides, and the other arguments' names and values, but for those that may
    keep changing. Of these, the `scalars` are the reals that trials can replace, and the rest are
    hashed apart."""

    def __init__(
        self, arguments: Mapping[str, Any], roles: Mapping[str, int], varying: Collection[str]
    ) -> None:
        self.arrays: list[Any] = []
        self.views: list[View] = []
        self.spans: list[tuple[int, int, bool]] = []
        self.roles: list[int] = []
        self.names: list[Hashable] = []  # of the arguments that the views are in
        self.gapped: list[int] = []  # the places of the views whose elements are gathered
        self.settings: list[Hashable] = []
        self.scalars: dict[str, Any] = {}
        self.changing: list[Hashable] = []
        self.watches: list[Watch | Sighting] = []
        self.objects: list[Any] = []  # those that are only read
        self.mentions: tuple[Mentions, ...] = ()  # of the functions among the arguments
        self.opened: list[Any] = []  # the objects among the outputs and updates
        self.tracked: tuple[int, ...] = ()  # the places of the views that autograd follows
        self.empty_count = 0  # of the arrays, which are left out of those lists
        for name, value in arguments.items():
            if name in roles:
                self.add_output(value, roles[name], name)
            elif name in varying:
                self.changing += [value] * is_constant(value)
            elif isinstance(value, SCALARS):
                self.settings += name, "real"
                self.scalars[name] = value
            else:
                self.settings.append(name)
                self.add(value, c.IN, name)
        if self.gapped:
            self.note_places()

    def has_output(self) -> bool:
        """With no element written, any candidate would pass a check."""
        return self.roles.count(c.IN) < len(self.roles)

    def add_output(self, value: Any, role: int, name: str) -> None:
        before, empty_before = len(self.views), self.empty_count
        self.settings.append(name)
        self.add(value, role, name)
        is_there = value is None or len(self.views) > before or self.empty_count > empty_before
        for view in self.views[before:]:
            is_there = is_there and view.writable
        if not is_there:
            raise ArgumentError(f"{name} is among the outputs or updates, but is no writable array")

    def add(self, value: Any, role: int, name: str) -> None:
        if is_array(value):
            view = view_of(value)
            layout = view[1:5]
            self.settings.append((*layout, "lazy") if view.is_lazy else layout)
            _, size, is_gapped = span = span_of(layout)
            if not size:
                self.empty_count += 1
                return
            if is_gapped and can_lay_out(value):
                self.gapped.append(len(self.views))
            elif is_gapped:
                role |= c.IN  # since the gaps keep their content
            if getattr(value, "requires_grad", False) and is_recording():
                self.tracked += (len(self.views),)
            self.spans.append(span)
            self.arrays.append(value)
            self.views.append(view)
            self.roles.append(role)
            self.names.append(name)
        elif isinstance(value, CONTAINERS):
            self.settings.append(
                tuple(map(stable_repr, value)) if isinstance(value, dict) else len(value)
            )
            for each in value.values() if isinstance(value, dict) else value:
                self.add(each, role, name)
        elif value is None or isinstance(value, (int, str)):
            self.settings.append(repr(value))
        elif isinstance(value, REALS):
            self.settings.append("real")
            self.changing.append(value)
        elif isinstance(value, FUNCTIONS) or is_triton_kernel(value):
            self.add_function(value)
        elif is_descriptor(value):
            self.add(vars(value), role, name)
        elif role == c.IN or not is_plain_object(value):
            self.settings.append(settings_of(value))
            self.objects += [value] * has_members(type(value))
            self.changing += [
                each for each in getattr(value, "__dict__", {}).values() if isinstance(each, REALS)
            ]
        elif all(value is not each for each in self.opened):
            self.opened.append(value)
            self.add(attributes_of(value), role, name)

    def add_function(self, function: Any) -> None:
        """A method is made anew for each call, so its function is what is watched."""
        if isinstance(function, MethodType):
            self.add(function.__self__, c.IN, "")
            return self.add(function.__func__, c.IN, "")
        watch = watch_of(function)
        self.settings.append(watch.version)
        self.mentions += (watch.mentions,)
        return self.add_watched(watch)

    def add_watch(self, watch: Watch) -> None:
        """That of the function which is called, and so may read the members of the objects."""
        self.add_watched(watch)
        if self.objects:
            self.add_watched(watch.look_into(self.objects, self.mentions))

    def add_watched(self, watch: Watch | Sighting) -> None:
        if watch.settings:
            self.settings.append(watch.settings)
        self.changing += watch.reals
        if watch.is_new:
            self.watches.append(watch)

    def note_places(self) -> None:
        """latune sees only the gathered elements, and so not how the views are aligned or overlap.
        An output that another view may read is an update."""
        spans = [view.span() for view in self.views]
        for place in self.gapped:
            start, size = spans[place]
            self.settings.append(start % WIDEST_ACCESS_BYTES)
            for other, (first, length) in enumerate(spans):
                if other != place and first < start + size and start < first + length:
                    self.settings.append((place, other, first - start))
                    for each in place, other:
                        self.roles[each] |= c.IN

    def add_result(self, views: Sequence[View], names: Sequence[Hashable]) -> None:
        """Its parts are outputs after the arrays, which none of them is among."""
        self.settings += len(views), *[view[1:5] for view in views]
        self.views += views
        self.spans += [span_of(view[1:5]) for view in views]
        self.roles += [c.OUT] * len(views)
        self.names += names

    def with_result(self, views: Sequence[View], names: Sequence[Hashable]) -> "Call":
        call = object.__new__(Call)
        vars(call).update(vars(self))
        call.views, call.roles, call.names = self.views[:], self.roles[:], self.names[:]
        call.settings, call.spans = self.settings[:], self.spans[:]
        call.add_result(views, names)
        return call

    def key(self) -> Hashable:
        return (
            tuple(self.settings),
            self.tracked,
            is_recording(),
            *[view.device for view in self.views],
        )

    def extents(self) -> tuple[int, ...]:
        return extents_of(*[view.shape for view in self.views])

    def buffers(self, positions: Mapping[Any, int]) -> list[Buffer]:
        """A part of the result is known by its name alone, and an argument by its position too."""
        return [
            Buffer((name, positions.get(name, name)), view.element(), role != c.IN)
            for view, role, name in zip(self.views, self.roles, self.names, strict=True)
        ]

    def descriptions(self, settings: Sequence[str]) -> list[str]:
        buffers = zip(self.views, settings, strict=True)
        values = ["long:0"] + ["double:0"] * bool(self.scalars) + ["long:0"] * bool(self.changing)
        values.append("uchar:0")
        return [f"inout:{view.element()}:1{each}" for view, each in buffers] + values

    def pack(self, gathered: Mapping[int, View] | None = None) -> tuple[bytes, int, list[Any]]:
        """Gives an array of latune_argument, its length, and the values, which have to be held while
        it is used. A look-up has no `gathered` elements."""
        fields: list[int] = []
        for view, (offset, size, _), role in zip(self.views, self.spans, self.roles, strict=True):
            fields += view.address + offset, size, role, 0
        for at in self.gapped:
            view = gathered[at] if gathered else dense_view(self.views[at], placeholder(~at))
            fields[4 * at : 4 * at + 2] = view.span()
        values = [hashed(tuple(self.settings))]
        fields += addressof(values[0]), 8, c.VALUE, 0
        if self.scalars:
            values.append((c_double * len(self.scalars))(*self.scalars.values()))
        if self.changing:
            values.append(c_int64(hash(tuple(self.changing))))
        for value in values[1:]:
            fields += addressof(value), sizeof(value), c.VARYING, 0
        fields += addressof(values[0]) + 8, 1, c.VALUE, 0
        count = len(fields) // 4
        return struct.pack(c.ARGUMENT * count, *fields), count, values


def placeholder(place: int) -> int:
    """An aligned address that nothing overlaps, and that a look-up does not read."""
    return c.PLACEHOLDERS + (place << 48)


@functools.lru_cache(maxsize=1024)
def extents_of(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of the largest array, innermost first, in at most three extents."""
    shape = max(shapes, key=math.prod, default=())[::-1] or (1,)
    return (*shape[:2], math.prod(shape[2:])) if len(shape) > 3 else shape


@functools.lru_cache(maxsize=1024)
def span_of(layout: tuple[Any, ...]) -> tuple[int, int, bool]:
    """The offset and size of the memory that a view's elements lie in, and whether that has gaps."""
    return *reach(*layout[:3]), has_gaps(*layout[:3])


def mode_of(settings: tuple[Any, ...]) -> list[Hashable]:
    """What tells calls apart besides their sizes: flags, words, layouts, and roughly other integers."""
    layouts = [each for each in settings if type(each) is tuple and each and type(each[0]) is tuple]
    layouts = [each for each in layouts if len(each) > 3 and type(each[2]) is int]
    sizes: set[int] = set()
    mode: list[Hashable] = []
    for shape, strides, item, *_ in layouts:
        sizes.update(shape, [math.prod(shape)], [stride // item for stride in strides])
        mode.append(tuple(sorted(range(len(shape)), key=lambda axis: -abs(strides[axis]))))
    for each in settings:
        if type(each) is not str:
            continue
        if each in ("True", "False", "None") or each.startswith(("'", '"')):
            mode.append(each)
        elif each.lstrip("-").isdecimal() and int(each) not in sizes:
            mode.append(int(each).bit_length())
    return mode


@functools.lru_cache(maxsize=1024)
def hashed(settings: tuple[Hashable, ...]) -> Any:
    """Eight bytes for all of them, and one for their mode, which latune takes for a flag."""
    return (c_char * 9).from_buffer_copy(
        digest(repr(settings))[:8] + digest(repr(mode_of(settings)))[:1]
    )
