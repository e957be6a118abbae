"""Putting copied objects back as they were made, so that every trial starts alike."""

import array
import ctypes
import operator
from collections import deque
from collections.abc import Callable, Hashable, Iterable
from types import CellType
from typing import Any

from .._recent import Recent
from .generators import State
from .kinds import attributes_of, dict_of, is_generator, set_attributes, slots_of

MOST_CACHES = 16  # which is enough for all who race


def are_same(now: Any, saved: list[Any]) -> bool:
    return len(now) == len(saved) and all(map(operator.is_, now, saved))


def rewinder(value: Any) -> Callable[[], Any] | None:
    """For anything that can change, but for dicts and attributes."""
    kind = type(value)
    if issubclass(kind, list | deque | set):
        items, add = list(value), value.update if issubclass(kind, set) else value.extend
        return lambda: are_same(value, items) or (value.clear(), add(items))
    if issubclass(kind, bytearray | array.array):
        whole = value[:]
        return lambda: value.__setitem__(slice(None), whole)
    if issubclass(kind, ctypes.Array | ctypes.Structure | ctypes._SimpleCData):
        content = bytes(value)
        return lambda: ctypes.memmove(ctypes.addressof(value), content, len(content))
    if kind is CellType:
        held = value.cell_contents
        return lambda: setattr(value, "cell_contents", held)
    return State(value).rewind if is_generator(value) else None


def slot_rewinder(value: Any) -> Callable[[], Any] | None:
    attributes = attributes_of(value) if any(slots_of(type(value))) else None
    return (lambda: set_attributes(value, attributes)) if attributes else None


class Rewind:
    """What a candidate adds to a dict or an object may be a cache. It gets that back in its later
    runs, which are timed, and no other candidate ever sees it."""

    def __init__(self, copies: Iterable[Any], objects: Iterable[Any]) -> None:
        copies, objects = list(copies), list(objects)
        found = [*map(rewinder, copies), *map(slot_rewinder, objects)]
        self.steps = list(filter(None, found))
        tables = [each for each in copies if issubclass(type(each), dict)]
        tables += [dict_of(each) for each in objects if type(each).__dictoffset__]
        self.tables = [(table, list(table), list(table.values())) for table in tables]
        self.caches: Recent[Hashable, list[tuple[Any, Any, Any]]] = Recent(MOST_CACHES)

    def warm_up(self, candidate: Hashable) -> None:
        for table, key, value in self.caches.get(candidate, ()):
            table[key] = value

    def rewind(self, candidate: Hashable) -> None:
        """`candidate` is the one that ran last, or None to keep nothing."""
        added = []
        for step in self.steps:
            step()
        for table, keys, values in self.tables:
            if are_same(table, keys) and are_same(table.values(), values):
                continue
            saved = dict(zip(keys, values, strict=True))
            added += [(table, key, value) for key, value in table.items() if key not in saved]
            table.clear()
            for key, value in saved.items():
                table[key] = value
        if added and candidate is not None:
            self.caches.pop(candidate, None)
            self.caches.add(candidate, added)
