"""Looking into objects and containers without running any code of theirs."""

import enum
import functools
import numbers
from collections import deque
from collections.abc import Callable
from itertools import chain
from operator import methodcaller
from typing import Any

import numpy as np

from ._copies.kinds import (
    CONSUMABLE_MODULES,
    GENERATORS,
    SHARED_MODULES,
    Wrapper,
    dict_of,
    is_within,
)

LONGEST_LIST = 64
UNSET = object()
PLAIN = frozenset({int, bool, str, bytes, type(None)})
SEQUENCES = list, tuple, deque
ARRAY_PROTOCOLS = "__array_interface__", "__cuda_array_interface__", "__dlpack__"
CLOSED_MODULES = *SHARED_MODULES, *CONSUMABLE_MODULES, "os"

Read = Callable[[Any], Any]


def is_value(kind: type) -> bool:
    """Such as a number, a type of elements, a device or a ufunc."""
    name = kind.__name__.lower()
    is_named = name in ("constexpr", "device", "ufunc", "range", "slice", "method_descriptor")
    return is_named or name.endswith("dtype") or issubclass(kind, numbers.Number | np.bool_)


def may_hold_settings(kind: type) -> bool:
    """An array is data, and a generator, a queue, a logger or a lock holds no settings."""
    if any(name in vars(base) for base in kind.__mro__ for name in (*ARRAY_PROTOCOLS, "__next__")):
        return False
    is_shared = is_within(str(kind.__module__), CLOSED_MODULES) and kind.__name__ != "_local"
    is_whole = is_value(kind) or issubclass(kind, (*GENERATORS, enum.Enum))
    return issubclass(kind, Wrapper) or not (is_shared or is_whole)


has_members: Callable[[type], bool] = functools.lru_cache(maxsize=1024)(may_hold_settings)


def reader_of(space: Any, name: str) -> Read:
    """A subclass of dict may have a `get` of its own."""
    if type(space) is dict or not issubclass(type(space), dict):
        return methodcaller("get", name, UNSET)
    return lambda each: dict.get(each, name, UNSET)


def lacks(base: Any, names: frozenset[str], space: Any) -> Any:
    """A view of the keys goes through the shorter of the two."""
    return base.keys(space).isdisjoint(names)


def slot_of(slot: Any, value: Any) -> Any:
    try:
        return slot.__get__(value)
    except AttributeError:
        return UNSET


def cell_of(place: int, function: Any) -> Any:
    try:
        return function.__closure__[place].cell_contents
    except ValueError:
        return UNSET


def has_only_texts(table: dict[Any, Any]) -> bool:
    """The keys of a long one are not looked at."""
    return dict.__len__(table) > LONGEST_LIST or {str}.issuperset(map(type, dict.keys(table)))


def entries_of(table: dict[Any, Any]) -> tuple[Any, ...] | None:
    return tuple(chain(*dict.items(table))) if dict.__len__(table) <= LONGEST_LIST else None


def items_of(value: Any) -> tuple[Any, ...] | None:
    """Gives None for a long container. A set has its constants, in the same order in any process."""
    base: Any = type(value)
    if base not in SEQUENCES:
        base = next(each for each in (*SEQUENCES, set, frozenset) if issubclass(base, each))
    if base.__len__(value) > LONGEST_LIST:
        return None
    if base in SEQUENCES:
        return tuple(base.__iter__(value))
    return tuple(sorted(map(item_text, base.__iter__(value))))


def item_text(item: Any) -> str:
    kind = type(item)
    if issubclass(kind, tuple):
        return f"({','.join(map(item_text, tuple.__iter__(item)))})"
    if issubclass(kind, enum.Enum):
        return f"{kind.__qualname__}.{dict_of(item).get('_name_')}"
    return repr(item) if kind in PLAIN or is_value(kind) else kind.__qualname__
