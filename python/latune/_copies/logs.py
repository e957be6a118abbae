"""Telling a log, which a function only adds to, from state, which it may read."""

import dis
import functools
import re
from types import CodeType, FunctionType
from typing import Any

from .reach import Reach

# What may follow the loading of a log: a call that adds to it, or an assignment to a part of it.
ADDING = re.compile(
    r"LOAD_(ATTR|METHOD):(append|appendleft|extend|add) "
    r"|STORE_ATTR:|(COPY|DUP_TOP):\S* LOAD_ATTR:"
    r"|LOAD_(CONST|SMALL_INT|FAST\w*):\S* (STORE_SUBSCR|DUP_TOP_TWO|COPY:2 COPY:2)"
)


@functools.lru_cache(maxsize=1024)
def names_read_in(code: CodeType) -> frozenset[str]:
    """The globals and closures' variables that the code, or code within it, does more than add to."""
    steps = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    words = [f"{each.opname}:{str(each.argval).replace(' ', '')}" for each in steps]
    found = {
        each.argval
        for place, each in enumerate(steps)
        if re.match(r"LOAD_\w*(GLOBAL|DEREF|NAME)", each.opname)
        and not ADDING.match(" ".join(words[place + 1 : place + 4]))
    }
    inner = (names_read_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset(found).union(*inner)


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
    logs = set(keys)
    for parent, edges in reach.edges.items():
        if parts := logs.intersection(id(part) for _, part in edges):
            logs -= parts - only_added_to(reach, reach.values.get(parent))
    return logs
