"""Which way an objective goes."""

from ctypes import byref, c_int
from typing import Any

from .._library import library
from ..errors import ArgumentError


def is_maximized(name: str, higher: bool | None) -> bool:
    maximized = c_int(bool(higher))
    if higher is None and library.latune_objective_is_maximized(name.encode(), byref(maximized)):
        raise ArgumentError(f"objective={name!r} needs objective_higher_is_better")
    return bool(maximized)


def goals_of(objective: Any, higher: Any, objectives: Any) -> dict[str, bool | None]:
    """Each objective, with whether more of it is better if the script has said."""
    if objectives:
        if not isinstance(objectives, dict):
            raise ArgumentError(
                "objectives must be a dict that says of each whether more is better"
            )
        return objectives
    names = list(objective) if isinstance(objective, list | tuple) else [objective or "time"]
    ways = list(higher) if isinstance(higher, list | tuple) else [higher] * len(names)
    if not names or len(ways) != len(names):
        raise ArgumentError("objective_higher_is_better needs an entry for each objective")
    return dict(zip(names, ways, strict=True))
