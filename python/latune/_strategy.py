"""Search strategies written in Python.

A strategy is a generator function. It is given a `Search`, yields points, and is sent each one's
time in microseconds, or NaN if the point failed. It is closed when its budget is spent.
"""

import math
import random
from collections.abc import Callable, Generator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from . import _structs as c
from ._guard import Guard
from ._space import Point, Space
from .errors import ArgumentError


class Search(Sequence[Point]):
    """The allowed points, each a dict of knobs.

    `knobs` has each knob's values, `budget` is how many distinct points may be tried, and `random`
    is seeded by the search's seed.
    """

    def __init__(self, search: c.Search, space: Space | None) -> None:
        knobs = search.knobs[: search.knob_count]
        self.knobs = {c.decode(knob.name): values_of(knob, space) for knob in knobs}
        self.budget: int = search.budget
        self.random = random.Random(search.seed)
        self._rows = np.ctypeslib.as_array(search.points, (search.point_count, len(knobs))).copy()

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        places = self._rows[index].tolist()
        return {
            name: values[place]
            for (name, values), place in zip(self.knobs.items(), places, strict=True)
        }

    def __contains__(self, point: object) -> bool:
        return self._find(point) is not None

    @cached_property
    def _indices(self) -> dict[tuple[int, ...], int]:
        return {tuple(row): index for index, row in enumerate(self._rows.tolist())}

    def _find(self, point: Any) -> int | None:
        try:
            return self._indices[
                tuple(values.index(point[name]) for name, values in self.knobs.items())
            ]
        except (KeyError, ValueError, TypeError):
            return None


Strategy = Callable[[Search], Generator[Point, float, Any]]


def values_of(knob: c.Knob, space: Space | None) -> list[Any]:
    values: list[Any] = []
    for label, number in zip(
        map(c.decode, knob.labels[: knob.count]), knob.numbers[: knob.count], strict=True
    ):
        if label in ("true", "false"):
            values.append(label == "true")
        else:
            values.append(
                label
                if math.isnan(number)
                else int(label)
                if label.lstrip("-").isdigit()
                else number
            )
    originals = space.values.get(c.decode(knob.name), {}) if space else {}
    return [originals.get(value, value) for value in values]


class Dialogue:
    """Runs a strategy for latune."""

    def __init__(self, strategy: Strategy, space: Space | None) -> None:
        self.strategy, self.space = strategy, space
        self.told: Any = None

    def start(self, search: Any) -> int:
        self.search = Search(search.contents, self.space)
        self.steps, self.told = self.strategy(self.search), None
        if not isinstance(self.steps, Generator):
            raise ArgumentError("a strategy must be a generator function, which yields points")
        return 1

    def ask(self, state: int) -> int:
        try:
            point = self.steps.send(self.told)
        except StopIteration:
            return c.NO_POINT
        index = self.search._find(point)
        if index is None:
            raise ArgumentError(f"the strategy asked for {point!r}, which is not an allowed point")
        return index

    def tell(self, state: int, point: int, time_us: float) -> None:
        self.told = time_us

    def methods(self, guard: Guard) -> c.Strategy:
        return c.Strategy(
            name=getattr(self.strategy, "__name__", "python"),
            start=guard.callback(c.Start, self.start, 1),
            ask=guard.callback(c.Ask, self.ask, c.NO_POINT),
            tell=guard.callback(c.Tell, self.tell, None),
            stop=guard.callback(c.Stop, lambda state: self.steps.close(), None),
        )
