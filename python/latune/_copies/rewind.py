"""Putting copied objects back as they were made, so that every trial starts alike."""

import array
import ctypes
import operator
import threading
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


def has_dict(value: Any) -> bool:
    return bool(type(value).__dictoffset__) or isinstance(value, threading.local)


def rewind_class(kind: type, names: set[str], members: dict[str, Any]) -> None:
    for name in vars(kind).keys() - names:
        delattr(kind, name)
    for name, member in members.items():
        if vars(kind).get(name) is not member:
            setattr(kind, name, member)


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
    if issubclass(kind, type):
        members = set(vars(value)), {n: m for n, m in vars(value).items() if n[:2] != "__"}
        return lambda: rewind_class(value, *members)
    if kind is CellType:
        held = value.cell_contents
        return lambda: setattr(value, "cell_contents", held)
    return State(value).rewind if is_generator(value) else None


def slot_rewinder(value: Any) -> Callable[[], Any] | None:
    attributes = attributes_of(value) if any(slots_of(type(value))) else None
    return (lambda: set_attributes(value, attributes)) if attributes else None


class Rewind:
    """What a candidate adds to a dict, a set or an object may be a cache, as may what it puts in place of
    None. While `keeps_caches` holds, it gets that back in its later runs, which are timed. No other
    candidate ever sees it."""

    def __init__(self, copies: Iterable[Any], objects: Iterable[Any]) -> None:
        copies, objects = list(copies), list(objects)
        found = [*map(rewinder, copies), *map(slot_rewinder, objects)]
        self.steps = [step for step in found if step]
        tables = [each for each in copies if issubclass(type(each), dict)]
        tables += [dict_of(each) for each in objects if has_dict(each)]
        self.tables = [(table, list(table), list(table.values())) for table in tables]
        self.sets = [(each, set(each)) for each in copies if issubclass(type(each), set)]
        self.caches: Recent[Hashable, list[tuple[Any, Any, Any]]] = Recent(MOST_CACHES)
        self.keeps_caches = True

    def find_replaced(self) -> list[tuple[Any, Any, Any]]:
        """Gives the table, the key and the first value of each entry that has another now."""
        return [
            (table, key, value)
            for table, keys, values in self.tables
            for key, value in zip(keys, values, strict=True)
            if table.get(key, value) is not value
        ]

    def warm_up(self, candidate: Hashable) -> None:
        for table, key, value in self.caches.get(candidate, ()) if self.keeps_caches else ():
            if isinstance(table, set):
                table.add(key)
            else:
                table[key] = value

    def rewind(self, candidate: Hashable) -> None:
        """`candidate` is the one that ran last, or None to keep nothing."""
        added: list[Any] = [(now, key, None) for now, saved in self.sets for key in now - saved]
        for step in self.steps:
            step()
        for table, keys, values in self.tables:
            if are_same(table, keys) and are_same(table.values(), values):
                continue
            saved = dict(zip(keys, values, strict=True))
            added += [
                (table, key, value)
                for key, value in table.items()
                if key not in saved or (saved[key] is None and value is not None)
            ]
            table.clear()
            for key, value in saved.items():
                table[key] = value
        if added and candidate is not None:
            self.caches.pop(candidate, None)
            self.caches.add(candidate, added)
