"""Names for Python's code and values that are the same in every process."""

import enum
import hashlib
import inspect
import numbers
import re
from types import CodeType, FunctionType
from typing import Any

import numpy as np

REALS = float, complex, np.inexact
CONSTANTS = int, str, bytes, numbers.Number, enum.Enum


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()


def stable_repr(value: Any) -> str:
    """Leaves out addresses, and the order of sets."""
    if isinstance(value, set | frozenset):
        return repr(sorted(map(stable_repr, value)))
    if inspect.isfunction(value):
        return f"{value.__qualname__}:{digest(chr(10).join(code_of(value))).hex()}"
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def code_of(function: FunctionType) -> list[str]:
    return [
        *lines_of(function.__code__),
        stable_repr((function.__defaults__, function.__kwdefaults__)),
    ]


def lines_of(code: CodeType) -> list[str]:
    lines = [code.co_code.hex(), *code.co_names]
    for each in code.co_consts:
        lines += lines_of(each) if isinstance(each, CodeType) else [stable_repr(each)]
    return lines


def is_constant(value: Any) -> bool:
    """It asks only the type, since `isinstance` may run the code of a proxy."""
    if issubclass(kind := type(value), tuple):
        return all(map(is_constant, tuple.__iter__(value)))
    return value is None or issubclass(kind, CONSTANTS)


def settings_of(value: Any) -> str:
    """Names an object, with those of its attributes that are constants and not reals."""
    attributes = getattr(value, "__dict__", {}).items()
    kept = [each for each in attributes if is_constant(each[1]) and not isinstance(each[1], float)]
    return stable_repr(value) + (repr(kept) if kept else "")
