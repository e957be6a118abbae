"""Finding the knobs that a script's objective reads, since those may set a launch's work."""

import ast
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .._space import Point
from .results import Metrics


class Probe(dict[str, Any]):
    """A row that notes what is read of it. Whatever is no knob is 1."""

    def __init__(self, point: Point) -> None:
        super().__init__(point)
        self.read: list[str] = []

    def __getitem__(self, name: str) -> Any:
        self.read.append(name)
        return super().get(name, 1.0)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name]


def names_read_by(metric: Any, point: Point) -> list[str]:
    """A metric that fails will do so again on a real row, where its error means more."""
    probe = Probe(point)
    with suppress(Exception):
        if callable(metric):
            metric(probe)
        else:
            nodes = ast.walk(ast.parse(metric.strip()))
            return [node.id for node in nodes if isinstance(node, ast.Name)]
    return probe.read


def knobs_read_by(goals: Iterable[str], metrics: Metrics, point: Point) -> list[str]:
    names = list(goals)
    for name in names:  # which grows
        if name in metrics:
            names += [each for each in names_read_by(metrics[name], point) if each not in names]
    return [knob for knob in point if knob in names]
