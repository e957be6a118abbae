"""Telling which containers and objects outside a call's arguments a function changes."""

import threading
from collections import deque
from collections.abc import Mapping
from types import ModuleType, SimpleNamespace
from typing import Any

from .._fingerprint import is_constant
from .kinds import attributes_of, is_plain_object
from .reach import Reach
from .rewind import are_same

CONTAINERS = list, tuple, dict, set, deque
MOST_REWOUND = 1000  # putting back more entries would cost each trial more than a launch does


def find_suspects(reach: Reach) -> set[int]:
    """Gives the ids of what holds no array, and so would be shared, but could be changed."""

    def may_change(value: Any) -> bool:
        kind = type(value)
        if issubclass(kind, ModuleType | type):
            return not reach.assigned.isdisjoint(reach.members(value))
        if issubclass(kind, tuple):
            return False
        return issubclass(kind, (*CONTAINERS, SimpleNamespace, threading.local)) or (
            reach.is_own(kind.__module__) and is_plain_object(value)
        )

    keys = reach.named & reach.values.keys() - reach.private
    return {key for key in keys if may_change(reach.values[key])}


def contents_of(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return list(value if isinstance(value, CONTAINERS) else attributes_of(value).values())


def is_plain(value: Any, depth: int = 4) -> bool:
    if depth and isinstance(value, CONTAINERS):
        return all(is_plain(each, depth - 1) for each in contents_of(value))
    return is_constant(value)


class Changes:
    """Of the suspects' copies, which are given by their originals' ids."""

    def __init__(self, copies: Mapping[int, Any]) -> None:
        self.saved = {key: (copy, contents_of(copy)) for key, copy in copies.items()}

    def find_shareable(self, logs: set[int]) -> set[int]:
        """Gives the logs that have gained only plain values, and the long tables that have not changed."""
        found = set()
        for key, (copy, saved) in self.saved.items():
            now, old = contents_of(copy), set(map(id, saved))
            if key in logs and all(is_plain(each) for each in now if id(each) not in old):
                found.add(key)
            elif len(saved) > MOST_REWOUND and are_same(now, saved):
                found.add(key)
        return found
