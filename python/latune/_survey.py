"""Reading a callable's code: its source, and the variables that it names."""

import functools
import inspect
import operator
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType, MethodType, ModuleType
from typing import Any

from ._code import is_programs, is_triton_kernel, may_be_log, names_in, names_read_in, texts_in
from ._contents import LONGEST_LIST, has_members
from ._copies.kinds import Wrapper, dict_of
from ._fingerprint import REALS, code_of, is_constant, settings_of, stable_repr
from ._members import LONGEST_PATH, MOST_STEPS, Root, Scope
from ._mentions import Mentions, mentions_in, of_texts

MOST_DECORATORS = 64
Reader = Callable[[], Any]


class Survey:
    """What the code of some callables leads to, through the program's own functions, modules,
    classes, objects and dicts. Arrays are data, and are left out, as are logs and the `ignored` variables.

    It takes only the members that a function names of its own variables, which decides what counts as
    source. All that may have more members is among the `roots`, for a Walk."""

    def __init__(self, callables: Sequence[Any], ignored: set[Hashable]) -> None:
        self.ignored = ignored
        self.variables: dict[Hashable, tuple[Reader, Any]] = {}
        self.reals: dict[Hashable, tuple[Reader, Any]] = {}
        self.settings: list[str] = []  # of the other values
        self.source: list[str] = []  # of the first callable, its module's functions and Triton's
        self.names: set[str] = set()  # of all the variables
        self.seen: set[Hashable] = set()
        self.home: dict[str, Any] = {}  # the globals of the first callable
        self.mentions = Mentions()
        self.roots: dict[Hashable, Root] = {}
        self.counted: set[Hashable] = set()
        self.depth = 0  # of the members that are being added
        self.first = next(iter(callables), None)
        for place, each in enumerate(callables):
            self.add_callable(each, not place)
        for key, (read, _) in self.variables.items():  # now that all the mentions are known
            if issubclass(type(read()), FunctionType | Wrapper):
                self.add_root(key, "", read)

    def scope(self) -> Scope:
        package = str(self.home.get("__name__")).partition(".")[0]
        return Scope(
            self.mentions,
            lambda module: is_programs(str(module), package),
            self.counted,
            self.seen,
            self.first,
        )

    def add_root(self, key: Hashable, name: str, read: Reader) -> None:
        if self.may_have_members(read()):
            self.roots[key] = Root(key, name, lambda _: read())

    def hold(self, value: Any) -> None:
        """For what is in no variable, such as a default or a method's object."""
        self.counted.add(id(value))
        if type(value) is list or self.may_have_members(value):
            self.roots[id(value)] = Root(id(value), "", lambda _: value)

    def may_have_members(self, value: Any) -> bool:
        kind = type(value)
        if issubclass(kind, ModuleType):
            return self.is_own(dict_of(value).get("__name__"))
        if issubclass(kind, type):
            return self.is_own(vars(value).get("__module__", "builtins"))
        if kind is FunctionType or issubclass(kind, Wrapper):
            return bool(vars(value).keys() & self.mentions.names)
        if is_masked(kind):
            return True
        is_code = is_triton_kernel(value) or (inspect.isroutine(value) and kind is not MethodType)
        is_counted = is_setting(value) or is_short_list(value) or kind.__name__ == "ufunc"
        return has_members(kind) and not (is_code or is_counted or kind is functools.partial)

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
            for each in *value.args, *value.keywords.values():
                self.hold(each)
        elif isinstance(value, MethodType) and isinstance(value.__func__, FunctionType):
            lines += code_of(value.__func__)
            self.settings.append(settings_of(value.__self__))
            self.add_variables(value.__func__, is_source, value.__self__)
        elif isinstance(value, FunctionType):
            lines += code_of(value)
            self.add_variables(value, is_source, None)
            if value is not self.first:
                read = functools.partial(getattr, value, "__code__")
                self.variables[id(value), "__code__"] = read, read()
        else:
            lines.append(attribute_of(value, "__qualname__") or type(value).__qualname__)
            if isinstance(call := type(value).__call__, FunctionType):
                self.settings.append(settings_of(value))
                lines += code_of(call)
                self.add_variables(call, is_source, value)
        if (inner := attribute_of(value, "__wrapped__")) is not None:
            self.add_callable(inner, is_source)

    def add_variables(self, function: Any, is_source: bool, instance: Any) -> None:
        space, code = function.__globals__, function.__code__
        if not self.home and not hasattr(function, "__wrapped__"):
            self.home = space
        attributes, loaded = names_in(code)
        names = attributes | texts_in(code)
        self.mentions = self.mentions.join(mentions_in(code))
        readers: list[tuple[tuple[int, str], Reader]] = [
            ((id(space), n), functools.partial(space.get, n)) for n in sorted(loaded & space.keys())
        ]
        for cell, name in zip(function.__closure__ or (), code.co_freevars, strict=True):
            readers.append(((id(cell), name), reader_of(cell)))
        for key, read in readers:
            self.names.add(key[1])
            if key[1] in names_read_in(code) or not may_be_log(read()):
                self.add(key, read, names, is_source)
        for each in *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values():
            if is_triton_kernel(each) or self.is_own_code(each):
                self.add_callable(each, False)
            else:
                self.add_members(each, names, is_source)
                self.hold(each)
        self.hold(instance)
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
        if issubclass(type(value), REALS):
            self.counted.add(key)
            self.reals[key] = read, value
            return
        self.add_root(key, key[1], read)
        if type(value) is str:
            self.mentions = self.mentions.join(of_texts(value))
        if is_masked(type(value)):
            is_watched = self.add_members(value, names, is_source)
        else:
            is_watched = self.add_value(key, value, names, is_source)
        if is_watched:
            self.counted.add(key)
            self.variables[key] = read, value

    def add_value(
        self, key: tuple[int, str], value: Any, names: frozenset[str], is_source: bool
    ) -> bool:
        """Tells whether its variable is to be watched."""
        inner = getattr(value, "__func__", value) if is_method(value) else value
        if is_short_list(value):
            self.variables[key, None] = functools.partial(holds, value, value[:]), True
        if is_short_list(value) or is_setting(value):
            self.settings.append(f"{key[1]}={stable_repr(value)}")
        elif is_triton_kernel(inner) or self.is_own_code(inner):
            is_near = is_triton_kernel(inner) or globals_of(inner) is self.home
            self.add_callable(inner, is_source and is_near)
        elif inspect.isroutine(value) or type(value).__name__ == "ufunc":
            self.settings.append(f"{key[1]}={attribute_of(value, '__name__') or ''}")
        else:
            return self.add_members(value, names, is_source)
        return True

    def is_own_code(self, value: Any) -> bool:
        return issubclass(type(value), functools.partial) or self.is_own(
            globals_of(value).get("__name__", "builtins")
        )

    def add_members(self, value: Any, names: frozenset[str], is_source: bool) -> bool:
        """Those that the code has a name for. Tells whether any of them is watched."""
        count = len(self.variables) + len(self.reals)
        if (id(value), names) not in self.seen and self.depth < LONGEST_PATH and count < MOST_STEPS:
            self.seen.add((id(value), names))
            self.depth += 1
            for owner, space in self.spaces_of(value):
                base: Any = dict if issubclass(type(space), dict) else type(space)
                for name in sorted(names & base.keys(space)):
                    read = functools.partial(base.get.__get__(space), name)
                    self.add((id(owner), name), read, names, is_source)
            self.depth -= 1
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
    if not callable(value) or issubclass(type(value), type):
        return {}
    for _ in range(MOST_DECORATORS):
        if (inner := attribute_of(value, "__wrapped__")) is None:
            break
        value = inner
    return value.__globals__ if type(value) is FunctionType else {}


