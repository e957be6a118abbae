"""Which calls share a configuration without another check.

Triton's key often leaves out a length on purpose. A length within a factor of two of a checked one,
which the same powers of two divide, is likely to have the same winner and the same faults."""

from collections.abc import Collection, Hashable, Iterable
from typing import Any

from .._code import is_descriptor

LARGEST_TILE = 1 << 12
WORDS = frozenset({bool, str, float, type(None)})
tensor_kinds: set[type] = set()
descriptor_kinds: set[type] = set()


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
        elif kind in tensor_kinds:
            parts.append((each.dtype, each.numel().bit_length(), each.requires_grad))
        elif kind in descriptor_kinds:
            base, rows, columns = each.base, each.shape[0], each.shape[-1]
            parts.append((base.dtype, base.numel().bit_length(), rows & -rows, columns & -columns))
        elif kind is float and name not in exact:
            parts.append("real")
            reals.append(each)
        elif kind in WORDS:
            parts.append(each)
        else:
            add_unusual(name, each, exact, parts, reals)


def add_unusual(
    name: str, value: Any, exact: Collection[str], parts: list[Hashable], reals: list[float]
) -> None:
    if isinstance(value, tuple | list):
        parts.append(len(value))
        kind_of([(name, each) for each in value], exact, parts, reals)
    elif hasattr(value, "is_cuda") or (is_descriptor(value) and hasattr(value, "block_shape")):
        (descriptor_kinds if is_descriptor(value) else tensor_kinds).add(type(value))
        kind_of([(name, value)], exact, parts, reals)
    else:
        parts.append(value.dtype if hasattr(value, "data_ptr") else value)
