"""Noticing when a variable that a callable's code names gets another value."""

import functools
import inspect
import operator
import re
import weakref
from collections.abc import Callable, Hashable, Iterable
from types import FunctionType, MethodType, ModuleType
from typing import Any

from ._code import is_programs, is_triton_kernel, may_be_log, names_in, names_read_in, texts_in
from ._fingerprint import REALS, code_of, digest, is_constant, settings_of, stable_repr

LONGEST_LIST = 64
Reader = Callable[[], Any]


class Survey:
    """What the code of some callables leads to, through the program's own functions, modules,
    classes, objects and dicts. Arrays are data, and are left out, as are logs and the `ignored` variables."""

    def __init__(self, callables: Iterable[Any], ignored: set[Hashable]) -> None:
        self.ignored = ignored
        self.variables: dict[Hashable, tuple[Reader, Any]] = {}
        self.reals: dict[Hashable, tuple[Reader, Any]] = {}
        self.settings: list[str] = []  # of the other values
        self.source: list[str] = []  # of the first callable, its module's functions and Triton's
        self.names: set[str] = set()  # of all the variables
        self.seen: set[Hashable] = set()
        self.home: dict[str, Any] = {}  # the globals of the first callable
        for place, each in enumerate(callables):
            self.add_callable(each, not place)

    def is_own(self, module: Any) -> bool:
        return is_programs(str(module), str(self.home.get("__name__")).partition(".")[0])

    def add_callable(self, value: Any, is_source: bool) -> None:
        if id(value) in self.seen:
            return
        self.seen.add(id(value))
        lines = self.source if is_source else self.settings
        if is_triton_kernel(value):
            lines.append(getattr(value, "cache_key", ""))
            self.add_callable(value.fn, is_source)
        elif isinstance(value, functools.partial):
            lines.append(stable_repr((value.args, value.keywords)))
            self.add_callable(value.func, is_source)
            for each in filter(callable, (*value.args, *value.keywords.values())):
                self.add_callable(each, False)
        elif isinstance(value, MethodType) and isinstance(value.__func__, FunctionType):
            lines += code_of(value.__func__)
            self.settings.append(settings_of(value.__self__))
            self.add_variables(value.__func__, is_source, value.__self__)
        elif isinstance(value, FunctionType):
            lines += code_of(value)
            self.add_variables(value, is_source, None)
        else:
            lines.append(getattr(value, "__qualname__", type(value).__qualname__))
            if isinstance(call := type(value).__call__, FunctionType):
                self.settings.append(settings_of(value))
                lines += code_of(call)
                self.add_variables(call, is_source, value)
        if hasattr(value, "__wrapped__"):
            self.add_callable(value.__wrapped__, is_source)

    def add_variables(self, function: Any, is_source: bool, instance: Any) -> None:
        space, code = function.__globals__, function.__code__
        if not self.home and not hasattr(function, "__wrapped__"):
            self.home = space
        attributes, loaded = names_in(code)
        names = attributes | texts_in(code)
        readers = [
            ((id(space), n), functools.partial(space.get, n)) for n in sorted(loaded & space.keys())
        ]
        for cell, name in zip(function.__closure__ or (), code.co_freevars, strict=True):
            readers.append(((id(cell), name), functools.partial(content_of, cell)))
        for key, read in readers:
            self.names.add(key[1])
            if key[1] in names_read_in(code) or not may_be_log(read()):
                self.add(key, read, names, is_source)
        for each in *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values():
            if is_triton_kernel(each) or self.is_own_code(each):
                self.add_callable(each, False)
            else:
                self.add_members(each, names, is_source)
        owner = space.get(function.__qualname__.split(".")[0])
        for each in owner if isinstance(owner, type) else None, instance:
            self.add_members(each, names, is_source)

    def add(
        self, key: tuple[int, str], read: Reader, names: frozenset[str], is_source: bool
    ) -> None:
        self.names.add(key[1])
        if key in self.ignored or key[1] in self.ignored:
            return
        value = read()
        if isinstance(value, REALS):
            self.reals[key] = read, value
            return
        inner = getattr(value, "__func__", value) if is_method(value) else value
        if is_short_list(value):
            self.variables[key, None] = functools.partial(holds, value, value[:]), True
        if is_short_list(value) or is_setting(value):
            self.settings.append(f"{key[1]}={stable_repr(value)}")
        elif is_triton_kernel(inner) or self.is_own_code(inner):
            is_near = is_triton_kernel(inner) or globals_of(inner) is self.home
            self.add_callable(inner, is_source and is_near)
        elif inspect.isroutine(value) or type(value).__name__ == "ufunc":
            self.settings.append(f"{key[1]}={getattr(value, '__name__', '')}")
        elif not self.add_members(value, names, is_source):
            return
        self.variables[key] = read, value

    def is_own_code(self, value: Any) -> bool:
        return isinstance(value, functools.partial) or self.is_own(
            globals_of(value).get("__name__", "builtins")
        )

    def add_members(self, value: Any, names: frozenset[str], is_source: bool) -> bool:
        """Those that the code has a name for. Tells whether any of them is watched."""
        count = len(self.variables) + len(self.reals)
        if (id(value), names) not in self.seen:
            self.seen.add((id(value), names))
            for owner, space in self.spaces_of(value):
                for name in sorted(name for name in names if name in space):
                    self.add(
                        (id(owner), name), functools.partial(space.get, name), names, is_source
                    )
        return len(self.variables) + len(self.reals) > count

    def spaces_of(self, value: Any) -> list[tuple[Any, Any]]:
        kind = type(value)
        if issubclass(kind, ModuleType):
            return [(vars(value), vars(value))] if self.is_own(value.__name__) else []
        if issubclass(kind, dict):
            return [(value, value)]
        bases = value.__mro__ if issubclass(kind, type) else kind.__mro__
        found = [(base, vars(base)) for base in bases if self.is_own(base.__module__)]
        is_record = kind.__module__ in ("types", "argparse") or bool(found)
        if is_record and kind.__dictoffset__ and not issubclass(kind, type):
            found.append((value, object.__getattribute__(value, "__dict__")))
        return found


