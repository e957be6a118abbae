"""Calling restrictions on many points at a time, with little but the calls left in Python."""

import ctypes
import json
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import setitem
from typing import Any

import numpy as np

Test = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class ByNames:
    """A test that gives a function some of a point's values, in this order."""

    function: Callable[..., Any]
    names: Sequence[str]

    def __call__(self, point: dict[str, Any]) -> Any:
        return self.function(*(point[name] for name in self.names))


class Sieve:
    """Is a latune_sieve. Each test is called once at each point that the earlier ones allow."""

    def __init__(self, values: Mapping[str, Mapping[Any, Any]], tests: Sequence[Test]) -> None:
        """`values` has each knob's originals, by what latune has."""
        self.values, self.tests = values, tests
        self.knobs, self.width = b"", 0
        self.columns: dict[str, tuple[int, Any]] = {}  # each knob's place in a row, and its values

    def __call__(self, knobs: bytes, indices: int, count: int, allowed: int, user_data: int) -> int:
        if knobs != self.knobs:
            self.learn(knobs)
        rows = np.frombuffer(ctypes.string_at(indices, 2 * count * self.width), np.uint16)
        rows, passes = rows.reshape(count, self.width), np.ones(count, bool)
        for test in self.tests:
            if passes.any():
                passes[passes.copy()] = np.frombuffer(bytes(self.judge(test, rows[passes])), bool)
        ctypes.memmove(allowed, passes.tobytes(), count)
        return 0

    def learn(self, knobs: bytes) -> None:
        """latune may have added knobs of its own."""
        lists = json.loads(knobs)
        for name, originals in self.values.items():
            values = np.fromiter((originals[each] for each in lists[name]), object)
            self.columns[name] = list(lists).index(name), values
        self.knobs, self.width = knobs, len(lists)

    def column(self, name: str, rows: Any) -> Any:
        place, values = self.columns[name]
        return values.take(rows[:, place]).tolist()

    def judge(self, test: Test, rows: Any) -> list[bool]:
        """`map` would take a test's StopIteration for its own end."""
        if not isinstance(test, ByNames):
            return [bool(test(point)) for point in self.points(rows)]
        function, columns = test.function, [self.column(name, rows) for name in test.names]
        return [bool(function(*values)) for values in zip(*columns, strict=True)]

    def points(self, rows: Any) -> list[dict[str, Any]]:
        """Neighbours differ in few knobs, and copying a dict costs less than filling one."""
        first = {name: values[rows[0, place]] for name, (place, values) in self.columns.items()}
        points = list(map(dict.copy, repeat(first, len(rows))))
        varies = (rows != rows[0]).any(axis=0)
        for name, (place, _) in self.columns.items():
            if varies[place]:
                deque(map(setitem, points, repeat(name), self.column(name, rows)), maxlen=0)
        return points
