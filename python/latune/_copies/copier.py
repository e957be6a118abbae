"""Copying the objects, functions, classes and modules that lead to what is private."""

import contextvars
import copy
import gc
import weakref
from collections.abc import Callable
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
)
from typing import Any, NoReturn

import numpy as np

from .._arrays import is_array, is_from, is_jax
from .._watch import content_of
from . import tensors
from .addresses import Addresses
from .blocks import can_lay_out
from .kinds import (
    NAMESPACES,
    Uncopyable,
    Wrapper,
    attributes_of,
    is_cached_function,
    is_consumable,
    is_plain_object,
    is_shared,
    make_empty,
    set_attributes,
)
from .reach import Reach, is_left_out, is_opaque_callable, value_of

USES = (
    "getattribute setattr call iter next len bool index int getitem setitem enter exit add radd eq"
)
VIEWS: dict[type, Any] = {
    type(make({})): make for make in (dict.keys, dict.values, dict.items, MappingProxyType)
}


def tripwire(reason: str, tripped: list[str]) -> Any:
    """Stands in for what cannot be copied and seems not to be needed. Any use of it ends trials."""

    def trip(*unused: Any, **more: Any) -> NoReturn:
        tripped.append(reason)
        raise Uncopyable(reason)

    return type(
        "Tripwire", (), {f"__{use}__": trip for use in USES.split()} | {"__hash__": object.__hash__}
    )()