def globals_of(value: Any) -> dict[str, Any]:
    """Of the function within any decorators."""
    inner = inspect.unwrap(value) if callable(value) and not isinstance(value, type) else None
    return inner.__globals__ if isinstance(inner, FunctionType) else {}


def is_method(value: Any) -> bool:
    return isinstance(value, staticmethod | classmethod)


def content_of(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # it is not set yet
        return None


def is_setting(value: Any) -> bool:
    """Such as a number, a tl.constexpr or a type of elements."""
    name = type(value).__name__
    return is_constant(value) or name == "constexpr" or name.lower().endswith("dtype")


def is_short_list(value: Any) -> bool:
    return type(value) is list and len(value) <= LONGEST_LIST and all(map(is_constant, value))


def holds(items: list[Any], saved: list[Any]) -> bool:
    return len(items) == len(saved) and all(map(operator.is_, items, saved))


class Watch:
    """`version` is of the source, whose edit calls for a new tuning. `settings` and `reals` stand for
    the variables, which count as arguments do. The `varying` ones are named, and are not watched."""

    def __init__(self, varying: Iterable[str] = ()) -> None:
        self.unmet = set(varying)  # the names among those that no variable has had
        self.ignored: set[Hashable] = set(varying)
        self.variables: dict[Hashable, tuple[Reader, Any]] = {}
        self.real_variables: dict[Hashable, tuple[Reader, Any]] = {}
        self.version = self.settings = ""
        self.reals: tuple[Any, ...] = ()
        self.is_new = True  # nothing has run since the variables were read

    def refresh(self, callables: Iterable[Any]) -> None:
        for read, value in self.variables.values():
            if read() is not value:
                return self.survey(callables)
        for read, value in self.real_variables.values():
            if read() is not value:
                return self.read_reals(callables)
        return None if self.version else self.survey(callables)

    def survey(self, callables: Iterable[Any]) -> None:
        survey = Survey(callables, self.ignored)
        self.unmet -= survey.names
        self.settings = digest("\n".join(survey.settings)).hex() if survey.settings else ""
        self.reals, self.is_new = tuple(value for _, value in survey.reals.values()), True
        self.version = digest("\n".join(survey.source)).hex()
        self.variables, self.real_variables = survey.variables, survey.reals

    def read_reals(self, callables: Iterable[Any]) -> None:
        """One may change before every call, so that costs no survey."""
        found = {key: (read, read()) for key, (read, _) in self.real_variables.items()}
        self.real_variables, self.reals = found, tuple(value for _, value in found.values())
        if not all(isinstance(value, REALS) for value in self.reals):
            self.survey(callables)

    def excuse_own_changes(self, is_final: bool = True) -> None:
        """Follows a run. What that has changed is the function's own state, such as a count.
        Trials may change only copies, so the run that `is_final` is one on the program's objects."""
        self.is_new, both = not is_final, (self.variables, self.real_variables)
        own = {key for each in both for key, (read, value) in each.items() if read() is not value}
        self.ignored |= {key[0] if key[1] is None else key for key in own}  # type: ignore[index]
        self.variables, self.real_variables = (
            {key: pair for key, pair in each.items() if key not in own} for each in both
        )


watches: "weakref.WeakKeyDictionary[Any, Watch]" = weakref.WeakKeyDictionary()


def watch_of(function: Any) -> Watch:
    """For a function that is an argument. It is up to date."""
    watch = watches.get(function) or watches.setdefault(function, Watch())
    watch.refresh([function])
    return watch


def identity_of(function: Any) -> str:
    """Tells a callable from any other, with all that it names now."""
    watch = Watch()
    watch.refresh([function])
    rest = f"{watch.settings}{watch.reals}" if watch.settings or watch.reals else ""
    return digest(watch.version + rest).hex() if rest else watch.version


def label_of(value: Any) -> str:
    """A text that can be a knob's value, and tells this value from others."""
    is_function = isinstance(value, FunctionType)
    text = f"{value.__qualname__}:{identity_of(value)}" if is_function else stable_repr(value)
    if repr(value) == object.__repr__(value):
        attributes = getattr(value, "__dict__", {}).items()
        text += stable_repr([each for each in attributes if is_constant(each[1])])
    label = re.sub(r"[^\w.,:()\[\]<> +-]", "_", text, flags=re.ASCII)[:60]
    return label if label == text else f"{label}~{digest(text).hex()[:8]}"
