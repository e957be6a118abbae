"""Arguments and answers that depend on the knobs. Each choice of them is a problem of its own."""

import itertools
from collections.abc import Iterator
from typing import Any

from .._space import Point, Space, Watched
from ..accuracy import Tunable
from ..errors import ArgumentError
from .expressions import evaluate
from .restrictions import narrowed


def selected(given: Any, point: Point) -> Any:
    """A list of arguments or answers, as it is at this point."""
    if isinstance(given, Tunable):
        given = given.select_for_configuration(point)
    if not isinstance(given, list | tuple):
        return given
    return [each(point) if isinstance(each, Tunable) else each for each in given]


def points_of(space: Space, names: list[str]) -> Iterator[Point]:
    for values in itertools.product(*(space.values[name].values() for name in names)):
        yield dict(zip(names, values, strict=True))


def has_points(space: Space) -> bool:
    texts = [each.removeprefix("python:") for each in space.constraints]

    def allows(point: Point) -> bool:
        try:
            return all(evaluate(text, point) for text in texts)
        except ZeroDivisionError:
            return False

    points = filter(allows, points_of(space, list(space.values)))
    return any(all(test(point) for test in space.tests) for point in points)


def parts_of(space: Space, *lists: Any) -> list[Space]:
    """Splits the space by the knobs that choose among the lists' Tunables."""
    names: list[str] = []
    read: set[str] = set()
    while True:
        parts = [narrowed(space, fixed) for fixed in points_of(space, names)]
        parts = list(filter(has_points, parts)) if names else parts
        for part, given in itertools.product(parts, lists):
            selected(given, Watched(part.first(), read))
        if not parts:
            raise ArgumentError("the space is empty: no point passes the restrictions")
        if len(read) == len(names):
            return parts
        names = [name for name in space.values if name in read]
