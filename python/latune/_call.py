"""A call of a Python function, as the arguments of a callback kernel."""

import functools
import math
import struct
from collections.abc import Collection, Hashable, Mapping
from ctypes import addressof, c_char
from typing import Any

import numpy as np

from . import _structs as c
from ._arrays import View, is_array, tolerance_settings, view_of
from ._fingerprint import digest, settings_of, stable_repr
from .errors import ArgumentError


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
        self.empty_count = 0  # of the arrays, which are left out of those lists
        for name, value in arguments.items():
            before, empty_before = len(self.arrays), self.empty_count
            if name not in varying:
                self.settings.append(name)
                self.add(value, roles.get(name, c.IN))
            if name in roles and (
                (len(self.arrays), self.empty_count) == (before, empty_before)
                or not all(view.writable for view in self.views[before:])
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
            self.settings.append(view[1:5])
            if 0 in view.shape:
                self.empty_count += 1
            else:
                self.arrays.append(value)
                self.views.append(view)
                self.roles.append(role)
        elif isinstance(value, list | tuple | dict):
            self.settings.append(
                tuple(map(stable_repr, value)) if isinstance(value, dict) else len(value)
            )
            for each in value.values() if isinstance(value, dict) else value:
                self.add(each, role)
        elif isinstance(value, float | np.floating):
            self.settings.append("real")
        else:
            self.settings.append(
                repr(value) if isinstance(value, int | str) else settings_of(value)
            )

    def extents(self) -> tuple[int, ...]:
        """The shape of the largest array, innermost first, in at most three extents."""
        shape = max((view.shape for view in self.views), key=math.prod, default=())[::-1] or (1,)
        return (*shape[:2], math.prod(shape[2:])) if len(shape) > 3 else shape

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
            address, size = view.span()
            has_gaps = size != view.item_bytes * math.prod(view.shape)
            fields += address, size, c.INOUT if has_gaps and role == c.OUT else role, 0
        fields += addressof(value), len(value), c.VALUE, 0
        return struct.pack(c.ARGUMENT * (len(self.views) + 1), *fields), value


@functools.lru_cache(maxsize=1024)
def hashed(settings: tuple[Hashable, ...]) -> Any:
    return (c_char * 8).from_buffer_copy(digest(repr(settings)))
