"""Finding all that a call can get at, through its arguments and through what its code names."""

import contextlib
import contextvars
import enum
import functools
import gc
from collections.abc import Callable, Iterable, Iterator
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from .._arrays import is_array, is_from, is_jax
from .._code import is_programs, names_in, stores_in
from . import tensors
from .addresses import may_be_address
from .blocks import can_lay_out
from .kinds import (
    ATOMS,
    NAMESPACES,
    Wrapper,
    attributes_of,
    dict_of,
    is_cached_function,
    is_consumable,
    is_generator,
    is_plain_object,
    is_shared,
)

# Libraries' code is not read, but these modules hand out the global generators.
WITH_GENERATORS = {"random", "numpy", "numpy.random", "cupy"}
# Methods that run though no code names them.
IMPLIED = "forward backward __call__ __getitem__ __setitem__ __getattr__ __iter__ __enter__ __exit__".split()
BINDERS = MethodType, BuiltinMethodType, functools.partial, staticmethod, classmethod, property


def is_opaque_callable(value: Any) -> bool:
    """Such as a ufunc, or a function that a library has compiled."""
    return callable(value) and not issubclass(type(value), BINDERS) and not is_plain_object(value)


def value_of(variable: "contextvars.ContextVar[Any]") -> list[Any]:
    try:
        return [variable.get()]
    except LookupError:
        return []


def is_left_out(value: Any) -> bool:
    return type(value) in ATOMS or (type(value) is int and not may_be_address(value))


