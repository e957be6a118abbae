"""Knobs and restrictions, from Python's forms to latune's and back."""

import itertools
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _structs as c
from ._code import parameters_of
from ._guard import Guard
from ._sieve import ByNames, Sieve
from .errors import ArgumentError

Point = dict[str, Any]
Knobs = Mapping[str, Iterable[Any]]
Restriction = str | Callable[..., Any]
Restrictions = Restriction | Sequence[Restriction] | None
MOST_TABULATED = 4096


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def is_spellable(value: Any) -> bool:
    """Whether latune's list of knobs can hold it as it is."""
    if isinstance(value, str):
        return (
            value.isprintable()
            and not set(value) & set('";\\')
            and not (" " in value and "=" in value)
        )
    return isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))


class Watched(dict[str, Any]):
    """A point that notes which of its knobs are read."""

    def __init__(self, point: Point, read: set[str]) -> None:
        super().__init__(point)
        self.read = read

    def __getitem__(self, name: str) -> Any:
        value = super().__getitem__(name)
        self.read.add(name)
        return value

    def __getattribute__(self, name: str) -> Any:
        if name in ("get", "items", "values", "copy", "keys"):
            self.read.update(dict.keys(self))
        return super().__getattribute__(name)

    def __iter__(self) -> Any:  # which also makes `**point` go through `keys`
        return super().__iter__()


class Space:
    """With `stand_ins`, a value of any other type goes to latune as a text that names it."""

    def __init__(
        self,
        knobs: Knobs,
        restrictions: Restrictions,
        stand_ins: Callable[[Any], str] | None = None,
    ) -> None:
        self.values: dict[str, dict[Any, Any]] = {}  # each knob's originals, by what latune has
        if not isinstance(knobs, Mapping):
            raise ArgumentError(
                f'the knobs must be a dict such as {{"tile": [1, 2]}}, not {knobs!r}'
            )
        for name, values in knobs.items():
            if not (isinstance(name, str) and name.isidentifier() and name.isascii()):
                raise ArgumentError(f"the knob {name!r} needs a C identifier for a name")
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise ArgumentError(f"the knob {name} needs a list of values, not {values!r}")
            self.values[name] = by_spelling(name, map(plain, values), stand_ins)
            if not self.values[name]:
                raise ArgumentError(f"the knob {name} has no values")
        if not self.values:
            raise ArgumentError("there are no knobs to tune")
        given: Any = [] if restrictions is None else restrictions
        listed = given if isinstance(given, list | tuple) else [given]
        self.constraints = [f"python:{each.strip()}" for each in listed if isinstance(each, str)]
        self.tests = [self.test_of(each) for each in listed if not isinstance(each, str)]

    def test_of(self, restriction: Callable[..., Any]) -> Callable[[Point], Any]:
        """A callable takes the point, or else knobs by their names."""
        try:
            parameters = list(parameters_of(restriction).values())
        except TypeError:
            raise ArgumentError(
                f"restrictions must be strings or callables, not {restriction!r}"
            ) from None
        names = [each.name for each in parameters]
        for each in reversed(parameters):
            if each.default is each.empty or each.name in self.values:
                break
            names.pop()
        if names and all(name in self.values for name in names):
            return ByNames(restriction, names)
        if len(names) == len(self.values) > 1:
            return ByNames(restriction, list(self.values))
        return restriction

    def point(self, params: bytes | str) -> Point:
        """Reads latune's JSON."""
        return self.restore(json.loads(params))

    def restore(self, settings: Point) -> Point:
        return {name: values[settings[name]] for name, values in self.values.items()}

    def first(self) -> Point:
        return {name: next(iter(values.values())) for name, values in self.values.items()}

    def options(self, guard: Guard) -> dict[str, Any]:
        """Its members of latune_kernel_options."""

        def allows(params: bytes, user_data: int) -> bool:
            point = self.point(params)
            return all(test(dict(point)) for test in self.tests)

        sieve = Sieve(self.values, self.tests)
        lists = (f"{name}={','.join(map(literal, values))}" for name, values in self.values.items())
        return {
            "knobs": ";".join(lists),
            "constraint": ";".join(self.constraints),
            "filter": guard.callback(c.Filter, allows, c.STOP) if self.tests else None,
            "sieve": guard.callback(c.Sieve, sieve, c.STOP) if self.tests else None,
        }

    def expression(self, given: Any, what: str) -> str:
        """Turns a number, a text or a function of the point into an expression for an integer."""
        if isinstance(given, str):
            return f"int({given})"
        if callable(given):
            return self.tabulate(given, what)
        if isinstance(given, int | np.integer):
            return str(int(given))
        raise ArgumentError(f"{what} must be a whole number, a string or a callable, not {given!r}")

    def tabulate(self, function: Callable[[Point], Any], what: str) -> str:
        """Workers cannot call Python, so they get a table over the knobs that the function reads."""
        read: set[str] = set()

        def must_evaluate(point: Point) -> bool:
            function(point)
            return True

        def entry(point: Point) -> int:
            """A failure counts only at a point that passes the restrictions, so it waits for them."""
            try:
                value = function(Watched(point, read))
            except Exception:
                self.tests += [] if must_evaluate in self.tests else [must_evaluate]
                return 1
            return int(value)

        while True:
            names = [name for name in self.values if name in read]
            lists = [list(self.values[name]) for name in names]
            if math.prod(map(len, lists)) > MOST_TABULATED:
                raise ArgumentError(
                    f"{what} reads more than {MOST_TABULATED} combinations of knobs, which is the limit for a callable; write it as a string"
                )
            points = (
                {**self.first(), **dict(zip(names, values, strict=True))}
                for values in itertools.product(*lists)
            )
            table = list(map(entry, points))
            if len(names) == len(read):
                break
        terms = [
            f"({name}=={literal(value, 'True', 'False')})*{place * math.prod(map(len, lists[k + 1 :]))}"
            for k, name in enumerate(names)
            for place, value in enumerate(lists[k])
        ]
        return f"{table}[sum([{','.join(terms)}])]" if terms else str(table[0])


def by_spelling(
    name: str, values: Iterable[Any], stand_ins: Callable[[Any], str] | None
) -> dict[Any, Any]:
    """A repeated value counts once. Two that latune or Python would confuse are refused."""
    originals: dict[Any, Any] = {}
    labelled: dict[str, Any] = {}
    for value in values:
        key = spelled(name, value, stand_ins)
        for first in originals.setdefault(key, value), labelled.setdefault(label(key), value):
            if first is not value and (type(first) is not type(value) or first != value):
                raise ArgumentError(
                    f"the knob {name} has the values {first!r} and {value!r}, which cannot be told "
                    "apart; keep one, or give their class a __repr__"
                )
    return originals


def spelled(name: str, value: Any, stand_ins: Callable[[Any], str] | None) -> Any:
    if is_spellable(value):
        return value
    if stand_ins:
        return stand_ins(value)
    raise ArgumentError(
        f"the knob {name} has the value {value!r}; give numbers, booleans, or one-line strings "
        "with no double quote, backslash or semicolon, and not both a space and an equals sign"
    )


def label(value: Any) -> str:
    """What latune calls a value, in a callback's labels."""
    return value if isinstance(value, str) else literal(value)


def literal(value: Any, true: str = "true", false: str = "false") -> str:
    if isinstance(value, bool):
        return true if value else false
    return f'"{value}"' if isinstance(value, str) else repr(value)
