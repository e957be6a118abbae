"""What can be told of a function from its code."""

import dis
import functools
import inspect
import re
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from types import CodeType, SimpleNamespace
from typing import Any

# What may follow the loading of a log: a call that adds to it, or an assignment to a part of it.
ADDING = re.compile(
    r"LOAD_(ATTR|METHOD):(append|appendleft|extend|add) "
    r"|STORE_ATTR:|(COPY|DUP_TOP):\S* LOAD_ATTR:"
    r"|LOAD_(CONST|SMALL_INT|FAST\w*):\S* (STORE_SUBSCR|DUP_TOP_TWO|COPY:2 COPY:2)"
)


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    """Leaves annotations unevaluated, since they may name what only a type checker imports."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING).parameters
    return inspect.signature(function).parameters


@functools.lru_cache(maxsize=1024)
def names_in(code: CodeType) -> tuple[frozenset[str], frozenset[str]]:
    """All the names in the code and in the code within it, and those of globals."""
    names = set(code.co_names)
    loaded = {each.argval for each in dis.get_instructions(code) if "_GLOBAL" in each.opname}
    for inner in (names_in(each) for each in code.co_consts if isinstance(each, CodeType)):
        names |= inner[0]
        loaded |= inner[1]
    return frozenset(names), frozenset(loaded)


@functools.lru_cache(maxsize=1024)
def stores_in(code: CodeType) -> frozenset[tuple[str, str]]:
    """What the code and the code within it assign to: a "GLOBAL", "DEREF" or "ATTR", and its name."""
    found = {
        (each.opname.partition("_")[2], each.argval)
        for each in dis.get_instructions(code)
        if each.opname in ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
    }
    inner = (stores_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset(found).union(*inner)


def imports_in(code: CodeType) -> set[str]:
    """The modules that the code and the code within it import as they run."""
    found = {each.argval for each in dis.get_instructions(code) if each.opname == "IMPORT_NAME"}
    return found.union(*(imports_in(each) for each in code.co_consts if isinstance(each, CodeType)))


@functools.lru_cache(maxsize=1024)
def is_programs(module: str, package: str) -> bool:
    """Whether a module is part of the program, and not of a library. The tuned function's package
    counts as the program."""
    top = module.partition(".")[0]
    if top in ("latune", "triton") or (top in sys.stdlib_module_names and top != "__main__"):
        return False
    return top == package or "-packages" not in str(getattr(sys.modules.get(top), "__file__", ""))


@functools.lru_cache(maxsize=1024)
def texts_in(code: CodeType) -> frozenset[str]:
    """The strings in the code and in the code within it, which may be keys."""
    inner = (texts_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return frozenset(each for each in code.co_consts if isinstance(each, str)).union(*inner)


def is_triton_kernel(value: Any) -> bool:
    return is_tritons(type(value)) and hasattr(value, "fn")


def is_descriptor(value: Any) -> bool:
    """Whether it is one of Triton's objects that stand for the tensor which is their `base`."""
    return is_tritons(type(value)) and "base" in getattr(value, "__dict__", ())


def is_tritons(kind: type) -> bool:
    return any(str(base.__module__)[:7] == "triton." for base in kind.__mro__)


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


def may_be_log(value: Any) -> bool:
    """Another class's `add` or `append` may do anything."""
    return type(value) in (list, set, dict, deque, Counter, defaultdict, SimpleNamespace)