class Copier:
    """`memo` has the copies by their originals' ids, as for copy.deepcopy, and starts with the
    arrays'. Objects are made empty and filled later, so cycles and long chains do no harm."""

    def __init__(
        self,
        reach: Reach,
        arrays: dict[int, Any],
        addresses: Addresses,
        redirect: Callable[[Any], Any],
    ) -> None:
        """`redirect` gives the stand-in for a cached function."""
        self.reach, self.addresses, self.redirect = reach, addresses, redirect
        self.memo: dict[int, Any] = dict(arrays)
        self.filling: list[Callable[[], Any]] = []
        self.begun: set[int] = set()
        self.originals: list[Any] = []  # which are held so that no id is used twice
        self.made: list[Any] = []  # the copies that have attributes
        self.tripped: list[str] = []
        for key, array in arrays.items():
            if array is not reach.values[key]:
                self.fill_later(array, reach.values[key])

    def finish(self) -> None:
        while self.filling:
            self.filling.pop()()

    def named(self, value: Any) -> Any:
        """For what code gets at by itself, which is shared unless it leads to something private."""
        return self.copy(value) if id(value) in self.reach.private else value

    def copy(self, value: Any) -> Any:
        if is_left_out(value):
            return value
        if id(value) not in self.memo:
            self.originals.append(value)
            try:
                made = self.make(value)
            except Exception as error:
                made = self.refuse(value, f"a {type(value).__name__} cannot be copied: {error}")
            self.memo[id(value)] = made
        return self.memo[id(value)]

    def refuse(self, value: Any, reason: str) -> Any:
        if id(value) in self.reach.named:
            raise Uncopyable(reason)
        return tripwire(reason, self.tripped)

    def make(self, value: Any) -> Any:
        kind = type(value)
        if issubclass(kind, int | np.integer) and int(value) in self.addresses:
            return self.refuse(value, "it is given an address, of memory whose size is not known")
        if kind is not FunctionType and is_consumable(value) and not is_shared(value):
            what = getattr(value, "__name__", "") if kind is ModuleType else f"a {kind.__name__}"
            return self.refuse(value, f"{what} cannot be copied, and trials would use it up")
        if issubclass(kind, (*NAMESPACES, Wrapper)):
            return self.make_code(value) if id(value) in self.reach.private else value
        if is_array(value) and is_jax(value):
            return value.copy()  # since the function may donate it
        if is_from("torch", "Tensor", kind):
            return tensors.clone(value)
        if is_shared(value):
            return value
        if kind is weakref.ref and value() is not None:
            return weakref.ref(self.copy(value()))
        if is_cached_function(value) and id(value) in self.reach.private:
            return self.redirect(value)
        if kind is contextvars.ContextVar:
            held = value_of(value) if id(value) in self.reach.private else []
            return kind(value.name, default=self.copy(held[0])) if held else value
        if is_opaque_callable(value):
            return value
        if hasattr(kind, "__del__") or (
            hasattr(kind, "__cuda_array_interface__") and not can_lay_out(value)
        ):
            return self.refuse(value, f"a {kind.__name__} owns something that cannot be copied")
        if hasattr(kind, "__deepcopy__") and not self.reach.is_own(kind.__module__):
            return self.make_as_its_library_does(value)
        if is_plain_object(value):
            return self.fill_later(make_empty(self.named(kind)), value)
        if kind in (tuple, frozenset):
            return kind(map(self.copy, value))
        if kind in VIEWS:
            return VIEWS[kind](self.copy(gc.get_referents(value)[0]))
        return self.make_binder(value) or self.make_as_pickle_does(value)

    def fill_later(self, made: Any, value: Any) -> Any:
        attributes = {} if issubclass(type(value), np.memmap) else attributes_of(value)
        self.made.append(made)
        self.filling.append(
            lambda: set_attributes(
                made, {name: self.copy(each) for name, each in attributes.items()}
            )
        )
        return made

    def make_binder(self, value: Any) -> Any:
        """Gives None for what does not tie a function to something."""
        kind = type(value)
        if kind is MethodType:
            return MethodType(self.named(value.__func__), self.copy(value.__self__))
        if kind is BuiltinMethodType:
            owner = self.copy(value.__self__)
            return value if owner is value.__self__ else getattr(owner, value.__name__)
        if kind in (staticmethod, classmethod):
            return kind(self.named(value.__func__))
        if kind is property:
            return property(*map(self.named, (value.fget, value.fset, value.fdel)))
        return None

    def make_as_its_library_does(self, value: Any) -> Any:
        """Its parts come first, so that deepcopy finds them done."""
        if id(value) not in self.begun:
            self.begun.add(id(value))
            for _, part in self.reach.edges.get(id(value), ()):
                self.copy(part)
        return copy.deepcopy(value, self.memo)

    def make_as_pickle_does(self, value: Any) -> Any:
        """Here deepcopy would not do, since it takes functions and classes to need no copy."""
        recipe = value.__reduce_ex__(4)
        if isinstance(recipe, str):  # it is the only one of its name
            return value
        build, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
        made = self.memo[id(value)] = build(*map(self.copy, arguments))
        if state is not None and hasattr(made, "__setstate__"):
            made.__setstate__(self.copy(state))
        elif state is not None:
            for attributes in state if isinstance(state, tuple) else [state]:
                set_attributes(made, self.copy(attributes or {}))
        for item in items or ():
            made.append(self.copy(item))
        for key, item in pairs or ():
            made[self.copy(key)] = self.copy(item)
        self.made.append(made)
        return made

    def make_code(self, value: Any) -> Any:
        if type(value) is FunctionType:
            return self.make_function(value)
        if isinstance(value, Wrapper):
            wrapper = object.__new__(type(value))
            vars(wrapper).update(vars(value))
            return self.name_later(wrapper, {"_function": value._function})
        if isinstance(value, ModuleType):
            return self.name_later(self.module_for(vars(value)), self.reach.members(value))
        # A subclass passes for the class, and may have members of its own.
        body = {"__slots__": (), "__module__": value.__module__, "__qualname__": value.__qualname__}
        return self.name_later(
            type(value)(value.__name__, (value,), body), self.reach.members(value)
        )

    def name_later(self, space: Any, members: dict[str, Any]) -> Any:
        for name, member in members.items():
            if id(member) in self.reach.private:
                self.filling.append(lambda n=name, m=member: setattr(space, n, self.copy(m)))  # type: ignore[misc]
        return space

    def module_for(self, variables: dict[str, Any]) -> Any:
        """A module's stand-in, which is also the globals of its functions' copies."""
        if id(variables) not in self.memo:
            module = ModuleType(str(variables.get("__name__")))
            vars(module).update(variables)
            self.memo[id(variables)], self.memo[-id(variables)] = vars(module), module
        return self.memo[-id(variables)]

    def make_function(self, function: Any) -> Any:
        variables = {
            key: each
            for key, each in self.reach.variables(function).items()
            if id(each) in self.reach.private
        }
        rebound = self.reach.rebound_in(function)
        cells = [
            self.cell_for(cell) if ("cell", place) in variables.keys() | rebound else cell
            for place, cell in enumerate(function.__closure__ or ())
        ]
        space = function.__globals__
        named = {name: each for (sort, name), each in variables.items() if sort == "global"}
        if named or any(sort == "global" for sort, _ in rebound):
            space = vars(self.name_later(self.module_for(space), named))
        made = FunctionType(function.__code__, space, function.__name__, None, tuple(cells))
        made.__qualname__ = function.__qualname__

        def fill() -> None:
            made.__defaults__ = tuple(map(self.named, function.__defaults__ or ())) or None
            for given, own in (
                (function.__kwdefaults__, "__kwdefaults__"),
                (vars(function), "__dict__"),
            ):
                if given:
                    setattr(made, own, {name: self.named(each) for name, each in given.items()})

        self.filling.append(fill)
        return made

    def cell_for(self, cell: CellType) -> Any:
        if id(cell) not in self.memo:
            held = content_of(cell)
            self.memo[id(cell)] = self.name_later(CellType(held), {"cell_contents": held})
        return self.memo[id(cell)]
