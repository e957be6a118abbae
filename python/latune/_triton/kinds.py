"""Which calls share a configuration without another check.

Triton's key often leaves out a length on purpose. A length within a factor of two of a checked one,
which the same powers of two divide, is likely to have the same winner and the same faults."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any

from .._code import is_descriptor

LARGEST_TILE = 1 << 12


def kind_of(
    values: Iterable[tuple[str, Any]],
    exact: Collection[str],
    parts: list[Hashable],
    reals: list[float],
) -> None:
    """Adds to `parts`. The arguments that are named as `exact` count with their values."""
    for name, each in values:
        kind = type(each)
        if kind is int:
            parts.append(
                each if name in exact else (each.bit_length(), each & -each & LARGEST_TILE - 1)
            )
        elif hasattr(each, "is_cuda"):
            parts.append((each.dtype, each.numel().bit_length()))
        elif kind is float and name not in exact:
            parts.append(kind)
            reals.append(each)
        elif isinstance(each, tuple | list):
            parts.append(len(each))
            kind_of([(name, part) for part in each], exact, parts, reals)
        elif kind is not bool and each is not None and is_descriptor(each):
            kind_of([(name, each.base), (name, getattr(each, "shape", ()))], exact, parts, reals)
        else:
            parts.append(each.dtype if hasattr(each, "data_ptr") else each)
