"""A call of a Python function, as the arguments of a callback kernel."""

import functools
import math
import struct
from collections.abc import Collection, Hashable, Mapping, Sequence
from ctypes import addressof, c_char
from typing import Any

import numpy as np

from .. import _structs as c
from .._arrays import View, is_array, reach, tolerance_settings, view_of
from .._copies.kinds import attributes_of, is_plain_object
from .._fingerprint import digest, settings_of, stable_repr
from ..errors import ArgumentError

CONTAINERS, REALS = (list, tuple, dict), (float, np.floating)


class Call:
    """Its arrays are buffers. All else that may decide which candidate is right is one hashed value:
    the arrays' shapes and strides, and the other arguments' names and values, but for reals and the `varying` ones."""

    def __init__(
        self, arguments: Mapping[str, Any], roles: Mapping[str, int], varying: Collection[str]
    ) -> None:
        self.arrays: list[Any] = []
        self.views: list[View] = []
        self.roles: list[int] = []
        self.settings: list[Hashable] = []
        self.opened: list[Any] = []  # the objects among the outputs and updates
        self.empty_count = 0  # of the arrays, which are left out of those lists
        for name, value in arguments.items():
            before, empty_before = len(self.arrays), self.empty_count
            if name not in varying:
                self.settings.append(name)
                self.add(value, roles.get(name, c.IN))
            if (
                name in roles
                and value is not None
                and (
                    (len(self.arrays), self.empty_count) == (before, empty_before)
                    or not all(view.writable for view in self.views[before:])
                )
            ):
                raise ArgumentError(
                    f"{name} is among the outputs or updates, but is no writable array"
                )

    def has_output(self) -> bool:
        """With no element written, any candidate would pass a check."""
        return self.roles.count(c.IN) < len(self.roles)

    def add(self, value: Any, role: int) -> None:
        if is_array(value):
            view = view_of(value)
            self.settings.append((*view[1:5], "lazy") if view.is_lazy else view[1:5])
            if 0 in view.shape:
                self.empty_count += 1
            else:
                self.arrays.append(value)
                self.views.append(view)
                self.roles.append(role)
        elif isinstance(value, CONTAINERS):
            self.settings.append(
                tuple(map(stable_repr, value)) if isinstance(value, dict) else len(value)
            )
            for each in value.values() if isinstance(value, dict) else value:
                self.add(each, role)
        elif isinstance(value, REALS):
            self.settings.append("real")
        elif value is None or isinstance(value, (int, str)):
            self.settings.append(repr(value))
        elif role == c.IN or not is_plain_object(value):
            self.settings.append(settings_of(value))
        elif all(value is not each for each in self.opened):
            self.opened.append(value)
            self.add(attributes_of(value), role)

    def add_result(self, views: Sequence[View]) -> None:
        """Its parts are outputs after the arrays, which none of them is among."""
        self.settings += len(views), *[view[1:5] for view in views]
        self.views += views
        self.roles += [c.OUT] * len(views)

    def with_result(self, views: Sequence[View]) -> "Call":
        call = Call({}, {}, ())
        call.arrays, call.views, call.roles = self.arrays, self.views[:], self.roles[:]
        call.settings = self.settings[:]
        call.add_result(views)
        return call

    def key(self) -> Hashable:
        return tuple(self.settings), *[view.device for view in self.views]

    def extents(self) -> tuple[int, ...]:
        return extents_of(*[view.shape for view in self.views])

    def descriptions(self, atol: float | None, rtol: float | None) -> list[str]:
        return [
            f"inout:{view.element()}:1{'' if role == c.IN else tolerance_settings(view.element(), atol, rtol)}"
            for view, role in zip(self.views, self.roles, strict=True)
        ] + ["long:0"]

    def pack(self) -> tuple[bytes, object]:
        """Gives an array of latune_argument, and what has to be held while that is used."""
        value = hashed(tuple(self.settings))
        fields: list[int] = []
        for view, role in zip(self.views, self.roles, strict=True):
            offset, size, kind = buffer_of(view[1:4], role)
            fields += view.address + offset, size, kind, 0
        fields += addressof(value), len(value), c.VALUE, 0
        return struct.pack(c.ARGUMENT * (len(self.views) + 1), *fields), value


@functools.lru_cache(maxsize=1024)
def extents_of(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of the largest array, innermost first, in at most three extents."""
    shape = max(shapes, key=math.prod, default=())[::-1] or (1,)
    return (*shape[:2], math.prod(shape[2:])) if len(shape) > 3 else shape


@functools.lru_cache(maxsize=1024)
def buffer_of(layout: tuple[Any, ...], role: int) -> tuple[int, int, int]:
    """The offset, size and kind for a view's shape, strides and size of an item. The gaps in an
    output keep their content, so it counts as read too."""
    offset, size = reach(*layout)
    has_gaps = size != layout[2] * math.prod(layout[0])
    return offset, size, c.INOUT if has_gaps and role == c.OUT else role


@functools.lru_cache(maxsize=1024)
def hashed(settings: tuple[Hashable, ...]) -> Any:
    return (c_char * 8).from_buffer_copy(digest(repr(settings)))
