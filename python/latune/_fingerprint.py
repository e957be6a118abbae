"""Names for Python's code and values that are the same in every process."""

import contextlib
import enum
import functools
import hashlib
import inspect
import numbers
import re
import sys
from collections.abc import Mapping
from types import CodeType
from typing import Any


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()


def parameters_of(function: Any) -> Mapping[str, inspect.Parameter]:
    """Leaves annotations unevaluated, since they may name what only a type checker imports."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.STRING).parameters
    return inspect.signature(function).parameters


def stable_repr(value: Any) -> str:
    """Leaves out addresses, and the order of sets."""
    if isinstance(value, set | frozenset):
        return repr(sorted(map(stable_repr, value)))
    if inspect.isfunction(value):
        return f"{value.__qualname__}:{version_of(value)}"
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def label_of(value: Any) -> str:
    """A text that can be a knob's value, and tells this value from others."""
    text = stable_repr(value)
    if repr(value) == object.__repr__(value):
        attributes = getattr(value, "__dict__", {}).items()
        text += stable_repr([each for each in attributes if is_constant(each[1])])
    label = re.sub(r"[^\w.,:()\[\]<> +-]", "_", text, flags=re.ASCII)[:60]
    return label if label == text else f"{label}~{digest(text).hex()[:8]}"


def version_of(function: Any) -> str:
    """Changes with a callable's code, and with the constants, the Triton kernels, and the functions of
    its own module or class that it names."""
    parts: list[str] = []
    add_callable(function, parts, set())
    return digest("\n".join(parts)).hex()


def add_callable(function: Any, parts: list[str], seen: set[int]) -> None:
    if id(function) in seen:
        return
    seen.add(id(function))
    if is_triton_kernel(function):
        parts.append(getattr(function, "cache_key", ""))
        add_callable(function.fn, parts, seen)
    elif isinstance(function, functools.partial):
        parts.append(stable_repr((function.args, function.keywords)))
        add_callable(function.func, parts, seen)
    elif hasattr(function, "__code__"):
        parts += [settings_of(function.__self__)] if inspect.ismethod(function) else []
        add_function(function, parts, seen)
    else:
        parts.append(getattr(function, "__qualname__", type(function).__qualname__))
        if inspect.isfunction(type(function).__call__):
            parts.append(settings_of(function))
            add_callable(type(function).__call__, parts, seen)
    if hasattr(function, "__wrapped__"):
        add_callable(function.__wrapped__, parts, seen)


def add_function(function: Any, parts: list[str], seen: set[int]) -> None:
    names: list[str] = []
    add_code(function.__code__, parts, names)
    parts.append(stable_repr((function.__defaults__, function.__kwdefaults__)))
    named = [function.__globals__.get(name) for name in names]
    owner = function.__globals__.get(function.__qualname__.split(".")[0])
    if inspect.isclass(owner):
        members = (inspect.getattr_static(owner, name, None) for name in names)
        named += [getattr(each, "__func__", each) for each in members]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # which an empty cell gives
            named.append(cell.cell_contents)
    for value in named:
        if is_triton_kernel(value) or is_in_module_of(function, value):
            add_callable(value, parts, seen)
        elif callable(value) and is_in_module_of(function, inner := inspect.unwrap(value)):
            add_callable(inner, parts, seen)
        elif value is not None and is_constant(value):
            parts.append(repr(value))


def is_in_module_of(function: Any, value: Any) -> bool:
    return inspect.isfunction(value) and value.__globals__ is function.__globals__


def is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(is_constant, value))
    return value is None or isinstance(value, numbers.Number | str | bytes | enum.Enum)


def settings_of(value: Any) -> str:
    """Names an object, with those of its attributes that are constants and not reals."""
    attributes = getattr(value, "__dict__", {}).items()
    kept = [each for each in attributes if is_constant(each[1]) and not isinstance(each[1], float)]
    return stable_repr(value) + (repr(kept) if kept else "")


def add_code(code: CodeType, parts: list[str], names: list[str]) -> None:
    parts += [code.co_code.hex(), *code.co_names]
    names += code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            add_code(constant, parts, names)
        else:
            parts.append(stable_repr(constant))


def is_triton_kernel(value: Any) -> bool:
    return str(type(value).__module__).startswith("triton.") and hasattr(value, "fn")
