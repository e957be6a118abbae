"""A Kernel's arguments, as latune describes them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _structs as c
from ._arrays import has_gaps, is_array, view_of
from ._checks import Buffer, Checks
from ._parameters import describe_number
from ._tensor_map import TensorMap, map_settings
from .errors import ArgumentError


class Describer(NamedTuple):
    """What the user has said of the arguments, by position."""

    roles: Mapping[int, int]
    varying: Collection[int]
    symbols: Sequence[str]
    checks: Checks
    has_reference: bool

    def with_settings(self, descriptions: Sequence[str], arguments: Sequence[Any]) -> list[str]:
        buffers = {
            at: Buffer((at,), view_of(each).element(), at in self.roles)
            for at, each in enumerate(arguments)
            if is_array(each)
        }
        self.checks.require_names(self.roles, buffers)
        settings = dict(zip(buffers, self.checks.settings(list(buffers.values())), strict=True))
        return [each + settings.get(at, "") for at, each in enumerate(descriptions)]

    def describe(self, position: int, argument: Any, count: int) -> tuple[int, str]:
        """A description gives only the type. The call has the size, the role and the value."""
        if argument is None:
            return c.IN, "inout:byte:1"
        is_map = isinstance(argument, TensorMap)
        if not is_map and not is_array(argument):
            is_real = isinstance(argument, float | np.floating)
            return c.VARYING if is_real or position in self.varying else c.VALUE, describe_number(
                argument
            )
        view = view_of(argument.array if is_map else argument)
        role, settings = self.roles.get(position, c.IN), map_settings(argument) if is_map else ""
        if not is_map and not view.is_contiguous():
            raise ArgumentError(f"the array at position {position} is not contiguous")
        if role != c.IN and self.has_reference and has_gaps(*view[1:4]):
            raise ArgumentError(
                f"the output at position {position} has gaps, so it cannot have a reference"
            )
        if role != c.IN and not view.writable:
            raise ArgumentError(f"the array at position {position} is read-only")
        if role != c.IN and view.is_lazy:
            raise ArgumentError(
                f"the tensor at position {position} is a lazy conjugate or negation, which a kernel cannot write; give tensor.resolve_conj().resolve_neg()"
            )
        if position >= count - len(self.symbols):
            return role, f"symbol:{self.symbols[position - count]}:{view.element()}:1{settings}"
        return role, f"inout:{view.element()}:1{settings}"