class Reach:
    """A graph of values by their ids. `private` are those that trials need copies of: the arguments
    with all in them, and whatever else leads to those, to an array, to a generator, to a cached
    function or to a variable that is assigned to. So a list of numbers that the function closes
    over is not among them."""

    def __init__(self, code: list[Any], arguments: Any, module: str) -> None:
        self.package = str(module).partition(".")[0]
        self.values: dict[int, Any] = {}
        self.edges: dict[int, list[tuple[str | None, Any]]] = {}  # attributes have their names
        self.names = set(IMPLIED)
        self.assigned: set[str] = set()  # the names of attributes
        self.rebound: set[Any] = set()  # the ids of cells, and those of globals with their names
        self.explore([*code, arguments])
        self.named = self.below(
            [*code, arguments], lambda _, name: name is None or name in self.names
        )
        given = self.below([arguments], lambda parent, _: not issubclass(type(parent), NAMESPACES))
        self.private = self.above(
            key
            for key, value in self.values.items()
            if is_array(value)
            or is_generator(value)
            or (is_cached_function(value) and self.is_own(getattr(value, "__module__", "")))
            or self.sees_rebound(value)
            or (
                key in given and not issubclass(type(value), NAMESPACES) and self.is_own_data(value)
            )
            or (key in self.named and is_consumable(value) and not is_shared(value))
        )

    def sees_rebound(self, value: Any) -> bool:
        if issubclass(type(value), ModuleType):
            return any((id(dict_of(value)), name) in self.rebound for name in self.members(value))
        return type(value) is FunctionType and bool(self.rebound_in(value))

    def rebound_in(self, function: Any) -> set[tuple[str, Any]]:
        """Gives keys of its `variables`."""
        if not self.rebound:
            return set()
        space, cells = id(function.__globals__), enumerate(function.__closure__ or ())
        names = names_in(function.__code__)[1]
        found: set[Any] = {("global", name) for name in names if (space, name) in self.rebound}
        return found | {("cell", place) for place, cell in cells if id(cell) in self.rebound}

    def note_stores(self, function: Any) -> None:
        code = function.__code__
        for sort, name in stores_in(code):
            if sort == "ATTR":
                self.assigned.add(name)
            elif sort == "GLOBAL":
                self.rebound.add((id(function.__globals__), name))
            elif name in code.co_freevars:
                self.rebound.add(id(function.__closure__[code.co_freevars.index(name)]))

    def is_own_data(self, value: Any) -> bool:
        return not (is_shared(value) or is_opaque_callable(value) or type(value) is tuple)

    def explore(self, pending: list[Any]) -> None:
        """Each function adds names, under which more may be found in modules and classes."""
        while pending:
            while pending:
                value = pending.pop()
                if id(value) not in self.values:
                    self.values[id(value)] = value
                    pending += self.link(value)
            spaces = [
                each for each in self.values.values() if issubclass(type(each), ModuleType | type)
            ]
            pending = [
                new for each in spaces for new in self.link(each) if id(new) not in self.values
            ]

    def link(self, value: Any) -> list[Any]:
        """Notes its parts, and gives those to look into."""
        edges = self.edges[id(value)] = [
            edge for edge in self.parts(value) if not is_left_out(edge[1])
        ]
        parts = [part for _, part in edges]
        if type(value) is FunctionType and not self.is_own(value.__globals__.get("__name__")):
            wrapped = dict_of(value).get("__wrapped__")
            return [
                each
                for each in parts
                if each is wrapped or type(each) in (FunctionType, MethodType) or is_array(each)
            ]
        return parts

    def parts(self, value: Any) -> Iterable[tuple[str | None, Any]]:
        kind = type(value)
        if kind in (list, tuple, dict):
            return [(None, each) for each in gc.get_referents(value) if type(each) not in ATOMS]
        if kind is FunctionType:
            return [(None, each) for each in self.variables(value).values()]
        if issubclass(kind, ModuleType | type):
            return self.members(value).items()
        if issubclass(kind, Wrapper):
            return [(None, value._function)]
        if kind is contextvars.ContextVar:
            return [(None, each) for each in value_of(value)]
        if is_from("torch", "Tensor", kind):
            return [("grad", tensors.gradient_of(value)), *dict_of(value).items()]
        if issubclass(kind, np.ndarray) and value.dtype == object:
            return [(None, each) for each in value.flat]
        if can_lay_out(value):
            return () if issubclass(kind, np.memmap) else dict_of(value).items()
        if is_jax(value) or is_generator(value) or is_shared(value) or is_consumable(value):
            return ()
        if is_plain_object(value):
            attributes = attributes_of(value).items()
            return [
                (None, kind),
                *((None if is_array(value) else name, each) for name, each in attributes),
            ]
        return (
            () if is_opaque_callable(value) else [(None, each) for each in gc.get_referents(value)]
        )

    def is_own(self, module: Any) -> bool:
        return is_programs(str(module), self.package)

    def variables(self, function: Any) -> dict[tuple[str, Any], Any]:
        """Its cells, defaults and attributes, and the globals that it names."""
        found: dict[tuple[str, Any], Any] = {}
        for place, cell in enumerate(function.__closure__ or ()):
            with contextlib.suppress(ValueError):  # which an empty cell gives
                found["cell", place] = cell.cell_contents
        if not self.is_own(function.__globals__.get("__name__")):
            return found
        names, loaded = names_in(function.__code__)
        self.names |= names
        self.note_stores(function)
        found |= {("global", name): function.__globals__.get(name) for name in loaded}
        found |= {("default", at): each for at, each in enumerate(function.__defaults__ or ())}
        found |= {("keyword", name): each for name, each in (function.__kwdefaults__ or {}).items()}
        found |= {("attribute", name): each for name, each in vars(function).items()}
        if "super" in names:  # which needs the very class that the method was written in
            return {key: each for key, each in found.items() if not issubclass(type(each), type)}
        return found

    def members(self, space: Any) -> dict[str, Any]:
        """Those of a module or a class that some code names."""
        found: dict[str, Any] = {}
        if issubclass(type(space), ModuleType):
            name = dict_of(space).get("__name__")
            found = dict_of(space) if name in WITH_GENERATORS or self.is_own(name) else {}
        elif not issubclass(space, enum.Enum):
            for base in reversed(space.__mro__):
                found |= vars(base) if self.is_own(base.__module__) else dict.fromkeys(vars(base))
        return {name: found[name] for name in self.names & found.keys()}

    def below(self, roots: list[Any], passes: Callable[[Any, str | None], bool]) -> set[int]:
        def children(key: int) -> Iterator[int]:
            edges, parent = self.edges.get(key, ()), self.values.get(key)
            return (id(part) for name, part in edges if passes(parent, name))

        return closure(map(id, roots), children)

    def above(self, keys: Iterable[int]) -> set[int]:
        parents: dict[int, list[int]] = {}
        for key, edges in self.edges.items():
            for _, part in edges:
                parents.setdefault(id(part), []).append(key)
        return closure(keys, lambda key: parents.get(key, ()))


def closure(keys: Iterable[int], neighbours: Callable[[int], Iterable[int]]) -> set[int]:
    found, pending = set(), list(keys)
    while pending:
        if (key := pending.pop()) not in found:
            found.add(key)
            pending += neighbours(key)
    return found
