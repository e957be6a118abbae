"""Telling a log, which a function only adds to, from state, which it may read."""

from types import FunctionType
from typing import Any

from .._code import may_be_log, names_read_in
from .reach import Reach


def only_added_to(reach: Reach, function: Any) -> set[int]:
    if type(function) is not FunctionType or not reach.is_own(function.__globals__.get("__name__")):
        return set()
    code, added, read = function.__code__, set[int](), set[int]()
    for (sort, place), value in reach.variables(function).items():
        name = code.co_freevars[place] if sort == "cell" else place
        is_added_to = sort in ("cell", "global") and name not in names_read_in(code)
        (added if is_added_to else read).add(id(value))
    return added - read


def find_logs(reach: Reach, keys: set[int]) -> set[int]:
    """Gives those of the ids whose values can be reached only by names that are never read."""
    logs = {key for key in keys if may_be_log(reach.values[key])}
    for parent, edges in reach.edges.items():
        if parts := logs.intersection(id(part) for _, part in edges):
            logs -= parts - only_added_to(reach, reach.values.get(parent))
    return logs