def attribute_of(value: Any, name: str) -> Any:
    """Gives None if it has none. It does not ask a `__getattr__`."""
    try:
        return object.__getattribute__(value.__func__ if type(value) is MethodType else value, name)
    except AttributeError:
        return None


def is_masked(kind: type) -> bool:
    """Whether even `isinstance` would run the code of the class."""
    spaces = list(map(vars, kind.__mro__[:-1]))
    return any(
        type(each.get("__getattribute__")) is FunctionType
        or type(each.get("__class__")) is property
        for each in spaces
    )


def is_method(value: Any) -> bool:
    return isinstance(value, staticmethod | classmethod)


def reader_of(cell: Any) -> Reader:
    def read() -> Any:
        try:
            return cell.cell_contents
        except ValueError:  # it is not set yet
            return None

    return read


def is_setting(value: Any) -> bool:
    """Such as a number, a tl.constexpr or a type of elements."""
    name = type(value).__name__
    return is_constant(value) or name == "constexpr" or name.lower().endswith("dtype")


def is_short_list(value: Any) -> bool:
    return type(value) is list and len(value) <= LONGEST_LIST and all(map(is_constant, value))


def holds(items: list[Any], saved: list[Any]) -> bool:
    return len(items) == len(saved) and all(map(operator.is_, items, saved))
